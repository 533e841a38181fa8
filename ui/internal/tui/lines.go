package tui

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"helm-tweak/keymap"
	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/fields"
	"helm-tweak/render/secret"
	"helm-tweak/ui/internal/display"
	"helm-tweak/ui/internal/tui/mode"
	"helm-tweak/ui/internal/tui/pane"
	"helm-tweak/ui/internal/tui/pane/dialog"
)

// This file has what can be done with a line of the preview.

func actInPreview(s *screen, r *results, a keymap.Action) mode.Effect {
	if s.keys.Binding(a).Scope == keymap.Moving {
		s.preview.Do(a)
		return nil
	}
	origin, known := r.origin(s.preview.Spot())
	switch {
	case a == keymap.Read:
		return readLine(s)
	case !known:
		return mode.Say("this line is not part of a manifest; %s shows those again", s.keys.Key(keymap.View))
	case a == keymap.Template:
		return showTemplate(s, origin)
	case len(origin.Keys) == 0:
		return mode.Say("no value makes this line; %s shows its template, and %s the keys of the resource", s.keys.Key(keymap.Template), s.keys.Key(keymap.Reachers))
	case len(origin.Keys) == 1:
		return goToKey(s, origin.Keys[0])
	}
	row := func(i int) string {
		v, _ := model.Lookup(s.Now().Effective(), origin.Keys[i])
		return display.Line(origin.Keys[i].String()) + "  " + s.tree.Summary(origin.Keys[i], v, s.theme)
	}
	return mode.Open{Mode: &mode.Picker{
		Title: "Values behind this line", List: dialog.List{Len: len(origin.Keys), Row: row},
		Choose: func(i int) mode.Effect { return goToKey(s, origin.Keys[i]) },
	}}
}

func goToKey(s *screen, key model.Path) mode.Effect { return mode.GoTo(s, s.tree, key) }

func showTemplate(s *screen, origin render.Origin) mode.Effect {
	files := s.Now().Chart.Files()
	i := slices.IndexFunc(files, func(f render.File) bool { return f.Name == origin.Template })
	if i < 0 {
		return mode.Say("no template printed this line")
	}
	lines := strings.Split(strings.TrimRight(string(files[i].Data), "\r\n"), "\n")
	for n, line := range lines {
		text := display.Line(strings.ReplaceAll(pane.Clip(strings.TrimSuffix(line, "\r")), "\t", "    "))
		lines[n] = s.theme.Dim.Apply(fmt.Sprintf("  %4d  ", n+1)) + text
		if n+1 == origin.Line {
			lines[n] = s.theme.Accent.Apply(fmt.Sprintf("› %4d  %s", n+1, text))
		}
	}
	return mode.Page(fmt.Sprintf("%s:%d", origin.Template, origin.Line), lines, origin.Line-1)
}

// readLine opens the value on the preview's line, which the pane may cut short
// and a Secret holds in base64.
func readLine(s *screen) mode.Effect {
	title, text := "Line", strings.TrimSpace(s.preview.Line())
	if text == "" {
		return mode.Say("this line has no value")
	}
	if spot := s.preview.Spot(); spot.Manifest != nil {
		outline := fields.Parse(spot.Manifest.Text)
		on := outline.On(spot.Line)
		// A scalar of several lines may have a secret on another one.
		hidden := s.masked && (outline.Line(spot.Line) != s.preview.Line() || len(on) > 0 && strings.Contains(on[0].Text, "\n"))
		if len(on) == 1 && on[0].Text != "" && !hidden {
			title, text = valueOf(spot.Manifest, on[0])
		}
	}
	const margins = 8
	var lines []string
	for line := range strings.Lines(text) {
		line = display.Line(strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    "))
		lines = append(lines, strings.Split(ansi.Hardwrap(line, s.width-margins, true), "\n")...)
	}
	return mode.Page(title, pane.Indented(lines), 0)
}

func valueOf(m *render.Manifest, field fields.Scalar) (title, text string) {
	title = field.Path.Last().String()
	data, err := base64.StdEncoding.DecodeString(field.Text)
	if err == nil && utf8.Valid(data) && secret.IsData(m.Kind, field.Path) && field.Path[0].Key() == "data" {
		return title + ", decoded", string(data)
	}
	return title, field.Text
}
