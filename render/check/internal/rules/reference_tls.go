package rules

import (
	"slices"
	"strings"

	networkingv1 "k8s.io/api/networking/v1"

	"helm-tweak/model"
	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/internal/kube"
)

// checkTLSHosts finds a certificate's host that no rule serves, while a rule goes without a certificate.
func checkTLSHosts(ingress *networkingv1.Ingress, objects []probe.Rendered, dangling danglingFunc) {
	if len(ingress.Spec.TLS) == 0 || ingress.Spec.DefaultBackend != nil {
		return
	}
	// Controllers join the Ingresses of a host, so the others count too.
	var served, certified []string
	for _, o := range objects {
		if other, ok := o.Typed.(*networkingv1.Ingress); ok {
			if o.Faulty(model.Keys("spec", "rules")) || o.Faulty(model.Keys("spec", "tls")) {
				return
			}
			for _, rule := range other.Spec.Rules {
				served = append(served, rule.Host)
			}
			for _, entry := range other.Spec.TLS {
				certified = append(certified, entry.Hosts...)
			}
		}
	}
	var bare []string
	for _, rule := range ingress.Spec.Rules {
		if rule.Host == "" {
			return // it serves any host
		}
		if !meetsAny(rule.Host, certified) {
			bare = append(bare, rule.Host)
		}
	}
	if bare == nil {
		return
	}
	for i, entry := range ingress.Spec.TLS {
		inUse := slices.ContainsFunc(entry.Hosts, func(host string) bool { return meetsAny(host, served) })
		for j, host := range entry.Hosts {
			// Of a certificate that serves a rule, only a slip counts.
			if near := nearestName(host, bare); !meetsAny(host, served) && (near != nil || !inUse) {
				dangling(model.Keys("spec", "tls").Item(i).Child("hosts").Item(j), near,
					"no rule of the Ingress serves %s, and its rule for %s has no certificate", kube.Show(host), kube.Show(bare[0]))
			}
		}
	}
}

// meetsAny reports whether a host is one of some, allowing for a wildcard on either side.
func meetsAny(host string, hosts []string) bool {
	_, domain, _ := strings.Cut(host, ".")
	return slices.ContainsFunc(hosts, func(other string) bool {
		first, rest, _ := strings.Cut(other, ".")
		return other == host || rest == domain && (first == "*" || strings.HasPrefix(host, "*."))
	})
}
