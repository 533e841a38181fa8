package secret

import (
	"regexp"
	"strings"
	"sync"
)

var patterns = sync.OnceValue(func() (p struct{ assignment, harmless, value, urlPassword, quoted *regexp.Regexp }) {
	// A name, then = or a colon; or the name and value of a variable in the flow style.
	p.assignment = regexp.MustCompile(`name["']?\s*:\s*["']?([\w.-]+)["']?\s*,\s*["']?value["']?\s*:\s*|([\w.-]+)\\?["']?\s*[:=]\s*`)
	// That a secret is empty may be the very thing to report.
	p.harmless = regexp.MustCompile(`^(["']?\*\*\*|(true|false|null|""|''|\$\(\w+\))([\s,}\]]|["']?$))`)
	p.value = regexp.MustCompile(`^("([^"\\\n]|\\.)*"|'[^'\n]*'|[^\s{\[|>].*)`)
	p.urlPassword = regexp.MustCompile(`(://[^\s/:@]*:)[^\s/]+(@|…)`)
	p.quoted = regexp.MustCompile("'[^']{2,}'|\"[^\"]{2,}\"|`[^`]{2,}`")
	return p
})

// Text hides what any text shows to be secret by itself: the password of a
// URL, and what is assigned to a name for a secret.
func Text(text string) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		b.WriteString(assigned(line))
	}
	return inURLs(b.String())
}

func inURLs(text string) string {
	if !strings.Contains(text, "://") {
		return text
	}
	return patterns().urlPassword.ReplaceAllString(text, "${1}"+Mask+"${2}")
}

func assigned(line string) string {
	if !strings.ContainsAny(line, ":=") {
		return line
	}
	var b strings.Builder
	done := 0
	for _, at := range patterns().assignment.FindAllStringSubmatchIndex(line, -1) {
		name, rest := line[max(at[2], at[4]):max(at[3], at[5])], strings.TrimRight(line[at[1]:], "\r\n")
		if at[1] < done || !IsName(name) || patterns().harmless.MatchString(rest) {
			continue
		}
		if value := patterns().value.FindString(rest); value != "" {
			b.WriteString(line[done:at[1]] + Mask)
			done = at[1] + len(value)
		}
	}
	return b.String() + line[done:]
}

// Quotations hides all that a message quotes, for a parser's complaint about a secret.
func Quotations(message string) string { return patterns().quoted.ReplaceAllString(message, Mask) }
