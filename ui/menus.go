package ui

import (
	"strings"

	"helm-tweak/keymap"
	"helm-tweak/model"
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
		case l.StandIn:
			note = "cannot be read here"
		case l.Entry != nil:
			note = "edits to its key go here"
		case !s.Editable(i):
			note = "cannot be saved"
		case l.Defaults:
			note = "the chart's defaults"
		}
		return layerName(s.Layers[i]) + "  " + e.theme.Dim.Apply(note)
	}, func(i int) {
		if !s.Editable(i) {
			e.complain("%s cannot take new keys", s.Layers[i])
			return
		}
		e.ws.Retarget(i)
		e.say("edits go to %s", s.Layers[i])
	}).list.Select(s.Target)
}

func layerName(l model.Layer) string {
	l.Name = shortName(l.Name)
	return safe.Line(l.String())
}
