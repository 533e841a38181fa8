package rules

import (
	"errors"
	"fmt"
	"strings"

	"github.com/BurntSushi/toml"

	"helm-tweak/model"
	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/internal/spelling"
)

func tomlError(text string) (toml.ParseError, bool) {
	_, err := toml.Decode(text, new(model.Values))
	return errors.AsType[toml.ParseError](err)
}

// bareVariable matches a value that a step in the container fills in before the file is read.
var bareVariable = spelling.Pattern(`(?m)(^|[=\[,])\s*(\$[{(\w]|\{\{|\{%|<%|%\w+%|__\w+__|@\w+@)`)

// mostTOMLDepth bounds the brackets and dots of one line, since the parser's cost is their square.
const mostTOMLDepth = 2000

func tomlFault(t probe.Text) string {
	for line := range strings.Lines(t.Value) {
		if strings.Count(line, "{")+strings.Count(line, ".") > mostTOMLDepth {
			return ""
		}
	}
	broken, ok := tomlError(t.Value)
	if !ok || bareVariable().MatchString(probe.LineOf(t.Value, broken.Position.Line)) {
		return ""
	}
	where := fmt.Sprintf("at its line %d, column %d", broken.Position.Line, broken.Position.Col)
	if t.Secret {
		return where
	}
	return where + ": " + broken.Message
}

var bareText = spelling.Pattern(`^\s*[\w.-]+\s*=\s*([^\s"'\[{#\\]([^"#\\\r\n]*[^\s"#\\])?)\s*(#.*\n?)?$`)

// tomlRepairs puts quotes around the values that are text without them, and lowers True and False.
func tomlRepairs(text string) (repairs []repair) {
	for range mostSteps {
		broken, ok := tomlError(repaired(text, repairs))
		if !ok {
			break
		}
		start, lines := 0, strings.SplitAfter(text, "\n")
		number := min(max(broken.Position.Line, 1), len(lines))
		for _, line := range lines[:number-1] {
			start += len(line)
		}
		at := bareText().FindStringSubmatchIndex(lines[number-1])
		if at == nil || len(repairs) > 0 && repairs[len(repairs)-1].from >= start {
			break
		}
		value := lines[number-1][at[2]:at[3]]
		r := repair{"Quote the text", start + at[2], start + at[3], `"` + value + `"`}
		if lower := strings.ToLower(value); lower == "true" || lower == "false" {
			r.title, r.with = "Write it in lower case", lower
		}
		repairs = append(repairs, r)
	}
	return repairs
}
