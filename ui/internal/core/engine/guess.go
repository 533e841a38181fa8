package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/check"
	"helm-tweak/render/trial"
	"helm-tweak/ui/internal/core/workspace"
)

// underBoth completes the findings of a snapshot whose version of Helm is a
// guess. What only one version refuses becomes a warning that names it.
func (e *Engine) underBoth(ctx context.Context, s *workspace.Snapshot, rendered *render.Result, found []check.Finding) ([]check.Finding, error) {
	ours := check.Outcome{Findings: found, Failed: rendered.Failure != nil}
	isEndless := ours.Failed && rendered.Failure.Kind == render.FailureLimit // the limit is this program's, and would be spent again
	if isEndless || !ours.Failed && !s.Chart.MayDifferByHelm(s.User) && !s.Layers.MayDifferByHelm() {
		return ours.Findings, nil
	}
	v := s.Helm.Version.Other()
	theirs, err := workspace.WithHelm(s, v)
	if err != nil {
		return e.withUnreadable(ours, v, err), nil
	}
	theirs.Helm.Guess = true // so that server-side apply is judged alike on both sides
	other, err := e.second(theirs)
	if err != nil {
		return nil, err
	}
	if !ours.Failed && !s.Layers.MayDifferByHelm() && other.rendersAlike(ctx, theirs, rendered) {
		return ours.Findings, nil
	}
	result, err := other.Render(ctx, theirs)
	if err == nil && result.Failure != nil && !ours.Failed {
		result, err = other.Confirm(ctx, theirs)
	}
	if err != nil || ours.Failed && result.Failure != nil {
		return ours.Findings, err
	}
	findings, err := other.checkerOf(theirs).Check(ctx, theirs.Stack().WithTarget(), result)
	findings = check.JoinOutcomes(s.Helm.Version, ours, check.Outcome{Findings: findings, Failed: result.Failure != nil})
	if !ours.Failed && result.Failure == nil && !trial.Same(rendered, result) {
		f := check.Finding{Rule: check.RuleRelease, Severity: check.Info, File: s.Home, Message: fmt.Sprintf(
			"%s renders this differently, and %s is a guess; --helm names the version, and diff --against-helm shows the difference", v, s.Helm.Version)}
		if s.Declared != nil {
			f.Line = s.Declared.Line
		}
		findings = append(findings, f)
	}
	return findings, err
}

// second returns the engine for trying another guess, so that this one's renderer stays as it is.
func (e *Engine) second(s *workspace.Snapshot) (*Engine, error) {
	if e.other.Load() == nil {
		other := &Engine{given: e.given, owner: e}
		if err := other.follow(s); err != nil {
			return nil, err
		}
		e.other.Store(other)
	}
	other := e.other.Load()
	other.Configure(e.given)
	return other, nil
}

// rendersAlike reports whether a snapshot gives the documents of a result, before
// Flux's post-rendering. That and a check cost several renders, and can then be spared.
func (e *Engine) rendersAlike(ctx context.Context, s *workspace.Snapshot, ours *render.Result) bool {
	bare := *s
	bare.Options.Kustomize = nil
	theirs, err := e.Render(ctx, &bare)
	if s.Options.Kustomize != nil {
		ours = ours.BeforePostRender()
	}
	return err == nil && trial.Same(theirs, ours)
}

// withUnreadable adds why a version cannot read the chart or a flag. The rule
// on syntax has said that of a values file.
func (e *Engine) withUnreadable(ours check.Outcome, v model.Helm, err error) []check.Finding {
	f, isFault := e.config.FromError(err)
	if !isFault {
		f = check.Finding{Rule: check.RuleSyntax, Severity: check.Error, Message: err.Error()}
	}
	_, inValues := errors.AsType[*model.SyntaxError](err)
	told := inValues && slices.ContainsFunc(ours.Findings, func(g check.Finding) bool { return g.Rule == f.Rule && g.File == f.File })
	if told {
		return ours.Findings
	}
	return check.JoinOutcomes(v.Other(), ours, check.Outcome{Findings: []check.Finding{f}, Failed: true})
}
