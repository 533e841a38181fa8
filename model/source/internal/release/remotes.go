package release

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"helm-tweak/model/source/tree"
)

var (
	remoteURL = regexp.MustCompile(`(?m)^\s*url\s*=\s*(\S+)`)
	// gitAddress takes the path from a URL, or from an address such as git@host:path.
	gitAddress = regexp.MustCompile(`^(?:\w+://[^/]+/|[^/]+:)(.+?)(?:\.git)?/*$`)
)

// repositoryPath leaves out the host, which SSH aliases and mirrors change.
func repositoryPath(url string) string {
	if m := gitAddress.FindStringSubmatch(url); m != nil {
		return strings.ToLower(strings.TrimPrefix(m[1], "/"))
	}
	return ""
}

type remotesKey struct{}

// Remotes returns the paths of the checkout's git remotes that its manifests name.
func (r *Repository) Remotes() []string { return tree.Cached(r.Cache, remotesKey{}, r.findRemotes) }

// findRemotes returns the checkout's remotes that its manifests name. A fork has none.
func (r *Repository) findRemotes() (paths []string) {
	config, _ := os.ReadFile(filepath.Join(gitFolder(r.Tree.Root), "config")) // without a checkout there are no remotes
	for _, m := range remoteURL.FindAllStringSubmatch(string(config), -1) {
		path := repositoryPath(m[1])
		if path == "" {
			continue
		}
		whole := regexp.MustCompile(regexp.QuoteMeta(path) + `(\.git)?([^\w.-]|$)`)
		for _, data := range r.Index.Texts() {
			if data = bytes.ToLower(data); bytes.Contains(data, []byte(path)) && whole.Match(data) {
				paths = append(paths, path)
				break
			}
		}
	}
	return paths
}

// gitFolder returns where a checkout's settings are. In a linked worktree or a
// submodule .git names another folder, and a worktree's names the shared one.
func gitFolder(root string) string {
	follow := func(dir, file, prefix, otherwise string) string {
		data, err := os.ReadFile(filepath.Join(dir, file))
		target := strings.TrimSpace(strings.TrimPrefix(string(data), prefix))
		switch {
		case err != nil:
			return otherwise
		case filepath.IsAbs(target):
			return target
		}
		return filepath.Join(dir, target)
	}
	own := follow(root, ".git", "gitdir:", filepath.Join(root, ".git"))
	return follow(own, "commondir", "", own)
}

// IsForeign reports whether a git URL is known to be another repository's. own,
// if not empty, is a URL that has been seen to mean this one.
func (r *Repository) IsForeign(url, own string) bool {
	path := repositoryPath(url)
	switch {
	case path == "" || strings.Contains(url, "${"):
		return false
	case len(r.Remotes()) > 0:
		return !slices.Contains(r.Remotes(), path)
	}
	return repositoryPath(own) != "" && repositoryPath(own) != path
}
