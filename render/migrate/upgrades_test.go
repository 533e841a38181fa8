package migrate

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/check"
)

// upgradesVariable names a folder that holds NAME/old and NAME/new, for each
// NAME.yaml in testdata/upgrades. NAME.homes lists the overrides that have a new
// home, each with the keys that count as that.
const upgradesVariable = "HELM_TWEAK_UPGRADES"

func TestSweepRealUpgrades(t *testing.T) {
	root := os.Getenv(upgradesVariable)
	if root == "" {
		t.Skip("set " + upgradesVariable + " to a folder of charts in two versions")
	}
	for _, file := range must(filepath.Glob("testdata/upgrades/*.yaml")) {
		name := strings.TrimSuffix(filepath.Base(file), ".yaml")
		t.Run(name, func(t *testing.T) {
			from, to := must(render.LoadOptions{}.Load(filepath.Join(root, name, "old"))), must(render.LoadOptions{}.Load(filepath.Join(root, name, "new")))
			plan, layers := migrated(t, from, to, layersOf(string(must(os.ReadFile(file)))))
			homes := map[string][]string{}
			for line := range strings.Lines(string(must(os.ReadFile(strings.TrimSuffix(file, "yaml") + "homes")))) {
				if words := strings.Fields(line); len(words) > 1 && words[0] != "#" {
					homes[words[0]] = words[1:]
				}
			}
			arrived, user := 0, must(layers.Merge())
			for key, keys := range homes {
				if slices.ContainsFunc(keys, func(home string) bool { return sets(user, home) }) {
					arrived++
				} else {
					t.Logf("%s did not get to %s", key, keys)
				}
			}
			for _, c := range plan.Changes {
				if c.Strands() {
					t.Logf("%s, proven %t: %s: %s", c.Kind, c.Proven, c.Title(), c.Message)
				}
			}
			t.Logf("%s to %s: %d kept, and %d of %d reached their homes", from.Version(), to.Version(), plan.Kept, arrived, len(homes))
			if slices.ContainsFunc(plan.Changes, Change.NeedsDecision) {
				return
			}
			renderer := must(render.NewRenderer(to, render.Options{}))
			defer renderer.Close()
			for _, f := range must(check.New(to, renderer, check.Config{}).Check(t.Context(), model.NewStack(layers, to), must(renderer.Render(t.Context(), user)))) {
				if f.Severity == check.Error {
					t.Errorf("%s: %s", f.Key, f.Message)
				}
			}
			if again, _ := migrated(t, from, to, layers); slices.ContainsFunc(again.Changes, func(c Change) bool { return c.Proven }) {
				t.Errorf("a second run changes more: %+v", again.Changes)
			}
		})
	}
}

func sets(values model.Values, name string) bool {
	for key := range model.Walk(values) {
		if dotted(key) == name {
			return true
		}
	}
	return false
}
