// Package schema reads and applies values.schema.json without leaving the chart.
package schema

import (
	"encoding/json"
	"maps"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render/internal/merge"
)

const fileName = "values.schema.json"

// Info is what schemas say about one key.
type Info struct {
	Types       []string
	Enum        []any
	Description string
	Keys        []string
}

// An Index describes keys. It reads schemas as plain JSON, which is far
// quicker than compiling them, and is safe for concurrent use.
type Index struct{ roots []root }

type root struct {
	prefix    model.Path
	documents map[string]any // the schema and the chart's files that it refers to
}

// A part is one object of a schema and the file that it stands in.
type part struct {
	file   string
	object map[string]any
}

// NewIndex reads the members' schemas. One that is not JSON says nothing.
func NewIndex(members []merge.Member) *Index {
	index := new(Index)
	for _, m := range members {
		if m.Chart.Schema == nil {
			continue
		}
		r := root{m.Prefix, map[string]any{}}
		r.load(fileName, m.Chart.Schema, m)
		index.roots = append(index.roots, r)
	}
	return index
}

var fileRef = regexp.MustCompile(`"\$ref"\s*:\s*"([^"#]+)`)

func (r root) load(name string, data []byte, m merge.Member) {
	var document any
	_ = json.Unmarshal(data, &document) // rendering reports a broken schema
	r.documents[name] = document
	for _, ref := range fileRef.FindAllSubmatch(data, -1) {
		target := path.Join(path.Dir(name), string(ref[1]))
		for _, f := range m.Chart.Files {
			if _, loaded := r.documents[target]; !loaded && f.Name == target {
				r.load(target, f.Data, m)
			}
		}
	}
}

// Describe gathers what every schema that covers the path says about it.
func (x *Index) Describe(p model.Path) Info {
	var info Info
	for _, r := range x.roots {
		if !p.HasPrefix(r.prefix) {
			continue
		}
		parts := r.expand(nil, fileName, r.documents[fileName], map[string]bool{})
		for _, step := range p[len(r.prefix):] {
			var next []part
			followed := map[string]bool{}
			for _, s := range parts {
				next = r.expand(next, s.file, below(s.object, step), followed)
			}
			parts = next
		}
		for _, s := range parts {
			info.add(s.object)
		}
	}
	slices.Sort(info.Keys)
	info.Keys = slices.Compact(info.Keys)
	return info
}

// expand appends a schema with everything that it refers to or combines.
func (r root) expand(parts []part, file string, schema any, followed map[string]bool) []part {
	object, ok := schema.(map[string]any)
	if !ok {
		return parts
	}
	parts = append(parts, part{file, object})
	if ref, ok := object["$ref"].(string); ok && !followed[file+" "+ref] {
		followed[file+" "+ref] = true
		name, pointer, _ := strings.Cut(ref, "#")
		target := file
		if name != "" {
			target = path.Join(path.Dir(file), name)
		}
		parts = r.expand(parts, target, follow(r.documents[target], pointer), followed)
	}
	for _, keyword := range []string{"allOf", "anyOf", "oneOf"} {
		alternatives, _ := object[keyword].([]any)
		for _, s := range alternatives {
			parts = r.expand(parts, file, s, followed)
		}
	}
	return parts
}

var unescapeToken = strings.NewReplacer("~1", "/", "~0", "~").Replace

func follow(document any, pointer string) any {
	pointer, _ = url.PathUnescape(pointer)
	if pointer != "" && pointer[0] != '/' {
		return nil
	}
	for _, token := range strings.Split(pointer, "/")[1:] {
		step := model.Key(unescapeToken(token))
		if _, isList := document.([]any); isList {
			if i, err := strconv.Atoi(token); err == nil && i >= 0 {
				step = model.Index(i)
			}
		}
		document, _ = model.Lookup(document, model.Path{step})
	}
	return document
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
