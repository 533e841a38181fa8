package mode

import (
	"fmt"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"helm-tweak/keymap"
	"helm-tweak/ui/internal/display"
	"helm-tweak/ui/internal/tui/pane"
	"helm-tweak/ui/internal/tui/pane/dialog"
	"helm-tweak/ui/internal/tui/pane/field"
)

func frame(e Editor, title string) pane.Frame {
	return pane.Frame{Title: e.Theme().Strong.Apply(display.Line(title)), Focused: true}
}

// A Choice is one answer to a question.
type Choice struct {
	Key, Label string
	Do         Then
}

type question struct {
	title, text string
	choices     []Choice
	cancel      Then // nil if the question just closes
}

// Question opens a question whose answers are single keys. Cancelling answers none.
func Question(title, text string, choices ...Choice) Effect {
	return Open{&question{title: title, text: text, choices: choices}}
}

// insist is Question where typed text is at stake, so that cancelling must do something that keeps it.
func insist(title, text string, cancel Then, choices ...Choice) Effect {
	return Open{&question{title, text, choices, cancel}}
}

func (q *question) Key(e Editor, msg tea.KeyMsg) Effect {
	i := slices.IndexFunc(q.choices, func(c Choice) bool { return c.Key == msg.String() })
	switch {
	case i >= 0:
		return All{Close{}, q.choices[i].Do()}
	case FieldAction(e, msg) == keymap.Cancel && q.cancel != nil:
		return q.cancel
	case FieldAction(e, msg) == keymap.Cancel:
		return Close{}
	}
	return nil
}

func (q *question) Draw(e Editor, width, height int) (pane.Frame, []string) {
	var lines []string
	if q.text != "" {
		lines = append(pane.Wrap(q.text, e.Theme().Plain, min(width, 72)-2, height-len(q.choices)-1), "")
	}
	for _, c := range q.choices {
		lines = append(lines, e.Theme().Accent.Apply(c.Key)+"  "+display.Line(pane.Clip(c.Label)))
	}
	return frame(e, q.title), pane.Indented(lines)
}

func (q *question) Hints() []Hint { return []Hint{{keymap.Cancel, ""}} }

type prompt struct {
	title  string
	line   *field.Line
	accept func(string) (Effect, error)
	err    error
	back   Mode
}

// Prompt asks for one line of text, for as long as accept fails. Cancelling
// returns to back, which may be nil.
func Prompt(title, text string, back Mode, accept func(string) (Effect, error)) Effect {
	return Open{&prompt{title: title, line: field.NewLine(text), accept: accept, back: back}}
}

func (p *prompt) Key(e Editor, msg tea.KeyMsg) Effect {
	switch a := FieldAction(e, msg); a {
	case keymap.Cancel:
		return Open{p.back}
	case keymap.Confirm:
		var effect Effect
		effect, p.err = p.accept(strings.TrimSpace(p.line.Text()))
		if p.err == nil {
			return All{Close{}, effect}
		}
	default:
		p.line.Key(a, msg)
	}
	return nil
}

func (p *prompt) Draw(e Editor, width, height int) (pane.Frame, []string) {
	width = min(width, 64) - 2
	lines := []string{pane.Fit(p.line.View(e.Theme(), width), width)}
	if p.err != nil {
		lines = append(lines, pane.Wrap(p.err.Error(), e.Theme().Error, width, height-1)...)
	}
	return frame(e, p.title), pane.Indented(lines)
}

func (p *prompt) Hints() []Hint {
	return []Hint{{keymap.Confirm, ""}, {keymap.Cancel, ""}, {keymap.Clear, ""}}
}

// A Picker is a list to choose one row from.
type Picker struct {
	Title  string
	List   dialog.List
	Choose func(i int) Effect

	Describe func(i int) string // the whole of a row that may be cut short
	Extra    keymap.Action      // one more thing to do with a row
	OnExtra  func(i int) Effect
}

// Key implements Mode.
func (p *Picker) Key(e Editor, msg tea.KeyMsg) Effect {
	switch a := dialogAction(e, msg); a {
	case "":
	case keymap.Cancel:
		return Close{}
	case keymap.Confirm:
		return All{Close{}, p.Choose(p.List.Cursor())}
	case p.Extra:
		return All{Close{}, p.OnExtra(p.List.Cursor())}
	default:
		p.List.Do(a)
	}
	return nil
}

// Draw implements Window.
func (p *Picker) Draw(e Editor, width, height int) (pane.Frame, []string) {
	th := e.Theme()
	var below []string
	if p.Describe != nil {
		below = append([]string{""}, pane.Indented(pane.Wrap(p.Describe(p.List.Cursor()), th.Dim, width-2, 3))...)
	}
	f := frame(e, p.Title)
	f.Note = th.Dim.Apply(fmt.Sprintf("%d of %d", p.List.Cursor()+1, p.List.Len))
	return f, append(p.List.View(th, max(min(p.List.Len, height-len(below)), 1)), below...)
}

// Hints implements Mode.
func (p *Picker) Hints() []Hint {
	return []Hint{{keymap.Confirm, "go"}, {p.Extra, ""}, {keymap.Cancel, "close"}}
}

// A Finder is a list whose rows are narrowed by typing.
type Finder struct {
	Title  string
	Names  []string // what the typed text is looked for in
	Row    func(i int) string
	Choose func(i int) Effect
	// Describe, if set, returns the whole of a row that may be cut short.
	Describe func(i int) string
	// Empty, if set, is said when no name holds the text, in place of looser matches.
	Empty string
	// Cancel, if set, follows when the user closes it.
	Cancel Then

	line  *field.Line
	shown []int // indexes in Names
	list  dialog.List
}

// Open starts with the cursor on a row.
func (f *Finder) Open(at int) Effect {
	f.line, f.list.Row = field.NewLine(""), func(i int) string { return f.Row(f.shown[i]) }
	f.narrow()
	f.list.Select(at)
	return Open{f}
}

// narrow lists the rows that fit, the best first.
func (f *Finder) narrow() {
	rank := map[string]int{}
	for i, name := range field.Filter(f.Names, f.line.Text()) {
		if f.Empty == "" || pane.HoldsWords(name, f.line.Text()) {
			rank[name] = i + 1
		}
	}
	f.shown = nil
	for i, name := range f.Names {
		if rank[name] > 0 {
			f.shown = append(f.shown, i)
		}
	}
	if f.line.Text() != "" {
		slices.SortStableFunc(f.shown, func(a, b int) int { return rank[f.Names[a]] - rank[f.Names[b]] })
	}
	f.list.Len = len(f.shown)
	f.list.Select(0)
}

// Key implements Mode.
func (f *Finder) Key(e Editor, msg tea.KeyMsg) Effect {
	a := FieldAction(e, msg)
	switch {
	case a == keymap.Cancel && f.Cancel != nil:
		return All{Close{}, f.Cancel}
	case a == keymap.Cancel:
		return Close{}
	case a == keymap.Confirm && len(f.shown) > 0:
		return All{Close{}, f.Choose(f.shown[f.list.Cursor()])}
	}
	retyped := !f.list.Do(a) && f.line.Key(a, msg)
	if retyped {
		f.narrow()
	}
	return nil
}

// Draw implements Window.
func (f *Finder) Draw(e Editor, width, height int) (pane.Frame, []string) {
	th := e.Theme()
	width = min(width, 100)
	var below []string
	if f.Describe != nil && height > 6 {
		below = make([]string, 2)
		if len(f.shown) > 0 {
			copy(below, pane.Indented(pane.Wrap(f.Describe(f.shown[f.list.Cursor()]), th.Plain, width-2, 2)))
		}
	}
	rows := max(min(len(f.Names), height-1-len(below)), 1)
	lines := append([]string{pane.Fit(" "+th.Dim.Apply("filter ")+f.line.View(th, width-9), width)}, f.list.View(th, rows)...)
	if len(f.shown) == 0 {
		lines = append(lines, "   "+th.Dim.Apply(f.Empty))
	}
	border := frame(e, f.Title)
	border.Note = th.Dim.Apply(fmt.Sprintf("%d of %d", len(f.shown), len(f.Names)))
	for i := range lines {
		lines[i] = pane.Fit(lines[i], width)
	}
	return border, slices.Concat(lines, make([]string, rows+1-len(lines)), below)
}

// Hints implements Mode.
func (f *Finder) Hints() []Hint {
	return []Hint{{keymap.Confirm, "go"}, {keymap.NextChoice, ""}, {keymap.PreviousChoice, ""}, {keymap.Cancel, "close"}}
}

type reader struct {
	title  string
	pager  dialog.Pager
	widest int
	back   Mode
	save   Then // if set, confirming does that
}

// Page shows styled lines, with the one at an index near the top.
func Page(title string, lines []string, at int) Effect { return PageOver(nil, title, lines, at) }

// PageOver is Page for a mode, which gets the keyboard back afterwards.
func PageOver(back Mode, title string, lines []string, at int) Effect {
	return (&reader{title: title, back: back}).open(lines, at)
}

// Review is Page for what a save would do. Confirming goes on with it.
func Review(title string, lines []string, save Then) Effect {
	return (&reader{title: title, save: save}).open(lines, 0)
}

func (r *reader) open(lines []string, at int) Effect {
	r.pager.Lines = lines
	for _, line := range lines {
		r.widest = max(r.widest, ansi.StringWidth(line)+1)
	}
	r.pager.ScrollTo(at)
	return Open{r}
}

func (r *reader) Key(e Editor, msg tea.KeyMsg) Effect {
	switch a := dialogAction(e, msg); {
	case r.save != nil && (a == keymap.Confirm || a == keymap.Save):
		return All{Close{}, r.save}
	case a == keymap.Cancel || a == keymap.Confirm || a == keymap.Help:
		return Open{r.back}
	case a == keymap.Palette && r.back == nil && r.save == nil:
		return All{Close{}, Act{a}}
	default:
		r.pager.Do(a)
		return nil
	}
}

func (r *reader) Draw(e Editor, width, height int) (pane.Frame, []string) {
	f := frame(e, r.title)
	lines, percent, more := r.pager.View(height)
	if more {
		f.Note = e.Theme().Dim.Apply(fmt.Sprint(percent, "%"))
	}
	// One width for every page keeps the window still.
	lines = slices.Clone(lines)
	for i := range lines {
		lines[i] = pane.Fit(lines[i], min(r.widest, width))
	}
	return f, lines
}

func (r *reader) Hints() []Hint {
	if r.save != nil {
		return []Hint{{keymap.Confirm, "save"}, {keymap.Cancel, "keep editing"}, {keymap.Down, ""}, {keymap.Up, ""}, {keymap.PageDown, ""}}
	}
	return []Hint{{keymap.Down, ""}, {keymap.Up, ""}, {keymap.Cancel, "close"}}
}
