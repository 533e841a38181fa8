package core

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"helm-tweak/model"
	"helm-tweak/model/source"
	"helm-tweak/render"
	"helm-tweak/render/heap"
	"helm-tweak/ui/internal/core/engine"
	"helm-tweak/ui/internal/core/files"
	"helm-tweak/ui/internal/core/workspace"
)

// A Pair is a release at a revision and now. One of the two may be nil.
type Pair struct{ Before, Now *source.Release }

// Release returns the later of the two.
func (p Pair) Release() *source.Release { return cmp.Or(p.Now, p.Before) }

// Changes are the releases that differ from a revision, or may.
type Changes struct {
	Pairs []Pair
	// Found holds those of them that still exist, and what was skipped or broken
	// and could be part of the change.
	Found
	Total int // releases, changed or not

	charts *Charts
	before *files.State
}

// Changed finds the releases that the working tree changes against a git
// revision. It reads the values of only those that a changed file could reach.
func (o *Opener) Changed(args []string, ref string) (*Changes, error) {
	defer heap.RelaxGC()()
	path := args[len(args)-1]
	if o.AreManifests(args) { // while git runs
		o.Charts.deployed.Store(true)
		go o.repository(path).Catalog()
	}
	rev, err := workspace.OpenRevision(path, ref)
	if err != nil {
		return nil, err
	}
	existed, err := rev.Changes()
	if err != nil {
		return nil, err
	}
	c := &Changes{charts: o.Charts.at(rev, existed), before: files.Open(rev.Reader(existed))}
	repository := o.repository(path)
	then := repository.AtRevision(c.before.Read, existed)
	then.Programs = source.Programs{Render: o.programs(c.charts).Render} // helmfile would read today's files
	now, old := &search{Opener: o, whole: true}, &search{Opener: o, whole: true}
	now.open = func(path string) (*source.Repository, source.ReadFunc, error) {
		if o.repository(path) != repository {
			return nil, nil, fmt.Errorf("%s is in another repository than %s", path, repository.Root())
		}
		return repository, files.Read, nil
	}
	old.open = func(string) (*source.Repository, source.ReadFunc, error) { return then, c.before.Read, nil }
	if err := now.run(args); err != nil {
		return nil, err
	}
	_ = old.run(args) // what it could not find has been added since
	if len(now.Releases)+len(old.Releases)+len(now.Skipped)+len(now.Broken) == 0 {
		return nil, noReleases(args)
	}
	if len(o.pick(now.Releases))+len(o.pick(old.Releases)) == 0 && len(now.Releases) > 0 {
		_, err := now.picked()
		return nil, err
	}
	changed := map[string]bool{}
	for name := range existed {
		changed[repository.Name(name)] = true
	}
	pairs := pair(o.pick(old.Releases), o.pick(now.Releases))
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
	return c, nil
}

// pair matches releases by their ids, and then by where they are declared,
// since a new release can give an old one's id an environment.
func pair(before, now []*source.Release) []Pair {
	pairs := make([]Pair, len(now))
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
				pairs[i] = Pair{left[key(r)], r}
				taken[pairs[i].Before] = true
				delete(left, key(r))
			}
		}
		before = slices.DeleteFunc(slices.Clone(before), func(r *source.Release) bool { return taken[r] })
	}
	for _, r := range before {
		pairs = append(pairs, Pair{Before: r})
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

func (p Pair) differs(touched func(*source.Release) bool, changed map[string]bool) bool {
	a, b := p.Before, p.Now
	if a == nil || b == nil || a.Chart != b.Chart || a.Build != b.Build || !reflect.DeepEqual(workspace.OptionsOf(a, render.Options{}, ""), workspace.OptionsOf(b, render.Options{}, "")) {
		return true
	}
	if x, y := a.Helm(), b.Helm(); x.Version != y.Version || x.Apply != y.Apply {
		return true
	}
	return touched(b) || len(changed) > 0 && source.MayDiffer(a, b, changed) && !sameValues(a, b)
}

func sameValues(a, b *source.Release) bool {
	x, faultsX := given(a)
	y, faultsY := given(b)
	return reflect.DeepEqual(x, y) && slices.Equal(faultsX, faultsY)
}

// given returns what a release gives Helm, and what is wrong with it.
func given(r *source.Release) (model.Values, []string) {
	values, err := r.Values(source.ChartFiles{Dir: r.Chart.Path})
	merged, mergeErr := values.Layers.Merge()
	faults := []string{fmt.Sprint(errors.Join(err, mergeErr))}
	for _, f := range values.Faults {
		faults = append(faults, f.Message)
	}
	if values.Base != nil {
		merged = model.Merge(values.Base.Values(), merged)
	}
	return merged, faults
}

// OpenPair reads the sides of a pair that exist.
func (o *Opener) OpenPair(ctx context.Context, c *Changes, p Pair, with *engine.Engine) (before, now *workspace.Snapshot, err error) {
	open := func(from opening) (s *workspace.Snapshot) {
		if from.release != nil && err == nil {
			s, _, err = o.loadRelease(ctx, from)
		}
		if s != nil && err == nil {
			s, err = with.Assume(ctx, s)
		}
		return s
	}
	now, before = open(opening{p.Now, &o.Charts, o.files(), false}), open(opening{p.Before, c.charts, c.before, false})
	return before, now, err
}
