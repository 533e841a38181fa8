package cluster

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"
	quota "k8s.io/apiserver/pkg/quota/v1"
	podresource "k8s.io/component-helpers/resource"

	"helm-tweak/model"
	"helm-tweak/render/upgrade"
)

// A dry run counts one object against a quota, and one pod beside those that it
// would replace. This file adds up what the whole upgrade takes.

func (p *plan) addUpQuotas() {
	byNamespace := map[string][]*step{}
	for _, s := range p.steps {
		if s.served && s.Namespace != "" && s.hook == "" && s.unread == nil && (p.isChanged(s) || p.makesPods(s)) {
			byNamespace[s.Namespace] = append(byNamespace[s.Namespace], s)
		}
	}
	for _, namespace := range slices.Sorted(maps.Keys(byNamespace)) {
		quotas, err := p.list("v1", "ResourceQuota", namespace, "")
		isWhole := err == nil
		if err != nil {
			p.whole.doubts = append(p.whole.doubts, err)
		}
		for _, tree := range quotas {
			q := decode[corev1.ResourceQuota](tree)
			if own := p.byID[upgrade.ID{Kind: "ResourceQuota", Namespace: namespace, Name: q.Name}]; own != nil {
				q.Status.Hard = decode[corev1.ResourceQuota](own.Tree).Spec.Hard
			}
			isScoped := len(q.Spec.Scopes) > 0 || q.Spec.ScopeSelector != nil
			isWhole = !isScoped && p.addUp(q, byNamespace[namespace]) && isWhole
		}
		for _, s := range byNamespace[namespace] {
			if s.overQuota != nil && !isWhole && !s.isRefused() {
				h := *s.overQuota
				h.Grade, h.Message = upgrade.Risky, "unless the pods that go make room: "+h.Message
				s.hazards = append(s.hazards, h)
			}
		}
	}
}

// addUp reports the steps that pass a quota, and whether it could count their pods.
func (p *plan) addUp(q corev1.ResourceQuota, steps []*step) (counted bool) {
	used, counted := q.Status.Used, true
	take := func(s *step, what string, more corev1.ResourceList) bool {
		total := quota.Add(used, more)
		for _, name := range slices.Sorted(maps.Keys(q.Status.Hard)) {
			hard, added, sum := q.Status.Hard[name], more[name], total[name]
			if added.Sign() > 0 && sum.Cmp(hard) > 0 {
				s.add(upgrade.Hazard{Rule: upgrade.RuleAdmission, Grade: upgrade.Refused, Cause: "quota " + q.Name, Standing: s == &p.whole,
					Message: fmt.Sprintf("%s would take %s to %s, and the quota %s allows %s", what, name, &sum, q.Name, &hard)})
				return false
			}
		}
		used = total
		return true
	}
	// Helm stores the record first, then creates and updates, and deletes last. Pods wait for room.
	if records, _ := storage(); p.Sync == nil && q.Namespace == cmp.Or(p.StorageNamespace, p.Namespace) && len(p.History) < keptRevisions {
		take(&p.whole, "the release's new record", count(records, 1))
	}
	running := map[*step]corev1.ResourceList{}
	for _, s := range slices.Concat(steps, p.gone) {
		if !s.isRefused() && p.byID[s.ID] == s {
			take(s, "with the rest of the upgrade, "+s.String(), quota.Subtract(objectUsage(s, s.Tree), objectUsage(s, s.live)))
		}
		if s.templateIn(s.live) != nil && s.Namespace == q.Namespace {
			var err error
			if running[s], err = p.podsOf(s); err != nil {
				p.whole.doubts, counted = append(p.whole.doubts, err), false
			}
		}
	}
	if !counted {
		return false
	}
	var growing []*step
	for _, s := range slices.Concat(steps, p.gone) {
		switch {
		case p.byID[s.ID] != s:
			used = quota.Subtract(used, running[s])
		case s.isRefused() || s.templateIn(s.Tree) == nil || s.Kind == "CronJob" || !p.isChanged(s):
		case p.makesPods(s):
			growing = append(growing, s)
			if !p.mustSurge(s) {
				used, running[s] = quota.Subtract(used, running[s]), nil
			}
		default:
			used = quota.Add(quota.Subtract(used, running[s]), times(p.podUsage(s), s.replicas()))
		}
	}
	for _, s := range growing {
		one, before := p.podUsage(s), used
		if running[s] != nil && !take(s, fmt.Sprintf("%s starts a new pod before it ends an old one, which", s.ID), one) {
			continue
		}
		used = quota.Subtract(before, running[s])
		if !take(s, "the pods of "+s.String(), quota.Add(times(one, s.replicas()), newClaims(s))) {
			used = before
		}
	}
	return true
}

// keptRevisions is the least number of records that a tool keeps by default. Past that, one goes before the next comes.
const keptRevisions = 5

// mustSurge reports whether a rollout cannot end a pod before it has started one.
func (p *plan) mustSurge(s *step) bool {
	strategy := decode[appsv1.Deployment](s.Tree).Spec.Strategy
	if s.Kind != "Deployment" || strategy.Type == appsv1.RecreateDeploymentStrategyType || !p.restarts(s) {
		return false
	}
	rolling, quarter := cmp.Or(strategy.RollingUpdate, &appsv1.RollingUpdateDeployment{}), intstr.FromString("25%")
	surge, _ := intstr.GetScaledValueFromIntOrPercent(cmp.Or(rolling.MaxSurge, &quarter), int(s.replicas()), true) // a malformed one is a finding by itself
	unavailable, _ := intstr.GetScaledValueFromIntOrPercent(cmp.Or(rolling.MaxUnavailable, &quarter), int(s.replicas()), false)
	was, _ := upgrade.At(s.live, "spec", "replicas").(int64)
	return unavailable == 0 && surge > 0 && s.replicas() >= was
}

func number(n int64) resource.Quantity { return *resource.NewQuantity(n, resource.DecimalSI) }

// count is the usage of some objects of a kind, under both of its names.
func count(kind metav1.APIResource, n int64) corev1.ResourceList {
	name := schema.GroupResource{Group: kind.Group, Resource: kind.Name}.String()
	return corev1.ResourceList{corev1.ResourceName(name): number(n), corev1.ResourceName("count/" + name): number(n)}
}

func times(usage corev1.ResourceList, n int64) corev1.ResourceList {
	all := corev1.ResourceList{}
	for name, amount := range usage {
		amount = amount.DeepCopy()
		amount.Mul(n)
		all[name] = amount
	}
	return all
}

// objectUsage returns what a version of a step's object takes itself.
func objectUsage(s *step, object model.Values) corev1.ResourceList {
	switch kind := (upgrade.ID{Group: s.Group, Kind: s.Kind}); {
	case object == nil:
		return nil
	case kind == upgrade.ID{Kind: "Pod"}:
		return usageOfPod(decode[corev1.Pod](object))
	case kind == upgrade.ID{Kind: "PersistentVolumeClaim"}:
		claim := decode[corev1.PersistentVolumeClaim](object).Spec
		claim.StorageClassName = cmp.Or(claim.StorageClassName, decode[corev1.PersistentVolumeClaim](s.live).Spec.StorageClassName)
		return usageOfClaim(claim)
	case kind == upgrade.ID{Kind: "Service"}:
		usage, spec := count(s.resource, 1), decode[corev1.Service](object).Spec
		isBalancer := spec.Type == corev1.ServiceTypeLoadBalancer
		if isBalancer {
			usage[corev1.ResourceServicesLoadBalancers] = number(1)
		}
		if spec.Type == corev1.ServiceTypeNodePort || isBalancer && *cmp.Or(spec.AllocateLoadBalancerNodePorts, new(true)) {
			usage[corev1.ResourceServicesNodePorts] = number(int64(len(spec.Ports)))
		}
		return usage
	}
	return count(s.resource, 1)
}

func usageOfClaim(claim corev1.PersistentVolumeClaimSpec) corev1.ResourceList {
	usage, size := count(metav1.APIResource{Name: "persistentvolumeclaims"}, 1), claim.Resources.Requests[corev1.ResourceStorage]
	usage[corev1.ResourceRequestsStorage] = size
	if class := claim.StorageClassName; class != nil {
		prefix := corev1.ResourceName(*class + ".storageclass.storage.k8s.io/")
		usage[prefix+corev1.ResourceRequestsStorage], usage[prefix+corev1.ResourcePersistentVolumeClaims] = size, number(1)
	}
	return usage
}

// newClaims returns what a new StatefulSet's claims take. One that grows may find the claims of an earlier size.
func newClaims(s *step) (usage corev1.ResourceList) {
	for _, claim := range itemsAt(s.Tree, "spec", "volumeClaimTemplates") {
		if s.live == nil {
			usage = quota.Add(usage, times(usageOfClaim(decode[corev1.PersistentVolumeClaim](claim).Spec), s.replicas()))
		}
	}
	return usage
}

func usageOfPod(pod corev1.Pod) corev1.ResourceList {
	usage := count(metav1.APIResource{Name: "pods"}, 1)
	for name, amount := range podresource.PodRequests(&pod, podresource.PodResourcesOptions{}) {
		usage[name], usage["requests."+name] = amount, amount
	}
	for name, amount := range podresource.PodLimits(&pod, podresource.PodResourcesOptions{}) {
		usage["limits."+name] = amount
	}
	return usage
}

// podUsage returns what one new pod takes. Unless the server has filled in the defaults of its resources, this does.
func (p *plan) podUsage(s *step) corev1.ResourceList {
	if s.pod != nil {
		return usageOfPod(decode[corev1.Pod](s.pod))
	}
	pod := decode[corev1.Pod](p.podOf(s, s.nextTemplate()))
	ranges, _ := p.list("v1", "LimitRange", s.Namespace, "") // without them, a pod is only counted as smaller
	under := func(own, defaults corev1.ResourceList) corev1.ResourceList {
		all := corev1.ResourceList{}
		maps.Copy(all, defaults)
		maps.Copy(all, own)
		return all
	}
	for _, containers := range [][]corev1.Container{pod.Spec.Containers, pod.Spec.InitContainers} {
		for i := range containers {
			r := &containers[i].Resources
			r.Requests = under(r.Requests, r.Limits)
			for _, tree := range ranges {
				for _, limit := range decode[corev1.LimitRange](tree).Spec.Limits {
					r.Requests, r.Limits = under(r.Requests, limit.DefaultRequest), under(r.Limits, limit.Default)
				}
			}
		}
	}
	return usageOfPod(pod)
}

// podsOf returns what the pods that a workload has now take, or nil if it has none.
func (p *plan) podsOf(s *step) (usage corev1.ResourceList, err error) {
	tree, _ := upgrade.At(s.live, "spec", "selector").(model.Values)
	selector, err := metav1.LabelSelectorAsSelector(new(decode[metav1.LabelSelector](tree)))
	if err != nil || tree == nil {
		return nil, err
	}
	pods, err := p.list("v1", "Pod", s.Namespace, selector.String())
	for _, tree := range pods {
		if pod := decode[corev1.Pod](tree); pod.Status.Phase != corev1.PodSucceeded && pod.Status.Phase != corev1.PodFailed {
			usage = quota.Add(usage, usageOfPod(pod))
		}
	}
	return usage, err
}
