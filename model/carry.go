package model

import (
	"slices"
	"strings"

	"helm-tweak/model/helm"
	"helm-tweak/model/internal/yamledit"
)

// Verbatim is Like, and also carries the value's comments, the one above its
// key included, and its anchors, aliases and merge keys. An anchor whose name is
// taken gets a number. An alias stays one only if its anchor, with the same
// value, stands above it in the edited document. A JSON file takes none of this.
func (e Edit) Verbatim(doc *Document, p Path) Edit {
	e = e.Like(doc, p)
	if n := commentedNode(doc, p); n != nil {
		e.sources = []*yamledit.Node{n.Attached()}
	}
	return e
}

// commentedNode returns the node at p with its comments, or nil.
func commentedNode(d *Document, p Path) *yamledit.Node {
	d, p = d.spelt(p)
	tree, err := d.commented()
	if err != nil {
		return nil
	}
	return tree.Written(p.raw())
}

// sourcesBelow returns the sources of the part of the edit's value at a step.
func (e Edit) sourcesBelow(s Step) []*yamledit.Node {
	if e.sources == nil {
		return nil
	}
	return append(slices.Clip(e.sources), e.sources[len(e.sources)-1].Own(s.raw()))
}

// carry adds the anchors and comments that came with an edit's value, which d
// holds by now.
func carry(d *Document, edit Edit) (*Document, error) {
	if edit.sources == nil || edit.Op != OpSet && edit.Op != OpInsert || d.isJSON() {
		return d, nil
	}
	text := withSource(d.text, d.values, yamledit.Source{Path: edit.Path.raw(), Nodes: edit.sources})
	if text == d.text {
		return d, nil
	}
	if values, err := helm.For(d.helm).ReadValues([]byte(text)); err != nil || !Equal(values, d.values) {
		return d, nil
	}
	return d.rewritten(text, d.values)
}

// withSource returns text, which reads as value, with a source's anchors and
// comments. Either is left out if Helm would then read anything else.
func withSource(text string, value any, from yamledit.Source) string {
	tree, err := yamledit.Parse(text)
	for _, add := range []func(*yamledit.Tree, yamledit.Source) string{(*yamledit.Tree).WithAnchors, (*yamledit.Tree).WithComments} {
		if err != nil {
			break
		}
		proposal := add(tree, from)
		if proposal == text {
			continue
		}
		if read, fault := readYAML(proposal); fault == nil && Equal(read, value) {
			text = proposal
			tree, err = yamledit.Parse(text)
		}
	}
	return text
}

// mayCarry is false for text that has surely no comment and no anchor.
func mayCarry(text string) bool { return strings.ContainsAny(text, "#&") }
