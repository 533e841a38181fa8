package rules

import "helm-tweak/render/check/internal/finding"

// Only a whole run shows that an ignore matches nothing, so its findings come from the command.
var ignoreRule = Rule{
	ID:  finding.RuleIgnore,
	Doc: "An ignore in a comment or in the settings matches nothing.",
}
