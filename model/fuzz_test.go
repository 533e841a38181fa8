package model_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	yaml "go.yaml.in/yaml/v2"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/strvals"

	"helm-tweak/model"
)

// FuzzPath checks that any text is a path or an error, and that every way in
// which the program spells a path leads back to it.
func FuzzPath(f *testing.F) {
	for _, text := range []string{
		`a.b`, `a["x.io/y"]`, `a."x\.io/y"`, `a.x\.io/y`, `a['x'][0].z`, `.a`, `a..b`, `a["b`, `grafana.ini.server.port`,
		`podLabels.app.kubernetes.io/name`, `files.app.yaml`, `config.index.size`, `selector.matchLabels.x.io/y`, `list[1].é`,
	} {
		f.Add(text, "x.io/y")
	}
	base := model.Values{
		"grafana.ini": model.Values{"server": model.Values{}}, "grafana": model.Values{}, "podLabels": model.Values{"app": "web"},
		"config": model.Values{"index.refresh": 1.0}, "list": []any{nil, model.Values{}},
	}
	f.Fuzz(func(t *testing.T, text, key string) {
		r := model.Resolver{Values: model.With(base, model.Keys("config", key), model.Values{key: ""})}
		p, err := r.Resolve(text)
		if ambiguous, ok := errors.AsType[*model.AmbiguousError](err); ok {
			checkAdvice(t, r, ambiguous)
		} else if err == nil {
			checkSpellings(t, p)
		}
		checkSpellings(t, model.Keys(text, key).Item(1).Child(key))
	})
}

// checkAdvice types each spelling that an ambiguous path's message offers.
func checkAdvice(t *testing.T, r model.Resolver, e *model.AmbiguousError) {
	t.Helper()
	lines := strings.Split(e.Error(), "\n  ")
	for i, spelt := range lines[len(lines)-len(e.Readings):] {
		if got, err := r.Resolve(spelt); err != nil || !got.Equal(e.Readings[i]) {
			t.Fatalf("%q offers %s for %s, which reads as %v, %v", e.Text, spelt, e.Readings[i], got, err)
		}
	}
}

func checkSpellings(t *testing.T, p model.Path) {
	t.Helper()
	const longList, deepFlag = 1000, 30
	if p[0].IsIndex() || slices.ContainsFunc(p, func(s model.Step) bool { return s.Index() > longList }) {
		return
	}
	tree := model.With(nil, p, "v")
	if got, err := (model.Resolver{Values: tree}).Resolve(p.String()); err != nil || !got.Equal(p) {
		t.Fatalf("%s reads back as %v, %v", p, got, err)
	}
	if len(p) > deepFlag || slices.Contains(p, model.Key("")) || !utf8.ValidString(p.FlagName()) {
		return // --set cannot name these
	}
	if got, err := strvals.Parse(p.FlagName() + "=v"); err != nil || !model.Equal(got, tree) {
		t.Fatalf("Helm reads --set %q as %v, %v", p.FlagName(), got, err)
	}
}

// FuzzEdit makes three edits to any text that Helm reads. An edit may be
// refused; after one that is accepted, Helm must read the intended values.
func FuzzEdit(f *testing.F) {
	for seed := range uint64(20) {
		f.Add([]byte(randomDocument(rand.New(rand.NewPCG(seed, 1)))), seed, "x: [1, 'two']")
	}
	for _, text := range []string{
		"", "# nothing\n", "a: &x {b: 1}\nc: *x\nd:\n  <<: *x\n  e: 2\n", "a: 1\na: 2\n", "? a\n: - b\n", "a: !!str 1\n---\nb: 2\n",
		"%YAML 1.1\n---\non: |+\n  x\n\n...\n", "\xfe\xff\x00a\x00:\x00 \x001",
	} {
		f.Add([]byte(text), uint64(len(text)), "word")
	}
	f.Fuzz(func(t *testing.T, data []byte, seed uint64, typed string) {
		doc, err := model.ParseDocument("values.yaml", data)
		if err != nil || hasTwinKeys(data) || hasTwinKeys([]byte(typed)) {
			return
		}
		r := rand.New(rand.NewPCG(seed, 1))
		for range 3 {
			edit := randomEdit(r, doc.Values())
			if edit.Op == model.OpSet && r.IntN(3) == 0 {
				edit = model.SetTyped(edit.Path, typed, false)
			}
			doc.Locate(edit.Path)
			next, err := doc.Apply(edit)
			if err != nil {
				continue
			}
			want, _ := edit.Apply(doc.Values())
			got, err := chartutil.ReadValues(next.Bytes())
			if text, _ := model.DecodeText(doc.Bytes()); strings.Contains(text, "&") && strings.Contains(text, "*") {
				want = next.Values() // aliases follow their anchor
			}
			if err != nil || !model.Equal(got.AsMap(), want) || !model.Equal(next.Values(), want) {
				t.Fatalf("edit %d of %s to %#v %q\nin %q\ngives %q, which Helm reads as %v, %v",
					edit.Op, edit.Path, edit.Value, edit.Name, doc.Bytes(), next.Bytes(), got, err)
			}
			doc = next
		}
	})
}

// hasTwinKeys reports whether a map has keys such as 1 and "1". Helm keeps
// either of them, by chance, so no edit of such a text has one right result.
func hasTwinKeys(data []byte) bool {
	var tree any
	return yaml.Unmarshal(data, &tree) == nil && twins(tree)
}

func twins(tree any) bool {
	switch node := tree.(type) {
	case []any:
		return slices.ContainsFunc(node, twins)
	case map[any]any:
		names := map[string]bool{}
		for k, v := range node {
			name := fmt.Sprint(k)
			if f, ok := k.(float64); ok {
				name = fmt.Sprint(float32(f))
			}
			if names[name] || twins(v) {
				return true
			}
			names[name] = true
		}
	}
	return false
}
