// Package rules holds the kinds of finding. Each is a Rule in the file of its
// name; a file named rule_part.go holds one part of a larger rule.
package rules

import (
	"regexp"
	"slices"

	"helm-tweak/model"
	"helm-tweak/model/helm"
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

	// These find problems in the output, whose keys package blame then finds.

	// Inspect looks at one string of one object. Its answer is cached with the document.
	Inspect func(*kube.Object, probe.Text) *probe.ObjectProblem
	// Examine looks at one object, without its manifest. Its answer is cached too.
	Examine func(probe.Rendered) []*probe.ObjectProblem
	// Relate looks at all objects of one render.
	Relate func([]probe.Rendered) []*probe.Problem
	// Survey is Relate for what depends on more than the objects.
	Survey func(*probe.Trials, *probe.Observation) []*probe.Problem

	// These make a finding of a problem and its cause.

	// Explain words one of the rule's own problems from the side of its key.
	Explain func(*probe.Inputs, *probe.Problem, blame.Cause) string
	// Fix proposes fixes for one of the rule's own problems. Each is dropped
	// unless it is seen to resolve the problem.
	Fix func(*probe.Inputs, *probe.Problem, blame.Cause) []finding.Proposal
	// Reclassify takes over the finding of any rule's problem whose cause is this
	// rule's subject, and reports whether it did.
	Reclassify func(*probe.Inputs, *probe.Problem, blame.Cause, *finding.Raw) bool
	// Suppress is a Reclassify on what cannot be judged here. It comes before any
	// other, and may render.
	Suppress func(*probe.Trials, *probe.Problem, blame.Cause, *finding.Raw) bool

	// These start from the values, once every problem has its finding.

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
	// Sync is set if a tool applies what helm template prints.
	Sync *helm.Sync
}

// A Set is rules in the order in which they run and are documented.
type Set []Rule

// All returns every rule.
func All(s Settings) Set {
	return Set{
		quantityRule, annotationRule(s), labelRule, nameRule(s.Helm), setFlagRule, splitKeyRule, quotingRule,
		embeddedRule, typeRule, fieldRule, referenceRule, conflictRule, noEffectRule, secretRule, imageRule,
		podSecurityRule(s.PodSecurity), unusedKeyRule, duplicateKeyRule,
		syntaxRule(s.Helm), schemaRule, templateRule, chartRule(s), documentRule(s.Helm), placeholderRule(s.Placeholders), releaseRule(s),
		strandedRule, upgradeRule, admissionRule, dataLossRule, driftRule, notesRule, ignoreRule,
	}
}

// Detectors returns the parts of the rules that look at rendered objects.
func (set Set) Detectors() (detectors []probe.Detector) {
	for _, r := range set {
		if r.Inspect != nil || r.Examine != nil || r.Relate != nil || r.Survey != nil {
			detectors = append(detectors, probe.Detector{Rule: r.ID, Inspect: r.Inspect, Examine: r.Examine, Relate: r.Relate, Survey: r.Survey})
		}
	}
	return detectors
}

// Of returns the rule that a problem is reported under.
func (set Set) Of(pr *probe.Problem) Rule {
	return set[slices.IndexFunc(set, func(r Rule) bool { return r.ID == pr.Rule })]
}

// Describe lets the rules word the finding of a problem, and propose its fixes.
func (set Set) Describe(trials *probe.Trials, pr *probe.Problem, c blame.Cause, f *finding.Raw) {
	taken := false
	for _, r := range set {
		taken = taken || r.Suppress != nil && r.Suppress(trials, pr, c, f)
	}
	for _, r := range set {
		taken = taken || r.Reclassify != nil && r.Reclassify(trials.Inputs, pr, c, f)
	}
	if taken {
		return
	}
	f.Message += problemHint(pr, c)
	if propose := set.Of(pr).Fix; propose != nil && len(c.Key) > 0 {
		f.Proposals = propose(trials.Inputs, pr, c)
	}
}

// Run adds the findings of the rules that start from the values.
func (set Set) Run(trials *probe.Trials, cache *Cache, findings *finding.List) {
	for _, r := range set {
		p := &Pass{Trials: trials, rule: r.ID, cache: cache, findings: findings}
		if r.Read != nil {
			p.report(r.Read(trials.Inputs)...)
		}
		if r.Try != nil && !trials.Stopped() {
			r.Try(p)
		}
	}
}
