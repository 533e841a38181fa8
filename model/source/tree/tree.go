// Package tree is a repository's files: which there are and what they are called,
// on disk or at a revision. Whatever reads contents takes a ReadFunc, which is how
// unsaved text lies over either.
package tree

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"helm-tweak/model"
)

// A ReadFunc returns a file's contents: from the disk, from unsaved edits or
// from a git revision.
type ReadFunc func(name string) ([]byte, error)

// A Tree is the files of a repository, on disk or at a revision. It gives each
// file one name, and says which exist. It is safe for concurrent use.
type Tree struct {
	// Read gives the files as they are without unsaved edits.
	Read ReadFunc

	// Root is the top folder.
	Root     string
	checkout bool // root is the top of a git checkout
	relative bool // files are named from workDir
	workDir  string

	realRoot    string
	realFolders *sync.Map // absolute paths, to those without links

	// present says which files exist, or do not, unlike those on the real disk.
	present map[string]bool
	listed  func() Listing
	hidden  func() []string
	stats   atomic.Pointer[sync.Map] // what the real disk has said, while it is remembered
}

// Open returns the tree around a file or folder. That is its git checkout.
// Without one, it is the working directory if path lies below that, and else
// the path's own folder. Nothing is read until it is needed.
func Open(path string) *Tree {
	t := &Tree{Root: path, relative: !filepath.IsAbs(path), Read: model.ReadFile, realFolders: new(sync.Map)}
	t.workDir, _ = os.Getwd() // without one, no relative path can be read either
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		t.Root = filepath.Dir(path)
	}
	if top, ok := above(t.Root, ".git"); ok {
		t.Root, t.checkout = top, true
	} else if filepath.IsLocal(t.Root) {
		t.Root = "."
	}
	t.Root = t.Name(t.Root)
	t.realRoot, _ = filepath.EvalSymlinks(t.Absolute(t.Root)) // nothing is in a root that is missing
	t.listed = sync.OnceValue(func() Listing { return t.List(t.Root) })
	t.hidden = sync.OnceValue(t.listHidden)
	return t
}

// AtRevision returns the tree with other contents, and with the files in present
// existing or not, whatever the disk says. No other file may differ.
func (t *Tree) AtRevision(read ReadFunc, present map[string]bool) *Tree {
	at := &Tree{
		Read: read, Root: t.Root, checkout: t.checkout, relative: t.relative, workDir: t.workDir,
		realRoot: t.realRoot, realFolders: t.realFolders, present: map[string]bool{},
	}
	for name, is := range present {
		at.present[t.Name(name)] = is
	}
	at.listed = sync.OnceValue(func() Listing { return at.revisedListing(t.Listing()) })
	at.hidden = sync.OnceValue(func() []string { return at.revised(t.HiddenFiles(), at.inHiddenFolder) })
	return at
}

// IsCheckout reports whether the root is the top of a git checkout, rather than a guess.
func (t *Tree) IsCheckout() bool { return t.checkout }

// Revised lists the files that may differ from those on disk.
func (t *Tree) Revised() []string { return slices.Sorted(maps.Keys(t.present)) }

// AddedOrRemoved lists the files that either the tree or the disk has, but not both.
func (t *Tree) AddedOrRemoved() []string {
	return slices.DeleteFunc(t.Revised(), func(name string) bool { return t.present[name] == exists(name) })
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

// A presence is what a name stands for on disk.
type presence struct {
	exists, isFolder bool
	isListed         bool // and so does not lead out
}

func (t *Tree) stat(name string) presence {
	stats := t.stats.Load()
	if stats != nil {
		if known, ok := stats.Load(name); ok {
			return known.(presence)
		}
	}
	info, err := os.Stat(name)
	p := presence{exists: err == nil, isFolder: err == nil && info.IsDir()}
	if stats != nil {
		stats.Store(name, p)
	}
	return p
}

// RememberStats answers from the listing and from earlier answers, until the returned function is called.
func (t *Tree) RememberStats() (forget func()) {
	stats := new(sync.Map)
	for _, name := range t.Listing().Files {
		stats.Store(name, presence{exists: true, isListed: len(t.present) == 0})
	}
	for _, name := range t.Listing().Folders {
		stats.Store(name, presence{true, true, len(t.present) == 0})
	}
	t.stats.Store(stats)
	return func() { t.stats.Store(nil) }
}

// Exists reports whether there is a file or folder of a name.
func (t *Tree) Exists(name string) bool {
	if len(t.present) == 0 {
		return t.stat(name).exists
	}
	if is, differs := t.present[t.Name(name)]; differs {
		return is
	}
	return t.stat(name).exists || t.IsFolder(name)
}

// IsFolder reports whether there is a folder of a name.
func (t *Tree) IsFolder(name string) bool {
	if p := t.stat(name); p.exists || len(t.present) == 0 {
		return p.isFolder
	}
	_, found := slices.BinarySearch(t.Listing().Folders, t.Name(name))
	return found
}

// KustomizationNames are those that kustomize looks for, in its order.
var KustomizationNames = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}

// IsKustomization reports whether a file has one of the KustomizationNames.
func IsKustomization(file string) bool {
	return slices.Contains(KustomizationNames, filepath.Base(file))
}

// KustomizationIn returns a folder's kustomization file, if it has one.
func (t *Tree) KustomizationIn(dir string) (string, bool) {
	for _, name := range KustomizationNames {
		if file := filepath.Join(dir, name); dir != "" && t.Exists(file) {
			return file, true
		}
	}
	return "", false
}

// IsRemembering reports whether the disk is taken not to change for now.
func (t *Tree) IsRemembering() bool { return t.stats.Load() != nil }

// Locate finds a path that a file writes from the top of the git repository.
func (t *Tree) Locate(file, path string) (string, bool) {
	path = filepath.Clean(filepath.FromSlash(strings.TrimLeft(path, "/")))
	if !filepath.IsLocal(path) {
		return "", false
	}
	top := t.Root
	if !t.checkout && !t.Exists(filepath.Join(top, path)) {
		if found, ok := above(filepath.Dir(file), path); ok {
			top = found
		}
	}
	return t.Name(filepath.Join(top, path)), t.Exists(filepath.Join(top, path))
}

// above returns the nearest folder at or above dir that holds a path.
func above(dir, path string) (string, bool) {
	for dir, _ = filepath.Abs(dir); ; dir = filepath.Dir(dir) {
		if exists(filepath.Join(dir, path)) {
			return dir, true
		}
		if dir == filepath.Dir(dir) {
			return "", false
		}
	}
}
