package provenance

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"helm-tweak/model"
)

type encoded struct {
	text     string
	value    Tag
	resolved []Line
}

// Encoded tags the YAML or JSON text of a tagged value.
func Encoded(text string, value Tag) Tag {
	if value == nil {
		return nil
	}
	return &encoded{text: text, value: value}
}

func (e *encoded) child(model.Step) Tag      { return e }
func (e *encoded) collect(s *set, rank Rank) { s.add(e.value, rank) }

func (e *encoded) lines() []Line {
	if e.resolved != nil {
		return e.resolved
	}
	root := parse(e.text)
	if root.node == nil || root.first == root.last && root.node.Style == yaml.FlowStyle {
		return nil // Lines then gives the whole value to each line
	}
	e.resolved = make([]Line, root.last)
	e.fill(root, e.value)
	return e.resolved
}

func (e *encoded) fill(at extent, t Tag) {
	if t == nil {
		return
	}
	mark := func(line int, t Tag, rank Rank) { e.resolved[line-1] = e.resolved[line-1].with(t, rank) }
	if len(at.node.Content) > 0 {
		for step, below := range at.children {
			c := t.child(step)
			if !step.IsIndex() && len(below.node.Content) > 0 {
				mark(below.first, c, Name)
			}
			e.fill(below, c)
		}
		return
	}
	if at.node.Style == yaml.LiteralStyle {
		mark(at.first, t, Whole)
		for i, line := range Lines(t, at.node.Value) {
			if n := at.node.Line + i; n < at.last {
				e.resolved[n] = joined(e.resolved[n], line)
			}
		}
		return
	}
	for line := at.first; line <= at.last; line++ {
		mark(line, t, Whole)
	}
}

// An extent is a YAML node and its lines, from 1, beginning with its key's.
type extent struct {
	node        *yaml.Node
	first, last int
}

func parse(text string) extent {
	var document yaml.Node
	if yaml.Unmarshal([]byte(text), &document) != nil || len(document.Content) == 0 {
		return extent{}
	}
	// YAML also breaks lines at these, so its numbers would not be the text's.
	if strings.ContainsAny(strings.ReplaceAll(text, "\r\n", ""), "\r\u0085\u2028\u2029") {
		return extent{}
	}
	return extent{document.Content[0], 1, 1 + strings.Count(text, "\n")}
}

func (e extent) children(yield func(model.Step, extent) bool) {
	content, width := e.node.Content, 1
	if e.node.Kind == yaml.MappingNode {
		width = 2
	}
	for i := 0; i+width <= len(content); i += width {
		step, below := model.Index(i), extent{content[i+width-1], min(content[i].Line, e.last), e.last}
		if width == 2 {
			step = model.Key(content[i].Value)
		}
		if i+width < len(content) {
			below.last = min(max(below.first, content[i+width].Line-1), e.last)
		}
		if e.node.Style == yaml.FlowStyle && len(below.node.Content) == 0 {
			below.last = below.first // what follows is closing brackets
		}
		if !yield(step, below) {
			return
		}
	}
}

// decoded is a part of the value parsed from a tagged text.
type decoded struct {
	document *document
	parent   *decoded
	step     model.Step

	found    bool
	at       extent
	children map[model.Step]extent
}

type document struct {
	text  string
	tag   Tag
	lines []Line
}

// Decoded tags the value parsed from tagged YAML or JSON text.
func Decoded(text string, t Tag) Tag {
	for inner := t; ; {
		switch tag := inner.(type) {
		case nil:
			return nil
		case *encoded:
			return tag.value
		case *Text:
			if sole, ok := tag.sole(); ok && sole != nil {
				inner = sole
				continue
			}
		}
		return &decoded{document: &document{text: text, tag: t}}
	}
}

func (d *decoded) child(step model.Step) Tag {
	return &decoded{document: d.document, parent: d, step: step}
}

func (d *decoded) find() extent {
	if d.found {
		return d.at
	}
	d.found = true
	if d.parent == nil {
		d.at = parse(d.document.text)
		d.document.lines = Lines(d.document.tag, d.document.text)
		return d.at
	}
	p := d.parent
	if outer := p.find(); p.children == nil && outer.node != nil {
		p.children = map[model.Step]extent{}
		for step, below := range outer.children {
			p.children[step] = below
		}
	}
	d.at = p.children[d.step]
	return d.at
}

func (d *decoded) collect(s *set, rank Rank) {
	at := d.find()
	if at.node == nil {
		// The entry is absent, or came through an alias or a merge key.
		if d.parent == nil {
			s.add(d.document.tag, rank)
		} else if d.parent.at.node == nil || d.parent.at.node.Kind == yaml.AliasNode || d.parent.children[model.Key("<<")].node != nil {
			s.add(d.parent, rank)
		}
		return
	}
	if rank == Name {
		at.last = at.first
	}
	lines := d.document.lines[at.first-1 : at.last]
	before := len(s.sources)
	for _, l := range lines {
		s.putLine(l, rank)
	}
	if len(s.sources) == before {
		collectLines(s, lines, rank)
	}
}

// lines follows a block string, such as a configuration file in a map.
func (d *decoded) lines() []Line {
	at := d.find()
	if at.node == nil || at.node.Style != yaml.LiteralStyle {
		return nil
	}
	lines := make([]Line, 1+strings.Count(at.node.Value, "\n"))
	copy(lines, d.document.lines[min(at.node.Line, at.last):at.last])
	return lines
}
