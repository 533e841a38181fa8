// Package git reads files as they were at a revision, through the git program.
package git

import (
	"bufio"
	"bytes"
	"crypto/sha1"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"

	"helm-tweak/model"
)

// ErrNoRepository is Open's error for a folder that git does not track.
var ErrNoRepository = errors.New("not in a git repository")

// A Revision is one commit of a repository.
type Revision struct {
	root    string
	Commit  string
	entries map[string]entry // by slash-separated path from the root
}

type entry struct {
	id   string
	link bool
}

func run(dir string, stdin io.Reader, args ...string) ([]byte, error) {
	cmd := exec.Command("git", append([]string{"-C", dir, "-c", "core.fsmonitor=false"}, args...)...)
	cmd.Stdin = stdin
	cmd.Env = append(os.Environ(), "GIT_NO_LAZY_FETCH=1") // a partial clone would use the network
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		first, _, _ := strings.Cut(string(exit.Stderr), "\n")
		return nil, &exitError{exit.ExitCode(), fmt.Sprintf("git %s: %s", args[0], first)}
	}
	return out, err
}

type exitError struct {
	status int
	text   string
}

func (e *exitError) Error() string { return e.text }

// saidNo reports whether git answered a question with no, as opposed to failing.
func saidNo(err error) bool {
	exit, ok := errors.AsType[*exitError](err)
	return ok && exit.status == 1
}

// Ignored lists what git keeps out of the repository at root, by absolute path. A folder stands for all in it.
func Ignored(root string) (paths []string, err error) {
	out, err := run(root, nil, "ls-files", "--others", "--ignored", "--exclude-standard", "--directory", "-z")
	for name := range strings.FieldsFuncSeq(string(out), func(c rune) bool { return c == 0 }) {
		paths = append(paths, filepath.Join(root, name))
	}
	return paths, err
}

// Root returns the top folder of the repository that holds a file or folder.
func Root(name string) (string, bool) {
	for dir := resolve(name); ; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir, true
		}
		if dir == filepath.Dir(dir) {
			return "", false
		}
	}
}

// resolve returns the absolute path without symlinks, as far as it exists.
func resolve(name string) string {
	name, _ = filepath.Abs(name)
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		return resolved
	}
	if dir := filepath.Dir(name); dir != name {
		return filepath.Join(resolve(dir), filepath.Base(name))
	}
	return name
}

// Commit returns the commit that a name such as HEAD stands for, in the
// repository at root.
func Commit(root, ref string) (string, error) {
	out, err := run(root, nil, "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return "", errors.New("comparing with a revision needs git, which is not on the PATH")
	case saidNo(err):
		return "", fmt.Errorf("the repository at %s has no revision %q", root, ref)
	}
	return strings.TrimSpace(string(out)), err
}

// Open lists a commit of the repository at root.
func Open(root, commit string) (*Revision, error) {
	out, err := run(root, nil, "ls-tree", "-r", "-z", commit)
	if err != nil {
		return nil, err
	}
	r := &Revision{root: root, Commit: commit, entries: map[string]entry{}}
	for line := range strings.SplitSeq(string(out), "\x00") {
		about, name, _ := strings.Cut(line, "\t")
		if f := strings.Fields(about); len(f) == 3 && f[1] == "blob" {
			r.entries[name] = entry{id: f[2], link: f[0] == "120000"}
		}
	}
	return r, nil
}

// inside returns a path of the working tree as the repository names it.
func (r *Revision) inside(name string) (string, bool) {
	rel, err := filepath.Rel(r.root, resolve(name))
	return filepath.ToSlash(rel), err == nil && filepath.IsLocal(rel)
}

// Covers reports whether the revision has a say on a file or folder: it lies in
// the repository, and is in the revision or could be committed.
func (r *Revision) Covers(name string) bool {
	rel, ok := r.inside(name)
	if root, _ := Root(name); !ok || root != r.root {
		return false
	}
	if _, isFile := r.entries[rel]; isFile || len(r.under(rel)) > 0 {
		return true
	}
	_, err := run(r.root, nil, "check-ignore", "-q", "--", rel)
	return err != nil
}

func (r *Revision) under(rel string) []string {
	var names []string
	for name := range r.entries {
		if rel == "." || name == rel || strings.HasPrefix(name, rel+"/") {
			names = append(names, name)
		}
	}
	return names
}

// ReadFile returns a file of the working tree as the revision has it.
func (r *Revision) ReadFile(name string) ([]byte, error) {
	// Most files are unchanged, and to see that costs less than to run git.
	rel, _ := r.inside(name)
	if data, err := model.ReadFile(name); err == nil && r.entries[rel].id == blobID(data) {
		return data, nil
	}
	files, err := r.ReadTree(name, nil)
	if data, ok := files["."]; ok || err != nil {
		return data, err
	}
	return nil, &fs.PathError{Op: "read", Path: name, Err: fs.ErrNotExist}
}

func blobID(data []byte) string {
	return fmt.Sprintf("%x", sha1.Sum(append(fmt.Appendf(nil, "blob %d\x00", len(data)), data...)))
}

// Changes lists the files in which the working tree differs from the revision,
// by their absolute paths, and says of each whether the revision has it.
func (r *Revision) Changes() (map[string]bool, error) {
	existed := map[string]bool{}
	for _, args := range [][]string{
		{"diff", "--name-only", "--no-renames", "--no-ext-diff", "--ignore-submodules", "-z", r.Commit, "--"},
		{"ls-files", "--others", "--exclude-standard", "-z"},
	} {
		out, err := run(r.root, nil, args...)
		if err != nil {
			return nil, err
		}
		for name := range strings.FieldsFuncSeq(string(out), func(c rune) bool { return c == 0 }) {
			_, existed[filepath.Join(r.root, name)] = r.entries[name]
		}
	}
	return existed, nil
}

// ReadTree returns the files at and below a path, by their path from there.
// keep, if not nil, chooses among them. Symlinks within the repository are followed.
func (r *Revision) ReadTree(name string, keep func(name string) bool) (map[string][]byte, error) {
	rel, _ := r.inside(name)
	const mostLinks = 8
	return r.readTree(rel, keep, mostLinks)
}

func (r *Revision) readTree(rel string, keep func(string) bool, links int) (map[string][]byte, error) {
	var names []string
	var request strings.Builder
	for _, name := range r.under(rel) {
		if keep == nil || keep(name) {
			names = append(names, name)
			request.WriteString(r.entries[name].id + "\n")
		}
	}
	out, err := run(r.root, strings.NewReader(request.String()), "cat-file", "--batch")
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	blobs := bufio.NewReader(bytes.NewReader(out))
	for _, name := range names {
		var id, kind string
		var size int
		if _, err := fmt.Fscanln(blobs, &id, &kind, &size); err != nil {
			return nil, fmt.Errorf("git has no contents for %s at %.8s", name, r.Commit)
		}
		data := make([]byte, size+len("\n"))
		if _, err := io.ReadFull(blobs, data); err != nil {
			return nil, err
		}
		from, _ := filepath.Rel(rel, name)
		if from = filepath.ToSlash(from); !r.entries[name].link {
			files[from] = data[:size]
		} else if links > 0 {
			linked, err := r.readTree(path.Join(path.Dir(name), string(data[:size])), keep, links-1)
			if err != nil {
				return nil, err
			}
			for inner, data := range linked {
				files[path.Join(from, inner)] = data
			}
		}
	}
	return files, nil
}
