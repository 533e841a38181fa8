package migrate

import (
	"cmp"
	"fmt"
	"slices"

	"helm-tweak/model"
	"helm-tweak/render"
)

// This file holds the proven moves to what they do together.

// confirm takes the proof from the moves that do not stand together. Without one of them, others may fall too.
func (m *migration) confirm() {
	for fell := true; fell; {
		fell = false
		outcome, violations := m.outcome(), m.next.violations(m.next.values)
		known := m.next.flawIDs(m.old.render(m.old.values).result, m.next.plain(m.next.over(nil, m.next.assumed)))
		for _, o := range filter(m.moved, func(o *override) bool { return o.state == placed }) {
			if i := slices.IndexFunc(violations, func(v render.Violation) bool { return o.home.isRefusedBy(v, m.next.values) }); i >= 0 {
				o.state, o.reason = doubted, fmt.Sprintf("%s; but the schema says of %s: %s", o.reason, violations[i].Key, violations[i].Message)
			} else if failure := outcome.result.Failure; failure != nil && !failure.Lookup {
				o.state, o.reason = doubted, o.reason+"; but the new version does not render"
			} else if fault := cmp.Or(m.lapse(o), m.gap(o, outcome, known)); fault != "" {
				o.state, o.reason, fell = doubted, o.reason+"; but "+fault, true
				m.next.values = o.home.out(m.next.values)
			}
		}
	}
}

// lapse says that a move's value shows no longer once all moves are made, even with each question's first answer, or returns "".
func (m *migration) lapse(o *override) string {
	e := o.proof.effect
	if !e.carried || o.given != nil || len(m.next.assumed) > 0 {
		return ""
	}
	gained, _ := e.mainFacts()
	isBack := func(f fact) bool {
		return slices.ContainsFunc(gained, func(g fact) bool { return g.role == f.role }) && e.carries(f)
	}
	showsWith := func(values model.Values) bool {
		return slices.ContainsFunc(m.next.render(values).objects, func(object *object) bool { return slices.ContainsFunc(object.facts, isBack) })
	}
	if showsWith(m.next.values) {
		return ""
	}
	answered := m.next.values
	for _, question := range filter(m.overrides, func(q *override) bool { return len(q.others) > 0 }) {
		answered, _ = question.home.onto(answered, question.value)
	}
	if showsWith(answered) {
		return ""
	}
	return "not with the other values as they are"
}

// gap names a required field that is missing from what a move has added, and that no other move has given.
func (m *migration) gap(o *override, outcome *output, known map[string]bool) string {
	rest := m.next.values
	for _, d := range o.home { // others may have written in the same item
		rest = without(rest, d.key.UpToList())
	}
	for _, f := range m.next.flawsIn(outcome.result) {
		if f.isGap && !known[f.id] && m.next.flawIDs(o.proof.effect.with.result)[f.id] && !m.next.flawIDs(m.next.render(rest).result)[f.id] {
			return f.message
		}
	}
	return ""
}

// spareQuestions takes the proof from each move that would write over a value which is still to be decided.
func spareQuestions(changes []Change, user model.Values) {
	questions := filter(changes, Change.NeedsDecision)
	for ; len(questions) > 0; questions = questions[1:] {
		asked := questions[0].Key
		for i, c := range changes {
			if c.Proven && slices.ContainsFunc(c.Destinations(), asked.Overlaps) && c.overwrites(user, asked) {
				changes[i].Proven, changes[i].Message = false, fmt.Sprintf("%s; but it would replace %s, which is still to be decided", c.Message, asked)
				questions = append(questions, changes[i])
			}
		}
	}
}

func (c Change) overwrites(values model.Values, key model.Path) bool {
	after := Carry(values, []Change{c})
	for at, v := range model.Walk(values) {
		if now, _ := model.Lookup(after, at); at.HasPrefix(key) && model.IsLeaf(v) && v != nil && !model.Equal(now, v) {
			return true
		}
	}
	return false
}
