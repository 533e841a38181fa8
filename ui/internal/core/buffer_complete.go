package core

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"helm-tweak/model"
	"helm-tweak/model/source"
	"helm-tweak/render/shape"
)

// A Notation is the way in which keys are written at some place.
type Notation int

// The notations.
const (
	Block Notation = iota // indented YAML
	Flow                  // YAML in brackets
	JSON
	HCL
	Flag // the name of a --set entry
)

// A Completion is what may be typed at a position.
type Completion struct {
	// Range is the word that is being typed.
	Range    model.Range
	Notation Notation
	// Fields are the keys that may stand there. HasValue says that the line goes on with a colon.
	Fields   []shape.Shape
	HasValue bool
	// Around is the map that they are in. If the file gives it no key yet, Blanks are those that it needs.
	Around shape.Shape
	Blanks []string
	// Choices are the values that may stand there.
	Choices []any
	// Partial says that more may be known once more is typed.
	Partial bool
}

// marker stands in the text for the word at the cursor. The readers of every
// tool then say which key that is, in a line that does not parse too.
const marker = "helmtweakcursor"

var (
	wordBefore  = regexp.MustCompile(`["']?[^\s"':=,\[\]{}#]*$`)
	wordAfter   = regexp.MustCompile(`^[^\s"':=,\[\]{}#]*`)
	startsLine  = regexp.MustCompile(`^\s*(?:- +)*$`)
	startsValue = regexp.MustCompile(`(?:[^\s#]:\s+|"\s*:\s*|=\s*)$`)
	inBrackets  = regexp.MustCompile(`[{\[,]\s*$`)
	endsKey     = regexp.MustCompile(`^\s*[:=]`)
	isJSON      = regexp.MustCompile(`^[\s\x{feff}]*\{\s*"`)
	nameStep    = regexp.MustCompile(`^[\w-]*`)
	comment     = regexp.MustCompile(`(?:^|\s)#`)
)

// A guess is a line with the marker in it.
type guess struct {
	line     string
	notation Notation
}

// guesses returns the readable lines that the text around a word could become, the likeliest first.
func guesses(file, before, after string) (all []guess) {
	notations := []Notation{Block}
	switch {
	case model.IsHCL(file):
		notations = []Notation{HCL, Block} // a heredoc holds YAML
	case strings.HasSuffix(file, ".json"):
		notations = []Notation{JSON}
	case inBrackets.MatchString(before):
		notations = []Notation{Flow}
	case startsLine.MatchString(before):
		notations = []Notation{Block, Flow}
	}
	const quoted = `"` + marker + `"`
	for _, n := range notations {
		key := map[Notation]string{Block: marker + ": 0", Flow: marker + ": 0", JSON: quoted + ": 0", HCL: marker + " = 0"}[n]
		var lines []string
		switch {
		case endsKey.MatchString(after):
			lines = []string{quoted + after}
		case startsValue.MatchString(before):
			lines = []string{quoted + after, quoted}
		case n == Block && startsLine.MatchString(before):
			lines = []string{key}
		case startsLine.MatchString(before) || inBrackets.MatchString(before):
			lines = []string{key + after, key + "," + after, key + "}", key + "]"}
		}
		for _, line := range slices.Compact(lines) {
			all = append(all, guess{before + line, n})
		}
	}
	return all
}

// Complete returns nil unless a position is among some release's values.
func (b *Buffer) Complete(ctx context.Context, at model.Position) (*Completion, error) {
	f, err := b.feed(ctx)
	lines := model.Lines(string(b.Text))
	if err != nil || at.Line > len(lines) || len(b.Text) > model.MaxFileSize {
		return nil, err
	}
	line := lineOf(lines, at.Line)
	cursor := model.ByteOffset(line, at.Column)
	start := wordBefore.FindStringIndex(line[:cursor])[0]
	end := cursor + len(wordAfter.FindString(line[cursor:]))
	if start < cursor && end < len(line) && strings.ContainsRune(`"'`, rune(line[start])) && line[end] == line[start] {
		end++
	}
	if comment.MatchString(line[:start]) || line[start:end] == "-" {
		return nil, nil
	}
	column := func(offset int) model.Position {
		return model.Position{Line: at.Line, Column: 1 + utf8.RuneCountInString(line[:offset])}
	}
	written := lines[at.Line-1]
	for _, g := range guesses(b.Path, line[:start], line[end:]) {
		lines[at.Line-1] = g.line + written[len(strings.TrimRight(written, "\r\n")):]
		if r, key, isKey := b.findMarker(ctx, f, []byte(strings.Join(lines, ""))); key != nil {
			c := &Completion{Range: model.Range{Start: column(start), End: column(end)}, Notation: g.notation, HasValue: endsKey.MatchString(line[end:])}
			if r.Entry != nil && r.Flag.Edit == nil {
				if isKey {
					rest := b.suggestInName(ctx, c, r, strings.Trim(line[start:cursor], `"'`))
					c.Range = model.Range{Start: column(cursor - len(rest)), End: column(cursor + len(nameStep.FindString(line[cursor:])))}
				} else { // an entry's value is a string
					b.suggest(ctx, c, r, key, false, "")
					c.Choices = slices.Clone(c.Choices)
					for i, choice := range c.Choices {
						c.Choices[i] = fmt.Sprint(choice)
					}
				}
				return c, ctx.Err()
			}
			if isKey && start == cursor && cursor < end { // nothing of the key that stands there has been typed
				return nil, nil
			}
			if !model.IsHCL(b.Path) && (strings.HasPrefix(line[start:], `"`) && g.notation == Flow || isJSON.Match(b.Text)) {
				c.Notation = JSON
			}
			b.suggest(ctx, c, r, key, isKey, strings.Trim(line[start:cursor], `"'`))
			return c, ctx.Err()
		}
	}
	return nil, ctx.Err()
}

// findMarker returns the first release that has the marker, as a key or as the value of one.
func (b *Buffer) findMarker(ctx context.Context, f *feed, text []byte) (_ reading, key model.Path, isKey bool) {
	var tried []*source.Release
	for _, m := range f.members {
		// The environments of one declaration have the same places in a file.
		if slices.ContainsFunc(tried, func(r *source.Release) bool {
			return r.File == m.release.File && r.Line == m.release.Line && r.File == f.name
		}) {
			continue
		}
		tried = append(tried, m.release)
		for _, r := range b.read(ctx, f, m, text) {
			for p, v := range model.Walk(r.Values()) {
				if isKey := p.Last().Key() == marker; isKey || v == marker {
					return r, p, isKey
				}
			}
		}
	}
	return reading{}, nil, false
}

// suggestInName fills in the keys that may continue a dotted name, and returns the step that is being typed.
func (b *Buffer) suggestInName(ctx context.Context, c *Completion, r reading, typed string) string {
	r.Snapshot = r.WithUser(model.Without(r.User, model.Keys(marker)))
	level := b.buffers.shapeOf(ctx, r, r.Effective(), nil, false).Read(typed)
	around := b.buffers.shapeOf(ctx, r, r.Effective(), level.Parent.Key, false)
	c.Notation, c.HasValue = Flag, true
	for _, name := range around.Fields() {
		if !strings.ContainsAny(level.Rest, ".[") {
			c.Fields = append(c.Fields, around.Below(model.Key(name)))
		}
	}
	return level.Rest
}

// suggest fills in what may stand where the marker does.
func (b *Buffer) suggest(ctx context.Context, c *Completion, r reading, key model.Path, isKey bool, typed string) {
	// The marker goes, and with it the map or list that was only there for it.
	gone := key
	for own := r.Values(); len(gone) > 1; gone = gone.Parent() {
		if around, _ := model.Lookup(model.Without(own, gone), gone.Parent()); !model.IsLeaf(around) {
			break
		}
	}
	r.Snapshot = r.WithUser(model.Without(r.User, gone))
	values := r.Effective()
	if list := key.UpToList(); key.InList() { // this file's own, which a stronger layer may hide
		own, _ := model.Lookup(model.Without(r.Values(), gone), list)
		values = model.With(values, list, own)
		if gone.Last().IsIndex() {
			own, _ = model.Lookup(r.Values(), list)
			values = model.With(model.With(values, list, own), gone, nil)
		}
	}
	if !isKey {
		c.Choices = b.buffers.shapeOf(ctx, r, values, key, false).Choices()
		return
	}
	around := b.buffers.shapeOf(ctx, r, values, key.Parent(), false)
	own, _ := model.Lookup(r.Values(), key.Parent())
	entries, _ := own.(model.Values)
	names := slices.DeleteFunc(around.Fields(), func(name string) bool {
		_, has := entries[name]
		// An editor matches only what follows a slash or a dot, but the whole word is replaced, be it a file's path.
		return has || name == marker || strings.ContainsAny(typed, "/.") && !strings.HasPrefix(name, typed)
	})
	// What a key requires shows only once it is probed, which is too slow for many.
	const mostProbes = 3
	likely := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		field := around.Below(model.Key(name))
		return !strings.HasPrefix(name, typed) || field.TakesScalar() || field.NeedsNoProbe() || !r.HasChart()
	})
	if c.Partial = len(likely) > mostProbes || len(likely) > 0 && typed == ""; !c.Partial {
		for _, name := range likely {
			b.buffers.shapeOf(ctx, r, values, key.Parent().Child(name), false)
		}
		around = b.buffers.shapeOf(ctx, r, values, key.Parent(), false)
	}
	for _, name := range names {
		c.Fields = append(c.Fields, around.Below(model.Key(name)))
	}
	if c.Around = around; len(entries) == 1 && !c.HasValue {
		if c.Blanks = around.Blanks(); key.Parent().Last().IsIndex() {
			c.Choices = around.Choices()
		}
	}
}
