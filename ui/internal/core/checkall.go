package core

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"helm-tweak/model/source"
	"helm-tweak/render"
	"helm-tweak/render/check"
	"helm-tweak/render/heap"
	"helm-tweak/render/secret"
	"helm-tweak/ui/internal/core/engine"
	"helm-tweak/ui/internal/core/files"
	"helm-tweak/ui/internal/core/workspace"
	"helm-tweak/ui/internal/report"
)

// checkReleases checks every release in files and folders. One that is broken
// becomes a finding, and leaves the others alone.
func (o *Opener) checkReleases(ctx context.Context, paths []string, fix bool, against string) (Verdict, error) {
	render.Warm()
	defer heap.RelaxGC()()
	var f Found
	var changes *Changes
	var err error
	if against == "" {
		f, err = o.find(paths, false)
	} else if changes, err = o.Changed(paths, against); err == nil {
		f = changes.Found
	}
	if err != nil {
		return Verdict{}, err
	}
	config, err := o.config(paths[len(paths)-1])
	if err != nil {
		return Verdict{}, err
	}
	all := merger{Verdict: Verdict{Run: report.Run{Skipped: []source.Skip{}}}, known: map[string]int{}}
	for _, err := range f.Broken {
		all.add(unreadable(err, nil, config))
	}
	for _, skip := range f.Skipped {
		all.add(skipped(skip, config))
	}
	verdicts, errs := make([]Verdict, len(f.Releases)), make([]error, len(f.Releases))
	state := o.files
	if fix {
		state = func() *files.State { return files.Open(files.Read) }
	}
	o.CheckEach(ctx, Checking{Releases: f.Releases, Files: state, Fix: fix, Progress: o.Progress, Done: func(i int, v Verdict, err error) { verdicts[i], errs[i] = v, err }})
	if len(verdicts) == 1 && len(f.Broken)+len(f.Skipped) == 0 && verdicts[0].Incomplete && len(verdicts[0].Findings) == 1 && against == "" {
		return all.Verdict, placed(f.Releases[0], errs[0])
	}
	for i, v := range verdicts {
		if changes != nil && !v.Incomplete {
			v.Findings = o.withStranded(ctx, changes, f.Releases[i], v.Findings)
		}
		all.add(v)
	}
	return all.Verdict, ctx.Err()
}

// A merger joins verdicts. A fault in a base or a chart shows in each of its
// releases, and is reported once.
type merger struct {
	Verdict
	known map[string]int // the index of each finding
}

func (m *merger) add(more Verdict) {
	m.Incomplete, m.Unexcused, m.Notes = m.Incomplete || more.Incomplete, m.Unexcused || more.Unexcused, append(m.Notes, more.Notes...)
	m.Checked, m.Skipped = m.Checked+more.Checked, append(m.Skipped, more.Skipped...)
	first := len(m.Findings)
	for _, f := range more.Findings {
		id := fmt.Sprintf("%s\x00%d\x00%s\x00%s", f.File, f.Line, f.Key, f.Message)
		if i, seen := m.known[id]; seen && i < first && f.File != "" {
			m.Findings[i].Releases = slices.Compact(append(slices.Clip(m.Findings[i].Releases), f.Releases...))
			continue
		}
		m.known[id], m.Findings = len(m.Findings), append(m.Findings, f)
	}
}

// skipped is the verdict on what cannot be evaluated. It is a finding too if its own tool would fail.
func skipped(skip source.Skip, config check.Config) Verdict {
	f := check.Finding{Rule: check.RuleRelease, Severity: check.Warning, File: skip.File, Line: skip.Line, Message: "not checked: " + skip.Reason}
	v := Verdict{Run: report.Run{Skipped: []source.Skip{skip}}, Unexcused: !config.Ignores(f)}
	if skip.Broken && v.Unexcused {
		v.Findings, v.Incomplete = []check.Finding{f}, true
	}
	return v
}

// unreadable turns an error into a finding. r is nil for a file in which no release could be read.
func unreadable(err error, r *source.Release, config check.Config) (v Verdict) {
	f, isFault := config.FromError(err)
	isFault = isFault && !lacksDependencies(err)
	reason := f.Message
	if !isFault {
		reason = secret.Error(err)
		f = check.Finding{Rule: check.RuleRelease, Severity: check.Warning, Message: "not checked: " + reason}
		if isMissing(err) {
			f.Rule = check.RuleChart
		}
		if r != nil {
			f.File, f.Line = r.File, r.Line
		}
	}
	if isFault && r != nil {
		v.Checked = 1
	} else {
		v.Skipped = []source.Skip{{File: f.File, Line: f.Line, Reason: reason}}
	}
	if !config.Ignores(f) {
		v.Findings, v.Incomplete, v.Unexcused = []check.Finding{f}, !isFault, !isFault
	}
	return v
}

// A Checking is a check of many releases.
type Checking struct {
	Releases []*source.Release
	Files    func() *files.State
	Fix      bool
	// Workers limits how many are checked at once, unless it is zero.
	Workers  int
	Progress func(what string)
	// Done is given each release's verdict, and the error behind an incomplete one, on any goroutine.
	Done func(i int, v Verdict, err error)
}

// CheckEach returns when all releases are checked, or the context ends.
func (o *Opener) CheckEach(ctx context.Context, c Checking) {
	releases, fix := c.Releases, c.Fix
	// Releases of one chart follow each other, so a worker seldom parses another.
	order := make([]int, len(releases))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(fmt.Sprint(releases[a].Chart), fmt.Sprint(releases[b].Chart)) })

	const mostWorkers = 8 // each is a process that may use the memory limit
	workers := min(runtime.GOMAXPROCS(0), cmp.Or(c.Workers, mostWorkers), len(releases))
	if fix {
		workers = min(workers, 1) // releases may share a file
	}
	var taken atomic.Int64
	var group sync.WaitGroup
	for range workers {
		group.Go(func() {
			w := releaseChecker{Opener: o, Checking: c, engine: engine.New(check.Config{})}
			defer func() { w.engine.Close() }()
			for n := int(taken.Add(1)); n <= len(order) && ctx.Err() == nil; n = int(taken.Add(1)) {
				i := order[n-1]
				if len(releases) > 1 {
					c.Progress(fmt.Sprintf("checking %d of %d: %s", n, len(releases), releases[i].FullID))
				}
				v, config, err := w.check(ctx, releases[i])
				if err != nil {
					own := v.Findings
					v = unreadable(err, releases[i], config)
					v.Findings = append(own, v.Findings...)
				}
				for j := range v.Findings {
					v.Findings[j].Release, v.Findings[j].Releases = releases[i].ID, []string{releases[i].FullID}
				}
				c.Done(i, v, err)
			}
		})
	}
	group.Wait()
	c.Progress("")
}

// A releaseChecker checks one release after another with one engine.
type releaseChecker struct {
	*Opener
	Checking
	engine *engine.Engine
}

func (w *releaseChecker) check(ctx context.Context, r *source.Release) (v Verdict, config check.Config, err error) {
	defer func() {
		if r := recover(); r != nil {
			w.engine.Close()
			w.engine, err = engine.New(config), fmt.Errorf("internal error: %v", r)
		}
	}()
	s, config, err := w.loadRelease(ctx, opening{r, &w.Charts, w.Checking.Files(), false})
	if isMissing(err) {
		return Verdict{Run: report.Run{Findings: withoutChart(r, config)}}, config, err
	}
	if err != nil {
		return v, config, err
	}

	s, err = w.engine.Assume(ctx, s)
	if err != nil {
		return v, config, err
	}
	v, err = Session{Snapshot: s, Engine: w.engine}.check(ctx, w.Fix)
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
