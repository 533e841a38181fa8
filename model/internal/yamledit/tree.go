package yamledit

import (
	"slices"
	"strings"
	"sync"

	yaml "go.yaml.in/yaml/v3"
)

// A Tree is one parsed document. It is immutable.
type Tree struct {
	src  string
	root *Node

	indents     func() style // the file's habits, JSON's aside
	allComments func() []comment
	offsets     sync.Map // by scalar, its glyphs
}

// Find returns the entry that Helm takes the value at path from, or nil.
func (t *Tree) Find(path []Step) *Entry {
	var e *Entry
	n := t.root
	for _, s := range path {
		e = n.entry(s)
		if e == nil {
			return nil
		}
		n = e.value
	}
	return e
}

// Node returns the node at path, or nil.
func (t *Tree) Node(path []Step) *Node {
	n := t.root
	for _, s := range path {
		n = n.Child(s)
	}
	return n
}

// Shared reports whether the value at path, or else the nearest one around it,
// is or lies in the target of an alias.
func (t *Tree) Shared(path []Step) bool {
	n := t.root
	for _, s := range path {
		child := n.Child(s)
		if child == nil {
			break
		}
		n = child
	}
	return n.shared
}

// Borrowed reports whether the way to path leads through an alias or merge key.
func (t *Tree) Borrowed(path []Step) bool {
	n := t.root
	for _, s := range path {
		e := n.entry(s)
		if e == nil {
			return false
		}
		if e.owner != n || e.value.target != nil {
			return true
		}
		n = e.value
	}
	return false
}

// Merged reports whether the entry at path is written in another map, which a merge key brings in.
func (t *Tree) Merged(path []Step) bool {
	e := t.Find(path)
	return e != nil && e.owner != t.Node(path[:len(path)-1])
}

// Spelling returns a scalar as it is written, quotes included.
func (t *Tree) Spelling(n *Node) (string, bool) {
	return t.src[n.body:n.end], n.kind == yaml.ScalarNode
}

// Comments returns the comment lines directly above an entry, and the comment
// that ends its first line. Lines indented further belong to the entry before.
func (t *Tree) Comments(e *Entry) (above []string, beside string) {
	if startsLine(t.src, e.start) {
		for line := range strings.Lines(t.src[t.commentStart(e.start):lineStart(t.src, e.start)]) {
			above = append(above, strings.TrimSpace(line))
		}
	}
	if e.owner.flow || e.mark < 0 {
		return above, ""
	}
	from := e.mark
	if e.value.end <= lineEnd(t.src, e.mark) {
		from = e.value.end
	}
	if rest := strings.TrimSpace(t.src[from:lineEnd(t.src, from)]); strings.HasPrefix(rest, "#") {
		beside = rest
	}
	return above, beside
}

// commentStart returns the start of the comment block attached to the line at at.
func (t *Tree) commentStart(at int) int {
	width := column(t.src, at)
	at = lineStart(t.src, at)
	for at > 0 {
		above := previousLine(t.src, at)
		indent := len(indentation(t.src, above))
		if indent > width || t.src[above+indent] != '#' {
			break
		}
		at = above
	}
	return at
}

// A Duplicate is a key written twice in one map.
type Duplicate struct {
	Path          []Step
	First, Second int // offsets
	// Merged is set if Second is a "<<" that brings in the key with another value.
	Merged bool
}

// Duplicates lists repeated keys in text order.
func (t *Tree) Duplicates() []Duplicate {
	var found []Duplicate
	var visit func(n *Node, path []Step)
	visit = func(n *Node, path []Step) {
		seen := map[string]int{}
		for i, e := range n.entries {
			if e.merge {
				continue
			}
			here := append(path, Step{Index: i})
			if e.key != nil {
				here[len(path)] = Step{Key: e.name, Index: -1}
				if first, ok := seen[e.name]; ok {
					found = append(found, Duplicate{slices.Clone(here), first, e.start, false})
				}
				if winner := n.byName[e.name]; n.merge != nil && winner != nil && winner.owner != n && t.content(winner) != t.content(e) {
					found = append(found, Duplicate{slices.Clone(here), e.start, n.merge.start, true})
				}
				seen[e.name] = e.start
			}
			if len(e.value.entries) > 0 {
				visit(e.value, here)
			}
		}
	}
	visit(t.root, nil)
	return found
}

// content returns an entry's scalar without its quotes, or else its value as it is written.
func (t *Tree) content(e *Entry) string {
	n := e.Value()
	if n.kind == yaml.ScalarNode {
		return n.value
	}
	return t.src[n.body:n.end]
}
