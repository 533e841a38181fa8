package core

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"helm-tweak/model/source"
	"helm-tweak/render/check"
	"helm-tweak/ui/internal/core/engine"
	"helm-tweak/ui/internal/core/files"
	"helm-tweak/ui/internal/core/workspace"
)

func isSure(fix check.Fix) bool { return fix.Sure }

func hasSureFix(f check.Finding) bool { return slices.ContainsFunc(f.Fixes, isSure) }

// errUnsavable is a fix to a flag or a pipe, which would not last.
var errUnsavable = errors.New("the fix cannot be saved")

// fix applies a release's sure fixes one at a time, since each may move or reveal
// others, and returns the verdict that is left. sharers returns the other
// releases that are to be rid of a mistake too.
func (c *changeset) fix(ctx context.Context, e *engine.Engine, release *workspace.Snapshot, sharers func(check.Finding) []*workspace.Snapshot) (Verdict, error) {
	tried := map[string]bool{}
	for {
		now, err := release.On(c.files)
		if err != nil {
			return Verdict{}, err
		}
		v, err := audit(ctx, now, e)
		if err != nil {
			return v, err
		}
		for _, f := range v.Findings {
			if id := f.Rule + " " + f.Key.String() + " " + f.Message; hasSureFix(f) && !tried[id] && c.files == now.Files {
				tried[id] = true
				if err := c.fixOne(ctx, now, f, sharers(f)); err != nil {
					return v, err
				}
			}
		}
		if c.files == now.Files {
			return v, nil
		}
	}
}

func (c *changeset) fixOne(ctx context.Context, now *workspace.Snapshot, f check.Finding, sharers []*workspace.Snapshot) error {
	fix, what, notes := f.Fixes[slices.IndexFunc(f.Fixes, isSure)], cmp.Or(f.Key.String(), f.File), len(c.notes)
	err := c.add(ctx, func(state *files.State, refused Refusal) (Plan, error) {
		s, err := now.Avoiding(refused.Files())
		if err == nil {
			s, err = s.ApplyFix(fix)
		}
		if err != nil || len(s.Files.Released()) > 0 || len(s.Files.Differing(state)) == 0 {
			return Plan{}, errUnsavable
		}
		p := Plan{state, s.Files, IntentOf(now)}
		// The fix was rendered for this release before it was offered, but maybe for another place.
		p.Goals[0].Expect = NoNewError
		for _, other := range sharers {
			p.Goals = append(p.Goals, Goal{Release: other, Expect: NoNewError})
		}
		return p, nil
	})
	refusal, refused := errors.AsType[Refusal](err)
	switch {
	case err == nil:
		c.notes = slices.Insert(c.notes, notes, "fixed "+what+": "+fix.Title)
	case refused:
		c.note(fmt.Sprintf("did not fix %s in %s: %v", what, idOf(now), refusal))
	case !errors.Is(err, errUnsavable):
		return err
	}
	return nil
}

// fixReleases applies the sure fixes of some releases, given their verdicts, and checks again those that it has changed.
func (q *request) fixReleases(ctx context.Context, releases []*source.Release, verdicts []Verdict, w WriteOptions) (Outcome, error) {
	having := map[string][]*source.Release{}
	for i, v := range verdicts {
		for _, f := range v.Findings {
			having[findingID(f)] = append(having[findingID(f)], releases[i])
		}
	}
	outcome, err := q.write(ctx, w, func(c *changeset) error {
		for i, r := range releases {
			if verdicts[i].Incomplete || !slices.ContainsFunc(verdicts[i].Findings, hasSureFix) {
				continue
			}
			q.progress("fixing " + r.FullID)
			err := q.session.engines.use(func(e *engine.Engine) error {
				s, err := q.openRelease(ctx, r, opening{files: c.files}, e)
				if err == nil {
					_, err = c.fix(ctx, e, s, func(f check.Finding) []*workspace.Snapshot {
						return q.sharersOf(ctx, c.files, r, f, verdicts[i], having)
					})
				}
				return err
			})
			if _, isFault := (check.Config{}).FromError(err); err != nil && !isFault && !isMissing(err) {
				return err
			}
		}
		return nil
	})
	if err != nil || len(outcome.Saved) == 0 {
		return outcome, err
	}
	var stale []*source.Release
	var places []int
	for i, r := range releases {
		if slices.ContainsFunc(verdicts[i].Findings, func(f check.Finding) bool { return slices.Contains(outcome.Saved, f.File) }) ||
			slices.ContainsFunc(outcome.Saved, r.InChart) || Differs(r, q.files, outcome.Files) {
			stale, places = append(stale, r), append(places, i)
		}
	}
	q.renewed().checkEach(ctx, stale, outcome.Files, mostWorkers, func(i int, v Verdict, _ error) { verdicts[places[i]] = v })
	return outcome, nil
}

// sharersOf opens the other releases under check that have a mistake. Earlier
// fixes may have moved its line, so it is looked up as the first check found it.
func (q *request) sharersOf(ctx context.Context, f *files.State, r *source.Release, mistake check.Finding, first Verdict, having map[string][]*source.Release) (sharers []*workspace.Snapshot) {
	for _, was := range first.Findings {
		if was.Rule != mistake.Rule || was.File != mistake.File || !was.Key.Equal(mistake.Key) {
			continue
		}
		for _, other := range having[findingID(was)] {
			// One that cannot be opened is left to the gate, like any other.
			if s, err := q.loadRelease(ctx, other, opening{files: f}); other != r && err == nil {
				sharers = append(sharers, s)
			}
		}
		break
	}
	return sharers
}
