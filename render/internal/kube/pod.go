package kube

import (
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"helm-tweak/render/internal/spelling"
)

// checkPodTemplate checks the template of a workload. Claims names the volumes
// that a StatefulSet adds.
func checkPodTemplate(p *place, template *corev1.PodTemplateSpec, claims ...string) {
	checkLabelsAndAnnotations(p.at("metadata"), template)
	checkPod(p, template, claims...)
	if len(template.Spec.EphemeralContainers) > 0 {
		p.at("spec", "ephemeralContainers").forbid("in a pod template")
	}
}

// checkPod checks a pod but for its general metadata, and records it on the object.
func checkPod(p *place, template *corev1.PodTemplateSpec, claims ...string) {
	p.v.object.Pod, p.v.object.PodField = template, p.path()
	spec, at := &template.Spec, p.at("spec")
	pod := &pod{at: at, spec: spec, volumes: slices.Clone(claims), names: seen{}, hostPorts: seen{}}
	volumes := seen{}
	for i := range spec.Volumes {
		volume, name := &spec.Volumes[i], at.at("volumes").item(i).at("name")
		pod.volumes = append(pod.volumes, volume.Name)
		if slices.Contains(claims, volume.Name) {
			continue // the claim takes its place
		}
		valid := name.requiredName(dnsLabel, "volume name", volume.Name)
		if !valid {
			name.lose()
		}
		volumes.add(name, "volume name", volume.Name)
		checkVolume(name.parent, &volume.VolumeSource)
	}
	at.at("containers").require(len(spec.Containers) > 0)
	for i := range spec.Containers {
		checkContainer(at.at("containers").item(i), &spec.Containers[i], pod, false)
	}
	for i := range spec.InitContainers {
		checkContainer(at.at("initContainers").item(i), &spec.InitContainers[i], pod, true)
	}
	checkPodNames(at, spec)
	checkPodSecurity(at, spec)
	checkPodDNS(at, spec)
	checkScheduling(at, spec)
	checkPodAnnotations(p.at("metadata", "annotations"), template.Annotations, pod)
	if seconds := spec.ActiveDeadlineSeconds; seconds != nil {
		between(at.at("activeDeadlineSeconds"), *seconds, 1, math.MaxInt32)
	}
	if spec.Resources != nil {
		checkResources(at.at("resources"), *spec.Resources)
	}
	if spec.OS != nil {
		oneOf(at.at("os", "name"), spec.OS.Name, "linux", "windows")
	}
}

func checkPodNames(p *place, spec *corev1.PodSpec) {
	p.at("serviceAccountName").optionalName(dnsSubdomain, "ServiceAccount name", spec.ServiceAccountName)
	if spec.ServiceAccountName == "" {
		p.at("serviceAccount").optionalName(dnsSubdomain, "ServiceAccount name", spec.DeprecatedServiceAccount)
	}
	p.at("nodeName").optionalName(dnsSubdomain, "node name", spec.NodeName)
	if p.v.object.Kind != "StatefulSet" { // which sets both itself
		p.at("hostname").optionalName(dnsLabel, "host name", spec.Hostname)
		p.at("subdomain").optionalName(dnsLabel, "subdomain", spec.Subdomain)
	}
	p.at("priorityClassName").optionalName(dnsSubdomain, "PriorityClass name", spec.PriorityClassName)
	if spec.RuntimeClassName != nil {
		p.at("runtimeClassName").named(RuleName, dnsSubdomain, "RuntimeClass name", *spec.RuntimeClassName)
	}
	for i, gate := range spec.ReadinessGates {
		p.at("readinessGates").item(i).at("conditionType").qualified(RuleName, "condition type", string(gate.ConditionType))
	}
	gates := seen{}
	for i, gate := range spec.SchedulingGates {
		p.at("schedulingGates").item(i).at("name").qualified(RuleName, "gate name", gate.Name)
		gates.add(p.at("schedulingGates").item(i).at("name"), "gate", gate.Name)
	}
	for i, claim := range spec.ResourceClaims {
		at := p.at("resourceClaims").item(i)
		at.at("name").requiredName(dnsLabel, "claim name", claim.Name)
		at.exactlyOne(choice{"resourceClaimName", claim.ResourceClaimName != nil}, choice{"resourceClaimTemplateName", claim.ResourceClaimTemplateName != nil})
	}
}

const sysctlPart = `[a-z0-9]([-_a-z0-9]*[a-z0-9])?`

var sysctlName = spelling.Pattern(`^` + sysctlPart + `([./]` + sysctlPart + `)*$`)

func checkPodSecurity(p *place, spec *corev1.PodSpec) {
	if spec.HostPID && deref(spec.ShareProcessNamespace) {
		p.at("shareProcessNamespace").forbid("together with hostPID", p.at("hostPID"))
	}
	if spec.HostUsers != nil && !*spec.HostUsers {
		for _, host := range []choice{{"hostNetwork", spec.HostNetwork}, {"hostPID", spec.HostPID}, {"hostIPC", spec.HostIPC}} {
			if host.given {
				p.at(host.name).forbid("while hostUsers is false", p.at("hostUsers"))
			}
		}
	}
	s, at := spec.SecurityContext, p.at("securityContext")
	if s == nil {
		return
	}
	checkID(at, "runAsUser", s.RunAsUser)
	checkID(at, "runAsGroup", s.RunAsGroup)
	checkID(at, "fsGroup", s.FSGroup)
	for i, group := range s.SupplementalGroups {
		between(at.at("supplementalGroups").item(i), group, 0, math.MaxInt32)
	}
	checkProfiles(at, s.SeccompProfile, s.AppArmorProfile)
	if s.SELinuxChangePolicy != nil {
		oneOf(at.at("seLinuxChangePolicy"), *s.SELinuxChangePolicy, "Recursive", "MountOption")
	}
	names := seen{}
	for i, sysctl := range s.Sysctls {
		name := at.at("sysctls").item(i).at("name")
		name.require(sysctl.Name != "")
		if sysctl.Name != "" && (len(sysctl.Name) > 253 || !sysctlName().MatchString(sysctl.Name)) {
			name.invalid("must be a kernel parameter such as net.core.somaxconn, not %s", Show(sysctl.Name))
		}
		names.add(name, "sysctl", sysctl.Name)
		if spec.HostNetwork && strings.HasPrefix(sysctl.Name, "net.") {
			name.forbid("to a network parameter together with hostNetwork", p.at("hostNetwork"))
		}
	}
}

func checkPodDNS(p *place, spec *corev1.PodSpec) {
	config, at := deref(spec.DNSConfig), p.at("dnsConfig")
	if spec.DNSPolicy == corev1.DNSNone && len(config.Nameservers) == 0 {
		at.at("nameservers").needed("with dnsPolicy: None", p.at("dnsPolicy"))
	}
	if len(config.Nameservers) > 3 {
		at.at("nameservers").invalid("may hold at most 3 addresses")
	}
	for i, server := range config.Nameservers {
		checkIP(at.at("nameservers").item(i), server)
	}
	if len(config.Searches) > 32 {
		at.at("searches").invalid("may hold at most 32 domains")
	}
	for i, search := range config.Searches {
		if domain := strings.TrimSuffix(search, "."); search != "." && len(validation.IsDNS1123SubdomainWithUnderscore(domain)) > 0 {
			checkHost(at.at("searches").item(i), domain, false)
		}
	}
	for i, option := range config.Options {
		at.at("options").item(i).at("name").require(option.Name != "")
	}
	for i, alias := range spec.HostAliases {
		checkIP(p.at("hostAliases").item(i).at("ip"), alias.IP)
		for j, host := range alias.Hostnames {
			checkHost(p.at("hostAliases").item(i).at("hostnames").item(j), host, false)
		}
	}
}

// checkPodAnnotations checks the annotations that the server itself reads.
func checkPodAnnotations(p *place, annotations map[string]string, pod *pod) {
	for _, key := range sortedKeys(annotations) {
		value, at := annotations[key], p.at(key)
		profile := func(known ...string) {
			if !slices.Contains(known, value) && !strings.HasPrefix(value, "localhost/") {
				at.report(Problem{Rule: RuleAnnotation, Message: key + " must be runtime/default, unconfined or localhost/NAME, not " + Show(value)})
			}
		}
		if container, ok := strings.CutPrefix(key, corev1.DeprecatedAppArmorBetaContainerAnnotationKeyPrefix); ok {
			if pod.names[container] == nil {
				at.report(Problem{Rule: RuleReference, Fault: Dangling, Message: "the AppArmor annotation names the container " + Show(container) + ", which the pod does not have"}, pod.at.at("containers"))
			}
			profile("", "runtime/default", "unconfined")
		} else if key == corev1.SeccompPodAnnotationKey || strings.HasPrefix(key, corev1.SeccompContainerAnnotationKeyPrefix) {
			profile("runtime/default", "docker/default", "unconfined")
		}
	}
}
