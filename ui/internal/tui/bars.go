package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"helm-tweak/keymap"
	"helm-tweak/render"
	"helm-tweak/render/check"
	"helm-tweak/ui/internal/display"
	"helm-tweak/ui/internal/tui/live"
	"helm-tweak/ui/internal/tui/mode"
	"helm-tweak/ui/internal/tui/pane"
)

// This file draws the first and the last line of the screen.

func header(s *screen, r *results) string {
	now, th := s.Now(), s.theme
	if now.Cluster == nil && s.editing.ListsInstalled() {
		return pane.Spread(" "+th.Strong.Apply("Installed releases"), contextName(s, s.editing.Listed.Context)+" ", s.width)
	}
	dot := th.Dim.Apply(" · ")
	release := cmp.Or(now.Options.ReleaseName, render.DefaultReleaseName) + "/" + cmp.Or(now.Options.Namespace, render.DefaultNamespace)
	if c := now.Cluster; c != nil && s.editing.ListsInstalled() { // as the list has it
		release = c.Namespace + "/" + c.Name
	}
	about := " "
	if environment := now.Environment(); s.table != nil {
		about += th.Accent.Apply(display.Line(s.table.Name(s.table.Column))) + dot
	} else if environment != "" {
		about += th.Accent.Apply(display.Line(environment)) + dot
	}
	name, version := now.Chart.Name(), now.Chart.Version()
	if !now.HasChart() {
		name, version = "no chart", ""
		if now.Declared != nil {
			name, version = now.Declared.ChartName()
		}
	}
	about += strings.TrimSpace(th.Strong.Apply(display.Line(name))+" "+display.Line(version)) + dot + display.Line(release)
	file, state := dot+fileNames(s), status(s, r)
	// The file matters more than the chart's name, so that gives way first.
	about = ansi.Truncate(about, max(s.width-ansi.StringWidth(file+state)-1, 8), "…")
	return pane.Spread(about+file, " "+strings.TrimSuffix(state, " "), s.width)
}

// fileNames names the layer that edits go to, and every other file that a save would write.
func fileNames(s *screen) string {
	now := s.Now()
	unsaved, mark := now.Files.Unsaved(), s.theme.Warning.Apply(" ●")
	names := pane.LayerName(now.Layers[now.Target])
	if now.IsNew() && now.File() != "" {
		names += " (new file)"
	}
	if slices.Contains(unsaved, now.File()) {
		names += mark
	}
	if others := unsavedNames(s, slices.DeleteFunc(unsaved, func(name string) bool { return name == now.File() }), s.width*3/5-ansi.StringWidth(names)); others != "" {
		names += s.theme.Dim.Apply(" + ") + others
	}
	return names
}

// unsavedNames names files, or counts them if they would crowd the line.
func unsavedNames(s *screen, unsaved []string, room int) string {
	mark := s.theme.Warning.Apply(" ●")
	names := make([]string, len(unsaved))
	for i, name := range unsaved {
		names[i] = display.Line(cmp.Or(pane.ShortName(name), "new file")) + mark
	}
	if text := strings.Join(names, s.theme.Dim.Apply(" + ")); ansi.StringWidth(text) <= max(room, 0) {
		return text
	}
	return display.Count(len(names), "file") + mark
}

// contextName keeps the end of a long name, which is what tells those of one cloud apart.
func contextName(s *screen, name string) string {
	name = display.Line(name)
	if more := ansi.StringWidth(name) - s.width/4; more > 0 {
		name = ansi.TruncateLeft(name, more+1, "…")
	}
	return s.theme.Accent.Apply("⎈ " + name)
}

func status(s *screen, r *results) string {
	counts := map[check.Severity]int{}
	for _, f := range r.findings {
		counts[f.Severity]++
	}
	helm := s.Now().Helm
	helm.Guess = false
	text := s.theme.Dim.Apply(helm.String()) + "  "
	if !s.Now().HasChart() {
		text = s.theme.Warning.Apply("nothing is checked") + "  "
	} else if s.Now().Helm.Guess {
		text = s.theme.Dim.Apply(helm.String()+" assumed") + "  "
	}
	if c := s.Now().Cluster; c != nil {
		if c.Client.IsLost() {
			text = s.theme.Warning.Apply("no answer") + "  " + text
		}
		text = contextName(s, c.Client.Context) + "  " + text
	}
	if s.masked {
		text += s.theme.Dim.Apply("secrets hidden") + "  "
	}
	for _, severity := range []check.Severity{check.Error, check.Warning, check.Info} {
		if glyph, paint := pane.Severity(s.theme, severity); counts[severity] > 0 {
			text += paint.Apply(fmt.Sprint(glyph, " ", counts[severity])) + "  "
		}
	}
	if r.latest.Stage == live.Rendered && (r.latest.Awaited || !r.checked) {
		text += s.theme.Dim.Apply("checking…") + "  "
	} else if !r.foreseen && !r.typing && s.Now().Cluster != nil {
		text += s.theme.Dim.Apply("asking…") + "  "
	} else if (r.foreseen || s.Now().Cluster == nil) && len(r.findings) == 0 && s.failure == nil && r.checked && s.Now().HasChart() {
		text += s.theme.Added.Apply("✓") + "  "
	}
	return text
}

var (
	treeActions = []keymap.Action{
		keymap.Edit, keymap.Add, keymap.Search, keymap.Save, keymap.Drop, keymap.Docs, keymap.FileText, keymap.Comment, keymap.Export,
		keymap.Undo, keymap.NextFinding, keymap.Changed, keymap.View, keymap.Resources, keymap.Focus, keymap.Quit,
	}
	liveActions = []keymap.Action{
		keymap.Edit, keymap.Add, keymap.Search, keymap.View, keymap.Save, keymap.Export, keymap.History, keymap.Releases, keymap.Live,
		keymap.Drop, keymap.Undo, keymap.NextFinding, keymap.Changed, keymap.Focus, keymap.Quit,
	}
	tableActions = []keymap.Action{
		keymap.Edit, keymap.Promote, keymap.MoveToBase, keymap.CompareManifests, keymap.Save, keymap.FileChanges, keymap.Back,
		keymap.Drop, keymap.Undo, keymap.Search, keymap.Releases, keymap.Quit,
	}
	previewActions = []keymap.Action{
		keymap.Source, keymap.Reachers, keymap.Template, keymap.Read, keymap.Search, keymap.Resources, keymap.View,
		keymap.Focus, keymap.Zoom, keymap.Copy, keymap.Save, keymap.Quit,
	}
)

func footer(s *screen, shown view) string {
	actions := treeActions
	switch {
	case s.inPreview:
		actions = previewActions
	case s.table != nil:
		actions = tableActions
	case s.Now().HasCommand():
		actions = slices.DeleteFunc(slices.Clone(liveActions), func(a keymap.Action) bool {
			return a == keymap.Releases && s.repository == nil && !s.editing.ListsInstalled()
		})
	case s.Now().Environment() != "":
		actions = slices.Insert(slices.Clone(actions), 2, keymap.Compare, keymap.Releases)
	case s.repository != nil:
		actions = slices.Insert(slices.Clone(actions), 7, keymap.Releases)
	}
	switch {
	case shown == changedLines && s.inPreview:
		actions = []keymap.Action{keymap.Revert, keymap.NextSibling, keymap.Undo, keymap.Save, keymap.Back}
	case shown >= docs && s.inPreview:
		actions = []keymap.Action{keymap.Search, keymap.Zoom, keymap.Back}
	case shown == docs:
		actions = slices.Concat([]keymap.Action{keymap.Example, keymap.Readme}, actions)
	}
	if shown == fileText {
		actions = []keymap.Action{keymap.EditFile, keymap.Edit, keymap.Comment, keymap.Focus, keymap.Save, keymap.Back}
		if s.inPreview {
			actions = []keymap.Action{keymap.EditFile, keymap.Source, keymap.Search, keymap.Focus, keymap.Back}
		}
	}
	if f := s.tree.Finding(); f != nil && len(f.Fixes) > 0 && !s.inPreview {
		actions = slices.Concat([]keymap.Action{keymap.Fix}, actions)
	}
	var hints []mode.Hint
	for _, a := range actions {
		hints = append(hints, mode.Hint{Action: a})
	}
	return drawHints(s, hints, drawHint(s, mode.Hint{Action: keymap.Palette})+drawHint(s, mode.Hint{Action: keymap.Help}))
}

// drawHints draws as many as fit before last, or those of the mode if there is one.
func drawHints(s *screen, hints []mode.Hint, last string) string {
	line := ""
	if s.mode != nil {
		hints, last = s.mode.Hints(), ""
	}
	if f, ok := s.mode.(*mode.SearchField); ok {
		const forHints = 24
		line = f.Query(s, s.width-forHints)
	}
	for _, h := range hints {
		if text := drawHint(s, h); ansi.StringWidth(line+text+last) <= s.width {
			line += text
		}
	}
	return pane.Fit(line+last, s.width)
}

func drawHint(s *screen, h mode.Hint) string {
	b := s.keys.Binding(h.Action)
	if len(b.Keys) == 0 {
		return ""
	}
	return " " + s.theme.Accent.Apply(b.Keys[0]) + " " + s.theme.Dim.Apply(cmp.Or(h.Label, b.Label)) + " "
}
