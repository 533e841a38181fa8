package check_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"helm-tweak/render/check"
)

// configFrom writes a configuration two folders above a values file, and finds it from there.
func configFrom(t *testing.T, text string) (check.Config, error) {
	t.Helper()
	root := t.TempDir()
	for name, content := range map[string]string{check.ConfigName: text, "env/prod/values.yaml": "", "crds/deep/widget.yaml": readFile(t, widgetCRD)} {
		name = filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil || os.WriteFile(name, []byte(content), 0o600) != nil {
			t.Fatal(err)
		}
	}
	return check.FindConfig(filepath.Join(root, "env/prod/values.yaml"))
}

func TestConfigFile(t *testing.T) {
	config, err := configFrom(t, "\ufeff"+strings.ReplaceAll(`placeholders: ['^__\w+__$']
crds: [crds]
ignore:
  - unused-key
  - {rule: quoting, key: env.A}
  - {rule: type, key: widget.tags.a.b/c}`, "\n", "\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	runMistakes(t, quirksChart, config, []mistake{
		{"sizeLimit: __SIZE__", "warning placeholder sizeLimit", ""},
		{"typo: 1", "", ""},
		{"env: {A: on, B: on}", "warning quoting env.B", ""},
		{"widget: {size: '1', tags: {a.b/c: 1}}", "error type widget.size", ""},
	})
}

func TestBadConfigNamesThePlace(t *testing.T) {
	for text, want := range map[string]string{
		"ignore:\n  - quoting\n  - unused-keys": `:3: there is no rule "unused-keys"; did you mean unused-key?`,
		"ignore:\n  - {rule: type, path: a}":    `:2: an ignore item has no field "path"`,
		"ignore: [{}]":                          `:1: there is no rule ""`,
		"ignore: [{file: [a]}]":                 ":1: each field of an ignore item is one string",
		"ignore: [{file: 'a['}]":                "is not a pattern",
		"severity:\n  type: off":                ":2: the severity of type must be",
		"severity: {typ: error}":                "did you mean type?",
		"severity: [type]":                      ":1: severity is a map",
		"\nplaceholder: [a]":                    ":2: the file may hold only",
		"placeholders: a":                       ":1: the file may hold only",
		"placeholders: ['(']":                   ":1: placeholder \"(\": error parsing",
		"placeholders: ['a*']":                  "matches the empty text",
		"placeholders:\n  - [A-Z]":              ":2: this item must be a string",
		"crds: [env]":                           "holds no CustomResourceDefinition",
		"crds: [missing]":                       "missing",
		"a: [":                                  ".yaml:1:",
		"```yaml\nignore: []\n```":              ":1: this line is a Markdown code fence",
		"ignore:\n\t- type":                     "this line is indented with a tab",
	} {
		if _, err := configFrom(t, text); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), check.ConfigName) {
			t.Errorf("%q gives %v, want %s", text, err, want)
		}
	}
	for _, text := range []string{"", "# nothing yet\n", "ignore:\n"} {
		if _, err := configFrom(t, text); err != nil {
			t.Errorf("%q gives %v", text, err)
		}
	}
}

func TestTheChartsOwnDefinitionsApply(t *testing.T) {
	for _, folder := range []string{"crds", "templates"} {
		dir := t.TempDir()
		if err := os.CopyFS(dir, os.DirFS(quirksChart)); err != nil {
			t.Fatal(err)
		}
		_ = os.Mkdir(filepath.Join(dir, folder), 0o700) // templates is there already
		if err := os.WriteFile(filepath.Join(dir, folder, "widget.yaml"), []byte(readFile(t, widgetCRD)), 0o600); err != nil {
			t.Fatal(err)
		}
		runMistakes(t, dir, check.Config{}, []mistake{{"widget: {size: 0}", "error field widget.size", ""}, {"widget: {size: 1}", "", ""}})
	}
}
