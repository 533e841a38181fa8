package rules

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"helm-tweak/model"
	"helm-tweak/render/check/internal/blame"
	"helm-tweak/render/check/internal/finding"
	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/internal/kube"
	"helm-tweak/render/internal/spelling"
)

var referenceRule = Rule{
	ID:  finding.RuleReference,
	Doc: "A selector, mount, port, data key, TLS host or receiver points at nothing, or a hook at what comes after it.",
	Examine: func(o probe.Rendered) []*probe.ObjectProblem {
		return append(inTexts(o, receiversInFile), receiversInConfig(o)...)
	},
	Relate: func(objects []probe.Rendered) []*probe.Problem {
		return slices.Concat(danglingReferences(objects), idleSpreads(objects), earlyHooks(objects))
	},
	Fix: fixReference,
}

func fixReference(in *probe.Inputs, pr *probe.Problem, c blame.Cause) []finding.Proposal {
	fixes := append(fixSuggested(in, pr, c), restoredItem(in, c.Key, pr.Evidence)...)
	switch {
	case slices.Contains(pr.Field, model.Key(spreadField)): // without its label, it would count every pod
	case model.HoldsLabels(pr.Field.Parent()):
		return append(fixes, finding.Propose("Remove "+c.Key.Last().String(), false, deletion(in, c.Key)))
	case c.Key.Parent().Last().IsIndex() && kube.FieldName(pr.Field.Parent().Parent()) == "volumeMounts":
		return append(fixes, finding.Propose("Remove the mount", false, model.Delete(c.Key.Parent())))
	}
	return fixes
}

// danglingReferences follows what objects say of each other. What they point at
// may live outside the release, so each needs a near miss inside it, and a value
// of the user's as its cause.
func danglingReferences(objects []probe.Rendered) (problems []*probe.Problem) {
	var workloads []probe.Rendered
	hosts := hostsOf(objects)
	services := map[string]probe.Rendered{}
	for _, o := range objects {
		if o.Pod != nil {
			workloads = append(workloads, o)
		} else if _, ok := o.Typed.(*corev1.Service); ok {
			services[o.Name] = o
		}
	}
	for _, o := range objects {
		dangling := func(field model.Path, instead []any, format string, args ...any) {
			if !o.Faulty(field) {
				problems = append(problems, &probe.Problem{Rendered: o, ObjectProblem: &probe.ObjectProblem{NeedsKey: true, Problem: kube.Problem{
					Fault: kube.Dangling, Warning: true, Field: field, Value: probe.ValueAt(o.Tree, field),
					Use: instead, Message: fmt.Sprintf(format, args...),
				}}})
			}
		}
		if service, ok := o.Typed.(*corev1.Service); ok && service.Spec.Type != corev1.ServiceTypeExternalName && !o.Faulty(model.Keys("spec", "selector")) {
			checkService(o, service, workloads, dangling)
		}
		for _, backend := range o.Backends {
			checkBackend(backend, services, dangling)
		}
		switch ingress, isIngress := o.Typed.(*networkingv1.Ingress); {
		case isIngress:
			checkTLSHosts(ingress, hosts, dangling)
		case o.Pod != nil:
			checkDataKeys(o, objects, dangling)
			checkSubPaths(o, objects, dangling)
		case o.Is(monitoringGroup, "ServiceMonitor", "PodMonitor"):
			checkMonitor(o, objects, dangling)
		}
	}
	return problems
}

type danglingFunc func(field model.Path, instead []any, format string, args ...any)

func checkService(o probe.Rendered, service *corev1.Service, workloads []probe.Rendered, dangling danglingFunc) {
	selector := service.Spec.Selector
	var selected []probe.Rendered
	var nearest []string // the fewest keys by which a workload misses
	for _, w := range workloads {
		if !w.Beside(o.Object) {
			continue
		}
		missed := slices.DeleteFunc(slices.Sorted(maps.Keys(selector)), func(key string) bool {
			value, ok := w.Pod.Labels[key]
			return ok && value == selector[key] || slices.Contains(controllerLabels, key)
		})
		if len(missed) == 0 {
			selected = append(selected, w)
		} else if w.Faulty(w.PodField.Child("metadata").Child("labels")) {
			return // its labels are not known
		} else if nearest == nil || len(missed) < len(nearest) {
			nearest = missed
		}
	}
	if len(selected) == 0 && nearest != nil {
		dangling(model.Keys("spec", "selector", nearest[0]), nil,
			"the Service selects no pod of the release: none has the label %s: %s with the others", nearest[0], kube.Show(selector[nearest[0]]))
	}
	if len(selector) == 0 || len(selected) == 0 {
		return
	}
	var names []string
	for _, w := range selected {
		for _, c := range slices.Concat(w.Pod.Spec.Containers, w.Pod.Spec.InitContainers) {
			for _, port := range c.Ports {
				names = append(names, port.Name)
			}
		}
		if slices.ContainsFunc(w.Problems, func(p kube.Problem) bool {
			return slices.Contains(p.Field, model.Key("ports")) || p.Fault == kube.WrongType && p.Want != kube.String
		}) {
			return
		}
	}
	for i, port := range service.Spec.Ports {
		if name := port.TargetPort.StrVal; port.TargetPort.Type == intstr.String && name != "" && !slices.Contains(names, name) {
			dangling(model.Keys("spec", "ports").Item(i).Child("targetPort"), nearestName(name, names),
				"the Service sends traffic to the port %s, and its pods have no port of that name", kube.Show(name))
		}
	}
}

// controllerLabels are added to pods after they leave the template.
var controllerLabels = []string{
	"statefulset.kubernetes.io/pod-name", "apps.kubernetes.io/pod-index", "controller-revision-hash",
	"pod-template-hash", "job-name", "batch.kubernetes.io/job-name",
}

func checkBackend(backend kube.Backend, services map[string]probe.Rendered, dangling danglingFunc) {
	name, port := backend.Service.Name, backend.Service.Port
	target, ok := services[name]
	if near := nearestName(name, slices.Sorted(maps.Keys(services))); !ok && near != nil {
		dangling(backend.Field.Child("name"), near, "the release has no Service called %s; did you mean %s?", kube.Show(name), near[0])
	}
	if !ok || target.Faulty(model.Keys("spec", "ports")) {
		return
	}
	spec := target.Typed.(*corev1.Service).Spec
	var names []string
	for _, p := range spec.Ports {
		if port.Name != "" && p.Name == port.Name || port.Name == "" && p.Port == port.Number {
			return
		}
		names = append(names, p.Name)
	}
	switch {
	case spec.Type == corev1.ServiceTypeExternalName || port.Name == actionPort:
	case port.Name != "":
		dangling(backend.Field.Child("port").Child("name"), nearestName(port.Name, names), "the Service %s has no port called %s", name, kube.Show(port.Name))
	case len(spec.Ports) > 0:
		dangling(backend.Field.Child("port").Child("number"), []any{float64(spec.Ports[0].Port)}, "the Service %s has no port %d", name, port.Number)
	}
}

func nearestName(name string, names []string) []any {
	if near, ok := spelling.Closest(name, names); ok {
		return []any{near}
	}
	return nil
}
