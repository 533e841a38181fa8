package model

// This file turns what a user asks for into the edits that bring it about.

// Remove returns the edit that makes a key absent from the effective values: a
// null where there is a default to cancel, and a deletion elsewhere.
func (s Stack) Remove(p Path) Edit {
	if _, inherited := Lookup(s.below(s.Target), p); inherited && !p.InList() {
		return Set(p, nil)
	}
	return Delete(p)
}

// Reset returns the edit that drops the user's value for a key. Inside a list
// item the default cannot show through, so it is written out if the item is
// otherwise the chart's own.
func (s Stack) Reset(p Path) Edit {
	if !p.InList() || p.Last().IsIndex() {
		return Delete(p)
	}
	basis, item := s.Basis(), p[:len(p.UpToList())+1]
	def, hasDefault := Lookup(s.Defaults(), p)
	now, _ := Lookup(basis, p)
	defaultItem, _ := Lookup(s.Defaults(), item)
	restored, _ := Lookup(With(basis, p, def), item)
	if hasDefault && !Equal(def, now) && Equal(restored, defaultItem) {
		return Set(p, def)
	}
	return Delete(p)
}

// Become returns the edits that make the effective value at e.Path exactly
// e.Value. A plain Set would leave a default map's other keys in place.
func (s Stack) Become(e Edit) []Edit {
	if TypeOf(e.Value) != TypeMap {
		return []Edit{e}
	}
	old, _ := Lookup(s.Basis(), e.Path)
	return s.become(e, old)
}

func (s Stack) become(e Edit, old any) []Edit {
	was, _ := old.(Values)
	now, isMap := e.Value.(Values)
	if !isMap || len(was) == 0 || e.Path.InList() {
		return []Edit{e}
	}
	var edits []Edit
	for _, part := range e.Parts() {
		if before, ok := was[part.Path.Last().Key()]; !ok || !Equal(before, part.Value) {
			edits = append(edits, s.become(part, before)...)
		}
	}
	for _, k := range s.Keys(e.Path, was) {
		if _, kept := now[k]; !kept {
			edits = append(edits, s.Remove(e.Path.Child(k)))
		}
	}
	return edits
}

// Paste returns the edits that put a YAML or JSON snippet at p. A map is merged
// into a map, and a list or map is appended to a list. A snippet that starts at
// p's own key, or at the root, is taken from there.
func (s Stack) Paste(p Path, text string) ([]Edit, error) {
	e, err := SetYAML(p, text)
	if err != nil {
		return nil, err
	}
	basis := s.Basis()
	if m, isMap := e.Value.(Values); isMap && len(p) > 0 {
		_, hasOwnKey := m[p.Last().Key()]
		_, isChild := Lookup(basis, p.Join(p.Last()))
		if _, fromRoot := Lookup(m, p); fromRoot && !isChild {
			e.Path = nil
			return s.Merging(e), nil
		} else if hasOwnKey && len(m) == 1 && !isChild {
			e = e.Parts()[0]
			e.Path = p
		}
	}
	old, _ := Lookup(basis, p)
	list, isList := old.([]any)
	if !isList {
		return s.Merging(e), nil
	}
	items := []Edit{e}
	if TypeOf(e.Value) == TypeList {
		items = e.Parts()
	}
	for n := range items {
		items[n].Op, items[n].Path = OpInsert, p.Item(len(list)+n)
	}
	return items, nil
}

// Merging splits the setting of a map as far as the user has maps there, so
// that the keys which it does not mention stay. What is new arrives whole.
func (s Stack) Merging(e Edit) []Edit {
	mine := func(l Layer) bool {
		v, _ := Lookup(l.Values(), e.Path)
		return TypeOf(v) == TypeMap && !IsLeaf(v)
	}
	split := len(e.Path) == 0 || e.Path.InList() && s.holdsMap(e.Path)
	for _, l := range s.Layers {
		split = split || mine(l)
	}
	if TypeOf(e.Value) != TypeMap || !split {
		return []Edit{e}
	}
	var edits []Edit
	for _, part := range e.Parts() {
		edits = append(edits, s.Merging(part)...)
	}
	return edits
}

func (s Stack) holdsMap(p Path) bool {
	v, _ := Lookup(s.Basis(), p)
	return TypeOf(v) == TypeMap && !IsLeaf(v)
}
