package migrate

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"helm-tweak/model"
	"helm-tweak/render"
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

func layersOf(files ...string) model.Layers {
	var layers model.Layers
	for i, text := range files {
		name := string(rune('a'+i)) + ".yaml"
		layers = append(layers, model.Layer{Name: name, Document: must(model.ParseDocument(name, []byte(text)))})
	}
	return layers
}

// migrated returns the plan, and the layers after its proven changes.
func migrated(t testing.TB, from, to *render.Chart, layers model.Layers) (*Plan, model.Layers) {
	t.Helper()
	return carriedOut(t, Upgrade{From: from, To: to, Layers: layers})
}

func carriedOut(t testing.TB, u Upgrade) (*Plan, model.Layers) {
	t.Helper()
	plan, err := u.Plan(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	changes, layers := filter(plan.Changes, func(c Change) bool { return c.Proven }), slices.Clone(u.Layers)
	for i, l := range layers {
		if layers[i].Document, err = Rewrite(l.Document, changes, must(u.Layers[:i].Merge()), must(u.Layers[i+1:].Merge())); err != nil {
			t.Fatalf("%s: %v", summaries(plan), err)
		}
	}
	if got, want := must(layers.Merge()), Carry(must(u.Layers.Merge()), changes); !model.Equal(got, want) {
		t.Fatalf("the layers give %v, and the plan %v", got, want)
	}
	return plan, layers
}

// chartsIn loads the charts in a folder, if there is one.
func chartsIn(dir string) func(context.Context) []*render.Chart {
	return func(context.Context) (charts []*render.Chart) {
		for _, path := range must(filepath.Glob(filepath.Join(dir, "*"))) {
			charts = append(charts, loaded(path))
		}
		return charts
	}
}
