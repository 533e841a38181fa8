package render

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"helm-tweak/model"
)

// A row is one way in which the versions of Helm differ.
type row struct {
	name    string
	chart   files
	file    string   // given with -f
	flags   []string // --set-json
	options Options
	// three and four are a part of what each prints, or refused.
	three, four string
}

const refused = "(refused)"

func rows() []row {
	dump := func(f files) files {
		f["templates/a.yaml"] = "seen: {{ toJson .Values }}"
		return f
	}
	prints := func(text string) files { return files{"templates/a.yaml": text} }
	sub := func(f files) files {
		f["charts/db/Chart.yaml"], f["charts/db/values.yaml"] = "{apiVersion: v2, name: db, version: 1.0.0}", "port: 1\nuser: me\n"
		f["templates/a.yaml"] = `seen: {{ toJson (omit .Values.db "global") }}`
		return f
	}
	object := func(kind, more string) string {
		return "apiVersion: v1\nkind: " + kind + "\nmetadata:\n  name: a\n" + more
	}
	kinds := files{"templates/a.yaml": object("Aardvark", "---\n") + object("ValidatingWebhookConfiguration", "")}
	return []row{
		{name: "several documents", chart: dump(files{}), file: "a: 1\n---\nb: 2\n", three: `{"a":1}`, four: `{"a":1,"b":2}`},
		{name: "null default", chart: dump(files{"values.yaml": "a: null\nb: 1\n"}), three: `{"a":null,"b":1}`, four: `{"b":1}`},
		{name: "null over a nested null default", chart: dump(files{"values.yaml": "a: {b: null, c: 1}\n"}), file: "a: {b: null}\n", three: `{"a":{"b":null,"c":1}}`, four: `{"a":{"b":null,"c":1}}`},
		{name: "JSON object", chart: dump(files{}), file: "a: {b: 1}\n", flags: []string{`{"a":{"c":2}}`}, three: refused, four: `{"a":{"b":1,"c":2}}`},
		{name: "key in braces", chart: dump(files{}), flags: []string{`{b}={}`}, three: `{"{b}":{}}`, four: refused},
		{name: "key in escaped braces", chart: dump(files{}), flags: []string{`\{b}={}`}, three: `{"{b}":{}}`, four: `{"{b}":{}}`},
		{name: "parent's null", chart: sub(files{"values.yaml": "db: {port: null}\n"}), three: `{"user":"me"}`, four: `{"port":1,"user":"me"}`},
		{
			name: "parent's null under a schema", chart: sub(files{"values.yaml": "db: {port: null}\n", "charts/db/values.schema.json": `{"required": ["port"]}`}),
			three: refused, four: `"port":1`,
		},
		{name: "several documents of defaults", chart: dump(files{"values.yaml": "a: 1\n---\nb: 2\n"}), three: `{"a":1}`, four: `{"a":1,"b":2}`},
		{name: "directive", chart: dump(files{}), file: "%YAML 1.1\n---\na: 1\n", three: `{"a":1}`, four: refused},
		{name: "tag on the separator", chart: dump(files{}), file: "--- !!map\na: 1\n", three: `{"a":1}`, four: refused},
		{name: "PEM in column 0", chart: dump(files{}), file: "a: \"x\n-----BEGIN\"\n", three: `{"a":"x -----BEGIN"}`, four: refused},
		{name: "mustToYaml", chart: prints(`{{ mustToYaml (dict "a" 1) }}`), three: refused, four: "a: 1"},
		{name: "mustToToml", chart: prints(`a: {{ mustToToml (dict "a" 1) | quote }}`), three: refused, four: `"a = 1\n"`},
		{name: ".Chart's kind", chart: prints("a: {{ kindOf .Chart }}"), three: "a: struct", four: "a: map"},
		{name: ".Chart as a map", chart: prints(`a: {{ index .Chart "Name" }}`), three: refused, four: "a: app"},
		{name: ".Chart's unknown field", chart: prints(`a: x{{ .Chart.Owner }}`), three: refused, four: "a: x"},
		{name: "suffix", chart: prints("a: {{ .Capabilities.KubeVersion.Version }}."), options: Options{KubeVersion: "1.30.2-gke.1"}, three: "a: v1.30.2.", four: "a: v1.30.2-gke.1."},
		{name: "blank lines", chart: prints("a: 1\n\n\n---\nb: 1\n"), three: "a: 1\n---", four: "a: 1\n\n\n"},
		{name: "webhooks", chart: kinds, three: object("Aardvark", "---"), four: object("ValidatingWebhookConfiguration", "\n---")},
		{name: "apiVersion", chart: dump(files{"Chart.yaml": "{apiVersion: v7, name: app, version: 1.0.0}"}), three: "seen", four: refused},
		{name: "UTF-16LE", chart: dump(files{}), file: "\xff\xfea\x00:\x00 \x001\x00\n\x00", three: `{"a":1}`, four: refused},
		{name: "block without a newline", chart: dump(files{}), file: "a: |\n  x", three: `{"a":"x"}`, four: `{"a":"x\n"}`},
		{name: "last line of 4096 bytes", chart: dump(files{}), file: "a: 1\nb: " + strings.Repeat("x", 4093), three: `{"a":1,"b":"xxx`, four: `{"a":1}`},
	}
}

func (c row) want(v model.Helm) string {
	return map[model.Helm]string{model.Helm3: c.three, model.Helm4: c.four}[v]
}

// write puts the row on disk, and returns the chart's folder and Helm's flags.
func (c row) write(t *testing.T) (dir string, flags []string) {
	dir = t.TempDir()
	for _, f := range append(c.chart.list(), File{"ci/given.yaml", []byte(c.file)}) {
		name := filepath.Join(dir, f.Name)
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil || os.WriteFile(name, f.Data, 0o600) != nil {
			t.Fatal("cannot write", name)
		}
	}
	flags = []string{"-f", filepath.Join(dir, "ci/given.yaml")}
	for _, arg := range c.flags {
		flags = append(flags, "--set-json", arg)
	}
	if c.options.KubeVersion != "" {
		flags = append(flags, "--kube-version", c.options.KubeVersion)
	}
	return dir, flags
}

// render returns what this package makes of the row, on which both engines must agree.
func (c row) render(t *testing.T, v model.Helm, dir string) string {
	layers := model.Layers{{Document: must(model.ParseDocument("given.yaml", []byte(c.file)))}}
	for _, arg := range c.flags {
		layers = append(layers, model.Layer{Flag: &model.Flag{Kind: model.FlagJSON, Arg: arg}})
	}
	layers, err := layers.WithHelm(v)
	if err != nil {
		return refused
	}
	user, errValues := layers.Merge()
	chart, errChart := LoadOptions{Helm: v}.Load(dir)
	if errValues != nil || errChart != nil {
		return refused
	}
	result, _ := agree(t, start(t, chart, c.options), user)
	if result.Failure != nil {
		return refused
	}
	return result.Text()
}

func TestVersionsDiffer(t *testing.T) {
	withEachHelm(t, func(t *testing.T, v model.Helm) {
		for _, c := range rows() {
			t.Run(c.name, func(t *testing.T) {
				dir, _ := c.write(t)
				if got := c.render(t, v, dir); !strings.Contains(got, c.want(v)) {
					t.Errorf("got %.300q, want %q in it", got, c.want(v))
				}
			})
		}
	})
}

func TestMayDivideKnowsEveryRow(t *testing.T) {
	for _, c := range rows() {
		// What the files and flags cause shows in reading them, before any render.
		if (c.three == refused) != (c.four == refused) && c.file == "" && c.flags == nil && !c.chart.chart().MayDifferByHelm(nil) {
			t.Errorf("%s goes unnoticed", c.name)
		}
	}
	if (files{"values.yaml": "a: null\n", "templates/a.yaml": "a: {{ .Chart.Name }} {{ toJson .Chart }}"}).chart().MayDifferByHelm(values("b: 1")) {
		t.Error("a plain chart would be rendered twice")
	}
}

func TestNullDefaultsStayKeys(t *testing.T) {
	withEachHelm(t, func(t *testing.T, v model.Helm) {
		c := must(files{"values.yaml": "a:\nb: {c: null, d: 1}\n"}.chart().WithHelm(v))
		if want := values("{a: null, b: {c: null, d: 1}}"); !model.Equal(c.Defaults(), want) {
			t.Errorf("the defaults are %v", c.Defaults())
		}
		if got := c.WithNullDefaults(must(c.Effective(values("{a: 1, b: null}")))); !model.Equal(got, values("a: 1")) {
			t.Errorf("got %v", got)
		}
	})
}
