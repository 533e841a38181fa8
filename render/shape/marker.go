package shape

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/fields"
	"helm-tweak/render/trial"
)

// A form is a way to make a key show where it lands.
type form int

const (
	asItIs   form = iota // the trace follows the value that it has
	asNumber             // the others put a marker there
	asText
	asEntry      // {marker: marker}
	asItemOfMap  // [{marker: marker}]
	asItemOfText // [marker]
)

// formsOf lists the forms to try for a key, the likeliest first.
func formsOf(s Shape) []form {
	isLeaf, t := isScalar(s.Value), s.Type()
	switch {
	case isLeaf && (!isBlank(s.Value) || t == "boolean"):
		return []form{asItIs}
	case t == "integer" || t == "number":
		return []form{asNumber}
	case !s.reads.Copied && !s.reads.Ranged() && (!isLeaf || len(s.reads.Names()) > 0):
		return nil // only the keys below it are read
	case t == "object" && !model.IsLeaf(s.Value):
		return []form{asEntry}
	case t == "object":
		return []form{asEntry, asItemOfMap}
	case t == "array":
		return []form{asItemOfMap, asItemOfText}
	case t == "string":
		return []form{asText}
	}
	return []form{asText, asEntry, asItemOfMap, asItemOfText}
}

const (
	largestBatch = 3000
	firstNumber  = 61000 // the markers are valid ports, and no numbers that charts print
)

var markers = regexp.MustCompile(`(?i)zq\d{4}qz|\b6[123]\d{3}\b`)

// way returns the path from a key that has a value now to marker n.
func (f form) way(n int, now any) model.Path {
	list, _ := now.([]any)
	switch f {
	case asEntry:
		return model.Keys(textMarker(n))
	case asItemOfMap:
		return model.Path{model.Index(len(list)), model.Key(textMarker(n))}
	case asItemOfText:
		return model.Path{model.Index(len(list))}
	}
	return nil
}

func textMarker(n int) string { return fmt.Sprintf("zq%04dqz", n) }

// marks returns the settings that put its marker at a key which has a value now.
// A new item or entry gets every field that templates read of it, since they
// seldom guard against a missing one.
func (goal *target) marks(now any) []Setting {
	f, n, text := goal.forms[0], goal.number, textMarker(goal.number)
	way := f.way(n, now)
	mark := Setting{goal.Key.Join(way...), text}
	switch {
	case f == asNumber:
		mark.Value = float64(firstNumber + n)
	case f == asItemOfMap:
		return []Setting{{mark.Key.Parent(), filled(goal.reads.Below(way[0]), text)}, mark}
	case f == asEntry && len(goal.reads.Below(way[0]).Names()) > 0:
		mark.Value = filled(goal.reads.Below(way[0]), text)
	}
	return []Setting{mark}
}

// filled returns a map with text in the fields that templates read without testing them.
func filled(reads render.ReadNode, text string) model.Values {
	entries := model.Values{}
	for _, name := range reads.Names() {
		switch inner := reads.Below(model.Key(name)); {
		case inner.Tested() || inner.Ranged():
		case len(inner.Names()) > 0:
			entries[name] = filled(inner, text)
		default:
			entries[name] = text
		}
	}
	return entries
}

// suits reports whether a field's type, which may be unknown, has the form.
func (f form) suits(fieldType string) bool {
	switch fieldType {
	case "object":
		return f == asEntry
	case "array":
		return f == asItemOfMap || f == asItemOfText
	}
	return f <= asText || fieldType == ""
}

// A hit is a field that a key has reached.
type hit struct {
	line  render.Line
	field model.Path
	exact bool   // the field holds the marker or value, and nothing else
	text  string // its line
}

// findMarkers notes where the batch's markers stand, and which of them are in documents that do not parse.
func (p *prober) findMarkers(t *batchRender) {
	holdsNone := func(m *render.Manifest) bool { return p.unmarked[m] || m.Kind != "Secret" && markersIn(m.Text) == nil }
	for _, l := range (trial.Search{Markers: markersIn, Skip: holdsNone, Outline: p.outline}).In(t.result) {
		if goal := t.owner(l.Marker); goal != nil {
			t.hits[goal] = append(t.hits[goal], hit{l.At, l.Field, l.Whole, lineWith(l.Text, l.Marker)})
			t.landedIn[goal.family]++
		}
	}
	for _, m := range t.result.Manifests {
		if m.Broken && !holdsNone(m) && p.outline(m).Guessed() && !t.isBrokenByChange(m) {
			t.breaks[m] = t.markersIn(m.Text)
			t.noteStrays(m, p.outline(m))
		}
	}
}

// noteStrays finds the text markers that stand on a line of their own after another
// value, where entries or items were wanted. The parser tells only of the first.
func (t *batchRender) noteStrays(m *render.Manifest, outline *fields.Outline) {
	n := 0
	for line := range strings.Lines(m.Text) {
		n++
		if line = strings.TrimSpace(line); len(line) != len(textMarker(0)) || t.owner(line) == nil || line != textMarker(t.owner(line).number) {
			continue
		}
		if on := outline.On(n); len(on) > 0 && !on[0].IsBlock() && on[0].Text != line {
			t.misfits[t.owner(line)] = true
		}
	}
}

// owner returns the target that a marker is of, or nil.
func (t *batchRender) owner(marker string) *target {
	digits := strings.Trim(marker, "zqZQ")
	n, _ := strconv.Atoi(digits)
	if m, used := t.markers[n%firstNumber]; used && (digits == marker) == (m.form == asNumber) {
		return m.target
	}
	return nil
}

// markersIn returns the targets whose markers a text holds, in its order.
func (t *batchRender) markersIn(text string) (goals []*target) {
	for _, marker := range markersIn(text) {
		if goal := t.owner(marker); goal != nil && !slices.Contains(goals, goal) {
			goals = append(goals, goal)
		}
	}
	return goals
}

// lineWith returns the line of a text that holds a marker, with Marker for every marker.
func lineWith(text, marker string) string {
	before, after, _ := strings.Cut(text, marker)
	after, _, _ = strings.Cut(after, "\n")
	return markers.ReplaceAllString(before[strings.LastIndexByte(before, '\n')+1:]+marker+after, Marker)
}

// markersIn returns the matches of markers. The pattern is slow on a whole
// manifest, so it is shown only what surrounds a marker's first letters.
func markersIn(text string) (found []string) {
	const longest = len("zq0000qz")
	for i := 0; i+1 < len(text); i++ {
		if a, b := text[i], text[i+1]; a|' ' == 'z' && b|' ' == 'q' || a == '6' && b >= '1' && b <= '3' {
			from := max(i-1, 0)
			if at := markers.FindStringIndex(text[from:min(i+longest, len(text))]); at != nil && from+at[0] == i {
				found = append(found, text[i:from+at[1]])
			}
		}
	}
	return found
}

// followed returns the fields that the trace says a value feeds or, failing
// that, the objects that it switches.
func (p *prober) followed(result *render.Result, use render.Use, value any) []hit {
	var found []hit
	text := ""
	if isScalar(value) {
		text = fmt.Sprint(value)
	}
	for _, l := range use.Lines {
		outline := p.outline(result.Manifests[l.Manifest])
		for _, scalar := range outline.On(l.Line) {
			exact := isScalar(value) && scalar.Text == text || model.Equal(scalar.Value(), value)
			if n := len(found); n == 0 || found[n-1].line.Manifest != l.Manifest || !found[n-1].field.Equal(scalar.Path) {
				found = append(found, hit{l, scalar.Path, exact, outline.Line(l.Line)})
			}
		}
	}
	for i, l := range use.Blocks {
		if len(use.Lines) > 0 || i > 0 && use.Blocks[i-1].Manifest == l.Manifest {
			continue
		}
		s := hit{line: l}
		if on := p.outline(result.Manifests[l.Manifest]).On(l.Line); len(on) > 0 && len(on[0].Path) > 1 {
			s.field, s.text = on[0].Path, on[0].Text
		}
		found = append(found, s)
	}
	return found
}

func (p *prober) outline(m *render.Manifest) *fields.Outline {
	const most = 500
	if len(p.outlines) > most {
		clear(p.outlines)
	}
	if p.outlines[m] == nil {
		p.outlines[m] = fields.Parse(m.Text)
	}
	return p.outlines[m]
}

// trimmed returns the field that the key itself landed in, given the way from
// the key to its marker, and whether the value arrived as it was.
func (s hit) trimmed(way model.Path) (model.Path, bool) {
	n := len(s.field) - len(way)
	if s.exact && n >= 0 && slices.EqualFunc(s.field[n:], way, func(a, b model.Step) bool { return general(a) == b }) {
		return s.field[:n:n], true
	}
	if i := slices.IndexFunc(s.field, func(step model.Step) bool { return markers.MatchString(step.Key()) }); i >= 0 {
		return s.field[:i:i], false
	}
	return s.field, false
}
