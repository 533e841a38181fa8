package migrate

import (
	"fmt"
	"slices"

	"helm-tweak/model"
)

// This file says what speaks against a move whose effect is back.

// harm names a fact that the new chart has without a move and loses with it, though the
// old chart had it or another override gives it, or returns "". The fields of own do not count.
func (m *migration) harm(o *override, before, after *output, own []fact) string {
	lost := filter(before.beyond(after), func(f fact) bool {
		return !f.isIncidental() && (after.result.Failure == nil || after.byID[f.object.id()] != nil) && !slices.ContainsFunc(own, func(g fact) bool { return g.objectField() == f.objectField() })
	})
	if len(lost) == 0 {
		return ""
	}
	old := o.was.with
	if old == nil {
		old = m.old.render(m.old.values)
	}
	back, onward := pairFor(lost, before.objects, old.objects), pair(before.objects, after.objects)
	texts := textsIn(o.value)
	for _, f := range lost {
		if id, c, _ := onward.across(f); after.holds(id, c) {
			continue
		}
		id, c, _ := back.across(f)
		_, isUsers := slices.BinarySearch(m.texts, f.value)
		if old.holds(id, c) && f.isDistinct() || isUsers && !slices.Contains(texts, f.value) && vanishes(f, old, after) {
			return f.where() + " is then no longer as before"
		}
	}
	return ""
}

// stray names a value that spoils a field which a move gives back: a second value that the
// move itself gives a flag, or a default beside a list that used to replace its default.
func (m *migration) stray(o *override, t attempt) string {
	initial, _ := model.Lookup(m.old.chart.Defaults(), o.key)
	replaced := model.TypeOf(initial) == model.TypeList && !isBlank(initial) && !slices.ContainsFunc(t.home, func(d destination) bool {
		own, _ := model.Lookup(m.next.chart.Defaults(), d.key)
		return !isBlank(own)
	})
	for _, f := range t.strays {
		if !f.isIncidental() && (replaced || f.isFlag() && !t.effect.without.holds(f.object.id(), f.fieldValue)) {
			return f.where() + " then has a value that it did not have"
		}
	}
	return ""
}

// vanishes reports whether a value stands somewhere in the old output, and nowhere in the new.
func vanishes(f fact, old, after *output) bool {
	says := func(o *object) bool {
		return slices.ContainsFunc(o.facts, func(g fact) bool { return g.value == f.value })
	}
	return slices.ContainsFunc(old.objects, says) && !slices.ContainsFunc(after.objects, says)
}

// otherJob says what a key did in the old chart, if it still does that and the override did something else.
func (m *migration) otherJob(o *override, t attempt) string {
	if key := t.home[0].key; !m.old.reach.CanRead(key) || key.Overlaps(o.key) || o.was.with == nil || t.candidate.isVouchedFor {
		return ""
	}
	values := o.was.with.values
	for _, s := range t.needs {
		if m.old.knows(s.Key) && !s.Key.InList() {
			values = merged(values, s.Key, s.Value)
		}
	}
	was, _ := m.old.measure(values, t.home[:1], o.value)
	fields := map[[4]string]bool{}
	place := func(f fact) [4]string { return [4]string{f.object.template, f.object.kind, f.container, f.field} }
	for _, f := range slices.Concat(o.was.gained, o.was.lost) {
		fields[place(f)] = true
	}
	if was.isEmpty() || slices.ContainsFunc(slices.Concat(was.gained, was.lost), func(f fact) bool { return fields[place(f)] }) || compare(was, t.effect).shown == 0 {
		return ""
	}
	return "that key had its own work in the old version: " + was.where()
}

// awakens names an object that a move would make, though the override did nothing while its feature was off.
func (t attempt) awakens(o *override) string {
	i := slices.IndexFunc(t.effect.gained, func(f fact) bool { return f.field == "/"+existence })
	if o.given == nil || t.needs != nil || i < 0 || t.home[0].key.Equal(o.key) {
		return ""
	}
	return fmt.Sprintf("that makes %s, which the old version made only with %s set", t.effect.gained[i].object.title, o.given[0].Key)
}

// exposes names a place outside a Secret that would have a value which only Secrets had.
func (t attempt) exposes(o *override) string {
	isInClear := func(f fact) bool { return f.object.kind != "Secret" && f.source == nil }
	was, _ := o.was.mainFacts()
	now, _ := t.effect.mainFacts()
	i := slices.IndexFunc(now, isInClear)
	if !o.was.carried || !t.effect.carried || i < 0 || slices.ContainsFunc(was, isInClear) || t.home[0].key.Equal(o.key) {
		return ""
	}
	return "that takes it out of a Secret, into " + now[i].object.title
}
