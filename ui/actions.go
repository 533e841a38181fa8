package ui

import (
	"errors"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"helm-tweak/keymap"
	"helm-tweak/model"
	"helm-tweak/ui/internal/workspace"
)

// act carries out a key when no field or dialog is open.
func (e *editor) act(msg tea.KeyMsg) {
	own, other := keymap.Tree, keymap.Preview
	if e.inPreview {
		own, other = other, own
	}
	a := e.keys.Lookup(msg.String(), own, keymap.Moving, keymap.Anywhere)
	switch {
	case a == "":
		if elsewhere := e.keys.Lookup(msg.String(), other); elsewhere != "" {
			e.say("%s (%s) works in the other pane; %s goes there", msg, e.keys.Binding(elsewhere).Label, e.keys.Key(keymap.Focus))
		}
	case e.actOnFindings(a, msg), e.actAnywhere(a):
	case e.inPreview:
		e.actInPreview(a, msg)
	default:
		e.actInTree(a)
	}
}

func (e *editor) actAnywhere(a keymap.Action) bool {
	switch a {
	case keymap.Search:
		e.startSearch()
	case keymap.NextMatch:
		e.nextMatch(1)
	case keymap.PreviousMatch:
		e.nextMatch(-1)
	case keymap.Undo:
		e.travel(e.ws.Undo, "undo", "undid")
	case keymap.Redo:
		e.travel(e.ws.Redo, "redo", "redid")
	case keymap.Save:
		e.save(nil)
	case keymap.Export:
		e.openExport()
	case keymap.Copy:
		e.offerCopy()
	case keymap.Layer:
		e.chooseLayer()
	case keymap.Resources:
		e.listResources()
	case keymap.View:
		e.nextComparison()
	case keymap.Mask:
		e.setMasked(!e.masked)
	case keymap.Focus:
		e.inPreview = !e.inPreview
	case keymap.Zoom:
		e.zoomed = !e.zoomed
	case keymap.Mouse:
		e.toggleMouse()
	case keymap.Back:
		e.stepBack()
	case keymap.Help:
		e.showHelp()
	case keymap.Suspend:
		e.run(tea.Suspend)
	case keymap.Quit:
		e.quit()
	default:
		return false
	}
	return true
}

func (e *editor) stepBack() {
	switch {
	case e.search.query != "":
		e.endSearch()
	case e.zoomed:
		e.zoomed = false
	case e.inPreview:
		e.inPreview = false
	case e.compare.against != noComparison:
		e.setComparison(noComparison)
	case e.tree.Filtered():
		e.tree.Do(keymap.Changed)
	}
}

func (e *editor) actInTree(a keymap.Action) {
	path, value := e.tree.Path(), e.tree.Value()
	switch {
	case a == keymap.Add || a == keymap.AddBeside:
		e.add(a == keymap.AddBeside)
	case a == keymap.Paste:
		e.typeSnippet(path, "")
	case a == keymap.Changed || e.keys.Binding(a).Scope == keymap.Moving:
		e.tree.Do(a)
	case len(path) == 0:
		e.say("there is no key here; %s adds one", e.keys.Key(keymap.Add))
	case a == keymap.Edit, a == keymap.Open && model.IsLeaf(value):
		e.editValue(path)
	case a == keymap.Toggle && model.IsLeaf(value):
		e.toggle(path, value)
	case a == keymap.External:
		e.newValueField(path).openExternal()
	case a == keymap.Rename:
		e.rename(path)
	case a == keymap.Drop:
		e.drop(path)
	case a == keymap.Remove:
		if !e.commit(path, e.ws.Now().Remove(path)) && !e.notice.bad {
			e.say("%s is removed already; %s brings the default back", path, e.keys.Key(keymap.Drop))
		}
	case a == keymap.MoveUp:
		e.moveItem(path, -1)
	case a == keymap.MoveDown:
		e.moveItem(path, 1)
	case a == keymap.NextUse:
		e.stepUse(1)
	case a == keymap.PreviousUse:
		e.stepUse(-1)
	default:
		e.tree.Do(a)
	}
}

// commit makes edits one step of undo and puts the cursor on key. It reports
// whether anything changed.
func (e *editor) commit(key model.Path, edits ...model.Edit) bool {
	return len(edits) > 0 && e.commitWith(key, func(s *workspace.Snapshot) (*workspace.Snapshot, error) { return s.Apply(edits...) }, edits[0])
}

func (e *editor) commitWith(key model.Path, change func(*workspace.Snapshot) (*workspace.Snapshot, error), first model.Edit) bool {
	before := e.ws.Now()
	next, err := change(before)
	if other, ok := errors.AsType[*workspace.OtherLayerError](err); ok {
		e.complain("%v; %s switches to that layer", other, e.keys.Key(keymap.Layer))
		return false
	} else if err != nil {
		e.complain("%v", err)
		return false
	}
	if !e.ws.Commit(next, key) {
		return false
	}
	e.say("%s", workspace.SideEffects(before, next, first))
	e.changed(key)
	return true
}

// changed brings the screen up to the workspace's present snapshot.
func (e *editor) changed(key model.Path) {
	e.submit()
	e.refreshVeil()
	e.tree.SetSnapshot(e.ws.Now())
	if _, exists := model.Lookup(e.ws.Now().Shown(), key); exists {
		e.tree.Select(key)
	}
	e.writeDraft()
}

func (e *editor) travel(step func() (model.Path, bool, error), verb, past string) {
	key, ok, err := step()
	switch {
	case err != nil:
		e.complain("cannot %s: %v", verb, err)
	case !ok:
		e.say("nothing to %s", verb)
	default:
		e.changed(key)
		if e.say("%s the last change", past); len(key) > 0 {
			e.say("%s the change to %s", past, key)
		}
	}
}

func (e *editor) toggle(path model.Path, value any) {
	choices := e.ws.Now().ValueChoices(path)
	if len(choices) == 0 {
		e.say("only a boolean or a choice can be toggled; %s edits this", e.keys.Key(keymap.Edit))
		return
	}
	i := slices.IndexFunc(choices, func(c any) bool { return model.Equal(c, value) })
	e.commit(path, model.Set(path, choices[(i+1)%len(choices)]))
}

func (e *editor) drop(path model.Path) {
	_, own := e.ws.Now().Layers.Setter(path)
	switch {
	case !own && !path.Last().IsIndex():
		e.say("you have not set %s; %s removes the chart's default", path, e.keys.Key(keymap.Remove))
	case path.UpToList().Equal(path) || path.Last().IsIndex():
		e.commit(path, model.Delete(path))
	default:
		e.commit(path, e.ws.Now().Reset(path))
	}
}

func (e *editor) moveItem(path model.Path, by int) {
	parent, _ := model.Lookup(e.ws.Now().Effective(), path.Parent())
	list, isList := parent.([]any)
	switch to := path.Last().Index() + by; {
	case !isList:
		e.say("only a list item can be moved")
	case to >= 0 && to < len(list):
		e.commit(path.Parent().Item(to), model.Move(path, to))
	}
}

// paste merges a snippet in at a key, and reports whether it could be read.
func (e *editor) paste(path model.Path, text string) bool {
	edits, err := e.ws.Now().Paste(path, text)
	if err != nil {
		e.complain("cannot paste that: %v", err)
		return false
	}
	if len(edits) > 0 && e.commit(edits[0].Path, edits...) && e.notice.text == "" {
		e.say("pasted at %s; %s takes it back", path, e.keys.Key(keymap.Undo))
	}
	return !e.notice.bad
}
