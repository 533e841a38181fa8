// Package provenance describes where a template's values and text came from.
//
// The tracer builds tags while it runs, which costs an allocation or two per
// operation. Working out the lines is left until somebody asks.
package provenance

import (
	"slices"

	"helm-tweak/model"
)

// A Tag says which keys a value came from. The nil Tag is a value that no key
// affects. Tags are immutable apart from caches, and belong to one goroutine.
type Tag interface {
	child(model.Step) Tag
	collect(*set, Rank)
}

// A Rank is how directly a key shapes something. Lower is more direct.
type Rank uint8

// The ranks.
const (
	Whole Rank = iota // its value, with all below it, is part of the text
	Name              // its name or presence is
	Weak              // it chose between texts
)

// A Source is a key and the way in which it matters.
type Source struct {
	Key  *Key
	Rank Rank
}

// Child returns the tag of an entry or item of the tagged value.
func Child(t Tag, step model.Step) Tag {
	if t == nil {
		return nil
	}
	return t.child(step)
}

// Sources returns the keys behind a tagged value, most direct first.
func Sources(t Tag, rank Rank) []Source {
	var s set
	s.add(t, rank)
	return s.sorted()
}

// A Key is a path in the values, interned so that pointers compare. As a Tag,
// it marks exactly the value at that path. The zero Key is the root.
type Key struct {
	parent   *Key
	step     model.Step
	children map[model.Step]*Key
}

// Below returns the key one step further down.
func (k *Key) Below(step model.Step) *Key {
	c := k.children[step]
	if c == nil {
		if k.children == nil {
			k.children = map[model.Step]*Key{}
		}
		c = &Key{parent: k, step: step}
		k.children[step] = c
	}
	return c
}

// Path spells the key out.
func (k *Key) Path() model.Path {
	var p model.Path
	for ; k.parent != nil; k = k.parent {
		p = append(p, k.step)
	}
	slices.Reverse(p)
	return p
}

func (k *Key) child(step model.Step) Tag { return k.Below(step) }
func (k *Key) collect(s *set, rank Rank) { s.put(Source{k, rank}) }

// KeyOf returns the key whose very value is tagged, or nil.
func KeyOf(t Tag) *Key {
	for {
		switch tag := t.(type) {
		case *Key:
			return tag
		case *choice:
			t = tag.chosen
		default:
			return nil
		}
	}
}

type generated struct{}

// Generated tags a value that differs in each run of Helm.
var Generated Tag = generated{}

func (g generated) child(model.Step) Tag    { return g }
func (generated) collect(s *set, rank Rank) { s.generated = s.generated || rank != Weak }

type lookedUp struct{}

// LookedUp tags a value that a cluster would give, and that is empty here.
var LookedUp Tag = lookedUp{}

func (l lookedUp) child(model.Step) Tag { return l }
func (lookedUp) collect(s *set, _ Rank) { s.lookedUp = true }

// IsLookedUp reports whether such a value has a part in the tagged one.
func IsLookedUp(t Tag) bool {
	var s set
	s.add(t, Whole)
	return s.lookedUp
}

// A mix is computed from all of its parts, so each segment of it is too.
type mix struct {
	parts []Tag
	rank  Rank
}

// Mix tags a value computed from the tagged values.
func Mix(parts ...Tag) Tag { return Ranked(Whole, parts...) }

// Ranked tags a value that the parts shape no more directly than rank.
func Ranked(rank Rank, parts ...Tag) Tag {
	var kept []Tag
	for _, p := range parts {
		if p != nil {
			kept = append(kept, p)
		}
	}
	if kept == nil {
		return nil
	}
	return &mix{kept, rank}
}

func (m *mix) child(model.Step) Tag { return m }

func (m *mix) collect(s *set, rank Rank) {
	for _, p := range m.parts {
		s.add(p, max(rank, m.rank))
	}
}

// A choice is one value that stands where another might have.
type choice struct {
	chosen Tag
	other  Tag
	rival  bool // other is a value of the same shape, not a condition
}

// Instead tags a value that was taken because its rival was empty.
func Instead(chosen, rival Tag) Tag {
	if rival == nil || rival == chosen {
		return chosen
	}
	return &choice{chosen, rival, true}
}

// Because tags a value that a condition selected.
func Because(chosen, condition Tag) Tag {
	if c, ok := chosen.(*choice); condition == nil || ok && c.other == condition {
		return chosen
	}
	return &choice{chosen, condition, false}
}

func (c *choice) child(step model.Step) Tag {
	if c.rival {
		return Instead(Child(c.chosen, step), c.other.child(step))
	}
	return Because(Child(c.chosen, step), c.other)
}

func (c *choice) collect(s *set, rank Rank) {
	s.add(c.chosen, rank)
	s.add(c.other, Weak)
}

type list struct{ items []Tag }

// List tags a list by its items.
func List(items []Tag) Tag {
	if !slices.ContainsFunc(items, func(t Tag) bool { return t != nil }) {
		return nil
	}
	return &list{items}
}

func (l *list) child(step model.Step) Tag {
	if i := step.Index(); i >= 0 && i < len(l.items) {
		return l.items[i]
	}
	return nil
}

func (l *list) collect(s *set, rank Rank) {
	if rank == Name {
		return
	}
	for _, item := range l.items {
		s.add(item, rank)
	}
}

// A Field is one tagged entry of a map.
type Field struct {
	Name string
	Tag  Tag
}

type object struct {
	base   Tag
	fields []Field
	index  map[string]Tag
}

// Object tags a map by all of its entries. The base is the map that it was
// made from, if any.
func Object(base Tag, fields []Field) Tag { return &object{base: base, fields: fields} }

func (o *object) child(step model.Step) Tag {
	if o.index == nil {
		o.index = make(map[string]Tag, len(o.fields))
		for _, f := range o.fields {
			o.index[f.Name] = f.Tag
		}
	}
	if t, ok := o.index[step.Key()]; ok {
		return t
	}
	return Child(o.base, step)
}

func (o *object) collect(s *set, rank Rank) {
	if rank == Name || len(o.fields) == 0 {
		s.add(o.base, rank)
		return
	}
	for _, f := range o.fields {
		s.add(f.Tag, rank)
	}
}

// A set gathers sources, keeping each key's most direct rank.
type set struct {
	sources   []Source
	generated bool
	lookedUp  bool
	index     map[*Key]int   // built once sources is too long to scan
	visited   map[visit]bool // tags form a graph whose paths can be exponential
}

type visit struct {
	tag  Tag
	rank Rank
}

func (s *set) add(t Tag, rank Rank) {
	switch t.(type) {
	case nil:
		return
	case *Key:
	default:
		if s.visited[visit{t, rank}] {
			return
		}
		if s.visited == nil {
			s.visited = map[visit]bool{}
		}
		s.visited[visit{t, rank}] = true
	}
	t.collect(s, rank)
}

func (s *set) put(source Source) {
	const scanned = 16
	i, found := s.index[source.Key]
	if s.index == nil {
		i = slices.IndexFunc(s.sources, func(old Source) bool { return old.Key == source.Key })
		found = i >= 0
	}
	if found {
		s.sources[i].Rank = min(s.sources[i].Rank, source.Rank)
		return
	}
	s.sources = append(s.sources, source)
	if s.index != nil {
		s.index[source.Key] = len(s.sources) - 1
	} else if len(s.sources) > scanned {
		s.index = map[*Key]int{}
		for i, old := range s.sources {
			s.index[old.Key] = i
		}
	}
}

func (s *set) putAll(sources []Source, rank Rank) {
	for _, source := range sources {
		s.put(Source{source.Key, max(rank, source.Rank)})
	}
}

func (s *set) putLine(l Line, rank Rank) {
	s.putAll(l.Sources, rank)
	s.generated = s.generated || l.Generated && rank != Weak
}

func (s *set) sorted() []Source {
	slices.SortStableFunc(s.sources, func(a, b Source) int { return int(a.Rank) - int(b.Rank) })
	return s.sources
}
