package export_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"helm-tweak/model"
	"helm-tweak/model/export"
	"helm-tweak/testdata/hard"
	"helm-tweak/testdata/realchart"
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
		if err != nil || got != want+"\n" {
			t.Errorf("%s: got %q, %v; want %q", values, got, err, want)
		}
	}
}

func TestTheChartDecidesBetweenIntegerAndFloat(t *testing.T) {
	printed := func(v model.Values) string { return fmt.Sprintf("%v %T", v["printed"], v["typed"]) }
	values := parse(t, "printed: 10485760\nignored: 10485760\ntyped: 2\n")
	same := func(v model.Values) bool { return printed(v) == printed(values) }
	got, err := export.Write(export.Set, values, export.Options{SameManifests: same})
	if want := "--set ignored=10485760 --set-json printed=10485760 --set-json typed=2\n"; err != nil || got != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}

	values = model.Values{"ignored": int64(10485760), "printed": int64(10485760)}
	_, err = export.Write(export.Values, values, export.Options{SameManifests: same})
	var refusal *export.Refusal
	if !errors.As(err, &refusal) || refusal.Key.String() != "printed" || refusal.Instead != export.Set {
		t.Errorf("got %v; want a refusal of printed that names set", err)
	}
}

func TestRefusalsNameTheKey(t *testing.T) {
	for _, c := range []struct {
		form   export.Form
		values model.Values
		want   string
	}{
		{export.Set, model.Values{"": 1.0}, `cannot export [""]`},
		{export.Values, model.Values{"id": int64(1<<53 + 1)}, "cannot export id"},
		{export.JSON, model.Values{"blob": "\xff"}, "cannot export blob"},
		{"toml", nil, "values, json"},
	} {
		if _, err := export.Write(c.form, c.values, export.Options{}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s of %v: got %v; want %q", c.form, c.values, err, c.want)
		}
	}
}

// echoChart writes a chart that prints the values it is given.
func echoChart(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range map[string]string{
		"Chart.yaml":       "apiVersion: v2\nname: echo\nversion: 1.0.0\n",
		"templates/v.yaml": "values: {{ toJson .Values | b64enc }}\n",
	} {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// echoed runs a command that renders the echo chart, and returns what it got.
func echoed(t *testing.T, cmd *exec.Cmd) model.Values {
	t.Helper()
	out, err := cmd.CombinedOutput()
	_, encoded, found := strings.Cut(string(out), "values: ")
	if err != nil || !found {
		t.Fatalf("%v: %v\n%s", cmd, err, out)
	}
	var data []byte
	var values model.Values
	if err := errors.Join(json.Unmarshal([]byte(`"`+strings.Fields(encoded)[0]+`"`), &data), json.Unmarshal(data, &values)); err != nil {
		t.Fatal(err)
	}
	return values
}

// hardValues returns many random trees under plain top-level keys, so that one
// run of a tool tries them all.
func hardValues(seed uint64, n int) model.Values {
	r := rand.New(rand.NewPCG(seed, 0))
	values := model.Values{}
	for i := range n {
		values[fmt.Sprint("k", i)] = hard.Value(r, 3)
	}
	return values
}

func TestHardValuesSurviveShellAndHelm(t *testing.T) {
	helm, chart := realchart.Helm(t), echoChart(t)
	for seed := range uint64(6) {
		values := hardValues(seed, 150)
		for _, form := range []export.Form{export.Set, export.Values, export.JSON} {
			text, err := export.Write(form, values, export.Options{})
			if err != nil {
				t.Fatalf("seed %d, %s: %v", seed, form, err)
			}
			cmd := exec.Command(helm, "template", chart, "-f", "-")
			cmd.Stdin = strings.NewReader(text)
			if form == export.Set {
				cmd = exec.Command("sh", "-c", `"$0" template "$1" `+text, helm, chart)
			}
			if paths := model.Differences(echoed(t, cmd), values); len(paths) > 0 {
				t.Errorf("seed %d, %s: Helm reads other values at %v", seed, form, paths)
			}
		}
	}
}
