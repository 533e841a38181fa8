package rules

import (
	"bytes"
	"encoding/json"
	"math"
	"path"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render/check/internal/finding"
	"helm-tweak/render/check/internal/probe"
)

// toText turns a map or list into the text of a file, as nearly as it can in the user's own lines.
func toText(in *probe.Inputs, key model.Path, value any) (fixes []finding.Proposal) {
	whole := like(in, model.Set(key, value), key)
	asYAML, asJSON := model.FormatYAML(value), orderedJSON(whole)
	oneLine := asJSON
	// A value that several layers share stands in no one file.
	if layer, _ := in.Setter(key); layer.Document != nil && model.Equal(value, probe.ValueAt(layer.Values(), key)) {
		asYAML = layer.Document.Text(key)
		asJSON = writtenJSON(layer.Document, key, value, oneLine)
	}
	named := fileLanguages[path.Ext(key.Last().Key())]
	if named == languageTOML {
		return nil
	}
	if named != languageYAML {
		fixes = append(fixes, finding.Propose("Write it as a string of JSON", named == languageJSON, model.Set(key, asJSON)))
	}
	if named != languageYAML && strings.Contains(asJSON, "\n") { // for a template that cannot take several lines
		fix := finding.Propose("Write it as one line of JSON", false, model.Set(key, oneLine))
		fix.LastResort = true
		fixes = append(fixes, fix)
	}
	if named != languageJSON {
		fixes = append(fixes, finding.Propose("Write it as a string of YAML", named == languageYAML, model.Set(key, asYAML)))
	}
	return fixes
}

// orderedJSON writes the value of an edit on one line, with its keys in the edit's order.
func orderedJSON(e model.Edit) string {
	if model.IsLeaf(e.Value) {
		return model.FormatJSON(e.Value, "")
	}
	var parts []string
	for _, part := range e.Parts() {
		text := orderedJSON(part)
		if step := part.Path.Last(); !step.IsIndex() {
			text = model.FormatJSON(step.Key(), "") + ":" + text
		}
		parts = append(parts, text)
	}
	if model.TypeOf(e.Value) == model.TypeList {
		return "[" + strings.Join(parts, ",") + "]"
	}
	return "{" + strings.Join(parts, ",") + "}"
}

// writtenJSON returns the JSON that stands at a key with no | or quotes to make
// it a string. If what stands there is YAML, it returns oneLine, indented if
// the YAML has several lines.
func writtenJSON(document *model.Document, key model.Path, value any, oneLine string) string {
	start, _ := document.Locate(key)
	first, last := math.MaxInt, 0
	for inner := range model.Walk(value) {
		position, _ := document.Locate(key.Join(inner...))
		first, last = min(first, position.Line), max(last, position.Line)
	}
	if text, ok := jsonAt(document, start, last); ok {
		if edit, err := model.SetYAML(key, text); err == nil && model.Equal(edit.Value, value) {
			return text
		}
	}
	var indented bytes.Buffer
	if first >= last || json.Indent(&indented, []byte(oneLine), "", "  ") != nil {
		return oneLine
	}
	return indented.String() + "\n"
}

// jsonAt reads the JSON that opens after a position, and has its last entry on
// the given line. Several lines lose their common margin, as those of a block do.
func jsonAt(document *model.Document, start model.Position, last int) (string, bool) {
	first := []rune(document.Line(start.Line))
	lines := []string{string(first[min(max(start.Column-1, 0), len(first)):])}
	for n := start.Line + 1; n <= last || comesNext(document.Line(n), "]}"); n++ {
		lines = append(lines, document.Line(n))
	}
	text := strings.Join(lines, "\n")
	text = text[max(strings.IndexAny(text, "{["), 0):]
	var raw json.RawMessage
	if err := json.NewDecoder(strings.NewReader(repaired(text, jsonRepairs(text)))).Decode(&raw); err != nil {
		return "", false
	}
	lines = strings.Split(string(raw), "\n")
	if len(lines) == 1 {
		return lines[0], true
	}
	margin := math.MaxInt
	for _, line := range lines[1:] {
		if content := strings.TrimLeft(line, " "); content != "" {
			margin = min(margin, len(line)-len(content))
		}
	}
	for i, line := range lines[1:] {
		lines[i+1] = line[min(margin, len(line)):]
	}
	return strings.Join(lines, "\n") + "\n", true
}
