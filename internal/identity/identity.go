// Package identity tells the maps that two trees of values share, which lets
// work on a new tree pass over all that an edit left alone.
package identity

import "reflect"

// Same reports whether a and b are one map, not merely equal.
func Same(a, b map[string]any) bool {
	return reflect.ValueOf(a).UnsafePointer() == reflect.ValueOf(b).UnsafePointer()
}
