package kube

import (
	"fmt"
	"slices"
	"strings"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// checkObjectMeta checks the metadata at the top of an object.
func checkObjectMeta(p *place, meta metav1.Object, kind string, name syntax, namespaced bool) {
	if meta.GetName() != "" {
		p.at("name").named(RuleName, name, kind+" name", meta.GetName())
	}
	if prefix := meta.GetGenerateName(); prefix != "" && name.fault(strings.TrimSuffix(prefix, "-")) != "" {
		p.at("generateName").named(RuleName, name, kind+" name prefix", prefix)
	}
	if namespaced {
		p.at("namespace").optionalName(dnsLabel, "namespace", meta.GetNamespace())
	}
	checkLabelsAndAnnotations(p, meta)
	for i, finalizer := range meta.GetFinalizers() {
		p.at("finalizers").item(i).qualified(RuleName, "finalizer", finalizer)
		if hasStrictFinalizers(p.v.object) && !strings.Contains(finalizer, "/") {
			oneOf(p.at("finalizers").item(i), finalizer, "kubernetes", metav1.FinalizerOrphanDependents, metav1.FinalizerDeleteDependents)
		}
	}
	for i, owner := range meta.GetOwnerReferences() {
		at := p.at("ownerReferences").item(i)
		at.at("apiVersion").require(owner.APIVersion != "")
		at.at("kind").require(owner.Kind != "")
		at.at("name").require(owner.Name != "")
		at.at("uid").require(owner.UID != "")
	}
}

// hasStrictFinalizers reports whether the server refuses a finalizer without a
// domain. The other groups validate metadata with apimachinery alone, or not at all.
func hasStrictFinalizers(o *Object) bool {
	group, _, _ := strings.Cut(o.APIVersion, "/")
	return o.Typed != nil && slices.Contains([]string{
		"v1", "apps", "autoscaling", "batch", "certificates.k8s.io", "discovery.k8s.io", "flowcontrol.apiserver.k8s.io", "networking.k8s.io",
		"rbac.authorization.k8s.io", "resource.k8s.io", "scheduling.k8s.io", "storage.k8s.io",
	}, group)
}

func checkLabelsAndAnnotations(p *place, meta metav1.Object) {
	checkLabels(p.at("labels"), meta.GetLabels())
	annotations, largest := meta.GetAnnotations(), ""
	for _, key := range sortedKeys(annotations) {
		checkKey(p.at("annotations", key), RuleAnnotation, key, strings.ToLower)
		if largest == "" || len(annotations[key]) > len(annotations[largest]) {
			largest = key
		}
	}
	if apivalidation.ValidateAnnotationsSize(annotations) != nil {
		p.at("annotations", largest).report(Problem{Rule: RuleAnnotation, Message: fmt.Sprintf(
			"the annotations of one object may total %d bytes, and %s alone has %d",
			apivalidation.TotalAnnotationSizeLimitB, Show(largest), len(annotations[largest]))})
	}
}

func checkLabels(p *place, set map[string]string) {
	for _, key := range sortedKeys(set) {
		checkKey(p.at(key), RuleLabel, key, strings.Clone)
		p.at(key).named(RuleLabel, labelValue, "value for the label "+key, set[key])
	}
}

// checkKey checks a label or annotation key, as fold leaves it.
func checkKey(p *place, rule, key string, fold func(string) string) {
	reason := qualifiedFault(fold(key))
	if reason == "" {
		return
	}
	problem := Problem{Rule: rule, Fault: BadKey, Message: fmt.Sprintf("%s is not a valid %s key: %s", Show(key), rule, reason)}
	bare := strings.TrimSpace(strings.NewReplacer(`"`, "", "'", "", `\`, "", "“", "", "”", "", "‘", "", "’", "").Replace(key))
	if qualifiedFault(fold(bare)) == "" {
		problem.Use, problem.Sure = []any{bare}, true
	} else if dashed := strings.ReplaceAll(bare, " ", "-"); qualifiedFault(fold(dashed)) == "" {
		problem.Use = []any{dashed}
	}
	p.report(problem)
}

func checkSelector(p *place, s *metav1.LabelSelector) {
	if s == nil {
		return
	}
	checkLabels(p.at("matchLabels"), s.MatchLabels)
	for i, e := range s.MatchExpressions {
		at := p.at("matchExpressions").item(i)
		oneOf(at.at("operator"), e.Operator, "In", "NotIn", "Exists", "DoesNotExist")
		checkRequirement(at, e.Key, string(e.Operator), e.Values)
	}
}

// checkRequirement checks one expression of a label or node selector.
func checkRequirement(p *place, key, operator string, values []string) {
	p.at("key").require(key != "")
	if key != "" {
		p.at("key").qualified(RuleLabel, "label key", key)
	}
	switch operator {
	case "In", "NotIn":
		if len(values) == 0 {
			p.at("values").needed("with the operator "+operator, p.at("operator"))
		}
	case "Exists", "DoesNotExist":
		if len(values) > 0 {
			p.at("values").forbid("with the operator "+operator, p.at("operator"))
		}
	case "Gt", "Lt":
		if len(values) != 1 {
			p.at("values").invalid("must hold exactly one value with the operator %s", operator)
		}
	}
	for i, value := range values {
		p.at("values").item(i).named(RuleLabel, labelValue, "label value", value)
	}
}

// checkSelects checks that a workload's selector, at p, matches its own pods,
// whose labels are at podLabels.
func checkSelects(p *place, s *metav1.LabelSelector, podLabels *place, set map[string]string) {
	if s == nil {
		return
	}
	checkSelector(p, s)
	if len(s.MatchLabels)+len(s.MatchExpressions) == 0 {
		p.missingOneOf(choice{name: "matchLabels"}, choice{name: "matchExpressions"})
	}
	kind := p.v.object.Kind
	for _, key := range sortedKeys(s.MatchLabels) {
		want, at := s.MatchLabels[key], p.at("matchLabels", key)
		if got, ok := set[key]; !ok {
			at.report(Problem{Rule: RuleReference, Fault: Dangling, Message: fmt.Sprintf(
				"the %s selects on %s: %s, and its pods have no such label", kind, key, Show(want))}, podLabels.at(key))
		} else if got != want {
			podLabels.at(key).report(Problem{Rule: RuleReference, Fault: Dangling, Use: []any{want}, Message: fmt.Sprintf(
				"the pod label %s is %s, but the %s selects on %s", key, Show(got), kind, Show(want))}, at)
		}
	}
	expressions, err := metav1.LabelSelectorAsSelector(&metav1.LabelSelector{MatchExpressions: s.MatchExpressions})
	if err == nil && !expressions.Matches(labels.Set(set)) {
		p.at("matchExpressions").report(Problem{Rule: RuleReference, Fault: Dangling, Message: "the " + kind + "'s selector does not match the labels of its pods"}, podLabels)
	}
}
