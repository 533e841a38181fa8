package report

import (
	"fmt"
	"html"
	"regexp"
	"strings"

	"helm-tweak/ui/internal/display"
)

// This file keeps users' text from being read as Markdown.

// backticks returns a run of them that a text does not hold.
func backticks(text string, least int) string {
	run := strings.Repeat("`", least)
	for strings.Contains(text, run) {
		run += "`"
	}
	return run
}

func shortened(text string, most int) string {
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most-1]) + "…"
	}
	return text
}

func code(text string) string {
	if text == "" {
		return ""
	}
	text = shortened(text, 200)
	run := backticks(text, 1)
	if len(run) > 1 {
		text = " " + text + " "
	}
	return run + display.Line(text) + run
}

// codes lists the first few of some names.
func codes(names []string, most int) string {
	var all []string
	for _, name := range names[:min(len(names), most)] {
		all = append(all, code(name))
	}
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(all, ", "), len(names)-most)
	}
	return strings.Join(all, ", ")
}

// inCell is for code in a table, where a bar ends the cell even between backticks.
func inCell(code string) string {
	return strings.NewReplacer(`\|`, `\`+"\u200b"+`\|`, "|", `\|`).Replace(code)
}

// inHTML is code for a summary, in which Markdown is not read.
func inHTML(text string) string {
	return "<code>" + html.EscapeString(display.Line(shortened(text, 200))) + "</code>"
}

var markup = regexp.MustCompile("[\\\\`*_<>\\[\\]#|~&!$@]")

// plain keeps a text from being read as markup, or as a mention.
func plain(text string) string {
	return markup.ReplaceAllStringFunc(display.Line(shortened(text, 700)), func(c string) string {
		if c == "@" {
			return "@&#8203;"
		}
		return `\` + c
	})
}
