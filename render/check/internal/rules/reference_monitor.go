package rules

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"helm-tweak/model"
	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/internal/kube"
	"helm-tweak/render/internal/spelling"
)

// A scrapeTarget is a Service or a pod, as a monitor sees it.
type scrapeTarget struct {
	name   string
	labels labels.Set
	ports  []string
	// assumed marks one that the monitor reaches only if the release goes to the namespace that it names.
	assumed bool
}

// scrapeTargets returns what a monitor could select in the release. It reports
// false if the monitor looks elsewhere, or if a target's labels or ports are not known.
func scrapeTargets(monitor probe.Rendered, objects []probe.Rendered) (targets []scrapeTarget, known bool) {
	namespaces, _ := probe.ValueAt(monitor.Tree, model.Keys("spec", "namespaceSelector", "matchNames")).([]any)
	anywhere := probe.ValueAt(monitor.Tree, model.Keys("spec", "namespaceSelector", "any")) == true
	for _, o := range objects {
		t := scrapeTarget{name: o.Name}
		if service, ok := o.Typed.(*corev1.Service); ok && monitor.Kind == "ServiceMonitor" {
			t.labels = service.Labels
			for _, port := range service.Spec.Ports {
				t.ports = append(t.ports, port.Name)
			}
		} else if o.Pod != nil && monitor.Kind == "PodMonitor" {
			t.labels = o.Pod.Labels
			for _, c := range o.Containers() {
				for _, port := range c.Ports {
					t.ports = append(t.ports, port.Name)
				}
			}
		} else {
			continue
		}
		if len(o.Problems) > 0 {
			return nil, false
		}
		inReach := anywhere || namespaces == nil && o.TargetNamespace == monitor.TargetNamespace || slices.Contains(namespaces, any(o.TargetNamespace))
		t.assumed = !inReach && (namespaces == nil && o.Beside(monitor.Object) || o.Namespace == "" && len(namespaces) == 1)
		if inReach || t.assumed {
			targets = append(targets, t)
		}
	}
	return targets, true
}

// checkMonitor follows a ServiceMonitor to Services, and a PodMonitor to pods.
func checkMonitor(monitor probe.Rendered, objects []probe.Rendered, dangling danglingFunc) {
	var written metav1.LabelSelector
	tree, _ := probe.ValueAt(monitor.Tree, model.Keys("spec", "selector")).(model.Values)
	if len(tree) == 0 || runtime.DefaultUnstructuredConverter.FromUnstructured(tree, &written) != nil {
		return
	}
	selector, err := metav1.LabelSelectorAsSelector(&written)
	targets, known := scrapeTargets(monitor, objects)
	if err != nil || !known || selector.Empty() {
		return
	}
	what, endpoints := "Service", "endpoints"
	if monitor.Kind == "PodMonitor" {
		what, endpoints = "pod", "podMetricsEndpoints"
	}
	var ports []string
	selects := false
	for _, t := range targets {
		if selector.Matches(t.labels) {
			selects, ports = true, append(ports, t.ports...)
		}
	}
	if !selects {
		if key, instead := nearestMiss(monitor.Name, written.MatchLabels, targets); key != "" {
			dangling(model.Keys("spec", "selector", "matchLabels", key), instead,
				"the %s selects no %s of the release: none has the label %s: %s with the others", monitor.Kind, what, key, kube.Show(written.MatchLabels[key]))
		}
		return
	}
	for field, endpoint := range itemsAt(monitor.Tree, model.Keys("spec", endpoints)) {
		name := textAt(endpoint, "port")
		if name == "" || slices.Contains(ports, name) || what == "pod" && slices.Contains(injectedPorts, name) {
			continue
		}
		instead := nearestName(name, ports)
		for _, port := range ports {
			if instead == nil && port != "" && (len(ports) == 1 || spelling.Akin(name, port)) {
				instead = []any{port}
			}
		}
		dangling(field.Child("port"), instead, "the %s that the %s selects has no port called %s, so nothing is scraped there", what, monitor.Kind, kube.Show(name))
	}
}

// nearestMiss returns the label by which a monitor misses a target that it was
// likely meant for: one of its own name, one that has its other labels, or one
// whose label is a slip away. Any other monitor may be for something outside the release.
func nearestMiss(monitor string, wanted map[string]string, targets []scrapeTarget) (key string, instead []any) {
	fewest := len(wanted) + 1
	for _, t := range targets {
		missed := slices.DeleteFunc(slices.Sorted(maps.Keys(wanted)), func(key string) bool {
			return t.labels.Has(key) && t.labels[key] == wanted[key] || slices.Contains(controllerLabels, key)
		})
		if t.assumed || len(missed) == 0 || len(missed) >= fewest {
			continue
		}
		near := nearestName(wanted[missed[0]], []string{t.labels[missed[0]]})
		if t.name == monitor || len(missed) == 1 && (len(wanted) > 1 || near != nil) {
			fewest, key, instead = len(missed), missed[0], near
		}
	}
	return key, instead
}
