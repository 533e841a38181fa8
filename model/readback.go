package model

import (
	"maps"

	"helm-tweak/model/helm"
	"helm-tweak/model/internal/yamledit"
)

// This file decides whether a proposed text holds what an edit meant.

// readBack returns what Helm reads from a text that was proposed for an edit at p.
// Where it can, it has Helm read only the entries around the change, and shares
// the other values with d. It then returns their window too.
func readBack(d *Document, tree *yamledit.Tree, p Path, text string) (Values, *yamledit.Window, error) {
	read := helm.For(d.helm).ReadValues
	whole := func() (Values, *yamledit.Window, error) {
		values, err := read([]byte(text))
		return values, nil, err
	}
	window, found := tree.Window(p.raw(), text)
	if !found {
		return whole()
	}
	entries, sound := window.Read(read)
	if !sound {
		return whole()
	}
	around, _ := Lookup(d.values, p[:window.Depth()])
	old, _ := around.(Values)
	next := maps.Clone(old)
	for _, name := range window.Names {
		if _, known := next[name]; !known {
			return whole()
		}
		delete(next, name)
	}
	for name, v := range entries {
		if _, repeated := next[name]; repeated {
			return whole()
		}
		if next[name] = v; v != nil && Equal(old[name], v) {
			next[name] = old[name]
		}
	}
	return With(d.values, p[:window.Depth()], next), &window, nil
}

// fulfils reports whether d holds the wanted values, apart from aliases that
// followed their anchor.
func fulfils(d *Document, edit Edit, want Values, before *yamledit.Tree) bool {
	for _, p := range Differences(d.values, want) {
		after, err := d.tree()
		if err != nil || p.Overlaps(edit.Path) || !before.Borrowed(p.raw()) && !after.Borrowed(p.raw()) {
			return false
		}
	}
	return true
}
