package migrate

import (
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/fields"
	"helm-tweak/render/shape"
)

// This file finds the overrides that the new chart takes as the old one did.

// admit gives the new chart the undecided overrides that it does not refuse.
func (m *migration) admit() {
	// One that it has refused and has no default for would only be refused again.
	open := filter(m.open(), func(o *override) bool { return o.refusal == "" || has(m.next.chart.Defaults(), o.key) })
	for _, o := range open {
		o.refusal, m.next.values = "", without(m.next.values, o.key)
	}
	m.next.learnDemands()
	// A violation may hide another below it.
	for again := true; again; {
		again = false
		for _, v := range m.next.violations(withAll(m.next.values, open)) {
			for _, o := range open {
				if _, set := model.Lookup(m.user, v.Key); set && len(v.Key) > 0 && o.key.Overlaps(v.Key) || v.Key.HasPrefix(o.key) {
					o.refusal, again = "its schema says of "+v.Key.String()+": "+v.Message, true
				}
			}
		}
		open = filter(open, func(o *override) bool { return o.refusal == "" })
	}
	for o, f := range m.next.admit(open) {
		o.refusal = f.Message
	}
}

// triage marks the overrides that are kept, and takes the rest out of the new chart's values.
func (m *migration) triage() {
	open := filter(m.open(), func(o *override) bool { return o.refusal == "" })
	before, after := m.old.fed(), m.next.fed()
	var doubtful []*override
	for _, o := range open {
		if m.isPlainlyKept(o, before, after) {
			o.state = kept
		} else {
			doubtful = append(doubtful, o)
		}
	}
	m.measure(filter(m.open(), func(o *override) bool { return !o.measured }))
	share(filter(m.overrides, func(o *override) bool { return o.partOf == nil }))
	for _, o := range doubtful {
		if m.isKept(o) {
			o.state = kept
		}
	}
	for _, o := range doubtful {
		if o.state != kept && !o.carried {
			m.next.values = without(m.next.values, o.key)
		}
	}
	m.next.learnDemands()
}

// fed returns a function that gives the lines that a key feeds and switches, with the side's values.
func (s *side) fed() func(key model.Path) (lines []string, use render.Use) {
	result := s.plain(s.over(s.values, s.assumed))
	var trace *render.Trace
	if s.err == nil { // or the result is only a stand-in
		trace, s.err = s.renderer.Trace(s.ctx, result)
	}
	texts, outlines := map[int][]string{}, map[int]*fields.Outline{}
	return func(key model.Path) ([]string, render.Use) {
		if s.err != nil {
			return nil, render.Use{}
		}
		use := trace.Use(key)
		var lines []string
		for _, l := range slices.Concat(use.Lines, use.Blocks) {
			m := result.Manifests[l.Manifest]
			if texts[l.Manifest] == nil {
				texts[l.Manifest], outlines[l.Manifest] = strings.Split(m.Text, "\n"), fields.Parse(m.Text)
			}
			line := strings.TrimSpace(texts[l.Manifest][l.Line-1])
			if name, _, _ := strings.Cut(line, ":"); !incidental.MatchString(name) && !m.Generated(l.Line) {
				for _, scalar := range outlines[l.Manifest].On(l.Line) {
					line += " " + dotted(scalar.Path)
				}
				lines = append(lines, m.Kind+" "+line)
			}
		}
		return lines, use
	}
}

// isPlainlyKept needs no render of its own.
func (m *migration) isPlainlyKept(o *override, before, after func(model.Path) ([]string, render.Use)) bool {
	was, hadDefault := model.Lookup(m.old.chart.Defaults(), o.key)
	now, hasDefault := model.Lookup(m.next.chart.Defaults(), o.key)
	switch {
	case !m.old.reach.CanRead(o.key), m.isWrapped(o.key), m.next.knows(o.key) && !m.old.knows(o.key) && m.isRetypedAbove(o.key): // it is meant for the new chart, or for no chart
		return true
	case !m.next.reach.CanRead(o.key) || m.isRetyped(o.key) || m.old.names(o.key) && !m.next.names(o.key) || len(m.next.sinks) > 0 && !m.next.knows(o.key):
		return false
	case hadDefault && hasDefault && model.Equal(was, o.value) && model.Equal(now, o.value):
		return true
	}
	old, oldUse := before(o.key)
	lines, use := after(o.key)
	if !oldUse.Read && !use.Read {
		return hasDefault && oldUse.Switch.Equal(use.Switch)
	}
	// A container may have come to override what its pod is given.
	return len(old) > 0 && slices.Equal(old, lines) && !slices.ContainsFunc(lines, func(line string) bool { return strings.Contains(line, "spec.securityContext.") })
}

// isRetyped reports whether the default of a key, or of one around it, is now another kind of value.
func (m *migration) isRetyped(key model.Path) bool {
	for n := range key {
		was, _ := model.Lookup(m.old.chart.Defaults(), key[:n+1])
		now, _ := model.Lookup(m.next.chart.Defaults(), key[:n+1])
		own, _ := model.Lookup(m.user, key[:n+1])
		if now != nil && own != nil && model.TypeOf(now) != model.TypeOf(was) && model.TypeOf(now) != model.TypeOf(own) {
			return true
		}
	}
	return false
}

// isWrapped reports whether a key leads through a map of defaults that has moved
// into itself. The old chart may pass such a key on, though it is the new one's.
func (m *migration) isWrapped(key model.Path) bool {
	for outer := len(key) - 1; outer > 0; outer-- {
		was, had := model.Lookup(m.old.chart.Defaults(), key[:outer])
		if !had {
			continue
		}
		for inner := outer + 1; inner < len(key) && model.TypeOf(was) == model.TypeMap; inner++ {
			if now, _ := model.Lookup(m.next.chart.Defaults(), key[:inner]); model.Equal(was, now) {
				return m.next.reach.CanRead(key)
			}
		}
		break
	}
	return false
}

// isRetypedAbove reports whether the old chart had a plain value where the key now has a map around it.
func (m *migration) isRetypedAbove(key model.Path) bool {
	for n := len(key) - 1; n > 0; n-- {
		if was, had := model.Lookup(m.old.chart.Defaults(), key[:n]); had {
			now, _ := model.Lookup(m.next.chart.Defaults(), key[:n])
			return model.IsLeaf(was) && model.TypeOf(now) == model.TypeMap && !model.IsLeaf(now) || model.TypeOf(was) == model.TypeList
		}
	}
	return false
}

// measure finds what overrides do in the old chart, with whatever must be switched on for that.
func (m *migration) measure(overrides []*override) {
	var dormant []*override
	var keys []model.Path
	for _, o := range overrides {
		for key, v := range model.Walk(model.With(nil, o.key, o.value)) {
			if initial, _ := model.Lookup(m.old.chart.Defaults(), key); !key.InList() && model.IsLeaf(v) && model.IsLeaf(initial) && !model.Equal(initial, v) {
				o.replaced = append(o.replaced, textsIn(initial)...)
			}
		}
	}
	for _, o := range m.measureTogether(overrides) {
		o.measured = true
		if o.was, _ = m.old.measure(m.old.values, asIs(o.key), o.value); o.was.isEmpty() && m.old.reach.CanRead(o.key) {
			dormant, keys = append(dormant, o), append(keys, o.key)
		}
	}
	if len(m.next.sinks) > 0 {
		for _, o := range overrides {
			o.was = o.was.unmirrored(o.key)
		}
	}
	if len(dormant) == 0 {
		return
	}
	index := m.old.index()
	m.old.note(index.Probe(m.old.ctx, m.old.values, keys...))
	for _, o := range dormant {
		for _, given := range m.old.enablingSettings(index.At(model.Stack{Chart: m.old.chart}.Over(m.old.values), o.key)) {
			if o.was, _ = m.old.measure(index.With(m.old.values, given...), asIs(o.key), o.value); !o.was.isEmpty() {
				o.given = given
				break
			}
		}
	}
}

// enablingSettings lists the sets of values with which a key is known to land, but for
// those that the side has already.
func (s *side) enablingSettings(key shape.Shape) [][]shape.Setting {
	const most = 3
	var found [][]shape.Setting
	effective := model.Stack{Chart: s.chart}.Over(s.values)
	for n := len(key.Key); n > 0 && len(found) == 0; n-- {
		for _, l := range s.index().At(effective, key.Key[:n]).Lands() {
			given := filter(l.Given, func(c shape.Setting) bool {
				now, _ := model.Lookup(effective, c.Key)
				return !c.Key.Overlaps(key.Key) && !model.Equal(now, c.Value) && (isBlank(now) || c.IsSwitch() || isBlank(c.Value))
			})
			if len(given) > 0 && len(found) < most && !slices.ContainsFunc(found, func(other []shape.Setting) bool { return sameKeys(other, given) }) {
				found = append(found, given)
			}
		}
	}
	return found
}

func sameKeys(a, b []shape.Setting) bool {
	return slices.EqualFunc(a, b, func(x, y shape.Setting) bool { return x.Key.Equal(y.Key) })
}

// isKept compares an override's effects in both charts.
func (m *migration) isKept(o *override) bool {
	o.carried, o.isLive = false, false
	if !m.next.reach.CanRead(o.key) {
		return false
	}
	t := m.tryHome(o, m.candidateAt(o, m.shapeOf(o.key), 0), asIs(o.key))
	o.stays = t
	switch {
	case o.was.isEmpty():
		return !t.effect.isEmpty() && !m.old.names(o.key) || m.next.knows(o.key) || !m.old.knows(o.key)
	case t.needsSwitch:
		o.isLive = t.shown > 0
		return false // a switch is to be moved or added
	case t.isExact(), !m.isRetyped(o.key) && t.isWhole() && !t.isPartial && (t.gone == 0 || !o.was.carried || m.next.knows(o.key)):
		return true
	}
	// The chart may have moved the field, or given the key to another value.
	o.carried = !t.effect.isEmpty() && (t.effect.carried || !o.was.carried) && !m.isRetyped(o.key)
	known := o.key
	for len(known) > 0 && !has(m.next.chart.Defaults(), known) {
		known = known.Parent()
	}
	o.isDeclared = known.Equal(o.key) || len(known) > 0 && !m.old.names(o.key[:len(known)+1]) && m.next.passesOn(known)
	o.isLive = o.isDeclared && !m.isRetyped(o.key) && (t.held > t.shifted || t.effect.isEmpty())
	return false
}

// keeps reports whether an override that lands otherwise than before, and has no other home, still does its work:
// it does some of what it did, or the chart reads it by its name, or both versions only pass it on.
// So does one that does most of what it did, where no key does the rest.
func (m *migration) keeps(o *override) bool {
	if o.stays.held == 0 && slices.ContainsFunc(o.stays.absent, func(f fact) bool { return f.field == "/"+existence }) {
		return false // it made an object, and now does something else
	}
	return o.carried && len(o.stays.missing) == 0 && (o.stays.shown > 0 || m.next.names(o.key) || !m.old.names(o.key)) ||
		o.carried && !o.was.carried && o.stays.shown > len(o.stays.missing) ||
		o.carried && o.isLive && len(o.others) == 0 && o.stays.shown >= len(o.stays.missing) && !slices.ContainsFunc(o.was.gained, func(f fact) bool { return f.isPodWide })
}
