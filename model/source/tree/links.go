package tree

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
)

// LeadsOut reports whether a path, or a link on it, leads out of the repository.
// Without a checkout there is no telling where that ends. It is for a file that
// is about to be read: quicker than IsOutside, and blind to links that lead to nothing.
func (t *Tree) LeadsOut(name string) bool {
	if !t.checkout {
		return false
	}
	if stats := t.stats.Load(); stats != nil {
		if known, ok := stats.Load(name); ok && known.(presence).isListed {
			return false
		}
	}
	name = t.Absolute(name)
	dir, known := t.realFolders.Load(filepath.Dir(name))
	if !known {
		dir, _ = filepath.EvalSymlinks(filepath.Dir(name)) // one that is missing is ""
		t.realFolders.Store(filepath.Dir(name), dir)
	}
	resolved := filepath.Join(dir.(string), filepath.Base(name))
	if info, err := os.Lstat(name); err != nil {
		return !t.Holds(t.Root, name)
	} else if info.Mode()&fs.ModeSymlink != 0 || dir == "" {
		resolved, _ = filepath.EvalSymlinks(name)
	}
	return resolved != "" && !t.Holds(t.realRoot, resolved)
}

// IsOutside reports whether a file, with links followed, is outside the checkout.
// The file need not exist. Without a checkout, none is.
func (t *Tree) IsOutside(file string) bool {
	return t.checkout && !t.Holds(t.realRoot, t.RealPath(file))
}

// RealPath returns the absolute path of a file without links, as far as the file or its folders exist.
func (t *Tree) RealPath(name string) string {
	const maxLinks = 40
	name, rest := t.Absolute(name), ""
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

// linksToOwnFile reports whether a link leads to a file of the repository.
func (t *Tree) linksToOwnFile(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.Mode().IsRegular() && !t.LeadsOut(name)
}

// UnderRealRoot is RealPath for a file of the listing, but for a link that is the file itself.
func (t *Tree) UnderRealRoot(file string) string {
	return filepath.Join(t.realRoot, t.FromRoot(file))
}
