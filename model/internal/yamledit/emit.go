package yamledit

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	yaml "go.yaml.in/yaml/v3"
)

// A style is how new text is written: the habits of the file around it.
type style struct {
	eol        string
	indent     int    // of a map under its key
	listIndent int    // of a dash under its key
	json       bool   // quote every key and string
	jsonIndent string // one level of a JSON file that spans lines
	colon      string // after a key in brackets
	comma      string // between entries on one line
	cautious   bool   // write no block scalars, which can swallow the comments after them
}

func defaultStyle() style {
	return style{eol: "\n", indent: 2, listIndent: 2, jsonIndent: "  ", colon: ": ", comma: ", "}
}

// habits takes the style from the first example of each kind in the document.
func (t *Tree) habits(isJSON bool) style {
	s := t.indents()
	s.json = isJSON
	if isJSON && len(t.root.entries) > 0 {
		first := t.root.entries[0]
		if first.mark == first.value.start {
			s.colon, s.comma = ":", ","
		}
		s.jsonIndent = ""
		if startsLine(t.src, first.start) {
			s.jsonIndent = indentation(t.src, first.start)
		}
	}
	return s
}

func (t *Tree) findIndents() style {
	s := defaultStyle()
	s.eol = lineBreak(t.src)
	var sawMap, sawList bool
	t.root.walk(func(n *Node) {
		for _, e := range n.entries {
			if e.key == nil || !e.value.isBlockCollection() || !startsLine(t.src, e.value.body) {
				continue
			}
			width := column(t.src, e.value.body) - column(t.src, e.start)
			if width < 0 {
				continue // the key follows a Unicode line break, which column does not count
			}
			if e.value.kind == yaml.MappingNode && !sawMap {
				sawMap, s.indent = true, width
			} else if e.value.kind == yaml.SequenceNode && !sawList {
				sawList, s.listIndent = true, width
			}
		}
	})
	if !sawList {
		s.listIndent = s.indent
	}
	return s
}

// OrderedKeys returns a map's keys in the order of like, then the rest sorted.
func OrderedKeys(m map[string]any, like *Node) []string {
	var keys []string
	for _, k := range like.Keys() {
		if _, ok := m[k]; ok {
			keys = append(keys, k)
		}
	}
	for _, k := range slices.Sorted(maps.Keys(m)) {
		if like.entry(keyStep(k)) == nil {
			keys = append(keys, k)
		}
	}
	return keys
}

func keyStep(name string) Step { return Step{Key: name, Index: -1} }

func (s style) key(name string, inFlow bool) string {
	if !s.json && isPlain(name, inFlow) {
		return name
	}
	return Quote(name)
}

// scalar spells v on one line, the way like is spelt where that reads as v.
func (s style) scalar(v any, like *Node, inFlow bool) string {
	text, isString := v.(string)
	switch {
	case !isString:
		if like != nil {
			if typed, plain := like.Plain(); plain && typed != "" && (!s.json || json.Valid([]byte(typed))) && readsAs(typed, v) {
				return typed
			}
		}
		return literal(v)
	case s.json:
		return Quote(text)
	case like != nil && like.style&yaml.SingleQuotedStyle != 0 && !strings.ContainsFunc(text, needsEscape):
		return singleQuote(text)
	case (like == nil || !like.isQuoted()) && isPlain(text, inFlow):
		return text
	case strings.Contains(text, `"`) && (like == nil || !like.isQuoted()) && !strings.ContainsFunc(text, needsEscape):
		return singleQuote(text)
	}
	return Quote(text)
}

// flow spells v in brackets. In a JSON file that spans lines, margin is the
// indentation of the line that v starts on.
func (s style) flow(v any, like *Node, margin string) string {
	var parts []string
	var open, shut string
	inner := margin + s.jsonIndent
	switch node := v.(type) {
	case map[string]any:
		open, shut = "{", "}"
		for _, k := range OrderedKeys(node, like) {
			parts = append(parts, s.key(k, true)+s.colon+s.flow(node[k], like.Child(keyStep(k)), inner))
		}
	case []any:
		open, shut = "[", "]"
		for i, item := range node {
			parts = append(parts, s.flow(item, like.Child(Step{Index: i}), inner))
		}
	default:
		return s.scalar(v, like, true)
	}
	if s.json && s.jsonIndent != "" && len(parts) > 0 {
		return open + s.eol + inner + strings.Join(parts, ","+s.eol+inner) + s.eol + margin + shut
	}
	return open + strings.Join(parts, s.comma) + shut
}

// block spells v as the value of a key or dash in column col. The head follows
// the ":" or "-" on its line; the lines come below, fully indented.
func (s style) block(v any, like *Node, col int, isItem bool) (head string, lines []string) {
	indent, listIndent := col+s.indent, col+s.listIndent
	if isItem {
		indent, listIndent = col+len("- "), col+len("- ")
	}
	switch node := v.(type) {
	case map[string]any:
		for _, k := range OrderedKeys(node, like) {
			lines = append(lines, s.pair(k, node[k], like.Child(keyStep(k)), indent)...)
		}
	case []any:
		for i, item := range node {
			lines = append(lines, s.item(item, like.Child(Step{Index: i}), listIndent)...)
		}
	case string:
		if !s.cautious && strings.Contains(node, "\n") && fitsBlock(node) {
			return "|" + blockHeader(node, indent-col), blockLines(node, indent)
		}
		return s.scalar(v, like, false), nil
	}
	switch {
	case lines == nil:
		return s.flow(v, like, ""), nil
	case isItem:
		return lines[0][indent:], lines[1:]
	}
	return "", lines
}

func (s style) pair(name string, v any, like *Node, col int) []string {
	head, lines := s.block(v, like, col, false)
	return append([]string{spaces(col) + s.key(name, false) + ":" + spaced(head)}, lines...)
}

func (s style) item(v any, like *Node, col int) []string {
	head, lines := s.block(v, like, col, true)
	return append([]string{spaces(col) + "- " + head}, lines...)
}

func spaced(text string) string {
	if text == "" {
		return ""
	}
	return " " + text
}

// below returns lines as text to insert at the end of the line above them.
func (s style) below(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return s.eol + strings.Join(lines, s.eol)
}

// Format writes a value as a YAML document, in the order and spelling of like,
// which may be nil.
func Format(v any, like *Node) string {
	s := defaultStyle()
	col := 0
	switch v.(type) {
	case map[string]any, []any:
		col = -s.indent
	}
	head, lines := s.block(v, like, col, false)
	return strings.TrimPrefix(head+s.below(lines), "\n") + "\n"
}

// FormatJSON writes a value as JSON that Helm's YAML parser reads, each level
// indented by indent, or on one line if that is empty. like may be nil.
func FormatJSON(v any, like *Node, indent string) string {
	s := defaultStyle()
	s.json, s.jsonIndent = true, indent
	if indent == "" {
		s.colon, s.comma = ":", ","
	}
	return s.flow(v, like, "")
}

// FormatInline writes a value as YAML on one line.
func FormatInline(v any) string {
	if _, ok := v.(string); ok {
		return defaultStyle().scalar(v, nil, false)
	}
	return defaultStyle().flow(v, nil, "")
}
