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

// tracedKeys returns the keys that the engine ties to the problem, likeliest
// first, and those that a chart's own error message names.
func (q query) tracedKeys() (keys []model.Path) {
	for _, key := range slices.Concat(q.failureKeys(), q.lineKeys()) {
		if len(key) > 0 && !slices.ContainsFunc(keys, key.Equal) {
			keys = append(keys, key)
		}
	}
	return keys
}

func (q query) failureKeys() []model.Path {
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
		if probe.Has(q.s.In.User, key) || q.trials.HasDefault(key) || len(key) > len(scope)+1 && q.trials.HasDefault(key.Parent()) {
			keys = append(keys, key)
		}
	}
	return keys
}

// lineKeys returns the origins of the problem's lines. Only the checked result is traced.
func (q query) lineKeys() (keys []model.Path) {
	pr := q.s
	if pr.Manifest == nil || pr.In != q.trials.Base {
		return nil
	}
	trace := q.trials.Trace()
	if trace == nil {
		return nil
	}
	add := func(first, last int) {
		for line := max(first, 1); line <= min(last, first+mostTracedLines); line++ {
			keys = append(keys, trace.Origin(render.Line{Manifest: pr.Index, Line: line}).Keys...)
		}
	}
	first, last := pr.Span()
	add(first, last)
	if pr.Failure != nil {
		add(first-1, first+1) // a parser often stops one line off
	}
	for _, field := range pr.Related {
		if probe.Has(pr.Tree, field) {
			add(pr.Lines(field))
		}
	}
	return keys
}
