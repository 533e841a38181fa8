package blame

import (
	"slices"
	"sort"

	"helm-tweak/model"
	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/internal/kube"
)

// bisect finds the user's key whose arrival brings the problem, given that the
// defaults alone do not have it.
func (x *search) bisect() Cause {
	pr, units, defaultsOnly := x.s, x.bisectOrder(), x.trials.DefaultsOnly()
	before := defaultsOnly
	last := sort.Search(len(units)-1, func(i int) bool {
		user := model.Values{}
		for _, n := range units[:i+1] {
			user = model.With(user, n.Key, n.Value)
		}
		after := x.trials.Render(user)
		// The kind is enough, unless the defaults have it too, or half of the values would.
		present := after.Shows(pr) || after.CountKind(pr) >= pr.In.CountKind(pr) && defaultsOnly.CountKind(pr) == 0 && !pr.Paired
		if !present {
			before = after
		}
		return present
	})
	unit := units[last]
	_, alike := x.alikeIn(unit.Key)
	c := Cause{Key: x.narrow(unit), Indirect: !alike && x.turnsOn(unit, before)}
	if resolution := model.Delete(c.Key); pr.Failure != nil && x.resolves(resolution) {
		c.Resolution = &resolution
	}
	return c
}

// bisectOrder orders the user's values for bisection. Switches arrive first and
// likely keys last, so that a switch is only found if it brings the problem by itself.
func (x *search) bisectOrder() []probe.Node {
	weight := func(n probe.Node) int {
		if _, isSwitch := n.Value.(bool); isSwitch {
			return -1
		}
		if i := slices.IndexFunc(x.candidates, func(c candidate) bool { return c.Key.HasPrefix(n.Key) }); i >= 0 {
			return x.candidates[i].score
		}
		return 0
	}
	units := slices.DeleteFunc(slices.Clone(x.s.In.Nodes()), func(n probe.Node) bool { return !n.IsUnit() })
	slices.SortStableFunc(units, func(a, b probe.Node) int { return weight(a) - weight(b) })
	return units
}

// alikeIn returns the likeliest key at or below a path that looks like the problem.
func (x *search) alikeIn(path model.Path) (model.Path, bool) {
	for _, c := range x.candidates {
		if c.alike && c.Key.HasPrefix(path) {
			return c.Key, true
		}
	}
	return nil, false
}

// narrow finds the item of a faulty list that brings the problem, and the likeliest key in it.
func (x *search) narrow(unit probe.Node) model.Path {
	list, _ := unit.Value.([]any)
	if len(list) == 0 || x.s.Fault == kube.WrongType && model.Equal(x.s.Value, list) {
		return unit.Key
	}
	items := sort.Search(len(list), func(items int) bool { return !x.resolves(model.Set(unit.Key, list[:items])) })
	if items == 0 {
		return unit.Key // it is something that the list lacks
	}
	return x.inItem(probe.Node{Key: unit.Key.Item(items - 1), Value: list[items-1]})
}

func (x *search) inItem(item probe.Node) model.Path {
	if key, ok := x.alikeIn(item.Key); ok {
		return key
	}
	var leaves []model.Path
	for inner, value := range model.Walk(item.Value) {
		key := item.Key.Join(inner...)
		if nested, _ := value.([]any); len(nested) > 0 && !inner.InList() && x.resolves(model.Set(key, []any{})) {
			return x.narrow(probe.Node{Key: key, Value: nested})
		}
		if model.IsLeaf(value) && x.s.Fault != kube.Missing {
			leaves = append(leaves, key)
		}
	}
	for _, key := range leaves[:min(len(leaves), 2*mostGuesses)] {
		if resolution := model.Delete(key); x.resolves(resolution) && !x.s.In.IsWorseIn(x.after(resolution)) {
			return key
		}
	}
	return item.Key
}
