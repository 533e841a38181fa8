package fields

import (
	"regexp"
	"strings"

	"helm-tweak/model"
)

var (
	dash = regexp.MustCompile(`^-(\s+|$)`)
	key  = regexp.MustCompile(`^("[^"]*"|'[^']*'|[^\s:#{\["'][^\s:]*)\s*:(\s+|$)`)
)

// A guesser outlines a text line by line.
type guesser struct {
	open []level // from the root to the last node
}

type level struct {
	*node
	column int // of its key or dash
}

func guess(lines []string) *node {
	root := &node{first: 1, last: 1}
	g := guesser{[]level{{root, -1}}}
	for i, line := range lines {
		g.read(i+1, strings.TrimRight(line, " \r"))
	}
	return root
}

func (g *guesser) top() level { return g.open[len(g.open)-1] }

func (g *guesser) read(number int, line string) {
	rest := strings.TrimLeft(line, " \t\ufeff")
	column := func() int { return len(line) - len(rest) }
	inBlock := g.top().scalar != nil && g.top().scalar.block && column() > g.top().column
	if rest == "" || rest[0] == '#' && !inBlock {
		return
	}
	for !inBlock && dash.MatchString(rest) {
		g.begin(number, column(), nil)
		rest = rest[len(dash.FindString(rest)):]
	}
	if match := key.FindStringSubmatch(rest); match != nil && !inBlock {
		g.begin(number, column(), new(strings.Trim(match[1], `"'`)))
		rest = rest[len(match[0]):]
	}
	// What has neither key nor dash continues the last value, whose text stays that of its first line.
	if top := g.top(); top.scalar != nil {
		top.scalar.plain = false
	} else if rest != "" {
		text := strings.Trim(rest, `"'`)
		top.scalar = &scalar{text: text, plain: text == rest, block: rest[0] == '|' || rest[0] == '>', line: number, offset: column()}
	}
	for _, l := range g.open {
		l.last = number
	}
}

// begin opens the entry of a map or, without a name, the item of a list.
func (g *guesser) begin(number, column int, name *string) {
	// A list may be indented no further than its key.
	for top := g.top(); top.column > column || top.column == column && (name != nil || top.step.IsIndex()); top = g.top() {
		g.open = g.open[:len(g.open)-1]
	}
	parent := g.top()
	n := &node{step: model.Index(len(parent.children)), first: number}
	if name != nil {
		n.step = model.Key(*name)
	}
	parent.children = append(parent.children, n)
	g.open = append(g.open, level{n, column})
}
