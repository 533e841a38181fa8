package tracer

import (
	"reflect"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render/internal/provenance"
)

// This file is the only way in which templates reach into maps, so that every
// read is recorded and every write can be taken back.

func (e *evaluator) place(m map[string]any, at *location) {
	info := e.world.info(m)
	info.at, info.placed = at, e.run.ID
}

// own marks a map as made by this run.
func (e *evaluator) own(m map[string]any) *mapInfo {
	info := e.world.info(m)
	info.born = e.run.ID
	return info
}

// locate returns where the map stands in the world. A map of the world without
// a location was reached through something that was read whole.
func (e *evaluator) locate(info *mapInfo) *location {
	if info == nil || info.placed != e.run.ID {
		return nil
	}
	return info.at
}

func (e *evaluator) depend(at *location, d depth) {
	if at != nil && at.readBy[d] != e.run.ID {
		at.readBy[d] = e.run.ID
		e.run.reads = append(e.run.reads, read{at: at, depth: d})
	}
}

// look records that the value was examined to a depth short of everything.
func (e *evaluator) look(v any, d depth) {
	if m, ok := asMap(v); ok {
		e.depend(e.locate(e.world.maps[identity(m)]), d)
	}
}

// entry reads one entry of a map whose tag is t.
func (e *evaluator) entry(m map[string]any, t provenance.Tag, name string) (value, bool) {
	v, present := m[name]
	info := e.world.maps[identity(m)]
	result := value{v: v, tag: e.entryTag(info, t, name)}
	at := e.locate(info)
	if at == nil || name == templateKey && at.isContext() {
		return result, present
	}
	at = at.below(name)
	if _, isList := v.([]any); isList {
		e.depend(at, everything)
	} else {
		e.depend(at, surface)
	}
	if inner, ok := asMap(v); ok {
		e.place(inner, at)
	} else if !present && at.key != nil {
		result.tag = at.key // wherever this map came from, that is the key to set
	}
	return result, present
}

func (e *evaluator) entryTag(info *mapInfo, t provenance.Tag, name string) provenance.Tag {
	if info != nil {
		if own, ok := info.entries[name]; ok {
			e.run.generates = e.run.generates || info.tainted
			return own
		}
	}
	return provenance.Child(t, model.Key(name))
}

func (e *evaluator) setTag(info *mapInfo, name string, t provenance.Tag) {
	if info.entries == nil {
		info.entries = map[string]provenance.Tag{}
	}
	info.entries[name] = t
	info.tainted = info.tainted || e.run.generates
}

// wrote records a change that has been made to an entry.
func (e *evaluator) wrote(w write) {
	if info := e.world.info(w.m); info.born != e.run.ID {
		e.world.dirty = e.world.dirty || !info.dot || w.key == "Values"
		e.world.undo = append(e.world.undo, w)
		e.world.epoch++
	}
}

// identical reports whether replacing a by b changes nothing at all.
func identical(a, b any) bool {
	switch a := a.(type) {
	case nil, string, bool, float64, int64, int:
		return a == b
	case []any:
		b, ok := b.([]any)
		return ok && len(a) == len(b) && (a == nil) == (b == nil) && (len(a) == 0 || &a[0] == &b[0])
	}
	if reflect.TypeOf(a) != reflect.TypeOf(b) {
		return false
	}
	if x, y := reflect.ValueOf(a), reflect.ValueOf(b); x.Kind() == reflect.Map {
		return x.UnsafePointer() == y.UnsafePointer()
	}
	return reflect.DeepEqual(a, b)
}

// consume records that all of a value was read, and returns a tag for it as it
// is now, which later writes to its maps do not alter.
func (e *evaluator) consume(v value) provenance.Tag {
	switch v.v.(type) {
	case nil, string, bool, float64, int64, int:
		return v.tag
	}
	e.endless = false
	e.readAll(v.v, 0)
	if e.endless || !e.retagged(v.v, 0) {
		return v.tag
	}
	return e.freeze(v.v, v.tag)
}

func (e *evaluator) readAll(v any, level int) {
	if e.endless = e.endless || level > maxNesting; e.endless {
		return
	}
	if items, ok := v.([]any); ok {
		for _, item := range items {
			e.readAll(item, level+1)
		}
	} else if m, ok := asMap(v); ok {
		if at := e.locate(e.world.maps[identity(m)]); at != nil {
			e.depend(at, everything)
			return
		}
		for _, inner := range m {
			e.readAll(inner, level+1)
		}
	}
}

// retagged reports whether any map within the value has entries with tags of
// their own. It reports false for a value that contains itself.
func (e *evaluator) retagged(v any, level int) bool {
	if e.endless = e.endless || level > maxNesting; e.endless {
		return false
	}
	found := false
	if items, ok := v.([]any); ok {
		for _, item := range items {
			found = e.retagged(item, level+1) || found
		}
	} else if m, ok := asMap(v); ok {
		info := e.world.maps[identity(m)]
		found = info != nil && info.entries != nil
		for _, inner := range m {
			found = e.retagged(inner, level+1) || found
		}
	}
	return found && !e.endless
}

func (e *evaluator) freeze(v any, t provenance.Tag) provenance.Tag {
	if items, ok := v.([]any); ok && e.retagged(v, 0) {
		tags := make([]provenance.Tag, len(items))
		for i, item := range items {
			tags[i] = e.freeze(item, provenance.Child(t, model.Index(i)))
		}
		return provenance.List(tags)
	}
	m, ok := asMap(v)
	if !ok || !e.retagged(v, 0) {
		return t
	}
	info := e.world.maps[identity(m)]
	fields := make([]provenance.Field, 0, len(m))
	for name, inner := range m {
		fields = append(fields, provenance.Field{Name: name, Tag: e.freeze(inner, e.entryTag(info, t, name))})
	}
	slices.SortFunc(fields, func(a, b provenance.Field) int { return strings.Compare(a.Name, b.Name) })
	return provenance.Object(t, fields)
}
