package rules

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render/check/internal/finding"
	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/internal/kube"
)

// conversions returns the ways to give the value at a key another shape.
func conversions(in *probe.Inputs, key model.Path, want kube.Shape) (fixes []finding.Proposal) {
	value := in.Value(key)
	list, _ := value.([]any)
	if named, ok := namedValues(list); ok && want == kube.Map {
		return []finding.Proposal{finding.Propose("Make it a map of names to values", true, model.Set(key, named))}
	}
	if asText, braced := bracesAsText(in, key); braced && want == kube.String {
		return asText
	}
	if len(list) == 1 && want != kube.List {
		fixes = append(fixes, finding.Propose("Take the item out of its list", want == kube.Map, like(in, model.Set(key, list[0]), key.Item(0))))
	}
	switch want {
	case kube.String:
		return append(fixes, toString(in, key, value)...)
	case kube.Integer, kube.Number, kube.Boolean:
		return append(fixes, toScalar(key, value)...)
	case kube.List:
		return append(fixes, toList(in, key, value)...)
	case kube.Map:
		return append(fixes, toMap(key, value)...)
	}
	return fixes
}

func toString(in *probe.Inputs, key model.Path, value any) []finding.Proposal {
	switch value := value.(type) {
	case nil:
		return nil
	case string:
		return []finding.Proposal{literalQuotes(key, value)}
	case model.Values, []any:
		return toText(in, key, value)
	}
	return []finding.Proposal{quote(key, in.Spelling(key), true), literalQuotes(key, in.Spelling(key))}
}

func toScalar(key model.Path, value any) []finding.Proposal {
	text, isText := value.(string)
	if !isText {
		return nil
	}
	if edit := model.SetTyped(key, text, false); model.TypeOf(edit.Value) != model.TypeString && edit.Value != nil {
		return []finding.Proposal{finding.Propose("Remove the quotes", true, edit)}
	}
	n, err := strconv.Atoi(strings.TrimSuffix(strings.TrimSuffix(text, "s"), "%"))
	if err != nil {
		return nil
	}
	return []finding.Proposal{use(key, float64(n), false)}
}

// toList reads the value as one item without its dash, or as a map of names to values, as for env.
func toList(in *probe.Inputs, key model.Path, value any) []finding.Proposal {
	if value == nil || model.TypeOf(value) == model.TypeList {
		return nil
	}
	text, _ := value.(string)
	fixes := []finding.Proposal{finding.Propose("Make it a list of one item", !strings.ContainsAny(text, ", "), model.Set(key, []any{value}))}
	entries, _ := value.(model.Values)
	var pairs []any
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		if model.IsLeaf(entries[name]) {
			pairs = append(pairs, model.Values{"name": name, "value": in.Spelling(key.Child(name))})
		}
	}
	if len(pairs) > 0 && len(pairs) == len(entries) && entries["name"] == nil {
		fixes = append(fixes, finding.Propose("Make it a list of names and values", true, model.Set(key, pairs)))
	}
	return fixes
}

func toMap(key model.Path, value any) []finding.Proposal {
	switch value := value.(type) {
	case string:
		if edit, err := model.SetYAML(key, value); err == nil && model.TypeOf(edit.Value) == model.TypeMap {
			return []finding.Proposal{finding.Propose("Write it as a map", true, edit)}
		}
		if value != "" && key.Last().IsIndex() {
			return []finding.Proposal{finding.Propose("Make it the name in a map", false, model.Set(key, model.Values{"name": value}))}
		}
	case []any:
		merged := model.Values{}
		for _, item := range value {
			entries, _ := item.(model.Values)
			maps.Copy(merged, entries)
		}
		if len(value) > 1 && len(merged) >= len(value) {
			return []finding.Proposal{finding.Propose("Merge the items into one map", true, model.Set(key, merged))}
		}
	}
	return nil
}

// namedValues turns a list in the form of a container's env into a map.
func namedValues(list []any) (model.Values, bool) {
	named := model.Values{}
	for _, item := range list {
		entries, _ := item.(model.Values)
		if name, ok := entries["name"].(string); ok && len(entries) == 2 && entries["value"] != nil {
			named[name] = entries["value"]
		}
	}
	return named, len(list) > 0 && len(named) == len(list)
}

// shapeOf translates the type names of JSON Schema and of package model.
func shapeOf(name string) kube.Shape {
	return map[string]kube.Shape{
		"string": kube.String, "integer": kube.Integer, "number": kube.Number, "boolean": kube.Boolean,
		"array": kube.List, "list": kube.List, "object": kube.Map, "map": kube.Map,
	}[name]
}
