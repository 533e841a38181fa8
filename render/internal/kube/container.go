package kube

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/distribution/reference"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"helm-tweak/render/internal/spelling"
)

// A pod is what the containers of one pod are checked against.
type pod struct {
	at        *place
	spec      *corev1.PodSpec
	volumes   []string
	names     seen
	hostPorts seen
}

func checkContainer(p *place, c *corev1.Container, pod *pod, init bool) {
	p.at("name").requiredName(dnsLabel, "container name", c.Name)
	pod.names.add(p.at("name"), "container name", c.Name)
	checkImage(p.at("image"), c.Image)
	checkContainerPorts(p.at("ports"), c.Ports, pod, init)
	checkEnvironment(p, c)
	checkMounts(p, c, pod)
	checkResources(p.at("resources"), c.Resources)
	checkContainerSecurity(p.at("securityContext"), c.SecurityContext, pod)
	resized := seen{}
	for i, policy := range c.ResizePolicy {
		resized.add(p.at("resizePolicy").item(i).at("resourceName"), "resource", string(policy.ResourceName))
		oneOf(p.at("resizePolicy").item(i).at("resourceName"), policy.ResourceName, "cpu", "memory")
		oneOf(p.at("resizePolicy").item(i).at("restartPolicy"), policy.RestartPolicy, "NotRequired", "RestartContainer")
	}
	for i, claim := range c.Resources.Claims {
		at := p.at("resources", "claims").item(i).at("name")
		at.require(claim.Name != "")
		if claim.Name != "" && !slices.ContainsFunc(pod.spec.ResourceClaims, func(c corev1.PodResourceClaim) bool { return c.Name == claim.Name }) {
			at.report(Problem{Rule: RuleReference, Fault: Dangling, Message: "the pod has no resource claim called " + Show(claim.Name)}, pod.at.at("resourceClaims"))
		}
	}
	switch policy := p.at("restartPolicy"); {
	case c.RestartPolicy == nil:
	case p.v.Minor >= 35:
		oneOf(policy, *c.RestartPolicy, "Always", "OnFailure", "Never")
	case init && *c.RestartPolicy == corev1.ContainerRestartPolicyAlways:
	case p.v.Minor == 34:
		policy.report(Problem{Warning: true, Message: "Kubernetes 1.34 drops this restartPolicy, unless the gate ContainerRestartRules is on"})
	case init:
		oneOf(policy, *c.RestartPolicy, "Always")
	default:
		policy.forbid("on a container before Kubernetes 1.35")
	}
	if init && deref(c.RestartPolicy) != corev1.ContainerRestartPolicyAlways {
		for _, field := range []choice{
			{"lifecycle", c.Lifecycle != nil}, {"livenessProbe", c.LivenessProbe != nil},
			{"readinessProbe", c.ReadinessProbe != nil}, {"startupProbe", c.StartupProbe != nil},
		} {
			if field.given {
				p.at(field.name).forbid("on an init container without restartPolicy: Always", p.at("restartPolicy"))
			}
		}
		return
	}
	checkProbe(p, "livenessProbe", c.LivenessProbe, c)
	checkProbe(p, "readinessProbe", c.ReadinessProbe, c)
	checkProbe(p, "startupProbe", c.StartupProbe, c)
	if c.Lifecycle != nil {
		checkHook(p.at("lifecycle", "postStart"), c.Lifecycle.PostStart, pod)
		checkHook(p.at("lifecycle", "preStop"), c.Lifecycle.PreStop, pod)
	}
}

func checkImage(p *place, image string) {
	p.require(image != "")
	if image == "" {
		return
	}
	if trimmed := strings.TrimSpace(image); trimmed != image {
		p.report(Problem{Warning: p.v.object.Kind != "Pod", Use: []any{trimmed}, Sure: true, Message: "the image " + Show(image) + " has space around it, which no pod may have"})
		return
	}
	// The digest is left out: parsing it needs its hash function linked in.
	name, digest, pinned := strings.Cut(image, "@")
	if _, err := reference.ParseNormalizedNamed(name); err != nil || pinned && !reference.DigestRegexp.MatchString(digest) {
		p.report(Problem{Warning: true, Message: Show(image) + " is not a valid image reference, so it cannot be pulled"})
	}
}

func checkContainerPorts(p *place, ports []corev1.ContainerPort, pod *pod, init bool) {
	names, hostPorts := seen{}, pod.hostPorts
	if init {
		hostPorts = seen{} // init containers run one at a time
	}
	for i, port := range ports {
		at := p.item(i)
		at.at("name").optionalName(portName, "port name", port.Name)
		names.add(at.at("name"), "port name", port.Name)
		at.at("containerPort").require(port.ContainerPort != 0)
		if port.ContainerPort != 0 {
			checkPort(at.at("containerPort"), port.ContainerPort)
		}
		if port.HostPort == 0 {
			continue
		}
		checkPort(at.at("hostPort"), port.HostPort)
		hostPorts.add(at.at("hostPort"), "host port", strings.TrimPrefix(fmt.Sprintf("%s:%d/%s", port.HostIP, port.HostPort, cmp.Or(port.Protocol, "TCP")), ":"))
		if pod.spec.HostNetwork && !init && port.HostPort != port.ContainerPort {
			at.at("hostPort").report(Problem{Fault: Conflict, Message: fmt.Sprintf(
				"with hostNetwork, hostPort %d must equal containerPort %d", port.HostPort, port.ContainerPort)}, at.at("containerPort"), pod.at.at("hostNetwork"))
		}
	}
}

func checkEnvironment(p *place, c *corev1.Container) {
	name := relaxedEnv
	if p.v.Minor < 32 {
		name = strictEnv
	}
	for i, env := range c.Env {
		at := p.at("env").item(i)
		at.at("name").requiredName(name, "variable name", env.Name)
		from := env.ValueFrom
		if from == nil {
			continue
		}
		at.atMostOne(choice{"value", env.Value != ""}, choice{"valueFrom", true})
		at = at.at("valueFrom")
		at.exactlyOne(choice{"configMapKeyRef", from.ConfigMapKeyRef != nil}, choice{"secretKeyRef", from.SecretKeyRef != nil},
			choice{"fieldRef", from.FieldRef != nil}, choice{"resourceFieldRef", from.ResourceFieldRef != nil}, choice{"fileKeyRef", from.FileKeyRef != nil})
		checkFieldRef(at.at("fieldRef"), from.FieldRef, "metadata.name", "metadata.namespace", "metadata.uid", "spec.nodeName",
			"spec.serviceAccountName", "status.hostIP", "status.hostIPs", "status.podIP", "status.podIPs")
		checkResourceRef(at.at("resourceFieldRef"), from.ResourceFieldRef)
		if ref := from.ConfigMapKeyRef; ref != nil {
			at.at("configMapKeyRef", "name").requiredName(dnsSubdomain, "ConfigMap name", ref.Name)
			at.at("configMapKeyRef", "key").requiredName(dataKey, "ConfigMap key", ref.Key)
		}
		if ref := from.SecretKeyRef; ref != nil {
			at.at("secretKeyRef", "name").requiredName(dnsSubdomain, "Secret name", ref.Name)
			at.at("secretKeyRef", "key").requiredName(dataKey, "Secret key", ref.Key)
		}
	}
	// The server checks these names as prefixes, so a final dash passes.
	source := func(at *place, what, name string) {
		if len(name) < 2 || !strings.HasSuffix(name, "-") || dnsSubdomain.fault(name[:len(name)-2]+"a") != "" {
			at.at("name").requiredName(dnsSubdomain, what, name)
		}
	}
	for i, from := range c.EnvFrom {
		at := p.at("envFrom").item(i)
		at.at("prefix").optionalName(name, "variable prefix", from.Prefix)
		at.exactlyOne(choice{"configMapRef", from.ConfigMapRef != nil}, choice{"secretRef", from.SecretRef != nil})
		if from.ConfigMapRef != nil {
			source(at.at("configMapRef"), "ConfigMap name", from.ConfigMapRef.Name)
		}
		if from.SecretRef != nil {
			source(at.at("secretRef"), "Secret name", from.SecretRef.Name)
		}
	}
}

func checkFieldRef(p *place, ref *corev1.ObjectFieldSelector, allowed ...string) {
	if ref == nil {
		return
	}
	oneOf(p.at("apiVersion"), ref.APIVersion, "", "v1")
	key, closed := strings.CutSuffix(ref.FieldPath, "']")
	if label, ok := strings.CutPrefix(key, "metadata.labels['"); ok && closed {
		p.at("fieldPath").qualified(RuleLabel, "label key", label)
	} else if annotation, ok := strings.CutPrefix(key, "metadata.annotations['"); ok && closed {
		p.at("fieldPath").qualified(RuleAnnotation, "annotation key", strings.ToLower(annotation))
	} else if ref.FieldPath != "spec.host" { // an old name of spec.nodeName
		oneOf(p.at("fieldPath"), ref.FieldPath, allowed...)
	}
}

func checkResourceRef(p *place, ref *corev1.ResourceFieldSelector) {
	if ref == nil || strings.Contains(ref.Resource, ".hugepages-") {
		return
	}
	known := oneOf(p.at("resource"), ref.Resource, "limits.cpu", "limits.memory", "limits.ephemeral-storage",
		"requests.cpu", "requests.memory", "requests.ephemeral-storage")
	if !known || ref.Divisor.IsZero() {
		return
	}
	divisors := strings.Fields("1 1k 1M 1G 1T 1P 1E 1Ki 1Mi 1Gi 1Ti 1Pi 1Ei")
	if strings.HasSuffix(ref.Resource, "cpu") {
		divisors = []string{"1m", "1"}
	}
	oneOf(p.at("divisor"), ref.Divisor.String(), divisors...)
}

func checkMounts(p *place, c *corev1.Container, pod *pod) {
	volume := func(at *place, name string) {
		at.require(name != "")
		if name == "" || slices.Contains(pod.volumes, name) {
			return
		}
		problem := Problem{Rule: RuleReference, Fault: Dangling, Message: "the pod has no volume called " + Show(name) + " to mount"}
		if near, ok := spelling.Closest(name, pod.volumes); ok {
			problem.Use = []any{near}
			problem.Message += "; did you mean " + near + "?"
		}
		// The volume may be the one whose own name is at fault.
		names := []*place{pod.at.at("volumes", "")}
		for i := range pod.spec.Volumes {
			names = append(names, pod.at.at("volumes").item(i).at("name"))
		}
		at.report(problem, names...)
	}
	paths := seen{}
	for i, mount := range c.VolumeMounts {
		at := p.at("volumeMounts").item(i)
		volume(at.at("name"), mount.Name)
		at.at("mountPath").require(mount.MountPath != "")
		paths.add(at.at("mountPath"), "mount path", mount.MountPath)
		checkRelativePath(at.at("subPath"), mount.SubPath)
		checkRelativePath(at.at("subPathExpr"), mount.SubPathExpr)
		at.atMostOne(choice{"subPath", mount.SubPath != ""}, choice{"subPathExpr", mount.SubPathExpr != ""})
		if deref(mount.MountPropagation) == corev1.MountPropagationBidirectional && !deref(deref(c.SecurityContext).Privileged) {
			at.at("mountPropagation").forbid("to Bidirectional unless the container is privileged", p.at("securityContext", "privileged"))
		}
		if mode := mount.RecursiveReadOnly; mode != nil {
			known := oneOf(at.at("recursiveReadOnly"), *mode, "Disabled", "IfPossible", "Enabled")
			if known && *mode != corev1.RecursiveReadOnlyDisabled && !mount.ReadOnly {
				at.at("recursiveReadOnly").forbid("without readOnly", at.at("readOnly"))
			}
		}
	}
	for i, device := range c.VolumeDevices {
		at := p.at("volumeDevices").item(i)
		volume(at.at("name"), device.Name)
		at.at("devicePath").require(device.DevicePath != "")
		checkNoBacksteps(at.at("devicePath"), device.DevicePath)
		paths.add(at.at("devicePath"), "mount path", device.DevicePath)
	}
}

func checkProbe(p *place, name string, probe *corev1.Probe, c *corev1.Container) {
	if probe == nil {
		return
	}
	at := p.at(name)
	at.exactlyOne(choice{"httpGet", probe.HTTPGet != nil}, choice{"tcpSocket", probe.TCPSocket != nil},
		choice{"exec", probe.Exec != nil}, choice{"grpc", probe.GRPC != nil})
	checkActions(at, probe.Exec, probe.HTTPGet, probe.TCPSocket)
	if probe.GRPC != nil {
		checkPort(at.at("grpc", "port"), probe.GRPC.Port)
	}
	if probe.HTTPGet != nil {
		checkOwnPort(at.at("httpGet", "port"), probe.HTTPGet.Port, c, p)
	}
	if probe.TCPSocket != nil {
		checkOwnPort(at.at("tcpSocket", "port"), probe.TCPSocket.Port, c, p)
	}
	atLeast(at.at("initialDelaySeconds"), probe.InitialDelaySeconds, 0)
	atLeast(at.at("timeoutSeconds"), probe.TimeoutSeconds, 0)
	atLeast(at.at("periodSeconds"), probe.PeriodSeconds, 0)
	atLeast(at.at("successThreshold"), probe.SuccessThreshold, 0)
	atLeast(at.at("failureThreshold"), probe.FailureThreshold, 0)
	optionalAtLeast(at, "terminationGracePeriodSeconds", probe.TerminationGracePeriodSeconds, 1)
	if name == "readinessProbe" {
		if probe.TerminationGracePeriodSeconds != nil {
			at.at("terminationGracePeriodSeconds").forbid("on a readiness probe")
		}
	} else if probe.SuccessThreshold > 1 {
		at.at("successThreshold").report(Problem{Use: []any{1.0}, Sure: true, Message: "successThreshold must be 1 in a " + name})
	}
}

// checkOwnPort warns of a probe whose port name the container does not declare.
func checkOwnPort(p *place, port intstr.IntOrString, c *corev1.Container, container *place) {
	if port.Type == intstr.Int || slices.ContainsFunc(c.Ports, func(p corev1.ContainerPort) bool { return p.Name == port.StrVal }) {
		return
	}
	if !container.at("ports").faulty() {
		p.report(Problem{Rule: RuleReference, Fault: Dangling, Warning: true, Message: fmt.Sprintf(
			"the container %s has no port called %s, so the probe cannot run", c.Name, Show(port.StrVal))}, container.at("ports"))
	}
}

// faulty reports whether a problem was found at or below p.
func (p *place) faulty() bool { return p.v.object.Faulty(p.path()) }

func checkHook(p *place, hook *corev1.LifecycleHandler, pod *pod) {
	if hook == nil {
		return
	}
	p.exactlyOne(choice{"httpGet", hook.HTTPGet != nil}, choice{"tcpSocket", hook.TCPSocket != nil},
		choice{"exec", hook.Exec != nil}, choice{"sleep", hook.Sleep != nil})
	checkActions(p, hook.Exec, hook.HTTPGet, hook.TCPSocket)
	if hook.Sleep == nil {
		return
	}
	grace := int64(corev1.DefaultTerminationGracePeriodSeconds)
	if seconds := pod.spec.TerminationGracePeriodSeconds; seconds != nil {
		grace = *seconds
	}
	atLeast(p.at("sleep", "seconds"), hook.Sleep.Seconds, 0)
	if hook.Sleep.Seconds > grace {
		p.at("sleep", "seconds").report(Problem{Fault: Conflict, Message: fmt.Sprintf(
			"a sleep of %d seconds is longer than the pod's grace period of %d", hook.Sleep.Seconds, grace)}, pod.at.at("terminationGracePeriodSeconds"))
	}
}

func checkActions(p *place, exec *corev1.ExecAction, get *corev1.HTTPGetAction, socket *corev1.TCPSocketAction) {
	port := func(at *place, port intstr.IntOrString) {
		given := port != intstr.IntOrString{}
		at.require(given)
		if given {
			checkPortOrName(at, port)
		}
	}
	if exec != nil {
		p.at("exec", "command").require(len(exec.Command) > 0)
	}
	if get != nil {
		port(p.at("httpGet", "port"), get.Port)
		for i, header := range get.HTTPHeaders {
			p.at("httpGet", "httpHeaders").item(i).at("name").requiredName(headerName, "header name", header.Name)
		}
	}
	if socket != nil {
		port(p.at("tcpSocket", "port"), socket.Port)
	}
}

func checkContainerSecurity(p *place, s *corev1.SecurityContext, pod *pod) {
	if s == nil {
		return
	}
	checkID(p, "runAsUser", s.RunAsUser)
	checkID(p, "runAsGroup", s.RunAsGroup)
	checkProfiles(p, s.SeccompProfile, s.AppArmorProfile)
	if escalation := p.at("allowPrivilegeEscalation"); s.AllowPrivilegeEscalation != nil && !*s.AllowPrivilegeEscalation {
		if deref(s.Privileged) {
			p.at("privileged").forbid("while allowPrivilegeEscalation is false", escalation)
		}
		if i := slices.Index(deref(s.Capabilities).Add, "CAP_SYS_ADMIN"); i >= 0 {
			p.at("capabilities", "add").item(i).forbid("to CAP_SYS_ADMIN while allowPrivilegeEscalation is false", escalation)
		}
	}
	if deref(s.ProcMount) == corev1.UnmaskedProcMount && p.v.Minor >= 33 && (pod.spec.HostUsers == nil || *pod.spec.HostUsers) {
		p.at("procMount").forbid("to Unmasked unless hostUsers is false", pod.at.at("hostUsers"))
	}
}

func checkID(p *place, name string, id *int64) {
	if id != nil {
		between(p.at(name), *id, 0, math.MaxInt32)
	}
}

func checkProfiles(p *place, seccomp *corev1.SeccompProfile, armor *corev1.AppArmorProfile) {
	check := func(at *place, kind string, file *string) {
		switch {
		case kind == "":
			at.at("type").require(false)
		case kind == "Localhost" && file == nil:
			at.at("localhostProfile").needed("with the type Localhost", at.at("type"))
		case kind != "Localhost" && file != nil:
			at.at("localhostProfile").forbid("unless the type is Localhost", at.at("type"))
		}
	}
	if seccomp != nil {
		check(p.at("seccompProfile"), string(seccomp.Type), seccomp.LocalhostProfile)
		checkRelativePath(p.at("seccompProfile", "localhostProfile"), deref(seccomp.LocalhostProfile))
	}
	if armor != nil {
		check(p.at("appArmorProfile"), string(armor.Type), armor.LocalhostProfile)
		p.at("appArmorProfile", "localhostProfile").require(armor.LocalhostProfile == nil || *armor.LocalhostProfile != "")
	}
}

// otherLevel says where a field belongs that is often put on the wrong level of a pod.
func otherLevel(t reflect.Type, key string) string {
	has := func(t reflect.Type) bool { _, ok := layoutOf(t).fields[key]; return ok }
	switch {
	case t == reflect.TypeFor[corev1.PodSecurityContext]() && has(reflect.TypeFor[corev1.SecurityContext]()):
		return "in a container's securityContext"
	case t == reflect.TypeFor[corev1.SecurityContext]() && has(reflect.TypeFor[corev1.PodSecurityContext]()):
		return "in the pod's securityContext"
	case t == reflect.TypeFor[corev1.Container]() && has(reflect.TypeFor[corev1.PodSpec]()):
		return "to the pod"
	case t == reflect.TypeFor[corev1.ResourceRequirements]() && (key == "cpu" || key == "memory"):
		return "under requests or limits"
	}
	return ""
}
