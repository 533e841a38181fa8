package core

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"helm-tweak/model/source"
	"helm-tweak/render"
	"helm-tweak/render/check"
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

	opened *request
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
	if !q.hasReleases() {
		e.Snapshot, err = q.openChart(ctx, opening{editing: true}, e.Engine)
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
		e.Repository = &Repository{Root: f.Releases[0].Root(), List: func() Found { return f }, opened: q}
		e.Snapshot, err = workspace.Blank(q.files)
		return err
	}
	r := listedIfShared(f.Releases[0])
	e.Repository = &Repository{Root: r.Root(), List: sync.OnceValue(func() Found { return releasesAround(r) }), opened: q}
	e.Snapshot, err = q.openRelease(ctx, r, opening{}, e.Engine)
	if err == nil {
		e.Snapshot, err = q.aimedAt(e.Snapshot)
	}
	return err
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

// A Repository is the releases among which an editor moves. It is safe for concurrent use.
type Repository struct {
	// Root is its top folder.
	Root string
	// List returns its releases, which the first call may have to find.
	List   func() Found
	opened *request
}

// releasesAround lists the repository of a release that was opened by itself.
func releasesAround(r *source.Release) Found {
	c := r.Catalog()
	f := Found{Releases: c.Releases, Skipped: c.Skipped}
	for _, file := range slices.Sorted(maps.Keys(c.Unreadable)) {
		f.unreadable(c.Unreadable[file])
	}
	if !slices.ContainsFunc(f.Releases, func(other *source.Release) bool { return other.FullID == r.Listed().FullID }) {
		f.Releases = append(slices.Clip(f.Releases), r)
	}
	return f
}

// Name returns the name by which releases know a file that is given by its real
// path, and false for one outside the repository.
func (r *Repository) Name(path string) (string, bool) {
	rel, err := filepath.Rel(files.RealPath(r.Root), path)
	return r.opened.repository(r.Root).Name(filepath.Join(r.Root, rel)), err == nil && filepath.IsLocal(rel)
}

// Open reads a release from some files.
func (r *Repository) Open(ctx context.Context, release *source.Release, f *files.State) (*workspace.Snapshot, error) {
	return r.opened.renewed().loadRelease(ctx, release, opening{files: f})
}

// Environments opens a release in each of its environments, and says which of them is its own.
func (r *Repository) Environments(ctx context.Context, release *source.Release, f *files.State) (g workspace.Group, own int, err error) {
	release = release.Listed()
	siblings := release.Siblings()
	g, err = r.opened.renewed().openGroup(ctx, siblings, f)
	return g, slices.IndexFunc(siblings, func(other *source.Release) bool { return other.FullID == release.FullID }), err
}

// Check checks releases one after another, until the context ends.
func (r *Repository) Check(ctx context.Context, releases []*source.Release, f *files.State, done func(i int, v Verdict)) {
	r.opened.renewed().checkEach(ctx, releases, f, 1, func(i int, v Verdict, _ error) {
		if ctx.Err() == nil {
			done(i, v)
		}
	})
}
