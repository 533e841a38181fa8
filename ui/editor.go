package ui

import (
	"fmt"
	"sync/atomic"

	tea "github.com/charmbracelet/bubbletea"

	"helm-tweak/keymap"
	"helm-tweak/render"
	"helm-tweak/render/check"
	"helm-tweak/ui/internal/cli"
	"helm-tweak/ui/internal/pane/preview"
	"helm-tweak/ui/internal/pane/tree"
	"helm-tweak/ui/internal/settings"
	"helm-tweak/ui/internal/theme"
	"helm-tweak/ui/internal/workspace"
)

// editor is the root Bubble Tea model. It routes keys to panes and modes, turns
// them into edits, and shows what comes back from the background.
type editor struct {
	keys    keymap.Map
	theme   *theme.Theme
	session cli.Session
	ws      *workspace.Workspace
	live    *workspace.Live
	watcher *workspace.Watcher
	drafts  *workspace.Drafts

	tree    *tree.Pane
	preview preview.Pane
	mode    mode // the field or dialog that has the keyboard, if any

	width, height int
	inPreview     bool
	zoomed        bool
	mouse         bool
	masked        bool
	notice        notice

	request   int64            // the newest request to live
	latest    workspace.Update // the newest update with a result
	good      workspace.Update // the newest one that rendered
	done      workspace.Stage  // how far the newest request has come
	findings  []check.Finding
	visited   int  // index of the finding that ] and [ came to last
	placeless bool // that finding shows in neither pane
	uses      uses
	search    search
	compare   comparison

	// A key whose meaning depends on work in the background waits for it, and
	// so do the keys behind it.
	held  []tea.KeyMsg
	ready func() bool

	commands []tea.Cmd
	busy     int // background jobs under way
	crash    any
	away     atomic.Bool // $EDITOR has the terminal
}

// A mode takes the keyboard until it ends.
type mode interface {
	key(msg tea.KeyMsg)
	hints() []hint
}

// A notice is a message that stays until the next key.
type notice struct {
	text string
	bad  bool
}

// An outcome is what a background job wants done on the editor's goroutine.
type outcome func()

func newEditor(session cli.Session, prefs settings.Settings) *editor {
	e := &editor{
		keys: prefs.Keys, theme: theme.New(prefs.Theme), mouse: prefs.Mouse, session: session,
		ws: workspace.New(session.Snapshot), live: workspace.NewLive(session.Engine), visited: -1,
	}
	e.submit()
	e.tree = tree.New(session.Snapshot)
	e.setMasked(prefs.HideSecrets)
	e.follow(true)
	return e
}

func (e *editor) close() {
	e.live.Close()
	if e.watcher != nil {
		e.watcher.Close()
	}
}

// Init implements tea.Model.
func (e *editor) Init() tea.Cmd {
	e.awaitUpdate()
	e.watch()
	e.offerDraft()
	if e.mouse {
		e.run(tea.EnableMouseCellMotion)
	}
	return e.flush()
}

// Update implements tea.Model. A panic ends the program in good order.
func (e *editor) Update(msg tea.Msg) (_ tea.Model, cmd tea.Cmd) {
	defer func() {
		if r := recover(); r != nil {
			e.crash, cmd = r, tea.Quit
		}
	}()
	if e.crash != nil {
		return e, tea.Quit
	}
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		e.width, e.height = msg.Width, msg.Height
	case tea.KeyMsg:
		e.press(msg)
	case tea.MouseMsg:
		e.point(msg)
	case tea.ResumeMsg:
		e.resumed()
	case outcome:
		msg()
	}
	if e.ready != nil && e.ready() {
		held := e.held
		e.held, e.ready = nil, nil
		for _, key := range held {
			e.press(key)
		}
	}
	e.resize()
	return e, e.flush()
}

func (e *editor) press(msg tea.KeyMsg) {
	// Fast typing arrives as one message. A paste is text, never keys.
	if msg.Type == tea.KeyRunes && len(msg.Runes) > 1 && !msg.Paste {
		for i, r := range msg.Runes {
			e.press(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{r}, Alt: msg.Alt && i == 0})
		}
		return
	}
	// So does Esc and the key after it, as that key with alt.
	if msg.Alt && !e.knowsAlt(msg) {
		e.press(tea.KeyMsg{Type: tea.KeyEsc})
		msg.Alt = false
	}
	if e.ready != nil {
		if e.held = append(e.held, msg); e.fieldAction(msg) == keymap.Cancel {
			e.held, e.ready = nil, nil
		}
		return
	}
	e.notice = notice{}
	was := e.tree.Path()
	switch {
	case e.mode != nil:
		e.mode.key(msg)
	case msg.Paste:
		e.paste(e.tree.Path(), pasted(msg))
	default:
		e.act(msg)
	}
	if e.resize(); !e.tree.Path().Equal(was) {
		e.placeless = e.placeless && e.notice.text != ""
		e.follow(true)
	}
}

// knowsAlt reports whether a key with alt means something as it is.
func (e *editor) knowsAlt(msg tea.KeyMsg) bool {
	switch msg.String() {
	case "alt+b", "alt+f", "alt+d", "alt+backspace", "alt+left", "alt+right": // by words, in a field
		if e.mode != nil {
			return true
		}
	}
	return e.keys.Lookup(msg.String(), keymap.Anywhere, keymap.Moving, keymap.Tree, keymap.Preview, keymap.Field, keymap.Dialog) != ""
}

// fieldAction returns what a key means in a text field.
func (e *editor) fieldAction(msg tea.KeyMsg) keymap.Action {
	if msg.Paste {
		return ""
	}
	return e.keys.Lookup(msg.String(), keymap.Field)
}

// hold presses a key again once ready is true.
func (e *editor) hold(msg tea.KeyMsg, ready func() bool) {
	e.held, e.ready = []tea.KeyMsg{msg}, ready
}

func (e *editor) run(cmd tea.Cmd) { e.commands = append(e.commands, cmd) }

func (e *editor) flush() tea.Cmd {
	cmd := tea.Batch(e.commands...)
	e.commands = nil
	return cmd
}

// await runs wait off the editor's goroutine, and then its outcome on it. wait
// must not touch the editor.
func (e *editor) await(wait func() outcome) {
	e.run(func() (msg tea.Msg) {
		defer func() {
			if r := recover(); r != nil {
				msg = outcome(func() { panic(r) })
			}
		}()
		if done := wait(); done != nil {
			return done
		}
		return nil
	})
}

// background is await for work that ends by itself.
func (e *editor) background(work func() outcome) {
	e.busy++
	e.await(func() outcome {
		done := work()
		return func() {
			if e.busy--; done != nil {
				done()
			}
		}
	})
}

func (e *editor) say(format string, args ...any) {
	e.notice = notice{text: fmt.Sprintf(format, args...)}
}

func (e *editor) complain(format string, args ...any) {
	e.notice = notice{text: fmt.Sprintf(format, args...), bad: true}
}

// failure returns why the newest values do not render, or nil.
func (e *editor) failure() *render.Failure {
	if e.latest.Result == nil {
		return nil
	}
	return e.latest.Result.Failure
}
