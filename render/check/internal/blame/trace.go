package blame

import (
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/internal/spelling"
)

// mostTracedLines bounds the lines of one field whose origins are asked for.
const mostTracedLines = 200

var dottedWord = spelling.Pattern(`[A-Za-z][\w-]*(\.[A-Za-z][\w-]*)*`)

// tracedKeys returns the keys that the engine ties to the symptom, likeliest
// first, and those that a chart's own error message names.
func (q inquiry) tracedKeys() (keys []model.Path) {
	for _, key := range slices.Concat(q.failureKeys(), q.lineKeys()) {
		if len(key) > 0 && !slices.ContainsFunc(keys, key.Equal) {
			keys = append(keys, key)
		}
	}
	return keys
}

func (q inquiry) failureKeys() []model.Path {
	failure := q.s.Failure
	if failure == nil {
		return nil
	}
	var scope model.Path // a subchart names keys from its own root
	for _, part := range strings.Split(failure.Template, "/charts/")[1:] {
		name, _, _ := strings.Cut(part, "/")
		scope = scope.Child(name)
	}
	keys := slices.Clone(failure.Keys)
	for _, word := range dottedWord().FindAllString(failure.Message, 100) {
		key := scope.Join(model.Keys(strings.Split(strings.TrimPrefix(word, "Values."), ".")...)...)
		if probe.Has(q.s.In.User, key) || q.lab.HasDefault(key) || len(key) > len(scope)+1 && q.lab.HasDefault(key.Parent()) {
			keys = append(keys, key)
		}
	}
	return keys
}

// lineKeys returns the origins of the symptom's lines. Only the checked result is traced.
func (q inquiry) lineKeys() (keys []model.Path) {
	s := q.s
	if s.Manifest == nil || s.In != q.lab.Base {
		return nil
	}
	trace := q.lab.Trace()
	if trace == nil {
		return nil
	}
	add := func(first, last int) {
		for line := max(first, 1); line <= min(last, first+mostTracedLines); line++ {
			keys = append(keys, trace.Origin(render.Line{Manifest: s.Index, Line: line}).Keys...)
		}
	}
	first, last := s.Span()
	add(first, last)
	if s.Failure != nil {
		add(first-1, first+1) // a parser often stops one line off
	}
	for _, field := range s.Related {
		if probe.Has(s.Tree, field) {
			add(s.Lines(field))
		}
	}
	return keys
}
