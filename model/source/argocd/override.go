package argocd

import (
	"errors"
	"fmt"
	"strings"

	"helm-tweak/model"
	"helm-tweak/model/source/internal/manifest"
	"helm-tweak/model/source/internal/release"
)

// OverridePrefix starts the names of the files with which a chart's folder
// overrides the source of an Argo CD Application.
const OverridePrefix = ".argocd-source"

// An override is the file that gives a generated Application a layer of its
// own, which its template cannot.
type override struct {
	view release.View
	file string
	// besideText says that the Application has values as a string, which an object would hide.
	besideText bool
}

func (o *override) File() string { return o.file }

func (o *override) Layer() (model.Layer, error) {
	doc, err := o.values()
	return model.Layer{Name: o.file, Part: "valuesObject", Document: doc}, err
}

// top returns the file as it is, or is about to be.
func (o *override) top() manifest.Node {
	if objects := o.view.ObjectsIn(o.file); len(objects) > 0 {
		return objects[0]
	}
	data, _ := o.view.Read(o.file) // it is missing, or holds only comments
	doc, err := model.ParseDocument(o.file, data)
	if err != nil {
		doc = manifest.EmptyDocument(o.file)
	}
	return manifest.Node{Doc: doc, Home: o.file}
}

func (o *override) values() (*model.Document, error) {
	if o.besideText {
		return nil, errors.New("valuesObject would hide values")
	}
	return manifest.DocumentAt(o.top().At("helm", "valuesObject"), false)
}

func (o *override) Proposals(edit model.Edit, yield func(*model.Document) bool) {
	if doc, err := o.values(); err == nil && !edit.Path.InList() {
		if doc, err := doc.Apply(manifest.AsMerge(edit)); err == nil && !yield(doc) {
			return
		}
	}
	list := o.top().At("helm", "parameters")
	for _, text := range release.FlagTexts(edit.Value) {
		for _, more := range []string{"", "forceString: true\n"} {
			item, err := model.SetYAML(list.Path.Item(len(list.Items())),
				fmt.Sprintf("name: %s\nvalue: %s\n%s", model.FormatInline(edit.Path.FlagName()), model.FormatInline(strings.ReplaceAll(text, "$", "$$")), more))
			item.Op = model.OpInsert
			if err != nil || edit.Op != model.OpSet {
				return
			}
			if doc, err := list.Doc.Apply(item); err == nil && !yield(doc) {
				return
			}
		}
	}
}
