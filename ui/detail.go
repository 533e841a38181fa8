package ui

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"helm-tweak/keymap"
	"helm-tweak/model"
	"helm-tweak/ui/internal/pane"
	"helm-tweak/ui/internal/safe"
	"helm-tweak/ui/internal/workspace"
)

// detail draws the lines below the panes: where the cursor is, then a notice or
// what the chart says about it.
func (e *editor) detail(height int) []string {
	width := e.width - 2
	where, about := e.describeKey(width, height-1)
	if e.inPreview {
		where, about = e.describeLine(width, height-1)
	}
	lines := append([]string{where}, about...)
	if f, ok := e.mode.(*valueField); ok && f.problem != nil {
		lines = append(lines[:1], pane.Wrap(f.problem.Error(), e.theme.Warning, width, height-1)...)
	}
	if e.notice.text != "" {
		text, paint := e.notice.text, e.theme.Added
		if e.notice.bad {
			text, paint = "✖ "+text, e.theme.Error
		}
		said := pane.Wrap(strings.ReplaceAll(text, "\n", " "), paint, width, height)
		lines = append(lines[:min(1, height-len(said))], said...)
	}
	lines = append(lines, make([]string, height)...)[:height]
	for i := range lines {
		lines[i] = pane.Fit(" "+lines[i], e.width)
	}
	return lines
}

func (e *editor) describeKey(width, height int) (string, []string) {
	key, s, th := e.focusKey(), e.ws.Now(), e.theme
	switch m := e.mode.(type) {
	case *keyField:
		key = m.parent.Child(m.line.Text())
	case *searchField:
		key = m.chosen()
	}
	if len(key) == 0 {
		return "", nil
	}
	words := make([]string, len(key))
	for i, step := range key {
		words[i] = safe.Line(pane.Clip(step.String()))
	}
	path := strings.Join(words, " › ")
	layers := ansi.Truncate(e.describeLayers(key), max(width-ansi.StringWidth(path)-2, width/3), "…")
	if over := ansi.StringWidth(path+layers) + 2 - width; over > 0 {
		path = ansi.TruncateLeft(path, over+1, "…")
	}
	var about []string
	if e.uses.known && e.uses.key.Equal(key) && len(e.uses.spots) == 0 && e.failure() == nil {
		about = []string{th.Info.Apply(safe.Line(workspace.WhyUnused(e.uses.use)))}
	}
	if doc := s.Doc(key); len(about) < height {
		about = append(pane.Wrap(doc, th.Dim, width, height-len(about)), about...)
	} else if doc != "" {
		about[0] += th.Dim.Apply(" · " + safe.Line(pane.Clip(doc)))
	}
	return pane.Spread(th.Strong.Apply(path), layers, width), about
}

// describeLayers names who sets a key: "prod.yaml:9, over default 90Mi".
func (e *editor) describeLayers(key model.Path) string {
	var parts []string
	for i, s := range e.ws.Now().Settings(key) {
		s.Layer = shortName(s.Layer)
		text := safe.Line(s.Place())
		if i > 0 && model.IsLeaf(s.Value) {
			text += " " + e.tree.Summary(key, s.Value, e.theme)
		}
		parts = append(parts, text)
	}
	return strings.Join(parts, ", over ")
}

func (e *editor) describeLine(width, height int) (string, []string) {
	th := e.theme
	origin, _ := e.origin()
	where := origin.Template
	if origin.Line > 0 {
		where += fmt.Sprint(":", origin.Line)
	}
	where = th.Strong.Apply(safe.Line(where))
	if f := e.preview.Finding(); f != nil {
		_, paint := pane.Severity(th, f.Severity)
		return where, pane.Wrap(f.Message, paint, width, height)
	}
	if len(origin.Keys) == 0 {
		return where, nil
	}
	keys := make([]string, len(origin.Keys))
	for i, key := range origin.Keys {
		keys[i] = key.String()
	}
	return where, pane.Wrap("from "+strings.Join(keys, ", "), th.Dim, width, height)
}

// A hint is a key for the footer. An empty label means the table's.
type hint struct {
	action keymap.Action
	label  string
}

func (e *editor) footer() string {
	actions := []keymap.Action{
		keymap.Edit, keymap.Add, keymap.Drop, keymap.Fix, keymap.Search, keymap.Export, keymap.Save,
		keymap.Undo, keymap.NextFinding, keymap.Changed, keymap.View, keymap.Resources, keymap.Focus, keymap.Quit,
	}
	if e.inPreview {
		actions = []keymap.Action{keymap.Source, keymap.Template, keymap.Read, keymap.Search, keymap.Resources, keymap.View, keymap.Focus, keymap.Zoom, keymap.Copy, keymap.Save, keymap.Quit}
	}
	var hints []hint
	for _, a := range actions {
		hints = append(hints, hint{action: a})
	}
	line, last := "", e.drawHint(hint{action: keymap.Help})
	if e.mode != nil {
		hints, last = e.mode.hints(), ""
	}
	if f, ok := e.mode.(*searchField); ok {
		line = pane.Fit(" "+e.theme.Accent.Apply("/")+f.line.View(e.theme, e.width-26), e.width-24)
	}
	for _, h := range hints {
		if text := e.drawHint(h); ansi.StringWidth(line+text+last) <= e.width {
			line += text
		}
	}
	return pane.Fit(line+last, e.width)
}

func (e *editor) drawHint(h hint) string {
	b := e.keys.Binding(h.action)
	if len(b.Keys) == 0 {
		return ""
	}
	if h.label != "" {
		b.Label = h.label
	}
	return " " + e.theme.Accent.Apply(b.Keys[0]) + " " + e.theme.Dim.Apply(b.Label) + " "
}
