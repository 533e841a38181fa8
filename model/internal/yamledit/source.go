package yamledit

import (
	"iter"
	"slices"

	yaml "go.yaml.in/yaml/v3"
)

// A Source says where a value that was written to Path came from, so that its
// comments and anchors can follow it.
type Source struct {
	Path []Step
	// Nodes ends with the value's own node. Any before it are the collections
	// that it was taken out of, and stand for those around Path. Any may be nil.
	Nodes []*Node
}

// rooted returns the source with one node for the root and one for each step.
func (s Source) rooted() Source {
	nodes := slices.Concat(make([]*Node, len(s.Path)+1), s.Nodes)
	return Source{s.Path, nodes[len(nodes)-len(s.Path)-1:]}
}

func (s Source) node() *Node { return s.Nodes[0] }

// inside yields, in text order, the entries written in n that have a source.
func (s Source) inside(n *Node) iter.Seq2[*Entry, Source] {
	return func(yield func(*Entry, Source) bool) {
		if len(s.Path) > 0 {
			if e := n.entry(s.Path[0]); e != nil && e.owner == n {
				yield(e, Source{s.Path[1:], s.Nodes[1:]})
			}
			return
		}
		for i, e := range n.entries {
			var from *Node
			switch merge := s.node().mergeEntry(); {
			case e.key == nil:
				from = s.node().Own(Step{Index: i})
			case e.merge && merge != nil:
				from = merge.value
			case n.byName[e.name] == e:
				from = s.node().Own(keyStep(e.name))
			}
			if from != nil && !yield(e, Source{Nodes: []*Node{from}}) {
				return
			}
		}
	}
}

// Own returns the node that is written in n for a step, which may be an alias.
// It is nil for what n has through an alias or a merge key.
func (n *Node) Own(s Step) *Node {
	if e := n.entry(s); e != nil && e.owner.start == n.start && n.target == nil {
		return e.value
	}
	return nil
}

// Written returns the node at path as it is written, alias or not, or nil.
func (t *Tree) Written(path []Step) *Node {
	if len(path) == 0 {
		return t.root
	}
	if e := t.Find(path); e != nil {
		return e.value
	}
	return nil
}

func (n *Node) mergeEntry() *Entry {
	if n == nil {
		return nil
	}
	return n.merge
}

// Outline returns a node that lends no spelling, only comments and the order of
// the children that are appended to it.
func Outline(c Comments) *Node { return &Node{comments: &c} }

// Append adds a key, or the next item, to an outline.
func (n *Node) Append(s Step, child *Node) {
	e := &Entry{owner: n, name: s.Key, value: child}
	n.entries, n.kind = append(n.entries, e), yaml.SequenceNode
	if s.Index >= 0 {
		return
	}
	if n.byName == nil {
		n.byName = map[string]*Entry{}
	}
	n.byName[s.Key], n.kind = e, yaml.MappingNode
}

// Rewritten returns an outline of n with its keys and comments passed through functions.
func (n *Node) Rewritten(key, comment func(string) string) *Node {
	if n == nil {
		return nil
	}
	c := n.Comments()
	for _, lines := range []*[]string{&c.Above, &c.Beside, &c.Below} {
		*lines = slices.Clone(*lines)
		for i, line := range *lines {
			(*lines)[i] = comment(line)
		}
	}
	outline := Outline(c)
	for i, e := range n.entries {
		s := Step{Index: i}
		if n.kind == yaml.MappingNode {
			s = keyStep(key(e.name))
		}
		outline.Append(s, e.value.Rewritten(key, comment))
	}
	return outline
}

// HasComments reports whether n, or anything written in it, has a comment.
func (n *Node) HasComments() bool {
	c := n.Comments()
	return len(c.Above)+len(c.Beside)+len(c.Below) > 0 ||
		n != nil && slices.ContainsFunc(n.entries, func(e *Entry) bool { return e.value.HasComments() })
}
