package core

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"helm-tweak/model/source"
	"helm-tweak/render"
	"helm-tweak/render/check"
	"helm-tweak/render/heap"
	"helm-tweak/render/secret"
	"helm-tweak/ui/internal/core/engine"
	"helm-tweak/ui/internal/core/files"
	"helm-tweak/ui/internal/core/workspace"
)

// checkReleases checks every release in files and folders. One that is broken
// becomes a finding, and leaves the others alone.
func (q *request) checkReleases(ctx context.Context, o CheckOptions) (Verdict, error) {
	render.Warm()
	q.asksCluster = q.Live
	defer heap.RelaxGC()()
	defer q.progress("")
	var f Found
	var changed *changes
	var err error
	if o.Against == "" {
		f, err = q.find(ctx, false)
	} else if changed, err = q.changed(ctx, o.Against); err == nil {
		f = changed.Found
	}
	if err != nil {
		return Verdict{}, err
	}
	config, err := q.config(q.path())
	if err != nil {
		return Verdict{}, err
	}
	all := merger{Verdict: Verdict{Skipped: []source.Skip{}}, known: map[string]int{}}
	for _, err := range f.Broken {
		all.add(unreadable(err, nil, config))
	}
	for _, skip := range f.Skipped {
		all.add(skipped(skip, config))
	}
	if changed == nil {
		all.add(q.unusedEnvironments(config))
	}
	verdicts, errs := make([]Verdict, len(f.Releases)), make([]error, len(f.Releases))
	q.checkEach(ctx, f.Releases, q.files, mostWorkers, func(i int, v Verdict, err error) { verdicts[i], errs[i] = v, err })
	if len(verdicts) == 1 && len(f.Broken)+len(f.Skipped) == 0 && verdicts[0].Incomplete && errs[0] != nil && len(verdicts[0].Findings) == 1 && changed == nil {
		return all.Verdict, placed(f.Releases[0], errs[0])
	}
	if o.Fix && ctx.Err() == nil {
		if all.Fixed, err = q.fixReleases(ctx, f.Releases, verdicts, o.WriteOptions); err != nil {
			return Verdict{}, err
		}
		q.files = all.Fixed.Files
	}
	if changed != nil {
		inParallel(ctx, len(verdicts), mostWorkers, func(i int) {
			if !verdicts[i].Incomplete && !q.Live {
				verdicts[i].Findings = q.withHazards(ctx, changed, f.Releases[i], verdicts[i].Findings)
			}
		})
		all.add(q.removals(ctx, changed))
	}
	for i, v := range verdicts {
		if changed != nil && !v.Incomplete {
			v.Findings = q.withStranded(ctx, changed, f.Releases[i], v.Findings)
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
	m.Incomplete, m.Unexcused = m.Incomplete || more.Incomplete, m.Unexcused || more.Unexcused
	m.Checked, m.Skipped, m.Untold = m.Checked+more.Checked, append(m.Skipped, more.Skipped...), append(m.Untold, more.Untold...)
	first := len(m.Findings)
	for _, f := range more.Findings {
		if i, seen := m.known[findingID(f)]; seen && i < first && f.File != "" {
			m.Findings[i].Releases = slices.Compact(append(slices.Clip(m.Findings[i].Releases), f.Releases...))
			continue
		}
		m.known[findingID(f)], m.Findings = len(m.Findings), append(m.Findings, f)
	}
}

// unusedEnvironments is the verdict on the environments that the settings in the target's folders list.
func (q *request) unusedEnvironments(config check.Config) (v Verdict) {
	for _, path := range q.Paths {
		repository, _ := q.underUnsaved(q.repository(path))
		if q.picks() || !repository.Tree.IsFolder(path) {
			continue
		}
		for _, e := range repository.Catalog().UnusedEnvironments() {
			f := check.Finding{Rule: check.RuleRelease, Severity: check.Warning, File: e.File, Line: e.Line,
				Message: fmt.Sprintf("no release is in the environment %s, so this entry has no effect; 'helm-tweak list' shows the environments", e.Name)}
			if repository.Holds(path, e.File) && !config.Ignores(f) {
				v.Findings = append(v.Findings, f)
			}
		}
	}
	return v
}

// skipped is the verdict on what cannot be evaluated. It is a finding too if its own tool would fail.
func skipped(skip source.Skip, config check.Config) Verdict {
	f := check.Finding{Rule: check.RuleRelease, Severity: check.Warning, File: skip.File, Line: skip.Line, Message: "not checked: " + skip.Reason}
	v := Verdict{Skipped: []source.Skip{skip}, Unexcused: !config.Ignores(f)}
	if skip.Broken && v.Unexcused {
		v.Findings, v.Incomplete = []check.Finding{f}, true
	} else {
		v.Untold = v.Skipped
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
	if config.Ignores(f) {
		v.Untold = v.Skipped
	} else {
		v.Findings, v.Incomplete, v.Unexcused = []check.Finding{f}, !isFault, !isFault
	}
	return v
}

// checkEach returns when all releases are checked, or the context ends. done is
// given each verdict, and the error behind an incomplete one, on any goroutine.
// The finding that tells of that error is the verdict's last.
func (q *request) checkEach(ctx context.Context, releases []*source.Release, f *files.State, workers int, done func(i int, v Verdict, err error)) {
	// Releases of one chart follow each other, so a worker seldom parses another.
	order := make([]int, len(releases))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(fmt.Sprint(releases[a].Chart), fmt.Sprint(releases[b].Chart)) })
	inParallel(ctx, len(order), workers, func(n int) {
		r := releases[order[n]]
		if len(releases) > 1 {
			q.progress(fmt.Sprintf("checking %d of %d: %s", n+1, len(releases), r.FullID))
		}
		v, err := q.checkRelease(ctx, r, f)
		v.Findings = inRelease(v.Findings, r)
		done(order[n], v, err)
	})
}

func inRelease(findings []check.Finding, r *source.Release) []check.Finding {
	for i := range findings {
		findings[i].Release, findings[i].Releases = r.ID, []string{r.FullID}
	}
	return findings
}

func (q *request) checkRelease(ctx context.Context, r *source.Release, f *files.State) (v Verdict, err error) {
	err = q.session.engines.use(func(e *engine.Engine) error {
		s, err := q.loadRelease(ctx, r, opening{files: f})
		if err == nil {
			s, err = e.Assume(ctx, s)
		}
		if err == nil && q.asksCluster {
			v, err = q.checkLive(ctx, s, e)
		} else if err == nil {
			v.Findings, err = e.Findings(ctx, s)
		}
		return err
	})
	if err == nil {
		v.Checked = 1
		return v, nil
	}
	config, _ := q.configOf(r) // its fault is the error
	v = unreadable(err, r, config)
	if isMissing(err) {
		v.Findings = append(withoutChart(r, config), v.Findings...)
	}
	return v, err
}

// withoutChart finds what can be found in a release whose chart cannot be had.
func withoutChart(r *source.Release, config check.Config) []check.Finding {
	findings, err := workspace.OwnFaults(r, config)
	if f, isFault := config.FromError(err); isFault && !config.Ignores(f) {
		return []check.Finding{f}
	}
	return findings
}
