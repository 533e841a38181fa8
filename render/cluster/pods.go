package cluster

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/policy"

	"helm-tweak/model"
	"helm-tweak/render/upgrade"
)

// An upgrade succeeds though its pods are refused, so each changed template is tried as a Pod.

// workloads gives, by kind, the place of the pod template and the kind that owns the pods.
var workloads = map[upgrade.ID]struct{ template, owner string }{
	{Group: "apps", Kind: "Deployment"}:  {"spec.template", "ReplicaSet"},
	{Group: "apps", Kind: "ReplicaSet"}:  {"spec.template", "ReplicaSet"},
	{Group: "apps", Kind: "StatefulSet"}: {"spec.template", "StatefulSet"},
	{Group: "apps", Kind: "DaemonSet"}:   {"spec.template", "DaemonSet"},
	{Group: "batch", Kind: "Job"}:        {"spec.template", "Job"},
	{Group: "batch", Kind: "CronJob"}:    {"spec.jobTemplate.spec.template", "Job"},
}

// templateIn returns the pod template in a version of a step's object, or nil.
func (s *step) templateIn(object model.Values) model.Values {
	w, isWorkload := workloads[upgrade.ID{Group: s.Group, Kind: s.Kind}]
	template, _ := upgrade.At(object, strings.Split(w.template, ".")...).(model.Values)
	if !isWorkload {
		return nil
	}
	return template
}

// replicas returns how many pods of a workload run side by side after the upgrade.
func (s *step) replicas() int64 {
	counts := []any{upgrade.At(s.Tree, "spec", "replicas"), upgrade.At(s.Tree, "spec", "parallelism"), upgrade.At(s.live, "status", "desiredNumberScheduled")}
	if upgrade.At(s.deployed, "spec", "replicas") == nil { // it is an autoscaler's
		counts = append(counts, upgrade.At(s.live, "spec", "replicas"))
	}
	if upgrade.At(s.Tree, "spec", "suspend") == true {
		return 0
	}
	for _, count := range counts {
		if n, given := count.(int64); given {
			return n
		}
	}
	return 1
}

// restarts reports whether a workload gets pods of a new template.
func (p *plan) restarts(s *step) bool {
	switch {
	case s.templateIn(s.Tree) == nil || s.replicas() == 0:
		return false
	case s.hook != "" || s.live == nil:
		return s.unread == nil || !model.Equal(s.templateIn(s.deployed), s.templateIn(s.Tree))
	case s.stored != nil:
		return !model.Equal(s.templateIn(s.live), s.templateIn(s.stored))
	}
	before, after := p.sides(s)
	return p.isChanged(s) && !model.Equal(s.templateIn(before), s.templateIn(after))
}

// makesPods reports whether a workload gets any new pod.
func (p *plan) makesPods(s *step) bool {
	running, isCounted := upgrade.At(s.live, "spec", "replicas").(int64)
	return p.restarts(s) || s.templateIn(s.Tree) != nil && isCounted && s.replicas() > running
}

// creation returns the request by which a controller makes an object of the core group.
func (p *plan) creation(s *step, kind string, object model.Values) request {
	r := request{namespace: s.Namespace, verb: "create", manager: p.manager()}
	r.resource, _ = p.server.resource("v1", kind)
	r.body, _ = json.Marshal(object) // it was decoded from JSON
	return r
}

func (p *plan) tryPod(s *step) {
	if !s.served || s.isRefused() || s.nextTemplate() == nil || slices.Contains(s.doubts, errUnknownValue) || p.losesNeeded(s) || !p.makesPods(s) {
		return
	}
	pod := p.podOf(s, s.nextTemplate())
	r := p.creation(s, "Pod", pod)
	var err error
	if s.pod, err = p.dryRun(r); err == nil {
		return
	}
	if doubt := p.excuse(s, r, err); doubt != nil {
		s.doubts = append(s.doubts, doubt)
		p.checkPodSecurity(s, pod)
		return
	}
	status, _ := errors.AsType[*apierrors.StatusError](err)
	h := p.unlessLifted(s, upgrade.Hazard{Rule: upgrade.RuleAdmission, Grade: upgrade.Refused, Object: s.Object, Cause: "pods",
		Message: fmt.Sprintf("the server takes %s, and then refuses its pods: %s", s.ID, reason(s, status))})
	if isOverQuota(err) && s.hook == "" { // the pods that it replaces may make room
		s.overQuota = &h
		return
	}
	if running := s.templateIn(s.live); running != nil && s.hook == "" {
		_, err := p.dryRun(p.creation(s, "Pod", p.podOf(s, running)))
		if was, is := errors.AsType[*apierrors.StatusError](err); is && reason(s, was) == reason(s, status) {
			h.Standing, h.Message = true, h.Message+"; it would refuse those of the present template too"
		}
	}
	s.hazards = append(s.hazards, h)
}

// nextTemplate returns the pod template after the upgrade, or nil.
func (s *step) nextTemplate() model.Values {
	if s.stored != nil {
		return s.templateIn(s.stored)
	}
	return s.templateIn(s.Tree)
}

// needed returns the objects without which a pod is not admitted, by the field of its spec that names each.
func (s *step) needed(spec any) map[string]upgrade.ID {
	return map[string]upgrade.ID{
		"serviceAccountName": {Kind: "ServiceAccount", Namespace: s.Namespace, Name: upgrade.Text(spec, "serviceAccountName")},
		"serviceAccount":     {Kind: "ServiceAccount", Namespace: s.Namespace, Name: upgrade.Text(spec, "serviceAccount")},
		"priorityClassName":  {Group: "scheduling.k8s.io", Kind: "PriorityClass", Name: upgrade.Text(spec, "priorityClassName")},
		"runtimeClassName":   {Group: "node.k8s.io", Kind: "RuntimeClass", Name: upgrade.Text(spec, "runtimeClassName")},
	}
}

// losesNeeded refuses a workload whose pods name an object that the upgrade deletes.
func (p *plan) losesNeeded(s *step) bool {
	needed := slices.Collect(maps.Values(s.needed(s.nextTemplate()["spec"])))
	for _, old := range p.gone {
		// A namespace gets its default account again, and deletions come after the first hooks.
		if slices.Contains(needed, old.ID) && p.deletes(old) && old.Name != "default" && !strings.HasPrefix(s.hook, "pre") && s.replicas() > 0 {
			s.add(upgrade.Hazard{Rule: upgrade.RuleAdmission, Grade: upgrade.Refused, Cause: "needs " + old.Kind,
				Message: fmt.Sprintf("the upgrade deletes %s, and the server then refuses every new pod of %s, which still names it", old.ID, s.ID)})
			return true
		}
	}
	return false
}

// tryClaims sends the first claims of a new StatefulSet. What they take of a quota is added up elsewhere.
func (p *plan) tryClaims(s *step) {
	if s.live != nil || s.stored == nil || s.templateIn(s.Tree) == nil || s.replicas() == 0 {
		return
	}
	for i, template := range itemsAt(s.Tree, "spec", "volumeClaimTemplates") {
		meta := cloned(template["metadata"])
		meta["name"], meta["namespace"] = fmt.Sprintf("%s-%s-0", meta["name"], s.Name), s.Namespace
		r := p.creation(s, "PersistentVolumeClaim", model.Values{"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": meta, "spec": template["spec"]})
		if claim, _ := p.get(r.resource, s.Namespace, upgrade.Text(meta, "name")); claim != nil { // what keeps that unread keeps the dry run from being sent
			continue
		}
		_, err := p.dryRun(r)
		if err == nil || isOverQuota(err) {
			continue
		}
		if doubt := p.excuse(s, r, err); doubt != nil {
			s.doubts = append(s.doubts, doubt)
			return
		}
		status, _ := errors.AsType[*apierrors.StatusError](err)
		h := p.unlessLifted(s, upgrade.Hazard{Rule: upgrade.RuleAdmission, Grade: upgrade.Refused,
			Message: fmt.Sprintf("the server takes %s, and then refuses its claims: %s", s.ID, reason(s, status))})
		h.Field = model.Keys("spec", "volumeClaimTemplates").Item(i).Child("spec")
		s.add(h)
	}
}

// podOf returns a pod as the workload's controller would make it, without what only the upgrade will bring.
func (p *plan) podOf(s *step, template model.Values) model.Values {
	spec, meta := cloned(template["spec"]), cloned(template["metadata"])
	for field, id := range s.needed(spec) {
		if maker := p.creates(id); maker != nil && (maker.hook != "" || !strings.HasPrefix(s.hook, "pre")) {
			delete(spec, field)
		}
	}
	volumes, _ := spec["volumes"].([]any)
	for _, claim := range itemsAt(s.Tree, "spec", "volumeClaimTemplates") {
		name := upgrade.Text(claim, "metadata", "name")
		volumes = slices.DeleteFunc(slices.Clone(volumes), func(v any) bool { return upgrade.Text(v, "name") == name })
		volumes = append(volumes, model.Values{"name": name, "persistentVolumeClaim": model.Values{"claimName": name + "-" + s.Name + "-0"}})
		spec["volumes"] = volumes
	}
	owner := workloads[upgrade.ID{Group: s.Group, Kind: s.Kind}].owner
	name := strings.TrimSuffix(s.Name+upgrade.Text(s.Tree, "metadata", "generateName"), "-")
	return model.Values{"apiVersion": "v1", "kind": "Pod", "spec": spec, "metadata": model.Values{
		"generateName": name + "-", "namespace": s.Namespace, "labels": meta["labels"], "annotations": meta["annotations"],
		// Some policies refuse a pod that has no controller.
		"ownerReferences": []any{model.Values{"apiVersion": s.Group + "/v1", "kind": owner, "name": name, "uid": "00000000-0000-0000-0000-000000000000", "controller": true}},
	}}
}

func decode[T any](tree model.Values) (typed T) {
	_ = runtime.DefaultUnstructuredConverter.FromUnstructured(tree, &typed) // a field of the wrong type is a finding by itself
	return typed
}

var podChecks = sync.OnceValues(func() (policy.Evaluator, error) { return policy.NewEvaluator(policy.DefaultChecks(), nil) })

// checkPodSecurity applies the level that the namespace's labels enforce. The cluster may exempt the pod.
func (p *plan) checkPodSecurity(s *step, tree model.Values) {
	namespaces, _ := p.server.resource("v1", "Namespace")
	namespace, _ := p.get(namespaces, "", s.Namespace) // that the pod is not checked is said already
	if own := p.byID[upgrade.ID{Kind: "Namespace", Name: s.Namespace}]; own != nil {
		namespace = own.Tree
	}
	level, errs := api.PolicyToEvaluate(decode[corev1.Namespace](namespace).Labels, api.Policy{Enforce: api.LevelVersion{Level: api.LevelPrivileged, Version: api.LatestVersion()}})
	checks, err := podChecks()
	if len(errs) > 0 || err != nil {
		return
	}
	pod := decode[corev1.Pod](tree)
	if result := policy.AggregateCheckResults(checks.EvaluatePod(level.Enforce, &pod.ObjectMeta, &pod.Spec)); !result.Allowed {
		s.add(upgrade.Hazard{Rule: upgrade.RuleAdmission, Grade: upgrade.Risky, Cause: "pods",
			Message: fmt.Sprintf("the namespace %s enforces Pod Security %s, which refuses the pods of %s: %s", s.Namespace, level.Enforce.Level, s.ID, quoted(s, result.ForbiddenDetail()))})
	}
}
