package release

import (
	"bytes"
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/model/source/internal/manifest"
	"helm-tweak/model/source/tree"
)

// RenderObjects returns what Programs.Render gives for a release with a local chart.
// The values in those objects are traced back to the release's own layers.
func (r *Release) RenderObjects(read tree.ReadFunc) (objects []manifest.Node, err error) {
	manifests, values, err := r.render(read)
	for _, m := range manifests {
		file := r.Decl.View.Tree.Name(filepath.Join(r.Chart.Path, m.Template))
		if doc, err := model.ParseDocument(file, []byte(m.Text)); err == nil { // else the check of the parent reports it
			made := &manifest.Origin{Opaque: true, Parts: []manifest.Part{manifest.PartAt(manifest.Node{Doc: manifest.EmptyDocument(file), Home: file}, "")}, CopiedFrom: values.copiedFrom, TakenFrom: values.takenFrom, Secrets: manifest.SecretsIn(values.Layers)}
			objects = append(objects, manifest.Node{Doc: doc, Origin: made})
		}
	}
	return objects, err
}

// render returns a release's manifests, and its layers over its chart's values.yaml.
func (r *Release) render(read tree.ReadFunc) ([]Rendered, *Values, error) {
	if r.Decl.View.Repo.Programs.Render == nil {
		return nil, nil, errors.New("nothing here renders charts")
	}
	now, err := r.Reread(read)
	if err != nil {
		return nil, nil, err
	}
	b := now.build(ChartFiles{Dir: r.Chart.Path}, false)
	values, err := b.Values.Layers.Merge()
	if err := cmp.Or(b.Err, err); err != nil {
		return nil, nil, errors.New("its values cannot be read")
	}
	own := &Builder{View: now.Decl.View, Values: Values{places: map[int]manifest.Node{}}}
	if own.AddFile(b.View.Tree.Name(filepath.Join(r.Chart.Path, "values.yaml")), "") && own.Err == nil {
		values = model.Merge(b.View.Repo.unsavedDefaults(own.Values.Layers[0].Document), values)
		if len(b.Values.Layers) == 0 || b.Values.Layers[0].ID() != own.Values.Layers[0].ID() {
			own.Values.Layers[0].ReadOnly = true // the chart was loaded with it
			b.insert(0, own.Values.Layers[0])
			b.Values.places[0] = own.Values.places[0]
		}
		b.Values.Layers[0].Kind = model.Written // so that what a child copies is found in it
	}
	manifests, err := r.Decl.View.Repo.Programs.Render(now, values)
	if err != nil {
		return nil, nil, err
	}
	return manifests, &b.Values, nil
}

// unsavedDefaults returns the overrides that turn a chart's saved values.yaml,
// with which it is loaded, into another version of that file.
func (r *Repository) unsavedDefaults(now *model.Document) model.Values {
	overrides := model.Values{}
	data, _ := r.Tree.Read(now.Name()) // a chart need not have one
	if bytes.Equal(data, now.Bytes()) {
		return overrides
	}
	saved, err := model.ParseDocument(now.Name(), data)
	if err != nil {
		return overrides // and the chart does not load
	}
	for _, edit := range corrections(saved.Values(), now.Values(), nil) {
		key := edit.Path.UpToList()
		overrides = model.With(overrides, key, manifest.ValueAt(now.Values(), key))
	}
	return overrides
}

// copiedFrom finds the one key of a parent's values that a template copied to a
// child's field, and returns that key in each of the parent's layers.
func (v *Values) copiedFrom(n manifest.Node) (partValues []manifest.PartValue) {
	doc, err := manifest.DocumentAt(n, false)
	if err != nil || len(doc.Values()) == 0 {
		return nil
	}
	key, found := v.keyOf(n, doc.Values(), func(model.Path) bool { return true })
	if !found {
		return nil
	}
	setter, _ := v.Layers.Setter(key.UpToList())
	for i, l := range v.Layers {
		// A list replaces those beneath it.
		if l.Document != nil && !l.IsStandIn() && (!key.InList() || i == setter) {
			at := manifest.Node{Doc: l.Document, Path: key, Home: v.places[i].Key()}
			partValues = append(partValues, manifest.PartValue{Node: at, Label: key.String(), ReadOnly: l.ReadOnly, Sensitivity: l.Sensitivity})
		}
	}
	return partValues
}

// takenFrom finds the one key of a parent's values that has the name and the value of a child's.
func (v *Values) takenFrom(n manifest.Node, own model.Path, value any) (manifest.Node, bool) {
	key, found := v.keyOf(n, value, func(key model.Path) bool { return key.Last() == own.Last() })
	if !found || value == nil {
		return manifest.Node{}, false
	}
	i, set := v.Layers.Setter(key)
	if !set || v.Layers[i].Document == nil {
		return manifest.Node{}, false
	}
	return manifest.Node{Doc: v.Layers[i].Document, Path: key, Home: v.places[i].Key()}, true
}

// keyOf returns the only key that has a value, or else the only one that goes with the name of a child.
func (v *Values) keyOf(child manifest.Node, value any, fits func(model.Path) bool) (model.Path, bool) {
	all, _ := v.Layers.Merge() // they have rendered
	name := child.To(nil).Name()
	var keys, named []model.Path
	for key, has := range model.Walk(all) {
		if !fits(key) || !model.Equal(has, value) {
			continue
		}
		keys = append(keys, key)
		for n, step := range key {
			word := step.Key()
			if step.IsIndex() {
				word, _ = manifest.ValueAt(all, slices.Clip(key[:n+1]).Child("name")).(string)
			}
			if word != "" && strings.Contains(name, word) {
				named = append(named, key)
				break
			}
		}
	}
	if len(keys) > 1 {
		keys = named
	}
	if len(keys) != 1 {
		return nil, false
	}
	return keys[0], true
}
