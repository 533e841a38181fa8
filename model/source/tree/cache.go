package tree

import (
	"sync"
)

// A Cache holds values that are computed once. The zero value is empty.
type Cache struct{ values sync.Map }

// Cached returns a cache's value for a key, which the first caller computes. As
// with a context, a key should be of a type that no other package has.
func Cached[K comparable, T any](c *Cache, key K, compute func() T) T {
	get, known := c.values.Load(key)
	if !known {
		get, _ = c.values.LoadOrStore(key, sync.OnceValue(compute))
	}
	return get.(func() T)()
}
