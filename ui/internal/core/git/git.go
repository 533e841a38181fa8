// Package git reads files as they were at a revision, through the git program.
package git

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// ErrNoRevision is Commit's error for a name that the repository does not know.
var ErrNoRevision = errors.New("no revision")

// ErrNoRepository is Open's error for a folder that git does not track.
var ErrNoRepository = errors.New("not in a git repository")

// run keeps git from running what a repository's settings name, apart from its
// filters: without those, an encrypted or converted file cannot be compared.
func run(dir string, args ...string) ([]byte, error) {
	cmd := exec.Command("git", append([]string{"-C", dir, "-c", "core.fsmonitor=false", "-c", "core.hooksPath=" + os.DevNull}, args...)...)
	cmd.Env = append(os.Environ(), "GIT_NO_LAZY_FETCH=1") // a partial clone would use the network
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		first, _, _ := strings.Cut(string(exit.Stderr), "\n")
		return nil, &exitError{exit.ExitCode(), fmt.Sprintf("git %s: %s", args[0], first)}
	}
	return out, err
}

// list runs a command that ends each item with a zero byte.
func list(dir string, args ...string) ([]string, error) {
	out, err := run(dir, args...)
	return strings.FieldsFunc(string(out), func(c rune) bool { return c == 0 }), err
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
	names, err := list(root, "ls-files", "--others", "--ignored", "--exclude-standard", "--directory", "-z")
	for _, name := range names {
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
	out, err := run(root, "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return "", errors.New("comparing with a revision needs git, which is not on the PATH")
	case saidNo(err):
		return "", fmt.Errorf("the repository at %s has %w %q", root, ErrNoRevision, ref)
	}
	return strings.TrimSpace(string(out)), err
}
