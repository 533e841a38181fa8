package ui

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"helm-tweak/keymap"
	"helm-tweak/model"
	"helm-tweak/ui/internal/pane/field"
	"helm-tweak/ui/internal/pane/tree"
)

// add starts a new key or item under the cursor, or beside it.
func (e *editor) add(beside bool) {
	path, value := e.tree.Path(), e.tree.Value()
	types := e.ws.Now().Schema(path).Types
	list, isList := value.([]any)
	// A null may stand for an empty map or list, unless the schema says otherwise.
	isList = isList || value == nil && slices.Contains(types, "array")
	isMap := model.TypeOf(value) == model.TypeMap || value == nil && (len(types) == 0 || slices.Contains(types, "object"))
	var at place
	switch {
	case isList && !beside:
		at.item = path.Item(len(list))
	case isMap && !beside:
		at.path = path
	case path.Last().IsIndex():
		at.item = path.Parent().Item(path.Last().Index() + 1)
	default:
		at.path = path.Parent()
	}
	if at.item == nil {
		e.askKey(at)
		return
	}
	at.path = at.item
	e.askValue(at)
}

func (e *editor) askValue(at place) {
	f := e.newValueField(at.path)
	if f.place = at; at.item != nil {
		f.isNew, f.initial, f.reading = true, "", asTyped
	}
	if f.isNew {
		f.open("")
		return
	}
	// The key exists. What is typed replaces its value, as it would in a new key.
	e.tree.Select(at.path)
	if model.IsLeaf(e.tree.Value()) {
		f.isNew, f.reading = true, asTyped
		f.initial = ""
		f.open("")
		return
	}
	e.mode = nil
	e.tree.Unfold()
	e.say("%s exists; %s adds inside it", at.path, e.keys.Key(keymap.Add))
}

// A keyField is the mode in which a key is typed. The text is one literal key.
type keyField struct {
	*editor
	parent model.Path
	line   *field.Line
	accept func(name string)
}

func (e *editor) askKey(in place) {
	e.mode = &keyField{editor: e, parent: in.path, line: field.NewLine("", e.ws.Now().KeyChoices(in.path)...), accept: func(name string) {
		e.askValue(place{in.path.Child(name), in.item})
	}}
}

func (e *editor) rename(path model.Path) {
	if path.Last().IsIndex() {
		e.say("a list item has no name; %s and %s move it", e.keys.Key(keymap.MoveUp), e.keys.Key(keymap.MoveDown))
		return
	}
	old := path.Last().Key()
	if !field.FitsLine(old) {
		old = ""
	}
	e.mode = &keyField{editor: e, parent: path.Parent(), line: field.NewLine(old, e.ws.Now().KeyChoices(path.Parent())...), accept: func(name string) {
		if name == path.Last().Key() || e.commit(path.Parent().Child(name), model.Rename(path, name)) {
			e.mode = nil
		}
	}}
}

func (f *keyField) key(msg tea.KeyMsg) {
	switch a := f.fieldAction(msg); {
	case a == keymap.Cancel:
		f.mode = nil
		f.submit()
	case a == keymap.Confirm && f.line.Text() == "":
		f.say("type a key first")
	case a == keymap.Confirm:
		f.accept(f.line.Text())
	case msg.Paste && !field.FitsLine(pasted(msg)):
		if f.paste(f.parent, pasted(msg)) {
			f.mode = nil
		}
	default:
		f.line.Key(a, msg)
	}
}

func (f *keyField) input() *tree.Input {
	return &tree.Input{Path: f.parent, NewKey: true, Draw: func(width int) (string, []string) {
		const label = "  key"
		return f.line.View(f.theme, width-len(label)) + f.theme.Dim.Apply(label), f.line.Suggestions(f.theme, 6)
	}}
}

func (f *keyField) hints() []hint {
	return []hint{{keymap.Confirm, ""}, {keymap.Cancel, ""}, {keymap.Complete, ""}, {keymap.Clear, ""}}
}
