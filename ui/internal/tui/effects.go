package tui

import (
	"cmp"
	"context"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"helm-tweak/model"
	"helm-tweak/render/secret"
	"helm-tweak/ui/internal/core"
	"helm-tweak/ui/internal/core/engine"
	"helm-tweak/ui/internal/core/workspace"
	"helm-tweak/ui/internal/tui/mode"
	"helm-tweak/ui/internal/tui/pane/preview"
	"helm-tweak/ui/internal/tui/pane/tree"
)

// do carries out an effect.
func (e *Editor) do(effect mode.Effect) {
	s := e.screen
	switch f := effect.(type) {
	case mode.All:
		for _, each := range f {
			e.do(each)
		}
	case mode.While:
		if s.mode == f.Mode {
			e.do(f.Effect)
		}
	case mode.Open:
		_, typing := f.Mode.(mode.Typist)
		s.mode, s.inPreview = f.Mode, s.inPreview && !typing
	case mode.Close:
		s.mode = nil
	case mode.Notice:
		s.notice = f
	case mode.Preview:
		e.results.submit(s.Now(), f.Change)
	case mode.Commit:
		e.commit(f)
	case mode.Changed:
		e.changed(f.Key)
	case mode.Switch:
		e.switchTo(f)
	case mode.Select:
		s.inPreview = false
		s.tree.Select(f.Key)
	case mode.Type:
		if s.mode != nil && f.Text != "" {
			e.do(s.mode.Key(s, tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(f.Text), Paste: true}))
		}
	case mode.Unfold:
		s.tree.Unfold()
	case mode.Act:
		e.do(e.act(f.Action))
	case mode.Hold:
		if earlier := e.ready; earlier != nil {
			e.ready = func() bool { return earlier() && f.Ready() }
		} else {
			e.ready = f.Ready
		}
		e.abandon = f.Abandon
		if f.Then != nil {
			e.next, e.abandon = append(e.next, f.Then), func() { e.next = nil }
		}
		if f.Key.Type != tea.KeyNull {
			e.held, e.abandon = []tea.KeyMsg{f.Key}, func() {}
		}
	case mode.DropKeys:
		e.held, e.next = nil, nil
	case mode.Learn:
		e.do(e.shapes.learn(f))
	case mode.Then:
		e.do(f())
	default:
		e.start(effect)
	}
}

// start begins an effect that goes on outside the editor's goroutine.
func (e *Editor) start(effect mode.Effect) {
	switch f := effect.(type) {
	case mode.Await:
		e.jobs.await(f)
	case mode.Work:
		e.jobs.work(f)
	case mode.Ask:
		turns := e.results.live
		e.jobs.work(func() (then mode.Then) {
			answer := make(chan mode.Then, 1)
			turns.Do(func(ctx context.Context, with *engine.Engine) { answer <- f(ctx, with) })
			if len(answer) > 0 {
				then = <-answer
			}
			return then
		})
	case mode.Run:
		e.jobs.run(f.Cmd)
	case mode.Exec:
		e.away.Store(true)
		e.jobs.run(tea.ExecProcess(f.Cmd, func(err error) tea.Msg {
			e.away.Store(false)
			then := f.Done(err)
			return mode.Then(func() mode.Effect { return mode.All{e.screen.resumed(), then()} })
		}))
	}
}

func (e *Editor) commit(c mode.Commit) {
	before := e.screen.Now()
	changed := e.screen.ws.Commit(c.Next, c.Key)
	if !changed {
		e.do(mode.All{mode.Preview{}, mode.Notice{Text: c.Same}})
		return
	}
	var effects string
	if len(c.Edit.Path) > 0 {
		effects = workspace.SideEffects(before, c.Next, c.Edit)
	}
	notes := slices.DeleteFunc([]string{cmp.Or(effects, c.Done), elsewhere(before, c.Next)}, func(note string) bool { return note == "" })
	e.screen.notice = mode.Notice{Text: strings.Join(notes, "; ")}
	e.changed(c.Key)
	if !c.Judged {
		e.do(e.gate.review(before, c))
	}
}

// switchTo shows another release. The files, their edits and their history stay.
func (e *Editor) switchTo(f mode.Switch) {
	s, r := e.screen, e.results
	was := s.Now()
	if f.Anew {
		s.ws, e.gate.intent = workspace.New(f.To), core.Intent{}
		clear(e.trees)
	} else if err := s.ws.Switch(f.To); err != nil {
		e.do(mode.Complain("%s", secret.Error(err)))
		return
	}
	now := s.Now()
	if !f.Alike {
		e.search.End()
		e.do(e.side.set(manifests))
		e.trees[was.Subject()] = *s.tree
		known, wasShown := e.trees[now.Subject()]
		if !wasShown || f.Anew {
			known = *tree.New(now)
		}
		*s.tree, *s.preview, s.table, s.inPreview = known, preview.Pane{}, nil, false
		e.shapes.forget()
	}
	r.stop()
	*r, s.failure = results{live: r.live, left: r.request}, nil
	*e.uses = uses{screen: s, results: r, asked: e.uses.asked + 1, opening: !f.Alike, jump: f.Alike}
	e.tour.visited, e.browser.blank = -1, false
	s.tree.SetFindings(nil)
	s.preview.SetFindings(nil)
	e.changed(nil)
	e.do(mode.All{e.disk.follow(), e.drafts.look(now.Home, now.ID)})
}

// elsewhere names the layers that a step changed besides the one in the header.
func elsewhere(before, after *workspace.Snapshot) string {
	var names []string
	for _, l := range workspace.ChangedLayers(before, after) {
		if l.ID() != after.Layers[after.Target].ID() {
			names = append(names, l.String())
		}
	}
	if len(names) == 0 {
		return ""
	}
	return "changed in " + strings.Join(names, ", ")
}

// changed brings the screen up to the workspace's present snapshot.
func (e *Editor) changed(key model.Path) {
	s := e.screen
	if !e.browser.blank {
		e.results.submit(s.Now(), workspace.Change{})
	}
	refreshRedactor(s, e.results)
	s.tree.SetSnapshot(s.Now())
	if _, exists := model.Lookup(s.Now().Shown(), key); exists && len(key) > 0 {
		s.tree.Select(key)
	}
	e.do(mode.All{e.drafts.write(), e.browser.check()})
}

// A finisher marks the last step of patient work.
type finisher func(mode.Then) mode.Then

// patiently says what it is doing in the background, and holds later keys back
// until that is finished. Cancelling drops them, and the work's result.
func patiently(what string, work func(done finisher) mode.Then) mode.Effect {
	var over bool
	done := func(then mode.Then) mode.Then {
		return func() mode.Effect {
			if over {
				return nil
			}
			over = true
			return mode.All{mode.Notice{}, then}
		}
	}
	hold := mode.Hold{Ready: func() bool { return over }, Abandon: func() { over = true }}
	return mode.All{mode.Notice{Text: what}, hold, mode.Work(func() mode.Then { return work(done) })}
}

// jobs collects the commands of one Update.
type jobs struct {
	commands []tea.Cmd
	busy     int // work that is under way and ends by itself
}

func (j *jobs) run(cmd tea.Cmd) { j.commands = append(j.commands, cmd) }

func (j *jobs) flush() tea.Cmd {
	cmd := tea.Batch(j.commands...)
	j.commands = nil
	return cmd
}

// await runs wait off the editor's goroutine, and brings a panic back to it.
func (j *jobs) await(wait func() mode.Then) {
	j.run(func() (msg tea.Msg) {
		defer func() {
			if r := recover(); r != nil {
				msg = mode.Then(func() mode.Effect { panic(r) })
			}
		}()
		then := wait()
		if then == nil {
			return nil
		}
		return then
	})
}

func (j *jobs) work(work func() mode.Then) {
	j.busy++
	j.await(func() mode.Then {
		then := work()
		return func() mode.Effect {
			j.busy--
			if then == nil {
				return nil
			}
			return then()
		}
	})
}
