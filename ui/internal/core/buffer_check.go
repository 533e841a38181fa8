package core

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"helm-tweak/model"
	"helm-tweak/model/source"
	"helm-tweak/render"
	"helm-tweak/render/check"
	"helm-tweak/render/secret"
	"helm-tweak/ui/internal/core/engine"
	"helm-tweak/ui/internal/core/files"
	"helm-tweak/ui/internal/core/workspace"
)

// ErrUnsettled is the error of a check that has to wait for Settle.
var ErrUnsettled = errors.New("the releases of the file have changed")

// checked is the verdict on a release, as some files give it.
type checked struct {
	Verdict
	files *files.State
	// snapshot is nil if the release cannot be read, and result if it has no chart either.
	snapshot *workspace.Snapshot
	result   *render.Result
}

func (c *checked) renders() bool { return c.result != nil && c.result.Failure == nil }

// Check returns what Session.Check finds in the file, for each release that it feeds.
// The result is nil for a file that feeds none.
func (b *Buffer) Check(ctx context.Context) ([]Problem, error) {
	f, err := b.feed(ctx)
	if err != nil {
		return nil, err
	}
	if len(b.Text) > model.MaxFileSize && len(f.members) > 0 {
		_, err := model.ParseDocument(b.Path, b.Text)
		return []Problem{{Finding: unreadable(err, nil, check.Config{}).Findings[0], Range: model.LineRange("", model.Position{Line: 1})}}, nil
	}
	verdicts, errs, state := make([]*checked, len(f.members)), make([]error, len(f.members)), b.filesWith(f, b.Text)
	inParallel(ctx, len(f.members), mostWorkers, func(i int) {
		defer func() {
			if r := recover(); r != nil {
				errs[i] = fmt.Errorf("internal error: %v", r)
			}
		}()
		verdicts[i], errs[i] = b.check(ctx, i, f.members[i], state)
	})
	if err := errors.Join(append(errs, ctx.Err())...); err != nil {
		return nil, err
	}
	findings, err := b.conclude(f, verdicts)
	if err != nil {
		return nil, err
	}
	return b.problems(f, verdicts, findings), nil
}

// skips returns those that stand in the file, those that a line of it breaks,
// and others that fail and so keep it from a release. Each has its line in this file.
func (f *feed) skips() (skips []source.Skip) {
	told := map[int]bool{}
	if syntax, ok := errors.AsType[*model.SyntaxError](f.catalog.Unreadable[f.name]); ok {
		told[syntax.Line] = true
	}
	unreadable := slices.DeleteFunc(slices.Clone(f.broken), func(skip source.Skip) bool {
		return skip.File == f.name || f.catalog.Unreadable[skip.File] == nil || slices.Contains(f.catalog.Skipped, skip) || len(f.members) > 0
	})
	for _, skip := range slices.Concat(f.catalog.Skipped, unreadable) {
		isOwn := skip.File == f.name
		switch {
		case skip.Cause.File == f.name && (isOwn || f.holdsValues):
			skip.File, skip.Line = f.name, skip.Cause.Line
		case isOwn:
			skips = append(skips, skip)
			continue
		case skip.Broken && f.holdsValues && slices.Contains(f.broken, skip):
			reason := skip.Error()
			if slices.Contains(unreadable, skip) {
				reason = secret.Error(f.catalog.Unreadable[skip.File])
			}
			skip.File, skip.Line, skip.Reason = f.name, 0, reason
		default:
			continue
		}
		if !told[skip.Line] {
			told[skip.Line], skips = true, append(skips, skip)
		}
	}
	return skips
}

// conclude does for one file what a check does once it has the verdict on each release.
func (b *Buffer) conclude(f *feed, verdicts []*checked) ([]check.Finding, error) {
	q := b.request
	config, _ := q.config(b.Path) // each release reports its fault
	found := Found{Skipped: f.skips()}
	found.unreadable(f.catalog.Unreadable[f.name])
	parts, covered := q.notChecked(found, nil, config), len(f.catalog.SkipsReading(f.name)) == 0
	if len(parts)+len(verdicts) == 0 {
		return nil, nil
	}
	for _, c := range verdicts {
		parts, covered = append(parts, c.Verdict), covered && c.renders()
	}
	if len(verdicts) > 0 {
		parts = append(parts, q.idleIgnores(check.IgnoresIn(f.name, b.Text), parts, func(check.Ignore) bool { return covered }))
	}
	v, err := q.conclude(parts, coverage{}, CheckOptions{})
	for _, part := range parts {
		for _, skip := range part.quiet { // which check lists after its findings
			skip.Severity = check.Info
			v.Findings = append(v.Findings, skip)
		}
	}
	return v.Findings, err
}

func (b *Buffer) check(ctx context.Context, i int, m *member, f *files.State) (*checked, error) {
	if known := m.checked.Load(); known != nil && known.files == f {
		return known, nil
	}
	c, r := &checked{files: f}, m.release
	s, err := b.open(ctx, m, f)
	if err == nil && s.Declared.Chart != r.Chart {
		err = errOtherChart
	}
	if why := m.missing.Load(); err == nil && why != nil {
		c.snapshot, r, err = s, s.Declared, *why
	} else if err == nil {
		c.snapshot = s
		err = b.buffers.withEngine(ctx, i, func(e *engine.Engine) (err error) {
			if s, err = e.Assume(ctx, s); err != nil {
				return err
			}
			audit, err := e.Audit(ctx, s)
			if err == nil {
				c.Findings, c.silenced = audit.Findings, audit.Silenced
				c.snapshot, c.result = s, audit.Result
			}
			return err
		})
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		if c.Verdict, err = b.uncheckable(r, err); err != nil {
			return nil, err
		}
	}
	c.inRelease(r)
	m.checked.Store(c)
	return c, nil
}

// uncheckable returns the verdict on a release that an error keeps from being checked.
func (b *Buffer) uncheckable(r *source.Release, err error) (Verdict, error) {
	config, _ := b.request.configOf(r) // its fault is the error
	_, isFault := config.FromError(err)
	_, isSkip := errors.AsType[source.Skip](err)
	if !isFault && (isSkip || errors.Is(err, source.ErrGone) || errors.Is(err, errOtherChart)) {
		// A build that fails has lost the release, and only the file says why.
		if syntax := b.syntaxError(b.Text); syntax != nil {
			err = syntax
		} else if listed, _ := b.listing.files().Read(b.Path); string(listed) != string(b.Text) {
			return Verdict{}, ErrUnsettled
		}
	}
	v := unreadable(err, r, config)
	if fault, ok := secret.FaultOf(err); ok && len(v.Findings) > 0 && !v.Findings[0].Unchecked && v.Findings[0].Rule == check.RuleSyntax {
		fault.Text = b.TextOf(fault.File) // whether its line holds a secret
		v.Findings[0].Message = fault.Hidden()
	}
	if isMissing(err) {
		v.addOwnFaults(config, r)
	}
	return v, nil
}
