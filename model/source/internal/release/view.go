package release

import (
	"cmp"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"helm-tweak/model/source/internal/manifest"
	"helm-tweak/model/source/tree"
)

// A View is a repository as seen from one manifest, at one moment.
type View struct {
	Repo *Repository
	Tree *tree.Tree // the repository's
	Read tree.ReadFunc
	File string
	// Scope holds what is deployed with the manifest. It is nil if nothing builds it.
	Scope Scope
	// finds, if set, collects the objects that are looked for.
	finds *[]any
}

// View returns the repository with some versions of its files, as seen from a manifest or from none.
func (r *Repository) View(read tree.ReadFunc, file string) View {
	return View{Repo: r, Tree: r.Tree, Read: read, File: file}
}

// A Scope is the objects that are deployed together.
type Scope interface {
	// Find returns the object of a kind and name, one in the namespace before one in none.
	Find(group, kind, namespace, name string) (manifest.Node, bool)
	// IsComplete reports whether nothing else supplies the objects of an API group.
	IsComplete(group string) bool
	// ClusterFolder is that of the cluster which the scope is, or "" if it is none.
	ClusterFolder() string
	// ReachesAll reports whether a file that the scope is made from may matter to
	// releases that have no part and no layer in it.
	ReachesAll(file string) bool
}

// ObjectsIn returns a file's objects. What does not parse is left to the check
// of that file itself.
func (v View) ObjectsIn(file string) []manifest.Node {
	data, err := v.Read(file)
	if err != nil {
		return nil
	}
	objects, _ := v.Repo.Parser.Objects(file, data)
	return objects
}

// near yields the objects of the files that hold one of a kind and name, nearest file first.
// That is all there is to go by for a manifest that no cluster is known to apply.
func (v View) near(kind, name string) iter.Seq[manifest.Node] {
	return func(yield func(manifest.Node) bool) {
		for _, object := range v.ObjectsIn(v.File) {
			if !yield(object) {
				return
			}
		}
		files := slices.Clone(v.Repo.Index.FilesOf(kind, name))
		slices.SortStableFunc(files, func(a, b string) int { return v.distance(a) - v.distance(b) })
		for _, file := range slices.DeleteFunc(files, func(file string) bool { return file == v.File }) {
			for _, object := range v.ObjectsIn(file) {
				if !yield(object) {
					return
				}
			}
		}
	}
}

// distance counts the steps up to a file, and then those down.
func (v View) distance(file string) int {
	rel, _ := filepath.Rel(v.Tree.Absolute(filepath.Dir(v.File)), v.Tree.Absolute(file))
	const up = 1000
	return up*strings.Count(rel, ".."+string(filepath.Separator)) + strings.Count(rel, string(filepath.Separator))
}

// Find returns the object of a kind and name that could be in a namespace.
func (v View) Find(group, kind, namespace, name string) (found manifest.Node, ok bool) {
	if v.finds != nil {
		defer func() { *v.finds = append(*v.finds, found.Value()) }()
	}
	if v.Scope != nil {
		if object, ok := v.Scope.Find(group, kind, namespace, name); ok || v.Scope.IsComplete(group) {
			return object, ok
		}
	}
	for object := range v.near(kind, name) {
		if object.Is(group, kind) && object.Name() == name && couldBeIn(object, namespace) {
			return object, true
		}
	}
	return manifest.Node{}, false
}

// couldBeIn is lenient, because a namespace is often given only when a folder is applied.
func couldBeIn(object manifest.Node, namespace string) bool {
	own := object.At("metadata", "namespace").Text()
	return own == "" || namespace == "" || own == namespace
}

// kustomizations yields the kustomization files from a file's folder up to the root.
func (v View) kustomizations(file string) iter.Seq[manifest.Node] {
	return func(yield func(manifest.Node) bool) {
		root := v.Tree.Absolute(v.Tree.Root)
		for dir := v.Tree.Absolute(filepath.Dir(file)); ; dir = filepath.Dir(dir) {
			if name, ok := v.Tree.KustomizationIn(v.Tree.Name(dir)); ok {
				if objects := v.ObjectsIn(name); len(objects) > 0 && !yield(objects[0]) {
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
func (v View) namespaceOf(object manifest.Node) string {
	namespace := object.At("metadata", "namespace").Text()
	if namespace != "" || object.Origin != nil {
		return namespace
	}
	for k := range v.kustomizations(object.Doc.Name()) {
		namespace = cmp.Or(k.At("namespace").Text(), namespace) // the outermost has the last word
	}
	return namespace
}

// Locate finds a path that the manifest writes from the top of the git repository.
func (v View) Locate(path string) (string, bool) { return v.Tree.Locate(v.File, path) }

// IsKustomized reports whether kustomize builds the folder of the manifest.
func (v View) IsKustomized() bool {
	for range v.kustomizations(v.File) {
		return true
	}
	return false
}
