package export_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"helm-tweak/model"
	"helm-tweak/model/export"
)

func parse(t *testing.T, text string) model.Values {
	t.Helper()
	doc, err := model.ParseDocument("values.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return doc.Values()
}

func TestSetChoosesThePlainestFlag(t *testing.T) {
	for values, want := range map[string]string{
		`replicas: 2`:                  `--set replicas=2`,
		`a: {b: true, c: null}`:        `--set a.b=true --set a.c=null`,
		`port: "80"`:                   `--set-string port=80`,
		`tag: "1.10"`:                  `--set tag=1.10`,
		`a: {prometheus.io/port: web}`: `--set 'a.prometheus\.io/port=web'`,
		`a: "x,y\\z"`:                  `--set 'a=x\,y\\z'`,
		`a: "{x}"`:                     `--set 'a=\{x}'`,
		`a: it's`:                      `--set 'a=it'\''s'`,
		`cpu: 0.5`:                     `--set-json cpu=0.5`,
		`bytes: 10485760`:              `--set-json bytes=10485760`,
		`a: {}`:                        `--set-json 'a={}'`,
		`a: []`:                        `--set-json 'a=[]'`,
		`a: [x, z]`:                    `--set 'a={x,z}'`,
		`a: [{name: A, value: "1"}]`:   `--set 'a[0].name=A' --set-string 'a[0].value=1'`,
		`a: [{b: ""}]`:                 `--set-json 'a[0].b=""'`,
		`a: {"": 1}`:                   `--set-json 'a={"":1}'`,
		`a: "x\ny"`:                    `--set-json 'a="x\ny"'`,
		`{}`:                           ``,
	} {
		got, err := export.Write(export.Set, parse(t, values), export.Options{})
		if err != nil || got.Text != want+"\n" {
			t.Errorf("%s: got %q, %v; want %q", values, got, err, want)
		}
	}
}

func TestTheChartDecidesBetweenIntegerAndFloat(t *testing.T) {
	printed := func(v model.Values) string { return fmt.Sprintf("%v %T", v["printed"], v["typed"]) }
	values := parse(t, "printed: 10485760\nignored: 10485760\ntyped: 2\n")
	same := func(v model.Values) bool { return printed(v) == printed(values) }
	got, err := export.Write(export.Set, values, export.Options{SameManifests: same})
	if want := "--set ignored=10485760 --set-json printed=10485760 --set-json typed=2\n"; err != nil || got.Text != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}

	values = model.Values{"ignored": int64(10485760), "printed": int64(10485760)}
	_, err = export.Write(export.Values, values, export.Options{SameManifests: same})
	var refusal *export.Refusal
	if !errors.As(err, &refusal) || refusal.Key.String() != "printed" || refusal.Instead != export.Set {
		t.Errorf("got %v; want a refusal of printed that names set", err)
	}
}

func TestQuotingForWindows(t *testing.T) {
	shells := []export.Shell{export.PowerShell, export.PowerShellLegacy, export.Cmd}
	for values, want := range map[string][3]string{
		`a: {b: 1}`:    {`--set a.b=1`, `--set a.b=1`, `--set a.b=1`},
		`a: [x, z]`:    {`--set 'a={x,z}'`, `--set 'a={x,z}'`, `--set "a={x,z}"`},
		`a: it's ’`:    {`--set 'a=it''s ’’'`, `--set 'a=it''s ’’'`, `--set "a=it's ’"`},
		`a: say "x&y"`: {`--set 'a=say "x&y"'`, `--set 'a=say \"x&y\"'`, `--set ^"a=say \^"x^&y\^"^"`},
		`a: '"x y"'`:   {`--set 'a="x y"'`, `--set-json 'a= \"\\\"x y\\\"\"'`, `--set ^"a=\^"x y\^"^"`},
		`a: x y\`:      {`--set 'a=x y\\'`, `--set-json 'a= \"x y\\\\\"'`, `--set "a=x y\\\\"`},
		`a: '%PATH%!'`: {`--set 'a=%PATH%!'`, `--set 'a=%PATH%!'`, `--set-json ^"a=\^"\u0025PATH\u0025\u0021\^"^"`},
	} {
		for i, shell := range shells {
			got, err := export.Write(export.Set, parse(t, values), export.Options{Shell: shell})
			if err != nil || got.Text != want[i]+"\n" {
				t.Errorf("%s for %s: got %s, %v; want %s", values, shell, got.Text, err, want[i])
			}
		}
	}
}

func TestRefusalsNameTheKeyAndAFormThatCarriesIt(t *testing.T) {
	for _, c := range []struct {
		form        export.Form
		shell       export.Shell
		values      model.Values
		key, reason string
		instead     export.Form
	}{
		{export.Set, "", model.Values{"": 1.0}, `[""]`, "spell this key", export.Values},
		{export.Set, "", model.Values{"a": strings.Repeat("x", 128<<10)}, "a", "128 KiB", export.Values},
		{export.Set, export.Cmd, model.Values{"100%": 1.0}, "100%", "spell this key", export.Values},
		{export.Set, export.Cmd, model.Values{"a": "x", "b": strings.Repeat("x", 8000)}, "b", "8191", export.Values},
		{export.Values, "", model.Values{"id": int64(1<<53 + 1)}, "id", "last digits", export.Set},
		{export.ArgoCD, "", model.Values{"id": int64(1<<53 + 1)}, "id", "last digits", export.ArgoCDParameters},
		{export.JSON, "", model.Values{"blob": "\xff"}, "blob", "--set-file", ""},
		{export.ArgoCD, "", parse(t, `a: [1, {b: "\x7f", c: 1}]`), "a[1].b", "fail to read", export.ArgoCDParameters},
		{export.Flux, "", parse(t, `a: {"<<": {b: 1}}`), "a.<<", "", export.Values},
		{export.ArgoCDParameters, "", parse(t, "a: [{b: 0.5}]"), "a[0].b", "integer", export.ArgoCD},
		{export.ArgoCDParameters, "", parse(t, "a: {b: {}}"), "a.b", "empty map", export.ArgoCD},
		{export.ArgoCDParameters, "", parse(t, "a: 1000000"), "a", "1e+06", export.ArgoCD},
		{export.Terraform, "", parse(t, `a: {b: "e\u0301"}`), "a.b", "NFC", export.Values},
		{export.Helmfile, "", parse(t, `a: [x, "is ref+vault://k"]`), "a[1]", "ref+", export.Values},
	} {
		_, err := export.Write(c.form, c.values, export.Options{Shell: c.shell})
		r, ok := errors.AsType[*export.Refusal](err)
		if !ok || r.Key.String() != c.key || !strings.Contains(r.Reason, c.reason) || r.Instead != c.instead {
			t.Errorf("%s of %.80v: got %v; want %s, %q and %q", c.form, c.values, err, c.key, c.reason, c.instead)
		}
	}
}

func TestUnknownNamesListTheKnownOnes(t *testing.T) {
	if _, err := export.Write("toml", nil, export.Options{}); err == nil || !strings.Contains(err.Error(), "terraform or helmfile") {
		t.Errorf("form: got %v", err)
	}
	if _, err := export.Write(export.Set, nil, export.Options{Shell: "fish"}); err == nil || !strings.Contains(err.Error(), "or cmd") {
		t.Errorf("shell: got %v", err)
	}
}

func TestNotes(t *testing.T) {
	for _, c := range []struct {
		form   export.Form
		values model.Values
		want   string
	}{
		{export.ArgoCD, parse(t, "{a: null, b: {c: null}, d: [null]}"), "null of a and b.c, so"},
		{export.Flux, parse(t, "{a: ~, b: ~, c: ~, d: ~, e: ~}"), "a, b, c and 2 more"},
		{export.Flux, parse(t, "a: x$$"), "postBuild"},
		{export.Flux, parse(t, "a: [$HOME, null]"), ""},
		{export.Values, model.Values{"a": int64(1000000), "b": int64(999999)}, "print a with an exponent"},
		{export.Set, model.Values{"a": strings.Repeat("x", 40000)}, "32767"},
	} {
		out, err := export.Write(c.form, c.values, export.Options{Shell: export.PowerShell})
		if notes := strings.Join(out.Notes, "\n"); err != nil || !strings.Contains(notes, c.want) || c.want == "" && notes != "" {
			t.Errorf("%s of %.80v: got %q, %v; want %q", c.form, c.values, notes, err, c.want)
		}
	}
}

func TestEveryFormCarriesNoValues(t *testing.T) {
	for _, form := range export.Forms() {
		if out, err := export.Write(form, nil, export.Options{}); err != nil || !strings.HasSuffix(out.Text, "\n") {
			t.Errorf("%s: got %q, %v", form, out.Text, err)
		}
	}
}
