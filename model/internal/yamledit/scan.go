package yamledit

import (
	"fmt"
	"strings"
	"unicode/utf8"

	yaml "go.yaml.in/yaml/v3"
)

// Parse indexes the first document of src.
func Parse(src string) (*Tree, error) {
	var doc yaml.Node
	if err := yaml.Unmarshal([]byte(src), &doc); err != nil {
		return nil, err
	}
	s := &scanner{src: src, anchors: map[*yaml.Node]*Node{}}
	s.prologue()
	root := &yaml.Node{Kind: yaml.ScalarNode}
	if len(doc.Content) > 0 {
		root = doc.Content[0]
	}
	t := newTree(src, s.node(root, false))
	if s.lost {
		return nil, fmt.Errorf("line %d: this YAML spelling cannot be edited in place", 1+strings.Count(src[:s.lostAt], "\n"))
	}
	return t, nil
}

// A scanner finds each node's bytes. The library reports neither ends nor byte
// offsets, but its tree says which token comes next, so one pass suffices.
type scanner struct {
	src     string
	pos     int
	anchors map[*yaml.Node]*Node
	lost    bool
	lostAt  int
}

func (s *scanner) prologue() {
	for strings.HasPrefix(s.src[s.next():], "%") {
		s.pos = lineEnd(s.src, s.next())
	}
	if at := s.next(); isMarker(s.src, at, "---") {
		s.pos = at + len("---")
	}
}

func isMarker(src string, at int, marker string) bool {
	return at == lineStart(src, at) && strings.HasPrefix(src[at:], marker) && endsToken(src, at+len(marker))
}

func endsToken(src string, at int) bool {
	r, _ := utf8.DecodeRuneInString(src[at:])
	return at == len(src) || isSpace(r)
}

// next returns the offset of the next token.
func (s *scanner) next() int {
	at := skipSpace(s.src, s.pos)
	for at < len(s.src) && s.src[at] == '#' {
		at = skipSpace(s.src, lineEnd(s.src, at))
	}
	return at
}

// take consumes the next token if it is the indicator c.
func (s *scanner) take(c byte) bool {
	at := s.next()
	if at == len(s.src) || s.src[at] != c {
		return false
	}
	s.pos = at + 1
	return true
}

func (s *scanner) expect(ok bool) {
	if !ok && !s.lost {
		s.lost, s.lostAt = true, s.next()
	}
}

func (s *scanner) node(y *yaml.Node, inFlow bool) *Node {
	n := &Node{kind: y.Kind, style: y.Style, value: y.Value, anchor: y.Anchor, inFlow: inFlow}
	n.linked = y.Anchor != "" || y.Kind == yaml.AliasNode
	empty := y.Kind == yaml.ScalarNode && y.Value == "" && y.Style&^yaml.TaggedStyle == 0
	if y.Anchor != "" {
		s.anchors[y] = n
	}
	s.properties(n, empty)
	if empty {
		n.body, n.end = s.pos, s.pos
		return n
	}
	n.body = s.next()
	switch y.Kind {
	case yaml.AliasNode:
		s.expect(s.take('*'))
		s.pos = min(s.pos+len(y.Value), len(s.src))
		n.target = s.anchors[y.Alias]
		if n.target != nil && !n.target.shared {
			n.target.walk(func(inner *Node) { inner.shared = true })
		}
	case yaml.ScalarNode:
		s.scalar(n)
	case yaml.MappingNode:
		s.collection(n, y, '{', '}')
		n.index()
	default:
		s.collection(n, y, '[', ']')
	}
	n.end = s.pos
	return n
}

// properties consumes a node's anchor and tag. Those in front of a block map
// may belong to its first key, so only what the node is known to have is taken.
func (s *scanner) properties(n *Node, empty bool) {
	n.start = s.next()
	anchor := n.anchor != ""
	tag := n.style&yaml.TaggedStyle != 0 || n.kind == yaml.ScalarNode && !empty
	tagged := false
	for {
		switch {
		case anchor && s.take('&'):
			anchor = false
			s.pos = min(s.pos+len(n.anchor), len(s.src))
			continue
		case !tagged && (tag || s.atLoneTag()) && s.take('!'):
			tagged = true
			n.style |= yaml.TaggedStyle
			for !endsToken(s.src, s.pos) {
				s.pos++
			}
			continue
		}
		break
	}
	if empty {
		n.start = min(n.start, s.pos)
	}
	n.props = max(n.start, s.pos)
}

// atLoneTag reports whether the next token is the tag "!", which the library
// does not report, with no key after it on its line that could own it.
func (s *scanner) atLoneTag() bool {
	at := s.next()
	if !strings.HasPrefix(s.src[at:], "!") || !endsToken(s.src, at+1) {
		return false
	}
	rest := strings.TrimLeft(s.src[at+1:], " \t")
	return rest == "" || strings.ContainsAny(rest[:1], "\r\n#,]}")
}

func (s *scanner) collection(n *Node, y *yaml.Node, open, shut byte) {
	n.flow = y.Style&yaml.FlowStyle != 0
	n.bare = n.flow && !s.take(open)
	for i := 0; i < len(y.Content); i++ {
		e := &Entry{owner: n, start: s.next(), mark: -1, comma: -1}
		switch {
		case y.Kind == yaml.MappingNode:
			if strings.HasPrefix(s.src[e.start:], "?") && (n.flow || endsToken(s.src, e.start+1)) {
				s.pos = e.start + 1
			}
			e.key = s.node(y.Content[i], n.flow)
			e.name = keyName(e.key)
			text, plain := e.key.Plain()
			e.merge = plain && text == "<<"
			hasColon := s.take(':')
			if hasColon {
				e.mark = s.pos
			}
			i++
		case !n.flow:
			s.expect(s.take('-'))
			e.mark = s.pos
		}
		e.value = s.node(y.Content[i], n.flow)
		hasComma := n.flow && !n.bare && s.take(',')
		if hasComma {
			e.comma = s.pos - 1
		}
		n.entries = append(n.entries, e)
		n.linked = n.linked || e.value.linked || e.key != nil && e.key.linked
	}
	if n.flow && !n.bare {
		s.expect(s.take(shut))
	}
}

func (s *scanner) scalar(n *Node) {
	s.pos = n.body
	switch {
	case n.isQuoted():
		s.quoted()
	case n.isBlockScalar():
		s.pos = lineEnd(s.src, s.pos)
		s.match(n.value)
		s.pos = lineEnd(s.src, s.pos)
		// Blank lines after the last word are the scalar's if its value has them.
		words := strings.TrimRightFunc(n.value, isSpace)
		tail := n.value[len(words):]
		lines := strings.Count(strings.TrimSuffix(tail, "\n"), "\n")
		if words == "" && tail != "" {
			lines++
		}
		for range lines {
			s.pos = lineEnd(s.src, nextLine(s.src, s.pos))
		}
	default:
		s.match(n.value)
	}
}

// match consumes a scalar without escapes: folding changes only its white space.
func (s *scanner) match(value string) {
	for word := range strings.FieldsFuncSeq(value, isSpace) {
		s.pos = skipSpace(s.src, s.pos)
		if !strings.HasPrefix(s.src[s.pos:], word) {
			s.expect(false)
			return
		}
		s.pos += len(word)
	}
}

func (s *scanner) quoted() {
	for at := s.pos + 1; at < len(s.src); at++ {
		quote, c := s.src[s.pos], s.src[at]
		switch {
		case quote == '"' && c == '\\', quote == '\'' && strings.HasPrefix(s.src[at:], "''"):
			at++
		case c == quote:
			s.pos = at + 1
			return
		}
	}
	s.expect(false)
}
