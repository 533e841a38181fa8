package workspace

import (
	"slices"

	"helm-tweak/model"
	"helm-tweak/render/check"
	"helm-tweak/ui/internal/core/files"
)

// Stack returns the layers as model routes edits over them.
func (s *Snapshot) Stack() model.Stack {
	stack := model.Stack{Layers: s.Layers, Target: s.Target, Chosen: s.Chosen, Saved: s.savedLayers}
	if s.HasChart() || s.defaults != nil {
		stack.Chart = s.Chart
	}
	if s.intercept != nil {
		stack.Manifest = parameters{s}
	}
	if s.hasPlaces() {
		stack.Place = s.place
	}
	return stack
}

func (s *Snapshot) savedLayers() model.Layers {
	saved, err := s.Saved()
	if err != nil {
		return s.Layers
	}
	return saved.Layers
}

// parameters is the model.Manifest of a snapshot.
type parameters struct{ s *Snapshot }

func (p parameters) Intercept(e model.Edit) (*model.Document, bool, error) { return p.s.intercept(e) }

func (p parameters) Reread(doc *model.Document) (model.Stack, error) {
	next, err := p.s.After(model.Stack{Written: []*model.Document{doc}}, nil)
	if err != nil {
		return p.s.Stack(), err
	}
	return next.Stack(), nil
}

// Apply returns the snapshot after edits to the effective values.
func (s *Snapshot) Apply(edits ...model.Edit) (*Snapshot, error) {
	if len(edits) == 0 {
		return s, nil
	}
	return s.After(s.Stack().Apply(edits...))
}

// A Change is edits to the effective values, or else a new text for one layer.
type Change struct {
	Edits    []model.Edit
	Document *model.Document
}

// IsZero reports whether the change does nothing.
func (c Change) IsZero() bool { return len(c.Edits) == 0 && c.Document == nil }

// With returns the snapshot after a change.
func (s *Snapshot) With(c Change) (*Snapshot, error) {
	if c.Document != nil {
		return s.After(s.Stack().Write(c.Document))
	}
	return s.Apply(c.Edits...)
}

// ApplyFix is Apply for a fix.
func (s *Snapshot) ApplyFix(fix check.Fix) (*Snapshot, error) { return s.After(fix.Apply(s.Stack())) }

// After returns the snapshot with the files that edits of its Stack have
// written. It takes their error too, and passes that on.
func (s *Snapshot) After(edited model.Stack, err error) (*Snapshot, error) {
	if err != nil {
		return nil, err
	}
	f, err := s.Files.With(edited.Written, edited.Released)
	if err != nil {
		return nil, err
	}
	next, err := s.recipe.derive(f)
	if err != nil {
		return nil, err
	}
	if less := pruned(s, next); less != f {
		return s.recipe.derive(less)
	}
	return next, nil
}

// pruned returns the files of a snapshot without a patch that an edit has just emptied.
func pruned(before, after *Snapshot) *files.State {
	for i, l := range after.Layers {
		had := func(was model.Layer) bool { return was.ID() == l.ID() && len(was.Values()) > 0 }
		if after.values == nil || len(l.Values()) > 0 || !slices.ContainsFunc(before.Layers, had) {
			continue
		}
		if doc := after.values.Pruned(i); doc != nil {
			if f, err := after.Files.With([]*model.Document{doc}, nil); err == nil {
				return f
			}
		}
	}
	return after.Files
}

// WithFiles returns the release as other files give it, with the same layer chosen.
func (s *Snapshot) WithFiles(f *files.State) (*Snapshot, error) { return s.recipe.derive(f) }

// WithText returns the release with another text in one of its files.
func (s *Snapshot) WithText(name string, text []byte) (*Snapshot, error) {
	f, err := s.Files.WithText(name, text)
	if err != nil {
		return nil, err
	}
	return s.WithFiles(f)
}
