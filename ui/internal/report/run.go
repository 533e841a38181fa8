package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"helm-tweak/render/check"
	"helm-tweak/ui/internal/core"
)

// Tally is the last line of a check of releases.
func Tally(v core.Verdict) string {
	return fmt.Sprintf("checked %d, skipped %d", v.Checked, len(v.Skipped))
}

// withSkips returns the findings, and a note for each skip, for formats that have no other place for one.
func withSkips(r core.Verdict) []check.Finding {
	findings := slices.Clip(r.Findings)
	for _, s := range r.Untold {
		findings = append(findings, check.Finding{Rule: check.RuleRelease, Severity: check.Info, File: s.File, Line: s.Line, Message: "skipped: " + s.Reason})
	}
	return findings
}

// reached names the releases that a finding is in.
func reached(f check.Finding) string {
	const most = 10
	if len(f.Releases) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(f.Releases[:most], ", "), len(f.Releases)-most)
	}
	return cmp.Or(strings.Join(f.Releases, ", "), f.Release)
}
