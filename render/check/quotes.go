package check

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"helm-tweak/model"
	"helm-tweak/render/internal/kube"
	"helm-tweak/render/secret"
)

const typographic = "“”„‘’"

// strayQuotes finds quote characters that ended up inside a rendered value.
func strayQuotes(o *kube.Object, t text) *sign {
	if !strings.ContainsAny(t.value, `"'`+typographic) || t.secret {
		return nil
	}
	found := func(needsKey bool, format string, args ...any) *sign {
		return &sign{needsKey: needsKey, Problem: kube.Problem{Message: fmt.Sprintf(format, args...)}}
	}
	argument := isArgument(t.field)
	if argument && isScript(o, t.field) {
		_, err := syntax.NewParser().Parse(strings.NewReader(t.value), "")
		if broken, ok := errors.AsType[syntax.ParseError](err); ok && strings.Contains(broken.Text, "without closing quote") {
			return found(false, "the shell script opens a quote on its line %d and never closes it", broken.Pos.Line())
		}
		return nil
	}
	env := t.field.Last().Key() == "value" && kube.FieldName(t.field.Parent().Parent()) == "env"
	if strings.Contains(strings.TrimSpace(t.value), "\n") || env && secret.IsName(fmt.Sprint(valueAt(o.Tree, t.field.Parent().Child("name")))) {
		return nil
	}
	_, assigned, _ := strings.Cut(t.value, "=")
	switch {
	case curled(t.value) || (argument || env) && curled(assigned):
		return found(true, "%s has typographic quotes, which become part of the value", kube.Show(t.value))
	case (argument || env) && unbalanced(t.value, argument) != "":
		return found(false, "%s has an unbalanced %s quote", kube.Show(t.value), unbalanced(t.value, argument))
	case (env || argument || kube.FieldName(t.field.Parent()) == "annotations") && doubled(t.value):
		return found(true, "%s is quoted twice, so the inner quotes become part of the value", kube.Show(t.value))
	}
	return nil
}

// isScript reports whether an argument is the text that a shell's -c runs.
func isScript(o *kube.Object, field model.Path) bool {
	owner := field.Parent().Parent()
	words, _ := valueAt(o.Tree, owner.Child("command")).([]any)
	at := field.Last().Index()
	if field.Parent().Last().Key() == "args" {
		args, _ := valueAt(o.Tree, field.Parent()).([]any)
		words, at = slices.Concat(words, args), at+len(words)
	}
	if at < 2 {
		return false
	}
	flag := fmt.Sprint(words[at-1])
	return strings.HasPrefix(flag, "-") && !strings.HasPrefix(flag, "--") && strings.Contains(flag, "c") &&
		slices.ContainsFunc(words[:at], func(word any) bool {
			return slices.Contains([]string{"sh", "bash", "ash", "dash"}, path.Base(fmt.Sprint(word)))
		})
}

// curled reports whether typographic quotes stand around the whole text.
func curled(text string) bool {
	runes := []rune(text)
	return len(runes) > 1 && strings.ContainsRune(typographic, runes[0]) && strings.ContainsRune(typographic+`"'`, runes[len(runes)-1])
}

// unbalanced names the kind of quote that the text leaves open, if any. An
// apostrophe inside a word, or inches in a variable, are not quotes.
func unbalanced(text string, argument bool) string {
	var open byte
	atEdge := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == open:
			open = 0
		case open == 0 && (c == '"' || c == '\''):
			starts := i == 0 || strings.ContainsRune("= :,([{", rune(text[i-1]))
			ends := i == len(text)-1 && (c == '"' && (argument || text[i-1] > '9') || argument && !strings.Contains(text, " "))
			if atEdge = starts || ends || argument && c == '"'; atEdge {
				open = c
			}
		}
	}
	return map[byte]string{'"': "double", '\'': "single"}[open]
}

// doubled reports whether a single word is wrapped in quotes.
func doubled(text string) bool {
	inner := strings.Trim(text, `"'`)
	return inner != "" && len(text) >= len(inner)+2 && text[0] == text[len(text)-1] && text[0] != inner[0] && !strings.ContainsAny(inner, `"' *`) &&
		!slices.Contains([]string{"self", "none"}, inner) // Content-Security-Policy quotes these
}

func mendQuotes(_ *pass, _ *symptom, c cause) []Fix {
	text, ok := c.value.(string)
	set := func(title string, sure bool, value string) Fix { return newFix(title, sure, model.Set(c.key, value)) }
	switch {
	case !ok || strings.Contains(strings.TrimSpace(text), "\n"):
		return nil
	case curled(text):
		return []Fix{set("Remove the typographic quotes", true, strings.Trim(text, typographic+`"'`))}
	case strings.ContainsAny(text, typographic):
		return []Fix{set("Use straight quotes", false, strings.NewReplacer("“", `"`, "”", `"`, "„", `"`, "‘", "'", "’", "'").Replace(text))}
	case doubled(text):
		return []Fix{set("Remove the inner quotes", false, strings.Trim(text, `"'`))}
	}
	quote := `"`
	if unbalanced(text, true) == "single" {
		quote = "'"
	}
	last := strings.LastIndex(text, quote)
	if last < 0 {
		return nil
	}
	remove := set("Remove the quote", false, text[:last]+text[last+1:])
	if last == len(text)-1 {
		return []Fix{remove}
	}
	return []Fix{set("Close the quote", false, text+quote), remove}
}
