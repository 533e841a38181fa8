package mode

import (
	"fmt"
	"slices"

	"helm-tweak/keymap"
	"helm-tweak/model"
	"helm-tweak/ui/internal/tui/pane"
	"helm-tweak/ui/internal/tui/pane/dialog"
)

// A Register holds the key that was last copied or cut, as it was written.
type Register struct {
	held model.Edit
	full bool
}

// Copy takes in the key at path.
func (r *Register) Copy(e Editor, path model.Path) Effect {
	edit, exists := e.Now().Stack().AsWritten(path)
	if !exists {
		return Say("%s has no value to copy", path)
	}
	r.held, r.full = edit, true
	return Say("copied %s; %s puts it at the cursor", path, e.Keys().Key(keymap.Put))
}

// Cut is Copy, and takes the user's value away.
func (r *Register) Cut(e Editor, path model.Path) Effect {
	if _, set := e.Now().Layers.Setter(path); !set && !path.Last().IsIndex() {
		return Say("you have not set %s; %s copies its default", path, e.Keys().Key(keymap.CopyTree))
	}
	c, err := change(e, path, model.Take(path))
	if err != nil {
		return refusal(e, err)
	}
	r.Copy(e, path)
	c.Done = fmt.Sprintf("cut %s; %s puts it at the cursor", path, e.Keys().Key(keymap.Put))
	return c
}

// Put adds what the register holds at path: in place of a key of the same name,
// as an item of a list, or under its own name in a map. Where it could as well
// replace the value at path, the user is asked.
func (r *Register) Put(e Editor, path model.Path) Effect {
	if !r.full {
		return Say("nothing is held; %s copies a key and %s cuts it", e.Keys().Key(keymap.CopyTree), e.Keys().Key(keymap.Cut))
	}
	edit, name := r.held, r.held.Path.Last()
	value, _ := model.Lookup(e.Now().Basis(), path)
	list, isList := value.([]any)
	sameType := model.TypeOf(value) == model.TypeOf(edit.Value)
	switch {
	case !name.IsIndex() && (name == path.Last() || sameType && model.IsLeaf(value) && isList):
		edit.Path = path
	case isList:
		edit.Op, edit.Path = model.OpInsert, path.Item(len(list))
	case name.IsIndex() && path.Last().IsIndex():
		edit.Op, edit.Path = model.OpInsert, path.Parent().Item(path.Last().Index()+1)
	case name.IsIndex():
		return Say("a list item is held; put it on a list")
	default:
		return r.putKey(e, path, value)
	}
	return put(e, edit, e.Now().Stack().Merging)
}

func (r *Register) putKey(e Editor, path model.Path, value any) Effect {
	name, own, other := r.held.Path.Last(), r.held, r.held
	own.Path, other.Path = path.Parent().Join(name), path
	isMap, where := model.TypeOf(value) == model.TypeMap, "beside it"
	if isMap || value == nil {
		own.Path, where = path.Join(name), "inside it"
	}
	underOwnName := func() Effect { return put(e, own, e.Now().Stack().Merging) }
	if value != nil && isMap != (model.TypeOf(r.held.Value) == model.TypeMap) || slices.Contains(place{}.shape(e, path).Fields(), name.Key()) {
		return underOwnName()
	}
	return Question("Put "+name.String(), "",
		Choice{"r", fmt.Sprintf("replace the value of %s", path.Last()), func() Effect { return put(e, other, e.Now().Stack().Become) }},
		Choice{"n", fmt.Sprintf("add it %s, as %s", where, own.Path), underOwnName})
}

// put commits an edit. One that sets a key is split up first.
func put(e Editor, edit model.Edit, split func(model.Edit) []model.Edit) Effect {
	edits := []model.Edit{edit}
	if edit.Op == model.OpSet {
		edits = split(edit)
	}
	c, err := change(e, edit.Path, edits...)
	if err != nil {
		return refusal(e, err)
	}
	c.Done, c.Same = fmt.Sprint("put at ", edit.Path), fmt.Sprint(edit.Path, " has that value already")
	return c
}

// MoveToLayer asks for the layer that a key's value should stand in instead.
func MoveToLayer(e Editor, path model.Path) Effect {
	s, key := e.Now(), path.UpToList()
	from, set := s.Stack().Holder(key)
	if !set {
		return Say("you have not set %s", key)
	}
	var layers []int
	for i, l := range s.Layers {
		if i != from && l.Writable() {
			layers = append(layers, i)
		}
	}
	if len(layers) == 0 {
		return Say("there is no other file to move it to; open one more with -f")
	}
	row := func(i int) string { return pane.LayerName(s.Layers[layers[i]]) }
	return Open{&Picker{Title: fmt.Sprintf("Move %s from %s to", key, s.Layers[from]), List: dialog.List{Len: len(layers), Row: row}, Choose: func(i int) Effect {
		if e.Now() != s {
			return Complain("the files changed meanwhile; nothing was moved")
		}
		next, err := s.After(s.Stack().Transfer(key, key, from, layers[i]))
		if err != nil {
			return refusal(e, err)
		}
		done := fmt.Sprintf("moved %s to %s", key, s.Layers[layers[i]])
		if !model.Equal(next.Effective(), s.Effective()) {
			done += ", which changes the effective values"
		}
		return Commit{Next: next, Key: key, Done: done}
	}}}
}
