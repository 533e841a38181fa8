package tree

import (
	"path/filepath"
	"strings"
)

// Name gives each file one name, however a manifest leads to it.
func (t *Tree) Name(name string) string {
	if t.relative && filepath.IsLocal(name) {
		return filepath.Clean(name)
	}
	name = t.Absolute(name)
	if rel, err := filepath.Rel(t.workDir, name); err == nil && t.relative {
		return rel
	}
	return name
}

// Absolute returns a file's absolute path, without following links.
func (t *Tree) Absolute(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(t.workDir, name)
}

// Holds reports whether a file is a folder or lies below it.
func (t *Tree) Holds(dir, name string) bool {
	rest, ok := strings.CutPrefix(t.Absolute(name), strings.TrimSuffix(t.Absolute(dir), string(filepath.Separator)))
	return ok && (rest == "" || rest[0] == filepath.Separator)
}

// Beside resolves a path that a file gives from its own folder.
func (t *Tree) Beside(file, path string) string {
	if filepath.IsAbs(path) {
		return t.Name(path)
	}
	return t.Name(filepath.Join(filepath.Dir(file), filepath.FromSlash(path)))
}

// FromRoot spells a path as the repository's own files do.
func (t *Tree) FromRoot(name string) string {
	rel, _ := filepath.Rel(t.Absolute(t.Root), t.Absolute(name))
	return filepath.ToSlash(rel)
}
