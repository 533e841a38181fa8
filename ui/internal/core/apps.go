package core

import (
	"context"
	"fmt"
	"slices"

	"helm-tweak/model/source"
	"helm-tweak/ui/internal/core/engine"
	"helm-tweak/ui/internal/core/files"
	"helm-tweak/ui/internal/core/workspace"
	"helm-tweak/ui/internal/display"
)

// apps returns the releases that the target names, each with its other
// environments, as far as --env picks them.
func (q *request) apps(ctx context.Context) (apps [][]*source.Release, skipped []source.Skip, err error) {
	f, err := q.find(ctx, true)
	if err != nil {
		return nil, nil, err
	}
	if len(f.Releases) == 0 {
		_, err = f.one()
		return nil, nil, err
	}
	seen, wanted := map[string]bool{}, q.wantedEnvironments()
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

// app returns the one release of the target that has several environments.
func (q *request) app(ctx context.Context) ([]*source.Release, error) {
	apps, _, err := q.apps(ctx)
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

// openGroup reads releases from some files. A chart that cannot be had is taken to be empty.
func (q *request) openGroup(ctx context.Context, releases []*source.Release, f *files.State) (workspace.Group, error) {
	defer q.progress("")
	g := make(workspace.Group, len(releases))
	for i, r := range releases {
		var err error
		g[i], err = q.loadRelease(ctx, r, opening{files: f, chartOptional: true})
		if err != nil {
			return nil, placed(r, err)
		}
	}
	return g, nil
}

// openApp opens the one release of the target that has several environments.
func (q *request) openApp(ctx context.Context) (workspace.Group, error) {
	app, err := q.app(ctx)
	if err != nil {
		return nil, err
	}
	g, err := q.openGroup(ctx, app, q.files)
	q.noteGroup(g)
	return g, err
}

func (q *request) noteGroup(g workspace.Group) {
	var notes, chartless []string
	for _, s := range g {
		notes = append(notes, limitsOf(s)...)
		if !s.HasChart() {
			chartless = append(chartless, s.Declared.FullID)
		}
	}
	if len(chartless) > 0 {
		notes = append(notes, fmt.Sprintf("the chart of %s cannot be had here, so its defaults are left out", display.Some(chartless)))
	}
	for i, note := range notes {
		if !slices.Contains(notes[:i], note) {
			q.notice(note)
		}
	}
}

// redactors returns what hides the secrets of each member. Which values go into a Secret takes a render.
func (q *request) redactors(ctx context.Context, g workspace.Group) (all workspace.Redactors, err error) {
	err = q.session.engines.use(func(e *engine.Engine) error {
		all, err = e.Redactors(ctx, g)
		return err
	})
	return all, err
}
