package shape

import (
	"slices"

	"helm-tweak/model"
	"helm-tweak/render"
)

// A batchRender is one render of a batch of targets.
type batchRender struct {
	stage   int
	batch   []*target
	changes map[string]Setting // by key
	marked  map[string]*target // by key, those that have a marker
	markers map[int]marker     // the same by number

	only      model.Path   // the subchart whose templates alone have run, or nil
	effective model.Values // with the changes, without the markers
	result    *render.Result
	trace     *render.Trace
	failures  []fault // that the trial has caused

	isFruitful bool // a key has landed whole, or as it is, and not one that a walk merely suggested
	hits       map[*target][]hit
	landedIn   map[string]int                 // the hits of each family
	breaks     map[*render.Manifest][]*target // the markers in each document that one of them broke
	// What became of the targets that did not land for good.
	misfits  map[*target]bool // a field wants another form
	doubtful map[*target]bool // it was seen in a broken document
	parted   map[*target]bool // it has a new neighbour to avoid
}

// A marker is a target in the form that it was rendered in.
type marker struct {
	*target
	form form
}

// A fault is a failure, with the marked targets among its keys.
type fault struct {
	*render.Failure
	marked []*target
}

// The stages order targets, so that a key lands where it does with the values as they are, if it can.
const (
	untouched = iota
	markedOnly
	switched
)

func (goal *target) stage() int {
	switch {
	case len(goal.changes) > 0:
		return switched
	case goal.isMarked():
		return markedOnly
	}
	return untouched
}

// pack fills the batch with targets of the earliest stage from least on that are not known to get in each other's way, and returns the rest.
func (t *batchRender) pack(pending []*target, least int) (rest []*target) {
	*t = batchRender{
		changes: map[string]Setting{}, marked: map[string]*target{}, markers: map[int]marker{}, hits: map[*target][]hit{}, landedIn: map[string]int{},
		breaks: map[*render.Manifest][]*target{}, misfits: map[*target]bool{}, doubtful: map[*target]bool{}, parted: map[*target]bool{},
	}
	t.stage = max(least, slices.MinFunc(pending, func(a, b *target) int { return a.stage() - b.stage() }).stage())
	crowded, avoided, sides, room := map[string]bool{}, map[string]bool{}, map[string]string{}, len(pending)
	for _, goal := range pending {
		if goal.stage() > t.stage || t.stage > untouched && len(t.batch) >= min(room, goal.maxBatch) || t.clashes(goal, avoided) || goal.isMarked() && crowded[goal.id] || !goal.isOn(sides) {
			rest = append(rest, goal)
			continue
		}
		t.batch, room = append(t.batch, goal), min(room, goal.maxBatch)
		if goal.isMarked() {
			t.marked[goal.id], t.markers[goal.number] = goal, marker{goal, goal.forms[0]}
			for _, id := range goal.crowds {
				crowded[id] = true
			}
		}
		for _, c := range goal.changes {
			t.changes[c.Key.String()] = c
		}
		for _, id := range goal.avoids {
			avoided[id] = true
		}
		for template, side := range goal.sides {
			sides[template] = side
		}
	}
	return rest
}

func (goal *target) isOn(sides map[string]string) bool {
	for template, own := range goal.sides {
		if side, taken := sides[template]; taken && side != own {
			return false
		}
	}
	return true
}

func (t *batchRender) clashes(goal *target, avoided map[string]bool) bool {
	if _, taken := t.markers[goal.number]; goal.isMarked() && (taken || avoided[goal.id]) {
		return true
	}
	for _, c := range goal.changes {
		id := c.Key.String()
		if other, changed := t.changes[id]; changed && !model.Equal(other.Value, c.Value) || !changed && (t.marked[id] != nil || avoided[id]) {
			return true
		}
	}
	isTaken := func(id string) bool {
		_, changed := t.changes[id]
		return t.marked[id] != nil || changed && !slices.ContainsFunc(goal.changes, func(c Setting) bool { return c.Key.String() == id })
	}
	if slices.ContainsFunc(goal.crowds, func(id string) bool { return t.marked[id] != nil }) {
		return true
	}
	return goal.isMarked() && isTaken(goal.id) || slices.ContainsFunc(goal.avoids, isTaken)
}

// keepApart has a target avoid whoever marks or changes a key, and reports whether that is news.
func (t *batchRender) keepApart(goal *target, id string) bool {
	if id == goal.id || slices.Contains(goal.avoids, id) {
		return false
	}
	goal.avoids, t.parted[goal] = append(goal.avoids, id), true
	return true
}

// markedAmong returns the marked targets at or nearest above some keys.
func (t *batchRender) markedAmong(keys []model.Path) (goals []*target) {
	for _, key := range keys {
		for n := len(key); n > 0; n-- {
			goal := t.marked[key[:n].String()]
			if goal != nil && (n == len(key) || key[n].IsIndex() || markers.MatchString(key[n].Key())) {
				if !slices.Contains(goals, goal) {
					goals = append(goals, goal)
				}
				break
			}
		}
	}
	return goals
}

// isLost reports whether nothing was rendered, as after a limit was passed.
func (t *batchRender) isLost() bool { return len(t.result.Manifests) == 0 && len(t.failures) > 0 }

// blames reports whether a target's marker is the likeliest cause of a fault in a template, or with "" in any.
func (t *batchRender) blames(goal *target, template string) bool {
	return slices.ContainsFunc(t.failures, func(f fault) bool {
		return len(f.marked) > 0 && f.marked[0] == goal && (template == "" || f.Running == template)
	})
}

// rivalOf returns another marker that may be behind a fault for which a target is blamed.
func (t *batchRender) rivalOf(goal *target) (rival *target) {
	for _, f := range t.failures {
		if len(f.marked) == 1 && f.marked[0] == goal {
			return nil
		} else if len(f.marked) > 1 && f.marked[0] == goal {
			rival = f.marked[1]
		}
	}
	return rival
}

// isBrokenByChange reports whether a document would not parse without its markers either.
func (t *batchRender) isBrokenByChange(m *render.Manifest) bool {
	return slices.ContainsFunc(t.failures, func(f fault) bool {
		if f.Manifest != m || len(f.marked) > 0 || len(f.Keys) == 0 {
			return false
		}
		return slices.ContainsFunc(f.Keys, func(key model.Path) bool {
			for n := range key {
				if c, changed := t.changes[key[:n+1].String()]; changed && c.Value != true {
					return true
				}
			}
			return false
		})
	})
}

func (t *batchRender) isInBreak(goal *target) bool {
	for _, goals := range t.breaks {
		if slices.Contains(goals, goal) {
			return true
		}
	}
	return false
}

// split prepares a marker in broken documents for another try, and reports false
// if it broke one by itself. Where no other is about to change, the markers are halved.
func (t *batchRender) split(goal *target) bool {
	for m, goals := range t.breaks {
		i := slices.Index(goals, goal)
		switch {
		case i < 0:
		case len(goals) == 1:
			return false
		case goal.misses > mostMisses || !slices.ContainsFunc(goals, func(other *target) bool { return t.misfits[other] || t.blames(other, m.Template) }):
			if goal.sides == nil {
				goal.sides = map[string]string{}
			}
			goal.sides[m.Template] += string(rune('0' + 2*i/len(goals)))
		}
	}
	return true
}

// mayHide reports whether other markers may be why a target did not land: one
// may stand in for it, or have caused a fault in its way. Those move on, so another try can differ.
func (t *batchRender) mayHide(goal *target) bool {
	others := len(t.markers)
	if t.marked[goal.id] != nil {
		others--
	}
	if others == 0 || goal.misses >= mostMisses {
		return false
	}
	if goal.misses == 0 || t.landedIn[goal.family] > len(t.hits[goal]) {
		return true
	}
	readers := t.trace.Readers(goal.Key)
	return slices.ContainsFunc(t.failures, func(f fault) bool {
		return len(f.marked) > 0 && f.marked[0] != goal && slices.Contains(readers, f.Running)
	})
}
