package core

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"helm-tweak/model"
	"helm-tweak/model/source"
	"helm-tweak/render/heap"
	"helm-tweak/ui/internal/core/engine"
	"helm-tweak/ui/internal/core/files"
	"helm-tweak/ui/internal/core/git"
	"helm-tweak/ui/internal/core/workspace"
	"helm-tweak/ui/internal/display"
)

// A pair is a release at a revision and now. One of the two may be nil.
type pair struct {
	Before, Now *source.Release
	// doubts are the changes to it whose effect cannot be rendered.
	doubts []string
}

// release returns the later of the two.
func (p pair) release() *source.Release { return cmp.Or(p.Now, p.Before) }

// changes are the releases that differ from a revision, or may.
type changes struct {
	Pairs []pair
	// Found holds those of them that still exist, and what was skipped or broken
	// and could be part of the change.
	Found
	Total int // releases, changed or not
	// Unknown are what the change reaches, and of which not even the releases can be told.
	Unknown []ReleaseChange

	before opening
	// old is what the search found at the revision.
	old Found
}

// pairOf returns the pair of a release as it is now. The changes may be nil.
func (c *changes) pairOf(r *source.Release) (pair, bool) {
	for i := 0; c != nil && i < len(c.Pairs); i++ {
		if now := c.Pairs[i].Now; now != nil && now.File == r.File && now.FullID == r.FullID {
			return c.Pairs[i], true
		}
	}
	return pair{}, false
}

// hasFile reports whether a file differs from the revision.
func (c *changes) hasFile(name string) bool {
	_, found := slices.BinarySearch(c.before.at.changed, files.RealPath(name))
	return found
}

// wasBroken reports whether the revision has a file that fails in the same way.
func (c *changes) wasBroken(err error) bool {
	return slices.ContainsFunc(c.old.Broken, func(old error) bool { return old.Error() == err.Error() })
}

// leaves reports whether the revision has a skip too, and the change reaches nothing that it reads.
func (c *changes) leaves(skip source.Skip) bool {
	return slices.ContainsFunc(c.old.Skipped, func(old source.Skip) bool { return old.File == skip.File && old.Reason == skip.Reason }) &&
		!slices.ContainsFunc(c.Unknown, func(r ReleaseChange) bool { return r.ID == placeOf(skip) })
}

// movedOn says so if a revision has commits that HEAD lacks, since a comparison shows those as undone. The revision may be empty.
func movedOn(place, ref string) string {
	root, inGit := git.Root(place)
	if !inGit || ref == "" {
		return ""
	}
	n := git.Ahead(root, ref)
	if n == 0 {
		return ""
	}
	return fmt.Sprintf("%s has %s that HEAD lacks, whose changes show here as undone; --against %[1]s... compares with where this branch left it", ref, display.Count(n, "commit"))
}

// changed finds the releases that the working tree changes against a git
// revision. It reads the values of only those that a changed file could reach.
func (q *request) changed(ctx context.Context, ref string) (*changes, error) {
	defer heap.RelaxGC()()
	repository := q.repository(q.path())
	present, read := q.underUnsaved(repository)
	if q.Kind == ManifestInput { // while git runs
		go present.Catalog()
	}
	rev, err := q.session.revisions.Open(q.path(), ref)
	if err != nil {
		return nil, err
	}
	moved, err := rev.Changes()
	if err != nil {
		return nil, err
	}
	existed := moved.Existed
	for _, name := range q.files.Unsaved() {
		if _, differs := existed[files.RealPath(name)]; !differs {
			existed[files.RealPath(name)] = !q.files.Missing(name)
		}
	}
	c := &changes{before: opening{at: &revision{Revision: rev, changed: slices.Sorted(maps.Keys(existed))}, comparing: true, files: files.Open(rev.Reader(existed))}}
	then := repository.AtRevision(c.before.files.Read, existed)
	then.Programs = q.with(q.around(repository.Root())).programs(c.before.at) // without helmfile, which would read today's files
	now, old := &search{request: q, whole: true}, &search{request: q, whole: true}
	now.open = func(path string) (*source.Repository, source.ReadFunc, error) {
		if q.repository(path) != repository {
			return nil, nil, fmt.Errorf("%s is in another repository than %s", path, repository.Root())
		}
		return present, read, nil
	}
	old.open = func(string) (*source.Repository, source.ReadFunc, error) { return then, c.before.files.Read, nil }
	if err := now.run(ctx); err != nil {
		return nil, err
	}
	_ = old.run(ctx) // what it could not find has been added since
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	q.addReaders(c.before.at.changed, then, present, old, now)
	if len(now.Releases)+len(old.Releases)+len(now.Skipped)+len(now.Broken) == 0 {
		return nil, noReleases(q.Paths)
	}
	if len(q.pick(now.Releases))+len(q.pick(old.Releases)) == 0 && len(now.Releases) > 0 {
		_, err := now.picked()
		return nil, err
	}
	pairs := pairUp(q.pick(old.Releases), q.pick(now.Releases))
	c.Total, c.Broken, c.old = len(pairs), now.Broken, old.Found
	for _, skip := range now.Skipped {
		if _, changed := existed[files.RealPath(skip.File)]; len(existed) > 0 && (!skip.Broken || changed || !slices.Contains(old.Skipped, skip)) {
			c.Skipped = append(c.Skipped, skip)
		}
	}
	reach := newReach(q, c.before.at, then, present)
	var unread []source.Skip
	if q.Kind == ManifestInput {
		c.Unknown, unread = reach.skips(old.Found, now.Found), append(reach.movedSources(), q.strayValues(c.before.at.changed, then, present)...)
	}
	for _, dir := range moved.Unread {
		unread = append(unread, source.Skip{File: repository.Name(dir), Line: 1, Reason: unreadSubmodule})
	}
	for _, skip := range unread {
		c.Skipped, c.Unknown = append(c.Skipped, skip), append(c.Unknown, unknown(placeOf(skip), skip.Reason))
	}
	newlyBroken := len(now.Broken) > 0 || slices.ContainsFunc(now.Skipped, func(s source.Skip) bool { return s.Broken && !slices.Contains(old.Skipped, s) })
	differs := reach.compare(ctx, pairs)
	for i, p := range pairs {
		switch {
		case p.Now == nil && present.ExcludesRelease(p.Before): // it is no longer looked at, and may well be there
			c.Total--
		case p.Now == nil && newlyBroken: // one that can no longer be evaluated is not known to be gone
			const reason = "is gone, or among what cannot be read"
			c.Skipped = append(c.Skipped, source.Skip{File: p.Before.File, Line: p.Before.Line, Broken: true, Reason: "a release " + reason})
			c.Unknown = append(c.Unknown, unknown(p.Before.FullID, "it "+reason))
		case differs[i] && !c.isOnlyExposed(p):
			if c.Pairs = append(c.Pairs, p); p.Now != nil {
				c.Releases = append(c.Releases, p.Now)
			}
		}
	}
	q.aimCredentials(c.Releases)
	return c, ctx.Err()
}

const unreadSubmodule = "this submodule has moved, and is not checked out with both of its commits; run git submodule update --init"

// pairUp matches releases by their ids, and then by where they are declared,
// since a new release can give an old one's id an environment.
func pairUp(before, now []*source.Release) []pair {
	pairs := make([]pair, len(now))
	for _, key := range []func(*source.Release) string{
		func(r *source.Release) string { return r.FullID },
		func(r *source.Release) string {
			return r.File + "\x00" + r.ID + "\x00" + r.Name + "\x00" + r.Namespace + fmt.Sprint(r.Files())
		},
		func(r *source.Release) string { // an Application's environment is only a guess
			if r.Tool != source.ArgoCD || r.Decl.Parent != nil {
				return r.FullID
			}
			return r.File + "\x00" + r.ID + "\x00" + model.FormatJSON(r.Decl.Object.At("spec", "destination").Value(), "")
		},
	} {
		left := map[string]*source.Release{}
		for _, r := range before {
			left[key(r)] = r
		}
		taken := map[*source.Release]bool{}
		for i, r := range now {
			if was := left[key(r)]; was != nil && r.Undeployed && !was.Undeployed { // a chart that has lost its release
				pairs[i].Now = r
			} else if pairs[i].Before == nil {
				pairs[i] = pair{Before: was, Now: r}
				taken[pairs[i].Before] = true
				delete(left, key(r))
			}
		}
		before = slices.DeleteFunc(slices.Clone(before), func(r *source.Release) bool { return taken[r] })
	}
	for _, r := range before {
		pairs = append(pairs, pair{Before: r})
	}
	return pairs
}

// openPair reads the sides of a pair that exist.
func (q *request) openPair(ctx context.Context, c *changes, p pair, with *engine.Engine) (before, now *workspace.Snapshot, err error) {
	open := func(r *source.Release, o opening) (s *workspace.Snapshot) {
		if o.withCRDs = p.Now != nil && p.Now.Upgrade().UpgradeCRDs; r != nil && err == nil {
			s, err = q.loadRelease(ctx, r, o)
		}
		if s != nil && err == nil {
			s, err = with.Assume(ctx, s)
		}
		return s
	}
	now, before = open(p.Now, opening{comparing: true}), open(p.Before, c.before)
	return before, now, err
}
