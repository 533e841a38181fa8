package mode

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"helm-tweak/keymap"
	"helm-tweak/model"
	"helm-tweak/ui/internal/display"
	"helm-tweak/ui/internal/tui/pane"
	"helm-tweak/ui/internal/tui/pane/field"
	"helm-tweak/ui/internal/tui/pane/tree"
)

// This file draws a value's field.

// label names the type that the text has now, and the file that gets it.
func (f *valueField) label(e Editor) string {
	switch {
	case f.problem != nil:
		return "not YAML"
	case f.own != nil:
		return "your values" + f.writes
	case f.text() == "" && f.isBlank:
		return strings.TrimPrefix(f.shape(e, f.path).Summary()+f.writes, " ")
	case f.text() == "" && !f.isNew && f.initial == "":
		old, _ := model.Lookup(e.Now().Basis(), f.path)
		return "now " + model.FormatInline(old) + f.writes
	}
	edit, _ := f.read(f.reading)
	t := model.TypeOf(edit.Value)
	if read := model.FormatInline(edit.Value); (t == model.TypeNumber || t == model.TypeBoolean) && read != strings.TrimSpace(f.text()) {
		return fmt.Sprintf("%s %s%s", t, read, f.writes)
	}
	return string(t) + f.writes
}

func (f *valueField) Inset(e Editor, width, height int) TreeView {
	if f.area == nil {
		return TreeView{Input: &tree.Input{
			Path: f.path, IsNewItem: f.item != nil, Blanks: f.next,
			Draw:    func(width int) (string, []string) { return drawLine(e, f.line, f.label(e), width) },
			Suggest: func(width, height int) []string { return f.line.Suggestions(e.Theme(), width, height) },
		}}
	}
	view := TreeView{Title: f.path.String(), Note: f.label(e)}
	if f.reading == asSnippet {
		view.Title = "Paste YAML or JSON at " + cmp.Or(view.Title, "the top")
	}
	if remark, _ := e.Now().Remark(f.path); f.reading != asSnippet && height > 4 {
		view.Lines = pane.Indented(tree.Comment(remark, e.Theme(), width-2))
	}
	if height -= len(view.Lines); f.own != nil {
		view.Lines = append(view.Lines, f.own.draw(e, f.area, width, height)...)
		return view
	}
	f.area.Resize(width-2, height)
	view.Lines = append(view.Lines, pane.Indented(f.area.View())...)
	return view
}

// drawLine draws a field with its label beside it, or below it where room is short.
func drawLine(e Editor, line *field.Line, label string, width int) (string, []string) {
	const narrowest = 20
	th := e.Theme()
	room := width - ansi.StringWidth(label) - 2
	if room < narrowest && ansi.StringWidth(line.Text())+2 >= room {
		return line.View(th, width), []string{th.Dim.Apply(label)}
	}
	return line.View(th, room) + th.Dim.Apply("  "+label), nil
}

func (f *valueField) Subject(e Editor) (model.Path, string) {
	if f.problem != nil {
		return f.path, f.problem.Error()
	}
	s := e.Now()
	if hider := s.Hider(f.path); hider != "" && f.reading == asTyped {
		return f.path, fmt.Sprintf("this goes to %s, but %s is stronger and hides it", s.Layers[s.Target], hider)
	}
	if ids := s.Reach(s.Target); s.Chosen && len(ids) > 0 {
		return f.path, "this reaches " + display.Some(ids) + " too"
	}
	return f.path, ""
}

func (f *valueField) Hints() []Hint {
	switch {
	case f.own != nil:
		return []Hint{{keymap.Finish, ""}, {keymap.Cancel, ""}, {keymap.Expand, "$EDITOR"}, {keymap.PageDown, "scroll the reference"}}
	case f.area != nil:
		return []Hint{{keymap.Finish, ""}, {keymap.Cancel, ""}, {keymap.CycleType, ""}, {keymap.Expand, "$EDITOR"}, {keymap.Clear, ""}}
	}
	hints := []Hint{{keymap.Confirm, "write"}, {keymap.Cancel, ""}}
	if f.isBlank && f.text() == "" {
		hints[0].Label = "skip"
	}
	if f.canNest() {
		hints = append(hints, Hint{keymap.Complete, "go inside"})
	} else if f.line.Offers() {
		hints = append(hints, Hint{keymap.Complete, "choose"})
	}
	return append(hints, Hint{keymap.CycleType, ""}, Hint{keymap.Clear, ""}, Hint{keymap.Expand, ""})
}
