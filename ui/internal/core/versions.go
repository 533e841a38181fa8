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
	"helm-tweak/ui/internal/core/workspace"
)

// published returns where a release's chart is published, without a version.
func (q *request) published(s *workspace.Snapshot) (remote.Ref, error) {
	chart := q.namedChart(q.Chart)
	if s.Declared != nil {
		chart = s.Declared.Chart
	}
	if wrapped := s.Wrapped(); len(wrapped) > 1 {
		return remote.Ref{}, fmt.Errorf("the chart has several dependencies, so name one, as in %s@%s", wrapped[0].Name, wrapped[0].Version)
	} else if len(wrapped) == 1 {
		chart = chartOf(wrapped[0])
	}
	ref := remote.Ref{Name: chart.Name, Repo: chart.Repo}.Unversioned()
	if chart.Name == "" || !remote.Is(ref) {
		return ref, errors.New("the chart comes from no repository")
	}
	return ref, nil
}

// Versions lists the versions of a release's chart, the newest first: those that
// are published or, of a chart on disk, those that stand beside it.
func (e *Editing) Versions(ctx context.Context, s *workspace.Snapshot) ([]string, error) {
	q := e.opened.renewed()
	ref, err := q.published(s)
	if err == nil {
		return q.fetcher(source.ChartRef{Name: ref.Name, Repo: ref.Repo}).Versions(ctx, ref)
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
	case strings.TrimPrefix(name, "v") == strings.TrimPrefix(s.Chart.Version(), "v"):
		return s.Chart, nil
	case remote.Is(remote.Ref{Name: name}):
		chart = source.ChartRef{Name: name}
	case !strings.Contains(name, "/") && !strings.HasSuffix(name, ".tgz"):
		ref, err := q.published(s)
		chart = source.ChartRef{Name: ref.Name, Repo: ref.Repo, Version: name}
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
