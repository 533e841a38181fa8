package core

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"helm-tweak/render/diff"
	"helm-tweak/ui/internal/core/engine"
	"helm-tweak/ui/internal/core/workspace"
)

// DiffLive compares the target's releases with what is deployed.
func (s *Session) DiffLive(ctx context.Context, t Target) (*Changes, error) {
	c := newChanges("")
	q, err := s.request(t).withDeployments(ctx)
	if err != nil {
		return nil, err
	}
	defer q.progress("")
	var contexts []string
	compare := func(change *ReleaseChange, now *workspace.Snapshot, e *engine.Engine) error {
		if name := now.Cluster.Client.Context; !slices.Contains(contexts, name) {
			contexts = append(contexts, name)
		}
		return q.compareLive(ctx, change, now, e)
	}
	defer func() { c.Against = strings.Join(contexts, ", ") }()
	if !q.hasReleases() {
		return c, q.withRelease(ctx, opening{}, func(now *workspace.Snapshot, e *engine.Engine) error {
			change := ReleaseChange{ID: now.Options.ReleaseName, Kind: diff.Changed}
			err := compare(&change, now, e)
			c.add(change)
			return err
		})
	}
	found, err := q.find(ctx, false)
	if err != nil {
		return nil, err
	}
	c.skip(found.Skips(t.ShowSecrets))
	c.Several = len(found.Releases)+len(c.Skipped) > 1
	for i := 0; i < len(found.Releases) && ctx.Err() == nil; i++ {
		r := found.Releases[i]
		q.progress(fmt.Sprintf("comparing %d of %d: %s", i+1, len(found.Releases), r.FullID))
		change := ReleaseChange{ID: r.FullID, Environment: r.Environment, Kind: diff.Changed}
		err := s.engines.use(func(e *engine.Engine) error {
			_, now, err := q.openPair(ctx, &changes{}, pair{Now: r}, e)
			if err == nil {
				now, err = q.connect(ctx, now, e)
			}
			if err != nil {
				return err
			}
			return compare(&change, now, e)
		})
		q.addFailed(c, change, err)
	}
	if contexts == nil {
		contexts = []string{"the cluster"}
	}
	return c, ctx.Err()
}

func (q *request) compareLive(ctx context.Context, c *ReleaseChange, now *workspace.Snapshot, e *engine.Engine) error {
	q.noteLimits(now)
	now, err := e.LearnDeployed(ctx, now)
	if err != nil {
		return err
	}
	result, err := e.Confirm(ctx, now)
	if err := q.failureOf(now, result, err); err != nil {
		return err
	}
	switch installed := now.Cluster; {
	case installed.Current != nil:
		if name, version := installed.Current.ChartName(); name != now.Chart.Name() {
			c.Chart = &ChartChange{Name: now.Chart.Name(), From: name + " " + version, To: now.Chart.Name() + " " + now.Chart.Version()}
		} else if version != now.Chart.Version() {
			c.Chart = &ChartChange{Name: name, From: version, To: now.Chart.Version()}
		}
	case installed.Sync == nil && installed.Unread == nil:
		c.Kind = diff.Created
	}
	d, err := engine.AgainstCluster(ctx, now, result, false, diff.Options{ShowSecrets: q.ShowSecrets})
	c.Resources, c.Refused, c.Drift, c.Note = resourceChanges(d.Changes), d.Refused, d.Drift, d.Note
	c.doubt(d.Doubts...)
	return err
}
