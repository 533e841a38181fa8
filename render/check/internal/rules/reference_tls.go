package rules

import (
	"slices"
	"strings"

	networkingv1 "k8s.io/api/networking/v1"

	"helm-tweak/model"
	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/internal/kube"
)

// A hostSet holds host names, and the domain of each after a dot.
type hostSet map[string]bool

func (set hostSet) add(hosts ...string) {
	for _, host := range hosts {
		_, domain, _ := strings.Cut(host, ".")
		set[host], set["."+domain] = true, true
	}
}

// meets reports whether a host is one of the set, allowing for a wildcard on either side.
func (set hostSet) meets(host string) bool {
	first, domain, _ := strings.Cut(host, ".")
	return set[host] || set["*."+domain] || first == "*" && set["."+domain]
}

// ingressHosts are the hosts of all of a release's Ingresses, since controllers join those of one host.
type ingressHosts struct{ served, certified hostSet }

// hostsOf returns nil if the hosts are not known.
func hostsOf(objects []probe.Rendered) *ingressHosts {
	all := &ingressHosts{hostSet{}, hostSet{}}
	for _, o := range objects {
		if ingress, ok := o.Typed.(*networkingv1.Ingress); ok {
			if o.Faulty(model.Keys("spec", "rules")) || o.Faulty(model.Keys("spec", "tls")) {
				return nil
			}
			for _, rule := range ingress.Spec.Rules {
				all.served.add(rule.Host)
			}
			for _, entry := range ingress.Spec.TLS {
				all.certified.add(entry.Hosts...)
			}
		}
	}
	return all
}

// checkTLSHosts finds a certificate's host that no rule serves, while a rule goes without a certificate.
func checkTLSHosts(ingress *networkingv1.Ingress, all *ingressHosts, dangling danglingFunc) {
	if all == nil || len(ingress.Spec.TLS) == 0 || ingress.Spec.DefaultBackend != nil {
		return
	}
	var bare []string
	for _, rule := range ingress.Spec.Rules {
		if rule.Host == "" {
			return // it serves any host
		}
		if !all.certified.meets(rule.Host) {
			bare = append(bare, rule.Host)
		}
	}
	if bare == nil {
		return
	}
	for i, entry := range ingress.Spec.TLS {
		inUse := slices.ContainsFunc(entry.Hosts, all.served.meets)
		for j, host := range entry.Hosts {
			if all.served.meets(host) {
				continue
			}
			// Of a certificate that serves a rule, only a slip counts.
			if near := nearestName(host, bare); near != nil || !inUse {
				dangling(model.Keys("spec", "tls").Item(i).Child("hosts").Item(j), near,
					"no rule of the Ingress serves %s, and its rule for %s has no certificate", kube.Show(host), kube.Show(bare[0]))
			}
		}
	}
}
