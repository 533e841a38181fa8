package tree

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// A Listing is a folder's files and folders, sorted. It leaves out hidden
// folders and what is in charts' templates.
type Listing struct {
	Files, Folders []string
	Err            error // of the first folder that could not be read
}

// List reads a folder of the disk, and all below it.
func (t *Tree) List(dir string) (l Listing) {
	root := t.Name(dir) + string(filepath.Separator) // so that a link to a folder is followed
	_ = filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			l.Err = cmp.Or(l.Err, err)
		case name == root:
		case entry.IsDir() && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules" || isTemplates(name)):
			return filepath.SkipDir
		case entry.IsDir():
			l.Folders = append(l.Folders, name)
		case entry.Type().IsRegular(), t.linksToOwnFile(name):
			l.Files = append(l.Files, name)
		}
		return nil
	})
	slices.Sort(l.Files)
	slices.Sort(l.Folders)
	return l
}

// with returns the listing with some files added, and others taken away.
func (l Listing) with(present map[string]bool) Listing {
	next := Listing{Err: l.Err}
	for _, name := range l.Files {
		if _, differs := present[name]; !differs {
			next.Files = append(next.Files, name)
		}
	}
	for name, is := range present {
		absolute, _ := filepath.Abs(name)
		if is && !IsTemplate(absolute) {
			next.Files = append(next.Files, name)
		}
	}
	slices.Sort(next.Files)
	// Git has no empty folders.
	folders := map[string]bool{}
	for _, name := range next.Files {
		for dir := filepath.Dir(name); !folders[dir] && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			folders[dir], next.Folders = true, append(next.Folders, dir)
		}
	}
	slices.Sort(next.Folders)
	return next
}

// IsManifestName reports whether a file's name is that of YAML or JSON.
func IsManifestName(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name)))
}

// IsTemplate reports whether a file, given by its absolute path, is one of a
// chart's templates, which may look like a release and is none yet.
func IsTemplate(file string) bool {
	dir := filepath.Dir(file)
	return dir != file && (isTemplates(dir) || IsTemplate(dir))
}

func isTemplates(dir string) bool {
	return filepath.Base(dir) == "templates" && exists(filepath.Join(filepath.Dir(dir), "Chart.yaml"))
}

// Listing returns all the files and folders, as they were when it was first called.
func (t *Tree) Listing() Listing { return t.listed() }

// FilesCalled lists the files that have one of some names.
func (t *Tree) FilesCalled(names ...string) (files []string) {
	for _, file := range t.Listing().Files {
		if slices.Contains(names, filepath.Base(file)) {
			files = append(files, file)
		}
	}
	return files
}

// IsGlob reports whether a name has wildcards.
func IsGlob(name string) bool { return strings.ContainsAny(name, "*?[") }

// Glob returns the files that a pattern matches. A name without wildcards matches itself.
func (t *Tree) Glob(pattern string) []string {
	if !IsGlob(pattern) {
		return []string{pattern}
	}
	return Matching(pattern, t.Listing().Files)
}

// Matching expands a pattern such as envs/**/*.yaml among some names, a folder's own files first.
func Matching(pattern string, names []string) (found []string) {
	for _, name := range names {
		if ok, _ := doublestar.Match(filepath.ToSlash(pattern), filepath.ToSlash(name)); ok {
			found = append(found, name)
		}
	}
	slices.SortFunc(found, func(x, y string) int {
		folders := func(name string) []string { return strings.Split(filepath.ToSlash(filepath.Dir(name)), "/") }
		return cmp.Or(slices.Compare(folders(x), folders(y)), strings.Compare(x, y))
	})
	return found
}
