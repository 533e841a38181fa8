package model

import (
	"errors"
	"fmt"
	"slices"

	"helm-tweak/model/helm"
)

// Helm is a major version of Helm. Zero behaves as Helm3.
type Helm = helm.Version

// The versions of Helm.
const (
	Helm3 = helm.Three
	Helm4 = helm.Four
)

// A HelmChoice is the version that renders a release, and how sure that is.
type HelmChoice = helm.Choice

// WithHelm returns the layers as a version of Helm reads its files and flags.
func (ls Layers) WithHelm(v Helm) (Layers, error) {
	next := slices.Clone(ls)
	for i, l := range ls {
		if l.Document != nil {
			doc, err := l.Document.WithHelm(v)
			if err != nil {
				return nil, err
			}
			next[i].Document = doc
		} else if !l.Flag.Helm.Is(v) {
			next[i].Flag = new(*l.Flag)
			next[i].Flag.Helm = v
		}
	}
	return next, nil
}

// MayDifferByHelm reports whether the versions of Helm could read the layers differently.
func (ls Layers) MayDifferByHelm() bool {
	return slices.ContainsFunc(ls, func(l Layer) bool {
		if l.Document == nil {
			return l.Flag.Kind == FlagJSON
		}
		return !isInline(l.Document) && !helm.ReadAlike([]byte(l.Document.text))
	})
}

// isInline reports whether the document is a map in a manifest, and not a text of its own.
func isInline(d *Document) bool {
	return d.part != nil && (d.part.kind == partMap || d.part.kind == partSpan || d.part.kind == partList || d.isHosted())
}

// WithHelm returns the document as a version of Helm reads it when given it as a
// file. That version then reads back each edit. A map inside a manifest never
// reaches Helm as text, so it stays as it is. The error is a *SyntaxError.
func (d *Document) WithHelm(v Helm) (*Document, error) {
	if d.helm.Is(v) || isInline(d) {
		return d, nil
	}
	return d.other()
}

// variant returns a document with d's text and place, but other values.
func variant(d *Document, v Helm, values Values) *Document {
	next := newDocument(d.name, d.data, d.encoding, d.text, values)
	next.helm, next.part = v, d.part
	next.tree, next.commented, next.lines, next.params = d.tree, d.commented, d.lines, d.params
	return next
}

func reread(d *Document, v Helm) (*Document, error) {
	data, err := d.encoding.NewEncoder().Bytes([]byte(d.text))
	if err != nil {
		return nil, err
	}
	if helm.ReadAlike(data) && d.values != nil {
		return variant(d, v, d.values), nil
	}
	sdk := helm.For(v)
	values, err := sdk.ReadValues(data)
	if err != nil {
		return nil, refusal(d, v, data, err)
	}
	if deeper(values, maxDepth) {
		return nil, &SyntaxError{File: d.name, Message: tooDeep}
	}
	next, spans := variant(d, v, values), splitDocuments(d.text)
	if !sdk.MergesDocuments() || len(spans) == 0 || len(spans) == 1 && len(separator.FindAllString(d.text[:spans[0].start], 1)) == 0 {
		return next, nil
	}
	whole := variant(d, v, nil)
	for _, s := range spans {
		text := d.text[s.start:s.end]
		values, _ := sdk.ReadValues([]byte(text)) // a part of what it has just read
		section := whole.inner(part{kind: partSpan, span: s}, text, values)
		section.helm = v
		next.sections = append(next.sections, section)
	}
	return next, nil
}

// refusal says where and why a version of Helm cannot read a document.
func refusal(d *Document, v Helm, data []byte, err error) *SyntaxError {
	at := func(line int, message string) *SyntaxError {
		starts := d.lines()
		place := d.position(starts[min(max(line, 1), len(starts))-1])
		return &SyntaxError{File: d.name, Line: place.Line, Column: place.Column, Message: message}
	}
	if line, cause, found := helm.Obstacle(data, d.text); found {
		return at(line, cause)
	}
	for _, s := range splitDocuments(d.text) {
		_, err := ParseDocument(d.name, []byte(d.text[s.start:s.end]))
		if syntax, ok := errors.AsType[*SyntaxError](err); ok {
			above, _ := slices.BinarySearch(d.lines(), s.start)
			return at(above+max(syntax.Line, 1), syntax.Message)
		}
	}
	return at(1, fmt.Sprintf("%s cannot read this file: %s", v, explain(d.name, d.text, err).Message))
}

// owner returns the section that has the last word on p, or else on the nearest key above it.
func owner(sections []*Document, p Path) int {
	for p = p.UpToList(); len(p) > 0; p = p.Parent() {
		for i, s := range slices.Backward(sections) {
			if _, sets := Lookup(s.values, p); sets || replaces(s.values, p) {
				return i
			}
		}
	}
	return len(sections) - 1
}

// applyAcross edits a file whose documents Helm merges. The edit goes to the
// document that decides the key. Earlier ones change only if they would show through.
func applyAcross(d *Document, edit Edit) (*Document, error) {
	want, err := edit.Apply(d.values)
	if err != nil || Equal(want, d.values) {
		return d, err
	}
	unit := edit.Path.UpToList()
	concerned := func(p Path) bool {
		return p.Overlaps(unit) || edit.Op == OpRename && p.Overlaps(edit.Path.Parent().Child(edit.Name))
	}
	i := owner(d.sections, edit.Path)
	for step := edit; i >= 0; i-- {
		section := d.sections[i]
		if _, sets := Lookup(section.values, unit); sets || step.Op == OpSet || step.Op == OpInsert {
			section, err = section.Apply(step)
			if err == nil {
				d, err = reread(unread(section.part.outer), d.helm)
			}
			if err != nil {
				return nil, err
			}
		}
		if !slices.ContainsFunc(Differences(d.values, want), concerned) {
			return d, nil
		}
		if d.sections == nil { // only one document is left
			return d.apply(edit)
		}
		if edit.Op != OpRename {
			step = Delete(unit)
		}
		i = min(i, len(d.sections))
	}
	return nil, fmt.Errorf("%s: cannot change %s in a file of several documents; edit the file as text", d.name, edit.Path)
}

// unread marks a document whose text has changed under its values.
func unread(d *Document) *Document {
	next := *d
	next.values = nil
	return &next
}
