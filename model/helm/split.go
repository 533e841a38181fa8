package helm

import (
	"strings"
	"unicode"
)

// Helm's SplitManifests forgets positions, and its regular expression is slow
// on a large CRD. Tests hold these two to its answers.

// A Part is one document of a text.
type Part struct {
	Text string // without blank space at either end
	Tail string // the blank space after it, if Helm keeps that
	Line int    // the lines before it
}

// Split cuts at each "---" that starts a line. A separator swallows the blank
// space after it, so a second one right behind it is text.
func (three) Split(text string) []Part {
	const space = " \t\n\f\r"
	var parts []Part
	end := len(strings.TrimRightFunc(text, unicode.IsSpace))
	at := end - len(strings.TrimLeftFunc(text[:end], unicode.IsSpace))
	skipSeparator := func(from int) int { return end - len(strings.TrimLeft(text[from+len("---"):end], space)) }
	if strings.HasPrefix(text[at:], "---") {
		at = skipSeparator(at)
	}
	line, counted := 0, 0
	for at < end {
		stop, next := end, end
		if i := strings.Index(text[at:end], "\n---"); i >= 0 {
			stop, next = at+i, skipSeparator(at+i+1)
		}
		body := strings.TrimLeftFunc(text[at:stop], unicode.IsSpace)
		line += strings.Count(text[counted:stop-len(body)], "\n")
		counted = stop - len(body)
		parts = append(parts, Part{Text: strings.TrimSpace(body), Line: line})
		at = next
	}
	return parts
}

// Split cuts at each "---" that starts a line, and drops the blank documents.
func (four) Split(text string) []Part {
	var parts []Part
	at := len(text) - len(strings.TrimLeftFunc(text, unicode.IsSpace))
	if strings.HasPrefix(text[at:], "---") {
		at += len("---")
	}
	line, counted := 0, 0
	for at < len(text) {
		stop := len(text)
		if i := strings.Index(text[at:], "\n---"); i >= 0 {
			stop = at + i + 1
		}
		if body := strings.TrimLeftFunc(text[at:stop], unicode.IsSpace); body != "" {
			line += strings.Count(text[counted:stop-len(body)], "\n")
			counted = stop - len(body)
			trimmed := strings.TrimRightFunc(body, unicode.IsSpace)
			parts = append(parts, Part{trimmed, body[len(trimmed):], line})
		}
		at = stop + len("---")
	}
	return parts
}
