package core

import (
	"context"
	"path/filepath"
	"slices"

	"helm-tweak/model/source"
)

// withDeployments returns the request for the releases of a chart that is named with no values, if its repository
// gives it some. For any other target it returns the same request.
func (q *request) withDeployments(ctx context.Context) (*request, error) {
	if q.Kind != ChartInput || q.Name != "" || q.Chart == "" || q.Repo != "" || len(q.Values)+len(q.Flags)+len(q.Environments) > 0 {
		return q, nil
	}
	repository := q.repository(q.Chart)
	if !repository.Tree.Exists(filepath.Join(q.Chart, "Chart.yaml")) {
		return q, nil
	}
	present, _ := q.underUnsaved(repository)
	catalog, err := q.catalog(ctx, present)
	if err != nil {
		return nil, err
	}
	releases := slices.DeleteFunc(slices.Clone(catalog.Releases), func(r *source.Release) bool { return !r.HasChart(q.Chart) })
	hasValues := func(r *source.Release) bool { return !r.Undeployed || r.Environment != "" }
	isInside := func(skip source.Skip) bool { return present.Holds(q.Chart, skip.File) }
	if len(releases) == 0 || !slices.ContainsFunc(releases, hasValues) && !slices.ContainsFunc(catalog.Skipped, isInside) &&
		len(catalog.SkipsReading(filepath.Join(q.Chart, "Chart.yaml"))) == 0 {
		return q, nil
	}
	t := q.Target
	t.Kind, t.Paths, t.Chart = ManifestInput, []string{q.Chart}, ""
	return q.with(t), nil
}

// addReaders adds to both sides of a comparison what stands elsewhere, and reads a changed file in one of the target's folders.
func (q *request) addReaders(changed []string, then, present *source.Repository, old, now *search) {
	if q.Kind != ManifestInput || slices.ContainsFunc(q.Paths, func(path string) bool { return present.Holds(path, present.Root()) }) {
		return
	}
	var inside []string
	for _, file := range changed {
		name := present.Name(file)
		isInside := slices.ContainsFunc(q.Paths, func(path string) bool { return present.Tree.IsFolder(path) && present.Holds(path, name) })
		// To find the readers is slow, and those of a release's own manifest are found already.
		if isInside && !slices.ContainsFunc(now.Releases, func(r *source.Release) bool { return r.Declares(name) }) {
			inside = append(inside, name)
		}
	}
	sides, readers := map[*search]*source.Repository{old: then, now: present}, map[string]bool{}
	for side, repository := range sides {
		for _, name := range inside {
			for _, r := range slices.Concat(repository.Catalog().Readers(name), repository.Catalog().UnseenReaders(name)) {
				readers[r.FullID] = true
			}
			side.skip(repository.Catalog().SkipsReading(name)...)
		}
	}
	for side, repository := range sides {
		side.add(slices.DeleteFunc(slices.Clone(repository.Catalog().Releases), func(r *source.Release) bool { return !readers[r.FullID] }))
	}
}
