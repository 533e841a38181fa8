package migrate

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"helm-tweak/model"
)

// Each folder is one way in which real charts have misled a search, rebuilt in small.
func TestEachCauseOfAWrongMove(t *testing.T) {
	for _, dir := range must(filepath.Glob("testdata/causes/*")) {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			t.Parallel()
			read := func(name string) model.Layers { return layersOf(string(must(os.ReadFile(filepath.Join(dir, name))))) }
			plan, layers := migrated(t, loaded(filepath.Join(dir, "old")), loaded(filepath.Join(dir, "new")), read("values.yaml"))
			if !model.Equal(must(layers.Merge()), must(read("expected.yaml").Merge())) || slices.ContainsFunc(plan.Changes, Change.NeedsDecision) || len(plan.Refusals) > 0 {
				t.Errorf("the plan is %s (%+v), and gives\n%s", summaries(plan), plan.Changes, layers[0].Document.Bytes())
			}
		})
	}
}
