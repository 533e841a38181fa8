package project

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"helm-tweak/model/source"
	"helm-tweak/render/check"
	"helm-tweak/render/secret"
	"helm-tweak/ui/internal/engine"
	"helm-tweak/ui/internal/workspace"
)

// checkReleases checks every release in files and folders. One that is broken
// becomes a finding, and leaves the others alone.
func (o *Opener) checkReleases(ctx context.Context, paths []string, fix bool) (Verdict, error) {
	f, err := o.findReleases(paths)
	if err != nil {
		return Verdict{}, err
	}
	config, err := o.config(paths[0])
	if err != nil {
		return Verdict{}, err
	}
	var all Verdict
	for _, err := range f.broken {
		all.add(unreadable(err, nil, config))
	}
	verdicts, errs := o.checkEach(ctx, f.releases, fix)
	if len(verdicts) == 1 && len(f.broken) == 0 && verdicts[0].Incomplete && len(verdicts[0].Findings) == 1 {
		return all, placed(f.releases[0], errs[0])
	}
	for _, v := range verdicts {
		all.add(v)
	}
	return all, ctx.Err()
}

// add leaves out what was found before: a chart's own fault shows in each of its releases.
func (v *Verdict) add(more Verdict) {
	v.Incomplete, v.Notes = v.Incomplete || more.Incomplete, append(v.Notes, more.Notes...)
	known := v.Findings
	for _, f := range more.Findings {
		if !slices.ContainsFunc(known, func(g check.Finding) bool {
			return f.Line == g.Line && f.File == g.File && f.File != "" && f.Message == g.Message && f.Key.Equal(g.Key)
		}) {
			v.Findings = append(v.Findings, f)
		}
	}
}

// unreadable turns an error into a finding. r is nil for a file in which no release could be read.
func unreadable(err error, r *source.Release, config check.Config) Verdict {
	f, isFault := config.FromError(err)
	isFault = isFault && !lacksDependencies(err)
	if !isFault {
		f = check.Finding{Rule: check.RuleRelease, Severity: check.Warning, Message: "not checked: " + secret.Error(err)}
		if isMissing(err) {
			f.Rule = check.RuleChart
		}
		if r != nil {
			f.File, f.Line = r.File, r.Line
		}
	}
	if config.Ignores(f) {
		return Verdict{}
	}
	return Verdict{Findings: []check.Finding{f}, Incomplete: !isFault}
}

// checkEach returns a verdict for each release, and the error behind each
// incomplete one.
func (o *Opener) checkEach(ctx context.Context, releases []*source.Release, fix bool) ([]Verdict, []error) {
	// Releases of one chart follow each other, so a worker seldom parses another.
	order := make([]int, len(releases))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(fmt.Sprint(releases[a].Chart), fmt.Sprint(releases[b].Chart)) })

	const mostWorkers = 8 // each is a process that may use the memory limit
	workers := min(runtime.GOMAXPROCS(0), mostWorkers, len(releases))
	if fix {
		workers = min(workers, 1) // releases may share a file
	}
	verdicts, errs := make([]Verdict, len(releases)), make([]error, len(releases))
	var taken atomic.Int64
	var group sync.WaitGroup
	for range workers {
		group.Go(func() {
			w := releaseChecker{Opener: o, fix: fix, engine: engine.New(check.Config{})}
			defer func() { w.engine.Close() }()
			for n := int(taken.Add(1)); n <= len(order) && ctx.Err() == nil; n = int(taken.Add(1)) {
				i := order[n-1]
				if len(releases) > 1 {
					o.Progress(fmt.Sprintf("checking %d of %d: %s", n, len(releases), releases[i].ID))
				}
				var config check.Config
				verdicts[i], config, errs[i] = w.check(ctx, releases[i])
				if errs[i] != nil {
					verdicts[i].add(unreadable(errs[i], releases[i], config))
				}
				for j := range verdicts[i].Findings {
					verdicts[i].Findings[j].Release = releases[i].ID
				}
			}
		})
	}
	group.Wait()
	o.Progress("")
	return verdicts, errs
}

// A releaseChecker checks one release after another with one engine.
type releaseChecker struct {
	*Opener
	fix    bool
	engine *engine.Engine
}

func (w *releaseChecker) check(ctx context.Context, r *source.Release) (v Verdict, config check.Config, err error) {
	defer func() {
		if r := recover(); r != nil {
			w.engine.Close()
			w.engine, err = engine.New(config), fmt.Errorf("internal error: %v", r)
		}
	}()
	s, config, err := w.loadRelease(ctx, r)
	if isMissing(err) {
		return Verdict{Findings: withoutChart(r, config)}, config, err
	}
	if err != nil {
		return v, config, err
	}
	w.engine.Configure(config)
	s, err = w.engine.Assume(ctx, s)
	if err != nil {
		return v, config, err
	}
	v, err = Session{Snapshot: s, Engine: w.engine}.check(ctx, w.fix)
	return v, config, err
}

// withoutChart finds what can be found in a release whose chart cannot be had.
func withoutChart(r *source.Release, config check.Config) []check.Finding {
	findings, err := workspace.OwnFaults(r, config)
	if f, isFault := config.FromError(err); isFault && !config.Ignores(f) {
		return []check.Finding{f}
	}
	return findings
}
