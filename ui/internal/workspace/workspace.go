package workspace

import (
	"bytes"
	"maps"
	"slices"

	"helm-tweak/model"
)

// A Workspace is a snapshot with a history and files to save. It belongs to one
// goroutine.
type Workspace struct {
	now        *Snapshot
	undo, redo []step
	// changes counts what other programs did to the files, oldest first. A step
	// catches up with them when it is restored, so undo never reverts them.
	changes []change
	// contested holds the files in which another program and the user changed
	// the same key. Saving one asks first.
	contested map[string]bool
}

// New returns a workspace that starts at s.
func New(s *Snapshot) *Workspace { return &Workspace{now: s, contested: map[string]bool{}} }

// Now returns the present snapshot.
func (w *Workspace) Now() *Snapshot { return w.now }

// Commit makes a snapshot that was derived from Now the present one, as one
// step of undo that changed key. It reports false if nothing changed.
func (w *Workspace) Commit(next *Snapshot, key model.Path) bool {
	if maps.EqualFunc(next.files, w.now.files, bytes.Equal) && len(next.Released()) == len(w.now.Released()) {
		return false
	}
	w.undo, w.redo = append(w.undo, newStep(w.now, key, len(w.changes))), nil
	w.now = next
	return true
}

// Undo goes back one step and returns the key that it changed.
func (w *Workspace) Undo() (key model.Path, ok bool, err error) { return w.travel(&w.undo, &w.redo) }

// Redo repeats the step that Undo took back.
func (w *Workspace) Redo() (key model.Path, ok bool, err error) { return w.travel(&w.redo, &w.undo) }

func (w *Workspace) travel(from, to *[]step) (model.Path, bool, error) {
	if len(*from) == 0 {
		return nil, false, nil
	}
	target := (*from)[len(*from)-1]
	next, err := target.draft(w.now)
	if err != nil {
		return nil, false, err
	}
	maps.Copy(next.disk, w.now.disk)
	if next.saved = w.now.saved; len(next.Layers) == len(w.now.Layers) {
		next.Target = w.now.Target
	}
	for _, c := range w.changes[target.changes:] {
		if _, err := next.absorb(c); err != nil {
			return nil, false, err
		}
	}
	if err := next.setChart(w.now.loaded()); err != nil {
		return nil, false, err
	}
	if next, err = next.sealed(); err != nil {
		return nil, false, err
	}
	*from, *to = (*from)[:len(*from)-1], append(*to, newStep(w.now, target.key, len(w.changes)))
	w.now = next
	return target.key, true, nil
}

// Retarget sends later edits to layer i, which must be editable.
func (w *Workspace) Retarget(i int) {
	next := *w.now
	next.Target = i
	w.now = &next
}

// Name gives the unnamed file a name, in the present and in the history.
func (w *Workspace) Name(name string) error {
	rename := func(s *Snapshot) (*Snapshot, error) {
		next := s.draft()
		i := slices.IndexFunc(s.Layers, func(l model.Layer) bool { return l.Document != nil && l.Document.Name() == Unnamed })
		doc, err := model.ParseDocument(name, nil)
		if err != nil {
			return nil, err
		}
		// Written anew, because the name decides between YAML and JSON.
		if doc, err = doc.Apply(model.Set(nil, s.Layers[i].Values()).Like(s.Layers[i].Document, nil)); err != nil {
			return nil, err
		}
		next.Layers[i] = model.Layer{Name: name, Document: doc}
		next.files[name], next.disk[name] = doc.Bytes(), s.disk[Unnamed]
		delete(next.files, Unnamed)
		delete(next.disk, Unnamed)
		return next.sealed()
	}
	if err := checkCreatable(name); err != nil {
		return err
	}
	now, err := rename(w.now)
	if err != nil {
		return err
	}
	for _, steps := range [][]step{w.undo, w.redo} {
		for i, st := range steps {
			s, err := st.draft(w.now)
			if err == nil {
				s, err = rename(s)
			}
			if err != nil {
				return err
			}
			steps[i] = newStep(s, st.key, st.changes)
		}
	}
	w.now = now
	return nil
}
