package model

import (
	"fmt"
	"slices"
)

// This file moves values with their comments and anchors.

// Holder returns the layer whose value at p an edit starts from: the chosen one
// if that has any, else the strongest.
func (s Stack) Holder(p Path) (int, bool) {
	if s.Chosen && s.Layers[s.Target].Sets(p) {
		return s.Target, true
	}
	return s.Layers.Setter(p)
}

// AsWritten returns the edit that sets p to the value that its holder has, or
// else to the default, as that is written.
func (s Stack) AsWritten(p Path) (Edit, bool) {
	if i, set := s.Holder(p); set {
		return s.Layers[i].asWritten(p, p), true
	}
	value, exists := Lookup(s.Basis(), p)
	return s.InSourceOrder(Set(p, value), p), exists
}

func (l Layer) asWritten(from, to Path) Edit {
	value, _ := Lookup(l.Values(), from)
	if l.Document == nil {
		return Set(to, value)
	}
	return Set(to, value).Verbatim(l.Document, from)
}

// Relocate returns the edits that move a key's value to another path.
func (s Stack) Relocate(from, to Path) ([]Edit, error) {
	i, set := s.Holder(from)
	switch {
	case from.Equal(to):
		return nil, nil
	case from.Parent().Equal(to.Parent()) && !from.Last().IsIndex():
		return []Edit{Rename(from, to.Last().Key())}, nil
	case to.HasPrefix(from):
		return nil, fmt.Errorf("%s cannot move into itself", from)
	case !set:
		return nil, fmt.Errorf("you have not set %s, so there is nothing to move", from)
	case s.Layers[i].Sets(to):
		return nil, fmt.Errorf("%s is set already", to)
	case s.Layers[i].Computes(from):
		return nil, errWouldBeLost(s.Layers[i], from)
	}
	// Deleting first frees the names of its anchors. It must not shift the items
	// on the new path, or take a map on it away with its comments.
	edits := []Edit{Take(from), s.Layers[i].asWritten(from, to)}
	parent, _ := Lookup(s.Layers[i].Values(), from.Parent())
	if siblings, _ := parent.(Values); from[0] == to[0] && len(siblings) < 2 {
		slices.Reverse(edits)
	}
	return edits, nil
}

// Computes reports whether a variable or an expression gives the layer's value at p, or a part of it.
func (l Layer) Computes(p Path) bool {
	return l.Document != nil && l.Document.IsComputed(p) || l.Entry != nil && l.Sets(p) && l.Entry.Document.IsComputed(l.Entry.Path)
}

func errWouldBeLost(l Layer, p Path) error {
	return fmt.Errorf("a variable or an expression gives %s, and would be lost; move it by hand, starting from %s", p, l)
}

// Transfer returns the stack with the value that one layer has at from moved to
// another layer, where a map is merged into what is there.
func (s Stack) Transfer(from, to Path, source, destination int) (Stack, error) {
	switch {
	case !s.Layers[source].Sets(from):
		return s, fmt.Errorf("%s does not set %s", s.Layers[source], from)
	case !s.Layers[source].Writable():
		return s, fmt.Errorf("%s cannot be changed, so nothing can move out of it", s.Layers[source])
	case s.Layers[source].Computes(from):
		return s, errWouldBeLost(s.Layers[source], from)
	}
	target, chosen, arrival := s.Target, s.Chosen, s.Layers[source].asWritten(from, to)
	only := Stack{Layers: s.Layers[destination : destination+1]}
	s.Target, s.Chosen = destination, true
	s, err := s.Apply(only.Merging(arrival)...)
	if err != nil {
		return s, err
	}
	s.Target, s.Chosen = source, true
	s, err = s.Apply(Take(from))
	s.Target, s.Chosen = target, chosen
	return s, err
}

// Relocate returns the document with the value at one key moved to another,
// and merged into any map that is there. It keeps its comments and anchors,
// and its place in the file as far as the new key allows.
func (d *Document) Relocate(from, to Path) (*Document, error) {
	value, _ := Lookup(d.values, from)
	// A key that holds nothing else is renamed where it stands.
	for n := range min(len(from), len(to)) {
		if from[n] == to[n] {
			continue
		}
		if _, taken := Lookup(d.values, to[:n+1]); taken || len(SoleHolder(d.values, from)) > n+1 || len(to) > len(from) && d.IsShared(from) {
			break
		}
		var err error
		d, err = d.Apply(Rename(from[:n+1], to[n].Key()))
		if err != nil {
			return nil, err
		}
		from = to[:n+1].Join(from[n+1:]...)
	}
	arrival := Set(to, value).Verbatim(d, from)
	switch holder := SoleHolder(d.values, from); {
	case from.Equal(to):
		return d, nil
	case to.HasPrefix(from): // the comment above stays with the key that stays
		edits := []Edit{Set(from, Values{}), Set(to, value).Like(d, from)}
		for _, part := range edits[1].Parts() {
			edits = append(edits, part.Verbatim(d, from.Join(part.Path.Last())))
		}
		return d.Apply(edits...)
	case from.HasPrefix(to) && len(holder) <= len(to): // a map's last key would leave its comment behind
		return d.Apply(Set(from.Parent().Child(from.Last().Key()+"_"), nil), Take(from), Set(to, nil), arrival)
	}
	arrivals := Stack{Layers: Layers{{Document: d}}}.Merging(arrival)
	// Leaving first frees the names of its anchors, but must not take a map on the new path away.
	if holder := SoleHolder(d.values, from); !to.HasPrefix(holder) {
		leaving := []Edit{Take(holder)}
		if len(holder) < len(from) && d.Remark(holder).Above != "" { // which does not travel with the value
			leaving = []Edit{Take(from), Delete(holder)}
		}
		return d.Apply(append(leaving, arrivals...)...)
	}
	d, err := d.Apply(arrivals...)
	if err != nil {
		return nil, err
	}
	return d.Apply(Take(SoleHolder(d.values, from)))
}

// SoleHolder returns the highest key that holds nothing but the one at p.
func SoleHolder(tree Values, p Path) Path {
	for len(p) > 1 {
		parent, _ := Lookup(tree, p.Parent())
		if siblings, _ := parent.(Values); len(siblings) != 1 {
			break
		}
		p = p.Parent()
	}
	return p
}
