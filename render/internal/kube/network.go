package kube

import (
	"bytes"
	"cmp"
	"fmt"
	"net"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"
)

// serviceSyntax returns the rule for Service names, which may begin with a
// digit since Kubernetes 1.36.
func (v *run) serviceSyntax() syntax {
	if v.Minor < 36 {
		return serviceName
	}
	return dnsLabel
}

func checkService(p *place, spec *corev1.ServiceSpec) {
	kind := p.at("type")
	balancer := spec.Type == corev1.ServiceTypeLoadBalancer
	onNodes := balancer || spec.Type == corev1.ServiceTypeNodePort
	external := spec.Type == corev1.ServiceTypeExternalName
	headless := spec.ClusterIP == corev1.ClusterIPNone
	p.at("ports").require(len(spec.Ports) > 0 || headless || external)
	checkServicePorts(p.at("ports"), spec.Ports, spec.Type)
	checkLabels(p.at("selector"), spec.Selector)
	switch {
	case spec.ClusterIP == "":
	case external:
		p.at("clusterIP").forbid("with the type ExternalName", kind)
	case headless && onNodes:
		p.at("clusterIP").forbid("to None with the type "+string(spec.Type), kind)
	case !headless:
		checkIP(p.at("clusterIP"), spec.ClusterIP)
	}
	if len(spec.ClusterIPs) > 0 && spec.ClusterIPs[0] != spec.ClusterIP {
		p.at("clusterIPs").forbid("unless clusterIP is its first address", p.at("clusterIP"))
	}
	for i, address := range spec.ClusterIPs {
		if i > 0 {
			checkIP(p.at("clusterIPs").item(i), address)
		}
	}
	if external {
		if name := strings.TrimSuffix(spec.ExternalName, "."); name == "" {
			p.at("externalName").needed("with the type ExternalName", kind)
		} else {
			checkHost(p.at("externalName"), name, false)
		}
	}
	for i, address := range spec.ExternalIPs {
		checkRoutableIP(p.at("externalIPs").item(i), address)
	}
	families := seen{}
	for i, family := range spec.IPFamilies {
		oneOf(p.at("ipFamilies").item(i), family, "IPv4", "IPv6")
		families.add(p.at("ipFamilies").item(i), "IP family", string(family))
	}
	if len(spec.IPFamilies) > 1 && deref(spec.IPFamilyPolicy) == corev1.IPFamilyPolicySingleStack {
		p.at("ipFamilies").forbid("to two families with ipFamilyPolicy: SingleStack", p.at("ipFamilyPolicy"))
	}
	for _, only := range []struct {
		choice
		allowed bool
		when    string
	}{
		{choice{"loadBalancerSourceRanges", len(spec.LoadBalancerSourceRanges) > 0}, balancer, "unless the type is LoadBalancer"},
		{choice{"loadBalancerClass", spec.LoadBalancerClass != nil}, balancer, "unless the type is LoadBalancer"},
		{choice{"allocateLoadBalancerNodePorts", spec.AllocateLoadBalancerNodePorts != nil}, balancer, "unless the type is LoadBalancer"},
		{choice{"externalTrafficPolicy", spec.ExternalTrafficPolicy != ""}, onNodes || !external && len(spec.ExternalIPs) > 0, "unless the type is NodePort or LoadBalancer"},
		{choice{"healthCheckNodePort", spec.HealthCheckNodePort != 0}, balancer && spec.ExternalTrafficPolicy == corev1.ServiceExternalTrafficPolicyLocal, "except on a LoadBalancer with externalTrafficPolicy: Local"},
		{choice{"ipFamilies", len(spec.IPFamilies) > 0}, !external, "with the type ExternalName"},
		{choice{"ipFamilyPolicy", spec.IPFamilyPolicy != nil}, !external, "with the type ExternalName"},
	} {
		if only.given && !only.allowed {
			p.at(only.name).forbid(only.when, kind)
		}
	}
	for i, source := range spec.LoadBalancerSourceRanges {
		checkCIDR(p.at("loadBalancerSourceRanges").item(i), strings.TrimSpace(source))
	}
	if spec.LoadBalancerClass != nil {
		p.at("loadBalancerClass").qualified(RuleName, "load balancer class", *spec.LoadBalancerClass)
	}
	if p.v.serverSide && p.v.Apply.OnlyUnder == 0 {
		between(p.at("healthCheckNodePort"), spec.HealthCheckNodePort, 0, 65535)
	}
	checkNodePort(p.at("healthCheckNodePort"), spec.HealthCheckNodePort)
	if timeout := deref(deref(spec.SessionAffinityConfig).ClientIP).TimeoutSeconds; timeout != nil && spec.SessionAffinity == corev1.ServiceAffinityClientIP {
		between(p.at("sessionAffinityConfig", "clientIP", "timeoutSeconds"), *timeout, 1, 86400)
	}
	if spec.TrafficDistribution != nil {
		oneOf(p.at("trafficDistribution"), *spec.TrafficDistribution, "PreferClose", "PreferSameZone", "PreferSameNode")
	}
}

func checkServicePorts(p *place, ports []corev1.ServicePort, kind corev1.ServiceType) {
	names, numbers, nodePorts := seen{}, seen{}, seen{}
	for i, port := range ports {
		at, protocol := p.item(i), cmp.Or(port.Protocol, corev1.ProtocolTCP)
		at.at("name").require(port.Name != "" || len(ports) == 1)
		at.at("name").optionalName(dnsLabel, "port name", port.Name)
		names.add(at.at("name"), "port name", port.Name)
		at.at("port").require(port.Port != 0)
		if port.Port != 0 {
			checkPort(at.at("port"), port.Port)
			numbers.add(at.at("port"), "port", fmt.Sprintf("%d/%s", port.Port, protocol))
		}
		if port.TargetPort != intstr.FromInt32(0) && port.TargetPort != intstr.FromString("") {
			checkPortOrName(at.at("targetPort"), port.TargetPort)
		}
		if port.AppProtocol != nil {
			at.at("appProtocol").qualified(RuleField, "application protocol", *port.AppProtocol)
		}
		if port.NodePort != 0 {
			if kind == "" || kind == corev1.ServiceTypeClusterIP {
				at.at("nodePort").forbid("with the type ClusterIP", p.parent.at("type"))
			}
			checkNodePort(at.at("nodePort"), port.NodePort)
			nodePorts.add(at.at("nodePort"), "node port", fmt.Sprintf("%d/%s", port.NodePort, protocol))
		}
	}
}

func checkRoutableIP(p *place, address string) {
	ip := checkIP(p, address)
	if ip.IsUnspecified() || ip.IsLoopback() || ip.IsLinkLocalUnicast() || ip.IsLinkLocalMulticast() {
		p.invalid("cannot be an unspecified, loopback or link-local address")
	}
}

func checkEndpoints(p *place, endpoints *corev1.Endpoints) { //nolint:staticcheck // charts still render it
	for i, subset := range endpoints.Subsets {
		at := p.at("subsets").item(i)
		at.at("addresses").require(len(subset.Addresses)+len(subset.NotReadyAddresses) > 0)
		for j, address := range subset.Addresses {
			checkRoutableIP(at.at("addresses").item(j).at("ip"), address.IP)
		}
		for j, port := range subset.Ports {
			portAt := at.at("ports").item(j)
			portAt.at("name").require(port.Name != "" || len(subset.Ports) == 1)
			portAt.at("name").optionalName(dnsLabel, "port name", port.Name)
			checkPort(portAt.at("port"), port.Port)
		}
	}
}

// checkNodePort only warns: a cluster may have its own range, and a dry run checks none.
func checkNodePort(p *place, port int32) {
	if port != 0 && (port < 30000 || port > 32767) {
		p.report(Problem{Warning: true, Message: fmt.Sprintf("%s %d is outside 30000-32767, the range that a cluster allows unless it is set up otherwise", p.name(), port)})
	}
}

func checkIngress(p *place, ingress *networkingv1.Ingress) {
	spec := &ingress.Spec
	if len(spec.Rules) == 0 && spec.DefaultBackend == nil {
		p.missingOneOf(choice{name: "rules"}, choice{name: "defaultBackend"})
	}
	if class := spec.IngressClassName; class != nil {
		p.at("ingressClassName").named(RuleName, dnsSubdomain, "IngressClass name", *class)
		const annotation = "kubernetes.io/ingress.class"
		if old, ok := ingress.Annotations[annotation]; ok && old != *class {
			p.parent.at("metadata", "annotations", annotation).forbid("to another class than ingressClassName", p.at("ingressClassName"))
		}
	}
	if spec.DefaultBackend != nil {
		checkBackend(p.at("defaultBackend"), *spec.DefaultBackend)
	}
	for i, rule := range spec.Rules {
		at := p.at("rules").item(i)
		if net.ParseIP(rule.Host) != nil {
			at.at("host").invalid("must be a DNS name, not the address %s", Show(rule.Host))
		} else if rule.Host != "" {
			checkHost(at.at("host"), rule.Host, true)
		}
		if rule.HTTP != nil {
			at.at("http", "paths").require(len(rule.HTTP.Paths) > 0)
			for j, path := range rule.HTTP.Paths {
				checkIngressPath(at.at("http", "paths").item(j), path)
			}
		}
	}
	for i, tls := range spec.TLS {
		for j, host := range tls.Hosts {
			checkHost(p.at("tls").item(i).at("hosts").item(j), host, true)
		}
		p.at("tls").item(i).at("secretName").optionalName(dnsSubdomain, "Secret name", tls.SecretName)
	}
}

func checkIngressPath(p *place, path networkingv1.HTTPIngressPath) {
	checkBackend(p.at("backend"), path.Backend)
	p.at("pathType").require(path.PathType != nil)
	literal := deref(path.PathType) == networkingv1.PathTypeExact || deref(path.PathType) == networkingv1.PathTypePrefix
	if !literal && path.Path == "" {
		return
	}
	absolute := checkAbsolutePath(p.at("path"), path.Path)
	if !absolute || !literal {
		return
	}
	for _, part := range []string{"//", "/./", "/../", "%2f", "%2F"} {
		if strings.Contains(path.Path, part) {
			p.at("path").invalid("cannot hold %q", part)
		}
	}
	if strings.HasSuffix(path.Path, "/..") || strings.HasSuffix(path.Path, "/.") {
		p.at("path").invalid("cannot end in a dot segment")
	}
}

func checkBackend(p *place, backend networkingv1.IngressBackend) {
	p.exactlyOne(choice{"service", backend.Service != nil}, choice{"resource", backend.Resource != nil})
	if r := backend.Resource; r != nil {
		checkTypedRef(p.at("resource"), r.APIGroup, r.Kind, r.Name)
	}
	s := backend.Service
	if s == nil {
		return
	}
	p.v.object.Backends = append(p.v.object.Backends, Backend{p.at("service").path(), *s})
	p.at("service", "name").requiredName(p.v.serviceSyntax(), "Service name", s.Name)
	at := p.at("service", "port")
	at.exactlyOne(choice{"name", s.Port.Name != ""}, choice{"number", s.Port.Number != 0})
	at.at("name").optionalName(portName, "port name", s.Port.Name)
	if s.Port.Number != 0 {
		checkPort(at.at("number"), s.Port.Number)
	}
}

func checkTypedRef(p *place, group *string, kind, name string) {
	if group != nil {
		p.at("apiGroup").named(RuleName, dnsSubdomain, "API group", *group)
	}
	p.at("kind").requiredName(pathSegment, "kind", kind)
	p.at("name").requiredName(pathSegment, "name", name)
}

func checkIngressClass(p *place, spec *networkingv1.IngressClassSpec) {
	at := p.at("controller")
	at.require(spec.Controller != "")
	if spec.Controller != "" && (len(spec.Controller) > 250 || len(validation.IsDomainPrefixedPath(nil, spec.Controller)) > 0) {
		at.invalid("must be a domain and a path of up to 250 characters, such as example.com/ingress, not %s", Show(spec.Controller))
	}
	if ref, at := spec.Parameters, p.at("parameters"); ref != nil {
		checkTypedRef(at, ref.APIGroup, ref.Kind, ref.Name)
		if ref.Namespace != nil {
			at.at("namespace").named(RuleName, dnsLabel, "namespace", *ref.Namespace)
		}
		oneOf(at.at("scope"), *cmp.Or(ref.Scope, new("Cluster")), "Cluster", "Namespace")
		if namespaced := deref(ref.Scope) == "Namespace"; namespaced && ref.Namespace == nil {
			at.at("namespace").needed("with the scope Namespace", at.at("scope"))
		} else if !namespaced && ref.Namespace != nil {
			at.at("namespace").forbid("with the scope Cluster", at.at("scope"))
		}
	}
}

func checkNetworkPolicy(p *place, spec *networkingv1.NetworkPolicySpec) {
	checkSelector(p.at("podSelector"), &spec.PodSelector)
	if len(spec.PolicyTypes) > 2 {
		p.at("policyTypes").invalid("may hold at most two types")
	}
	for i, rule := range spec.Ingress {
		checkPolicyRule(p.at("ingress").item(i), rule.Ports, "from", rule.From)
	}
	for i, rule := range spec.Egress {
		checkPolicyRule(p.at("egress").item(i), rule.Ports, "to", rule.To)
	}
}

func checkPolicyRule(p *place, ports []networkingv1.NetworkPolicyPort, direction string, peers []networkingv1.NetworkPolicyPeer) {
	for i, port := range ports {
		at := p.at("ports").item(i)
		if port.Port != nil {
			checkPortOrName(at.at("port"), *port.Port)
		}
		switch {
		case port.EndPort == nil:
		case port.Port == nil || port.Port.Type == intstr.String:
			at.at("endPort").forbid("unless port is a number", at.at("port"))
		case *port.EndPort < port.Port.IntVal:
			at.at("endPort").forbid("below port", at.at("port"))
		default:
			checkPort(at.at("endPort"), *port.EndPort)
		}
	}
	for i, peer := range peers {
		at := p.at(direction).item(i)
		checkSelector(at.at("podSelector"), peer.PodSelector)
		checkSelector(at.at("namespaceSelector"), peer.NamespaceSelector)
		selects := peer.PodSelector != nil || peer.NamespaceSelector != nil
		if peer.IPBlock == nil {
			if !selects {
				at.missingOneOf(choice{name: "podSelector"}, choice{name: "namespaceSelector"}, choice{name: "ipBlock"})
			}
			continue
		}
		if selects {
			at.at("ipBlock").forbid("together with a selector", at.at("podSelector"), at.at("namespaceSelector"))
		}
		block := checkCIDR(at.at("ipBlock", "cidr"), peer.IPBlock.CIDR)
		for j, except := range peer.IPBlock.Except {
			hole := at.at("ipBlock", "except").item(j)
			inner := checkCIDR(hole, except)
			if inner != nil && block != nil && (!block.Contains(inner.IP) || bytes.Compare(inner.Mask, block.Mask) <= 0) {
				hole.forbid("to a range that is not inside cidr", at.at("ipBlock", "cidr"))
			}
		}
	}
}
