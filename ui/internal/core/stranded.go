package core

import (
	"context"

	"helm-tweak/render/check"
	"helm-tweak/render/secret"
	"helm-tweak/ui/internal/core/workspace"
)

// stranded returns a finding on each override that a change of the release's
// chart has left without effect. Either side may be nil.
func stranded(ctx context.Context, before, now *workspace.Snapshot) ([]check.Finding, error) {
	since := ""
	switch change := chartChange(before, now); {
	case change != nil:
		since = change.From
	case before != nil && now != nil && before.Chart.Name() != now.Chart.Name():
		since = before.Chart.Version()
	default:
		return nil, nil
	}
	plan, err := now.PlanFrom(ctx, before.Chart, workspace.UpgradeOptions{Earlier: map[string]*workspace.Snapshot{now.Subject(): before}})
	if err != nil {
		return nil, err
	}
	var findings []check.Finding
	for _, c := range plan.Changes {
		if c.Strands() {
			findings = append(findings, check.Stranded(c.Key, now.Layers, c.Since(since)))
		}
	}
	return findings, nil
}

// addStranded adds those to the verdict on a release whose chart has another version than it had.
func (q *request) addStranded(ctx context.Context, c *changes, p pair, v *Verdict) {
	old, r := p.Before, p.Now
	if v.Checked == 0 || !c.mayHaveNewChart(p) {
		return
	}
	q.progress("looking for what the new chart of " + r.FullID + " strands")
	defer q.progress("")
	var before *workspace.Snapshot
	var lost []check.Finding
	now, err := q.loadRelease(ctx, r, opening{})
	if err == nil {
		before, err = q.loadRelease(ctx, old, c.before)
	}
	if err == nil {
		lost, err = stranded(ctx, before, now)
	}
	if err == nil {
		v.takeStranded(now.Outlook(lost))
		return
	}
	f := check.Stranded(nil, nil, "not checked for what its new chart strands: "+secret.Error(err))
	f.Severity, f.File, f.Line = check.Info, r.File, r.Line
	config, _ := q.configOf(r) // the check has read it
	v.add(config, r, f)
}

func (v *Verdict) takeStranded(o check.Outlook) {
	v.Findings, v.silenced = check.WithStranded(v.Findings, o.Findings), append(v.silenced, o.Silenced...)
}
