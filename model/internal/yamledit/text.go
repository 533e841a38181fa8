package yamledit

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"
)

// isSpace reports whether YAML 1.1 treats r as a blank or a line break.
func isSpace(r rune) bool {
	switch r {
	case ' ', '\t', '\n', '\r', '\u0085', '\u2028', '\u2029':
		return true
	}
	return false
}

func skipSpace(src string, at int) int {
	return len(src) - len(strings.TrimLeftFunc(src[at:], isSpace))
}

func lineStart(src string, at int) int {
	for at > 0 && src[at-1] != '\n' && src[at-1] != '\r' {
		at--
	}
	return at
}

// lineEnd returns the offset of the line's break, or the end of src.
func lineEnd(src string, at int) int {
	if i := strings.IndexAny(src[at:], "\r\n"); i >= 0 {
		return at + i
	}
	return len(src)
}

// nextLine returns the offset just past the line's break.
func nextLine(src string, at int) int {
	at = lineEnd(src, at)
	if strings.HasPrefix(src[at:], "\r\n") {
		return at + 2
	}
	return min(at+1, len(src))
}

// previousLine returns the start of the line above the one that starts at at.
func previousLine(src string, at int) int {
	return lineStart(src, len(strings.TrimSuffix(strings.TrimSuffix(src[:at], "\n"), "\r")))
}

func column(src string, at int) int { return utf8.RuneCountInString(src[lineStart(src, at):at]) }

func startsLine(src string, at int) bool {
	return strings.Trim(src[lineStart(src, at):at], " \t") == ""
}

// indentation returns the white space that opens the line.
func indentation(src string, at int) string {
	line := src[lineStart(src, at):lineEnd(src, at)]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

func spaces(n int) string { return strings.Repeat(" ", n) }

// lineBreak returns the break that src uses first.
func lineBreak(src string) string {
	return cmp.Or(src[lineEnd(src, 0):nextLine(src, 0)], "\n")
}

// A splice replaces src[from:to].
type splice struct {
	from, to int
	text     string
}

func insertAt(at int, text string) splice { return splice{at, at, text} }

func cut(from, to int) splice { return splice{from, to, ""} }

// apply makes splices that do not overlap. Insertions at one offset keep their order.
func apply(src string, splices []splice) string {
	slices.SortStableFunc(splices, func(a, b splice) int { return cmp.Compare(a.from, b.from) })
	var b strings.Builder
	at := 0
	for _, s := range splices {
		b.WriteString(src[at:max(at, s.from)])
		b.WriteString(s.text)
		at = max(at, s.to)
	}
	b.WriteString(src[at:])
	return b.String()
}
