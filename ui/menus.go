package ui

import (
	"strings"

	"helm-tweak/keymap"
	"helm-tweak/ui/internal/pane"
	"helm-tweak/ui/internal/safe"
)

func (e *editor) showHelp() {
	const keysWidth = 16
	var lines []string
	var scope keymap.Scope
	for _, b := range e.keys.Bindings() {
		if b.Scope != scope {
			scope = b.Scope
			lines = append(lines, "", " "+e.theme.Strong.Apply(string(scope)))
		}
		keys := strings.Join(b.Keys, " ")
		for _, text := range pane.Wrap(b.Help, e.theme.Plain, e.width-keysWidth-8, 3) {
			lines = append(lines, "  "+pane.Fit(e.theme.Accent.Apply(keys), keysWidth)+text)
			keys = ""
		}
	}
	e.page("Keys", lines[1:])
}

func (e *editor) listResources() {
	sections := e.preview.Sections()
	if len(sections) == 0 {
		e.say("there are no resources to list")
		return
	}
	names := make([]string, len(sections))
	for i, s := range sections {
		names[i] = s.Title + " " + s.Note
	}
	e.find("Resources", names, func(i int) string {
		s, mark := sections[i], " "
		if len(s.Changes) > 0 {
			mark = e.theme.Added.Apply("+")
		}
		if f := e.preview.FindingIn(s.Manifest); f != nil {
			glyph, paint := pane.Severity(e.theme, f.Severity)
			mark = paint.Apply(glyph)
		}
		return mark + " " + safe.Line(s.Title) + "  " + e.theme.Dim.Apply(safe.Line(s.Note))
	}, func(i int) {
		e.inPreview = true
		e.resize()
		e.preview.ShowSection(i)
	}).list.Select(e.preview.Section())
}

func (e *editor) chooseLayer() {
	s := e.ws.Now()
	e.pick("Layers, weakest first", len(s.Layers), func(i int) string {
		note := ""
		switch l := s.Layers[i]; {
		case i == s.Target:
			note = "edits go here"
		case !s.Editable(i):
			note = "cannot be saved"
		case l.Defaults:
			note = "the chart's defaults"
		}
		return safe.Line(shortName(s.Layers[i].Name)) + "  " + e.theme.Dim.Apply(note)
	}, func(i int) {
		if !s.Editable(i) {
			e.complain("%s is not in a file that can be saved; editing one of its keys moves that key to a file", s.Layers[i].Name)
			return
		}
		e.ws.Retarget(i)
		e.say("edits go to %s", s.Layers[i].Name)
	}).list.Select(s.Target)
}
