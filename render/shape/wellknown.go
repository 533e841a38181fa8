package shape

import (
	"slices"
	"strings"
)

// The API types annotations and labels as any map of strings, so the keys that
// other programs look for are listed here, by the object that they belong on.
var (
	annotations = map[string][]string{
		"Pod": {
			"prometheus.io/scrape", "prometheus.io/port", "prometheus.io/path", "cluster-autoscaler.kubernetes.io/safe-to-evict",
			"kubectl.kubernetes.io/default-container", "linkerd.io/inject",
		},
		"Service": {
			"prometheus.io/scrape", "prometheus.io/port", "prometheus.io/path", "external-dns.alpha.kubernetes.io/hostname",
			"service.beta.kubernetes.io/aws-load-balancer-type", "service.beta.kubernetes.io/aws-load-balancer-scheme",
			"service.beta.kubernetes.io/azure-load-balancer-internal", "networking.gke.io/load-balancer-type",
		},
		"Ingress": {
			"cert-manager.io/cluster-issuer", "cert-manager.io/issuer", "external-dns.alpha.kubernetes.io/hostname",
			"nginx.ingress.kubernetes.io/rewrite-target", "nginx.ingress.kubernetes.io/ssl-redirect",
			"nginx.ingress.kubernetes.io/proxy-body-size", "nginx.ingress.kubernetes.io/backend-protocol",
			"alb.ingress.kubernetes.io/scheme", "alb.ingress.kubernetes.io/target-type", "alb.ingress.kubernetes.io/listen-ports",
			"alb.ingress.kubernetes.io/certificate-arn", "alb.ingress.kubernetes.io/ssl-redirect", "alb.ingress.kubernetes.io/group.name",
		},
		"ServiceAccount":        {"eks.amazonaws.com/role-arn", "iam.gke.io/gcp-service-account", "azure.workload.identity/client-id"},
		"Deployment":            {"reloader.stakater.com/auto", "argocd.argoproj.io/sync-wave"},
		"StatefulSet":           {"reloader.stakater.com/auto", "argocd.argoproj.io/sync-wave"},
		"DaemonSet":             {"reloader.stakater.com/auto", "argocd.argoproj.io/sync-wave"},
		"PersistentVolumeClaim": {"helm.sh/resource-policy"},
		"Secret":                {"helm.sh/resource-policy"},
	}
	labels     = []string{"app.kubernetes.io/part-of", "app.kubernetes.io/component", "app.kubernetes.io/version"}
	podLabels  = []string{"sidecar.istio.io/inject", "azure.workload.identity/use"}
	nodeLabels = []string{
		"kubernetes.io/os", "kubernetes.io/arch", "kubernetes.io/hostname",
		"node.kubernetes.io/instance-type", "topology.kubernetes.io/zone", "topology.kubernetes.io/region",
	}
)

// wellKnownKeys returns the keys that suit every map where a key lands.
func wellKnownKeys(lands []Landing) []string {
	var keys []string
	first := true
	for _, l := range lands {
		if !l.Whole {
			continue
		}
		suited := keysFor(l)
		if first {
			keys, first = slices.Clone(suited), false
		}
		keys = slices.DeleteFunc(keys, func(key string) bool { return !slices.Contains(suited, key) })
	}
	return keys
}

func keysFor(l Landing) []string {
	field, kind := "."+l.Field.String(), l.Kind
	if strings.HasSuffix("."+l.Field.Parent().String(), ".template.metadata") {
		kind = "Pod"
	} else if len(l.Field) != 2 {
		kind = ""
	}
	switch {
	case strings.HasSuffix(field, ".metadata.annotations"):
		return annotations[kind]
	case strings.HasSuffix(field, ".metadata.labels") && kind == "Pod":
		return slices.Concat(labels, podLabels)
	case strings.HasSuffix(field, ".metadata.labels"):
		return labels
	case strings.HasSuffix(field, ".nodeSelector") && l.fieldType.JSONType() == "object":
		return nodeLabels
	}
	return nil
}

// wellKnownValues returns the usual labels of nodes for a field that names one.
func wellKnownValues(lands []Landing) []string {
	for _, l := range lands {
		name := l.Field.Last().Key()
		if l.Whole && (name == "topologyKey" || name == "key" && strings.Contains(l.Field.String(), ".nodeAffinity.")) {
			return nodeLabels
		}
	}
	return nil
}
