package core

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/ui/internal/core/files"
	"helm-tweak/ui/internal/core/workspace"
)

// Promote gives keys in one environment the values that they have in another.
func (s *Session) Promote(ctx context.Context, t Target, keys []string, from, to string, w WriteOptions) (Outcome, error) {
	q := s.request(t)
	g, err := q.openApp(ctx)
	if err != nil {
		return Outcome{}, err
	}
	i, errFrom := g.Index(from)
	j, errTo := g.Index(to)
	if err := cmp.Or(errFrom, errTo); err != nil {
		return Outcome{}, err
	}
	known, paths := model.Merge(g[j].Shown(), g[i].Shown()), make([]model.Path, len(keys))
	for n, text := range keys {
		if paths[n], err = (model.Resolver{Values: known}).Resolve(text); err != nil {
			return Outcome{}, err
		}
		if _, exists := model.Lookup(known, paths[n]); !exists {
			return Outcome{}, fmt.Errorf("neither %s nor %s has the key %s", from, to, paths[n])
		}
		for _, p := range g[i].References(paths[n]) {
			q.notice(fmt.Sprintf("%s is a variable in %s, whose value is not copied; in %s it has the value that is defined there", p, from, to))
		}
		if !g[i].Knows(paths[n]) {
			q.notice(fmt.Sprintf("in %s, values that cannot be read here may override %s; the value that can be read is taken", from, paths[n]))
		}
	}
	return q.write(ctx, w, func(c *changeset) error {
		return c.add(ctx, func(f *files.State, refused Refusal) (Plan, error) {
			return PlanPromotion(f, paths, g[i], workspace.Group{g[j]}, refused)
		})
	})
}

// PlanPromotion plans to give keys in some releases the values that they have in another.
func PlanPromotion(f *files.State, keys []model.Path, from *workspace.Snapshot, to workspace.Group, refused Refusal) (Plan, error) {
	from, err := from.On(f)
	if err != nil {
		return Plan{}, err
	}
	p := Plan{f, f, Intent{Sources: []*workspace.Snapshot{from}}}
	for _, release := range to {
		s, err := release.On(p.After)
		if err == nil {
			s, err = s.Avoiding(refused.Files())
		}
		for i := 0; i < len(keys) && err == nil; i++ {
			s, err = s.Promote(keys[i], from)
		}
		if err != nil {
			return Plan{}, err
		}
		p.After, p.Goals = s.Files, append(p.Goals, Goal{Release: release, Expect: OnlyKeys, Keys: keys})
	}
	return p, nil
}

// PromoteUpgrade gives one environment the chart that another has, with the changes
// that its own values need for that. Questions are answered as the other has answered them.
func (s *Session) PromoteUpgrade(ctx context.Context, t Target, from, to string, w WriteOptions) (Migrated, error) {
	q := s.request(t)
	defer q.progress("")
	g, err := q.openApp(ctx)
	if err != nil {
		return Migrated{}, err
	}
	i, errFrom := g.Index(from)
	j, errTo := g.Index(to)
	if err := cmp.Or(errFrom, errTo); err != nil {
		return Migrated{}, err
	}
	asked, err := promotionOf(g[i], g[j])
	if err != nil {
		return Migrated{}, err
	}
	if isOlder(g[i].Version(), g[j].Version()) && !w.Force {
		return Migrated{}, fmt.Errorf("that would take %s back from %s to %s; --force overrules this", to, g[j].Version(), g[i].Version())
	}
	return q.migrate(ctx, w, asked)
}

// PlanUpgradeLike is PromoteUpgrade for an editor.
func (e *Editing) PlanUpgradeLike(ctx context.Context, from *workspace.Snapshot, to workspace.Group, progress func(string)) (*workspace.Upgrade, error) {
	asked, err := promotionOf(from, to...)
	if err != nil {
		return nil, err
	}
	asked.Progress = progress
	return e.opened.renewed().planUpgrade(ctx, asked)
}

func promotionOf(from *workspace.Snapshot, to ...*workspace.Snapshot) (upgrading, error) {
	asked := upgrading{wanted: to, to: from.Version(), UpgradeOptions: workspace.UpgradeOptions{Like: from}}
	for _, s := range append(workspace.Group{from}, to...) {
		if !s.HasChart() {
			return asked, fmt.Errorf("the chart of %s cannot be had here, so its values cannot be carried", s.Declared.FullID)
		}
	}
	own := to[0].Wrapped()
	differing := slices.DeleteFunc(from.Wrapped(), func(d render.Dependency) bool {
		return !slices.ContainsFunc(own, func(other render.Dependency) bool { return other.Name == d.Name && other.Version != d.Version })
	})
	switch {
	case len(differing) > 1:
		return asked, fmt.Errorf("%d dependencies differ; upgrade each with migrate, as in --to %s@%s", len(differing), differing[0].Name, differing[0].Version)
	case len(differing) == 1:
		asked.to = differing[0].Name + "@" + differing[0].Version
	case len(own) > 0:
		asked.to = to[0].Version()
	case from.Declared.Chart.Original().Path != "" && !workspace.SameChart(from.Chart, to[0].Chart):
		asked.to = from.Chart.Path()
	}
	return asked, nil
}
