// Package check finds mistakes in a release's values: what Helm or a strictly
// validating API server would refuse, and what both accept but nobody meant.
// It checks the rendered objects, finds the values key behind each fault, and
// confirms that key by rendering again without it.
package check

import (
	"helm-tweak/render/check/internal/finding"
	"helm-tweak/render/check/internal/rules"
)

type (
	// A Finding is one mistake, however many objects it reaches. Secret values
	// are already masked in its texts.
	Finding = finding.Finding
	// A Target is a place in the rendered output that a finding reaches.
	Target = finding.Target
	// A Fix removes its finding. Its Apply method writes it to a model.Stack.
	Fix = finding.Fix
	// A Place is a line of a file.
	Place = finding.Place
	// Severity says how sure and how grave a finding is.
	Severity = finding.Severity
)

// The severities.
const (
	Error   = finding.Error   // Helm or the API server refuses it
	Warning = finding.Warning // both accept it, and it is almost surely not meant
	Info    = finding.Info    // worth showing; never affects the exit status
)

// Worst returns the gravest severity among the findings, or "" for none.
func Worst(findings []Finding) Severity { return finding.Worst(findings) }

// Compare orders findings by severity, gravest first.
func Compare(a, b Finding) int { return finding.Compare(a, b) }

// RuleInfo describes one rule.
type RuleInfo struct {
	ID  string
	Doc string // one sentence
}

// Rules lists every rule.
func Rules() []RuleInfo {
	var infos []RuleInfo
	for _, r := range rules.All(rules.Settings{}) {
		infos = append(infos, RuleInfo{r.ID, r.Doc})
	}
	return infos
}
