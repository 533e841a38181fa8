package mode

import (
	"slices"

	"helm-tweak/keymap"
	"helm-tweak/model"
	"helm-tweak/render/shape"
	"helm-tweak/ui/internal/tui/pane/field"
	"helm-tweak/ui/internal/tui/pane/tree"
)

// This file leads from a key that is new to the field in which something can be typed.

// A place is where a value goes.
type place struct {
	path model.Path
	// item is the list item to insert, which path is or lies in; nil for a key that is set.
	item model.Path
	// floor is the length of the highest key whose required fields are asked for afterwards.
	floor int
	// isBlank says that the editor has chosen the key, and skipped holds the blanks that the user has passed over.
	isBlank bool
	skipped []model.Path
	// afterColon says that the key was typed on the same line, so that a further colon is text.
	afterColon bool
	// back, if set, opens the field that led here again.
	back Then
}

// shape returns a key's shape as it is once the place's item has been inserted.
func (p place) shape(e Editor, key model.Path) shape.Shape {
	values := e.Now().Basis()
	if p.item != nil {
		values = model.With(values, p.item, nil)
	}
	return e.Shapes().At(values, key)
}

func (p place) at(key model.Path) place {
	if !key.HasPrefix(p.item) {
		p.item = nil
	}
	p.path, p.floor, p.isBlank, p.afterColon = key, min(p.floor, len(key)), false, false
	return p
}

// Add starts a new key or item under the key at path, or beside it.
func Add(e Editor, path model.Path, beside bool) Effect {
	start := func() Effect {
		s := place{}.shape(e, path)
		list, _ := s.Value.([]any)
		// A null may stand for an empty map, unless something says otherwise.
		isMap := s.Type() == "object" || model.TypeOf(s.Value) == model.TypeMap || s.Value == nil && s.Type() == ""
		isScalar := s.Value != nil && s.Value != "" && model.TypeOf(s.Value) != model.TypeMap && model.TypeOf(s.Value) != model.TypeList
		switch beside := beside || isScalar; {
		case (s.Type() == "array" && model.IsLeaf(s.Value) || len(list) > 0) && !beside:
			return addItem(e, path.Item(len(list)))
		case isMap && !beside:
			return askKey(e, place{path: path, floor: len(path)})
		case path.Last().IsIndex():
			return addItem(e, path.Parent().Item(path.Last().Index()+1))
		}
		return askKey(e, place{path: path.Parent(), floor: len(path.Parent())})
	}
	if value, _ := model.Lookup(e.Now().Basis(), path); value != nil || beside {
		return start()
	}
	return learned(path, start)
}

// learned does something once a key's shape is known. Later keys wait behind it.
func learned(key model.Path, then Then) Effect { return holding(Learn{Key: key, Then: then}) }

func holding(l Learn) Effect {
	known, then := false, l.Then
	l.Then = func() Effect {
		known = true
		return then()
	}
	return All{Hold{Ready: func() bool { return known }}, l}
}

func addItem(e Editor, item model.Path) Effect {
	return enter(e, place{path: item, item: item, floor: len(item)})
}

// Create starts the value of a key that has none.
func Create(e Editor, key model.Path) Effect {
	floor := len(key)
	for floor > 1 && !(place{}).shape(e, key[:floor-1]).Set {
		floor--
	}
	return enter(e, place{path: key, floor: floor})
}

// enter opens the field that a new value starts with. For a map that is its
// first required field, or else the list of its keys.
func enter(e Editor, at place) Effect {
	return learned(at.path, func() Effect {
		s := at.shape(e, at.path)
		list, _ := s.Value.([]any)
		switch missing := at.blanks(s); {
		case !leadsInside(s):
			return askValue(e, at)
		case s.Type() == "array" && !s.TakesScalar(), len(list) > 0:
			return enter(e, at.nextItem(s))
		case model.IsLeaf(s.Value) && len(missing) > 0:
			return enter(e, at.blank(missing[0]))
		}
		return askKey(e, at)
	})
}

// leadsInside reports whether entering a key goes to its keys or items, and not to a field for its value.
func leadsInside(s shape.Shape) bool {
	return s.HoldsOnlyKeys() || !model.IsLeaf(s.Value) || s.Type() == "array" && !s.TakesScalar()
}

// nextItem returns the place of a new last item in the list that has shape s.
func (p place) nextItem(s shape.Shape) place {
	list, _ := s.Value.([]any)
	p = p.at(p.path.Item(len(list)))
	if len(list) > 0 {
		p.item, p.floor = p.path, len(p.path)
	}
	return p
}

func (p place) goBack() Effect {
	if p.back == nil {
		return nil
	}
	return p.back
}

func (p place) blank(key model.Path) place {
	p = p.at(key)
	p.isBlank = true
	return p
}

// blanks lists the keys that a new map is still to be asked for.
func (p place) blanks(s shape.Shape) (keys []model.Path) {
	for _, name := range s.Blanks() {
		if key := s.Key.Child(name); !slices.ContainsFunc(p.skipped, key.Equal) {
			keys = append(keys, key)
		}
	}
	return keys
}

// onward asks for the next blank around a place that was just filled or passed over.
func onward(e Editor, done place) Effect {
	for n := len(done.path) - 1; n >= max(done.floor, 1); n-- {
		if missing := done.blanks(done.shape(e, done.path[:n])); len(missing) > 0 {
			done.back = nil
			return enter(e, done.blank(missing[0]))
		}
	}
	return nil
}

// skeleton lists every blank that will be asked for after a place's own, each after the maps around it.
func skeleton(e Editor, at place) (rows []tree.Blank) {
	const deepest = 8 // a schema may require itself
	var add func(key model.Path)
	add = func(key model.Path) {
		s := at.shape(e, key)
		if s.Type() == "array" && s.HoldsOnlyKeys() {
			s = at.shape(e, key.Item(0))
		}
		rows = append(rows, tree.Blank{Key: key, Takes: s.Summary()})
		for _, inner := range at.blanks(s) {
			if len(inner) < len(at.path)+deepest && s.HoldsOnlyKeys() {
				add(inner)
			}
		}
	}
	for n := len(at.path) - 1; n >= max(at.floor, 1); n-- {
		for _, key := range at.blanks(at.shape(e, at.path[:n])) {
			if !at.path.HasPrefix(key) {
				add(key)
			}
		}
	}
	return rows
}

// askValue opens an empty field. A scalar or a list that is typed for a key that exists replaces its value.
func askValue(e Editor, at place) Effect {
	f := newValueField(e, at.path)
	f.place, f.isNew, f.initial, f.reading, f.own, f.next = at, true, "", asTyped, nil, skeleton(e, at)
	return All{at.show(), f.open(e, "")}
}

// show puts the cursor on the place, or on the nearest row above it.
func (p place) show() Effect {
	if p.item != nil {
		return Select{p.item.Parent()}
	}
	return Select{p.path}
}

// valueAt opens the field for a key that the user has ended with a colon, and types the rest there.
func valueAt(e Editor, at place, rest string) Effect {
	at.afterColon = !at.path.Last().IsIndex()
	return learned(at.path, func() Effect { return All{askValue(e, at), Type{rest}} })
}

func askKey(e Editor, in place) Effect { return (&keyField{parent: in}).open(e, "") }

// Rename asks for a key's new name, which may be a path.
func Rename(e Editor, path model.Path) Effect {
	if path.Last().IsIndex() {
		return Say("a list item has no name; %s and %s move it", e.Keys().Key(keymap.MoveUp), e.Keys().Key(keymap.MoveDown))
	}
	old := path.Last().Key()
	if !field.FitsLine(old) {
		old = ""
	}
	f := &keyField{parent: place{path: path.Parent()}}
	f.rename = func(to model.Path) Effect {
		if to.Equal(path.Parent()) {
			return Say("type a key first")
		}
		edits, err := e.Now().Stack().Relocate(path, to)
		if err != nil {
			return refusal(e, err)
		}
		c, err := change(e, to, edits...)
		if err != nil {
			return refusal(e, err)
		}
		return All{Close{}, c}
	}
	return f.open(e, old)
}
