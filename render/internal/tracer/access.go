package tracer

import (
	"reflect"
	"slices"
	"strings"
	"text/template"

	"helm-tweak/model"
	"helm-tweak/render/internal/provenance"
)

// A recorder is the only way in which a run reaches into maps, so that every
// read is recorded and every write can be taken back.
type recorder struct {
	sharedState *sharedState
	run         *Run
	endless     bool // the value last consumed contains itself
}

func (r *recorder) place(m map[string]any, at *location) {
	info := r.sharedState.info(m)
	info.at, info.placed = at, r.run.ID
}

// own marks a map as made by this run.
func (r *recorder) own(m map[string]any) *mapInfo {
	info := r.sharedState.info(m)
	info.born = r.run.ID
	return info
}

// locate returns where the map stands in the shared state. A map of the shared state without
// a location was reached through something that was read whole.
func (r *recorder) locate(info *mapInfo) *location {
	if info == nil || info.placed != r.run.ID {
		return nil
	}
	return info.at
}

func (r *recorder) depend(at *location, d depth) {
	if at != nil && at.readBy[d] != r.run.ID {
		at.readBy[d] = r.run.ID
		r.run.reads = append(r.run.reads, read{at: at, depth: d})
	}
}

// look records that the value was examined to a depth short of everything.
func (r *recorder) look(v any, d depth) {
	if m, ok := asMap(v); ok {
		r.depend(r.locate(r.sharedState.maps[identity(m)]), d)
	}
}

// entry reads one entry of a map whose tag is t.
func (r *recorder) entry(m map[string]any, t provenance.Tag, name string) (value, bool) {
	v, present := m[name]
	info := r.sharedState.maps[identity(m)]
	result := value{v: v, tag: r.entryTag(info, t, name)}
	at := r.locate(info)
	if at == nil || name == templateKey && at.isContext() {
		return result, present
	}
	at = at.below(name)
	if _, isList := v.([]any); isList {
		r.depend(at, everything)
	} else {
		r.depend(at, surface)
	}
	if inner, ok := asMap(v); ok {
		r.place(inner, at)
	} else if !present && at.key != nil {
		result.tag = at.key // wherever this map came from, that is the key to set
	}
	return result, present
}

func (r *recorder) entryTag(info *mapInfo, t provenance.Tag, name string) provenance.Tag {
	if info != nil {
		if own, ok := info.entries[name]; ok {
			r.run.generates = r.run.generates || info.tainted
			return own
		}
	}
	return provenance.Child(t, model.Key(name))
}

func (r *recorder) setTag(info *mapInfo, name string, t provenance.Tag) {
	if info.entries == nil {
		info.entries = map[string]provenance.Tag{}
	}
	info.entries[name] = t
	info.tainted = info.tainted || r.run.generates
}

// wrote records a change that has been made to an entry.
func (r *recorder) wrote(w write) {
	if info := r.sharedState.info(w.m); info.born != r.run.ID {
		r.sharedState.dirty = r.sharedState.dirty || !info.dot || w.key == "Values"
		r.sharedState.undo = append(r.sharedState.undo, w)
		r.sharedState.epoch++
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
func (r *recorder) consume(v value) provenance.Tag {
	switch v.v.(type) {
	case nil, string, bool, float64, int64, int:
		return v.tag
	}
	r.endless = false
	r.readAll(v.v, 0)
	if r.endless || !r.retagged(v.v, 0) {
		return v.tag
	}
	return r.freeze(v.v, v.tag)
}

func (r *recorder) readAll(v any, level int) {
	r.endless = r.endless || level > maxNesting
	if r.endless {
		return
	}
	if items, ok := v.([]any); ok {
		for _, item := range items {
			r.readAll(item, level+1)
		}
	} else if m, ok := asMap(v); ok {
		if at := r.locate(r.sharedState.maps[identity(m)]); at != nil {
			r.depend(at, everything)
			return
		}
		for _, inner := range m {
			r.readAll(inner, level+1)
		}
	}
}

// retagged reports whether any map within the value has entries with tags of
// their own. It reports false for a value that contains itself.
func (r *recorder) retagged(v any, level int) bool {
	r.endless = r.endless || level > maxNesting
	if r.endless {
		return false
	}
	found := false
	if items, ok := v.([]any); ok {
		for _, item := range items {
			found = r.retagged(item, level+1) || found
		}
	} else if m, ok := asMap(v); ok {
		info := r.sharedState.maps[identity(m)]
		found = info != nil && info.entries != nil
		for _, inner := range m {
			found = r.retagged(inner, level+1) || found
		}
	}
	return found && !r.endless
}

func (r *recorder) freeze(v any, t provenance.Tag) provenance.Tag {
	if items, ok := v.([]any); ok && r.retagged(v, 0) {
		tags := make([]provenance.Tag, len(items))
		for i, item := range items {
			tags[i] = r.freeze(item, provenance.Child(t, model.Index(i)))
		}
		return provenance.List(tags)
	}
	m, ok := asMap(v)
	if !ok || !r.retagged(v, 0) {
		return t
	}
	info := r.sharedState.maps[identity(m)]
	fields := make([]provenance.Field, 0, len(m))
	for name, inner := range m {
		fields = append(fields, provenance.Field{Name: name, Tag: r.freeze(inner, r.entryTag(info, t, name))})
	}
	slices.SortFunc(fields, func(a, b provenance.Field) int { return strings.Compare(a.Name, b.Name) })
	return provenance.Object(t, fields)
}

func (r *recorder) consumeAll(args []value) {
	for i, arg := range args {
		args[i].tag = r.consume(arg)
	}
}

// truth tests a value as a condition does.
func (r *recorder) truth(v value) bool {
	if key := provenance.KeyOf(v.tag); key != nil {
		if r.run.Tested == nil {
			r.run.Tested = map[*provenance.Key]bool{}
		}
		r.run.Tested[key] = true
	}
	switch x := v.v.(type) {
	case bool:
		return x
	case string:
		return x != ""
	}
	r.look(v.v, emptiness)
	truth, _ := template.IsTrue(v.v)
	return truth
}
