package workspace

import (
	"slices"

	"helm-tweak/model"
)

// This file folds an upgrade that every environment has made by itself into their base.

// hiddenIn lists the keys of a shared layer that every member takes away, as each does once it has been upgraded by itself.
func (g Group) hiddenIn(l model.Layer) (keys []model.Path) {
	isSeen := func(key model.Path) bool {
		return slices.ContainsFunc(g, func(s *Snapshot) bool {
			_, isDefault := model.Lookup(s.Defaults(), key)
			value, set := model.Lookup(s.User, key)
			around := valueOf(s.User, key.Parent())
			isReplaced := len(key) > 1 && around != nil && model.TypeOf(around) != model.TypeMap // the base may serve a patch as a map
			return value != nil || isReplaced || set && isDefault || !s.HasChart() && set
		})
	}
	for _, key := range units(l.Values(), nil) {
		if isSeen(key) || valueOf(l.Values(), key) == nil {
			continue
		}
		for len(key) > 1 && !isSeen(key.Parent()) {
			key = key.Parent()
		}
		if len(keys) == 0 || !keys[len(keys)-1].Equal(key) {
			keys = append(keys, key)
		}
	}
	return keys
}

// heirs are the keys under which some environments have what the base had under keys that are gone, while others override that.
type heirs struct {
	keys  []model.Path
	edits map[string]model.Edit
}

func (g Group) heirsOf(base model.Layer, gone []model.Path) heirs {
	var values []any
	for _, key := range gone {
		for _, unit := range Units(key, valueOf(base.Values(), key)) {
			values = append(values, valueOf(base.Values(), unit))
		}
	}
	found := heirs{edits: map[string]model.Edit{}}
	for _, row := range g.Rows() {
		if len(values) == 0 || row.Repeated || g.spellAlike(row.Key) || slices.ContainsFunc(row.Cells, func(c Cell) bool { return !c.Own }) || valueOf(g.Base().Values(), row.Key) != nil {
			continue
		}
		for _, s := range g {
			for _, l := range s.Layers {
				v := valueOf(l.Values(), row.Key)
				if _, known := found.edits[row.Key.String()]; !known && l.Document != nil && v != nil && slices.ContainsFunc(values, func(was any) bool { return model.Equal(was, v) }) {
					found.keys, found.edits[row.Key.String()] = append(found.keys, row.Key), model.Set(row.Key, v).Verbatim(l.Document, row.Key)
				}
			}
		}
	}
	return found
}

// restore gives the base its values again under some of the keys, so that a new environment gets them.
func (h heirs) restore(g Group, keys ...model.Path) (Group, error) {
	var edits []model.Edit
	for _, key := range keys {
		edits = append(edits, h.edits[key.String()])
	}
	next, err := g.editBase(edits...)
	if err == nil && !slices.EqualFunc(g, next, SameValues) {
		return nil, errChanges
	}
	return next, err
}

// dropHidden takes hidden keys out of every layer, with the nulls that hide them.
func (g Group) dropHidden(keys ...model.Path) (Group, error) {
	next := g
	// The members' own layers go first: an operation shows only once no null hides it, and fails once the base lacks its key.
	for _, shared := range []bool{false, true} {
		for member := range g {
			for i, l := range g[member].Layers {
				doc := next[member].documentOf(l.ID())
				if doc == nil || l.IsDefaults() || shared != (len(g[member].Reach(i)) > 0) || !slices.ContainsFunc(keys, func(key model.Path) bool { _, set := model.Lookup(doc.Values(), key); return set }) {
					continue
				}
				doc, err := withoutKeys(doc, keys, next[member].Layers)
				if err == nil {
					next, err = next.write(doc)
				}
				if err != nil {
					return nil, err
				}
			}
			next = next.withoutOperations(member, keys)
		}
	}
	for i, s := range next {
		for _, p := range model.Differences(g[i].User, s.User) {
			isGone := func(key model.Path) bool { return key.Overlaps(p) && valueOf(s.User, key) == nil }
			if !slices.ContainsFunc(keys, isGone) {
				return nil, errChanges
			}
		}
	}
	return next, nil
}

// withoutOperations takes the operations that set some keys out of a member's JSON patches, but leaves no patch empty.
func (g Group) withoutOperations(member int, keys []model.Path) Group {
	for _, l := range g[member].Layers {
		if !isPatchValue(l) || !slices.ContainsFunc(keys, l.Flag.Edit.Path.HasPrefix) {
			continue
		}
		list := l.Entry.Path.UpToList()
		if operations, _ := valueOf(l.Entry.Document.Values(), list).([]any); len(operations) < 2 {
			continue
		}
		doc, err := l.Entry.Document.Apply(model.Delete(l.Entry.Path[:len(list)+1]))
		if err != nil {
			continue
		}
		f, _ := g.Files().WithText(doc.Name(), doc.Bytes()) // it is open
		if next, err := g.On(f); err == nil {
			return next.withoutOperations(member, keys)
		}
	}
	return g
}
