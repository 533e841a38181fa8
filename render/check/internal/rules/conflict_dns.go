package rules

import (
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/internal/spelling"
)

// address matches the host of a URL, or a host that has a port.
var address = spelling.Pattern(`://(?:[^\s/@]*@)?([a-z0-9][a-z0-9.-]*)|(?:^|[\s=,])([a-z][a-z0-9.-]*):\d{2,5}(?:$|[\s,/])`)

// hostNetworkDNS finds a pod on the host's network that is given a Service's name, which the node's resolver does not know.
func hostNetworkDNS(objects []probe.Rendered) (problems []*probe.Problem) {
	for _, o := range objects {
		if o.Pod == nil || !o.Pod.Spec.HostNetwork {
			continue
		}
		spec, field := o.Pod.Spec, o.PodField.Child("spec")
		if spec.DNSPolicy != "" && spec.DNSPolicy != corev1.DNSClusterFirst || spec.DNSConfig != nil && len(spec.DNSConfig.Nameservers) > 0 {
			continue
		}
		if host := serviceNamedBy(o, objects); host != "" && !mutatesOthers(o, objects) {
			pr := conflicting(o, field.Child("hostNetwork"), field.Child("dnsPolicy"),
				"on the host's network the pod asks the node's resolver, which does not know %s; it needs dnsPolicy: %s", host, corev1.DNSClusterFirstWithHostNet)
			pr.Use, pr.Evidence = []any{string(corev1.DNSClusterFirstWithHostNet)}, "dns"
			problems = append(problems, &probe.Problem{Rendered: o, ObjectProblem: pr})
		}
	}
	return problems
}

// mutatesOthers reports whether a pod serves a mutating webhook. The addresses that it is given are then often for other pods.
func mutatesOthers(o probe.Rendered, objects []probe.Rendered) bool {
	for _, registration := range objects {
		hooks, _ := registration.Typed.(*admissionv1.MutatingWebhookConfiguration)
		if hooks != nil && slices.ContainsFunc(hooks.Webhooks, func(hook admissionv1.MutatingWebhook) bool {
			return hook.ClientConfig.Service != nil && slices.ContainsFunc(holders(o, objects, "Service", hook.ClientConfig.Service.Name), func(s probe.Rendered) bool {
				return labels.SelectorFromSet(s.Typed.(*corev1.Service).Spec.Selector).Matches(labels.Set(o.Pod.Labels))
			})
		}) {
			return true
		}
	}
	return false
}

// serviceNamedBy returns the first address of a Service in a pod's arguments and variables, or "".
func serviceNamedBy(o probe.Rendered, objects []probe.Rendered) string {
	isService := func(host string) bool {
		if slices.ContainsFunc(o.Pod.Spec.HostAliases, func(alias corev1.HostAlias) bool { return slices.Contains(alias.Hostnames, host) }) {
			return false
		}
		return strings.HasSuffix(host, ".svc") || strings.Contains(host, ".svc.cluster.") || slices.ContainsFunc(objects, func(s probe.Rendered) bool {
			return s.Kind == "Service" && s.Typed != nil && (host == s.Name && s.Beside(o.Object) || host == s.Name+"."+s.TargetNamespace)
		})
	}
	for _, c := range o.Containers() {
		texts := slices.Concat(c.Command, c.Args)
		for _, v := range c.Env {
			texts = append(texts, v.Value)
		}
		for _, text := range texts {
			for _, parts := range address().FindAllStringSubmatch(text, -1) {
				if host := parts[1] + parts[2]; isService(host) {
					return host
				}
			}
		}
	}
	return ""
}
