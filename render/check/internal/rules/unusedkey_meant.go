package rules

import (
	"slices"
	"strings"
	"sync"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/internal/spelling"
)

// A vocabulary is the keys that a chart knows.
type vocabulary struct {
	reach     *render.Reach
	mentioned map[string]bool     // the paths that its templates name
	known     func() []model.Path // those, its defaults and its conditions, outside lists
}

// vocabularyOf reuses the last vocabulary while the reach analysis stays the same.
func (m *Cache) vocabularyOf(in *probe.Inputs) vocabulary {
	reach := in.Chart.Reach(in.User)
	if reach != m.vocabulary.reach {
		m.vocabulary = newVocabulary(in.Chart, reach)
	}
	return m.vocabulary
}

func newVocabulary(chart *probe.ChartIndex, reach *render.Reach) vocabulary {
	keys := reach.Mentioned()
	v := vocabulary{reach: reach, mentioned: map[string]bool{}}
	for _, key := range keys {
		v.mentioned[key.String()] = true
	}
	v.known = sync.OnceValue(func() []model.Path {
		for _, n := range chart.DefaultNodes() {
			keys = append(keys, n.Key)
		}
		for _, sub := range chart.Subcharts() {
			keys = append(keys, sub.Conditions...)
		}
		return slices.DeleteFunc(keys, model.Path.InList)
	})
	return v
}

// meant returns the key that an unknown one was probably meant to be, and
// whether that is the only reading. The surest readings come first.
func (v vocabulary) meant(in *probe.Inputs, n probe.Node) (model.Path, bool) {
	parent, name := n.Key.Parent(), n.Key.Last().Key()
	known := slices.DeleteFunc(slices.Clone(v.known()), func(key model.Path) bool { return key.HasPrefix(n.Key) })
	if dotted := parent.Join(model.Keys(strings.Split(name, ".")...)...); slices.ContainsFunc(known, dotted.Equal) {
		return dotted, true
	}
	siblings := namesUnder(in, parent, known)
	near, isNear := spelling.Closest(name, siblings)
	if isNear && spelling.Same(name, near) {
		return parent.Child(near), true
	}
	if inside := underEmptyKey(in, n.Key); inside != nil && v.reach.CanRead(inside) {
		return inside, false
	}
	for _, sub := range in.Chart.Subcharts() {
		if sub.Prefix.Parent().Equal(parent) && sub.Name == name {
			return sub.Prefix, false // it goes by an alias
		}
		isSwitch := model.TypeOf(n.Value) == model.TypeBoolean && slices.Contains(switchNames, name)
		if sub.Prefix.Equal(parent) && isSwitch && len(sub.Conditions) > 0 {
			return sub.Conditions[0], near == sub.Conditions[0].Last().Key()
		}
	}
	if isNear {
		_, another := spelling.Closest(name, slices.DeleteFunc(siblings, func(s string) bool { return s == near }))
		return parent.Child(near), !another && probe.SameType(n.Value, in.Default(parent.Child(near)))
	}
	if holdsOnly(n.Value, siblings) {
		return append(model.Path{}, parent...), false // a level too many, as for a parent chart
	}
	if moved := elsewhere(in, n, known); moved != nil {
		return moved, false
	}
	return similarSibling(in, n, siblings, known), false
}

// namesUnder returns the names that the schema and the known keys have in a map, sorted.
func namesUnder(in *probe.Inputs, parent model.Path, known []model.Path) []string {
	names := slices.Clone(in.Chart.Schema(parent).Keys)
	for _, key := range known {
		if len(key) > len(parent) && key.HasPrefix(parent) {
			names = append(names, key[len(parent)].Key())
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// holdsOnly reports whether a value is a map of some of the names, and more than a switch.
func holdsOnly(value any, names []string) bool {
	entries, _ := value.(model.Values)
	for name := range entries {
		if !slices.Contains(names, name) {
			return false
		}
	}
	return len(entries) > 1 || len(entries) == 1 && entries[sectionSwitch] == nil
}

// similarSibling returns the shortest unset sibling that has a name like the key's and would take its value, or nil.
func similarSibling(in *probe.Inputs, n probe.Node, siblings []string, known []model.Path) (best model.Path) {
	for _, name := range siblings {
		key := n.Key.Parent().Child(name)
		if !spelling.Akin(n.Key.Last().Key(), name) || in.Sets(key) || best != nil && len(name) >= len(best.Last().Key()) {
			continue
		}
		// Any map or text would fit most keys, so a name is not enough for those.
		initial := in.Default(key)
		isNumber := model.TypeOf(n.Value) == model.TypeNumber && model.TypeOf(initial) == model.TypeNumber
		if isNumber || holdsOnly(n.Value, namesUnder(in, key, known)) {
			best = key
		}
	}
	return best
}

// elsewhere returns the one known key that is the given one with levels added or left out.
func elsewhere(in *probe.Inputs, n probe.Node, known []model.Path) (best model.Path) {
	bestDistance, ties := 3, 0
	for _, key := range known {
		if key.Last() != n.Key.Last() || !probe.SameType(n.Value, in.Default(key)) {
			continue
		}
		short, long := key, n.Key
		if len(short) > len(long) {
			short, long = long, short
		}
		rest := short
		for _, step := range long {
			if len(rest) > 0 && rest[0] == step {
				rest = rest[1:]
			}
		}
		switch distance := len(long) - len(short); {
		case len(rest) > 0 || key.Equal(best):
		case distance < bestDistance:
			best, bestDistance, ties = key, distance, 0
		case distance == bestDistance:
			ties++
		}
	}
	if ties > 2 {
		return nil
	}
	return best
}
