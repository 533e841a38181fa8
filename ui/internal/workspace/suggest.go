package workspace

import (
	"slices"
	"strings"

	"helm-tweak/model"
)

// wellKnown lists keys that people often add, by the ending of their map's name.
var wellKnown = map[string][]string{
	"annotations": {
		"prometheus.io/scrape", "prometheus.io/port", "prometheus.io/path",
		"eks.amazonaws.com/role-arn", "iam.gke.io/gcp-service-account", "azure.workload.identity/client-id",
		"cert-manager.io/cluster-issuer", "cert-manager.io/issuer", "external-dns.alpha.kubernetes.io/hostname",
		"nginx.ingress.kubernetes.io/rewrite-target", "nginx.ingress.kubernetes.io/ssl-redirect",
		"nginx.ingress.kubernetes.io/proxy-body-size", "nginx.ingress.kubernetes.io/backend-protocol",
		"alb.ingress.kubernetes.io/scheme", "alb.ingress.kubernetes.io/target-type",
		"alb.ingress.kubernetes.io/listen-ports", "alb.ingress.kubernetes.io/certificate-arn",
		"alb.ingress.kubernetes.io/ssl-redirect", "alb.ingress.kubernetes.io/group.name",
		"service.beta.kubernetes.io/aws-load-balancer-type", "service.beta.kubernetes.io/aws-load-balancer-scheme",
		"service.beta.kubernetes.io/azure-load-balancer-internal", "networking.gke.io/load-balancer-type",
		"cluster-autoscaler.kubernetes.io/safe-to-evict", "kubectl.kubernetes.io/default-container",
		"linkerd.io/inject", "reloader.stakater.com/auto", "argocd.argoproj.io/sync-wave", "helm.sh/resource-policy",
	},
	"labels": {
		"app.kubernetes.io/part-of", "app.kubernetes.io/component", "app.kubernetes.io/version",
		"sidecar.istio.io/inject", "azure.workload.identity/use",
	},
	"nodeselector": {
		"kubernetes.io/os", "kubernetes.io/arch", "kubernetes.io/hostname",
		"node.kubernetes.io/instance-type", "topology.kubernetes.io/zone", "topology.kubernetes.io/region",
	},
	"resources": {"requests", "limits"},
	"requests":  {"cpu", "memory", "ephemeral-storage"},
	"limits":    {"cpu", "memory", "ephemeral-storage"},
}

// KeyChoices returns keys worth offering for the map at p: those that the
// schema, the defaults and sibling items know, then well-known ones. Keys that
// are there already come last.
func KeyChoices(s *Snapshot, p model.Path) []string {
	keys := slices.Clone(s.Chart.Schema(p).Keys)
	known := []model.Path{p}
	if p.Last().IsIndex() {
		known = append(known, p.Parent().Item(0))
	}
	for _, at := range known {
		for _, tree := range []model.Values{s.Defaults(), s.Effective()} {
			v, _ := model.Lookup(tree, at)
			if m, ok := v.(model.Values); ok {
				keys = append(keys, s.Stack().Keys(at, m)...)
			}
		}
	}
	for ending, names := range wellKnown {
		if strings.HasSuffix(strings.ToLower(p.Last().Key()), ending) {
			keys = append(keys, names...)
		}
	}
	if p.Last().IsIndex() && model.NamesString(p.Child("value")) {
		keys = append(keys, "name", "value", "valueFrom")
	}
	var absent, present []string
	for _, k := range keys {
		if slices.Contains(absent, k) || slices.Contains(present, k) {
			continue
		}
		if _, ok := model.Lookup(s.Effective(), p.Child(k)); ok {
			present = append(present, k)
		} else {
			absent = append(absent, k)
		}
	}
	return append(absent, present...)
}

// ValueChoices returns the values that the schema allows at p, or both booleans
// where there is one now.
func ValueChoices(s *Snapshot, p model.Path) []any {
	schema := s.Chart.Schema(p)
	now, _ := model.Lookup(s.Basis(), p)
	switch {
	case len(schema.Enum) > 0:
		return schema.Enum
	case model.TypeOf(now) == model.TypeBoolean, now == nil && slices.Contains(schema.Types, "boolean"):
		return []any{true, false}
	}
	return nil
}
