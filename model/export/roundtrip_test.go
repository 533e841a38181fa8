package export_test

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"

	"helm-tweak/model"
	"helm-tweak/model/export"
	"helm-tweak/testdata/hard"
	"helm-tweak/testdata/testchart"
)

// A target is a form and, for the form set, a shell.
type target struct {
	form  export.Form
	shell export.Shell
}

func (g target) String() string { return strings.TrimSpace(string(g.form) + " " + string(g.shell)) }

// mayRefuse lists, as docs/exports.md does, the keys and values that a form
// cannot carry. Without it, an exporter that refused everything would pass.
func (g target) mayRefuse(key string, v any) bool {
	s, _ := v.(string)
	has := func(pattern string) bool { return regexp.MustCompile(pattern).MatchString(key + "\x00" + s) }
	switch g.form {
	case export.ArgoCD, export.Flux:
		return key == "<<" || has(`[\x7f-\x9f]`)
	case export.ArgoCDParameters:
		f, isNumber := v.(float64)
		t := model.TypeOf(v)
		return key == "" || strings.Contains(key+s, "\x00") || isNumber && (f != math.Trunc(f) || f >= 1e6) ||
			model.IsLeaf(v) && (t == model.TypeMap || t == model.TypeList)
	case export.Terraform:
		return !norm.NFC.IsNormalString(key) || !norm.NFC.IsNormalString(s) || has(`[\x7f-\x9f]`)
	case export.Helmfile:
		return key == "<<" || has(`ref\+`)
	}
	return false
}

// hardExport exports many random trees under plain top-level keys, so that one
// run of a tool tries them all. What the form may refuse is left out. The
// export must keep every comment, unless the form has none.
func hardExport(t *testing.T, g target, seed uint64, n int) (model.Values, string) {
	t.Helper()
	r, o := rand.New(rand.NewPCG(seed, 0)), export.Options{Shell: g.shell}
	values := model.Values{}
	for i := range n {
		one := model.Values{fmt.Sprint("k", i): hard.Value(r, 3)}
		for {
			_, err := export.Write(g.form, one, o)
			refusal, refused := errors.AsType[*export.Refusal](err)
			if !refused {
				break
			}
			v, _ := model.Lookup(one, refusal.Key)
			key := refusal.Key.Last()
			if !g.mayRefuse(key.String(), v) || refusal.Instead == "" {
				t.Errorf("%s, seed %d, %q: %v", g, seed, v, err)
			}
			one = model.Without(one, refusal.Key)
		}
		values = model.Merge(values, one)
	}
	o.Sources = model.Layers{commented(t, r, values)}
	out, err := export.Write(g.form, values, o)
	must(t, err)
	got, want := strings.Count(out.Text, "# note"), bytes.Count(o.Sources[0].Document.Bytes(), []byte("# note"))
	if got != want && g.form != export.JSON && g.form != export.Set {
		t.Errorf("%s, seed %d, keeps %d of %d comments", g, seed, got, want)
	}
	return values, out.Text
}

// roundTrip checks that a tool gets the values of an export, for each seed.
func roundTrip(t *testing.T, g target, seeds uint64, n int, tool func(t *testing.T, text string) model.Values) {
	t.Helper()
	t.Run(g.String(), func(t *testing.T) {
		for seed := range seeds {
			want, text := hardExport(t, g, seed, n)
			got := tool(t, text)
			for _, p := range model.Differences(got, want) {
				a, _ := model.Lookup(got, p)
				b, _ := model.Lookup(want, p)
				t.Errorf("seed %d: %s arrives as %#v; want %#v", seed, p, a, b)
			}
		}
	})
}

func writeFile(t *testing.T, name, text string) string {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(name), 0o700))
	must(t, os.WriteFile(name, []byte(text), 0o600))
	return name
}

// echoChart writes a chart that prints the values it is given.
func echoChart(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	writeFile(t, filepath.Join(dir, "Chart.yaml"), "apiVersion: v2\nname: echo\nversion: 1.0.0\n")
	writeFile(t, filepath.Join(dir, "templates", "v.yaml"),
		"apiVersion: v1\nkind: ConfigMap\nmetadata: {name: echo}\ndata:\n  echoed: {{ toJson .Values | b64enc }}\n")
	return dir
}

// echoed runs a command that renders the echo chart, and returns what it got.
func echoed(t *testing.T, cmd *exec.Cmd) model.Values {
	t.Helper()
	out, err := cmd.CombinedOutput()
	_, encoded, found := bytes.Cut(out, []byte("echoed: "))
	if err != nil || !found {
		t.Fatalf("%.200v: %v\n%.2000s", cmd, err, out)
	}
	data, err := base64.StdEncoding.DecodeString(string(bytes.Fields(encoded)[0]))
	must(t, err)
	var values model.Values
	must(t, json.Unmarshal(data, &values))
	return values
}

func throughHelm(t *testing.T, helm string) {
	chart := echoChart(t)
	for _, form := range []export.Form{export.Values, export.JSON} {
		roundTrip(t, target{form, ""}, 3, 300, func(t *testing.T, text string) model.Values {
			return echoed(t, exec.Command(helm, "template", chart, "-f", writeFile(t, filepath.Join(t.TempDir(), "values"), text)))
		})
	}
	roundTrip(t, target{export.Set, export.Sh}, 3, 300, func(t *testing.T, text string) model.Values {
		return echoed(t, exec.Command("sh", "-c", `"$0" template "$1" `+text, helm, chart))
	})
}

func TestHardValuesSurviveShellAndHelm(t *testing.T) { throughHelm(t, testchart.Helm(t)) }

func TestHardValuesSurviveTheModels(t *testing.T) {
	roundTrip(t, target{export.ArgoCD, ""}, 5, 300, argoCD)
	roundTrip(t, target{export.ArgoCDParameters, ""}, 5, 300, argoCD)
	roundTrip(t, target{export.Set, export.Cmd}, 75, 20, func(t *testing.T, text string) model.Values { return helmReads(t, cmd(t, text)) })
	// Few values at a time, so that some exports do without the annotation.
	roundTrip(t, target{export.Flux, ""}, 150, 10, func(t *testing.T, text string) model.Values {
		values := flux(t, text, true)
		if !model.Equal(values, flux(t, text, false)) {
			t.Errorf("postBuild changes\n%s", text)
		}
		return values
	})
}

func TestEveryFormRefusesOnlyWhatIsDocumented(t *testing.T) {
	for _, g := range targets() {
		for seed := range uint64(15) {
			hardExport(t, g, 1000+seed, 20)
		}
	}
}

func targets() []target {
	var all []target
	for _, form := range export.Forms() {
		if form != export.Set {
			all = append(all, target{form, ""})
		}
	}
	for _, shell := range export.Shells() {
		all = append(all, target{export.Set, shell})
	}
	return all
}
