package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"helm-tweak/keymap"
	"helm-tweak/render"
	"helm-tweak/render/check"
	"helm-tweak/ui/internal/pane"
	"helm-tweak/ui/internal/pane/dialog"
	"helm-tweak/ui/internal/pane/tree"
	"helm-tweak/ui/internal/safe"
)

// View implements tea.Model.
func (e *editor) View() (screen string) {
	defer func() {
		if r := recover(); r != nil {
			e.crash, screen = r, "Internal error. Press a key to leave; your edits are kept as a draft."
		}
	}()
	switch {
	case e.width == 0:
		return ""
	case e.width < minWidth || e.height < minHeight:
		return pane.Fit(fmt.Sprintf("Needs %dx%d", minWidth, minHeight), e.width)
	}
	if f, ok := e.mode.(*searchField); ok {
		f.refresh()
	}
	l := e.layout()
	body := e.drawTree(l)
	if right := e.drawPreview(l); l.stacked || len(body) == 0 {
		body = append(body, right...)
	} else {
		for i := range right {
			body[i] += right[i]
		}
	}
	if w, ok := e.mode.(window); ok {
		frame, lines := w.draw(e.width-4, l.body.height-2)
		width := ansi.StringWidth(frame.Title+frame.Note) + 6
		for _, line := range lines {
			width = max(width, ansi.StringWidth(line))
		}
		dialog.Overlay(body, frame.Draw(e.theme, lines, min(width+2, e.width-2), min(len(lines)+2, l.body.height)), e.width)
	}
	return strings.Join(slices.Concat([]string{e.header()}, body, e.detail(l.detail), []string{e.footer()}), "\n")
}

func (e *editor) header() string {
	s, th := e.ws.Now(), e.theme
	file := layerName(s.Layers[s.Target])
	if s.IsNew() && s.File() != "" {
		file += " (new file)"
	}
	if len(s.Unsaved()) > 0 {
		file += th.Warning.Apply(" ●")
	}
	counts := map[check.Severity]int{}
	for _, f := range e.findings {
		counts[f.Severity]++
	}
	status := ""
	if e.masked {
		status = th.Dim.Apply("secrets hidden") + "  "
	}
	for _, severity := range []check.Severity{check.Error, check.Warning, check.Info} {
		if glyph, paint := pane.Severity(th, severity); counts[severity] > 0 {
			status += paint.Apply(fmt.Sprint(glyph, " ", counts[severity])) + "  "
		}
	}
	if len(e.findings) == 0 && e.failure() == nil && e.latest.Stage > 0 {
		status += th.Added.Apply("✓") + "  "
	}
	dot := th.Dim.Apply(" · ")
	release := cmp.Or(s.Options.ReleaseName, render.DefaultReleaseName) + "/" + cmp.Or(s.Options.Namespace, render.DefaultNamespace)
	about := " " + th.Strong.Apply(safe.Line(s.Chart.Name())) + " " + safe.Line(s.Chart.Version()) + dot + safe.Line(release)
	// The file matters more than the chart's name, so that gives way first.
	about = ansi.Truncate(about, max(e.width-ansi.StringWidth(dot+file+status)-1, 8), "…")
	return pane.Spread(about+dot+file, strings.TrimSuffix(status, " "), e.width)
}

func (e *editor) paneFrame(l layout, title string, focused bool) pane.Frame {
	_, covered := e.mode.(window)
	paint := e.theme.Plain
	if focused {
		paint = e.theme.Accent
	}
	return pane.Frame{Title: paint.Apply(safe.Line(title)), Focused: focused && !covered, Open: l.stacked}
}

func (e *editor) treeLook(l layout) tree.Look {
	width, _ := pane.Frame{Open: l.stacked}.Inner(l.tree.width, l.tree.height)
	return tree.Look{Theme: e.theme, Width: width, Focused: !e.inPreview, FixKey: e.keys.Key(keymap.Fix)}
}

func (e *editor) drawTree(l layout) []string {
	if l.tree.height == 0 {
		return nil
	}
	frame, look := e.paneFrame(l, "Values", !e.inPreview), e.treeLook(l)
	_, height := frame.Inner(l.tree.width, l.tree.height)
	if e.tree.Filtered() {
		frame = e.paneFrame(l, "Values that you set", !e.inPreview)
	}
	if e.search.query != "" && !e.search.inPreview {
		frame.Note = e.search.String()
	}
	var lines []string
	switch m := e.mode.(type) {
	case *keyField:
		look.Input = m.input()
	case *valueField:
		if m.area == nil {
			look.Input = m.input()
			break
		}
		frame, lines = e.paneFrame(l, m.title(), true), indented(m.area.View())
		frame.Note = m.label()
	case *searchField:
		if !e.search.inPreview && e.search.query != "" {
			lines = append(m.list.View(e.theme, height), "")
		}
	}
	if lines == nil {
		lines = e.tree.View(look)
	}
	return frame.Draw(e.theme, lines, l.tree.width, l.tree.height)
}

// banner says above the manifests why they are not those of the present values.
func (e *editor) banner(width int) []string {
	f := e.failure()
	if f == nil {
		return nil
	}
	text := f.Error()
	if e.masked { // Helm's words may quote a value
		text = fmt.Sprintf("the %s step fails; %s lists the findings", f.Kind, e.keys.Key(keymap.Findings))
	}
	return indented(pane.Wrap("✖ "+strings.ReplaceAll(text, "\n", " "), e.theme.Error, width-2, max(e.height/12, 2)))
}

func (e *editor) drawPreview(l layout) []string {
	if l.preview.height == 0 {
		return nil
	}
	th, sections := e.theme, e.preview.Sections()
	title := "Preview"
	if i := e.preview.Section(); i >= 0 {
		title = sections[i].Title
	}
	if e.compare.against != noComparison {
		title = "Changes " + e.compare.against.String()
	}
	frame := e.paneFrame(l, title, e.inPreview)
	width, _ := frame.Inner(l.preview.width, l.preview.height)
	lines := append(e.banner(width), e.preview.View(th, width, e.inPreview)...)
	empty := "The chart renders nothing with these values."
	switch n := len(e.uses.spots); {
	case e.latest.Result == nil:
		empty = "Rendering…"
	case e.failure() != nil && e.good.Result != nil:
		frame.Note, empty = th.Warning.Apply("stale"), ""
	case e.failure() != nil:
		frame.Note, empty = th.Warning.Apply("incomplete"), ""
	case e.search.query != "" && e.search.inPreview:
		frame.Note = e.search.String()
	case e.compare.against != noComparison:
		frame.Note, empty = safe.Line(e.compare.summary), e.compare.summary
	case !e.inPreview && n > 1:
		frame.Note = th.Dim.Apply(fmt.Sprintf("use %d of %d · %s next", e.uses.at+1, n, e.keys.Key(keymap.NextUse)))
	case len(sections) > 0:
		frame.Note = th.Dim.Apply(fmt.Sprintf("resource %d of %d", e.preview.Section()+1, len(sections)))
	}
	if len(sections) == 0 {
		lines = append(lines, indented(pane.Wrap(empty, th.Dim, width-2, 4))...)
	}
	return frame.Draw(th, lines, l.preview.width, l.preview.height)
}
