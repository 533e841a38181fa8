package terraform

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"helm-tweak/model"
	"helm-tweak/model/internal/hcltext"
	"helm-tweak/model/source/internal/manifest"
)

// A text is the form of an item that is YAML in a heredoc, a string or a template's file.
type text struct {
	term
	doc      *model.Document
	yaml     string
	segments []segment
	isQuoted bool
	// indent is what a heredoc takes from each of its lines.
	indent string
}

// A segment is a stretch of the YAML.
type segment struct {
	start, end int
	// offsets has the place in the file of each byte of a literal, and of its end. It is nil for an interpolation.
	offsets []int
	term
}

func (it *item) withText(from term) *item {
	source := from.scope.file.source(from.expr.Range())
	t := &text{term: from, isQuoted: from.expr != from.scope.file.expr && strings.HasPrefix(source, `"`)}
	if from.expr != from.scope.file.expr && strings.HasPrefix(source, "<<-") {
		t.indent = commonIndent(source)
	}
	it.isPartial = !t.add(from)
	it.term, it.form = from, t
	it.parse(t.yaml, t.inFile)
	t.doc = it.doc
	return it
}

// commonIndent returns the least indentation of the lines between a heredoc's first and last.
func commonIndent(heredoc string) (indent string) {
	lines, found := strings.Split(strings.TrimSpace(heredoc), "\n"), false
	for _, line := range lines[1:max(len(lines)-1, 1)] {
		own := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
		if strings.TrimSpace(line) != "" && (!found || len(own) < len(indent)) {
			indent, found = own, true
		}
	}
	return indent
}

// add appends what a template gives. It reports false if it leaves out lines that are not known.
func (t *text) add(from term) (isWhole bool) {
	parts := []hclsyntax.Expression{from.expr}
	if template, ok := from.expr.(*hclsyntax.TemplateExpr); ok {
		parts = template.Parts
	}
	isWhole = true
	for _, part := range parts {
		s, inner := segment{start: len(t.yaml), term: from.at(part)}, part
		if c, ok := part.(*carrier); ok {
			inner = c.Expression
		}
		isDirective := strings.HasPrefix(from.scope.file.source(part.Range()), "%{")
		if choice, ok := inner.(*hclsyntax.ConditionalExpr); ok && isDirective {
			if branch, known := from.branchOf(choice); known {
				isWhole = t.add(from.at(branch)) && isWhole
				continue
			}
		}
		value, _ := textOf(withTokens(s.term, s.value()))
		if line := t.yaml[strings.LastIndexByte(t.yaml, '\n')+1:]; !from.at(inner).value().IsKnown() && (line == "" || isDirective && strings.TrimSpace(line) == "") {
			isWhole, value = false, ""
		}
		if _, isLiteral := part.(*hclsyntax.LiteralValueExpr); isLiteral {
			s.offsets = t.align(value, part.Range().Start.Byte)
		}
		t.yaml += value
		s.end = len(t.yaml)
		t.segments = append(t.segments, s)
	}
	return isWhole
}

// align finds each byte of a literal in the file, where escapes and indentation
// stand between them. The indentation counts as a part of the line break before it.
func (t *text) align(literal string, at int) (offsets []int) {
	data := t.scope.file.data
	for i := range len(literal) {
		for at < len(data) && data[at] != literal[i] && (!t.isQuoted || data[at] != '\\') {
			at++
		}
		offsets = append(offsets, at)
		if t.isQuoted && at < len(data) && data[at] == '\\' {
			at++
		}
		at = min(at+1, len(data))
		if line := string(data[at:t.scope.file.lineEnd(at)]); literal[i] == '\n' && strings.HasPrefix(line, t.indent) && strings.TrimSpace(line) != "" {
			at += len(t.indent)
		}
	}
	return append(offsets, at)
}

// inFile turns an offset in the YAML into one in the file.
func (t *text) inFile(offset int) int {
	for _, s := range t.segments {
		if offset < s.end && s.offsets == nil {
			return s.term.start()
		} else if offset < s.end {
			return s.offsets[offset-s.start]
		}
	}
	return t.start()
}

func offsetOf(text string, at model.Position) (offset int) {
	for n, line := range strings.SplitAfter(text, "\n") {
		if n+1 >= at.Line {
			return offset + len(string([]rune(line)[:min(max(at.Column-1, 0), utf8.RuneCountInString(line))]))
		}
		offset += len(line)
	}
	return offset
}

// interpolationsAfter returns those that stand between a key and the end of its line.
func (t *text) interpolationsAfter(key model.Path) (found []segment) {
	position, ok := t.doc.Locate(key)
	start := offsetOf(t.yaml, position)
	line, _, _ := strings.Cut(t.yaml[start:], "\n")
	for _, s := range t.segments {
		if ok && s.offsets == nil && s.end > start && s.start <= start+len(line) {
			found = append(found, s)
		}
	}
	return found
}

// origin is that of the interpolation which gives a whole value, or else of one
// in it. It has no expression for a value that is written out.
func (t *text) origin(key model.Path) origin {
	spelt, isScalar := t.doc.Scalar(key)
	var inside origin
	for _, s := range t.interpolationsAfter(key) {
		switch value := t.yaml[s.start:s.end]; {
		case !isScalar:
		case spelt.Text == value, !spelt.Plain && manifest.ValueAt(t.doc.Values(), key) == value:
			return s.trace(nil)
		case inside.expr == nil || hasToken(value):
			inside = origin{term: s.term, rest: key}
		}
	}
	return inside
}

func (t *text) offset(key model.Path, in *scope) (int, bool) {
	if position, ok := t.doc.Locate(key); ok && sameDefinition(in, t.scope) {
		return t.inFile(offsetOf(t.yaml, position)), true
	}
	if o := t.origin(key); o.expr != nil {
		return o.offsetIn(in)
	}
	return 0, false
}

func (t *text) changes(edit model.Edit, _ model.Values) ([]change, error) {
	if o := t.origin(edit.Path); edit.Op == model.OpSet && o.expr != nil && len(o.rest) == 0 {
		if spelt, _ := t.doc.Scalar(edit.Path); spelt.Plain && needsQuotes(edit.Value) && o.hasOtherUses() {
			at, _ := t.offset(edit.Path, t.scope)
			return nil, fmt.Errorf("this value of %s needs quotes in YAML, and the other uses of its variable would get them too; open %s and put them around the ${…}", edit.Path, t.scope.file.place(at))
		}
		return o.replacements(edit.Path, edit.Value, true)
	}
	doc, err := t.doc.Apply(edit)
	if err != nil {
		return nil, err
	}
	before, after := t.yaml, string(doc.Bytes())
	start, tail := 0, 0
	for start < min(len(before), len(after)) && before[start] == after[start] {
		start++
	}
	for start+tail < min(len(before), len(after)) && before[len(before)-1-tail] == after[len(after)-1-tail] {
		tail++
	}
	// Lines that only come or go can be seen at several offsets. Those that begin with a line break keep the indentation right.
	end, added := len(before)-tail, after[start:len(after)-tail]
	if moved := before[start:end] + added; (start == end || added == "") && strings.Contains(moved, "\n") {
		for start > 0 && moved[0] != '\n' && before[start-1] == moved[len(moved)-1] {
			moved, start, end, tail = moved[len(moved)-1:]+moved[:len(moved)-1], start-1, end-1, tail+1
		}
	}
	isIn := func(offset int) func(segment) bool {
		return func(s segment) bool { return s.offsets != nil && s.start <= offset && offset <= s.end }
	}
	first, last := slices.IndexFunc(t.segments, isIn(start)), slices.IndexFunc(t.segments, isIn(end))
	if first < 0 || last < 0 || first != last && edit.Op != model.OpDelete {
		return nil, errComputed(edit.Path, t.scope.file.place(t.inFile(start)))
	}
	// An escape is spelt anew as a whole.
	from, to := t.segments[first], t.segments[last]
	for start > from.start && (strings.ContainsRune("$%", rune(before[start-1])) || !utf8.RuneStart(after[min(start, len(after)-1)])) {
		start--
	}
	for end < to.end && (strings.ContainsRune("$%{", rune(before[end])) || !utf8.RuneStart(before[end])) {
		end, tail = end+1, tail-1
	}
	spelt := t.spell(after[start:len(after)-tail], strings.HasPrefix(strings.TrimLeft(before[end:], "\r"), "\n"))
	return []change{{t.scope.file, from.offsets[start-from.start], to.offsets[end-to.start], spelt}}, nil
}

// needsQuotes reports whether a value is a text that YAML would read as something else.
func needsQuotes(value any) bool {
	text, isString := value.(string)
	doc, err := model.ParseDocument("", []byte("key: "+text))
	return isString && (err != nil || doc.Values()["key"] != text)
}

// spell returns some YAML as the template must have it. endsLine says that nothing follows it on its last line.
func (t *text) spell(yaml string, endsLine bool) string {
	if t.isQuoted {
		quoted := hcltext.Quote(yaml)
		return quoted[1 : len(quoted)-1]
	}
	lines := strings.Split(hcltext.InTemplate(yaml), "\n")
	for n := 1; n < len(lines); n++ {
		if strings.TrimSpace(lines[n]) != "" || n == len(lines)-1 && !endsLine {
			lines[n] = t.indent + lines[n]
		}
	}
	return strings.Join(lines, "\n")
}
