package blame

import (
	"context"
	"slices"
	"sort"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/upgrade"
)

// A Judge returns the hazards of upgrading to a render.
type Judge func(context.Context, *render.Result) ([]upgrade.Hazard, error)

// A Change finds which of the keys that differ from an earlier version of a
// release brings a hazard, by rendering with some of them as they were.
type Change struct {
	ctx      context.Context
	renderer probe.Renderer
	judge    Judge
	user     model.Values
	// reverts give each changed key its earlier value: the user's own, then the chart's defaults.
	reverts []model.Edit
	own     int
	causes  []int                      // the reverts that have explained a hazard
	seen    map[string]map[string]bool // the hazards that are left, by the reverts made
	err     error
}

// NewChange takes the user's values and the chart's defaults as they were.
func NewChange(ctx context.Context, renderer probe.Renderer, judge Judge, in *probe.Inputs, user, defaults model.Values) *Change {
	c := &Change{ctx: ctx, renderer: renderer, judge: judge, user: in.User, seen: map[string]map[string]bool{}}
	c.reverts = reverts(user, in.User)
	c.own = len(c.reverts)
	for _, edit := range reverts(defaults, in.Chart.Defaults()) {
		if edit.Op == model.OpSet && in.HasDefault(edit.Path) && !in.Sets(edit.Path.UpToList()) && !edit.Path.InList() {
			c.reverts = append(c.reverts, edit)
		}
	}
	return c
}

// reverts returns an edit for each value that differs. Switches come first, so
// that one is only found if it brings a hazard by itself.
func reverts(before, now model.Values) []model.Edit {
	var switches, others []model.Edit
	for _, key := range model.Differences(before, now) {
		old, had := model.Lookup(before, key)
		value, has := model.Lookup(now, key)
		parts := []model.Edit{model.Set(key, old)}
		switch {
		case key.InList() && !had:
			parts[0] = model.Delete(key)
		case key.InList():
		case !has:
			parts = units(key, old)
		case !had:
			parts = units(key, value)
			for i := range parts {
				parts[i] = model.Delete(parts[i].Path)
			}
		}
		for _, edit := range parts {
			if model.TypeOf(edit.Value) == model.TypeBoolean || model.TypeOf(probe.ValueAt(now, edit.Path)) == model.TypeBoolean {
				switches = append(switches, edit)
			} else {
				others = append(others, edit)
			}
		}
	}
	return append(switches, others...)
}

// units returns an edit that sets each leaf and list of a value.
func units(key model.Path, value any) (edits []model.Edit) {
	if (probe.Node{Key: key, Value: value}).IsUnit() {
		return []model.Edit{model.Set(key, value)}
	}
	for _, part := range model.Set(key, value).Parts() {
		edits = append(edits, units(part.Path, part.Value)...)
	}
	return edits
}

// Err returns why the search has stopped, or nil.
func (c *Change) Err() error { return c.err }

// Without reports whether a hazard is gone after some edits. Where they keep the release from rendering, it is not.
func (c *Change) Without(h upgrade.Hazard, edits ...model.Edit) bool {
	name := probe.Describe(edits)
	left, known := c.seen[name]
	if !known && c.err == nil && len(c.seen) <= probe.RenderBudget {
		left = c.try(edits)
		c.seen[name] = left
	}
	return left != nil && !left[h.Identity()]
}

func (c *Change) try(edits []model.Edit) map[string]bool {
	user := c.user
	for _, edit := range edits {
		if edited, err := edit.Apply(user); err == nil {
			user = edited
		}
	}
	result, err := c.renderer.Render(c.ctx, user)
	if c.err = err; err != nil || result.Failure != nil && (result.Failure.Kind != render.FailureSchema || len(result.Others) > 0) {
		return nil
	}
	var hazards []upgrade.Hazard
	hazards, c.err = c.judge(c.ctx, result)
	left := map[string]bool{}
	for _, h := range hazards {
		left[h.Identity()] = true
	}
	return left
}

// Find returns the edit that takes back the key behind a hazard, and whether
// that alone is enough. Suspects are the keys that feed its lines.
func (c *Change) Find(h upgrade.Hazard, suspects []model.Path) (revert model.Edit, enough, found bool) {
	likely := c.likely(suspects)
	for _, i := range slices.Concat(likely[:min(len(likely), mostGuesses)], c.causes) {
		if c.Without(h, c.reverts[i]) {
			return c.found(i), true, true
		}
	}
	for _, span := range [][2]int{{0, c.own}, {c.own, len(c.reverts)}} {
		earlier, all := c.reverts[:span[0]], c.reverts[span[0]:span[1]]
		if len(all) == 0 || !c.Without(h, slices.Concat(earlier, all)...) {
			continue
		}
		// The first key whose arrival brings it.
		i := sort.Search(len(all)-1, func(i int) bool { return !c.Without(h, slices.Concat(earlier, all[i+1:])...) })
		if len(c.seen) <= probe.RenderBudget {
			return c.found(span[0] + i), c.Without(h, all[i]), true
		}
	}
	// Without the earlier values, all are taken back to the defaults, which may have the hazard too.
	for i := range min(c.own, mostGuesses) {
		if c.Without(h, c.reverts[i]) {
			return c.found(i), true, true
		}
	}
	// The values as they were may not render with this chart.
	if len(likely) > 0 && likely[0] < c.own {
		return c.reverts[likely[0]], false, true
	}
	return revert, false, false
}

func (c *Change) likely(suspects []model.Path) (indexes []int) {
	for _, key := range suspects {
		for i, edit := range c.reverts {
			if edit.Path.Overlaps(key) && !slices.Contains(indexes, i) {
				indexes = append(indexes, i)
			}
		}
	}
	return indexes
}

func (c *Change) found(i int) model.Edit {
	if !slices.Contains(c.causes, i) {
		c.causes = append(c.causes, i)
	}
	return c.reverts[i]
}
