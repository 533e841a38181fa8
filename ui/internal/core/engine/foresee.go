package engine

import (
	"context"

	"helm-tweak/render"
	"helm-tweak/render/check"
	"helm-tweak/render/upgrade"
	"helm-tweak/ui/internal/core/workspace"
)

// Foresee returns what upgrading from an earlier version of a release would be refused for, or destroy.
func (e *Engine) Foresee(ctx context.Context, before, now *workspace.Snapshot) (check.Outlook, error) {
	old, err := e.renderAssuming(ctx, before)
	if err != nil {
		return check.Outlook{}, err
	}
	result, err := e.Render(ctx, now)
	switch {
	case err != nil || result.Failure != nil: // which is a finding by itself
		return check.Outlook{}, err
	case old.Failure != nil:
		return now.NotForeseen(check.Info, "the earlier version does not render"), nil
	}
	judge := func(_ context.Context, result *render.Result) ([]upgrade.Hazard, error) {
		return upgrade.Compare(before.Side(old), now.SideAfter(before, result), now.Method()), nil
	}
	hazards, _ := judge(ctx, result)
	return e.explain(ctx, now, result, check.Upgrade{User: before.User, Defaults: before.Defaults(), Hazards: hazards, Judge: judge})
}

// explain puts the hazards of the snapshot that was rendered last on their keys.
func (e *Engine) explain(ctx context.Context, s *workspace.Snapshot, result *render.Result, u check.Upgrade) (check.Outlook, error) {
	if len(u.Hazards) == 0 {
		return check.Outlook{}, nil
	}
	findings, err := e.checkerOf(s).Foresee(ctx, s.Stack().WithTarget(), result, u)
	if r := s.Declared; r != nil {
		findings = e.config.ForRelease(findings, result, r, s.Layers, nil)
		for i, f := range findings {
			if f.File == "" {
				findings[i].File, findings[i].Line = r.File, r.Line
			}
		}
	}
	return s.Outlook(findings), err
}
