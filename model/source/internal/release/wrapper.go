package release

import (
	"cmp"
	"path/filepath"
	"slices"

	"helm-tweak/model"
	"helm-tweak/model/source/internal/manifest"
	"helm-tweak/model/source/tree"
)

type wrapperKey string

// IsWrapper reports whether the chart in a folder is there to configure its
// dependencies: it has no templates, or at least half of its top-level keys are
// theirs. It goes by the saved files, so that an edit does not change a release's layers.
func (r *Repository) IsWrapper(dir string) bool {
	return tree.Cached(r.Cache, wrapperKey(dir), func() bool {
		v := r.View(r.Tree.Read, "")
		names := v.DependencyKeys(dir)
		if len(names) == 0 || !r.Tree.IsFolder(filepath.Join(dir, "templates")) {
			return len(names) > 0
		}
		theirs, own := 0, 0
		for key := range v.ValuesIn(filepath.Join(dir, "values.yaml")) {
			if slices.Contains(names, key) {
				theirs++
			} else if key != "global" {
				own++
			}
		}
		return theirs > 0 && theirs >= own
	})
}

// DependencyKeys returns the keys under which a chart's dependencies take their values.
func (v View) DependencyKeys(dir string) (keys []string) {
	for _, dependency := range v.dependencies(dir) {
		keys = append(keys, cmp.Or(dependency.At("alias").Text(), dependency.At("name").Text()))
	}
	return keys
}

// ValuesIn returns nil for a values file that is missing or does not parse.
func (v View) ValuesIn(file string) model.Values {
	data, err := v.Read(file)
	if err != nil {
		return nil
	}
	doc, err := v.Repo.Parser.Parse(file, data).Values()
	if err != nil {
		return nil
	}
	return doc.Values()
}

// addWrapper puts a wrapper chart's values.yaml beneath the layers, unless it is one of them.
func (b *Builder) addWrapper() {
	dir := b.Chart.Dir
	if dir == "" || b.Values.NoDefaults || !b.View.Repo.IsWrapper(b.View.Tree.Name(dir)) {
		return
	}
	file := b.View.Tree.Name(filepath.Join(dir, "values.yaml"))
	own := &Builder{View: b.View, Dry: b.Dry, Values: Values{places: map[int]manifest.Node{}}}
	if !own.AddFile(file, "") {
		own.AddAbsent(file)
	}
	if b.Err = cmp.Or(b.Err, own.Err); len(own.Values.Layers) == 0 {
		return
	}
	layer := own.Values.Layers[0]
	b.Values.Base, b.Values.wrapper = nil, layer.Document
	if slices.ContainsFunc(b.Values.Layers, func(l model.Layer) bool { return l.ID() == layer.ID() }) {
		return
	}
	target, at := b.Values.Target, b.Values.places[b.Values.Target]
	layer.Kind = model.Wrapper
	b.insert(0, layer)
	b.Values.places[0] = own.Values.places[0]
	if at.Doc != nil && at.IsSet() && b.View.Tree.Exists(at.Doc.Name()) {
		b.Values.Target = target + 1
	}
}

// WrapperDefaults is the repository's for a release of a wrapper chart, and nil for any other.
func (v *Values) WrapperDefaults(layers model.Layers) []byte {
	if v.wrapper == nil {
		return nil
	}
	return v.subject.Repository().WrapperDefaults(v.wrapper, layers)
}

// WrapperDefaults returns the values.yaml that a wrapper chart is to be rendered with, since its own is among the layers.
func (r *Repository) WrapperDefaults(own *model.Document, layers model.Layers) []byte {
	imports := func(dependency manifest.Node) bool { return dependency.At("import-values").IsSet() }
	if slices.ContainsFunc(r.View(r.Tree.Read, "").dependencies(filepath.Dir(own.Name())), imports) { // Helm imports from the defaults alone
		return append([]byte{}, own.Bytes()...)
	}
	user, _ := layers.Merge() // the caller merges them too, and reports
	return []byte(model.FormatJSON(model.WrapperDefaults(own.Values(), user), ""))
}
