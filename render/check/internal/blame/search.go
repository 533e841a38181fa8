package blame

import (
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render/check/internal/finding"
	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/internal/kube"
	"helm-tweak/render/trial"
)

// mostGuesses bounds the renders spent on ranked candidates before bisecting.
const mostGuesses = 4

// A search tries ever costlier ways to find the key behind a problem.
type search struct {
	query
	known      []*finding.Raw
	traced     []model.Path
	candidates []candidate // among the user's values, likeliest first
	// fallback is a key that brings the problem without being at fault. It is
	// the answer if no step finds a better one.
	fallback Cause
}

func newSearch(q query, known []*finding.Raw) *search {
	traced := q.tracedKeys()
	return &search{query: q, known: known, traced: traced, candidates: rank(q.s.In.Nodes(), q.s, traced)}
}

func (x *search) run() Cause {
	for _, step := range []func() (Cause, bool){x.obvious, x.suppliedKey, x.knownMistake, x.likelyKey, x.anyKey, x.unsetKey} {
		c, found := step()
		if found {
			return c
		}
	}
	return x.fallback
}

// obvious takes a key on trust once renders are scarce, if both its value and the trace point at it.
func (x *search) obvious() (Cause, bool) {
	if x.trials.OverBudget() && len(x.candidates) > 0 && x.candidates[0].exact && x.isTraced(x.candidates[0]) {
		return Cause{Key: x.candidates[0].Key}, true
	}
	return Cause{}, false
}

// isTraced reports whether the trace points at a candidate. For what can only
// be the user's own text, a key around it or in it will do.
func (x *search) isTraced(c candidate) bool {
	return c.traced || x.s.Own && slices.ContainsFunc(x.traced, c.Key.Overlaps)
}

// knownMistake tries the keys of the latest findings, unless a candidate is more than a guess.
func (x *search) knownMistake() (Cause, bool) {
	if len(x.candidates) > 0 && x.candidates[0].exact {
		return Cause{}, false
	}
	for _, f := range x.known[max(len(x.known)-mostGuesses, 0):] {
		value, set := model.Lookup(x.s.In.User, f.Key)
		suspect := set && len(f.Key) > 0 && !f.Indirect && (model.IsLeaf(value) || x.s.Failure != nil)
		if resolution := model.Delete(f.Key); suspect && x.repairs(resolution) {
			return resolvedBy(resolution), true
		}
	}
	return Cause{}, false
}

// likelyKey tries the best candidates one by one.
func (x *search) likelyKey() (Cause, bool) {
	for _, candidate := range x.candidates[:min(len(x.candidates), mostGuesses)] {
		c, confirmed := x.confirm(candidate)
		// A copy of the chart's own template text only passes on what another key lacks.
		copied := x.s.Failure != nil && !candidate.exact && model.Equal(candidate.Value, x.trials.Default(candidate.Key))
		switch {
		case !confirmed:
		case !c.Indirect && !copied:
			return c, true
		case x.fallback.Key == nil:
			x.fallback = c
		}
	}
	return Cause{}, false
}

// anyKey bisects the user's values, if the defaults alone do not have the problem.
func (x *search) anyKey() (Cause, bool) {
	if len(x.s.In.User) == 0 || x.trials.DefaultsOnly().CountKind(x.s) >= x.s.In.CountKind(x.s) {
		return Cause{}, false
	}
	c := x.bisect()
	// A key that fixes an earlier failure only lets the template get as far as this one.
	if c.Indirect || x.s.Failure != nil && x.outcome(model.Delete(c.Key)) == probe.Hidden {
		x.fallback = c
		return Cause{}, false
	}
	return c, true
}

// unsetKey tries what the user does not set: a required value, or a bad default.
func (x *search) unsetKey() (Cause, bool) {
	var nodes []probe.Node
	for _, key := range x.traced {
		nodes = append(nodes, probe.Node{Key: key, Value: x.trials.Default(key)})
	}
	if len(nodes) == 0 && x.s.Failure == nil {
		nodes = x.trials.Chart.DefaultNodes()
	}
	defaults := slices.DeleteFunc(rank(nodes, x.s, x.traced), func(c candidate) bool { return !c.exact || overrides(x.s.In.User, c.Key) })
	for _, candidate := range defaults[:min(len(defaults), 2)] {
		c, confirmed := x.tryAnother(candidate)
		if confirmed {
			return c, true
		}
	}
	return Cause{}, false
}

// overrides reports whether the user's values decide the key, if only by replacing what is around it.
func overrides(user model.Values, key model.Path) bool {
	for i := 1; i <= len(key); i++ {
		if value, ok := model.Lookup(user, key[:i]); !ok {
			return false
		} else if model.TypeOf(value) != model.TypeMap {
			break
		}
	}
	return true
}

// confirm renders again without a key of the user's.
func (q query) confirm(c candidate) (Cause, bool) {
	resolution := model.Delete(c.Key)
	after := q.after(resolution)
	// Whether it is proof enough that the problem changes with the key.
	conclusive := c.exact
	if q.s.Failure != nil {
		conclusive = c.traced && model.IsLeaf(c.Value) && !probe.IsEmpty(c.Value)
	}
	switch outcome := q.s.Outcome(after); {
	case outcome == probe.Resolved:
		return Cause{Key: c.Key, Resolution: &resolution, Indirect: !c.alike && q.turnsOn(c.Node, after)}, true
	case outcome == probe.Changed && conclusive:
		return Cause{Key: c.Key}, true
	case c.exact || c.alike && model.TypeOf(c.Value) == model.TypeString:
		return q.tryAnother(c) // the default is as bad, or the chart needs some value here
	}
	return Cause{}, false
}

// turnsOn reports whether a value, absent from another observation, merely turns the faulty part on.
func (q query) turnsOn(n probe.Node, without *probe.Observation) bool {
	_, isBool := n.Value.(bool)
	if q.s.Failure != nil {
		// A boolean is no switch where it stands for text, or is what the template chokes on.
		return isBool && probe.SameType(n.Value, q.trials.Default(n.Key)) && !strings.HasSuffix(q.s.Message, " bool")
	}
	return isBool || model.IsLeaf(n.Value) && q.s.LosesObject(without)
}

// tryAnother renders again with another value at the key, to see whether the problem follows it.
func (q query) tryAnother(c candidate) (Cause, bool) {
	other := trial.Another(c.Value)
	if q.s.Fault == kube.Unknown || q.s.Fault == kube.BadKey || !model.IsLeaf(c.Value) {
		other = nil
	}
	edit := model.Set(c.Key, other)
	switch q.outcome(edit) {
	case probe.Resolved:
		return resolvedBy(edit), q.repairs(edit)
	case probe.Changed:
		return Cause{Key: c.Key}, c.exact
	case probe.Hidden:
		return Cause{Key: c.Key}, c.exact && q.s.Failure != nil
	}
	return Cause{}, false
}
