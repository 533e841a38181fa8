// Package hcltext spells values in HCL, so that text stays text.
package hcltext

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"helm-tweak/model"
)

var (
	bare = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)
	// Doubling the sign escapes ${ and %{, but not if the same sign stands before it.
	inQuotes   = strings.NewReplacer("$${", `$\u0024{`, "%%{", `%\u0025{`, "${", "$${", "%{", "%%{")
	inTemplate = strings.NewReplacer("$${", `${"$"}$${`, "%%{", `${"%"}%%{`, "${", "$${", "%{", "%%{")
)

// Quote returns a string literal.
func Quote(s string) string { return inQuotes.Replace(model.FormatJSON(s, "")) }

// InTemplate returns a text as a heredoc or a template's file must spell it.
func InTemplate(s string) string { return inTemplate.Replace(s) }

// Key returns the key of an object, in quotes if it needs them.
func Key(name string) string {
	if bare.MatchString(name) && name != "for" {
		return name
	}
	return Quote(name)
}

// Value returns a literal that begins on a line with some indentation.
func Value(v any, indent, newline string) string {
	if s, ok := v.(string); ok {
		return Quote(s)
	}
	if model.IsLeaf(v) {
		return model.FormatJSON(v, "")
	}
	var lines []string
	inner := indent + "  "
	if list, ok := v.([]any); ok {
		for _, item := range list {
			lines = append(lines, Value(item, inner, newline))
		}
		if !slices.ContainsFunc(list, func(item any) bool { return !model.IsLeaf(item) }) {
			return "[" + strings.Join(lines, ", ") + "]"
		}
		return "[" + newline + inner + strings.Join(lines, ","+newline+inner) + "," + newline + indent + "]"
	}
	object, _ := v.(model.Values)
	width := 0
	for name, child := range object {
		if model.IsLeaf(child) {
			width = max(width, len(Key(name)))
		}
	}
	// As terraform fmt has it, the signs of one-line values stand in a column.
	var nested []string
	for _, name := range slices.Sorted(maps.Keys(object)) {
		if key, text := Key(name), Value(object[name], inner, newline); model.IsLeaf(object[name]) {
			lines = append(lines, key+strings.Repeat(" ", width-len(key))+" = "+text)
		} else {
			nested = append(nested, key+" = "+text)
		}
	}
	return "{" + newline + inner + strings.Join(append(lines, nested...), newline+inner) + newline + indent + "}"
}
