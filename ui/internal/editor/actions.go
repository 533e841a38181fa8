package editor

import (
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"helm-tweak/keymap"
	"helm-tweak/model"
	"helm-tweak/ui/internal/live"
	"helm-tweak/ui/internal/mode"
	"helm-tweak/ui/internal/pane"
)

// needs says how far the work on the present values must have come for an action.
var needs = map[keymap.Action]live.Stage{
	keymap.Fix: live.Checked, keymap.ChooseFix: live.Checked, keymap.Findings: live.Checked,
	keymap.NextFinding: live.Checked, keymap.PreviousFinding: live.Checked,
	keymap.Source: live.Traced, keymap.Template: live.Traced,
}

// route carries out a key when no field or dialog is open.
func (e *Editor) route(msg tea.KeyMsg) mode.Effect {
	keys, own, other := e.screen.keys, keymap.Tree, keymap.Preview
	if e.screen.inPreview {
		own, other = other, own
	}
	a := keys.Lookup(msg.String(), own, keymap.Moving, keymap.Anywhere)
	switch elsewhere := keys.Lookup(msg.String(), other); {
	case a == "" && elsewhere != "":
		return mode.Say("%s (%s) works in the other pane; %s goes there", msg, keys.Binding(elsewhere).Label, keys.Key(keymap.Focus))
	case a == "":
		return nil
	case e.results.done < needs[a]:
		return mode.Hold{Key: msg, Ready: e.results.reached(needs[a])}
	}
	return e.act(a)
}

func (e *Editor) act(a keymap.Action) mode.Effect {
	switch s := e.screen; {
	case needs[a] == live.Checked:
		return mode.All{e.leaveComparison(a != keymap.Fix && a != keymap.ChooseFix), e.tour.act(a)}
	case s.keys.Binding(a).Scope == keymap.Anywhere:
		return e.actAnywhere(a)
	case s.inPreview:
		return actInPreview(s, e.results, a)
	case a == keymap.NextUse:
		return mode.All{e.leaveComparison(len(e.uses.spots) > 0), e.uses.step(1)}
	case a == keymap.PreviousUse:
		return mode.All{e.leaveComparison(len(e.uses.spots) > 0), e.uses.step(-1)}
	default:
		return actInTree(s, a)
	}
}

// leaveComparison brings the manifests back, if that is wanted.
func (e *Editor) leaveComparison(wanted bool) mode.Effect {
	if !wanted || !e.compare.active() {
		return nil
	}
	return mode.All{e.compare.set(noComparison), e.uses.follow(false)}
}

func (e *Editor) actAnywhere(a keymap.Action) mode.Effect {
	switch s := e.screen; a {
	case keymap.Search:
		return e.search.Start(s, s.inPreview)
	case keymap.NextMatch:
		return e.search.Next(s, 1)
	case keymap.PreviousMatch:
		return e.search.Next(s, -1)
	case keymap.Undo:
		return travel(s.ws.Undo, "undo", "undid")
	case keymap.Redo:
		return travel(s.ws.Redo, "redo", "redid")
	case keymap.Save:
		return e.disk.save(nil)
	case keymap.Export:
		return mode.Export(s)
	case keymap.Copy:
		return copyAtCursor(s)
	case keymap.Layer:
		return chooseLayer(s)
	case keymap.Resources:
		return listResources(s)
	case keymap.View:
		return mode.All{e.compare.set((e.compare.against + 1) % baselines), e.uses.follow(!e.compare.active())}
	case keymap.Mask:
		s.masked = !s.masked
		refreshVeil(s, e.results)
		return e.compare.refresh()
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
	case e.search.Active():
		e.search.End()
	case s.zoomed:
		s.zoomed = false
	case s.inPreview:
		s.inPreview = false
	case e.compare.active():
		return e.leaveComparison(true)
	case s.tree.Filtered():
		s.tree.Do(keymap.Changed)
	}
	return nil
}

func actInTree(s *screen, a keymap.Action) mode.Effect {
	path, isLeaf := s.tree.Path(), model.IsLeaf(s.tree.Value())
	switch {
	case a == keymap.Add || a == keymap.AddBeside:
		return mode.Add(s, path, a == keymap.AddBeside)
	case a == keymap.Paste:
		return mode.TypeSnippet(s, path)
	case a == keymap.Changed || s.keys.Binding(a).Scope == keymap.Moving:
	case len(path) == 0:
		return mode.Say("there is no key here; %s adds one", s.keys.Key(keymap.Add))
	case a == keymap.Edit, a == keymap.Open && isLeaf:
		return mode.EditValue(s, path)
	case a == keymap.Toggle && isLeaf:
		return mode.Toggle(s, path)
	case a == keymap.External:
		return mode.EditOutside(s, path)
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

func travel(step func() (model.Path, bool, error), verb, past string) mode.Effect {
	key, ok, err := step()
	switch {
	case err != nil:
		return mode.Complain("cannot %s: %v", verb, err)
	case !ok:
		return mode.Say("nothing to %s", verb)
	case len(key) == 0:
		return mode.All{mode.Say("%s the last change", past), mode.Changed{}}
	}
	return mode.All{mode.Say("%s the change to %s", past, key), mode.Changed{Key: key}}
}

func copyAtCursor(s *screen) mode.Effect {
	if !s.inPreview {
		return mode.OfferCopy(s, s.tree.Path())
	}
	i := s.preview.Section()
	if i < 0 {
		return nil
	}
	section := s.preview.Sections()[i]
	return mode.Copy(s, section.Title, strings.Join(section.Lines, "\n")+"\n")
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
			return actInTree(s, keymap.Open)
		}
	}
	return nil
}
