package tui

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"helm-tweak/keymap"
	"helm-tweak/render/check"
	"helm-tweak/render/secret"
	"helm-tweak/ui/internal/core"
	"helm-tweak/ui/internal/core/engine"
	"helm-tweak/ui/internal/core/files"
	"helm-tweak/ui/internal/display"
	"helm-tweak/ui/internal/tui/mode"
	"helm-tweak/ui/internal/tui/pane"
	"helm-tweak/ui/internal/tui/pane/releases"
)

// A browser is the screen that lists the repository's releases. It checks them
// only while it shows, so that no preview waits behind that.
type browser struct {
	screen *screen
	disk   *disk

	list  *releases.Pane // nil until it first shows
	shown bool
	blank bool // no release has been opened yet

	watcher    *files.Watcher // of the repository, from when the list first shows
	changed    []string       // the paths that have changed since it was made
	searchedOn *files.State
	searching  bool // the releases' values are being read for the filter

	// wantsNewer says that the list is to show the newer versions, and newerOn has the files for which each is known.
	wantsNewer bool
	newerOn    map[*releases.Entry]*files.State
	stopNewer  context.CancelFunc

	cancel    context.CancelFunc
	checkedOn map[*releases.Entry]*files.State
}

func (b *browser) open() mode.Effect {
	repository := b.screen.repository
	if repository == nil {
		return mode.Say("this is a chart with its values; open a folder, or give --env, to list releases")
	}
	return patiently("finding the releases…", func(done finisher) mode.Then {
		found, err := repository.List(b.disk.gate.ctx)
		return done(func() mode.Effect {
			if err != nil {
				return mode.Complain("%s", secret.Error(err))
			}
			return b.show(found)
		})
	})
}

func (b *browser) show(found core.Found) mode.Effect {
	var watch mode.Effect
	if b.list == nil {
		b.list, b.checkedOn, watch = releases.New(), map[*releases.Entry]*files.State{}, b.watch()
	}
	b.shown = true
	b.list.Filter.SetText("")
	b.take(found)
	b.list.Narrow()
	if r := b.screen.Now().Declared; r != nil {
		b.list.Select(r.Listed().FullID)
	}
	return mode.All{b.check(), watch}
}

func (b *browser) close() {
	b.stop()
	if b.watcher != nil {
		b.watcher.Close()
	}
}

func (b *browser) hide() {
	b.stop()
	b.shown = false
}

func (b *browser) key(msg tea.KeyMsg) mode.Effect {
	s, filter := b.screen, b.list.Filter
	a, other := mode.FieldAction(s, msg), keymap.Action("")
	if msg.Type != tea.KeyRunes && msg.Type != tea.KeySpace {
		other = s.keys.Lookup(msg.String(), keymap.Anywhere, keymap.Moving)
	}
	switch {
	case a == keymap.Confirm && b.searching && b.list.Selected() == nil:
		return mode.Hold{Key: msg, Ready: func() bool { return !b.searching }}
	case a == keymap.Confirm:
		return b.choose(b.list.Selected())
	case other == keymap.Quit, a == keymap.Cancel && b.blank && filter.Text() == "":
		return b.disk.quit()
	case a == keymap.Cancel && filter.Text() == "":
		b.hide()
	case other == keymap.Save:
		return b.disk.save(nil)
	case other == keymap.Outdated:
		b.wantsNewer, b.newerOn = true, nil
		return b.findNewer()
	case other == keymap.Suspend:
		return mode.Run{Cmd: tea.Suspend}
	case b.list.Do(cmp.Or(a, other)):
	case filter.Text() == "" && s.keys.Lookup(msg.String(), keymap.Anywhere) == keymap.Search: // the filter is always open
	case a == keymap.Cancel && filter.Key(keymap.Clear, msg), filter.Key(a, msg):
		b.list.Narrow()
		return b.searchValues()
	}
	return nil
}

func (b *browser) wheel(rows int) {
	for range max(rows, -rows) {
		b.list.Do(map[bool]keymap.Action{true: keymap.Up, false: keymap.Down}[rows < 0])
	}
}

func (b *browser) choose(e *releases.Entry) mode.Effect {
	if e == nil || e.Release == nil {
		return mode.Complain("there is no release here to open")
	}
	b.stop()
	repository, state, key := b.screen.repository, b.screen.Now().Files, e.Match.Key
	failed := func(err error) mode.Then {
		return func() mode.Effect {
			return mode.All{mode.Complain("cannot open %s: %s", e.Release.FullID, secret.Error(err)), b.check()}
		}
	}
	return patiently("opening "+e.Release.FullID+"…", func(done finisher) mode.Then {
		s, err := repository.Open(context.Background(), e.Release, state)
		if err != nil {
			return done(failed(err))
		}
		return mode.Just(mode.Ask(func(ctx context.Context, with *engine.Engine) mode.Then {
			s, err := with.Assume(ctx, s)
			if err != nil {
				return done(failed(err))
			}
			return done(func() mode.Effect {
				b.hide()
				return mode.All{mode.Switch{To: s}, mode.Select{Key: key}}
			})
		}))
	})
}

func (b *browser) draw(l layout) (top string, body, under []string, bottom string) {
	s, th := b.screen, b.screen.theme
	top = pane.Spread(" "+th.Strong.Apply(display.Line(filepath.Base(files.RealPath(s.repository.Root)))), unsavedNames(s, s.Now().Files.Unsaved(), s.width*3/5)+" ", s.width)

	frame := paneFrame(s, l, "Releases", true)
	if frame.Note = th.Dim.Apply(b.list.Tally()); b.searching {
		frame.Note = th.Dim.Apply("reading the values…")
	}
	width, height := frame.Inner(l.body.width, l.body.height)
	body = frame.Draw(th, b.list.View(th, width, height), l.body.width, l.body.height)

	under = []string{""}
	if e := b.list.Selected(); e != nil {
		under = describeEntry(s, e, l.detail-1)
	}

	hints := []mode.Hint{{Action: keymap.Confirm, Label: "open"}, {Action: keymap.Outdated}, {Action: keymap.Cancel, Label: "back"}, {Action: keymap.NextChoice}, {Action: keymap.PreviousChoice}}
	if b.list.Filter.Text() != "" {
		hints[2].Label = "clear"
	} else if b.blank {
		hints[2].Label = "quit"
	}
	if len(s.Now().Files.Unsaved()) > 0 {
		hints = append(hints, mode.Hint{Action: keymap.Save})
	}
	return top, body, below(s, under, l.detail), drawHints(s, hints, th.Dim.Apply(" · type a name, key or value"))
}

// describeEntry says where an entry is declared, and why it was skipped or what is most wrong with it.
func describeEntry(s *screen, e *releases.Entry, height int) []string {
	th, width := s.theme, s.width-2
	lines := []string{th.Strong.Apply(e.Place())}
	if e.Release != nil {
		lines[0] = th.Strong.Apply(display.Line(e.Release.FullID)) + "  " + th.Dim.Apply(e.Place())
	}
	if e.Newer != "" {
		lines, height = append(lines, pane.Wrap(e.Newer, th.Plain, width, 1)...), height-1
	}
	if e.Skipped != "" {
		return append(lines, pane.Wrap("skipped: "+e.Skipped, th.Info, width, height)...)
	}
	worst := check.Worst(e.Findings)
	if i := slices.IndexFunc(e.Findings, func(f check.Finding) bool { return f.Severity == worst }); i >= 0 {
		glyph, paint := pane.Severity(th, worst)
		lines = append(lines, pane.Wrap(glyph+" "+describeFinding(e.Findings[i]), paint, width, height)...)
	}
	return lines
}
