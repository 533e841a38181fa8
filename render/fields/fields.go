// Package fields maps between the lines of a YAML document and its fields.
// Lines count from 1.
package fields

import (
	"iter"
	"regexp"
	"slices"
	"sort"
	"strings"

	"sigs.k8s.io/yaml"

	"helm-tweak/model"
)

// An Outline knows where each field of one document stands. It is immutable.
type Outline struct {
	lines   []string
	root    *node
	guessed bool
}

// A node is a map, a list or a scalar, together with its key or dash.
type node struct {
	step        model.Step
	first, last int
	children    []*node
	scalar      *scalar
}

type scalar struct {
	text         string
	plain        bool // YAML chooses its type
	block        bool // it begins on the line after a | or >
	line, offset int  // where it, or its block header, begins; the offset is in bytes
}

// Parse outlines a document. If that is not YAML, its indentation is all there is to go by.
func Parse(text string) *Outline {
	lines := strings.Split(text, "\n")
	if root := parse(text, lines); root != nil {
		return &Outline{lines: lines, root: root}
	}
	return Guess(text)
}

// Guess outlines a text by its indentation alone, as a piece of a document
// needs. A value in the flow style counts as one scalar.
func Guess(text string) *Outline {
	lines := strings.Split(text, "\n")
	return &Outline{lines: lines, root: guess(lines), guessed: true}
}

// Guessed reports whether the outline goes by indentation alone.
func (o *Outline) Guessed() bool { return o.guessed }

// find returns the node of a field or, with false, the nearest one around it.
func (o *Outline) find(field model.Path) (*node, bool) {
	n := o.root
	for _, step := range field {
		child := n.child(step)
		if child == nil {
			return n, false
		}
		n = child
	}
	return n, true
}

func (n *node) child(step model.Step) *node {
	if i := step.Index(); i >= 0 && i < len(n.children) && n.children[i].step == step {
		return n.children[i]
	}
	for _, child := range slices.Backward(n.children) { // the last of a repeated key counts
		if child.step == step {
			return child
		}
	}
	return nil
}

// Lines returns the first and last line of a field or, if it is absent, the
// first line of the nearest field around it, twice.
func (o *Outline) Lines(field model.Path) (first, last int) {
	n, found := o.find(field)
	if !found {
		return n.first, n.first
	}
	return n.first, n.last
}

// Value returns the scalar at a field as Helm reads it, or nil.
func (o *Outline) Value(field model.Path) any {
	if n, found := o.find(field); found && n.scalar != nil {
		return n.scalar.value()
	}
	return nil
}

func (s *scalar) value() any {
	var value any
	if !s.plain || yaml.Unmarshal([]byte(s.text), &value) != nil || !model.IsLeaf(value) {
		return s.text
	}
	return value
}

// A Scalar is a field that holds neither a map nor a list.
type Scalar struct {
	Path model.Path
	Text string // without quotes or escapes

	node *node
}

// Value returns the scalar as Helm reads it.
func (s Scalar) Value() any { return s.node.scalar.value() }

// Lines returns the first line of the scalar's key or dash, and the last of its text.
func (s Scalar) Lines() (first, last int) { return s.node.first, s.node.last }

// IsBlock reports whether the text stands on the lines after a | or a >.
func (s Scalar) IsBlock() bool { return s.node.scalar.block }

// A ScalarID tells a scalar from the others of its outline, even from one under a repeated key.
type ScalarID struct{ node *node }

// ID returns the scalar's identity.
func (s Scalar) ID() ScalarID { return ScalarID{s.node} }

// All yields the document's scalars in the order written.
func (o *Outline) All() iter.Seq[Scalar] {
	return func(yield func(Scalar) bool) { o.root.walk(nil, 1, len(o.lines), yield) }
}

// On returns the scalars whose key or text stands on a line. Only the flow
// style has more than one.
func (o *Outline) On(line int) []Scalar {
	return slices.Collect(func(yield func(Scalar) bool) { o.root.walk(nil, line, line, yield) })
}

func (n *node) walk(path model.Path, first, last int, yield func(Scalar) bool) bool {
	if n.scalar != nil && n.first <= last && first <= n.last && !yield(Scalar{path, n.scalar.text, n}) {
		return false
	}
	start := sort.Search(len(n.children), func(i int) bool { return n.children[i].last >= first })
	for _, child := range n.children[start:] {
		if child.first > last {
			break
		}
		if !child.walk(path.Join(child.step), first, last, yield) {
			return false
		}
	}
	return true
}

// Line returns the text of a line.
func (o *Outline) Line(line int) string { return o.lines[line-1] }

var quoted = regexp.MustCompile(`^("([^"\\]|\\.)*"|'([^']|'')*')`)

// Span returns the bytes of a line that spell the scalar, quotes included. It
// is empty for a line that holds only the key or a block's header.
func (o *Outline) Span(s Scalar, line int) (start, end int) {
	at, text := s.node.scalar, strings.TrimRight(o.lines[line-1], " \r")
	switch {
	case line < at.line || line == at.line && at.block:
		return 0, 0
	case line > at.line:
		return len(text) - len(strings.TrimLeft(text, " \t")), len(text)
	}
	start = min(at.offset, len(text))
	if at.plain && strings.HasPrefix(text[start:], at.text) {
		return start, start + len(at.text)
	}
	if spelt := quoted.FindString(text[start:]); spelt != "" && !o.guessed {
		return start, start + len(spelt)
	}
	return start, len(text)
}

// A Repeat is an entry of a map that a later one of the same key replaces.
type Repeat struct {
	Path        model.Path
	First, Last int    // its lines
	Text        string // if it is a scalar
}

// Repeats returns the entries that are replaced by something else, in the order written.
func (o *Outline) Repeats() (found []Repeat) {
	var visit func(*node, model.Path)
	visit = func(n *node, path model.Path) {
		last := make(map[model.Step]*node, len(n.children))
		for _, child := range n.children {
			last[child.step] = child
		}
		for _, child := range n.children {
			switch winner := last[child.step]; {
			case winner == child && len(child.children) > 0:
				visit(child, path.Join(child.step))
			case winner.includes(child) || child.step.Key() == "<<":
			case child.scalar != nil:
				found = append(found, Repeat{path.Join(child.step), child.first, child.last, child.scalar.text})
			default:
				found = append(found, Repeat{path.Join(child.step), child.first, child.last, ""})
			}
		}
	}
	visit(o.root, nil)
	return found
}

// includes reports whether a node says all that another does.
func (n *node) includes(other *node) bool {
	if n == other || other.scalar != nil {
		return n == other || other.scalar.text == "" || n != nil && n.scalar != nil && n.scalar.text == other.scalar.text
	}
	return n != nil && !slices.ContainsFunc(other.children, func(child *node) bool { return !n.child(child.step).includes(child) })
}
