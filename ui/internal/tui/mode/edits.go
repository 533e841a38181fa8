package mode

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"helm-tweak/keymap"
	"helm-tweak/model"
	"helm-tweak/ui/internal/core/workspace"
	"helm-tweak/ui/internal/tui/pane"
)

// This file has the edits that take one key press.

// change returns the step that makes edits and puts the cursor on key.
func change(e Editor, key model.Path, edits ...model.Edit) (Commit, error) {
	apply := func(s *workspace.Snapshot) (*workspace.Snapshot, error) { return s.Apply(edits...) }
	next, err := apply(e.Now())
	c := Commit{Next: next, Key: key, Again: apply}
	if len(edits) > 0 {
		c.Edit = edits[0]
	}
	return c, err
}

// rewrite returns the step that gives a layer a new text and puts the cursor on key.
func rewrite(e Editor, key model.Path, doc *model.Document) (Commit, error) {
	next, err := e.Now().With(workspace.Change{Document: doc})
	return Commit{Next: next, Key: key}, err
}

// refusal tells why an edit was not made.
func refusal(e Editor, err error) Effect {
	if _, other := errors.AsType[*model.OtherLayerError](err); other {
		return Complain("%v; %s switches to that layer", err, e.Keys().Key(keymap.Layer))
	}
	return Complain("%v", err)
}

func commit(e Editor, key model.Path, edit model.Edit, same string) Effect {
	c, err := change(e, key, edit)
	if err != nil {
		return refusal(e, err)
	}
	c.Same = same
	return c
}

// Toggle flips a boolean, or steps through the choices of a key.
func Toggle(e Editor, path model.Path) Effect {
	step := func() Effect {
		s := place{}.shape(e, path)
		choices := s.Choices()
		if len(choices) == 0 {
			return Say("only a boolean or a choice can be toggled; %s edits this", e.Keys().Key(keymap.Edit))
		}
		i := slices.IndexFunc(choices, func(c any) bool { return model.Equal(c, s.Value) })
		return commit(e, path, model.Set(path, choices[(i+1)%len(choices)]), "")
	}
	value, _ := model.Lookup(e.Now().Basis(), path)
	if on, isBoolean := value.(bool); isBoolean {
		return commit(e, path, model.Set(path, !on), "")
	}
	return learned(path, step)
}

// Drop takes the user's value for a key away, or removes a list item.
func Drop(e Editor, path model.Path) Effect {
	if _, own := e.Now().Layers.Setter(path); !own && !path.Last().IsIndex() {
		return Say("you have not set %s; %s removes the chart's default", path, e.Keys().Key(keymap.Remove))
	}
	return commit(e, path, e.Now().Stack().Reset(path), "")
}

// Remove makes a key absent, whatever its default.
func Remove(e Editor, path model.Path) Effect {
	same := fmt.Sprintf("%s is removed already; %s brings the default back", path, e.Keys().Key(keymap.Drop))
	return commit(e, path, e.Now().Stack().Remove(path), same)
}

// MoveItem moves a list item by some places.
func MoveItem(e Editor, path model.Path, by int) Effect {
	parent, _ := model.Lookup(e.Now().Shown(), path.Parent())
	list, isList := parent.([]any)
	switch to := path.Last().Index() + by; {
	case !isList:
		return Say("only a list item can be moved")
	case to >= 0 && to < len(list):
		return commit(e, path.Parent().Item(to), model.Move(path, to), "")
	}
	return nil
}

// Paste merges a snippet in at a key, and ends the mode unless that fails.
func Paste(e Editor, path model.Path, text string) Effect { return paste(e, path, text, "pasted at") }

func paste(e Editor, path model.Path, text, done string) Effect {
	edits, err := e.Now().Stack().Paste(path, text)
	if err != nil {
		return Complain("cannot paste that: %v", err)
	}
	if len(edits) == 0 {
		return Close{}
	}
	c, err := change(e, edits[0].Path, edits...)
	if err != nil {
		return refusal(e, err)
	}
	c.Done = fmt.Sprintf("%s %s; %s takes it back", done, cmp.Or(path.String(), "the top"), e.Keys().Key(keymap.Undo))
	return All{Close{}, c}
}

// destination returns the layer that an edit of path is written to.
func destination(s *workspace.Snapshot, path model.Path) model.Layer {
	stack, probe := s.Stack(), model.Set(path, "helm-tweak")
	layer := s.Layers[max(stack.Destination(probe), 0)]
	if stack.Place == nil || s.Chosen {
		return layer
	}
	// It may go to a variable or a new patch instead, which only trying shows.
	if tried, err := stack.Apply(probe); err == nil && len(tried.Written) > 0 && layer.Document != nil {
		if name := tried.Written[len(tried.Written)-1].Name(); name != layer.Document.Name() {
			return model.Layer{Name: name}
		}
	}
	return layer
}

// writes names that layer, for a field, if there is another that it could be.
func writes(s *workspace.Snapshot, path model.Path) string {
	if len(s.Layers) < 2 && s.Stack().Place == nil {
		return ""
	}
	return " → " + pane.LayerName(destination(s, path))
}

// sealed returns the refusal to type into an encrypted file, or nil.
func sealed(s *workspace.Snapshot, path model.Path) Effect {
	if l := destination(s, path); l.Encrypted {
		return Complain("%v", &model.EncryptedError{File: l.Document.Name()})
	}
	return nil
}
