// Package mode has what takes the keyboard for a while: fields, dialogs and the
// search. A mode sees the editor through Editor, changes nothing in it, and
// returns the Effect that it wants.
package mode

import (
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"helm-tweak/keymap"
	"helm-tweak/model"
	"helm-tweak/render/shape"
	"helm-tweak/ui/internal/core/workspace"
	"helm-tweak/ui/internal/tui/pane"
	"helm-tweak/ui/internal/tui/pane/tree"
	"helm-tweak/ui/internal/tui/theme"
)

// Editor is all that a mode knows of the editor.
type Editor interface {
	Keys() keymap.Map
	Theme() *theme.Theme
	Now() *workspace.Snapshot
	// Shapes is nil at first; see Learn.
	Shapes() *shape.KeyIndex
	// Masked reports whether secrets are hidden, and HoldsSecret whether that
	// hides a key or anything below it.
	Masked() bool
	HoldsSecret(key model.Path) bool
}

// A Mode takes the keyboard until it returns Close or opens another.
type Mode interface {
	Key(e Editor, msg tea.KeyMsg) Effect
	Hints() []Hint
}

// A Hint is a key for the footer. An empty label means the table's.
type Hint struct {
	Action keymap.Action
	Label  string
}

// A Window is a mode that is drawn over the panes.
type Window interface {
	Mode
	// Draw returns the frame and at most height lines, each meant to fit width.
	Draw(e Editor, width, height int) (pane.Frame, []string)
}

// An Inset is a mode that is drawn in the pane of the values.
type Inset interface {
	Mode
	Inset(e Editor, width, height int) TreeView
	// Subject returns the key that the mode is about, and a warning or "".
	Subject(e Editor) (key model.Path, warning string)
}

// A TreeView is a field among the tree's rows, or lines in place of them.
type TreeView struct {
	Input       *tree.Input
	Lines       []string
	Title, Note string // in place of the pane's, if set
}

// A Typist is a mode whose text the preview follows.
type Typist interface {
	Inset
	// Pending returns the change that confirming would make.
	Pending(e Editor) workspace.Change
	// Retype sends it to the preview.
	Retype(e Editor) Effect
}

// FieldAction returns what a key means in a text field.
func FieldAction(e Editor, msg tea.KeyMsg) keymap.Action {
	if msg.Paste {
		return ""
	}
	return e.Keys().Lookup(msg.String(), keymap.Field)
}

// isSave reports whether a key in a text field asks for a save.
func isSave(e Editor, msg tea.KeyMsg) bool {
	return !msg.Paste && msg.Type != tea.KeyRunes && e.Keys().Lookup(msg.String(), keymap.Anywhere) == keymap.Save
}

// dialogAction returns what a key means in a window without a text field.
func dialogAction(e Editor, msg tea.KeyMsg) keymap.Action {
	if a := FieldAction(e, msg); a == keymap.Confirm || a == keymap.Cancel || msg.Paste {
		return a
	}
	a := e.Keys().Lookup(msg.String(), keymap.Dialog, keymap.Moving, keymap.Anywhere)
	if a == keymap.Back || a == keymap.Quit {
		return keymap.Cancel
	}
	return a
}

// Pasted returns the text of a paste, in which terminals end lines with CR.
func Pasted(msg tea.KeyMsg) string {
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(msg.Runes))
}
