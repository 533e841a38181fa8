package yamledit

import (
	"strings"

	yaml "go.yaml.in/yaml/v3"
)

// replace gives an entry a new value. An anchor on the old value stays.
func (ed *editor) replace(slot *Entry, v any, like *Node) []splice {
	if slot == nil {
		return ed.replaceRoot(v, like)
	}
	n := slot.value
	if text, ok := v.(string); ok && n.kind == yaml.ScalarNode {
		if splices := ed.retext(slot, text); splices != nil {
			return splices
		}
		if n.isQuoted() {
			return ed.write(slot, ed.scalar(v, n, n.inFlow), nil)
		}
	}
	if n.inFlow || n.flow && len(n.entries) > 0 && isCollection(v) {
		return ed.write(slot, ed.flow(v, like, indentation(ed.src, slot.start)), nil)
	}
	head, lines := ed.block(v, like, column(ed.src, slot.start), slot.key == nil)
	if slot.key == nil && n.anchor != "" && isCollection(v) && !strings.ContainsAny(head[:1], "[{") {
		// On the dash's line, the anchor would pass to the first key.
		head, lines = "", append([]string{spaces(column(ed.src, slot.start)+len("- ")) + head}, lines...)
	}
	return ed.write(slot, head, lines)
}

func isCollection(v any) bool {
	switch v.(type) {
	case map[string]any, []any:
		return true
	}
	return false
}

// write puts head where an entry's value starts and lines below it. A comment
// on the entry's line stays on that line.
func (ed *editor) write(slot *Entry, head string, lines []string) []splice {
	n := slot.value
	var splices []splice
	after := slot.mark // what the value follows
	if n.inFlow && slot.key == nil {
		after = n.start
	}
	switch {
	case n.style&yaml.TaggedStyle != 0 && n.anchor != "":
		splices, after = append(splices, splice{n.start, n.props, "&" + n.anchor}), n.props
	case n.style&yaml.TaggedStyle != 0 && n.body == n.end && !startsLine(ed.src, n.start):
		splices = append(splices, cut(after, n.end))
	case n.style&yaml.TaggedStyle != 0:
		splices = append(splices, cut(n.start, min(n.body, lineEnd(ed.src, n.start))))
	case n.anchor != "":
		after = n.props
	}

	firstLine := lineEnd(ed.src, after)
	inline := lines == nil && head != "" && !n.isBlockCollection() && !n.isBlockScalar()
	switch {
	case n.body == n.end:
		return append(splices, insertAt(after, spaced(head)), insertAt(firstLine, ed.below(lines)))
	case n.inFlow && n.body == slot.mark && !ed.json:
		return append(splices, splice{n.body, n.end, spaced(head)})
	case inline:
		return append(splices, splice{n.body, n.end, head})
	case n.body > firstLine: // the old value has lines of its own
		return append(splices, insertAt(after, spaced(head)), insertAt(firstLine, ed.below(lines)),
			cut(lineStart(ed.src, n.body), nextLine(ed.src, n.end)))
	}

	from, to, end := n.body, n.end, lineEnd(ed.src, n.end)
	if head == "" || slot.key == nil && lines != nil { // the lines below count on one space after a dash
		from, head = after, spaced(head)
	}
	if n.isBlockScalar() {
		return append(splices, splice{from, headerEnd(ed.src, n), head}, splice{firstLine, end, ed.below(lines)})
	}
	return append(splices, splice{from, to, head}, insertAt(end, ed.below(lines)))
}

// replaceRoot writes the whole document. Comments around it stay.
func (ed *editor) replaceRoot(v any, like *Node) []splice {
	n := ed.root
	text := ed.flow(v, like, "")
	if !ed.json {
		s := ed.style
		s.listIndent = max(s.listIndent, 0)
		head, lines := s.block(v, like, -s.indent, false)
		text = strings.TrimPrefix(head+s.below(lines), s.eol)
	}
	switch {
	case n.start == n.end:
		return []splice{insertAt((&scanner{src: ed.src, pos: n.end}).next(), text+ed.eol)}
	case !startsLine(ed.src, n.start):
		text = ed.eol + text
	}
	return []splice{{lineStartIfBlank(ed.src, n.start), n.end, text}}
}

func lineStartIfBlank(src string, at int) int {
	if startsLine(src, at) {
		return lineStart(src, at)
	}
	return at
}

// rename respells a key, in the quotes that it had.
func (ed *editor) rename(e *Entry, name string) []splice {
	text := ed.key(name, e.owner.flow)
	if e.key.isQuoted() {
		text = ed.scalar(name, e.key, e.owner.flow)
	}
	return []splice{{e.key.body, e.key.end, text}}
}
