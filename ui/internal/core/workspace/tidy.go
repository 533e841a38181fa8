package workspace

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"helm-tweak/model"
)

// Tidy moves what every member repeats into their base, and drops the overrides
// that equal what lies beneath them. No member's effective values change. It
// says what it did.
func (g Group) Tidy() (Group, []string) {
	var done []string
	for _, row := range g.Rows() {
		if !row.Repeated || len(g) < 2 {
			continue
		}
		if next, err := g.Hoist(row.Key); err == nil {
			g, done = next, append(done, fmt.Sprintf("moved %s into %s", row.Key, next.Base().Name()))
		}
	}
	for member := range g {
		for _, l := range slices.Backward(g[member].Layers) {
			for _, key := range units(l.Values(), nil) {
				if next, ok := g.drop(member, l.String(), key); ok {
					g, done = next, append(done, fmt.Sprintf("dropped %s from %s", key, l))
				}
			}
		}
	}
	return g, done
}

// units lists the keys that can be overridden by themselves.
func units(tree model.Values, at model.Path) (keys []model.Path) {
	for _, name := range slices.Sorted(maps.Keys(tree)) {
		if inner, _ := tree[name].(model.Values); len(inner) > 0 {
			keys = append(keys, units(inner, at.Child(name))...)
		} else {
			keys = append(keys, at.Child(name))
		}
	}
	return keys
}

// drop takes a key out of one of a member's layers, if that changes nothing.
func (g Group) drop(member int, layer string, key model.Path) (Group, bool) {
	s := g[member]
	i := slices.IndexFunc(s.Layers, func(l model.Layer) bool { return l.String() == layer && l.Writable() && l.Sets(key) })
	// What a stand-in would put beneath it is not known.
	if i < 0 || !g.holdsAll(s.Reach(i)) || slices.ContainsFunc(s.Layers[:i], func(l model.Layer) bool { return l.IsStandIn() || l.Encrypted }) {
		return g, false
	}
	doc := s.Layers[i].Document
	weaker, _ := s.Layers[:i].Merge() // part of a merge that succeeded
	beneath, has := model.Lookup(model.Merge(s.Defaults(), weaker), key)
	written := func(l model.Layer) bool {
		return l.Document != nil && model.Equal(valueOf(l.Values(), key), valueOf(doc.Values(), key))
	}
	if !has || !model.Equal(beneath, valueOf(doc.Values(), key)) && !slices.ContainsFunc(s.Layers[:i], written) || doc.IsShared(key) {
		return g, false
	}
	// A map that is left empty goes too.
	for len(key) > 1 && len(valueOf(doc.Values(), key.Parent()).(model.Values)) == 1 {
		key = key.Parent()
	}
	next, err := g.write(doc, model.Delete(key))
	if err != nil || !slices.EqualFunc(g, next, sameOutput) {
		return g, false
	}
	return next, true
}

func valueOf(tree model.Values, key model.Path) any {
	v, _ := model.Lookup(tree, key)
	return v
}

// Hoist moves a value that the members have in common into their base.
func (g Group) Hoist(key model.Path) (Group, error) {
	want, has := model.Lookup(g[0].Effective(), key)
	for _, s := range g {
		if v, ok := model.Lookup(s.Effective(), key); !ok || !has || !model.Equal(v, want) {
			return nil, fmt.Errorf("%s is not the same in %s and %s; promote it first", key, g[0].Environment(), s.Environment())
		}
	}
	// It moves as it is written, with its variables and its comments.
	edit := model.Set(key, want)
	for _, l := range g[0].Layers {
		if l.Sets(key) && (l.IsStandIn() || l.Encrypted || strings.HasPrefix(l.Part, "Secret ")) {
			return nil, fmt.Errorf("%s comes from %s, whose values are not copied into other files", key, l)
		}
		if v := valueOf(l.Values(), key); l.Document != nil && l.Sets(key) && (model.TypeOf(v) != model.TypeMap || model.Equal(v, want)) {
			edit = model.Set(key, v).Verbatim(l.Document, key)
		}
	}
	next, err := g.editBase(edit)
	if err != nil {
		return nil, err
	}
	dropped := false
	for member := range next {
		for i, l := range slices.Backward(next[member].Layers) {
			if len(next[member].Reach(i)) > 0 || !l.Sets(key) {
				continue
			}
			for _, unit := range units(model.With(nil, key, valueOf(l.Values(), key)), nil) {
				tidier, ok := next.drop(member, l.String(), unit)
				next, dropped = tidier, dropped || ok
			}
		}
	}
	switch {
	case !slices.EqualFunc(g, next, sameOutput):
		return nil, fmt.Errorf("%s would have another value in the base", key)
	case !dropped:
		return nil, fmt.Errorf("no environment has an override of %s that the base can replace", key)
	}
	return next, nil
}
