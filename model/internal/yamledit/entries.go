package yamledit

import (
	"slices"
	"strings"
)

// add appends a key to the map n, the value of slot. If n is not a map with
// entries, it becomes one.
func (ed *editor) add(n *Node, slot *Entry, name string, v any, like *Node) []splice {
	if len(n.entries) == 0 || n.byName == nil {
		v, like = nest([]Step{keyStep(name)}, v, like)
		return ed.replace(slot, v, like)
	}
	last := n.entries[len(n.entries)-1]
	if n.flow {
		key := ed.key(name, true)
		if last.key.isQuoted() {
			key = ed.scalar(name, last.key, true)
		}
		return ed.insertInFlow(n, len(n.entries), key+ed.colon, v, like)
	}
	return []splice{insertAt(ed.footEnd(last), ed.below(ed.pair(name, v, like, column(ed.src, last.start))))}
}

// footEnd returns the end of an entry's last line, counting the comments that
// are indented below it.
func (t *Tree) footEnd(e *Entry) int {
	end := lineEnd(t.src, e.end())
	for {
		at := skipSpace(t.src, end)
		if !strings.HasPrefix(t.src[at:], "#") || column(t.src, at) <= column(t.src, e.start) {
			return end
		}
		end = lineEnd(t.src, at)
	}
}

// insert makes v item i of the list n, the value of slot. If n is not a list
// with items, it becomes one.
func (ed *editor) insert(n *Node, slot *Entry, i int, v any, like *Node) []splice {
	if len(n.entries) == 0 || n.byName != nil {
		v, like = nest([]Step{{Index: 0}}, v, like)
		return ed.replace(slot, v, like)
	}
	if n.flow {
		return ed.insertInFlow(n, i, "", v, like)
	}
	col := column(ed.src, n.entries[0].start)
	lines := ed.item(v, like, col)
	if i > 0 {
		return []splice{insertAt(ed.footEnd(n.entries[i-1]), ed.below(lines))}
	}
	return []splice{insertAt(n.entries[0].start, strings.Join(lines, ed.eol)[col:]+ed.eol+spaces(col))}
}

func (ed *editor) insertInFlow(n *Node, i int, prefix string, v any, like *Node) []splice {
	neighbour := n.entries[min(i, len(n.entries)-1)]
	margin := indentation(ed.src, neighbour.start)
	ownLine := startsLine(ed.src, neighbour.start)
	s := ed.style
	if !ownLine {
		s.jsonIndent = ""
	}
	text := prefix + s.flow(v, like, margin)
	end := neighbour.end()
	switch {
	case i < len(n.entries) && ownLine:
		return []splice{insertAt(neighbour.start, text+","+ed.eol+margin)}
	case i < len(n.entries):
		return []splice{insertAt(neighbour.start, text+ed.comma)}
	case !ownLine:
		return []splice{insertAt(end, ed.afterEmpty(neighbour)+ed.comma+text)}
	case n.end <= lineEnd(ed.src, end): // the bracket closes on this line
		return []splice{insertAt(end, ed.afterEmpty(neighbour)+","+ed.eol+margin+text)}
	case neighbour.comma >= 0:
		return []splice{insertAt(lineEnd(ed.src, neighbour.comma), ed.eol+margin+text+",")}
	}
	return []splice{insertAt(end, ed.afterEmpty(neighbour)+","), insertAt(lineEnd(ed.src, end), ed.eol+margin+text)}
}

// afterEmpty returns the space that keeps a comma from joining "key:".
func (ed *editor) afterEmpty(e *Entry) string {
	if e.end() == e.mark {
		return " "
	}
	return ""
}

// remove deletes an entry of the collection that is the value of slot, with the
// comment on its line. Comments on lines of their own stay.
func (ed *editor) remove(e, slot *Entry) []splice {
	n := e.owner
	i := slices.Index(n.entries, e)
	switch {
	case n.flow:
		return ed.removeInFlow(n, i)
	case len(n.entries) == 1 && slot != nil && e.key == nil:
		return ed.write(slot, "[]", nil)
	case len(n.entries) == 1 && slot != nil:
		return ed.write(slot, "{}", nil)
	case startsLine(ed.src, e.start):
		return []splice{cut(lineStart(ed.src, e.start), nextLine(ed.src, e.end()))}
	}
	// The entry shares its line with a dash, which the next entry takes over.
	end := lineEnd(ed.src, e.end())
	if i+1 < len(n.entries) && skipSpace(ed.src, end) == n.entries[i+1].start {
		return []splice{cut(e.start, n.entries[i+1].start)}
	}
	return []splice{cut(len(strings.TrimRight(ed.src[:e.start], " ")), end)}
}

func (ed *editor) removeInFlow(n *Node, i int) []splice {
	e := n.entries[i]
	end := max(e.end(), e.comma+1)
	if len(n.entries) == 1 && !strings.Contains(ed.src[n.body:e.start]+ed.src[end:n.end], "#") {
		return []splice{cut(n.body+1, n.end-1)}
	}
	rest := strings.TrimLeft(ed.src[end:lineEnd(ed.src, end)], " \t")
	ownLine := startsLine(ed.src, e.start) && (rest == "" || rest[0] == '#')
	var splices []splice
	if i > 0 && e.comma < 0 { // the entry before becomes the last
		comma := n.entries[i-1].comma
		if !ownLine && skipSpace(ed.src, comma+1) == e.start {
			return []splice{cut(comma, end)}
		}
		splices = append(splices, cut(comma, comma+1))
	}
	if ownLine {
		return append(splices, cut(lineStart(ed.src, e.start), nextLine(ed.src, end)))
	}
	if e.comma >= 0 && rest != "" && rest[0] != '#' {
		end = skipSpace(ed.src, end)
	}
	return append(splices, cut(e.start, end))
}

// move reorders a list's items. In a block list each takes its comments along.
func (ed *editor) move(n *Node, from, to int) []splice {
	lo, hi := min(from, to), max(from, to)
	wholeLines := !n.flow && startsLine(ed.src, n.entries[lo].start)
	var splices []splice
	var texts []string
	for i := lo; i <= hi; i++ {
		e := n.entries[i]
		start, end := e.start, e.end()
		if !n.flow {
			end = lineEnd(ed.src, end)
		}
		if wholeLines {
			start = ed.commentStart(start)
		}
		splices = append(splices, cut(start, end))
		texts = append(texts, ed.src[start:end])
	}
	moved := texts[from-lo]
	texts = slices.Insert(slices.Delete(texts, from-lo, from-lo+1), to-lo, moved)
	for i := range splices {
		splices[i].text = texts[i]
	}
	return splices
}
