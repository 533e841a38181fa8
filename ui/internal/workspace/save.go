package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// ErrUnnamed is Save's error until Name has been called.
var ErrUnnamed = errors.New("the values have no file yet")

// A ChangedError is a file that another program changed since it was read.
type ChangedError struct{ File string }

func (e *ChangedError) Error() string { return e.File + " changed on disk" }

// Save writes the unsaved files and returns their names. It stops with a
// *ChangedError at a file that changed on disk, unless overwrite names it.
// Whatever fails, the edits stay and each file is wholly old or wholly new.
func (w *Workspace) Save(overwrite ...string) ([]string, error) {
	names := w.now.Unsaved()
	if w.now.IsNew() && len(names) == 0 {
		names = append(names, w.now.File())
	}
	for _, name := range names {
		if name == Unnamed {
			return nil, ErrUnnamed
		}
		disk, err := readDisk(name)
		if err != nil {
			return nil, err
		}
		if (w.contested[name] || !disk.equal(w.now.disk[name])) && !slices.Contains(overwrite, name) {
			return nil, &ChangedError{name}
		}
	}
	for i, name := range names {
		if err := WriteFile(name, w.now.files[name]); err != nil {
			return names[:i], err
		}
		next := w.now.draft()
		next.disk[name] = &diskFile{data: next.files[name]}
		if i == len(names)-1 {
			next.saved = next.Layers
		}
		w.now = next
		delete(w.contested, name)
	}
	return names, nil
}

// WriteFile replaces a file in one step. It follows symlinks, keeps the mode
// and owner, and lets only the user read a new file, since values hold secrets.
func WriteFile(name string, data []byte) error { return writeFile(name, data, true) }

func writeFile(name string, data []byte, sync bool) error {
	if err := replaceFile(name, data, sync); err != nil {
		return fmt.Errorf("cannot save %s: %w", name, cause(err))
	}
	return nil
}

func replaceFile(name string, data []byte, sync bool) error {
	path, err := followLinks(name)
	if err != nil {
		return err
	}
	old, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return err
	case !old.Mode().IsRegular():
		return errors.New("it is not a regular file")
	case !writable(path, old):
		return errors.New("the file is read-only") // which a rename would not respect
	}
	temp, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*.tmp")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	defer temp.Close()
	if _, err := temp.Write(data); err != nil {
		return err
	}
	if old != nil {
		keepOwner(temp, old)
		if err := temp.Chmod(old.Mode()); err != nil {
			return err
		}
	}
	if sync {
		if err := temp.Sync(); err != nil {
			return err
		}
	}
	if err := temp.Close(); err != nil {
		return err
	}
	return os.Rename(temp.Name(), path)
}

func writable(path string, info fs.FileInfo) bool {
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	return err == nil && f.Close() == nil && info.Mode().Perm()&0o222 != 0
}

// followLinks returns the file that name leads to, which need not exist.
func followLinks(name string) (string, error) {
	path, err := filepath.EvalSymlinks(name)
	if !errors.Is(err, fs.ErrNotExist) {
		return path, err
	}
	target, err := os.Readlink(name)
	if err != nil {
		return name, nil
	}
	if !filepath.IsAbs(target) {
		target = filepath.Dir(name) + string(filepath.Separator) + target // Join would resolve ".." before the links
	}
	return followLinks(target)
}

// checkCreatable refuses a name that is taken or has no folder.
func checkCreatable(name string) error {
	if _, err := os.Lstat(name); err == nil {
		return fmt.Errorf("%s exists; choose another name, or open it with -f", name)
	}
	if info, err := os.Stat(filepath.Dir(name)); name == Unnamed || err != nil || !info.IsDir() {
		return fmt.Errorf("there is no folder for %q", name)
	}
	return nil
}
