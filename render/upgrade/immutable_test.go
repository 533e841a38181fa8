package upgrade

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"helm-tweak/model/helm"
	"helm-tweak/render"
)

// A change is one object before and after, and the field that is refused, if any.
type change struct{ api, kind, before, after, refused string }

const (
	claimSpec = "accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}"
	volume    = "capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce]"
	jobPod    = "template: {spec: {restartPolicy: Never, containers: [{name: c, image: x}]%s}}"
	workload  = "selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: c, image: x}]}}"
	versions  = "group: example.com, names: {kind: Thing, plural: things}, versions: [{name: %s, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]"
)

var job = fmt.Sprintf(jobPod, "")

func spec(fields ...string) string { return "spec: {" + strings.Join(fields, ", ") + "}" }

// changes are held to a real server in server_test.go.
var changes = []change{
	{"v1", "Service", spec("ports: [{port: 80}]"), spec("ports: [{port: 80}], clusterIP: None"), "spec.clusterIP"},
	{"v1", "Service", spec("ports: [{port: 80}], clusterIP: None"), spec("ports: [{port: 81}]"), ""},
	{"v1", "Service", spec("ports: [{port: 80}], clusterIP: None"), spec("type: ExternalName, externalName: a.example.com"), ""},
	{"v1", "Service", spec("ports: [{port: 80}], ipFamilies: [IPv4]"), spec("ports: [{port: 80}], ipFamilies: [IPv6]"), "spec.ipFamilies[0]"},
	{"v1", "Service", spec("ports: [{port: 80}], type: LoadBalancer"), spec("ports: [{port: 80}], type: LoadBalancer, loadBalancerClass: a.io/b"), "spec.loadBalancerClass"},
	{"v1", "Service", spec("ports: [{port: 80}]"), spec("ports: [{port: 80}], type: LoadBalancer, loadBalancerClass: a.io/b"), ""},
	{"v1", "PersistentVolumeClaim", spec(claimSpec, "storageClassName: a"), spec(claimSpec), "spec.storageClassName"},
	{"v1", "PersistentVolumeClaim", spec(claimSpec, "storageClassName: ''"), spec(claimSpec, "storageClassName: a"), "spec.storageClassName"},
	{"v1", "PersistentVolumeClaim", spec(claimSpec), spec(claimSpec, "storageClassName: a"), ""},
	{"v1", "PersistentVolumeClaim", spec(claimSpec), spec(claimSpec, "volumeMode: Filesystem"), ""},
	{"v1", "PersistentVolumeClaim", spec(claimSpec), spec(strings.Replace(claimSpec, "2Gi", "2048Mi", 1)), ""},
	{"v1", "PersistentVolumeClaim", spec(claimSpec), spec(strings.Replace(claimSpec, "2Gi", "1Gi", 1)), "spec.resources.requests.storage"},
	{"v1", "PersistentVolumeClaim", spec(claimSpec), spec(strings.Replace(claimSpec, "Once", "Many", 1)), "spec.accessModes[0]"},
	{"v1", "PersistentVolumeClaim", spec(claimSpec, "volumeName: a"), spec(claimSpec), "spec.volumeName"},
	{"v1", "PersistentVolume", spec(volume, "nfs: {server: s, path: /a}"), spec(volume, "nfs: {server: s, path: /b}"), "spec.nfs.path"},
	{"v1", "PersistentVolume", spec(volume, "nfs: {server: s, path: /a}"), spec(volume, "nfs: {server: s, path: /a, readOnly: false}, mountOptions: [hard]"), ""},
	{"v1", "Pod", spec("containers: [{name: c, image: x, args: [a]}]"), spec("containers: [{name: c, image: x, args: [b]}]"), "spec.containers[0].args[0]"},
	{"v1", "Pod", spec("containers: [{name: c, image: 'x:1'}]"), spec("containers: [{name: c, image: 'x:2'}], activeDeadlineSeconds: 9"), ""},
	{"v1", "Secret", "type: a/a", "type: a/b", "type"},
	{"v1", "Secret", "data: {a: YQ==}", "type: Opaque", ""},
	{"v1", "Secret", "immutable: true\ndata: {a: YQ==}", "immutable: true\nstringData: {a: b}", "stringData.a"},
	{"v1", "ConfigMap", "immutable: true\ndata: {a: b}", "immutable: true\ndata: {a: c}", "data.a"},
	{"v1", "ConfigMap", "immutable: true", "immutable: false", "immutable"},
	{"v1", "ConfigMap", "data: {a: b}", "immutable: true\ndata: {a: c}", ""},
	{"v1", "ResourceQuota", spec("hard: {pods: 99}"), spec("hard: {pods: 99}, scopes: [BestEffort]"), "spec.scopes"},
	{"batch/v1", "Job", spec(job, "completions: 1"), spec(job, "completions: 2"), "spec.completions"},
	{"batch/v1", "Job", spec(job), spec(job, "completions: 1, backoffLimit: 9"), ""},
	{"batch/v1", "Job", spec(job, "completionMode: Indexed, completions: 1, parallelism: 1"), spec(job, "completionMode: Indexed, completions: 2, parallelism: 2"), ""},
	{"batch/v1", "Job", spec(job), spec(fmt.Sprintf(jobPod, ", nodeSelector: {a: b}")), "spec.template.spec.nodeSelector"},
	{"batch/v1", "Job", spec(job), spec(fmt.Sprintf(jobPod, ", dnsPolicy: ClusterFirst, tolerations: []")), ""},
	{"batch/v1", "Job", spec(job, "suspend: true"), spec(fmt.Sprintf(jobPod, ", nodeSelector: {a: b}"), "suspend: true"), ""},
	{"batch/v1", "Job", spec(job), spec(job, "podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]}"), "spec.podFailurePolicy"},
	{"apps/v1", "Deployment", spec(workload), spec(strings.ReplaceAll(workload, "a: b", "a: c")), "spec.selector.matchLabels.a"},
	{"apps/v1", "Deployment", spec(workload), spec(workload, "strategy: {type: Recreate}"), "spec.strategy.type"},
	{"apps/v1", "Deployment", spec(workload, "strategy: {rollingUpdate: {maxSurge: 2}}"), spec(workload, "strategy: {type: Recreate}"), ""},
	{"apps/v1", "Deployment", spec(workload, "strategy: {type: Recreate}"), spec(workload), ""},
	{"apps/v1", "StatefulSet", spec(workload), spec(workload, "podManagementPolicy: Parallel"), "spec.podManagementPolicy"},
	{"apps/v1", "StatefulSet", spec(workload), spec(workload, "podManagementPolicy: OrderedReady, revisionHistoryLimit: 3"), ""},
	{"apiextensions.k8s.io/v1", "CustomResourceDefinition", spec(fmt.Sprintf(versions, "v1"), "scope: Namespaced"), spec(fmt.Sprintf(versions, "v1"), "scope: Cluster"), "spec.scope"},
	{"apiextensions.k8s.io/v1", "CustomResourceDefinition", spec(fmt.Sprintf(versions, "v1"), "scope: Cluster"), spec(fmt.Sprintf(versions, "v2"), "scope: Cluster"), "spec.versions"},
	{"storage.k8s.io/v1", "CSIDriver", spec(), spec("attachRequired: false"), "spec.attachRequired"},
	{"storage.k8s.io/v1", "CSIDriver", spec(), spec("attachRequired: true, podInfoOnMount: true, volumeLifecycleModes: [Persistent]"), ""},
	{"storage.k8s.io/v1", "StorageClass", "provisioner: a", "provisioner: a\nparameters: {type: fast}", "parameters"},
	{"storage.k8s.io/v1", "StorageClass", "provisioner: a", "provisioner: a\nreclaimPolicy: Delete\nallowVolumeExpansion: true", ""},
	{"node.k8s.io/v1", "RuntimeClass", "handler: a", "handler: b", "handler"},
	{"scheduling.k8s.io/v1", "PriorityClass", "value: 1", "value: 1\npreemptionPolicy: Never", "preemptionPolicy"},
	{"networking.k8s.io/v1", "IngressClass", spec("controller: a.io/b"), spec("controller: a.io/c"), "spec.controller"},
	{"discovery.k8s.io/v1", "EndpointSlice", "addressType: IPv4", "addressType: IPv6", "addressType"},
}

func (c change) manifest(name, body string) *render.Manifest {
	return &render.Manifest{Text: fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {name: %s}\n%s", c.api, c.kind, name, body)}
}

func TestImmutableFields(t *testing.T) {
	for _, c := range changes {
		side := func(body string) Side { return Side{Manifests: []*render.Manifest{c.manifest("x", body)}} }
		var refused []string
		for _, h := range Compare(side(c.before), side(c.after), MethodOf(helm.Upgrade{}, helm.Choice{Version: helm.Four})) {
			if h.Grade == Risky {
				refused = append(refused, h.Field.String())
			}
		}
		if !slices.Equal(refused, strings.Fields(c.refused)) {
			t.Errorf("%s from %s to %s: refused %q, want %q", c.kind, c.before, c.after, refused, c.refused)
		}
	}
}
