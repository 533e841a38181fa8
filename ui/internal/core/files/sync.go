package files

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"

	"helm-tweak/model"
	"helm-tweak/ui/internal/display"
)

// A change is what another program did to a file.
type change struct {
	name          string
	before, after []byte
}

// absorb returns the new text with the edits in mine made again on it, and the
// keys that both sides changed.
func (c change) absorb(mine []byte) ([]byte, []model.Path, error) {
	if bytes.Equal(mine, c.before) || bytes.Equal(mine, c.after) {
		return c.after, nil, nil
	}
	merged, contested, err := replayFile(c.name, c.before, mine, c.after)
	if _, broken := errors.AsType[*model.SyntaxError](err); err != nil && !broken {
		err = fmt.Errorf("cannot make your edits again on the new %s: %w", c.name, err)
	}
	return merged, contested, err
}

// Reload takes in a file that changed on disk, with the unsaved edits on top.
// It returns the keys that both sides changed, where the user's value stays. A
// file that is gone stays as it was, and saving it asks.
func (s Store) Reload(name string) (next Store, changed bool, contested []model.Path, err error) {
	onDisk, err := s.now.disk.look(name)
	was := s.now.disk.known(name)
	if err != nil || onDisk.missing || onDisk.equal(was) {
		return s, false, nil, err
	}
	c := change{name, was.data, onDisk.data}
	mine, _ := s.now.text(name) // it is open
	merged, contested, err := c.absorb(mine.data)
	if err != nil {
		return s, false, nil, err
	}
	s.now = s.now.over(name, onDisk).put(name, newText(name, merged))
	s.changes = append(slices.Clip(s.changes), c)
	return s.contest(name, contested), true, contested, nil
}

func (s Store) contest(name string, keys []model.Path) Store {
	if len(keys) > 0 {
		all := map[string][]model.Path{}
		maps.Copy(all, s.contested)
		all[name], s.contested = slices.Concat(all[name], keys), all
	}
	return s
}

func (s Store) uncontest(name string) Store {
	s.contested = maps.Clone(s.contested)
	delete(s.contested, name)
	return s
}

// Discard drops the unsaved edits to a file, as a step that can be undone.
func (s Store) Discard(name string) Store {
	s, _ = s.Commit(s.now.put(name, s.now.disk.known(name)), nil)
	return s.uncontest(name)
}

// A ChangedError is a file that cannot be saved without losing what another
// program did to it.
type ChangedError struct {
	File    string
	Deleted bool
	// Keys are those that both sides changed, as far as that is known.
	Keys []model.Path
}

func (e *ChangedError) Error() string {
	if e.Deleted {
		return e.File + " was deleted or moved since it was read"
	}
	return e.File + " was changed by another program since it was read"
}

// check returns a *ChangedError if saving a file would undo another program's
// work. The answer holds for as long as the caller holds the Lock.
func (s Store) check(name string) error {
	onDisk, err := s.now.disk.look(name)
	if err != nil {
		return err
	}
	if was := s.now.disk.known(name); len(s.contested[name]) > 0 || !onDisk.equal(was) {
		return &ChangedError{File: name, Deleted: onDisk.missing && !was.missing, Keys: s.contested[name]}
	}
	return nil
}

// Stale reports whether an open file has changed on disk since it was read.
func (s *State) Stale() bool {
	return slices.ContainsFunc(s.Names(), func(name string) bool {
		onDisk, err := s.disk.look(name)
		return err != nil || !onDisk.equal(s.disk.known(name))
	})
}

// Saved says what a save did.
type Saved struct {
	Files []string
	Notes []string // on what the user would not expect
}

// Save writes all of some open files or none, while the caller holds their Lock.
// It returns a *ChangedError if that would undo another program's work in a
// file that overwrite does not name.
func (s Store) Save(w Writer, names []string, overwrite ...string) (Store, Saved, error) {
	next, saved, texts := s, Saved{Files: names}, map[string][]byte{}
	for _, name := range names {
		if err := s.check(name); err != nil && !slices.Contains(overwrite, name) {
			return s, Saved{}, err
		}
		if others := otherLinks(name); others > 0 {
			saved.Notes = append(saved.Notes, fmt.Sprintf("%s had %s, which a save cannot follow; the old text stays there", name, display.Count(others, "other hard link")))
		}
		t, _ := s.now.text(name) // it is open
		texts[name], next.now = t.data, next.now.over(name, &text{data: t.data, document: t.document})
		next = next.uncontest(name)
	}
	if err := w.WriteAll(texts); err != nil {
		return s, Saved{}, err
	}
	return next, saved, nil
}
