package files

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"helm-tweak/model"
)

// A readError is a file that cannot be read, with what to do about it.
type readError struct {
	name string
	err  error
}

func (e *readError) Unwrap() error { return e.err }

func (e *readError) Error() string {
	switch {
	case strings.Contains(e.name, "://"):
		return e.name + ": values are not fetched from the network; download the file and pass its path"
	case errors.Is(e.err, fs.ErrNotExist):
		return e.name + ": no such file; check the path, or create the file"
	}
	return fmt.Sprintf("cannot read %s: %v", e.name, cause(e.err))
}

// Read is model.ReadFile with errors that say what to do.
func Read(name string) ([]byte, error) {
	data, err := model.ReadFile(name)
	if _, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, &readError{name, err}
	}
	return data, err
}

// cause strips the operation and path from an error of the file system.
func cause(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	if e, ok := errors.AsType[*os.LinkError](err); ok {
		return e.Err
	}
	return err
}

// look returns a file as it is now.
func (d *disk) look(name string) (*text, error) {
	if name == Unnamed {
		return cmp.Or(d.unnamed, missingText(name)), nil
	}
	data, err := d.read(name)
	if errors.Is(err, fs.ErrNotExist) {
		return missingText(name), nil
	}
	return newText(name, data), err
}

func missingText(name string) *text {
	t := newText(name, nil)
	t.missing = true
	return t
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

// RealPath returns the one absolute name of a file, whatever links lead to it.
func RealPath(name string) string {
	if path, err := followLinks(name); err == nil {
		name = path
	}
	path, _ := filepath.Abs(name)
	return path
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
