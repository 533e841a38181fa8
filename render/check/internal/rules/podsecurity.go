package rules

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/policy"

	"helm-tweak/model"
	"helm-tweak/render/check/internal/blame"
	"helm-tweak/render/check/internal/finding"
	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/internal/kube"
)

// PodSecurity is the Pod Security Standard that a cluster enforces. The zero value is none.
type PodSecurity struct {
	api.LevelVersion
	// Namespace, if set, is the only one that the level is known for.
	Namespace string
}

func podSecurityRule(level PodSecurity) Rule {
	r := Rule{ID: finding.RulePodSecurity, Doc: "The enforced Pod Security level refuses a pod.", Fix: fixPodSecurity}
	if level.Level == api.LevelBaseline || level.Level == api.LevelRestricted {
		r.Examine = level.violations
	}
	return r
}

// podChecks runs Kubernetes' own checks. A result does not say which check gave
// it, so each is made to put its id before its reason.
var podChecks = sync.OnceValue(func() policy.Evaluator {
	checks := policy.DefaultChecks()
	for _, check := range checks {
		for i, version := range check.Versions {
			check.Versions[i].CheckPod = func(meta *metav1.ObjectMeta, spec *corev1.PodSpec) policy.CheckResult {
				result := version.CheckPod(meta, spec)
				result.ForbiddenReason = string(check.ID) + " " + result.ForbiddenReason
				return result
			}
		}
	}
	evaluator, err := policy.NewEvaluator(checks, nil)
	if err != nil {
		panic(err) // the package's own checks are valid
	}
	return evaluator
})

// A podControl says where a check looks, since its result names no field.
type podControl struct {
	// pattern matches the fields of a pod that it may refuse.
	pattern string
	// needs is the field of a container's securityContext that it may miss, and supply a value for it.
	needs  []string
	supply any
}

var podControls = map[string]podControl{
	"allowPrivilegeEscalation":   {`allowPrivilegeEscalation$`, []string{"allowPrivilegeEscalation"}, false},
	"appArmorProfile":            {pattern: `appArmorProfile\.type$|container\.apparmor\.security`},
	"capabilities_baseline":      {pattern: `capabilities\.add\[\d+\]$`},
	"capabilities_restricted":    {`capabilities\.add\[\d+\]$`, []string{"capabilities", "drop"}, []any{"ALL"}},
	"hostNamespaces":             {pattern: `host(Network|PID|IPC)$`},
	"hostPathVolumes":            {pattern: `volumes\[\d+\]\.hostPath$`},
	"hostPorts":                  {pattern: `\.hostPort$`},
	"hostProbesAndHostLifecycle": {pattern: `(httpGet|tcpSocket)\.host$`},
	"privileged":                 {pattern: `\.privileged$`},
	"procMount":                  {pattern: `\.procMount$`},
	"procMount_restricted":       {pattern: `\.procMount$`},
	"restrictedVolumes":          {pattern: `volumes\[\d+\]$`},
	"runAsNonRoot":               {`\.runAsNonRoot$`, []string{"runAsNonRoot"}, true},
	"runAsUser":                  {pattern: `\.runAsUser$`},
	"seLinuxOptions":             {pattern: `seLinuxOptions\.(type|user|role)$`},
	"seccompProfile_baseline":    {pattern: `seccompProfile\.type$`},
	"seccompProfile_restricted":  {`seccompProfile\.type$`, []string{"seccompProfile", "type"}, "RuntimeDefault"},
	"sysctls":                    {pattern: `sysctls\[\d+\]$`},
	"windowsHostProcess":         {pattern: `\.hostProcess$`},
}

// refusals returns what the level says against a pod, by check.
func (level PodSecurity) refusals(pod *corev1.PodTemplateSpec) map[string]string {
	// The server makes an emptyDir of a volume without a source before it asks.
	spec := pod.Spec
	spec.Volumes = slices.DeleteFunc(slices.Clone(spec.Volumes), func(v corev1.Volume) bool { return v.VolumeSource == corev1.VolumeSource{} })
	refusals := map[string]string{}
	for _, result := range podChecks().EvaluatePod(level.LevelVersion, &pod.ObjectMeta, &spec) {
		if id, reason, _ := strings.Cut(result.ForbiddenReason, " "); !result.Allowed {
			refusals[id] = fmt.Sprintf("%s (%s)", reason, result.ForbiddenDetail)
		}
	}
	return refusals
}

// violations places each refusal on the fields that bring it about.
func (level PodSecurity) violations(o probe.Rendered) (objectProblems []*probe.ObjectProblem) {
	if o.Pod == nil || level.Namespace != "" && o.Namespace != "" && o.Namespace != level.Namespace {
		return nil
	}
	refusals := level.refusals(o.Pod)
	for _, id := range slices.Sorted(maps.Keys(refusals)) {
		found := level.place(o, id)
		if found == nil {
			found = []*probe.ObjectProblem{level.refused(o, o.PodField.Child("spec"), refusals[id])}
		}
		for _, pr := range found {
			if !slices.ContainsFunc(o.Problems, func(p kube.Problem) bool { return !p.Warning && p.Field.Overlaps(pr.Field) }) {
				objectProblems = append(objectProblems, pr)
			}
		}
	}
	return objectProblems
}

func (level PodSecurity) refused(o probe.Rendered, field model.Path, reason string) *probe.ObjectProblem {
	pr := suspect(o.Object, field, "the Pod Security level %s refuses the pod: %s", level.Level, reason)
	// An install does not run a test, and so succeeds.
	if pr.Warning = isTest(o); pr.Warning {
		pr.Message += "; it is only made by helm test"
	}
	return pr
}

// isTest reports whether an object is a hook for tests alone.
func isTest(o probe.Rendered) bool {
	hooks := strings.Split(textAt(o.Tree, "metadata", "annotations", "helm.sh/hook"), ",")
	return !slices.ContainsFunc(hooks, func(hook string) bool { return !strings.HasPrefix(strings.TrimSpace(hook), "test") })
}

// place asks a check about the pod without any of the fields that it looks at,
// and then with each of them alone.
func (level PodSecurity) place(o probe.Rendered, id string) (objectProblems []*probe.ObjectProblem) {
	control, known := podControls[id]
	if !known {
		return nil
	}
	tree, _ := probe.ValueAt(o.Tree, o.PodField).(model.Values)
	for _, p := range slices.Backward(o.Problems) { // with those, the pod would not decode
		if !p.Warning && len(p.Field) > len(o.PodField) && p.Field.HasPrefix(o.PodField) && probe.Has(tree, p.Field[len(o.PodField):]) && (p.Fault == kube.WrongType || p.Rule == finding.RuleQuantity) {
			tree = model.With(tree, p.Field[len(o.PodField):], nil)
		}
	}
	pattern := regexp.MustCompile(control.pattern)
	var fields []model.Path
	for field := range model.Walk(tree) {
		if pattern.MatchString(field.String()) {
			fields = append(fields, field)
		}
	}
	// ask gives the check's answer on the pod with only one of the fields, and with all that it needs.
	ask := func(kept, lacking model.Path) string {
		changed := tree
		for _, field := range slices.Backward(fields) {
			if !field.Equal(kept) {
				changed = model.Without(changed, field)
			}
		}
		for field := range o.Containers() {
			if need := control.need(field[len(o.PodField):]); need != nil && !need.Equal(kept) && !need.Equal(lacking) {
				changed = model.With(changed, need, control.supply)
			}
		}
		var pod corev1.PodTemplateSpec
		if runtime.DefaultUnstructuredConverter.FromUnstructured(changed, &pod) != nil {
			return ""
		}
		return level.refusals(&pod)[id]
	}
	for _, field := range fields {
		if reason := ask(field, nil); reason != "" {
			pr := level.refused(o, o.PodField.Join(field...), reason)
			if on, isSwitch := pr.Value.(bool); isSwitch {
				pr.Use = []any{!on}
			} else if control.needs != nil && field.Last().Key() == control.needs[len(control.needs)-1] {
				pr.Use = []any{control.supply}
			}
			objectProblems = append(objectProblems, pr)
		}
	}
	for field := range o.Containers() {
		need := control.need(field[len(o.PodField):])
		if need == nil || control.isMet(tree, need) {
			continue
		}
		if reason := ask(nil, need); reason != "" {
			pr := level.refused(o, o.PodField.Join(need...), reason)
			pr.Fault, pr.Supply = kube.Missing, control.supply
			objectProblems = append(objectProblems, pr)
		}
	}
	return objectProblems
}

// need returns the field of a container that the check may miss, or nil.
func (c podControl) need(container model.Path) model.Path {
	if c.needs == nil {
		return nil
	}
	return container.Child("securityContext").Join(model.Keys(c.needs...)...)
}

// isMet reports whether the container or its pod gives a scalar that the check needs. Its value is judged apart.
func (c podControl) isMet(pod model.Values, need model.Path) bool {
	return model.IsLeaf(c.supply) && (probe.ValueAt(pod, need) != nil || probe.ValueAt(pod, c.need(model.Keys("spec"))) != nil)
}

func fixPodSecurity(in *probe.Inputs, pr *probe.Problem, c blame.Cause) []finding.Proposal {
	switch {
	case c.Indirect:
		return nil
	case pr.Supply != nil && c.Key.Last() == pr.Field.Last():
		return []finding.Proposal{finding.Propose(fmt.Sprintf("Set %s to %s", c.Key, model.FormatInline(pr.Supply)), false, model.Set(c.Key, pr.Supply))}
	case len(pr.Use) > 0:
		return fixSuggested(in, pr, c)
	}
	return []finding.Proposal{finding.Propose("Remove "+kube.FieldName(c.Key), false, removal(in, c.Key))}
}
