package secret

import (
	"strings"
	"unicode/utf8"

	"helm-tweak/render/internal/spelling"
)

var (
	// A name, then = or a colon; or the name and value of a variable in the flow style.
	assignment = spelling.Pattern(`name["']?\s*:\s*["']?([\w.-]+)["']?\s*,\s*["']?value["']?\s*:\s*|([\w.-]+)\\?["']?\s*[:=]\s*`)
	// That a secret is empty may be the very thing to report.
	harmless      = spelling.Pattern(`^(["']?\*\*\*|(true|false|null|""|''|\$\(\w+\))([\s,}\]]|["']?$))`)
	assignedValue = spelling.Pattern(`^("([^"\\\n]|\\.)*"|'[^'\n]*'|[^\s{\[|>].*)`)
	quoted        = spelling.Pattern("'[^']*'|\"(?:[^\"\\\\]|\\\\.)*\"|`[^`]*`")
	// Argo CD's tracking id goes on with the namespace and the name after GROUP/KIND:
	trackedObject = spelling.Pattern(`^/[A-Z]\w*:[a-z0-9-]*/[a-z0-9.:-]+(["'\s,}]|$)`)
)

// Text hides what any text shows to be secret by itself: what is assigned to a
// name for a secret, and what looks like a credential. It keeps every line break.
func Text(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = assigned(line)
	}
	if len(lines) > 1 {
		hideEmbedded(lines)
	}
	return hideCredentials(strings.Join(lines, "\n"))
}

func assigned(line string) string {
	if !strings.ContainsAny(line, ":=") {
		return line
	}
	var b strings.Builder
	done := 0
	for _, at := range assignment().FindAllStringSubmatchIndex(line, -1) {
		name, rest := line[max(at[2], at[4]):max(at[3], at[5])], strings.TrimRight(line[at[1]:], "\r\n")
		if at[1] < done || !IsName(name) || harmless().MatchString(rest) || trackedObject().MatchString(line[max(at[0]-1, 0):]) {
			continue
		}
		if value := assignedValue().FindString(rest); value != "" {
			b.WriteString(line[done:at[1]] + Mask)
			done = at[1] + len(value)
		}
	}
	return b.String() + line[done:]
}

// Quotations hides all that a message quotes, for a parser's complaint about a secret. A single character stays.
func Quotations(message string) string {
	return quoted().ReplaceAllStringFunc(message, func(quotation string) string {
		if utf8.RuneCountInString(unwrapped(quotation)) < 2 {
			return quotation
		}
		return Mask
	})
}
