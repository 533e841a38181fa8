package check_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/check"
)

func TestMain(m *testing.M) {
	render.RunWorker()
	os.Exit(m.Run())
}

const (
	casesDir  = "../../testdata/cases"
	shopChart = casesDir + "/chart"
)

// A session checks one chart as the editor does: again and again.
type session struct {
	testing.TB
	chart    *render.Chart
	renderer *render.Renderer
	checker  *check.Checker
	policy   check.Policy
}

func open(t testing.TB, dir string, config check.Config) *session {
	t.Helper()
	chart, err := render.LoadOptions{IsPlaceholder: config.IsPlaceholder}.Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	renderer, err := render.NewRenderer(chart, render.Options{KubeVersion: config.KubeVersion})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(renderer.Close)
	return &session{t, chart, renderer, check.New(chart, renderer, config), config.Policy}
}

func (s *session) render(layers model.Layers) *render.Result {
	s.Helper()
	user, err := layers.Merge()
	if err != nil {
		s.Fatal(err)
	}
	result, err := s.renderer.Render(s.Context(), user)
	if err != nil {
		s.Fatal(err)
	}
	return result
}

func (s *session) check(layers model.Layers) []check.Finding {
	s.Helper()
	findings, err := s.checker.Check(s.Context(), model.NewStack(layers, s.chart), s.render(layers))
	if err != nil {
		s.Fatal(err)
	}
	findings, _ = s.policy.Sift(findings, check.Subject{Layers: layers})
	return findings
}

// alarms returns the errors and warnings.
func alarms(findings []check.Finding) []check.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f check.Finding) bool { return f.Severity == check.Info })
}

func file(t testing.TB, text string) model.Layers {
	t.Helper()
	return model.Layers{layer(t, "values.yaml", text)}
}

func layer(t testing.TB, name, text string) model.Layer {
	t.Helper()
	document, err := model.ParseDocument(name, []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return model.Layer{Name: name, Document: document, Encrypted: document.Encrypted()}
}

// chartOf returns a chart of the given files, with a Chart.yaml.
func chartOf(t testing.TB, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	files["Chart.yaml"] = "apiVersion: v2\nname: app\nversion: 1.0.0\n" + files["Chart.yaml"]
	for name, text := range files {
		name = filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func flag(t testing.TB, kind model.FlagKind, arg string) model.Layer {
	t.Helper()
	f, err := model.NewFlagWithHelm(0, kind, arg, nil)
	if err != nil {
		t.Fatal(err)
	}
	return model.Layer{Name: "--" + string(kind), Flag: f}
}

// fixed returns the layers after a fix.
func (s *session) fixed(layers model.Layers, fix check.Fix) model.Layers {
	s.Helper()
	stack, err := fix.Apply(model.NewStack(layers, s.chart))
	if err != nil {
		s.Fatalf("applying %q: %v", fix.Title, err)
	}
	return stack.Layers
}

// requireFixesWork applies each fix of the only finding, which must leave none.
func (s *session) requireFixesWork(layers model.Layers, f check.Finding) {
	s.Helper()
	for _, fix := range f.Fixes {
		if left := alarms(s.check(s.fixed(layers, fix))); len(left) > 0 {
			s.Errorf("after %q there is still %s", fix.Title, describe(left))
		}
	}
}

func describe(findings []check.Finding) string {
	data, _ := json.MarshalIndent(findings, "", " ")
	return strings.Join(strings.Fields(string(data)), " ")
}

func TestCases(t *testing.T) {
	names, _ := filepath.Glob(casesDir + "/*/case.json")
	if len(names) == 0 {
		t.Fatal("no cases")
	}
	for _, name := range names {
		if !strings.Contains(readFile(t, name), `"--chart"`) { // package ui runs those, which are repositories
			t.Run(filepath.Base(filepath.Dir(name)), func(t *testing.T) { runCase(t, filepath.Dir(name)) })
		}
	}
}

func runCase(t *testing.T, dir string) {
	var c struct {
		Args   []string
		Expect []check.Finding
	}
	data, err := os.ReadFile(filepath.Join(dir, "case.json"))
	if err != nil || json.Unmarshal(data, &c) != nil {
		t.Fatalf("reading the case: %v", err)
	}
	chart := filepath.Join(dir, "chart")
	if _, err := os.Stat(chart); err != nil {
		chart = shopChart
	}
	var config check.Config
	var layers model.Layers
	_, refusal := render.LoadOptions{}.Load(chart)
	for arg := range slices.Chunk(c.Args, 2) {
		switch arg[0] {
		case "-f":
			data, _ := os.ReadFile(filepath.Join(dir, arg[1]))
			document, err := model.ParseDocument(arg[1], data)
			layers = append(layers, model.Layer{Name: arg[1], Document: document})
			if err != nil {
				refusal = err
			}
		case "--placeholder":
			if err := config.AddPlaceholder(arg[1]); err != nil {
				t.Fatal(err)
			}
		default:
			layers = append(layers, flag(t, model.FlagKind(arg[0][2:]), arg[1]))
		}
	}
	var got []check.Finding
	if f, ok := (check.Config{}).FromError(refusal); ok {
		got = append(got, f)
	} else {
		s := open(t, chart, config)
		got = alarms(s.check(layers))
		if len(got) == 1 {
			s.requireFixesWork(layers, got[0])
		}
	}
	t.Log(describe(got))
	if !slices.EqualFunc(got, c.Expect, func(got, want check.Finding) bool {
		return got.Rule == want.Rule && got.Severity == want.Severity && got.Key.Equal(want.Key) && (want.Line == 0 || got.Line == want.Line)
	}) {
		t.Errorf("want %s", describe(c.Expect))
	}
}

func brief(findings []check.Finding) string {
	var lines []string
	for _, f := range findings {
		lines = append(lines, fmt.Sprintf("%s [%s] %s: %.200s %s", f.Severity, f.Rule, f.Key, f.Message, firstTarget(f)))
	}
	return strings.Join(lines, " | ")
}

func readFile(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}
