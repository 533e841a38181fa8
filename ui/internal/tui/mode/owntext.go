package mode

import (
	"fmt"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"helm-tweak/keymap"
	"helm-tweak/model"
	"helm-tweak/ui/internal/core/workspace"
	"helm-tweak/ui/internal/display"
	"helm-tweak/ui/internal/tui/pane"
	"helm-tweak/ui/internal/tui/pane/dialog"
	"helm-tweak/ui/internal/tui/pane/field"
)

// An ownText is a map or list as the user spelt it in one layer, with what lies beneath that as a reference.
type ownText struct {
	// layer is zero where no file spells the value in one piece, as in a patch that an edit would create.
	layer model.LayerID
	text  string
	// isList says that the value replaces what is beneath it, and is not merged with it.
	isList bool

	title     string
	reference dialog.Pager
}

// newOwnText returns nil for a list that the user has yet to copy, with the text of that list.
func newOwnText(s *workspace.Snapshot, path model.Path) (*ownText, string) {
	value, _ := model.Lookup(s.Basis(), path)
	o, l := &ownText{isList: model.TypeOf(value) == model.TypeList}, destination(s, path)
	spells := l.Document != nil && l.Entry == nil && l.Writable() && (l.Sets(path) || !o.isList && !path.InList())
	at := slices.IndexFunc(s.Layers, func(other model.Layer) bool { return spells && other.ID() == l.ID() })
	switch own, _ := model.Lookup(s.Overrides(), path); {
	case at >= 0:
		o.layer = l.ID()
		if mine, _ := model.Lookup(l.Values(), path); !model.IsLeaf(mine) {
			o.text = l.Document.OwnText(path)
		}
	case o.isList || path.InList():
		return nil, s.YAML(path)
	case !model.IsLeaf(own):
		o.text, at = model.FormatYAML(own), 0
	default:
		at = 0
	}
	if text, from := s.Beneath(at, path); text != "" && !path.InList() && !s.Layers[at].IsDefaults() {
		o.title = strings.Join(from, " over ")
		o.reference.Lines = strings.Split(strings.TrimRight(text, "\r\n"), "\n")
	}
	return o, o.text
}

// change returns what gives the layer the text. No text at all takes the user's value away.
func (o *ownText) change(s *workspace.Snapshot, path model.Path, text string) (c workspace.Change, err error) {
	at := slices.IndexFunc(s.Layers, func(l model.Layer) bool { return l.ID() == o.layer })
	if at < 0 {
		return o.edits(s, path, text)
	}
	doc := s.Layers[at].Document
	if mine, _ := model.Lookup(doc.Values(), path); !model.IsLeaf(mine) && doc.OwnText(path) != o.text {
		return c, fmt.Errorf("%s has changed in %s meanwhile", path, s.Layers[at])
	}
	hasValue := slices.ContainsFunc(strings.Split(text, "\n"), func(line string) bool {
		line = strings.TrimSpace(line)
		return line != "" && line[0] != '#'
	})
	switch {
	case strings.TrimSpace(text) == "":
		c.Document, err = doc.Apply(model.Delete(path))
		return c, err
	case !hasValue: // null would remove the defaults
		text = strings.TrimRight(text, "\n") + map[bool]string{true: "\n[]", false: "\n{}"}[o.isList]
	}
	c.Document, err = doc.WithText(path, text)
	return c, err
}

// edits returns the change key by key, for the layers to place.
func (o *ownText) edits(s *workspace.Snapshot, path model.Path, text string) (c workspace.Change, err error) {
	var trees [2]model.Values
	for i, text := range []string{o.text, text} {
		edit, err := model.SetYAML(path, text)
		if err != nil {
			return c, err
		}
		if edit.Value == nil {
			edit.Value = model.Values{}
		}
		trees[i] = model.With(nil, path, edit.Value)
	}
	for _, key := range model.Differences(trees[0], trees[1]) {
		if value, kept := model.Lookup(trees[1], key); kept && text != "" {
			c.Edits = append(c.Edits, model.Set(key, value))
		} else {
			c.Edits = append(c.Edits, s.Stack().Reset(key))
		}
	}
	return c, nil
}

// scroll moves the reference if the key is for that.
func (o *ownText) scroll(e Editor, msg tea.KeyMsg) bool {
	return (msg.Type == tea.KeyPgUp || msg.Type == tea.KeyPgDown) && o.reference.Do(e.Keys().Lookup(msg.String(), keymap.Moving))
}

// draw puts the reference beside the field, or below it in a narrow pane.
func (o *ownText) draw(e Editor, area *field.Area, width, height int) []string {
	const wide, low = 70, 6
	th := e.Theme()
	reference := func(height int) []string {
		lines, percent, more := o.reference.View(height - 1)
		title := display.Line(o.title) + ", for reference"
		if more {
			title += fmt.Sprint(" · ", percent, "%")
		}
		shown := []string{th.Dim.Apply("│ ") + th.Strong.Apply(title)}
		for _, line := range append(slices.Clip(lines), make([]string, height-1-len(lines))...) {
			shown = append(shown, th.Dim.Apply("│ "+display.Line(pane.Clip(strings.TrimRight(line, "\r")))))
		}
		return shown
	}
	switch {
	case o.title == "" || height < 2 || width < wide && height < low:
		area.Resize(width-2, height)
		return pane.Indented(area.View())
	case width < wide:
		area.Resize(width-2, height/2)
		return append(pane.Indented(area.View()), reference(height-height/2)...)
	}
	area.Resize(width/2-2, height)
	lines, left := reference(height), append(pane.Indented(area.View()), make([]string, height)...)
	for i := range lines {
		lines[i] = pane.Fit(left[i], width/2) + lines[i]
	}
	return lines
}
