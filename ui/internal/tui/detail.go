package tui

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"helm-tweak/keymap"
	"helm-tweak/model"
	"helm-tweak/ui/internal/core/workspace"
	"helm-tweak/ui/internal/display"
	"helm-tweak/ui/internal/tui/mode"
	"helm-tweak/ui/internal/tui/pane"
)

// detail draws the lines below the panes: where the cursor is, then a notice or
// what the chart says about it.
type detail struct {
	screen  *screen
	results *results
	uses    *uses
}

func (d detail) draw(height int) []string {
	s := d.screen
	width, key, warning := s.width-2, s.cursor(), ""
	if inset, ok := s.mode.(mode.Inset); ok {
		key, warning = inset.Subject(s)
	}
	where, about := d.describeKey(key, width, height-1)
	if s.inPreview {
		where, about = d.describeLine(width, height-1)
	}
	if warning != "" {
		about = pane.Wrap(warning, s.theme.Warning, width, height-1)
	}
	return below(s, append([]string{where}, about...), height)
}

// below fills the lines under the panes, where a notice takes the place of all but the first.
func below(s *screen, lines []string, height int) []string {
	width := s.width - 2
	if s.notice.Text != "" {
		text, paint := s.notice.Text, s.theme.Added
		if s.notice.Bad {
			text, paint = "✖ "+text, s.theme.Error
		}
		said := pane.Wrap(strings.ReplaceAll(text, "\n", " "), paint, width, height)
		lines = append(lines[:min(1, height-len(said))], said...)
	}
	lines = append(lines, make([]string, height)...)[:height]
	for i := range lines {
		lines[i] = pane.Fit(" "+lines[i], s.width)
	}
	return lines
}

func (d detail) describeKey(key model.Path, width, height int) (string, []string) {
	if len(key) == 0 {
		return "", nil
	}
	th, path := d.screen.theme, pane.Steps(key)
	layers := ansi.Truncate(d.describeLayers(key), max(width-ansi.StringWidth(path)-2, width/3), "…")
	path = pane.Shorten(path, width-ansi.StringWidth(layers)-2)
	var about []string
	if u := d.uses; u.known && u.key.Equal(key) && len(u.spots) == 0 && d.screen.failure == nil && d.screen.Now().HasChart() {
		if _, exists := model.Lookup(d.screen.Now().Shown(), key); exists || u.prospect != nil {
			about = []string{d.whyUnused(key)}
		}
	}
	if doc := d.doc(key); len(about) < height {
		about = append(pane.Wrap(doc, th.Dim, width, height-len(about)), about...)
	} else if doc != "" {
		about[0] += th.Dim.Apply(" · " + display.Line(pane.Clip(doc)))
	}
	return pane.Spread(th.Strong.Apply(path), layers, width), about
}

func (d detail) doc(key model.Path) string {
	if s := d.screen; s.keyIndex != nil {
		return s.keyIndex.At(s.Now().Effective(), key).Doc()
	}
	return d.screen.Now().Doc(key)
}

// whyUnused says why a key makes no line, and what would change that.
func (d detail) whyUnused(key model.Path) string {
	s, p := d.screen, d.uses.prospect
	_, isSet := s.Now().Layers.Setter(key)
	switch switches := mode.Switches(s, key, d.uses.use.Switch); {
	case p != nil && len(switches) > 0 && isSet:
		return s.theme.Warning.Apply(display.Line(fmt.Sprintf("no effect yet; %s sets %s", s.keys.Key(keymap.SwitchOn), mode.Spell(switches))))
	case len(switches) > 0 && len(d.uses.use.Switch) > 0:
		return s.theme.Info.Apply(display.Line(fmt.Sprintf("%s; %s switches it on", workspace.WhyUnused(d.uses.use), s.keys.Key(keymap.SwitchOn))))
	case p != nil && !isSet:
		return s.theme.Info.Apply(display.Line(p.String()))
	}
	return s.theme.Info.Apply(display.Line(workspace.WhyUnused(d.uses.use)))
}

// describeLayers names who sets a key: "prod.yaml:9, over default 90Mi".
func (d detail) describeLayers(key model.Path) string {
	var parts []string
	for i, setting := range d.screen.Now().Settings(key) {
		setting.Layer = pane.ShortName(setting.Layer)
		text := display.Line(setting.Place())
		if i > 0 && model.IsLeaf(setting.Value) {
			text += " " + d.screen.tree.Summary(key, setting.Value, d.screen.theme)
		}
		parts = append(parts, text)
	}
	return strings.Join(parts, ", over ")
}

func (d detail) describeLine(width, height int) (string, []string) {
	th := d.screen.theme
	origin, _ := d.results.origin(d.screen.preview.Spot())
	where := origin.Template
	if origin.Line > 0 {
		where += fmt.Sprint(":", origin.Line)
	}
	where = th.Strong.Apply(display.Line(where))
	if f := d.screen.preview.Finding(); f != nil {
		_, paint := pane.Severity(th, f.Severity)
		return where, pane.Wrap(f.Message, paint, width, height)
	}
	if len(origin.Keys) == 0 {
		return where, nil
	}
	return where, pane.Wrap("from "+strings.Join(display.Names(origin.Keys), ", "), th.Dim, width, height)
}
