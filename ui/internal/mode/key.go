package mode

import (
	"fmt"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"helm-tweak/keymap"
	"helm-tweak/model"
	"helm-tweak/ui/internal/pane"
	"helm-tweak/ui/internal/pane/field"
	"helm-tweak/ui/internal/pane/tree"
	"helm-tweak/ui/internal/workspace"
)

// Add starts a new key or item under the key at path, or beside it.
func Add(e Editor, path model.Path, beside bool) Effect {
	value, _ := model.Lookup(e.Now().Basis(), path)
	types := e.Now().Chart.Schema(path).Types
	list, isList := value.([]any)
	// A null may stand for an empty map or list, unless the schema says otherwise.
	isList = isList || value == nil && slices.Contains(types, "array")
	isMap := model.TypeOf(value) == model.TypeMap || value == nil && (len(types) == 0 || slices.Contains(types, "object"))
	switch {
	case isList && !beside:
		return askItem(e, path.Item(len(list)))
	case isMap && !beside:
		return askKey(e, place{path: path})
	case path.Last().IsIndex():
		return askItem(e, path.Parent().Item(path.Last().Index()+1))
	}
	return askKey(e, place{path: path.Parent()})
}

func askItem(e Editor, item model.Path) Effect { return askValue(e, place{item, item}) }

// askValue opens an empty field. What is typed for a key that exists replaces its value.
func askValue(e Editor, at place) Effect {
	value, exists := model.Lookup(e.Now().Basis(), at.path)
	f := newValueField(e, at.path)
	f.place, f.isNew, f.initial, f.reading = at, true, "", asTyped
	switch {
	case at.item != nil || !exists:
		return f.open(e, "")
	case model.IsLeaf(value):
		return All{Select{at.path}, f.open(e, "")}
	}
	return All{Close{}, Select{at.path}, Unfold{}, Say("%s exists; %s adds inside it", at.path, e.Keys().Key(keymap.Add))}
}

// A keyField is the mode in which a key is typed.
type keyField struct {
	parent model.Path
	line   *field.Line
	accept func(key model.Path) Effect

	read     func(text string) []model.Path
	readings []model.Path // of the text, the likeliest first
	reading  int
}

func newKeyField(e Editor, parent model.Path, text string, accept func(model.Path) Effect) Effect {
	f := &keyField{parent: parent, line: field.NewLine(text, workspace.KeyChoices(e.Now(), parent)...), accept: accept}
	f.read = workspace.NameReader(e.Now(), parent)
	f.readings = f.read(text)
	return Open{f}
}

func askKey(e Editor, in place) Effect {
	return newKeyField(e, in.path, "", func(key model.Path) Effect {
		if !key.HasPrefix(in.item) {
			return askValue(e, place{path: key})
		}
		return askValue(e, place{key, in.item})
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
	return newKeyField(e, path.Parent(), old, func(to model.Path) Effect {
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

func (f *keyField) Key(e Editor, msg tea.KeyMsg) Effect {
	a := FieldAction(e, msg)
	switch {
	case a == keymap.Cancel:
		return All{Close{}, Preview{}}
	case a == keymap.Confirm && f.line.Text() == "":
		return Say("type a key first")
	case a == keymap.Confirm:
		return f.accept(f.readings[f.reading])
	case a == keymap.CycleType:
		f.reading = (f.reading + 1) % len(f.readings)
		return nil
	case msg.Paste && !field.FitsLine(Pasted(msg)):
		return Paste(e, f.parent, Pasted(msg))
	}
	changed := f.line.Key(a, msg)
	if changed {
		f.readings, f.reading = f.read(f.line.Text()), 0
	}
	return nil
}

// label says how the text is read.
func (f *keyField) label() string {
	switch key := f.readings[f.reading]; {
	case len(f.readings) == 1:
		return "key"
	case !key.HasPrefix(f.parent):
		return "path from the top"
	case key.Last().Key() == f.line.Text():
		return "one key"
	default:
		return fmt.Sprint("path: ", pane.Steps(key[len(f.parent):]))
	}
}

func (f *keyField) Inset(e Editor, _, _ int) TreeView {
	return TreeView{Input: &tree.Input{Path: f.parent, NewKey: true, Draw: func(width int) (string, []string) {
		return drawLine(e, f.line, f.label(), width)
	}}}
}

func (f *keyField) Subject(Editor) (model.Path, string) { return f.readings[f.reading], "" }

func (f *keyField) Hints() []Hint {
	hints := []Hint{{keymap.Confirm, ""}, {keymap.Cancel, ""}}
	if len(f.readings) > 1 {
		hints = append(hints, Hint{keymap.CycleType, "key or path"})
	}
	return append(hints, Hint{keymap.Complete, ""}, Hint{keymap.Clear, ""})
}
