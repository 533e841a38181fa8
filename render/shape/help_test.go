package shape

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"helm-tweak/model"
	"helm-tweak/render"
)

func chartOf(t *testing.T, files map[string]string) *render.Chart {
	t.Helper()
	dir := t.TempDir()
	files["Chart.yaml"] = "apiVersion: v2\nname: app\nversion: 1.0.0\n"
	for name, text := range files {
		name = filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	chart, err := render.LoadOptions{}.Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	return chart
}

// rootOf returns the shape of all values of a surveyed chart with these files.
func rootOf(t *testing.T, files map[string]string) Shape {
	t.Helper()
	chart := chartOf(t, files)
	ix := New(chart, render.Options{}, nil, nil)
	t.Cleanup(ix.Close)
	if err := ix.Survey(t.Context(), nil, nil); err != nil {
		t.Fatal(err)
	}
	return ix.At(chart.Defaults(), nil)
}

func TestTheChartsOwnDescriptionComesFirst(t *testing.T) {
	root := rootOf(t, map[string]string{
		".helmignore": "values.schema.yaml\n",
		"values.yaml": `# apart -- Collects the logs
# of all containers

## ref: https://example.com/logs
apart: false
# near -- Right above.
near: 1
# absent -- Commented out.
# absent: 1

# ref: https://example.com/size
size: 1
level: info
policy: Always
`,
		"values.schema.yaml": "additionalProperties: false\nrequired: [size]\nproperties:\n  size:\n    description: |\n      How\n      large.\n",
		"templates/a.yaml": `apiVersion: v1
kind: Pod
metadata: {name: a}
spec:
  containers:
    - name: a
      image: a
      imagePullPolicy: {{ .Values.policy }}
      env:
        - name: LEVEL
          value: {{ .Values.level }}
`,
	})
	for key, want := range map[string]string{
		"apart": "Collects the logs of all containers ref: https://example.com/logs", "near": "Right above.",
		"absent": "Commented out.", "size": "How large. ref: https://example.com/size", "level": "",
	} {
		if got := root.Below(model.Key(key)).Doc(); got != want {
			t.Errorf("%s: got %q, want %q", key, got, want)
		}
	}
	if docs := root.Below(model.Key("apart")).Docs(); docs[0].Text != "Collects the logs of all containers\nref: https://example.com/logs" {
		t.Errorf("the whole comment is %q", docs)
	}
	if level := root.Below(model.Key("level")); len(level.typed()) == 0 || len(level.Docs()) > 0 {
		t.Errorf("level lands in %v, with %v", level.Lands(), level.Docs())
	}
	if root.Below(model.Key("policy")).Doc() == "" {
		t.Error("a field with a meaning of its own has no text")
	}
	if root.schema.Closed() || root.Below(model.Key("size")).Required {
		t.Error("a schema that Helm does not read was enforced")
	}
}

func TestAnExampleWithAFaultyEndAndFileNames(t *testing.T) {
	root := rootOf(t, map[string]string{
		"values.yaml": `sources: {}
#  main.yaml:
#    version: 1
#    items:
#    - name: a
#    removed: []
#    - name: b
`,
		"templates/a.yaml": `apiVersion: v1
kind: ConfigMap
metadata: {name: a}
data:
{{- range $name, $file := .Values.sources }}
  {{ $name }}: |
    {{- toYaml $file | nindent 4 }}
{{- end }}
`,
	})
	sources := root.Below(model.Key("sources"))
	if got := sources.Examples(); !slices.Equal(got, []string{"main.yaml:\n  version: 1\n  items:\n    - name: a\n  removed: []"}) {
		t.Errorf("the examples are %q", got)
	}
	if got := sources.Fields(); !slices.Equal(got, []string{"main.yaml"}) {
		t.Errorf("the fields are %q", got)
	}
	for typed, want := range map[string]model.Path{
		"sources.main.yaml":          model.Keys("sources", "main.yaml"),
		"sources.main.ya":            model.Keys("sources", "main.ya"),
		"sources.other.yaml":         model.Keys("sources", "other.yaml"),
		"sources.other.yaml.version": model.Keys("sources", "other.yaml", "version"),
	} {
		if got := root.Read(typed).Key(); !got.Equal(want) {
			t.Errorf("%s reads as %s", typed, got)
		}
	}
	if got := sources.Below(model.Key("other.yaml")).Fields(); !slices.Equal(got, []string{"version", "items", "removed"}) {
		t.Errorf("an entry has %q", got)
	}
}
