package cluster

import (
	"fmt"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render/internal/kube"
	"helm-tweak/render/secret"
	"helm-tweak/render/upgrade"
)

// mostDrifts is how many fields of one object are reported one by one.
const mostDrifts = 5

// drifted returns the fields in which an object is not as it was deployed, with both versions of it.
func (p *plan) drifted(s *step) (differing []model.Path, deployed, live model.Values) {
	if s.deployed == nil || s.live == nil || s.hook != "" {
		return nil, nil, nil
	}
	deployed = p.withIgnored(s, p.normal(s, s.deployed))
	deployed["apiVersion"] = s.live["apiVersion"]
	shapes := []any{deployed}
	if s.attempted != nil {
		shapes = append(shapes, p.normal(s, s.attempted))
	}
	live = project(s.live, shapes...).(model.Values)
	return model.Differences(deployed, live), deployed, live
}

// drift reports those fields, and what the upgrade does about each.
func (p *plan) drift(s *step) {
	if s.deployed != nil && s.served && s.live == nil && s.unread == nil {
		s.add(upgrade.Hazard{Rule: upgrade.RuleDrift, Standing: true, Message: fmt.Sprintf("%s is no longer in the cluster; the upgrade creates it again", s.ID)})
	}
	differing, deployed, live := p.drifted(s)
	if len(differing) == 0 {
		return
	}
	redactor, next, reported := secret.NewRedactor(nil), p.normal(s, s.Tree), 0
	shownBefore, shownLive := redactor.Object(deployed), redactor.Object(live)
	for _, field := range differing {
		at := func(tree any) any {
			value, _ := model.Lookup(tree, field)
			return value
		}
		h := upgrade.Hazard{Rule: upgrade.RuleDrift, Field: field, Standing: true}
		isCustom, isChanged := s.Group != "" && !kube.IsBuiltInGroup(s.Group), !model.Equal(at(next), at(deployed))
		outcome := "the upgrade resets it"
		switch {
		case slices.ContainsFunc(s.hazards, func(known upgrade.Hazard) bool { return len(known.Field) > 0 && known.Field.Overlaps(field) }):
			continue
		case model.Equal(at(next), at(live)):
			outcome = "the upgrade brings that value too"
		case !model.Equal(at(live), at(project(s.live, deployed))):
			if outcome = fmt.Sprintf("revision %d left that, and the upgrade leaves it so", p.Last.Number); p.isServerSide(s) || p.Replace {
				outcome = fmt.Sprintf("revision %d left that, and the upgrade removes it", p.Last.Number)
			}
		case at(live) == nil && isCustom && !p.hasOtherManager(s): // its definition has no such field
			continue
		case isCustom && !isChanged && p.Sync == nil && !p.isServerSide(s) && !p.Replace:
			outcome = "the upgrade leaves it so"
		case s.stored != nil && !isChanged && model.Equal(at(project(s.stored, deployed)), at(live)): // the server itself makes it so
			continue
		case at(next) != nil && at(live) != nil && p.isServerSide(s) && !p.ForceConflicts && s.stored == nil && !s.isRefused() && p.hasOtherManager(s):
			h.Rule, h.Grade, outcome = upgrade.RuleUpgrade, upgrade.Risky, "server-side apply refuses to reset it without --force-conflicts"
		case isChanged:
			outcome = "the upgrade replaces it"
		}
		if model.IsLeaf(at(live)) && model.Equal(at(shownLive), at(live)) && !model.Equal(at(next), at(live)) {
			h.Live = at(live)
		}
		h.Message = fmt.Sprintf("%s of %s is %s in the cluster, and was deployed as %s; %s", field, s.ID, spelt(at(shownLive)), spelt(at(shownBefore)), outcome)
		if spelt(at(shownLive)) == spelt(at(shownBefore)) {
			h.Message = fmt.Sprintf("%s of %s has been changed in the cluster; %s", field, s.ID, outcome)
		}
		if reported++; reported > mostDrifts {
			s.add(upgrade.Hazard{Rule: upgrade.RuleDrift, Standing: true, Message: fmt.Sprintf("more fields of %s are not as they were deployed", s.ID)})
			return
		}
		s.add(h)
	}
}

func spelt(value any) string {
	switch text, _ := value.(string); {
	case value == nil:
		return "absent"
	case strings.Contains(strings.TrimSpace(text), "\n"):
		return "a text"
	}
	return kube.Show(value)
}
