// Package envfiles accounts for the charts that no tool deploys. Each is a
// release, or one for each environment whose values file stands in or beside it.
package envfiles

import (
	"path/filepath"
	"slices"
	"strings"

	"helm-tweak/model/source/argocd"
	"helm-tweak/model/source/internal/release"
)

// Driver finds the charts that nothing deploys.
var Driver = release.Driver{Tool: release.Helm, FindLast: addCharts, PassesFiles: true}

// addCharts adds the charts that nothing deploys. Those that render
// Applications go first, since they may deploy the others.
func addCharts(d *release.Discovery) {
	var parents, others []string
	depended := map[string]bool{}
	all := slices.Concat(d.View.Tree.Listing().Files, d.View.Tree.HiddenFiles()) // as in .helm
	for _, file := range all {
		if filepath.Base(file) != "Chart.yaml" {
			continue
		}
		dir := filepath.Dir(file)
		for _, dependency := range d.View.ChartFolders(dir)[1:] {
			depended[d.View.Tree.RealPath(dependency)] = true
		}
		switch {
		case isSubchart(d, dir) || d.View.Repo.Excludes(file):
		case argocd.RendersApplications(d.View.Repo, dir):
			parents = append(parents, dir)
		default:
			others = append(others, dir)
		}
	}
	files, first := newValuesFiles(d, all), len(d.Found.Releases)
	for _, dir := range undeployed(d, parents) {
		addChart(d, dir, files.environmentsOf(dir), depended)
	}
	argocd.AddChildren(d, first)
	dropDeployedRoots(d, first)
	names := map[string]string{} // by folder, which many releases share
	deployed := release.GroupBy(d.Found.Releases, func(r *release.Release) string {
		if _, known := names[r.Chart.Path]; !known {
			names[r.Chart.Path] = nameOf(d, r.Chart.Path)
		}
		return names[r.Chart.Path]
	})
	for _, dir := range undeployed(d, others) {
		environments, name := files.environmentsOf(dir), nameOf(d, dir)
		skip := release.Skip{File: filepath.Join(dir, "Chart.yaml"), Line: 1}
		switch {
		case argocd.IsSwitchedOff(d.View.Repo, dir, parents): // it would lack the values that the Application adds
			skip.Reason = "no environment switches on the Application of this chart"
			if len(environments) > 0 {
				skip.File = environments[0].File
			}
		case name != "" && deployed[name] != nil && len(environments) == 0 && !depended[d.View.Tree.RealPath(dir)]:
			skip.Reason = "nothing deploys this copy of the chart " + name + ", though another is deployed"
		default:
			addChart(d, dir, environments, depended)
			continue
		}
		d.Found.Skips = append(d.Found.Skips, skip.Reading(chartInputs(dir, environments)))
	}
	files.skipStrays(d)
}

// nameOf returns "" unless a folder holds a chart with a name.
func nameOf(d *release.Discovery, dir string) string {
	if dir != "" {
		for _, metadata := range d.View.ObjectsIn(filepath.Join(dir, "Chart.yaml")) {
			return metadata.At("name").Text()
		}
	}
	return ""
}

// undeployed returns those of some charts that no release has so far.
func undeployed(d *release.Discovery, charts []string) []string {
	deployed := map[string]bool{}
	for dir := range release.GroupBy(d.Found.Releases, func(r *release.Release) string { return r.Chart.Path }) {
		deployed[d.View.Tree.RealPath(dir)] = deployed[d.View.Tree.RealPath(dir)] || dir != ""
	}
	return slices.DeleteFunc(slices.Clone(charts), func(dir string) bool { return deployed[d.View.Tree.RealPath(dir)] })
}

func addChart(d *release.Discovery, dir string, environments []release.Environment, depended map[string]bool) {
	file := filepath.Join(dir, "Chart.yaml")
	if depended[d.View.Tree.RealPath(dir)] { // only files of its own show that it is installed by itself too
		environments = slices.DeleteFunc(environments, func(e release.Environment) bool { return filepath.Dir(e.File) != dir })
		if len(environments) == 0 {
			return
		}
	}
	skip := release.Skip{File: file, Line: 1}
	switch name := nameOf(d, dir); {
	case name == "" || strings.ContainsAny(name, "{<"):
		skip.Reason = "nothing here deploys this chart, and its name cannot be read"
	case d.View.ObjectsIn(file)[0].At("type").Text() == "library":
		skip.Reason = "it is a library chart, and no chart here takes it from this folder"
	default:
		for _, r := range d.View.EnvironmentReleases("", release.ChartRef{Path: dir}, nil, environments) {
			r.Undeployed, d.Found.Releases = true, append(d.Found.Releases, r)
		}
		return
	}
	d.Found.Skips = append(d.Found.Skips, skip.Reading(chartInputs(dir, environments)))
}

func chartInputs(dir string, environments []release.Environment) func(*release.FileSet) {
	return func(set *release.FileSet) {
		set.AddChart(dir)
		for _, e := range environments {
			set.Add(e.File)
		}
	}
}

// dropDeployedRoots takes out those of the charts from first on that another
// has turned out to deploy, with all that they render.
func dropDeployedRoots(d *release.Discovery, first int) {
	rootOf := func(r *release.Release) *release.Release {
		for r.Decl.Parent != nil {
			r = r.Decl.Parent
		}
		return r
	}
	added, dropped := d.Found.Releases[first:], map[*release.Release]bool{}
	for _, root := range added {
		dropped[root] = root.Undeployed && slices.ContainsFunc(added, func(r *release.Release) bool {
			return r.Chart.Path == root.Chart.Path && rootOf(r).Chart.Path != root.Chart.Path && !dropped[rootOf(r)]
		})
	}
	d.Found.Releases = slices.DeleteFunc(d.Found.Releases, func(r *release.Release) bool { return dropped[rootOf(r)] })
}

func isSubchart(d *release.Discovery, dir string) bool {
	return filepath.Base(filepath.Dir(dir)) == "charts" && d.View.Tree.Exists(filepath.Join(dir, "..", "..", "Chart.yaml"))
}
