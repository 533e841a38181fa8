package migrate

import (
	"slices"

	"helm-tweak/render/shape"
)

// This file lets a move stand without the one that has set a switch for both.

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
