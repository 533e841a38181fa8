package rules

import (
	corev1 "k8s.io/api/core/v1"

	"helm-tweak/model"
	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/internal/kube"
)

// sharedNodePorts finds two Services on one node port. The server takes each by
// itself and refuses the second, whatever their protocols and namespaces.
func sharedNodePorts(objects []probe.Rendered) (problems []*probe.Problem) {
	holders := map[int32]probe.Rendered{}
	for _, o := range objects {
		service, _ := o.Typed.(*corev1.Service)
		if service == nil || o.Manifest.Hook || service.Spec.Type != corev1.ServiceTypeNodePort && service.Spec.Type != corev1.ServiceTypeLoadBalancer {
			continue
		}
		take := func(field model.Path, port int32) {
			holder, taken := holders[port]
			switch {
			case port == 0 || o.Faulty(field):
			case !taken:
				holders[port] = o
			case holder.Name != o.Name || holder.TargetNamespace != o.TargetNamespace:
				pr := suspect(o.Object, field, "the node port %d is also that of the Service %s, and only one can have it", port, holder.Name)
				pr.Fault, pr.Warning, pr.Paired = kube.Duplicate, false, true
				problems = append(problems, &probe.Problem{Rendered: o, ObjectProblem: pr})
			}
		}
		for i, port := range service.Spec.Ports {
			take(model.Keys("spec", "ports").Item(i).Child("nodePort"), port.NodePort)
		}
		take(model.Keys("spec", "healthCheckNodePort"), service.Spec.HealthCheckNodePort)
	}
	return problems
}
