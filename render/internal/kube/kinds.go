package kube

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	extensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	extensionsv1beta1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1beta1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"helm-tweak/render/internal/spelling"
)

const crdKind = "CustomResourceDefinition"

// builtIn returns the Go type of every kind that the server itself knows.
var builtIn = sync.OnceValue(func() map[schema.GroupVersionKind]reflect.Type {
	types := map[schema.GroupVersionKind]reflect.Type{
		extensionsv1.SchemeGroupVersion.WithKind(crdKind):                    reflect.TypeFor[extensionsv1.CustomResourceDefinition](),
		extensionsv1beta1.SchemeGroupVersion.WithKind(crdKind):               reflect.TypeFor[extensionsv1beta1.CustomResourceDefinition](),
		{Group: "apiregistration.k8s.io", Version: "v1", Kind: "APIService"}: reflect.TypeFor[APIService](),
	}
	for gvk, t := range scheme.Scheme.AllKnownTypes() {
		if _, ok := t.FieldByName("ObjectMeta"); ok && strings.HasPrefix(t.PkgPath(), "k8s.io/api/") {
			types[gvk] = t
		}
	}
	return types
})

// dropped lists the removed APIs whose types k8s.io/api no longer has.
var dropped = map[string]struct {
	minor     int
	successor string
}{
	"extensions/v1beta1 PodSecurityPolicy":        {16, ""},
	"policy/v1beta1 PodSecurityPolicy":            {25, ""},
	"autoscaling/v2beta1 HorizontalPodAutoscaler": {25, "autoscaling/v2"},
	"autoscaling/v2beta2 HorizontalPodAutoscaler": {26, "autoscaling/v2"},
	"batch/v2alpha1 CronJob":                      {21, "batch/v1"},
	"apiregistration.k8s.io/v1beta1 APIService":   {22, "apiregistration.k8s.io/v1"},
}

// checkServed reports an API that the chosen Kubernetes version does not have, and
// returns whether it has it. Typed is nil for a kind that is not built in.
func checkServed(p *place, gvk schema.GroupVersionKind, typed any) bool {
	api := gvk.GroupVersion().String() + " " + gvk.Kind
	old, listed := dropped[api]
	if lifecycle, ok := typed.(interface{ APILifecycleRemoved() (int, int) }); ok {
		_, old.minor = lifecycle.APILifecycleRemoved()
	}
	if lifecycle, ok := typed.(interface {
		APILifecycleReplacement() schema.GroupVersionKind
	}); ok {
		old.successor = lifecycle.APILifecycleReplacement().GroupVersion().String()
	}
	if old.minor > 0 && p.v.Minor >= old.minor {
		problem := Problem{Fault: Unserved, Message: fmt.Sprintf("Kubernetes 1.%d does not serve %s, which was removed in 1.%d", p.v.Minor, api, old.minor)}
		if old.successor != "" {
			problem.Message += "; use " + old.successor
			problem.Use = []any{old.successor}
		}
		if problem.Warning = p.v.Assumed && p.v.Minor < old.minor+supportedMinors; problem.Warning {
			problem.Message += "; that version is a guess, and --kube-version names your cluster's"
		}
		p.at("apiVersion").report(problem)
		return false
	}
	if lifecycle, ok := typed.(interface{ APILifecycleIntroduced() (int, int) }); ok {
		if _, since := lifecycle.APILifecycleIntroduced(); p.v.Minor < since {
			p.at("apiVersion").report(Problem{Fault: Unserved, Message: fmt.Sprintf("Kubernetes 1.%d does not serve %s, which came in 1.%d", p.v.Minor, api, since)})
			return false
		}
	}
	// No custom resource can live in a group without a dot.
	return typed != nil || listed || !reportMisnamed(p, gvk, !strings.Contains(gvk.Group, "."))
}

// reportMisnamed reports a kind that is not built in but can only have been meant to be.
func reportMisnamed(p *place, gvk schema.GroupVersionKind, reserved bool) bool {
	var kinds, homes []string
	for known := range builtIn() {
		if known.GroupVersion() == gvk.GroupVersion() {
			kinds = append(kinds, known.Kind)
		}
		if known.Kind == gvk.Kind && !strings.Contains(known.Version, "a") && (reserved || known.Group == gvk.Group) {
			homes = append(homes, known.GroupVersion().String())
		}
	}
	slices.Sort(kinds)
	slices.Sort(homes)
	message := fmt.Sprintf("Kubernetes has no kind %s in %s", Show(gvk.Kind), Show(gvk.GroupVersion().String()))
	near, isNear := spelling.Closest(gvk.Kind, kinds)
	switch {
	case len(homes) > 0:
		home := homes[len(homes)-1]
		p.at("apiVersion").report(Problem{Use: []any{home}, Message: message + "; use " + home})
	case isNear:
		p.at("kind").report(Problem{Use: []any{near}, Message: message + "; did you mean " + near + "?"})
	case reserved && kinds != nil:
		p.at("kind").report(Problem{Message: message})
	case reserved:
		p.at("apiVersion").report(Problem{Message: message})
	default:
		return false
	}
	return true
}

// nameSyntax returns the rule for the names of a built-in kind.
func (v *run) nameSyntax(gvk schema.GroupVersionKind) syntax {
	shortened := func(limit int) syntax {
		s := dnsSubdomain
		s.limit, s.valid = limit, func(name string) []string {
			if len(name) > limit {
				return []string{"too long"}
			}
			return dnsSubdomain.valid(name)
		}
		return s
	}
	switch gvk.Kind {
	case "Service":
		return v.serviceSyntax()
	case "Namespace", "StatefulSet":
		return dnsLabel
	case "CronJob":
		return shortened(52) // its Jobs get a suffix of 11 characters
	case "Job":
		return shortened(63) // the name becomes a label of its pods
	case "Role", "ClusterRole", "RoleBinding", "ClusterRoleBinding", "PodDisruptionBudget",
		"CertificateSigningRequest", "ClusterTrustBundle", "IPAddress", "CSIDriver", "Event", "APIService":
		return pathSegment
	}
	return dnsSubdomain
}

// checkSemantics applies the rules of the object's kind.
func checkSemantics(p *place, typed any) {
	spec := p.at("spec")
	switch o := typed.(type) {
	case *corev1.Pod:
		checkPod(p, &corev1.PodTemplateSpec{ObjectMeta: o.ObjectMeta, Spec: o.Spec})
	case *corev1.PodTemplate:
		checkPodTemplate(p.at("template"), &o.Template)
	case *corev1.ReplicationController:
		optionalAtLeast(spec, "replicas", o.Spec.Replicas, 0)
		spec.at("template").require(o.Spec.Template != nil)
		if o.Spec.Template != nil {
			checkController(spec, nil, o.Spec.Template, o.Spec.MinReadySeconds)
		}
	case *appsv1.ReplicaSet:
		optionalAtLeast(spec, "replicas", o.Spec.Replicas, 0)
		checkController(spec, o.Spec.Selector, &o.Spec.Template, o.Spec.MinReadySeconds)
	case *appsv1.Deployment:
		checkDeployment(spec, &o.Spec)
	case *appsv1.DaemonSet:
		checkDaemonSet(spec, &o.Spec)
	case *appsv1.StatefulSet:
		checkStatefulSet(spec, &o.Spec)
	case *batchv1.Job:
		checkJob(spec, &o.Spec)
	case *batchv1.CronJob:
		checkCronJob(spec, &o.Spec)
	case *corev1.Service:
		checkService(spec, &o.Spec)
		if p.v.Assumed && o.Name != "" && serviceName.fault(o.Name) != "" {
			p.at("metadata", "name").report(Problem{Rule: RuleName, Warning: true, Message: Show(o.Name) + " begins with a digit, which Kubernetes before 1.36 refuses in a Service name"})
		}
	case *corev1.Endpoints: //nolint:staticcheck // charts still render it
		checkEndpoints(p, o)
	case *networkingv1.Ingress:
		checkIngress(spec, o)
	case *networkingv1.IngressClass:
		checkIngressClass(spec, &o.Spec)
	case *networkingv1.NetworkPolicy:
		checkNetworkPolicy(spec, &o.Spec)
	case *corev1.ConfigMap:
		checkConfigMap(p, o)
	case *corev1.Secret:
		checkSecret(p, o)
	case *corev1.PersistentVolumeClaim:
		checkClaim(spec, &o.Spec)
	case *corev1.PersistentVolume:
		checkPersistentVolume(spec, &o.Spec)
	case *corev1.ResourceQuota:
		checkQuota(spec.at("hard"), o.Spec.Hard)
	case *storagev1.StorageClass:
		p.at("provisioner").qualified(RuleName, "provisioner", strings.ToLower(o.Provisioner))
		oneOf(p.at("reclaimPolicy"), deref(o.ReclaimPolicy), "", "Delete", "Retain")
	case *schedulingv1.PriorityClass:
		checkPriorityClass(p, o)
	case *rbacv1.Role:
		checkRole(p, o.Rules, true)
	case *rbacv1.ClusterRole:
		checkClusterRole(p, o)
	case *rbacv1.RoleBinding:
		checkBinding(p, o.RoleRef, o.Subjects, true)
	case *rbacv1.ClusterRoleBinding:
		checkBinding(p, o.RoleRef, o.Subjects, false)
	case *autoscalingv1.HorizontalPodAutoscaler:
		checkReplicaRange(spec, autoscalingv2.CrossVersionObjectReference(o.Spec.ScaleTargetRef), o.Spec.MinReplicas, o.Spec.MaxReplicas, false)
		optionalAtLeast(spec, "targetCPUUtilizationPercentage", o.Spec.TargetCPUUtilizationPercentage, 1)
	case *autoscalingv2.HorizontalPodAutoscaler:
		checkAutoscaler(spec, &o.Spec)
	case *policyv1.PodDisruptionBudget:
		checkDisruptionBudget(spec, &o.Spec)
	case *admissionv1.ValidatingWebhookConfiguration:
		checkWebhooks(p, o.Webhooks)
	case *admissionv1.MutatingWebhookConfiguration:
		var hooks []admissionv1.ValidatingWebhook
		for _, hook := range o.Webhooks {
			hooks = append(hooks, validating(hook))
		}
		checkWebhooks(p, hooks)
	case *APIService:
		checkAPIService(p, o)
	case *extensionsv1.CustomResourceDefinition:
		if want := o.Spec.Names.Plural + "." + o.Spec.Group; o.Name != want {
			p.at("metadata", "name").report(Problem{Rule: RuleName, Message: "the name of this definition must be " + Show(want)}, spec.at("group"), spec.at("names"))
		}
	}
}

func checkPriorityClass(p *place, class *schedulingv1.PriorityClass) {
	if strings.HasPrefix(class.Name, "system-") {
		p.at("metadata", "name").report(Problem{Rule: RuleName, Message: `PriorityClass names that begin with "system-" are reserved`})
	} else if class.Value > 1_000_000_000 {
		p.at("value").invalid("must be 1000000000 or less, not %d", class.Value)
	}
}
