package source

import (
	"errors"
	"fmt"
	"strings"

	"helm-tweak/model"
)

// overridePrefix starts the names of the files with which a chart's folder
// overrides the source of an Argo CD Application.
const overridePrefix = ".argocd-source"

// An override is the file that gives a generated Application a layer of its
// own, which its template cannot.
type override struct {
	view view
	file string
	// besideText says that the Application has values as a string, which an object would hide.
	besideText bool
}

func (o *override) key() string { return o.file + wholeDocument }

// top returns the file as it is, or is about to be.
func (o *override) top() node {
	if objects := o.view.objectsIn(o.file); len(objects) > 0 {
		return objects[0]
	}
	data, _ := o.view.read(o.file) // it is missing, or holds only comments
	doc, err := model.ParseDocument(o.file, data)
	if err != nil {
		doc = blank(o.file)
	}
	return node{doc: doc, home: o.file}
}

func (o *override) values() (*model.Document, error) {
	if o.besideText {
		return nil, errors.New("valuesObject would hide values")
	}
	return documentAt(o.top().at("helm", "valuesObject"), false)
}

// proposals yields versions of the file that may make an edit.
func (o *override) proposals(edit model.Edit, yield func(*model.Document) bool) {
	if doc, err := o.values(); err == nil && !edit.Path.InList() {
		if doc, err := doc.Apply(asMerge(edit)); err == nil && !yield(doc) {
			return
		}
	}
	list := o.top().at("helm", "parameters")
	for _, text := range flagTexts(edit.Value) {
		for _, more := range []string{"", "forceString: true\n"} {
			item, err := model.SetYAML(list.path.Item(len(list.items())),
				fmt.Sprintf("name: %s\nvalue: %s\n%s", model.FormatInline(edit.Path.FlagName()), model.FormatInline(strings.ReplaceAll(text, "$", "$$")), more))
			item.Op = model.OpInsert
			if err != nil || edit.Op != model.OpSet {
				return
			}
			if doc, err := list.doc.Apply(item); err == nil && !yield(doc) {
				return
			}
		}
	}
}

// ownOverride returns nil unless the release has an override that no other has.
func (v *Values) ownOverride() *override {
	if v.override == nil || len(v.subject.others(v.override.key())) > 0 {
		return nil
	}
	return v.override
}
