package upgrade

import (
	"fmt"
	"slices"

	"helm-tweak/model"
	"helm-tweak/model/helm"
	"helm-tweak/render"
	"helm-tweak/render/internal/kube"
	"helm-tweak/render/trial"
)

// The rules that hazards are reported under.
const (
	RuleUpgrade   = "upgrade"
	RuleAdmission = "admission"
	RuleDataLoss  = "data-loss"
	RuleDrift     = "drift"
)

// A Grade says how sure and how grave a hazard is.
type Grade int

// The grades.
const (
	Notable Grade = iota // worth knowing
	Risky                // data would be lost, or a refusal is likely
	Refused              // the upgrade fails, or its pods are refused
)

// A Hazard is one thing that an upgrade would be refused for, or destroy.
type Hazard struct {
	Rule    string
	Grade   Grade
	Message string
	// Object is what it is about, as the upgrade sends it. One that is deleted is as it was before.
	Object Object
	Field  model.Path // from the root of the object; may be empty
	// Cause tells it from the object's other hazards of the same rule and field.
	Cause string
	// Standing says that no change of values brings it about, so a key is only looked for on its line.
	Standing bool
	// Unchecked marks one that only says what could not be found out.
	Unchecked bool
	// Live is the field's value in the cluster, if rendering that would avoid the hazard.
	Live any
	// Key is the values key that it is about, if that is known without a search.
	Key model.Path
}

// Identity is the same for the same hazard in another render.
func (h Hazard) Identity() string {
	return fmt.Sprintf("%s %#v %s %s", h.Rule, h.Object.ID, h.Field, h.Cause)
}

// A Side is one render of a release. The zero value is a release that is removed.
type Side struct {
	Manifests       []*render.Manifest
	Name, Namespace string
	// Chart, StorageNamespace and Cluster may be empty on both sides.
	Chart, StorageNamespace, Cluster string
	// Replaces says that its tool uninstalls the earlier side for a reason of its own.
	Replaces bool
}

// A Method is how objects are sent, as far as that changes what is refused or deleted.
type Method struct {
	helm.Upgrade
	Apply kube.Apply
}

// MethodOf returns the method of a release.
func MethodOf(how helm.Upgrade, choice helm.Choice) Method { return Method{how, kube.ApplyOf(choice)} }

// Compare returns the hazards of going from one render to another. Nothing is
// graded Refused, since a render does not show what is installed.
func Compare(before, after Side, m Method) (hazards []Hazard) {
	// Helm knows a release by its name, so under another it is installed anew.
	isOther := (m.Sync == nil || after.Name == "") && (after.Replaces || before.Name != after.Name || before.Namespace != after.Namespace ||
		before.StorageNamespace != after.StorageNamespace || m.ReinstallsOtherChart && before.Chart != after.Chart)
	moves := before.Cluster != after.Cluster && after.Name != ""
	gone, come := before.Manifests, after.Manifests
	if !isOther && !moves && before.Namespace == after.Namespace {
		gone, come = trial.Unshared(gone, come)
	}
	olds, arrivals, byID := Objects(gone, before.Namespace), Objects(come, after.Namespace), map[ID]Object{}
	for _, o := range arrivals {
		if o.IsUpdated(m.Upgrade) && !isOther {
			byID[o.ID] = o
		}
	}
	had := map[ID]bool{}
	for _, old := range olds {
		had[old.ID] = true
	}
	arrivals = slices.DeleteFunc(arrivals, func(o Object) bool { return had[o.ID] })
	for _, old := range olds {
		now, stays := byID[old.ID]
		switch {
		case !old.IsUpdated(m.Upgrade):
		case moves:
			hazards = append(hazards, leftBehind(old)...)
		case stays:
			hazards = append(append(hazards, Refusals(old.Tree, now, m)...), UpdateLosses(old, now, m.Upgrade)...)
		default:
			hazards = append(hazards, Losses(old, arrivals, m.Upgrade, isOther)...)
		}
	}
	return hazards
}
