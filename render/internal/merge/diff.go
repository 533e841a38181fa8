package merge

import (
	"reflect"
	"slices"

	"helm-tweak/model"
)

// Same reports whether a and b are one map, not merely equal.
func Same(a, b model.Values) bool {
	return reflect.ValueOf(a).UnsafePointer() == reflect.ValueOf(b).UnsafePointer()
}

// Equal reports whether two trees hold the same values. Shared subtrees cost nothing.
func Equal(a, b any) bool {
	switch a := a.(type) {
	case model.Values:
		b, ok := b.(model.Values)
		if !ok || len(a) != len(b) {
			return false
		}
		if Same(a, b) {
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
