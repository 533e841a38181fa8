package rules

import "helm-tweak/render/check/internal/finding"

// It takes two charts, so its findings come from package migrate.
var strandedRule = Rule{
	ID:  finding.RuleStranded,
	Doc: "With `--changed`: an override worked in the chart's earlier version, and does not in this one.",
}
