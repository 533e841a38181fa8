package git

import (
	"maps"
	"os"
	"path"
	"slices"
	"strings"
)

// diff lists what git diff does for one part of the revision, by paths from the root.
func (r *Revision) diff(part string, args ...string) ([]string, error) {
	names, err := list(r.onDisk(part), append([]string{"diff", "--name-only", "--no-renames", "--no-ext-diff", "--no-relative", "--ignore-submodules=dirty", "-z"}, args...)...)
	return below(part, names), err
}

func below(part string, names []string) []string {
	for i, name := range names {
		names[i] = path.Join(part, name)
	}
	return names
}

// differing returns the tracked files and the submodules at or below a path that are not as the revision has them.
func (r *Revision) differing(rel string) (map[string]bool, error) {
	changed := map[string]bool{}
	for part, commit := range r.parts {
		args := []string{commit, "--"}
		switch {
		case isWithin(rel, part):
		case isWithin(part, rel):
			args = append(args, ":(literal)"+strings.TrimPrefix(rel, part+"/"))
		default:
			continue
		}
		names, err := r.diff(part, args...)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			changed[name] = true
		}
	}
	return changed, nil
}

// Changes are how the working tree differs from a revision. Paths are absolute.
type Changes struct {
	// Existed has each file that differs, and says whether the revision has it.
	Existed map[string]bool
	// Unread are the submodules that have moved, and of which one of the two commits is not at hand.
	Unread []string
}

// Changes compares the working tree with the revision.
func (r *Revision) Changes() (Changes, error) {
	c := Changes{Existed: map[string]bool{}}
	changed, err := r.differing(".")
	if err != nil {
		return c, err
	}
	for part := range r.parts {
		untracked, err := list(r.onDisk(part), "ls-files", "--others", "--exclude-standard", "-z")
		if err != nil {
			return c, err
		}
		for _, name := range below(part, untracked) {
			_, c.Existed[r.onDisk(name)] = r.entries[name]
		}
	}
	if c.Unread, err = r.notUpdated(); err != nil {
		return c, err
	}
	for _, name := range slices.Sorted(maps.Keys(changed)) {
		_, existed := r.entries[name]
		info, err := os.Lstat(r.onDisk(name))
		isSubmodule := r.submodules[name] || !existed && err == nil && info.IsDir() // git lists no other folder
		switch {
		case r.parts[name] != "": // its own files tell
		case isSubmodule && !r.submodules[name] && r.isCheckedOut(name):
			added, err := list(r.onDisk(name), "ls-files", "--recurse-submodules", "-z")
			if err != nil {
				return c, err
			}
			for _, name := range below(name, added) {
				_, c.Existed[r.onDisk(name)] = r.entries[name]
			}
		case isSubmodule:
			c.Unread = append(c.Unread, r.onDisk(name))
		default:
			c.Existed[r.onDisk(name)] = existed
		}
	}
	return c, nil
}

// notUpdated lists the submodules that the index has moved, while their folders are still as the revision has them.
func (r *Revision) notUpdated() (folders []string, err error) {
	if len(r.parts) == 1 {
		return nil, nil
	}
	staged, err := r.diff(".", "--cached", r.Commit, "--")
	for _, name := range staged {
		if r.parts[name] == "" {
			continue
		}
		if head, err := Commit(r.onDisk(name), "HEAD"); err != nil || head == r.parts[name] {
			folders = append(folders, r.onDisk(name))
		}
	}
	return folders, err
}
