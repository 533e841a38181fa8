package core

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"helm-tweak/model"
	"helm-tweak/render/check"
	"helm-tweak/render/secret"
	"helm-tweak/ui/internal/core/workspace"
)

// judgeGoals holds each intended release to its expectation.
func (g *gate) judgeGoals(ctx context.Context) {
	for _, goal := range g.plan.Goals {
		if r := goal.Release.Declared; r != nil && !r.Confirm(g.plan.After.Read) {
			g.object(Objection{Kind: MissesGoal, Subject: r.FullID, Reason: "kustomize builds " + r.FullID + " otherwise than it was shown; from now on each edit builds it whole"})
		}
		before, err := goal.Release.On(g.plan.Before)
		if err != nil {
			continue // an earlier step is being undone, or a pull has removed the release
		}
		after, err := cmp.Or(goal.Upgraded, goal.Release).On(g.plan.After)
		if err != nil {
			g.object(Objection{Kind: MissesGoal, Subject: idOf(before), Reason: fmt.Sprintf("%s could no longer be read: %s", idOf(before), secret.Error(err))})
			continue
		}
		g.goals = append(g.goals, [2]*workspace.Snapshot{before, after})
		if goal.Unasked {
			g.object(Objection{Kind: ChangesOther, Subject: idOf(before), Files: []string{}, Reason: idOf(before) + " takes its chart's version from the same place, and would have to be upgraded too"})
		}
		switch goal.Expect {
		case NoChange:
			g.judgeUnchanged(ctx, before, after, g.touched)
		case OnlyKeys:
			g.judgeKeys(before, after, goal.Keys)
		case NoNewError:
			g.judgeErrors(ctx, before, after)
		case KeepOverrides:
			g.judgeOverrides(ctx, before, after, goal.Keys)
		}
	}
}

func (g *gate) judgeKeys(before, after *workspace.Snapshot, keys []model.Path) {
	id := idOf(before)
	for _, p := range model.Differences(before.Effective(), after.Effective()) {
		if !slices.ContainsFunc(keys, func(key model.Path) bool { return key.Overlaps(p) || isCopyOfGlobal(p, key) }) {
			g.object(Objection{Kind: MissesGoal, Subject: id, Key: p, Files: g.touched, Reason: fmt.Sprintf("that would change %s in %s too", p, id)})
		}
	}
	for _, key := range keys {
		value, _ := model.Lookup(after.Effective(), key)
		if slices.ContainsFunc(workspace.Units(key, value), func(p model.Path) bool { return !after.Knows(p) }) {
			g.object(Objection{Kind: Unknown, Subject: id, Key: key, Reason: fmt.Sprintf("in %s, %s would be left to values that cannot be read here", id, key)})
		}
	}
}

// isCopyOfGlobal reports whether p is where Helm hands a global key on to a subchart.
func isCopyOfGlobal(p, key model.Path) bool {
	at := slices.Index(p, model.Key("global"))
	return at > 0 && p[at:].Overlaps(key)
}

func (g *gate) judgeErrors(ctx context.Context, before, after *workspace.Snapshot) {
	id := idOf(before)
	had, errBefore := g.findings(ctx, before)
	has, errAfter := g.findings(ctx, after)
	if err := cmp.Or(errBefore, errAfter); err != nil {
		g.object(Objection{Kind: Unknown, Subject: id, Reason: fmt.Sprintf("%s cannot be checked: %s", id, secret.Error(err))})
		return
	}
	// What stops a render hides the errors behind it, which are then not new.
	if !g.engine.Renders(ctx, before) {
		return
	}
	for _, f := range has {
		if f.Severity == check.Error && !slices.ContainsFunc(had, func(old check.Finding) bool { return old.Severity == check.Error && old.Key.Overlaps(f.Key) }) {
			g.object(Objection{Kind: MissesGoal, Subject: id, Reason: fmt.Sprintf("%s would gain an error: %s", id, f.Message)})
			return
		}
	}
}

func (g *gate) findings(ctx context.Context, s *workspace.Snapshot) ([]check.Finding, error) {
	s, err := g.engine.Assume(ctx, s)
	if err != nil {
		return nil, err
	}
	return g.engine.Findings(ctx, s)
}

// judgeOverrides objects to each override that goes, unless its value stays or it did nothing.
func (g *gate) judgeOverrides(ctx context.Context, before, after *workspace.Snapshot, given []model.Path) {
	for _, gone := range model.Differences(before.User, after.User) {
		value, had := model.Lookup(before.User, gone)
		if _, has := model.Lookup(after.User, gone); has || !had {
			continue
		}
		for _, key := range workspace.Units(gone, value) {
			was, _ := model.Lookup(before.Effective(), key)
			if now, stays := model.Lookup(after.Effective(), key); stays && model.Equal(was, now) || slices.ContainsFunc(given, key.Overlaps) {
				continue
			}
			if idle, err := g.engine.RenderAlike(ctx, before, before.WithUser(model.Without(before.User, key))); err != nil || !idle {
				g.object(Objection{Kind: DropsOverride, Subject: idOf(before), Key: key, Reason: fmt.Sprintf("%s has an effect in %s, and would be dropped", key, before.Chart.Version())})
			}
		}
	}
}
