package tui

import (
	"context"
	"slices"
	"sync/atomic"

	tea "github.com/charmbracelet/bubbletea"

	"helm-tweak/keymap"
	"helm-tweak/render/secret"
	"helm-tweak/ui/internal/core/workspace"
	"helm-tweak/ui/internal/display"
	"helm-tweak/ui/internal/tui/mode"
	"helm-tweak/ui/internal/tui/pane"
)

// An upgrader takes the release to another version of its chart.
type upgrader struct {
	screen *screen
	side   *side
	gate   *gate
	last   *upgradeSteps
	cancel context.CancelFunc
}

func (u *upgrader) close() {
	if u.cancel != nil {
		u.cancel()
	}
}

// start offers the published versions, or goes back to the steps of an upgrade that is as it was left.
func (u *upgrader) start() mode.Effect {
	now := u.screen.Now()
	switch {
	case !now.HasChart():
		return mode.Say("there is no chart here to upgrade")
	case u.last != nil && u.last.made != nil && u.last.made.Files == now.Files && u.last.made.Chart == now.Chart:
		return u.last.open()
	}
	return u.wait("Listing the chart's versions", func(ctx context.Context, _ func(string)) mode.Then {
		versions, err := u.screen.editing.Versions(ctx, now)
		return func() mode.Effect {
			if len(versions) == 0 {
				notice := mode.Notice{}
				if err != nil {
					notice.Text = "no versions to pick from: " + secret.Error(err)
				}
				return mode.All{u.askFolder(), notice}
			}
			return u.offer(versions)
		}
	})
}

func (u *upgrader) offer(versions []string) mode.Effect {
	s, name, present := u.screen, u.screen.Now().Chart.Name(), u.screen.Now().Chart.Version()
	if wrapped := s.Now().Wrapped(); len(wrapped) == 1 {
		name, present = wrapped[0].Name, wrapped[0].Version
	}
	names := append([]string{"a folder or an archive…"}, versions...)
	finder := &mode.Finder{Title: "Upgrade " + name + " to", Names: names, Empty: "no such version"}
	finder.Row = func(i int) string {
		if names[i] == present {
			return display.Line(names[i]) + s.theme.Dim.Apply("  now")
		}
		return display.Line(names[i])
	}
	finder.Choose = func(i int) mode.Effect {
		if i == 0 {
			return u.askFolder()
		}
		return u.plan(names[i])
	}
	return finder.Open(1)
}

func (u *upgrader) askFolder() mode.Effect {
	return mode.Prompt("Upgrade to the chart in (folder, archive or version)", "", nil, func(name string) (mode.Effect, error) {
		if name == "" {
			return nil, nil
		}
		return u.plan(name), nil
	})
}

func (u *upgrader) plan(to string) mode.Effect {
	now := u.screen.Now()
	return u.wait("Upgrading to "+to, func(ctx context.Context, progress func(string)) mode.Then {
		upgrade, err := u.screen.editing.PlanUpgrade(ctx, now, to, progress)
		return func() mode.Effect {
			switch {
			case err != nil:
				return mode.Complain("%s", secret.Error(err))
			case u.screen.Now().Files != now.Files:
				return mode.Complain("the files changed meanwhile; start the upgrade again")
			}
			u.last = newUpgradeSteps(u.screen, u.side, u.gate, upgrade)
			return u.last.begin()
		}
	})
}

// wait shows the progress of work in the background, which cancelling ends.
func (u *upgrader) wait(title string, work func(ctx context.Context, progress func(string)) mode.Then) mode.Effect {
	ctx, cancel := context.WithCancel(context.Background())
	w := &waiting{title: title, cancel: cancel, moved: make(chan struct{}, 1)}
	u.cancel = cancel
	return mode.All{mode.Open{Mode: w}, w.redraw(ctx), mode.Work(func() mode.Then {
		defer cancel()
		then := work(ctx, w.tell)
		return mode.Just(mode.While{Mode: w, Effect: mode.All{mode.Close{}, then}})
	})}
}

// waiting is the window of work that takes a while.
type waiting struct {
	title  string
	cancel context.CancelFunc
	step   atomic.Pointer[string]
	moved  chan struct{}
}

func (w *waiting) tell(step string) {
	w.step.Store(&step)
	select {
	case w.moved <- struct{}{}:
	default:
	}
}

// redraw wakes the editor at each step, until the work ends.
func (w *waiting) redraw(ctx context.Context) mode.Effect {
	return mode.Await(func() mode.Then {
		select {
		case <-w.moved:
			return func() mode.Effect { return w.redraw(ctx) }
		case <-ctx.Done():
			return nil
		}
	})
}

func (w *waiting) Key(e mode.Editor, msg tea.KeyMsg) mode.Effect {
	if mode.FieldAction(e, msg) != keymap.Cancel {
		return nil
	}
	w.cancel()
	return mode.Close{}
}

func (w *waiting) Draw(e mode.Editor, width, _ int) (pane.Frame, []string) {
	step := "Fetching"
	if told := w.step.Load(); told != nil {
		step = *told
	}
	frame := pane.Frame{Title: e.Theme().Strong.Apply(display.Line(w.title)), Focused: true}
	return frame, []string{pane.Fit(" "+display.Line(step)+"…", min(width, 70))}
}

func (w *waiting) Hints() []mode.Hint { return []mode.Hint{{Action: keymap.Cancel}} }

// provenOf returns which steps of an upgrade are taken unasked.
func provenOf(upgrade *workspace.Upgrade) []verdict {
	verdicts := slices.Repeat([]verdict{undecided}, len(upgrade.Steps))
	for i, step := range upgrade.Steps {
		if step.Proven {
			verdicts[i] = accepted
		}
	}
	return verdicts
}
