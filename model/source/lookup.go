package source

import (
	"cmp"
	"iter"
	"path/filepath"
	"slices"
	"strings"
)

// A view is a repository as seen from one manifest, at one moment.
type view struct {
	*Repository
	read ReadFunc
	file string
	// scope holds what is deployed with the manifest. It is nil if nothing builds it.
	scope *cluster
	// finds, if set, collects the objects that are looked for.
	finds *[]any
}

// objectsIn returns a file's objects. What does not parse is left to the check
// of that file itself.
func (v view) objectsIn(file string) []node {
	data, err := v.read(file)
	if err != nil {
		return nil
	}
	objects, _ := v.objects(file, data)
	return objects
}

// near yields the objects of the files that hold one of a kind and name, nearest file first.
// That is all there is to go by for a manifest that no cluster is known to apply.
func (v view) near(kind, name string) iter.Seq[node] {
	return func(yield func(node) bool) {
		for _, object := range v.objectsIn(v.file) {
			if !yield(object) {
				return
			}
		}
		files := slices.Clone(v.filesOf(kind, name))
		slices.SortStableFunc(files, func(a, b string) int { return v.distance(a) - v.distance(b) })
		for _, file := range slices.DeleteFunc(files, func(file string) bool { return file == v.file }) {
			for _, object := range v.objectsIn(file) {
				if !yield(object) {
					return
				}
			}
		}
	}
}

// distance counts the steps up to a file, and then those down.
func (v view) distance(file string) int {
	rel, _ := filepath.Rel(v.absolute(filepath.Dir(v.file)), v.absolute(file))
	const up = 1000
	return up*strings.Count(rel, ".."+string(filepath.Separator)) + strings.Count(rel, string(filepath.Separator))
}

// find returns the object of a kind and name that could be in a namespace.
func (v view) find(group, kind, namespace, name string) (found node, ok bool) {
	if v.finds != nil {
		defer func() { *v.finds = append(*v.finds, found.value()) }()
	}
	if v.scope != nil {
		// A cluster's sources are often installed by hand, but its data is its own.
		if object, ok := v.scope.find(group, kind, namespace, name); ok || v.scope.whole && group != fluxSourceGroup {
			return object, ok
		}
	}
	for object := range v.near(kind, name) {
		if object.is(group, kind) && object.name() == name && couldBeIn(object, namespace) {
			return object, true
		}
	}
	return node{}, false
}

// couldBeIn is lenient, because a namespace is often given only when a folder is applied.
func couldBeIn(object node, namespace string) bool {
	own := object.at("metadata", "namespace").text()
	return own == "" || namespace == "" || own == namespace
}

// kustomizations yields the kustomization files from a file's folder up to the root.
func (v view) kustomizations(file string) iter.Seq[node] {
	return func(yield func(node) bool) {
		root := v.absolute(v.root)
		for dir := v.absolute(filepath.Dir(file)); ; dir = filepath.Dir(dir) {
			if name, ok := v.kustomizationIn(v.tidy(dir)); ok {
				if objects := v.objectsIn(name); len(objects) > 0 && !yield(objects[0]) {
					return
				}
			}
			if len(dir) <= len(root) {
				return
			}
		}
	}
}

// namespaceOf returns an object's namespace, or the one that kustomize gives its folder.
func (v view) namespaceOf(object node) string {
	namespace := object.at("metadata", "namespace").text()
	if namespace != "" || object.made != nil {
		return namespace
	}
	for k := range v.kustomizations(object.doc.Name()) {
		namespace = cmp.Or(k.at("namespace").text(), namespace) // the outermost has the last word
	}
	return namespace
}

// locate finds a path that is written from the top of the git repository.
func (v view) locate(path string) (string, bool) {
	path = filepath.Clean(filepath.FromSlash(strings.TrimLeft(path, "/")))
	if !filepath.IsLocal(path) {
		return "", false
	}
	top := v.root
	if !v.checkout && !v.exists(filepath.Join(top, path)) {
		if found, ok := above(filepath.Dir(v.file), path); ok {
			top = found
		}
	}
	return v.tidy(filepath.Join(top, path)), v.exists(filepath.Join(top, path))
}

// gitChart finds the chart of a git source in the checkout.
func (v view) gitChart(path string) Chart {
	if file, ok := v.locate(path + "/Chart.yaml"); ok {
		return Chart{Path: filepath.Dir(file)}
	}
	if file, ok := v.locate(path); ok && strings.HasSuffix(path, ".tgz") {
		return Chart{Path: file}
	}
	return Chart{Unknown: "its chart is at " + path + " in a git repository, and this checkout has no chart there"}
}
