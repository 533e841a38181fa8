package shape

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"helm-tweak/model"
)

// A Reading is a typed name, split into the levels that the chart shows it to
// have and the rest, which is one key.
type Reading struct {
	Parent Shape
	Rest   string
}

// Key returns the path that the reading names. Without a rest that is the parent.
func (r Reading) Key() model.Path {
	if r.Rest == "" {
		return r.Parent.Key
	}
	return r.Parent.Key.Child(r.Rest)
}

var itemPrefix = regexp.MustCompile(`^\[(\d{1,6})\](?:\.|$)`)

// Read follows typed text down from the shape. A dot is a step only after the
// name of a map, and brackets only after that of a list, so no key needs escaping.
func (s Shape) Read(text string) Reading {
	if m := itemPrefix.FindStringSubmatch(text); m != nil && s.Type() == "array" {
		list, _ := s.Value.([]any)
		if i, _ := strconv.Atoi(m[1]); i <= len(list) {
			return s.Below(model.Index(i)).Read(text[len(m[0]):])
		}
	}
	if !strings.ContainsAny(text, ".[") {
		return Reading{s, text}
	}
	fields := s.Fields()
	if slices.Contains(fields, text) {
		return Reading{s, text}
	}
	for end := strings.LastIndexAny(text, ".["); end > 0; end = strings.LastIndexAny(text[:end], ".[") {
		inner := s.Below(model.Key(text[:end]))
		isEntry := s.Named() && s.isWholeName(text[:end]) && len(inner.Fields()) > 0
		switch t := inner.Type(); {
		case !inner.Set && !isEntry && !slices.Contains(fields, text[:end]):
		case text[end] == '.' && t == "object":
			return inner.Read(text[end+1:])
		case text[end] == '[' && t == "array":
			if r := inner.Read(text[end:]); len(r.Parent.Key) > len(inner.Key) {
				return r
			}
		}
	}
	return Reading{s, text}
}

// isWholeName reports whether text is all of the name of an entry. That has no
// dot, unless the chart's examples are all named as files are.
func (s Shape) isWholeName(text string) bool {
	samples := s.exampleKeys()
	if len(samples) == 0 || slices.ContainsFunc(samples, func(name string) bool { return path.Ext(name) == "" }) {
		return !strings.Contains(text, ".")
	}
	return slices.ContainsFunc(samples, func(name string) bool { return path.Ext(name) == path.Ext(text) })
}

// Onward returns what to type after the key's name to go on inside it: a dot
// for a map, the next index for a list of maps, and nothing for anything else.
func (s Shape) Onward() string {
	switch list, _ := s.Value.([]any); s.Type() {
	case "object":
		return "."
	case "array":
		if item := s.Below(model.Index(len(list))); item.Type() == "object" {
			return "[" + strconv.Itoa(len(list)) + "]."
		}
	}
	return ""
}

// Summary describes the key's type in a few words: its choices, if it has some.
func (s Shape) Summary() string {
	var words []string
	for _, choice := range s.Choices() {
		words = append(words, strings.Trim(model.FormatInline(choice), `"`))
	}
	if t := s.Type(); len(words) == 0 || t == "boolean" {
		words = []string{strings.NewReplacer("object", "map", "array", "list").Replace(t)}
	}
	if s.Required {
		return strings.TrimPrefix(strings.Join(words, " | ")+", required", ", ")
	}
	return strings.Join(words, " | ")
}

// HoldsOnlyKeys reports whether the key is a map, or a list of maps, and can be no scalar.
func (s Shape) HoldsOnlyKeys() bool { return s.Onward() != "" && !s.TakesScalar() }

// TakesScalar reports whether the key is known to take a text, a number or a
// boolean. A schema may allow one as well as a map.
func (s Shape) TakesScalar() bool {
	return slices.ContainsFunc(append(s.schema.Info().Types, s.Type()), func(t string) bool {
		return slices.Contains([]string{"string", "number", "integer", "boolean"}, t)
	})
}
