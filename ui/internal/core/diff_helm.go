package core

import (
	"cmp"
	"context"
	"fmt"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/diff"
	"helm-tweak/ui/internal/core/engine"
	"helm-tweak/ui/internal/core/workspace"
)

// DiffHelm shows what moving from Helm 3 to Helm 4 changes in the target's releases that are not on a version already.
func (s *Session) DiffHelm(ctx context.Context, t Target, against model.Helm) (*Changes, error) {
	q, c := s.request(t), newChanges(against.String())
	defer q.progress("")
	var found Found
	var err error
	if t.hasReleases() {
		if found, err = q.find(ctx, true); err != nil {
			return nil, err
		}
	}
	if len(found.Releases)+len(found.Skipped)+len(found.Broken) <= 1 {
		return c, q.withRelease(ctx, opening{}, func(now *workspace.Snapshot, e *engine.Engine) error {
			change := ReleaseChange{ID: cmp.Or(now.Options.ReleaseName, now.Chart.Name()), Kind: diff.Changed}
			if r := now.Declared; r != nil {
				change.ID, change.Environment = r.FullID, r.Environment
			}
			err := q.compareHelms(ctx, &change, e, now, against)
			c.add(change)
			return err
		})
	}
	render.Warm()
	c.Several = true
	c.skip(found.Skips(t.ShowSecrets))
	for i := 0; i < len(found.Releases) && ctx.Err() == nil; i++ {
		r := found.Releases[i]
		q.progress(fmt.Sprintf("comparing %d of %d: %s", i+1, len(found.Releases), r.FullID))
		change := ReleaseChange{ID: r.FullID, Environment: r.Environment, Kind: diff.Changed}
		err := s.engines.use(func(e *engine.Engine) error {
			_, now, err := q.openPair(ctx, &changes{}, pair{Now: r}, e)
			if err != nil {
				return err
			}
			return q.compareHelms(ctx, &change, e, now, against)
		})
		q.addFailed(c, change, err)
	}
	return c, ctx.Err()
}

func (q *request) compareHelms(ctx context.Context, c *ReleaseChange, e *engine.Engine, s *workspace.Snapshot, against model.Helm) error {
	if !s.Helm.Guess && s.Helm.Version == against {
		q.notice(fmt.Sprintf("%s is on %s already, %s", c.ID, against, s.Helm.Why))
		return nil
	}
	q.noteLimits(s)
	found, err := e.Switch(ctx, s, diff.Options{ShowSecrets: q.ShowSecrets})
	if c.Resources, c.Refused = resourceChanges(found.Changes), found.Refused; err != nil {
		return &Failure{err}
	}
	return nil
}
