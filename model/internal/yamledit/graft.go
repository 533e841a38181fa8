package yamledit

import (
	"slices"
	"sync"
)

// Tree returns the tree of the proposed text. Where the document has no anchors,
// only the window is parsed: what precedes it is shared, and what follows is moved.
func (w Window) Tree() (*Tree, error) {
	run, err := Parse(w.lines)
	if err != nil || w.old.root.linked || run.root.linked || run.root.merge != nil || run.root.byName == nil || !run.root.isBlockCollection() {
		return Parse(w.text)
	}
	return newTree(w.text, w.graft(w.old.root, w.path, run.root)), nil
}

func newTree(src string, root *Node) *Tree {
	t := &Tree{src: src, root: root}
	t.indents = sync.OnceValue(t.findIndents)
	t.allComments = sync.OnceValue(t.comments)
	return t
}

// graft returns a copy of the map n, which has the new run at the end of path.
func (w Window) graft(n *Node, path []Step, run *Node) *Node {
	first, count := w.first, len(w.Names)
	var middle []*Entry
	if len(path) == 0 {
		middle = run.moved(w.offset).entries
	} else {
		around := *n.entry(path[0])
		first, count = slices.Index(n.entries, n.entry(path[0])), 1
		around.value = w.graft(around.value, path[1:], run)
		middle = []*Entry{&around}
	}
	next := *n
	next.entries = make([]*Entry, 0, len(n.entries)+len(middle))
	for _, e := range n.entries[:first] {
		same := *e
		next.entries = append(next.entries, &same)
	}
	next.entries = append(next.entries, middle...)
	for _, e := range n.entries[first+count:] {
		next.entries = append(next.entries, e.moved(len(w.text)-len(w.old.src)))
	}
	next.end = next.entries[len(next.entries)-1].end()
	next.adopt()
	return &next
}

// moved returns a copy of a node that has no aliases, at other offsets.
func (n *Node) moved(by int) *Node {
	if n == nil {
		return nil
	}
	next := *n
	next.start, next.props, next.body, next.end = n.start+by, n.props+by, n.body+by, n.end+by
	next.entries = slices.Clone(n.entries)
	for i, e := range n.entries {
		next.entries[i] = e.moved(by)
	}
	next.adopt()
	return &next
}

func (e *Entry) moved(by int) *Entry {
	next := *e
	next.key, next.value, next.start = e.key.moved(by), e.value.moved(by), e.start+by
	if e.mark >= 0 {
		next.mark += by
	}
	if e.comma >= 0 {
		next.comma += by
	}
	return &next
}

// adopt makes a copied node the owner of its entries.
func (n *Node) adopt() {
	for _, e := range n.entries {
		e.owner = n
	}
	if n.byName != nil {
		n.index()
	}
}
