package core

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"helm-tweak/model/source"
	"helm-tweak/render/check"
	"helm-tweak/ui/internal/core/engine"
	"helm-tweak/ui/internal/core/files"
	"helm-tweak/ui/internal/core/workspace"
)

// A Repository is the releases among which an editor moves. It is safe for concurrent use.
type Repository struct {
	// Root is its top folder.
	Root string
	// List returns its releases, which the first call may have to find.
	List   func() Found
	opener *Opener
}

// browse returns a session in which no release is open yet.
func browse(o *Opener, f Found) (Session, error) {
	blank, err := workspace.Blank(files.Open(files.Read))
	repository := &Repository{Root: f.Releases[0].Root(), List: func() Found { return f }, opener: o}
	return Session{Snapshot: blank, Engine: engine.New(check.Config{}), Repository: repository}.unless(err)
}

// around returns the repository of a release that was opened by itself.
func around(o *Opener, r *source.Release) *Repository {
	return &Repository{Root: r.Root(), opener: o, List: sync.OnceValue(func() Found {
		c := r.Catalog()
		f := Found{Releases: c.Releases, Skipped: c.Skipped}
		for _, file := range slices.Sorted(maps.Keys(c.Unreadable)) {
			f.unreadable(c.Unreadable[file])
		}
		if !slices.ContainsFunc(f.Releases, func(other *source.Release) bool { return other.FullID == r.Listed().FullID }) {
			f.Releases = append(slices.Clip(f.Releases), r)
		}
		return f
	})}
}

// Name returns the name by which releases know a file that is given by its real
// path, and false for one outside the repository.
func (r *Repository) Name(path string) (string, bool) {
	rel, err := filepath.Rel(files.RealPath(r.Root), path)
	return r.opener.repository(r.Root).Name(filepath.Join(r.Root, rel)), err == nil && filepath.IsLocal(rel)
}

// Open reads a release from some files.
func (r *Repository) Open(release *source.Release, f *files.State) (*workspace.Snapshot, error) {
	s, _, err := r.opener.loadRelease(context.Background(), opening{release, &r.opener.Charts, f, false})
	return s, err
}

// Environments opens a release in each of its environments, and says which of them is its own.
func (r *Repository) Environments(release *source.Release, f *files.State) (g workspace.Group, own int, err error) {
	release = release.Listed()
	siblings := release.Siblings()
	g, err = r.opener.OpenGroup(context.Background(), siblings, f)
	return g, slices.IndexFunc(siblings, func(other *source.Release) bool { return other.FullID == release.FullID }), err
}

// Check checks releases one after another, until the context ends.
func (r *Repository) Check(ctx context.Context, releases []*source.Release, f *files.State, done func(i int, v Verdict)) {
	r.opener.CheckEach(ctx, Checking{
		Releases: releases, Files: func() *files.State { return f }, Workers: 1, Progress: func(string) {},
		Done: func(i int, v Verdict, _ error) {
			if ctx.Err() == nil {
				done(i, v)
			}
		},
	})
}

// Differs reports whether two states of the files give a release other values.
func Differs(r *source.Release, a, b *files.State) bool {
	x, errX := r.Reread(a.Read)
	y, errY := r.Reread(b.Read)
	return errX != nil || errY != nil || x.Chart != y.Chart || !sameValues(x, y)
}
