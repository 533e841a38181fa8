// Package schema reads and applies values.schema.json without leaving the chart.
package schema

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render/internal/merge"
)

// Info is what schemas say about one key.
type Info struct {
	Types       []string
	Enum        []any
	Description string
	Keys        []string
}

// A Node is what the schemas of a chart and its subcharts have for one key.
type Node struct {
	index *Index
	key   model.Path // nil once no subchart lies below
	parts []part
	prose []part // from a schema that Helm does not apply, which only describes
}

// IsEmpty reports whether no schema says anything of the key, or of one below it.
func (n Node) IsEmpty() bool { return len(n.key)+len(n.parts)+len(n.prose) == 0 }

// A part is one object of a schema, and the file that it stands in.
type part struct {
	file   string
	object map[string]any
	hold   hold
}

// A hold says how surely a part applies to the value.
type hold int

const (
	perhaps hold = iota // it is one of several alternatives
	likely              // the value rules out the others, or its subchart may be off
	always
)

// Root returns the node of all the values, given what they are.
func (x *Index) Root(value any) Node { return Node{index: x, key: model.Path{}}.entered(value) }

// Describe gathers what every schema that covers the path says about it.
func (x *Index) Describe(p model.Path) Info {
	n := x.Root(nil)
	for _, step := range p {
		n = n.Below(step, nil)
	}
	return n.Info()
}

// entered adds the schemas of the charts whose values start at the node.
func (n Node) entered(value any) Node {
	within := false
	for _, r := range n.index.roots {
		within = within || n.key != nil && r.prefix.HasPrefix(n.key)
		if n.key == nil || !r.prefix.Equal(n.key) {
			continue
		}
		from := part{file: r.file, hold: likely}
		if len(r.prefix) == 0 {
			from.hold = always
		}
		into := &n.parts
		if path.Base(r.file) == sourceName {
			into = &n.prose
		}
		*into = expansion{n.index, value, map[string]bool{}}.add(*into, from, n.index.documents[r.file])
	}
	if !within {
		n.key = nil
	}
	return n
}

// Below returns the node one step down. The value there, which may be nil,
// rules out the alternatives that it does not fit.
func (n Node) Below(step model.Step, value any) Node {
	if len(n.parts)+len(n.prose) == 0 && n.key == nil {
		return Node{}
	}
	next, e := Node{index: n.index}, expansion{n.index, value, map[string]bool{}}
	if n.key != nil {
		next.key = n.key.Join(step)
	}
	for _, p := range n.parts {
		next.parts = e.add(next.parts, p, below(p.object, step))
	}
	for _, p := range n.prose {
		next.prose = e.add(next.prose, p, below(p.object, step))
	}
	return next.entered(value)
}

// An expansion gathers the parts that apply to one value.
type expansion struct {
	index    *Index
	value    any
	followed map[string]bool
}

// add appends a schema that stands in from, with all that it refers to or combines.
func (e expansion) add(parts []part, from part, schema any) []part {
	object, ok := schema.(map[string]any)
	if !ok {
		return parts
	}
	from.object = object
	parts = append(parts, from)
	if ref, ok := object["$ref"].(string); ok && !e.followed[from.file+" "+ref] {
		e.followed[from.file+" "+ref] = true
		file, target := e.index.resolve(from.file, ref)
		parts = e.add(parts, part{file: file, hold: from.hold}, target)
	}
	all, _ := object["allOf"].([]any)
	for _, s := range all {
		parts = e.add(parts, from, s)
	}
	for _, keyword := range []string{"anyOf", "oneOf"} {
		alternatives, _ := object[keyword].([]any)
		parts = append(parts, e.fitting(from, alternatives)...)
	}
	return parts
}

// fitting returns the parts of the alternatives that the value leaves open, or
// of all if it fits none.
func (e expansion) fitting(from part, alternatives []any) []part {
	var all, open [][]part
	from.hold = min(from.hold, likely)
	for _, s := range alternatives {
		parts := expansion{e.index, e.value, maps.Clone(e.followed)}.add(nil, from, s)
		all = append(all, parts)
		if !slices.ContainsFunc(parts, func(p part) bool { return p.hold > perhaps && p.rulesOut(e.value) }) {
			open = append(open, parts)
		}
	}
	if len(open) == 0 {
		open = all
	}
	parts := slices.Concat(open...)
	for i := range parts {
		if len(open) > 1 {
			parts[i].hold = perhaps
		}
	}
	return parts
}

// rulesOut reports whether a map has a key that the part forbids or fixes otherwise.
func (p part) rulesOut(value any) bool {
	entries, _ := value.(model.Values)
	for key, v := range entries {
		inner := below(p.object, model.Key(key))
		only, fixed := model.Lookup(inner, model.Keys("const"))
		if inner == false || fixed && !merge.Equal(only, v) {
			return true
		}
	}
	return false
}

func below(object map[string]any, step model.Step) any {
	if step.IsIndex() {
		for _, keyword := range []string{"prefixItems", "items"} {
			if s, ok := model.Lookup(object[keyword], model.Path{step}); ok {
				return s
			}
		}
		return object["items"]
	}
	if s, ok := model.Lookup(object["properties"], model.Path{step}); ok {
		return s
	}
	patterns, _ := object["patternProperties"].(map[string]any)
	for _, pattern := range slices.Sorted(maps.Keys(patterns)) {
		if matched, _ := regexp.MatchString(pattern, step.Key()); matched {
			return patterns[pattern]
		}
	}
	return object["additionalProperties"]
}

// Info gathers what the parts say.
func (n Node) Info() Info {
	var info Info
	for _, p := range n.parts {
		info.add(p.object)
	}
	for _, p := range n.prose {
		if text, ok := p.object["description"].(string); ok && info.Description == "" {
			info.Description = strings.TrimSpace(text)
		}
	}
	slices.Sort(info.Keys)
	info.Keys = slices.Compact(info.Keys)
	return info
}

// Required lists the keys that the value must have.
func (n Node) Required() []string {
	var keys []string
	for _, p := range n.parts {
		names, _ := p.object["required"].([]any)
		for _, name := range names {
			if key, ok := name.(string); ok && p.hold > perhaps && !slices.Contains(keys, key) {
				keys = append(keys, key)
			}
		}
	}
	return keys
}

// Samples returns the defaults and examples that the schemas give.
func (n Node) Samples() (defaults, examples []any) {
	for _, p := range n.parts {
		if v, ok := p.object["default"]; ok {
			defaults = append(defaults, v)
		}
		more, _ := p.object["examples"].([]any)
		examples = append(examples, more...)
	}
	return defaults, examples
}

// Named reports whether the schemas describe entries that the user names.
func (n Node) Named() bool {
	return slices.ContainsFunc(n.parts, func(p part) bool {
		entry, _ := p.object["additionalProperties"].(map[string]any)
		return len(entry) > 0 || p.object["patternProperties"] != nil
	})
}

// Closed reports whether Helm refuses, whatever the other values, a key that is
// not among Info's.
func (n Node) Closed() bool {
	return slices.ContainsFunc(n.parts, func(p part) bool {
		return p.hold == always && p.object["additionalProperties"] == false && p.object["patternProperties"] == nil
	})
}

func (info *Info) add(object map[string]any) {
	types, ok := object["type"].([]any)
	if !ok {
		types = []any{object["type"]}
	}
	for _, t := range types {
		if name, ok := t.(string); ok && !slices.Contains(info.Types, name) {
			info.Types = append(info.Types, name)
		}
	}
	choices, _ := object["enum"].([]any)
	if only, ok := object["const"]; ok {
		choices = []any{only}
	}
	for _, choice := range choices {
		if !slices.ContainsFunc(info.Enum, func(v any) bool { return merge.Equal(v, choice) }) {
			info.Enum = append(info.Enum, choice)
		}
	}
	for _, keyword := range []string{"description", "title"} {
		if text, ok := object[keyword].(string); ok && info.Description == "" {
			info.Description = text
		}
	}
	properties, _ := object["properties"].(map[string]any)
	info.Keys = slices.AppendSeq(info.Keys, maps.Keys(properties))
}
