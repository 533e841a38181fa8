package rules

import (
	"fmt"

	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"helm-tweak/model"
	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/internal/kube"
)

// blockingBudgets finds a PodDisruptionBudget that lets none of its pods go.
func blockingBudgets(objects []probe.Rendered) (problems []*probe.Problem) {
	for _, o := range objects {
		budget, ok := o.Typed.(*policyv1.PodDisruptionBudget)
		if !ok || len(o.Problems) > 0 || budget.Spec.Selector == nil {
			continue
		}
		selector, err := metav1.LabelSelectorAsSelector(budget.Spec.Selector)
		if err != nil || selector.Empty() {
			continue
		}
		pods, count := podsUnder(o, selector, objects)
		if pods == 0 {
			continue
		}
		// Both round up, as the disruption controller does.
		name, limit := "minAvailable", budget.Spec.MinAvailable
		if limit == nil {
			name, limit = "maxUnavailable", budget.Spec.MaxUnavailable
		}
		n, err := intstr.GetScaledValueFromIntOrPercent(limit, pods, true)
		if err != nil || name == "minAvailable" && n < pods || name == "maxUnavailable" && n > 0 {
			continue
		}
		at, field := o, model.Keys("spec", name)
		if name == "minAvailable" && limit.StrVal != "100%" {
			at, field = count.Rendered, count.field
		}
		pr := suspect(at.Object, field, "the PodDisruptionBudget %s has %s: %s for as few as %d of its pods, so none can be evicted and a drain of its node hangs", o.Name, name, limit, pods)
		if pods == 1 {
			pr.Message = fmt.Sprintf("the PodDisruptionBudget %s has %s: %s for a single pod, so that cannot be evicted and a drain of its node hangs", o.Name, name, limit)
		}
		pr.Fault, pr.OnSwitch, pr.NeedsKey = kube.Conflict, true, true
		problems = append(problems, &probe.Problem{Rendered: at, ObjectProblem: pr})
	}
	return problems
}

// A fieldOf is one field of one object.
type fieldOf struct {
	probe.Rendered
	field model.Path
}

// podsUnder returns the fewest pods that a selector covers, or 0 if that is not known, and the field that decides it.
func podsUnder(budget probe.Rendered, selector labels.Selector, objects []probe.Rendered) (pods int, last fieldOf) {
	for _, w := range objects {
		if w.Pod == nil || w.Kind == "Job" || w.Kind == "CronJob" || w.Kind == "Pod" || !w.Beside(budget.Object) || !selector.Matches(labels.Set(w.Pod.Labels)) {
			continue
		}
		last = fieldOf{w, model.Keys("spec", "replicas")}
		for _, scaler := range objects {
			if !scales(scaler, w) {
				continue
			}
			if scaler.Kind != "HorizontalPodAutoscaler" {
				return 0, last
			}
			last = fieldOf{scaler, model.Keys("spec", "minReplicas")}
		}
		// Without a count, something outside the release may scale it.
		n, given := probe.ValueAt(last.Tree, last.field).(int64)
		if !given || last.Faulty(last.field) {
			return 0, last
		}
		pods += int(n)
	}
	return pods, last
}
