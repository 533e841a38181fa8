//go:build unix

package compat

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/creack/pty"
)

// recordedIn is the folder in which the releases' editors were killed.
const recordedIn = "/tmp/shop"

// testdata/releases/README.md says how the drafts were made and named.
func TestTheDraftsOfEveryReleaseOpenWhole(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ draft, project, args, subject string }{
		{"draft.json", "project", "chart -f prod.yaml", "/prod.yaml"},
		{"repository-draft.json", "repository", ".", "\n*"},
	} {
		for _, file := range released(t, c.draft) {
			t.Run(filepath.Base(filepath.Dir(file))+"/"+c.draft, func(t *testing.T) {
				p := newProject(t, c.project)
				p.commit()
				data, err := os.ReadFile(file)
				must(t, err)
				data = bytes.ReplaceAll(data, []byte(recordedIn), []byte(p.dir))
				const endedProcess = 1 << 30
				sum := sha256.Sum256([]byte(p.dir + c.subject))
				write(t, filepath.Join(p.home, "helm-tweak", "drafts", fmt.Sprintf("%x-%d.json", sum[:12], endedProcess)), data)
				var draft struct {
					Files []struct {
						Path   string
						Edited []byte
					}
				}
				if must(t, json.Unmarshal(data, &draft)); len(draft.Files) == 0 {
					t.Fatal("the draft has no files")
				}

				e := p.edit(c.args)
				e.answer("Unsaved edits found", "y")
				e.answer("●", "\x13")
				if len(draft.Files) > 1 {
					e.answer("keep editing", "\r")
				}
				for _, f := range draft.Files {
					e.until(f.Path+" to be saved as the draft has it", func() bool {
						saved, _ := os.ReadFile(f.Path) // a save renames, so it is there at the next look
						return bytes.Equal(saved, f.Edited)
					})
				}
			})
		}
	}
}

// An editor is the program on a terminal.
type editor struct {
	t        *testing.T
	terminal *os.File

	mu     sync.Mutex
	output strings.Builder // since the last keys
}

func (p project) edit(args string) *editor {
	p.t.Helper()
	cmd := p.command(*program, args)
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: 160, Rows: 40})
	must(p.t, err)
	p.t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait() // it says that it was killed
		terminal.Close()
	})
	e := &editor{t: p.t, terminal: terminal}
	go func() {
		buffer := make([]byte, 1<<16)
		for n, err := 0, error(nil); err == nil; {
			n, err = terminal.Read(buffer)
			e.mu.Lock()
			e.output.Write(buffer[:n])
			e.mu.Unlock()
		}
	}()
	return e
}

func (e *editor) shown() string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.output.String()
}

func (e *editor) until(what string, done func() bool) {
	e.t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			e.t.Fatalf("waited in vain for %s; the editor wrote %q", what, e.shown())
		}
	}
}

// answer types keys once the editor has shown a text.
func (e *editor) answer(text, keys string) {
	e.t.Helper()
	e.until(text, func() bool { return strings.Contains(e.shown(), text) })
	e.mu.Lock()
	e.output.Reset()
	e.mu.Unlock()
	_, err := e.terminal.WriteString(keys)
	must(e.t, err)
}
