package source

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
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

// findRemotes returns the checkout's remotes that its manifests name. A fork has none.
func (r *Repository) findRemotes() (paths []string) {
	config, _ := os.ReadFile(filepath.Join(r.root, ".git", "config")) // a work tree has none, and so no remotes
	for _, m := range remoteURL.FindAllStringSubmatch(string(config), -1) {
		path := repositoryPath(m[1])
		if path == "" {
			continue
		}
		whole := regexp.MustCompile(regexp.QuoteMeta(path) + `(\.git)?([^\w.-]|$)`)
		for _, data := range r.referable() {
			if data = bytes.ToLower(data); bytes.Contains(data, []byte(path)) && whole.Match(data) {
				paths = append(paths, path)
				break
			}
		}
	}
	return paths
}

// isForeign reports whether a git URL is known to be another repository's. own,
// if not empty, is a URL that has been seen to mean this one.
func (r *Repository) isForeign(url, own string) bool {
	path := repositoryPath(url)
	switch {
	case path == "" || strings.Contains(url, "${"):
		return false
	case len(r.remotes()) > 0:
		return !slices.Contains(r.remotes(), path)
	}
	return repositoryPath(own) != "" && repositoryPath(own) != path
}
