package workspace

import (
	"reflect"

	"helm-tweak/model"
)

// SameValues reports whether two versions of a release give its templates the
// same, whatever the layers that cannot be read here hold. It compares types
// too: templates print a large number from a file otherwise than the same one from --set.
func SameValues(a, b *Snapshot) bool {
	if a.Number == b.Number {
		return true
	}
	if !reflect.DeepEqual(a.Effective(), b.Effective()) || !reflect.DeepEqual(a.Options, b.Options) || !SameOverUnread(a.Layers, b.Layers) {
		return false
	}
	if !a.Helm.Guess || !a.Chart.MayDifferByHelm(a.User) && !b.Chart.MayDifferByHelm(b.User) {
		return true
	}
	x, errX := WithHelm(a, a.Helm.Version.Other())
	y, errY := WithHelm(b, a.Helm.Version.Other())
	return errX != nil && errY != nil || errX == nil && errY == nil && reflect.DeepEqual(x.Effective(), y.Effective())
}

// SameOverUnread reports whether the same values lie over each layer that cannot be read here.
// An override there hides whatever that layer holds, even if it repeats a default.
func SameOverUnread(a, b model.Layers) bool {
	over := func(layers model.Layers) (all []model.Values) {
		for i, l := range layers {
			if l.IsStandIn() && l.Document != nil {
				above, _ := layers[i+1:].Merge() // part of a merge that succeeded
				all = append(all, above)
			}
		}
		return all
	}
	return reflect.DeepEqual(over(a), over(b))
}
