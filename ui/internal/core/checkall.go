package core

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync/atomic"

	"helm-tweak/model/source"
	"helm-tweak/render"
	"helm-tweak/render/check"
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
	defer q.progress("")
	if o.Against == "" {
		f, err := q.find(ctx, false)
		if err != nil {
			return Verdict{}, err
		}
		return q.checkFound(ctx, f, nil, o)
	}
	changed, err := q.changed(ctx, o.Against)
	if err != nil {
		return Verdict{}, err
	}
	v, err := q.checkFound(ctx, changed.Found, changed, o)
	v.Hint = movedOn(q.path(), o.Against)
	return v, err
}

// checkFound checks what a search has found. With changes, it reports only what those bring.
func (q *request) checkFound(ctx context.Context, f Found, changed *changes, o CheckOptions) (Verdict, error) {
	config, err := q.config(q.path())
	if err != nil {
		return Verdict{}, err
	}
	if len(f.Releases) > 1 || changed != nil {
		q = q.withClaims(nil) // they are worked out once all have been rendered
		q.changes = changed
	}
	verdicts, errs := make([]Verdict, len(f.Releases)), make([]error, len(f.Releases))
	q.checkEach(ctx, f.Releases, q.files, mostWorkers, func(i int, v Verdict, err error) { verdicts[i], errs[i] = v, err })
	if len(verdicts) == 1 && len(f.Broken)+len(f.Skipped) == 0 && verdicts[0].Incomplete && errs[0] != nil && len(verdicts[0].Findings) == 1 && changed == nil {
		return Verdict{}, placed(f.Releases[0], errs[0])
	}
	var fixed Outcome
	if o.Fix && ctx.Err() == nil {
		if fixed, err = q.fixReleases(ctx, f.Releases, verdicts, o.WriteOptions); err != nil {
			return Verdict{}, err
		}
		q.files = fixed.Files
	}
	parts, covered := q.notChecked(f, changed, config), coverage{}
	isWanted := func(string) bool { return true }
	if changed == nil {
		q.checkShared(ctx, f.Releases, verdicts, sharedIn(f.Releases, verdicts))
		parts, covered = append(parts, q.unusedEnvironments(config)), q.coverageOf(f.Releases, verdicts)
	} else {
		q.onlyBrought(ctx, changed, verdicts)
		parts, isWanted = append(parts, q.removals(ctx, changed)...), changed.hasFile
		covered.unchanged = func(file string) []Verdict { return q.checkUnchanged(ctx, changed, file) }
	}
	if ctx.Err() != nil {
		return Verdict{}, ctx.Err()
	}
	for i, r := range f.Releases {
		verdicts[i].inRelease(r)
	}
	parts = append(parts, verdicts...)
	v, err := q.conclude(append(parts, q.idleIgnores(q.ignoresOf(f.Releases, isWanted), parts, covered.ignore)), covered, o)
	v.Fixed, v.Skipped = fixed, append([]source.Skip{}, v.Skipped...)
	return v, err
}

// notChecked returns the verdicts on what cannot be read or evaluated. What a change leaves as it was does not count against it.
func (q *request) notChecked(f Found, changed *changes, config check.Config) (parts []Verdict) {
	for _, err := range f.Broken {
		v := unreadable(err, nil, config)
		if changed != nil && changed.wasBroken(err) {
			v.existing, v.Findings = v.Findings, nil
			v.settle()
		}
		parts = append(parts, v)
	}
	for _, skip := range f.Skipped {
		v := skipped(skip, config)
		if changed != nil && changed.leaves(skip) {
			v.quiet, v.isAside = nil, !changed.hasFile(skip.File)
			v.settle()
		}
		parts = append(parts, v)
	}
	return parts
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
			if repository.Holds(path, e.File) {
				v.add(config, nil, f)
			}
		}
	}
	return v
}

// skipped is the verdict on what cannot be evaluated. It is a finding too if its own tool would fail.
func skipped(skip source.Skip, config check.Config) Verdict {
	if !config.ShowSecrets {
		skip.Reason = secret.Error(errors.New(skip.Reason))
	}
	f := check.Finding{Rule: check.RuleRelease, Severity: check.Warning, File: skip.File, Line: skip.Line, Message: "not checked: " + skip.Reason, Unchecked: true}
	v := Verdict{Skipped: []source.Skip{skip}}
	if v.add(config, nil, f); !skip.Broken {
		v.Findings, v.quiet = nil, v.Findings
		v.settle()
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
		f = check.Finding{Rule: check.RuleRelease, Severity: check.Warning, Message: "not checked: " + reason, Unchecked: true}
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
	v.isFault = isFault
	v.add(config, r, f)
	return v
}

// checkEach returns when all releases are checked, or the context ends. done is
// given each verdict, and the error behind an incomplete one, on any goroutine.
// The finding that tells of that error is the verdict's last.
func (q *request) checkEach(ctx context.Context, releases []*source.Release, f *files.State, workers int, done func(i int, v Verdict, err error)) {
	runs := alikeRuns(releases)
	var begun atomic.Int64
	inParallel(ctx, len(runs), workers, func(n int) {
		for _, i := range runs[n] {
			r := releases[i]
			if ctx.Err() != nil {
				return
			} else if len(releases) > 1 {
				q.progress(fmt.Sprintf("checking %d of %d: %s", begun.Add(1), len(releases), r.FullID))
			}
			v, err := q.checkRelease(ctx, r, f)
			v.inRelease(r)
			done(i, v, err)
		}
	})
}

// alikeRuns cuts the indexes of releases into runs, each for one worker. Those of a chart
// follow each other, so a worker seldom parses another. Those of one name stay
// together, since most of their documents are the same.
func alikeRuns(releases []*source.Release) (runs [][]int) {
	order, keys := make([]int, len(releases)), make([]string, len(releases))
	for i, r := range releases {
		order[i], keys[i] = i, fmt.Sprintln(r.Chart, r.Name)
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(keys[a], keys[b]) })
	longest := 1 + len(releases)/(4*runtime.GOMAXPROCS(0)) // so that no core waits long for the last
	for n, i := range order {
		if n == 0 || keys[i] != keys[order[n-1]] || len(runs[len(runs)-1]) == longest {
			runs = append(runs, nil)
		}
		runs[len(runs)-1] = append(runs[len(runs)-1], i)
	}
	return runs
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
			v, err = audit(ctx, s, e)
		}
		return err
	})
	if err == nil {
		return v, nil
	}
	config, _ := q.configOf(r) // its fault is the error
	v = unreadable(err, r, config)
	if isMissing(err) {
		v.addOwnFaults(config, r)
	}
	return v, err
}

// addOwnFaults puts first what can be found in a release whose chart cannot be had.
func (v *Verdict) addOwnFaults(config check.Config, r *source.Release) {
	findings, err := workspace.OwnFaults(r, config)
	if f, isFault := config.FromError(err); isFault {
		findings = []check.Finding{f}
	}
	told := v.Findings
	v.Findings = nil
	v.add(config, r, findings...)
	v.Findings = append(v.Findings, told...)
	v.settle()
}
