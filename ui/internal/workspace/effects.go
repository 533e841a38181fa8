package workspace

import (
	"fmt"
	"slices"

	"helm-tweak/model"
)

// SideEffects says what an edit did beyond the obvious, or returns "".
func SideEffects(before, after *Snapshot, e model.Edit) string {
	unit := e.Path.UpToList()
	for i, l := range after.Layers {
		if l.Document == nil || i >= len(before.Layers) || before.Layers[i].Document == nil || before.Layers[i].String() != l.String() {
			continue
		}
		was, now := before.Layers[i].Document.Values(), l.Document.Values()
		changed := model.Differences(was, now)
		if j := slices.IndexFunc(changed, func(p model.Path) bool { return !p.Overlaps(unit) }); j >= 0 && e.Op == model.OpSet {
			return fmt.Sprintf("%s holds an anchor, so its alias %s changed too", e.Path, changed[j])
		}
		_, had := model.Lookup(was, unit)
		_, existed := model.Lookup(before.Effective(), unit.Item(0))
		if len(changed) > 0 && len(unit) < len(e.Path) && !had && existed {
			return fmt.Sprintf("copied the whole list %s into %s, because Helm replaces lists", unit, l.Name)
		}
	}
	if len(after.Layers) < len(before.Layers) && e.Op != model.OpDelete {
		return fmt.Sprintf("%s moved from a parameter, which cannot hold this, to %s", unit, after.Layers[after.Target])
	}
	if len(after.Released()) > len(before.Released()) {
		return fmt.Sprintf("%s is no longer taken from its --set flag; leave that off your next helm command", unit)
	}
	got, _ := model.Lookup(after.Effective(), e.Path)
	if at := slices.Index(e.Path, model.Key("global")); at > 0 && e.Op == model.OpSet && model.IsLeaf(e.Value) && !model.Equal(got, e.Value) {
		return fmt.Sprintf("this has no effect: Helm gives the subchart %s instead", e.Path[at:])
	}
	return ""
}
