package tracer

import (
	"maps"
	"reflect"
	"strings"
	"unsafe"

	"helm-tweak/model"
	"helm-tweak/model/helm"
	"helm-tweak/render/internal/provenance"
)

// templateKey is the one entry of a chart's dot that Helm changes for each
// file. It follows from the file's name, so reading it is no dependency.
const templateKey = "Template"

// sharedState is everything that one file can leave for the next: the charts'
// dots and all that they hold.
type sharedState struct {
	sdk   helm.SDK
	top   *scope
	epoch uint64 // changes whenever anything in the shared state may have
	undo  []write
	dirty bool                        // this render has written to something other than a chart's dot
	maps  map[unsafe.Pointer]*mapInfo // for this render
}

type write struct {
	m       map[string]any
	key     string
	old     any
	existed bool
}

// mapInfo is what is known about one map. Go's maps can be changed in place and
// shared, so this goes by identity rather than travelling with a value.
type mapInfo struct {
	at      *location // where the run called placed found it in the shared state
	placed  uint64
	born    uint64                    // the run that made it, whose own business it is
	entries map[string]provenance.Tag // those that do not follow from the map's tag
	dot     bool                      // it is a chart's dot
	tainted bool                      // an entry may be generated
}

func identity(m map[string]any) unsafe.Pointer { return reflect.ValueOf(m).UnsafePointer() }

func (w *sharedState) info(m map[string]any) *mapInfo {
	info := w.maps[identity(m)]
	if info == nil {
		info = new(mapInfo)
		if m != nil {
			w.maps[identity(m)] = info
		}
	}
	return info
}

func asMap(v any) (map[string]any, bool) { return helm.AsMap(v) }

func (w *sharedState) begin(in Input) {
	w.epoch++
	w.maps = map[unsafe.Pointer]*mapInfo{}
	w.fill(w.top, in.Values, maps.Clone(in.Release), in.Capabilities)
}

func (w *sharedState) fill(s *scope, values, release map[string]any, capabilities any) {
	s.context["Values"], s.context["Release"], s.context["Capabilities"] = w.sdk.Typed(values), release, capabilities
	delete(s.context, templateKey)
	*w.info(s.context) = mapInfo{entries: map[string]provenance.Tag{"Values": s.key}, dot: true}
	for _, child := range s.children {
		// Helm takes a dot in a subchart's name for a step of a path.
		found, _ := model.Lookup(values, model.Keys(strings.Split(child.name, ".")...))
		inner, isMap := asMap(found)
		if !isMap {
			inner = map[string]any{}
		}
		w.fill(child, inner, release, capabilities)
	}
}

// restore takes back the templates' writes, since the values belong to the caller.
func (w *sharedState) restore() {
	for i := len(w.undo) - 1; i >= 0; i-- {
		if u := w.undo[i]; u.existed {
			u.m[u.key] = u.old
		} else {
			delete(u.m, u.key)
		}
	}
	w.undo, w.maps, w.dirty = nil, nil, false
}

// A depth is how much of a value a template looked at.
type depth uint8

const (
	surface    depth = iota // a scalar or list, or the mere fact of a map
	emptiness               // whether a map has entries
	names                   // a map's keys
	everything              // all that a map holds
	depths
)

// A location is a way into the shared state from a chart's dot. Dependencies are on
// locations rather than on keys of the values, which is what keeps them right
// when one template rewrites .Values for the others.
type location struct {
	parent   *location
	name     string
	children map[string]*location
	context  map[string]any  // for the dot itself
	key      *provenance.Key // if it is within .Values
	holds    *provenance.Key // if .Values is within it

	readBy [depths]uint64

	epoch   uint64
	since   uint64 // the epoch from which it is known to hold this very value
	value   any
	present bool
	clean   bool // the value was the caller's, which never changes
	known   [depths]bool
	hashes  [depths]uint64
}

func (l *location) below(name string) *location {
	c := l.children[name]
	if c != nil {
		return c
	}
	c = &location{parent: l, name: name}
	switch {
	case l.key != nil:
		c.key = l.key.Below(model.Key(name))
	case l.holds == nil:
	case l.name == "Subcharts":
		c.holds = l.holds.Below(model.Key(name))
	case name == "Subcharts":
		c.holds = l.holds
	case name == "Values":
		c.key = l.holds
	}
	if l.children == nil {
		l.children = map[string]*location{}
	}
	l.children[name] = c
	return c
}

func (l *location) within(outer *location) bool {
	return l == outer || l != nil && l.parent.within(outer)
}

func (l *location) isContext() bool { return l.holds != nil && l.name != "Subcharts" }

func (w *sharedState) resolve(l *location) {
	if l.epoch == w.epoch {
		return
	}
	l.epoch = w.epoch
	value, present := any(l.context), true
	if l.parent != nil {
		w.resolve(l.parent)
		m, _ := asMap(l.parent.value)
		value, present = m[l.name]
	}
	// Successive values share what did not change, so its sums still hold.
	clean := l.key != nil && !w.dirty
	if !clean || !l.clean || present != l.present || !identical(value, l.value) {
		l.known, l.since = [depths]bool{}, w.epoch
	}
	l.value, l.present, l.clean = value, present, clean
}

// fingerprint sums up what a template would see at a location now. Zero means
// that it cannot be told.
func (w *sharedState) fingerprint(l *location, d depth) uint64 {
	w.resolve(l)
	if !l.known[d] {
		l.known[d], l.hashes[d] = true, 1
		if l.present {
			l.hashes[d] = fingerprint(l.value, d, l.holds != nil)
		}
	}
	return l.hashes[d]
}

type read struct {
	at    *location
	depth depth
	hash  uint64
}

// recordReads notes what a run that changed nothing saw. Values is its chart's .Values.
func (w *sharedState) recordReads(r *Run, values *location) (ok bool) {
	r.values = values
	for i, read := range r.reads {
		r.reads[i].hash = w.fingerprint(read.at, read.depth)
		if r.reads[i].hash == 0 {
			return false
		}
		if !read.at.within(values) {
			r.beside = append(r.beside, r.reads[i])
		}
	}
	return true
}

// unchanged reports whether a run would see the same now. An edit leaves most
// charts of an umbrella their very map of values, and nothing in that needs a look.
func (w *sharedState) unchanged(r *Run) bool {
	reads := r.reads
	if w.resolve(r.values); r.values.clean && r.values.since <= r.confirmed {
		reads = r.beside
	}
	for _, read := range reads {
		if w.fingerprint(read.at, read.depth) != read.hash {
			return false
		}
	}
	r.confirmed = w.epoch
	return true
}
