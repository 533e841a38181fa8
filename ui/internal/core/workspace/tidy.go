package workspace

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"helm-tweak/model"
)

// A TidyStep is one thing that Tidy has done: it moved a key into a file, or dropped it from a layer. Without a key, it is about the chart's version.
type TidyStep struct {
	Key  model.Path
	Into string
	From model.Layer
}

func (t TidyStep) String() string {
	if t.Key == nil {
		return "moved the chart's version into the base"
	}
	if t.Into != "" {
		return fmt.Sprintf("moved %s into %s", t.Key, t.Into)
	}
	return fmt.Sprintf("dropped %s from %s", t.Key, t.From)
}

// Tidy moves what every member repeats into their base, and drops the overrides
// that equal what lies beneath them or that every member hides. No member's values change.
// It takes only the steps that allowed accepts, given their key and the files that they write.
func (g Group) Tidy(allowed func(key model.Path, files []string) bool) (Group, []TidyStep) {
	var done []TidyStep
	// Many keys are tried at once, since each try evaluates the releases again.
	each := func(keys []model.Path, step TidyStep, try func(Group, ...model.Path) (Group, error)) {
		inHalves(keys, func(keys []model.Path) bool {
			next, err := try(g, keys...)
			if err != nil {
				return false
			}
			written := next.Files().Differing(g.Files())
			if slices.ContainsFunc(keys, func(key model.Path) bool { return !allowed(key, written) }) {
				return false
			}
			for _, step.Key = range keys {
				done = append(done, step)
			}
			g = next
			return true
		})
	}
	if len(g) > 1 {
		each([]model.Path{nil}, TidyStep{}, func(g Group, _ ...model.Path) (Group, error) { return g.HoistVersion() })
		for i, l := range g[0].Layers {
			if len(g[0].Reach(i)) > 0 && g.holdsAll(g[0].Reach(i)) && l.Writable() && !l.IsDefaults() {
				hidden := g.hiddenIn(l)
				each(hidden, TidyStep{From: l}, Group.dropHidden)
				if base := g.Base(); base != nil {
					heirs := g.heirsOf(l, hidden)
					each(heirs.keys, TidyStep{Into: base.Name()}, heirs.restore)
				}
			}
		}
	}
	dropNeedless := func() {
		for member := range g {
			for _, l := range slices.Backward(g[member].Layers) {
				each(g.needless(member, l.ID(), units(l.Values(), nil)), TidyStep{From: l}, func(g Group, keys ...model.Path) (Group, error) { return g.drop(member, l.ID(), keys) })
			}
		}
	}
	dropNeedless()
	if base := g.Base(); base != nil {
		var repeated []model.Path
		for _, row := range g.Rows() {
			if row.Repeated || g.spellAlike(row.Key) {
				repeated = append(repeated, row.Key)
			}
		}
		each(repeated, TidyStep{Into: base.Name()}, Group.Hoist)
		dropNeedless()
	}
	return g, done
}

var errChanges = errors.New("an environment would have other values")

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

// needless returns those of some keys that one of a member's layers only repeats.
func (g Group) needless(member int, layer model.LayerID, keys []model.Path) []model.Path {
	s := g[member]
	i := slices.IndexFunc(s.Layers, func(l model.Layer) bool { return l.ID() == layer && l.Writable() })
	// The chart's own values.yaml is the defaults, even where a release lists it.
	if i < 0 || !g.holdsAll(s.Reach(i)) || s.defaults != nil && s.defaults.Name() == s.Layers[i].Document.Name() {
		return nil
	}
	doc := s.Layers[i].Document
	weaker, _ := s.Layers[:i].Merge() // part of a merge that succeeded
	below := model.Merge(s.Defaults(), weaker)
	return slices.DeleteFunc(slices.Clone(keys), func(key model.Path) bool {
		own, set := model.Lookup(doc.Values(), key)
		beneath, has := model.Lookup(below, key)
		written := func(l model.Layer) bool {
			return l.Document != nil && l.Document != doc && model.Equal(valueOf(l.Values(), key), own)
		}
		return !set || !has || !model.Equal(beneath, own) && !slices.ContainsFunc(s.Layers[:i], written) || doc.IsShared(key) || doc.IsComputed(key)
	})
}

// drop takes keys out of one of a member's layers, if that changes nothing.
func (g Group) drop(member int, layer model.LayerID, keys []model.Path) (Group, error) {
	doc := g[member].documentOf(layer)
	if doc == nil {
		return nil, errChanges
	}
	var edits []model.Edit
	for _, key := range highest(doc.Values(), keys) {
		edits = append(edits, removal(doc, key, g[member].Layers))
	}
	doc, err := doc.Apply(edits...)
	if err != nil {
		return nil, err
	}
	next, err := g.write(doc)
	if err == nil && !slices.EqualFunc(g, next, SameValues) {
		return nil, errChanges
	}
	return next, err
}

// removal takes a key out of a layer. The comment above it goes too if another layer has it, and otherwise stays.
func removal(doc *model.Document, key model.Path, layers model.Layers) model.Edit {
	first, _, _ := strings.Cut(doc.Remark(key).Above, "\n")
	if slices.ContainsFunc(layers, func(l model.Layer) bool {
		return l.Document != nil && l.Document.Name() != doc.Name() && bytes.Contains(l.Document.Bytes(), []byte(first))
	}) {
		return model.Take(key)
	}
	return model.Delete(key)
}

// highest returns what must go from a tree for some keys to go, and leave no map empty.
func highest(tree model.Values, keys []model.Path) []model.Path {
	rest := tree
	for _, key := range keys {
		if _, set := model.Lookup(rest, key); set {
			rest = model.Without(rest, model.SoleHolder(rest, key))
		}
	}
	return model.Differences(tree, rest)
}

func valueOf(tree model.Values, key model.Path) any {
	v, _ := model.Lookup(tree, key)
	return v
}

// spellAlike reports whether each member writes one text at a key in a layer of its own, whatever its variables make of that.
func (g Group) spellAlike(key model.Path) bool {
	spelt := func(s *Snapshot) any {
		for i, l := range slices.Backward(s.Layers) {
			if l.Document != nil && l.Sets(key) && len(s.Reach(i)) == 0 && !l.Computes(key) && model.TypeOf(valueOf(l.Values(), key)) != model.TypeMap {
				return valueOf(l.Values(), key)
			}
		}
		return nil
	}
	first := spelt(g[0])
	return first != nil && !slices.ContainsFunc(g, func(s *Snapshot) bool { return !model.Equal(spelt(s), first) })
}

// Hoist moves values that the members have in common into their base.
func (g Group) Hoist(keys ...model.Path) (Group, error) {
	var edits []model.Edit
	for _, key := range keys {
		want, has := model.Lookup(g[0].Effective(), key)
		for _, s := range g {
			if v, ok := model.Lookup(s.Effective(), key); !ok || !has || !model.Equal(v, want) && !g.spellAlike(key) {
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
		edits = append(edits, edit)
	}
	next, err := g.editBase(edits...)
	if err != nil {
		return nil, err
	}
	var dropped []model.Path
	for member := range next {
		for i, l := range slices.Backward(next[member].Layers) {
			var own []model.Path
			for _, key := range keys {
				if i < len(next[member].Layers) && len(next[member].Reach(i)) == 0 && l.Sets(key) {
					own = append(own, Units(key, valueOf(l.Values(), key))...)
				}
			}
			inHalves(next.needless(member, l.ID(), own), func(keys []model.Path) bool {
				tidier, err := next.drop(member, l.ID(), keys)
				if err == nil {
					next, dropped = tidier, append(dropped, keys...)
				}
				return err == nil
			})
		}
	}
	if !slices.EqualFunc(g, next, SameValues) {
		return nil, fmt.Errorf("%s would have another value in the base", keys[0])
	}
	for _, key := range keys {
		if !slices.ContainsFunc(dropped, key.Overlaps) {
			return nil, fmt.Errorf("no environment has an override of %s that the base can replace", key)
		}
	}
	return next, nil
}
