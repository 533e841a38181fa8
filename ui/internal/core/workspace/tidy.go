package workspace

import (
	"fmt"
	"maps"
	"slices"

	"helm-tweak/model"
)

// A TidyStep is one thing that Tidy has done: it moved a key into a file, or dropped it from a layer.
type TidyStep struct {
	Key  model.Path
	Into string
	From model.Layer
}

func (t TidyStep) String() string {
	if t.Into != "" {
		return fmt.Sprintf("moved %s into %s", t.Key, t.Into)
	}
	return fmt.Sprintf("dropped %s from %s", t.Key, t.From)
}

// Tidy moves what every member repeats into their base, and drops the overrides
// that equal what lies beneath them. No member's values change. It takes only
// the steps that allowed accepts, given their key and the files that they write.
func (g Group) Tidy(allowed func(key model.Path, files []string) bool) (Group, []TidyStep) {
	var done []TidyStep
	take := func(next Group, step TidyStep) {
		if allowed(step.Key, next.Files().Differing(g.Files())) {
			g, done = next, append(done, step)
		}
	}
	for _, row := range g.Rows() {
		if !row.Repeated || len(g) < 2 {
			continue
		}
		if next, err := g.Hoist(row.Key); err == nil {
			take(next, TidyStep{Key: row.Key, Into: next.Base().Name()})
		}
	}
	for member := range g {
		for _, l := range slices.Backward(g[member].Layers) {
			for _, key := range units(l.Values(), nil) {
				if next, ok := g.drop(member, l.ID(), key); ok {
					take(next, TidyStep{Key: key, From: l})
				}
			}
		}
	}
	return g, done
}

// Units lists the keys at and below one that can be overridden by themselves, given its value.
func Units(key model.Path, value any) []model.Path {
	if inner, _ := value.(model.Values); len(inner) > 0 {
		return units(inner, key)
	}
	return []model.Path{key}
}

func units(tree model.Values, at model.Path) (keys []model.Path) {
	for _, name := range slices.Sorted(maps.Keys(tree)) {
		keys = append(keys, Units(at.Child(name), tree[name])...)
	}
	return keys
}

// drop takes a key out of one of a member's layers, if that changes nothing.
func (g Group) drop(member int, layer model.LayerID, key model.Path) (Group, bool) {
	s := g[member]
	i := slices.IndexFunc(s.Layers, func(l model.Layer) bool { return l.ID() == layer && l.Writable() && l.Sets(key) })
	// The chart's own values.yaml is the defaults, even where a release lists it.
	if i < 0 || !g.holdsAll(s.Reach(i)) || s.defaults != nil && s.defaults.Name() == s.Layers[i].Document.Name() {
		return g, false
	}
	doc := s.Layers[i].Document
	weaker, _ := s.Layers[:i].Merge() // part of a merge that succeeded
	beneath, has := model.Lookup(model.Merge(s.Defaults(), weaker), key)
	written := func(l model.Layer) bool {
		return l.Document != nil && l.Document != doc && model.Equal(valueOf(l.Values(), key), valueOf(doc.Values(), key))
	}
	if !has || !model.Equal(beneath, valueOf(doc.Values(), key)) && !slices.ContainsFunc(s.Layers[:i], written) || doc.IsShared(key) || doc.IsComputed(key) {
		return g, false
	}
	// A map that is left empty goes too.
	for len(key) > 1 && len(valueOf(doc.Values(), key.Parent()).(model.Values)) == 1 {
		key = key.Parent()
	}
	next, err := g.write(doc, model.Delete(key))
	if err != nil || !slices.EqualFunc(g, next, SameValues) {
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
			for _, unit := range Units(key, valueOf(l.Values(), key)) {
				tidier, ok := next.drop(member, l.ID(), unit)
				next, dropped = tidier, dropped || ok
			}
		}
	}
	switch {
	case !slices.EqualFunc(g, next, SameValues):
		return nil, fmt.Errorf("%s would have another value in the base", key)
	case !dropped:
		return nil, fmt.Errorf("no environment has an override of %s that the base can replace", key)
	}
	return next, nil
}
