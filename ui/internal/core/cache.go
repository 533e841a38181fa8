package core

import (
	"context"
	"fmt"
	"sync"
)

// A cache works each value out once, however many ask at a time. It keeps no
// failure. The zero value is ready to use.
type cache[K comparable, V any] struct{ entries sync.Map }

type cacheEntry[V any] struct {
	done  chan struct{}
	value V
	err   error
}

// get returns early if the context ends. The work goes on, for those who still wait.
func (c *cache[K, V]) get(ctx context.Context, key K, load func(context.Context) (V, error)) (value V, err error) {
	known, loaded := c.entries.LoadOrStore(key, &cacheEntry[V]{done: make(chan struct{})})
	entry := known.(*cacheEntry[V])
	if !loaded {
		go func() {
			defer close(entry.done)
			defer func() {
				if r := recover(); r != nil {
					entry.err = fmt.Errorf("internal error: %v", r)
				}
				if entry.err != nil {
					c.entries.CompareAndDelete(key, entry)
				}
			}()
			entry.value, entry.err = load(context.WithoutCancel(ctx))
		}()
	}
	select {
	case <-entry.done:
		return entry.value, entry.err
	case <-ctx.Done():
		return value, ctx.Err()
	}
}

// tryOnce is get for work that a request does not repeat once it has failed.
func (c *cache[K, V]) tryOnce(ctx context.Context, q *request, key K, load func(context.Context) (V, error)) (value V, err error) {
	if failure, failed := q.failures.Load(key); failed {
		return value, failure.(error)
	}
	value, err = c.get(ctx, key, load)
	if err != nil && ctx.Err() == nil {
		q.failures.Store(key, err)
	}
	return value, err
}

// unlessCancelled runs work that cannot be interrupted, and returns early if the context ends.
func unlessCancelled[V any](ctx context.Context, work func() (V, error)) (V, error) {
	return new(cache[int, V]).get(ctx, 0, func(context.Context) (V, error) { return work() })
}
