package rules

import "helm-tweak/render/check/internal/finding"

var documentRule = Rule{
	ID:  finding.RuleDocument,
	Doc: "A rendered document has content, but no apiVersion, kind or name.",
}
