// Package blame finds the values key behind a problem, and proves that a fix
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

// A Cause is the values key behind a problem. The zero Cause is the chart itself.
type Cause struct {
	Key   model.Path
	Value any // what the key held, so that a remembered cause can be seen to be stale
	// Indirect marks a key that only switches the faulty part on.
	Indirect bool
	// Resolution, if set, is an edit that was seen to make the problem go.
	Resolution *model.Edit
	// Untraced says that no key was searched for, since the check had spent its renders.
	Untraced bool
}

func resolvedBy(resolution model.Edit) Cause {
	return Cause{Key: resolution.Path, Resolution: &resolution}
}

// A Cache carries causes and proofs from one check of a chart to the next.
type Cache struct {
	causes   probe.Memo[Cause] // by problem
	verdicts probe.Memo[bool]  // whether an edit works
}

// EndCheck ends a check, and forgets what it did not use.
func (m *Cache) EndCheck() {
	m.causes.EndCheck()
	m.verdicts.EndCheck()
}

// Find returns the cause of a problem. The known findings are tried before any mere guess.
func (m *Cache) Find(trials *probe.Trials, pr *probe.Problem, known []*finding.Raw) Cause {
	q := query{trials, pr}
	switch {
	case pr.Refused != nil:
		return q.withValue(Cause{Key: pr.Refused})
	case pr.Own && !q.fedByUser():
		return Cause{}
	case pr.Failure == nil || followsValues(pr.Failure):
		return m.findByRendering(q, known)
	case len(pr.Failure.Keys) > 0: // rendering again would only wait for the limit again
		return q.withValue(Cause{Key: pr.Failure.Keys[0]})
	case pr.Failure.Kind == render.FailureLimit:
		return m.hugeCount(q)
	}
	return Cause{}
}

func (m *Cache) findByRendering(q query, known []*finding.Raw) Cause {
	pr, name, neighbours := q.s, q.s.ID, q.s.ID
	if pr.Failure == nil {
		name += "\x00" + pr.Name + pr.Field.String()
		neighbours = fmt.Sprintln(pr.Kind, pr.Name, pr.Rule, pr.Fault, pr.Field.Parent())
	}
	if c, ok := m.cached(q, name); ok {
		return c
	}
	// A template that prints the wrong map makes a fault of each entry. Once
	// renders are scarce, the switch behind one stands for its neighbours.
	c, ok := m.cached(q, neighbours)
	search := func() { c = q.withValue(q.refine(newSearch(q, known).run())) }
	switch {
	case ok && q.trials.OverBudget():
	case pr.Failure != nil: // there are few, and they hide the rest
		search()
	case !q.trials.WithinBudget(search):
		return Cause{Untraced: true}
	}
	if c.Indirect {
		m.causes.Put(q.trials, neighbours, c)
	}
	m.causes.Put(q.trials, name, c)
	return c
}

// cached returns a cause that was found before. One that is a bare guess from
// bisection may have been overtaken by a better, but it holds while its value stands.
func (m *Cache) cached(q query, name string) (Cause, bool) {
	c, remembered := m.causes.Get(name)
	return c, remembered && model.Equal(c.Value, q.withValue(c).Value)
}

// A query asks about one problem, by rendering with edits to the values that show it.
type query struct {
	trials *probe.Trials
	s      *probe.Problem
}

func (q query) after(edits ...model.Edit) *probe.Observation { return q.trials.Probe(q.s.In, edits...) }

func (q query) outcome(edits ...model.Edit) probe.Outcome { return q.s.Outcome(q.after(edits...)) }

func (q query) resolves(edit model.Edit) bool { return q.outcome(edit) == probe.Resolved }

// repairs reports whether the edit leaves the object there, and sound.
func (q query) repairs(edit model.Edit) bool {
	return q.resolves(edit) && !q.s.LosesObject(q.after(edit))
}

// withValue returns the cause with the value that its key has now.
func (q query) withValue(c Cause) Cause {
	if len(c.Key) == 0 {
		return c
	}
	value, set := model.Lookup(q.s.In.User, c.Key)
	if !set {
		value = q.trials.Default(c.Key)
	}
	c.Value = value
	return c
}

// refine corrects the key that a search found by what the problem's sort implies.
func (q query) refine(c Cause) Cause {
	if q.s.Failure != nil {
		c = q.failingText(q.wrongTypeAbove(q.wholeArgument(c)))
	}
	if len(c.Key) == 0 {
		return c
	}
	c.Indirect = c.Indirect || q.s.ValidTexts != nil && q.breaksWithAnyText(c.Key)
	if q.s.Own {
		return q.own(c)
	}
	if q.s.NeedsKey && !q.spells(c.Key) && !q.repairs(model.Delete(c.Key)) {
		return Cause{}
	}
	return c
}

// breaksWithAnyText reports whether the key only leads the template into a
// fault of its own, as a count or a second item does with a loop that writes
// no commas.
func (q query) breaksWithAnyText(key model.Path) bool {
	value, set := model.Lookup(q.s.In.User, key)
	if !set || !q.resolves(model.Delete(key)) {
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
	return texts == nil || !slices.ContainsFunc(q.s.ValidTexts, func(valid string) bool {
		var edits []model.Edit
		for _, text := range texts {
			edits = append(edits, model.Set(text, valid))
		}
		return q.outcome(edits...) != probe.Persists
	})
}
