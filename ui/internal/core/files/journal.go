package files

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"helm-tweak/ui/internal/display"
)

// journalVersion is the format of a journal. Every later release reads it.
const journalVersion = 1

// A journal records a save of several files while that is under way. It holds
// names and checksums, and no values.
type journal struct {
	Version int           `json:"version"`
	Files   []replacement `json:"files"`

	path string
}

func journalDir() (string, error) {
	dir, err := stateDir()
	return filepath.Join(dir, "saves"), err
}

func sum(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

func newJournal(names []string, texts map[string][]byte) (*journal, error) {
	j := &journal{Version: journalVersion}
	for _, name := range names {
		r, err := newReplacement(name, texts[name])
		if i := slices.IndexFunc(j.Files, func(other replacement) bool { return other.Path == r.Path }); i >= 0 {
			if sum(r.data) == j.Files[i].NewSum {
				continue
			}
			err = fmt.Errorf("it is the same file as %s, which has other edits", j.Files[i].name)
		}
		if err == nil && r.info != nil {
			r.former, err = os.ReadFile(r.Path)
			r.Old, r.OldSum = temporary(r.Path), sum(r.former)
		}
		if err != nil {
			return nil, fmt.Errorf("%w; no file was changed", cannotSave(name, err))
		}
		r.NewSum = sum(r.data)
		j.Files = append(j.Files, r)
	}
	return j, nil
}

func (j *journal) write(w Writer) error {
	data, _ := json.Marshal(j) // it holds only strings
	dir, err := journalDir()
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	if err == nil {
		j.path = filepath.Join(dir, rand.Text()+".json")
		err = w.Write(j.path, data)
	}
	if err != nil {
		return fmt.Errorf("a save of several files is first recorded in the state folder, which XDG_STATE_HOME names: %w; no file was changed", err)
	}
	return nil
}

// clean ends the save. The journal goes last, so that no temporary file is forgotten.
func (j *journal) clean() {
	for _, r := range j.Files {
		r.clean()
	}
	_ = os.Remove(j.path) // if it stays, Recover finds nothing left to do
}

// Recover ends the saves that a kill has interrupted, and says what it did. One
// whose files were all renamed into place is complete, and any other is undone.
func Recover() (notes []string) {
	dir, err := journalDir()
	if err != nil {
		return nil // no save could have been recorded
	}
	entries, _ := os.ReadDir(dir) // likewise
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".json" {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		note, err := recoverSave(path)
		switch {
		case errors.Is(err, fs.ErrNotExist): // it was under way, and has ended
		case err != nil:
			notes = append(notes, fmt.Sprintf("a save was interrupted, and its files may be half changed: %v; %s lists them", err, path))
		case note != "":
			notes = append(notes, note)
		}
	}
	return notes
}

func recoverSave(path string) (string, error) {
	j := &journal{path: path}
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, j)
	}
	if err == nil && j.Version != journalVersion {
		err = fmt.Errorf("its format %d is that of another release", j.Version)
	}
	if err != nil {
		return "", err
	}
	j.Files = slices.DeleteFunc(j.Files, func(r replacement) bool {
		_, err := os.Stat(filepath.Dir(r.Path))
		return errors.Is(err, fs.ErrNotExist) // the checkout is gone
	})
	var paths []string
	for _, r := range j.Files {
		paths = append(paths, r.Path)
	}
	// A save that is under way holds these locks until its journal is gone.
	unlock, err := Lock(paths...)
	if err != nil {
		return "", err
	}
	defer unlock()
	if _, err := os.Stat(path); err != nil || len(paths) == 0 {
		j.clean()
		return "", err
	}
	outcome, err := j.end()
	return fmt.Sprintf("a save of %s was interrupted; %s", display.Some(paths), outcome), err
}

// end completes or undoes an interrupted save, and says which.
func (j *journal) end() (string, error) {
	var renamed, foreign []replacement
	for _, r := range j.Files {
		now, err := os.ReadFile(r.Path)
		switch {
		case err != nil && !errors.Is(err, fs.ErrNotExist):
			return "", err
		case err == nil && sum(now) == r.NewSum:
			renamed = append(renamed, r)
		case err == nil && sum(now) != r.OldSum, err != nil && r.Old != "":
			foreign = append(foreign, r)
		}
	}
	switch {
	case len(renamed) == len(j.Files):
		j.clean()
		return "all its files were written", nil
	case len(foreign) > 0:
		return j.leave(), nil
	}
	for _, r := range renamed {
		if _, err := os.Stat(r.Old); r.Old != "" && err != nil {
			continue // the save never got so far, and someone else wrote the same text
		}
		if err := (Writer{}).restore(r); err != nil {
			return "", fmt.Errorf("cannot put %s back: %w", r.Path, cause(err))
		}
	}
	j.clean()
	return "it has been undone", nil
}

// leave ends a save that can be neither completed nor undone, since that would
// lose what was written since. It names the texts that are left over.
func (j *journal) leave() string {
	var left []string
	for _, r := range j.Files {
		for _, kept := range [][2]string{{"old", r.Old}, {"new", r.New}} {
			if _, err := os.Stat(kept[1]); err == nil {
				left = append(left, fmt.Sprintf("the %s text of %s is in %s", kept[0], r.Path, filepath.Base(kept[1])))
			}
		}
	}
	_ = os.Remove(j.path) // if it stays, this is said again
	return strings.Join(append([]string{"its files have changed since, so they are left as they are"}, left...), "; ")
}
