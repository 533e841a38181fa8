package mode

import (
	"slices"

	"helm-tweak/keymap"
	"helm-tweak/model"
	"helm-tweak/render/shape"
	"helm-tweak/ui/internal/tui/pane/field"
)

// This file leads from a key that is new to the field in which something can be typed.

// A place is where a value goes.
type place struct {
	path model.Path
	// item is the list item to insert, which path is or lies in; nil for a key that is set.
	item model.Path
	// floor is the length of the highest key whose required fields are asked for afterwards.
	floor int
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
	p.path, p.floor = key, min(p.floor, len(key))
	return p
}

// Add starts a new key or item under the key at path, or beside it.
func Add(e Editor, path model.Path, beside bool) Effect {
	start := func() Effect {
		s := place{}.shape(e, path)
		list, _ := s.Value.([]any)
		// A null may stand for an empty map, unless something says otherwise.
		isMap := s.Type() == "object" || model.TypeOf(s.Value) == model.TypeMap || s.Value == nil && s.Type() == ""
		switch {
		case s.Type() == "array" && !beside:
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

func addItem(e Editor, item model.Path) Effect { return enter(e, place{item, item, len(item)}) }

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
		switch missing := s.Missing(); {
		case !model.IsLeaf(s.Value):
			return All{Close{}, Select{at.path}, Unfold{}, Say("%s exists; %s adds inside it", at.path, e.Keys().Key(keymap.Add))}
		case s.Type() == "array":
			return enter(e, at.at(at.path.Item(0)))
		case s.Type() != "object":
			return askValue(e, at)
		case len(missing) > 0:
			return enter(e, at.at(at.path.Child(missing[0])))
		}
		return askKey(e, at)
	})
}

// onward asks for the next required field around a value that was just given.
func onward(e Editor, done place) Effect {
	for n := len(done.path) - 1; n >= max(done.floor, 1); n-- {
		if missing := (place{}).shape(e, done.path[:n]).Missing(); len(missing) > 0 {
			return enter(e, place{path: done.path[:n].Child(missing[0]), floor: done.floor})
		}
	}
	return nil
}

// skeleton lists the required fields that will be asked for after a place's own.
func skeleton(e Editor, at place) []string {
	var names []string
	for n := len(at.path) - 1; n >= max(at.floor, 1); n-- {
		names = append(names, slices.DeleteFunc(at.shape(e, at.path[:n]).Missing(), func(name string) bool { return name == at.path[n].Key() })...)
	}
	return names
}

// askValue opens an empty field. What is typed for a key that exists replaces its value.
func askValue(e Editor, at place) Effect {
	f := newValueField(e, at.path)
	f.place, f.isNew, f.initial, f.reading, f.next = at, true, "", asTyped, skeleton(e, at)
	if at.item != nil {
		return f.open(e, "")
	}
	return All{Select{at.path}, f.open(e, "")}
}

func askKey(e Editor, in place) Effect {
	return newKeyField(e, in, "", func(key model.Path) Effect {
		switch {
		case len(key) == 0:
			return Say("type a key first")
		case key.Equal(in.path) && model.IsLeaf(in.shape(e, key).Value): // it is to be typed whole
			return askValue(e, in)
		case key.Equal(in.path):
			return Say("type a key first")
		}
		return enter(e, in.at(key))
	})
}

// Rename asks for a key's new name, which may be a path.
func Rename(e Editor, path model.Path) Effect {
	if path.Last().IsIndex() {
		return Say("a list item has no name; %s and %s move it", e.Keys().Key(keymap.MoveUp), e.Keys().Key(keymap.MoveDown))
	}
	old := path.Last().Key()
	if !field.FitsLine(old) {
		old = ""
	}
	return newKeyField(e, place{path: path.Parent()}, old, func(to model.Path) Effect {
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
	})
}
