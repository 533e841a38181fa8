package manifest

import (
	"slices"

	"helm-tweak/model"
)

// An Origin says how an object that no file spells came about: kustomize built
// it, or a template gave it. Its values are those that the tool computes. Its
// layers are those that people wrote, and then one for each value in which the
// two differ.
type Origin struct {
	Parts []Part // in the order that they apply
	// Variables returns the variables or parameters that a text at a place uses.
	Variables func(text string) []Variable
	// PatchLists are where another patch could go, the last to apply last.
	PatchLists    []PatchList
	GeneratedKeys map[string]GeneratedKey // by the key of a ConfigMap's or Secret's data
	// CopiedFrom returns the places whose maps a template copied to a field.
	CopiedFrom func(n Node) []PartValue
	// TakenFrom returns the place from which a template took one value of those at a field.
	TakenFrom func(n Node, key model.Path, value any) (Node, bool)
	// SetByTemplate knows the fields that a last patch sets whose text is a template as a whole.
	SetByTemplate func(model.Path) (Node, bool)
	// Warnings, if set, says what is likely wrong with the variables that a text uses.
	Warnings func(text string) []string
	// Substituted says that it is known which variables the object gets, be they none.
	Substituted bool
	// Fills, if set, reports whether a text has a variable whose value is known only at deploy time.
	Fills func(text string) bool
	// Opaque says that the parts only show where to look, and hold no values.
	Opaque  bool
	Secrets Secrets
}

// A Part is a manifest, a template or a patch.
type Part struct {
	File, Label string
	// Find returns the top of the object, or of a JSON patch its list of operations.
	Find        func() Node
	IsJSONPatch bool
}

// PartAt returns the part that a node is the top of.
func PartAt(n Node, label string) Part {
	return Part{File: n.Doc.Name(), Label: label, Find: func() Node { return n }}
}

// A Variable is a variable or a generator's parameter.
type Variable struct {
	At Node
	// Exclusive says that one place uses it, so that to change it changes one value.
	Exclusive bool
}

// A PartValue is what one part has at some place.
type PartValue struct {
	Node        Node
	Label       string
	ReadOnly    bool
	Sensitivity model.Sensitivity
}

// PartValues returns the places that spell values for a generated node, weakest first.
func (n Node) PartValues() (partValues []PartValue) {
	if n.Origin.CopiedFrom != nil {
		return n.Origin.CopiedFrom(n)
	}
	for i, p := range n.Origin.Parts {
		if p.IsJSONPatch || n.Origin.Opaque {
			continue
		}
		if at := p.Find().Below(n.Path); at.IsSet() || i == 0 && at.Parent().IsSet() {
			partValues = append(partValues, PartValue{Node: at, Label: p.Label})
		}
	}
	return partValues
}

// Original returns a generated node's place in the manifest that the object began as.
func (n Node) Original() Node {
	if n.Origin == nil {
		return n
	}
	if n.Origin.Opaque {
		return n.Origin.Parts[0].Find()
	}
	return n.Origin.Parts[0].Find().Below(n.Path)
}

// Written returns the place in a file that a node comes from.
func (n Node) Written() Node {
	if n.Origin == nil || n.Origin.Opaque {
		return n.Original()
	}
	if n.Origin.SetByTemplate != nil && (model.IsLeaf(n.Value()) || n.Path.InList()) {
		if at, sets := n.Origin.SetByTemplate(n.Path); sets {
			return at
		}
	}
	for _, p := range slices.Backward(n.Origin.Parts) {
		if p.IsJSONPatch {
			if at, ok := operationOn(p.Find(), n); ok {
				return at
			}
		} else if at := p.Find().Below(n.Path); at.Exists() {
			return at
		}
	}
	return n.Original()
}

// Literal returns the place in a file that spells a node as it is, or else the node.
func (n Node) Literal() Node {
	if at := n.Written(); at.Exists() && model.Equal(at.Value(), n.Value()) {
		return at
	}
	return n
}

// SuppliersOf returns the places that supply a value whole, where at spells a text with variables.
func (m *Origin) SuppliersOf(at Node, value any) (suppliers []Node) {
	text, isText := at.Value().(string)
	if m.Variables == nil || !isText {
		return nil
	}
	for _, f := range m.Variables(text) {
		if f.Exclusive && (model.Equal(f.At.Value(), value) || f.At.Text() == model.FormatInline(value) || f.At.Text() == value) {
			suppliers = append(suppliers, f.At)
		}
	}
	return suppliers
}

// FromValues returns the node of a tree that no file spells.
func FromValues(tree any, m *Origin) (Node, error) {
	doc, err := model.ParseDocument(m.Parts[0].File, []byte(model.FormatJSON(tree, "")))
	return Node{Doc: doc, Origin: m}, err
}

// A GeneratedKey is one key that a configMapGenerator or secretGenerator makes.
type GeneratedKey struct {
	Kind, Name, Key, Text string
	At                    Node   // the generator's item
	File                  string // that holds the text, if one does
	Loose                 bool   // kustomize changes the text
}
