package kube

import (
	"strings"

	yaml "go.yaml.in/yaml/v3"

	"helm-tweak/model"
)

// An Outline maps between the fields of a document and its lines, which count from 1.
type Outline struct{ root *yaml.Node }

// NewOutline parses a document. If it is not YAML, the outline has no fields.
func NewOutline(text string) Outline {
	var document yaml.Node
	if yaml.Unmarshal([]byte(text), &document) != nil || len(document.Content) == 0 {
		return Outline{&yaml.Node{Line: 1}}
	}
	return Outline{document.Content[0]}
}

// Lines returns the first and last line of a field or, if it is absent, the
// first line of the nearest field around it, twice.
func (o Outline) Lines(field model.Path) (first, last int) {
	node, first := o.root, o.root.Line
	for _, step := range field {
		var next *yaml.Node
		if node.Kind == yaml.SequenceNode && step.IsIndex() && step.Index() < len(node.Content) {
			next = node.Content[step.Index()]
			first = next.Line
		}
		for i := 0; node.Kind == yaml.MappingNode && i < len(node.Content); i += 2 {
			if node.Content[i].Value == step.Key() { // the last of a repeated key counts
				next, first = node.Content[i+1], node.Content[i].Line
			}
		}
		if next == nil {
			return first, first
		}
		node = next
	}
	for len(node.Content) > 0 {
		node = node.Content[len(node.Content)-1]
	}
	return first, lastLine(node)
}

// lastLine is exact for literal blocks, the only long scalars that charts commonly write.
func lastLine(scalar *yaml.Node) int {
	if scalar.Style&yaml.LiteralStyle == 0 {
		return scalar.Line
	}
	return scalar.Line + strings.Count(strings.TrimRight(scalar.Value, "\n"), "\n") + 1
}

// FieldAt returns the scalar field that stands on a line.
func (o Outline) FieldAt(line int) (model.Path, bool) {
	var field model.Path
	for node := o.root; ; {
		var next *yaml.Node
		var step model.Step
		for i, child := range node.Content {
			switch {
			case child.Line > line:
			case node.Kind == yaml.SequenceNode:
				next, step = child, model.Index(i)
			case i%2 == 0:
				next, step = node.Content[i+1], model.Key(child.Value)
			}
		}
		if next == nil {
			return field, node.Kind == yaml.ScalarNode && line <= lastLine(node)
		}
		node, field = next, append(field, step)
	}
}
