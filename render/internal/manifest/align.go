package manifest

import (
	"regexp"
	"slices"
	"strings"

	yamlv3 "go.yaml.in/yaml/v3"
	"sigs.k8s.io/yaml"

	"helm-tweak/model"
)

// An Alignment relates a document to the one that a post-renderer made it from.
type Alignment struct {
	// Lines holds, for each line, the line of the same field before. Both count
	// from 1, and 0 is a field that was not there.
	Lines []int
	// Retyped are the scalars that kept their words and changed their meaning.
	Retyped []Retyped
}

// A Retyped is a scalar that a post-renderer read otherwise than Helm does.
type Retyped struct {
	Field         model.Path
	Line          int
	Spelling      string // before
	Before, After any
}

const ambiguousWords = `(y|n|yes|no|on|off|\d{4}-\d\d?-\d\d?.*?)`

var (
	ambiguous       = regexp.MustCompile(`(?i)[:-] +` + ambiguousWords + ` *(#.*)?$|[\[{].*\b(yes|no|on|off)\b`)
	ambiguousScalar = regexp.MustCompile(`(?i)^` + ambiguousWords + `$`)
)

// MayBeRetyped is a quick test for the scalars on which YAML 1.1 and 1.2 differ.
func MayBeRetyped(text string) bool {
	if c := CutBlocks(text); c != nil {
		text = c.Rest
		if slices.ContainsFunc(c.Blocks, (*Block).MayBeRetyped) {
			return true
		}
	}
	for line := range strings.Lines(text) {
		// The pattern is slow, and few lines come near it.
		line = strings.TrimRight(line, " \n")
		near := len(line)-strings.LastIndexByte(line, ' ') <= len(" yes") || strings.ContainsAny(line, "#[{") || hasYear(line)
		if near && ambiguous.MatchString(line) {
			return true
		}
	}
	return false
}

func hasYear(line string) bool {
	digits := 0
	for _, c := range []byte(line) {
		if c == '-' && digits == len("2006") {
			return true
		}
		if digits++; c < '0' || c > '9' {
			digits = 0
		}
	}
	return false
}

// MayBeRetyped passes over what only looks like such a scalar, in a string.
func (b *Block) MayBeRetyped() bool {
	type retypable bool
	var within func(n *yamlv3.Node) bool
	within = func(n *yamlv3.Node) bool {
		return n.Kind == yamlv3.ScalarNode && n.Style == 0 && ambiguousScalar.MatchString(n.Value) || slices.ContainsFunc(n.Content, within)
	}
	return bool(Derive(b, func() retypable {
		var top yamlv3.Node
		return retypable(yamlv3.Unmarshal([]byte(b.Text), &top) != nil || within(&top))
	}))
}

// Align matches the fields of two versions of a document.
func Align(before, after string) Alignment {
	a := Alignment{Lines: make([]int, 2+strings.Count(after, "\n"))}
	var x, y yamlv3.Node
	if yamlv3.Unmarshal([]byte(before), &x) == nil && yamlv3.Unmarshal([]byte(after), &y) == nil && len(x.Content) > 0 && len(y.Content) > 0 {
		a.match(x.Content[0], y.Content[0], nil)
	}
	return a
}

func (a *Alignment) match(before, after *yamlv3.Node, field model.Path) {
	if before.Alias != nil {
		before = before.Alias
	}
	switch {
	case before.Kind != after.Kind:
	case after.Kind == yamlv3.MappingNode:
		for i := 0; i < len(after.Content); i += 2 {
			if key, value := entry(before, after.Content[i].Value); key != nil {
				a.link(after.Content[i].Line, key.Line)
				a.match(value, after.Content[i+1], field.Child(key.Value))
			}
		}
	case after.Kind == yamlv3.SequenceNode:
		for i, item := range after.Content {
			if old := counterpart(before, item, i); old != nil {
				a.link(item.Line, old.Line)
				a.match(old, item, field.Item(i))
			}
		}
	case after.Kind == yamlv3.ScalarNode:
		a.matchScalar(before, after, field)
	}
}

func (a *Alignment) link(after, before int) {
	if after < len(a.Lines) {
		a.Lines[after] = before
	}
}

func entry(m *yamlv3.Node, name string) (key, value *yamlv3.Node) {
	for i := 0; m.Kind == yamlv3.MappingNode && i < len(m.Content); i += 2 {
		if m.Content[i].Value == name {
			key, value = m.Content[i], m.Content[i+1]
		}
	}
	return key, value
}

// counterpart finds a list item by its name, since patches insert by name, or else by its place.
func counterpart(list, item *yamlv3.Node, i int) *yamlv3.Node {
	_, name := entry(item, "name")
	for n := range list.Content {
		old := list.Content[(i+n)%len(list.Content)]
		if _, other := entry(old, "name"); name == nil && i < len(list.Content) || name != nil && other != nil && other.Value == name.Value {
			return old
		}
	}
	return nil
}

func (a *Alignment) matchScalar(before, after *yamlv3.Node, field model.Path) {
	if after.Style&yamlv3.LiteralStyle != 0 {
		for n := range strings.Count(strings.TrimSuffix(after.Value, "\n"), "\n") + 1 {
			a.link(after.Line+1+n, before.Line)
			if before.Style&yamlv3.LiteralStyle != 0 && n < strings.Count(before.Value+"\n", "\n") {
				a.link(after.Line+1+n, before.Line+1+n)
			}
		}
	}
	isDate := before.Tag == "!!timestamp" && before.Value != after.Value && strings.HasPrefix(after.Value, before.Value[:len("2006-")])
	if before.Style != 0 || !isDate && (before.Value != after.Value || after.Style == 0) {
		return
	}
	var was any
	if yaml.Unmarshal([]byte(before.Value), &was) == nil && was != after.Value && model.IsLeaf(was) {
		a.Retyped = append(a.Retyped, Retyped{field, after.Line, before.Value, was, after.Value})
	}
}
