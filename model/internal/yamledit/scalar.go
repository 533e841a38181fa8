package yamledit

import (
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	helmyaml "sigs.k8s.io/yaml"
)

var (
	surelyPlain = regexp.MustCompile(`^[A-Za-z_/][A-Za-z0-9_./-]{5,}$`)

	// Helm leaves these alone, but other YAML 1.1 readers of the same file see
	// base-60 numbers, dates, or the merge and value keys.
	otherType = regexp.MustCompile(`^([-+]?\d[\d_]*(:[0-5]?\d)+(\.[\d_]*)?|\d{4}-\d\d?-\d\d?([Tt ].*)?|<<|=)$`)
)

// isPlain reports whether s, written without quotes, reads back as itself.
func isPlain(s string, inFlow bool) bool {
	if surelyPlain.MatchString(s) {
		return true
	}
	if s == "" || otherType.MatchString(s) || strings.ContainsFunc(s, needsEscape) ||
		inFlow && strings.ContainsAny(s, ",[]{}?:") || s == "---" || strings.HasPrefix(s, "--- ") || strings.HasPrefix(s, "...") {
		return false
	}
	return readsAs(s, s)
}

// readsAs reports whether Helm reads the unquoted text as the scalar v.
func readsAs(text string, v any) bool {
	var doc map[string]any
	if helmyaml.Unmarshal([]byte("k: "+text), &doc) != nil {
		return false
	}
	switch read := doc["k"].(type) {
	case nil, bool, float64, string:
		return read == v
	}
	return false
}

// needsEscape is false for astral characters: JSON would spell them as
// surrogate pairs, which Helm's parser refuses.
func needsEscape(r rune) bool { return r <= 0xFFFF && !unicode.IsPrint(r) }

// Quote returns s in double quotes, valid as both YAML and JSON.
func Quote(s string) string { return `"` + escape(s) + `"` }

var shortEscapes = map[rune]string{'"': `\"`, '\\': `\\`, '\n': `\n`, '\r': `\r`, '\t': `\t`}

func escape(s string) string {
	var b strings.Builder
	for _, r := range s {
		if short, ok := shortEscapes[r]; ok {
			b.WriteString(short)
		} else if needsEscape(r) {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

func singleQuote(s string) string { return "'" + strings.ReplaceAll(s, "'", "''") + "'" }

// literal spells null, a boolean or a number. Whole numbers get no exponent.
func literal(v any) string {
	if f, ok := v.(float64); ok && f == math.Trunc(f) && math.Abs(f) < 1e21 {
		return strconv.FormatFloat(f, 'f', -1, 64)
	}
	text, _ := json.Marshal(v) // a failure shows when the edit is read back
	return string(text)
}

// fitsBlock reports whether a literal block can hold s unchanged.
func fitsBlock(s string) bool {
	return strings.TrimSpace(s) != "" && !strings.HasPrefix(strings.TrimLeft(s, "\n"), "\t") &&
		!strings.ContainsFunc(s, func(r rune) bool { return r != '\n' && r != '\t' && needsEscape(r) })
}

// blockHeader returns the indicators after "|" for s, whose lines are
// indented by extra columns more than the parent.
func blockHeader(s string, extra int) string {
	header := ""
	if strings.HasPrefix(strings.TrimLeft(s, "\n"), " ") {
		header = strconv.Itoa(extra)
	}
	switch {
	case strings.HasSuffix(s, "\n\n"):
		header += "+"
	case !strings.HasSuffix(s, "\n"):
		header += "-"
	}
	return header
}

func blockLines(s string, indent int) []string {
	lines := strings.Split(strings.TrimSuffix(s, "\n"), "\n")
	pad := spaces(indent)
	for i, line := range lines {
		if line != "" {
			lines[i] = pad + line
		}
	}
	return lines
}
