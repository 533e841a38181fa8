package pane

import (
	"path/filepath"
	"strings"

	"helm-tweak/model"
	"helm-tweak/ui/internal/display"
)

// ShortName shortens a file's path for a crowded line. The folder stays while
// there is room, since environments often differ in nothing else.
func ShortName(name string) string {
	const longest = 28
	for len(name) > longest && name != filepath.Base(name) {
		_, name, _ = strings.Cut(filepath.ToSlash(name), "/")
	}
	return name
}

// LayerName names a layer in a few cells.
func LayerName(l model.Layer) string {
	l.Name = ShortName(l.Name)
	return display.Line(l.String())
}

// Steps spells a path so that no dot can be mistaken for a step.
func Steps(p model.Path) string {
	words := make([]string, len(p))
	for i, step := range p {
		words[i] = display.Line(Clip(step.String()))
	}
	return strings.Join(words, " › ")
}
