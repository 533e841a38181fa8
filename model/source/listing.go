package source

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// A listing is a folder's files and folders, sorted. It leaves out hidden
// folders and what is in charts' templates.
type listing struct {
	files, folders []string
	err            error // of the first folder that could not be read
}

func (r *folder) list(dir string) (l listing) {
	root := r.tidy(dir) + string(filepath.Separator) // so that a link to a folder is followed
	_ = filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			l.err = cmp.Or(l.err, err)
		case name == root:
		case entry.IsDir() && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules" || isTemplates(name)):
			return filepath.SkipDir
		case entry.IsDir():
			l.folders = append(l.folders, name)
		case entry.Type().IsRegular(), r.linksToOwnFile(name):
			l.files = append(l.files, name)
		}
		return nil
	})
	slices.Sort(l.files)
	slices.Sort(l.folders)
	return l
}

// linksToOwnFile reports whether a link leads to a file of the repository.
func (r *folder) linksToOwnFile(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.Mode().IsRegular() && !r.leaves(name)
}

// with returns the listing with some files added, and others taken away.
func (l listing) with(present map[string]bool) listing {
	next := listing{err: l.err}
	for _, name := range l.files {
		if _, differs := present[name]; !differs {
			next.files = append(next.files, name)
		}
	}
	for name, is := range present {
		absolute, _ := filepath.Abs(name)
		if is && !IsTemplate(absolute) {
			next.files = append(next.files, name)
		}
	}
	slices.Sort(next.files)
	// Git has no empty folders.
	folders := map[string]bool{}
	for _, name := range next.files {
		for dir := filepath.Dir(name); !folders[dir] && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			folders[dir], next.folders = true, append(next.folders, dir)
		}
	}
	slices.Sort(next.folders)
	return next
}

// A disk says which files and folders of a repository exist.
type disk struct {
	folder
	// present says which files exist, or do not, unlike those on the real disk.
	present map[string]bool
	listing func() listing
	stats   atomic.Pointer[sync.Map] // what the real disk has said, while the catalog is made
}

// A presence is what a name stands for on disk.
type presence struct{ exists, isFolder bool }

func (r *disk) stat(name string) presence {
	stats := r.stats.Load()
	if stats != nil {
		if known, ok := stats.Load(name); ok {
			return known.(presence)
		}
	}
	info, err := os.Stat(name)
	p := presence{err == nil, err == nil && info.IsDir()}
	if stats != nil {
		stats.Store(name, p)
	}
	return p
}

// remember answers from the listing and from earlier answers, until the returned function is called.
func (r *disk) remember() (forget func()) {
	stats := new(sync.Map)
	for _, name := range r.listing().files {
		stats.Store(name, presence{exists: true})
	}
	for _, name := range r.listing().folders {
		stats.Store(name, presence{true, true})
	}
	r.stats.Store(stats)
	return func() { r.stats.Store(nil) }
}

func (r *disk) exists(name string) bool {
	if len(r.present) == 0 {
		return r.stat(name).exists
	}
	if is, differs := r.present[r.tidy(name)]; differs {
		return is
	}
	return r.stat(name).exists || r.isFolder(name)
}

func (r *disk) isFolder(name string) bool {
	if p := r.stat(name); p.exists || len(r.present) == 0 {
		return p.isFolder
	}
	_, found := slices.BinarySearch(r.listing().folders, r.tidy(name))
	return found
}

// within reports whether a file is a folder or lies below it.
func (r *folder) within(dir, name string) bool {
	rest, ok := strings.CutPrefix(r.absolute(name), strings.TrimSuffix(r.absolute(dir), string(filepath.Separator)))
	return ok && (rest == "" || rest[0] == filepath.Separator)
}

// leaves reports whether a path, or a link on it, leads out of the repository.
// Without a checkout there is no telling where that ends.
func (r *folder) leaves(name string) bool {
	if !r.checkout {
		return false
	}
	name = r.absolute(name)
	dir, known := r.realFolders.Load(filepath.Dir(name))
	if !known {
		dir, _ = filepath.EvalSymlinks(filepath.Dir(name)) // one that is missing is ""
		r.realFolders.Store(filepath.Dir(name), dir)
	}
	resolved := filepath.Join(dir.(string), filepath.Base(name))
	if info, err := os.Lstat(name); err != nil {
		return !r.within(r.root, name)
	} else if info.Mode()&fs.ModeSymlink != 0 || dir == "" {
		resolved, _ = filepath.EvalSymlinks(name)
	}
	return resolved != "" && !r.within(r.realRoot, resolved)
}

// Leaves reports whether a file, with links followed, is outside the checkout.
// The file need not exist. Without a checkout, none is.
func (r *folder) Leaves(file string) bool { return r.checkout && !r.within(r.realRoot, r.real(file)) }

// real returns the absolute path of a file without links, as far as the file or its folders exist.
func (r *folder) real(name string) string {
	const maxLinks = 40
	name, rest := r.absolute(name), ""
	for links := 0; ; {
		if resolved, err := filepath.EvalSymlinks(name); err == nil || name == filepath.Dir(name) {
			return filepath.Join(cmp.Or(resolved, name), rest)
		}
		target, err := os.Readlink(name)
		if err == nil {
			links++
		}
		switch {
		case err != nil || links > maxLinks:
			name, rest = filepath.Dir(name), filepath.Join(filepath.Base(name), rest)
		case filepath.IsAbs(target):
			name = target
		default:
			dir, _ := filepath.EvalSymlinks(filepath.Dir(name)) // it holds the link
			name = filepath.Join(dir, target)
		}
	}
}

// beside resolves a path that a file gives from its own folder.
func (r *folder) beside(file, path string) string {
	if filepath.IsAbs(path) {
		return r.tidy(path)
	}
	return r.tidy(filepath.Join(filepath.Dir(file), filepath.FromSlash(path)))
}

// fromRoot spells a path as the repository's own files do.
func (r *folder) fromRoot(name string) string {
	rel, _ := filepath.Rel(r.absolute(r.root), r.absolute(name))
	return filepath.ToSlash(rel)
}

var kustomizationNames = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}

func isKustomization(file string) bool {
	return slices.Contains(kustomizationNames, filepath.Base(file))
}

func (r *disk) kustomizationIn(dir string) (string, bool) {
	for _, name := range kustomizationNames {
		if file := filepath.Join(dir, name); dir != "" && r.exists(file) {
			return file, true
		}
	}
	return "", false
}
