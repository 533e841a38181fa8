package mode

import (
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"helm-tweak/keymap"
	"helm-tweak/model"
	"helm-tweak/ui/internal/display"
	"helm-tweak/ui/internal/tui/pane"
	"helm-tweak/ui/internal/tui/pane/field"
	"helm-tweak/ui/internal/tui/pane/tree"
)

// A commentField is the mode in which the comment beside a key is typed.
type commentField struct {
	path model.Path
	line *field.Line
}

// EditComment opens a field with the user's comment on the key at path.
func EditComment(e Editor, path model.Path) Effect {
	remark, doc := e.Now().Remark(path)
	switch {
	case doc == nil:
		return Say("a comment stands beside a key in one of your files, and none of them has %s", path)
	case doc.Encrypted():
		return Complain("%v", &model.EncryptedError{File: doc.Name()})
	case !field.FitsLine(remark.Beside):
		return Say("a field would change this comment; %s opens the whole file", e.Keys().Key(keymap.EditFile))
	}
	f := &commentField{path, field.NewLine(remark.Beside)}
	f.line.Hidden = e.HoldsSecret(path) && remark.Beside != ""
	return Open{f}
}

func (f *commentField) Key(e Editor, msg tea.KeyMsg) Effect {
	switch a := FieldAction(e, msg); {
	case a == keymap.Cancel:
		return Close{}
	case a == keymap.Confirm:
		return f.confirm(e, nil)
	case isSave(e, msg):
		return f.confirm(e, Act{keymap.Save})
	default:
		f.line.Key(a, msg)
		return nil
	}
}

func (f *commentField) confirm(e Editor, then Effect) Effect {
	_, doc := e.Now().Remark(f.path)
	if doc == nil {
		return Complain("%s has gone from the file meanwhile", f.path)
	}
	text := strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(f.line.Text()), "#"))
	doc, err := doc.WithRemark(f.path, text)
	if err != nil {
		return Complain("%v", err)
	}
	c, err := rewrite(e, f.path, doc)
	if err != nil {
		return refusal(e, err)
	}
	if text != "" && doc.Remark(f.path).Beside != text {
		c.Done = "the key has no line of its own, so the comment stands as near as it can"
	}
	return All{Close{}, c, then}
}

func (f *commentField) Inset(e Editor, _, _ int) TreeView {
	label := "comment"
	if _, doc := e.Now().Remark(f.path); doc != nil && len(e.Now().Layers) > 1 {
		label += " → " + display.Line(pane.ShortName(doc.Name()))
	}
	return TreeView{Input: &tree.Input{Path: f.path, IsComment: true, Draw: func(width int) (string, []string) {
		return drawLine(e, f.line, label, width)
	}}}
}

func (f *commentField) Subject(Editor) (model.Path, string) { return f.path, "" }

func (f *commentField) Hints() []Hint {
	return []Hint{{keymap.Confirm, "write"}, {keymap.Cancel, ""}, {keymap.Clear, ""}}
}
