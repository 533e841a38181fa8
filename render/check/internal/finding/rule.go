package finding

import "helm-tweak/render/internal/kube"

// The ids of the rules. Users' scripts and settings name them.
const (
	RuleAnnotation   = kube.RuleAnnotation
	RuleChart        = "chart"
	RuleConflict     = "conflict"
	RuleDocument     = kube.RuleDocument
	RuleDuplicateKey = "duplicate-key"
	RuleEmbedded     = "embedded"
	RuleField        = kube.RuleField
	RuleIgnore       = "ignore"
	RuleImage        = "image"
	RuleLabel        = kube.RuleLabel
	RuleName         = kube.RuleName
	RuleNoEffect     = "no-effect"
	RuleNotes        = "notes"
	RulePlaceholder  = "placeholder"
	RulePodSecurity  = "pod-security"
	RuleQuantity     = kube.RuleQuantity
	RuleQuoting      = "quoting"
	RuleReference    = kube.RuleReference
	RuleRelease      = "release"
	RuleSchema       = "schema"
	RuleSecret       = "secret"
	RuleSetFlag      = "set-flag"
	RuleSplitKey     = "split-key"
	RuleStranded     = "stranded"
	RuleSyntax       = "syntax"
	RuleTemplate     = "template"
	RuleType         = kube.RuleType
	RuleUnusedKey    = "unused-key"
)
