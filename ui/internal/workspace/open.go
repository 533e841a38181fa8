// Package workspace holds what the user is working on: a chart, its layers of
// values, the undo history and the files on disk. It hands out immutable,
// numbered snapshots and knows nothing of terminals.
package workspace

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render"
)

// A FlagArg is one --set flag as it was given.
type FlagArg struct {
	Kind model.FlagKind
	Arg  string
}

// An Input names a chart and its values, as helm template's arguments do.
type Input struct {
	Chart   *render.Chart // nil for the commands that edit a file without one
	Options render.Options
	Files   []string
	Flags   []FlagArg // in the order that Helm applies them
	Stdin   io.Reader // for the file "-"

	// Editing lets the last file be missing, and adds an unnamed file if there
	// is none to write to.
	Editing bool
	// OwnDefaults treats the chart's values.yaml, if it is the first file, as
	// the defaults layer rather than as overrides of itself.
	OwnDefaults bool
}

// Unnamed is the name of the file that edits go to when no -f was given.
const Unnamed = ""

// Load reads the input into a first snapshot.
func Load(in Input) (*Snapshot, error) {
	s := &Snapshot{Chart: in.Chart, Options: in.Options, files: map[string][]byte{}, disk: map[string]*diskFile{}}
	read := func(name string) ([]byte, error) {
		if strings.TrimSpace(name) == "-" && in.Stdin != nil {
			return model.ReadAll("standard input", in.Stdin)
		}
		return ReadFile(name)
	}
	for i, name := range in.Files {
		name = s.knownAs(name)
		data, err := read(name)
		missing := in.Editing && i == len(in.Files)-1 && errors.Is(err, fs.ErrNotExist)
		if err != nil && !missing {
			return nil, err
		}
		doc, err := model.ParseDocument(name, data)
		if err != nil {
			return nil, err
		}
		layer := model.Layer{Name: name, Document: doc}
		layer.Defaults = in.OwnDefaults && i == 0 && in.Chart != nil && sameFile(name, filepath.Join(in.Chart.Path(), "values.yaml"))
		s.Layers = append(s.Layers, layer)
		// A pipe can be read once and never written.
		if info, err := os.Stat(name); missing || err == nil && info.Mode().IsRegular() {
			s.files[name], s.disk[name] = data, &diskFile{data: data, missing: missing}
		}
	}
	if in.Editing && (len(s.Layers) == 0 || !s.Editable(len(s.Layers)-1)) {
		doc, _ := model.ParseDocument(Unnamed, nil)
		s.Layers = append(s.Layers, model.Layer{Name: "new file", Document: doc})
		s.files[Unnamed], s.disk[Unnamed] = nil, &diskFile{missing: true}
	}
	s.Target = len(s.Layers) - 1
	for _, f := range in.Flags {
		flag, err := model.NewFlag(f.Kind, f.Arg, read)
		if err != nil {
			return nil, err
		}
		s.Layers = append(s.Layers, model.Layer{Name: "--" + string(f.Kind), Flag: flag})
	}
	s.saved = s.Layers
	return s.sealed()
}

// knownAs returns the name under which a file is open already, or name itself.
func (s *Snapshot) knownAs(name string) string {
	if i := slices.IndexFunc(s.Layers, func(l model.Layer) bool { return sameFile(l.Name, name) }); i >= 0 {
		return s.Layers[i].Name
	}
	return name
}

func sameFile(a, b string) bool {
	x, errX := os.Stat(a)
	y, errY := os.Stat(b)
	return errX == nil && errY == nil && os.SameFile(x, y)
}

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

// ReadFile is model.ReadFile with errors that say what to do.
func ReadFile(name string) ([]byte, error) {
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
