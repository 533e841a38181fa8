package migrate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render/shape"
)

// This file looks for the new home of an override, and proves it by rendering.

// An attempt is an override in one possible home.
type attempt struct {
	match
	candidate   candidate
	home        placement
	effect      effect
	needs       []shape.Setting // without which it has no effect there
	needsSwitch bool            // it needs some, and the old chart did not
}

// tryHome renders an override in a home: as the values are, with the
// overrides around it moved along, and with the switches that the key needs.
func (m *migration) tryHome(o *override, c candidate, home placement) attempt {
	t := attempt{candidate: c, home: home}
	base := without(m.next.values, o.key)
	try := func(values model.Values, needs []shape.Setting) bool {
		e, _ := m.next.measure(values, home, o.value)
		found := compare(o.was, e)
		if own, _ := model.Lookup(m.next.chart.Defaults(), home[0].key); len(o.was.lost) == 0 && !isBlank(own) {
			found.leftovers += len(e.lost) // it only added, so a key whose default it replaces is second best
		}
		if !home.isMove() && dropsItemFields(o.was, e) {
			found = match{}
		}
		if t.effect.isEmpty() || found.score() > t.score() {
			t.effect, t.match, t.needs = e, found, needs
		}
		if t.effect.isEmpty() {
			t.needs = nil
		}
		t.needsSwitch = t.needs != nil && o.given == nil
		return t.shown > 0 || o.was.isEmpty() && !e.isEmpty()
	}
	if try(base, nil) {
		return t
	}
	if movingAlong := m.movingAlong(o, home[0].key); len(movingAlong) > 0 && t.effect.isEmpty() {
		if along := withAll(base, movingAlong); try(along, nil) {
			return t
		}
	}
	if given := m.translated(o.given); len(given) > 0 && try(m.next.index().With(base, given...), given) {
		return t
	}
	if t.effect.isEmpty() {
		if !c.Probed() {
			m.next.note(m.next.index().Probe(m.next.ctx, m.next.over(base, m.next.assumed), c.Key))
		}
		for _, given := range m.next.enablingSettings(c.Shape) {
			if try(m.next.index().With(base, given...), given) {
				break
			}
		}
	}
	return t
}

// translated returns settings of the old chart with the keys that they have in the new one.
func (m *migration) translated(settings []shape.Setting) []shape.Setting {
	var found []shape.Setting
	for _, s := range settings {
		if analogies := m.analogiesFor(s.Key); !m.next.reach.CanRead(s.Key) && len(analogies) > 0 {
			s.Key = analogies[0].to
		}
		if m.next.reach.CanRead(s.Key) {
			found = append(found, s)
		}
	}
	return found
}

// movingAlong returns the undecided overrides that would go along if the map around one moved as it does.
func (m *migration) movingAlong(o *override, to model.Path) []*override {
	from := o.key
	for len(from) > 1 && len(to) > 1 && from.Last() == to.Last() {
		from, to = from.Parent(), to.Parent()
	}
	var movingAlong []*override
	for _, other := range m.open() {
		if !other.key.Overlaps(o.key) && other.key.HasPrefix(from) && !from.Equal(to) {
			movingAlong = append(movingAlong, &override{key: to.Join(other.key[len(from):]...), value: other.value})
		}
	}
	return movingAlong
}

// isFree reports whether a home would overwrite nothing that the user has set.
func (m *migration) isFree(o *override, home placement) bool {
	settings, _ := home.settings(o.value)
	values := without(m.next.values, o.key)
	for _, s := range settings {
		for key, v := range model.Walk(model.With(nil, s.Key, s.Value)) {
			there, set := model.Lookup(values, key)
			if set && !key.InList() && !model.Equal(there, v) && (model.TypeOf(there) != model.TypeMap || model.TypeOf(v) != model.TypeMap) {
				return false
			}
		}
	}
	return true
}

// fits reports whether the new chart's schema takes an override in a home.
func (m *migration) fits(o *override, home placement) bool {
	values, _ := home.onto(without(m.next.values, o.key), o.value)
	for _, v := range m.next.violations(values) {
		_, set := model.Lookup(values, v.Key)
		if slices.ContainsFunc(home, func(p destination) bool {
			return v.Key.HasPrefix(p.key) || set && len(v.Key) > 0 && p.key.HasPrefix(v.Key)
		}) {
			return false
		}
	}
	return true
}

// tryAll attempts the candidates in each of their forms until one is exact.
func (m *migration) tryAll(o *override, candidates []candidate) []attempt {
	var attempts []attempt
	for _, c := range candidates {
		for _, f := range formsFor(o.value, c.Shape) {
			home := placement{{c.Key, f}}
			if c.Key.Equal(o.key) && f.convert == nil && (o.refusal != "" || o.carried) {
				continue
			}
			t := m.tryHome(o, c, home)
			if !m.isFree(o, home) {
				if t.isExact() && o.taken == nil {
					o.taken = c.Key
				}
				break
			}
			isSupported := c.remark != "" || c.follows != nil
			if (t.shown > 0 || t.inOtherObject && c.isNewKey || isSupported && !t.effect.isEmpty()) && m.fits(o, home) {
				if attempts = append(attempts, t); t.isFinal() {
					return attempts
				}
			}
			if f.convert == nil && model.TypeOf(o.value) == model.TypeBoolean && !sharesField(o.was, t.effect) {
				break // the opposite value would land in the same places
			}
		}
	}
	return attempts
}

func sharesField(a, b effect) bool {
	fields := map[string]bool{}
	for _, f := range slices.Concat(a.gained, a.lost) {
		fields[f.field] = true
	}
	return slices.ContainsFunc(slices.Concat(b.gained, b.lost), func(f fact) bool { return fields[f.field] })
}

// drawbacks counts what would make another attempt of the same worth the better one.
func (t attempt) drawbacks() (count int) {
	c := t.candidate
	for _, drawback := range []bool{!c.isNewKey && c.remark == "" && c.follows == nil, c.spelt && !c.isNewKey, t.leftovers > 0, t.isNegated()} {
		if drawback {
			count++
		}
	}
	return count
}

func (t attempt) isNegated() bool { return len(t.home) > 0 && t.home[0].words == negated.words }

// isFinal reports whether no other attempt could be better.
func (t attempt) isFinal() bool { return t.isExact() && t.drawbacks() == 0 && !t.needsSwitch }

func best(attempts []attempt) attempt {
	if len(attempts) == 0 {
		return attempt{}
	}
	return slices.MinFunc(attempts, func(a, b attempt) int {
		return cmp.Or(cmp.Compare(b.score(), a.score()), ordinal(a.needsSwitch)-ordinal(b.needsSwitch), a.drawbacks()-b.drawbacks())
	})
}

func ordinal(b bool) int {
	if b {
		return 1
	}
	return 0
}

// search returns the attempts that say anything of an override.
func (m *migration) search(o *override) []attempt {
	hinted := m.hinted(o)
	if m.next.reach.CanRead(o.key) {
		hinted = append(hinted, candidate{Shape: m.shapeOf(o.key), isNewKey: m.isRetyped(o.key)})
	}
	attempts := m.tryAll(o, hinted)
	if best(attempts).isFinal() || o.was.isEmpty() {
		return attempts
	}
	ranked := filter(m.ranked(o, slices.Concat(o.was.mainFacts())), func(c candidate) bool {
		return (c.isNewKey || !o.carried) && !slices.ContainsFunc(hinted, func(other candidate) bool { return other.Key.Equal(c.Key) })
	})
	attempts = append(attempts, m.tryAll(o, ranked)...)
	if !best(attempts).isExact() {
		attempts = append(attempts, m.inParts(o, slices.Concat(hinted, ranked))...)
	}
	if top := best(attempts); !top.isExact() && top.extra == 0 && !o.carried {
		if t := m.completed(o, top); t.held > top.held {
			attempts = append(attempts, t)
		}
	}
	return attempts
}

// inParts tries a text cut into the keys of one map.
func (m *migration) inParts(o *override, candidates []candidate) []attempt {
	const mostMaps, mostKeys = 2, 4
	analogies, t := splits(o.value), sitesOf(o.was.gained)
	var parents []model.Path
	for _, c := range candidates {
		if c.Type() == "object" {
			c.Key = c.Key.Child("")
		}
		if len(analogies) > 0 && len(parents) < mostMaps && !slices.ContainsFunc(parents, c.Key.Parent().Equal) {
			parents = append(parents, c.Key.Parent())
		}
	}
	for _, parent := range parents {
		var keys []model.Path
		for _, e := range m.entries() {
			if e.Key.Parent().Equal(parent) && len(keys) < mostKeys && slices.ContainsFunc(e.Lands(), t.isAt) {
				keys = append(keys, e.Key)
			}
		}
		for _, forms := range analogies {
			for _, home := range arrangements(keys, forms) {
				if !m.isFree(o, home) {
					continue
				}
				if found := m.tryHome(o, candidate{Shape: m.shapeOf(home[0].key), isNewKey: true}, home); found.isExact() && m.fits(o, home) {
					return []attempt{found}
				}
			}
		}
	}
	return nil
}

// isAt reports whether a landing is in one of the effect's own fields.
func (t effectSites) isAt(l shape.Landing) bool {
	return slices.ContainsFunc(t, func(mark effectSite) bool {
		return family(l.Kind) == mark.object.kind && len(l.Field) == len(mark.path) && l.Covers(mark.path)
	})
}

// arrangements lists the ways to give each form a key of its own.
func arrangements(keys []model.Path, forms []form) []placement {
	if len(forms) == 0 {
		return []placement{nil}
	}
	var all []placement
	for i, key := range keys {
		for _, rest := range arrangements(slices.Concat(keys[:i], keys[i+1:]), forms[1:]) {
			all = append(all, append(placement{{key, forms[0]}}, rest...))
		}
	}
	return all
}

// completed adds keys to a home, which may be empty, for the facts that it leaves out.
// Each takes the value as it is, or the value that the fact has.
func (m *migration) completed(o *override, t attempt) attempt {
	const mostKeys, mostTried = 12, 5
	if t.shown == 0 {
		t = attempt{match: match{missing: slices.Concat(o.was.mainFacts())}}
	}
	for missing := t.missing; len(missing) > 0 && len(missing) <= 4*mostKeys && len(t.home) < mostKeys; {
		f := missing[0]
		missing = missing[1:]
		near := filter(m.ranked(o, []fact{f}), func(c candidate) bool {
			taken := slices.ContainsFunc(t.home, func(p destination) bool { return p.key.Overlaps(c.Key) })
			return !taken && !c.spelt && m.next.knows(c.Key) && sitesOf([]fact{f}).nearness(c.Shape) >= 4
		})
	candidates:
		for _, c := range near[:min(len(near), mostTried)] {
			forms := []form{constant(o.value, typed(f.value))}
			if len(t.home) > 0 {
				forms = append([]form{t.home[0].form}, forms...)
			}
			if !c.isNewKey {
				forms = forms[:len(forms)-1]
			}
			for _, form := range forms {
				home := append(slices.Clip(t.home), destination{c.Key, form})
				if len(t.home) == 0 {
					t.candidate = c
				}
				if !m.isFree(o, home) {
					continue
				}
				if next := m.tryHome(o, t.candidate, home); next.shown > t.shown && next.held > t.held && next.extra == 0 && m.fits(o, home) {
					t, missing = next, next.missing
					break candidates
				}
			}
		}
	}
	return t
}

// A standard is how much a move must show to be taken. Each is applied to
// every override before the next, since a move that is taken leads others.
type standard int

const (
	exact   standard = iota // the new chart renders what the old one did
	good                    // most of it, and something else speaks for the key
	evident                 // it lands elsewhere, and the authors or its neighbours say why
)

// meets returns the attempt that proves a move by a standard, and the reason.
func meets(o *override, attempts []attempt, by standard) (attempt, string) {
	t := best(attempts)
	c, same := t.candidate, "it lands in "+t.effect.where()+", as before"
	isHinted := c.remark != "" || c.follows != nil
	// A map that takes any entry can repeat a flag that the program has dropped.
	if c.spelt && !c.isNewKey {
		return t, ""
	}
	switch {
	case t.isExact() && (t.leftovers == 0 || by > exact): // another move may yet make room for a cleaner one
		return t, same
	case o.carried || by == exact || t.isNegated():
		return t, ""
	case t.isGood() && (isHinted || c.Key.Overlaps(o.key) || c.isNewKey && (!o.was.carried || t.extra == 0 && t.near+t.held == t.wanted || namesAgree(o.key, c.Key))):
		return t, same
	case by == good:
		return t, ""
	}
	landed := filter(attempts, func(t attempt) bool { return t.home.isMove() && (t.effect.carried || !o.was.carried) })
	for _, t := range landed {
		if remark := t.candidate.remark; remark != "" {
			return t, fmt.Sprintf("it now lands in %s, and the chart says: %s", t.effect.where(), remark)
		}
	}
	for _, t := range landed { // a map that takes any entry says nothing of its own about the name
		if c := t.candidate; c.follows != nil && c.isNewKey && c.named && c.Key.Last() == o.key.Last() {
			return t, fmt.Sprintf("it now lands in %s, and %s has gone the same way", t.effect.where(), c.follows.key)
		}
	}
	return t, ""
}

// namesAgree reports whether the words of one key's name are all in the other's.
func namesAgree(a, b model.Path) bool {
	x, y := wordsOf(a.Last().Key()), wordsOf(b.Last().Key())
	if len(x) > len(y) {
		x, y = y, x
	}
	return strings.EqualFold(a.Last().Key(), b.Last().Key()) || !slices.ContainsFunc(x, func(word string) bool { return !slices.Contains(y, word) })
}

// take records a proven move, with the switches that it newly needs. It reports
// false if the override needs something that cannot be written yet.
func (m *migration) take(o *override, t attempt, reason string, by standard) bool {
	home := t.home
	if t.needsSwitch {
		// The switch may be another override, which has yet to move.
		if by == exact || slices.ContainsFunc(t.needs, func(s shape.Setting) bool { return !s.IsSwitch() || !model.IsLeaf(s.Value) || m.old.knows(s.Key) }) {
			return false
		}
		for _, s := range t.needs {
			home = append(slices.Clip(home), destination{s.Key, form{convert: func(v any) (any, bool) { return s.Value, !isBlank(v) }}})
		}
		if _, whole := home.settings(o.value); !whole || !m.isFree(o, home) || !m.switchesAddNoObject(o, t) {
			return false
		}
	}
	o.state, o.home, o.reason = placed, home, reason
	if home.isMove() && home[0].key.Equal(o.key) {
		o.state = kept
	} else {
		m.moved = append(m.moved, o)
	}
	m.next.values, _ = home.onto(without(m.next.values, o.key), o.value)
	m.next.learnDemands()
	return true
}

// switchesAddNoObject reports whether the switches that an attempt needs add no object that the old output lacked.
func (m *migration) switchesAddNoObject(o *override, t attempt) bool {
	before := m.next.render(m.next.values)
	pairs := pair(t.effect.with.objects, o.was.with.objects)
	return !slices.ContainsFunc(t.effect.with.objects, func(object *object) bool {
		return before.byID[object.id()] == nil && pairs[object.id()] == nil
	})
}
