package core

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
)

// A cache works each value out once, however many ask at a time. It keeps no
// failure. The zero value is ready to use.
type cache[K comparable, V any] struct{ entries sync.Map }

type cacheEntry[V any] struct {
	done  chan struct{}
	value V
	err   error
	used  atomic.Int64 // when, by cacheClock
}

var cacheClock atomic.Int64

// get returns early if the context ends. The work goes on, for those who still wait.
func (c *cache[K, V]) get(ctx context.Context, key K, load func(context.Context) (V, error)) (value V, err error) {
	known, loaded := c.entries.LoadOrStore(key, &cacheEntry[V]{done: make(chan struct{})})
	entry := known.(*cacheEntry[V])
	entry.used.Store(cacheClock.Add(1))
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

// trim forgets the values that were asked for longest ago, until the rest are within a size. The newest stays.
func (c *cache[K, V]) trim(most int, size func(V) int) {
	keys := map[*cacheEntry[V]]any{}
	used := map[*cacheEntry[V]]int64{}
	for key, known := range c.entries.Range {
		select {
		case <-known.(*cacheEntry[V]).done:
			if entry := known.(*cacheEntry[V]); entry.err == nil {
				keys[entry], used[entry] = key, entry.used.Load()
			}
		default:
		}
	}
	for i, entry := range slices.SortedFunc(maps.Keys(keys), func(a, b *cacheEntry[V]) int { return cmp.Compare(used[b], used[a]) }) {
		if most -= size(entry.value); most < 0 && i > 0 {
			c.entries.CompareAndDelete(keys[entry], entry)
		}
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
