package shape

import (
	"slices"

	"helm-tweak/model"
	"helm-tweak/render/internal/kube"
)

// A Landing is a place in the output that a key can change.
type Landing struct {
	Template, Kind string
	// Field is empty where the key only switches the object on or off.
	Field model.Path
	// Whole says that the value arrives as it is written, so that it has the
	// field's type.
	Whole bool
	// Conditions are the values that were tested on the way there.
	Conditions []Setting
	// Given are the values that were changed or made up to get there.
	Given []Setting
	// Text is the line where the key landed, after the name of its list item.
	// It may hold a secret. A marker stands in it as Marker.
	Text string

	apiVersion string
	fieldType  kube.Type
}

// Marker stands for the value in a landing's text.
const Marker = "\x00"

// A Setting is a value at a key.
type Setting struct {
	Key   model.Path
	Value any
}

// IsSwitch reports whether the setting is one to offer: a boolean or a choice,
// and not a text that a probe made up.
func (s Setting) IsSwitch() bool { return s.Value != anyName && s.Value != "" && s.Value != nil }

// Covers reports whether a key that lands here can change a field.
func (l Landing) Covers(field model.Path) bool {
	n := min(len(field), len(l.Field))
	same := slices.EqualFunc(field[:n], l.Field[:n], func(a, b model.Step) bool { return general(a) == general(b) })
	return same && len(l.Field) > 0
}

// unmet returns the switches and choices that must change in the effective
// values for the key to land here.
func (l Landing) unmet(effective model.Values) []Setting {
	return slices.DeleteFunc(slices.Clone(l.Conditions), func(c Setting) bool {
		now, _ := model.Lookup(effective, c.Key)
		return model.Equal(now, c.Value) || isBlank(c.Value) && isBlank(now) || !model.IsLeaf(c.Value)
	})
}

func (l Landing) below(step model.Step) Landing {
	l.Field, l.fieldType = l.Field.Join(step), l.fieldType.Below(step)
	return l
}

// isBlank reports whether a template takes a value for false.
func isBlank(v any) bool {
	return model.IsLeaf(v) && (v == nil || v == "" || v == false || v == 0.0 || v == int64(0) || !isScalar(v))
}

func isScalar(v any) bool {
	return model.TypeOf(v) != model.TypeMap && model.TypeOf(v) != model.TypeList
}

// anyName stands for a name or text that the user would choose.
const anyName = "example"

// A landingTree holds what probes have found, by key. The items of a list share one node.
type landingTree struct {
	children map[model.Step]*landingTree
	landings []Landing
	probed   bool
	adopted  bool // the landings are those with the chart's defaults
}

func general(step model.Step) model.Step {
	if step.IsIndex() {
		return model.Index(0)
	}
	return step
}

// below returns the node for a step, or nil.
func (t *landingTree) below(step model.Step) *landingTree {
	if t == nil {
		return nil
	}
	return t.children[general(step)]
}

// at returns the node of a key, making it if need be.
func (t *landingTree) at(key model.Path) *landingTree {
	for _, step := range key {
		if t.children == nil {
			t.children = map[model.Step]*landingTree{}
		}
		if t.children[general(step)] == nil {
			t.children[general(step)] = &landingTree{}
		}
		t = t.children[general(step)]
	}
	return t
}

func (t *landingTree) walk(key model.Path, visit func(model.Path, *landingTree)) {
	visit(key, t)
	for step, child := range t.children {
		child.walk(key.Join(step), visit)
	}
}

func (ix *KeyIndex) record(key model.Path, landings []Landing) {
	ix.mu.Lock()
	defer ix.mu.Unlock()
	t := ix.sites.at(key)
	if t.probed = true; len(landings) > 0 {
		t.landings, t.adopted = landings, false
	}
}

// adopt records where a key lands with the defaults, unless it is known to land with the user's values.
func (ix *KeyIndex) adopt(key model.Path, landings []Landing) {
	ix.mu.Lock()
	defer ix.mu.Unlock()
	t := ix.sites.at(key)
	if t.probed = true; len(landings) > 0 && (len(t.landings) == 0 || t.adopted) {
		t.landings, t.adopted = landings, true
	}
}

// A Reacher is a key and one place where it lands.
type Reacher struct {
	Key model.Path
	Landing
}

// Reachers lists the keys that are known to land somewhere, each with every
// place, in no order. Complete is false until a survey has covered every key.
func (ix *KeyIndex) Reachers() (all []Reacher, complete bool) {
	ix.mu.RLock()
	defer ix.mu.RUnlock()
	ix.sites.walk(nil, func(key model.Path, t *landingTree) {
		for _, l := range t.landings {
			all = append(all, Reacher{key, l})
		}
	})
	return all, ix.surveyed
}
