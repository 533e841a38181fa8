package merge

import (
	"reflect"
	"slices"

	"helm-tweak/model"
)

// Equal reports whether two trees hold the same values. Shared subtrees cost nothing.
func Equal(a, b any) bool {
	switch a := a.(type) {
	case model.Values:
		b, ok := b.(model.Values)
		if !ok || len(a) != len(b) {
			return false
		}
		if model.SameMap(a, b) {
			return true
		}
		for k, v := range a {
			if other, ok := b[k]; !ok || !Equal(v, other) {
				return false
			}
		}
		return true
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, Equal)
	case nil, string, bool, int64:
		return a == b
	}
	return reflect.DeepEqual(a, b)
}

// appendChanges adds the paths at which two maps differ, as far down as they
// can be told.
func appendChanges(changed []model.Path, at model.Path, before, after model.Values) []model.Path {
	if model.SameMap(before, after) {
		return changed
	}
	compare := func(key string, a, b any, inBoth bool) {
		x, _ := a.(model.Values)
		y, _ := b.(model.Values)
		switch {
		case x != nil && y != nil && model.SameMap(x, y):
		case x != nil && y != nil || !inBoth && len(x)+len(y) > 0:
			changed = appendChanges(changed, at.Child(key), x, y)
		case !inBoth || !Equal(a, b):
			changed = append(changed, at.Child(key))
		}
	}
	for key, a := range before {
		b, inBoth := after[key]
		compare(key, a, b, inBoth)
	}
	for key, b := range after {
		if _, inBoth := before[key]; !inBoth {
			compare(key, nil, b, false)
		}
	}
	return changed
}
