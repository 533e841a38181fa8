package migrate

import (
	"fmt"
	"slices"

	"helm-tweak/model"
	"helm-tweak/render/shape"
)

// This file is about the switches that a new chart has put around a value.

// askAboutSwitches makes a question of a move into a map with a new switch that is off, and that gives back more of the old output.
// To be set at all may have been the old switch, which no comparison with another value shows.
func (m *migration) askAboutSwitches() {
	old := m.old.render(m.old.values)
	for _, o := range filter(m.moved, func(o *override) bool { return o.state == placed && o.was.carried && o.given == nil }) {
		for at := o.home[0].key.UpToList().Parent(); len(at) > 0 && o.state == placed; at = at.Parent() {
			key := at.Child("enabled")
			if initial, _ := model.Lookup(m.next.chart.Defaults(), key); initial != false || m.old.knows(key) || has(m.next.values, key) {
				continue
			}
			with, absent := m.next.render(merged(m.next.values, key, true)), m.old.render(without(m.old.values, o.key[:max(len(o.key)-1, 1)]))
			gained := with.beyond(m.outcome())
			back := pairFor(gained, with.objects, old.objects)
			if i := slices.IndexFunc(gained, func(f fact) bool {
				id, c, _ := back.across(f)
				return old.holds(id, c) && !absent.holds(id, c) && !o.was.carries(f)
			}); i >= 0 {
				o.state, o.home = doubted, o.home.with([]shape.Setting{{Key: key, Value: true}})
				o.reason += fmt.Sprintf("; but %s is as before only with %s set too", gained[i].where(), key)
			}
		}
	}
}

// shareSwitches notes for each move the switches that others have set, and without which its effect goes.
func (m *migration) shareSwitches() {
	for _, setter := range m.moved {
		for _, d := range filter(setter.home, func(d destination) bool { return d.enables != nil && has(m.next.values, d.key) }) {
			lost := map[[2]string]bool{}
			for _, f := range m.outcome().beyond(m.next.render(without(m.next.values, d.key))) {
				lost[[2]string{f.field, f.value}] = true
			}
			for _, o := range m.moved {
				if gained, _ := o.proof.effect.mainFacts(); o != setter && slices.ContainsFunc(gained, func(f fact) bool { return lost[[2]string{f.field, f.value}] }) {
					o.needs = append(o.needs, *d.enables)
				}
			}
		}
	}
}

// WithSwitches returns some of a plan's changes, with each switch that one of them needs and none sets.
func WithSwitches(changes []Change) []Change {
	changes = slices.Clone(changes)
	for i, c := range changes {
		for _, s := range c.needs {
			if !slices.ContainsFunc(changes, func(other Change) bool { return slices.ContainsFunc(other.Destinations(), s.Key.Equal) }) {
				changes[i] = changes[i].at(changes[i].home.with([]shape.Setting{s}))
			}
		}
	}
	return changes
}
