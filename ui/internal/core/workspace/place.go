package workspace

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/model/source"
)

// Reach returns the ids of the other releases that a change to layer i reaches.
func (r *Release) Reach(i int) []string {
	if r.values == nil || i >= len(r.values.Layers) {
		return nil
	}
	return r.values.Reach(i)
}

// sharedChanges returns the layers that other releases have too, and that differ in after.
func (s *Snapshot) sharedChanges(after model.Layers) (changed []int) {
	for i, l := range s.Layers {
		if len(s.Reach(i)) > 0 && l.Kind != model.Computed && !s.isUntouched(i, after) {
			changed = append(changed, i)
		}
	}
	return changed
}

func (s *Snapshot) isUntouched(i int, after model.Layers) bool {
	return slices.ContainsFunc(after, func(l model.Layer) bool {
		return l.ID() == s.Layers[i].ID() && model.Equal(l.Values(), s.Layers[i].Values())
	})
}

// Avoiding returns the release with its edits kept out of some files, where they have another place.
func (s *Snapshot) Avoiding(names []string) (*Snapshot, error) {
	if slices.Equal(names, s.recipe.avoided) {
		return s, nil
	}
	r := s.recipe
	r.avoided = names
	return r.derive(s.Files)
}

// hasPlaces reports whether an edit may belong elsewhere than where the layers route it.
func (s *Snapshot) hasPlaces() bool {
	return s.values != nil && (s.values.Settles() || len(s.recipe.avoided) > 0 || slices.ContainsFunc(s.Layers, model.Layer.IsSecret))
}

// place is the model.Stack's. It tries the places where an edit could go, and
// takes the first that gives the intended values and that no other release
// shares, or else a shared one. A fix goes where the mistake is. This is only a
// proposal, quick enough for every letter: the gate has the last word.
func (s *Snapshot) place(r model.Routed) (model.Stack, error) {
	if _, sealed := errors.AsType[*model.EncryptedError](r.Err); sealed {
		return r.Before, r.Err
	}
	w, err := intentOf(r, s.recipe.avoided)
	if err != nil {
		return r.After, r.Err
	}
	setter, set := s.Layers.Setter(r.Edit.Path)
	if !w.isExpression() {
		if next, ok := w.first(s.values.Origins(r.Edit)); ok {
			return next, nil
		}
	}
	// A value stays on its side of the line between secret and plain.
	if set && s.Target >= 0 && (s.Layers[setter].IsSecret() || s.Layers[s.Target].Ignored) && !r.IsFix {
		if next, ok := s.inLayer(setter, w); ok {
			return next, nil
		}
	}
	var shared []int
	if r.Err == nil && !r.IsFix {
		shared = s.sharedChanges(r.After.Layers)
	}
	if r.Err == nil && len(shared) == 0 && !w.isBarred(r.After) && (w.isExpression() || w.metBy(r.After)) {
		return r.After, nil
	}
	for i := len(s.Layers) - 1; i >= 0 && len(w.avoided) > 0; i-- {
		if next, ok := s.inLayer(i, w); ok && !s.Layers[i].IsSecret() {
			return next, nil
		}
	}
	for _, edit := range w.spellings() {
		if next, ok := w.first(s.values.Additions(edit)); ok {
			return next, nil
		}
	}
	// Another layer of an avoided file may reach less than the one that was refused.
	for i := len(s.Layers) - 1; i >= 0 && r.Err == nil && w.isBarred(r.After); i-- {
		if next, ok := s.inLayer(i, intent{Routed: r, unit: w.unit, was: w.was, want: w.want}); ok && !s.Layers[i].IsSecret() && s.isUntouched(i, r.After.Layers) {
			return next, nil
		}
	}
	switch {
	case len(shared) > 0 && !w.isBarred(r.After) && (w.isExpression() || w.metBy(r.After)):
		return r.After, nil
	case errors.As(r.Err, new(source.EntryRefusal)):
		return r.Before, r.Err
	case set && s.Layers[setter].Entry != nil:
		at := s.Layers[setter].Entry
		return r.Before, fmt.Errorf("%s is computed by a template, a variable or a patch that cannot be changed from here; open %s:%d", r.Edit.Path, at.Document.Name(), max(at.Position().Line, 1))
	case r.Err != nil && s.Layers[s.Target].Writable():
		return r.Before, r.Err
	}
	return r.Before, fmt.Errorf("%s has no layer in which %s would get this value; open %s", s.Declared.FullID, r.Edit.Path, s.Layers[s.Target].Name)
}

// inLayer makes an edit in one of the release's own layers, if that gives exactly the intended values.
func (s *Snapshot) inLayer(i int, w intent) (model.Stack, bool) {
	stack, edit := w.Before, w.Edit
	if !s.Layers[i].Writable() || len(s.Reach(i)) > 0 {
		return stack, false
	}
	if edit.Op == model.OpDelete && !edit.Path.InList() && !s.Layers[i].Sets(edit.Path) {
		edit = model.Set(edit.Path, nil)
	}
	stack.Target, stack.Chosen = i, true
	next, err := stack.Apply(edit)
	if err != nil || w.isBarred(next) {
		return stack, false
	}
	next.Chosen = w.Before.Chosen
	got, err := next.User()
	return next, err == nil && model.Equal(next.Over(got), next.Over(w.want))
}

// An intent is what an edit is meant to do to the user's values.
type intent struct {
	model.Routed
	unit      model.Path
	was, want model.Values
	avoided   []string
}

func intentOf(r model.Routed, avoided []string) (intent, error) {
	w := intent{Routed: r, unit: r.Edit.Path.UpToList(), avoided: avoided}
	was, err := r.Before.User()
	if err != nil {
		return w, err
	}
	basis := was
	if list, ok := model.Lookup(r.Before.Basis(), w.unit); ok && r.Edit.Path.InList() {
		basis = model.With(was, w.unit, list)
	}
	w.was = was
	w.want, err = r.Edit.Apply(basis)
	return w, err
}

// isExpression reports whether the user typed a variable or a template, which is not meant to arrive as it is.
func (w intent) isExpression() bool { return hasExpression(w.Edit.Value) }

func hasExpression(value any) bool {
	text := model.FormatJSON(value, "")
	return strings.Contains(text, "${") || strings.Contains(text, "{{")
}

func (w intent) first(proposals iter.Seq[*model.Document]) (model.Stack, bool) {
	for doc := range proposals {
		if next, err := w.Before.Write(doc); err == nil && !w.isBarred(next) && w.metBy(next) {
			return next, true
		}
	}
	return w.Before, false
}

// isBarred reports whether the edit has written a file that it was to avoid.
func (w intent) isBarred(after model.Stack) bool {
	return slices.ContainsFunc(after.Written[len(w.Before.Written):], func(doc *model.Document) bool { return slices.Contains(w.avoided, doc.Name()) })
}

// isAlias reports whether a key has changed because it repeats an anchor, as its author meant it to.
func (w intent) isAlias(p model.Path) bool {
	i, set := w.Before.Layers.Setter(p)
	return set && w.Before.Layers[i].Document != nil && w.Before.Layers[i].Document.IsShared(p)
}

func (w intent) metBy(after model.Stack) bool {
	got, err := after.User()
	if err != nil {
		return false
	}
	for _, p := range model.Differences(w.was, got) {
		if !p.Overlaps(w.Edit.Path) && w.isAlias(p) {
			old, _ := model.Lookup(w.was, p)
			got = model.With(got, p, old)
		}
	}
	switch e := w.Edit; {
	case e.Op == model.OpRename && !e.Path.InList():
		_, arrived := model.Lookup(got, e.Path.Parent().Child(e.Name))
		return arrived
	case slices.ContainsFunc(model.Differences(w.was, got), func(p model.Path) bool { return !p.Overlaps(w.unit) }):
		return false
	case e.Op == model.OpDelete && !e.Path.InList(): // a weaker layer's value may show
		_, set := model.Lookup(got, e.Path)
		return !set || len(after.Written) > len(w.Before.Written) && (!model.Equal(got, w.was) || !sameSetter(w.Before, after, e.Path))
	case model.TypeOf(e.Value) == model.TypeMap && !e.Path.InList(): // and so may its other keys
		return model.Equal(model.Merge(got, model.With(nil, e.Path, e.Value)), got)
	}
	return model.Equal(got, w.want) || model.Equal(after.Over(got), after.Over(w.want))
}

func sameSetter(a, b model.Stack, p model.Path) bool {
	i, _ := a.Layers.Setter(p)
	j, _ := b.Layers.Setter(p)
	return a.Layers[i].ID() == b.Layers[j].ID()
}

// spellings returns the edits that a new patch could make to fulfil the intent, smallest first.
func (w intent) spellings() []model.Edit {
	list, _ := model.Lookup(w.want, w.unit)
	switch e := w.Edit; {
	case !e.Path.InList() && e.Op == model.OpRename:
		return nil
	case !e.Path.InList():
		return []model.Edit{e}
	case e.Op == model.OpSet:
		if _, set := model.Lookup(w.was, e.Path.Parent()); set {
			return []model.Edit{e, model.Set(w.unit, list)}
		}
	}
	return []model.Edit{model.Set(w.unit, list)}
}
