package upgrade

import (
	"fmt"
	"strings"

	"helm-tweak/model"
	"helm-tweak/model/helm"
)

// contents says what goes with an object of a kind when it is deleted.
var contents = map[ID]string{
	{Kind: "PersistentVolumeClaim"}: "the data in it",
	{Kind: "PersistentVolume"}:      "the way to its data",
	{Kind: "Namespace"}:             "everything in it",
	{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}: "every object of its kind",
}

// claimPolicy returns what a StatefulSet does with its claims on an event, or "" if it has none.
func claimPolicy(o Object, event string) string {
	if templates, _ := At(o.Tree, "spec", "volumeClaimTemplates").([]any); o.Group != "apps" || o.Kind != "StatefulSet" || len(templates) == 0 {
		return ""
	}
	if Text(o.Tree, "spec", "persistentVolumeClaimRetentionPolicy", event) == "Delete" {
		return "Delete"
	}
	return "Retain"
}

// Losses returns what is lost with an object that is no longer rendered. Its annotations must be those that
// it has in the cluster. Arrivals are the new objects, and uninstalled says that the whole release goes.
func Losses(old Object, arrivals []Object, how helm.Upgrade, uninstalled bool) []Hazard {
	h := Hazard{Rule: RuleDataLoss, Grade: Risky, Object: old, Cause: "deleted"}
	lost := old.Contents()
	switch claimPolicy(old, "whenDeleted") {
	case "Delete":
		lost = "its claims and their data"
	case "Retain":
		if next, found := successor(old, arrivals); found {
			name := next.String()
			if next.Namespace != old.Namespace {
				name += " in " + next.Namespace
			}
			h.Message = fmt.Sprintf("%s takes the place of %s and starts with empty volumes, since claims are named after their StatefulSet; the old claims stay", name, old.ID)
			return []Hazard{h}
		}
	}
	isKept := old.IsKept()
	switch prune := old.SyncOption(how.Sync, "Prune"); {
	case lost == "", isKept && (how.Sync == nil || uninstalled), uninstalled && old.SyncOption(how.Sync, "Delete") == "false":
		return nil
	case uninstalled && how.Sync != nil && how.Sync.Orphans:
		h.Grade, h.Message = Notable, fmt.Sprintf("%s stays, since its Application has no resources finalizer; a cascading delete would take it, and %s", old.ID, lost)
	case uninstalled:
		h.Message = fmt.Sprintf("uninstalling the earlier release deletes %s, and %s; to keep it, first annotate it with helm.sh/resource-policy: keep", old.ID, lost)
	case how.Sync == nil:
		h.Message = fmt.Sprintf("the upgrade deletes %s, and %s; to keep it, first annotate it with helm.sh/resource-policy: keep", old.ID, lost)
	case prune == "false":
		return nil
	case how.Sync.Prunes && prune != "confirm": // Argo CD prunes in spite of Helm's annotation
		h.Message = fmt.Sprintf("the sync prunes %s, and %s; to keep it, first annotate it with argocd.argoproj.io/sync-options: Prune=false", old.ID, lost)
	default:
		h.Message = fmt.Sprintf("%s is no longer rendered; once someone prunes it, it is deleted with %s", old.ID, lost)
	}
	return []Hazard{h}
}

// UpdateLosses returns what is lost though an object stays.
func UpdateLosses(old, now Object, how helm.Upgrade) []Hazard {
	h := Hazard{Rule: RuleDataLoss, Grade: Risky, Object: now, Cause: "updated"}
	replicas := func(o Object) int64 {
		if n, given := At(o.Tree, "spec", "replicas").(int64); given {
			return n
		}
		return -1
	}
	switch lost := now.Contents(); {
	case lost != "" && now.IsRecreated(how) && !model.Equal(old.Tree["spec"], now.Tree["spec"]):
		h.Message = fmt.Sprintf("with Force=true and Replace=true, the sync deletes %s, and %s, to create it anew", now.ID, lost)
	case claimPolicy(now, "whenScaled") == "Delete" && replicas(now) >= 0 && replicas(now) < replicas(old):
		h.Field = model.Keys("spec", "replicas")
		h.Message = fmt.Sprintf("scaling %s from %d to %d deletes the claims of the pods that go, since its whenScaled policy is Delete", now.ID, replicas(old), replicas(now))
	default:
		return nil
	}
	return []Hazard{h}
}

// successor returns the new object of the same chart that does a StatefulSet's job: a workload
// of its name, or a StatefulSet with claims. One of the same template comes first.
func successor(old Object, arrivals []Object) (next Object, found bool) {
	chart, _, _ := strings.Cut(old.Manifest.Template, "/templates/")
	for _, o := range arrivals {
		own, _, _ := strings.Cut(o.Manifest.Template, "/templates/")
		fits := own == chart && (claimPolicy(o, "") != "" || o.Group == "apps" && o.Name == old.Name)
		if fits && (!found || o.Manifest.Template == old.Manifest.Template) {
			next, found = o, true
		}
	}
	return next, found
}

// leftBehind returns what stays in the cluster from which a release moves away.
func leftBehind(old Object) []Hazard {
	if old.Kind != "PersistentVolumeClaim" && claimPolicy(old, "") == "" {
		return nil
	}
	return []Hazard{{Rule: RuleDataLoss, Grade: Risky, Object: old, Cause: "moved", Standing: true,
		Message: fmt.Sprintf("the release moves to another cluster, and the data of %s does not", old.ID)}}
}

// Contents says what goes with an object when it is deleted, or "" if nothing does.
func (o Object) Contents() string { return contents[ID{Group: o.Group, Kind: o.Kind}] }

// IsKept reports whether Helm leaves the object once it is no longer rendered.
func (o Object) IsKept() bool { return o.Annotation("helm.sh/resource-policy") == "keep" }
