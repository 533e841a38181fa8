package migrate

import (
	"fmt"
	"slices"
	"strings"

	"helm-tweak/model"
)

// defaults returns the changed defaults that reach the output, each with its old value to pin.
func (m *migration) defaults() []Change {
	m.progress("Looking for changed defaults")
	was, now := m.old.chart.Defaults(), m.next.chart.Defaults()
	var keys []model.Path
	for _, key := range model.Differences(was, now) {
		key = key.UpToList()
		before, had := model.Lookup(was, key)
		after, has := model.Lookup(now, key)
		// A key that came or went counts only in a map that both versions pass on.
		isEntry := had != has && m.old.reads(key).Copied && m.next.reads(key).Copied && m.old.knows(key.Parent())
		isChanged := had && has && (model.TypeOf(before) == model.TypeOf(after) || before == nil || after == nil) && (!isBlank(before) || !isBlank(after))
		if (isEntry || isChanged) && !isSet(m.user, key) && !isSet(m.next.values, key) && !slices.ContainsFunc(keys, key.Equal) {
			keys = append(keys, key)
		}
	}
	var changes []Change
	plain, old := m.next.render(m.next.values), m.old.render(m.old.values)
	for _, key := range keys {
		before, _ := model.Lookup(was, key)
		after, _ := model.Lookup(now, key)
		pinned := m.next.render(model.With(m.next.values, key, before))
		e := effectOf(after, plain, pinned)
		if m.next.caused(pinned.result) != nil || e.isEmpty() || !restores(effectOf(before, pinned, plain), old) || !m.fits(&override{key: key, value: before}, asIs(key)) {
			continue
		}
		message := fmt.Sprintf("the default was %s and is now %s, which changes %s", brief(before), brief(after), e.where())
		changes = append(changes, Change{Kind: Default, Key: key, Message: message, Resource: e.resource(), pins: []model.Edit{model.Set(key, before)}})
	}
	return grouped(changes)
}

// grouped makes one change of many entries that came to a map or left it.
func grouped(changes []Change) []Change {
	const few = 3
	var all []Change
	for len(changes) > 0 {
		parent, n := changes[0].Key.Parent(), 1
		for n < len(changes) && changes[n].Key.Parent().Equal(parent) {
			n++
		}
		if n <= few || len(parent) == 0 {
			all, changes = append(all, changes[:n]...), changes[n:]
			continue
		}
		c, names := Change{Kind: Default, Key: parent, Resource: changes[0].Resource}, []string{}
		for _, entry := range changes[:n] {
			c.pins, names = append(c.pins, entry.pins...), append(names, entry.Key.Last().Key())
		}
		c.Message = fmt.Sprintf("the defaults of %d entries have changed: %s", n, strings.Join(names, ", "))
		all, changes = append(all, c), changes[n:]
	}
	return all
}

// restores reports whether an effect brings back anything of the old output. A
// default may have changed only because the chart now writes it in another way.
func restores(e effect, old *output) bool {
	pairs := pair(e.objects(), old.objects)
	holds := func(f fact) bool {
		id, c, _ := pairs.across(f)
		return old.holds(id, c)
	}
	gained, lost := e.mainFacts()
	return slices.ContainsFunc(gained, holds) || slices.ContainsFunc(lost, func(f fact) bool { return !holds(f) })
}

// isSet reports whether the values decide a key: by setting it, or by replacing a map around it.
func isSet(values model.Values, key model.Path) bool {
	for n := range key {
		if v, ok := model.Lookup(values, key[:n+1]); ok && (n+1 == len(key) || model.TypeOf(v) != model.TypeMap) {
			return true
		}
	}
	return false
}

func brief(v any) string {
	const longest = 60
	text := []rune(model.FormatInline(v))
	switch {
	case v == nil:
		return "unset"
	case len(text) > longest:
		return string(text[:longest]) + "…"
	}
	return string(text)
}
