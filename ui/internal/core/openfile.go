package core

import (
	"context"
	"slices"

	"helm-tweak/model/source"
	"helm-tweak/render"
	"helm-tweak/ui/internal/core/engine"
	"helm-tweak/ui/internal/core/files"
	"helm-tweak/ui/internal/core/workspace"
)

// withFile opens a FileInput, with a chart if one is named or at hand, and runs
// work on it. It returns the request for what the file has turned out to be.
func (q *request) withFile(ctx context.Context, work func(*workspace.Snapshot, *engine.Engine) error) (_ *request, s *workspace.Snapshot, err error) {
	t := q.Target
	if q.holdsReleases(q.path()) {
		// One word in a manifest is not worth a download.
		t.Fetcher.Offline = t.Fetcher.Offline || t.ChartOverride == ""
		q = q.with(t.WithInput(q.path()))
	} else {
		q = q.with(t.withValuesFiles(q.path()))
	}
	err = q.session.engines.use(func(e *engine.Engine) (err error) {
		if q.hasReleases() {
			s, err = q.openManifest(ctx, e)
		} else {
			s, err = q.openValuesFiles(ctx, opening{}, e)
		}
		if err != nil {
			return err
		}
		return work(s, e)
	})
	return q, s, err
}

// holdsReleases reports whether a path is a manifest, or a folder or a tool's own
// file in which the target picks a release, as opposed to a values file.
func (q *request) holdsReleases(path string) bool {
	releases, _ := q.repository(path).Releases(path, files.Read)
	return len(releases) > 0 || q.picks() && q.WithInput(path).hasReleases()
}

func (q *request) openValuesFiles(ctx context.Context, o opening, e *engine.Engine) (*workspace.Snapshot, error) {
	if q.Chart != "" {
		return q.openChart(ctx, o, e)
	}
	config, _ := q.config(q.Values[0]) // nothing is checked, so a fault in it need not stop an edit
	return q.openValues(o, func(bool) (*render.Chart, error) { return workspace.NoChart() }, q.Options, config)
}

func (q *request) openManifest(ctx context.Context, e *engine.Engine) (*workspace.Snapshot, error) {
	f, err := q.find(ctx, false)
	if err != nil {
		return nil, err
	}
	// Of the releases that share a base, any will do, since the base is what changes.
	if len(f.Releases) > 1 && !q.picks() && !slices.ContainsFunc(f.Releases, func(r *source.Release) bool {
		return r.File != f.Releases[0].File || r.Line != f.Releases[0].Line || r.Environment == "" || r.Tool != source.Flux
	}) {
		f = Found{Releases: f.Releases[:1]}
	}
	r, err := f.one()
	if err != nil {
		return nil, err
	}
	return q.openRelease(ctx, listedIfShared(r), opening{chartOptional: true}, e)
}
