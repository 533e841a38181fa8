package mode

import (
	"fmt"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"helm-tweak/keymap"
	"helm-tweak/model"
	"helm-tweak/ui/internal/display"
	"helm-tweak/ui/internal/tui/pane"
	"helm-tweak/ui/internal/tui/pane/dialog"
	"helm-tweak/ui/internal/tui/pane/field"
	"helm-tweak/ui/internal/tui/pane/preview"
	"helm-tweak/ui/internal/tui/pane/tree"
)

// A Search is the last search in one of two panes, which n and N continue.
type Search struct {
	Tree    *tree.Pane
	Preview *preview.Pane

	query      string
	inPreview  bool
	matches    []tree.Match
	nth, total int // nth counts from 1
}

// Active reports whether there is a query.
func (s *Search) Active() bool { return s.query != "" }

// Note counts the matches in one of the panes, or is empty.
func (s *Search) Note(inPreview bool) string {
	switch {
	case s.query == "" || s.inPreview != inPreview:
		return ""
	case s.total == 0:
		return "no match"
	}
	return fmt.Sprintf("%d of %d", s.nth, s.total)
}

// End forgets the query.
func (s *Search) End() {
	*s = Search{Tree: s.Tree, Preview: s.Preview}
	s.Preview.Search("", 0)
}

// Start opens the field for a new query.
func (s *Search) Start(e Editor, inPreview bool) Effect {
	s.End()
	s.inPreview = inPreview
	f := &SearchField{search: s, line: field.NewLine(""), from: s.Tree.Path()}
	f.list.Row = func(i int) string { return f.row(e, i) }
	return Open{f}
}

// Next goes on by some matches.
func (s *Search) Next(e Editor, by int) Effect {
	switch {
	case s.query == "":
		return Say("nothing has been searched for; %s starts", e.Keys().Key(keymap.Search))
	case s.inPreview:
		s.nth, s.total = s.Preview.Search(s.query, by)
	case s.total > 0:
		s.nth = (s.nth-1+by+s.total)%s.total + 1
		return Select{s.matches[s.nth-1].Path}
	}
	return nil
}

// A SearchField is the mode in which a query is typed. In the tree it lists the
// matches; in the preview it moves to them.
type SearchField struct {
	search *Search
	line   *field.Line
	list   dialog.List
	from   model.Path
	fresh  model.Path // the key that the query would add, if it names one that is missing
	width  int
	stale  bool // the query has changed since the matches were found
}

// Key implements Mode.
func (f *SearchField) Key(e Editor, msg tea.KeyMsg) Effect {
	switch a := FieldAction(e, msg); a {
	case keymap.Cancel:
		f.search.End()
		return Close{}
	case keymap.Confirm:
		f.Refresh(e)
		return All{Close{}, f.land(e)}
	case keymap.NextChoice, keymap.Complete:
		return f.step(e, 1)
	case keymap.PreviousChoice:
		return f.step(e, -1)
	default:
		f.stale = f.line.Key(a, msg) || f.stale
		return nil
	}
}

func (f *SearchField) step(e Editor, by int) Effect {
	f.Refresh(e)
	if f.search.inPreview {
		return f.search.Next(e, by)
	}
	f.list.Select(f.list.Cursor() + by)
	if f.list.Cursor() < f.search.total {
		f.search.nth = f.list.Cursor() + 1
	}
	return nil
}

// Refresh searches once for all the keys that arrived together.
func (f *SearchField) Refresh(e Editor) {
	if !f.stale {
		return
	}
	s := f.search
	f.stale, s.query = false, f.line.Text()
	if s.inPreview {
		s.nth, s.total = s.Preview.Search(s.query, 0)
		return
	}
	s.matches = s.Tree.Search(s.query)
	s.nth, s.total, f.list.Len = 1, len(s.matches), len(s.matches)
	shown := e.Now().Shown()
	f.fresh, _ = model.Resolver{Values: shown}.Resolve(s.query)
	parent, _ := model.Lookup(shown, f.fresh[:min(len(f.fresh), 1)])
	if len(s.matches) > 0 && s.matches[0].Path.Equal(f.fresh) || model.TypeOf(parent) != model.TypeMap || strings.Contains(s.query, " ") {
		f.fresh = nil
	} else {
		f.list.Len++
	}
	f.list.Select(0)
}

func (f *SearchField) land(e Editor) Effect {
	switch s, i := f.search, f.list.Cursor(); {
	case s.query == "":
	case !s.inPreview && i < len(s.matches):
		return GoTo(e, s.Tree, s.matches[i].Path)
	case f.fresh != nil:
		s.End()
		return All{Select{f.fresh}, Create(e, f.fresh)}
	case s.total == 0:
		defer s.End()
		return Say("nothing matches %s", s.query)
	}
	return nil
}

// GoTo puts the cursor on a key. One that has no row is opened for typing.
func GoTo(e Editor, t *tree.Pane, key model.Path) Effect {
	return All{Select{key}, Then(func() Effect {
		if t.Path().Equal(key) {
			return nil
		}
		return Create(e, key)
	})}
}

// Outdate has the query searched again, unless the user has moved among the matches.
func (f *SearchField) Outdate() { f.stale = f.stale || f.list.Cursor() == 0 && !f.search.inPreview }

func (f *SearchField) row(e Editor, i int) string {
	th := e.Theme()
	if i >= len(f.search.matches) {
		return th.Added.Apply("+ add " + display.Line(f.fresh.String()))
	}
	m := f.search.matches[i]
	paint := th.Plain
	if i == f.list.Cursor() {
		paint = th.Strong
	}
	words := strings.Fields(f.search.query)
	const forValue = 16
	text := pane.Mark(pane.Shorten(display.Line(pane.Clip(m.Path.String())), f.width-forValue), words[len(words)-1], paint, th.Accent)
	value := th.Dim.Apply("unset")
	if !m.Unset {
		value = f.search.Tree.Summary(m.Path, m.Value, th)
	}
	return text + "  " + value + "  " + th.Dim.Apply(display.Line(pane.Clip(m.Doc)))
}

// Inset implements Inset.
func (f *SearchField) Inset(e Editor, width, height int) TreeView {
	f.width = width
	if f.search.inPreview || f.search.query == "" {
		return TreeView{}
	}
	return TreeView{Lines: append(f.list.View(e.Theme(), height), "")}
}

// Subject implements Inset. Its key is the one that Enter would land on.
func (f *SearchField) Subject(Editor) (model.Path, string) {
	if i := f.list.Cursor(); !f.search.inPreview && i < len(f.search.matches) {
		return f.search.matches[i].Path, ""
	}
	return f.from, ""
}

// Query draws the field, for the footer.
func (f *SearchField) Query(e Editor, width int) string {
	return pane.Fit(" "+e.Theme().Accent.Apply("/")+f.line.View(e.Theme(), width-2), width)
}

// Hints implements Mode.
func (f *SearchField) Hints() []Hint { return []Hint{{keymap.Confirm, "go"}, {keymap.Cancel, ""}} }
