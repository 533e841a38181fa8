package workspace

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/ui/internal/display"
)

// Reach returns the ids of the other releases that a change to layer i reaches.
func (r *Release) Reach(i int) []string {
	if r.values == nil {
		return nil
	}
	return r.values.Reach(i)
}

// Reached returns the other releases that the changes between two snapshots reach.
func Reached(before, after *Snapshot) []string {
	var ids []string
	for _, i := range before.sharedChanges(after.Layers) {
		ids = append(ids, before.Reach(i)...)
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// sharedChanges returns the layers that other releases have too, and that differ in after.
func (s *Snapshot) sharedChanges(after model.Layers) (changed []int) {
	for i, l := range s.Layers {
		same := func(other model.Layer) bool {
			return other.String() == l.String() && model.Equal(other.Values(), l.Values())
		}
		if len(s.Reach(i)) > 0 && (l.Flag == nil || l.Flag.Edit == nil) && !slices.ContainsFunc(after, same) {
			changed = append(changed, i)
		}
	}
	return changed
}

// settle is the model.Stack's. It tries the places where an edit could go, and
// takes the first that gives the intended values and reaches no other release.
// A fix may reach others, since it belongs where the mistake is.
func (s *Snapshot) settle(r model.Routed) (model.Stack, error) {
	if _, sealed := errors.AsType[*model.EncryptedError](r.Err); sealed {
		return r.Before, r.Err
	}
	w, err := wishOf(r)
	if err != nil {
		return r.After, r.Err
	}
	if !w.isExpression() {
		if next, ok := w.first(s.values.Origins(r.Edit)); ok {
			return next, nil
		}
	}
	var shared []int
	if r.Err == nil && !r.IsFix {
		shared = s.sharedChanges(r.After.Layers)
	}
	if r.Err == nil && len(shared) == 0 && (w.isExpression() || w.metBy(r.After)) {
		return r.After, nil
	}
	for _, edit := range w.spellings() {
		if next, ok := w.first(s.values.Additions(edit)); ok {
			return next, nil
		}
	}
	switch i, set := s.Layers.Setter(r.Edit.Path); {
	case len(shared) > 0:
		l := s.Layers[shared[0]]
		return r.Before, fmt.Errorf("%s would go to %s, which %s shares with %s, and it has no layer of its own that is stronger; choose that layer to change them all, or open %s",
			r.Edit.Path, l, s.Declared.FullID, display.Some(s.Reach(shared[0])), l.Name)
	case set && s.Layers[i].Entry != nil:
		at := s.Layers[i].Entry
		return r.Before, fmt.Errorf("%s is computed by a template, a variable or a patch that cannot be changed from here; open %s:%d", r.Edit.Path, at.Document.Name(), max(at.Position().Line, 1))
	case r.Err != nil && s.Layers[s.Target].Writable():
		return r.Before, r.Err
	}
	return r.Before, fmt.Errorf("%s has no layer in which %s would get this value; open %s", s.Declared.FullID, r.Edit.Path, s.Layers[s.Target].Name)
}

// A wish is what an edit is meant to do to the user's values.
type wish struct {
	model.Routed
	unit      model.Path
	was, want model.Values
}

func wishOf(r model.Routed) (wish, error) {
	w := wish{Routed: r, unit: r.Edit.Path.UpToList()}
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
func (w wish) isExpression() bool {
	text := model.FormatJSON(w.Edit.Value, "")
	return strings.Contains(text, "${") || strings.Contains(text, "{{")
}

func (w wish) first(proposals iter.Seq[*model.Document]) (model.Stack, bool) {
	for doc := range proposals {
		if next, err := w.Before.Write(doc); err == nil && w.metBy(next) {
			return next, true
		}
	}
	return w.Before, false
}

func (w wish) metBy(after model.Stack) bool {
	got, err := after.User()
	e := w.Edit
	switch {
	case err != nil:
		return false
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
	return a.Layers[i].String() == b.Layers[j].String()
}

// spellings returns the edits that a new patch could make to fulfil the wish, smallest first.
func (w wish) spellings() []model.Edit {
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
