package trial_test

import (
	"fmt"
	"os"
	"testing"

	"sigs.k8s.io/yaml"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/trial"
)

func TestMain(m *testing.M) {
	render.RunWorker()
	os.Exit(m.Run())
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func start(t *testing.T, template string) *render.Renderer {
	r := must(render.NewRenderer(must(render.LoadFiles("app", []render.File{
		{Name: "Chart.yaml", Data: []byte("apiVersion: v2\nname: app\nversion: 1.0.0\n")},
		{Name: "templates/all.yaml", Data: []byte(template)},
	})), render.Options{}))
	t.Cleanup(r.Close)
	return r
}

func values(text string) (v model.Values) {
	if err := yaml.Unmarshal([]byte(text), &v); err != nil {
		panic(err)
	}
	return v
}

func TestSameGoesByContent(t *testing.T) {
	r := start(t, "{{ .Values.text }}\n---\n{{ if .Values.fail }}a: b: c{{ end }}")
	of := func(text string) *render.Result { return must(r.Render(t.Context(), model.Values{"text": text})) }
	const a, b = "kind: A\nmetadata: {name: a}\n", "kind: A\nmetadata: {name: b}\n"
	for _, c := range []struct {
		one, other string
		same       bool
	}{
		{a, a, true},
		{a + "---\n" + b, b + "---\n" + a, true},
		{a + "x: |\n  text\nz: 'w'", a + "# why\nz: w\nx: |\n  text", true},
		{a, a + "---\n# only a comment", true},
		{a, b, false},
		{a, a + "---\n" + a, false},
		{a + "x: 1", a + "x: '1'", false},
		{a + "x: [1, 2]", a + "x: [2, 1]", false},
		{a + "x: 9007199254740993", a + "x: 9007199254740992", false},
		{a + "x: {}", a, false},
		{a + "x: a: b", a + "x: a: c", false},
	} {
		if one, other := of(c.one), of(c.other); trial.Same(one, other) != c.same || trial.Same(other, one) != c.same {
			t.Errorf("want %t for\n%s\nand\n%s", c.same, c.one, c.other)
		}
	}
	if trial.Same(of(a), must(r.Render(t.Context(), model.Values{"text": a, "fail": true}))) {
		t.Error("a failure is the same as a success")
	}
}

func TestSameLeavesOutGeneratedValues(t *testing.T) {
	const template = `{{ $password := .Values.password | default (randAlphaNum 12) }}
kind: Secret
metadata:
  name: test-{{ randAlpha 5 }}
  annotations:
    checksum: {{ sha256sum $password }}
stringData:
  url: {{ print $password "@" .Values.host | b64enc }}
  config: |
    level: {{ .Values.level }}
    key: |
{{ genPrivateKey "ecdsa" | indent 6 }}
    end: here
`
	one, other := start(t, template), start(t, template)
	base := must(one.Render(t.Context(), values("{level: a, host: a}")))
	for _, c := range []struct {
		r    *render.Renderer
		user string
		same bool
	}{
		{one, "{level: a, host: a, unread: 1}", true},
		{other, "{level: a, host: a}", true},
		{other, "{level: b, host: a}", false},
		{other, "{level: a, host: a, password: given}", false},
		{one, "{level: a, host: b}", false},
	} {
		if got := trial.Same(base, must(c.r.Render(t.Context(), values(c.user)))); got != c.same {
			t.Errorf("%s, by the same worker %t: got %t", c.user, c.r == one, got)
		}
	}
}

func TestLandings(t *testing.T) {
	r := start(t, "kind: Secret\ndata: {a: {{ b64enc .Values.x }}}\n---\nkind: A\nwhole: {{ .Values.x }}\nlabels:\n  {{ .Values.x }}: v\ntext: |\n  a\n  b {{ .Values.x }}\nnone: a")
	got := ""
	for _, l := range must(trial.Landings(t.Context(), r, values("x: mark"), "mark")) {
		got += fmt.Sprintln(l.Manifest.Kind, l.Field, l.At.Line, l.Whole)
	}
	if want := "Secret data.a 2 false\nA whole 2 true\nA labels.mark 4 false\nA text 5 false\n"; got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestOnlySameCountsADigest(t *testing.T) {
	r := start(t, "kind: A\nmetadata: {name: a-{{ toJson .Values | sha256sum | trunc 10 }}}\nlevel: {{ .Values.level }}")
	of := func(user string) *render.Result { return must(r.Render(t.Context(), values(user))) }
	base, unread, read := of("level: a"), of("{level: a, unread: 1}"), of("level: b")
	if trial.Same(base, unread) || !trial.SameButDigests(base, unread) || trial.SameButDigests(base, read) {
		t.Error("a digest must count for Same alone, and a value for both")
	}
}
