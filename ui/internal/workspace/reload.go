package workspace

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"helm-tweak/model"
	"helm-tweak/render"
)

// A change is what another program did to a file.
type change struct {
	name          string
	before, after []byte
}

func readDisk(name string) (*diskFile, error) {
	if name == Unnamed {
		return &diskFile{missing: true}, nil
	}
	data, err := ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return &diskFile{missing: true}, nil
	}
	return &diskFile{data: data}, err
}

// A Reloaded says what Reload found.
type Reloaded struct {
	Files     []string     // that had changed on disk
	Contested []model.Path // keys changed both there and here; the user's value stays
}

// Reload takes in what changed on disk and keeps the unsaved edits on top. A
// file that is gone or does not parse is left as it was, and saving it asks.
func (w *Workspace) Reload() (Reloaded, error) {
	var done Reloaded
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(w.now.files)) {
		disk, err := readDisk(name)
		if err == nil && (disk.missing || disk.equal(w.now.disk[name])) {
			continue
		}
		var contested []model.Path
		if err == nil {
			contested, err = w.take(name, disk)
		}
		if err != nil {
			errs = append(errs, err)
			continue
		}
		done.Files, done.Contested = append(done.Files, name), append(done.Contested, contested...)
	}
	return done, errors.Join(errs...)
}

func (w *Workspace) take(name string, disk *diskFile) ([]model.Path, error) {
	c := change{name, w.now.disk[name].data, disk.data}
	saved, err := w.now.Saved()
	if err != nil {
		return nil, err
	}
	saved.disk[name] = disk
	if err := saved.putBytes(name, disk.data); err != nil {
		return nil, err
	}
	next := w.now.draft()
	next.disk[name], next.saved = disk, saved.Layers
	contested, err := next.absorb(c)
	if err != nil {
		return nil, err
	}
	if next, err = next.sealed(); err != nil {
		return nil, err
	}
	w.now, w.changes = next, append(w.changes, c)
	w.contested[name] = w.contested[name] || len(contested) > 0
	return contested, nil
}

// SetChart takes in a chart that was loaded again, and reports whether it differs.
func (w *Workspace) SetChart(chart *render.Chart) (bool, error) {
	if chart == w.now.loaded() {
		return false, nil
	}
	next := w.now.draft()
	if err := next.setChart(chart); err != nil {
		return false, err
	}
	if sameChart(next.Chart, w.now.Chart) {
		return false, nil
	}
	next, err := next.sealed()
	if err == nil {
		w.now = next
	}
	return err == nil, err
}

// absorb merges a change into a draft: the new text, with the draft's edits made
// again on it. It returns the keys that both sides changed.
func (s *Snapshot) absorb(c change) ([]model.Path, error) {
	mine := s.files[c.name]
	if bytes.Equal(mine, c.before) {
		return nil, s.putBytes(c.name, c.after)
	}
	merged, contested, err := replayFile(c.name, c.before, mine, c.after)
	if _, broken := errors.AsType[*model.SyntaxError](err); broken {
		return nil, err
	} else if err != nil {
		return nil, fmt.Errorf("cannot make your edits again on the new %s: %w", c.name, err)
	}
	return contested, s.putBytes(c.name, merged)
}

// Discard drops the unsaved edits to a file and takes what is on disk, as a
// step that can be undone.
func (w *Workspace) Discard(name string) error {
	if _, err := w.Reload(); err != nil {
		return err
	}
	next := w.now.draft()
	if err := next.putBytes(name, w.now.disk[name].data); err != nil {
		return err
	}
	next, err := next.sealed()
	if err == nil {
		w.Commit(next, nil)
		delete(w.contested, name)
	}
	return err
}
