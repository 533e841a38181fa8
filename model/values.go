package model

import (
	"iter"
	"maps"
	"slices"
)

// Values is a tree as Helm reads it: maps, lists ([]any), strings, booleans,
// nil, float64 and, from --set only, int64.
//
// Trees share structure and are never changed in place. Code that hands one
// to Helm, which does change them, passes a Clone.
type Values = map[string]any

// Lookup returns the value at p.
func Lookup(tree any, p Path) (any, bool) {
	for _, s := range p {
		switch node := tree.(type) {
		case Values:
			child, ok := node[s.key]
			if !ok || s.IsIndex() {
				return nil, false
			}
			tree = child
		case []any:
			if !s.IsIndex() || s.Index() >= len(node) {
				return nil, false
			}
			tree = node[s.Index()]
		default:
			return nil, false
		}
	}
	return tree, true
}

// With returns the tree with value at p. It creates what is missing on the
// way, replaces scalars that stand in it, and pads a short list with nil.
func With(tree Values, p Path, value any) Values {
	root, _ := with(tree, p, value).(Values)
	return root
}

func with(tree any, p Path, value any) any {
	if len(p) == 0 {
		return value
	}
	if i := p[0].Index(); i >= 0 {
		old, _ := tree.([]any)
		list := make([]any, max(len(old), i+1))
		copy(list, old)
		list[i] = with(list[i], p[1:], value)
		return list
	}
	old, _ := tree.(Values)
	m := make(Values, len(old)+1)
	maps.Copy(m, old)
	m[p[0].key] = with(old[p[0].key], p[1:], value)
	return m
}

// Without returns the tree with the entry or item at p removed.
func Without(tree Values, p Path) Values {
	if len(p) == 0 {
		return Values{}
	}
	if _, ok := Lookup(tree, p); !ok {
		return tree
	}
	parent, _ := Lookup(tree, p.Parent())
	if list, ok := parent.([]any); ok {
		i := p.Last().Index()
		return With(tree, p.Parent(), slices.Delete(slices.Clone(list), i, i+1))
	}
	m, _ := parent.(Values)
	m = maps.Clone(m)
	delete(m, p.Last().key)
	return With(tree, p.Parent(), m)
}

// Clone returns a deep copy of the tree. It is never nil.
func Clone(tree Values) Values {
	m := make(Values, len(tree))
	for k, v := range tree {
		m[k] = clone(v)
	}
	return m
}

func clone(tree any) any {
	switch node := tree.(type) {
	case Values:
		return Clone(node)
	case []any:
		list := make([]any, len(node))
		for i, v := range node {
			list[i] = clone(v)
		}
		return list
	}
	return tree
}

// Walk yields every value below the root, parents first and keys sorted.
func Walk(tree any) iter.Seq2[Path, any] {
	return func(yield func(Path, any) bool) { walk(tree, nil, yield) }
}

func walk(tree any, at Path, yield func(Path, any) bool) bool {
	visit := func(p Path, v any) bool { return yield(p, v) && walk(v, p, yield) }
	switch node := tree.(type) {
	case Values:
		for _, k := range slices.Sorted(maps.Keys(node)) {
			if !visit(at.Child(k), node[k]) {
				return false
			}
		}
	case []any:
		for i, v := range node {
			if !visit(at.Item(i), v) {
				return false
			}
		}
	}
	return true
}

// IsLeaf reports whether v is a scalar, an empty map or an empty list.
func IsLeaf(v any) bool {
	switch node := v.(type) {
	case Values:
		return len(node) == 0
	case []any:
		return len(node) == 0
	}
	return true
}
