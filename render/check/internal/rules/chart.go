package rules

import "helm-tweak/render/check/internal/finding"

var chartRule = Rule{
	ID:  finding.RuleChart,
	Doc: "Helm refuses the chart's own Chart.yaml or schema, or a dependency is missing.",
}
