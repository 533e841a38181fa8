package tracer

import (
	"maps"
	"reflect"
	"slices"

	"helm-tweak/model"
	"helm-tweak/render/internal/provenance"
)

func traceDict(e *evaluator, _ *function, args []value) value {
	m := make(map[string]any, len(args)/2)
	info := e.rec.own(m)
	for i := 0; i < len(args); i += 2 {
		name, ok := args[i].v.(string)
		if !ok {
			name = traceOpaque(e, e.functions["toString"], args[i:i+1]).v.(string)
		}
		entry := value{v: ""}
		if i+1 < len(args) {
			entry = args[i+1]
		}
		m[name] = entry.v
		if entry.tag != nil || args[i].tag != nil || info.entries != nil {
			e.rec.setTag(info, name, provenance.Because(entry.tag, args[i].tag))
		}
	}
	return value{v: m}
}

// named reads the entry that a computed name selects.
func (r *recorder) named(m map[string]any, t provenance.Tag, name value) (value, bool) {
	v, present := r.entry(m, t, name.v.(string))
	if !isCollection(v.v) {
		v.tag = provenance.Because(v.tag, name.tag)
	}
	return v, present
}

func traceGet(e *evaluator, _ *function, args []value) value {
	v, present := e.rec.named(args[0].v.(map[string]any), args[0].tag, args[1])
	if !present {
		v.v = ""
	}
	return v
}

func traceHasKey(e *evaluator, _ *function, args []value) value {
	v, present := e.rec.named(args[0].v.(map[string]any), args[0].tag, args[1])
	return value{v: present, tag: provenance.Ranked(provenance.Name, v.tag)}
}

func traceIndex(e *evaluator, f *function, args []value) value {
	v := args[0]
	for i, step := range args[1:] {
		m, isMap := asMap(v.v)
		items, _ := v.v.([]any)
		_, isName := step.v.(string)
		if at := reflect.ValueOf(step.v); at.CanInt() && at.Int() >= 0 && at.Int() < int64(len(items)) {
			v = value{v: items[at.Int()], tag: provenance.Child(v.tag, model.Index(int(at.Int())))}
		} else if isMap && isName {
			v, _ = e.rec.named(m, v.tag, step)
		} else {
			return traceOpaque(e, f, append([]value{v}, args[i+1:]...))
		}
	}
	if len(args) == 1 {
		return traceOpaque(e, f, args)
	}
	return v
}

func traceDig(e *evaluator, f *function, args []value) value {
	if len(args) < 3 || slices.ContainsFunc(args[:len(args)-2], func(v value) bool { return reflect.TypeOf(v.v) != stringType }) {
		return traceOpaque(e, f, args)
	}
	steps, fallback, v := args[:len(args)-2], args[len(args)-2], args[len(args)-1]
	for i, step := range steps {
		m, ok := v.v.(map[string]any)
		if !ok {
			return traceOpaque(e, f, slices.Concat(steps[i:], []value{fallback, v}))
		}
		v, ok = e.rec.named(m, v.tag, step)
		if !ok {
			for _, rest := range steps[i+1:] {
				v.tag = provenance.Child(v.tag, model.Key(rest.v.(string)))
			}
			return value{v: fallback.v, tag: provenance.Instead(fallback.tag, v.tag)}
		}
	}
	return v
}

func tracePluck(e *evaluator, _ *function, args []value) value {
	var found []value
	for _, arg := range args[1:] {
		v, ok := e.rec.named(arg.v.(map[string]any), arg.tag, args[0])
		if ok {
			found = append(found, v)
		}
	}
	return traceList(e, nil, found)
}

func traceSet(e *evaluator, _ *function, args []value) value {
	m, name := args[0].v.(map[string]any), args[1].v.(string)
	// Whether this changes anything depends on what was there.
	old, existed := e.rec.entry(m, nil, name)
	tag := args[2].tag
	if !isCollection(args[2].v) {
		tag = provenance.Because(tag, args[1].tag)
		if e.guard != nil {
			tag = provenance.Because(tag, e.guard.Condition)
		}
	}
	// A map or list that is already there may not be the same one next time.
	if !existed || isCollection(old.v) || !identical(old.v, args[2].v) {
		m[name] = args[2].v
		e.rec.wrote(write{m, name, old.v, existed})
	}
	e.rec.setTag(e.rec.sharedState.info(m), name, tag)
	return args[0]
}

func traceUnset(e *evaluator, _ *function, args []value) value {
	m, name := args[0].v.(map[string]any), args[1].v.(string)
	old, existed := e.rec.entry(m, nil, name)
	if existed {
		delete(m, name)
		e.rec.wrote(write{m, name, old.v, true})
		if info := e.rec.sharedState.info(m); info.entries == nil {
			info.entries = map[string]provenance.Tag{} // its tag no longer covers it whole
		}
	}
	return args[0]
}

// sortedEntries stands in for Go's random order, to keep the preview still.
func (r *recorder) sortedEntries(of value) (keys []string, entries []value) {
	m := of.v.(map[string]any)
	r.look(m, names)
	keys = slices.Sorted(maps.Keys(m))
	for _, key := range keys {
		v, _ := r.entry(m, of.tag, key)
		entries = append(entries, v)
	}
	return keys, entries
}

func traceKeys(e *evaluator, _ *function, args []value) value {
	all, itemTags := []string{}, []provenance.Tag{}
	for _, arg := range args {
		keys, entries := e.rec.sortedEntries(arg)
		all = append(all, keys...)
		for _, entry := range entries {
			itemTags = append(itemTags, provenance.Ranked(provenance.Name, entry.tag))
		}
	}
	if len(all) > 1 {
		e.unsorted++
	}
	if len(all) == 0 {
		return value{v: all, tag: provenance.Mix(tags(args)...)}
	}
	return value{v: all, tag: provenance.List(itemTags)}
}

func traceValues(e *evaluator, _ *function, args []value) value {
	_, entries := e.rec.sortedEntries(args[0])
	if len(entries) > 1 {
		e.unsorted++
	}
	return traceList(e, nil, entries)
}

func traceSubset(e *evaluator, f *function, args []value) value {
	from := args[0].v.(map[string]any)
	m := apply(e, f, args).(map[string]any)
	if f.name == "omit" {
		e.rec.look(from, names)
	} else {
		for _, name := range args[1:] {
			e.rec.entry(from, nil, name.v.(string))
		}
	}
	info := e.rec.own(m)
	for name := range m {
		v, _ := e.rec.entry(from, args[0].tag, name)
		e.rec.setTag(info, name, v.tag)
	}
	return value{v: m, tag: args[0].tag}
}

func traceDeepCopy(e *evaluator, f *function, args []value) value {
	_, isMap := asMap(args[0].v)
	if _, isList := args[0].v.([]any); !isMap && !isList {
		return traceOpaque(e, f, args)
	}
	e.rec.readAll(args[0].v, 0)
	return value{v: clone(e, args[0].v, 0), tag: args[0].tag}
}

// clone copies maps and lists for this run to own. Everything else is shared,
// since templates cannot change it.
func clone(e *evaluator, v any, level int) any {
	if level > maxNesting {
		f := e.fault(e.calling, "a dict contains itself, so copying it would never end", nil)
		f.Limit = true
		panic(f)
	}
	switch from := v.(type) {
	case []any:
		items := slices.Clone(from)
		for i, item := range items {
			items[i] = clone(e, item, level+1)
		}
		return items
	case map[string]any:
		if from == nil {
			return from
		}
		m := make(map[string]any, len(from))
		for name, inner := range from {
			m[name] = clone(e, inner, level+1)
		}
		info := e.rec.own(m)
		if old := e.rec.sharedState.maps[identity(from)]; old != nil {
			info.entries, info.tainted = maps.Clone(old.entries), old.tainted
		}
		return m
	}
	if m, typed := asMap(v); typed {
		return e.sdk.Typed(clone(e, m, level).(map[string]any))
	}
	return v
}

// A mergeEntry is an entry that a merge may change.
type mergeEntry struct {
	write
	oldTag, newTag provenance.Tag
	incoming       any
}

// traceMerge leaves the merging to Sprig and watches what it does. It writes into
// the destination's inner maps, which may be an earlier source's.
func traceMerge(e *evaluator, f *function, args []value) value {
	for _, arg := range args {
		e.rec.endless = false
		e.rec.readAll(arg.v, 0)
	}
	result := args[0]
	for _, source := range args[1:] {
		into, from := result.v.(map[string]any), source.v.(map[string]any)
		if into == nil && from != nil {
			into = map[string]any{}
			e.rec.own(into)
			result.v = into
		}
		meetings := e.rec.meet(nil, into, result.tag, from, source.tag, 0)
		merged := mergeWatched(e, f, result, source, meetings)
		if _, ok := merged.(map[string]any); !ok {
			return value{v: merged}
		}
		if len(into) == 0 {
			result.tag = provenance.Instead(result.tag, source.tag)
		}
	}
	return result
}

func mergeWatched(e *evaluator, f *function, into, from value, meetings []mergeEntry) any {
	overwrites := f.name == "mergeOverwrite" || f.name == "mustMergeOverwrite"
	// Deferred, since a merge that fails half way has still written.
	defer func() {
		for _, m := range meetings {
			now, exists := m.m[m.key]
			switch {
			case exists != m.existed || !identical(now, m.old):
				e.rec.wrote(m.write)
				if m.existed && !overwrites {
					m.newTag = provenance.Instead(m.newTag, m.oldTag)
				}
			case !overwrites || !identical(now, m.incoming):
				continue
			}
			e.rec.setTag(e.rec.sharedState.info(m.m), m.key, m.newTag)
		}
	}()
	return apply(e, f, []value{into, from})
}

func (r *recorder) meet(meetings []mergeEntry, into map[string]any, intoTag provenance.Tag, from map[string]any, fromTag provenance.Tag, level int) []mergeEntry {
	if level > maxNesting || identity(into) == identity(from) {
		return meetings
	}
	intoInfo, fromInfo := r.sharedState.maps[identity(into)], r.sharedState.maps[identity(from)]
	for name, incoming := range from {
		old, existed := into[name]
		m := mergeEntry{write: write{into, name, old, existed}, newTag: r.entryTag(fromInfo, fromTag, name), incoming: incoming}
		if existed {
			m.oldTag = r.entryTag(intoInfo, intoTag, name)
		}
		meetings = append(meetings, m)
		if a, ok := asMap(old); ok {
			if b, ok := asMap(incoming); ok {
				meetings = r.meet(meetings, a, m.oldTag, b, m.newTag, level+1)
			}
		}
	}
	return meetings
}
