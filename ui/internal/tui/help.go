package tui

import (
	"slices"
	"strings"

	"helm-tweak/keymap"
	"helm-tweak/model"
	"helm-tweak/ui/internal/tui/mode"
	"helm-tweak/ui/internal/tui/pane"
)

// This file has the two ways to find an action: the help page and the palette.

// actionsHere lists what can be done at the cursor, the likeliest first.
func actionsHere(s *screen) (actions []keymap.Action) {
	add := func(applies bool, more ...keymap.Action) {
		if applies {
			actions = append(actions, more...)
		}
	}
	key := s.cursor()
	_, own := s.Now().Layers.Setter(key)
	inTree, finding := !s.inPreview && s.table == nil, s.tree.Finding()
	add(s.inPreview, keymap.Source, keymap.Reachers, keymap.Template, keymap.Read, keymap.Resources, keymap.Focus)
	add(!s.inPreview && finding != nil && len(finding.Fixes) > 0, keymap.Fix)
	add(!s.inPreview && s.table != nil, keymap.Edit, keymap.Promote, keymap.MoveToBase, keymap.CompareManifests, keymap.Drop)
	add(inTree && model.TypeOf(s.tree.Value()) == model.TypeBoolean, keymap.Toggle)
	add(inTree, keymap.Edit, keymap.Add)
	add(inTree && !model.IsLeaf(s.tree.Value()), keymap.Open)
	add(inTree && own, keymap.Drop, keymap.Comment)
	add(inTree && key.Last().IsIndex(), keymap.MoveUp, keymap.MoveDown)
	add(inTree, keymap.Docs)
	add(true, keymap.Search, keymap.Undo, keymap.Save, keymap.FileText)
	add(s.repository != nil && s.table == nil, keymap.Releases, keymap.Compare)
	return actions
}

func showHelp(s *screen) mode.Effect {
	const keysWidth = 16
	var lines []string
	heading := func(title string) { lines = append(lines, "", " "+s.theme.Strong.Apply(title)) }
	entry := func(keys, help string) {
		for _, text := range pane.Wrap(help, s.theme.Plain, s.width-keysWidth-8, 4) {
			lines = append(lines, "  "+pane.Fit(s.theme.Accent.Apply(keys), keysWidth)+text)
			keys = ""
		}
	}
	heading("At the cursor")
	for _, a := range append(actionsHere(s), keymap.Palette, keymap.Quit) {
		entry(strings.Join(s.keys.Binding(a).Keys, " "), s.keys.Binding(a).Help)
	}
	heading("Adding, after " + s.keys.Key(keymap.Add))
	entry("key: value", "Write that. Dots and slashes in the key need no escaping")
	entry("key "+s.keys.Key(keymap.Confirm), "Ask for its value, or go inside it if it can only hold keys")
	entry("- item", "Begin a list under a key that the chart says nothing about")
	entry("backspace", "In an empty field, go back to the one before")
	heading("On the screen")
	entry("●", "You have set the key; beside a file, it has unsaved edits")
	entry("✖ ▲ ○", "An error, a warning and a remark. ✓ says that the checks found nothing")
	entry("Helm 3 assumed", "Nothing says which Helm installs this, so the preview follows the one named. An error is one under both. --helm, or helm: in .helm-tweak.yaml, settles it")
	var scope keymap.Scope
	for _, b := range s.keys.Bindings() {
		if b.Scope != scope {
			scope = b.Scope
			heading(string(scope))
		}
		entry(strings.Join(b.Keys, " "), b.Help)
	}
	return mode.Page("Keys", lines[1:], 0)
}

// showPalette lists every action of the panes, those for the cursor first. One of the other pane goes there.
func showPalette(s *screen) mode.Effect {
	var actions []keymap.Binding
	for _, a := range actionsHere(s) {
		actions = append(actions, s.keys.Binding(a))
	}
	for _, scope := range []keymap.Scope{keymap.Tree, keymap.Anywhere, keymap.Preview, keymap.Compared, keymap.Moving} {
		for _, b := range s.keys.Bindings() {
			if b.Scope == scope && b.Action != keymap.Palette && !slices.ContainsFunc(actions, func(other keymap.Binding) bool { return other.Action == b.Action }) {
				actions = append(actions, b)
			}
		}
	}
	finder := &mode.Finder{Title: "Actions", Empty: "No action has those words."}
	for _, b := range actions {
		finder.Names = append(finder.Names, string(b.Action)+" "+b.Help)
	}
	finder.Row = func(i int) string {
		b := actions[i]
		return pane.Fit(s.theme.Accent.Apply(s.keys.Key(b.Action)), 8) + pane.Fit(string(b.Action), 18) + s.theme.Dim.Apply(b.Help)
	}
	finder.Describe = func(i int) string { return actions[i].Help }
	finder.Choose = func(i int) mode.Effect {
		scope := actions[i].Scope
		s.inPreview = scope == keymap.Preview || s.inPreview && scope != keymap.Tree
		return mode.Act{Action: actions[i].Action}
	}
	return finder.Open(0)
}
