package core

import (
	"path/filepath"
	"slices"
	"strings"

	"helm-tweak/model/source"
	"helm-tweak/ui/internal/core/files"
)

// strayValues returns a skip for each changed values file in a chart's folder that no release reads, on either side.
// Whatever deploys it is not known here, as when a pipeline fills in the file's name.
func (q *request) strayValues(changed []string, then, present *source.Repository) (skips []source.Skip) {
	for _, file := range changed {
		name, base := present.Name(file), filepath.Base(file)
		if !strings.Contains(base, "values") || base == "values.yaml" || !strings.HasSuffix(base, ".yaml") && !strings.HasSuffix(base, ".yml") ||
			!present.Tree.Exists(name) || !present.Tree.Exists(filepath.Join(filepath.Dir(name), "Chart.yaml")) || present.Excludes(name) ||
			!slices.ContainsFunc(q.Paths, func(path string) bool { return present.Holds(path, name) }) {
			continue
		}
		isRead := func(repository *source.Repository) bool {
			catalog := repository.Catalog()
			return slices.ContainsFunc(catalog.Skipped, func(s source.Skip) bool { return s.File == name }) ||
				slices.ContainsFunc(catalog.Readers(name), func(r *source.Release) bool {
					return slices.ContainsFunc(slices.Concat(r.Files(), r.ValuesFiles()), func(own string) bool { return files.RealPath(own) == file })
				})
		}
		if !isRead(present) && !isRead(then) {
			skips = append(skips, source.Skip{File: name, Line: 1, Reason: "these values have changed, and no release is known to have them; declare one under `releases:` in .helm-tweak.yaml"})
		}
	}
	return skips
}

// isOnlyExposed reports whether a pair is a chart that nothing deploys, and that is listed
// on one side alone because a release of it has come or gone.
func (c *changes) isOnlyExposed(p pair) bool {
	r := p.release()
	return (p.Before == nil || p.Now == nil) && r.Undeployed && !slices.ContainsFunc(c.before.at.changed, r.InChart) &&
		!slices.ContainsFunc(slices.Concat(r.Manifests(), r.Files()), c.hasFile)
}
