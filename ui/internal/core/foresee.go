package core

import (
	"context"
	"errors"

	"helm-tweak/model/source"
	"helm-tweak/render"
	"helm-tweak/render/check"
	"helm-tweak/render/secret"
	"helm-tweak/render/upgrade"
	"helm-tweak/ui/internal/core/engine"
	"helm-tweak/ui/internal/core/git"
	"helm-tweak/ui/internal/core/workspace"
)

// This file has what an upgrade from a git revision would be refused for, or destroy.

// addHazards adds that to the verdict on a release that differs from the revision.
// Its cluster's word comes first: git then adds only the losses that the cluster cannot show.
func (q *request) addHazards(ctx context.Context, c *changes, p pair, v *Verdict) {
	if p.Before == nil || v.Checked == 0 || v.live != nil && v.live.KnowsEarlier && p.Now.Replaces(p.Before) == "" {
		return
	}
	var outlook check.Outlook
	err := q.session.engines.use(func(e *engine.Engine) error {
		before, now, err := q.openPair(ctx, c, p, e)
		if err == nil {
			outlook, err = e.Foresee(ctx, before, now)
		}
		return err
	})
	if err != nil {
		outlook = q.notForeseen(p.Now, err)
	} else if v.live != nil {
		outlook = outlook.Losses(v.Findings)
	}
	v.take(outlook)
}

// addReplacement adds the warning on a release that is uninstalled for the way that it is declared now.
func (q *request) addReplacement(p pair, v *Verdict) {
	if why := p.Now.Replaces(p.Before); why != "" {
		config, _ := q.configOf(p.Now) // the check has read it
		v.add(config, p.Now, check.Finding{Rule: upgrade.RuleUpgrade, Severity: check.Warning, File: p.Now.File, Line: p.Now.Line, Message: why})
	}
}

func (q *request) notForeseen(r *source.Release, err error) check.Outlook {
	config, _ := q.configOf(r) // the check has read it
	return config.NotForeseen(r, check.Info, secret.Error(err))
}

// removals are the verdicts on the releases that the revision has and the working tree lacks.
func (q *request) removals(ctx context.Context, c *changes) (verdicts []Verdict) {
	for _, p := range c.Pairs {
		if p.Now != nil || p.Before.Undeployed {
			continue
		}
		var v Verdict
		if f, isSlip := q.slipIn(p.Before); isSlip {
			config, _ := q.configOf(p.Before) // the check has read it
			v.add(config, p.Before, f)
		}
		err := q.session.engines.use(func(e *engine.Engine) error {
			before, _, err := q.openPair(ctx, c, p, e)
			var result *render.Result
			if err == nil {
				result, err = e.Render(ctx, before)
			}
			if err != nil {
				return err
			}
			var findings []check.Finding
			for _, h := range upgrade.Compare(before.Side(result), upgrade.Side{}, before.Method()) {
				findings = append(findings, check.FromHazard(h, p.Before.File))
			}
			v.take(before.Outlook(findings))
			return nil
		})
		if err != nil {
			v.take(q.notForeseen(p.Before, err))
		}
		v.inRelease(p.Before)
		verdicts = append(verdicts, v)
	}
	return verdicts
}

// Foresee returns what an upgrade from HEAD to a snapshot would be refused for, or destroy.
func (e *Editing) Foresee(ctx context.Context, s *workspace.Snapshot) (outlook check.Outlook, err error) {
	if !s.HasChart() {
		return outlook, nil
	}
	before, err := e.AtRevision(s, "HEAD")
	switch {
	case errors.Is(err, git.ErrNoRepository), errors.Is(err, git.ErrNoRevision), before == nil && err == nil: // nothing shows that it is installed
		return outlook, nil
	case err != nil:
		return s.NotForeseen(check.Info, secret.Error(err)), nil
	case before.RendersAs(s):
		return outlook, nil
	}
	err = e.opened.session.engines.use(func(with *engine.Engine) (err error) {
		outlook, err = with.Foresee(ctx, before, s)
		return err
	})
	return outlook, err
}
