package core

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/check"
	"helm-tweak/render/diff"
	"helm-tweak/render/secret"
	"helm-tweak/ui/internal/core/engine"
	"helm-tweak/ui/internal/core/workspace"
)

// An Impact is what a plan does to one release.
type Impact struct {
	Release string
	Changes []diff.Change
	// Brought are the findings that come with the plan, and Removed those that go.
	Brought, Removed []check.Finding
	// Unknown says why the manifests could not be compared, if so.
	Unknown string
	// Keys are the values that change, where the release could be read.
	Keys []model.Path
}

// listChanged fills in the releases that the plan changes.
func (g *gate) listChanged() {
	add := func(id string) {
		if g.review.sides[id] != nil && !slices.Contains(g.review.Changed, id) {
			g.review.Changed = append(g.review.Changed, id)
		}
	}
	for _, sides := range g.goals {
		before, after := sides[0], sides[1]
		id, sameChart := idOf(before), before.Chart == after.Chart
		if before.Declared != nil {
			id, sameChart = before.Declared.Listed().FullID, sameChart && !Differs(before.Declared, g.plan.Before, g.plan.After)
		}
		g.review.sides[id] = func(ctx context.Context) (_, _ *workspace.Snapshot, err error) {
			if before.Declared != nil && before.Declared.Chart != after.Declared.Chart { // the goal has its new chart already
				was, err := g.request.loadRelease(ctx, before.Declared, opening{files: g.plan.Before, chartOptional: true})
				return was, after, err
			}
			return before, after, nil
		}
		if !sameChart || !workspace.SameValues(before, after) {
			add(id)
		}
	}
	for _, id := range g.review.Reaches {
		add(id)
	}
	for _, o := range g.review.Objections {
		add(o.Subject)
	}
}

// mostImpacts is how many releases are rendered for one review.
const mostImpacts = 30

// Impacts renders and checks, before and after, each release that a judged plan changes.
func (e *Editing) Impacts(ctx context.Context, review Review, showSecrets bool) ([]Impact, error) {
	impacts := make([]Impact, len(review.Changed))
	inParallel(ctx, len(impacts), mostWorkers, func(i int) {
		o := &impacts[i]
		o.Release = review.Changed[i]
		if i >= mostImpacts {
			o.Unknown = fmt.Sprintf("only the first %d releases are rendered here; `helm-tweak diff` shows all after the save", mostImpacts)
			return
		}
		before, after, err := review.sides[o.Release](ctx)
		if err == nil {
			o.Keys = model.Differences(before.Effective(), after.Effective())
			err = e.opened.session.engines.use(func(with *engine.Engine) error { return o.compare(ctx, with, before, after, showSecrets) })
		}
		if err != nil {
			o.Unknown = secret.Error(err)
		}
	})
	return impacts, ctx.Err()
}

func (o *Impact) compare(ctx context.Context, with *engine.Engine, before, after *workspace.Snapshot, showSecrets bool) (err error) {
	if !before.HasChart() || !after.HasChart() {
		return errors.New("its chart cannot be had here")
	}
	sides, findings := [2]*workspace.Snapshot{before, after}, [2][]check.Finding{}
	var result *render.Result
	for i, s := range sides {
		if s, err = withUnsavedChart(s); err != nil {
			return err
		}
		if sides[i], err = with.Assume(ctx, s); err != nil {
			return err
		}
		if result, err = with.Render(ctx, sides[i]); err != nil {
			return err
		}
		if findings[i], err = with.Check(ctx, sides[i], result); err != nil {
			return err
		}
	}
	o.Brought, o.Removed = absentFrom(findings[0], findings[1]), absentFrom(findings[1], findings[0])
	if result.Failure != nil {
		return errors.New("it does not render after the edits")
	}
	o.Changes, err = with.Changes(ctx, sides[0], sides[1], result, diff.Options{ShowSecrets: showSecrets, Decode: true, Values: []secret.Values{sides[1].Secrets()}})
	return err
}

// absentFrom returns the findings that others lack. Lines are not compared, since edits move them.
func absentFrom(others, findings []check.Finding) []check.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f check.Finding) bool {
		return slices.ContainsFunc(others, func(other check.Finding) bool {
			return other.Rule == f.Rule && other.Severity == f.Severity && other.Key.Equal(f.Key) && other.Message == f.Message
		})
	})
}
