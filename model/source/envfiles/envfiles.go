// Package envfiles finds the charts that no tool deploys, and that have a
// values-ENV.yaml for each environment.
package envfiles

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"helm-tweak/model/source/argocd"
	"helm-tweak/model/source/internal/release"
)

// Driver finds the charts that have a values file for each environment.
var Driver = release.Driver{Tool: release.Helm, FindLast: addCharts, PassesFiles: true}

// addCharts adds the environments of the charts that nothing deploys. Those that
// render Applications go first, since they may deploy the others.
func addCharts(d *release.Discovery) {
	environments := map[string][]release.Environment{}
	for _, file := range d.View.Tree.Listing().Files {
		dir := filepath.Dir(file)
		if e, ok := release.EnvironmentOf(file); ok && !isSubchart(d, dir) && d.View.Tree.Exists(filepath.Join(dir, "Chart.yaml")) {
			environments[dir] = append(environments[dir], e)
		}
	}
	for _, parents := range []bool{true, false} {
		deployed, before := release.GroupBy(d.Found.Releases, func(r *release.Release) string { return r.Chart.Path }), len(d.Found.Releases)
		for _, dir := range slices.Sorted(maps.Keys(environments)) {
			switch {
			case deployed[dir] != nil, parents && !argocd.RendersApplications(d.View.Repo, dir):
			case !parents && argocd.IsSwitchedOff(d.View.Repo, dir, slices.Sorted(maps.Keys(deployed))): // it would lack the values that the Application adds
				d.Found.Skips = append(d.Found.Skips, release.Skip{File: environments[dir][0].File, Line: 1, Reason: "no environment switches on the Application of this chart"}.Reading(func(set *release.FileSet) {
					set.AddChart(dir)
					for _, e := range environments[dir] {
						set.Add(e.File)
					}
				}))
			default:
				d.Found.Releases = append(d.Found.Releases, d.View.EnvironmentReleases("", release.ChartRef{Path: dir}, nil, environments[dir])...)
			}
		}
		if parents {
			argocd.AddChildren(d, before)
		}
	}
}

func isSubchart(d *release.Discovery, dir string) bool {
	return filepath.Base(filepath.Dir(dir)) == "charts" && d.View.Tree.Exists(filepath.Join(dir, "..", "..", "Chart.yaml"))
}

// IsEnvironmentFile reports whether a file beside a Chart.yaml is a values-ENV.yaml
// or one of Argo CD's overrides, and so a part of some releases rather than of the chart.
func IsEnvironmentFile(file string) bool {
	if _, ok := release.EnvironmentOf(file); !ok && !strings.HasPrefix(filepath.Base(file), argocd.OverridePrefix) {
		return false
	}
	_, err := os.Stat(filepath.Join(filepath.Dir(file), "Chart.yaml"))
	return err == nil
}
