package secret

import (
	"slices"
	"strings"

	"helm-tweak/render/fields"
)

// documents cuts lines at YAML's separators. The parts share the lines' memory.
func documents(lines []string, isSeparator func(line string) bool) (parts [][]string) {
	for {
		i := slices.IndexFunc(lines, isSeparator)
		if i < 0 {
			return append(parts, lines)
		}
		parts, lines = append(parts, lines[:i]), lines[i+1:]
	}
}

func isSeparator(line string) bool {
	rest, found := strings.CutPrefix(line, "---")
	rest = strings.TrimSpace(rest)
	return found && (rest == "" || rest[0] == '#')
}

// hideScalars masks the scalars on a line of a document that are secret.
func hideScalars(outline *fields.Outline, n int, secret func(fields.Scalar) bool) string {
	line := outline.Line(n)
	limit := len(line) // the span of a scalar whose end is not known takes in those after it
	for _, s := range slices.Backward(outline.On(n)) {
		start, end := outline.Span(s, n)
		if end = min(end, limit); start < end && s.Text != "" && secret(s) {
			line, limit = line[:start]+Mask+line[end:], start
		}
	}
	return line
}

// Line returns a line of a document without what the document itself shows to be secret.
func Line(outline *fields.Outline, n int) string {
	t := tree(outline.Value)
	return Text(hideScalars(outline, n, func(s fields.Scalar) bool { return t.marks(s.Path) || t.inSection(s.Path, len(s.Path)) }))
}

// hideEmbedded masks, in place, the secrets that only the structure of a text
// shows: a block under a secret's name, a variable's value on the line after its
// name, a Secret's data. It goes by indentation, since the text may be a template.
func hideEmbedded(lines []string) {
	for _, document := range documents(lines, func(line string) bool { return isSeparator(strings.TrimSpace(line)) }) {
		outline := fields.Guess(strings.Join(document, "\n"))
		for s := range outline.All() {
			first, last := s.Lines()
			if !tree(outline.Value).marks(s.Path) {
				if s.IsBlock() && first < last {
					hideEmbedded(document[first:last])
				}
				continue
			}
			// In a text that is not YAML, the next line is no part of the value.
			for n := first; n <= last && (n == first || isDeeper(outline.Line(n), outline.Line(first))); n++ {
				line := outline.Line(n)
				if start, end := outline.Span(s, n); start < end && (n > first || !isHarmless(line[start:end])) {
					document[n-1] = line[:start] + Mask + line[end:]
				}
			}
		}
	}
}

// isHarmless also passes what opens a map or a list, whose entries are judged by their own names.
func isHarmless(value string) bool {
	return harmless().MatchString(value) || strings.ContainsAny(value[:1], "{[&")
}

func isDeeper(line, than string) bool {
	indent := func(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
	return strings.TrimSpace(line) == "" || indent(line) > indent(than)
}

// File returns a values file or a file of manifests without the secrets in it.
// It has as many lines, and those without a secret are as they were.
func (r *Redactor) File(text string) string {
	lines := strings.Split(text, "\n")
	for _, document := range documents(lines, isSeparator) {
		outline := fields.Parse(strings.Join(document, "\n"))
		copy(document, r.hideDocument(outline, len(document), func(s fields.Scalar) bool { return r.covers(outline.Value, s.Path) }))
	}
	return strings.Join(lines, "\n")
}

// hideDocument returns the lines of a document without the scalars that are
// secret by their place, and without the secrets in the rest.
func (r *Redactor) hideDocument(outline *fields.Outline, count int, byPlace func(fields.Scalar) bool) []string {
	verdicts := map[fields.ScalarID]bool{} // a long block is asked about for each of its lines
	isSecret := func(s fields.Scalar) bool {
		verdict, known := verdicts[s.ID()]
		if !known {
			verdict = byPlace(s) || r.isSpeltOtherwise(outline, s)
			verdicts[s.ID()] = verdict
		}
		return verdict
	}
	lines := make([]string, count)
	for i := range lines {
		lines[i] = hideScalars(outline, i+1, isSecret)
	}
	return strings.Split(r.Text(strings.Join(lines, "\n")), "\n")
}

// isSpeltOtherwise reports whether a scalar holds a secret that its lines do not
// show as it is, because of folding, escapes or indentation.
func (r *Redactor) isSpeltOtherwise(outline *fields.Outline, s fields.Scalar) bool {
	first, last := s.Lines()
	if first == last && !strings.Contains(s.Text, "\n") {
		return false
	}
	if !s.IsBlock() {
		return r.Text(s.Text) != s.Text
	}
	var written strings.Builder
	for n := first; n <= last; n++ {
		written.WriteString(outline.Line(n) + "\n")
	}
	return slices.ContainsFunc(r.known, func(spelling string) bool {
		return strings.ContainsAny(spelling, " \n") && strings.Contains(s.Text, spelling) && !strings.Contains(written.String(), spelling)
	})
}
