package rules

import (
	"slices"
	"strings"
	"unicode/utf8"

	"helm-tweak/model"
	"helm-tweak/render/check/internal/blame"
	"helm-tweak/render/check/internal/finding"
	"helm-tweak/render/check/internal/probe"
)

// A repair replaces a few broken bytes of a text.
type repair struct {
	title    string
	from, to int
	with     string
}

// repaired returns the text after repairs that are in its order.
func repaired(text string, repairs []repair) string {
	var b strings.Builder
	at := 0
	for _, r := range repairs {
		b.WriteString(text[at:r.from] + r.with)
		at = r.to
	}
	return b.String() + text[at:]
}

var repairsIn = map[language]func(string) []repair{
	languageJSON: jsonRepairs, languageYAML: yamlRepairs, languageTOML: tomlRepairs, languagePromQL: queryRepairs, languagePEM: pemRepairs,
}

func fixEmbedded(in *probe.Inputs, pr *probe.Problem, c blame.Cause) []finding.Proposal {
	text, _ := c.Value.(string)
	var repairs []repair
	if find := repairsIn[languageIn(pr.Evidence)]; find != nil {
		repairs = find(text)
	}
	if len(repairs) == 0 {
		return nil
	}
	title := repairs[0].title
	if slices.ContainsFunc(repairs, func(r repair) bool { return r.title != title }) {
		title = "Repair the " + string(languageIn(pr.Evidence))
	}
	// An edit rewrites all between its first change and its last. That leaves the
	// lines of a literal block as they are, but would join those of any other scalar.
	var edits []model.Edit
	if layer, _ := in.Setter(c.Key); layer.Document != nil && len(repairs) <= mostSteps {
		if scalar, _ := layer.Document.Scalar(c.Key); !strings.HasPrefix(scalar.Text, "|") {
			for i := range len(repairs) - 1 {
				edits = append(edits, model.Set(c.Key, repaired(text, repairs[:i+1])))
			}
		}
	}
	return []finding.Proposal{finding.Propose(title, false, append(edits, model.Set(c.Key, repaired(text, repairs)))...)}
}

// mostSteps bounds the repairs that get an edit each, since each costs a parse of the file.
const mostSteps = 100

// closingQuotes gives, for each character that people open a string with, those that may close it.
var closingQuotes = map[rune]string{'"': `"`, '\'': `'`, '“': `”“"`, '”': `”"`, '„': `“”"`, '‘': `’'`}

const straightQuotes = "Use straight double quotes"

// jsonRepairs finds trailing commas and wrong quotes. What stands inside a sound string stays.
func jsonRepairs(text string) (repairs []repair) {
	for at := 0; at < len(text); {
		r, size := utf8.DecodeRuneInString(text[at:])
		switch {
		case closingQuotes[r] != "":
			inString, end := stringRepairs(text, at)
			repairs, size = append(repairs, inString...), end-at
		case r == ',' && comesNext(text[at+1:], "]}"):
			repairs = append(repairs, repair{"Remove the trailing comma", at, at + 1, ""})
		}
		at += size
	}
	return repairs
}

// stringRepairs returns the repairs of the string that opens at start, and where it ends.
func stringRepairs(text string, start int) (repairs []repair, end int) {
	open, size := utf8.DecodeRuneInString(text[start:])
	if open != '"' {
		repairs = append(repairs, repair{straightQuotes, start, start + size, `"`})
	}
	quoting := false // a typographic quote is open inside the string
	for at := start + size; at < len(text); at += size {
		var r rune
		r, size = utf8.DecodeRuneInString(text[at:])
		rest := text[at+size:]
		switch closes := strings.ContainsRune(closingQuotes[open], r) || r == '”' && open == '"' && !quoting; {
		case r == '"' && open == '"':
			return repairs, at + size
		case closes && (comesNext(rest, ":,]}") || strings.TrimSpace(rest) == ""):
			if r != '"' {
				repairs = append(repairs, repair{straightQuotes, at, at + size, `"`})
			}
			return repairs, at + size
		case r == '“' || r == '”':
			quoting = r == '“'
		case r == '"':
			repairs = append(repairs, repair{straightQuotes, at, at + size, `\"`})
		case r == '\t':
			repairs = append(repairs, repair{"Escape the tab", at, at + size, `\t`})
		case r == '\\' && strings.HasPrefix(rest, "'"):
			repairs = append(repairs, repair{straightQuotes, at, at + size, ""})
			size++
		case r == '\\':
			size++
		}
	}
	return repairs, len(text)
}

// comesNext reports whether the first character of a text, after any space, is one of some.
func comesNext(text, characters string) bool {
	text = strings.TrimLeft(text, " \t\r\n")
	return text != "" && strings.ContainsAny(text[:1], characters)
}

// yamlRepairs finds tabs that indent. One that follows spaces may be the content
// of a block, so it goes only if the text stays broken with it.
func yamlRepairs(text string) []repair {
	var leading, all []repair
	at := 0
	for line := range strings.Lines(text) {
		if indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]; strings.Contains(indent, "\t") {
			r := repair{"Indent with spaces", at, at + len(indent), strings.ReplaceAll(indent, "\t", "  ")}
			all = append(all, r)
			if indent[0] == '\t' {
				leading = append(leading, r)
			}
		}
		at += len(line)
	}
	if yamlFault(probe.Text{Value: repaired(text, leading)}) == "" {
		return leading
	}
	return all
}
