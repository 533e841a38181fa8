//go:build unix

package ui

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
)

// A terminal runs a program on a pseudo-terminal that answers no query.
type terminal struct {
	testing.TB
	cmd     *exec.Cmd
	pty     *os.File
	changed chan struct{}
	closed  chan struct{}

	mu     sync.Mutex
	screen *vt.Emulator
	raw    bytes.Buffer
}

func launch(t testing.TB, width, height int, env []string, program string, args ...string) *terminal {
	t.Helper()
	term := &terminal{
		TB: t, cmd: exec.Command(program, args...), screen: vt.NewEmulator(width, height),
		changed: make(chan struct{}, 1), closed: make(chan struct{}),
	}
	// CI=true would make the libraries skip the very queries that must not be sent.
	term.cmd.Env = append(append(os.Environ(), "TERM=xterm-256color", "CI=", "NO_COLOR=", "TMUX=", "STY=", "VISUAL="), env...)
	var err error
	if term.pty, err = pty.StartWithSize(term.cmd, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)}); err != nil {
		t.Fatal(err)
	}
	go func() { _, _ = io.Copy(io.Discard, term.screen) }() // its answers go nowhere
	go func() {
		defer close(term.closed)
		_, _ = io.Copy(term, term.pty)
	}()
	t.Cleanup(term.stop)
	return term
}

func (t *terminal) stop() {
	_ = t.cmd.Process.Kill()
	_ = t.cmd.Wait()
	t.pty.Close()
}

// Write takes the program's output.
func (t *terminal) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.raw.Write(data)
	select {
	case t.changed <- struct{}{}:
	default:
	}
	return t.screen.Write(data)
}

func (t *terminal) text() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.screen.String()
}

func (t *terminal) output() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.raw.String()
}

func (t *terminal) Type(keys string) *terminal {
	t.Helper()
	if _, err := t.pty.WriteString(keys); err != nil {
		t.Fatal(err)
	}
	return t
}

func (t *terminal) until(what string, holds func() bool) *terminal {
	t.Helper()
	for deadline := time.After(time.Minute); !holds(); {
		select {
		case <-t.changed:
		case <-deadline:
			t.Fatalf("still waiting for %s:\n%s", what, t.text())
		}
	}
	return t
}

func (t *terminal) Await(text string) *terminal {
	t.Helper()
	return t.until(fmt.Sprintf("%q", text), func() bool { return strings.Contains(t.text(), text) })
}

// Exit waits for the program to end and returns its status.
func (t *terminal) Exit() int {
	t.Helper()
	select {
	case <-t.closed:
	case <-time.After(time.Minute):
		t.Fatalf("still running:\n%s", t.text())
	}
	return exitStatus(t.cmd.Wait())
}

// Restored checks that the screen and the cursor are the shell's again.
func (t *terminal) Restored() {
	t.Helper()
	out := t.output()
	if strings.LastIndex(out, "\x1b[?1049l") < strings.LastIndex(out, "\x1b[?1049h") || strings.LastIndex(out, "\x1b[?25h") < strings.LastIndex(out, "\x1b[?25l") {
		t.Errorf("the terminal was not restored: %q", out[max(len(out)-200, 0):])
	}
}
