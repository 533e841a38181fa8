package migrate

import (
	"os"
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
	plan, err := Upgrade{From: from, To: to, Layers: layers}.Plan(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	stack := model.NewStack(layers, to)
	for _, c := range plan.Changes {
		if !c.Proven {
			continue
		}
		if stack, err = c.Apply(stack); err != nil {
			t.Fatalf("%s to %s: %v", c.Key, c.To, err)
		}
	}
	return plan, stack.Layers
}
