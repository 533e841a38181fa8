package ui

import (
	"encoding/base64"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"helm-tweak/model"
	"helm-tweak/ui/internal/safe"
)

// readLine opens the value on the preview's line, which the pane may cut short
// and a Secret holds in base64.
func (e *editor) readLine() {
	title, text := "Line", strings.TrimSpace(e.preview.Line())
	if text == "" {
		e.say("this line has no value")
		return
	}
	if doc, err := model.ParseDocument("", []byte(strings.TrimPrefix(text, "- "))); err == nil && len(doc.Values()) == 1 {
		key := doc.Keys(nil)[0]
		if value, _ := doc.Values()[key].(string); value != "" {
			title, text = key, value
			if data, err := base64.StdEncoding.DecodeString(value); err == nil && utf8.Valid(data) && e.inSecretData(key, value) {
				title, text = key+", decoded", string(data)
			}
		}
	}
	const margins = 8
	var lines []string
	for line := range strings.Lines(text) {
		line = safe.Line(strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    "))
		lines = append(lines, strings.Split(ansi.Hardwrap(line, e.width-margins, true), "\n")...)
	}
	e.page(safe.Line(title), indented(lines))
}

// inSecretData reports whether the manifest at the cursor is a Secret with this entry.
func (e *editor) inSecretData(key, value string) bool {
	m := e.preview.Spot().Manifest
	if m == nil || m.Kind != "Secret" {
		return false
	}
	doc, err := model.ParseDocument("", []byte(m.Text))
	if err != nil {
		return false
	}
	stored, _ := model.Lookup(doc.Values(), model.Keys("data", key))
	return stored == value
}
