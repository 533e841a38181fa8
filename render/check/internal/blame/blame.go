// Package blame finds the values key behind a symptom, and proves that a fix
// removes it. Likeness and provenance suggest keys; only a render decides.
package blame

import (
	"fmt"
	"slices"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/check/internal/finding"
	"helm-tweak/render/check/internal/probe"
)

// A Cause is the values key behind a symptom. The zero Cause is the chart itself.
type Cause struct {
	Key   model.Path
	Value any // what the key held, so that a remembered cause can be seen to be stale
	// Indirect marks a key that only switches the faulty part on.
	Indirect bool
	// Cure, if set, is an edit that was seen to make the symptom go.
	Cure *model.Edit
}

func curedBy(cure model.Edit) Cause { return Cause{Key: cure.Path, Cure: &cure} }

// A Memory carries causes and proofs from one check of a chart to the next.
type Memory struct {
	causes probe.Memo[Cause] // by symptom
	trials probe.Memo[bool]  // whether an edit works
}

// Age ends a check, and forgets what it did not use.
func (m *Memory) Age() {
	m.causes.Age()
	m.trials.Age()
}

// Find returns the cause of a symptom. The known findings are tried before any mere guess.
func (m *Memory) Find(lab *probe.Lab, s *probe.Symptom, known []*finding.Raw) Cause {
	q := inquiry{lab, s}
	switch {
	case s.Refused != nil:
		return q.valued(Cause{Key: s.Refused})
	case s.Own && !q.fedByUser():
		return Cause{}
	case s.Failure == nil || followsValues(s.Failure):
		return m.investigate(q, known)
	case len(s.Failure.Keys) > 0: // rendering again would only wait for the limit again
		return q.valued(Cause{Key: s.Failure.Keys[0]})
	case s.Failure.Kind == render.FailureLimit:
		return m.hugeCount(q)
	}
	return Cause{}
}

func (m *Memory) investigate(q inquiry, known []*finding.Raw) Cause {
	s, name, neighbours := q.s, q.s.ID, q.s.ID
	if s.Failure == nil {
		name += "\x00" + s.Name + s.Field.String()
		neighbours = fmt.Sprintln(s.Kind, s.Name, s.Rule, s.Fault, s.Field.Parent())
	}
	if c, ok := m.recall(q, name); ok {
		return c
	}
	// A template that prints the wrong map makes a fault of each entry. Once
	// renders are scarce, the switch behind one stands for its neighbours.
	c, ok := m.recall(q, neighbours)
	if !ok || !q.lab.Busy() {
		c = q.valued(q.refine(newSearch(q, known).run()))
	}
	if c.Indirect {
		m.causes.Put(q.lab, neighbours, c)
	}
	m.causes.Put(q.lab, name, c)
	return c
}

// recall returns a cause that was found before. One that is a bare guess from
// bisection may have been overtaken by a better, but it holds while its value stands.
func (m *Memory) recall(q inquiry, name string) (Cause, bool) {
	c, remembered := m.causes.Get(name)
	return c, remembered && model.Equal(c.Value, q.valued(c).Value)
}

// An inquiry asks about one symptom, by rendering with edits to the values that show it.
type inquiry struct {
	lab *probe.Lab
	s   *probe.Symptom
}

func (q inquiry) after(edits ...model.Edit) *probe.Observation { return q.lab.Probe(q.s.In, edits...) }

func (q inquiry) outcome(edits ...model.Edit) probe.Outcome { return q.s.Outcome(q.after(edits...)) }

func (q inquiry) cures(edit model.Edit) bool { return q.outcome(edit) == probe.Cured }

// heals reports whether the edit leaves the object there, and sound.
func (q inquiry) heals(edit model.Edit) bool { return q.cures(edit) && !q.s.LosesObject(q.after(edit)) }

// valued returns the cause with the value that its key has now.
func (q inquiry) valued(c Cause) Cause {
	if len(c.Key) == 0 {
		return c
	}
	value, set := model.Lookup(q.s.In.User, c.Key)
	if !set {
		value = q.lab.Default(c.Key)
	}
	c.Value = value
	return c
}

// refine corrects the key that a search found by what the symptom's sort implies.
func (q inquiry) refine(c Cause) Cause {
	if q.s.Failure != nil {
		c = q.failingText(q.misshapen(q.wholeArgument(c)))
	}
	if len(c.Key) == 0 {
		return c
	}
	c.Indirect = c.Indirect || q.s.Sound != nil && q.breaksWithAnyText(c.Key)
	if q.s.Own {
		return q.own(c)
	}
	if q.s.NeedsKey && !q.spells(c.Key) && !q.heals(model.Delete(c.Key)) {
		return Cause{}
	}
	return c
}

// breaksWithAnyText reports whether the key only leads the template into a
// fault of its own, as a count or a second item does with a loop that writes
// no commas.
func (q inquiry) breaksWithAnyText(key model.Path) bool {
	value, set := model.Lookup(q.s.In.User, key)
	if !set || !q.cures(model.Delete(key)) {
		return false
	}
	var texts []model.Path
	collect := func(key model.Path, value any) {
		if t := model.TypeOf(value); model.IsLeaf(value) && t != model.TypeNumber && t != model.TypeBoolean {
			texts = append(texts, key)
		}
	}
	collect(key, value)
	for inner, value := range model.Walk(value) {
		collect(key.Join(inner...), value)
	}
	return texts == nil || !slices.ContainsFunc(q.s.Sound, func(sound string) bool {
		var edits []model.Edit
		for _, text := range texts {
			edits = append(edits, model.Set(text, sound))
		}
		return q.outcome(edits...) != probe.Persists
	})
}
