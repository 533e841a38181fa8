package model

import (
	"path/filepath"
	"slices"

	"golang.org/x/text/encoding"
)

// A Host is a file in another language than YAML, which spells or computes a document.
type Host struct {
	// Locate returns the offset in the file at which a key is written, or the document for none.
	Locate func(Path) int
	// InFile, if set, turns an offset in the document's YAML into one in the file.
	InFile func(offset int) int
	// IsComputed, if set, is Document.IsComputed.
	IsComputed func(Path) bool
	// Apply returns the document as the file gives it after an edit. A map or
	// list that is set comes as edits of what differs in it.
	Apply func(Edit) (*Document, error)
}

// NewHosted returns some values as a part of a file that is no YAML. The label tells it from the file's others.
func NewHosted(name string, data []byte, label string, values *Document, host Host) *Document {
	file := newDocument(name, data, encoding.Nop, string(data), nil)
	doc := file.inner(part{kind: partHosted, at: Keys(label), host: &host}, values.text, values.values)
	doc.tree, doc.commented = values.tree, values.commented
	return doc
}

// DocumentOf returns a document that no file spells.
func DocumentOf(values Values) *Document {
	text := FormatJSON(values, "")
	return newDocument("", []byte(text), encoding.Nop, text, values)
}

func (d *Document) isHosted() bool { return d.part != nil && d.part.kind == partHosted }

// IsComputed reports whether a variable or an expression gives the value at p, or
// one below it. To drop that value, or to write it elsewhere, would cut that tie.
func (d *Document) IsComputed(p Path) bool {
	return d.isHosted() && d.part.host.IsComputed != nil && d.part.host.IsComputed(p)
}

func (d *Document) locateInHost(p Path) (Position, bool) {
	if _, ok := Lookup(d.values, p); !ok {
		return Position{}, false
	}
	return d.part.outer.position(d.part.host.Locate(p)), true
}

func (h *Host) inFile(offset int) int {
	if h.InFile == nil {
		return h.Locate(nil)
	}
	return h.InFile(offset)
}

func applyInHost(d *Document, edit Edit) (_ *Document, err error) {
	parts := []Edit{edit}
	if old, ok := Lookup(d.values, edit.Path); ok && edit.Op == OpSet {
		parts = edit.refine(old)
	}
	for i := 0; i < len(parts) && err == nil; i++ {
		d, err = d.part.host.Apply(parts[i])
	}
	return d, err
}

// IsHCL reports whether a file's name is that of a configuration or of variables of Terraform's, which is no YAML.
func IsHCL(name string) bool {
	return slices.Contains([]string{".tf", ".tofu", ".tfvars"}, filepath.Ext(name))
}
