package workspace

import (
	"fmt"
	"slices"

	"helm-tweak/model"
)

// Promote returns a release with the effective value that a key has in another.
// Where a variable stands for a secret, the variable is carried, and not its value.
func (s *Snapshot) Promote(key model.Path, from *Snapshot) (*Snapshot, error) {
	want, has := model.Lookup(from.Effective(), key)
	references := from.References(key)
	written := from.asWritten(key, references)
	arrived := func(next *Snapshot) bool {
		values := next.Effective()
		for _, p := range references {
			values = model.With(values, p, valueOf(from.Effective(), p))
		}
		got, ok := model.Lookup(values, key)
		return ok == has && model.Equal(got, want)
	}
	isSettled := func(next *Snapshot, err error) bool {
		return err == nil && len(references) == 0 && arrived(next) && (!has || !slices.ContainsFunc(Units(key, want), func(p model.Path) bool { return !next.Knows(p) }))
	}
	if own := s.asWritten(key, references); isSettled(s, nil) || len(references) > 0 && model.Equal(own, written) {
		return s, nil
	}
	// To drop an override is better than to repeat what lies beneath it.
	i, set := s.Layers.Setter(key)
	if _, isDefault := model.Lookup(s.Defaults(), key); set && s.Layers[i].Writable() && len(s.Reach(i)) == 0 || !has && !isDefault {
		if next, err := s.Apply(model.Delete(key)); isSettled(next, err) {
			return next, nil
		}
	}
	edits := []model.Edit{s.Stack().Remove(key)}
	if has {
		edits = s.Stack().Become(from.Stack().InSourceOrder(model.Set(key, written), key))
	}
	next, err := s.Apply(edits...)
	if err != nil {
		return nil, err
	}
	for _, p := range references {
		reference, got := valueOf(model.With(nil, key, written), p), valueOf(next.Effective(), p)
		if i, set := next.Layers.Setter(p); !next.IsUnfilled(got) && (!set || next.Layers[i].Kind != model.Computed || got == nil || got == "") {
			return nil, fmt.Errorf("in %s, %s is %s, which nothing fills in for %s; define the variable there first", from.Environment(), p, model.FormatInline(reference), s.Environment())
		}
	}
	if !arrived(next) {
		return nil, fmt.Errorf("%s cannot be given the same value in %s; open %s", key, s.Environment(), s.Layers[s.Target].Name)
	}
	return next, nil
}

// References returns the keys at and below one whose values come from a variable that is secret, or not known here.
func (s *Snapshot) References(key model.Path) (references []model.Path) {
	for p, v := range model.Walk(model.With(nil, key, valueOf(s.Effective(), key))) {
		i, set := s.Layers.Setter(p)
		if set && p.HasPrefix(key) && model.IsLeaf(v) && (s.Layers[i].Kind == model.Computed && s.Layers[i].IsSecret() || s.IsUnfilled(v)) {
			references = append(references, slices.Clone(p))
		}
	}
	return references
}

// asWritten returns the value of a key, with what is written at some keys in place of what is computed from that.
func (s *Snapshot) asWritten(key model.Path, references []model.Path) any {
	tree := s.Effective()
	for _, p := range references {
		if i, set := s.Layers.Setter(p); set && s.Layers[i].Kind == model.Computed {
			if j, spelt := s.Layers[:i].Setter(p); spelt {
				tree = model.With(tree, p, valueOf(s.Layers[j].Values(), p))
			}
		}
	}
	return valueOf(tree, key)
}

// IsUnfilled reports whether a value holds a variable that is filled in only at deploy time.
func (r *Release) IsUnfilled(value any) bool {
	text, _ := value.(string)
	return r.values != nil && r.values.Fills(text)
}
