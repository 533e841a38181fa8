package yamledit

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	yaml "go.yaml.in/yaml/v3"
)

// retext changes a long string where it differs and nowhere else, so that one
// word inside a block or an embedded document is one word of the file. It
// returns nil if the scalar must be written anew.
func (ed *editor) retext(slot *Entry, text string) []splice {
	n := slot.value
	switch {
	case ed.cautious || strings.TrimFunc(n.value, isSpace) == "":
		return nil
	case n.style&yaml.LiteralStyle != 0:
		return ed.relines(slot, text)
	case n.style&yaml.FoldedStyle != 0, n.isQuoted():
		if splices := ed.rewords(n, text); splices != nil || n.isQuoted() {
			return splices
		}
		return ed.relines(slot, text)
	}
	return nil
}

func headerEnd(src string, n *Node) int {
	return len(src) - len(strings.TrimLeft(src[n.body+1:], "+-123456789"))
}

// relines rewrites the lines of a block that differ, at the block's indentation.
func (ed *editor) relines(slot *Entry, text string) []splice {
	n := slot.value
	if !fitsBlock(text) {
		return nil
	}
	first := lineEnd(ed.src, n.body)
	word := skipSpace(ed.src, first)
	indent := column(ed.src, word) - column(n.value, skipSpace(n.value, 0))
	extra := indent - column(ed.src, slot.start)

	var splices []splice
	lines := blockLines(text, indent)
	indicator := ed.src[n.body : n.body+1]
	if len(lines) > 1 {
		indicator = "|"
	}
	if header := blockHeader(text, extra); header != blockHeader(n.value, extra) || indicator != ed.src[n.body:n.body+1] {
		splices = append(splices, splice{n.body, headerEnd(ed.src, n), indicator + header})
	}
	from, to := first, n.end
	if n.style&yaml.LiteralStyle != 0 {
		old := blockLines(n.value, indent)
		for len(old) > 0 && len(lines) > 0 && old[0] == lines[0] {
			old, lines, from = old[1:], lines[1:], lineEnd(ed.src, nextLine(ed.src, from))
		}
		for len(old) > 0 && len(lines) > 0 && old[len(old)-1] == lines[len(lines)-1] {
			old, lines = old[:len(old)-1], lines[:len(lines)-1]
			to = lineEnd(ed.src, previousLine(ed.src, lineStart(ed.src, to)))
		}
	}
	return append(splices, splice{from, to, ed.below(lines)})
}

// rewords replaces the words of a folded or quoted scalar that differ, and
// leaves its line breaks and escapes elsewhere alone.
func (ed *editor) rewords(n *Node, text string) []splice {
	old := n.value
	head := 0
	for head < min(len(old), len(text)) && old[head] == text[head] {
		head++
	}
	tail := 0
	for tail < min(len(old), len(text))-head && old[len(old)-1-tail] == text[len(text)-1-tail] {
		tail++
	}
	// Only characters other than white space have a known place in the file, so
	// the range must start and end on or next to one.
	glyphs := ed.glyphs(n)
	from, to := -1, -1
	start, end := 0, len(old)
	for _, g := range glyphs {
		if g.at <= head {
			from, start = g.from, g.at
		}
		if g.at+g.size <= head {
			from, start = g.to, g.at+g.size
		}
		if to < 0 && g.at >= len(old)-tail {
			to, end = g.from, g.at
		} else if to < 0 && g.at+g.size >= len(old)-tail && g.at+g.size >= head {
			to, end = g.to, g.at+g.size
		}
	}
	if from < 0 || to < from || start > end {
		return nil
	}
	middle := text[start : len(text)-(len(old)-end)]
	switch {
	case n.style&yaml.DoubleQuotedStyle != 0:
		middle = escape(middle)
	case strings.ContainsFunc(middle, needsEscape):
		return nil
	case n.style&yaml.SingleQuotedStyle != 0:
		middle = strings.ReplaceAll(middle, "'", "''")
	}
	return []splice{{from, to, middle}}
}

// A glyph is one character of a scalar's value, other than white space, and
// the bytes of the file that spell it.
type glyph struct{ at, size, from, to int }

func (t *Tree) glyphs(n *Node) []glyph {
	pos := n.body
	if n.isQuoted() {
		pos++
	} else if n.isBlockScalar() {
		pos = lineEnd(t.src, pos)
	}
	var glyphs []glyph
	for at, r := range n.value {
		if isSpace(r) {
			continue
		}
		for pos < n.end {
			width, blank := t.character(n, pos)
			pos += width
			if !blank {
				glyphs = append(glyphs, glyph{at, utf8.RuneLen(r), pos - width, pos})
				break
			}
		}
	}
	return glyphs
}

// character measures the character or escape at pos inside a scalar.
func (t *Tree) character(n *Node, pos int) (width int, blank bool) {
	r, width := utf8.DecodeRuneInString(t.src[pos:])
	switch {
	case r == '\'' && n.style&yaml.SingleQuotedStyle != 0:
		return 2, false
	case r != '\\' || n.style&yaml.DoubleQuotedStyle == 0:
		return width, isSpace(r)
	}
	code, width := utf8.DecodeRuneInString(t.src[pos+1:])
	if digits := map[rune]int{'x': 2, 'u': 4, 'U': 8}[code]; digits > 0 {
		point, _ := strconv.ParseInt(t.src[pos+2:pos+2+digits], 16, 32)
		return 2 + digits, isSpace(rune(point))
	}
	return 1 + width, isSpace(code) || strings.ContainsRune("ntrNLP", code)
}

// Offset returns where in the document the byte at of a scalar's value stands.
func (t *Tree) Offset(n *Node, at int) int {
	known, ok := t.offsets.Load(n)
	if !ok {
		known, _ = t.offsets.LoadOrStore(n, t.glyphs(n))
	}
	glyphs := known.([]glyph)
	if i, _ := slices.BinarySearchFunc(glyphs, at, func(g glyph, at int) int { return g.at - at }); i < len(glyphs) {
		return glyphs[i].from
	}
	return n.end
}
