package yamledit

import (
	"slices"
	"strings"

	yaml "go.yaml.in/yaml/v3"
)

// Beside returns the comment that ends an entry's first line, with its "#". In
// brackets, only the entry that starts a line has one.
func (t *Tree) Beside(e *Entry) string {
	if c, found := t.beside(e); found {
		return t.textOf(c)
	}
	return ""
}

func (t *Tree) beside(e *Entry) (comment, bool) {
	all := t.allComments()
	if i := commentsFrom(all, e.start); t.ownsLine(e) && i < len(all) && all[i].start < lineEnd(t.src, e.start) {
		return all[i], true
	}
	return comment{}, false
}

func (t *Tree) ownsLine(e *Entry) bool { return !e.owner.flow || startsLine(t.src, e.start) }

// inScalar reports whether an offset lies inside a plain or quoted scalar of n.
func (n *Node) inScalar(at int) bool {
	inside := false
	n.walk(func(n *Node) {
		inside = inside || n.kind == yaml.ScalarNode && !n.isBlockScalar() && n.body < at && at < n.end
	})
	return inside
}

// WithBeside returns the text with the comment that ends an entry's first line
// replaced by text, which has its "#", or removed if text is empty. If the line
// can take no comment, a new one goes above it.
func (t *Tree) WithBeside(e *Entry, text string) string {
	end := lineEnd(t.src, e.start)
	old, found := t.beside(e)
	above, _ := t.Comments(&Entry{owner: e.owner, start: lineStart(t.src, e.start) + len(indentation(t.src, e.start)), mark: -1})
	switch {
	case found && text == "":
		return apply(t.src, []splice{cut(len(strings.TrimRight(t.src[:old.start], " \t")), old.end)})
	case found:
		return apply(t.src, []splice{{old.start, old.end, text}})
	case text == "":
		return t.src
	case t.ownsLine(e) && !e.value.inScalar(end):
		return apply(t.src, []splice{insertAt(end, " "+text)})
	case slices.Contains(above, text):
		return t.src
	}
	return apply(t.src, []splice{insertAt(lineStart(t.src, e.start), indentation(t.src, e.start)+text+lineBreak(t.src))})
}
