package rules

import "helm-tweak/render/check/internal/finding"

var annotationRule = Rule{
	ID:  finding.RuleAnnotation,
	Doc: "An annotation key is malformed, or an object's annotations are too large.",
	Fix: fixSuggested,
}
