package core

import (
	"context"
	"fmt"
	"slices"

	"helm-tweak/model/source"
	"helm-tweak/ui/internal/core/files"
	"helm-tweak/ui/internal/core/workspace"
)

// Apps returns the releases that the arguments name, each with its other
// environments, as far as --env picks them.
func (o *Opener) Apps(args []string) (apps [][]*source.Release, skipped []source.Skip, err error) {
	defer o.Progress("")
	f, err := o.Find(args)
	if err != nil {
		return nil, nil, err
	}
	if len(f.Releases) == 0 {
		_, err = f.One()
		return nil, nil, err
	}
	seen, wanted := map[string]bool{}, o.wantedEnvironments()
	for _, r := range f.Releases {
		if seen[r.FullID] {
			continue
		}
		app := slices.DeleteFunc(r.Siblings(), func(r *source.Release) bool { return len(wanted) > 0 && !slices.Contains(wanted, r.Environment) })
		for _, sibling := range app {
			seen[sibling.FullID] = true
		}
		apps = append(apps, app)
	}
	return apps, f.Skipped, nil
}

// App returns the one release in the arguments that has several environments.
func (o *Opener) App(args []string) ([]*source.Release, error) {
	apps, _, err := o.Apps(args)
	if err != nil {
		return nil, err
	}
	var firsts []*source.Release
	several := slices.DeleteFunc(slices.Clone(apps), func(app []*source.Release) bool { return len(app) < 2 })
	for _, app := range several {
		firsts = append(firsts, app[0])
	}
	switch len(several) {
	case 0:
		return nil, fmt.Errorf("%s has one environment, and this needs two; 'helm-tweak list' shows them", apps[0][0].FullID)
	case 1:
		return several[0], nil
	}
	return nil, fmt.Errorf("%d releases have several environments; choose one with --release:%s", len(several), listed(firsts))
}

// OpenGroup reads releases from some files. A chart that cannot be had is taken to be empty.
func (o *Opener) OpenGroup(ctx context.Context, releases []*source.Release, f *files.State) (workspace.Group, error) {
	defer o.Progress("")
	g := make(workspace.Group, len(releases))
	for i, r := range releases {
		var err error
		g[i], _, err = o.loadRelease(ctx, opening{r, &o.Charts, f, true})
		if err != nil {
			return nil, placed(r, err)
		}
	}
	return g, nil
}
