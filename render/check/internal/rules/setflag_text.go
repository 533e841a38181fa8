package rules

import (
	"strings"

	"helm-tweak/model"
	"helm-tweak/render/check/internal/finding"
	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/internal/spelling"
)

// decidingAssignment returns the assignment of a flag that gives a key its value.
func decidingAssignment(in *probe.Inputs, key model.Path) (assignment, bool) {
	layer, _ := in.Setter(key)
	found, ok := assignment{}, false
	for _, a := range assignments(layer) {
		if a.key.Equal(key) {
			found, ok = a, true
		}
	}
	return found, ok
}

var escape = spelling.Pattern(`(?s)\\.`)

// keepingBackslashes reads a flag's value as Helm does, but leaves a backslash before a letter or digit, which needs no escape.
func keepingBackslashes(value string) string {
	return escape().ReplaceAllStringFunc(value, func(pair string) string {
		if strings.Trim(strings.ToLower(pair[1:]), "abcdefghijklmnopqrstuvwxyz0123456789") == "" {
			return pair
		}
		return pair[1:]
	})
}

// droppedBackslashes finds a backslash that was meant as text, as in a password, a path or a pattern.
func droppedBackslashes(p *Pass) {
	for key, text := range p.changedTexts() {
		a, fromFlag := decidingAssignment(p.Inputs, key)
		if !fromFlag {
			continue
		}
		if meant := keepingBackslashes(a.value); meant != text && escape().ReplaceAllStringFunc(a.value, func(pair string) string { return pair[1:] }) == text {
			p.report(warning(key, `--set takes a backslash for an escape, and drops it; write \\ for one, or use --set-literal`,
				finding.Propose("Keep the backslash", false, model.Set(key, meant))))
		}
	}
}

// bracesAsText proposes to read as a string what --set has taken for a list. It reports false for any other value.
func bracesAsText(in *probe.Inputs, key model.Path) ([]finding.Proposal, bool) {
	a, fromFlag := decidingAssignment(in, key)
	if !fromFlag || !strings.HasPrefix(a.value, "{") {
		return nil, false
	}
	return []finding.Proposal{finding.Propose("Keep the braces as text", false, model.Set(key, keepingBackslashes(a.value)))}, true
}

// bracketedList finds a list in YAML's brackets, which --set takes for a string. Unless the default is
// a list, the string may be meant, so the finding only explains another.
func bracketedList(in *probe.Inputs, a assignment) (misreadList, bool) {
	text, _ := probe.ValueAt(in.User, a.key).(string)
	fallback := in.Default(a.key)
	edit, err := model.SetYAML(a.key, text)
	if !strings.HasPrefix(a.value, "[") || !strings.HasPrefix(text, "[") || err != nil || model.TypeOf(edit.Value) != model.TypeList || fallback != nil && model.TypeOf(fallback) != model.TypeList {
		return misreadList{}, false
	}
	f := warning(a.key, "--set reads brackets as a string; write {a,b} for a list, or use --set-json", finding.Propose("Make it a list", true, edit))
	if model.IsLeaf(edit.Value) {
		f.Message, f.Proposals[0].Title = "--set reads [] as a string; write --set-json '"+a.name+"=[]' for an empty list", "Make it an empty list"
	}
	return misreadList{Raw: f, item: a.key, onlyExplains: fallback == nil}, true
}
