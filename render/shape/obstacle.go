package shape

import (
	"fmt"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chartutil"

	"helm-tweak/model"
	"helm-tweak/render"
)

// This file decides what to try next with a key that did not land.

// mostChanges bounds the values that are changed for one key.
const mostChanges = 10

// advance prepares a target for another trial, and reports whether one is worth it.
func (p *prober) advance(t *batchRender, goal *target) bool {
	var change []Setting
	switch cause := p.failureCause(t, goal); {
	case cause.demands != nil:
		change = cause.demands
	case cause.own && len(t.batch) > 1 && goal.forms[0] > asText: // a neighbour's marker may be to blame
		goal.maxBatch = 1
		return true
	case cause.own:
		return goal.nextForm()
	case cause.hides && len(t.batch) > 1:
		goal.maxBatch = max(min(goal.maxBatch, len(t.batch))/cause.narrowing, 1)
		return true
	case cause.hides:
		return goal.nextForm()
	default:
		var foreign bool
		change, foreign = p.obstacle(t, goal)
		if foreign {
			goal.isolated, goal.maxBatch = true, max(min(goal.maxBatch, len(t.batch))/2, 1)
			return true
		}
	}
	if change != nil && len(goal.changes) < mostChanges {
		goal.changes = append(goal.changes, change...)
		return true
	}
	if goal.forms[0] != asItIs && !t.isAlone(goal) {
		goal.isolated = true
		return true
	}
	if goal.Value == false && goal.free(goal.Key) { // a switch shows its work once it is on
		goal.changes, goal.isolated = append(goal.changes, Setting{goal.Key, true}), true
		return true
	}
	return t.trace.Use(goal.Key).Read && goal.nextForm()
}

func (goal *target) nextForm() bool {
	goal.forms = goal.forms[1:]
	return len(goal.forms) > 0
}

// free reports whether a key has not been changed for the target yet.
func (goal *target) free(key model.Path) bool {
	return !slices.ContainsFunc(goal.changes, func(c Setting) bool { return c.Key.Overlaps(key) })
}

// A cause is what a trial's failures mean for one target.
type cause struct {
	hides     bool      // one may have cut off the template that reads the key
	own       bool      // the key's marker brought it about
	demands   []Setting // a template wants a value that nobody has given
	narrowing int       // by how much to shrink the batch
}

func (p *prober) failureCause(t *batchRender, goal *target) cause {
	c := cause{narrowing: 1}
	for _, f := range t.failures {
		if !p.mayRead(f.Template, goal.Key) {
			continue
		}
		c.hides = true
		i := slices.IndexFunc(f.Keys, func(key model.Path) bool { return t.markedAt(key) != nil })
		if i >= 0 {
			c.own = c.own || t.markedAt(f.Keys[i]) == goal // it leaves or changes, so the others may stay together
			continue
		}
		c.narrowing = 4
		demand, ok := p.demand(f, t.effective)
		related := len(t.batch) == 1 || slices.ContainsFunc(goal.changes, func(c Setting) bool { return demand.Key.HasPrefix(c.Key.Parent()) })
		if ok && related && goal.free(demand.Key) && !demand.Key.Overlaps(goal.Key) {
			c.demands = append(c.demands, demand)
		}
	}
	if len(goal.changes) >= mostChanges {
		c.demands = nil
	}
	return c
}

// demand returns a value for the blank key that a template failed on, if there is one.
func (p *prober) demand(f *render.Failure, effective model.Values) (Setting, bool) {
	if len(f.Keys) == 0 {
		return Setting{}, false
	}
	s := p.index.At(effective, f.Keys[0])
	value, ok := opposite(s)
	return Setting{s.Key, value}, ok && isBlank(s.Value) && s.Value != false
}

// mayRead is false if a template is a subchart's that cannot see the key.
func (p *prober) mayRead(template string, key model.Path) bool {
	_, rest, inSubchart := strings.Cut(template, "/charts/")
	name, _, _ := strings.Cut(rest, "/")
	isLibrary := slices.ContainsFunc(p.index.subcharts, func(s render.Subchart) bool {
		return s.Library && strings.Contains(template, "/charts/"+s.Prefix.Last().Key()+"/")
	})
	return !inSubchart || isLibrary || key[0].Key() == name || key[0].Key() == chartutil.GlobalKey
}

// markedAt returns the marked target at or nearest above a key, or nil.
func (t *batchRender) markedAt(key model.Path) *target {
	for n := len(key); n > 0; n-- {
		below := n < len(key) && !markers.MatchString(key[n:].String()) && !key[n].IsIndex()
		if t.marked[key[:n].String()] && !below {
			return t.batch[slices.IndexFunc(t.batch, func(goal *target) bool { return goal.Key.Equal(key[:n]) })]
		}
	}
	return nil
}

// obstacle returns the values to change so that a key gets further. Foreign says
// that the trial itself put one in its way, for the sake of another key.
func (p *prober) obstacle(t *batchRender, goal *target) (change []Setting, foreign bool) {
	isRead := t.trace.Use(goal.Key).Read
	var on *Setting // switching something off is the last resort
	for _, key := range t.trace.Obstacles(goal.Key) {
		near := key.HasPrefix(goal.Key.Parent().Parent())
		if !goal.free(key) || !near && (isRead || on != nil) {
			continue
		}
		s := p.index.At(t.effective, key)
		if _, changed := t.changes[key.String()]; changed || t.marked[key.String()] && isBlank(s.Value) {
			return nil, true
		}
		if value, ok := opposite(s); ok && isBlank(s.Value) {
			return []Setting{{key, value}}, false
		} else if ok && on == nil {
			on = &Setting{key, value}
		}
	}
	switch {
	case on != nil:
		return []Setting{*on}, false
	case isRead:
		return nil, false
	}
	return p.switchesAbove(t, goal), false
}

// switchesAbove returns the switches that are off in the nearest map around a
// key that has any, for when the analysis has lost the way to a read.
func (p *prober) switchesAbove(t *batchRender, goal *target) []Setting {
	for n := len(goal.Key) - 1; n > 0; n-- {
		var changes []Setting
		around := p.index.At(t.effective, goal.Key[:n])
		entries, _ := around.Value.(model.Values)
		for _, name := range around.reads.Names() {
			key := around.Key.Child(name)
			if entries[name] == false && around.reads.Below(model.Key(name)).Switch() && goal.free(key) && !key.Equal(goal.Key) {
				changes = append(changes, Setting{key, true})
			}
		}
		if len(changes) > 0 {
			return changes
		}
	}
	return nil
}

// Flipped returns the setting that takes a condition on the key the other way,
// if there is one to offer.
func (s Shape) Flipped() (Setting, bool) {
	value, ok := opposite(s)
	flipped := Setting{s.Key, value}
	return flipped, ok && flipped.IsSwitch() && isScalar(value)
}

// opposite returns a value that takes a condition on the key the other way.
func opposite(s Shape) (any, bool) {
	t := s.Type()
	for _, constant := range s.reads.Constants() {
		if constant != fmt.Sprint(s.Value) && t != "boolean" {
			return constant, true
		}
	}
	switch {
	case t == "boolean":
		return isBlank(s.Value), true
	case !isBlank(s.Value):
		return "", t == "string"
	case t == "integer" || t == "number":
		return 1.0, true
	}
	var entry any = anyName
	if inner := s.reads.Below(model.Index(0)); len(inner.Names()) > 0 || inner.Ranged() {
		entry = filled(inner, anyName)
	}
	switch t {
	case "array":
		return []any{entry}, true
	case "object":
		return model.Merge(filled(s.reads, anyName), model.Values{anyName: entry}), true
	}
	return anyName, true
}
