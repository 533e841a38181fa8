package git

import (
	"crypto/sha1"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"helm-tweak/model"
)

// A Revision is one commit of a repository, with those of its submodules that are at hand.
type Revision struct {
	root    string
	Commit  string
	entries map[string]entry // by slash-separated path from the root
	// parts holds the commit of the repository, at ".", and of each submodule whose files are among the entries.
	parts      map[string]string
	submodules map[string]bool // at hand or not
	hasLinks   bool
	targets    sync.Map // by link
}

type entry struct {
	id   string
	part string
	link bool
}

// Open lists a commit of the repository at root.
func Open(root, commit string) (*Revision, error) {
	r := &Revision{root: root, Commit: commit, entries: map[string]entry{}, parts: map[string]string{}, submodules: map[string]bool{}}
	return r, r.add(".", commit)
}

func (r *Revision) add(part, commit string) error {
	lines, err := list(r.onDisk(part), "ls-tree", "-r", "-z", commit)
	if err != nil {
		return err
	}
	r.parts[part] = commit
	for _, line := range lines {
		about, name, _ := strings.Cut(line, "\t")
		switch f, name := strings.Fields(about), path.Join(part, name); {
		case len(f) != 3:
		case f[1] == "blob":
			r.entries[name] = entry{id: f[2], part: part, link: f[0] == "120000"}
			r.hasLinks = r.hasLinks || r.entries[name].link
		default:
			if r.submodules[name] = true; r.isCheckedOut(name) {
				_ = r.add(name, f[2]) // Changes tells of one that lacks the commit
			}
		}
	}
	return nil
}

func (r *Revision) onDisk(rel string) string { return filepath.Join(r.root, filepath.FromSlash(rel)) }

func (r *Revision) isCheckedOut(submodule string) bool {
	dir := r.onDisk(submodule)
	_, err := os.Lstat(filepath.Join(dir, ".git"))
	return err == nil && resolve(dir) == dir
}

func (r *Revision) relative(name string) (string, bool) {
	rel, err := filepath.Rel(r.root, name)
	return filepath.ToSlash(rel), err == nil && filepath.IsLocal(rel)
}

// spelt returns a path from the root, and follows no link below that.
func (r *Revision) spelt(name string) (string, bool) {
	name, _ = filepath.Abs(name)
	if rel, ok := r.relative(name); ok || filepath.Dir(name) == name {
		return rel, ok
	}
	if dir, ok := r.spelt(filepath.Dir(name)); ok {
		return path.Join(dir, filepath.Base(name)), true
	}
	return r.relative(resolve(name))
}

// follow resolves the links in a path as the revision has them. It reports false if they lead out.
func (r *Revision) follow(rel string) (string, bool) {
	const mostLinks = 40
	for range mostLinks {
		link := rel
		for link != "." && !r.entries[link].link {
			link = path.Dir(link)
		}
		if link == "." {
			return rel, true
		}
		target := r.target(link)
		if !filepath.IsAbs(target) {
			target = filepath.Join(r.onDisk(path.Dir(link)), target)
		}
		var ok bool
		if rel, ok = r.spelt(filepath.Join(target, strings.TrimPrefix(rel, link))); !ok {
			break
		}
	}
	return "", false
}

func (r *Revision) target(link string) string {
	known, _ := r.targets.LoadOrStore(link, sync.OnceValue(func() string {
		e := r.entries[link]
		if target, err := os.Readlink(r.onDisk(link)); err == nil && blobID([]byte(target)) == e.id {
			return target
		}
		target, err := run(r.onDisk(e.part), "cat-file", "blob", e.id)
		if err != nil {
			return path.Base(link) // a loop, which leads to no file
		}
		return string(target)
	}))
	return known.(func() string)()
}

// inside returns a path of the working tree as the revision names it.
func (r *Revision) inside(name string) (string, bool) {
	rel, ok := r.spelt(name)
	if ok {
		rel, ok = r.follow(rel)
	}
	if ok && !r.has(rel) { // the way there may be a link that git does not track
		if today, isInside := r.relative(resolve(name)); isInside && r.has(today) {
			return r.follow(today)
		}
	}
	return rel, ok
}

func (r *Revision) has(rel string) bool {
	_, isFile := r.entries[rel]
	return isFile || len(r.under(rel)) > 0
}

// HasLinks reports whether the revision has any symbolic link.
func (r *Revision) HasLinks() bool { return r.hasLinks }

// Place returns the name that Changes has for a file, and whether the revision has a link on the way to it.
func (r *Revision) Place(name string) (absolute string, throughLink bool) {
	rel, ok := r.spelt(name)
	if !ok {
		return name, false
	}
	followed, _ := r.follow(rel)
	return r.onDisk(rel), followed != rel
}

// Holds reports whether a file of the working tree, with links followed, is in the checkout.
func (r *Revision) Holds(name string) bool {
	_, ok := r.relative(resolve(name))
	return ok
}

// Covers reports whether the revision has a say on a file or folder: it lies in
// the repository, and is in the revision or could be committed.
func (r *Revision) Covers(name string) bool {
	rel, ok := r.inside(name)
	if !ok || r.has(rel) {
		return ok
	}
	root, _ := Root(name)
	if part, ok := r.relative(root); !ok || r.parts[part] == "" {
		return false
	}
	_, notIgnored := run(root, "check-ignore", "-q", "--", resolve(name))
	return notIgnored != nil
}

func isWithin(dir, name string) bool {
	return dir == "." || name == dir || strings.HasPrefix(name, dir+"/")
}

func (r *Revision) under(rel string) []string {
	var names []string
	for name := range r.entries {
		if isWithin(rel, name) {
			names = append(names, name)
		}
	}
	return names
}

// ReadFile returns a file as a checkout of the revision would have it.
func (r *Revision) ReadFile(name string) ([]byte, error) {
	rel, _ := r.inside(name)
	if _, ok := r.entries[rel]; !ok {
		return nil, &fs.PathError{Op: "read", Path: name, Err: fs.ErrNotExist}
	}
	// Most files are unchanged, and to see that costs less than to run git.
	if data, err := model.ReadFile(r.onDisk(rel)); err == nil && r.entries[rel].id == blobID(data) {
		return data, nil
	}
	return r.checkOut(rel)
}

func blobID(data []byte) string {
	return fmt.Sprintf("%x", sha1.Sum(append(fmt.Appendf(nil, "blob %d\x00", len(data)), data...)))
}

// checkOut has git apply its filters and line endings. With those, cat-file --batch gives wrong sizes.
func (r *Revision) checkOut(rel string) ([]byte, error) {
	e := r.entries[rel]
	data, err := run(r.onDisk(e.part), "cat-file", "--filters", "--path="+strings.TrimPrefix(rel, e.part+"/"), e.id)
	if err != nil {
		return nil, fmt.Errorf("git has no contents for %s at %.8s: %w", rel, r.Commit, err)
	}
	return data, nil
}

// ReadTree returns the files at and below a path, by their path from there.
// Symbolic links are followed, and one that leaves the repository is an error.
func (r *Revision) ReadTree(name string) (map[string][]byte, error) {
	rel, _ := r.inside(name)
	const mostLinks = 8
	files := map[string][]byte{}
	return files, r.readTree(files, rel, ".", mostLinks)
}

func (r *Revision) readTree(files map[string][]byte, rel, as string, links int) error {
	changed, err := r.differing(rel)
	for _, name := range r.under(rel) {
		if err != nil {
			break
		}
		from, _ := filepath.Rel(rel, name)
		from = path.Join(as, filepath.ToSlash(from))
		if !r.entries[name].link {
			if !changed[name] {
				files[from], err = os.ReadFile(r.onDisk(name))
			}
			if changed[name] || err != nil { // a sparse checkout lacks some
				files[from], err = r.checkOut(name)
			}
		} else if target, ok := r.follow(name); !ok {
			err = fmt.Errorf("at %.8s, the symbolic link %s leads out of the checkout, so it is not read", r.Commit, name)
		} else if links > 0 {
			err = r.readTree(files, target, from, links-1)
		}
	}
	return err
}
