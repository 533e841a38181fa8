package fields

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	yaml "go.yaml.in/yaml/v3"

	"helm-tweak/model"
)

// parse outlines the first document of a text, or returns nil if it is not YAML.
func parse(text string, lines []string) *node {
	var document yaml.Node
	if yaml.Unmarshal([]byte(text), &document) != nil {
		return nil
	}
	if len(document.Content) == 0 {
		return &node{first: 1, last: 1}
	}
	root := document.Content[0]
	if root.Line > len(lines) {
		return nil // YAML knows more line breaks than \n
	}
	end := len(lines)
	if next := slices.IndexFunc(lines[root.Line:], func(line string) bool { return strings.HasPrefix(line, "---") }); next >= 0 {
		end = root.Line + next
	}
	p := parser{lines: lines}
	return p.node(root, model.Step{}, root.Line, end)
}

type parser struct {
	lines []string
	// The place that was asked for last, so that a long line is counted only once.
	line, column, offset int
}

// node converts a value that begins on the line first, and ends on limit at the latest.
func (p *parser) node(value *yaml.Node, step model.Step, first, limit int) *node {
	n := &node{step: step, first: first, last: max(first, value.Line)}
	width := 1 // of an entry in value.Content
	switch value.Kind {
	case yaml.MappingNode:
		width = 2
	case yaml.ScalarNode:
		p.fill(n, value, limit)
	}
	for i := 0; i < len(value.Content); i += width {
		head, end := value.Content[i], limit
		if i+width < len(value.Content) {
			end = value.Content[i+width].Line - 1
		}
		step := model.Index(i)
		if width == 2 {
			step = model.Key(head.Value)
		}
		child := p.node(value.Content[i+width-1], step, head.Line, end)
		n.children, n.last = append(n.children, child), child.last
	}
	return n
}

// filler matches the lines between two fields.
var filler = regexp.MustCompile(`^[\s\]\[{},-]*(#.*)?$`)

// fill gives a node its scalar. The parser does not say where one ends.
func (p *parser) fill(n *node, value *yaml.Node, limit int) {
	line := min(value.Line, len(p.lines))
	n.scalar = &scalar{
		text: value.Value, plain: value.Style == 0, block: value.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0,
		line: line, offset: p.offsetOf(line, value.Column),
	}
	if value.Style&yaml.LiteralStyle != 0 && value.Value != "" {
		n.last = min(line+1+strings.Count(strings.TrimRight(value.Value, "\n"), "\n"), len(p.lines))
		return
	}
	for last := min(limit, len(p.lines)); last > line; last-- {
		if text := p.lines[last-1]; !filler.MatchString(text) {
			n.last = last
			return
		}
	}
}

// offsetOf turns a column, which counts characters from 1, into bytes.
func (p *parser) offsetOf(line, column int) int {
	if line != p.line || column < p.column {
		p.line, p.column, p.offset = line, 1, 0
	}
	for ; p.column < column; p.column++ {
		_, size := utf8.DecodeRuneInString(p.lines[line-1][p.offset:])
		p.offset += size
	}
	return p.offset
}
