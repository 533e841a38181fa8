package yamledit

import (
	"cmp"
	"slices"
	"strings"

	yaml "go.yaml.in/yaml/v3"
)

// Comments are those of one key or list item. Each is one line, with its "#".
type Comments struct {
	Above  []string // "" stands for a blank line
	Beside []string
	Below  []string // indented as far as they stood to the right of the key
}

// Comments returns what ParseCommented or Outline gave the node.
func (n *Node) Comments() Comments {
	if n == nil || n.comments == nil {
		return Comments{}
	}
	return *n.comments
}

// Attached returns the node without the comments that only stand near it: those
// that a blank line parts from its key, and those that follow at the key's level.
func (n *Node) Attached() *Node {
	if n == nil {
		return nil
	}
	c, node := n.Comments(), *n
	for slices.Contains(c.Above, "") {
		c.Above = c.Above[slices.Index(c.Above, "")+1:]
	}
	c.Below = slices.DeleteFunc(slices.Clone(c.Below), func(line string) bool { return line[0] == '#' })
	node.comments = &c
	return &node
}

// A comment is where one stands in the text.
type comment struct{ start, end int }

// comments finds every comment of the document: a "#" outside its scalars.
func (t *Tree) comments() []comment {
	var found []comment
	at := 0
	skip := func(from, to int) {
		for at < from {
			i := strings.IndexByte(t.src[at:from], '#')
			if i < 0 {
				break
			}
			c := comment{at + i, lineEnd(t.src, at+i)}
			if cut := strings.IndexAny(t.src[c.start:c.end], "\u0085\u2028\u2029"); cut >= 0 {
				c.end = c.start + cut
			}
			found, at = append(found, c), c.end
		}
		at = max(at, to)
	}
	t.root.walk(func(n *Node) {
		if n.props > n.start {
			skip(n.start, n.props)
		}
		if n.isBlockScalar() {
			skip(lineEnd(t.src, n.body), n.end)
		} else if n.kind == yaml.ScalarNode {
			skip(n.body, n.end)
		}
	})
	end := (&scanner{src: t.src, pos: t.root.end}).next()
	skip(end, end)
	return found
}

func (t *Tree) textOf(c comment) string { return strings.TrimRight(t.src[c.start:c.end], " \t") }

// commentsFrom returns the index of the first comment at or after an offset.
func commentsFrom(all []comment, offset int) int {
	i, _ := slices.BinarySearchFunc(all, offset, func(c comment, at int) int { return cmp.Compare(c.start, at) })
	return i
}

// ParseCommented is Parse, and gives each comment to the value that it is about.
func ParseCommented(src string) (*Tree, error) {
	t, err := Parse(src)
	if err != nil {
		return nil, err
	}
	return t.annotate(), nil
}

// Commented returns what ParseCommented gives for the tree's text.
func (t *Tree) Commented() (*Tree, error) {
	if t.root.linked {
		return ParseCommented(t.src)
	}
	return newTree(t.src, t.root.moved(0)).annotate(), nil
}

func (t *Tree) annotate() *Tree {
	src := t.src
	var entries []*Entry
	slots := map[*Node]*Entry{}
	var list func(n *Node)
	list = func(n *Node) {
		for _, e := range n.entries {
			entries, slots[e.value] = append(entries, e), e
			list(e.value)
		}
	}
	list(t.root)

	of := func(e *Entry) *Comments {
		n := t.root
		if e != nil {
			n = e.value
		}
		if n.comments == nil {
			n.comments = &Comments{}
		}
		return n.comments
	}
	var last *Entry // the latest to start
	for _, c := range t.comments() {
		for len(entries) > 0 && entries[0].start < c.start {
			last, entries = entries[0], entries[1:]
		}
		var next *Entry
		if len(entries) > 0 {
			next = entries[0]
		}
		text, col, e := t.textOf(c), column(src, c.start), last
		switch {
		case !startsLine(src, c.start) && (last != nil || next == nil):
			// What follows brackets, or the items on their first line, is about the whole.
			for e != nil && e.owner.flow && slots[e.owner] != nil && (e.owner.end <= c.start || lineEnd(src, e.owner.body) > e.start) {
				e = slots[e.owner]
			}
			of(e).Beside = append(of(e).Beside, text)
		case last != nil && (next == nil || next.start >= last.end() && col > column(src, next.start) && of(next).Above == nil):
			for column(src, e.start) > col && slots[e.owner] != nil && e.owner.end <= c.start {
				e = slots[e.owner]
			}
			of(e).Below = append(of(e).Below, spaces(max(col-column(src, e.start), 0))+text)
		default:
			of(next).Above = append(of(next).Above, text)
			if below := nextLine(src, c.end); next != nil && skipSpace(src, below) > lineEnd(src, below) {
				of(next).Above = append(of(next).Above, "")
			}
		}
	}
	return t
}

// A commenter adds comments to a document that lacks them.
type commenter struct {
	*Tree
	eol      string
	existing []comment
	taken    map[int]bool // the ends of lines that were given a comment
	splices  []splice
}

// WithComments returns the text with the comments of a source added to the keys
// and items that correspond to its own. Those that are there already stay as
// they are. Brackets get no new lines, so comments for them go above.
func (t *Tree) WithComments(from Source) string {
	c := &commenter{Tree: t, eol: lineBreak(t.src), existing: t.comments(), taken: map[int]bool{}}
	c.visit(&Entry{value: t.root, start: t.root.start, mark: -1}, nil, from.rooted())
	return apply(t.src, c.splices)
}

// visit comments e, which host is or holds in brackets.
func (c *commenter) visit(e, host *Entry, from Source) {
	comments := from.node().Comments()
	if e.owner == nil || !e.owner.flow {
		host = e
	}
	beside := c.lineFor(e)
	endsOpen := e.value.endsInBlockScalar()
	if host != e || endsOpen && e.end() == len(c.src) {
		comments = Comments{Above: slices.Concat(comments.Above, comments.Beside, comments.Below)}
	}
	// The comments of a merge key that is spelt out have no line of their own.
	if merge := from.node().mergeEntry(); merge != nil && e.value.mergeEntry() == nil {
		lost := merge.value.Comments()
		comments.Above = slices.Concat(comments.Above, lost.Above, lost.Beside, lost.Below)
	}

	present := c.runAbove(host.start)
	if host != e {
		present = append(present, c.between(host.start, lineEnd(c.src, host.end()))...)
	}
	above := c.missing(comments.Above, present)
	var onLine []comment
	if beside >= 0 {
		onLine = c.between(lineStart(c.src, beside), beside)
	}
	for _, text := range c.missing(comments.Beside, slices.Concat(present, onLine, c.between(e.start, e.value.body))) {
		if beside < 0 || len(onLine) > 0 || c.taken[beside] {
			above = append(above, text)
			continue
		}
		c.taken[beside] = true
		c.splices = append(c.splices, insertAt(beside, " "+text))
	}
	for _, text := range above {
		if text != "" {
			text = indentation(c.src, host.start) + strings.TrimLeft(text, " ")
		}
		c.splices = append(c.splices, insertAt(lineStart(c.src, host.start), text+c.eol))
	}

	for child, inner := range from.inside(e.value) {
		c.visit(child, host, inner)
	}

	if len(comments.Below) == 0 {
		return
	}
	end := lineEnd(c.src, e.end())
	for _, text := range c.missing(comments.Below, slices.Concat(present, c.between(e.start, end), c.runBelow(end))) {
		if endsOpen {
			text = strings.TrimLeft(text, " ") // or the block would take it for its own
		}
		c.splices = append(c.splices, insertAt(end, c.eol+spaces(column(c.src, e.start))+text))
	}
}

// lineFor returns the end of the line that takes an entry's comment, or -1.
func (c *commenter) lineFor(e *Entry) int {
	switch n := e.value; {
	case n.inFlow:
		return -1
	case n.isBlockScalar():
		return lineEnd(c.src, n.body)
	case !n.isBlockCollection():
		return lineEnd(c.src, e.end())
	case e.mark >= 0 && n.body > lineEnd(c.src, e.mark):
		return lineEnd(c.src, e.mark)
	}
	return -1
}

func (n *Node) endsInBlockScalar() bool {
	for len(n.entries) > 0 {
		n = n.entries[len(n.entries)-1].value
	}
	return n.isBlockScalar()
}

func (c *commenter) between(from, to int) []comment {
	return c.existing[commentsFrom(c.existing, from):commentsFrom(c.existing, max(from, to))]
}

// runAbove returns the comment lines that lead up to the line at an offset.
func (c *commenter) runAbove(at int) []comment {
	var run []comment
	for i := commentsFrom(c.existing, at) - 1; i >= 0; i-- {
		above := c.existing[i]
		if !startsLine(c.src, above.start) || lineEnd(c.src, skipSpace(c.src, above.end)) < at {
			break
		}
		run, at = append(run, above), above.start
	}
	return run
}

// runBelow returns the comment lines that follow the end of a line.
func (c *commenter) runBelow(at int) []comment {
	return c.between(at, (&scanner{src: c.src, pos: at}).next())
}

// missing returns the lines that are not present, or none if only blank ones are left.
func (c *commenter) missing(lines []string, present []comment) []string {
	if len(lines) == 0 {
		return nil
	}
	has := map[string]bool{}
	for _, p := range present {
		has[c.textOf(p)] = true
	}
	var rest []string
	for _, line := range lines {
		if !has[strings.TrimLeft(line, " ")] && (line != "" || len(rest) > 0) {
			rest = append(rest, line)
		}
	}
	return rest
}
