package files

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// A Writer replaces files. It follows symlinks, keeps modes and owners, and lets
// only the user read a new file, since values hold secrets. The zero value is ready to use.
type Writer struct {
	// Hasty does not wait for the disk, so the text outlives the process but maybe not the machine.
	Hasty bool
	// Before, if set, is called before each write and rename, which its error fails.
	Before func(name string) error
}

// A replacement is one file of a save. Its names are real, absolute paths.
type replacement struct {
	Path string `json:"path"`
	// New holds the new text until it is renamed to Path, and Old the old text
	// until the save is over. Old is empty if there was no file.
	New string `json:"new"`
	Old string `json:"old,omitempty"`
	// The sums tell after a kill which text the file has.
	NewSum string `json:"newSum"`
	OldSum string `json:"oldSum,omitempty"`

	name         string // as the user knows it
	info         fs.FileInfo
	data, former []byte
}

// Write replaces one file in one step.
func (w Writer) Write(name string, data []byte) error {
	r, err := newReplacement(name, data)
	if err == nil {
		err = w.create(r.New, data, r.info)
	}
	if err == nil {
		err = w.rename(r.New, r.Path)
	}
	if err != nil {
		r.clean()
		return cannotSave(name, err)
	}
	return nil
}

// WriteAll replaces all of some files or none. Every text, old and new, is in a
// file of its own before the first rename, and a journal says so for Recover.
func (w Writer) WriteAll(texts map[string][]byte) error {
	names := slices.Sorted(maps.Keys(texts))
	switch len(names) {
	case 0:
		return nil
	case 1:
		return w.Write(names[0], texts[names[0]])
	}
	j, err := newJournal(names, texts)
	if err == nil {
		err = j.write(w)
	}
	if err != nil {
		return err
	}
	if err := w.prepare(j); err != nil {
		j.clean()
		return fmt.Errorf("%w; no file was changed", err)
	}
	for n, r := range j.Files {
		if err := w.rename(r.New, r.Path); err != nil {
			return w.undo(j, n, cannotSave(r.name, err))
		}
	}
	j.clean()
	return nil
}

func (w Writer) prepare(j *journal) error {
	for _, r := range j.Files {
		err := w.create(r.New, r.data, r.info)
		if err == nil && r.Old != "" {
			err = w.create(r.Old, r.former, r.info)
		}
		if err != nil {
			return cannotSave(r.name, err)
		}
	}
	return nil
}

// undo puts the first n files back after a failure. If that fails too, the journal stays.
func (w Writer) undo(j *journal, n int, failure error) error {
	for _, r := range j.Files[:n] {
		if err := w.restore(r); err != nil {
			return fmt.Errorf("%w; %s cannot be put back (%w), and the next run will try again", failure, r.name, cause(err))
		}
	}
	j.clean()
	return fmt.Errorf("%w; no file was changed", failure)
}

func (w Writer) restore(r replacement) error {
	if r.Old == "" {
		return os.Remove(r.Path)
	}
	return w.rename(r.Old, r.Path)
}

func cannotSave(name string, err error) error {
	return fmt.Errorf("cannot save %s: %w", name, cause(err))
}

// newReplacement refuses a file that cannot be written, and writes nothing yet.
func newReplacement(name string, data []byte) (replacement, error) {
	path, err := followLinks(name)
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err != nil {
		return replacement{}, err
	}
	r := replacement{Path: path, New: temporary(path), name: name, data: data}
	r.info, err = os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return r, err
	case !r.info.Mode().IsRegular():
		return r, errors.New("it is not a regular file")
	case !writable(path, r.info):
		return r, errors.New("the file is read-only") // which a rename would not respect
	}
	return r, nil
}

// temporary returns a new name in a file's folder, from which a rename is atomic.
func temporary(path string) string {
	return filepath.Join(filepath.Dir(path), ".helm-tweak-"+rand.Text()[:12]+".tmp")
}

func (r replacement) clean() {
	for _, name := range []string{r.New, r.Old} {
		_ = os.Remove(name) // it may never have been made, or be renamed by now
	}
}

func writable(path string, info fs.FileInfo) bool {
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	return err == nil && f.Close() == nil && info.Mode().Perm()&0o222 != 0
}

// create writes a new file with the mode and owner of another, which may be nil.
func (w Writer) create(name string, data []byte, like fs.FileInfo) error {
	f, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer f.Close()
	if err := w.before(name); err != nil {
		return err
	}
	if _, err := f.Write(data); err != nil {
		return err
	}
	if like != nil {
		keepOwner(f, like)
		if err := f.Chmod(like.Mode()); err != nil {
			return err
		}
	}
	if !w.Hasty {
		if err := f.Sync(); err != nil {
			return err
		}
	}
	return f.Close()
}

func (w Writer) rename(from, to string) error {
	if err := w.before(to); err != nil {
		return err
	}
	return os.Rename(from, to)
}

func (w Writer) before(name string) error {
	if w.Before == nil {
		return nil
	}
	return w.Before(name)
}
