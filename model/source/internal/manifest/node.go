// Package manifest reads places in YAML objects, and knows for an object that a
// build or a template made which file wrote each of its fields.
package manifest

import (
	"bytes"
	"strings"

	"sigs.k8s.io/yaml"

	"helm-tweak/model"
)

// A Node is a place in a manifest, which need not exist.
type Node struct {
	Doc  *model.Document
	Path model.Path
	// Home tells the document from every other, and survives edits to it.
	Home string
	// Origin is nil if a file spells the document, and else says what does.
	Origin *Origin
}

// To returns another place in the same document.
func (n Node) To(path model.Path) Node { return Node{n.Doc, path, n.Home, n.Origin} }

// Below returns the place at a path from the node.
func (n Node) Below(rest model.Path) Node { return n.To(n.Path.Join(rest...)) }

// At is Below for a path of keys.
func (n Node) At(keys ...string) Node {
	path := append(make(model.Path, 0, len(n.Path)+len(keys)), n.Path...)
	for _, key := range keys {
		path = append(path, model.Key(key))
	}
	return n.To(path)
}

// Parent returns the map or list that holds the node.
func (n Node) Parent() Node { return n.To(n.Path.Parent()) }

// Key tells the place from every other.
func (n Node) Key() string { return n.Home + "\x00" + n.Path.String() }

// In returns the same place in another version of the document.
func (n Node) In(doc *model.Document) Node { return Node{doc, n.Path, n.Home, n.Origin} }

// Inside returns the top of a document that the string at n holds.
func (n Node) Inside(doc *model.Document) Node { return Node{Doc: doc, Home: n.Key()} }

// File returns the name of the file that the node is written in.
func (n Node) File() string { return n.Entry().Document.Name() }

// Line returns the line that the node is written on, or else the nearest field around it.
func (n Node) Line() int {
	// Every release is asked for the line of its kind, which is seldom worth a parse.
	if at := n.Written(); len(at.Path) == 1 && at.Field() == "kind" && at.Text() != "" {
		before, after, found := bytes.Cut(at.Doc.Bytes(), []byte(at.Text()))
		if found && bytes.HasSuffix(before, []byte("kind: ")) && !bytes.Contains(after, []byte(at.Text())) {
			return 1 + bytes.Count(before, []byte("\n"))
		}
	}
	return max(n.Entry().Position().Line, 1)
}

// Entry returns where the node is written.
func (n Node) Entry() *model.Entry {
	n = n.Written()
	return &model.Entry{Document: n.Doc, Path: n.Path}
}

// Values returns a map, and nil for anything else.
func (n Node) Values() model.Values {
	values, _ := n.Value().(model.Values)
	return values
}

// Value returns nil for a place that does not exist.
func (n Node) Value() any {
	if n.Doc == nil {
		return nil
	}
	v, _ := model.Lookup(n.Doc.Values(), n.Path)
	return v
}

// IsSet reports whether the place exists and is not null.
func (n Node) IsSet() bool { return n.Value() != nil }

// IsTrue reports whether the value is the boolean true.
func (n Node) IsTrue() bool { return n.Value() == true }

// Text returns a string, or another scalar as it is spelt, so that a version
// of 1.10 keeps its zero.
func (n Node) Text() string {
	switch v := n.Value().(type) {
	case string:
		return v
	case bool, float64:
		spelt, _ := n.Doc.Scalar(n.Path)
		return spelt.Text
	}
	return ""
}

// Items returns a list's items, and none for anything else.
func (n Node) Items() []Node {
	list, _ := n.Value().([]any)
	items := make([]Node, len(list))
	for i := range list {
		items[i] = n.To(n.Path.Item(i))
	}
	return items
}

// Texts returns the Text of each item of a list.
func (n Node) Texts() (texts []string) {
	for _, item := range n.Items() {
		texts = append(texts, item.Text())
	}
	return texts
}

// TextMap returns the Text of each value of a map.
func (n Node) TextMap() map[string]string {
	m, _ := n.Value().(model.Values)
	texts := make(map[string]string, len(m))
	for key := range m {
		texts[key] = n.At(key).Text()
	}
	return texts
}

// Field is the node's last key, which is how messages name it.
func (n Node) Field() string { return n.Path.Last().Key() }

// Name returns an object's name.
func (n Node) Name() string { return n.At("metadata", "name").Text() }

// Is reports whether the node is an object of a kind. The core group is "v1".
func (n Node) Is(group, kind string) bool {
	own, _, _ := strings.Cut(n.At("apiVersion").Text(), "/")
	return own == group && n.At("kind").Text() == kind
}

// Kind returns the kind of an object, or of a reference to one.
func (n Node) Kind() string { return n.At("kind").Text() }

// Namespace returns the namespace that an object gives itself.
func (n Node) Namespace() string { return n.At("metadata", "namespace").Text() }

// ID is an object's name, after its namespace if it has one.
func (n Node) ID() string { return strings.TrimPrefix(n.Namespace()+"/"+n.Name(), "/") }

// Outermost returns the node's path or, if it is all that its parent holds, the parent's.
func (n Node) Outermost() model.Path {
	if len(model.Set(nil, ValueAt(n.Doc.Values(), n.Path.Parent())).Parts()) == 1 {
		return n.Path.Parent()
	}
	return n.Path
}

// ValueAt returns the value at a path, or nil.
func ValueAt(tree model.Values, p model.Path) any {
	v, _ := model.Lookup(tree, p)
	return v
}

// DocumentAt returns the values at a node. asText says what form absent ones take.
func DocumentAt(n Node, asText bool) (*model.Document, error) {
	if _, isText := n.Value().(string); isText || asText && !n.IsSet() {
		return n.Doc.Embedded(n.Path)
	}
	return n.Doc.Sub(n.Path)
}

// EmptyDocument returns a document without values.
func EmptyDocument(name string) *model.Document {
	doc, _ := model.ParseDocument(name, nil) // nothing is valid YAML
	return doc
}

// YAMLOf spells a node's value as YAML.
func YAMLOf(n Node) string {
	text, _ := yaml.Marshal(n.Value()) // it was read from YAML
	return string(text)
}

// Exists reports whether the place is there, even as a null.
func (n Node) Exists() bool {
	_, ok := model.Lookup(n.Doc.Values(), n.Path)
	return ok
}
