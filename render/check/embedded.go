package check

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	yaml "go.yaml.in/yaml/v3"

	"helm-tweak/model"
	"helm-tweak/render/internal/kube"
)

var embeddedRule = rule{
	id:      idEmbedded,
	doc:     "JSON or YAML inside a string does not parse.",
	inspect: brokenText,
	mend:    mendEmbedded,
}

var (
	// jsonStart matches text that can only have been meant as JSON.
	jsonStart = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*(\[\s*)?\{\s*"[^"\n]*"\s*:`) })
	// runTimeTemplate matches a line that a template engine in the container will replace.
	runTimeTemplate = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^\s*(\{\{|\{%|<%|\$\{?\w+\}?\s*$)`) })
	trailingComma   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`,(\s*[\]}])`) })
)

func brokenText(_ *kube.Object, t text) *sign {
	name := t.field.Last().Key()
	var language, fault string
	switch isFile := len(t.field) == 2 && strings.Contains(name, "."); {
	case strings.HasSuffix(name, ".yaml") || strings.HasSuffix(name, ".yml"):
		language, fault = "YAML", yamlFault(t.value)
	case strings.HasSuffix(name, ".json") && (isFile || strings.ContainsAny(t.value, "{[")),
		!isFile && strings.Contains(t.value, "{") && jsonStart().MatchString(t.value) && !strings.Contains(t.value, "{{"):
		language, fault = "JSON", jsonFault(t.value, t.secret)
	}
	if fault == "" || runTimeTemplate().MatchString(t.value) {
		return nil
	}
	return &sign{evidence: language, Problem: kube.Problem{Message: fmt.Sprintf("the %s in %s breaks %s", language, kube.FieldName(t.field), fault)}}
}

// jsonFault says where and how a stream of JSON values breaks, or returns "".
func jsonFault(text string, secret bool) string {
	text = strings.TrimPrefix(text, "\ufeff")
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
		if secret {
			return where
		}
		return where + ": " + broken.Error()
	}
}

func yamlFault(text string) string {
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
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

// breaksWithAnyText reports whether the key only leads the template into a
// fault of its own, as a count or a second item does with a loop that writes
// no commas. A 1 is sound both inside quotes and outside them.
func (p *pass) breaksWithAnyText(o *observation, s *symptom, key model.Path) bool {
	value, set := model.Lookup(o.user, key)
	if !set || o.outcome(s, p.probe(o, model.Delete(key))) != cured {
		return false
	}
	var edits []model.Edit
	harmless := func(key model.Path, value any) {
		if t := model.TypeOf(value); model.IsLeaf(value) && t != model.TypeNumber && t != model.TypeBoolean {
			edits = append(edits, model.Set(key, "1"))
		}
	}
	harmless(key, value)
	for inner, value := range model.Walk(value) {
		harmless(key.Join(inner...), value)
	}
	return edits == nil || o.outcome(s, p.probe(o, edits...)) == persists
}

func mendEmbedded(_ *pass, _ *symptom, c cause) (fixes []Fix) {
	text, _ := c.value.(string)
	for _, repair := range []struct{ title, text string }{
		{"Remove the trailing comma", trailingComma().ReplaceAllString(text, "$1")},
		{"Use straight double quotes", strings.NewReplacer("“", `"`, "”", `"`, "'", `"`).Replace(text)},
		{"Indent with spaces", strings.ReplaceAll(text, "\t", "  ")},
	} {
		if repair.text != text {
			fixes = append(fixes, newFix(repair.title, false, model.Set(c.key, repair.text)))
		}
	}
	return fixes
}
