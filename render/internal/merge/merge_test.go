package merge

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"helm.sh/helm/v3/pkg/chart"

	"helm-tweak/model"
	"helm-tweak/model/helm"
)

// The names are few so that layers, subcharts, globals and switches collide.
var names = []string{"a", "b", "global", "enabled", "sub", "twin", "leaf", "tags"}

func randomValue(r *rand.Rand, depth int) any {
	if depth > 0 && r.IntN(4) > 0 {
		return randomMap(r, depth-1)
	}
	return []any{nil, true, false, "text", 1.0, []any{"item"}, model.Values{}}[r.IntN(7)]
}

func randomMap(r *rand.Rand, depth int) model.Values {
	m := model.Values{}
	for range r.IntN(4) {
		m[names[r.IntN(len(names))]] = randomValue(r, depth)
	}
	return m
}

func randomChart(r *rand.Rand) *chart.Chart {
	newChart := func(name string, dependencies ...*chart.Dependency) *chart.Chart {
		return &chart.Chart{Metadata: &chart.Metadata{Name: name, Version: "1.0.0", Dependencies: dependencies}, Values: randomMap(r, 3)}
	}
	sub := newChart("sub", &chart.Dependency{Name: "leaf", Version: "*", Condition: "leaf.enabled,global.enabled"})
	sub.AddDependency(newChart("leaf"))
	top := newChart("top",
		&chart.Dependency{Name: "sub", Version: "*", Condition: "sub.enabled", ImportValues: []any{map[string]any{"child": "a", "parent": "b"}}},
		&chart.Dependency{Name: "sub", Version: "*", Alias: "twin", Tags: []string{"a"}})
	top.AddDependency(sub)
	return top
}

func enabled(c *chart.Chart) []string {
	paths := []string{c.ChartFullPath()}
	for _, d := range c.Dependencies() {
		paths = append(paths, enabled(d)...)
	}
	return paths
}

func TestMergerMatchesHelm(t *testing.T) {
	merged := 0
	for seed := range uint64(150) {
		r := rand.New(rand.NewPCG(seed, 1))
		c := randomChart(r)
		sdk := helm.For(helm.Versions[seed%2])
		m, user := New(sdk, c), model.Values{}
		for range 25 {
			var p model.Path
			for range 1 + r.IntN(3) {
				p = p.Child(names[r.IntN(len(names))])
			}
			next := model.With(user, p, randomValue(r, r.IntN(3)))
			if r.IntN(4) == 0 {
				next = model.Without(user, p[:1])
			}
			untouched := model.Clone(next)
			got, err := m.Merge(next)
			want, wantErr := Whole(sdk, c, next)
			if (err == nil) != (wantErr == nil) {
				t.Fatalf("seed %d, %v: got error %v, want %v", seed, next, err, wantErr)
			}
			if err != nil {
				continue
			}
			if diff := cmp.Diff(want.Values, got.Values) + cmp.Diff(untouched, next); diff != "" || !slices.Equal(enabled(got.Chart), enabled(want.Chart)) {
				t.Fatalf("seed %d, from %v to %v: %v for %v\n%s", seed, user, next, enabled(got.Chart), enabled(want.Chart), diff)
			}
			user = next
			merged++
		}
	}
	if merged < 1000 {
		t.Errorf("only %d merges succeeded", merged)
	}
}
