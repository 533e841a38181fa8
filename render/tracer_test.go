package render

import (
	"os"
	"strings"
	"testing"

	"helm-tweak/model"
)

func TestExpressionsMatchHelm(t *testing.T) { withEachHelm(t, expressionsMatchHelm) }

func expressionsMatchHelm(t *testing.T, v model.Helm) {
	base := files{
		"Chart.yaml":  "apiVersion: v2\nname: app\nversion: 1.0.0\nmaintainers: [{name: team}]\n",
		"values.yaml": "text: word\nnumber: 3\nbig: 1000000\nflag: false\nnothing: null\nitems: [x, z]\nholes: [null]\nmap: {a: 1, inner: {b: 2}}\n",
		"data/a.txt":  "one\ntwo\n",
	}
	r, rendered := start(t, base.chart(), Options{}), 0
	lines := strings.Split(strings.TrimSpace(string(must(os.ReadFile("testdata/expressions.txt")))), "\n")[1:]
	for _, line := range lines {
		t.Run(line, func(t *testing.T) {
			// Quoted whole, so that any output is YAML.
			base["templates/_text.tpl"], base["templates/a.yaml"] = line, `text: {{ include "app/templates/_text.tpl" . | quote }}`
			if err := r.Switch(must(base.chart().WithHelm(v)), Options{}); err != nil {
				t.Fatal(err)
			}
			agree(t, r, model.Values{"unread": 1.0})
			// The second render finds the values as the first one left them.
			if result, _ := agree(t, r, nil); result.Failure == nil {
				rendered++
			} else if result.Failure.Kind != FailureTemplate {
				t.Error(result.Failure)
			}
		})
	}
	if rendered < len(lines)/3 || rendered == len(lines) {
		t.Errorf("%d of %d expressions rendered; want many of each kind", rendered, len(lines))
	}
}

// family has each way in which a value can reach a template indirectly.
var family = files{
	"Chart.yaml": `{apiVersion: v2, name: app, version: 1.0.0, dependencies: [
  {name: db, version: "*", condition: db.enabled, import-values: [{child: shared, parent: imported}]},
  {name: db, version: "*", alias: cache, tags: [extras]}]}`,
	"values.yaml": `
config: one
script: "{{ .Values.target }}"
target: here
base: {a: 1, deep: {b: 2}}
extra: {deep: {c: 3}}
write: {enabled: false, text: first}
items: [{name: a}]
global: {region: north, nested: {zone: a}}
db: {enabled: true}
tags: {extras: true}
`,
	"templates/config.yaml":   "config: {{ .Values.config }}",
	"templates/checksum.yaml": `sum: {{ include (print .Template.BasePath "/config.yaml") . | sha256sum }}`,
	"templates/script.yaml":   "script: {{ tpl .Values.script . | quote }}",
	"templates/z-writes.yaml": `{{ if .Values.write.enabled }}{{ $_ := set .Values "written" .Values.write.text }}{{ $_ := set . "note" .Values.target }}` +
		`{{ $_ := merge dict .Values.base .Values.extra }}{{ range .Values.items }}{{ $_ := set . "name" $.Values.config }}{{ end }}{{ end }}`,
	"templates/reads.yaml":        "{written: {{ quote .Values.written }}, note: {{ quote .note }}, base: {{ toJson .Values.base }}, items: {{ toJson .Values.items }} }",
	"templates/imported.yaml":     "{imported: {{ toJson .Values.imported }}, charts: {{ keys .Subcharts | sortAlpha }}, count: {{ len .Chart.Dependencies }} }",
	"templates/helper.yaml":       `helper: {{ if .Subcharts.db }}{{ include "db.port" .Subcharts.db }}{{ end }}`,
	"charts/db/Chart.yaml":        "{apiVersion: v2, name: db, version: 1.0.0}",
	"charts/db/values.yaml":       "{port: 1, shared: {user: admin}, global: {own: mine}}",
	"charts/db/templates/_h.tpl":  `{{ define "db.port" }}{{ .Values.port }}{{ end }}`,
	"charts/db/templates/db.yaml": "name: {{ .Chart.Name }}\nport: {{ .Values.port }}\nregion: {{ .Values.global.region }}\nnested: {{ toJson .Values.global.nested }}",
}

func TestIndirectReadsFollowEdits(t *testing.T) {
	const edits = 400
	withEachHelm(t, func(t *testing.T, v model.Helm) {
		if rendered := followsHelm(t, must(family.chart().WithHelm(v)), edits); rendered < edits/2 {
			t.Errorf("only %d of %d edits rendered", rendered, edits)
		}
	})
}

func changedTemplates(before, after *Result) string {
	var names []string
	for i, m := range after.Manifests {
		if m != before.Manifests[i] {
			names = append(names, strings.TrimSuffix(strings.NewReplacer("app/", "", "templates/", "").Replace(m.Template), ".yaml"))
		}
	}
	return strings.Join(names, " ")
}

func TestUnchangedDocumentsKeepTheirPointers(t *testing.T) {
	r := start(t, family.chart(), Options{})
	base := must(r.Render(t.Context(), nil))
	for user, want := range map[string]string{
		"config: two":                 "checksum config",
		"target: there":               "script",
		"cache: {port: 2}":            "charts/cache/db",
		"global: {nested: {zone: b}}": "charts/cache/db charts/db/db",
		"write: {enabled: true}":      "reads",
		"write: {text: second}":       "",
	} {
		if got := changedTemplates(base, must(r.Render(t.Context(), values(user)))); got != want {
			t.Errorf("%s changed %q, want %q", user, got, want)
		}
	}
}

func TestOnlyAffectedTemplatesRunAgain(t *testing.T) {
	r := start(t, family.chart(), Options{})
	runs := func(user string) map[*runTrace]bool {
		all := map[*runTrace]bool{}
		for _, run := range must(r.Trace(t.Context(), must(r.Render(t.Context(), values(user))))).runs {
			all[run] = true
		}
		return all
	}
	before, fresh := runs(""), 0
	for run := range runs("config: two") {
		if !before[run] {
			fresh++
		}
	}
	if fresh != 2 {
		t.Errorf("%d templates ran again, want the config and its checksum", fresh)
	}
}

func TestGeneratedValuesStayStill(t *testing.T) {
	r := start(t, files{
		"templates/z-first.yaml": `{{ $_ := set . "token" (uuidv4) }}`,
		"templates/a.yaml": `name: {{ .Values.name }}
password: {{ randAlphaNum 20 | b64enc }}
again: {{ randAlphaNum 20 | b64enc }}
time: {{ now | date "15:04:05.000000" | quote }}
token: {{ .token }}
fixed: {{ date "2006" 0 }}
{{- $ca := genCA "ca" 1 }}
cert: |
  {{- $ca.Cert | trim | nindent 2 }}
signed: {{ (genSignedCert .Values.host nil nil 1 $ca).Cert | b64enc }}`,
	}.chart(), Options{})
	lines := func(user string) ([]string, *Result) {
		result, _ := agree(t, r, values(user))
		return strings.Split(result.Manifests[0].Text, "\n"), result
	}
	first, result := lines("{name: a, host: a}")
	second, _ := lines("{name: b, host: a}")
	if first[0] == second[0] || strings.Join(first[1:], "\n") != strings.Join(second[1:], "\n") {
		t.Errorf("more or less than the name changed:\n%q\n%q", first, second)
	}
	if third, _ := lines("{name: b, host: b}"); third[len(third)-1] == second[len(second)-1] {
		t.Error("the certificate did not follow its name")
	}
	if strings.Fields(first[1])[1] == strings.Fields(first[2])[1] {
		t.Error("two calls gave one password")
	}
	for i, line := range first {
		fixed := strings.HasPrefix(line, "name:") || strings.HasPrefix(line, "fixed:") || line == "cert: |"
		if result.Manifests[0].Generated(i+1) == fixed {
			t.Errorf("Generated is %t for %.40q", fixed, line)
		}
	}
}

func TestConfirmKeepsAnAgreeingResult(t *testing.T) {
	r := start(t, files{"templates/a.yaml": "a: {{ randAlpha 9 }}\nkeys: {{ keys (dict 1 1 2 2 3 3 4 4 5 5) }}", "templates/b.yaml": "b: {{ uuidv4 }}\nc: 1"}.chart(), Options{})
	fast := must(r.Render(t.Context(), nil))
	if confirmed := must(r.Confirm(t.Context(), nil)); confirmed != fast {
		t.Errorf("Confirm replaced the result: %v", confirmed.Notes)
	}
}

func TestConfirmFallsBackOnDisagreement(t *testing.T) {
	r := start(t, files{"templates/a.yaml": "a: {{ .Values.a }}"}.chart(), Options{})
	user := values("a: 1")
	must(r.Render(t.Context(), user)).Manifests[0].Text = "a: wrong" // as a faulty tracer would have it
	for _, render := range []func() (*Result, error){
		func() (*Result, error) { return r.Confirm(t.Context(), user) },
		func() (*Result, error) { return r.Render(t.Context(), values("a: 2")) },
	} {
		result := must(render())
		if text := result.Manifests[0].Text; text != "a: 1" && text != "a: 2" || strings.Join(result.Notes, "") != fallbackNote {
			t.Errorf("got %q with notes %q", text, result.Notes)
		}
		if trace := must(r.Trace(t.Context(), result)); trace.Origin(Line{0, 1}).Keys != nil || !trace.Use(key("b")).Read {
			t.Error("a distrusted tracer still gave provenance")
		}
	}
}
