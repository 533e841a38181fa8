//go:build integration && unix

package ui

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"helm-tweak/render/check"
	"helm-tweak/testdata/testchart"
)

const liveChart = "testdata/live/app"

// An outcome is what a real upgrade comes to.
type outcome string

const (
	succeeds        outcome = "succeeds"
	fails           outcome = "fails"
	failsServerSide outcome = "fails under server-side apply"
	losesPods       outcome = "has its pods refused"
	losesClaim      outcome = "deletes the claim"
)

// An upgradeCase is an install, what happens in the cluster after it, and an upgrade.
type upgradeCase struct {
	name          string
	before, after func(*site) // the install
	from, to      string      // values; the upgrade gets both
	flags         []string
	real          outcome
	want          string // the one warning or error, as its severity, rule and key
}

func applying(manifests string) func(*site) { return func(s *site) { s.apply(manifests) } }

func withQuota(hard string) func(*site) {
	return func(s *site) {
		s.podsRefused()
		s.apply("{apiVersion: v1, kind: ResourceQuota, metadata: {name: team}, spec: {hard: {" + hard + "}}}")
		s.until("the quota is counted", func() bool {
			q, err := s.client.CoreV1().ResourceQuotas(s.namespace).Get(s.Context(), "team", metav1.GetOptions{})
			return err == nil && len(q.Status.Used) > 0
		})
	}
}

func bindClaim(s *site) {
	s.kubectl("patch", "pvc", "data", "--subresource=status", "--type=merge", "-p", `{"status": {"phase": "Bound", "capacity": {"storage": "2Gi"}}}`)
}

const widgets = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.$NS.example.com}, spec: {group: $NS.example.com, scope: Namespaced,
  names: {kind: Widget, plural: widgets}, versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`

func defineWidgets(s *site) {
	s.apply(widgets)
	s.until("widgets are served", func() bool {
		_, err := s.client.Discovery().ServerResourcesForGroupVersion(s.namespace + ".example.com/v1")
		return err == nil
	})
}

func leavePending(s *site) {
	helm := exec.Command(testchart.HelmOf(s, s.major), "upgrade", "web", liveChart, "--wait", "-n", s.namespace)
	if err := helm.Start(); err != nil {
		s.Fatal(err)
	}
	s.until("the upgrade is pending", func() bool {
		_, err := s.client.CoreV1().Secrets(s.namespace).Get(s.Context(), "sh.helm.release.v1.web.v2", metav1.GetOptions{})
		return err == nil
	})
	_, _ = helm.Process.Kill(), helm.Wait() // no pod ever gets ready
}

const policies = `
{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: fixed}, provisioner: example.com/disk}
---
{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: growing}, provisioner: example.com/disk, allowVolumeExpansion: true}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: rules}
spec:
  matchConstraints: {resourceRules: [{apiGroups: ["", apps], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [pods, deployments]}]}
  validations:
    - {expression: "!has(object.metadata.labels) || !('banned' in object.metadata.labels)", message: that label is banned}
    - {expression: "request.kind.kind != 'Pod' || object.spec.containers.all(c, c.image != 'web:banned')", message: that image is banned}
---
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: rules}, spec: {policyName: rules, validationActions: [Deny]}}`

func upgradeCases() []upgradeCase {
	noise := make([]byte, 900<<10)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise) // it cannot fail
	const claim, small = "claim: {enabled: true}", "resources: {requests: {cpu: 100m}}"
	scale := func(s *site) { s.kubectl("scale", "deployment", "web", "--replicas=3") }
	takePort := applying("{apiVersion: v1, kind: Service, metadata: {name: other}, spec: {type: NodePort, ports: [{port: 1, nodePort: $PORT}]}}")
	others := applying(`{apiVersion: v1, kind: ConfigMap, metadata: {name: theirs, labels: {app.kubernetes.io/managed-by: Helm},
      annotations: {meta.helm.sh/release-name: other, meta.helm.sh/release-namespace: $NS}}}`)
	return []upgradeCase{
		{name: "selector", to: "tier: front\ntag: '2'", real: fails, want: "error upgrade tier"},
		{name: "Job template", from: "job: {enabled: true}", to: "job: {command: seed}", real: fails, want: "error upgrade job.command"},
		{name: "claim template", from: "store: {enabled: true}", to: "store: {size: 2Gi}\nreplicas: 2", real: fails, want: "error upgrade store.size"},
		{name: "roleRef", from: "binding: {role: view}", to: "binding: {role: edit}", real: fails, want: "error upgrade binding.role"},
		{name: "headless Service", to: "service: {clusterIP: None}", real: fails, want: "error upgrade service.clusterIP"},
		{name: "immutable ConfigMap", from: "config: {immutable: true}", to: "config: {motd: bye}", real: fails, want: "error upgrade config.motd"},
		{name: "claim shrunk", from: claim, after: bindClaim, to: "claim: {size: 1Gi}", real: fails, want: "error upgrade claim.size"},
		{name: "claim of another class", from: claim, after: bindClaim, to: "claim: {class: growing}", real: fails, want: "error upgrade claim.class"},
		{name: "claim grown without expansion", from: claim, after: bindClaim, to: "claim: {size: 3Gi}", real: fails, want: "error upgrade claim.size"},
		{name: "claim grown with expansion", from: "claim: {enabled: true, class: growing}", after: bindClaim, to: "claim: {size: 3Gi}", real: succeeds},
		{name: "object of another release", after: others, to: "extraConfigMaps: [theirs]", real: fails, want: "error upgrade extraConfigMaps"},
		{name: "object of no release", after: applying("{apiVersion: v1, kind: ConfigMap, metadata: {name: stray}}"), to: "extraConfigMaps: [stray]", real: fails, want: "error upgrade extraConfigMaps"},
		{name: "object taken over", after: others, to: "extraConfigMaps: [theirs]", flags: []string{"--take-ownership"}, real: failsServerSide, want: "error upgrade extraConfigMaps"},
		{name: "removed API", to: "budget: {apiVersion: policy/v1beta1}", real: fails, want: "error field budget.apiVersion"},
		{name: "removed API in a hook", to: "hook: {apiVersion: policy/v1beta1}", real: fails, want: "error field hook.apiVersion"},
		{name: "removed API in the record", before: defineWidgets, from: "widget: {group: $NS.example.com}", to: "widget: {group: ''}", real: fails, want: "error upgrade",
			after: func(s *site) { s.kubectl("delete", "crd", s.expand("widgets.$NS.example.com")) }},
		{name: "CRD beside its object", to: "widget: {group: $NS.example.com, defined: true}", real: fails, want: "error upgrade widget.group"},
		{name: "pending release", after: leavePending, to: "tag: '2'", real: fails, want: "error upgrade"},
		{name: "scaled by hand", after: scale, to: "tag: '2'", real: failsServerSide, want: "error upgrade replicas"},
		{name: "switch to Recreate", to: "strategy: {type: Recreate}", real: failsServerSide, want: "error upgrade strategy.type"},
		{name: "Recreate after a whole rollingUpdate", from: "strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}", to: "strategy: {type: Recreate, rollingUpdate: null}", real: succeeds},
		{name: "unknown field", to: "podSpec: {unheardOf: 1}", real: failsServerSide, want: "error field podSpec.unheardOf"},
		{name: "object quota", after: withQuota("configmaps: 1"), to: "extraConfigMaps: [a]\ntag: '2'", real: fails, want: "error admission extraConfigMaps"},
		{name: "policy on Deployments", to: "labels: {banned: x}\ntag: '2'", real: fails, want: "error admission labels.banned"},
		{name: "taken node port of a new Service", after: takePort, to: "adminService: {nodePort: $PORT}", real: fails, want: "error admission adminService.nodePort"},
		{name: "taken node port of a changed Service", after: takePort, to: "service: {nodePort: $PORT}", real: fails, want: "error admission service.nodePort"},
		{name: "missing namespace", to: "elsewhere: {namespace: $NS-far}", real: fails, want: "error admission elsewhere.namespace"},
		{name: "bad quantity", to: "resources: {requests: {memory: 1GB}}", real: fails, want: "error quantity resources.requests.memory"},
		{name: "record over 1 MiB", to: "config: {motd: " + base64.StdEncoding.EncodeToString(noise)[:1000<<10] + "}", real: fails, want: "error chart config.motd"},
		{name: "two objects pass a quota", after: withQuota("configmaps: 2"), to: "extraConfigMaps: [a, b]", real: fails, want: "error admission extraConfigMaps"},
		{name: "two Services share a node port", to: "service: {nodePort: $PORT}\nadminService: {nodePort: $PORT}", real: fails, want: "error conflict adminService.nodePort"},
		{name: "CPU quota", from: small, after: withQuota("requests.cpu: 1"), to: "resources: {requests: {cpu: 2}}\ntag: '2'", real: losesPods, want: "error admission resources.requests.cpu"},
		{name: "CPU quota by replicas", from: small, after: withQuota("requests.cpu: 250m"), to: "replicas: 3", real: losesPods, want: "error admission replicas"},
		{name: "CPU quota without room to surge", from: small, after: withQuota("requests.cpu: 150m"), to: "tag: '2'", real: losesPods, want: "error admission tag"},
		{name: "CPU quota with room once a pod goes", from: small + "\nstrategy: {type: Recreate}", after: withQuota("requests.cpu: 150m"), to: "tag: '2'", real: succeeds},
		{name: "LimitRange", after: applying("{apiVersion: v1, kind: LimitRange, metadata: {name: small}, spec: {limits: [{type: Container, max: {memory: 1Gi}}]}}"),
			to: "resources: {limits: {memory: 2Gi}}\ntag: '2'", real: losesPods, want: "error admission resources.limits.memory"},
		{name: "policy on Pods", to: "tag: banned\nreplicas: 2", real: losesPods, want: "error admission tag"},
		{name: "missing PriorityClass", to: "podSpec: {priorityClassName: absent}", real: losesPods, want: "error admission podSpec.priorityClassName"},
		{name: "missing ServiceAccount", to: "serviceAccount: {name: absent}", real: losesPods, want: "error admission serviceAccount.name"},
		{name: "Pod Security", after: func(s *site) {
			s.kubectl("label", "namespace", s.namespace, "pod-security.kubernetes.io/enforce=baseline")
		},
			to: "securityContext: {privileged: true}\ntag: '2'", real: losesPods, want: "error admission securityContext.privileged"},
		{name: "claim no longer rendered", from: claim, to: "claim: {existing: data}", real: losesClaim, want: "warning data-loss claim.existing"},
		{name: "claim that is kept", from: "claim: {enabled: true, keep: true}", to: "claim: {existing: data}", real: succeeds},
		{name: "namespace of the same upgrade", to: "elsewhere: {namespace: $NS-far, create: true}", real: succeeds},
		{name: "ServiceAccount of the same upgrade", to: "serviceAccount: {name: web, create: true}", real: succeeds},
	}
}

func TestLiveVerdictsAreThoseOfTheRealUpgrade(t *testing.T) {
	first := newSite(t, 3)
	first.apply(policies)
	first.until("the policy is in force", func() bool {
		out, _ := first.try("kubectl", "run", "probe", "--image=web:banned", "--dry-run=server")
		return strings.Contains(out, "banned")
	})
	var mu sync.Mutex
	tally := map[string]int{}
	t.Cleanup(func() {
		t.Log(tally)
		noWrites(t)
	})
	for _, c := range upgradeCases() {
		for _, major := range []int{3, 4} {
			t.Run(fmt.Sprint(c.name, "/", major), func(t *testing.T) {
				t.Parallel()
				counted := c.run(newSite(t, major))
				mu.Lock()
				defer mu.Unlock()
				for _, name := range counted {
					tally[fmt.Sprint("Helm ", major, ": ", name)]++
				}
			})
		}
	}
}

// run returns what the case counts towards. With -v, it tries Helm's own dry run too.
func (c upgradeCase) run(s *site) (counted []string) {
	if c.before != nil {
		c.before(s)
	}
	from := s.file(c.from)
	s.must(s.helm("install", "web", liveChart, "-f", from))
	if c.after != nil {
		c.after(s)
	}
	args := slices.Concat([]string{"web", liveChart, "-f", from, "-f", s.file(c.to)}, c.flags)
	findings, helmObjects := s.check(args...), false
	if testing.Verbose() {
		_, err := s.helm(slices.Concat([]string{"upgrade", "--dry-run=server"}, args)...)
		helmObjects = err != nil
	}
	out, err := s.helm(append([]string{"upgrade"}, args...)...)
	got, expected, want := succeeds, c.real, c.want
	claim, absent := s.client.CoreV1().PersistentVolumeClaims(s.namespace).Get(s.Context(), "data", metav1.GetOptions{})
	switch {
	case err != nil:
		got = fails
	case s.podsRefused():
		got = losesPods
	case strings.Contains(c.from, "claim") && (absent != nil || claim.DeletionTimestamp != nil):
		got = losesClaim
	}
	least := check.Warning
	if expected == failsServerSide && s.major == 3 {
		expected, want, least = succeeds, "", check.Error
	} else if expected == failsServerSide {
		expected = fails
	}
	if got != expected {
		s.Errorf("the real upgrade %s, and the case says that it %s: %.500s", got, expected, out)
	}
	if told := spell(findings, least); strings.Join(told, "; ") != want {
		s.Errorf("check says %q, want %q\n%.1500s", told, want, fmt.Sprintf("%+v", findings))
	}
	for _, f := range findings {
		s.Logf("%s %s %s: %.300s", f.Severity, f.Rule, f.Key, f.Message)
	}
	if counted = []string{"sound"}; got != succeeds {
		counted = []string{"harmful"}
	}
	if helmObjects {
		counted = append(counted, counted[0]+", and Helm's dry run objects")
	}
	return counted
}
