package model

import (
	"maps"
	"reflect"
	"slices"
)

// Equal reports whether two trees hold the same values. An int64 from --set
// equals the float64 that a file gives for the same digits. Shared maps cost nothing.
func Equal(a, b any) bool {
	switch x := a.(type) {
	case Values:
		y, ok := b.(Values)
		return ok && (SameMap(x, y) || maps.EqualFunc(x, y, Equal))
	case []any:
		y, ok := b.([]any)
		return ok && slices.EqualFunc(x, y, Equal)
	case int:
		return Equal(int64(x), b)
	case int64:
		if y, ok := b.(float64); ok {
			return float64(x) == y
		}
	case float64:
		switch b.(type) {
		case int, int64:
			return Equal(b, a)
		}
	}
	return a == b
}

// Differences returns the deepest paths at which two trees differ, sorted.
// Lists of different lengths differ as a whole.
func Differences(a, b Values) []Path { return differences(a, b, nil) }

func differences(a, b any, at Path) []Path {
	if Equal(a, b) {
		return nil
	}
	var found []Path
	x, xIsMap := a.(Values)
	y, yIsMap := b.(Values)
	xs, _ := a.([]any)
	ys, _ := b.([]any)
	switch {
	case xIsMap && yIsMap:
		keys := slices.AppendSeq(slices.Collect(maps.Keys(x)), maps.Keys(y))
		slices.Sort(keys)
		for _, k := range slices.Compact(keys) {
			before, inX := x[k]
			after, inY := y[k]
			if inX != inY {
				found = append(found, at.Child(k))
			} else {
				found = append(found, differences(before, after, at.Child(k))...)
			}
		}
	case len(xs) > 0 && len(xs) == len(ys):
		for i := range xs {
			found = append(found, differences(xs[i], ys[i], at.Item(i))...)
		}
	default:
		found = []Path{at}
	}
	return found
}

// Merge lays b over a as Helm does with two -f files: maps merge, and
// everything else replaces.
func Merge(a, b Values) Values {
	merged := make(Values, len(a)+len(b))
	maps.Copy(merged, a)
	for k, v := range b {
		below, wasMap := merged[k].(Values)
		if above, isMap := v.(Values); isMap && wasMap {
			v = Merge(below, above)
		}
		merged[k] = v
	}
	return merged
}

// SameMap reports whether a and b are one map, not merely equal. Work on a new
// tree can then pass over all that an edit left alone.
func SameMap(a, b Values) bool {
	return reflect.ValueOf(a).UnsafePointer() == reflect.ValueOf(b).UnsafePointer()
}
