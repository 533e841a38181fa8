package rules

import (
	"slices"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"

	"helm-tweak/model"
	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/internal/kube"
)

// A utilization is a share of a request that an autoscaler aims at, in one container or, without a name, in all.
type utilization struct {
	resource  corev1.ResourceName
	container string
}

func utilizationsOf(o probe.Rendered) (aims []utilization) {
	switch scaler := o.Typed.(type) {
	case *autoscalingv1.HorizontalPodAutoscaler:
		return []utilization{{resource: corev1.ResourceCPU}}
	case *autoscalingv2.HorizontalPodAutoscaler:
		if len(scaler.Spec.Metrics) == 0 { // the server's default
			return []utilization{{resource: corev1.ResourceCPU}}
		}
		for _, m := range scaler.Spec.Metrics {
			if r := m.Resource; r != nil && r.Target.AverageUtilization != nil {
				aims = append(aims, utilization{resource: r.Name})
			} else if r := m.ContainerResource; r != nil && r.Target.AverageUtilization != nil {
				aims = append(aims, utilization{r.Name, r.Container})
			}
		}
	}
	return aims
}

// scales reports whether an object is an autoscaler, of any make, for a workload.
func scales(scaler, w probe.Rendered) bool {
	kind := textAt(scaler.Tree, "spec", "scaleTargetRef", "kind")
	return textAt(scaler.Tree, "spec", "scaleTargetRef", "name") == w.Name && (kind == "" || kind == w.Kind) && scaler.Beside(w.Object)
}

// requests reports whether a request is given. A limit alone becomes the request too.
func requests(r *corev1.ResourceRequirements, name corev1.ResourceName) bool {
	if r == nil {
		return false
	}
	_, requested := r.Requests[name]
	_, limited := r.Limits[name]
	return requested || limited
}

// autoscalersWithoutRequests finds a container that lacks the request of which its autoscaler wants a share.
func autoscalersWithoutRequests(objects []probe.Rendered) (problems []*probe.Problem) {
	for _, scaler := range objects {
		aims := utilizationsOf(scaler)
		if aims == nil || len(scaler.Problems) > 0 || slices.ContainsFunc(objects, func(o probe.Rendered) bool { return o.Kind == "LimitRange" }) {
			continue
		}
		for _, w := range objects {
			if w.Pod == nil || !scales(scaler, w) {
				continue
			}
			if pr := missingRequest(w, aims); pr != nil {
				problems = append(problems, &probe.Problem{Rendered: w, ObjectProblem: pr})
			}
		}
	}
	return problems
}

func missingRequest(w probe.Rendered, aims []utilization) *probe.ObjectProblem {
	for field, c := range w.Containers() {
		ends := field.Parent().Last().Key() == "initContainers" && (c.RestartPolicy == nil || *c.RestartPolicy != corev1.ContainerRestartPolicyAlways)
		if ends || w.Faulty(field.Child("resources")) {
			continue
		}
		for _, aim := range aims {
			if aim.container != "" && aim.container != c.Name || requests(&c.Resources, aim.resource) || aim.container == "" && requests(w.Pod.Spec.Resources, aim.resource) {
				continue
			}
			pr := suspect(w.Object, field.Join(model.Keys("resources", "requests", string(aim.resource))...),
				"the autoscaler aims at a share of the %s request, and the container %s has none, so it cannot scale by that unless a LimitRange gives one", aim.resource, c.Name)
			pr.Fault, pr.OnSwitch, pr.NeedsKey = kube.Conflict, true, true
			return pr
		}
	}
	return nil
}
