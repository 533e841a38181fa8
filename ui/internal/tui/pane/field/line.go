// Package field has the editor's text fields.
package field

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/bubbles/cursor"
	"github.com/charmbracelet/bubbles/textinput"
	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"
	"github.com/sahilm/fuzzy"

	"helm-tweak/keymap"
	"helm-tweak/ui/internal/display"
	"helm-tweak/ui/internal/tui/pane"
	"helm-tweak/ui/internal/tui/theme"
)

// A Line is a field of one line, with suggestions. Confirming always takes the
// text as it stands: a suggestion counts only once it has been put in the field.
type Line struct {
	input   textinput.Model
	prefix  string // the text before the part that the choices are for
	choices []string
	about   func(choice string) (summary, doc string)
	offered []string // the choices that fit what was typed
	chosen  int      // index in offered, or -1
	Hidden  bool     // draw bullets
}

// NewLine returns a field that holds text, which must fit on a Line.
func NewLine(text string) *Line {
	l := &Line{input: textinput.New(), chosen: -1}
	l.input.KeyMap.Paste.SetEnabled(false) // the terminal pastes; this would run a program
	l.input.Cursor.SetMode(cursor.CursorStatic)
	l.input.Focus()
	l.input.SetValue(text)
	return l
}

// FitsLine reports whether a Line holds text unchanged.
func FitsLine(text string) bool {
	const longest = 1 << 14
	return len(text) <= longest && text == display.Line(text) && !strings.ContainsRune(text, '\uFFFD')
}

// Text returns what the field holds.
func (l *Line) Text() string { return l.input.Value() }

// SetText replaces the text, and puts the cursor at its end.
func (l *Line) SetText(text string) {
	l.input.SetValue(text)
	l.input.CursorEnd()
	l.chosen = -1
}

// Suggest offers choices for the text after prefix. about may be nil.
func (l *Line) Suggest(prefix string, choices []string, about func(string) (summary, doc string)) {
	l.prefix, l.choices, l.about = prefix, choices, about
	l.filter()
}

// Cycle offers all the choices for the whole text, starting from the one that it is.
func (l *Line) Cycle(choices []string) {
	l.choices, l.offered, l.chosen = choices, choices, slices.Index(choices, l.Text())
}

// Choosing reports whether the text is a suggestion that was stepped to, and Choice returns that.
func (l *Line) Choosing() bool { return l.chosen >= 0 }

// Choice returns the text after the prefix.
func (l *Line) Choice() string { return strings.TrimPrefix(l.Text(), l.prefix) }

// Completes reports whether the best suggestion begins with what was typed, and whether it contains that.
func (l *Line) Completes() (starts, contains bool) {
	if !l.Offers() {
		return false, false
	}
	at := pane.Index(l.offered[0], l.Choice())
	return at == 0, at >= 0
}

// Offers reports whether there are suggestions to take.
func (l *Line) Offers() bool { return len(l.offered) > 0 }

// Key handles a key, whose action in keymap.Field is a, and reports whether the text changed.
func (l *Line) Key(a keymap.Action, msg tea.KeyMsg) bool {
	was := l.Text()
	switch a {
	case keymap.Complete, keymap.NextChoice:
		l.choose(l.chosen + 1)
	case keymap.PreviousChoice:
		l.choose(max(l.chosen, 0) - 1)
	case keymap.Clear:
		l.input.Reset()
		l.filter()
	default:
		l.input, _ = l.input.Update(msg)
		if l.Text() != was {
			l.filter()
		}
	}
	return l.Text() != was
}

func (l *Line) choose(i int) {
	if n := len(l.offered); n > 0 {
		l.SetText(l.prefix + l.offered[(i+n)%n])
		l.chosen = (i + n) % n
	}
}

func (l *Line) filter() {
	l.offered, l.chosen = Filter(l.choices, l.Choice()), -1
}

// Filter returns the choices that fit a query: those that contain it, else
// those that contain each of its words, else those that have its letters in order.
func Filter(choices []string, query string) []string {
	var starting, containing []string
	for _, c := range choices {
		if i := pane.Index(c, query); c == query {
			starting = slices.Insert(starting, 0, c)
		} else if i == 0 {
			starting = append(starting, c)
		} else if i > 0 {
			containing = append(containing, c)
		}
	}
	found := slices.Concat(starting, containing)
	if len(found) == 0 {
		found = slices.DeleteFunc(slices.Clone(choices), func(c string) bool { return !pane.HoldsWords(c, query) })
	}
	if len(found) == 0 {
		for _, m := range fuzzy.Find(query, choices) {
			found = append(found, m.Str)
		}
	}
	return found
}

// View draws the text and its cursor in at most width cells.
func (l *Line) View(th *theme.Theme, width int) string {
	runes := []rune(l.Text() + " ")
	if l.Hidden {
		runes = []rune(strings.Repeat("•", len(runes)-1) + " ")
	}
	at := l.input.Position()
	before, after := display.Line(string(runes[max(at-width, 0):at])), display.Line(string(runes[at+1:min(len(runes), at+1+max(width, 0))]))
	if over := ansi.StringWidth(before) + 3 - width; over > 0 {
		before = ansi.TruncateLeft(before, over+1, "…")
	}
	return ansi.Truncate(before+th.Selected.Apply(display.Line(string(runes[at])))+after, max(width, 1), "…")
}

// Suggestions draws at most height of them, each with its summary and documentation.
func (l *Line) Suggestions(th *theme.Theme, width, height int) []string {
	const most = 7
	if len(l.offered) > min(height, most) {
		height = max(min(height-1, most), 1) // and a line that counts the rest
	}
	top := max(l.chosen-height+1, 0)
	shown, widest := l.offered[top:min(top+height, len(l.offered))], 0
	for _, choice := range shown {
		widest = max(widest, ansi.StringWidth(pane.Clip(choice)))
	}
	var lines []string
	for i, choice := range shown {
		pointer, paint, text := "  ", th.Plain, display.Line(pane.Clip(choice))
		if top+i == l.chosen {
			pointer, paint = th.Accent.Apply("› "), th.Accent
		}
		line := pointer + paint.Apply(text)
		if l.about != nil {
			summary, doc := l.about(choice)
			line += strings.Repeat(" ", max(min(widest, width/2)-ansi.StringWidth(text), 0)+2) +
				th.Keyword.Apply(display.Line(summary)) + "  " + th.Dim.Apply(display.Line(pane.Clip(doc)))
		}
		lines = append(lines, line)
	}
	if more := len(l.offered) - top - len(shown); more > 0 {
		lines = append(lines, th.Dim.Apply(fmt.Sprintf("  and %d more", more)))
	}
	return lines
}
