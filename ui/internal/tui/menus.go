package tui

import (
	"strings"

	"helm-tweak/model"
	"helm-tweak/ui/internal/core/workspace"
	"helm-tweak/ui/internal/display"
	"helm-tweak/ui/internal/tui/mode"
	"helm-tweak/ui/internal/tui/pane"
	"helm-tweak/ui/internal/tui/pane/dialog"
)

func listResources(s *screen) mode.Effect {
	sections, th := s.preview.Sections(), s.theme
	if len(sections) == 0 {
		return mode.Say("there are no resources to list")
	}
	names := make([]string, len(sections))
	for i, section := range sections {
		names[i] = section.Title + " " + section.Note
	}
	row := func(i int) string {
		section, mark := sections[i], " "
		if len(section.Changes) > 0 {
			mark = th.Added.Apply("+")
		}
		if f := s.preview.FindingIn(section.Manifest); f != nil {
			glyph, paint := pane.Severity(th, f.Severity)
			mark = paint.Apply(glyph)
		}
		return mark + " " + display.Line(section.Title) + "  " + th.Dim.Apply(display.Line(section.Note))
	}
	finder := &mode.Finder{Title: "Resources", Names: names, Row: row, Choose: func(i int) mode.Effect {
		s.inPreview = true
		s.resize()
		s.preview.ShowSection(i)
		return nil
	}}
	return finder.Open(s.preview.Section())
}

// chooseLayer lists the layers and, once one is chosen, a last row that ends that.
func chooseLayer(s *screen) mode.Effect {
	now := s.Now()
	p := &mode.Picker{Title: "Layers, weakest first", List: dialog.List{Len: len(now.Layers)}}
	if now.Chosen {
		p.List.Len++
	}
	p.List.Row = func(i int) string {
		if i == len(now.Layers) {
			return "automatic  " + s.theme.Dim.Apply("each edit goes where it takes effect")
		}
		return pane.LayerName(now.Layers[i]) + "  " + s.theme.Dim.Apply(display.Line(strings.TrimPrefix(layerNote(now, i)+sharedNote(now, i), " · ")))
	}
	p.Choose = func(i int) mode.Effect {
		said := mode.Say("each edit goes where it takes effect")
		switch {
		case i == len(now.Layers):
			i = -1
		case now.Layers[i].Encrypted:
			return mode.Complain("%v", &model.EncryptedError{File: now.Layers[i].Document.Name()})
		case !now.Layers[i].Writable():
			return mode.Complain("%s cannot take new keys", now.Layers[i])
		default:
			said = mode.Say("every edit goes to %s%s", now.Layers[i], sharedNote(now, i))
		}
		if err := s.ws.Choose(now.Layers, i); err != nil {
			return mode.Complain("%v", err)
		}
		return mode.All{said, mode.Changed{}}
	}
	p.List.Select(now.Target)
	return mode.Open{Mode: p}
}

func layerNote(s *workspace.Snapshot, i int) string {
	switch l := s.Layers[i]; {
	case i == s.Target && s.Chosen:
		return "every edit goes here"
	case i == s.Target:
		return "edits go here"
	case l.IsStandIn():
		return "cannot be read here"
	case l.Encrypted:
		return "encrypted"
	case l.Entry != nil:
		return "edits to its key go here"
	case !l.Writable():
		return "cannot be saved"
	case l.IsDefaults():
		return "the chart's defaults"
	}
	return ""
}

func sharedNote(s *workspace.Snapshot, i int) string {
	if ids := s.Reach(i); len(ids) > 0 {
		return " · shared with " + display.Some(ids)
	}
	return ""
}
