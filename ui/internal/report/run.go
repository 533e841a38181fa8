package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"helm-tweak/model/source"
	"helm-tweak/render/check"
	"helm-tweak/ui/internal/core"
	"helm-tweak/ui/internal/display"
)

// Tally is the last line of a check of releases.
func Tally(v core.Verdict) string {
	return fmt.Sprintf("checked %d, skipped %d", v.Checked, len(v.Skipped))
}

// Silenced says what a check has left out of its report, or is empty.
func Silenced(v core.Verdict) string {
	var parts, sentences []string
	if n := v.Ignored - v.Baseline.Accepted; n > 0 {
		parts = append(parts, fmt.Sprint(n, " ignored"))
	}
	if v.Baseline.Accepted > 0 && !v.Baseline.Written {
		parts = append(parts, fmt.Sprint(v.Baseline.Accepted, " in the baseline"))
	}
	if v.Existing > 0 {
		parts = append(parts, fmt.Sprint(v.Existing, " from before the change"))
	}
	if parts != nil {
		sentences = append(sentences, "Not shown: "+strings.Join(parts, ", ")+".")
	}
	switch b := v.Baseline; {
	case b.Written && b.Stale > 0:
		sentences = append(sentences, fmt.Sprintf("Accepted %s in %s, and dropped %d that are gone.", display.Count(b.Accepted, "finding"), b.File, b.Stale))
	case b.Written:
		sentences = append(sentences, fmt.Sprintf("Accepted %s in %s.", display.Count(b.Accepted, "finding"), b.File))
	case b.Stale > 0:
		sentences = append(sentences, fmt.Sprintf("Gone since the baseline: %d; --write-baseline drops those, so that they cannot come back.", b.Stale))
	}
	return strings.Join(sentences, " ")
}

// A skipGroup is the places that are skipped for one reason.
type skipGroup struct {
	reason string
	places []string
}

func skipsByReason(skips []source.Skip) (groups []*skipGroup) {
	known := map[string]*skipGroup{}
	for _, s := range skips {
		if known[s.Reason] == nil {
			known[s.Reason] = &skipGroup{reason: s.Reason}
			groups = append(groups, known[s.Reason])
		}
		if g, place := known[s.Reason], fmt.Sprint(s.File, ":", s.Line); !slices.Contains(g.places, place) {
			g.places = append(g.places, place)
		}
	}
	return groups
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
