package core

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"helm-tweak/model/source"
	"helm-tweak/render"
	"helm-tweak/render/check"
	"helm-tweak/render/secret"
	"helm-tweak/ui/internal/core/engine"
	"helm-tweak/ui/internal/core/files"
	"helm-tweak/ui/internal/core/workspace"
)

// An Editing is a target that an editor has open. Its methods are the
// operations on the editor's snapshots, and are safe for concurrent use.
type Editing struct {
	// Snapshot is the release to start on. It is blank if the user has yet to choose one.
	Snapshot *workspace.Snapshot
	// Engine is the editor's own, and the editor closes it.
	Engine *engine.Engine
	// Repository is nil for a chart with its values.
	Repository *Repository
	// Listed is what the cluster has installed, if the user has yet to choose among that.
	Listed Installed

	opened *request
	// missing holds, by subject, why a release was opened without its chart.
	missing sync.Map
}

// Edit opens a target for an editor.
func (s *Session) Edit(ctx context.Context, t Target) (*Editing, error) {
	render.Warm()
	e := &Editing{Engine: engine.New(check.Config{}), opened: s.request(t)}
	if err := e.open(ctx); err != nil {
		e.Engine.Close()
		return nil, err
	}
	return e, nil
}

func (e *Editing) open(ctx context.Context) (err error) {
	q := e.opened
	if e.ListsInstalled() && q.Name == "" {
		if e.Listed, err = e.Installed(ctx); err == nil {
			e.Snapshot, err = workspace.Blank(q.files)
		}
		return err
	}
	if !q.hasReleases() && q.Live {
		e.Snapshot, err = e.evenWithoutChart(opening{editing: true}, func(o opening) (*workspace.Snapshot, error) {
			o.chartOptional = q.Chart == ""
			return q.openLive(ctx, o, e.Engine)
		})
		return err
	}
	if !q.hasReleases() {
		open := func(o opening) (*workspace.Snapshot, error) { return q.openChart(ctx, o, e.Engine) }
		dir := q.namedChart(q.Chart).Path
		if isWrapper := dir != "" && q.repository(dir).IsWrapper(dir); !isWrapper && (dir != "" || len(q.Values) == 0) { // a mistyped folder, or nothing to edit
			e.Snapshot, err = open(opening{editing: true})
		} else {
			e.Snapshot, err = e.evenWithoutChart(opening{editing: true}, open)
		}
		return err
	}
	f, err := q.find(ctx, false)
	switch {
	case err != nil:
		return err
	case len(f.Releases) == 0:
		_, err = f.one()
		return err
	case len(f.Releases) > 1:
		e.Repository = &Repository{Root: f.Releases[0].Root(), editing: e}
		e.Repository.listed.Store(&f)
		e.Repository.find = func(ctx context.Context) (Found, error) { return q.renewed().find(ctx, false) }
		e.Snapshot, err = workspace.Blank(q.files)
		return err
	}
	r := listedIfShared(f.Releases[0])
	e.Repository = &Repository{Root: r.Root(), editing: e}
	e.Repository.find = func(ctx context.Context) (Found, error) { return q.renewed().releasesAround(ctx, r) }
	e.Snapshot, err = e.evenWithoutChart(opening{}, func(o opening) (*workspace.Snapshot, error) { return q.openRelease(ctx, r, o, e.Engine) })
	if err == nil {
		e.Snapshot, err = q.aimedAt(e.Snapshot)
	}
	return err
}

// evenWithoutChart opens a release, and its values alone if its chart cannot be had.
func (e *Editing) evenWithoutChart(o opening, open func(opening) (*workspace.Snapshot, error)) (*workspace.Snapshot, error) {
	var missing atomic.Pointer[error] // the snapshot may load its chart again later
	o.chartOptional, o.onMissing = true, func(err error) { missing.Store(&err) }
	s, err := open(o)
	if why := missing.Load(); err == nil && why != nil {
		e.missing.Store(s.Subject(), secret.Error(*why))
	}
	return s, err
}

// WhyNoChart says why a release was opened without its chart, or is empty.
func (e *Editing) WhyNoChart(s *workspace.Snapshot) string {
	why, _ := e.missing.Load(s.Subject())
	text, _ := why.(string)
	return text
}

// listedIfShared returns a release as its catalog has it, if other releases may have its values files too.
func listedIfShared(r *source.Release) *source.Release {
	if slices.ContainsFunc(r.Files(), func(file string) bool { return file != r.File }) {
		return r.Listed()
	}
	return r
}

// AtRevision returns a release as a git revision has it, or nil if it did not exist then.
func (e *Editing) AtRevision(s *workspace.Snapshot, ref string) (*workspace.Snapshot, error) {
	return e.opened.renewed().atRevision(context.Background(), s, ref)
}

// Judge puts a plan before the gate. Who reads a values file that was given with
// -f is left to Reach, since it can be no objection.
func (e *Editing) Judge(ctx context.Context, p Plan) (Review, error) {
	return e.opened.renewed().judge(ctx, p, e.Repository != nil)
}

// JudgeSave is Judge with a new look at the repository, which a pull may have changed.
func (e *Editing) JudgeSave(ctx context.Context, p Plan) (Review, error) {
	if e.Repository != nil {
		e.opened.session.Refresh()
	}
	return e.Judge(ctx, p)
}

// Reach says which releases of the git checkout around it read a plan's files.
func (e *Editing) Reach(ctx context.Context, p Plan) (Review, error) {
	e.opened.session.Refresh()
	return e.opened.renewed().judge(ctx, p, true)
}

// Prepare does ahead of time what the first Judge would have to wait for.
func (e *Editing) Prepare(ctx context.Context) {
	if q := e.opened.renewed(); e.Repository != nil {
		if catalog, err := q.catalog(ctx, q.repository(e.Repository.Root)); err == nil {
			catalog.Readers(e.Repository.Root)
		}
	}
}

// Save writes a workspace's unsaved files, which the gate has passed. Its errors are those of Workspace.Save.
func (e *Editing) Save(w *workspace.Workspace, overwrite ...string) (files.Saved, error) {
	defer e.opened.renewed().caches.charts.entries.Clear() // one of the files may be a chart's
	return w.Save(e.opened.session.Writer, overwrite...)
}
