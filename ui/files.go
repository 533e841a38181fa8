package ui

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"helm-tweak/keymap"
	"helm-tweak/render"
	"helm-tweak/ui/internal/workspace"
)

// save writes the unsaved files, asking what it must, and then calls then, if
// that is not nil.
func (e *editor) save(then func(), overwrite ...string) {
	saved, err := e.ws.Save(overwrite...)
	changed, isChanged := errors.AsType[*workspace.ChangedError](err)
	switch {
	case errors.Is(err, workspace.ErrUnnamed):
		e.prompt("Save the values as", "", func(name string) error {
			if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(name, "~/") {
				name = filepath.Join(home, name[2:])
			}
			if err := e.ws.Name(name); err != nil {
				return err
			}
			e.save(then)
			return nil
		})
	case isChanged:
		e.ask("Changed on disk", changed.File+" was changed by another program since you opened it.",
			choice{"m", "merge: make my edits on the new file, and save", func() {
				if _, err := e.ws.Reload(); err != nil {
					e.complain("%v", err)
					return
				}
				e.changed(nil)
				e.save(then, append(overwrite, changed.File)...)
			}},
			choice{"o", "overwrite it with my version", func() { e.save(then, append(overwrite, changed.File)...) }},
			choice{"r", "reload it and drop my edits", func() {
				if err := e.ws.Discard(changed.File); err != nil {
					e.complain("%v", err)
				}
				e.changed(nil)
			}})
	case err != nil:
		e.complain("%v. Your edits are still here; %s can write them elsewhere.", err, e.keys.Key(keymap.Export))
	case len(saved) == 0 && then == nil:
		e.say("nothing to save")
	default:
		e.say("saved %s", strings.Join(saved, ", "))
		e.changed(nil)
		if e.watcher != nil {
			e.watcher.Add(e.ws.Now())
		}
		if then != nil {
			then()
		}
	}
}

func (e *editor) quit() {
	leave := func() {
		e.dropDraft()
		e.run(tea.Quit)
	}
	if len(e.ws.Now().Unsaved()) == 0 {
		leave()
		return
	}
	e.ask("Unsaved edits", "Save before quitting?",
		choice{"y", "save and quit", func() { e.save(leave) }},
		choice{"n", "discard the edits and quit", leave})
}

// watch reloads the chart and the values files whenever they change on disk.
func (e *editor) watch() {
	s := e.ws.Now()
	e.background(func() outcome {
		watcher, err := workspace.Watch(s.Chart.Path())
		if err != nil {
			return func() { e.complain("files will not reload by themselves: %v", err) }
		}
		watcher.Add(s)
		return func() {
			e.watcher = watcher
			e.reload(nil, nil) // whatever happened before the watch began
			e.awaitChange()
		}
	})
}

func (e *editor) awaitChange() {
	watcher, load := e.watcher, e.session.Reload
	e.await(func() outcome {
		chartChanged, ok := watcher.Wait()
		if !ok {
			return nil
		}
		chart, err := load(chartChanged)
		return func() {
			e.awaitChange()
			e.reload(chart, err)
		}
	})
}

// reload takes in the files on disk, and the chart if it was loaded again.
func (e *editor) reload(chart *render.Chart, loadErr error) {
	done, err := e.ws.Reload()
	if chart != nil {
		var differs bool
		if differs, loadErr = e.ws.SetChart(chart); differs && len(done.Files) == 0 {
			done.Files = []string{"the chart"}
		}
	}
	if len(done.Files) > 0 {
		e.watcher.Add(e.ws.Now()) // a manifest may name other files now
		e.changed(nil)
		if f, typing := e.mode.(*valueField); typing {
			f.typed()
		}
		e.say("reloaded %s", strings.Join(done.Files, ", "))
		if len(e.ws.Now().Unsaved()) > 0 {
			e.notice.text += "; your edits are kept"
		}
	}
	if len(done.Contested) > 0 {
		e.complain("%s also changed on disk; your value is kept, and saving will ask", done.Contested[0])
	}
	if err = errors.Join(err, loadErr); err != nil {
		e.complain("not reloaded: %v", err)
	}
}

// shortName shortens a path for a crowded line.
func shortName(name string) string {
	const longest = 28
	if len(name) <= longest {
		return name
	}
	return filepath.Base(name)
}
