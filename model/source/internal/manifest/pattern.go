package manifest

import (
	"regexp"
	"slices"
	"strings"

	"helm-tweak/model"
)

// A Pattern is looked for only in the lines that hold its word, which is many times faster.
type Pattern struct {
	Word string
	Line *regexp.Regexp
}

// KindPattern finds an object of one of some kinds in text that may not parse.
func KindPattern(kinds ...string) Pattern {
	return Pattern{Word: "kind", Line: regexp.MustCompile(`^[^#]*\bkind["']?\s*:\s*["']?(?i:` + strings.Join(kinds, "|") + `)\b`)}
}

// Mentions looks for a pattern in a file of any encoding that Helm reads.
func Mentions(p Pattern, data []byte) bool {
	text, _ := model.DecodeText(data)
	return p.In(text)
}

// In reports whether a line of a text matches.
func (p Pattern) In(text string) bool {
	for {
		i := strings.Index(text, p.Word)
		if i < 0 {
			return false
		}
		var line string
		line, text, _ = strings.Cut(text[strings.LastIndexByte(text[:i], '\n')+1:], "\n")
		if p.Line.MatchString(line) {
			return true
		}
	}
}

// ContainsAny reports whether a text holds one of some words.
func ContainsAny(text string, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}
