package core

import (
	"context"
	"slices"

	"helm-tweak/ui/internal/core/files"
	"helm-tweak/ui/internal/core/git"
)

// ignoredIn returns what git ignores in the checkout around a file or folder. Where git cannot say, nothing is.
func (q *request) ignoredIn(place string) []string {
	root, inCheckout := git.Root(place)
	if !inCheckout {
		return nil
	}
	paths, _ := q.caches.ignored.tryOnce(context.Background(), q, checkout(root), func(context.Context) ([]string, error) { return git.Ignored(root) })
	return paths
}

type checkout string

// isIgnored reports whether git ignores a file. That says nothing where the
// working directory is ignored too, as a scratch folder is.
func (q *request) isIgnored(name string) bool {
	if name == files.Unnamed {
		return false
	}
	ignored, _ := q.caches.ignoredFiles.get(context.Background(), name, func(context.Context) (bool, error) {
		path, here := files.RealPath(name), files.RealPath(".")
		return slices.ContainsFunc(q.ignoredIn(name), func(top string) bool { return isBelow(top, path) && !isBelow(top, here) }), nil
	})
	return ignored
}
