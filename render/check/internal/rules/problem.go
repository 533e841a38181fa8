package rules

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"helm-tweak/model"
	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/internal/kube"
)

// suspect starts the warning about a field of an object.
func suspect(o *kube.Object, field model.Path, format string, args ...any) *probe.ObjectProblem {
	return &probe.ObjectProblem{Problem: kube.Problem{Warning: true, Field: field, Value: probe.ValueAt(o.Tree, field), Message: fmt.Sprintf(format, args...)}}
}

// textAt returns the string at some keys of a tree, or "".
func textAt(tree any, keys ...string) string {
	text, _ := probe.ValueAt(tree, model.Keys(keys...)).(string)
	return text
}

// itemsAt yields the items of the list at a field, each with its own field.
func itemsAt(tree any, field model.Path) iter.Seq2[model.Path, any] {
	return func(yield func(model.Path, any) bool) {
		items, _ := probe.ValueAt(tree, field).([]any)
		for i, item := range items {
			if !yield(field.Item(i), item) {
				return
			}
		}
	}
}

// firstOf returns an Inspect that gives the first problem that one of several sees.
func firstOf(inspectors ...func(*kube.Object, probe.Text) *probe.ObjectProblem) func(*kube.Object, probe.Text) *probe.ObjectProblem {
	return func(o *kube.Object, t probe.Text) *probe.ObjectProblem {
		for _, inspect := range inspectors {
			if pr := inspect(o, t); pr != nil {
				return pr
			}
		}
		return nil
	}
}

// inTexts returns the warnings that some rules see in the strings of an object. Unlike an Inspect, each may see several in one string.
func inTexts(o probe.Rendered, finders ...func(probe.Text) []*probe.ObjectProblem) (objectProblems []*probe.ObjectProblem) {
	for _, t := range o.Texts() {
		for _, find := range finders {
			for _, pr := range find(t) {
				pr.Warning, pr.Field, pr.Value = true, t.Field, t.Value
				objectProblems = append(objectProblems, pr)
			}
		}
	}
	return objectProblems
}

// configIn decodes a text that holds all the words and is a map in YAML or JSON. Otherwise it is nil.
func configIn(t probe.Text, words ...string) (config model.Values) {
	if slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(t.Value, word) }) || yaml.Unmarshal([]byte(t.Value), &config) != nil {
		return nil
	}
	return config
}

// isDeferred reports whether a text holds something for a later step to fill in.
func isDeferred(text string) bool { return strings.Contains(text, "$") || strings.Contains(text, "{{") }
