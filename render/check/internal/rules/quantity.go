package rules

import "helm-tweak/render/check/internal/finding"

var quantityRule = Rule{
	ID:  finding.RuleQuantity,
	Doc: "A quantity is malformed or has an unlikely unit, or a request is above its limit.",
	Fix: fixSuggested,
}
