package core

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"helm-tweak/model/source"
	"helm-tweak/render/heap"
	"helm-tweak/ui/internal/core/engine"
	"helm-tweak/ui/internal/core/files"
	"helm-tweak/ui/internal/core/workspace"
)

// A pair is a release at a revision and now. One of the two may be nil.
type pair struct{ Before, Now *source.Release }

// release returns the later of the two.
func (p pair) release() *source.Release { return cmp.Or(p.Now, p.Before) }

// changes are the releases that differ from a revision, or may.
type changes struct {
	Pairs []pair
	// Found holds those of them that still exist, and what was skipped or broken
	// and could be part of the change.
	Found
	Total int // releases, changed or not

	before opening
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
	existed, err := rev.Changes()
	if err != nil {
		return nil, err
	}
	for _, name := range q.files.Unsaved() {
		if _, differs := existed[files.RealPath(name)]; !differs {
			existed[files.RealPath(name)] = !q.files.Missing(name)
		}
	}
	c := &changes{before: opening{at: &revision{rev, existed}, files: files.Open(rev.Reader(existed))}}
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
	if len(now.Releases)+len(old.Releases)+len(now.Skipped)+len(now.Broken) == 0 {
		return nil, noReleases(q.Paths)
	}
	if len(q.pick(now.Releases))+len(q.pick(old.Releases)) == 0 && len(now.Releases) > 0 {
		_, err := now.picked()
		return nil, err
	}
	changed := map[string]bool{}
	for name := range existed {
		changed[repository.Name(name)] = true
	}
	pairs := pairUp(q.pick(old.Releases), q.pick(now.Releases))
	c.Total, c.Broken = len(pairs), now.Broken
	for _, skip := range now.Skipped {
		if len(changed) > 0 && (!skip.Broken || changed[skip.File] || !slices.Contains(old.Skipped, skip)) {
			c.Skipped = append(c.Skipped, skip)
		}
	}
	touched := touchedCharts(repository, changed)
	for _, p := range pairs {
		// One that can no longer be evaluated is not known to be gone.
		if p.Now == nil && (len(now.Broken) > 0 || slices.ContainsFunc(now.Skipped, func(s source.Skip) bool { return s.Broken && !slices.Contains(old.Skipped, s) })) {
			c.Skipped = append(c.Skipped, source.Skip{File: p.Before.File, Line: p.Before.Line, Broken: true, Reason: p.Before.FullID + " is gone, or among what cannot be read"})
			continue
		}
		if p.differs(touched, changed) {
			c.Pairs = append(c.Pairs, p)
			if p.Now != nil {
				c.Releases = append(c.Releases, p.Now)
			}
		}
	}
	q.aimCredentials(c.Releases)
	return c, nil
}

// pairUp matches releases by their ids, and then by where they are declared,
// since a new release can give an old one's id an environment.
func pairUp(before, now []*source.Release) []pair {
	pairs := make([]pair, len(now))
	for _, key := range []func(*source.Release) string{
		func(r *source.Release) string { return r.FullID },
		func(r *source.Release) string {
			return r.File + "\x00" + r.ID + "\x00" + r.Name + "\x00" + r.Namespace + fmt.Sprint(r.Files())
		},
	} {
		left := map[string]*source.Release{}
		for _, r := range before {
			left[key(r)] = r
		}
		taken := map[*source.Release]bool{}
		for i, r := range now {
			if pairs[i].Before == nil {
				pairs[i] = pair{left[key(r)], r}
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

// touchedCharts returns a test of whether a change is to a release's local chart.
func touchedCharts(repository *source.Repository, changed map[string]bool) func(*source.Release) bool {
	// Other environments' values files often stand in the chart's folder.
	files, known := slices.DeleteFunc(slices.Collect(maps.Keys(changed)), source.IsEnvironmentFile), map[string]bool{}
	return func(r *source.Release) bool {
		if _, ok := known[r.Chart.Path]; !ok {
			known[r.Chart.Path] = slices.ContainsFunc(r.ChartFolders(), func(dir string) bool {
				return slices.ContainsFunc(files, func(file string) bool { return repository.Holds(dir, file) })
			})
		}
		return known[r.Chart.Path]
	}
}

func (p pair) differs(touched func(*source.Release) bool, changed map[string]bool) bool {
	a, b := p.Before, p.Now
	return a == nil || b == nil || !sameSetup(a, b) || touched(b) || len(changed) > 0 && source.MayDiffer(a, b, changed) && !givenBy(a).same(givenBy(b))
}

// openPair reads the sides of a pair that exist.
func (q *request) openPair(ctx context.Context, c *changes, p pair, with *engine.Engine) (before, now *workspace.Snapshot, err error) {
	open := func(r *source.Release, o opening) (s *workspace.Snapshot) {
		if r != nil && err == nil {
			s, err = q.loadRelease(ctx, r, o)
		}
		if s != nil && err == nil {
			s, err = with.Assume(ctx, s)
		}
		return s
	}
	now, before = open(p.Now, opening{}), open(p.Before, c.before)
	return before, now, err
}
