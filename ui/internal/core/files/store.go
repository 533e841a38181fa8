package files

import (
	"path/filepath"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"helm-tweak/model"
)

// A Store is the open files with their one history. It is a value: each method
// returns another store, so a caller can look at the result and not keep it.
type Store struct {
	now        *State
	undo, redo *step
	// changes holds what other programs did to the files, oldest first. A step
	// catches up with them when it is restored, so undo never reverts them.
	changes []change
	// contested holds, by file, the keys that another program and the user both
	// changed. Saving such a file asks first.
	contested map[string][]model.Path
}

// A step is a state to return to, and the key that leaving it changed. There
// may be thousands, so of an edited file it keeps only how it differs from the disk.
type step struct {
	disk     *disk
	edits    map[string][]udiff.Edit
	released []model.Path
	key      model.Path
	changes  int // how many of Store.changes it has seen
	earlier  *step
}

// NewStore returns a store without history.
func NewStore(now *State) Store { return Store{now: now} }

// Now returns the present state.
func (s Store) Now() *State { return s.now }

// Commit makes a state that was derived from Now the present one, as one step
// of undo that changed key. It reports false if nothing changed.
func (s Store) Commit(next *State, key model.Path) (Store, bool) {
	if next.equal(s.now) {
		return s, false
	}
	return s.Mark(next, key), true
}

// Mark is Commit for a step that counts even if no file changes.
func (s Store) Mark(next *State, key model.Path) Store {
	s.undo, s.redo = newStep(s.now, key, len(s.changes), s.undo), nil
	s.now = next
	return s
}

func newStep(s *State, key model.Path, changes int, earlier *step) *step {
	edits := map[string][]udiff.Edit{}
	for name, t := range s.edited {
		edits[name] = udiff.Lines(string(s.disk.known(name).data), string(t.data))
		for i, edit := range edits[name] {
			edits[name][i].New = strings.Clone(edit.New) // or it would keep the whole text alive
		}
	}
	return &step{s.disk, edits, s.released, key, changes, earlier}
}

// text returns a file as the step has it, or false if it was not open then.
func (st *step) text(name string) ([]byte, bool) {
	base := st.disk.known(name)
	if base == nil {
		return nil, false
	}
	if len(st.edits[name]) == 0 {
		return base.data, true
	}
	data, _ := udiff.ApplyBytes(base.data, st.edits[name]) // they were made from this text
	return data, true
}

// CanUndo reports whether there is a step to go back to.
func (s Store) CanUndo() bool { return s.undo != nil }

// CanRedo reports whether there is a step that Undo took back.
func (s Store) CanRedo() bool { return s.redo != nil }

// WithoutRedo returns the store without the steps that Undo took back.
func (s Store) WithoutRedo() Store {
	s.redo = nil
	return s
}

// Undo goes back one step and returns the key that it changed.
func (s Store) Undo() (Store, model.Path, error) {
	to := s.undo
	now, err := s.restore(to)
	s.now, s.undo, s.redo = now, to.earlier, newStep(s.now, to.key, len(s.changes), s.redo)
	return s, to.key, err
}

// Redo repeats the step that Undo took back.
func (s Store) Redo() (Store, model.Path, error) {
	s.undo, s.redo = s.redo, s.undo
	s, key, err := s.Undo()
	s.undo, s.redo = s.redo, s.undo
	return s, key, err
}

func (s Store) restore(st *step) (*State, error) {
	next := &State{disk: s.now.disk, edited: s.now.edited, released: st.released}
	for _, name := range next.Names() {
		data, wasOpen := st.text(name)
		if !wasOpen {
			continue
		}
		for _, c := range s.changes[st.changes:] {
			if c.name != name {
				continue
			}
			var err error
			data, _, err = c.absorb(data)
			if err != nil {
				return nil, err
			}
		}
		next = next.put(name, newText(name, data))
	}
	return next, nil
}

// Name gives the unnamed file a name, in the present and in the history.
func (s Store) Name(name string) (Store, error) {
	if err := checkCreatable(name); err != nil {
		return s, err
	}
	disks := map[*disk]*disk{}
	rename := func(from *State, data []byte) *State {
		if disks[from.disk] == nil {
			d := from.disk.with(name, missingText(name))
			delete(d.texts, Unnamed)
			d.fresh, disks[from.disk] = name, d
		}
		next := from.put(Unnamed, from.disk.known(Unnamed))
		next.disk = disks[from.disk]
		return next.put(name, newText(name, inFormatOf(name, data)))
	}
	var renameAll func(st *step) *step
	renameAll = func(st *step) *step {
		if st == nil {
			return nil
		}
		was := &State{disk: st.disk, released: st.released}
		for file := range st.edits {
			data, _ := st.text(file)
			was = was.put(file, newText(file, data))
		}
		data, _ := st.text(Unnamed)
		return newStep(rename(was, data), st.key, st.changes, renameAll(st.earlier))
	}
	t, _ := s.now.text(Unnamed) // it is on no disk, so reading it cannot fail
	s.now, s.undo, s.redo = rename(s.now, t.data), renameAll(s.undo), renameAll(s.redo)
	return s, nil
}

// inFormatOf writes YAML anew if a file's name asks for JSON.
func inFormatOf(name string, data []byte) []byte {
	from, err := model.ParseDocument(Unnamed, data)
	if err != nil || !strings.EqualFold(filepath.Ext(name), ".json") {
		return data
	}
	empty, _ := model.ParseDocument(name, nil)
	doc, err := empty.Apply(model.Set(nil, from.Values()).Like(from, nil))
	if err != nil {
		return data // Helm reads YAML under any name
	}
	return doc.Bytes()
}
