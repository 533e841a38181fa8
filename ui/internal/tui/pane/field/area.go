package field

import (
	"strings"

	"github.com/charmbracelet/bubbles/cursor"
	"github.com/charmbracelet/bubbles/textarea"
	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/lipgloss"

	"helm-tweak/keymap"
	"helm-tweak/ui/internal/display"
)

// An Area is a field of several lines.
type Area struct {
	text          textarea.Model
	width, height int
}

// FitsArea reports whether an Area holds text unchanged and stays quick.
func FitsArea(text string) bool {
	const mostLines, mostBytes = 1000, 1 << 16
	return len(text) <= mostBytes && strings.Count(text, "\n") < mostLines && IsPlain(text)
}

// IsPlain reports whether text has only characters that an Area keeps. It
// would turn tabs into spaces and drop control characters.
func IsPlain(text string) bool {
	return text == display.Text(text) && !strings.ContainsAny(text, "\t\uFFFD")
}

// NewArea returns a field that holds text, which must fit, with the cursor at its end.
func NewArea(text string) *Area {
	t := textarea.New()
	t.Prompt, t.MaxHeight, t.MaxWidth, t.CharLimit = "", 0, 0, 0
	t.ShowLineNumbers = false
	t.FocusedStyle = textarea.Style{Base: lipgloss.NewStyle()}
	t.KeyMap.Paste.SetEnabled(false)
	t.Cursor.SetMode(cursor.CursorStatic)
	t.Focus()
	t.SetValue(text)
	return &Area{text: t}
}

// Text returns what the field holds.
func (a *Area) Text() string { return a.text.Value() }

// Line returns the line of the cursor, from 1.
func (a *Area) Line() int { return a.text.Line() + 1 }

// Key handles a key, whose action in keymap.Field is action, and reports whether the text changed.
func (a *Area) Key(action keymap.Action, msg tea.KeyMsg) bool {
	was := a.Text()
	switch action {
	case keymap.Clear:
		a.text.Reset()
	case keymap.Complete:
		a.text.InsertString("  ")
	default:
		a.text, _ = a.text.Update(msg)
	}
	a.reveal()
	return a.Text() != was
}

// Resize sets the field's size.
func (a *Area) Resize(width, height int) {
	if width != a.width || height != a.height {
		a.width, a.height = width, height
		a.text.SetWidth(width)
		a.text.SetHeight(height)
		a.reveal()
	}
}

// reveal scrolls to the cursor. The widget does that in Update, but only as far
// as the text that it last drew.
func (a *Area) reveal() {
	a.text.View()
	a.text, _ = a.text.Update(nil)
}

// View draws the field.
func (a *Area) View() []string { return strings.Split(a.text.View(), "\n") }
