package ui

import (
	"fmt"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"helm-tweak/keymap"
	"helm-tweak/model"
	"helm-tweak/ui/internal/pane"
	"helm-tweak/ui/internal/pane/dialog"
	"helm-tweak/ui/internal/pane/field"
	"helm-tweak/ui/internal/pane/tree"
	"helm-tweak/ui/internal/safe"
)

// search is the last search, which n and N continue.
type search struct {
	query      string
	inPreview  bool
	matches    []tree.Match
	nth, total int // nth counts from 1
}

func (s search) String() string {
	if s.total == 0 {
		return "no match"
	}
	return fmt.Sprintf("%d of %d", s.nth, s.total)
}

// A searchField is the mode in which a query is typed. In the tree it lists the
// matches; in the preview it moves to them.
type searchField struct {
	*editor
	line  *field.Line
	list  dialog.List
	from  model.Path
	fresh model.Path // the key that the query would add, if it names one that is missing
	stale bool       // the query has changed since the matches were found
}

func (e *editor) startSearch() {
	e.endSearch()
	e.search.inPreview = e.inPreview
	f := &searchField{editor: e, line: field.NewLine(""), from: e.tree.Path()}
	f.list.Row = f.row
	e.mode = f
}

func (e *editor) endSearch() {
	e.search = search{}
	e.preview.Search("", 0)
}

func (f *searchField) key(msg tea.KeyMsg) {
	switch a := f.fieldAction(msg); a {
	case keymap.Cancel:
		f.mode = nil
		f.endSearch()
	case keymap.Confirm:
		f.refresh()
		f.mode = nil
		f.land()
	case keymap.NextChoice, keymap.PreviousChoice, keymap.Complete:
		f.refresh()
		by := 1
		if a == keymap.PreviousChoice {
			by = -1
		}
		if f.search.inPreview {
			f.nextMatch(by)
		} else if f.list.Select(f.list.Cursor() + by); f.list.Cursor() < f.search.total {
			f.search.nth = f.list.Cursor() + 1
		}
	default:
		f.stale = f.line.Key(a, msg) || f.stale
	}
}

// refresh searches once for all the keys that arrived together.
func (f *searchField) refresh() {
	if !f.stale {
		return
	}
	f.stale, f.search.query = false, f.line.Text()
	if f.search.inPreview {
		f.search.nth, f.search.total = f.preview.Search(f.search.query, 0)
		return
	}
	f.search.matches = f.tree.Search(f.search.query)
	f.search.nth, f.search.total, f.list.Len = 1, len(f.search.matches), len(f.search.matches)
	s := f.ws.Now()
	f.fresh, _ = s.Resolver().Resolve(f.search.query)
	parent, _ := model.Lookup(s.Shown(), f.fresh[:min(len(f.fresh), 1)])
	if _, exists := model.Lookup(s.Shown(), f.fresh); exists || model.TypeOf(parent) != model.TypeMap || strings.Contains(f.search.query, " ") {
		f.fresh = nil
	} else {
		f.list.Len++
	}
	f.list.Select(0)
}

func (f *searchField) land() {
	switch i := f.list.Cursor(); {
	case f.search.query == "":
	case !f.search.inPreview && i < len(f.search.matches):
		f.tree.Select(f.search.matches[i].Path)
	case f.fresh != nil:
		f.endSearch()
		f.tree.Select(f.fresh)
		f.askValue(place{path: f.fresh})
	case f.search.total == 0:
		f.say("nothing matches %s", f.search.query)
		f.endSearch()
	}
}

func (f *searchField) row(i int) string {
	if i >= len(f.search.matches) {
		return f.theme.Added.Apply("+ add " + safe.Line(f.fresh.String()))
	}
	m := f.search.matches[i]
	paint := f.theme.Plain
	if i == f.list.Cursor() {
		paint = f.theme.Strong
	}
	words := strings.Fields(f.search.query)
	text := pane.Mark(safe.Line(pane.Clip(m.Path.String())), words[len(words)-1], paint, f.theme.Accent)
	return text + "  " + f.tree.Summary(m.Path, m.Value, f.theme) + "  " + f.theme.Dim.Apply(safe.Line(pane.Clip(m.Comment)))
}

// chosen returns the key that Enter would land on.
func (f *searchField) chosen() model.Path {
	if i := f.list.Cursor(); !f.search.inPreview && i < len(f.search.matches) {
		return f.search.matches[i].Path
	}
	return f.from
}

func (f *searchField) hints() []hint {
	return []hint{{keymap.Confirm, "go"}, {keymap.Cancel, ""}}
}

func (e *editor) nextMatch(by int) {
	s := &e.search
	switch {
	case s.query == "":
		e.say("nothing has been searched for; %s starts", e.keys.Key(keymap.Search))
	case s.inPreview:
		s.nth, s.total = e.preview.Search(s.query, by)
	case s.total > 0:
		s.nth = (s.nth-1+by+s.total)%s.total + 1
		e.inPreview = false
		e.tree.Select(s.matches[s.nth-1].Path)
	}
}
