package core

import (
	"context"
	"fmt"
	"slices"

	"helm-tweak/model/source"
	"helm-tweak/render/check"
	"helm-tweak/render/secret"
	"helm-tweak/ui/internal/core/workspace"
)

// stranded returns a finding on each override that a change of the release's
// chart has left without effect. Either side may be nil.
func stranded(ctx context.Context, before, now *workspace.Snapshot, config check.Config) ([]check.Finding, error) {
	since := ""
	switch change := chartChange(before, now); {
	case change != nil:
		since = change.From
	case before != nil && now != nil && before.Chart.Name() != now.Chart.Name():
		since = before.Chart.Version()
	default:
		return nil, nil
	}
	plan, err := now.PlanFrom(ctx, before.Chart, nil)
	if err != nil {
		return nil, err
	}
	var findings []check.Finding
	for _, c := range plan.Changes {
		if f := check.Stranded(c.Key, now.Layers, c.Since(since)); c.Strands() && !config.Ignores(f) {
			findings = append(findings, f)
		}
	}
	return findings, nil
}

// withStranded adds those to the findings of a release whose chart has another version than it had.
func (q *request) withStranded(ctx context.Context, c *changes, r *source.Release, findings []check.Finding) []check.Finding {
	old := c.Pairs[slices.IndexFunc(c.Pairs, func(p pair) bool { return p.Now == r })].Before
	if old == nil || fmt.Sprint(old.ChartName()) == fmt.Sprint(r.ChartName()) && old.Chart == r.Chart && !c.before.at.changesChartOf(r) {
		return findings
	}
	q.progress("looking for what the new chart of " + r.FullID + " strands")
	defer q.progress("")
	var before *workspace.Snapshot
	var lost []check.Finding
	config, _ := q.configOf(r) // the check has read it
	now, err := q.loadRelease(ctx, r, opening{})
	if err == nil {
		before, err = q.loadRelease(ctx, old, c.before)
	}
	if err == nil {
		lost, err = stranded(ctx, before, now, config)
	}
	if err != nil {
		f := check.Stranded(nil, nil, "not checked for what its new chart strands: "+secret.Error(err))
		f.Severity, f.File, f.Line = check.Info, r.File, r.Line
		lost = slices.DeleteFunc([]check.Finding{f}, config.Ignores)
	}
	return check.WithStranded(findings, inRelease(lost, r))
}
