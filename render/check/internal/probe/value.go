package probe

import (
	"fmt"
	"strconv"
	"strings"

	"helm-tweak/model"
)

// A Node is one value of a tree, at any level.
type Node struct {
	Key   model.Path
	Value any
}

// NodesOf lists a tree's values at every level, parents first.
func NodesOf(tree model.Values) (nodes []Node) {
	for key, value := range model.Walk(tree) {
		nodes = append(nodes, Node{key, value})
	}
	return nodes
}

// IsUnit reports whether Helm overrides the value whole: a leaf or a list, outside any list.
func (n Node) IsUnit() bool {
	return !n.Key.InList() && (model.IsLeaf(n.Value) || model.TypeOf(n.Value) == model.TypeList)
}

// Has reports whether a tree holds the key, if only as a null.
func Has(tree model.Values, key model.Path) bool {
	_, ok := model.Lookup(tree, key)
	return ok
}

// ValueAt returns the value at a key, or nil.
func ValueAt(tree any, key model.Path) any {
	value, _ := model.Lookup(tree, key)
	return value
}

// IsEmpty reports whether a value is null, or an empty string, map or list.
func IsEmpty(value any) bool {
	switch value.(type) {
	case model.Values, []any:
		return model.IsLeaf(value)
	}
	return value == nil || value == ""
}

// SharedSuffix counts the keys in which two paths end alike. Indexes match each other, but do not count.
func SharedSuffix(a, b model.Path) (keys int) {
	for i, j := len(a)-1, len(b)-1; i >= 0 && j >= 0 && a[i].IsIndex() == b[j].IsIndex() && a[i].Key() == b[j].Key(); i, j = i-1, j-1 {
		if !a[i].IsIndex() {
			keys++
		}
	}
	return keys
}

// ScalarText returns a scalar as a template prints it, and "" for anything else.
func ScalarText(value any) string {
	switch v := value.(type) {
	case string:
		return strings.TrimSpace(v)
	case float64, int64, bool:
		return fmt.Sprint(v)
	}
	return ""
}

// SameScalar allows for what quoting, or the lack of it, does on the way to a manifest.
func SameScalar(a, b any) bool {
	x, y := ScalarText(a), ScalarText(b)
	if x == "" || y == "" || x == y {
		return x == y && x != ""
	}
	m, errM := strconv.ParseFloat(x, 64)
	n, errN := strconv.ParseFloat(y, 64)
	return errM == nil && errN == nil && m == n
}

// SameType reports whether a value has the type of its default, if it has one.
func SameType(value, fallback any) bool {
	return fallback == nil || model.TypeOf(value) == model.TypeOf(fallback)
}

// LineOf returns a line of a text, counted from 1, or "".
func LineOf(text string, number int) string {
	for line := range strings.Lines(text) {
		number--
		if number == 0 {
			return strings.TrimRight(line, "\r\n")
		}
	}
	return ""
}

// CountWord counts the occurrences of word that are not part of a longer number.
func CountWord(text, word string) (count int) {
	digit := func(i int) bool { return i >= 0 && i < len(text) && text[i] >= '0' && text[i] <= '9' }
	for at := 0; ; at += len(word) {
		next := strings.Index(text[at:], word)
		if next < 0 || word == "" {
			return count
		}
		at += next
		if !digit(at-1) && !digit(at+len(word)) {
			count++
		}
	}
}
