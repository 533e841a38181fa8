package yamledit

import (
	"slices"
	"strings"

	yaml "go.yaml.in/yaml/v3"
)

// An extent is where an entry's value is written. The value's anchor, and a
// comment that shares the key's line, belong to the key and lie outside it.
type extent struct {
	head     int    // just past the ":", the "-" or the anchor
	from, to int    // the value's text
	end      int    // of the last line
	tail     string // the key's comment, with the space before it
	margin   int    // what the text's lines are indented by
	below    bool   // the text starts a line
}

func (t *Tree) extent(e *Entry) extent {
	n := e.value
	x := extent{head: max(e.mark, e.start), from: n.body, to: n.end, end: lineEnd(t.src, n.end), margin: column(t.src, e.start)}
	switch tagged := n.style&yaml.TaggedStyle != 0; {
	case tagged && !n.isBlockCollection():
		x.from = n.start
	case tagged || n.anchor != "":
		x.head = n.props
	}
	switch {
	case n.inFlow:
		x.margin = len(indentation(t.src, e.start))
	case x.from == x.to:
		x.from, x.to, x.end = x.head, x.head, lineEnd(t.src, x.head)
		x.tail = t.src[x.head:x.end]
		if end := t.pastComments(x.end, x.margin); end > x.end {
			x.from, x.to, x.end, x.below = nextLine(t.src, x.head), end, end, true
			x.margin = column(t.src, skipSpace(t.src, x.from))
		}
	case x.from > lineEnd(t.src, x.head) || n.isBlockCollection():
		x.end = t.pastComments(x.end, x.margin)
		x.to, x.margin = x.end, column(t.src, x.from)
		if x.below = x.from > lineEnd(t.src, x.head); x.below {
			x.from, x.tail = nextLine(t.src, x.head), t.src[x.head:lineEnd(t.src, x.head)]
		}
	case !n.isBlockScalar():
		x.tail = t.src[x.to:x.end]
	}
	return x
}

// pastComments returns the end of the last comment that follows a line's end
// and stands to the right of a column, or else that line's end.
func (t *Tree) pastComments(end, col int) int {
	for {
		at := skipSpace(t.src, end)
		if at == len(t.src) || t.src[at] != '#' || column(t.src, at) <= col {
			return end
		}
		end = lineEnd(t.src, at)
	}
}

func splitLines(text string) []string {
	return strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n")
}

func dedent(line string, margin int) string {
	return line[min(margin, len(line)-len(strings.TrimLeft(line, " "))):]
}

// OwnText returns an entry's value as it is written, without its indentation.
func (t *Tree) OwnText(e *Entry) string {
	x := t.extent(e)
	lines := splitLines(t.src[x.from:x.to])
	for i, line := range lines {
		lines[i] = dedent(line, x.margin)
	}
	if x.below || e.value.isBlockCollection() || e.value.isBlockScalar() {
		lines = append(lines, "")
	}
	return strings.Join(lines, "\n")
}

// TakesText reports whether lines can be written as the value at path: its key
// is written there, and not in brackets.
func (t *Tree) TakesText(path []Step) bool {
	e := t.Find(path)
	return e != nil && !e.owner.flow && e.mark >= 0 && !t.Borrowed(path[:len(path)-1]) && e.owner == t.Node(path[:len(path)-1])
}

// A Placement is a document with text in place of a value.
type Placement struct {
	Text string
	// Lines and Columns are how far the text has moved down and to the right.
	Lines, Columns int
}

// WithText returns the document with text as the value at path, for which
// TakesText holds. If the text does not parse there, neither does the result.
func (t *Tree) WithText(path []Step, text string) Placement {
	e := t.Find(path)
	x, eol, col := t.extent(e), lineBreak(t.src), column(t.src, e.start)
	lines := splitLines(text)
	if lines[len(lines)-1] == "" {
		lines = lines[:len(lines)-1]
	}
	place := func(lead string, margin int, lines []string, tail string) Placement {
		before := t.src[:x.head] + lead
		body := t.indented(x, lines, margin)
		if !strings.HasSuffix(lead, eol) && len(body) > 0 {
			body[0] = lines[0]
		}
		return Placement{before + strings.Join(body, eol) + tail + t.src[x.end:], len(splitLines(before)) - 1, margin}
	}
	if len(lines) == 0 {
		return place(x.tail, 0, nil, "")
	}

	style := t.indents()
	margin := col + style.indent
	switch isList := startsList(lines); {
	case (x.below || e.value.isBlockCollection()) && (x.margin > col || isList):
		margin = x.margin
	case e.key == nil:
		margin = col + len("- ")
	case isList && style.listIndent >= 0:
		margin = col + style.listIndent
	}
	placed := place(x.tail+eol, margin, lines, "")
	parsed, err := Parse(placed.Text)
	if err != nil || parsed.Find(path) == nil {
		return placed
	}
	n := parsed.Find(path).value
	first := strings.TrimSpace(lines[0])
	switch {
	case first == "" || first[0] == '#' || x.below && !e.value.isBlockCollection() && e.value.body < e.value.end:
	case n.isBlockScalar():
		placed = place(" ", col, slices.Concat([]string{lines[0] + x.tail}, lines[1:]), "")
	case !n.isBlockCollection():
		gap := " "
		if !x.below && x.from > x.head {
			gap = t.src[x.head:x.from]
		}
		placed = place(gap, col, lines, x.tail)
	case e.key == nil && !x.below && x.tail == "" && x.head == e.mark && first == lines[0]:
		placed = place(spaces(margin-col-len("-")), margin, lines, "")
	}
	if x.end == len(t.src) && n.endsInBlockScalar() && !e.value.endsInBlockScalar() {
		placed.Text += eol
	}
	return placed
}

func startsList(lines []string) bool {
	for _, line := range lines {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			return line == "-" || strings.HasPrefix(line, "- ")
		}
	}
	return false
}

// indented moves lines to a margin. A blank line or comment that stood to the
// left of the margin goes back to where it was.
func (t *Tree) indented(x extent, lines []string, margin int) []string {
	was := map[string][]string{}
	for i, line := range splitLines(t.src[x.from:x.to]) {
		if margin == x.margin && (i > 0 || x.below) {
			was[dedent(line, margin)] = append(was[dedent(line, margin)], line)
		}
	}
	moved := make([]string, len(lines))
	for i, line := range lines {
		if old := was[line]; len(old) > 0 {
			moved[i], was[line] = old[0], old[1:]
		} else if line != "" {
			moved[i] = spaces(margin) + line
		}
	}
	return moved
}
