package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"helm-tweak/model/source"
	"helm-tweak/render/check"
)

// A Run is what a check found, and what it covered.
type Run struct {
	Findings []check.Finding `json:"findings"`
	Checked  int             `json:"checked"`
	// Skipped is nil for a chart, which is checked or else an error.
	Skipped []source.Skip `json:"skipped"`
}

// Tally is the last line of a run over releases.
func (r Run) Tally() string { return fmt.Sprintf("checked %d, skipped %d", r.Checked, len(r.Skipped)) }

// untold returns the skips that no finding tells of.
func (r Run) untold() []source.Skip {
	return slices.DeleteFunc(slices.Clone(r.Skipped), func(s source.Skip) bool {
		return slices.ContainsFunc(r.Findings, func(f check.Finding) bool {
			return f.File == s.File && f.Line == s.Line && strings.HasSuffix(f.Message, s.Reason)
		})
	})
}

// withSkips returns the findings, and a note for each skip, for formats that have no other place for one.
func (r Run) withSkips() []check.Finding {
	findings := slices.Clip(r.Findings)
	for _, s := range r.untold() {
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
