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

	hidden []string // the outermost hidden folders
}

// List reads a folder of the disk, and all below it.
func (t *Tree) List(dir string) (l Listing) {
	root := t.Name(dir) + string(filepath.Separator) // so that a link to a folder is followed
	fromAbove := strings.HasPrefix(root, "..")
	_ = filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		if fromAbove && name != root { // the walk may come back down to the working directory
			name = t.Name(name)
		}
		switch {
		case err != nil:
			l.Err = cmp.Or(l.Err, err)
		case name == root:
		case entry.IsDir() && strings.HasPrefix(entry.Name(), "."):
			l.hidden = append(l.hidden, name)
			return filepath.SkipDir
		case entry.IsDir() && (entry.Name() == "node_modules" || isTemplates(name)):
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

// revisedListing returns the disk's listing with the files that the tree adds, and without those that it takes away.
func (t *Tree) revisedListing(l Listing) Listing {
	next := Listing{Err: l.Err, Files: t.revised(l.Files, func(name string) bool { return !IsTemplate(t.Absolute(name)) && !t.inHiddenFolder(name) })}
	// Git has no empty folders.
	folders := map[string]bool{t.Absolute(t.Root): true}
	for _, name := range next.Files {
		for dir := filepath.Dir(t.Absolute(name)); !folders[dir] && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			folders[dir], next.Folders = true, append(next.Folders, t.Name(dir))
		}
	}
	slices.Sort(next.Folders)
	return next
}

// FilesIn returns those of the listing that lie below a folder.
func (t *Tree) FilesIn(dir string) []string {
	files := t.Listing().Files
	if t.relative && t.Holds(dir, t.workDir) { // their names have no one beginning
		return slices.DeleteFunc(slices.Clone(files), func(name string) bool { return !t.Holds(dir, name) })
	}
	first, _ := slices.BinarySearch(files, dir+string(filepath.Separator))
	end, _ := slices.BinarySearch(files, dir+string(filepath.Separator+1))
	return files[first:end:end]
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
	if !t.relative || t.Root == "." {
		return Matching(pattern, t.Listing().Files)
	}
	// From a subfolder, a name need not begin as the pattern does.
	var fromRoot []string
	for _, name := range t.Listing().Files {
		fromRoot = append(fromRoot, t.FromRoot(name))
	}
	found := Matching(t.FromRoot(pattern), fromRoot)
	for i, name := range found {
		found[i] = t.Name(filepath.Join(t.Root, name))
	}
	return found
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
