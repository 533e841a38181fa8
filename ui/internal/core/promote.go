package core

import (
	"cmp"
	"context"
	"fmt"

	"helm-tweak/model"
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
