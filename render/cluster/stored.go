package cluster

import (
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"helm-tweak/model"
	"helm-tweak/render/upgrade"
)

// checkStored reports where the server takes an object, and stores something that the manifest does not show.
func (p *plan) checkStored(s *step, r request) {
	if s.live == nil || s.hook != "" {
		return
	}
	if r.patch == types.StrategicMergePatchType {
		p.mergedItems(s)
	}
	if r.verb == "update" && s.Group == "" && (s.Kind == "Secret" || s.Kind == "ConfigMap") {
		entries, _ := s.live["data"].(model.Values)
		deployed := upgrade.Normal(s.deployed)
		wiped := slices.DeleteFunc(slices.Collect(maps.Keys(entries)), func(name string) bool {
			return upgrade.At(s.stored, "data", name) != nil || upgrade.At(deployed, "data", name) != nil
		})
		if len(wiped) > 0 {
			s.lose(nil, "replacing %s deletes what others wrote into it: %s", s.ID, some(wiped))
		}
	}
	now, _ := upgrade.At(s.live, "spec", "replicas").(int64)
	if next, isCounted := upgrade.At(s.stored, "spec", "replicas").(int64); isCounted && next < now && upgrade.At(s.Tree, "spec", "replicas") == nil {
		s.add(upgrade.Hazard{Rule: upgrade.RuleUpgrade, Cause: "replicas", Message: fmt.Sprintf("%s no longer sets replicas, so it falls from %d to %d until something scales it", s.ID, now, next)})
	}
}

// mergedItems finds a list whose items a strategic patch takes for one, such as the same port under two protocols.
func (p *plan) mergedItems(s *step) {
	next := p.normal(s, s.Tree)
	stored := project(s.stored, next)
	for field, value := range model.Walk(next) {
		sent, _ := value.([]any)
		at, _ := model.Lookup(stored, field)
		// Of variables with one name, only the last counts anyway.
		if kept, isList := at.([]any); isList && len(kept) < len(sent) && field.Last().Key() != "env" {
			s.add(upgrade.Hazard{Rule: upgrade.RuleDataLoss, Grade: upgrade.Risky, Field: slices.Clone(field),
				Message: fmt.Sprintf("the patch leaves %s with %d of the %d items in %s, as it merges those that share a key; server-side apply or a replace keeps them all", s.ID, len(kept), len(sent), field)})
			return
		}
	}
}
