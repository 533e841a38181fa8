package kube_test

import (
	"slices"
	"strings"
	"testing"

	"helm-tweak/model"
	"helm-tweak/render/internal/kube"
)

// A borderline is an object near the edge of a rule, and whether Kubernetes 1.34 refuses it.
type borderline struct {
	text    string
	refused bool
}

func borderlines() (all []borderline) {
	const (
		app      = "containers: [{name: a, image: a}]"
		template = "template: {metadata: {labels: {app: a}}, spec: {restartPolicy: Never, " + app + "}}"
	)
	add := func(around string, refused bool, insides ...string) {
		for _, inside := range insides {
			all = append(all, borderline{strings.Replace(around, "HERE", inside, 1), refused})
		}
	}
	pod := "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {HERE}}"
	add(pod, false, app+", initContainers: [{name: b, image: b, restartPolicy: Always}]")
	for _, policy := range []string{"Always", "Never", "OnFailure", "Sometimes"} {
		add(pod, false, "containers: [{name: a, image: a, restartPolicy: "+policy+"}]", app+", initContainers: [{name: b, image: b, restartPolicy: "+policy+"}]")
	}

	job := "{apiVersion: batch/v1, kind: Job, metadata: {name: a}, spec: {" + template + ", HERE}}"
	add(job, false, "selector: {}", "selector: {matchLabels: {job-name: a}}", "selector: {matchLabels: {batch.kubernetes.io/job-name: a}}",
		"selector: {matchExpressions: [{key: other, operator: DoesNotExist}]}", "manualSelector: true, selector: {matchLabels: {app: a}}")
	add(job, true, "selector: {matchLabels: {app: a}}", "selector: {matchLabels: {job-name: b}}", "manualSelector: true",
		"selector: {matchExpressions: [{key: app, operator: Exists}]}", "selector: {matchExpressions: [{key: app, operator: DoesNotExist}]}")
	cron := "{apiVersion: batch/v1, kind: CronJob, metadata: {name: a}, spec: {schedule: '@daily', jobTemplate: {spec: {" + template + ", HERE}}}}"
	add(cron, false, "manualSelector: false")
	add(cron, true, "selector: {}", "manualSelector: true")

	for object, strict := range map[string]bool{
		"apiVersion: v1, kind: ConfigMap":                                                  true,
		"apiVersion: rbac.authorization.k8s.io/v1, kind: Role":                             true,
		"apiVersion: policy/v1, kind: PodDisruptionBudget":                                 false,
		"apiVersion: coordination.k8s.io/v1, kind: Lease":                                  false,
		"apiVersion: node.k8s.io/v1, kind: RuntimeClass, handler: a":                       false,
		"apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration":  false,
		"apiVersion: storage.k8s.io/v1, kind: CSIDriver, spec: {}":                         true,
		"apiVersion: networking.k8s.io/v1, kind: IngressClass, spec: {controller: a.io/b}": true,
	} {
		around := "{" + object + ", metadata: {name: a, finalizers: [HERE]}}"
		add(around, strict, "cleanup", "cleanup.example.com")
		add(around, false, "example.com/cleanup", "foregroundDeletion")
	}
	return all
}

func refuses(t *testing.T, text string, cluster kube.Cluster) bool {
	t.Helper()
	return slices.ContainsFunc(problemsOf(t, text, cluster), func(p kube.Problem) bool { return !p.Warning })
}

func TestBorderlines(t *testing.T) {
	cluster := kube.Cluster{Minor: 34}
	for _, b := range borderlines() {
		if refuses(t, b.text, cluster) != b.refused {
			t.Errorf("want refused = %t for %s", b.refused, model.FormatInline(one(t, b.text, cluster).Tree))
		}
	}
}
