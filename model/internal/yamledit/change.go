package yamledit

import (
	"errors"
	"iter"
	"slices"
	"strings"
)

// Op is the kind of a Change.
type Op int

// The kinds of change.
const (
	Set    Op = iota // give Path the Value, creating the maps on the way
	Delete           // remove the key or item at Path
	Rename           // call the key at Path Name
	Insert           // make Value the item at Path
	Move             // make the item at Path item number To
)

// A Change is one edit. The caller has checked that it fits the values.
type Change struct {
	Op    Op
	Path  []Step
	Value any
	Like  *Node // lends Value its key order and spelling; may be nil
	Name  string
	To    int
	// WithComment has a Delete take the comment directly above the entry too.
	WithComment bool
}

// Proposals yields texts that may carry out the change, best first. values is
// what Helm reads from the document now.
func (t *Tree) Proposals(c Change, values map[string]any, isJSON bool) iter.Seq[string] {
	return func(yield func(string) bool) {
		if text, ok := t.reblocked(c); ok && !yield(text) {
			return
		}
		s := t.habits(isJSON)
		unterminated := lineStart(t.src, len(t.src)) < len(t.src)
		for _, base := range t.terminated(s.eol) {
			for _, s.cautious = range []bool{false, true} {
				text, err := (&editor{Tree: base, style: s, values: values}).run(c)
				if err != nil {
					continue
				}
				short := strings.TrimSuffix(text, s.eol)
				if unterminated && !strings.HasSuffix(short, s.eol) && !yield(short) || !yield(text) {
					return
				}
			}
		}
	}
}

// terminated returns the document with a final line break, which lets every
// edit work on whole lines. That break would join a block scalar that ends the
// file, so there is then a second reading in which the scalar strips it.
func (t *Tree) terminated(eol string) []*Tree {
	if lineStart(t.src, len(t.src)) == len(t.src) {
		return []*Tree{t}
	}
	trees := []*Tree{{src: t.src + eol, root: t.root, indents: t.indents}}
	last := t.root
	for len(last.entries) > 0 {
		last = last.entries[len(last.entries)-1].value
	}
	if last.isBlockScalar() && last.end == len(t.src) {
		header := t.src[last.body:headerEnd(t.src, last)]
		strip := splice{last.body, last.body + len(header), strings.NewReplacer("+", "", "-", "").Replace(header) + "-"}
		if stripped, err := Parse(apply(t.src, []splice{strip}) + eol); err == nil {
			trees = append(trees, stripped)
		}
	}
	return trees
}

// An editor carries out one change on one tree.
type editor struct {
	*Tree
	style
	values map[string]any
}

// run first rewrites, without changing any value, whatever stands between the
// change and bytes of its own: aliases, merge keys, duplicates.
func (ed *editor) run(c Change) (string, error) {
	const maxRewrites = 1000 // each one removes an obstacle, so this only guards against a bug
	for range maxRewrites {
		splices, final := ed.plan(c)
		text := apply(ed.src, ed.keepAnchors(splices))
		if final {
			return text, nil
		}
		tree, err := Parse(text)
		if err != nil {
			return "", err
		}
		ed.Tree = tree
	}
	return "", errors.New("too many aliases in the way")
}

// plan returns either the change itself (final) or one rewrite that must precede it.
func (ed *editor) plan(c Change) (splices []splice, final bool) {
	n, value := ed.root, any(ed.values)
	var slot *Entry
	for i, step := range c.Path {
		last := i == len(c.Path)-1
		removes := last && (c.Op == Delete || c.Op == Rename)
		if rewrite := ed.own(n, slot, value, step, removes); rewrite != nil {
			return rewrite, false
		}
		e := n.entry(step)
		switch {
		case last && c.Op == Insert:
			return ed.insert(n, slot, step.Index, c.Value, c.Like), true
		case e == nil, e.owner != n && last:
			v, like := nest(c.Path[i+1:], c.Value, c.Like)
			if step.Index >= 0 {
				return ed.insert(n, slot, step.Index, v, like), true
			}
			return ed.add(n, slot, step.Key, v, like), true
		case e.owner != n:
			return ed.add(n, slot, step.Key, descend(value, step), e.Value()), false
		}
		n, slot, value = e.value, e, descend(value, step)
	}
	switch c.Op {
	case Delete:
		splices := ed.remove(slot, ed.Find(c.Path[:len(c.Path)-1]))
		if c.WithComment && len(splices) == 1 && splices[0].from == lineStart(ed.src, slot.start) {
			splices[0].from = ed.commentStart(slot.start)
		}
		return splices, true
	case Rename:
		return ed.rename(slot, c.Name), true
	case Move:
		return ed.move(slot.owner, c.Path[len(c.Path)-1].Index, c.To), true
	}
	return ed.replace(slot, c.Value, c.Like), true
}

func descend(value any, s Step) any {
	if list, ok := value.([]any); ok && s.Index >= 0 && s.Index < len(list) {
		return list[s.Index]
	}
	m, _ := value.(map[string]any)
	return m[s.Key]
}

// nest wraps a value, and the node it is spelt like, in the containers of a path.
func nest(path []Step, v any, like *Node) (any, *Node) {
	for _, s := range slices.Backward(path) {
		outer := &Node{}
		outer.Append(s, like)
		like = outer
		if s.Index >= 0 {
			v = []any{v}
		} else {
			v = map[string]any{s.Key: v}
		}
	}
	return v, like
}
