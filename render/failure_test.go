package render

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestFailures(t *testing.T) {
	for _, c := range []struct {
		name, template, user string
		kind                 FailureKind
		message              string
		line                 int
		keys                 string
	}{
		{"required", "a: 1\nb: {{ include \"need\" .Values.db }}", "db: {password: ''}", FailureTemplate, "set a password", 2, "db.password"},
		{"nil map", "a: {{ .Values.image.tag }}", "", FailureTemplate, "nil pointer evaluating interface {}.tag", 1, "image"},
		{"fail", "{{ if .Values.on }}\n{{ if gt (int .Values.count) 1 }}{{ fail \"too\\nmany\" }}{{ end }}{{ end }}", "{'on': true, count: 2}", FailureTemplate, "too many", 2, "count on"},
		{"tpl", "a: {{ tpl .Values.text . }}", "text: '{{ nope }}'", FailureTemplate, `tpl cannot parse its text: function "nope" not defined`, 1, "text"},
		{"inside tpl", "\na: {{ tpl .Values.text . }}", "text: '{{ .Values.x.y }}'", FailureTemplate, "nil pointer evaluating interface {}.y", 2, "x text"},
		{"type", "a: {{ .Values.tag | trunc 3 }}", "tag: 1", FailureTemplate, "wrong type for value; expected string; got float64", 1, "tag"},
		{"parse", "a: 1\n{{ end }}", "", FailureTemplate, "unexpected {{end}}", 2, ""},
		{"not YAML", "kind: A\nb: {{ .Values.b }}\nc: 1", "b: 'x: y'", FailureYAML, "the output is not YAML: mapping values are not allowed in this context", 2, "b"},
		{"head", "kind: A\nmetadata:\n  annotations: {{ toJson .Values.notes }}", "notes: [a]", FailureYAML, "Helm cannot read metadata.annotations: found array in place of map", 3, "notes"},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := start(t, files{
				"templates/a.yaml": c.template, "templates/fine.yaml": "kind: Fine",
				"templates/_h.tpl": "\n{{ define \"need\" }}{{ required \"set a password\" .password }}{{ end }}",
			}.chart(), Options{})
			for _, result := range []*Result{must(r.Render(t.Context(), values(c.user))), must(r.Exact(t.Context(), values(c.user)))} {
				f := result.Failure
				if f == nil || f.Kind != c.kind || f.Message != c.message || f.Line != c.line || spelt(f.Keys) != c.keys || f.Detail == "" {
					t.Fatalf("got %#v with keys %q", f, spelt(f.Keys))
				}
				if !strings.Contains(result.Text(), "kind: Fine") {
					t.Error("the fault hid another template")
				}
				if c.kind == FailureYAML && (!f.Manifest.Broken || f.Manifest.Kind != "A") {
					t.Errorf("the broken manifest is %+v", f.Manifest)
				}
			}
		})
	}
}

func TestFailuresBeforeTemplates(t *testing.T) {
	old := files{"Chart.yaml": "{apiVersion: v2, name: app, version: 1.0.0, kubeVersion: <1.20}"}
	for want, result := range map[FailureKind]*Result{
		FailureChart:   must(start(t, old.chart(), Options{KubeVersion: "1.30.0"}).Render(t.Context(), nil)),
		FailureOptions: must(start(t, family.chart(), Options{ReleaseName: "Not_A_Name"}).Render(t.Context(), nil)),
		FailureMerge:   must(start(t, family.chart(), Options{}).Render(t.Context(), values("db: secret"))),
	} {
		f := result.Failure
		if f == nil || f.Kind != want || strings.Contains(f.Detail, "secret") || want == FailureMerge && spelt(f.Keys) != "db" {
			t.Errorf("got %#v, want %s", f, want)
		}
	}
	if _, err := NewRenderer(old.chart(), Options{KubeVersion: "new"}); err == nil {
		t.Error("a bad Kubernetes version was accepted")
	}
}

func TestNotesNeverQuoteValues(t *testing.T) {
	r := start(t, files{"values.yaml": "a: {map: {password: secret}, text: secret}"}.chart(), Options{})
	for _, user := range []string{"a: {map: 1, text: {b: 1}}", "{a: {map: 1, text: {b: 1}}, other: 1}"} {
		if notes := must(r.Render(t.Context(), values(user))).Notes; len(notes) != 2 || strings.Contains(fmt.Sprint(notes), "secret") {
			t.Errorf("the notes are %q", notes)
		}
	}
	if notes := must(r.Render(t.Context(), nil)).Notes; len(notes) > 0 {
		t.Errorf("%q outlived its cause", notes)
	}
}

var strict = files{
	"values.yaml": "{replicas: 1, image: {tag: a}, ports: [{number: 80}], size: 1}",
	"values.schema.json": `{"type": "object", "required": ["replicas"], "properties": {
  "replicas": {"type": "integer", "minimum": 0, "description": "How many."},
  "image": {"$ref": "#/$defs/image"},
  "size": {"anyOf": [{"type": "integer"}, {"type": "string"}]},
  "ports": {"type": "array", "items": {"properties": {"number": {"$ref": "schemas/port.json"}}}}},
  "$defs": {"image": {"additionalProperties": false, "properties": {"tag": {"type": "string"}, "policy": {"enum": ["Always", "Never"]}}}}}`,
	"schemas/port.json": `{"type": "integer", "maximum": 65535}`,
	"templates/a.yaml":  "kind: A",
}

func TestSchemaViolations(t *testing.T) {
	r := start(t, strict.chart(), Options{})
	for user, want := range map[string]string{
		"replicas: two":            "replicas: got string, want integer",
		"replicas: null":           "replicas: required, but missing",
		"image: {tga: b}":          "image.tga: not a key that the schema allows",
		"image: {policy: Often}":   "image.policy: value must be one of 'Always', 'Never'",
		"ports: [{number: 70000}]": "ports[0].number: maximum: got 70,000, want 65,535",
		"size: true":               "size: got boolean, want integer or string",
	} {
		if f := must(r.Render(t.Context(), values("replicas: 2"))).Failure; f != nil {
			t.Fatal(f)
		}
		result := must(r.Render(t.Context(), values(user)))
		if f := result.Failure; f == nil || f.Kind != FailureSchema || len(f.Violations) != 1 || f.Message != want || len(result.Manifests) != 1 {
			t.Errorf("%s: got %v, want %s", user, f, want)
		}
	}
}

func TestSchemaInfo(t *testing.T) {
	c := strict.chart()
	for got, want := range map[string]string{
		fmt.Sprint(c.Schema(key("replicas"))):                      "{[integer] [] How many. []}",
		fmt.Sprint(c.Schema(key("image"))):                         "{[] []  [policy tag]}",
		fmt.Sprint(c.Schema(key("image.policy"))):                  "{[] [Always Never]  []}",
		fmt.Sprint(c.Schema(key("size"))):                          "{[integer string] []  []}",
		fmt.Sprint(c.Schema(key("ports").Item(3).Child("number"))): "{[integer] []  []}",
		fmt.Sprint(c.Schema(key("unknown.deeper"))):                "{[] []  []}",
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestSchemaStaysWithinTheChart(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the schema was fetched") }))
	defer server.Close()
	outside := filepath.Join(t.TempDir(), "outside.json")
	if err := os.WriteFile(outside, []byte("false"), 0o600); err != nil {
		t.Fatal(err)
	}
	r := start(t, files{"values.schema.json": fmt.Sprintf(`{"properties": {"a": {"$ref": "%s/s.json#/definitions/a"}, "b": {"$ref": %q}, "c": {"type": "string"}}}`,
		server.URL, "file:///"+strings.TrimPrefix(filepath.ToSlash(outside), "/"))}.chart(), Options{})
	result := must(r.Exact(t.Context(), values("{a: 1, b: 1, c: 1}")))
	if result.Failure == nil || spelt(result.Failure.Keys) != "c" || len(result.Notes) != 2 {
		t.Errorf("got %v with notes %q", result.Failure, result.Notes)
	}
}
