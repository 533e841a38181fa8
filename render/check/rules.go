package check

import (
	"slices"

	"helm-tweak/render/internal/kube"
)

// A rule is one kind of finding. What the API server refuses comes from
// package kube under the rule's id; the functions, all optional, add the rest.
type rule struct {
	id  string
	doc string
	// inspect looks at one string of one object. Its answer is cached with the document.
	inspect func(o *kube.Object, t text) *sign
	// relate looks across the objects of one render.
	relate func(objects []rendered) []*symptom
	// mend proposes fixes for a symptom whose key is known. Each is then
	// tried, and dropped unless it cures the symptom.
	mend func(p *pass, s *symptom, c cause) []Fix
	// run looks at the user's values, after all symptoms have been reported.
	run func(p *pass)
}

// rules returns every rule, in the order in which they run and are documented.
func rules() []*rule {
	return []*rule{
		&quantityRule, &annotationRule, &labelRule, &nameRule, &splitKeyRule, &quotingRule,
		&embeddedRule, &typeRule, &fieldRule, &referenceRule, &unusedKeyRule, &duplicateKeyRule,
		&syntaxRule, &schemaRule, &templateRule, &chartRule, &documentRule, &placeholderRule, &releaseRule,
	}
}

// The ids of the rules.
const (
	idAnnotation   = kube.RuleAnnotation
	idChart        = "chart"
	idDocument     = kube.RuleDocument
	idDuplicateKey = "duplicate-key"
	idEmbedded     = "embedded"
	idField        = kube.RuleField
	idLabel        = kube.RuleLabel
	idName         = kube.RuleName
	idPlaceholder  = "placeholder"
	idQuantity     = kube.RuleQuantity
	idQuoting      = "quoting"
	idReference    = kube.RuleReference
	idSchema       = "schema"
	idSplitKey     = "split-key"
	idSyntax       = "syntax"
	idTemplate     = "template"
	idType         = kube.RuleType
	idUnusedKey    = "unused-key"
)

// The rules that need no code of their own: package kube finds them, and
// suggests what there is to suggest.
var (
	annotationRule = rule{id: idAnnotation, doc: "An annotation key is malformed, or an object's annotations are too large.", mend: mendSuggested}
	labelRule      = rule{id: idLabel, doc: "A label or selector has a malformed or over-long key or value.", mend: mendSuggested}
	quantityRule   = rule{id: idQuantity, doc: "A quantity is malformed or has an unlikely unit, or a request is above its limit.", mend: mendSuggested}
	documentRule   = rule{id: idDocument, doc: "A rendered document has content, but no apiVersion, kind or name."}
)

// RuleInfo describes one rule.
type RuleInfo struct {
	ID  string
	Doc string // one sentence
}

// Rules lists every rule.
func Rules() []RuleInfo {
	var infos []RuleInfo
	for _, r := range rules() {
		infos = append(infos, RuleInfo{r.id, r.doc})
	}
	return infos
}

func ruleIDs() (ids []string) {
	for _, r := range rules() {
		ids = append(ids, r.id)
	}
	return slices.Clip(ids)
}
