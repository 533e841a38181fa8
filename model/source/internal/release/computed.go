package release

import (
	"cmp"
	"maps"
	"slices"

	"helm-tweak/model"
	"helm-tweak/model/source/internal/manifest"
)

// addGenerated adds the layers of the values at a generated node.
func (b *Builder) addGenerated(n manifest.Node, asText bool) {
	before, partValues := len(b.Values.Layers), n.PartValues()
	if _, isText := n.Value().(string); isText || asText {
		partValues = partValues[max(len(partValues)-1, 0):] // a patch replaces a string whole
	} else if b.Values.inlined.Doc == nil {
		b.Values.inlined = n
	}
	for _, s := range partValues {
		// A template's text need not parse before it is filled in.
		if doc, err := b.layerAt(s.Node, asText); err == nil {
			b.Add(s.Node, doc, nil, cmp.Or(s.Label, n.Field()))
			added := &b.Values.Layers[len(b.Values.Layers)-1]
			added.ReadOnly, added.Sensitivity = s.ReadOnly, s.Sensitivity
		}
	}
	if len(b.Values.Layers) == before {
		b.Add(n.Written(), manifest.EmptyDocument(n.Field()), nil, "")
		b.Values.Layers[before].Name, b.Values.Layers[before].Part, b.Values.Layers[before].ReadOnly = n.File(), n.Field(), true
	}
	doc, err := b.layerAt(n, asText)
	b.Err = cmp.Or(b.Err, err)
	if err == nil && !b.Dry {
		b.Reconcile(before, doc.Values(), n, n.Written(), func(key model.Path) (manifest.Node, bool) {
			if n.Origin.TakenFrom != nil {
				if at, ok := n.Origin.TakenFrom(n, key, manifest.ValueAt(doc.Values(), key)); ok {
					return at, true
				}
			}
			return n.Below(key).Written(), n.Values() != nil && n.Origin.CopiedFrom == nil
		})
	}
}

// Reconcile adds a layer for each value in which the layers from first on
// differ from want, which is what the tool makes of them at field. find, if not nil,
// may know what set a key. Else it is the layer that has the key, or around.
func (b *Builder) Reconcile(first int, want model.Values, field, around manifest.Node, find func(model.Path) (manifest.Node, bool)) {
	below, _ := b.Values.Layers[:first].Merge() // the caller merges them too, and reports
	written := b.Values.Layers[first:len(b.Values.Layers):len(b.Values.Layers)]
	for _, edit := range corrections(b.merged(), model.Merge(below, want), nil) {
		at, found := manifest.Node{}, false
		if find != nil {
			at, found = find(edit.Path)
		}
		if i, set := written.Setter(edit.Path); !found && set && written[i].Document != nil {
			at = manifest.Node{Doc: written[i].Document, Path: edit.Path, Home: b.Values.places[first+i].Key()}
		} else if !found {
			at = around
		}
		if text, isText := at.Value().(string); isText && field.Origin.Warnings != nil {
			for _, message := range field.Origin.Warnings(text) {
				f := Fault{Grade: Suspect, Key: edit.Path, Message: message}
				if b.StrictVariables {
					f.Grade = Refused
				}
				b.Report(at, f)
			}
		}
		b.AddComputed(edit, at, field.Origin.SuppliersOf(at, edit.Value))
		if edit.Op == model.OpSet && field.HoldsSecret(edit.Path, edit.Value) {
			b.MarkSecret(len(b.Values.Layers) - 1)
		}
	}
}

// AddComputed adds the layer of a value that is not written as it reaches Helm.
func (b *Builder) AddComputed(edit model.Edit, at manifest.Node, suppliers []manifest.Node) {
	i := len(b.Values.Layers)
	switch {
	case len(suppliers) == 1:
		at = suppliers[0]
	case edit.Op == model.OpSet && at.Exists() && model.Equal(at.Value(), edit.Value):
		suppliers = []manifest.Node{at}
	}
	b.Values.places[i], b.Values.suppliers[i] = at, suppliers
	flag := &model.Flag{Kind: model.FlagJSON, Arg: edit.Path.FlagName() + "=" + model.FormatJSON(edit.Value, ""), Edit: &edit}
	b.Values.Layers = append(b.Values.Layers, model.Layer{Name: at.Doc.Name(), Part: "computed " + edit.Path.String(), Kind: model.Computed, Flag: flag, Entry: at.Entry()})
}

// corrections returns the edits that turn got into want, as deep as they go.
func corrections(got, want any, at model.Path) (edits []model.Edit) {
	gotMap, _ := got.(model.Values)
	wantMap, _ := want.(model.Values)
	gotList, _ := got.([]any)
	wantList, _ := want.([]any)
	switch {
	case model.Equal(got, want):
	case len(wantMap) > 0 && (gotMap != nil || !at.InList()), gotMap != nil && wantMap != nil:
		for _, key := range slices.Sorted(maps.Keys(gotMap)) {
			if _, kept := wantMap[key]; !kept {
				edits = append(edits, model.Delete(at.Child(key)))
			}
		}
		for _, key := range slices.Sorted(maps.Keys(wantMap)) {
			if _, had := gotMap[key]; !had && wantMap[key] == nil {
				edits = append(edits, model.Set(at.Child(key), nil))
			}
			edits = append(edits, corrections(gotMap[key], wantMap[key], at.Child(key))...)
		}
	case len(gotList) > 0 && len(wantList) >= len(gotList):
		for i, item := range wantList {
			if i < len(gotList) {
				edits = append(edits, corrections(gotList[i], item, at.Item(i))...)
			} else {
				edits = append(edits, model.Set(at.Item(i), item))
			}
		}
	default:
		edits = []model.Edit{model.Set(at, want)}
	}
	return edits
}
