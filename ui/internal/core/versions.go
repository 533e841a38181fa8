package core

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"helm.sh/helm/v3/pkg/chartutil"

	"helm-tweak/model/source"
	"helm-tweak/render"
	"helm-tweak/render/remote"
	"helm-tweak/ui/internal/core/workspace"
)

// published returns where a chart is published, without a version.
func published(chart source.ChartRef) (remote.Ref, error) {
	ref := remote.Ref{Name: chart.Name, Repo: chart.Repo, AnyTag: chart.OCI.AnyTag, TagFilter: chart.OCI.SemverFilter}.Unversioned()
	if chart.Name == "" || !remote.Is(ref) {
		return ref, errors.New(cmp.Or(chart.Unknown, "the chart comes from no repository"))
	}
	return ref, nil
}

// upgradable returns the chart that an upgrade of a release is about: its own, or a wrapper's one dependency.
func (q *request) upgradable(s *workspace.Snapshot) (source.ChartRef, error) {
	switch wrapped := s.Wrapped(); {
	case len(wrapped) > 1:
		return source.ChartRef{}, fmt.Errorf("the chart has several dependencies, so name one, as in %s@VERSION", wrapped[0].Name)
	case len(wrapped) == 1:
		return chartOf(wrapped[0]), nil
	case s.Declared != nil:
		return s.Declared.Chart.Original(), nil
	}
	return q.namedChart(q.Chart), nil
}

// Versions lists the versions of a release's chart, the newest first.
func (e *Editing) Versions(ctx context.Context, s *workspace.Snapshot) ([]string, error) {
	q := e.opened.renewed()
	chart, err := q.upgradable(s)
	if err != nil {
		return nil, err
	}
	return q.versions(ctx, chart, s.Chart)
}

// versions lists, the newest first, those that are published or, of a chart on disk, those that stand beside it.
func (q *request) versions(ctx context.Context, chart source.ChartRef, loaded *render.Chart) ([]string, error) {
	ref, err := published(chart)
	if err == nil {
		return q.fetcher(chart).Versions(ctx, ref)
	} else if loaded == nil {
		return nil, err
	}
	var names []string
	for _, v := range newestFirst(slices.Collect(maps.Keys(beside(loaded)))) {
		names = append(names, v.Original())
	}
	if len(names) < 2 {
		return nil, err
	}
	return names, nil
}

// newestFirst leaves out the names that are no versions.
func newestFirst(names []string) (versions []*semver.Version) {
	for _, name := range names {
		if v, err := semver.NewVersion(name); err == nil {
			versions = append(versions, v)
		}
	}
	slices.SortFunc(versions, func(a, b *semver.Version) int { return b.Compare(a) })
	return versions
}

// between returns the function that loads the last version of each major between an old chart of a release and a new one.
func (q *request) between(s *workspace.Snapshot, to *render.Chart) func(context.Context, *render.Chart) []*render.Chart {
	const most = 24
	return func(ctx context.Context, from *render.Chart) (charts []*render.Chart) {
		chart, err := q.upgradable(s)
		old, next, prefix := from.Version(), to.Version(), ""
		if was, now, found := workspace.Bumped(from, to); found && len(s.Wrapped()) > 0 {
			chart, old, next, prefix, err = chartOf(now), was.Version, now.Version, now.Name+"@", nil
		}
		ends := newestFirst([]string{old, next})
		if err != nil || len(ends) < 2 {
			return nil
		}
		names, _ := q.versions(ctx, chart, from) // they are only more evidence
		seen := map[string]bool{majorOf(ends[0]): true}
		for _, v := range newestFirst(names) {
			if !v.LessThan(ends[0]) || !v.GreaterThan(ends[1]) || v.Prerelease() != "" || seen[majorOf(v)] || len(seen) > most {
				continue
			}
			seen[majorOf(v)] = true
			if loaded, err := q.chartCalled(ctx, s, prefix+v.Original()); err == nil {
				charts = append(charts, loaded)
			}
		}
		return charts
	}
}

// majorOf returns the part of a version whose change may break values.
func majorOf(v *semver.Version) string {
	if v.Major() == 0 {
		return fmt.Sprint("0.", v.Minor())
	}
	return fmt.Sprint(v.Major())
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

// chartCalled loads a chart by its folder, archive or address, or by a version of the
// release's own. For a wrapper, it returns that with the chart as its dependency.
func (q *request) chartCalled(ctx context.Context, s *workspace.Snapshot, name string) (*render.Chart, error) {
	chart := source.ChartRef{Path: name}
	prefix, version, _ := strings.Cut(name, "@")
	named := slices.IndexFunc(s.Wrapped(), func(d render.Dependency) bool { return d.Name == prefix })
	switch _, missing := os.Stat(name); {
	case missing == nil:
	case named >= 0 && version != "":
		chart = chartOf(s.Wrapped()[named])
		chart.Version = version
	case strings.TrimPrefix(name, "v") == strings.TrimPrefix(s.Version(), "v"):
		return s.Chart, nil
	case remote.Is(remote.Ref{Name: name}):
		chart = source.ChartRef{Name: name}
	case !strings.Contains(name, "/") && !strings.HasSuffix(name, ".tgz"):
		var ref remote.Ref
		own, err := q.upgradable(s)
		if err == nil {
			ref, err = published(own)
		}
		chart = source.ChartRef{Name: ref.Name, Repo: ref.Repo, Version: name, PlainHTTP: own.PlainHTTP}
		if err != nil {
			chart = source.ChartRef{Path: beside(s.Chart)[name]}
		}
		if chart == (source.ChartRef{}) {
			return nil, fmt.Errorf("there is no chart at %s, and it cannot be a version: %w, and none beside it has that version", name, err)
		}
	}
	config, err := q.config(s.Home)
	if err != nil {
		return nil, err
	}
	config.Helm = s.Helm
	if len(q.chartRepositories) == 0 { // the old chart is on disk, so the credentials are for the new one
		q = q.with(q.Target)
		q.chartRepositories = repositoriesOf(chart)
	}
	loaded, err := q.loadChart(ctx, chart, config, true)
	isWrapped := func(d render.Dependency) bool { return d.Name == loaded.Name() }
	// A wrapper often has its dependency's name, but then depends on that name itself.
	if err == nil && slices.ContainsFunc(s.Wrapped(), isWrapped) && !slices.ContainsFunc(loaded.Dependencies(), isWrapped) {
		return s.Chart.WithDependency(loaded)
	}
	return loaded, err
}
