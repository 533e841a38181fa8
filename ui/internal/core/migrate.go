package core

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"helm-tweak/model/source"
	"helm-tweak/render"
	"helm-tweak/ui/internal/core/engine"
	"helm-tweak/ui/internal/core/files"
	"helm-tweak/ui/internal/core/workspace"
)

// Migrated is what Migrate has found, and done.
type Migrated struct {
	Upgrade *workspace.Upgrade
	Outcome
	// Refused is why a dry run could not be saved, if the gate objects.
	Refused Refusal
}

// Migrate carries values to another version of their chart: those of [NAME] CHART,
// of a values file with a chart to go with it, or of one release in some or all of
// its environments. It makes the changes that are proven.
func (s *Session) Migrate(ctx context.Context, t Target, to string, w WriteOptions) (m Migrated, err error) {
	q := s.request(t)
	defer q.progress("")
	render.Warm()
	if len(t.Paths) == 1 && t.ChartOverride != "" && !q.holdsReleases(t.path()) {
		q = q.with(t.withValuesFiles(t.path()))
	}
	g, err := q.openUpgraded(ctx)
	if err != nil {
		return m, err
	}
	m.Outcome, err = q.write(ctx, w, func(c *changeset) error {
		now, err := g.On(c.files)
		if err == nil {
			m.Upgrade, err = q.planUpgrade(ctx, now, to, q.progress)
		}
		if err != nil {
			return err
		}
		err = c.add(ctx, func(*files.State, Refusal) (Plan, error) { return UpgradePlan(m.Upgrade, isProven(m.Upgrade)) })
		if refusal, refused := errors.AsType[Refusal](err); refused && w.DryRun {
			m.Refused = refusal
			return nil
		}
		return err
	})
	if err == nil {
		for _, member := range m.Upgrade.Members {
			q.noteLimits(member.Before)
		}
	}
	return m, err
}

func (q *request) openUpgraded(ctx context.Context) (g workspace.Group, err error) {
	if !q.hasReleases() {
		err = q.withRelease(ctx, opening{}, func(s *workspace.Snapshot, _ *engine.Engine) error {
			g = workspace.Group{s}
			return nil
		})
		return g, err
	}
	found, err := q.find(ctx, true)
	if err != nil {
		return nil, err
	}
	for _, r := range found.Releases {
		r = r.Listed()
		if len(g) > 0 && !slices.ContainsFunc(g[0].Declared.Siblings(), func(other *source.Release) bool { return other.FullID == r.FullID }) {
			return nil, fmt.Errorf("migrate takes one release at a time; choose it with --release:%s", listed(found.Releases))
		}
		s, err := q.loadRelease(ctx, r, opening{})
		if err != nil {
			return nil, placed(r, err)
		}
		g = append(g, s)
	}
	if len(g) == 0 {
		_, err = found.one()
	}
	return g, err
}

// PlanUpgrade plans the upgrade of an open release, and of its other environments as far as they share what changes.
func (e *Editing) PlanUpgrade(ctx context.Context, s *workspace.Snapshot, to string, progress func(string)) (*workspace.Upgrade, error) {
	return e.opened.renewed().planUpgrade(ctx, workspace.Group{s}, to, progress)
}

func (q *request) planUpgrade(ctx context.Context, wanted workspace.Group, name string, progress func(string)) (*workspace.Upgrade, error) {
	g := slices.Clone(wanted)
	if r := g[0].Declared; r != nil {
		others := slices.DeleteFunc(r.Listed().Siblings(), func(other *source.Release) bool {
			return slices.ContainsFunc(wanted, func(s *workspace.Snapshot) bool { return s.Declared.Listed().FullID == other.FullID })
		})
		opened, err := q.openGroup(ctx, others, g.Files())
		if err != nil {
			return nil, err
		}
		// One without its chart cannot be upgraded, and the gate names it where a change would reach it.
		g = append(g, slices.DeleteFunc(opened, func(s *workspace.Snapshot) bool { return !s.HasChart() })...)
	}
	to, err := q.chartCalled(ctx, g[0], name)
	if err != nil {
		return nil, err
	}
	u, err := g.PlanUpgrade(ctx, len(wanted), to, progress)
	if err != nil {
		return nil, err
	}
	return u, q.askWhereRefused(ctx, u)
}

func isProven(u *workspace.Upgrade) func(step int) bool {
	return func(i int) bool { return u.Steps[i].Proven }
}

// UpgradePlan returns the plan of an upgrade with some of its steps taken.
func UpgradePlan(u *workspace.Upgrade, taken func(step int) bool) (Plan, error) {
	after, err := u.After(taken)
	if err != nil {
		return Plan{}, err
	}
	p := Plan{Before: u.Members[0].Before.Files, After: after.Files()}
	for i, m := range u.Members {
		goal := Goal{Release: m.Before, Upgraded: after[i], Expect: KeepOverrides, Unasked: i >= u.Wanted}
		for n, step := range u.Steps {
			// A step that was not proven is taken on the user's word.
			if taken(n) && (step.To != nil || !step.Proven) {
				goal.Keys = append(goal.Keys, step.Key)
			}
		}
		if p.Goals = append(p.Goals, goal); m.Before.Declared == nil {
			p.Named = IntentOf(m.Before).Named
		}
	}
	return p, nil
}

// askWhereRefused makes a question of each proven step that the gate objects to.
// What it says against the new version itself is left for whoever takes the plan.
func (q *request) askWhereRefused(ctx context.Context, u *workspace.Upgrade) error {
	objections := func(taken func(int) bool) (Refusal, error) {
		p, err := UpgradePlan(u, taken)
		if err != nil {
			return nil, err
		}
		review, err := q.judge(ctx, p, u.Members[0].Before.Declared != nil)
		return review.Objections, err
	}
	all, err := objections(isProven(u))
	if err != nil || len(all) == 0 {
		return err
	}
	anyway, err := objections(func(int) bool { return false })
	for i := 0; i < len(u.Steps) && err == nil; i++ {
		if !u.Steps[i].Proven {
			continue
		}
		var own Refusal
		own, err = objections(func(n int) bool { return n == i })
		own = slices.DeleteFunc(own, func(o Objection) bool {
			sameCause := func(other Objection) bool {
				return other.Kind == o.Kind && other.Subject == o.Subject && other.Key.Equal(o.Key)
			}
			return slices.ContainsFunc(anyway, sameCause) || !slices.ContainsFunc(all, sameCause)
		})
		if len(own) > 0 {
			u.Steps[i].Proven, u.Steps[i].Message = false, fmt.Sprintf("%s; but %v", u.Steps[i].Message, own)
		}
	}
	return err
}
