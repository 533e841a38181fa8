package spelling

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

var (
	units    = []string{"s", "m", "h", "d", "w", "y", "ms", "Gi", "Mi", "GB", "MB", "%", ""}
	everyday = []string{"example", "example.com", "https://example.com", "/example", "example.com/name", "1.2.3", "v1.2.3", "10.0.0.1", "10.0.0.0/8"}
)

// WrongForm says that a text does not match a pattern, by an example that does:
// the first such text among the samples, an everyday one, or one made up from the
// pattern. accepts, if not nil, applies whatever else is asked of the value.
func WrongForm(refused, pattern string, samples []any, accepts func(string) bool) string {
	var candidates []string
	for _, sample := range samples {
		if text, ok := sample.(string); ok {
			candidates = append(candidates, text)
		}
	}
	if refused != "" && unicode.IsDigit(rune(refused[0])) {
		candidates = slices.Concat(candidates, amountsLike(refused), everyday)
	} else {
		candidates = slices.Concat(candidates, everyday, amountsLike(""))
	}
	if parsed, err := syntax.Parse(pattern, syntax.Perl); err == nil {
		candidates = append(candidates, madeUp(parsed, 0), madeUp(parsed, 1))
	}
	if re, err := regexp.Compile(pattern); err == nil {
		for _, text := range candidates {
			if text != "" && re.MatchString(text) && (accepts == nil || accepts(text)) {
				return "has the wrong form; write it like " + strconv.Quote(text)
			}
		}
	}
	return "does not match the pattern " + pattern
}

// amountsLike returns an amount in each unit, first in those that start as the text's does.
func amountsLike(text string) []string {
	unit := strings.ToLower(strings.TrimLeft(text, "0123456789. "))
	var near, far []string
	for _, u := range units {
		if unit != "" && strings.HasPrefix(strings.ToLower(u), unit[:1]) {
			near = append(near, "30"+u)
		} else {
			far = append(far, "30"+u)
		}
	}
	return append(near, far...)
}

// madeUp returns a short text for an expression, with each optional part taken so many times.
func madeUp(re *syntax.Regexp, optional int) string {
	switch re.Op {
	case syntax.OpLiteral:
		return string(re.Rune)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return "a"
	case syntax.OpCharClass:
		for _, r := range "a1A" + string(re.Rune) {
			for bounds := range slices.Chunk(re.Rune, 2) {
				if bounds[0] <= r && r <= bounds[1] {
					return string(r)
				}
			}
		}
	case syntax.OpCapture, syntax.OpPlus, syntax.OpAlternate:
		return madeUp(re.Sub[0], optional)
	case syntax.OpStar, syntax.OpQuest, syntax.OpRepeat:
		return strings.Repeat(madeUp(re.Sub[0], optional), max(re.Min, optional))
	case syntax.OpConcat:
		var b strings.Builder
		for _, part := range re.Sub {
			b.WriteString(madeUp(part, optional))
		}
		return b.String()
	}
	return ""
}
