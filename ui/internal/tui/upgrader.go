package tui

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	tea "github.com/charmbracelet/bubbletea"

	"helm-tweak/keymap"
	"helm-tweak/render/secret"
	"helm-tweak/ui/internal/core/workspace"
	"helm-tweak/ui/internal/display"
	"helm-tweak/ui/internal/tui/mode"
	"helm-tweak/ui/internal/tui/pane"
	"helm-tweak/ui/internal/tui/pane/table"
)

// An upgrader takes the release to another version of its chart.
type upgrader struct {
	screen *screen
	side   *side
	gate   *gate
	// subject is the release to upgrade, and together says that its other environments go with it.
	subject  *workspace.Snapshot
	together bool
	last     *upgradeSteps
	cancel   context.CancelFunc
}

func (u *upgrader) close() {
	if u.cancel != nil {
		u.cancel()
	}
}

// start offers the published versions, or goes back to the steps of an upgrade that is as it was left.
// At the base of the table of environments, the upgrade is for all of them.
func (u *upgrader) start() mode.Effect {
	now, t := u.screen.Now(), u.screen.table
	if u.together = t != nil && t.Column == table.Base; u.together {
		now = t.Group()[0]
	}
	u.subject = now
	switch {
	case !now.HasChart():
		return mode.Say("there is no chart here to upgrade")
	case u.last != nil && u.last.made != nil && u.last.made.Files == now.Files && u.last.made.Chart == now.Chart:
		return u.last.open()
	}
	return u.wait("Listing the chart's versions", func(ctx context.Context, _ func(string)) mode.Then {
		versions, err := u.screen.editing.Versions(ctx, now)
		before := u.screen.editing.Bumped(now)
		return func() mode.Effect {
			if len(versions) == 0 && before == nil {
				notice := mode.Notice{}
				if err != nil {
					notice.Text = "no versions to pick from: " + secret.Error(err)
				}
				return mode.All{u.askFolder(), notice}
			}
			return u.offer(versions, before)
		}
	})
}

// offer lists the versions. If HEAD has the release with another chart, the values may be carried from that.
func (u *upgrader) offer(versions []string, before *workspace.Snapshot) mode.Effect {
	s, name, present := u.screen, u.subject.Chart.Name(), u.subject.Version()
	if wrapped := u.subject.Wrapped(); len(wrapped) == 1 {
		name = wrapped[0].Name
	}
	if u.together {
		name += " in every environment"
	} else if environment := u.subject.Environment(); environment != "" && !u.subject.Chosen {
		name += " in " + environment
	}
	names := []string{"a folder or an archive…"}
	if before != nil {
		names = append(names, fmt.Sprintf("%s, with the values that HEAD has for %s", present, before.Version()))
	}
	names = append(names, versions...)
	finder := &mode.Finder{Title: "Upgrade " + name + " to", Names: names, Empty: "no such version"}
	finder.Row = func(i int) string {
		if names[i] == present {
			return display.Line(names[i]) + s.theme.Dim.Apply("  now")
		}
		return display.Line(names[i])
	}
	finder.Choose = func(i int) mode.Effect {
		switch {
		case i == 0:
			return u.askFolder()
		case i == 1 && before != nil:
			return u.run("Carrying the values to "+present, func(ctx context.Context, progress func(string)) (*workspace.Upgrade, error) {
				return s.editing.PlanBumped(ctx, u.subject, progress)
			})
		}
		return u.plan(names[i])
	}
	// A pre-release is not proposed.
	stable := slices.IndexFunc(names[1:], func(name string) bool { return before != nil || !strings.Contains(name, "-") })
	return finder.Open(1 + max(stable, 0))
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
	subject, together := u.subject, u.together
	return u.run("Upgrading to "+to, func(ctx context.Context, progress func(string)) (*workspace.Upgrade, error) {
		return u.screen.editing.PlanUpgrade(ctx, subject, to, together, progress)
	})
}

// promote takes some environments to the chart that another has.
func (u *upgrader) promote(from *workspace.Snapshot, to workspace.Group) mode.Effect {
	return u.run("Upgrading to "+from.Version(), func(ctx context.Context, progress func(string)) (*workspace.Upgrade, error) {
		return u.screen.editing.PlanUpgradeLike(ctx, from, to, progress)
	})
}

// run plans an upgrade in the background, and then shows its first member and its steps.
func (u *upgrader) run(title string, plan func(context.Context, func(string)) (*workspace.Upgrade, error)) mode.Effect {
	s, was := u.screen, u.screen.Now().Files
	return u.wait(title, func(ctx context.Context, progress func(string)) mode.Then {
		upgrade, err := plan(ctx, progress)
		return func() mode.Effect {
			switch {
			case err != nil:
				return mode.Complain("%s", secret.Error(err))
			case s.Now().Files != was:
				return mode.Complain("the files changed meanwhile; start the upgrade again")
			}
			var effects mode.All
			if first := upgrade.Members[0].Before; first.Subject() != s.Now().Subject() || s.table != nil && s.table.Column == table.Base {
				effects = append(effects, mode.Switch{To: first, Alike: true})
			}
			s.table, u.last = nil, newUpgradeSteps(s, u.side, u.gate, upgrade)
			return append(effects, mode.Then(u.last.begin))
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
