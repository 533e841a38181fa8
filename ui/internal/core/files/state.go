// Package files holds the text of every open file: what the disk had, the
// unsaved edits, one history of undo, and the drafts that outlive a crash. It
// knows nothing of charts or releases.
package files

import (
	"bytes"
	"io/fs"
	"maps"
	"slices"
	"sync"

	"helm-tweak/model"
)

// Unnamed is the name of the file that edits go to when no -f was given.
const Unnamed = ""

// A State is every open file at one moment. It is immutable, but for opening a
// file when it is first asked for, so any goroutine may use it.
type State struct {
	disk   *disk
	edited map[string]*text // the files that differ from the disk
	// released lists the keys that edits have taken from --set flags. Undo must
	// give them back, so they are kept with the files.
	released []model.Path
}

// A text is one version of a file.
type text struct {
	data     []byte
	missing  bool
	document func() (*model.Document, error)
}

func newText(name string, data []byte) *text {
	return &text{data: data, document: sync.OnceValues(func() (*model.Document, error) { return model.ParseDocument(name, data) })}
}

func (t *text) equal(other *text) bool {
	return t.missing == other.missing && bytes.Equal(t.data, other.data)
}

// A disk is the files as they were last read or saved.
type disk struct {
	read    func(name string) ([]byte, error)
	fresh   string // what the unnamed file has been named
	unnamed *text  // what it starts from, if anything

	mu    sync.Mutex
	texts map[string]*text
}

// Open returns a state without edits, whose files come from read.
func Open(read func(name string) ([]byte, error)) *State {
	return &State{disk: &disk{read: read, texts: map[string]*text{}}}
}

// WithUnnamed returns the state with a text that the unnamed file starts from.
func (s *State) WithUnnamed(data []byte) *State {
	t := newText(Unnamed, data)
	t.missing = true
	d := s.disk.with(Unnamed, t)
	d.unnamed = t
	return &State{disk: d, edited: s.edited, released: s.released}
}

// open returns a file as it was when it was first asked for.
func (d *disk) open(name string) (*text, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if known := d.texts[name]; known != nil {
		return known, nil
	}
	t, err := d.look(name)
	if err == nil {
		d.texts[name] = t
	}
	return t, err
}

// known returns a file that is open, or nil.
func (d *disk) known(name string) *text {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.texts[name]
}

func (d *disk) with(name string, t *text) *disk {
	d.mu.Lock()
	defer d.mu.Unlock()
	next := &disk{read: d.read, fresh: d.fresh, unnamed: d.unnamed, texts: maps.Clone(d.texts)}
	next.texts[name] = t
	return next
}

func (s *State) text(name string) (*text, error) {
	if t := s.edited[name]; t != nil {
		return t, nil
	}
	return s.disk.open(name)
}

// Read returns a file's text. Its error for a missing one is fs.ErrNotExist.
func (s *State) Read(name string) ([]byte, error) {
	t, err := s.text(name)
	if err != nil {
		return nil, err
	}
	if t.missing {
		return nil, &readError{name, fs.ErrNotExist}
	}
	return t.data, nil
}

// Document returns a values file, parsed. A missing one is empty.
func (s *State) Document(name string) (*model.Document, error) {
	t, err := s.text(name)
	if err != nil {
		return nil, err
	}
	return t.document()
}

// WithText returns the state with a file's unsaved text, as another editor holds it.
func (s *State) WithText(name string, data []byte) (*State, error) {
	if _, err := s.disk.open(name); err != nil {
		return nil, err
	}
	return s.put(name, newText(name, data)), nil
}

// IsPrefilled reports whether the unnamed file started from a text.
func (s *State) IsPrefilled() bool { return s.disk.unnamed != nil }

// Holds reports whether a file is open.
func (s *State) Holds(name string) bool { return s.disk.known(name) != nil }

// Missing reports whether an open file is not on disk.
func (s *State) Missing(name string) bool {
	t := s.disk.known(name)
	return t != nil && t.missing
}

// Names lists the open files, sorted.
func (s *State) Names() []string {
	s.disk.mu.Lock()
	defer s.disk.mu.Unlock()
	return slices.Sorted(maps.Keys(s.disk.texts))
}

// NewFile returns the name of the file that began as Unnamed.
func (s *State) NewFile() string { return s.disk.fresh }

// Unsaved lists the files that differ from the disk, sorted.
func (s *State) Unsaved() []string { return slices.Sorted(maps.Keys(s.edited)) }

// Differing lists the files whose unsaved edits differ in another state, sorted.
func (s *State) Differing(other *State) []string {
	names := slices.Compact(slices.Sorted(slices.Values(append(s.Unsaved(), other.Unsaved()...))))
	return slices.DeleteFunc(names, func(name string) bool {
		return s.edited[name] != nil && other.edited[name] != nil && s.edited[name].equal(other.edited[name])
	})
}

// Released returns the keys that edits have taken from --set flags.
func (s *State) Released() []model.Path { return s.released }

// Saved returns the state without its edits.
func (s *State) Saved() *State { return &State{disk: s.disk} }

// SameDisk reports whether nothing was saved or reloaded between two states.
func (s *State) SameDisk(other *State) bool { return other != nil && s.disk == other.disk }

// With returns the state with new versions of open files, and more keys
// taken from flags.
func (s *State) With(docs []*model.Document, released []model.Path) (*State, error) {
	next := &State{disk: s.disk, edited: s.edited, released: slices.Concat(s.released, released)}
	for _, doc := range docs {
		if !s.Holds(doc.Name()) {
			return nil, &notHeldError{doc.Name()}
		}
		t := newText(doc.Name(), doc.Bytes())
		if doc.Outer() == nil { // it is parsed already
			t.document = func() (*model.Document, error) { return doc, nil }
		}
		next = next.put(doc.Name(), t)
	}
	return next, nil
}

type notHeldError struct{ name string }

func (e *notHeldError) Error() string { return e.name + " is not a file that can be saved" }

// put returns the state with another text for an open file.
func (s *State) put(name string, t *text) *State {
	next := &State{disk: s.disk, edited: make(map[string]*text, len(s.edited)+1), released: s.released}
	maps.Copy(next.edited, s.edited)
	next.edited[name] = t
	if bytes.Equal(t.data, s.disk.known(name).data) {
		delete(next.edited, name)
	}
	return next
}

// over returns the state with another version of a file on disk, and its own
// text of that file unchanged.
func (s *State) over(name string, onDisk *text) *State {
	mine, _ := s.text(name) // it is open
	return (&State{disk: s.disk.with(name, onDisk), edited: s.edited, released: s.released}).put(name, mine)
}

func (s *State) equal(other *State) bool {
	return maps.EqualFunc(s.edited, other.edited, (*text).equal) && len(s.released) == len(other.released)
}
