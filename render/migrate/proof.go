package migrate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render/shape"
)

// This file says when a render has proven a move.

// A standard is a way in which a move can be proven. Each is applied to every
// override before the next, since a move that is taken leads others.
type standard int

const (
	// exact: the new chart renders what the old one did.
	exact standard = iota
	// whole: it does so in every place that the new chart still has.
	whole
	// succeeded: the old place is gone, and the value lands in the one that has taken over.
	succeeded
)

// meets reports whether an attempt is enough by a standard.
func (t attempt) meets(o *override, by standard) bool {
	c := t.candidate
	isHinted := c.has(byRemark | bySibling)
	switch {
	case t.home == nil || t.harm != "":
		return false
	case c.isGuess: // a map that takes any entry can repeat a flag that the program has dropped
		return false
	case o.isLive && (!o.stays.effect.isEmpty() || t.isElsewhere()) && !c.isVouchedFor && !c.Key.Overlaps(o.key): // to take a working key away is the user's decision
		return false
	case o.carried && o.isDeclared && t.needsSwitch: // it works in another way, and the old one is off for a reason
		return false
	case t.isBaseless(o), t.mayBeLookalike(o):
		return false
	case t.isExact() && (t.leftovers == 0 || by > exact): // another move may yet make room for a cleaner one
		return true
	case by == exact, t.isNegated() && !isHinted && (!t.isWhole() || t.gone > 0):
		return false
	case t.gone > 0 && !isHinted && len(t.parts) == 0 && !c.Key.Overlaps(o.key) && common(wordsOf(dotted(o.key)), wordsOf(dotted(c.Key))) == 0:
		return false // with some of the effect gone, the rest may be chance
	case t.isWhole():
		// Something else must speak for the key, unless it does little but repeat the effect.
		isLikely := isHinted || len(t.parts) > 0 || c.Key.Overlaps(o.key) || c.isNew && namesAgree(o.key, c.Key) && (o.was.carried && t.extra <= t.held+1 || !o.was.carried && 2*t.shown > t.held)
		isPure := c.isNew && (t.extra == 0 || !o.was.carried && t.shown > t.extra) && (o.was.carried || 2*t.shown >= t.held+t.gone)
		if initial, _ := c.Default(); !o.was.carried && t.shown == t.held+t.gone && t.home.isMove() && model.Equal(initial, o.value) {
			isPure = c.isNew // what else it does, the chart does by default
		}
		if o.carried { // the old key still does something
			return c.isNew && (t.gone+t.extra == 0 || isLikely && o.stays.shown == 0)
		}
		return isLikely || isPure
	}
	return by == succeeded && t.witness(o) != ""
}

// mayBeLookalike reports whether the effect is back only in a place that resembles the old one, with no name to say that it is the same.
func (t attempt) mayBeLookalike(o *override) bool {
	key := t.candidate.Key
	isOtherFeature := t.inLikeObject && t.needs != nil
	switch {
	case isOtherFeature && o.heir != nil:
		return !key.Equal(o.heir)
	case t.candidate.has(byRemark | bySibling):
		return false
	case t.isSlight && !key.Overlaps(o.key) && !namesAgree(o.key, key):
		return true
	case keepsName(o.key, key):
		return false
	case isOtherFeature && common(wordsOf(o.key[0].Key()), wordsOf(dotted(key.Parent()))) == 0:
		return true
	}
	return o.heir != nil && !key.Overlaps(o.heir) && (!t.isExact() || t.needs != nil || t.shifted > 0 || !t.candidate.isNamed)
}

// isElsewhere reports whether the effect is back only in objects of other names, from a key that has not kept the old one's words.
func (t attempt) isElsewhere() bool { return t.inRenamedObject && !t.candidate.has(byPath) }

// isBaseless reports whether only its effect speaks for the move of a switch, which the old chart had without it.
func (t attempt) isBaseless(o *override) bool {
	return o.isIdle && !t.candidate.has(byRemark|bySibling) && !namesAgree(o.key, t.candidate.Key)
}

// witness says what shows that the place where an attempt lands has taken over from the old one, or returns "".
func (t attempt) witness(o *override) string {
	c := t.candidate
	switch {
	case o.carried || o.was.isEmpty() || t.needsSwitch || len(t.missing) > 0 || t.effect.isEmpty() || !t.home.isMove() || o.was.carried && !t.effect.carried:
		return ""
	case t.effect.breadth() < o.was.breadth():
		return ""
	case c.isVouchedFor:
		return "the chart says: " + c.remark
	case !c.isNew || !c.isNamed: // a map that takes any entry says nothing of its own about the name
		return ""
	case c.has(bySibling) && len(filter(c.follows.home, func(d destination) bool { return d.enables == nil })) == 1 && plainName(c.Key.Last().Key()) == plainName(o.key.Last().Key()):
		return fmt.Sprintf("%s has gone the same way", c.follows.key)
	case t.sameSetting && within(wordsOf(nameOf(o.key)), wordsOf(dotted(c.Key))) && within(wordsOf(nameOf(c.Key)), wordsOf(dotted(o.key))):
		return "that is the same setting in another place"
	case t.renamedSetting && o.was.carried && c.Key.Parent().Equal(o.key.Parent()) && lastWord(o.key) == lastWord(c.Key):
		return "that stands where " + o.was.where() + " did"
	}
	return ""
}

// proven returns the attempt that proves a move by a standard, if one does and no second does as well.
func proven(o *override, attempts []attempt, by standard) (attempt, bool) {
	enough := ranked(filter(attempts, func(t attempt) bool { return t.meets(o, by) }))
	if len(enough) == 0 || enough[0].share() < best(attempts).share() {
		return attempt{}, false
	}
	return enough[0], rivalOf(enough) == nil
}

// rivalOf returns the key that does as well as the first of some ranked attempts, or nil.
func rivalOf(attempts []attempt) model.Path {
	for _, t := range attempts[1:] {
		// A list of one and its first item are one home.
		key, first := t.candidate.Key, attempts[0].candidate.Key
		if dotted(key) != dotted(first) && !key.Equal(first.Item(0)) && !first.Equal(key.Item(0)) && byWorth(t, attempts[0]) == 0 {
			return key
		}
	}
	return nil
}

// byWorth orders attempts by what a render shows, and then by what sets one key above another that does the same.
func byWorth(a, b attempt) int {
	order := cmp.Or(ordinal(a.harm != "")-ordinal(b.harm != ""), cmp.Compare(b.share(), a.share()))
	x, y := a.drawbacks(), b.drawbacks()
	return cmp.Or(order, slices.Compare(x[:], y[:]))
}

// drawbacks lists what makes another attempt with the same effect the better one, the gravest first.
func (t attempt) drawbacks() [11]int {
	c := t.candidate
	return [...]int{
		ordinal(t.needsSwitch), ordinal(c.isGuess), ordinal(t.leftovers > 0), t.shifted, ordinal(!c.has(byRemark)), ordinal(!c.has(bySibling)),
		ordinal(!c.isNew), ordinal(!c.isNamed), ordinal(!c.isDocumented), ordinal(c.changesScope), len(t.home) + ordinal(t.isNegated()),
	}
}

func (t attempt) isNegated() bool { return len(t.home) > 0 && t.home[0].words == negated.words }

func ranked(attempts []attempt) []attempt {
	attempts = slices.Clone(attempts)
	slices.SortStableFunc(attempts, byWorth)
	return attempts
}

func best(attempts []attempt) attempt {
	if len(attempts) == 0 {
		return attempt{}
	}
	return slices.MinFunc(attempts, byWorth)
}

func (t attempt) reason(o *override) string {
	switch {
	case !t.isWhole():
		return fmt.Sprintf("it now lands in %s, and %s", t.effect.where(), t.witness(o))
	case t.gone > 0:
		return fmt.Sprintf("it lands in %s, as before; the new version has no %s", t.effect.where(), effect{gained: t.absent, without: o.was.with}.where())
	}
	return "it lands in " + t.effect.where() + ", as before"
}

// take records a proven move, with the switches that it newly needs. It reports
// false if the override needs something that cannot be written yet.
func (m *migration) take(o *override, t attempt, by standard) bool {
	home := t.home
	if t.needsSwitch {
		// The switch may be another override, which has yet to move.
		isClaimed := slices.ContainsFunc(m.open(), func(other *override) bool {
			return other != o && slices.ContainsFunc(t.needs, func(s shape.Setting) bool { return slices.ContainsFunc(other.claims, s.Key.Equal) })
		})
		if by == exact || isClaimed || !m.canAdd(t.needs) {
			return false
		}
		home = home.with(t.needs)
		if _, fits := home.settings(o.value); !fits || !m.isFree(o, home) || !m.switchesAddNoObject(o, t) || m.harm(o, m.outcome(), t.effect.with, nil) != "" {
			return false
		}
	}
	m.record(o, home, t)
	for _, part := range t.parts {
		part.state, part.partOf, m.next.values = placed, o, without(m.next.values, part.key)
	}
	m.next.learnDemands()
	return true
}

func (m *migration) record(o *override, home placement, proof attempt) {
	o.state, o.home, o.proof, o.reason = placed, home, proof, proof.reason(o)
	if home.isMove() && home[0].key.Equal(o.key) {
		o.state = kept
	} else {
		m.moved = append(m.moved, o)
	}
	m.next.values, _ = home.onto(without(m.next.values, o.key), o.value)
	for _, other := range m.moved { // some may have moved into the map that it leaves
		if other != o && other.home[0].key.HasPrefix(o.key) {
			m.next.values, _ = other.home.onto(m.next.values, other.value)
		}
	}
}

// canAdd reports whether settings are switches or choices that the user could not have made in the old chart.
func (m *migration) canAdd(settings []shape.Setting) bool {
	return !slices.ContainsFunc(settings, func(s shape.Setting) bool {
		return !s.IsSwitch() || !model.IsLeaf(s.Value) || s.Key.InList() || m.old.knows(s.Key)
	})
}

// switchesAddNoObject reports whether the switches that an attempt needs add no object that the old output lacked.
func (m *migration) switchesAddNoObject(o *override, t attempt) bool {
	before := m.next.render(m.next.values)
	pairs := pair(t.effect.with.objects, o.was.with.objects)
	return !slices.ContainsFunc(t.effect.with.objects, func(object *object) bool {
		return before.byID[object.id()] == nil && pairs[object.id()] == nil
	})
}

func lastWord(key model.Path) string {
	words := wordsOf(key.Last().Key())
	return strings.Join(words[max(len(words)-1, 0):], "")
}
