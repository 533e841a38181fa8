package model

import (
	"regexp"
	"strings"
)

// strays are what comes along when values are copied from a web page or from code.
var strays = []struct {
	line  *regexp.Regexp
	cause string
}{
	{regexp.MustCompile("^ {0,3}(```|~~~)"), fenceCause},
	{regexp.MustCompile(`^={7,}\s*$`), conflictCause},
	{regexp.MustCompile(`^\s*//`), "Helm does not read // comments; start a comment with #"},
	{regexp.MustCompile(`^\s*(-|[^\s:#]+:)?\x{A0}`), "this line has a no-break space (U+00A0) where YAML needs a plain space"},
}

const (
	fenceCause    = "this line is a Markdown code fence; remove it"
	conflictCause = "this line marks an unresolved git merge conflict; keep one side and remove the marker lines"
)

var (
	openingFence = regexp.MustCompile("^(\\s*)(```|~~~)[`~]*[^`\r\n]*[\r\n]")
	closingFence = regexp.MustCompile("[\r\n]([ \t]*(```|~~~)[`~]*\\s*)$")
	// Git writes markers in the first column, where no line of a block scalar starts.
	conflictMarker = regexp.MustCompile(`(?m)^(<{7,}|\|{7,}|>{7,})( |\r?$)`)
)

// withoutFence takes away the Markdown fence around a snippet. Its lines keep their numbers.
func withoutFence(text string) string {
	open := openingFence.FindStringSubmatchIndex(text)
	if open == nil {
		return text
	}
	above, body := strings.TrimRight(text[:open[3]], " \t"), text[open[1]-1:]
	if shut := closingFence.FindStringSubmatchIndex(body); shut != nil {
		body = body[:shut[2]]
	}
	return above + body
}

// conflictIn names the first marker of a git conflict in the text, or is nil.
func conflictIn(name, text string) *SyntaxError {
	at := conflictMarker.FindStringIndex(text)
	if at == nil {
		return nil
	}
	return &SyntaxError{File: name, Line: len(lineStarts(text[:at[0]])), Column: 1, Message: conflictCause}
}

// debrisIn names a git conflict, or a fence around the whole text, or is nil.
// Either explains a failure better than the line where the parser gave up.
func debrisIn(name, text string) *SyntaxError {
	if open := openingFence.FindStringSubmatchIndex(text); open != nil {
		return &SyntaxError{File: name, Line: len(lineStarts(text[:open[3]])), Column: 1, Message: fenceCause}
	}
	return conflictIn(name, text)
}
