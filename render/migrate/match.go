package migrate

import (
	"slices"
	"strings"
)

// A match is how far an effect in the new chart repeats one in the old.
type match struct {
	held     int    // facts of the old effect that hold, perhaps in an item that has another name
	near     int    // and those whose field has the value in other company
	garbled  int    // and those that have it with more or less around it than it can do with
	shown    int    // the held and near ones that are the new key's doing
	gone     int    // those whose place the new chart does not have
	absent   []fact // the same
	unpaired []fact // those whose object the new output does not have, which do not count
	missing  []fact // those whose place it has, with something else there

	extra           int    // facts of the new effect in other fields
	leftovers       int    // values that stand beside the held ones in their fields, and did not before, or that it newly displaces
	shifted         int    // held facts that are in an item of another name, or that pod and container have traded
	strays          []fact // the former
	inOtherObject   bool   // the value is in the same field of an object that may be another
	isPartial       bool   // an object that is still there has lost a field that had the value
	isSlight        bool   // the old effect was only in scripts and tests
	inRenamedObject bool   // it counts as held only in objects of another name
	inLikeObject    bool   // and of another template
	isOrphan        bool   // the pods that it was for have no counterpart
	inOtherItem     bool   // it counts as held only in an item whose name has nothing of the old one
	// Of the places that are gone: a flag, variable or entry elsewhere has that name and value, or a new one stands there with that value.
	sameSetting, renamedSetting bool
}

func (m match) isExact() bool { return m.isWhole() && m.near+m.gone+m.extra == 0 }

// isWhole reports whether the effect is back wherever it can be, and most of it can.
func (m match) isWhole() bool {
	return m.shown > 0 && !m.isOrphan && len(m.missing) == 0 && m.held+m.near >= m.gone
}

// share is the part of both effects that they have in common. A fact counts as half if it is near
// or is not the key's doing, and as half of that if it is garbled.
func (m match) share() float64 {
	if m.shown == 0 {
		return 0
	}
	return float64(2*m.held+2*m.shown-m.garbled) / float64(4*(m.held+m.near+m.gone+len(m.missing)+m.extra))
}

// compare says how far an effect repeats an old one, whose value replaced some defaults.
func compare(was, now effect, replaced ...string) (m match) {
	if now.isEmpty() {
		return m
	}
	gained, lost := was.mainFacts()
	pairs := pairFor(slices.Concat(gained, lost), was.objects(), now.objects())
	carrying, explained := map[objectField]fact{}, map[objectField]bool{}
	for _, f := range now.gained {
		if was.carried && was.carries(f) {
			carrying[f.objectField()] = f
		}
	}
	isBare := func(f fact) bool {
		return slices.ContainsFunc(was.texts, func(text string) bool { return strings.EqualFold(text, f.value) }) || strings.HasSuffix(f.field, imageName)
	}
	// The chart may have changed the rest of an image's name.
	isSamePart := func(f, twin fact) bool {
		return len(was.texts) == 1 && strings.HasPrefix(f.value, was.texts[0]+"/") && strings.HasPrefix(twin.value, was.texts[0]+"/")
	}
	hasEssentials := slices.ContainsFunc(slices.Concat(gained, lost), func(f fact) bool { return !f.isIncidental() })
	m.isSlight = !slices.ContainsFunc(slices.Concat(gained, lost), func(f fact) bool { return !f.isScript() && !f.object.isTest })
	// An entry may have any name, if it still fills the variable.
	isRead := map[objectField]bool{}
	for _, f := range gained {
		if id, c, _ := pairs.across(f); f.source != nil && now.with.holds(id, c) {
			isRead[*f.source] = true
		}
	}
	// A name that is being tried makes counterparts of strangers. They are none if the pods that it was for are gone.
	inPods := filter(gained, func(f fact) bool { return len(f.object.containers) > 0 && !f.isIncidental() })
	m.isOrphan = len(inPods) > 0 && slices.ContainsFunc(gained, func(f fact) bool { return f.field == "/metadata/name" }) && !slices.ContainsFunc(inPods, func(f fact) bool { return pairs[f.object.id()] != nil })
	for i, f := range slices.Concat(gained, lost) {
		id, c, paired := pairs.across(f)
		m.inOtherObject = m.inOtherObject || !paired && slices.ContainsFunc(now.gained, func(g fact) bool { return was.carried && g.field == f.field && g.value == f.value })
		isGain := i < len(gained)
		twin, isCarried := carrying[objectFieldOf(id, c)]
		switch holds := now.with.holds(id, c); {
		case !paired && f.field != "/"+existence && len(gained) > 1 && !m.isOrphan:
			if was.carried && !f.isIncidental() {
				m.unpaired = append(m.unpaired, f)
			}
		case paired && holds == isGain:
			m.held++
			twin := pairs[f.object.id()]
			m.inRenamedObject = (m.inRenamedObject || m.held == 1) && twin.name != f.object.name
			m.inLikeObject = (m.inLikeObject || m.held == 1) && twin.name != f.object.name && twin.template != f.object.template
			m.shown += ordinal(now.without.holds(id, c) != holds)
		case f.isIncidental() && hasEssentials, isRead[f.objectField()]:
			m.shifted += ordinal(f.isPodWide)
		case isCarried && (!isBare(f) && !isBare(twin) || isSamePart(f, twin)):
			m.near, m.shown = m.near+1, m.shown+1
		case isCarried:
			m.garbled, m.shown, m.missing = m.garbled+1, m.shown+1, append(m.missing, f)
		case f.isDistinct() && !f.isScript() && now.with.count(id, c) == 1 && (holds || isGain && isOtherwise(f, was, now.with, id, c)):
			m.missing = append(m.missing, f)
		case isGain && was.carried && !f.isProgramSetting() && f.hasAgain(now.with.byID[id], c.container, replaced):
			m.missing = append(m.missing, f) // its item has another name, and the old default
		case isGain && was.carried && len(was.texts) > 1 && !slices.ContainsFunc(now.gained, func(g fact) bool {
			return g.value == f.value && (!f.isFlag() || f.isSameSetting(g)) || holdsWord(g.value, f.value) && !f.isFlag()
		}):
			m.missing = append(m.missing, f) // a part of the value gets nowhere
		default:
			if g, renamed := renamedIn(f, was, now, id, c.container); renamed && !f.isProgramSetting() {
				m.held, m.shown, m.shifted, explained[g.objectField()] = m.held+1, m.shown+1, m.shifted+1, true
				m.inOtherItem = m.inOtherItem || common(wordsOf(f.label), wordsOf(g.label)) == 0
			} else {
				m.gone, m.absent, m.renamedSetting = m.gone+1, append(m.absent, f), m.renamedSetting || renamed
				m.isPartial = m.isPartial || paired && was.carried && !f.isProgramSetting()
				m.sameSetting = m.sameSetting || f.isProgramSetting() && slices.ContainsFunc(now.gained, f.isSameSetting)
			}
		}
	}
	m.inOtherItem = m.inOtherItem && m.shifted >= m.held
	isPodWide := func(f fact) bool { return f.isPodWide }
	m.shifted += ordinal(slices.ContainsFunc(now.gained, isPodWide) && !slices.ContainsFunc(gained, isPodWide))
	m.extra = extraIn(was, now, pairs, explained)
	if was.carried {
		m.strays = leftoversIn(gained, now.with, pairs)
		m.leftovers = len(m.strays)
	}
	return m
}

// hasAgain reports whether a twin has one of some values in the fact's role, which its own object has not.
func (f fact) hasAgain(twin *object, container string, values []string) bool {
	has := func(o *object, container string) bool {
		return o != nil && slices.ContainsFunc(o.facts, func(g fact) bool {
			return g.role == f.role && g.container == container && slices.Contains(values, g.value)
		})
	}
	return len(values) > 0 && has(twin, container) && !has(f.object, f.container)
}

// isOtherwise reports whether the new output has something in the field of an old fact that the old value would have changed.
func isOtherwise(f fact, was effect, now *output, id string, c fieldValue) bool {
	if was.carried {
		return true
	}
	// A switch brings blocks, whose details are the chart's own.
	return slices.ContainsFunc(was.lost, func(instead fact) bool {
		c.value = instead.value
		return instead.objectField() == f.objectField() && now.holds(id, c)
	})
}

// renamedIn returns the fact of a new effect that is an old one in an item or a flag of a new name.
func renamedIn(f fact, was, now effect, id, container string) (fact, bool) {
	i := slices.IndexFunc(now.gained, func(g fact) bool {
		return f.label != "" && g.role == f.role && g.value == f.value && g.object.id() == id && g.container == container && was.with.count(f.object.id(), fieldValue{f.container, g.field, ""}) == 0
	})
	isStillThere := func(g fact) bool { return g.label == f.label && g.container == container && listOf(g) == listOf(f) }
	if i < 0 || !f.isProgramSetting() && slices.ContainsFunc(now.gained[i].object.facts, isStillThere) {
		return fact{}, false
	}
	return now.gained[i], true
}

// listOf returns the field of the list that has a fact's named item.
func listOf(f fact) string {
	before, _, _ := strings.Cut(f.field, "/"+f.label)
	return before
}

// isSameSetting reports whether two facts give the program the same under one name, which may have gained or lost a prefix.
func (f fact) isSameSetting(g fact) bool {
	const telling = 5
	a, b := plainName(f.setting()), plainName(g.setting())
	return g.isProgramSetting() && f.value == g.value && min(len(a), len(b)) >= telling && (strings.HasSuffix(a, b) || strings.HasSuffix(b, a))
}

func leftoversIn(gained []fact, now *output, pairs pairing) (found []fact) {
	fields, seen := map[objectField]bool{}, map[*object]bool{}
	for _, f := range gained {
		id, c, _ := pairs.across(f)
		fields[objectFieldOf(id, c)] = true
	}
	for _, f := range gained {
		id, _, _ := pairs.across(f)
		if twin := now.byID[id]; twin != nil && !seen[twin] {
			seen[twin] = true
			found = append(found, filter(twin.facts, func(g fact) bool { return fields[objectFieldOf(id, g.fieldValue)] && !f.object.says[g.fieldValue] })...)
		}
	}
	return found
}

// extraIn counts the fields that the new effect changes and the old one did not.
func extraIn(was, now effect, pairs pairing, touched map[objectField]bool) int {
	known := map[string]bool{}
	for _, twin := range pairs {
		known[twin.id()] = true
	}
	for _, f := range slices.Concat(was.gained, was.lost) {
		id, c, _ := pairs.across(f)
		touched[objectFieldOf(id, c)] = true
	}
	for _, f := range now.gained {
		if f.source != nil && touched[f.objectField()] {
			touched[*f.source] = true
		}
	}
	extra := map[objectField]bool{}
	for _, f := range slices.Concat(now.mainFacts()) {
		// An object that is new to the chart gets what its neighbours get.
		isNew := !known[f.object.id()] && now.with.byID[f.object.id()] != nil && now.without.byID[f.object.id()] != nil
		if at := objectFieldOf(f.object.id(), f.fieldValue); !touched[at] && !isNew && !f.isIncidental() {
			extra[at] = true
		}
	}
	return len(extra)
}

// dropsItemFields reports whether the new effect has the value in a list item with less
// than half of the fields that its item had, such as a rule without its paths.
func dropsItemFields(was, now effect) bool {
	size := func(f fact) (n int) {
		item := f.path
		for len(item) > 0 && !item.Last().IsIndex() {
			item = item.Parent()
		}
		for _, other := range f.object.items {
			if len(item) > 0 && len(item) < len(f.path) && other.HasPrefix(item) {
				n++
			}
		}
		return n
	}
	old, _ := was.mainFacts()
	gained, _ := now.mainFacts()
	if !was.carried || !now.carried {
		return false
	}
	i := slices.IndexFunc(gained, func(f fact) bool { return f.field == old[0].field })
	return i >= 0 && 2*size(gained[i]) < size(old[0])
}
