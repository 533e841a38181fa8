package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"helm-tweak/model/source"
	"helm-tweak/render"
	"helm-tweak/render/check"
	"helm-tweak/render/secret"
	"helm-tweak/ui/internal/safe"
	"helm-tweak/ui/internal/workspace"
)

// A verdict is the outcome of check.
type verdict struct {
	findings []check.Finding
	// incomplete says that some input could not be read, as a finding tells.
	incomplete bool
}

// checkReleases checks every release in files and folders. One that is broken
// becomes a finding, and leaves the others alone.
func (in *input) checkReleases(ctx context.Context, paths []string, fix bool) (verdict, error) {
	f, err := in.findReleases(paths)
	if err != nil {
		return verdict{}, err
	}
	if _, err := in.renderOptions(); err != nil {
		return verdict{}, err
	}
	config, err := in.config(paths[0])
	if err != nil {
		return verdict{}, err
	}
	var all verdict
	for _, err := range f.broken {
		all.add(unreadable(err, nil, config))
	}
	verdicts, errs := in.checkEach(ctx, f.releases, fix)
	if len(verdicts) == 1 && len(f.broken) == 0 && verdicts[0].incomplete && len(verdicts[0].findings) == 1 {
		return all, fmt.Errorf("%s:%d: %s: %w", f.releases[0].File, f.releases[0].Line, f.releases[0].ID, errs[0])
	}
	for _, v := range verdicts {
		all.add(v)
	}
	return all, ctx.Err()
}

// add leaves out what was found before: a chart's own fault shows in each of its releases.
func (v *verdict) add(more verdict) {
	v.incomplete = v.incomplete || more.incomplete
	known := v.findings
	for _, f := range more.findings {
		if !slices.ContainsFunc(known, func(g check.Finding) bool {
			return f.Line == g.Line && f.File == g.File && f.File != "" && f.Message == g.Message && f.Key.Equal(g.Key)
		}) {
			v.findings = append(v.findings, f)
		}
	}
}

// unreadable turns an error into a finding. r is nil for a file in which no release could be read.
func unreadable(err error, r *source.Release, config check.Config) verdict {
	f, isFault := config.FromError(err)
	if isFault = isFault && !lacksDependencies(err); !isFault {
		f = check.Finding{Rule: check.RuleRelease, Severity: check.Warning, Message: "not checked: " + secret.Error(err)}
		if _, missing := errors.AsType[missingChart](err); missing {
			f.Rule = check.RuleChart
		}
		if r != nil {
			f.File, f.Line = r.File, r.Line
		}
	}
	if config.Ignores(f) {
		return verdict{}
	}
	return verdict{[]check.Finding{f}, !isFault}
}

// checkEach returns a verdict for each release, and the error behind each
// incomplete one.
func (in *input) checkEach(ctx context.Context, releases []*source.Release, fix bool) ([]verdict, []error) {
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
	verdicts, errs := make([]verdict, len(releases)), make([]error, len(releases))
	var taken atomic.Int64
	var group sync.WaitGroup
	for range workers {
		group.Go(func() {
			w := releaseChecker{input: in, fix: fix}
			defer w.close()
			for n := int(taken.Add(1)); n <= len(order) && ctx.Err() == nil; n = int(taken.Add(1)) {
				i := order[n-1]
				if len(releases) > 1 {
					in.app.progress("checking %d of %d: %s", n, len(releases), safe.Line(releases[i].ID))
				}
				var config check.Config
				if verdicts[i].findings, config, errs[i] = w.check(ctx, releases[i]); errs[i] != nil {
					verdicts[i].add(unreadable(errs[i], releases[i], config))
				}
				for j := range verdicts[i].findings {
					verdicts[i].findings[j].Release = releases[i].ID
				}
			}
		})
	}
	group.Wait()
	in.app.progress("")
	return verdicts, errs
}

// A releaseChecker checks one release after another with one engine.
type releaseChecker struct {
	*input
	fix    bool
	engine *workspace.Engine
}

func (w *releaseChecker) close() {
	if w.engine != nil {
		w.engine.Close()
		w.engine = nil
	}
}

func (w *releaseChecker) check(ctx context.Context, r *source.Release) (findings []check.Finding, config check.Config, err error) {
	defer func() {
		if r := recover(); r != nil {
			w.close()
			err = fmt.Errorf("internal error: %v", r)
		}
	}()
	s, config, err := w.loadRelease(ctx, r)
	if _, missing := errors.AsType[missingChart](err); missing {
		return withoutChart(r, config), config, err
	}
	if err == nil && w.engine == nil {
		w.engine, err = workspace.NewEngine(s.Chart, s.Options, config)
	}
	if err != nil {
		return nil, config, err
	}
	w.engine.Configure(config)
	if s, err = w.engine.Assume(ctx, s); err != nil {
		return nil, config, err
	}
	findings, err = w.app.findings(ctx, Session{Snapshot: s, Engine: w.engine}, w.fix)
	return findings, config, err
}

// withoutChart finds what can be found in a release whose chart cannot be had.
func withoutChart(r *source.Release, config check.Config) []check.Finding {
	s, err := workspace.LoadRelease(workspace.ReleaseInput{Release: r, Chart: func(source.Chart) (*render.Chart, error) { return emptyChart() }})
	if err == nil {
		return s.OwnFaults(config)
	}
	if f, ok := config.FromError(err); ok && !config.Ignores(f) {
		return []check.Finding{f}
	}
	return nil
}
