package migrate

import (
	"fmt"
	"slices"

	"helm-tweak/model"
	"helm-tweak/render/shape"
)

// This file gives an override several keys, where no one key has its whole effect.

// inParts tries a text cut into the keys of one map.
func (m *migration) inParts(o *override, candidates []candidate) []attempt {
	const mostMaps, mostKeys = 2, 4
	cuts, targets := splits(o.value), targetsOf(o.was.gained)
	isAt := func(s site) bool {
		return slices.ContainsFunc(targets, func(t target) bool { return len(s.Field) == len(t.path) && t.covers(s) })
	}
	mayLand := func(e entry) bool { // a global key may have stood in for it in the survey
		return slices.ContainsFunc(e.sites, isAt) || len(e.sites) == 0 && e.isNew && e.Key.Parent().Equal(o.key.Parent())
	}
	if len(cuts) == 0 || len(candidates) == 0 {
		return nil
	}
	landing := map[string][]model.Path{} // by their map
	for _, e := range m.entries() {
		if parent := e.Key.Parent().String(); !e.Key.InList() && e.Type() == "string" && (len(landing[parent]) < mostKeys && mayLand(e) || e.Key.Equal(o.key)) {
			landing[parent] = append(landing[parent], e.Key)
		}
	}
	var maps [][]model.Path
	for _, c := range candidates {
		for _, parent := range []string{c.Key.String(), c.Key.Parent().String()} {
			if len(landing[parent]) > 1 && len(maps) < mostMaps {
				maps, landing[parent] = append(maps, landing[parent]), nil
			}
		}
	}
	for _, keys := range maps {
		for _, forms := range cuts {
			for _, home := range arrangements(keys, forms) {
				if !m.isFree(o, home) {
					continue
				}
				if found := m.tryHome(o, m.candidateAt(o, m.shapeOf(home[0].key), byField), home); found.isWhole() && found.near == 0 && m.fits(o, home) {
					return []attempt{found}
				}
			}
		}
	}
	return nil
}

// arrangements lists the ways to give each form a key of its own.
func arrangements(keys []model.Path, forms []form) []placement {
	if len(forms) == 0 {
		return []placement{nil}
	}
	var all []placement
	for i, key := range keys {
		for _, rest := range arrangements(slices.Concat(keys[:i], keys[i+1:]), forms[1:]) {
			all = append(all, append(placement{{key: key, form: forms[0]}}, rest...))
		}
	}
	return all
}

// completed adds keys to a home, which may be empty, for the facts that it leaves out.
// Each takes the value as it is, or the value that the fact has.
func (m *migration) completed(o *override, t attempt) attempt {
	const mostKeys, mostFailures, mostTried = 12, 3, 2
	if t.shown == 0 {
		t = attempt{match: match{missing: slices.Concat(o.was.mainFacts())}}
	} else if t.needsSwitch && m.canAdd(t.needs) {
		t = m.tryHome(o, t.candidate, t.home.with(t.needs))
	}
	tried := map[string]bool{}
	for left, failures := slices.Concat(t.missing, t.absent), 0; len(left) > 0 && len(t.home) < mostKeys && failures < mostFailures; failures++ {
		f := left[0]
		left = filter(left, func(other fact) bool { return other.objectField() != f.objectField() })
		near := filter(m.candidates(o, []fact{f}), func(c candidate) bool {
			taken := slices.ContainsFunc(t.home, func(p destination) bool { return p.key.Overlaps(c.Key) })
			return !taken && (c.Type() != "boolean" || typed(f.value) == (f.value == "true") || !o.was.carried) && (c.isNamed || c.isNew && len(t.home) > 0 && (c.Key.Parent().Equal(t.home[0].key.Parent()) || keepsName(t.home[0].key, c.Key))) && c.has(byField|byName) && !c.Key.InList() && !tried[c.Key.String()+f.value]
		})
		slices.SortStableFunc(near, func(a, b candidate) int { return ordinal(b.has(byField)) - ordinal(a.has(byField)) })
		for _, c := range near[:min(len(near), mostTried)] {
			tried[c.Key.String()+f.value] = true
			if next, better := m.extended(o, t, c, f); better {
				t, left, failures = next, slices.Concat(next.missing, next.absent), -1
				break
			}
		}
	}
	return t
}

// extended tries an attempt with one more key, which is to give a fact.
func (m *migration) extended(o *override, t attempt, c candidate, f fact) (attempt, bool) {
	var forms []form
	if len(t.home) > 0 {
		forms = append(forms, t.home[0].form)
	} else {
		t.candidate = c
	}
	if c.isNew && f.field != "/"+existence && (f.isProgramSetting() || !o.was.carried || !model.IsLeaf(o.value)) {
		forms = append(forms, constant(o.value, typed(f.value)))
	} else if c.isNew && c.Type() == "boolean" && !o.was.carried { // a choice has become a switch
		forms = append(forms, constant(o.value, true))
	}
	switches := append([][]shape.Setting{nil}, filter(m.next.enablingSettings(c.Shape), m.canAdd)...)
	for _, form := range forms {
		for _, given := range switches {
			home := append(slices.Clip(t.home), destination{key: c.Key, form: form}).with(given)
			if !m.isFree(o, home) {
				continue
			}
			next := m.tryHome(o, t.candidate, home)
			if next.shown > t.shown && next.held > t.held && next.harm == "" && !next.needsSwitch && (next.extra <= t.extra || len(t.home) > 0 && t.candidate.Key.Last() == c.Key.Last() && t.candidate.Key.Parent().Last() == c.Key.Parent().Last() || !o.was.carried && len(t.home) > 0 && namesAgree(t.candidate.Key, c.Key)) && m.fits(o, home) {
				return next, true
			}
		}
	}
	return t, false
}

// withDormant makes a question of an attempt that leaves out an object which the new chart makes only on a switch, and has another key for.
func (m *migration) withDormant(o *override, t attempt) (attempt, bool) {
	const mostTried = 2
	left := slices.Concat(t.unpaired, t.absent)
	for _, f := range left[:min(len(left), 1)] {
		twins := filter(m.candidates(o, []fact{f}), func(c candidate) bool {
			return c.isNew && c.has(byField) && len(c.Key) == len(t.home[0].key) && c.Key[1:].Equal(t.home[0].key[1:]) && !slices.ContainsFunc(t.home, func(d destination) bool { return d.key.Equal(c.Key) })
		})
		for _, c := range twins[:min(len(twins), mostTried)] {
			d := destination{key: c.Key, form: t.home[0].form}
			if other := m.tryHome(o, c, placement{d}); other.needsSwitch && other.shown > 0 && m.isFree(o, placement{d}) &&
				!slices.ContainsFunc(slices.Concat(other.unpaired, other.absent, other.missing), func(g fact) bool { return g.objectValue() == f.objectValue() }) {
				t.home = append(slices.Clip(t.home), d)
				t.harm = fmt.Sprintf("%s is as before only with %s set too", f.where(), other.needs[0].Key)
				return t, true
			}
		}
	}
	return t, false
}
