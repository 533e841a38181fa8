package render

import (
	"slices"
	"sync"
	"weak"

	"helm-tweak/model"
	"helm-tweak/render/internal/usage"
)

// Reach is what a chart can read with any values. It is safe for concurrent use.
type Reach struct {
	analysis *usage.Analysis
	scripts  []string
}

// Reach analyses the templates without running them. The user's values are
// searched for text that tpl may run, and the analysis is repeated only when
// that text changes.
func (c *Chart) Reach(user model.Values) *Reach {
	scripts := usage.Scripts(c.defaultScripts(), user)
	c.reachMu.Lock()
	defer c.reachMu.Unlock()
	i := slices.IndexFunc(c.reaches, func(r *Reach) bool { return slices.Equal(r.scripts, scripts) })
	if i >= 0 {
		return c.reaches[i]
	}
	const kept = 4
	r := &Reach{c.templates().Analyse(scripts), scripts}
	c.reaches = slices.Insert(c.reaches[:min(len(c.reaches), kept-1)], 0, r)
	return r
}

// CanRead reports whether any values could make the chart read the path or
// something below it. False is certain; true may be a guess.
func (r *Reach) CanRead(p model.Path) bool { return r.analysis.CanRead(p) }

// Mentioned returns the paths that templates name, sorted.
func (r *Reach) Mentioned() []model.Path {
	paths := r.analysis.Mentioned()
	slices.SortFunc(paths, comparePaths)
	return slices.CompactFunc(paths, model.Path.Equal)
}

// A ReadNode is what templates do with one key.
type ReadNode = usage.Node

// Root returns the node of all the values, from which those of keys are reached.
func (r *Reach) Root() ReadNode { return r.analysis.Root() }

// untilCollected is sync.OnceValue for what is large and seldom needed: the
// garbage collector may take it, and it is then made again.
func untilCollected[T any](build func() *T) func() *T {
	var mu sync.Mutex
	var last weak.Pointer[T]
	return func() *T {
		mu.Lock()
		defer mu.Unlock()
		value := last.Value()
		if value == nil {
			value = build()
			last = weak.Make(value)
		}
		return value
	}
}
