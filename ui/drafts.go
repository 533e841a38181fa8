package ui

import (
	"fmt"

	"helm-tweak/keymap"
	"helm-tweak/ui/internal/workspace"
)

// offerDraft starts keeping drafts, and offers back one that was left behind.
func (e *editor) offerDraft() {
	if e.session.Scratch {
		return
	}
	var err error
	if e.drafts, err = workspace.OpenDrafts(e.ws.Now()); err != nil {
		e.complain("unsaved edits will not survive a crash: %v", err)
		return
	}
	draft, err := e.drafts.Left()
	if err != nil {
		e.complain("%v", err)
	}
	if draft == nil {
		return
	}
	e.ask("Unsaved edits found", fmt.Sprintf("A draft from %s has edits that were never saved. Restore them?", draft.Written.Local().Format("2 Jan 15:04")),
		choice{"y", "restore them", func() {
			if _, err := e.ws.Restore(draft); err != nil {
				e.complain("cannot restore the draft: %v", err)
				return
			}
			e.changed(nil)
			e.tree.ShowOwn()
			// The old draft goes only once this editor's own holds the edits.
			if err := e.drafts.Write(e.ws.Now()); err == nil {
				_ = draft.Remove()
			}
			e.say("restored the draft; %s saves it", e.keys.Key(keymap.Save))
		}},
		choice{"n", "discard them", func() {
			if err := draft.Remove(); err != nil {
				e.complain("%v", err)
			}
		}})
}

// writeDraft stores the unsaved edits before the screen shows them, so that
// whatever the user has seen survives even kill -9.
func (e *editor) writeDraft() {
	if e.drafts == nil {
		return
	}
	if err := e.drafts.Write(e.ws.Now()); err != nil {
		e.complain("unsaved edits will not survive a crash: %v", err)
	}
}

// dropDraft removes the draft and keeps no more.
func (e *editor) dropDraft() {
	if e.drafts != nil {
		e.drafts.Remove()
		e.drafts = nil
	}
}

// keepDraft stores what is unsaved when the editor ends unasked, the text in an
// open field included, and returns words to add to the message.
func (e *editor) keepDraft() (note string) {
	if e.drafts == nil {
		return ""
	}
	s := e.ws.Now()
	if f, ok := e.mode.(*valueField); ok && e.crash == nil && f.text() != f.initial {
		if edits, err := f.edits(); err == nil {
			if typed, err := s.Apply(edits...); err == nil {
				s = typed
			}
		}
	}
	if e.drafts.Write(s) != nil || len(s.Unsaved()) == 0 {
		return ""
	}
	return "; your unsaved edits will be offered at the next start"
}
