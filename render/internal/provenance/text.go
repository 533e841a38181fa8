package provenance

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"helm-tweak/model"
)

// A Unit is template source: a chart's file, or text given to tpl.
type Unit struct {
	Name   string // empty for tpl
	Text   string
	Tag    Tag   // of the text given to tpl
	Caller Place // of the call to tpl

	breaks []int // offsets of the newlines
	lines  []Line
}

// A Place is a position in template source.
type Place struct {
	Unit   *Unit
	Offset int
}

func (u *Unit) lineAt(offset int) int {
	if u.breaks == nil {
		u.breaks = make([]int, 0, strings.Count(u.Text, "\n"))
		for i := range len(u.Text) {
			if u.Text[i] == '\n' {
				u.breaks = append(u.breaks, i)
			}
		}
	}
	return sort.SearchInts(u.breaks, offset)
}

// File returns the chart's file and its line, from 1, that the place is in or
// was reached from through tpl.
func (p Place) File() (name string, line int) {
	for p.Unit != nil && p.Unit.Name == "" {
		p = p.Unit.Caller
	}
	if p.Unit == nil {
		return "", 0
	}
	return p.Unit.Name, p.Unit.lineAt(p.Offset) + 1
}

// script returns the origin of the line of tpl's text that holds the place.
func (p Place) script() Line {
	u := p.Unit
	if u.Tag == nil {
		return Line{}
	}
	if u.lines == nil {
		u.lines = slices.Clone(Lines(u.Tag, u.Text))
		// Where a line holds actions, the values that they print come first.
		for i, text := range strings.Split(u.Text, "\n") {
			if strings.Contains(text, "{{") {
				var s set
				s.putLine(u.lines[i], Name)
				u.lines[i].Sources = s.sources
			}
		}
	}
	return u.lines[u.lineAt(p.Offset)]
}

// A Guard is a condition that let text through, inside its parent's.
type Guard struct {
	Condition Tag
	Parent    *Guard
	// Selects is set when the other branch would put a like line in its place.
	Selects bool

	sources []Source
	known   bool
}

// Sources returns the keys of this condition alone.
func (g *Guard) Sources() []Source {
	if !g.known {
		g.sources, g.known = Sources(g.Condition, Weak), true
	}
	return g.sources
}

func (g *Guard) encloses(inner *Guard) bool {
	for ; inner != nil; inner = inner.Parent {
		if inner == g {
			return true
		}
	}
	return false
}

// A Line is the origin of one line of text.
type Line struct {
	Sources   []Source
	Generated bool
	Place     Place
	Guards    []*Guard // one chain for each level of include, innermost first
}

func (l Line) with(t Tag, rank Rank) Line {
	if t == nil {
		return l
	}
	var s set
	s.putLine(l, Whole)
	s.add(t, rank)
	l.Sources, l.Generated = s.sorted(), s.generated
	return l
}

// lined is a tag that knows its text line by line.
type lined interface{ lines() []Line }

// Lines returns the origin of each line of a tagged text. The caller must not
// change the result.
func Lines(t Tag, text string) []Line {
	count := 1 + strings.Count(text, "\n")
	switch tag := t.(type) {
	case lined:
		if lines := tag.lines(); len(lines) == count {
			return lines
		}
	case *choice:
		lines := slices.Clone(Lines(tag.chosen, text))
		for i := range lines {
			lines[i] = lines[i].with(tag.other, Weak)
		}
		return lines
	}
	return slices.Repeat([]Line{Line{}.with(t, Whole)}, count)
}

func collectLines(s *set, lines []Line, rank Rank) {
	for _, l := range lines {
		s.putLine(l, rank)
	}
	for _, l := range lines {
		for _, g := range l.Guards {
			s.putGuards(g, nil)
		}
	}
}

// putGuards adds the conditions of a chain, up to those that also enclose known.
func (s *set) putGuards(g, known *Guard) {
	for ; g != nil && !g.encloses(known); g = g.Parent {
		s.putAll(g.Sources(), Weak)
	}
}

type segmentKind uint8

const (
	literalSegment segmentKind = iota
	valueSegment
	omissionSegment
)

type segment struct {
	kind  segmentKind
	end   int
	tag   Tag
	place Place
	guard *Guard
}

// A Text is a template's output and the record of how it was put together.
// Once written, it is the tag of that output.
type Text struct {
	text     strings.Builder
	segments []segment
	resolved []Line
}

func (t *Text) String() string { return t.text.String() }

// Literal appends text that stands in the source at the place.
func (t *Text) Literal(text []byte, at Place, g *Guard) {
	t.text.Write(text)
	t.segments = append(t.segments, segment{literalSegment, t.text.Len(), nil, at, g})
}

// Value appends the result of an action.
func (t *Text) Value(text string, tag Tag, at Place, g *Guard) {
	if text == "" && tag == nil {
		return
	}
	t.text.WriteString(text)
	t.segments = append(t.segments, segment{valueSegment, t.text.Len(), tag, at, g})
}

// Omission notes a condition that kept text out of the present line.
func (t *Text) Omission(condition Tag, g *Guard) {
	t.segments = append(t.segments, segment{omissionSegment, t.text.Len(), condition, Place{}, g})
}

func (t *Text) child(model.Step) Tag { return t }

func (t *Text) collect(s *set, rank Rank) { collectLines(s, t.lines(), rank) }

// sole returns the tag of the one value that makes up all of the text.
func (t *Text) sole() (tag Tag, ok bool) {
	text, start := t.String(), 0
	for _, p := range t.segments {
		if !blank(text[start:p.end]) {
			if ok || p.kind != valueSegment {
				return nil, false
			}
			tag, ok = p.tag, true
		}
		start = p.end
	}
	return tag, ok
}

func blank(text string) bool { return strings.TrimSpace(text) == "" }

// A partialLine is a line being assembled from segments.
type partialLine struct {
	set
	line    Line
	started bool   // it has more than blanks
	guard   *Guard // of the segment that started it
	empties []segment
	idle    Line // the origin of its blanks, which counts if nothing else comes
}

// add takes one line's worth of a segment, whose own origin is inner. It is
// alone unless it is one line among several of a value.
func (d *partialLine) add(text string, inner Line, at Place, g *Guard, alone bool) {
	if blank(text) {
		d.idle = joined(d.idle, inner)
		d.idle.Place = cmp.Or(d.idle.Place, at)
		return
	}
	d.putLine(inner, Whole)
	if d.started {
		// A condition that begins in the middle of a line shapes the line
		// rather than switching it.
		d.putGuards(g, d.guard)
		for _, chain := range inner.Guards {
			d.putGuards(chain, nil)
		}
		return
	}
	d.started, d.guard = true, g
	d.line.Place, d.line.Guards = inner.Place, inner.Guards
	if inner.Place.Unit == nil {
		d.line.Place = at
	}
	if g != nil {
		d.line.Guards = append(slices.Clip(inner.Guards), g)
	}
	for ; alone && g != nil && g.Selects; g = g.Parent {
		d.putAll(g.Sources(), Weak)
	}
}

func (d *partialLine) finish() Line {
	for _, p := range d.empties {
		rank := Whole
		if p.kind == omissionSegment {
			rank = Weak
		}
		d.set.add(p.tag, rank)
		if d.started {
			d.putGuards(p.guard, d.guard)
		} else {
			d.putGuards(p.guard, nil)
		}
	}
	line := d.line
	if !d.started {
		d.putLine(d.idle, Whole)
		line.Place = d.idle.Place
	}
	line.Sources, line.Generated = d.sorted(), d.generated
	*d = partialLine{}
	return line
}

func (t *Text) lines() []Line {
	if t.resolved != nil {
		return t.resolved
	}
	all := t.String()
	lines := make([]Line, 0, 1+strings.Count(all, "\n"))
	var d partialLine
	start := 0
	for _, p := range t.segments {
		text := all[start:p.end]
		start = p.end
		if text == "" {
			d.empties = append(d.empties, p)
			continue
		}
		var inner []Line
		if p.kind == valueSegment {
			inner = Lines(p.tag, text)
		}
		at, i := p.place, 0
		for part := range strings.SplitSeq(text, "\n") {
			if i > 0 {
				lines = append(lines, d.finish())
			}
			origin := at.script()
			if p.kind == valueSegment {
				origin = joined(inner[i], origin)
			}
			d.add(part, origin, at, p.guard, len(inner) <= 1)
			if p.kind == literalSegment {
				at.Offset += len(part) + 1
			}
			i++
		}
	}
	t.resolved = append(lines, d.finish())
	return t.resolved
}

// joined returns a with b's sources too.
func joined(a, b Line) Line {
	if len(b.Sources) == 0 && !b.Generated {
		return a
	}
	var s set
	s.putLine(a, Whole)
	s.putLine(b, Whole)
	a.Sources, a.Generated = s.sorted(), s.generated
	return a
}
