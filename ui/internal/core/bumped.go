package core

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"helm-tweak/model/source"
	"helm-tweak/render"
	"helm-tweak/render/secret"
	"helm-tweak/ui/internal/core/workspace"
)

// This file carries values after someone else has set a chart's version.

// MigrateChanged carries the values of each release whose chart is not the one that it has at a git revision.
func (s *Session) MigrateChanged(ctx context.Context, t Target, against string, w WriteOptions) (Migrated, error) {
	q, err := s.request(t).withDeployments(ctx)
	if err != nil {
		return Migrated{}, err
	}
	defer q.progress("")
	render.Warm()
	if !q.hasReleases() {
		g, err := q.openUpgraded(ctx)
		if err != nil {
			return Migrated{}, err
		}
		before, err := q.atRevision(ctx, g[0], against)
		if err != nil {
			return Migrated{}, err
		}
		return q.migrate(ctx, w, withBumped(nil, before, g[0])...)
	}
	c, err := q.changed(ctx, against)
	if err != nil {
		return Migrated{}, err
	}
	var all []upgrading
	var skipped []source.Skip
	for _, p := range slices.DeleteFunc(slices.Clone(c.Pairs), func(p pair) bool { return !c.mayHaveNewChart(p) }) {
		var before *workspace.Snapshot
		now, err := q.loadRelease(ctx, p.Now, opening{})
		if err == nil {
			before, err = q.loadRelease(ctx, p.Before, c.before)
		}
		if err != nil {
			skipped = append(skipped, source.Skip{File: p.Now.File, Line: p.Now.Line, Reason: p.Now.FullID + ": " + secret.Error(err)})
			continue
		}
		all = withBumped(all, before, now)
	}
	m, err := q.migrate(ctx, w, all...)
	m.Skipped = skipped
	return m, err
}

func (c *changes) mayHaveNewChart(p pair) bool {
	return p.Before != nil && p.Now != nil &&
		(fmt.Sprint(p.Before.ChartName()) != fmt.Sprint(p.Now.ChartName()) || p.Before.Chart != p.Now.Chart || c.before.at.changesChartOf(p.Now))
}

// withBumped adds a release whose chart has changed to the upgrade of its environments that have the same one now.
func withBumped(all []upgrading, before, now *workspace.Snapshot) []upgrading {
	if before == nil || chartChange(before, now) == nil && before.Chart.Name() == now.Chart.Name() {
		return all
	}
	i := slices.IndexFunc(all, func(u upgrading) bool {
		isFirst := func(r *source.Release) bool { return r.FullID == u.wanted[0].Declared.FullID }
		return u.wanted[0].Version() == now.Version() && slices.ContainsFunc(now.Declared.Listed().Siblings(), isFirst)
	})
	if i < 0 {
		i, all = len(all), append(all, upgrading{UpgradeOptions: workspace.UpgradeOptions{Earlier: map[string]*workspace.Snapshot{}}})
	}
	all[i].wanted, all[i].Earlier[now.Subject()] = append(all[i].wanted, now), before
	return all
}

// Bumped returns an open release as HEAD has it, if that is with another chart, and else nil.
func (e *Editing) Bumped(s *workspace.Snapshot) *workspace.Snapshot {
	before, err := e.AtRevision(s, "HEAD")
	if err != nil || len(withBumped(nil, before, s)) == 0 {
		return nil
	}
	return before
}

// PlanBumped is MigrateChanged for an open release, and its environments that have had the same change.
func (e *Editing) PlanBumped(ctx context.Context, s *workspace.Snapshot, progress func(string)) (*workspace.Upgrade, error) {
	q := e.opened.renewed()
	others, err := q.otherEnvironments(ctx, workspace.Group{s})
	if err != nil {
		return nil, err
	}
	all := withBumped(nil, e.Bumped(s), s)
	if len(all) == 0 {
		return nil, errors.New("the chart is the one that HEAD has")
	}
	for _, other := range others {
		all = withBumped(all, e.Bumped(other), other)
	}
	all[0].Progress = progress
	return q.planUpgrade(ctx, all[0])
}
