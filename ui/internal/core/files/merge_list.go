package files

import (
	"slices"

	"helm-tweak/model"
)

// unmatched is the index of an item that the other list lacks.
const unmatched = -1

// list merges item by item, so that what the other side added or removed stays so.
func (m *merge) list(at place) {
	items := func(doc *model.Document, p model.Path) []any {
		list, _ := versionAt(doc, p).value.([]any)
		return list
	}
	base, mine, theirs := items(m.base, at.base), items(m.mine, at.mine), items(m.theirs, at.theirs)
	toMine, toTheirs := match(base, mine), match(base, theirs)

	// slots has, for each item of the result, its index in my list.
	slots, placed := slices.Repeat([]int{unmatched}, len(theirs)), make([]bool, len(mine))
	var removed []int
	for i := range base {
		switch y, t := toMine[i], toTheirs[i]; {
		case y != unmatched && t != unmatched:
			slots[t], placed[y] = y, true
			m.value(place{at.base.Item(i), at.mine.Item(y), at.theirs.Item(t)})
		case y != unmatched && model.Equal(base[i], mine[y]):
			placed[y] = true // they removed it
		case y != unmatched:
			m.contested = append(m.contested, at.theirs)
		case t != unmatched:
			removed = append(removed, t)
			if !model.Equal(base[i], theirs[t]) {
				m.contested = append(m.contested, at.theirs.Item(t))
			}
		}
	}
	// Both sides may have added the same item, or one of the same name.
	for t, item := range theirs {
		for y := 0; y < len(mine) && slots[t] == unmatched && !slices.Contains(toTheirs, t); y++ {
			if !placed[y] && (model.Equal(item, mine[y]) || nameOf(item) != "" && nameOf(item) == nameOf(mine[y])) {
				slots[t], placed[y] = y, true
				m.value(place{at.base.Item(len(base)), at.mine.Item(y), at.theirs.Item(t)})
			}
		}
	}
	slices.Sort(removed)
	for _, t := range slices.Backward(removed) {
		m.apply(model.Delete(at.theirs.Item(t)))
		slots = slices.Delete(slots, t, t+1)
	}
	if !slices.IsSorted(slices.DeleteFunc(toMine, func(y int) bool { return y == unmatched })) {
		m.reorder(at.theirs, slots)
	}
	for y, item := range mine {
		if placed[y] {
			continue
		}
		// It goes before the first of my later items, and so after what they appended.
		t := slices.IndexFunc(slots, func(other int) bool { return other > y })
		if t < 0 {
			t = len(slots)
		}
		m.apply(model.Insert(at.theirs.Item(t), item).Verbatim(m.mine, at.mine.Item(y)))
		slots = slices.Insert(slots, t, y)
	}
}

// reorder puts my items into my order.
func (m *merge) reorder(list model.Path, slots []int) {
	for from := range slots {
		y := slots[from]
		if to := slices.IndexFunc(slots[:from], func(other int) bool { return other > y }); to >= 0 && y != unmatched {
			m.apply(model.Move(list.Item(from), to))
			copy(slots[to+1:], slots[to:from])
			slots[to] = y
		}
	}
}

// match returns for each old item the index of the one that it has become: an
// equal one, else the most alike, else the one in its place.
func match(old, now []any) []int {
	to, taken := slices.Repeat([]int{unmatched}, len(old)), make([]bool, len(now))
	equal := map[string][]int{}
	for j, item := range now {
		text := model.FormatJSON(item, "")
		equal[text] = append(equal[text], j)
	}
	for i, item := range old {
		if text := model.FormatJSON(item, ""); len(equal[text]) > 0 {
			to[i], equal[text] = equal[text][0], equal[text][1:]
			taken[to[i]] = true
		}
	}
	type pair struct{ i, j, likeness int }
	var pairs []pair
	for i := range old {
		for j := 0; j < len(now) && to[i] == unmatched; j++ {
			if !taken[j] {
				pairs = append(pairs, pair{i, j, likeness(old[i], now[j])})
			}
		}
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return b.likeness - a.likeness })
	for _, p := range pairs {
		// An item that was changed past recognition has kept its place.
		if to[p.i] == unmatched && !taken[p.j] && (p.likeness > 0 || p.likeness == 0 && p.i == p.j) {
			to[p.i], taken[p.j] = p.j, true
		}
	}
	return to
}

// likeness counts the values that two items have in common. It is negative for items of different names.
func likeness(a, b any) (n int) {
	if nameOf(a) != nameOf(b) {
		return -1
	}
	for key, v := range model.Walk(a) {
		if other, ok := model.Lookup(b, key); ok && model.IsLeaf(v) && model.Equal(v, other) {
			n++
		}
	}
	return n
}

// nameOf returns what tells an item from the others, in Kubernetes and helmfile alike, or "".
func nameOf(item any) string {
	name, _ := model.Lookup(item, model.Keys("name"))
	text, _ := name.(string)
	return text
}
