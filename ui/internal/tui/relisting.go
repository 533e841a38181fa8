package tui

import (
	"slices"

	"helm-tweak/model/source"
	"helm-tweak/render/secret"
	"helm-tweak/ui/internal/core"
	"helm-tweak/ui/internal/core/files"
	"helm-tweak/ui/internal/core/workspace"
	"helm-tweak/ui/internal/tui/mode"
	"helm-tweak/ui/internal/tui/pane/releases"
)

// This file keeps the list of releases up with the disk, and reads their values for its filter.

func (b *browser) watch() mode.Effect {
	root := b.screen.repository.Root
	return mode.Work(func() mode.Then {
		watcher, err := files.Watch(root)
		if err != nil {
			return mode.Just(mode.Complain("the list will not follow the disk: %v", err))
		}
		return func() mode.Effect {
			b.watcher = watcher
			return b.awaitChange()
		}
	})
}

func (b *browser) awaitChange() mode.Effect {
	watcher, repository := b.watcher, b.screen.repository
	return mode.Await(func() mode.Then {
		changed, ok := watcher.Wait()
		if !ok {
			return nil
		}
		return func() mode.Effect {
			if len(changed) > 0 {
				b.changed = append(b.changed, changed...)
				repository.Forget()
			}
			if !b.shown || len(changed) == 0 {
				return b.awaitChange()
			}
			return mode.All{b.disk.reload(nil, nil), b.relist()}
		}
	})
}

// relist finds the releases again while the list shows, and only then waits for the next change.
func (b *browser) relist() mode.Effect {
	repository := b.screen.repository
	return mode.Work(func() mode.Then {
		found, err := repository.List(b.disk.gate.ctx)
		return func() mode.Effect {
			if err != nil {
				return mode.All{mode.Complain("the list is out of date: %s", secret.Error(err)), b.awaitChange()}
			}
			b.take(found)
			return mode.All{b.check(), b.searchValues(), b.awaitChange()}
		}
	})
}

// take fills the list. A release loses its verdict if its chart has changed, or a file that
// no check has read, such as the settings. Changes to the others are the sweep's to notice.
func (b *browser) take(found core.Found) {
	var names []string
	for _, path := range b.changed {
		name, _ := b.screen.repository.Name(path)
		names = append(names, name)
	}
	b.changed = nil
	b.list.Set(found.Releases, found.Skips(false))
	for e := range b.checkedOn {
		if slices.ContainsFunc(names, func(name string) bool { return e.Release.InChart(name) || !b.screen.Now().Files.Holds(name) }) {
			delete(b.checkedOn, e)
		}
	}
}

// searchValues reads each release's values once there is a filter, and again after the files have changed.
func (b *browser) searchValues() mode.Effect {
	repository, now := b.screen.repository, b.screen.Now().Files
	if b.searching || b.list.Filter.Text() == "" || b.searchedOn == now && b.list.HasSettings() {
		return nil
	}
	b.searching, b.searchedOn = true, now
	list := map[*releases.Entry]*source.Release{}
	for _, e := range b.list.Entries {
		if e.Release != nil {
			list[e] = e.Release
		}
	}
	return mode.Work(func() mode.Then {
		settings := map[*releases.Entry][]workspace.OwnValue{}
		for e, release := range list {
			if b.disk.gate.ctx.Err() == nil {
				settings[e] = repository.Settings(release, now)
			}
		}
		return func() mode.Effect {
			b.searching = false
			for e, all := range settings {
				e.Settings = all
			}
			b.list.Refilter()
			return b.searchValues()
		}
	})
}
