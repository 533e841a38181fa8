package files

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// A saving is a save of two files that exist and one that does not.
type saving struct {
	*testing.T
	dir string
}

var (
	oldTexts = map[string]string{"a.yaml": "key: 1\n", "b.yaml": "other: 2\n"}
	newTexts = map[string]string{"a.yaml": "{}\n", "b.yaml": "other: 2\nkey: 1\n", "c.yaml": "new: 3\n"}
)

func newSaving(t *testing.T) saving {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	s := saving{t, t.TempDir()}
	for name, text := range oldTexts {
		s.write(name, text)
	}
	return s
}

func (s saving) write(name, text string) {
	if err := os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o640); err != nil {
		s.Fatal(err)
	}
}

// run saves. A panic stands for a kill, since the writer defers no cleaning up.
func (s saving) run(before func(call int) error) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = r.(error)
		}
	}()
	texts, calls := map[string][]byte{}, 0
	for name, text := range newTexts {
		texts[filepath.Join(s.dir, name)] = []byte(text)
	}
	return Writer{Hasty: true, Before: func(string) error { calls++; return before(calls) }}.WriteAll(texts)
}

func (s saving) texts() map[string]string {
	texts := map[string]string{}
	entries, _ := os.ReadDir(s.dir)
	for _, entry := range entries {
		data, _ := os.ReadFile(filepath.Join(s.dir, entry.Name()))
		texts[entry.Name()] = string(data)
	}
	return texts
}

var errFault = errors.New("fault")

// The journal is written and renamed, then five texts are written and three renamed.
const steps = 10

func TestASaveIsAllOrNothing(t *testing.T) {
	faults := map[string]func(call, n int) error{
		"one step fails":   func(call, n int) error { return map[bool]error{true: errFault}[call == n] },
		"the disk is gone": func(call, n int) error { return map[bool]error{true: errFault}[call >= n] },
		"a kill": func(call, n int) error {
			if call == n {
				panic(errFault)
			}
			return nil
		},
	}
	for name, fault := range faults {
		for n := 1; n <= steps+1; n++ {
			s, want := newSaving(t), oldTexts
			if n > steps {
				want = newTexts
			}
			err := s.run(func(call int) error { return fault(call, n) })
			halfway := !maps.Equal(s.texts(), want)
			if (err == nil) != (n > steps) || halfway && name == "one step fails" {
				t.Errorf("%s at %d: %v, and the folder holds %q", name, n, err, s.texts())
			}
			notes := Recover()
			if !maps.Equal(s.texts(), want) || halfway && !strings.Contains(strings.Join(notes, ""), "it has been undone") || len(Recover()) > 0 {
				t.Errorf("%s at %d: the next run says %q, and leaves %q", name, n, notes, s.texts())
			}
		}
	}
}

func killedAtLastRename(t *testing.T) saving {
	s := newSaving(t)
	_ = s.run(func(call int) error {
		if call == steps {
			panic(errFault)
		}
		return nil
	})
	return s
}

func TestASaveThatWasKilledAfterItsLastRenameStands(t *testing.T) {
	s := killedAtLastRename(t)
	s.write("c.yaml", newTexts["c.yaml"])
	if notes := Recover(); !maps.Equal(s.texts(), newTexts) || !strings.Contains(notes[0], "all its files were written") {
		t.Errorf("the next run says %q, and leaves %q", notes, s.texts())
	}
}

func TestRecoveryKeepsWhatWasWrittenSince(t *testing.T) {
	s := killedAtLastRename(t)
	s.write("a.yaml", "mine: 4\n")
	if notes := Recover(); s.texts()["a.yaml"] != "mine: 4\n" || s.texts()["b.yaml"] != newTexts["b.yaml"] || !strings.Contains(notes[0], "the old text of") {
		t.Errorf("the next run says %q, and leaves %q", notes, s.texts())
	}
}
