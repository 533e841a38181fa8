package source

import (
	"bytes"
	"strings"

	"helm-tweak/model"
)

// A node is a place in a manifest, which need not exist.
type node struct {
	doc  *model.Document
	path model.Path
	// home tells the document from every other, and survives edits to it.
	home string
	// made is nil if a file spells the document, and else says what does.
	made *making
}

func (n node) to(path model.Path) node { return node{n.doc, path, n.home, n.made} }

func (n node) below(rest model.Path) node { return n.to(n.path.Join(rest...)) }

func (n node) at(keys ...string) node {
	path := append(make(model.Path, 0, len(n.path)+len(keys)), n.path...)
	for _, key := range keys {
		path = append(path, model.Key(key))
	}
	return n.to(path)
}

func (n node) parent() node { return n.to(n.path.Parent()) }

// key tells the place from every other.
func (n node) key() string { return n.home + "\x00" + n.path.String() }

// in returns the same place in another version of the document.
func (n node) in(doc *model.Document) node { return node{doc, n.path, n.home, n.made} }

// inside returns the top of a document that the string at n holds.
func (n node) inside(doc *model.Document) node { return node{doc: doc, home: n.key()} }

func (n node) file() string { return n.entry().Document.Name() }

func (n node) line() int {
	// Every release is asked for the line of its kind, which is seldom worth a parse.
	if at := n.written(); len(at.path) == 1 && at.field() == "kind" && at.text() != "" {
		before, after, found := bytes.Cut(at.doc.Bytes(), []byte(at.text()))
		if found && bytes.HasSuffix(before, []byte("kind: ")) && !bytes.Contains(after, []byte(at.text())) {
			return 1 + bytes.Count(before, []byte("\n"))
		}
	}
	return max(n.entry().Position().Line, 1)
}

func (n node) entry() *model.Entry {
	n = n.written()
	return &model.Entry{Document: n.doc, Path: n.path}
}

func (n node) values() model.Values {
	values, _ := n.value().(model.Values)
	return values
}

func (n node) value() any {
	if n.doc == nil {
		return nil
	}
	v, _ := model.Lookup(n.doc.Values(), n.path)
	return v
}

func (n node) isSet() bool { return n.value() != nil }

func (n node) isTrue() bool { return n.value() == true }

// text returns a string, or another scalar as it is spelt, so that a version
// of 1.10 keeps its zero.
func (n node) text() string {
	switch v := n.value().(type) {
	case string:
		return v
	case bool, float64:
		spelt, _ := n.doc.Scalar(n.path)
		return spelt.Text
	}
	return ""
}

func (n node) items() []node {
	list, _ := n.value().([]any)
	items := make([]node, len(list))
	for i := range list {
		items[i] = n.to(n.path.Item(i))
	}
	return items
}

func (n node) texts() (texts []string) {
	for _, item := range n.items() {
		texts = append(texts, item.text())
	}
	return texts
}

func (n node) textMap() map[string]string {
	m, _ := n.value().(model.Values)
	texts := make(map[string]string, len(m))
	for key := range m {
		texts[key] = n.at(key).text()
	}
	return texts
}

// field is the node's last key, which is how messages name it.
func (n node) field() string { return n.path.Last().Key() }

func (n node) name() string { return n.at("metadata", "name").text() }

// is reports whether the node is an object of a kind. The core group is "v1".
func (n node) is(group, kind string) bool {
	own, _, _ := strings.Cut(n.at("apiVersion").text(), "/")
	return own == group && n.at("kind").text() == kind
}

func (n node) kind() string { return n.at("kind").text() }

func (n node) namespace() string { return n.at("metadata", "namespace").text() }

// id is an object's name, after its namespace if it has one.
func (n node) id() string { return strings.TrimPrefix(n.namespace()+"/"+n.name(), "/") }
