// Package rules holds the kinds of finding. Each is a Rule in the file of its
// name; a file named rule_part.go holds one part of a larger rule.
package rules

import (
	"regexp"
	"slices"

	"helm-tweak/model"
	"helm-tweak/render/check/internal/blame"
	"helm-tweak/render/check/internal/finding"
	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/internal/kube"
)

// A Rule is one kind of finding. What the API server refuses comes from
// package kube under the rule's ID. The functions, all optional, add the rest,
// and each is given only what its job needs.
type Rule struct {
	ID  string
	Doc string // one sentence

	// These find symptoms in the output, whose keys package blame then finds.

	// Inspect looks at one string of one object. Its answer is cached with the document.
	Inspect func(*kube.Object, probe.Text) *probe.Sign
	// Examine looks at one object, without its manifest. Its answer is cached too.
	Examine func(probe.Rendered) []*probe.Sign
	// Relate looks at all objects of one render.
	Relate func([]probe.Rendered) []*probe.Symptom

	// These make a finding of a symptom and its cause.

	// Explain words one of the rule's own symptoms from the side of its key.
	Explain func(*probe.Inputs, *probe.Symptom, blame.Cause) string
	// Mend proposes fixes for one of the rule's own symptoms. Each is dropped
	// unless it is seen to cure the symptom.
	Mend func(*probe.Inputs, *probe.Symptom, blame.Cause) []finding.Proposal
	// Claim takes over the finding of any rule's symptom whose cause is this
	// rule's subject, and reports whether it did.
	Claim func(*probe.Inputs, *probe.Symptom, blame.Cause, *finding.Raw) bool
	// Excuse is a Claim on what cannot be judged here. It comes before any
	// other, and may render.
	Excuse func(*probe.Lab, *probe.Symptom, blame.Cause, *finding.Raw) bool

	// These start from the values, once every symptom has its finding.

	// Read looks at the files and flags as they are written.
	Read func(*probe.Inputs) []*finding.Raw
	// Try also sees the output and the findings so far, and renders with other values.
	Try func(*Pass)
}

// Settings are what the user has told single rules.
type Settings struct {
	// Placeholders match the tokens that a pipeline fills in at deploy time.
	Placeholders []*regexp.Regexp
	Helm         model.HelmChoice
	PodSecurity  PodSecurity
}

// A Set is rules in the order in which they run and are documented.
type Set []Rule

// All returns every rule.
func All(s Settings) Set {
	return Set{
		quantityRule, annotationRule, labelRule, nameRule(s.Helm), setFlagRule, splitKeyRule, quotingRule,
		embeddedRule, typeRule, fieldRule, referenceRule, conflictRule, noEffectRule, secretRule, imageRule,
		podSecurityRule(s.PodSecurity), unusedKeyRule, duplicateKeyRule,
		syntaxRule(s.Helm), schemaRule, templateRule, chartRule, documentRule(s.Helm), placeholderRule(s.Placeholders), releaseRule,
		strandedRule,
	}
}

// Detectors returns the parts of the rules that look at rendered objects.
func (set Set) Detectors() (detectors []probe.Detector) {
	for _, r := range set {
		if r.Inspect != nil || r.Examine != nil || r.Relate != nil {
			detectors = append(detectors, probe.Detector{Rule: r.ID, Inspect: r.Inspect, Examine: r.Examine, Relate: r.Relate})
		}
	}
	return detectors
}

// Of returns the rule that a symptom is reported under.
func (set Set) Of(s *probe.Symptom) Rule {
	return set[slices.IndexFunc(set, func(r Rule) bool { return r.ID == s.Rule })]
}

// Word lets the rules word the finding of a symptom, and propose its fixes.
func (set Set) Word(lab *probe.Lab, s *probe.Symptom, c blame.Cause, f *finding.Raw) {
	claimed := false
	for _, r := range set {
		claimed = claimed || r.Excuse != nil && r.Excuse(lab, s, c, f)
	}
	for _, r := range set {
		claimed = claimed || r.Claim != nil && r.Claim(lab.Inputs, s, c, f)
	}
	if claimed {
		return
	}
	f.Message += symptomHint(s, c)
	if mend := set.Of(s).Mend; mend != nil && len(c.Key) > 0 {
		f.Proposals = mend(lab.Inputs, s, c)
	}
}

// Run adds the findings of the rules that start from the values.
func (set Set) Run(lab *probe.Lab, memory *Memory, findings *finding.List) {
	for _, r := range set {
		p := &Pass{Lab: lab, rule: r.ID, memory: memory, findings: findings}
		if r.Read != nil {
			p.report(r.Read(lab.Inputs)...)
		}
		if r.Try != nil && !lab.Stopped() {
			r.Try(p)
		}
	}
}
