package files

import (
	"maps"
	"slices"

	"helm-tweak/model"
)

// A merge makes the edits that led from base to mine on theirs. Where both sides
// changed a value, mine stays and the key is contested.
type merge struct {
	base, mine, theirs *model.Document

	result    *model.Document
	contested []model.Path
	err       error
}

// A place is one value in each version. The paths differ once items have shifted.
// An item is merged before its list changes length, so theirs holds for the result too.
type place struct{ base, mine, theirs model.Path }

func (p place) child(key string) place {
	return place{p.base.Child(key), p.mine.Child(key), p.theirs.Child(key)}
}

// A version is a value that may be absent.
type version struct {
	value any
	set   bool
}

func versionAt(doc *model.Document, p model.Path) version {
	value, set := model.Lookup(doc.Values(), p)
	return version{value, set}
}

func (v version) equal(other version) bool {
	return v.set == other.set && model.Equal(v.value, other.value)
}

func (v version) is(t model.Type) bool { return v.set && model.TypeOf(v.value) == t }

// within reports whether a value is of a type, or is as good as an empty one.
func (v version) within(t model.Type) bool { return v.value == nil || v.is(t) }

func (m *merge) apply(edit model.Edit) {
	if m.err == nil {
		if next, err := m.result.Apply(edit); err != nil {
			m.err = err
		} else {
			m.result = next
		}
	}
}

func (m *merge) value(at place) {
	base, mine, theirs := versionAt(m.base, at.base), versionAt(m.mine, at.mine), versionAt(m.theirs, at.theirs)
	if base.equal(mine) || versionAt(m.result, at.theirs).equal(mine) { // an alias has followed its anchor
		return
	}
	both := !base.equal(theirs)
	inside := func(t model.Type) bool {
		return theirs.is(t) && (mine.is(t) && (base.within(t) || t == model.TypeMap) || both && base.is(t) && !mine.set)
	}
	switch {
	case inside(model.TypeMap), mine.is(model.TypeMap) && base.is(model.TypeMap) && !theirs.set:
		m.keys(at)
		return
	case inside(model.TypeList):
		m.list(at)
		return
	case both && m.embedded(at):
		return
	case both:
		m.contested = append(m.contested, at.theirs)
	}
	switch {
	case !mine.set:
		m.apply(model.Delete(at.theirs))
	case theirs.set:
		m.apply(model.Set(at.theirs, mine.value).Like(m.mine, at.mine))
	default:
		m.apply(model.Set(at.theirs, mine.value).Verbatim(m.mine, at.mine))
	}
}

// keys merges a map in the order of my file, so that an anchor goes before its aliases.
func (m *merge) keys(at place) {
	seen := map[string]bool{}
	for _, key := range slices.Concat(m.mine.Keys(at.mine), keysOf(m.mine, at.mine), keysOf(m.base, at.base)) {
		if !seen[key] {
			seen[key] = true
			m.value(at.child(key))
		}
	}
}

func keysOf(doc *model.Document, p model.Path) []string {
	values, _ := versionAt(doc, p).value.(model.Values)
	return slices.Sorted(maps.Keys(values))
}

// embedded merges values that both sides changed inside a string, as a manifest
// holds them. It reports false for any other string.
func (m *merge) embedded(at place) bool {
	var inner [3]*model.Document
	paths := []model.Path{at.base, at.mine, at.theirs}
	for i, doc := range []*model.Document{m.base, m.mine, m.result} {
		var err error
		inner[i], err = doc.Embedded(paths[i])
		if err != nil || len(inner[i].Values()) == 0 {
			return false
		}
	}
	if model.Equal(inner[0].Values(), inner[1].Values()) {
		return false // only its comments or layout were edited, which no merge would keep
	}
	merged, contested, err := replay(inner[0], inner[1], inner[2])
	if err == nil {
		m.result, m.contested = merged.Outer(), append(m.contested, contested...)
	}
	return err == nil
}
