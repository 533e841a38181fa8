package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"helm-tweak/model"
	"helm-tweak/model/source"
	"helm-tweak/render"
	"helm-tweak/render/check"
	"helm-tweak/render/diff"
	"helm-tweak/ui/internal/core"
	"helm-tweak/ui/internal/core/engine"
	"helm-tweak/ui/internal/core/workspace"
	"helm-tweak/ui/internal/report"
)

// A switcher is one run of diff --against-helm.
type switcher struct {
	*differ
	against model.Helm
}

func (w switcher) compare(ctx context.Context, args []string) error {
	w.Against = w.against.String()
	if w.opener.AreReleases(args) {
		found, err := w.opener.Find(args)
		if err != nil {
			return err
		}
		if len(found.Releases)+len(found.Skipped)+len(found.Broken) > 1 {
			w.all(ctx, found)
			return nil
		}
	}
	s, err := w.opener.Open(ctx, args)
	if err != nil {
		return err
	}
	defer s.Engine.Close()
	change := report.ReleaseChange{ID: cmp.Or(s.Snapshot.Options.ReleaseName, s.Snapshot.Chart.Name())}
	if r := s.Snapshot.Declared; r != nil {
		change.ID, change.Environment = r.FullID, r.Environment
	}
	if err := w.release(ctx, s.Engine, s.Snapshot, change); err != nil {
		return Failed(err)
	}
	return nil
}

func (w switcher) all(ctx context.Context, found core.Found) {
	defer w.progress("")
	render.Warm()
	w.several, w.Skipped = true, found.Skips(w.showSecrets)
	if slices.ContainsFunc(w.Skipped, func(s source.Skip) bool { return s.Broken }) {
		w.status = exitUsage
	}
	with := engine.New(check.Config{ShowSecrets: w.showSecrets})
	defer with.Close()
	for i, r := range found.Releases {
		w.progress(fmt.Sprintf("comparing %d of %d: %s", i+1, len(found.Releases), r.FullID))
		change, status := report.ReleaseChange{ID: r.FullID, Environment: r.Environment, Kind: diff.Changed}, exitUsage
		_, s, err := w.opener.OpenPair(ctx, &core.Changes{}, core.Pair{Now: r}, with)
		if err == nil {
			status, err = exitFound, w.release(ctx, with, s, change)
		}
		if err != nil {
			change.Error, w.status = w.errorText(err), cmp.Or(w.status, status)
			w.add(change)
		}
	}
}

func (w switcher) release(ctx context.Context, with *engine.Engine, s *workspace.Snapshot, change report.ReleaseChange) error {
	if !s.Helm.Guess && s.Helm.Version == w.against {
		w.say("%s is on %s already, %s", change.ID, w.against, s.Helm.Why)
		return nil
	}
	w.noteLimits(s)
	c, err := with.Switch(ctx, s, diff.Options{ShowSecrets: w.showSecrets})
	change.Kind, change.Resources, change.Refused = diff.Changed, resourceChanges(c.Changes), c.Refused
	w.add(change)
	return err
}
