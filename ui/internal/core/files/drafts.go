package files

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"
)

// draftVersion is the format of a draft file. Every later release reads it.
const draftVersion = 1

// A Draft is unsaved edits on disk.
type Draft struct {
	Version int         `json:"version"`
	Written time.Time   `json:"written"`
	Files   []draftFile `json:"files"`

	path string
}

// A draftFile has both texts, so that the edits can be made again on a file
// that has changed since.
type draftFile struct {
	Path   string `json:"path"` // absolute; empty for values that have no file yet
	Base   []byte `json:"base"`
	Edited []byte `json:"edited"`
}

// Drafts keeps one editor's unsaved edits where only the user can read them.
// A draft is named for the file that the editor opened and for its process, so
// two editors on one file neither overwrite nor offer each other's.
type Drafts struct{ prefix string }

// stateDir returns the folder for what the program keeps between runs.
func stateDir() (string, error) {
	if dir := os.Getenv("XDG_STATE_HOME"); dir != "" {
		return filepath.Join(dir, "helm-tweak"), nil
	}
	if runtime.GOOS == "windows" {
		dir, err := os.UserCacheDir()
		return filepath.Join(dir, "helm-tweak"), err
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "state", "helm-tweak"), err
}

// OpenDrafts returns the drafts of a subject: the file that an editor opened,
// and which of its releases, if it is a manifest.
func OpenDrafts(file, release string) (*Drafts, error) {
	dir, err := stateDir()
	if err != nil {
		return nil, err
	}
	subject := RealPath(file)
	if release != "" {
		subject += "\n" + release
	}
	sum := sha256.Sum256([]byte(subject))
	return &Drafts{prefix: filepath.Join(dir, "drafts", fmt.Sprintf("%x-", sum[:12]))}, nil
}

func (d *Drafts) own() string { return d.prefix + strconv.Itoa(os.Getpid()) + ".json" }

// Write stores the unsaved edits. With none, it removes the draft.
func (d *Drafts) Write(s *State) error {
	if len(s.Unsaved()) == 0 {
		d.Remove()
		return nil
	}
	draft := Draft{Version: draftVersion, Written: time.Now()}
	for _, name := range s.Unsaved() {
		draft.Files = append(draft.Files, draftFile{draftPath(name), s.disk.known(name).data, s.edited[name].data})
	}
	data, err := json.Marshal(draft)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(d.prefix), 0o700)
	}
	if err != nil {
		return err
	}
	// It must outlive the process, not the machine, so no key waits for the disk.
	return Writer{Hasty: true}.Write(d.own(), data)
}

// Remove deletes this editor's draft, if there is one.
func (d *Drafts) Remove() { _ = os.Remove(d.own()) }

func draftPath(name string) string {
	if name == Unnamed {
		return ""
	}
	return RealPath(name)
}

// Left returns the newest draft whose editor is gone, or nil. A draft that
// cannot be read is an error and stays where it is.
func (d *Drafts) Left() (*Draft, error) {
	entries, _ := os.ReadDir(filepath.Dir(d.prefix))
	var newest *Draft
	var errs []error
	for _, entry := range entries {
		path := filepath.Join(filepath.Dir(d.prefix), entry.Name())
		rest, ours := strings.CutPrefix(path, d.prefix)
		owner, _, _ := strings.Cut(rest, ".")
		pid, err := strconv.Atoi(owner)
		if !ours || err != nil || pid != os.Getpid() && isRunning(pid) {
			continue
		}
		if path == d.own() { // an earlier process had our number, as happens in containers
			aside := fmt.Sprintf("%s%d.%d.json", d.prefix, pid, time.Now().UnixNano())
			if os.Rename(path, aside) == nil {
				path = aside
			}
		}
		draft, err := readDraft(path)
		errs = append(errs, err)
		if err == nil && (newest == nil || draft.Written.After(newest.Written)) {
			newest = draft
		}
	}
	return newest, errors.Join(errs...)
}

func readDraft(path string) (*Draft, error) {
	draft := &Draft{path: path}
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, draft)
	}
	if err == nil && draft.Version != draftVersion {
		err = fmt.Errorf("its format %d is that of another release", draft.Version)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the draft %s: %w", path, cause(err))
	}
	return draft, nil
}

// Remove deletes a draft that was restored or is not wanted.
func (d *Draft) Remove() error { return os.Remove(d.path) }

// Restore makes a draft's edits on the files as they are now, as one step of undo.
func (s Store) Restore(d *Draft) (Store, error) {
	next, names := s.now, s.now.Names()
	for _, f := range d.Files {
		i := slices.IndexFunc(names, func(name string) bool { return draftPath(name) == f.Path })
		if i < 0 {
			return s, fmt.Errorf("the draft also has edits to %s; open that file too", f.Path)
		}
		name, data := names[i], f.Edited
		if now, _ := next.text(name); !bytes.Equal(now.data, f.Base) {
			merged, contested, err := change{name, f.Base, now.data}.absorb(data)
			if err != nil {
				return s, err
			}
			data, s = merged, s.contest(name, contested)
		}
		next = next.put(name, newText(name, data))
	}
	s, _ = s.Commit(next, nil)
	return s, nil
}

// Paths lists the real paths of the files that a draft has edits to.
func (d *Draft) Paths() (paths []string) {
	for _, f := range d.Files {
		paths = append(paths, f.Path)
	}
	return paths
}
