package blame

import (
	"fmt"
	"sort"
	"strconv"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/trial"
)

// followsValues reports whether rendering with other values can tell the cause of a failure.
func followsValues(f *render.Failure) bool {
	return f.Kind == render.FailureTemplate || f.Kind == render.FailureYAML || f.Kind == render.FailureMerge
}

// hugeCount finds the number behind a render that was stopped at a limit, as
// replicas that a template loops over. A wrong guess waits for the limit again,
// so only the largest number that replaces a small default is tried.
func (m *Cache) hugeCount(q query) (c Cause) {
	const small = 10000
	largest := float64(small)
	for key, value := range model.Walk(q.s.In.User) {
		count, err := strconv.ParseFloat(probe.ScalarText(value), 64)
		fallback, _ := q.trials.Default(key).(float64)
		if err == nil && count > largest && fallback < small {
			largest, c = count, q.withValue(resolvedBy(model.Delete(key)))
		}
	}
	if c.Resolution == nil {
		return Cause{}
	}
	confirmed := m.verdicts.Once(q.trials, fmt.Sprint("count ", c.Key, c.Value), func() bool { return q.resolves(*c.Resolution) })
	if !confirmed {
		return Cause{}
	}
	return c
}

// wrongTypeAbove moves the blame up to a map or list that stands where the chart's
// default is of another type: any of its entries would break the template.
func (q query) wrongTypeAbove(c Cause) Cause {
	for i := 1; i < len(c.Key); i++ {
		key := c.Key[:i:i]
		value := probe.ValueAt(q.s.In.User, key)
		if value != nil && !probe.SameType(value, q.trials.Default(key)) && q.resolves(model.Delete(key)) {
			return resolvedBy(model.Delete(key))
		}
	}
	return c
}

// wholeArgument moves the blame from an entry up to the map or list that a function refused.
// Text in its place may only lead on to the failure of another key.
func (q query) wholeArgument(c Cause) Cause {
	refused := q.s.RefusedArgument()
	if refused != model.TypeMap && refused != model.TypeList {
		return c
	}
	for key := c.Key; len(key) > 0; key = key.Parent() {
		if resolution := model.Set(key, trial.Word); model.TypeOf(probe.ValueAt(q.s.In.User, key)) == refused && q.outcome(resolution) != probe.Persists {
			if key.Equal(c.Key) {
				return c
			}
			return resolvedBy(resolution)
		}
	}
	return c
}

// failingText moves the blame from a map or list that the chart runs through
// tpl as a whole down to the one string in it that fails.
func (q query) failingText(c Cause) Cause {
	if len(c.Key) == 0 || q.s.Failure.Kind != render.FailureTemplate {
		return c
	}
	var plain []model.Edit
	for inner, value := range model.Walk(probe.ValueAt(q.s.In.User, c.Key)) {
		if text, _ := value.(string); strings.Contains(text, "{{") {
			plain = append(plain, model.Set(c.Key.Join(inner...), trial.Word))
		}
	}
	if plain == nil || q.outcome(plain...) == probe.Persists {
		return c
	}
	// With the strings after it made plain, the first that fails still does.
	first := sort.Search(len(plain)-1, func(i int) bool { return q.outcome(plain[i+1:]...) == probe.Persists })
	return resolvedBy(plain[first])
}
