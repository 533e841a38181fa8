package check

import (
	"fmt"
	"slices"

	"helm-tweak/model"
	"helm-tweak/render/check/internal/finding"
)

// Divided grades the findings of a release that one version of Helm refuses and
// the other renders, while it is not known which will be used. Ours are under
// the version in use. What only one of them calls an error becomes a warning.
func Divided(inUse model.Helm, ours, theirs []Finding) []Finding {
	has := func(findings []Finding, f Finding) bool {
		return slices.ContainsFunc(findings, func(g Finding) bool {
			return g.Severity == Error && g.Rule == f.Rule && g.Key.Equal(f.Key) && (len(f.Key) > 0 || g.Message == f.Message)
		})
	}
	var all []Finding
	for _, f := range ours {
		if f.Severity == Error && !has(theirs, f) {
			f = OnlyUnder(inUse, f)
		}
		all = append(all, f)
	}
	for _, f := range theirs {
		if f.Severity == Error && !has(ours, f) {
			f.Fixes, f.Targets = nil, nil // they belong to the other render
			all = append(all, OnlyUnder(inUse.Other(), f))
		}
	}
	slices.SortStableFunc(all, finding.Compare)
	return all
}

// OnlyUnder makes a warning of an error that just one version of Helm meets.
func OnlyUnder(v model.Helm, f Finding) Finding {
	f.Severity, f.Message = Warning, fmt.Sprintf("only under %s: %s", v, f.Message)
	return f
}
