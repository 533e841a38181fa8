// Package hard generates the keys and values that trip up YAML writers,
// --set flags and shells, for seeded property tests.
package hard

import "math/rand/v2"

var pieces = []string{
	"a", "web", "x1", "prometheus.io/port", "a.b", "a,b", "a=b", "[0]", "]", "{", "}", "{a,b}", `\`, `\\`, `\n`, `"`, "'", "''",
	" ", "  ", "\n", "\n\n", "\t", "\r", ": ", ":", " #", "#", "- ", "-", "?", "*", "&a", "!", "!x!", "|", ">", "%", "%PATH%", "@", "`id`",
	"$HOME", "${HOME}", "$(id)", "$$", "%{", "{{ .x }}", "~", "null", "NULL", "true", "False", "yes", "NO", "on", "y", "n", "<<", "=", "---", "...",
	"0", "7", "-1", "+5", "007", "0755", "0x1F", "0o17", "1.10", "1e3", "1_000", "1:30", ".5", ".inf", ".nan", "2001-01-01", "9223372036854775808",
	"é", "日本", "😀", "“", "’", "\u00a0", "\u2028", "\u0085", "\ufeff", "\x1b[31m", "\x7f", "\x00", ";", "&", "^", "(", "<", "/",
	"e\u0301", "\u212b", "ref+echo://x", "for", "$", "$${", "%%{", "{{{", "‘", `\"`, `" "`, "--%", "\ue000",
}

// String returns a short string made of troublesome pieces. It may be empty.
func String(r *rand.Rand) string {
	s := ""
	for range []int{0, 1, 1, 1, 1, 2, 2, 3, 5}[r.IntN(9)] {
		s += pieces[r.IntN(len(pieces))]
	}
	return s
}

var numbers = []float64{0, 1, -3, 80, 0.5, -1.25, 999999, 1e6, 10485760, 1e15, 1e21, 1.5e-9}

// Value returns a tree at most depth levels deep, as Helm reads it from a file.
func Value(r *rand.Rand, depth int) any {
	kinds := 11
	if depth == 0 {
		kinds = 7
	}
	switch r.IntN(kinds) {
	case 0:
		return []any{nil, true, false}[r.IntN(3)]
	case 1, 2:
		return numbers[r.IntN(len(numbers))]
	case 7, 8:
		return Map(r, depth)
	case 9, 10:
		list := make([]any, r.IntN(4))
		for i := range list {
			list[i] = Value(r, depth-1)
		}
		return list
	}
	return String(r)
}

// Map returns a map at most depth levels deep. It may be empty.
func Map(r *rand.Rand, depth int) map[string]any {
	m := map[string]any{}
	for range r.IntN(4) {
		m[String(r)] = Value(r, depth-1)
	}
	return m
}
