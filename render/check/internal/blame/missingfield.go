package blame

import (
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/check/internal/probe"
)

// suppliedKey finds where a value for an absent field can be set. Names only
// suggest the maps to try: those that the trace knows, and that are called like
// a map around the field.
func (x *search) suppliedKey() (Cause, bool) {
	const most = 8
	if x.s.Supply == nil || x.s.In != x.trials.Base {
		return Cause{}, false
	}
	trace := x.trials.Trace()
	if trace == nil {
		return Cause{}, false
	}
	field, tried := x.s.Field, map[string]bool{}
	from := slices.Index(field, model.Key("securityContext"))
	for _, known := range slices.Concat(x.traced, x.originsOf(trace, field[:from+1]), x.guards(trace)) {
		at := slices.IndexFunc(known, func(step model.Step) bool {
			return from >= 0 && strings.HasSuffix(strings.ToLower(step.Key()), strings.ToLower(field[from].Key()))
		})
		if at < 0 || len(tried) == most {
			continue
		}
		key := known[:at+1].Join(field[from+1:]...)
		if tried[key.String()] {
			continue
		}
		tried[key.String()] = true
		if resolution := model.Set(key, x.s.Supply); x.repairs(resolution) && !x.s.In.IsWorseIn(x.after(resolution)) && !x.after(resolution).ShowsAt(x.s) {
			return resolvedBy(resolution), true
		}
	}
	return Cause{}, false
}

// originsOf returns the keys that are written into a field of the problem's object, if it has that field.
func (x *search) originsOf(trace *render.Trace, field model.Path) (keys []model.Path) {
	if !probe.Has(x.s.Tree, field) {
		return nil
	}
	first, last := x.s.Lines(field)
	for line := first; line <= min(last, first+mostTracedLines); line++ {
		keys = append(keys, trace.Origin(render.Line{Manifest: x.s.Index, Line: line}).Keys...)
	}
	return keys
}

// guards returns the keys that templates test, first those that are most like the name of the problem's template.
func (x *search) guards(trace *render.Trace) []model.Path {
	template := strings.ToLower(x.s.Template())
	likeness := func(key model.Path) (n int) {
		for _, step := range key.Parent() {
			if strings.Contains(template, strings.ToLower(step.Key())) {
				n++
			} else {
				n--
			}
		}
		return n
	}
	keys := trace.Conditions()
	slices.SortStableFunc(keys, func(a, b model.Path) int { return likeness(b) - likeness(a) })
	return keys
}
