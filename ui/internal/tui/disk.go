package tui

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"helm-tweak/keymap"
	"helm-tweak/render"
	"helm-tweak/render/secret"
	"helm-tweak/ui/internal/core"
	"helm-tweak/ui/internal/core/files"
	"helm-tweak/ui/internal/core/workspace"
	"helm-tweak/ui/internal/display"
	"helm-tweak/ui/internal/tui/live"
	"helm-tweak/ui/internal/tui/mode"
)

// disk saves the files, and takes in what other programs do to them.
type disk struct {
	screen   *screen
	gate     *gate
	results  *results
	drafts   *drafts
	watcher  *files.Watcher
	reviewed *files.State // that the user has read the review of
	chart    string       // the path that is watched, or soon will be
}

func (d *disk) close() {
	if d.watcher != nil {
		d.watcher.Close()
	}
}

// save writes the unsaved files, asking what it must, and then does then, if
// that is not nil.
func (d *disk) save(then mode.Then, overwrite ...string) mode.Effect {
	s := d.screen
	if slices.Contains(s.ws.ToSave(), files.Unnamed) {
		return d.askName(then)
	}
	var refresh mode.Effect
	done, _ := s.ws.Reload() // what cannot be taken in is asked about when it is written
	if len(done.Contested) > 0 {
		overwrite = nil // the user has yet to hear of these
	}
	if d.results.submitted != s.Now() {
		refresh = mode.Changed{}
	}
	return mode.All{refresh, mode.Notice{Text: "saving…"}, d.results.after(live.Checked, func() mode.Effect {
		again := func() mode.Effect { return d.save(then, overwrite...) }
		plan := d.gate.unsaved()
		return d.gate.pass("saving…", plan, s.editing.JudgeSave, again, func(review core.Review) mode.Effect {
			write := func() mode.Effect {
				if s.Now().Files != plan.After {
					return again()
				}
				return d.write(plan, review.Notes(), then, overwrite)
			}
			if len(overwrite) > 0 { // it has been seen, before the question about the disk
				return write()
			}
			return d.reviewFirst(review, write)
		})
	})}
}

// write is the rest of save, once the gate has passed it.
func (d *disk) write(plan core.Plan, reach []string, then mode.Then, overwrite []string) mode.Effect {
	s := d.screen
	saved, err := s.editing.Save(s.ws, overwrite...)
	if errors.Is(err, workspace.ErrStale) {
		return d.save(then)
	}
	if changed, ok := errors.AsType[*files.ChangedError](err); ok {
		return mode.All{mode.Changed{}, d.askAbout(changed, func() mode.Effect { return d.save(then, append(overwrite, changed.File)...) })}
	}
	if err != nil {
		return mode.All{mode.Changed{}, mode.Complain("%v. Your edits are still here; %s can write them elsewhere.", err, s.keys.Key(keymap.Export))}
	}
	if d.watcher != nil {
		d.watcher.Add(s.Now().Files)
	}
	said := mode.Say("nothing to save")
	if len(saved.Files) > 0 {
		said = mode.Say("saved %s", strings.Join(slices.Concat([]string{strings.Join(saved.Files, ", ")}, reach, saved.Notes), "; "))
	}
	switch {
	case then == nil:
		return mode.All{said, mode.Changed{}, d.tellReach(plan)}
	case len(saved.Notes) > 0: // they would vanish with the screen
		return mode.All{mode.Changed{}, mode.Question("Saved", strings.Join(saved.Notes, "; "), mode.Choice{Key: "y", Label: "go on", Do: then})}
	}
	return mode.All{mode.Changed{}, then()}
}

// tellReach adds which releases read the values files that were saved. Finding
// those of a checkout takes a while, and a save of files that the user named does not wait for it.
func (d *disk) tellReach(plan core.Plan) mode.Effect {
	s := d.screen
	if s.repository != nil {
		return nil
	}
	return mode.Work(func() mode.Then {
		review, _ := s.editing.Reach(d.gate.ctx, plan) // the save is done either way
		return func() mode.Effect { return besides(s, review.Notes()) }
	})
}

func (d *disk) askName(then mode.Then) mode.Effect {
	return mode.Prompt("Save the values as", "", nil, func(name string) (mode.Effect, error) {
		if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(name, "~/") {
			name = filepath.Join(home, name[2:])
		}
		if err := d.screen.ws.Name(name); err != nil {
			return nil, err
		}
		return d.save(then), nil
	})
}

// askAbout lets the user choose between their edits and another program's work.
func (d *disk) askAbout(changed *files.ChangedError, overwrite mode.Then) mode.Effect {
	ws := d.screen.ws
	if changed.Deleted {
		return mode.Question("Gone from the disk", changed.Error()+".", mode.Choice{Key: "o", Label: "write it again, with my edits", Do: overwrite})
	}
	text, keep := changed.Error()+", and your edits cannot be made on the new text.", []mode.Choice{{Key: "o", Label: "overwrite it with my version", Do: overwrite}}
	if len(changed.Keys) > 0 { // all else has been merged
		text = fmt.Sprintf("You and another program both changed %s in %s. Its other changes are kept either way.", display.Some(display.Names(changed.Keys)), changed.File)
		keep = []mode.Choice{{Key: "m", Label: "merge: keep my value there, and save", Do: overwrite}}
	}
	return mode.Question("Changed on disk", text, append(keep,
		mode.Choice{Key: "r", Label: "reload it and drop my edits", Do: func() mode.Effect {
			if err := ws.Discard(changed.File); err != nil {
				return mode.All{mode.Changed{}, mode.Complain("%v", err)}
			}
			return mode.Changed{}
		}})...)
}

func (d *disk) quit() mode.Effect {
	return d.leave("quitting", "quit", func() mode.Effect {
		d.drafts.drop()
		return mode.Run{Cmd: tea.Quit}
	})
}

// leave asks about unsaved edits before something that would lose them.
func (d *disk) leave(doing, do string, then mode.Then) mode.Effect {
	if len(d.screen.Now().Files.Unsaved()) == 0 {
		return then()
	}
	return mode.Question("Unsaved edits", "Save before "+doing+"?",
		mode.Choice{Key: "y", Label: "save and " + do, Do: func() mode.Effect { return d.save(then) }},
		mode.Choice{Key: "n", Label: "discard the edits and " + do, Do: then})
}

// watch reloads the chart and the values files whenever they change on disk.
func (d *disk) watch() mode.Effect {
	s := d.screen.Now()
	d.chart = s.Chart.Path()
	return mode.Work(func() mode.Then {
		watcher, err := files.Watch(s.Chart.Path())
		if err != nil {
			return mode.Just(mode.Complain("files will not reload by themselves: %v", err))
		}
		watcher.Add(s.Files)
		return func() mode.Effect {
			if d.chart != s.Chart.Path() {
				watcher.Close()
				return nil
			}
			d.close()
			d.watcher = watcher
			return mode.All{d.reload(nil, nil), d.awaitChange()} // whatever happened before the watch began
		}
	})
}

// follow watches what another release is made of.
func (d *disk) follow() mode.Effect {
	now, watcher := d.screen.Now(), d.watcher
	if now.Chart.Path() != d.chart || watcher == nil {
		return d.watch()
	}
	return mode.Work(func() mode.Then {
		watcher.Add(now.Files)
		return nil
	})
}

func (d *disk) awaitChange() mode.Effect {
	watcher := d.watcher
	return mode.Await(func() mode.Then {
		inChart, ok := watcher.Wait()
		if !ok {
			return nil
		}
		return func() mode.Effect { return d.load(watcher, len(inChart) > 0) }
	})
}

// load finds the chart that the files now name, takes in what has changed, and waits again.
func (d *disk) load(watcher *files.Watcher, chartChanged bool) mode.Effect {
	s := d.screen.Now()
	return mode.Await(func() mode.Then {
		chart, err := s.LoadChart(chartChanged)
		return func() mode.Effect {
			switch now := d.screen.Now(); {
			case watcher != d.watcher:
				return nil
			case d.screen.repository != nil && now.Subject() != s.Subject():
				return d.load(watcher, chartChanged)
			case !s.HasChart():
				chart = nil
			}
			return mode.All{d.reload(chart, err), d.awaitChange()}
		}
	})
}

// reload takes in the files on disk, and the chart if it was loaded again.
func (d *disk) reload(chart *render.Chart, loadErr error) mode.Effect {
	s := d.screen
	done, err := s.ws.Reload()
	if chart != nil {
		var differs bool
		differs, loadErr = s.ws.SetChart(chart)
		if differs && len(done.Files) == 0 {
			done.Files = []string{"the chart"}
		}
	}
	var effects mode.All
	if len(done.Files) > 0 {
		if d.watcher != nil { // a manifest may name other files now
			d.watcher.Add(s.Now().Files)
		}
		kept := ""
		if len(s.Now().Files.Unsaved()) > 0 {
			kept = "; your edits are kept"
		}
		effects = mode.All{mode.Say("reloaded %s%s", strings.Join(done.Files, ", "), kept), mode.Changed{}}
		if typist, ok := s.mode.(mode.Typist); ok {
			effects = append(effects, typist.Retype(s))
		}
	}
	if len(done.Contested) > 0 {
		effects = append(effects, mode.Complain("%s also changed on disk; your value is kept, and saving will ask", done.Contested[0]))
	}
	// A broken manifest keeps its chart from loading too, which needs no telling.
	if problem := cmp.Or(err, loadErr); problem != nil {
		effects = append(effects, mode.Complain("not reloaded: %s", secret.Error(problem)))
	}
	return effects
}
