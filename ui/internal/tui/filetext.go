package tui

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/check"
	"helm-tweak/ui/internal/core/workspace"
	"helm-tweak/ui/internal/tui/mode"
	"helm-tweak/ui/internal/tui/pane/preview"
)

// A shownFile is the file whose text is in the preview's pane.
type shownFile struct {
	name string
	// text is a manifest to the pane, which then numbers, highlights and marks its lines.
	text     *render.Manifest
	snapshot *workspace.Snapshot
	masked   bool
	key      model.Path
}

// fileOf returns the user's file that spells a key, or the nearest key around it, and the line.
// That is the file that edits go to if none does.
func fileOf(s *workspace.Snapshot, key model.Path) (doc *model.Document, line int) {
	for ; len(key) > 0; key = key.Parent() {
		i, set := s.Stack().Holder(key)
		switch {
		case !set:
		case s.Layers[i].Entry != nil:
			return s.Layers[i].Entry.Document, s.Layers[i].Entry.Position().Line
		case s.Layers[i].Writable() || s.Layers[i].Encrypted:
			at, _ := s.Layers[i].Document.Locate(key)
			return s.Layers[i].Document, at.Line
		}
	}
	return s.Layers[s.Target].Document, 0
}

// comments matches what may be one. It may hold an older secret, which nothing shows to be one.
var comments = regexp.MustCompile(`(?m)(^|[ \t])#.*`)

// showFile keeps the text, its findings and its cursor up with the tree.
func (c *side) showFile() {
	s, now, key := c.screen, c.screen.Now(), c.screen.subject()
	if _, typing := s.mode.(mode.Typist); typing && c.results.latest.Snapshot != nil && c.results.latest.Snapshot.Number > now.Number {
		now = c.results.latest.Snapshot
	}
	was := cmp.Or(c.file, &shownFile{})
	doc, line := fileOf(now, key)
	if doc == nil {
		s.preview.SetSections(nil)
		c.file, c.summary = nil, "These values are in no file."
		return
	}
	file := *was
	file.name, file.snapshot, file.masked, file.key = doc.Name(), now, s.masked, key
	if file.name != was.name || now != was.snapshot || s.masked != was.masked {
		data, _ := now.Files.Read(file.name) // a new file is empty
		text, _ := model.DecodeText(data)    // the layer was read from it
		if s.masked {
			text = comments.ReplaceAllString(s.redactor().File(text), "$1# …")
		}
		file.text = &render.Manifest{Text: strings.TrimSuffix(strings.ReplaceAll(text, "\r\n", "\n"), "\n")}
		s.preview.SetSections([]preview.Section{{Title: cmp.Or(file.name, "new file"), Manifest: file.text, First: 1, IsFile: true}})
	}
	c.file = &file
	var findings []check.Finding
	for _, f := range c.results.findings {
		if f.Line > 0 && f.File == file.name {
			f.Targets = []check.Target{{Manifest: file.text, Line: f.Line}}
			findings = append(findings, f)
		}
	}
	s.preview.SetFindings(findings)
	spots := []preview.Spot{{Manifest: file.text, Line: line}}
	s.preview.MarkUses(spots[:min(line, 1)], nil)
	if line > 0 && (!key.Equal(was.key) || file.text != was.text && !s.inPreview || was.text == nil) {
		s.preview.Show(spots...)
	}
}

// keyOnLine returns the deepest key that the shown file spells on the line at the preview's cursor, or last before it.
func (c *side) keyOnLine() (found model.Path) {
	best, cursor := 0, c.screen.preview.Spot().Line
	for _, l := range c.screen.Now().Layers {
		if l.Document == nil || l.Document.Name() != c.file.name {
			continue
		}
		for key := range model.Walk(l.Values()) {
			if at, ok := l.Document.Locate(key); ok && at.Line <= cursor && (at.Line > best || at.Line == best && len(key) > len(found)) {
				best, found = at.Line, slices.Clone(key)
			}
		}
	}
	return found
}

// editFile opens the user's editor at the key at the cursor, or at the cursor in the file's text.
func (c *side) editFile() mode.Effect {
	s := c.screen
	doc, line := fileOf(s.Now(), s.cursor())
	if doc == nil {
		return mode.Say("these values are in no file")
	}
	if c.file != nil && s.inPreview {
		line = s.preview.Spot().Line
	}
	return mode.EditFile(s, doc, max(line, 1))
}
