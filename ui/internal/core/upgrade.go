package core

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"helm.sh/helm/v3/pkg/chartutil"

	"helm-tweak/model/source"
	"helm-tweak/render"
	"helm-tweak/render/remote"
	"helm-tweak/ui/internal/core/files"
	"helm-tweak/ui/internal/core/workspace"
)

// An Upgrader finds other versions of the charts of open releases. It is safe for concurrent use.
type Upgrader struct {
	opener *Opener
	chart  string // as the command line names it, for a release that no manifest declares
}

// published returns where a release's chart is published, without a version.
func (u *Upgrader) published(s *workspace.Snapshot) (remote.Ref, error) {
	chart := u.opener.Charts.named(u.chart)
	if s.Declared != nil {
		chart = s.Declared.Chart
	}
	ref := remote.Ref{Name: chart.Name, Repo: chart.Repo}.Unversioned()
	if chart.Name == "" || !remote.Is(ref) {
		return ref, errors.New("the chart comes from no repository")
	}
	return ref, nil
}

// Versions lists the versions of a release's chart, the newest first: those that
// are published or, of a chart on disk, those that stand beside it.
func (u *Upgrader) Versions(ctx context.Context, s *workspace.Snapshot) ([]string, error) {
	ref, err := u.published(s)
	if err == nil {
		return u.opener.Charts.Fetcher.Versions(ctx, ref)
	}
	var versions []*semver.Version
	for name := range beside(s.Chart) {
		if v, err := semver.NewVersion(name); err == nil {
			versions = append(versions, v)
		}
	}
	if len(versions) < 2 {
		return nil, err
	}
	slices.SortFunc(versions, func(a, b *semver.Version) int { return b.Compare(a) })
	names := make([]string, len(versions))
	for i, v := range versions {
		names[i] = v.Original()
	}
	return names, nil
}

// beside returns the folders and archives next to a chart that hold a chart of its name, by version.
func beside(chart *render.Chart) map[string]string {
	paths, dir := map[string]string{}, filepath.Join(chart.Path(), "..")
	entries, _ := os.ReadDir(dir) // then there are none
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if rest, named := strings.CutPrefix(entry.Name(), chart.Name()+"-"); named && strings.HasSuffix(rest, ".tgz") {
			paths[strings.TrimSuffix(rest, ".tgz")] = path
		} else if metadata, err := chartutil.LoadChartfile(filepath.Join(path, "Chart.yaml")); err == nil && metadata.Name == chart.Name() {
			paths[metadata.Version] = path
		}
	}
	return paths
}

// target loads a chart by its folder, archive or address, or by a version of the release's own.
func (u *Upgrader) target(ctx context.Context, s *workspace.Snapshot, name string) (*render.Chart, error) {
	o := u.opener
	chart := source.ChartRef{Path: name}
	switch _, missing := os.Stat(name); {
	case missing == nil:
	case strings.TrimPrefix(name, "v") == strings.TrimPrefix(s.Chart.Version(), "v"):
		return s.Chart, nil
	case remote.Is(remote.Ref{Name: name}):
		chart = source.ChartRef{Name: name}
	case !strings.Contains(name, "/") && !strings.HasSuffix(name, ".tgz"):
		ref, err := u.published(s)
		chart = source.ChartRef{Name: ref.Name, Repo: ref.Repo, Version: name}
		if err != nil {
			chart = source.ChartRef{Path: beside(s.Chart)[name]}
		}
		if chart == (source.ChartRef{}) {
			return nil, fmt.Errorf("there is no chart at %s, and it cannot be a version: %w, and none beside it has that version", name, err)
		}
	}
	config, err := o.config(s.Home)
	if err != nil {
		return nil, err
	}
	config.Helm = s.Helm
	return o.Charts.load(ctx, chart, config, true)
}

// Plan plans the upgrade of an open release, and of those that share what changes with it.
func (u *Upgrader) Plan(ctx context.Context, s *workspace.Snapshot, to string, progress func(string)) (*workspace.Upgrade, error) {
	return u.plan(ctx, workspace.Group{s}, to, progress)
}

func (u *Upgrader) plan(ctx context.Context, wanted workspace.Group, name string, progress func(string)) (*workspace.Upgrade, error) {
	g := slices.Clone(wanted)
	if r := g[0].Declared; r != nil {
		others := slices.DeleteFunc(r.Listed().Siblings(), func(other *source.Release) bool {
			return slices.ContainsFunc(wanted, func(s *workspace.Snapshot) bool { return s.Declared.Listed().FullID == other.FullID })
		})
		opened, err := u.opener.OpenGroup(ctx, others, g.Files())
		if err != nil {
			return nil, err
		}
		// One without its chart cannot be upgraded, and is named where a change would reach it.
		g = append(g, slices.DeleteFunc(opened, func(s *workspace.Snapshot) bool { return !s.HasChart() })...)
	}
	to, err := u.target(ctx, g[0], name)
	if err != nil {
		return nil, err
	}
	return g.PlanUpgrade(ctx, len(wanted), to, progress)
}

// PlanUpgrade opens [NAME] CHART, a values file with --chart, or one release in
// some or all of its environments, and plans their upgrade.
func (o *Opener) PlanUpgrade(ctx context.Context, args []string, to string) (*workspace.Upgrade, error) {
	defer o.Progress("")
	render.Warm()
	u := &Upgrader{o, args[len(args)-1]}
	if len(args) == 1 && o.Charts.Override != "" && !o.holdsReleases(args[0]) {
		o.Files, args, u.chart = append(o.Files, args[0]), []string{o.Charts.Override}, o.Charts.Override
		o.Charts.Override = ""
	}
	if !o.AreReleases(args) {
		s, err := o.OpenChart(ctx, args)
		if err != nil {
			return nil, err
		}
		s.Engine.Close()
		return u.plan(ctx, workspace.Group{s.Snapshot}, to, o.Progress)
	}
	found, err := o.Find(args)
	if err != nil {
		return nil, err
	}
	var g workspace.Group
	state := files.Open(files.Read)
	for _, r := range found.Releases {
		r = r.Listed()
		if len(g) > 0 && !slices.ContainsFunc(g[0].Declared.Siblings(), func(other *source.Release) bool { return other.FullID == r.FullID }) {
			return nil, fmt.Errorf("migrate takes one release at a time; choose it with --release:%s", listed(found.Releases))
		}
		s, _, err := o.loadRelease(ctx, opening{r, &o.Charts, state, false})
		if err != nil {
			return nil, placed(r, err)
		}
		g = append(g, s)
	}
	if len(g) == 0 {
		_, err = found.One()
		return nil, err
	}
	return u.plan(ctx, g, to, o.Progress)
}

// holdsReleases reports whether a path is a folder or a manifest, and not a values file.
func (o *Opener) holdsReleases(path string) bool {
	info, err := os.Stat(path)
	releases, _ := o.repository(path).Releases(path, files.Read)
	return err == nil && info.IsDir() || len(releases) > 0 || o.namesRelease(path)
}
