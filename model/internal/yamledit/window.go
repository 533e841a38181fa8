package yamledit

import (
	"cmp"
	"slices"
	"strings"
)

// A Window is the run of entries in one map that holds all that a proposal
// changes. In an indented map without anchors, such a run reads alone as it does
// in its place, so a parser need not see the rest of the file.
type Window struct {
	// Names are the keys that the run had before.
	Names []string

	lines  string // as proposed
	margin string

	old    *Tree
	text   string // all that is proposed
	path   []Step // to the map
	first  int    // the run's place among the map's entries
	offset int    // and in the text
}

// Depth returns how many steps of the path lead to the map.
func (w Window) Depth() int { return len(w.path) }

// Read returns the entries of the run as proposed, by a parser of documents. It
// reports false if the new lines break out of their map.
func (w Window) Read(parse func([]byte) (map[string]any, error)) (map[string]any, bool) {
	const outer, end = "window", "the end of the window"
	text := w.lines + w.margin + end + ": 0\n"
	if w.margin != "" {
		text = outer + ":\n" + text
	}
	entries, err := parse([]byte(text))
	if w.margin != "" {
		entries, _ = entries[outer].(map[string]any)
	}
	_, whole := entries[end]
	delete(entries, end)
	return entries, err == nil && whole && !strings.Contains(w.lines, end)
}

// Window returns the deepest window, on the way to path, around the difference
// between the document and text.
func (t *Tree) Window(path []Step, text string) (w Window, found bool) {
	if !strings.HasSuffix(t.src, "\n") || !strings.HasSuffix(text, "\n") {
		return w, false
	}
	from := commonPrefix(t.src, text)
	to := len(t.src) - commonSuffix(t.src[from:], text[from:])
	n := t.root
	for depth, step := range path {
		if n.byName == nil || !n.isBlockCollection() || n.merge != nil || n.shared || len(n.byName) < len(n.entries) {
			break
		}
		if inner, ok := t.windowIn(n, from, to, text); ok {
			w, found = inner, true
			w.path = path[:depth]
		}
		e := n.entry(step)
		if e == nil {
			break
		}
		n = e.value
	}
	return w, found
}

// windowIn returns the run of n's entries around src[from:to]. It starts at a key
// that stays, so that what stands above ends as it did.
func (t *Tree) windowIn(n *Node, from, to int, text string) (Window, bool) {
	first, _ := slices.BinarySearchFunc(n.entries, from, func(e *Entry, at int) int { return cmp.Compare(e.key.end, at) })
	if first--; first < 0 || n.entries[first].mark < 0 || n.entries[first].mark > from || !startsLine(t.src, n.entries[first].start) {
		return Window{}, false
	}
	start := n.entries[first].start
	w := Window{margin: indentation(t.src, start), old: t, text: text, first: first, offset: lineStart(t.src, start)}
	for _, e := range n.entries[first:] {
		if e.key.linked || e.value.linked {
			break
		}
		w.Names = append(w.Names, e.name)
		next := (&scanner{src: t.src, pos: e.end()}).next()
		if end := lineStart(t.src, next); end >= to && startsLine(t.src, next) {
			w.lines = text[w.offset : end+len(text)-len(t.src)]
			return w, strings.HasSuffix(w.lines, "\n")
		}
	}
	return Window{}, false
}

// stride is how many bytes are compared at once.
const stride = 512

func commonPrefix(a, b string) (n int) {
	for _, step := range []int{stride, 1} {
		for n+step <= min(len(a), len(b)) && a[n:n+step] == b[n:n+step] {
			n += step
		}
	}
	return n
}

func commonSuffix(a, b string) (n int) {
	for _, step := range []int{stride, 1} {
		for n+step <= min(len(a), len(b)) && a[len(a)-n-step:len(a)-n] == b[len(b)-n-step:len(b)-n] {
			n += step
		}
	}
	return n
}
