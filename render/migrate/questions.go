package migrate

import (
	"fmt"
	"slices"
)

// This file makes the questions about overrides that no render has settled.

// ask makes a question of an override without a proven home, unless it still does its work.
func (m *migration) ask(o *override, attempts []attempt) {
	const most = 3
	attempts = ranked(attempts)
	// One that does harm is still nearer than one that gives nothing back.
	slices.SortStableFunc(attempts, func(a, b attempt) int { return ordinal(a.shown == 0) - ordinal(b.shown == 0) })
	for _, t := range attempts {
		isRepeat := slices.ContainsFunc(o.others, func(other attempt) bool { return other.candidate.Key.Equal(t.candidate.Key) })
		if !isRepeat && len(o.others) < most && m.isWorthAsking(o, t) && m.isFree(o, t.home) {
			if t.needsSwitch && m.canAdd(t.needs) {
				t.home = t.home.with(t.needs)
			}
			if o.isLive && o.stays.held > 0 && !t.home[0].key.Overlaps(o.key) && len(t.parts) == 0 { // what it still does must not go
				t.home = append(asIs(o.key), t.home...)
			}
			o.others = append(o.others, t)
		}
	}
	if i := slices.IndexFunc(o.others, o.stays.isCompletedBy); o.isLive && i >= 0 {
		o.others[0], o.others[i] = o.others[i], o.others[0]
		o.state, o.home, o.reason = doubted, o.others[0].home, o.others[0].doubt(o)
		return
	}
	switch {
	case m.keeps(o) && (len(o.others) == 0 || o.others[0].share() <= o.stays.share() || !o.others[0].isWhole()):
		o.state, o.others = kept, nil
	case len(o.others) > 0:
		o.state, o.home, o.reason = doubted, o.others[0].home, o.others[0].doubt(o)
		if rival := rivalOf(o.others); rival != nil && o.others[0].isWhole() {
			o.reason += fmt.Sprintf("; but %s does as well", rival)
		}
	}
}

// isWorthAsking reports whether an attempt could be the user's answer.
func (m *migration) isWorthAsking(o *override, t attempt) bool {
	const farMore = 20
	top := t.home[0].key[:1]
	switch {
	case t.effect.isEmpty(), t.isBaseless(o) && (t.shown < 2 || t.shown < t.held):
		return false
	case o.isLive && t.isElsewhere() && !t.candidate.Key.Equal(o.key), o.carried && (t.shown == 0 || o.isLive && t.shown <= t.garbled):
		return false
	case o.isLive && o.carried && !t.candidate.isVouchedFor && (t.harm != "" || len(o.stays.leftTo(t)) == 0):
		return false
	case o.isLive && o.carried && len(t.parts) == 0 && t.home[0].bind != nil: // it would only pin the old text
		return false
	case t.candidate.has(byRemark | bySibling | byPath):
		return true
	}
	// Without its old effect, a key of a part that the chart had all along is only that part's.
	return (o.was.carried || 4*t.shown >= t.held) && t.extra < farMore*max(t.shown, 1) && (t.shown > 0 || len(o.key) == 1 || o.key.HasPrefix(top) || !m.old.knows(top))
}

// isCompletedBy reports whether another key gives back, and harmlessly, something that an attempt does not.
func (t attempt) isCompletedBy(other attempt) bool {
	return t.shown > 0 && other.shown > other.garbled && other.harm == "" && other.needs == nil && !other.candidate.isGuess && other.candidate.isNew && len(t.leftTo(other)) > 0
}

// leftTo returns the facts of the old effect that an attempt lacks and another has.
func (t attempt) leftTo(other attempt) []fact {
	lacking := slices.Concat(other.missing, other.absent)
	return filter(slices.Concat(t.missing, t.absent), func(f fact) bool {
		return !slices.ContainsFunc(lacking, func(g fact) bool { return g.objectValue() == f.objectValue() })
	})
}

// doubt says what an attempt does, and why that is no proof.
func (t attempt) doubt(o *override) string {
	switch {
	case t.harm != "":
		return fmt.Sprintf("there it lands in %s, but %s", t.effect.where(), t.harm)
	case o.isLive && o.stays.isCompletedBy(t):
		return fmt.Sprintf("it no longer sets %s, which %s now does", o.stays.leftTo(t)[0].where(), t.candidate.Key)
	case t.needsSwitch:
		return fmt.Sprintf("it would land in %s, but only with %s set too", t.effect.where(), t.needs[0].Key)
	case t.isExact() && t.candidate.isGuess:
		return fmt.Sprintf("that would repeat %s, which the new version no longer sets itself", o.was.where())
	case t.isWhole() && t.extra > 0:
		return fmt.Sprintf("there it sets %s as before, but changes other fields too (%d)", o.was.where(), t.extra)
	case t.isWhole():
		return fmt.Sprintf("there it sets %s as before", o.was.where())
	case t.shown > 0:
		return fmt.Sprintf("there it does only some of what it did: %s is not as before", slices.Concat(t.missing, t.absent)[0].where())
	case o.was.isEmpty():
		return fmt.Sprintf("there it lands in %s, but no render showed what it did before", t.effect.where())
	}
	return fmt.Sprintf("there it lands in %s, and before in %s", t.effect.where(), o.was.where())
}
