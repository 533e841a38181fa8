package tree

import (
	"bytes"
	"iter"
	"maps"
	"slices"
	"sync"
	"time"
)

// A Memo remembers results for as long as the files that they were made from
// stay the same. An edit then pays only for what reads the changed file.
type Memo[T any] struct {
	// MayPass, if set, tells the failures that need not happen again with the same
	// files. Such a one is kept only for those who ask right after it.
	MayPass func(T) bool

	mu       sync.Mutex
	versions map[string][]*version[T] // the last used first
}

// keptVersions covers the saved files, the edited ones and a trial or two.
const keptVersions = 4

const failuresKeptFor = 5 * time.Second

type version[T any] struct {
	mu      sync.Mutex
	inputs  map[string]input
	done    bool
	result  T
	expires time.Time // zero for never
}

type input struct {
	data []byte
	read bool
}

func (v *version[T]) holds(read ReadFunc) bool {
	for name, was := range v.inputs {
		if data, err := read(name); was.read != (err == nil) || !bytes.Equal(data, was.data) {
			return false
		}
	}
	return true
}

// Get returns what compute makes of the files. compute may ask the memo for other keys.
func (m *Memo[T]) Get(key string, read ReadFunc, compute func(ReadFunc) T) T {
	m.mu.Lock()
	known := slices.Clone(m.versions[key])
	m.mu.Unlock()
	known = slices.DeleteFunc(known, func(v *version[T]) bool { return !v.expires.IsZero() && time.Now().After(v.expires) })
	var v *version[T]
	if i := slices.IndexFunc(known, func(v *version[T]) bool { return v.holds(read) }); i >= 0 {
		v = known[i]
	} else {
		v = newVersion(read, compute)
		if m.MayPass != nil && m.MayPass(v.result) {
			v.expires = time.Now().Add(failuresKeptFor)
		}
	}
	kept := []*version[T]{v}
	for _, other := range known {
		if other != v && len(kept) < keptVersions {
			kept = append(kept, other)
		}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.versions == nil {
		m.versions = map[string][]*version[T]{}
	}
	m.versions[key] = kept
	return v.result
}

// Recent yields the results that are remembered for a key, the last used first. With
// each comes what those of its files held that differ now. It leaves out one whose
// files have come or gone.
func (m *Memo[T]) Recent(key string, read ReadFunc) iter.Seq2[T, map[string][]byte] {
	m.mu.Lock()
	known := m.versions[key]
	m.mu.Unlock()
	return func(yield func(T, map[string][]byte) bool) {
		for _, v := range known {
			if was, ok := v.differing(read); ok && v.expires.IsZero() && !yield(v.result, was) {
				return
			}
		}
	}
}

func (v *version[T]) differing(read ReadFunc) (map[string][]byte, bool) {
	differing := map[string][]byte{}
	for name, was := range v.inputs {
		data, err := read(name)
		if was.read != (err == nil) {
			return nil, false
		} else if !bytes.Equal(data, was.data) {
			differing[name] = was.data
		}
	}
	return differing, true
}

func newVersion[T any](read ReadFunc, compute func(ReadFunc) T) *version[T] {
	v := &version[T]{inputs: map[string]input{}}
	v.result = compute(func(name string) ([]byte, error) {
		data, err := read(name)
		v.mu.Lock()
		defer v.mu.Unlock()
		if !v.done { // a result may keep this function
			v.inputs[name] = input{data, err == nil}
		}
		return data, err
	})
	v.mu.Lock()
	defer v.mu.Unlock()
	v.done = true
	return v
}

// FilesAskedBy returns the files that some work reads, or tries to.
func FilesAskedBy(read ReadFunc, work func(ReadFunc)) []string {
	var mu sync.Mutex
	asked := map[string]bool{}
	work(func(name string) ([]byte, error) {
		mu.Lock()
		asked[name] = true
		mu.Unlock()
		return read(name)
	})
	mu.Lock() // what the work returned may keep the function
	defer mu.Unlock()
	return slices.Sorted(maps.Keys(asked))
}
