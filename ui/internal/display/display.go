// Package display prepares text for people. It keeps what comes from charts and
// values from acting on a terminal.
package display

import (
	"strings"
	"unicode"
)

// Line shows every control character, line breaks included, as a symbol.
func Line(s string) string { return strings.Map(symbol, s) }

// Text is Line for text that keeps its line breaks and tabs.
func Text(s string) string {
	return strings.Map(func(r rune) rune {
		if r == '\n' || r == '\t' {
			return r
		}
		return symbol(r)
	}, s)
}

func symbol(r rune) rune {
	switch {
	case r < ' ':
		return '␀' + r
	case r == 0x7f:
		return '␡'
	case r < 0x7f:
		return r
	case unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp):
		return unicode.ReplacementChar
	}
	return r
}
