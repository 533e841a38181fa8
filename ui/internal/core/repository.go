package core

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"helm-tweak/model"
	"helm-tweak/model/source"
	"helm-tweak/render/secret"
	"helm-tweak/ui/internal/core/files"
	"helm-tweak/ui/internal/core/workspace"
)

// A Repository is the releases among which an editor moves. It is safe for concurrent use.
type Repository struct {
	// Root is its top folder.
	Root string

	editing *Editing
	find    func(context.Context) (Found, error)
	listed  atomic.Pointer[Found]
}

// List returns the releases, which the first call may have to find.
func (r *Repository) List(ctx context.Context) (Found, error) {
	if f := r.listed.Load(); f != nil {
		return *f, nil
	}
	f, err := r.find(ctx)
	if err == nil {
		r.listed.Store(&f)
	}
	return f, err
}

// Forget makes the next List look at the disk again.
func (r *Repository) Forget() {
	r.editing.opened.session.Refresh()
	r.editing.opened.renewed().caches.charts.entries.Clear()
	r.listed.Store(nil)
}

// releasesAround lists the repository of a release that was opened by itself.
func (q *request) releasesAround(ctx context.Context, r *source.Release) (f Found, err error) {
	c := r.Catalog()
	if q.Kind != ChartInput {
		if c, err = q.catalog(ctx, q.repository(r.Root())); err != nil {
			return f, err
		}
	}
	f = Found{Releases: c.Releases, Skipped: c.Skipped}
	for _, file := range slices.Sorted(maps.Keys(c.Unreadable)) {
		f.unreadable(c.Unreadable[file])
	}
	if !slices.ContainsFunc(f.Releases, func(other *source.Release) bool { return other.FullID == r.Listed().FullID }) {
		f.Releases = append(slices.Clip(f.Releases), r)
	}
	return f, nil
}

// Settings lists a release's own values, for a search.
func (r *Repository) Settings(release *source.Release, f *files.State) []workspace.OwnValue {
	settings := []workspace.OwnValue{} // nil would say that they have not been read
	g := givenIn(f, release)
	redactor := secret.NewRedactor(nil, secret.Values{Merged: g.user, Layers: g.layers})
	for key, v := range model.Walk(g.user) {
		if len(key) > 0 && model.IsLeaf(v) {
			settings = append(settings, workspace.OwnValue{Key: slices.Clone(key), Text: key.String() + ": " + model.FormatInline(redactor.Value(key, v))})
		}
	}
	slices.SortFunc(settings, func(a, b workspace.OwnValue) int { return strings.Compare(a.Text, b.Text) })
	return settings
}

// Name returns the name by which releases know a file that is given by its real
// path, and false for one outside the repository.
func (r *Repository) Name(path string) (string, bool) {
	rel, err := filepath.Rel(files.RealPath(r.Root), path)
	return r.editing.opened.repository(r.Root).Name(filepath.Join(r.Root, rel)), err == nil && filepath.IsLocal(rel)
}

// Open reads a release from some files.
func (r *Repository) Open(ctx context.Context, release *source.Release, f *files.State) (*workspace.Snapshot, error) {
	q := r.editing.opened.renewed()
	return r.editing.evenWithoutChart(opening{files: f}, func(o opening) (*workspace.Snapshot, error) { return q.loadRelease(ctx, release, o) })
}

// Environments opens a release in each of its environments, and says which of them is its own.
func (r *Repository) Environments(ctx context.Context, release *source.Release, f *files.State) (g workspace.Group, own int, err error) {
	release = release.Listed()
	siblings := release.Siblings()
	g, err = r.editing.opened.renewed().openGroup(ctx, siblings, f)
	return g, slices.IndexFunc(siblings, func(other *source.Release) bool { return other.FullID == release.FullID }), err
}

// Check checks releases one after another, until the context ends.
func (r *Repository) Check(ctx context.Context, releases []*source.Release, f *files.State, done func(i int, v Verdict)) {
	r.editing.opened.renewed().checkEach(ctx, releases, f, 1, func(i int, v Verdict, _ error) {
		if ctx.Err() == nil {
			done(i, v)
		}
	})
}
