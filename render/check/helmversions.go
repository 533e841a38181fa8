package check

import (
	"fmt"
	"slices"

	"helm-tweak/model"
	"helm-tweak/render/check/internal/finding"
)

// An Outcome is what one version of Helm makes of a release.
type Outcome struct {
	Findings []Finding
	Failed   bool // it does not render, so nothing is known of its objects
}

// Has reports whether the outcome holds a finding like one of the other version's.
func (o Outcome) Has(f Finding) bool {
	return slices.ContainsFunc(o.Findings, func(g Finding) bool {
		return g.Severity == f.Severity && g.Rule == f.Rule && (len(f.Key) > 0 && g.Key.Equal(f.Key) || g.Message == f.Message || (f.Untraced || g.Untraced) && shareTarget(f, g))
	})
}

func shareTarget(f, g Finding) bool {
	return slices.ContainsFunc(f.Targets, func(a Target) bool {
		return slices.ContainsFunc(g.Targets, func(b Target) bool { return a.Kind == b.Kind && a.Name == b.Name && a.Field == b.Field })
	})
}

// JoinOutcomes joins the findings under both versions of Helm, while it is not known
// which will be used. An error becomes a warning that names its version if the
// other one renders the release without it. Ours are under the version in use.
func JoinOutcomes(inUse model.Helm, ours, theirs Outcome) []Finding {
	var all []Finding
	for _, f := range ours.Findings {
		if f.Severity == Error && !theirs.Failed && !theirs.Has(f) {
			f = onlyWithHelm(inUse, f)
		}
		all = append(all, f)
	}
	for _, f := range theirs.Findings {
		f.Fixes, f.Targets = nil, nil // they belong to the other render
		switch {
		case ours.Has(f):
		case ours.Failed:
			all = append(all, f)
		case f.Severity == Error:
			all = append(all, onlyWithHelm(inUse.Other(), f))
		}
	}
	slices.SortStableFunc(all, finding.Compare)
	return all
}

// Unless returns the findings of a render that failed for want of something which is
// not known here, given those of a render that had it. The errors that are
// gone become warnings, and what the failure hid is added.
func Unless(condition string, ours []Finding, theirs Outcome) []Finding {
	var all []Finding
	for _, f := range ours {
		if f.Severity == Error && !theirs.Has(f) {
			f.Severity, f.Fixes, f.Message = Warning, nil, fmt.Sprintf("unless %s: %s", condition, f.Message)
		}
		all = append(all, f)
	}
	for _, f := range theirs.Findings {
		if f.Fixes, f.Targets = nil, nil; !(Outcome{Findings: ours}).Has(f) {
			all = append(all, f)
		}
	}
	slices.SortStableFunc(all, finding.Compare)
	return all
}

func onlyWithHelm(v model.Helm, f Finding) Finding {
	f.Severity, f.Message = Warning, fmt.Sprintf("only under %s: %s", v, f.Message)
	return f
}
