package migrate

import (
	"cmp"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render"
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
	harm        string          // what it does to the rest of the output, if anything
	isRefused   bool            // a template fails on it
	parts       []*override     // the others that it joins
}

// tryHome renders an override in a home: as the values are, with the
// overrides around it moved along, and with the switches that the key needs.
func (m *migration) tryHome(o *override, c candidate, home placement) attempt {
	t := attempt{candidate: c, home: home}
	base := without(m.next.values, o.key)
	try := func(values model.Values, needs []shape.Setting) bool {
		e, failure := m.next.measure(values, home, o.value)
		t.isRefused = t.isRefused || failure != nil
		found := compare(o.was, e, o.replaced...)
		if own, _ := model.Lookup(m.next.chart.Defaults(), home[0].key); len(o.was.lost) == 0 && !isBlank(own) {
			found.leftovers += len(e.lost) // it only added, so a key whose default it replaces is second best
		}
		if !home.isMove() && (dropsItemFields(o.was, e) || !o.was.carried && home[0].words == printed.words) {
			found = match{}
		}
		if found.inOtherItem && (needs != nil && o.given == nil || len(home) > 1) { // that item is another feature's
			found = match{}
		}
		if t.effect.isEmpty() || found.share() > t.share() {
			t.effect, t.match, t.needs, t.harm = e, found, needs, ""
			isTelling := !e.isEmpty() && (found.shown > 0 || c.has(byRemark|bySibling) || found.sameSetting || found.renamedSetting)
			if isTelling && !home[0].key.Equal(o.key) {
				var own []fact
				if found.shown == 0 { // as another setting of the program, it replaces what stood there
					own, _ = e.mainFacts()
					own = filter(own, fact.isProgramSetting)
				}
				t.harm = m.harm(o, m.next.render(values), e.with, own)
			}
			if isTelling && t.harm == "" && (!home.isMove() || !home[0].key.Equal(o.key)) {
				t.harm = cmp.Or(m.newFlaw(m.next.render(values), e.with), m.stray(o, t))
			}
			if isTelling && t.harm == "" {
				t.harm = cmp.Or(m.otherJob(o, t), t.awakens(o), t.exposes(o))
			}
		}
		if t.effect.isEmpty() {
			t.needs = nil
		}
		t.needsSwitch = t.needs != nil && o.given == nil
		return t.shown > 0 || o.was.isEmpty() && !e.isEmpty()
	}
	// A value may be only a part of its field, or do nothing alone.
	movingAlong := m.movingAlong(o, home[0].key)
	tryBoth := func(values model.Values, needs []shape.Setting, mayLack bool) bool {
		landed := try(values, needs)
		if len(movingAlong) > 0 && (t.garbled > 0 || t.effect.isEmpty() && (mayLack || t.isRefused)) {
			return try(withAll(values, movingAlong), needs)
		}
		return landed
	}
	if tryBoth(base, nil, true) {
		return t
	}
	if given := m.translated(o.given); len(given) > 0 && tryBoth(m.next.index().With(base, given...), given, false) {
		return t
	}
	// What was made up in order to render may be one of two things that exclude each other.
	if assumed := m.next.assumed; t.effect.isEmpty() && len(assumed) > 0 {
		m.next.assumed = filter(assumed, func(s shape.Setting) bool { return len(s.Key) < 3 || !home[0].key.HasPrefix(s.Key[:len(s.Key)-2]) })
		landed := len(m.next.assumed) < len(assumed) && try(base, nil)
		if m.next.assumed = assumed; landed {
			return t
		}
	}
	if t.effect.isEmpty() {
		if !c.Probed() && c.isNamed && (c.has(byRemark|bySibling) || c.Key.Equal(o.key)) {
			m.next.note(m.next.index().Probe(m.next.ctx, m.next.over(base, m.next.assumed), c.Key))
		}
		for _, given := range m.next.enablingSettings(c.Shape) {
			if tryBoth(m.next.index().With(base, given...), given, false) {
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
func (m *migration) movingAlong(o *override, home model.Path) []*override {
	from, to := o.key, home
	for len(from) > 1 && len(to) > 1 && from.Last() == to.Last() {
		from, to = from.Parent(), to.Parent()
	}
	if from.Equal(o.key) && !to.HasPrefix(from) { // it has a new name too
		from, to = from.Parent(), to.Parent()
	}
	var movingAlong []*override
	for _, other := range m.open() {
		if !other.key.Overlaps(o.key) && other.key.HasPrefix(from) && !from.Equal(to) && !to.InList() && other.partOf == nil {
			movingAlong = append(movingAlong, &override{key: to.Join(other.key[len(from):]...), value: other.value})
		}
	}
	// Some keys only work together, as a user and its password do. A neighbour goes to the new key that ends its name.
	for i, other := range movingAlong {
		if !m.next.knows(other.key) {
			longest := ""
			for _, name := range m.next.reads(home.Parent()).Names() {
				if key := home.Parent().Child(name); len(name) > len(longest) && strings.HasSuffix(plainName(other.key.Last().Key()), plainName(name)) && !m.old.knows(key) {
					longest, movingAlong[i].key = name, key
				}
			}
		}
	}
	var apart []*override
	for _, other := range movingAlong {
		if m.next.reach.CanRead(other.key) && !other.key.Overlaps(home) && !slices.ContainsFunc(apart, func(first *override) bool { return first.key.Overlaps(other.key) }) {
			apart = append(apart, other)
		}
	}
	return apart
}

// isFree reports whether a home would overwrite nothing that the user has set.
func (m *migration) isFree(o *override, home placement) bool {
	settings, _ := home.settings(o.value)
	values := without(m.next.values, o.key)
	for _, s := range settings {
		if list := s.Key.UpToList(); s.Key.InList() {
			isTaken := func(other *override) bool {
				return other != o && (other.state == kept && other.key.Equal(list) || other.state == placed && slices.ContainsFunc(other.home, func(d destination) bool { return d.key.Equal(s.Key) }))
			}
			if slices.ContainsFunc(m.overrides, isTaken) || o.key.Parent().HasPrefix(list) {
				return false
			}
			continue
		}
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
	return !slices.ContainsFunc(m.next.violations(values), func(v render.Violation) bool { return home.isRefusedBy(v, values) })
}

// tryAll attempts the candidates in each of their forms. Once one is proven, it tries only those that could do as well.
func (m *migration) tryAll(o *override, candidates []candidate) (attempts []attempt) {
	for i := 0; i < len(candidates); i++ {
		c := candidates[i]
		if top := best(attempts); top.meets(o, whole) && top.gone+top.near+top.leftovers == 0 && !top.needsSwitch && c.evidence < byField || top.isFinal(o) && (top.candidate.has(byRemark|bySibling) && c.evidence < top.candidate.evidence&(byRemark|bySibling) ||
			c.evidence < byField || top.candidate.isNew && !c.isNew || top.candidate.isNamed && !c.isNamed) {
			continue
		}
		// A key that did nothing may do something once a value around it has moved.
		if since, wasIdle := o.idle[c.Key.String()]; wasIdle && !slices.ContainsFunc(m.moved[since:], func(other *override) bool { return other.home.isAround(c.Key) }) {
			continue
		}
		isIdle := !o.isWhole
		for _, f := range formsFor(o.value, c.Shape) {
			home := placement{{key: c.Key, seed: c.seed, form: f}}
			if c.Key.Equal(o.key) && f.convert == nil && (o.refusal != "" || o.carried) {
				continue
			}
			t := m.tryHome(o, c, home)
			isIdle = isIdle && t.effect.isEmpty() && !t.isRefused
			if !m.isFree(o, home) {
				if t.isExact() && o.taken == nil {
					o.taken = c.Key
				}
				break
			}
			// It is the switch that lands then, and not the choice.
			isIdleChoice := f.words == asChoice && t.needsSwitch
			if t.isTelling(o) && !isIdleChoice && m.fits(o, home) {
				if attempts = append(attempts, t); t.isWhole() && t.leftovers == 0 && t.harm == "" {
					break
				}
			}
			if key, found := t.corrected(o); found && !slices.ContainsFunc(candidates, func(other candidate) bool { return other.Key.Equal(key) }) {
				better := c
				better.Shape, better.isGuess, better.isNamed = m.shapeOf(key), !c.isNew || m.old.passesOn(key.Parent()) && !c.has(byRemark|bySibling), m.next.knows(key)
				candidates = slices.Insert(slices.Clone(candidates), i+1, better)
			}
			_, isStructure := parsed.convert(o.value)
			isRightType := c.Type() == typeNames[model.TypeOf(o.value)] && t.effect.isEmpty() || model.IsLeaf(o.value) && !isStructure && c.Type() != "array" && t.garbled == 0
			if f.convert == nil && !t.isRefused && isRightType && model.TypeOf(o.value) != model.TypeBoolean && (t.shown == 0 || m.fits(o, home)) {
				break // it is not the form that is wrong
			}
			if f.convert == nil && model.TypeOf(o.value) == model.TypeBoolean && !sharesField(o.was, t.effect) {
				break // the opposite value would land in the same places
			}
		}
		if isIdle {
			o.idle[c.Key.String()] = len(m.moved)
		}
	}
	return attempts
}

// corrected returns another key of a map that is passed on, given where the one that was tried has landed and where it should.
func (t attempt) corrected(o *override) (model.Path, bool) {
	key := t.candidate.Key
	now, _ := t.effect.mainFacts()
	was, _ := o.was.mainFacts()
	if t.shown > 0 || t.candidate.isNamed || !t.effect.carried || !o.was.carried || !t.home.isMove() || key.InList() || !model.IsLeaf(o.value) {
		return nil, false
	}
	got, want := now[0].steps(), was[0].steps()
	for n := 1; n < min(len(key), len(got)) && got[len(got)-n] == key[len(key)-n].Key(); n++ {
		if start := got[:len(got)-n]; len(want) > len(start) && slices.EqualFunc(start, want[:len(start)], strings.EqualFold) && was[0].isProgramSetting() {
			return key[:len(key)-n].Join(model.Keys(want[len(start):]...)...), true
		}
	}
	return nil, false
}

// isTelling reports whether an attempt is worth a question.
func (t attempt) isTelling(o *override) bool {
	c := t.candidate
	switch {
	case t.shown == 0 && t.harm != "":
		return false
	case t.shown > 0, c.has(byRemark|bySibling) && !t.effect.isEmpty():
		return true
	case !c.isNew || !t.home.isMove():
		return false
	}
	sharesWord := common(wordsOf(o.key.Last().Key()), wordsOf(dotted(c.Key))) > 0
	return c.isNamed && t.effect.carried && (keepsName(o.key, c.Key) || c.Key[0] == o.key[0] && namesAgree(o.key, c.Key)) || t.inOtherObject || t.sameSetting || t.renamedSetting && sharesWord || c.isNamed && t.effect.carried && c.Key.Last() == o.key.Last() && len(c.Key) > 1 && len(o.key) > 1 && namesAgree(o.key.Parent(), c.Key.Parent())
}

// isFinal reports whether no other attempt could do more.
func (t attempt) isFinal(o *override) bool { return t.meets(o, exact) && !t.needsSwitch }

func sharesField(a, b effect) bool {
	fields := map[string]bool{}
	for _, f := range slices.Concat(a.gained, a.lost) {
		fields[f.field] = true
	}
	return slices.ContainsFunc(slices.Concat(b.gained, b.lost), func(f fact) bool { return fields[f.field] })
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
		own := m.candidateAt(o, m.shapeOf(o.key), byName)
		own.isNew = m.isRetyped(o.key)
		hinted = append(hinted, own)
	}
	attempts := m.tryAll(o, hinted)
	if top := best(attempts); top.isFinal(o) && top.unpaired == nil || o.was.isEmpty() || top.meets(o, whole) && top.gone+len(top.unpaired) == 0 && top.leftovers == 0 && !top.needsSwitch && top.candidate.has(byRemark|bySibling) {
		return attempts
	}
	others := filter(m.candidates(o, slices.Concat(o.was.mainFacts())), func(c candidate) bool {
		return (c.isNew || !o.carried) && (!o.isWhole || c.has(byField) && c.isNamed) && !slices.ContainsFunc(hinted, func(other candidate) bool { return other.Key.Equal(c.Key) })
	})
	if attempts = append(attempts, m.tryAll(o, others)...); o.isWhole {
		return attempts
	}
	if !best(attempts).isWhole() {
		attempts = append(attempts, m.inParts(o, slices.Concat(hinted, others))...)
	}
	// The value reaches its field, and something is missing around it.
	for _, t := range ranked(attempts) {
		if top := best(attempts); t.near+t.garbled > 0 && t.home.isMove() && (!top.isWhole() || top.near > 0) {
			// Text around one value may only pin a default that the chart has changed.
			if joined, ok := m.joinedAt(o, t.candidate); ok && (len(joined.parts) > 0 || !top.isWhole() || !namesAgree(o.key, top.candidate.Key)) {
				attempts = append(attempts, joined)
			}
		}
	}
	if top := best(attempts); (!top.isWhole() || top.gone > 0) && top.harm == "" && top.parts == nil && !o.carried {
		if t := m.completed(o, top); t.held > top.held {
			attempts = append(attempts, t)
		}
	}
	if i := slices.IndexFunc(attempts, func(t attempt) bool { return t.isWhole() && byWorth(t, best(attempts)) == 0 }); i >= 0 && !o.carried {
		if t, ok := m.withDormant(o, attempts[i]); ok {
			return []attempt{t}
		}
	}
	// What only works along with another of these switches has that one's effect.
	attempts = filter(attempts, func(t attempt) bool {
		return !slices.ContainsFunc(attempts, func(other attempt) bool {
			return other.isWhole() && other.needs == nil && slices.ContainsFunc(t.needs, func(s shape.Setting) bool { return s.Key.Equal(other.home[0].key) })
		})
	})
	const mostKept = 4
	return ranked(attempts)[:min(len(attempts), mostKept)]
}
