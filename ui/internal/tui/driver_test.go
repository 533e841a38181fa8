package tui

import (
	"context"
	"io"
	"path/filepath"
	"strings"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"helm-tweak/ui/internal/cli"
	"helm-tweak/ui/internal/core"
	"helm-tweak/ui/internal/settings"
	"helm-tweak/ui/internal/tui/live"
	"helm-tweak/ui/internal/tui/uitest"
)

// A driver plays Bubble Tea's loop around an editor. After each step it waits
// until the editor is idle, and never sleeps.
type driver struct {
	*testing.T
	*Editor
	file     string
	messages chan tea.Msg
	hasQuit  bool
}

// start opens the shop chart with a values file that holds text.
func start(t *testing.T, text string, args ...string) *driver {
	t.Helper()
	file := uitest.Write(t, filepath.Join(t.TempDir(), "prod.yaml"), text)
	d := open(t, append([]string{uitest.Shop(), "-f", file}, args...)...)
	d.file = file
	return d
}

// open runs the editor's command line.
func open(t *testing.T, args ...string) *driver {
	t.Helper()
	d := &driver{T: t, messages: make(chan tea.Msg, 100)}
	opened, finish, exited := make(chan *core.Editing), make(chan struct{}), make(chan struct{})
	var stderr strings.Builder
	app := cli.App{Stdout: io.Discard, Stderr: &stderr, CanEdit: func() error { return nil }, Edit: func(s *core.Editing, _ bool) error {
		opened <- s
		<-finish
		return nil
	}}
	go func() {
		defer close(exited)
		app.Run(context.Background(), args)
	}()
	select {
	case session := <-opened:
		d.Editor = New(session, settings.Default(), false)
		d.gate.patience = time.Hour // whether a question comes must not depend on the machine
	case <-exited:
		t.Fatalf("the editor did not start: %s", &stderr)
	}
	t.Cleanup(func() {
		d.drafts.drop()
		d.Close()
		close(finish)
		<-exited
	})
	d.launch(d.Init())
	return d.Resize(160, 50).Until("the survey", func() bool { return !d.shapes.surveying })
}

func (d *driver) launch(cmd tea.Cmd) {
	if cmd != nil {
		go func() { d.messages <- cmd() }()
	}
}

func (d *driver) send(msg tea.Msg) {
	switch msg := msg.(type) {
	case nil:
	case tea.BatchMsg:
		for _, cmd := range msg {
			d.launch(cmd)
		}
	case tea.QuitMsg:
		d.hasQuit = true
	default:
		_, cmd := d.Update(msg)
		d.launch(cmd)
		d.View()
		if d.crash != nil {
			d.Fatalf("the editor panicked: %v", d.crash)
		}
	}
}

// Until handles messages until a condition holds and the editor is idle.
func (d *driver) Until(what string, holds func() bool) *driver {
	d.Helper()
	for d.jobs.busy > 0 || d.results.done < live.Traced || d.ready != nil || !holds() {
		select {
		case msg := <-d.messages:
			d.send(msg)
		case <-time.After(time.Minute):
			d.Fatalf("still waiting for %s:\n%s", what, d.Screen())
		}
	}
	return d
}

func (d *driver) settle() *driver {
	return d.Until("the editor to be idle", func() bool { return true })
}

func (d *driver) Resize(width, height int) *driver {
	d.send(tea.WindowSizeMsg{Width: width, Height: height})
	return d.settle()
}

func keyNamed(name string) tea.KeyMsg {
	for k := tea.KeyF20; k <= tea.KeyBackspace; k++ {
		if k != tea.KeyRunes && (tea.Key{Type: k}).String() == name {
			return tea.KeyMsg{Type: k, Runes: []rune(name)[:strings.Count(name, " ")]}
		}
	}
	return tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(name)}
}

// Press sends keys by name, and any other word as typed text, all at once as a
// fast typist would.
func (d *driver) Press(keys ...string) *driver {
	d.Helper()
	for _, key := range keys {
		d.send(keyNamed(key))
	}
	return d.settle()
}

func (d *driver) Paste(text string) *driver {
	d.send(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(text), Paste: true})
	return d.settle()
}

func (d *driver) Select(path string) *driver { return d.Press("/", path, "enter") }

func (d *driver) Set(path, text string) *driver {
	return d.Select(path).Press("e", "ctrl+u", text, "enter")
}

func (d *driver) Screen() string { return ansi.Strip(d.View()) }

func (d *driver) Shows(texts ...string) *driver {
	d.Helper()
	for _, text := range texts {
		if !strings.Contains(d.Screen(), text) {
			d.Fatalf("%q is not on the screen:\n%s", text, d.Screen())
		}
	}
	return d
}

func (d *driver) Hides(texts ...string) *driver {
	d.Helper()
	for _, text := range texts {
		if strings.Contains(d.Screen(), text) {
			d.Fatalf("%q is on the screen:\n%s", text, d.Screen())
		}
	}
	return d
}

func (d *driver) Await(text string) *driver {
	d.Helper()
	return d.Until(text, func() bool { return strings.Contains(d.Screen(), text) })
}

func (d *driver) At(path string) *driver {
	d.Helper()
	if got := d.screen.tree.Path().String(); got != path {
		d.Fatalf("the cursor is on %s; want %s:\n%s", got, path, d.Screen())
	}
	return d
}

// Save presses ctrl+s, and goes on if the review opens.
func (d *driver) Save() *driver {
	d.Helper()
	if strings.Contains(d.Press("ctrl+s").Screen(), "keep editing") {
		d.Press("enter")
	}
	return d
}

// Saves saves and checks the file.
func (d *driver) Saves(want string) *driver {
	d.Helper()
	return d.Save().FileIs(want)
}

func (d *driver) FileIs(want string) *driver {
	d.Helper()
	if got := uitest.Read(d, d.file); got != want {
		d.Fatalf("the file holds\n%s\nwant\n%s\n%s", got, want, d.Screen())
	}
	return d
}
