package tui

import (
	"fmt"
	"slices"

	"helm-tweak/keymap"
	"helm-tweak/ui/internal/core"
	"helm-tweak/ui/internal/core/files"
	"helm-tweak/ui/internal/tui/mode"
)

// drafts keeps the unsaved edits where a crash cannot reach them.
type drafts struct {
	screen *screen
	gate   *gate
	off    bool
	own    *files.Drafts // nil while none are kept
	seen   []string      // the subjects whose drafts have been looked for
}

// offer starts keeping drafts, and offers back one that was left behind.
func (d *drafts) offer() mode.Effect {
	if d.off {
		return nil
	}
	now, repository := d.screen.Now(), d.screen.repository
	file, release := now.Home, now.ID
	if repository != nil && now.Declared == nil {
		file, release = repository.Root, allReleases
	}
	var err error
	d.own, err = files.OpenDrafts(file, release)
	if err != nil {
		return noDraft(err)
	}
	if offer := d.look(file, release); offer != nil || repository == nil {
		return offer
	}
	return d.look(repository.Root, allReleases)
}

// allReleases is the subject of the drafts of an editor that started on the list.
const allReleases = "*"

// look offers back a draft of a subject, once.
func (d *drafts) look(file, release string) mode.Effect {
	if d.own == nil || slices.Contains(d.seen, file+"\n"+release) {
		return nil
	}
	d.seen = append(d.seen, file+"\n"+release)
	subject, err := files.OpenDrafts(file, release)
	if err != nil {
		return noDraft(err)
	}
	left, err := subject.Left()
	if left == nil && err == nil {
		return nil
	}
	var effects mode.All
	if err != nil {
		effects = append(effects, mode.Complain("%v", err))
	}
	if left == nil {
		return effects
	}
	text := fmt.Sprintf("A draft from %s has edits that were never saved. Restore them?", left.Written.Local().Format("2 Jan 15:04"))
	return append(effects, mode.Question("Unsaved edits found", text,
		mode.Choice{Key: "y", Label: "restore them", Do: func() mode.Effect { return d.restore(left) }},
		mode.Choice{Key: "n", Label: "discard them", Do: func() mode.Effect {
			if err := left.Remove(); err != nil {
				return mode.Complain("%v", err)
			}
			return nil
		}}))
}

func (d *drafts) restore(left *files.Draft) mode.Effect {
	s := d.screen
	for _, path := range left.Paths() { // they may be another release's
		if s.repository == nil {
			break
		}
		if name, inside := s.repository.Name(path); inside {
			_, _ = s.Now().Files.Read(name) // one that is missing is open too
		}
	}
	if err := s.ws.Restore(left); err != nil {
		return mode.Complain("cannot restore the draft: %v", err)
	}
	restored := core.IntentOf(s.Now())
	restored.Named = s.Now().Files.Unsaved() // the review shows what they reach
	d.gate.intent = d.gate.intent.Join(restored)
	s.tree.SetSnapshot(s.Now())
	s.tree.ShowOwn()
	// The old draft goes only once this editor's own holds the edits.
	if err := d.own.Write(s.Now().Files); err == nil {
		_ = left.Remove()
	}
	return mode.All{mode.Say("restored the draft; %s saves it", s.keys.Key(keymap.Save)), mode.Changed{}}
}

func noDraft(err error) mode.Effect {
	return mode.Complain("unsaved edits will not survive a crash: %v", err)
}

// write stores the unsaved edits before the screen shows them, so that whatever
// the user has seen survives even kill -9.
func (d *drafts) write() mode.Effect {
	if d.own == nil {
		return nil
	}
	if err := d.own.Write(d.screen.Now().Files); err != nil {
		return noDraft(err)
	}
	return nil
}

// drop removes the draft and keeps no more.
func (d *drafts) drop() {
	if d.own != nil {
		d.own.Remove()
		d.own = nil
	}
}

// keep stores what is unsaved, and reports whether there is a draft now. With
// typed, that includes the text in an open field.
func (d *drafts) keep(typed bool) bool {
	if d.own == nil {
		return false
	}
	s := d.screen.Now()
	if typist, ok := d.screen.mode.(mode.Typist); ok && typed {
		if next, err := s.With(typist.Pending(d.screen)); err == nil {
			s = next
		}
	}
	err := d.own.Write(s.Files)
	return err == nil && len(s.Files.Unsaved()) > 0
}
