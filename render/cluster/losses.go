package cluster

import (
	"encoding/base64"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/fields"
	"helm-tweak/render/secret"
	"helm-tweak/render/upgrade"
)

// This file finds the data that an upgrade would lose, by the objects as they are in the cluster.

func (s *step) lose(field model.Path, format string, args ...any) {
	s.add(upgrade.Hazard{Rule: upgrade.RuleDataLoss, Grade: upgrade.Risky, Field: field, Standing: true, Message: fmt.Sprintf(format, args...)})
}

func (p *plan) checkLosses() {
	var arrivals []upgrade.Object
	for _, s := range p.steps {
		if s.deployed == nil && s.live == nil {
			arrivals = append(arrivals, s.Object)
		}
		switch {
		case s.live == nil:
		case s.hook != "":
			if s.Contents() != "" && isReplacedHook(s) {
				s.lose(nil, "the hook %s is deleted before it runs again, and %s; its delete policy is before-hook-creation, as by default", s.ID, s.Contents())
			}
		case upgrade.At(s.live, "metadata", "deletionTimestamp") != nil:
			s.lose(nil, "%s is being deleted, and the upgrade does not stop that; it goes once its finalizers do", s.ID)
		default:
			s.hazards = append(s.hazards, upgrade.UpdateLosses(s.with(scaledAs(p.before(s), s.live)), s.with(scaledAs(p.respected(s), s.stored)), p.Upgrade)...)
			p.passwords(s)
			p.deletedPasswords(s, s.deployed, upgrade.Normal(s.Tree))
		}
	}
	for _, s := range p.gone {
		deployed := s.Tree
		if s.live != nil {
			s.Tree = s.live
		}
		if s.live != nil || s.unread != nil {
			s.hazards = upgrade.Losses(s.Object, arrivals, p.Upgrade, p.Replaced != nil)
		}
		if p.deletes(s) {
			p.deletedPasswords(s, deployed, nil)
		}
	}
}

func (s *step) with(tree model.Values) upgrade.Object {
	o := s.Object
	o.Tree = tree
	return o
}

// scaledAs returns an object with the replicas of a version that the server gave, if that has any.
func scaledAs(object, served model.Values) model.Values {
	if n := upgrade.At(served, "spec", "replicas"); n != nil {
		return model.With(object, model.Keys("spec", "replicas"), n)
	}
	return object
}

// deletes reports whether an object that is no longer rendered is taken from the cluster.
func (p *plan) deletes(s *step) bool {
	live := s.with(s.live)
	if p.Sync != nil {
		return s.live != nil && p.Sync.Prunes && !slices.Contains([]string{"false", "confirm"}, live.SyncOption(p.Sync, "Prune"))
	}
	return s.live != nil && !live.IsKept() && p.byID[s.ID] == nil
}

// deletedPasswords reports those that the chart once drew for a Secret, and that nothing holds afterwards.
func (p *plan) deletedPasswords(s *step, deployed, next model.Values) {
	if s.Kind != "Secret" || s.Group != "" || p.Current == nil {
		return
	}
	had, _ := upgrade.Normal(deployed)["data"].(model.Values)
	for _, name := range slices.Sorted(maps.Keys(had)) {
		encoded := upgrade.Text(s.live, "data", name)
		text, _ := base64.StdEncoding.DecodeString(encoded) // the server encoded it
		if upgrade.At(next, "data", name) != nil || !secret.IsName(name) || !drawn.Match(text) || p.holds(string(text), encoded) {
			continue
		}
		s.add(upgrade.Hazard{Rule: upgrade.RuleDataLoss, Grade: upgrade.Risky, Cause: "password " + name,
			Message: fmt.Sprintf("the upgrade deletes %s of %s, which the chart made and no value holds; copy it first if anything still needs it", name, s.ID)})
	}
}

// drawn fits what Helm's random functions give.
var drawn = regexp.MustCompile(`^[!-~]{8,}$`)

// holds reports whether the stored values or the new render have a text, in either spelling.
func (p *plan) holds(text, encoded string) bool {
	has := func(in string) bool { return strings.Contains(in, text) || strings.Contains(in, encoded) }
	for _, values := range []model.Values{p.Current.Values, p.Current.Defaults()} {
		for _, value := range model.Walk(values) {
			if model.IsLeaf(value) && has(fmt.Sprint(value)) {
				return true
			}
		}
	}
	return slices.ContainsFunc(p.Result.Manifests, func(m *render.Manifest) bool { return has(m.Text) })
}

// passwords reports the entries of a Secret that the chart draws anew at each render.
// A certificate is left out, since whatever trusts it is rendered with it.
func (p *plan) passwords(s *step) {
	if s.Kind != "Secret" || s.Group != "" || !s.Manifest.HasGenerated() {
		return
	}
	next := upgrade.Normal(s.Tree)
	for scalar := range fields.Parse(s.Manifest.Text).All() {
		first, last := scalar.Lines()
		if !scalar.Path.HasPrefix(s.Root) || !s.Manifest.Generated(first) && !s.Manifest.Generated(last) {
			continue
		}
		field := scalar.Path[len(s.Root):]
		name := field.Last().Key()
		was := upgrade.Text(s.live, "data", name)
		text, _ := base64.StdEncoding.DecodeString(was) // the server encoded it
		if secret.IsData(s.Kind, field) && was != "" && was != upgrade.Text(next, "data", name) && !strings.Contains(string(text), "-----BEGIN ") {
			s.lose(field, "the chart makes %s of %s anew at each upgrade, so whatever holds the old one stops working; give it a value, or an existing Secret", name, s.ID)
		}
	}
}

// Dropped returns the warning on stored values that an upgrade with some others would not keep, if there are any.
func (r *Release) Dropped(user, effective model.Values) []upgrade.Hazard {
	if r.Current == nil {
		return nil
	}
	var keys []string
	h := upgrade.Hazard{Rule: upgrade.RuleDataLoss, Grade: upgrade.Risky, Standing: true}
	for key, stored := range model.Walk(r.Current.Values) {
		now, _ := model.Lookup(effective, key)
		if isUnit := model.TypeOf(stored) != model.TypeMap && !key.InList(); isUnit && !speaksOf(user, key) && !model.Equal(now, stored) {
			if keys = append(keys, key.String()); h.Key == nil {
				h.Key = slices.Clone(key)
			}
		}
	}
	if keys == nil {
		return nil
	}
	h.Message = fmt.Sprintf("the upgrade drops what revision %d stores for %s, as Helm does once any value is given; --reset-then-reuse-values keeps it, and --reset-values says that you mean it", r.Current.Number, some(keys))
	return []upgrade.Hazard{h}
}

// speaksOf reports whether values set a key, or put something other than a map above it.
func speaksOf(values model.Values, key model.Path) bool {
	for n := range key {
		if value, isSet := model.Lookup(values, key[:n+1]); !isSet || model.TypeOf(value) != model.TypeMap {
			return isSet
		}
	}
	return true
}
