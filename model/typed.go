package model

import (
	"errors"
	"fmt"
	"strings"

	"helm-tweak/model/internal/yamledit"
)

// Type is the type of a value, in the words that the editor shows.
type Type string

// The types of value.
const (
	TypeString  Type = "string"
	TypeNumber  Type = "number"
	TypeBoolean Type = "boolean"
	TypeNull    Type = "null"
	TypeList    Type = "list"
	TypeMap     Type = "map"
)

// TypeOf returns the type of a value in a tree.
func TypeOf(v any) Type {
	switch v.(type) {
	case nil:
		return TypeNull
	case string:
		return TypeString
	case bool:
		return TypeBoolean
	case []any:
		return TypeList
	case Values:
		return TypeMap
	}
	return TypeNumber
}

func (t Type) withArticle() string {
	if t == TypeNull {
		return string(t)
	}
	return "a " + string(t)
}

// SetYAML returns the edit that gives p the value of a piece of YAML or JSON,
// keeping all that Verbatim does. A snippet may be indented, and may stand in a
// Markdown fence.
func SetYAML(p Path, text string) (Edit, error) {
	src, _, err := decodeText([]byte(text))
	if err != nil {
		return Edit{}, err
	}
	src = withoutFence(src)
	value, err := parseYAML("", src)
	if err != nil {
		return Edit{}, err
	}
	if len(splitDocuments(src)) > 1 {
		return Edit{}, errors.New("the text holds several YAML documents; a key takes one")
	}
	edit := Set(p, value)
	if tree, err := yamledit.ParseCommented(src); err == nil {
		edit.like = tree.Node(nil)
		if mayCarry(src) {
			edit.sources = []*yamledit.Node{edit.like}
		}
	}
	return edit, nil
}

// SetTyped returns the edit for text that someone typed as the value of p. The
// text is read as YAML unless wantString says that the destination needs a
// string. It also stays a string where YAML would refuse it or drop part of
// it, as with "*", "a #b" or "{{ .Release.Name }}". Quotes make a string in
// either case.
func SetTyped(p Path, text string, wantString bool) Edit {
	edit, err := SetYAML(p, text)
	trimmed := strings.TrimSpace(text)
	if err != nil || trimmed == "" || openingFence.MatchString(text) {
		return Set(p, text)
	}
	switch edit.Value.(type) {
	case string:
		if first := trimmed[0]; (first == '"' || first == '\'') && trimmed[len(trimmed)-1] == first {
			return edit
		}
	case Values, []any:
		if !wantString && (strings.ContainsAny(trimmed[:1], "[{") || strings.Contains(trimmed, "\n") ||
			strings.Contains(trimmed, ": ") || strings.HasPrefix(trimmed, "- ")) {
			return edit
		}
	default:
		if spelt, plain := edit.like.Plain(); !wantString && plain && spelt == trimmed {
			return edit
		}
	}
	return Set(p, text)
}

// FormatYAML writes a value as a YAML document. Strings are quoted wherever
// YAML 1.1 would read them as something else.
func FormatYAML(v any) string { return yamledit.Format(v, nil) }

// FormatInline writes a value as one line of YAML.
func FormatInline(v any) string { return yamledit.FormatInline(v) }

// FormatJSON writes a value as JSON that Helm reads as a values file, each
// level indented by indent, or on one line if that is empty.
func FormatJSON(v any, indent string) string { return yamledit.FormatJSON(v, nil, indent) }

// YAML writes the edit's value as a YAML document, in the key order and
// spelling that it was given, with any comments and anchors that it carries.
func (e Edit) YAML() string {
	text := yamledit.Format(e.Value, e.like)
	if e.sources == nil {
		return text
	}
	return withSource(text, e.Value, yamledit.Source{Nodes: e.sources})
}

func errNotAMap(v any) string {
	return fmt.Sprintf("the top level is %s, but values are a map of `key: value` lines", TypeOf(v).withArticle())
}
