package migrate

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render/shape"
)

// This file measures and proves many plain values in one render, so that the work grows no faster than the values.

// fewest is how many values it takes for that to save anything.
const fewest = 8

// isPlain reports whether a value is a text that a chart only passes on.
func (s *side) isPlain(key model.Path, value any) bool {
	text, _ := value.(string)
	return text != "" && !strings.ContainsAny(text, "\n{") && !key.InList() && len(s.reads(key).Constants()) == 0
}

var markerPattern = regexp.MustCompile(`(?i)xq(\d+)z`)

// measureAll finds the effects of settings that the values have. Each gets a marker
// in place of its value, and has the fields in which that shows. Where a change
// cannot be put down to one of them, halves are tried. Some effects stay empty.
func (s *side) measureAll(values model.Values, settings []shape.Setting) []effect {
	effects := make([]effect, len(settings))
	if len(settings) < fewest/2 {
		return effects
	}
	markers := make([]*override, len(settings))
	for i, setting := range settings {
		markers[i] = &override{key: setting.Key, value: fmt.Sprintf("xq%dz", i)}
	}
	with, without := s.render(values), s.render(withAll(values, markers))
	owners, separate := map[objectField]int{}, s.caused(without.result) == nil && s.caused(with.result) == nil
	for _, f := range without.beyond(with) {
		found := markerPattern.FindAllStringSubmatch(f.value, 2)
		if separate = separate && len(found) == 1; !separate {
			break
		}
		i, _ := strconv.Atoi(found[0][1])
		owner, owned := owners[f.objectField()]
		if separate = i < len(effects) && (!owned || owner == i); separate {
			owners[f.objectField()], effects[i].lost = i, append(effects[i].lost, f)
		}
	}
	for _, f := range with.beyond(without) {
		i, owned := owners[f.objectField()]
		separate = separate && owned
		effects[i].gained = append(effects[i].gained, f)
	}
	if half := len(settings) / 2; !separate {
		return append(s.measureAll(values, settings[:half]), s.measureAll(values, settings[half:])...)
	}
	for i := range effects {
		e := &effects[i]
		e.with, e.without, e.texts = with, without, textsIn(settings[i].Value)
		e.carried = slices.ContainsFunc(e.gained, e.carries)
	}
	return effects
}

// measureTogether gives plain overrides their old effects, and returns the rest.
func (m *migration) measureTogether(overrides []*override) []*override {
	plain := filter(overrides, func(o *override) bool { return m.old.isPlain(o.key, o.value) && has(m.old.values, o.key) })
	if len(plain) < fewest {
		return overrides
	}
	var settings []shape.Setting
	for _, o := range plain {
		settings = append(settings, shape.Setting{Key: o.key, Value: o.value})
	}
	for i, e := range m.old.measureAll(m.old.values, settings) {
		if e.carried {
			plain[i].was, plain[i].measured = e, true
		}
	}
	return filter(overrides, func(o *override) bool { return !o.measured })
}

// placeTogether moves the plain overrides for whose field there is one key, and no other to try.
func (m *migration) placeTogether() (progressed bool) {
	open := filter(m.open(), func(o *override) bool {
		return o.was.carried && !o.carried && o.given == nil && m.old.isPlain(o.key, o.value)
	})
	if len(open) < fewest {
		return false
	}
	var movers []*override
	var settings []shape.Setting
	var homes []candidate
	values, taken := m.next.values, map[string]bool{}
	for _, o := range open {
		found := filter(m.candidates(o, slices.Concat(o.was.mainFacts())), func(c candidate) bool { return c.has(byField) })
		if len(found) != 1 || len(m.hintsFor(o)) > 0 {
			continue
		}
		if c := found[0]; c.isNew && c.isNamed && m.next.isPlain(c.Key, o.value) && !taken[c.Key.String()] && m.isFree(o, asIs(c.Key)) {
			movers, homes, settings = append(movers, o), append(homes, c), append(settings, shape.Setting{Key: c.Key, Value: o.value})
			values, taken[c.Key.String()] = merged(values, c.Key, o.value), true
		}
	}
	if len(movers) < fewest || len(m.next.violations(values)) > len(m.next.violations(m.next.values)) {
		return false
	}
	before, after := m.next.render(m.next.values), m.next.render(values)
	if m.harm(&override{value: m.user}, before, after, nil) != "" || m.newFlaw(before, after) != "" {
		return false
	}
	for i, e := range m.next.measureAll(values, settings) {
		o := movers[i]
		if t := (attempt{match: compare(o.was, e, o.replaced...), candidate: homes[i], home: asIs(homes[i].Key), effect: e}); t.meets(o, exact) {
			m.record(o, t.home, t)
			progressed = true
		}
	}
	m.next.learnDemands()
	return progressed
}
