package kube

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // so that time zones are judged alike on every machine

	"github.com/robfig/cron/v3"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// checkController checks what the workloads that keep pods running share. P is their spec.
func checkController(p *place, selector *metav1.LabelSelector, template *corev1.PodTemplateSpec, minReady int32, claims ...string) {
	atLeast(p.at("minReadySeconds"), minReady, 0)
	checkPodTemplate(p.at("template"), template, claims...)
	checkSelects(p.at("selector"), selector, p.at("template", "metadata", "labels"), template.Labels)
	oneOf(p.at("template", "spec", "restartPolicy"), template.Spec.RestartPolicy, "", "Always")
	if template.Spec.ActiveDeadlineSeconds != nil {
		p.at("template", "spec", "activeDeadlineSeconds").forbid("in a " + p.v.object.Kind)
	}
}

func checkDeployment(p *place, spec *appsv1.DeploymentSpec) {
	checkController(p, spec.Selector, &spec.Template, spec.MinReadySeconds)
	optionalAtLeast(p, "replicas", spec.Replicas, 0)
	optionalAtLeast(p, "revisionHistoryLimit", spec.RevisionHistoryLimit, 0)
	optionalAtLeast(p, "progressDeadlineSeconds", spec.ProgressDeadlineSeconds, 0)
	if deadline := *cmp.Or(spec.ProgressDeadlineSeconds, new(int32(600))); deadline <= spec.MinReadySeconds {
		p.at("progressDeadlineSeconds").report(Problem{Fault: Conflict, Message: fmt.Sprintf(
			"progressDeadlineSeconds (%d) must be above minReadySeconds (%d)", deadline, spec.MinReadySeconds)}, p.at("minReadySeconds"))
	}
	rolling, at := spec.Strategy.RollingUpdate, p.at("strategy", "rollingUpdate")
	switch {
	case rolling == nil:
	case spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType:
		at.forbid("with the strategy Recreate", p.at("strategy", "type"))
	default:
		unavailable, surge := checkCountOrPercent(at.at("maxUnavailable"), rolling.MaxUnavailable, true), checkCountOrPercent(at.at("maxSurge"), rolling.MaxSurge, false)
		if unavailable == 0 && surge == 0 {
			at.at("maxUnavailable").forbid("to 0 while maxSurge is 0", at.at("maxSurge"))
		}
	}
}

func checkDaemonSet(p *place, spec *appsv1.DaemonSetSpec) {
	checkController(p, spec.Selector, &spec.Template, spec.MinReadySeconds)
	optionalAtLeast(p, "revisionHistoryLimit", spec.RevisionHistoryLimit, 0)
	rolling, at := spec.UpdateStrategy.RollingUpdate, p.at("updateStrategy", "rollingUpdate")
	if rolling == nil || spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType {
		return
	}
	unavailable := checkCountOrPercent(at.at("maxUnavailable"), cmp.Or(rolling.MaxUnavailable, new(intstr.FromInt32(1))), true)
	surge := checkCountOrPercent(at.at("maxSurge"), cmp.Or(rolling.MaxSurge, new(intstr.FromInt32(0))), true)
	if unavailable == 0 && surge == 0 {
		at.at("maxUnavailable").forbid("to 0 while maxSurge is 0", at.at("maxSurge"))
	} else if unavailable > 0 && surge > 0 {
		at.at("maxSurge").forbid("in a DaemonSet unless maxUnavailable is 0", at.at("maxUnavailable"))
	}
}

func checkStatefulSet(p *place, spec *appsv1.StatefulSetSpec) {
	var claims []string
	for i := range spec.VolumeClaimTemplates {
		claim, at := &spec.VolumeClaimTemplates[i], p.at("volumeClaimTemplates").item(i)
		claims = append(claims, claim.Name)
		at.at("metadata", "name").requiredName(dnsLabel, "volume name", claim.Name)
		checkClaim(at.at("spec"), &claim.Spec)
		// Only the claims made from the template are refused for these.
		before := len(p.v.object.Problems)
		checkLabelsAndAnnotations(at.at("metadata"), claim)
		for j := before; j < len(p.v.object.Problems); j++ {
			p.v.object.Problems[j].Warning = true
		}
	}
	checkController(p, spec.Selector, &spec.Template, spec.MinReadySeconds, claims...)
	optionalAtLeast(p, "replicas", spec.Replicas, 0)
	p.at("serviceName").optionalName(dnsLabel, "Service name", spec.ServiceName)
	if spec.Ordinals != nil {
		atLeast(p.at("ordinals", "start"), spec.Ordinals.Start, 0)
	}
	if policy := spec.PersistentVolumeClaimRetentionPolicy; policy != nil {
		oneOf(p.at("persistentVolumeClaimRetentionPolicy", "whenDeleted"), policy.WhenDeleted, "", "Retain", "Delete")
		oneOf(p.at("persistentVolumeClaimRetentionPolicy", "whenScaled"), policy.WhenScaled, "", "Retain", "Delete")
	}
	// The generated table also holds Recreate, which is behind a gate that is off.
	oneOf(p.at("updateStrategy", "type"), spec.UpdateStrategy.Type, "", "RollingUpdate", "OnDelete")
	if rolling, at := spec.UpdateStrategy.RollingUpdate, p.at("updateStrategy", "rollingUpdate"); rolling != nil {
		if spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType {
			at.forbid("with the strategy OnDelete", p.at("updateStrategy", "type"))
		}
		optionalAtLeast(at, "partition", rolling.Partition, 0)
	}
}

func checkJob(p *place, spec *batchv1.JobSpec) {
	checkPodTemplate(p.at("template"), &spec.Template)
	oneOf(p.at("template", "spec", "restartPolicy"), spec.Template.Spec.RestartPolicy, "OnFailure", "Never")
	optionalAtLeast(p, "parallelism", spec.Parallelism, 0)
	optionalAtLeast(p, "completions", spec.Completions, 0)
	optionalAtLeast(p, "activeDeadlineSeconds", spec.ActiveDeadlineSeconds, 0)
	optionalAtLeast(p, "backoffLimit", spec.BackoffLimit, 0)
	optionalAtLeast(p, "backoffLimitPerIndex", spec.BackoffLimitPerIndex, 0)
	optionalAtLeast(p, "maxFailedIndexes", spec.MaxFailedIndexes, 0)
	optionalAtLeast(p, "ttlSecondsAfterFinished", spec.TTLSecondsAfterFinished, 0)
	if deref(spec.CompletionMode) != batchv1.IndexedCompletion {
		for _, field := range []choice{{"backoffLimitPerIndex", spec.BackoffLimitPerIndex != nil}, {"successPolicy", spec.SuccessPolicy != nil}} {
			if field.given {
				p.at(field.name).forbid("unless completionMode is Indexed", p.at("completionMode"))
			}
		}
	} else if spec.Completions == nil && spec.Parallelism != nil {
		p.at("completions").needed("with completionMode: Indexed", p.at("completionMode"))
	}
	if policy := spec.PodFailurePolicy; policy != nil {
		if spec.Template.Spec.RestartPolicy == corev1.RestartPolicyOnFailure {
			p.at("podFailurePolicy").forbid("unless restartPolicy is Never", p.at("template", "spec", "restartPolicy"))
		}
		for i, rule := range policy.Rules {
			at := p.at("podFailurePolicy", "rules").item(i)
			at.at("action").require(rule.Action != "")
			at.exactlyOne(choice{"onExitCodes", rule.OnExitCodes != nil}, choice{"onPodConditions", len(rule.OnPodConditions) > 0})
			if rule.OnExitCodes != nil {
				checkExitCodes(at.at("onExitCodes"), rule.OnExitCodes, &spec.Template.Spec)
			}
		}
	}
	checkJobSelector(p, spec)
}

func checkJobSelector(p *place, spec *batchv1.JobSpec) {
	at, manual := p.at("selector"), deref(spec.ManualSelector)
	switch o := p.v.object; {
	case o.Kind == "CronJob" && spec.Selector != nil:
		at.forbid("in a CronJob")
	case o.Kind == "CronJob" && manual:
		p.at("manualSelector").forbid("in a CronJob")
	case manual:
		at.require(spec.Selector != nil)
		checkSelects(at, spec.Selector, p.at("template", "metadata", "labels"), spec.Template.Labels)
	case spec.Selector != nil:
		// It must match the labels that the server gives the pods, with and without their own.
		checkSelector(at, spec.Selector)
		const uid = "unknown"
		given := labels.Set{"job-name": o.Name, batchv1.JobNameLabel: o.Name, "controller-uid": uid, batchv1.ControllerUidLabel: uid}
		selector, err := metav1.LabelSelectorAsSelector(spec.Selector)
		if err == nil && (!selector.Matches(given) || !selector.Matches(labels.Merge(spec.Template.Labels, given))) {
			at.forbid("unless manualSelector is true", p.at("manualSelector"))
		}
	}
}

func checkExitCodes(p *place, rule *batchv1.PodFailurePolicyOnExitCodesRequirement, pod *corev1.PodSpec) {
	p.at("operator").require(rule.Operator != "")
	p.at("values").require(len(rule.Values) > 0)
	for i, code := range rule.Values {
		if code == 0 && rule.Operator == batchv1.PodFailurePolicyOnExitCodesOpIn {
			p.at("values").item(i).invalid("cannot be 0 with the operator In")
		} else if i > 0 && code <= rule.Values[i-1] {
			p.at("values").item(i).invalid("must be above the code before it")
		}
	}
	if name := rule.ContainerName; name != nil && !slices.ContainsFunc(slices.Concat(pod.Containers, pod.InitContainers), func(c corev1.Container) bool { return c.Name == *name }) {
		p.at("containerName").report(Problem{Rule: RuleReference, Fault: Dangling, Message: "the pod has no container called " + Show(*name)})
	}
}

func checkCronJob(p *place, spec *batchv1.CronJobSpec) {
	checkJob(p.at("jobTemplate", "spec"), &spec.JobTemplate.Spec)
	checkSchedule(p.at("schedule"), spec.Schedule)
	optionalAtLeast(p, "startingDeadlineSeconds", spec.StartingDeadlineSeconds, 0)
	optionalAtLeast(p, "successfulJobsHistoryLimit", spec.SuccessfulJobsHistoryLimit, 0)
	optionalAtLeast(p, "failedJobsHistoryLimit", spec.FailedJobsHistoryLimit, 0)
	if zone := spec.TimeZone; zone != nil {
		if _, err := time.LoadLocation(*zone); err != nil || *zone == "" || strings.EqualFold(*zone, "Local") {
			p.at("timeZone").invalid("must be a zone such as Europe/Oslo or Etc/UTC, not %s", Show(*zone))
		}
	}
}

func checkSchedule(p *place, schedule string) {
	// This goes first: the parser panics on a zone with nothing after it.
	if strings.Contains(schedule, "TZ") {
		p.invalid("cannot name a time zone; set timeZone instead")
		return
	}
	_, err := cron.ParseStandard(schedule)
	if err == nil {
		return
	}
	problem := Problem{Message: fmt.Sprintf("%s is not a cron schedule: %v", Show(schedule), err)}
	if fields := strings.Fields(schedule); len(fields) != 5 && !strings.HasPrefix(schedule, "@") {
		problem.Message = fmt.Sprintf("a cron schedule has 5 fields, from minute to weekday, and %s has %d", Show(schedule), len(fields))
		if len(fields) == 6 {
			problem.Use = []any{strings.Join(fields[1:], " ")}
		}
	}
	p.report(problem)
}
