package ui

import (
	"fmt"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"helm-tweak/keymap"
	"helm-tweak/ui/internal/pane"
	"helm-tweak/ui/internal/pane/dialog"
	"helm-tweak/ui/internal/pane/field"
	"helm-tweak/ui/internal/safe"
)

// A window is a mode that is drawn over the panes.
type window interface {
	mode
	// draw returns the frame and at most height lines, each meant to fit width.
	draw(width, height int) (pane.Frame, []string)
}

// dialogAction returns what a key means in a window without a text field.
func (e *editor) dialogAction(msg tea.KeyMsg) keymap.Action {
	if a := e.fieldAction(msg); a == keymap.Confirm || a == keymap.Cancel || msg.Paste {
		return a
	}
	a := e.keys.Lookup(msg.String(), keymap.Dialog, keymap.Moving, keymap.Anywhere)
	if a == keymap.Back || a == keymap.Quit {
		return keymap.Cancel
	}
	return a
}

func (e *editor) frame(title string) pane.Frame {
	return pane.Frame{Title: e.theme.Strong.Apply(safe.Line(title)), Focused: true}
}

// A choice is one answer to a question.
type choice struct {
	key, label string
	do         func()
}

type question struct {
	*editor
	title, text string
	choices     []choice
}

// ask puts a question whose answers are single keys. Cancelling answers none.
func (e *editor) ask(title, text string, choices ...choice) {
	e.mode = &question{e, title, text, choices}
}

func (q *question) key(msg tea.KeyMsg) {
	i := slices.IndexFunc(q.choices, func(c choice) bool { return c.key == msg.String() })
	switch {
	case i >= 0:
		q.mode = nil
		q.choices[i].do()
	case q.fieldAction(msg) == keymap.Cancel:
		q.mode = nil
	}
}

func (q *question) draw(width, height int) (pane.Frame, []string) {
	var lines []string
	if q.text != "" {
		lines = append(pane.Wrap(q.text, q.theme.Plain, min(width, 72)-2, height-len(q.choices)-1), "")
	}
	for _, c := range q.choices {
		lines = append(lines, q.theme.Accent.Apply(c.key)+"  "+safe.Line(pane.Clip(c.label)))
	}
	return q.frame(q.title), indented(lines)
}

func indented(lines []string) []string {
	for i := range lines {
		lines[i] = " " + lines[i] + " "
	}
	return lines
}

func (q *question) hints() []hint { return []hint{{keymap.Cancel, ""}} }

// A prompt asks for one line of text. It stays open while accept fails.
type prompt struct {
	*editor
	title  string
	line   *field.Line
	accept func(string) error
	err    error
	back   mode
}

func (e *editor) prompt(title, text string, accept func(string) error) {
	e.mode = &prompt{editor: e, title: title, line: field.NewLine(text), accept: accept, back: e.mode}
}

func (p *prompt) key(msg tea.KeyMsg) {
	switch a := p.fieldAction(msg); a {
	case keymap.Cancel:
		p.mode = p.back
	case keymap.Confirm:
		p.mode = nil
		if p.err = p.accept(strings.TrimSpace(p.line.Text())); p.err != nil {
			p.mode = p
		}
	default:
		p.line.Key(a, msg)
	}
}

func (p *prompt) draw(width, height int) (pane.Frame, []string) {
	width = min(width, 64) - 2
	lines := []string{pane.Fit(p.line.View(p.theme, width), width)}
	if p.err != nil {
		lines = append(lines, pane.Wrap(p.err.Error(), p.theme.Error, width, height-1)...)
	}
	return p.frame(p.title), indented(lines)
}

func (p *prompt) hints() []hint {
	return []hint{{keymap.Confirm, ""}, {keymap.Cancel, ""}, {keymap.Clear, ""}}
}

// A picker is a list to choose one row from.
type picker struct {
	*editor
	title  string
	list   dialog.List
	choose func(i int)

	describe func(i int) string // the whole of a row that may be cut short
	extra    keymap.Action      // one more thing to do with a row
	onExtra  func(i int)
}

func (e *editor) pick(title string, n int, row func(int) string, choose func(int)) *picker {
	p := &picker{editor: e, title: title, list: dialog.List{Len: n, Row: row}, choose: choose}
	e.mode = p
	return p
}

func (p *picker) key(msg tea.KeyMsg) {
	switch a := p.dialogAction(msg); {
	case a == "" || p.list.Do(a):
	case a == keymap.Cancel:
		p.mode = nil
	case a == keymap.Confirm:
		p.mode = nil
		p.choose(p.list.Cursor())
	case a == p.extra:
		p.mode = nil
		p.onExtra(p.list.Cursor())
	}
}

func (p *picker) draw(width, height int) (pane.Frame, []string) {
	var below []string
	if p.describe != nil {
		below = append([]string{""}, indented(pane.Wrap(p.describe(p.list.Cursor()), p.theme.Dim, width-2, 3))...)
	}
	frame := p.frame(p.title)
	frame.Note = p.theme.Dim.Apply(fmt.Sprintf("%d of %d", p.list.Cursor()+1, p.list.Len))
	return frame, append(p.list.View(p.theme, max(min(p.list.Len, height-len(below)), 1)), below...)
}

func (p *picker) hints() []hint {
	return []hint{{keymap.Confirm, "go"}, {p.extra, ""}, {keymap.Cancel, "close"}}
}

// A finder is a picker whose rows are narrowed by typing.
type finder struct {
	*editor
	title  string
	line   *field.Line
	names  []string
	shown  []int // indexes in names
	list   dialog.List
	choose func(i int)
}

func (e *editor) find(title string, names []string, row func(int) string, choose func(int)) *finder {
	f := &finder{editor: e, title: title, line: field.NewLine(""), names: names, choose: choose}
	f.list.Row = func(i int) string { return row(f.shown[i]) }
	f.narrow()
	e.mode = f
	return f
}

func (f *finder) narrow() {
	fitting := field.Filter(f.names, f.line.Text())
	f.shown = nil
	for i, name := range f.names {
		if slices.Contains(fitting, name) {
			f.shown = append(f.shown, i)
		}
	}
	f.list.Len = len(f.shown)
	f.list.Select(0)
}

func (f *finder) key(msg tea.KeyMsg) {
	switch a := f.fieldAction(msg); {
	case a == keymap.Cancel:
		f.mode = nil
	case a == keymap.Confirm && len(f.shown) > 0:
		f.mode = nil
		f.choose(f.shown[f.list.Cursor()])
	case f.list.Do(a):
	case f.line.Key(a, msg):
		f.narrow()
	}
}

func (f *finder) draw(width, height int) (pane.Frame, []string) {
	width = min(width, 100)
	rows := max(min(len(f.names), height-1), 1)
	lines := append([]string{pane.Fit(" "+f.theme.Dim.Apply("filter ")+f.line.View(f.theme, width-9), width)}, f.list.View(f.theme, rows)...)
	frame := f.frame(f.title)
	frame.Note = f.theme.Dim.Apply(fmt.Sprintf("%d of %d", len(f.shown), len(f.names)))
	return frame, append(lines, make([]string, rows+1-len(lines))...)
}

func (f *finder) hints() []hint {
	return []hint{{keymap.Confirm, "go"}, {keymap.NextChoice, ""}, {keymap.PreviousChoice, ""}, {keymap.Cancel, "close"}}
}

// A reader shows text.
type reader struct {
	*editor
	title  string
	pager  dialog.Pager
	widest int
}

func (e *editor) page(title string, lines []string) *reader {
	r := &reader{editor: e, title: title, pager: dialog.Pager{Lines: lines}}
	for _, line := range lines {
		r.widest = max(r.widest, ansi.StringWidth(line)+1)
	}
	e.mode = r
	return r
}

func (r *reader) key(msg tea.KeyMsg) {
	if a := r.dialogAction(msg); !r.pager.Do(a) && (a == keymap.Cancel || a == keymap.Confirm || a == keymap.Help) {
		r.mode = nil
	}
}

func (r *reader) draw(width, height int) (pane.Frame, []string) {
	frame := r.frame(r.title)
	lines, percent, more := r.pager.View(height)
	if more {
		frame.Note = r.theme.Dim.Apply(fmt.Sprint(percent, "%"))
	}
	// One width for every page keeps the window still.
	lines = slices.Clone(lines)
	for i := range lines {
		lines[i] = pane.Fit(lines[i], min(r.widest, width))
	}
	return frame, lines
}

func (r *reader) hints() []hint {
	return []hint{{keymap.Down, ""}, {keymap.Up, ""}, {keymap.Cancel, "close"}}
}
