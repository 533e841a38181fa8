package cluster

import (
	"encoding/json"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render/upgrade"
)

// This file compares a live object with a manifest. The server and other
// controllers add to an object, so only what a manifest speaks of can differ.

// normal returns a version of a step's object as the server would spell it, without what is the server's own.
func (p *plan) normal(s *step, object model.Values) model.Values {
	object = upgrade.Normal(p.sent(s, object))
	for _, field := range []model.Path{model.Keys("status"), model.Keys("metadata", "creationTimestamp"), model.Keys("metadata", "annotations", lastApplied)} {
		object = model.Without(object, field)
	}
	return object
}

// sides returns the live object, as far as the release speaks or spoke of it, and the rendered one.
func (p *plan) sides(s *step) (before, after model.Values) {
	after = p.normal(s, s.Tree)
	if s.live == nil {
		return nil, after
	}
	if !s.synced {
		after = p.withIgnored(s, after)
	}
	shapes := []any{after}
	if s.deployed != nil {
		shapes = append(shapes, p.normal(s, s.deployed))
	}
	for _, entry := range itemsAt(s.live, "metadata", "managedFields") {
		if p.Sync != nil && entry["manager"] == p.manager() && entry["operation"] == "Apply" {
			shapes = append(shapes, ownedShape(entry["fieldsV1"]))
		}
	}
	return project(s.live, shapes...).(model.Values), after
}

// project returns as much of a live value as some shapes have a place for. The first gives the order of lists.
func project(live any, shapes ...any) any {
	switch node := live.(type) {
	case model.Values:
		if model.TypeOf(shapes[0]) == model.TypeMap {
			return projectMap(node, shapes)
		}
	case []any:
		if model.TypeOf(shapes[0]) == model.TypeList {
			return projectList(node, shapes)
		}
	}
	return live
}

func projectMap(live model.Values, shapes []any) model.Values {
	kept := model.Values{}
	for name, value := range live {
		var inner []any
		for _, shape := range shapes {
			if below := upgrade.At(shape, name); below != nil {
				inner = append(inner, below)
			}
		}
		if inner != nil && value != nil {
			kept[name] = project(value, inner...)
		}
	}
	for name, value := range shapes[0].(model.Values) {
		isDropped := value == "" || model.Equal(value, []any{}) || (name == "labels" || name == "annotations") && model.IsLeaf(value)
		if isDropped && live[name] == nil {
			kept[name] = value
		}
	}
	return kept
}

func projectList(live []any, shapes []any) []any {
	first := shapes[0].([]any)
	key := itemKey(live, first)
	if key == "" && len(live) != len(first) {
		return live
	}
	kept := []any{}
	if key == "" {
		for i, item := range live {
			inner := []any{first[i]}
			for _, shape := range shapes[1:] {
				if other, _ := shape.([]any); len(other) == len(live) {
					inner = append(inner, other[i])
				}
			}
			kept = append(kept, project(item, inner...))
		}
		return kept
	}
	var ids []any
	alike := func(list any, id any) []any {
		items, _ := list.([]any)
		return slices.DeleteFunc(slices.Clone(items), func(item any) bool { return !model.Equal(upgrade.At(item, key), id) })
	}
	for _, shape := range shapes {
		items, _ := shape.([]any)
		for _, item := range items {
			id := upgrade.At(item, key)
			found := alike(live, id)
			if len(found) == 0 || slices.ContainsFunc(ids, func(seen any) bool { return model.Equal(seen, id) }) {
				continue
			}
			var inner []any
			for _, shape := range shapes {
				inner = append(inner, alike(shape, id)...)
			}
			ids, kept = append(ids, id), append(kept, project(found[0], inner...))
		}
	}
	return kept
}

// itemKey returns the field that tells apart the items of both lists, or "".
func itemKey(live, shape []any) string {
	tells := func(key string, items []any) bool {
		seen := map[string]bool{}
		for _, item := range items {
			id := upgrade.At(item, key)
			text := model.FormatInline(id)
			if id == nil || seen[text] {
				return false
			}
			seen[text] = true
		}
		return len(items) > 0
	}
	for _, key := range []string{"mountPath", "containerPort", "port", "name"} {
		if tells(key, live) && tells(key, shape) {
			return key
		}
	}
	return ""
}

// ownedShape turns the fields that a manager owns into a shape, with true for each whole value.
func ownedShape(fields any) any {
	entries, _ := fields.(model.Values)
	shape, items := model.Values{}, []any(nil)
	for step, below := range entries {
		switch kind, name, _ := strings.Cut(step, ":"); kind {
		case "f":
			shape[name] = ownedShape(below)
		case "k":
			item, keys := cloned(ownedShape(below)), model.Values{}
			_ = json.Unmarshal([]byte(name), &keys) // the server wrote it
			for key, value := range keys {
				if item[key] != nil { // and is not a default of the server's
					item[key] = value
				}
			}
			items = append(items, item)
		}
	}
	switch {
	case items != nil:
		return items
	case len(shape) > 0:
		return shape
	}
	return true
}
