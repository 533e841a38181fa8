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
	data, err := readFile(name)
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
	var docs [3]*model.Document
	for i, data := range [][]byte{c.before, mine, c.after} {
		var err error
		if docs[i], err = model.ParseDocument(c.name, data); err != nil {
			return nil, err
		}
	}
	merged, contested, err := replay(docs[0], docs[1], docs[2])
	if err != nil {
		return nil, fmt.Errorf("cannot make your edits again on the new %s: %w", c.name, err)
	}
	return contested, s.put(merged)
}

// replay makes the edits that led from base to mine on theirs.
func replay(base, mine, theirs *model.Document) (*model.Document, []model.Path, error) {
	var contested []model.Path
	others := model.Differences(base.Values(), theirs.Values())
	for _, p := range model.Differences(base.Values(), mine.Values()) {
		// Indexes mean little once the other side has changed the list too.
		for _, other := range others {
			if other = other.UpToList(); other.Overlaps(p) {
				p = p[:min(len(p), len(other))]
			}
		}
		for _, e := range sameAs(mine, theirs, base, p) {
			if slices.ContainsFunc(others, e.Path.Overlaps) && !isAddition(base, theirs, e.Path) {
				contested = append(contested, e.Path)
			}
			var err error
			if theirs, err = theirs.Apply(e); err != nil {
				return nil, nil, err
			}
		}
	}
	return theirs, contested, nil
}

// sameAs returns the edits that give theirs what mine has at p. Where both
// sides added the same map, it keeps the keys of both.
func sameAs(mine, theirs, base *model.Document, p model.Path) []model.Edit {
	v, kept := model.Lookup(mine.Values(), p)
	other, has := model.Lookup(theirs.Values(), p)
	old, _ := model.Lookup(base.Values(), p)
	switch {
	case kept == has && model.Equal(v, other):
		return nil
	case !kept:
		return []model.Edit{model.Delete(p)}
	}
	e := model.Set(p, v).Like(mine, p)
	if model.TypeOf(v) != model.TypeMap || model.TypeOf(other) != model.TypeMap || !model.IsLeaf(old) {
		return []model.Edit{e}
	}
	var edits []model.Edit
	for _, part := range e.Parts() {
		edits = append(edits, sameAs(mine, theirs, base, part.Path)...)
	}
	return edits
}

// isAddition reports whether neither the base nor theirs has a value at p.
func isAddition(base, theirs *model.Document, p model.Path) bool {
	_, inBase := model.Lookup(base.Values(), p)
	_, inTheirs := model.Lookup(theirs.Values(), p)
	return !inBase && !inTheirs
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
