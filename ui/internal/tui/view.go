package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"helm-tweak/keymap"
	"helm-tweak/ui/internal/display"
	"helm-tweak/ui/internal/tui/mode"
	"helm-tweak/ui/internal/tui/pane"
	"helm-tweak/ui/internal/tui/pane/dialog"
	"helm-tweak/ui/internal/tui/pane/table"
)

// View implements tea.Model.
func (e *Editor) View() (view string) {
	defer func() {
		if r := recover(); r != nil {
			e.crash, view = r, "Internal error. Press a key to leave; your edits are kept as a draft."
		}
	}()
	s := e.screen
	switch {
	case s.width == 0:
		return ""
	case s.width < minWidth || s.height < minHeight:
		return pane.Fit(fmt.Sprintf("Needs %dx%d", minWidth, minHeight), s.width)
	}
	if f, ok := s.mode.(*mode.SearchField); ok {
		f.Refresh(s)
	}
	l := s.layout()
	var top, bottom string
	var body, under []string
	if e.browser.shown {
		top, body, under, bottom = e.browser.draw(l)
	} else {
		top, body = header(s, e.results), e.drawPanes(l)
		under, bottom = detail{s, e.results, e.uses}.draw(l.detail), footer(s, e.side.view)
	}
	if w, ok := s.mode.(mode.Window); ok {
		frame, lines := w.Draw(s, s.width-4, l.body.height-2)
		width := ansi.StringWidth(frame.Title+frame.Note) + 6
		for _, line := range lines {
			width = max(width, ansi.StringWidth(line))
		}
		dialog.Overlay(body, frame.Draw(s.theme, lines, min(width+2, s.width-2), min(len(lines)+2, l.body.height)), s.width)
	}
	return strings.Join(slices.Concat([]string{top}, body, under, []string{bottom}), "\n")
}

func (e *Editor) drawPanes(l layout) []string {
	body, right := drawTree(e.screen, l, e.search.Note(false)), e.drawPreview(l)
	if l.stacked || len(body) == 0 {
		return append(body, right...)
	}
	for i := range right {
		body[i] += right[i]
	}
	return body
}

func paneFrame(s *screen, l layout, title string, focused bool) pane.Frame {
	_, covered := s.mode.(mode.Window)
	paint := s.theme.Plain
	if focused {
		paint = s.theme.Accent
	}
	return pane.Frame{Title: paint.Apply(display.Line(title)), Focused: focused && !covered, Open: l.stacked}
}

func drawTree(s *screen, l layout, note string) []string {
	if l.tree.height == 0 {
		return nil
	}
	title, look := "Values", s.treeLook(l)
	if s.tree.Filtered() {
		title = "Values that you set"
	}
	var view mode.TreeView
	if inset, ok := s.mode.(mode.Inset); ok {
		width, height := pane.Frame{Open: l.stacked}.Inner(l.tree.width, l.tree.height)
		view = inset.Inset(s, width, height)
	}
	look.Input = view.Input
	switch {
	case view.Lines != nil:
	case s.table != nil && (view.Input == nil || !view.Input.NewKey && view.Input.Path.Equal(s.cursor())):
		shown := table.Look{Look: look, Height: l.tree.height - 1, Masked: s.masked}
		if s.tree.Path().HasPrefix(s.cursor()) {
			shown.Finding = s.tree.Finding()
		}
		title, note, view.Lines = "Environments", cmp.Or(note, s.theme.Dim.Apply(s.table.Tally())), s.table.View(shown)
	default:
		view.Lines = s.tree.View(look)
	}
	frame := paneFrame(s, l, cmp.Or(view.Title, title), !s.inPreview)
	frame.Note = cmp.Or(view.Note, note)
	return frame.Draw(s.theme, view.Lines, l.tree.width, l.tree.height)
}

func (e *Editor) drawPreview(l layout) []string {
	if l.preview.height == 0 {
		return nil
	}
	s, r := e.screen, e.results
	th, sections := s.theme, s.preview.Sections()
	title, section := "Preview", s.preview.Section()
	if !s.inPreview {
		section = s.preview.Marked()
	}
	if section >= 0 {
		title = sections[section].Title
	}
	if e.side.active() {
		title = e.side.title()
	} else if p := e.uses.prospect; p != nil && p.manifest == nil && !s.inPreview && s.failure == nil {
		frame := paneFrame(s, l, p.Kind, false)
		frame.Note = th.Dim.Apply(display.Line(p.Template))
		return frame.Draw(th, p.outline(s, l.preview.width-2), l.preview.width, l.preview.height)
	}
	frame := paneFrame(s, l, title, s.inPreview)
	width, _ := frame.Inner(l.preview.width, l.preview.height)
	lines := append(s.banner(width), s.preview.View(th, width, s.inPreview)...)
	empty := "The chart renders nothing with these values."
	switch n := len(e.uses.spots); {
	case e.side.view >= docs:
		frame.Note, empty = e.search.Note(true), e.side.summary
	case !s.Now().HasChart():
		empty = fmt.Sprintf("Without the chart, nothing is checked or rendered; you can still edit and save the release's own values. %s", s.editing.WhyNoChart(s.Now()))
	case r.latest.Result == nil:
		empty = "Rendering…"
	case s.failure != nil && r.good.Result != nil:
		frame.Note, empty = th.Warning.Apply("stale"), ""
	case s.failure != nil:
		frame.Note, empty = th.Warning.Apply("incomplete"), ""
	case e.search.Note(true) != "":
		frame.Note = e.search.Note(true)
	case e.side.active():
		frame.Note, empty = display.Line(e.side.summary), e.side.summary
	case !s.inPreview && n > 1 && e.uses.spots[e.uses.at] == s.preview.Spot():
		frame.Note = th.Dim.Apply(fmt.Sprintf("use %d of %d · %s next", e.uses.at+1, n, s.keys.Key(keymap.NextUse)))
	case len(sections) > 0:
		frame.Note = th.Dim.Apply(fmt.Sprintf("resource %d of %d", section+1, len(sections)))
	}
	if len(sections) == 0 {
		lines = append(lines, pane.Indented(pane.Wrap(empty, th.Dim, width-2, 6))...)
	}
	return frame.Draw(th, lines, l.preview.width, l.preview.height)
}
