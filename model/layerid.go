package model

import (
	"slices"
	"strings"
)

// A LayerID tells a layer from the others of its release by where it is written.
// It survives edits to the values, and is the same in every release that has the
// layer, and for a layer that the first edit will create. The zero value is none.
type LayerID struct {
	form   layerForm
	place  address
	key    string // what a flag sets, or a stand-in stands for
	repeat int
}

type layerForm int

const (
	formDocument layerForm = iota + 1
	formStandIn
	formArgument // of the command line
	formEntry    // a flag that a manifest writes
	formComputed
)

// An address is a place in a file. A file that is read whole is its own first document.
type address struct {
	file     string
	document int
	path     string // through the maps and strings that hold it
}

func (d *Document) address(p Path) address {
	a := address{file: d.name}
	for ; d.part != nil; d = d.part.outer {
		p, a.document = d.part.at.Join(p...), max(a.document, d.part.index)
	}
	a.path = p.String()
	return a
}

// ID returns the layer's identity.
func (l Layer) ID() LayerID {
	id := LayerID{repeat: l.repeat}
	switch {
	case l.Flag == nil && l.Document == nil:
	case l.Flag == nil && l.IsStandIn() && l.Entry != nil:
		id.form, id.place, id.key = formStandIn, l.Entry.Document.address(l.Entry.Path), l.Token
	case l.Flag == nil:
		id.form, id.place = formDocument, l.Document.address(nil)
	case l.Entry == nil:
		id.form, id.key = formArgument, string(l.Flag.Kind)+" "+l.Flag.Arg
	case l.Flag.Edit != nil:
		id.form, id.place, id.key = formComputed, l.Entry.Document.address(nil), l.Flag.Edit.Path.String()
	default:
		// An entry goes by its key, since its index changes when an earlier one is removed.
		list := l.Entry.Path
		for list.InList() && !list.Last().IsIndex() {
			list = list.Parent()
		}
		if list.Last().IsIndex() {
			list = list.Parent()
		}
		id.form, id.place = formEntry, l.Entry.Document.address(list)
		id.key, _, _ = strings.Cut(l.Flag.Arg, "=")
	}
	return id
}

// Distinct returns the layers with an ID of its own for each repetition of a file or flag.
func (ls Layers) Distinct() Layers {
	next, seen := slices.Clone(ls), make(map[LayerID]int, len(ls))
	for i := range next {
		next[i].repeat = 0
		if id := next[i].ID(); id != (LayerID{}) {
			next[i].repeat = seen[id]
			seen[id]++
		}
	}
	return next
}

// File returns the file that the layer is written in, or "".
func (l Layer) File() string {
	switch {
	case l.Entry != nil:
		return l.Entry.Document.Name()
	case l.Document != nil:
		return l.Document.Name()
	}
	return ""
}
