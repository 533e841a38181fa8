package tree

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
)

// toolFolders are hidden folders that programs fill, and that nobody commits.
var toolFolders = []string{".git", ".terraform", ".terragrunt-cache", ".venv", ".direnv", ".cache", "node_modules"}

// HiddenFiles lists the files in the hidden folders that Listing leaves out, sorted.
func (t *Tree) HiddenFiles() []string { return t.hidden() }

func (t *Tree) listHidden() (files []string) {
	for _, dir := range t.Listing().hidden {
		// A folder that cannot be read holds nothing.
		_ = filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
			case entry.IsDir() && (slices.Contains(toolFolders, entry.Name()) || exists(filepath.Join(name, ".git"))):
				return filepath.SkipDir
			case entry.Type().IsRegular():
				files = append(files, t.Name(name))
			}
			return nil
		})
	}
	slices.Sort(files)
	return files
}

func (t *Tree) inHiddenFolder(name string) bool {
	dir := t.FromRoot(filepath.Dir(name))
	return dir != "." && strings.Contains("/"+dir, "/.")
}

// revised returns some files without those that the tree takes away, and with those of its own that belong.
func (t *Tree) revised(files []string, belongs func(name string) bool) []string {
	files = slices.DeleteFunc(slices.Clone(files), func(name string) bool {
		_, differs := t.present[name]
		return differs
	})
	for name, is := range t.present {
		if is && belongs(name) {
			files = append(files, name)
		}
	}
	slices.Sort(files)
	return files
}
