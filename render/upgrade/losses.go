package upgrade

import (
	"fmt"
	"slices"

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

// Losses returns what is lost with an object that is no longer rendered. Its
// annotations must be those that it has in the cluster. Uninstalled says that the whole release goes.
func Losses(old Object, arrivals []Object, how helm.Upgrade, uninstalled bool) []Hazard {
	h := Hazard{Rule: RuleDataLoss, Grade: Risky, Object: old, Cause: "deleted"}
	lost := contents[ID{Group: old.Group, Kind: old.Kind}]
	switch claimPolicy(old, "whenDeleted") {
	case "Delete":
		lost = "its claims and their data"
	case "Retain":
		if i := slices.IndexFunc(arrivals, func(o Object) bool {
			return o.Manifest.Template == old.Manifest.Template && o.ID != old.ID && claimPolicy(o, "") != ""
		}); i >= 0 {
			h.Message = fmt.Sprintf("%s takes the place of %s and starts with empty volumes, since claims are named after their StatefulSet; the old claims stay", arrivals[i].ID, old.ID)
			return []Hazard{h}
		}
	}
	isKept := old.Annotation("helm.sh/resource-policy") == "keep"
	switch prune := old.SyncOption(how.Sync, "Prune"); {
	case lost == "", isKept && (how.Sync == nil || uninstalled), uninstalled && old.SyncOption(how.Sync, "Delete") == "false":
		return nil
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
	switch lost := contents[ID{Group: now.Group, Kind: now.Kind}]; {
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
