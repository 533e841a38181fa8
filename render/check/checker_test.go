package check_test

import (
	"context"
	"errors"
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

func only(t *testing.T, findings []check.Finding) check.Finding {
	t.Helper()
	if found := alarms(findings); len(found) != 1 {
		t.Fatalf("want one finding, got %s", brief(found))
	}
	return findings[0]
}

func TestOneMistakeHasManyTargetsOnTheirLines(t *testing.T) {
	f := only(t, open(t, shopChart, check.Config{}).check(file(t, "image:\n  tag: a@b\n")))
	if len(f.Targets) != 7 || f.Line != 2 || f.Column != 3 || f.Source != "  tag: a@b" {
		t.Errorf("got %s with the source %q", describe([]check.Finding{f}), f.Source)
	}
	for _, target := range f.Targets {
		if line := strings.Split(target.Manifest.Text, "\n")[target.Line-1]; !strings.Contains(line, `version: "a@b"`) {
			t.Errorf("%s %s is marked on %q", target.Kind, target.Field, line)
		}
	}
}

func TestTheStrongestLayerIsNamed(t *testing.T) {
	s := open(t, shopChart, check.Config{})
	document, _ := model.ParseDocument("prod.yaml", []byte("\npersistence: {size: 2GB}"))
	layers := append(file(t, "persistence: {size: 1GB}"), model.Layer{Name: "prod.yaml", Document: document})
	if f := only(t, s.check(layers)); f.File != "prod.yaml" || f.Line != 2 {
		t.Errorf("got %s:%d", f.File, f.Line)
	}
	f := only(t, s.check(append(layers, flag(t, model.FlagSet, "persistence.size=3GB"))))
	if f.File != "" || f.Line != 0 || f.Source != "--set persistence.size=3GB" {
		t.Errorf("got %s:%d and %q", f.File, f.Line, f.Source)
	}
}

func TestACountThatPassesALimitIsBlamed(t *testing.T) {
	s := open(t, quirksChart, check.Config{})
	if err := s.renderer.Switch(s.chart, render.Options{MemoryLimit: 256 << 20}); err != nil {
		t.Fatal(err)
	}
	found := s.check(file(t, "shards: 99999999999\nreplicas: 20000\nsizeLimit: 1GB"))
	if got := summary(alarms(found)); got != "error template shards; error quantity sizeLimit" {
		t.Errorf("got %s", brief(found))
	}
}

func TestFaultyDefaults(t *testing.T) {
	s := open(t, shopChart, check.Config{})
	text := strings.NewReplacer("size: 5Gi", "size: 5 GiB", "fsGroup:", "fsgroup:", "country: DE", "country: NO").Replace(readFile(t, shopChart+"/values.yaml"))
	chart, err := s.chart.WithDefaults([]byte(text))
	if err != nil || s.renderer.Switch(chart, render.Options{}) != nil {
		t.Fatal(err)
	}
	s.checker.Switch(chart)

	// The user's own file is not blamed, and is not changed without asking.
	found := s.check(file(t, "persistence: {enabled: true}"))
	if got := summary(found); got != "error field podSecurityContext.fsgroup; error quantity persistence.size" {
		t.Fatal(got)
	}
	for _, f := range found {
		if f.File != filepath.Join(shopChart, "values.yaml") || slices.ContainsFunc(f.Fixes, func(fix check.Fix) bool { return fix.Sure }) {
			t.Errorf("got %s", describe([]check.Finding{f}))
		}
	}

	edited := file(t, text)
	edited[0].Kind = model.ChartDefaults
	found = s.check(edited)
	if got := summary(found); got != "error field podSecurityContext.fsgroup; error quantity persistence.size; warning quoting store.country" {
		t.Fatal(got)
	}
	for _, f := range found {
		if f.File != "values.yaml" || len(f.Fixes) == 0 || !f.Fixes[0].Sure {
			t.Errorf("got %s", describe([]check.Finding{f}))
		}
	}
}

func TestAFaultOfTheTemplatePointsAtIt(t *testing.T) {
	f := only(t, open(t, casesDir+"/embedded-json-from-template/chart", check.Config{}).check(nil))
	if len(f.Key) > 0 || filepath.Base(f.File) != "configmap.yaml" || f.Line != 6 || !strings.Contains(f.Message, "line 5, column 5") {
		t.Errorf("got %s", describe([]check.Finding{f}))
	}
}

func TestFailuresAreExplainedInWords(t *testing.T) {
	s := open(t, quirksChart, check.Config{})
	for values, want := range map[string]string{
		"{archive: true, bucket: b}": "cloud: cloud is not set, but config.yaml looks for zone in it",
		"encoded: {a: 1}":            "encoded.a: this is a number, but config.yaml needs a string",
	} {
		if f := only(t, s.check(file(t, values))); f.Key.String()+": "+f.Message != want {
			t.Errorf("%s gives %s", values, describe([]check.Finding{f}))
		}
	}
}

// A blindRenderer knows no provenance, and calls rendered after each render.
type blindRenderer struct {
	*render.Renderer
	rendered func()
}

func (r blindRenderer) Render(ctx context.Context, values model.Values) (*render.Result, error) {
	defer r.rendered()
	return r.Renderer.Render(ctx, values)
}

func (blindRenderer) Trace(context.Context, *render.Result) (*render.Trace, error) { return nil, nil }

func openBlind(t *testing.T, rendered func()) *session {
	s := open(t, shopChart, check.Config{})
	s.checker = check.New(s.chart, blindRenderer{s.renderer, rendered}, check.Config{})
	return s
}

// Without provenance, keys are found by likeness and bisection.
func TestBlameWithoutProvenance(t *testing.T) {
	const others = "\nlogLevel: warn\nreplicaCount: 3\ningress: {enabled: true}\nextraArgs: [a, b]"
	openBlind(t, func() {}).run(t, []mistake{
		{"resources: {limits: {memory: 64Mi}}" + others, "error quantity resources.limits.memory", ""},
		{"fullnameOverride: " + strings.Repeat("a", 50) + others, "error name fullnameOverride", ""},
		{"extraEnv: [{name: A, value: 1}, {name: B, value: 1}]" + others, "error type extraEnv[0].value; error type extraEnv[1].value", ""},
		{"extraEnv: [{name: A}, {value: b}, {name: C}]" + others, "error field extraEnv[1]", ""},
		{"livenessProbe: {httpGet: null}" + others, "error field livenessProbe.httpGet", ""},
		{"podLabels: {app.kubernetes.io/name: b}" + others, `error reference podLabels["app.kubernetes.io/name"]`, ""},
	})
}

func TestCancelledCheckLeavesNothingBehind(t *testing.T) {
	layers := file(t, "resources: {limits: {memory: 1GB}}\nstore: {country: NO}")
	for renders := 1; ; renders++ {
		ctx, cancel := context.WithCancel(t.Context())
		left := renders
		s := openBlind(t, func() {
			left--
			if left == 0 {
				cancel()
			}
		})
		_, err := s.checker.Check(ctx, model.NewStack(layers, s.chart), s.render(layers))
		cancel()
		if left > 0 {
			return
		}
		if !errors.Is(err, context.Canceled) || left < 0 {
			t.Fatalf("cancelled at render %d, the check made %d more and gave %v", renders, -left, err)
		}
		if found := s.check(layers); summary(found) != "error quantity resources.limits.memory; warning quoting store.country" || len(found[0].Fixes) != 2 {
			t.Fatalf("after a cancel at render %d: %s", renders, describe(found))
		}
	}
}

func TestAnUnrelatedEditRendersNothingMore(t *testing.T) {
	renders := 0
	s := openBlind(t, func() { renders++ })
	const mistakes = "resources: {limits: {memory: 1GB}}\nstore: {country: NO}\nreplicas: 2\n"
	s.check(file(t, mistakes))
	renders = 0
	if found := s.check(file(t, mistakes+"logLevel: warn")); len(found) != 3 || renders > 0 {
		t.Errorf("%d renders gave %s", renders, brief(found))
	}
}

func TestDestinations(t *testing.T) {
	s := open(t, shopChart, check.Config{})
	result := s.render(file(t, "podAnnotations: {port: 80}\nextraEnv: [{name: A, value: 5}]\nextraArgs: ['7']"))
	m := result.Manifests[slices.IndexFunc(result.Manifests, func(m *render.Manifest) bool { return m.Kind == "Deployment" && m.Name == "release-name-shop" })]
	lines := strings.Split(m.Text, "\n")
	for text, want := range map[string]check.Takes{
		"port: 80": check.TakesString, "value: 5": check.TakesString, `- "7"`: check.TakesString,
		"replicas: 1": check.TakesNumber, "port: http": check.TakesNumberOrName, "cpu: 100m": check.TakesOther,
	} {
		line := 1 + slices.IndexFunc(lines, func(line string) bool { return strings.TrimSpace(line) == text })
		got := s.checker.Destinations(m, line)
		if len(got) != 1 || got[0].Takes != want || got[0].Label != (text == "port: 80") {
			t.Errorf("%q on line %d: got %+v", text, line, got)
		}
	}
	if line := 1 + slices.Index(lines, "metadata:"); line == 0 || s.checker.Destinations(m, line) != nil {
		t.Error("the key of a map is no scalar")
	}
}

func TestSecretsAreMasked(t *testing.T) {
	const secret = "hunter2-Xy"
	for chart, cases := range map[string][]string{
		shopChart: {
			"adminPassword: " + secret,
			"extraEnv: [{name: DB_PASSWORD, value: " + secret + ", foo: 1}]",
			`{"auth": {"token": "` + secret + `"}, "persistence": {"size": "1GB"}}`,
			`extraArgs: ['--password="` + secret + `']`,
			"ingress: {enabled: true, host: 'https://me:" + secret + "@example.com'}",
			"password: " + secret + "\npassword: " + secret + "2",
			"extraObjects: [{apiVersion: v1, kind: Secret, metadata: {name: a}, data: {a: " + secret + "}}]",
			"--set=db.password=" + secret + ",persistence.size=1GB",
		},
		quirksChart: {
			"auth: {password: " + secret + "}",
			"auth:\n  seed: " + secret + "\n  seed: " + secret,
			"vault:\n  db: [" + secret + "]",
			"credentials: {db: " + secret + "}",
			"auth:\n  seed: 'a: " + secret + "'",
			"auth:\n  seed: '[" + secret + "]'",
			"auth:\n  seed: '*" + secret + "'",
			"{auth: {seed: " + secret + "}, sizeLimit: " + secret + "}",
		},
	} {
		s := open(t, chart, check.Config{})
		for _, values := range cases {
			var layers model.Layers
			if arg, ok := strings.CutPrefix(values, "--set="); ok {
				layers = model.Layers{flag(t, model.FlagSet, arg)}
			} else {
				layers = file(t, values)
			}
			found := s.check(layers)
			shown := describe(found)
			for _, f := range found {
				shown += "\n" + f.Source
			}
			t.Log(shown)
			if strings.Contains(shown, "hunter") || !strings.Contains(shown, "***") {
				t.Errorf("%s gives %s", values, shown)
			}
		}
	}
	found := open(t, quirksChart, check.Config{}).check(file(t, "auth:\n  seed: 12345678\n"))
	if f := only(t, found); strings.Contains(f.Message+f.Source, "2345") {
		t.Errorf("a number gives %q and %q", f.Message, f.Source)
	}
}

func TestAnEmptySecretIsShownAsEmpty(t *testing.T) {
	found := open(t, shopChart, check.Config{}).check(file(t, `apiToken: ""`))
	if len(found) != 1 || found[0].Source != `apiToken: ""` {
		t.Errorf("got %+v", found)
	}
}

func TestSyntaxErrorShowsItsLineMasked(t *testing.T) {
	name, text := filepath.Join(t.TempDir(), "values.yaml"), "db:\n\tpassword: hunter2\n"
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := model.ParseDocument(name, []byte(text))
	if f, ok := (check.Config{}).FromError(fmt.Errorf("wrapped: %w", err)); !ok || f.Rule != "syntax" || f.Source != "\tpassword: ***" {
		t.Errorf("got %+v", f)
	}
	if _, ok := (check.Config{}).FromError(os.ErrNotExist); ok {
		t.Error("a missing file is not a finding")
	}
}

func TestEachOfManyLikeMistakesHasItsKeyAndFix(t *testing.T) {
	var values strings.Builder
	values.WriteString("extraEnv:\n")
	for i := range 200 {
		fmt.Fprintf(&values, "  - {name: V%d, value: 1}\n", i)
	}
	found := open(t, shopChart, check.Config{}).check(file(t, values.String()))
	if len(found) != 200 {
		t.Fatalf("got %d findings", len(found))
	}
	for i, f := range found {
		if !f.Key.Equal(model.Keys("extraEnv").Item(i).Child("value")) || len(f.Fixes) != 1 {
			t.Fatalf("finding %d is %s", i, describe(found[i:i+1]))
		}
	}
}
