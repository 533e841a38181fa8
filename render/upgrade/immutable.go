package upgrade

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"helm-tweak/model"
	"helm-tweak/render/internal/kube"
)

// immutable lists, by kind, the fields that the API server refuses to update.
var immutable = map[string]string{
	"Deployment":               "spec.selector",
	"DaemonSet":                "spec.selector",
	"ReplicaSet":               "spec.selector",
	"StatefulSet":              "spec.selector spec.volumeClaimTemplates spec.serviceName spec.podManagementPolicy",
	"Job":                      "spec.selector spec.completionMode spec.podFailurePolicy spec.successPolicy spec.backoffLimitPerIndex spec.managedBy",
	"PersistentVolumeClaim":    "spec.accessModes spec.volumeMode spec.selector spec.dataSource spec.dataSourceRef spec.resources.limits",
	"PersistentVolume":         "spec.volumeMode",
	"RoleBinding":              "roleRef.kind roleRef.name",
	"ClusterRoleBinding":       "roleRef.kind roleRef.name",
	"Secret":                   "type",
	"StorageClass":             "provisioner parameters reclaimPolicy volumeBindingMode",
	"VolumeAttributesClass":    "driverName parameters",
	"CSIDriver":                "spec.attachRequired spec.volumeLifecycleModes",
	"CSIStorageCapacity":       "nodeTopology storageClassName",
	"PriorityClass":            "value preemptionPolicy",
	"IngressClass":             "spec.controller",
	"RuntimeClass":             "handler",
	"ResourceQuota":            "spec.scopes",
	"EndpointSlice":            "addressType",
	"CustomResourceDefinition": "spec.scope spec.names.kind",
	"ResourceClaim":            "spec",
	"ResourceClaimTemplate":    "spec",
	"ControllerRevision":       "data",
}

// Refusals says why the API server would refuse to turn one version of an object into another.
func Refusals(before model.Values, after Object, m Method) []Hazard {
	if after.Group != "" && !kube.IsBuiltInGroup(after.Group) || after.IsRecreated(m.Upgrade) {
		return nil
	}
	u := &update{before: before, after: after}
	for field := range strings.FieldsSeq(immutable[after.Kind]) {
		u.fixed(field)
	}
	switch after.Kind {
	case "Secret", "ConfigMap":
		u.data()
	case "Service":
		u.service()
	case "PersistentVolumeClaim":
		u.claim()
	case "PersistentVolume":
		u.volume()
	case "Pod":
		u.pod()
	case "Job":
		u.job()
	case "Deployment":
		u.strategy(m)
	case "CustomResourceDefinition":
		u.storedVersion()
	}
	return u.hazards
}

// An update collects the refusals of one object.
type update struct {
	before  model.Values
	after   Object
	hazards []Hazard
}

func pathOf(field string) model.Path { return model.Keys(strings.Split(field, ".")...) }

// both returns a field before and after, without what the server takes for absent.
func (u *update) both(field string) (old, now any) {
	p := pathOf(field)
	old, _ = model.Lookup(u.before, p)
	now, _ = model.Lookup(u.after.Tree, p)
	return significant(p.Last().Key(), old), significant(p.Last().Key(), now)
}

func (u *update) add(grade Grade, field model.Path, format string, args ...any) {
	u.hazards = append(u.hazards, Hazard{Rule: RuleUpgrade, Grade: grade, Object: u.after, Field: field, Message: fmt.Sprintf(format, args...)})
}

func (u *update) fixed(field string) {
	old, now := u.both(field)
	u.differing(field, old, now)
}

// setOnce is for a field that keeps its value when it is left out.
func (u *update) setOnce(field string) {
	if old, now := u.both(field); old != nil && now != nil {
		u.fixed(field)
	}
}

// differing refuses each place within a field at which two of its values differ.
func (u *update) differing(field string, old, now any) {
	wayOut, article := "it must be deleted first", "a"
	if strings.IndexAny(u.after.Kind, "AEIOU") == 0 {
		article = "an"
	}
	switch lost := u.after.Contents(); {
	case lost != "":
		wayOut = "it would have to be deleted, with " + lost
	case u.after.Kind == "StatefulSet" && field != "spec.selector":
		wayOut += " (kubectl delete --cascade=orphan keeps its pods)"
	}
	for _, place := range model.Differences(model.Values{"": old}, model.Values{"": now}) {
		u.add(Risky, pathOf(field).Join(place[1:]...), "an upgrade cannot change %s of %s %s; %s", field, article, u.after.Kind, wayOut)
	}
}

func (u *update) data() {
	if u.before["immutable"] != true {
		return
	}
	u.fixed("immutable")
	u.fixed("binaryData")
	field := "data"
	if u.after.Tree["data"] == nil && u.after.Tree["stringData"] != nil {
		field = "stringData"
	}
	u.differing(field, Normal(u.before)["data"], Normal(u.after.Tree)["data"])
}

func (u *update) service() {
	was, is := Text(u.before, "spec", "type"), Text(u.after.Tree, "spec", "type")
	if was == "ExternalName" || is == "ExternalName" {
		return
	}
	switch old, now := u.both("spec.clusterIP"); {
	case now == "None":
		u.fixed("spec.clusterIP")
	case old == nil && now != nil:
		u.add(Notable, pathOf("spec.clusterIP"), "an upgrade cannot change the address of a Service, so this must be the one that it has")
	default:
		u.setOnce("spec.clusterIP")
	}
	old, _ := At(u.before, "spec", "ipFamilies").([]any)
	now, _ := At(u.after.Tree, "spec", "ipFamilies").([]any)
	if len(old) > 0 && len(now) > 0 && Text(u.after.Tree, "spec", "clusterIP") != "None" {
		u.differing("spec.ipFamilies", old[:1], now[:1])
	}
	if was == "LoadBalancer" && is == was {
		u.fixed("spec.loadBalancerClass")
		u.setOnce("spec.healthCheckNodePort")
	}
}

func (u *update) claim() {
	if old, _ := u.both("spec.volumeName"); old != nil {
		u.fixed("spec.volumeName")
	}
	// An empty class is one too: it is how a claim asks for none.
	const class = "spec.storageClassName"
	switch old, now := At(u.before, "spec", "storageClassName"), At(u.after.Tree, "spec", "storageClassName"); {
	case old != nil:
		u.differing(class, old, now)
	case now != nil:
		u.add(Notable, pathOf(class), "an upgrade cannot change the class of a claim, so this must be the one that the cluster gave it")
	}
	const size = "spec.resources.requests.storage"
	old, now := u.both(size)
	was, errOld := resource.ParseQuantity(fmt.Sprint(old))
	is, errNow := resource.ParseQuantity(fmt.Sprint(now))
	switch {
	case errOld != nil || errNow != nil:
	case is.Cmp(was) < 0:
		u.add(Risky, pathOf(size), "an upgrade cannot shrink a PersistentVolumeClaim")
	case is.Cmp(was) > 0:
		u.add(Notable, pathOf(size), "a claim can grow only if it is bound, and its class allows expansion")
	}
}

// volume refuses a change to the source, which is every field but those that all volumes have.
func (u *update) volume() {
	const common = "capacity accessModes claimRef persistentVolumeReclaimPolicy storageClassName mountOptions volumeMode nodeAffinity volumeAttributesClassName"
	old, now := u.both("spec")
	if At(old, "csi", "controllerExpandSecretRef") == nil {
		now = without(now, "csi.controllerExpandSecretRef")
	}
	u.differing("spec", without(old, common), without(now, common))
	if At(old, "nodeAffinity") != nil {
		u.fixed("spec.nodeAffinity")
	}
}

func (u *update) pod() {
	const free = "activeDeadlineSeconds schedulingGates tolerations"
	old, now := u.both("spec")
	bare := func(spec any) any {
		tree, _ := without(spec, free).(model.Values)
		for _, list := range []string{"containers", "initContainers"} {
			containers, _ := tree[list].([]any)
			for i := range containers {
				tree = model.Without(tree, model.Keys(list).Item(i).Child("image"))
			}
		}
		return tree
	}
	u.differing("spec", bare(old), bare(now))
	had, _ := At(old, "tolerations").([]any)
	has, _ := At(now, "tolerations").([]any)
	for _, toleration := range had {
		same := func(other any) bool {
			return model.Equal(without(other, "tolerationSeconds"), without(toleration, "tolerationSeconds"))
		}
		if !slices.ContainsFunc(has, same) {
			u.add(Risky, pathOf("spec.tolerations"), "an upgrade cannot take a toleration from a Pod; it must be deleted first")
			return
		}
	}
}

func (u *update) job() {
	old, now := u.both("spec.template")
	if At(u.before, "spec", "suspend") == true { // where it runs is open until it starts
		const scheduling = "metadata.labels metadata.annotations spec.nodeSelector spec.tolerations spec.schedulingGates spec.affinity.nodeAffinity"
		old, now = significant("", without(old, scheduling)), significant("", without(now, scheduling))
	}
	u.differing("spec.template", old, now)
	spec := u.after.Tree["spec"]
	completions := func(spec any) any {
		if At(spec, "completions") == nil && At(spec, "parallelism") == nil {
			return int64(1)
		}
		return At(spec, "completions")
	}
	isElastic := Text(spec, "completionMode") == "Indexed" && model.Equal(At(spec, "completions"), At(spec, "parallelism"))
	if !isElastic {
		u.differing("spec.completions", completions(u.before["spec"]), completions(spec))
	}
}

// strategy refuses Recreate beside the rollingUpdate that the server filled in. A
// patch takes that away; server-side apply takes away only what the chart had set.
func (u *update) strategy(m Method) {
	was := At(u.before, "spec", "strategy")
	isSwitch := Text(was, "type") != "Recreate" && Text(u.after.Tree, "spec", "strategy", "type") == "Recreate"
	if !isSwitch || !model.IsLeaf(At(was, "rollingUpdate")) || !m.Apply.IsServerSide(u.after.Tree) {
		return
	}
	grade, under := Risky, "server-side apply"
	if v := m.Apply.OnlyUnder; v != 0 {
		grade, under = Notable, v.String()+"'s "+under
	}
	u.add(grade, pathOf("spec.strategy.type"), "an upgrade cannot switch a Deployment to Recreate under %s, which leaves its rollingUpdate in place; set the strategy with kubectl patch first", under)
}

func (u *update) storedVersion() {
	olds, _ := At(u.before, "spec", "versions").([]any)
	nows, _ := At(u.after.Tree, "spec", "versions").([]any)
	for _, old := range olds {
		name := Text(old, "name")
		if At(old, "storage") == true && !slices.ContainsFunc(nows, func(now any) bool { return Text(now, "name") == name }) {
			u.add(Risky, pathOf("spec.versions"), "an upgrade cannot remove %s, in which the objects of a CustomResourceDefinition are stored; migrate them first", name)
		}
	}
}

// without returns a map without some fields, which spaces separate.
func without(value any, fields string) any {
	tree, isMap := value.(model.Values)
	if !isMap {
		return value
	}
	for field := range strings.FieldsSeq(fields) {
		tree = model.Without(tree, pathOf(field))
	}
	return tree
}
