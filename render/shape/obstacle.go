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

const (
	// mostChanges bounds the values that are changed for one key.
	mostChanges = 10
	// mostMisses bounds the renders that a key is given only because its neighbours have changed.
	mostMisses = 6
)

// advance prepares a target for another trial, and reports whether one is worth it.
func (p *prober) advance(t *batchRender, goal *target) bool {
	if t.isLost() {
		goal.maxBatch = max(len(t.batch)/4, 1)
		return len(t.batch) > 1 || goal.nextForm()
	}
	switch rival := t.rivalOf(goal); {
	case t.misfits[goal]:
		return goal.nextForm()
	case rival != nil && t.keepApart(goal, rival.id):
		return true
	case t.blames(goal, ""):
		return goal.nextForm()
	case t.parted[goal]:
		return true
	case t.doubtful[goal] || t.isInBreak(goal):
		goal.misses++
		return !goal.isMarked() || t.split(goal) || goal.nextForm()
	}
	var change []Setting
	if len(goal.changes) < mostChanges {
		change = p.obstacle(t, goal)
	}
	if t.parted[goal] {
		return true
	}
	if change == nil && goal.opener != nil && goal.free(goal.opener) {
		if value, ok := opposite(p.index.At(t.effective, goal.opener)); ok {
			change = []Setting{{goal.opener, value}}
		}
	}
	if change == nil {
		change = p.demandsOf(t, goal, "")
	}
	if change != nil && len(goal.changes) < mostChanges {
		goal.changes = append(goal.changes, change...)
		return true
	}
	if n := len(goal.changes) - 1; n > 0 && goal.undone == nil && !t.trace.Reads(goal.Key) {
		// The last change may have been of a key that must stay as it was.
		if likely, _ := t.trace.Obstacles(goal.Key); slices.ContainsFunc(likely, goal.changes[n].Key.Equal) {
			goal.undone, goal.changes = goal.changes[n].Key, slices.Clone(goal.changes[:n])
			t.keepApart(goal, goal.undone.String())
			return true
		}
	}
	if p.avoidStoppers(t, goal) {
		return true
	}
	if t.mayHide(goal) {
		goal.misses++
		return true
	}
	if goal.Value == false && goal.free(goal.Key) { // a switch shows its work once it is on
		goal.changes = append(goal.changes, Setting{goal.Key, true})
		return true
	}
	return t.trace.Reads(goal.Key) && goal.nextForm()
}

// avoidStoppers parts a key that was not read from the changes for other keys that made a template fail, and reports whether there were any.
func (p *prober) avoidStoppers(t *batchRender, goal *target) (parted bool) {
	if t.trace.Reads(goal.Key) {
		return false
	}
	for _, f := range t.failures {
		for _, key := range f.Keys {
			if _, changed := t.changes[key.String()]; changed && len(f.marked) == 0 && goal.free(key) && p.mayRead(f.Running, goal.Key) {
				parted = t.keepApart(goal, key.String()) || parted
			}
		}
	}
	return parted
}

func (goal *target) nextForm() bool {
	goal.forms, goal.sides = goal.forms[1:], nil
	return len(goal.forms) > 0
}

// free reports whether a key has not been changed for the target yet.
func (goal *target) free(key model.Path) bool {
	return !key.Equal(goal.undone) && !slices.ContainsFunc(goal.changes, func(c Setting) bool { return c.Key.Overlaps(key) })
}

// demandsOf returns the values that templates want since the target's own changes.
// Those of one template, or with "" of any that may read the key.
func (p *prober) demandsOf(t *batchRender, goal *target, template string) (demands []Setting) {
	for _, f := range t.failures {
		if len(f.marked) > 0 || len(f.Keys) == 0 || template != "" && f.Running != template || !p.mayRead(f.Running, goal.Key) {
			continue
		}
		key := f.Keys[0]
		related := len(t.batch) == 1 || slices.ContainsFunc(goal.changes, func(c Setting) bool { return key.HasPrefix(c.Key.Parent()) })
		if !related || !goal.free(key) || key.Overlaps(goal.Key) || slices.ContainsFunc(demands, func(d Setting) bool { return d.Key.Overlaps(key) }) {
			continue
		}
		if demand, ok := p.demand(f.Failure, t.effective); ok {
			demands = append(demands, demand)
		}
	}
	return demands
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

// obstacle returns the values to change so that a key gets further. If the trial
// itself put one in its way, for the sake of another key, it parts the two instead.
func (p *prober) obstacle(t *batchRender, goal *target) []Setting {
	isRead := t.trace.Reads(goal.Key)
	likely, others := t.trace.Obstacles(goal.Key)
	if change := p.removal(t, goal, likely, isRead); change != nil || t.parted[goal] {
		return change
	}
	if change := goal.ownSwitches(t); change != nil {
		return change
	}
	if isRead { // then only a switch of a map around it is worth a try
		others = slices.DeleteFunc(others, func(key model.Path) bool { return len(key) < 2 || !goal.Key.HasPrefix(key.Parent()) })
	}
	if change := p.removal(t, goal, others, false); change != nil || t.parted[goal] || isRead {
		return change
	}
	return p.switchesAbove(t, goal)
}

// ownSwitches returns the switches inside a map that are off, and that may decide whether all of it lands.
func (goal *target) ownSwitches(t *batchRender) (changes []Setting) {
	entries, _ := goal.Value.(model.Values)
	for _, name := range goal.reads.Names() {
		if key := goal.Key.Child(name); entries[name] == false && goal.reads.Below(model.Key(name)).Switch() && goal.free(key) && t.trace.Reads(key) {
			changes = append(changes, Setting{key, true})
		}
	}
	return changes
}

// removal deals with the first of some obstacles that it can.
func (p *prober) removal(t *batchRender, goal *target, obstacles []model.Path, onlyNear bool) []Setting {
	var on []Setting     // switching something off is the last resort
	var foreign []string // changes for other keys, which are as often a help
	for _, key := range p.withTwins(t, goal, obstacles) {
		near := key.HasPrefix(goal.Key.Parent().Parent())
		if !goal.free(key) || !near && onlyNear || !p.mayDecide(key, goal.Key) {
			continue
		}
		id := key.String()
		now, _ := model.Lookup(t.effective, key)
		switch _, changed := t.changes[id]; {
		case (changed || t.marked[id] != nil) && isBlank(now):
			t.keepApart(goal, id)
		case changed:
			foreign = append(foreign, id)
		case foreign != nil && !goal.Key.HasPrefix(key.Parent()), t.parted[goal], !near && on != nil && !isBlank(now), markersIn(id) != nil:
		default:
			if value, ok := opposite(p.index.At(t.effective, key)); ok && isBlank(now) {
				return []Setting{{key, value}}
			} else if ok && on == nil {
				on = []Setting{{key, value}}
			}
		}
	}
	for _, id := range foreign {
		t.keepApart(goal, id)
	}
	return on
}

// mayDecide is false for the keys of two subcharts side by side. They meet only in a helper that both use.
func (p *prober) mayDecide(condition, key model.Path) bool {
	return !slices.ContainsFunc(p.index.subcharts, func(other render.Subchart) bool {
		isInOther := func(own render.Subchart) bool { return key.HasPrefix(own.Prefix) && !own.Prefix.Overlaps(other.Prefix) }
		return condition.HasPrefix(other.Prefix) && slices.ContainsFunc(p.index.subcharts, isInOther) && !slices.ContainsFunc(other.Conditions, condition.Equal)
	})
}

// withTwins puts the target's own keys in place of those of its like. The trace knows only the last
// turn of a loop over entries, and the analysis only one of a subchart's aliases.
func (p *prober) withTwins(t *batchRender, goal *target, obstacles []model.Path) []model.Path {
	var own, others []model.Path
	for _, key := range obstacles {
		reads, n := p.index.reach.Root(), 0
		for ; n < min(len(key), len(goal.Key)) && key[n] == goal.Key[n]; n++ {
			reads = reads.Below(key[n])
		}
		isEntrys := n+1 < min(len(key), len(goal.Key)) && reads.Ranged()
		if isEntrys {
			reads = reads.Below(model.Key(anyName))
			for _, step := range key[n+1:] {
				isEntrys, reads = isEntrys && (step.IsIndex() || slices.Contains(reads.Names(), step.Key())), reads.Below(step)
			}
		}
		if !isEntrys && !p.areAliases(key, goal.Key, n) {
			others = append(others, key)
			continue
		}
		twin := goal.Key[:n+1].Join(key[n+1:]...)
		if now, _ := model.Lookup(t.effective, twin); isBlank(now) && !twin.Overlaps(goal.Key) {
			own = append(own, twin)
		}
		if isEntrys && goal.reads.Spelt() && len(own) == 0 {
			others = append(others, key)
		}
	}
	return append(own, others...)
}

// areAliases reports whether two keys part, after n steps, into copies of one subchart.
func (p *prober) areAliases(a, b model.Path, n int) bool {
	chartOf := func(key model.Path) string {
		for _, sub := range p.index.subcharts {
			if len(sub.Prefix) == n+1 && len(key) > n+1 && key.HasPrefix(sub.Prefix) {
				return sub.Name
			}
		}
		return ""
	}
	return chartOf(a) != "" && chartOf(a) == chartOf(b)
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
