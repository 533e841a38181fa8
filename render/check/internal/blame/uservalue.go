package blame

import (
	"fmt"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/internal/kube"
)

// changed reports whether the user gives a key another value than the chart does.
func (q query) changed(key model.Path) bool {
	value, set := model.Lookup(q.s.In.User, key)
	layer, _ := q.trials.Setter(key)
	return set && !model.Equal(value, q.trials.Default(key)) || layer.IsDefaults()
}

// spells reports whether the user's own text at a key is all that a dangling
// field holds. A selector does not count, as it may be for pods outside the release.
func (q query) spells(key model.Path) bool {
	text, isText := probe.ValueAt(q.s.In.User, key).(string)
	return isText && q.s.Fault == kube.Dangling && !model.HoldsLabels(q.s.Field.Parent()) && q.s.Value == text && q.changed(key)
}

// fedByUser reports whether a changed value may be written into the problem's
// lines. Without a trace, any may.
func (q query) fedByUser() bool {
	keys := q.tracedKeys()
	return keys == nil && q.s.In != q.trials.Base || slices.ContainsFunc(keys, q.changed)
}

// own keeps a cause only if it is a changed value in the problem's own lines,
// and widens it to the whole entry that the problem is about.
func (q query) own(c Cause) Cause {
	keys := q.tracedKeys()
	if c.Indirect || !q.changed(c.Key) || keys != nil && !slices.ContainsFunc(keys, c.Key.Overlaps) {
		return Cause{}
	}
	if q.s.Entry == "" {
		return c
	}
	for key := c.Key; len(key) > 0; key = key.Parent() {
		if key.Last().Key() == q.s.Entry || key.Last().IsIndex() && probe.ValueAt(q.s.In.User, key.Child("name")) == q.s.Entry {
			return Cause{Key: key}
		}
	}
	// The chart spells the entry's name, and the key gives its value, unless it only guards it.
	if text := probe.ScalarText(probe.ValueAt(q.s.In.User, c.Key)); text == "" || !strings.Contains(fmt.Sprint(q.s.Value), text) {
		return Cause{}
	}
	return c
}
