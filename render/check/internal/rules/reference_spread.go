package rules

import (
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"helm-tweak/model"
	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/internal/kube"
)

const spreadField = "topologySpreadConstraints"

// idleSpreads finds a spread constraint that counts no pod of the release, and so spreads nothing.
func idleSpreads(objects []probe.Rendered) (problems []*probe.Problem) {
	for _, o := range objects {
		if o.Pod == nil || o.Faulty(o.PodField.Child("metadata").Child("labels")) {
			continue
		}
		for i, c := range o.Pod.Spec.TopologySpreadConstraints {
			field := o.PodField.Child("spec").Child(spreadField).Item(i)
			selector, err := metav1.LabelSelectorAsSelector(c.LabelSelector)
			if err != nil || o.Faulty(field) {
				continue
			}
			if wanted, _ := selector.Requirements(); slices.ContainsFunc(wanted, func(r labels.Requirement) bool { return slices.Contains(controllerLabels, r.Key()) }) ||
				slices.ContainsFunc(objects, func(w probe.Rendered) bool { return w.Pod != nil && selector.Matches(labels.Set(w.Pod.Labels)) }) {
				continue
			}
			pr := idleSpread(o, field, c.LabelSelector)
			pr.NeedsKey = true
			problems = append(problems, &probe.Problem{Rendered: o, ObjectProblem: pr})
		}
	}
	return problems
}

func idleSpread(o probe.Rendered, field model.Path, selector *metav1.LabelSelector) *probe.ObjectProblem {
	const consequence = ", so the constraint counts none of them and spreads nothing"
	if selector == nil {
		return suspect(o.Object, field, "no labelSelector picks the pods"+consequence)
	}
	field = field.Child("labelSelector")
	for _, key := range slices.Sorted(maps.Keys(selector.MatchLabels)) {
		own, has := o.Pod.Labels[key]
		want := selector.MatchLabels[key]
		if has && own == want {
			continue
		}
		pr := suspect(o.Object, field.Child("matchLabels").Child(key), "the pods have no label %s: %s"+consequence, key, kube.Show(want))
		if pr.Fault = kube.Dangling; has {
			pr.Use = []any{own}
			return pr
		}
		pr.Fault = kube.BadKey
		for _, other := range slices.Sorted(maps.Keys(o.Pod.Labels)) {
			if _, taken := selector.MatchLabels[other]; !taken && o.Pod.Labels[other] == want {
				pr.Use = append(pr.Use, other)
			}
		}
		return pr
	}
	return suspect(o.Object, field.Child("matchExpressions"), "the pods do not meet these expressions"+consequence)
}
