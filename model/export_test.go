package model

import "reflect"

// SameTree reports whether two documents have every node at the same offsets.
func SameTree(a, b *Document) bool { return reflect.DeepEqual(a.node(nil), b.node(nil)) }
