package model

import (
	"iter"
	"maps"
	"slices"
)

// A Chart is what the layers of a release lie over. A *render.Chart is one.
type Chart interface {
	// Effective returns the values that templates see.
	Effective(user Values) (Values, error)
	// Defaults returns the values of the chart and its subcharts alone.
	Defaults() Values
	// Documents yields the values.yaml files that can speak of p, parents
	// first, each with p as that file would spell it.
	Documents(p Path) iter.Seq2[*Document, Path]
	// ReadsInto reports whether a template names a key below p, and so may fail without a map there.
	ReadsInto(p Path) bool
}

// A Manifest is a file that holds several layers, some of them as parameters,
// so that a change to it can change which layers there are.
type Manifest interface {
	// Intercept lets the parameters have their say on an edit. It returns nil if
	// none is concerned, and else the changed manifest and whether that carries
	// out the edit. If not, a parameter was in the way and is gone.
	Intercept(Edit) (doc *Document, done bool, err error)
	// Reread returns the stack that the files give with one of them changed.
	Reread(*Document) (Stack, error)
}

// A Stack is a release's layers over its chart. It turns edits of the effective
// values into edits of files, and is the only code that does. It touches no
// disk: each method returns a new stack and leaves the old one as it was.
type Stack struct {
	Layers Layers
	// Chart is nil where the defaults are not known.
	Chart Chart
	// Manifest is nil where each layer is a whole file or a flag.
	Manifest Manifest
	// Target is the layer that new keys go to, or -1.
	Target int
	// Chosen says that the user picked the target. It then gets every edit, even
	// one that a stronger layer hides.
	Chosen bool
	// Saved, if set, returns the layers as the disk has them.
	Saved func() Layers
	// Place, if set, has the last word on where an edit goes unless the user
	// chose: other releases may share its layer, or a patch may undo it.
	Place func(Routed) (Stack, error)

	// Written lists the new versions of files that edits have made, oldest
	// first, and Released the keys that they have taken from flags.
	Written  []*Document
	Released []Path

	defaults *Document // the Defaults layer as Chart has it, once that has been edited
}

// NewStack returns the stack of files and flags over a chart, which may be nil.
// Its target is the last file, or a new one.
func NewStack(layers Layers, chart Chart) Stack {
	return Stack{Layers: layers, Chart: chart, Target: layers.lastFile()}.WithTarget()
}

// WithTarget returns the stack with a target that can be written, which is a
// new file without a name if it had none. That lies below the flags and the
// encrypted files, so that no secret is overridden in clear unasked.
func (s Stack) WithTarget() Stack {
	if s.Manifest != nil || s.Target >= 0 && s.Layers[s.Target].Writable() {
		return s
	}
	doc, _ := ParseDocument("", nil) // nothing is valid YAML
	s.Target = s.Layers.lastFile() + 1
	s.Layers = slices.Insert(slices.Clone(s.Layers), s.Target, Layer{Name: "new file", Document: doc})
	return s
}

// User returns the values to give to Chart: the layers merged, over what edits
// have changed in the chart's own values.yaml.
func (s Stack) User() (Values, error) {
	user, err := s.Layers.Merge()
	if err != nil || s.defaults == nil {
		return user, err
	}
	changed, now := Values{}, s.Layers[0].Values()
	for _, p := range Differences(s.defaults.Values(), now) {
		v, _ := Lookup(now, p.UpToList()) // a null takes a default away
		changed = With(changed, p.UpToList(), v)
	}
	return Merge(changed, user), nil
}

// Over lays values over the chart's defaults. Where Helm's merge refuses them,
// a render says why, and there must still be something to show and mend.
func (s Stack) Over(user Values) Values {
	if s.Chart == nil {
		return user
	}
	values, err := s.Chart.Effective(user)
	if err != nil {
		return Merge(s.Chart.Defaults(), user)
	}
	return values
}

// Defaults returns the values of the chart alone, or nil.
func (s Stack) Defaults() Values {
	if s.Chart == nil {
		return nil
	}
	return s.Chart.Defaults()
}

// Basis returns the values that an edit starts from: the effective ones, but
// with those of a chosen layer on top, since it is those that will change.
func (s Stack) Basis() Values {
	user, _ := s.User() // whoever made the stack has reported layers that do not merge
	if s.Chosen {
		user = Merge(user, s.Layers[s.Target].Values())
	}
	return s.Over(user)
}

// below returns the values that layer i lies over.
func (s Stack) below(i int) Values {
	if i < 0 || s.Layers[i].IsDefaults() {
		return nil
	}
	weaker, _ := s.Layers[:i].Merge() // part of a merge that succeeded
	return Merge(s.Defaults(), weaker)
}

func (s Stack) chartFiles(p Path) iter.Seq2[*Document, Path] {
	if s.Chart == nil {
		return func(func(*Document, Path) bool) {}
	}
	return s.Chart.Documents(p)
}

// Keys returns the keys of m, the map at p, in the chart's order, then the
// user's, then sorted.
func (s Stack) Keys(p Path, m Values) []string {
	keys := make([]string, 0, len(m))
	seen := make(map[string]bool, len(m))
	add := func(names []string) {
		for _, name := range names {
			if _, ok := m[name]; ok && !seen[name] {
				keys, seen[name] = append(keys, name), true
			}
		}
	}
	// The chart's items say nothing about a list that the user replaced.
	if _, replaced := s.Layers.Setter(p.UpToList()); !replaced || !p.InList() {
		for doc, rest := range s.chartFiles(p) {
			add(doc.Keys(rest))
			if len(keys) == len(m) {
				return keys
			}
		}
	}
	for _, l := range s.Layers {
		if l.Document != nil {
			add(l.Document.Keys(p))
		}
	}
	add(slices.Sorted(maps.Keys(m)))
	return keys
}

// InSourceOrder makes an edit write its value the way the value at p is written
// in the file that it comes from.
func (s Stack) InSourceOrder(e Edit, p Path) Edit {
	if s.Chosen && s.Layers[s.Target].Sets(p) {
		return e.Like(s.Layers[s.Target].Document, p)
	}
	if i, ok := s.Layers.Setter(p); ok && s.Layers[i].Document != nil {
		return e.Like(s.Layers[i].Document, p)
	}
	for doc, rest := range s.chartFiles(p) {
		if _, ok := Lookup(doc.Values(), rest); ok {
			return e.Like(doc, rest)
		}
	}
	return e
}

// Write returns the stack with a new version of one of its files.
func (s Stack) Write(doc *Document) (Stack, error) {
	if doc.Encrypted() {
		return s, &EncryptedError{doc.Name()}
	}
	written := append(slices.Clip(s.Written), doc)
	if s.Manifest != nil {
		next, err := s.Manifest.Reread(doc)
		next.Written, next.Released = written, s.Released
		return next, err
	}
	s.Written, s.Layers = written, slices.Clone(s.Layers)
	for i, l := range s.Layers {
		if l.Document == nil || l.Document.Name() != doc.Name() {
			continue
		}
		if l.IsDefaults() && s.defaults == nil {
			s.defaults = l.Document
		}
		s.Layers[i].Document = doc
	}
	return s, nil
}
