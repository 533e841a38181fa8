package manifest

import (
	"slices"
	"strings"
)

// Typing mostly turns one word of a value into another, which cannot make YAML
// invalid. Seeing that takes a comparison, whereas parsing a CRD of ten thousand
// lines takes as long as twenty edits.

const (
	worthComparing = 1500 // bytes
	// YAML's limit on a line that holds a key is 1024 characters.
	longestLine = 1000
)

// Reparse is Parse for a text that may be a retyping of one that parsed as before.
func Reparse(text, previous string, before Head) (Head, error) {
	if len(text) >= worthComparing && retyped(previous, text) {
		old, now := headLines(previous), headLines(text)
		// The head's lines must have told the whole truth about the last text.
		if head, err := Parse(old); err == nil && head == before {
			if old == now {
				return head, nil
			}
			head, err = Parse(now)
			if err == nil {
				return head, nil
			}
		}
	}
	return Parse(text)
}

// retyped reports whether the texts differ only in words within values.
func retyped(a, b string) bool {
	// A tag can make a word invalid from another line.
	if strings.Contains(b, "!!") || strings.Contains(b, "!<") || strings.Contains(b, "%TAG") {
		return false
	}
	for a != "" || b != "" {
		var x, y string
		x, a, _ = strings.Cut(a, "\n")
		y, b, _ = strings.Cut(b, "\n")
		if x != y && !retypedLine(x, y) {
			return false
		}
	}
	return true
}

func isAlphanumeric(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
}

func inWord(c byte) bool { return isAlphanumeric(c) || strings.IndexByte("-._/", c) >= 0 }

func retypedLine(x, y string) bool {
	start := 0
	for start < min(len(x), len(y)) && x[start] == y[start] {
		start++
	}
	for start > 0 && inWord(x[start-1]) {
		start--
	}
	word := func(line string) string {
		end := start
		for end < len(line) && inWord(line[end]) {
			end++
		}
		return line[start:end]
	}
	old, now := word(x), word(y)
	before, after := x[:start], x[start+len(old):]
	isValue := (strings.Contains(before, ": ") || strings.HasPrefix(strings.TrimLeft(before, " "), "- ")) &&
		!strings.ContainsAny(before, ",{[?&*!") && !strings.Contains(after+" ", ": ") && !strings.ContainsAny(after, "\t\r")
	if !isValue || after != y[start+len(now):] || len(y) > longestLine || !strings.ContainsAny(before[start-1:], ` "'=:@`) {
		return false
	}
	quoted := strings.HasSuffix(before, `: "`) && strings.HasPrefix(after, `"`)
	return quoted || old != "" && now != "" && isAlphanumeric(old[0]) && isAlphanumeric(now[0])
}

// headLines returns the top-level entries that a Head is read from.
func headLines(text string) string {
	var head strings.Builder
	keep := false
	for line := range strings.Lines(text) {
		if !strings.ContainsAny(line[:1], " \t\r\n#") {
			key, _, _ := strings.Cut(line, ":")
			// What is not a plain key might be any key.
			keep = !isAlphanumeric(line[0]) && line[0] != '-' ||
				slices.Contains([]string{"apiversion", "kind", "metadata"}, strings.ToLower(strings.TrimSpace(key)))
		}
		if keep {
			head.WriteString(line)
		}
	}
	return head.String()
}
