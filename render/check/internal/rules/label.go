package rules

import "helm-tweak/render/check/internal/finding"

var labelRule = Rule{
	ID:  finding.RuleLabel,
	Doc: "A label or selector has a malformed or over-long key or value.",
	Fix: fixSuggested,
}
