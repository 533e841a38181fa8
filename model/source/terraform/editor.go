package terraform

import (
	"bytes"
	"fmt"
	"slices"

	"helm-tweak/model"
	"helm-tweak/model/source/internal/manifest"
	"helm-tweak/model/source/internal/release"
)

// A change replaces some bytes of a file.
type change struct {
	file       *file
	start, end int
	text       string
}

func (c change) result() []byte {
	return slices.Concat(c.file.data[:c.start], []byte(c.text), c.file.data[c.end:])
}

func errComputed(key model.Path, place string) error {
	return fmt.Errorf("Terraform computes %s in a way that cannot be changed from here; open %s", key, place) //nolint:staticcheck // a name
}

// An editor changes one layer. It keeps no evaluation, so that any goroutine may
// use it, and takes no change that a new evaluation does not read back as meant.
type editor struct {
	view       release.View
	at         address
	item, part string // their labels
}

// document returns a part of an item as a layer's.
func (e editor) document(it *item, p part) *model.Document {
	doc := it.doc
	if p.keys != nil {
		values := model.Values{}
		for _, key := range p.keys {
			values = model.With(values, key, manifest.ValueAt(it.doc.Values(), key))
		}
		doc = model.DocumentOf(values)
	}
	offsets := map[string]int{}
	var computed []model.Path
	for key, v := range model.Walk(doc.Values()) {
		offsets[key.String()] = it.locate(key, p.scope)
		if model.IsLeaf(v) && (p.keys != nil || !it.spells(key)) {
			computed = append(computed, slices.Clone(key))
		}
	}
	offsets[model.Path{}.String()] = it.locate(nil, p.scope)
	for _, key := range slices.Backward(p.keys) { // the maps around a key may be written elsewhere
		for above := key; len(above) > 0; {
			above = above.Parent()
			if _, written := it.form.offset(above, p.scope); !written || len(above) == 0 {
				offsets[above.String()] = offsets[key.String()]
			}
		}
	}
	f, label := p.scope.file, p.scope.owner+" "+p.label
	host := model.Host{
		Locate:     func(key model.Path) int { return offsets[key.String()] },
		IsComputed: func(key model.Path) bool { return slices.ContainsFunc(computed, key.Overlaps) },
		Apply:      func(edit model.Edit) (*model.Document, error) { return e.apply(f, edit) },
	}
	if t, isText := it.form.(*text); isText && p.keys == nil {
		host.InFile = t.inFile
	}
	return model.NewHosted(f.name, f.data, label, doc, host)
}

// read evaluates the item with a version of one file.
func (e editor) read(name string, data []byte) (*item, part, error) {
	v := e.view
	v.Read = func(asked string) ([]byte, error) {
		if asked == name {
			return data, nil
		}
		return e.view.Read(asked)
	}
	i, err := e.at.find(v)
	if err != nil {
		return nil, part{}, err
	}
	items := append(i.valuesItems(), i.unwrittenItem())
	for _, entry := range i.setEntries() {
		items = append(items, entry.item)
	}
	n := slices.IndexFunc(items, func(it *item) bool { return it.label == e.item && it.doc != nil })
	if n < 0 {
		return nil, part{}, release.ErrGone
	}
	it := items[n]
	if e.part == e.item {
		return it, it.mainPart(), nil
	}
	for _, p := range it.parts() {
		if p.label == e.part && p.scope.file.name == name {
			return it, p, nil
		}
	}
	// An edit has taken its last key.
	return it, part{label: e.part, scope: it.scope.in(&file{name: name, data: data}, ""), keys: []model.Path{}}, nil
}

func (e editor) apply(f *file, edit model.Edit) (*model.Document, error) {
	it, p, err := e.read(f.name, f.data)
	if err != nil {
		return nil, err
	}
	// A map that a part has nothing more in may have more in the item.
	if below := slices.DeleteFunc(slices.Clone(p.keys), func(key model.Path) bool { return !key.HasPrefix(edit.Path) }); edit.Op == model.OpDelete && len(below) == 1 {
		edit.Path = below[0]
	}
	want, err := edit.Apply(it.doc.Values())
	if err != nil {
		return nil, err
	}
	if model.Equal(want, it.doc.Values()) {
		return e.document(it, p), nil
	}
	// Whatever else uses a variable counts on its being a scalar.
	old := manifest.ValueAt(it.doc.Values(), edit.Path)
	if edit.Op == model.OpSet && isScalar(old) && old != nil && !isScalar(edit.Value) && !it.spells(edit.Path) {
		return nil, errComputed(edit.Path, it.scope.file.place(it.locate(edit.Path, it.scope)))
	}
	changes, err := it.form.changes(edit, want)
	if err != nil {
		return nil, err
	}
	first := changes[0]
	switch place := first.file.place(first.start); {
	case first.file.name != f.name:
		return nil, fmt.Errorf("that part of %s is written in another file; open %s", edit.Path, place)
	case first.file.isJSON():
		return nil, fmt.Errorf("%s is in Terraform's JSON syntax, which cannot be changed from here; open %s", edit.Path, place)
	}
	for _, c := range changes {
		data := c.result()
		if bytes.Count(data, []byte(tokenStart)) > bytes.Count(f.data, []byte(tokenStart)) {
			return nil, fmt.Errorf("%s would hold a value that is known only when Terraform runs; open %s", edit.Path, f.place(c.start))
		}
		if next, p, err := e.read(f.name, data); err == nil && model.Equal(next.doc.Values(), want) && p.scope.file.name == f.name {
			return e.document(next, p), nil
		}
	}
	return nil, fmt.Errorf("%s cannot get this value from here: what spells it has another type, or feeds other values too; open %s", edit.Path, f.place(first.start))
}

func isScalar(v any) bool {
	return model.TypeOf(v) != model.TypeMap && model.TypeOf(v) != model.TypeList
}
