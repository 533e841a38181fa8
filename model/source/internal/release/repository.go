package release

import (
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"helm-tweak/model"
	"helm-tweak/model/settings"
	"helm-tweak/model/source/internal/manifest"
	"helm-tweak/model/source/internal/parallel"
	"helm-tweak/model/source/tree"
)

// A Repository is the manifests around a release, among which its ConfigMaps,
// Secrets and chart sources are looked for. It is safe for concurrent use.
type Repository struct {
	// Programs must be set before the first use, if at all.
	Programs Programs

	Tree   *tree.Tree
	Parser *manifest.Parser
	Tools  *Registry
	Index  *Index
	// Cache is for what follows from the files as they were first read, and
	// SharedCache for what checks their contents itself, and so serves every revision.
	Cache, SharedCache *tree.Cache

	catalog     func() *Catalog
	evaluations tree.Memo[*Result]
	distrusted  atomic.Bool // a shortcut has been wrong
}

// NewRepository returns the repository in a tree, as some tools read it.
func NewRepository(files *tree.Tree, tools *Registry) *Repository {
	r := &Repository{Tree: files, Parser: &manifest.Parser{}, Tools: tools, SharedCache: &tree.Cache{}}
	return r.prepared(func() map[string][]byte { return r.indexable(files.Listing().Files) })
}

// AtRevision returns the repository as a revision has it: with other contents, and with
// the files in present existing or not, whatever the disk says. No other file may differ.
func (r *Repository) AtRevision(read tree.ReadFunc, present map[string]bool) *Repository {
	at := &Repository{Tree: r.Tree.AtRevision(read, present), Parser: r.Parser, Tools: r.Tools, SharedCache: r.SharedCache}
	return at.prepared(func() map[string][]byte {
		files, changed := maps.Clone(r.Index.Texts()), []string{}
		for _, name := range at.Tree.Revised() {
			delete(files, name)
			if _, listed := slices.BinarySearch(at.Tree.Listing().Files, name); listed {
				changed = append(changed, name)
			}
		}
		maps.Copy(files, at.indexable(changed))
		return files
	})
}

func (r *Repository) prepared(texts func() map[string][]byte) *Repository {
	r.Index = &Index{Texts: sync.OnceValue(texts), parser: r.Parser}
	r.Cache, r.catalog, r.evaluations.MayPass = &tree.Cache{}, sync.OnceValue(r.discover), (*Result).mayPass
	return r
}

// Memoized returns what evaluate makes of some files, which it does again only
// once they differ. The key must tell it from what any other tool evaluates.
func (r *Repository) Memoized(key string, read tree.ReadFunc, evaluate func(tree.ReadFunc) *Result) *Result {
	return r.evaluations.Get(key, read, evaluate)
}

// Root returns the repository's top folder.
func (r *Repository) Root() string { return r.Tree.Root }

// Name returns the one name by which the repository knows a file.
func (r *Repository) Name(file string) string { return r.Tree.Name(file) }

// Holds reports whether a file is a folder or lies below it.
func (r *Repository) Holds(dir, file string) bool { return r.Tree.Holds(dir, file) }

func (r *Repository) indexable(names []string) map[string][]byte {
	texts := make([][]byte, len(names))
	parallel.For(len(names), func(i int) {
		if dir := filepath.Dir(names[i]); !tree.IsManifestName(names[i]) || filepath.Base(names[i]) == settings.Name || filepath.Base(dir) == "crds" && r.Tree.Exists(filepath.Join(dir, "..", "Chart.yaml")) {
			return
		}
		data, _ := r.Tree.Read(names[i]) // what cannot be read is absent, and reported so where it is needed
		text, _ := model.DecodeText(data)
		if tree.IsKustomization(names[i]) || r.Tools.indexes(text) {
			texts[i] = data
		}
	})
	files := map[string][]byte{}
	for i, data := range texts {
		if data != nil {
			files[names[i]] = data
		}
	}
	return files
}

// Manifests lists the YAML and JSON files in and below a folder. It passes over
// hidden folders and charts' templates. Its error is the first folder that
// could not be read.
func (r *Repository) Manifests(dir string) (files []string, err error) {
	l := r.Tree.List(dir)
	return slices.DeleteFunc(l.Files, func(name string) bool { return !tree.IsManifestName(name) }), l.Err
}
