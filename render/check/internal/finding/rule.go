package finding

import "helm-tweak/render/internal/kube"

// The ids of the rules. Users' scripts and settings name them.
const (
	RuleAnnotation   = kube.RuleAnnotation
	RuleChart        = "chart"
	RuleDocument     = kube.RuleDocument
	RuleDuplicateKey = "duplicate-key"
	RuleEmbedded     = "embedded"
	RuleField        = kube.RuleField
	RuleLabel        = kube.RuleLabel
	RuleName         = kube.RuleName
	RulePlaceholder  = "placeholder"
	RuleQuantity     = kube.RuleQuantity
	RuleQuoting      = "quoting"
	RuleReference    = kube.RuleReference
	RuleRelease      = "release"
	RuleSchema       = "schema"
	RuleSplitKey     = "split-key"
	RuleStranded     = "stranded"
	RuleSyntax       = "syntax"
	RuleTemplate     = "template"
	RuleType         = kube.RuleType
	RuleUnusedKey    = "unused-key"
)
