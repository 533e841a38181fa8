package rules

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"helm-tweak/model"
	"helm-tweak/render/check/internal/blame"
	"helm-tweak/render/check/internal/finding"
	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/internal/kube"
	"helm-tweak/render/internal/spelling"
	"helm-tweak/render/secret"
)

const typographic = "“”„‘’"

// strayQuotes finds quote characters that ended up inside a rendered value.
func strayQuotes(o *kube.Object, t probe.Text) *probe.ObjectProblem {
	if !strings.ContainsAny(t.Value, `"'`+typographic) || t.Secret {
		return nil
	}
	found := func(needsKey bool, format string, args ...any) *probe.ObjectProblem {
		return &probe.ObjectProblem{NeedsKey: needsKey, Problem: kube.Problem{Message: fmt.Sprintf(format, args...)}}
	}
	argument := isArgument(t.Field)
	if argument && isScript(o, t.Field) {
		_, err := syntax.NewParser().Parse(strings.NewReader(t.Value), "")
		if broken, ok := errors.AsType[syntax.ParseError](err); ok && strings.Contains(broken.Text, "without closing quote") {
			return found(false, "the shell script opens a quote on its line %d and never closes it", broken.Pos.Line())
		}
		return nil
	}
	env := t.Field.Last().Key() == "value" && kube.FieldName(t.Field.Parent().Parent()) == "env"
	if strings.Contains(strings.TrimSpace(t.Value), "\n") || env && secret.IsName(fmt.Sprint(probe.ValueAt(o.Tree, t.Field.Parent().Child("name")))) {
		return nil
	}
	_, assigned, _ := strings.Cut(t.Value, "=")
	switch {
	case hasCurlyQuotes(t.Value) || (argument || env) && hasCurlyQuotes(assigned):
		return found(true, "%s has typographic quotes, which become part of the value", kube.Show(t.Value))
	case (argument || env) && unbalanced(t.Value, argument) != "":
		return found(false, "%s has an unbalanced %s quote", kube.Show(t.Value), unbalanced(t.Value, argument))
	case (env || argument || kube.FieldName(t.Field.Parent()) == "annotations") && doubled(t.Value), (argument || env) && inPairs().MatchString(assigned):
		return found(true, "%s is quoted twice, so the inner quotes become part of the value", kube.Show(t.Value))
	}
	return nil
}

// isScript reports whether an argument is the text that a shell's -c runs.
func isScript(o *kube.Object, field model.Path) bool {
	words, at := commandLine(o, field)
	if at < 2 {
		return false
	}
	flag := fmt.Sprint(words[at-1])
	return strings.HasPrefix(flag, "-") && !strings.HasPrefix(flag, "--") && strings.Contains(flag, "c") &&
		slices.ContainsFunc(words[:at], isShell)
}

func isShell(word any) bool {
	return slices.Contains([]string{"sh", "bash", "ash", "dash"}, path.Base(fmt.Sprint(word)))
}

// commandLine returns the words around an argument, and its place among them.
func commandLine(o *kube.Object, field model.Path) (words []any, at int) {
	words, _ = probe.ValueAt(o.Tree, field.Parent().Parent().Child("command")).([]any)
	at = field.Last().Index()
	if field.Parent().Last().Key() == "args" {
		args, _ := probe.ValueAt(o.Tree, field.Parent()).([]any)
		words, at = slices.Concat(words, args), at+len(words)
	}
	return words, at
}

// hasCurlyQuotes reports whether typographic quotes stand around the whole text.
func hasCurlyQuotes(text string) bool {
	runes := []rune(text)
	return len(runes) > 1 && strings.ContainsRune(typographic, runes[0]) && strings.ContainsRune(typographic+`"'`, runes[len(runes)-1])
}

// unbalanced names the kind of quote that the text leaves open, if any. An
// apostrophe inside a word, or inches in a variable, are not quotes.
func unbalanced(text string, argument bool) string {
	var open byte
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == open:
			open = 0
		case open == 0 && (c == '"' || c == '\''):
			starts := i == 0 || strings.ContainsRune("= :,([{", rune(text[i-1]))
			ends := i == len(text)-1 && (c == '"' && (argument || text[i-1] > '9') || argument && !strings.Contains(text, " "))
			if starts || ends || argument && c == '"' {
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
		!slices.Contains(quotedWords, inner)
}

// inPairs matches a flag's value that stands between two quotes on each side.
var inPairs = spelling.Pattern(`^(""[^"]+""|''[^']+''|"'[^"']+'"|'"[^"']+"')$`)

func fixQuotes(_ *probe.Inputs, pr *probe.Problem, c blame.Cause) []finding.Proposal {
	text, ok := c.Value.(string)
	set := func(title string, sure bool, value string) finding.Proposal {
		return finding.Propose(title, sure, model.Set(c.Key, value))
	}
	flag, assigned, _ := strings.Cut(text, "=")
	switch {
	case pr.Own: // from flagWithValue
		return fixFlag(c)
	case inPairs().MatchString(assigned):
		return []finding.Proposal{set("Remove the inner quotes", false, flag+"="+strings.Trim(assigned, `"'`))}
	case !ok || strings.Contains(strings.TrimSpace(text), "\n"):
		return nil
	case hasCurlyQuotes(text):
		return []finding.Proposal{set("Remove the typographic quotes", true, strings.Trim(text, typographic+`"'`))}
	case strings.ContainsAny(text, typographic):
		return []finding.Proposal{set("Use straight quotes", false, strings.NewReplacer("“", `"`, "”", `"`, "„", `"`, "‘", "'", "’", "'").Replace(text))}
	case doubled(text):
		return []finding.Proposal{set("Remove the inner quotes", false, strings.Trim(text, `"'`))}
	}
	mark := `"`
	if unbalanced(text, true) == "single" {
		mark = "'"
	}
	last := strings.LastIndex(text, mark)
	if last < 0 {
		return nil
	}
	remove := set("Remove the quote", false, text[:last]+text[last+1:])
	if last == len(text)-1 {
		return []finding.Proposal{remove}
	}
	return []finding.Proposal{set("Close the quote", false, text+mark), remove}
}

// isArgument reports whether a field is one word of a command line.
func isArgument(field model.Path) bool {
	list := kube.FieldName(field.Parent())
	return field.Last().IsIndex() && (list == "args" || list == "command")
}
