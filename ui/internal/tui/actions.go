package tui

import (
	"cmp"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"helm-tweak/keymap"
	"helm-tweak/model"
	"helm-tweak/ui/internal/core/workspace"
	"helm-tweak/ui/internal/display"
	"helm-tweak/ui/internal/tui/live"
	"helm-tweak/ui/internal/tui/mode"
	"helm-tweak/ui/internal/tui/pane"
)

// needs says how far the work on the present values must have come for an action.
var needs = map[keymap.Action]live.Stage{
	keymap.Fix: live.Checked, keymap.ChooseFix: live.Checked, keymap.Findings: live.Checked, keymap.Ignore: live.Checked,
	keymap.NextFinding: live.Checked, keymap.PreviousFinding: live.Checked,
	keymap.Source: live.Traced, keymap.Template: live.Traced, keymap.SwitchOn: live.Traced,
}

// route carries out a key when no field or dialog is open.
func (e *Editor) route(msg tea.KeyMsg) mode.Effect {
	keys, own, other := e.screen.keys, keymap.Tree, keymap.Preview
	if e.screen.inPreview {
		own, other = other, own
	}
	a := keys.Lookup(msg.String(), own, keymap.Moving, keymap.Anywhere)
	if compared := keys.Lookup(msg.String(), keymap.Compared); compared != "" && (e.screen.table != nil || a == "") {
		a = compared
	}
	switch elsewhere := keys.Lookup(msg.String(), other); {
	case a == "" && elsewhere != "":
		return mode.Say("%s (%s) works in the other pane; %s goes there", msg, keys.Binding(elsewhere).Label, keys.Key(keymap.Focus))
	case a == "":
		return nil
	}
	return e.act(a)
}

func (e *Editor) act(a keymap.Action) mode.Effect {
	switch s := e.screen; {
	case e.results.done < needs[a]:
		return e.results.after(needs[a], mode.Just(mode.Act{Action: a}))
	case e.side.file != nil && a == keymap.Source:
		return mode.Select{Key: e.side.keyOnLine()}
	case needs[a] == live.Checked:
		return mode.All{e.showManifests(a != keymap.Fix && a != keymap.ChooseFix && a != keymap.Ignore && e.side.view != fileText), e.tour.act(a)}
	case s.keys.Binding(a).Scope == keymap.Anywhere:
		return e.actAnywhere(a)
	case s.keys.Binding(a).Scope == keymap.Compared, s.table != nil && !s.inPreview && e.comparer.takes(a):
		return e.comparer.act(a)
	case a == keymap.Reachers:
		return listReachers(s, e.results, e.shapes.surveying)
	case a == keymap.Revert && e.side.view == changedLines:
		return revertHunk(s)
	case a == keymap.Revert:
		return mode.Say("%s shows the changes that can be reverted", s.keys.Key(keymap.FileChanges))
	case s.inPreview:
		return actInPreview(s, e.results, a)
	case a == keymap.SwitchOn && len(s.tree.Path()) > 0:
		return mode.SwitchOn(s, s.tree.Path(), e.results.good.Trace)
	case a == keymap.NextUse:
		return mode.All{e.showManifests(len(e.uses.spots) > 0), e.uses.step(1)}
	case a == keymap.PreviousUse:
		return mode.All{e.showManifests(len(e.uses.spots) > 0), e.uses.step(-1)}
	default:
		return actInTree(s, &e.register, a)
	}
}

// showManifests brings the manifests back, if that is wanted.
func (e *Editor) showManifests(wanted bool) mode.Effect {
	if !wanted || !e.side.active() {
		return nil
	}
	return mode.All{e.side.set(manifests), e.uses.follow(false)}
}

func (e *Editor) actAnywhere(a keymap.Action) mode.Effect {
	switch s := e.screen; a {
	case keymap.Search:
		if e.shapes.surveying && !s.inPreview {
			return mode.All{e.search.Start(s, false), e.shapes.index()}
		}
		return e.search.Start(s, s.inPreview)
	case keymap.NextMatch:
		return e.search.Next(s, 1)
	case keymap.PreviousMatch:
		return e.search.Next(s, -1)
	case keymap.Undo:
		return travel(s, s.ws.Undo, "undo", "undid")
	case keymap.Redo:
		return travel(s, s.ws.Redo, "redo", "redid")
	case keymap.Save:
		return e.disk.save(nil)
	case keymap.Export:
		return mode.Export(s)
	case keymap.Copy:
		return copyAtCursor(s)
	case keymap.Layer:
		return chooseLayer(s)
	case keymap.Live:
		return e.foresight.connect()
	case keymap.History:
		return e.history()
	case keymap.Releases:
		if s.editing.ListsInstalled() {
			return e.listInstalled()
		}
		return e.browser.open()
	case keymap.Outdated:
		e.browser.wantsNewer = true
		return e.browser.open()
	case keymap.Compare:
		return e.comparer.toggle()
	case keymap.Upgrade:
		return e.upgrader.start()
	case keymap.Resources:
		return listResources(s)
	case keymap.View:
		return mode.All{e.side.set(e.side.view.next(e.foresight.isLive)), e.uses.follow(!e.side.active())}
	case keymap.EditFile:
		return e.side.editFile()
	case keymap.Review:
		return e.disk.review()
	case keymap.Palette:
		return showPalette(s)
	case keymap.Docs, keymap.Readme, keymap.FileChanges, keymap.FileText:
		shown := map[keymap.Action]view{keymap.Docs: docs, keymap.Readme: readme, keymap.FileChanges: changedLines, keymap.FileText: fileText}[a]
		return mode.All{e.side.toggle(shown), e.uses.follow(!e.side.active())}
	case keymap.Mask:
		s.masked = !s.masked
		refreshRedactor(s, e.results)
		s.tree.SetSnapshot(s.Now()) // its search has the comments on secrets
		return e.side.refresh()
	case keymap.Focus:
		s.inPreview = !s.inPreview
	case keymap.Zoom:
		s.zoomed = !s.zoomed
	case keymap.Mouse:
		return s.toggleMouse()
	case keymap.Back:
		return e.stepBack()
	case keymap.Help:
		return showHelp(s)
	case keymap.Suspend:
		return mode.Run{Cmd: tea.Suspend}
	case keymap.Quit:
		return e.disk.quit()
	}
	return nil
}

func (e *Editor) stepBack() mode.Effect {
	switch s := e.screen; {
	case e.side.view > docs && e.search.Note(true) == "":
		return mode.All{e.side.toggle(manifests), e.uses.follow(false)}
	case e.search.Active():
		e.search.End()
	case s.zoomed:
		s.zoomed = false
	case s.inPreview:
		s.inPreview = false
	case e.side.active():
		return e.showManifests(true)
	case s.table != nil:
		return e.comparer.toggle()
	case s.tree.Filtered():
		s.tree.Do(keymap.Changed)
	}
	return nil
}

func actInTree(s *screen, register *mode.Register, a keymap.Action) mode.Effect {
	path, isLeaf := s.tree.Path(), model.IsLeaf(s.tree.Value())
	switch {
	case a == keymap.Add || a == keymap.AddBeside:
		return mode.Add(s, path, a == keymap.AddBeside && !s.tree.Folded())
	case s.tree.Folded() && a != keymap.Changed && a != keymap.FoldAll && s.keys.Binding(a).Scope != keymap.Moving:
		s.tree.Reveal()
		return nil
	case a == keymap.Paste:
		return mode.TypeSnippet(s, path)
	case a == keymap.Put:
		return register.Put(s, path)
	case a == keymap.Changed || s.keys.Binding(a).Scope == keymap.Moving:
	case len(path) == 0:
		return mode.Say("there is no key here; %s adds one", s.keys.Key(keymap.Add))
	case a == keymap.Edit, a == keymap.Open && isLeaf:
		return mode.EditValue(s, path)
	case a == keymap.Toggle && isLeaf:
		return mode.Toggle(s, path)
	case a == keymap.External:
		return mode.EditOutside(s, path)
	case a == keymap.Example:
		return mode.InsertExample(s, path)
	case a == keymap.CopyTree:
		return register.Copy(s, path)
	case a == keymap.Cut:
		return register.Cut(s, path)
	case a == keymap.MoveToLayer:
		return mode.MoveToLayer(s, path)
	case a == keymap.Comment:
		return mode.EditComment(s, path)
	case a == keymap.Rename:
		return mode.Rename(s, path)
	case a == keymap.Drop:
		return mode.Drop(s, path)
	case a == keymap.Remove:
		return mode.Remove(s, path)
	case a == keymap.MoveUp:
		return mode.MoveItem(s, path, -1)
	case a == keymap.MoveDown:
		return mode.MoveItem(s, path, 1)
	}
	s.tree.Do(a)
	return nil
}

func travel(s *screen, step func() (model.Path, bool, error), verb, past string) mode.Effect {
	before := s.Now()
	key, ok, err := step()
	switch {
	case err != nil:
		return mode.Complain("cannot %s: %v", verb, err)
	case !ok:
		return mode.Say("nothing to %s", verb)
	case s.repository != nil && s.table == nil && len(workspace.ChangedLayers(before, s.Now())) == 0 && model.Equal(before.Effective(), s.Now().Effective()):
		return mode.All{mode.Say("%s a change to %s in %s", past, cmp.Or(key.String(), "values"), display.Some(s.Now().Files.Differing(before.Files))), mode.Changed{}}
	case len(key) == 0:
		return mode.All{mode.Say("%s the last change", past), mode.Changed{}}
	}
	return mode.All{mode.Say("%s the change to %s", past, key), mode.Changed{Key: key}}
}

func copyAtCursor(s *screen) mode.Effect {
	if !s.inPreview {
		return mode.OfferCopy(s, s.cursor())
	}
	i := s.preview.Section()
	if i < 0 {
		return nil
	}
	section := s.preview.Sections()[i]
	text := strings.Join(section.Lines, "\n")
	if section.Manifest != nil { // a Secret's lines are decoded
		text = section.Manifest.Text
	}
	return mode.Copy(s, section.Title, text+"\n")
}

// point handles the mouse. The wheel scrolls what is beneath it; a click moves
// the cursor, and a second click opens.
func (e *Editor) point(msg tea.MouseMsg) mode.Effect {
	const wheelRows = 3
	s := e.screen
	rows := map[tea.MouseButton]int{tea.MouseButtonWheelUp: -wheelRows, tea.MouseButtonWheelDown: wheelRows}[msg.Button]
	click := msg.Button == tea.MouseButtonLeft && msg.Action == tea.MouseActionPress && s.mode == nil
	l := s.layout()
	_, overWindow := s.mode.(mode.Window)
	switch {
	case overWindow && rows < 0:
		return s.mode.Key(s, tea.KeyMsg{Type: tea.KeyUp})
	case overWindow && rows > 0:
		return s.mode.Key(s, tea.KeyMsg{Type: tea.KeyDown})
	case e.browser.shown:
		e.browser.wheel(rows)
	case s.table != nil && l.tree.has(msg.X, msg.Y) && rows != 0 && s.mode == nil:
		s.table.Wheel(rows)
	case s.table != nil && l.tree.has(msg.X, msg.Y-1) && click:
		s.inPreview, s.notice = false, mode.Notice{}
		return e.comparer.goTo(s.table.Click(msg.X, msg.Y-1-l.tree.y, l.tree.width))
	case l.preview.has(msg.X, msg.Y) && rows != 0:
		s.preview.Wheel(rows)
	case l.tree.has(msg.X, msg.Y) && rows != 0 && s.mode == nil:
		s.tree.Wheel(rows)
	case l.preview.has(msg.X, msg.Y-1) && click:
		w, _ := pane.Frame{Open: l.stacked}.Inner(l.preview.width, l.preview.height)
		s.inPreview, s.notice = true, mode.Notice{}
		s.preview.Click(msg.Y - 1 - l.preview.y - len(s.banner(w)))
	case l.tree.has(msg.X, msg.Y-1) && click:
		again := s.tree.Click(msg.Y-1-l.tree.y, s.treeLook(l)) && !s.inPreview
		s.inPreview, s.notice = false, mode.Notice{}
		if again {
			return actInTree(s, &e.register, keymap.Open)
		}
	}
	return nil
}
