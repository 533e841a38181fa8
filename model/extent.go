package model

import (
	"cmp"
	"iter"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Compare orders positions as the file has them.
func (p Position) Compare(other Position) int {
	return cmp.Or(p.Line-other.Line, p.Column-other.Column)
}

// A Range is a stretch of a file. End is the position after it.
type Range struct{ Start, End Position }

// An Extent is the text of a key or a list item: its name or dash, and then its value up to End.
type Extent struct {
	Name Range
	End  Position
	// Borrowed says that the text is an anchor's, which the key has through an alias.
	Borrowed bool
}

const quotedText = `"(?:[^"\\]|\\.)*"|'[^']*'`

var (
	writtenName = regexp.MustCompile(`^(?:(` + quotedText + `)|(.*?)\s*(?::(?:\s|$)|\s=))`)
	// writtenValue matches a simple value in a host's language, with the sign before it.
	writtenValue  = regexp.MustCompile(`^\s*[:=]?\s*(?:` + quotedText + `|\{\}|\[\]|(?:\$\{[^}]*\}|[^\s,}\])#])*)`)
	leadingQuoted = regexp.MustCompile(`^(?:` + quotedText + `)`)
)

// Extent returns the text that Locate gives the start of. It reports false for a
// key that the file does not spell in clear, such as one in base64 or a computed one.
func (d *Document) Extent(p Path) (Extent, bool) {
	start, ok := d.Locate(p)
	if !ok || len(p) == 0 || d.isEncoded() {
		return Extent{}, false
	}
	line := d.Line(start.Line)
	rest, name := line[ByteOffset(line, start.Column):], ""
	if m := writtenName.FindStringSubmatch(rest); m != nil && !p.Last().IsIndex() {
		name = m[1] + m[2]
	} else if strings.HasPrefix(rest+" ", "- ") {
		name = "-"
	}
	x := Extent{Name: Range{start, Position{start.Line, start.Column + utf8.RuneCountInString(name)}}}
	in, at := d.spelt(p)
	if in.isHosted() {
		x.End = Position{start.Line, x.Name.End.Column + utf8.RuneCountInString(writtenValue.FindString(rest[len(name):]))}
		return x, strings.Trim(name, `"'`) == p.Last().Key() || name == "-"
	}
	tree, e := in.entry(at)
	text := strings.TrimRightFunc(in.text[:e.End()], unicode.IsSpace)
	_, size := utf8.DecodeLastRuneInString(text)
	x.End, x.Borrowed = in.position(len(text)-size), tree.Borrowed(at.Parent().raw()) || tree.Merged(at.raw())
	if x.End.Column++; x.End.Compare(x.Name.End) < 0 {
		x.End = x.Name.End
	}
	return x, true
}

func (d *Document) isEncoded() bool {
	return d.part != nil && (d.part.kind == partBase64 || d.part.outer.isEncoded())
}

// Extents yields every key and list item that the file spells, parents first.
func (d *Document) Extents() iter.Seq2[Path, Extent] {
	return func(yield func(Path, Extent) bool) {
		for p := range Walk(d.values) {
			if x, ok := d.Extent(p); ok && !yield(p, x) {
				return
			}
		}
	}
}

// KeyAt is the reverse of Locate. It returns the innermost key or list item whose
// name or value is at a position, or else the first that starts on its line.
func (d *Document) KeyAt(at Position) (key Path, extent Extent, found bool) {
	best := 0
	for p, x := range d.Extents() {
		v, _ := Lookup(d.values, p)
		rank := 0
		switch {
		case x.Name.Start.Compare(at) <= 0 && at.Compare(x.End) <= 0 && (IsLeaf(v) || x.Name.Start.Line == at.Line):
			rank = 4
		case x.Name.Start.Line == at.Line:
			rank = 2
		default:
			continue
		}
		if x.Borrowed {
			rank--
		}
		order := x.Name.Start.Compare(extent.Name.Start)
		if rank > best || rank == best && (rank > 2 && order >= 0 || rank <= 2 && order < 0) {
			key, extent, best = p, x, rank
		}
	}
	return key, extent, best > 0
}

// Holder returns which of its file's YAML documents d lies in, and the field there that holds it.
func (d *Document) Holder() (document int, field Path) {
	for ; d.part != nil; d = d.part.outer {
		if d.part.kind != partMap {
			field = nil
		}
		if field = d.part.at.Join(field...); d.part.outer.part == nil || d.part.outer.part.kind == partSpan {
			if outer := d.part.outer.part; outer != nil {
				return outer.index, field
			}
			return d.part.index, field
		}
	}
	return 0, nil
}

// ByteOffset returns where a column is in its line, or the line's length.
func ByteOffset(line string, column int) int {
	for at := range line {
		if column--; column <= 0 {
			return at
		}
	}
	return len(line)
}

// LineRange returns the text of a line from a position on, without the blanks around it.
func LineRange(line string, from Position) Range {
	indent := len(line) - len(strings.TrimLeft(line, " \t"))
	if from.Column < 1 {
		from.Column = indent + 1
	}
	end := 1 + utf8.RuneCountInString(strings.TrimRight(line, " \t"))
	return Range{from, Position{from.Line, max(end, from.Column)}}
}

// WordRange is LineRange, but only the string if one starts at the position.
func WordRange(line string, from Position) Range {
	r := LineRange(line, from)
	if quoted := leadingQuoted.FindString(line[ByteOffset(line, r.Start.Column):]); quoted != "" && from.Column > 0 {
		r.End.Column = r.Start.Column + utf8.RuneCountInString(quoted)
	}
	return r
}

// Lines splits a text as positions count its lines. Each keeps its line break.
func Lines(text string) []string {
	starts := append(lineStarts(text), len(text))
	lines := make([]string, len(starts)-1)
	for i := range lines {
		lines[i] = text[starts[i]:starts[i+1]]
	}
	return lines
}
