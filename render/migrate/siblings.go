package migrate

import (
	"slices"

	"helm-tweak/model"
)

// An analogy is a key that an override would have if it went as another did.
type analogy struct {
	to     model.Path
	by     *override
	shared int // how much of its old key that override shares
}

// analogiesFor applies the moves that are proven to another key, the nearest first.
func (g *candidateFinder) analogiesFor(key model.Path) []analogy {
	const most = 4
	var analogies []analogy
	add := func(to model.Path, by *override, shared int) {
		if !to.Equal(key) && !slices.ContainsFunc(analogies, func(w analogy) bool { return w.to.Equal(to) }) {
			analogies = append(analogies, analogy{to, by, shared})
		}
	}
	for _, o := range g.moved {
		from, to := o.key, o.home[0].key
		// Both may be in a map that was renamed, whatever became of the key in it.
		if len(from) > 1 && len(to) > 1 && key.HasPrefix(from.Parent()) {
			add(to.Parent().Join(key[len(from)-1:]...), o, len(from)-1)
		}
		for len(from) > 1 && len(to) > 0 && from.Last() == to.Last() {
			from, to = from.Parent(), to.Parent()
			if key.HasPrefix(from) {
				add(to.Join(key[len(from):]...), o, len(from))
			}
		}
		// Or in two entries of one map, which changed in the same way.
		for i, step := range from.Parent() {
			j := slices.Index(to, step)
			if j >= 0 && i < len(key) && key.HasPrefix(slices.Concat(from[:i], key[i:i+1], from[i+1:])) {
				add(slices.Concat(to[:j], key[i:i+1], to[j+1:], key[len(from):]), o, i)
			}
		}
	}
	slices.SortStableFunc(analogies, func(a, b analogy) int { return b.shared - a.shared })
	return analogies[:min(len(analogies), most)]
}
