// Package tui is the root Bubble Tea model. It routes messages to panes and
// modes, carries out the effects that they return, and lays the screen out.
package tui

import (
	"sync/atomic"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"helm-tweak/keymap"
	"helm-tweak/ui/internal/core"
	"helm-tweak/ui/internal/core/workspace"
	"helm-tweak/ui/internal/settings"
	"helm-tweak/ui/internal/tui/live"
	"helm-tweak/ui/internal/tui/mode"
	"helm-tweak/ui/internal/tui/pane/tree"
)

// An Editor is one release on the screen, and the edits to every release that it has shown.
type Editor struct {
	screen  *screen
	results *results
	jobs    jobs

	search    *mode.Search
	uses      *uses
	side      *side
	shapes    *shapes
	register  mode.Register
	tour      *tour
	gate      *gate
	disk      *disk
	drafts    *drafts
	browser   *browser
	comparer  *comparer
	upgrader  *upgrader
	foresight *foresight
	trees     map[string]tree.Pane // of the releases that were shown before

	// A key whose meaning depends on work in the background waits for it, and
	// so do the keys behind it.
	held    []tea.KeyMsg
	next    mode.All // comes before them
	ready   func() bool
	abandon func() // if set, cancelling calls it and drops them

	crash any
	away  atomic.Bool // another program has the terminal
}

// New returns an editor, which takes over the engine until Close.
// Scratch values are the demo's: they get a word of welcome, and no draft.
func New(editing *core.Editing, prefs settings.Settings, scratch bool) *Editor {
	r := &results{live: live.New(editing.Engine)}
	blank := editing.Repository != nil && editing.Snapshot.Declared == nil
	if blank {
		r.done = live.Traced
	} else {
		r.submit(editing.Snapshot, workspace.Change{})
	}
	s := newScreen(workspace.New(editing.Snapshot), prefs)
	s.editing, s.repository = editing, editing.Repository
	e := &Editor{
		screen: s, results: r,
		search: &mode.Search{Tree: s.tree, Preview: s.preview},
		uses:   &uses{screen: s, results: r, opening: true},
		side:   &side{screen: s, results: r},
		shapes: &shapes{screen: s, open: editing.Engine.Shapes},
		tour:   &tour{screen: s, results: r, visited: -1},
		gate:   newGate(s),
	}
	e.drafts = &drafts{screen: s, gate: e.gate, off: scratch || editing.ListsInstalled() || editing.Snapshot.Files.IsPrefilled()} // stored values come from a Secret
	e.disk = &disk{screen: s, gate: e.gate, results: r, drafts: e.drafts}
	e.browser, e.comparer, e.trees = &browser{screen: s, disk: e.disk, blank: blank}, &comparer{screen: s, gate: e.gate, side: e.side}, map[string]tree.Pane{}
	e.upgrader = &upgrader{screen: s, side: e.side, gate: e.gate}
	e.foresight = &foresight{screen: s, results: r, side: e.side, isLive: editing.IsLive()}
	e.comparer.upgrader = e.upgrader
	if scratch {
		s.notice = welcome(s.keys)
	}
	refreshRedactor(s, r)
	return e
}

// Close stops the work in the background.
func (e *Editor) Close() {
	e.results.live.Close()
	e.gate.stop()
	e.results.stop()
	e.browser.close()
	e.upgrader.close()
	e.disk.close()
	e.shapes.close()
}

// Away reports whether another program has the terminal. Any goroutine may call it.
func (e *Editor) Away() bool { return e.away.Load() }

// Crash returns the panic that ended the editor, or nil.
func (e *Editor) Crash() any { return e.crash }

// KeepDraft stores what is unsaved when the editor ends unasked, and reports
// whether that will be offered at the next start.
func (e *Editor) KeepDraft() bool { return e.drafts.keep(e.crash == nil) }

// Init implements tea.Model.
func (e *Editor) Init() tea.Cmd {
	if e.browser.blank {
		found, _ := e.screen.repository.List(e.gate.ctx) // it was found when the editor opened
		e.do(e.browser.show(found))
	}
	if s := e.screen; s.Now().Files.IsPrefilled() {
		e.do(storedNotice(s.keys, s.Now().Cluster))
	} else if s.editing.Listed.Context != "" {
		e.do(e.showInstalled(s.editing.Listed))
	}
	e.do(mode.All{e.awaitUpdate(), e.disk.watch(), e.drafts.offer(), e.screen.resumed()})
	return e.jobs.flush()
}

// Update implements tea.Model. A panic ends the program in good order.
func (e *Editor) Update(msg tea.Msg) (_ tea.Model, cmd tea.Cmd) {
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
		e.screen.width, e.screen.height = msg.Width, msg.Height
	case tea.KeyMsg:
		e.shapes.lastKey.Store(time.Now().UnixNano())
		e.press(msg)
	case tea.MouseMsg:
		e.input(func() mode.Effect { return e.point(msg) })
	case tea.ResumeMsg:
		e.do(e.screen.resumed())
	case mode.Then:
		e.input(msg)
	}
	for e.ready != nil && e.ready() {
		held, next := e.held, e.next
		e.held, e.next, e.ready = nil, nil, nil
		e.input(mode.Just(next))
		for _, key := range held {
			e.press(key)
		}
	}
	e.screen.resize()
	e.do(e.side.turnPage())
	return e, e.jobs.flush()
}

func (e *Editor) press(msg tea.KeyMsg) {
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
	s := e.screen
	if e.ready != nil && len(e.held)+len(e.next) == 0 && e.ready() {
		e.ready = nil
	}
	if e.ready != nil {
		e.held = append(e.held, msg)
		if e.abandon != nil && mode.FieldAction(s, msg) == keymap.Cancel {
			e.abandon()
			e.held, e.ready, s.notice = nil, nil, mode.Notice{}
			e.do(e.browser.check())
		}
		return
	}
	s.notice = mode.Notice{}
	e.input(func() mode.Effect {
		switch {
		case s.mode != nil:
			return s.mode.Key(s, msg)
		case e.browser.shown:
			return e.browser.key(msg)
		case msg.Paste:
			return mode.Paste(s, s.tree.Path(), mode.Pasted(msg))
		}
		return e.route(msg)
	})
}

// input carries out a key, a click or an answer, and has the preview follow the cursor.
func (e *Editor) input(handle func() mode.Effect) {
	s := e.screen
	was := s.cursor()
	e.do(handle())
	e.do(e.comparer.follow())
	s.resize()
	e.uses.opening = e.uses.opening && !s.inPreview
	if !s.cursor().Equal(was) {
		e.tour.placeless = e.tour.placeless && s.notice.Text != ""
		e.do(e.uses.follow(true))
	}
}

// knowsAlt reports whether a key with alt means something as it is.
func (e *Editor) knowsAlt(msg tea.KeyMsg) bool {
	switch msg.String() {
	case "alt+b", "alt+f", "alt+d", "alt+backspace", "alt+left", "alt+right": // by words, in a field
		if e.screen.mode != nil || e.browser.shown {
			return true
		}
	}
	return e.screen.keys.Lookup(msg.String(), keymap.Anywhere, keymap.Moving, keymap.Tree, keymap.Preview, keymap.Compared, keymap.Upgrading, keymap.Field, keymap.Dialog) != ""
}

func (e *Editor) awaitUpdate() mode.Effect {
	updates := e.results.live
	return mode.Await(func() mode.Then {
		u, ok := updates.Next()
		if !ok {
			return nil
		}
		return func() mode.Effect { return mode.All{e.awaitUpdate(), e.receive(u)} }
	})
}

// receive shows an update. They come in order, so none is older than the screen.
func (e *Editor) receive(u live.Update) mode.Effect {
	s, r := e.screen, e.results
	if u.Number <= r.left {
		return nil
	}
	r.take(u)
	switch {
	case u.Err != nil && u.Number == r.request:
		return mode.Complain("%v", u.Err)
	case u.Err != nil:
	case u.Stage == live.Rendered:
		s.failure = u.Result.Failure
		refreshRedactor(s, r)
		if !e.side.active() {
			s.preview.SetSections(r.sections())
		}
		s.resize()
		if !e.side.active() {
			e.uses.showFresh(u)
		}
		return e.side.refresh()
	case u.Stage == live.Checked:
		showFindings(s, r)
	case u.Stage == live.Traced:
		return mode.All{e.uses.follow(e.uses.jump), e.uses.showOwn(), e.shapes.follow(), e.gate.prepare(), e.foresight.follow(u)}
	}
	return nil
}
