package workspace

import (
	"fmt"
	"slices"

	"helm-tweak/model"
	"helm-tweak/render/check"
)

// Apply returns the snapshot after edits to the effective values. Each goes to
// the target layer, or to a stronger file that sets the same key.
func (s *Snapshot) Apply(edits ...model.Edit) (*Snapshot, error) { return s.applyAll(edits, false) }

// Mend is Apply for a fix: each edit goes to the file that holds the mistake.
func (s *Snapshot) Mend(fix check.Fix) (*Snapshot, error) {
	if fix.In == nil {
		return s.applyAll(fix.Edits, true)
	}
	doc, err := fix.In.Apply(fix.Edits...)
	if err != nil {
		return nil, err
	}
	next := s.draft()
	if err := next.put(doc); err != nil {
		return nil, err
	}
	return next.sealed()
}

func (s *Snapshot) applyAll(edits []model.Edit, atSource bool) (*Snapshot, error) {
	for _, e := range edits {
		var err error
		if s, err = s.route(e, atSource); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// route turns one edit of the effective values into edits of one file.
func (s *Snapshot) route(e model.Edit, atSource bool) (*Snapshot, error) {
	unit := e.Path.UpToList()
	inList := len(unit) < len(e.Path)
	next, done, err := s.intercept(e)
	if err != nil {
		return nil, err
	} else if done {
		return next.sealed()
	}
	// What the edit starts from still counts the parameters that were in its way.
	shown, effective, flagged := s.Shown(), s.Effective(), len(next.Layers) < len(s.Layers)
	if flagged {
		if s, err = next.sealed(); err != nil {
			return nil, err
		}
		next = s.draft()
	}
	i := s.Target
	for j, l := range s.Layers {
		switch {
		case !touches(l, unit) || l.Entry != nil:
		case l.Document == nil:
			next.release(j, unit)
			flagged = true
		case s.Editable(j) && !l.Defaults && (j > s.Target || atSource || s.manifest != nil && e.Op == model.OpDelete):
			i = j
		}
	}
	if flagged {
		i = max(i, s.Target)
	}
	if i < 0 || !s.Editable(i) {
		return nil, fmt.Errorf("there is no values file to write %s to", e.Path)
	}
	doc := s.Layers[i].Document
	value, exists := model.Lookup(shown, e.Path)

	edits := []model.Edit{e}
	switch owner, owned := s.Layers.Setter(unit); {
	case inList:
		// Helm replaces lists whole, so the file needs all of it.
		if list, ok := model.Lookup(effective, unit); ok && (flagged || !s.holdsList(i, unit, e.Path)) {
			edits = []model.Edit{s.inSourceOrder(model.Set(unit, list), unit), e}
		}
	case e.Op == model.OpDelete && !flagged && !s.Layers[i].Sets(e.Path):
		if owned {
			return nil, &OtherLayerError{Key: e.Path, Layer: s.Layers[owner].String()}
		}
	case e.Op == model.OpRename:
		renamed := e.Path.Parent().Child(e.Name)
		if _, taken := model.Lookup(s.User, renamed); taken {
			return nil, fmt.Errorf("%s is set already", renamed)
		}
		if !exists {
			return nil, fmt.Errorf("%s is not set", e.Path)
		}
		if flagged || !s.Layers[i].Sets(e.Path) {
			edits = []model.Edit{s.inSourceOrder(model.Set(renamed, value), e.Path), model.Delete(e.Path)}
		}
		// A fix moves the user's value and leaves the default alone.
		if _, inherited := model.Lookup(s.below(i), e.Path); inherited && !atSource {
			edits = append(edits, model.Set(e.Path, nil))
		}
	}
	if e.Op == model.OpDelete && !inList {
		edits = []model.Edit{model.Delete(s.emptiedBy(i, e.Path))}
	}
	doc, err = doc.Apply(edits...)
	if err != nil {
		return nil, err
	}
	if err := next.put(doc); err != nil {
		return nil, err
	}
	return next.sealed()
}

// holdsList reports whether layer i has the list that is in effect, as far as
// the item at p. A manifest's parameters above it only patch that list.
func (s *Snapshot) holdsList(i int, list, p model.Path) bool {
	owner, owned := s.Layers.Setter(list)
	return owned && (owner == i || s.Layers[owner].Entry != nil && s.Layers[i].Sets(p[:len(list)+1]))
}

// An OtherLayerError is an attempt to drop a key that a weaker layer sets.
type OtherLayerError struct {
	Key   model.Path
	Layer string
}

func (e *OtherLayerError) Error() string { return fmt.Sprintf("%s is set in %s", e.Key, e.Layer) }

// touches reports whether a layer sets p, or replaces a map on the way to it.
func touches(l model.Layer, p model.Path) bool {
	for n := len(p); n > 0; n-- {
		if v, ok := model.Lookup(l.Values(), p[:n]); ok {
			return n == len(p) || model.TypeOf(v) != model.TypeMap
		}
	}
	return false
}

// release takes a key away from the flag in layer i of a draft. A flag cannot
// be saved, and would hide whatever an edit puts in a file.
func (s *Snapshot) release(i int, p model.Path) {
	for !s.Layers[i].Sets(p) && len(p) > 1 {
		p = p.Parent()
	}
	flag := *s.Layers[i].Flag
	flag.Released = append(slices.Clip(flag.Released), p)
	s.Layers[i].Flag = &flag
}

// Released returns the keys that edits have taken from --set flags.
func (s *Snapshot) Released() []model.Path {
	var paths []model.Path
	for _, l := range s.Layers {
		if l.Flag != nil {
			paths = append(paths, l.Flag.Released...)
		}
	}
	return paths
}

// below returns the values that layer i lies over.
func (s *Snapshot) below(i int) model.Values {
	if s.Layers[i].Defaults {
		return nil
	}
	weaker, _ := s.Layers[:i].Merge() // part of a merge that succeeded
	return model.Merge(s.Defaults(), weaker)
}

// emptiedBy returns the highest key that can go when p is deleted from layer
// i. A parent that is left empty goes too, unless "{}" means something there.
func (s *Snapshot) emptiedBy(i int, p model.Path) model.Path {
	below := s.below(i)
	for len(p) > 1 && s.Layers[i].Sets(p) {
		parent, _ := model.Lookup(s.Layers[i].Values(), p.Parent())
		siblings, _ := parent.(model.Values)
		_, inherited := model.Lookup(below, p.Parent())
		var was any
		var wasSaved bool
		if j := slices.IndexFunc(s.saved, func(l model.Layer) bool { return l.String() == s.Layers[i].String() }); j >= 0 {
			was, wasSaved = model.Lookup(s.saved[j].Values(), p.Parent())
		}
		if len(siblings) > 1 || wasSaved && (!inherited || model.IsLeaf(was)) {
			break
		}
		p = p.Parent()
	}
	return p
}

// inSourceOrder makes an edit write its value the way the value at p is written
// in the file that it comes from.
func (s *Snapshot) inSourceOrder(e model.Edit, p model.Path) model.Edit {
	if i, ok := s.Layers.Setter(p); ok && s.Layers[i].Document != nil {
		return e.Like(s.Layers[i].Document, p)
	}
	for doc, rest := range s.chartFiles(p) {
		if _, ok := model.Lookup(doc.Values(), rest); ok {
			return e.Like(doc, rest)
		}
	}
	return e
}

// Remove returns the edit that makes a key absent from the effective values: a
// null where there is a default to cancel, and a deletion elsewhere.
func (s *Snapshot) Remove(p model.Path) model.Edit {
	if _, inherited := model.Lookup(s.below(s.Target), p); inherited && p.UpToList().Equal(p) {
		return model.Set(p, nil)
	}
	return model.Delete(p)
}

// Become returns the edits that make the effective value at e.Path exactly
// e.Value. A plain Set would leave a default map's other keys in place.
func (s *Snapshot) Become(e model.Edit) []model.Edit {
	old, _ := model.Lookup(s.Effective(), e.Path)
	was, wasMap := old.(model.Values)
	now, isMap := e.Value.(model.Values)
	if !wasMap || !isMap || len(was) == 0 || !e.Path.UpToList().Equal(e.Path) {
		return []model.Edit{e}
	}
	var edits []model.Edit
	for _, part := range e.Parts() {
		if before, ok := was[part.Path.Last().Key()]; !ok || !model.Equal(before, part.Value) {
			edits = append(edits, s.Become(part)...)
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
func (s *Snapshot) Paste(p model.Path, text string) ([]model.Edit, error) {
	e, err := model.SetYAML(p, text)
	if err != nil {
		return nil, err
	}
	if m, isMap := e.Value.(model.Values); isMap && len(p) > 0 {
		_, hasOwnKey := m[p.Last().Key()]
		_, isChild := model.Lookup(s.Effective(), p.Join(p.Last()))
		if _, fromRoot := model.Lookup(m, p); fromRoot && !isChild {
			e.Path = nil
			return leaves(e), nil
		} else if hasOwnKey && len(m) == 1 && !isChild {
			e = e.Parts()[0]
			e.Path = p
		}
	}
	old, _ := model.Lookup(s.Effective(), p)
	list, isList := old.([]any)
	if !isList {
		return leaves(e), nil
	}
	items := []model.Edit{e}
	if model.TypeOf(e.Value) == model.TypeList {
		items = e.Parts()
	}
	for n := range items {
		items[n].Op, items[n].Path = model.OpInsert, p.Item(len(list)+n)
	}
	return items, nil
}

// leaves splits the setting of a map into one edit per value in it, so that
// keys which the map does not mention stay as they are.
func leaves(e model.Edit) []model.Edit {
	if model.TypeOf(e.Value) != model.TypeMap || model.IsLeaf(e.Value) {
		return []model.Edit{e}
	}
	var edits []model.Edit
	for _, part := range e.Parts() {
		edits = append(edits, leaves(part)...)
	}
	return edits
}

// YAML returns the effective value at p as a document, in the order of its source.
func (s *Snapshot) YAML(p model.Path) string {
	v, _ := model.Lookup(s.Effective(), p)
	return s.inSourceOrder(model.Set(p, v), p).YAML()
}

// Reset returns the edit that drops the user's value for a key inside a list
// item. There the default cannot show through, so it is written out if the
// item is otherwise the chart's own.
func (s *Snapshot) Reset(p model.Path) model.Edit {
	item := p[:len(p.UpToList())+1]
	def, hasDefault := model.Lookup(s.Defaults(), p)
	now, _ := model.Lookup(s.Effective(), p)
	defaultItem, _ := model.Lookup(s.Defaults(), item)
	restored, _ := model.Lookup(model.With(s.Effective(), p, def), item)
	if hasDefault && !model.Equal(def, now) && model.Equal(restored, defaultItem) {
		return model.Set(p, def)
	}
	return model.Delete(p)
}
