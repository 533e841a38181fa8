package rules

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
	"unicode/utf8"

	yaml "go.yaml.in/yaml/v3"

	"helm-tweak/render/check/internal/finding"
	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/internal/kube"
	"helm-tweak/render/internal/spelling"
)

var embeddedRule = Rule{
	ID:      finding.RuleEmbedded,
	Doc:     "JSON, YAML, TOML, PromQL, PEM or an Alertmanager matcher inside a string does not parse.",
	Inspect: firstOf(brokenText, brokenQuery, foldedPEM),
	Examine: func(o probe.Rendered) []*probe.ObjectProblem { return inTexts(o, brokenQueriesInFile, brokenMatchers) },
	Fix:     fixEmbedded,
}

// A language is one that a string can be written in, by its name in messages.
type language string

const (
	languageJSON    language = "JSON"
	languageYAML    language = "YAML"
	languageTOML    language = "TOML"
	languagePromQL  language = "PromQL"
	languagePEM     language = "PEM"
	languageMatcher language = "matcher"
)

// evidence tells one fault from the others of a text. languageIn reads the language back.
func (l language) evidence(piece string) string { return string(l) + " " + piece }

func languageIn(evidence string) language {
	name, _, _ := strings.Cut(evidence, " ")
	return language(name)
}

// faultIn says, for each language, where and how a text breaks, or returns "".
var faultIn = map[language]func(probe.Text) string{languageJSON: jsonFault, languageYAML: yamlFault, languageTOML: tomlFault}

// validIn has a text for each place where a template may put a value. A 1 does
// both inside quotes and outside them, but not for a line of TOML, nor in PromQL
// for a matcher, a name, a duration, an operator or a function.
var validIn = map[language][]string{languageJSON: {"1"}, languageYAML: {"1"}, languageTOML: {"1", "#"}, languagePromQL: {"1", `a="1"`, "a", "1m", ">", "abs"}}

var (
	// jsonStart matches text that can only have been meant as JSON.
	jsonStart = spelling.Pattern(`^\s*(\[\s*)?\{\s*"[^"\n]*"\s*:`)
	// runTimeTemplate matches a line that a template engine in the container will replace.
	runTimeTemplate = spelling.Pattern(`(?m)^\s*(\{\{|\{%|<%|\$\{?\w+\}?\s*$)`)
)

// languageOf returns the language that a string is meant in, or "".
func languageOf(t probe.Text) language {
	name := t.Field.Last().Key()
	isFile := len(t.Field) == 2 && strings.Contains(name, ".")
	switch named := fileLanguages[path.Ext(name)]; {
	case named == languageJSON && !isFile && !strings.ContainsAny(t.Value, "{["), named == languageTOML && !isFile && !strings.Contains(t.Value, "="):
		return "" // it may as well be the path of such a file
	case named != "":
		return named
	case !isFile && strings.Contains(t.Value, "{") && jsonStart().MatchString(t.Value) && !strings.Contains(t.Value, "{{"):
		return languageJSON
	}
	return ""
}

func brokenText(_ *kube.Object, t probe.Text) *probe.ObjectProblem {
	written := languageOf(t)
	if written == "" {
		return nil
	}
	fault := faultIn[written](t)
	if fault == "" || runTimeTemplate().MatchString(t.Value) {
		return nil
	}
	message := fmt.Sprintf("the %s in %s breaks %s", written, kube.FieldName(t.Field), fault)
	return &probe.ObjectProblem{ValidTexts: validIn[written], Evidence: string(written), Problem: kube.Problem{Message: message}}
}

// jsonFault says where and how a stream of JSON values breaks, or returns "".
func jsonFault(t probe.Text) string {
	text := strings.TrimPrefix(t.Value, "\ufeff")
	for decoder := json.NewDecoder(strings.NewReader(text)); ; {
		start := int(decoder.InputOffset())
		err := decoder.Decode(new(json.RawMessage))
		if errors.Is(err, io.EOF) {
			return ""
		} else if err == nil {
			continue
		}
		// A decoder's offsets are not reliable after the first value; those of Unmarshal are.
		broken, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text[start:]), new(json.RawMessage)))
		if !ok || errors.Is(err, io.ErrUnexpectedEOF) {
			return "at its end: a bracket or quote is still open"
		}
		at := max(start+int(broken.Offset)-1, 0)
		// Comments and variables belong to a dialect, or to a step that runs later.
		if strings.ContainsAny(text[at:at+1], "/#$%<@_") || strings.HasPrefix(text[max(at-1, 0):], "{{") {
			return ""
		}
		line := text[strings.LastIndexByte(text[:at], '\n')+1 : at]
		where := fmt.Sprintf("at its line %d, column %d", strings.Count(text[:at], "\n")+1, utf8.RuneCountInString(line)+1)
		if t.Secret {
			return where
		}
		return where + ": " + broken.Error()
	}
}

func yamlFault(t probe.Text) string {
	for decoder := yaml.NewDecoder(strings.NewReader(t.Value)); ; {
		err := decoder.Decode(new(yaml.Node))
		if errors.Is(err, io.EOF) {
			return ""
		} else if err == nil {
			continue
		}
		message := strings.TrimPrefix(err.Error(), "yaml: ")
		if strings.HasPrefix(message, "unknown anchor") { // which would quote the text
			return "at an alias without an anchor; text that begins with * needs quotes"
		} else if !strings.HasPrefix(message, "line ") {
			message = "line 1: " + message
		}
		return "near its " + message
	}
}
