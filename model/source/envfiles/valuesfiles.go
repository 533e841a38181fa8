package envfiles

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"helm-tweak/model/source/internal/release"
)

// valuesFolders hold ENV.yaml files, among other YAML.
var valuesFolders = []string{"config", "values", "environments", "envs", "env"}

// valuesFiles finds the values files in and beside charts.
type valuesFiles struct {
	view     release.View
	inFolder map[string][]string // the YAML files
	charts   map[string]int      // how many each folder holds
	// used has the files that some tool gives to a release.
	used func() map[string]bool
}

func newValuesFiles(d *release.Discovery, all []string) *valuesFiles {
	f := &valuesFiles{view: d.View, inFolder: map[string][]string{}, charts: map[string]int{}}
	for _, file := range all {
		dir := filepath.Dir(file)
		if ext := filepath.Ext(file); ext == ".yaml" || ext == ".yml" {
			f.inFolder[dir] = append(f.inFolder[dir], file)
		}
		if filepath.Base(file) == "Chart.yaml" {
			f.charts[filepath.Join(dir, "..")]++
		}
	}
	f.used = usedBy(d.Found.Releases)
	return f
}

// usedBy returns a way to get the values files of some releases, which takes time.
func usedBy(releases []*release.Release) func() map[string]bool {
	releases = slices.Clone(releases)
	return sync.OnceValue(func() map[string]bool {
		used := map[string]bool{}
		for _, r := range releases {
			for _, file := range r.ValuesFiles() {
				used[file] = true
			}
		}
		return used
	})
}

// environmentsOf returns the files of a chart's environments: those in its folder and in the one above.
func (f *valuesFiles) environmentsOf(chart string) (found []release.Environment) {
	folders, above := []string{chart}, filepath.Join(chart, "..")
	if !f.view.Tree.Exists(filepath.Join(above, "Chart.yaml")) {
		folders = append(folders, above)
	}
	for _, dir := range folders {
		for _, file := range f.inFolder[dir] {
			if e, ok := release.EnvironmentOf(file); ok && (dir == chart || (f.charts[dir] == 1 || f.fits(file, chart)) && !f.used()[file]) {
				found = append(found, e)
			}
		}
		for _, name := range valuesFolders {
			for _, file := range f.inFolder[filepath.Join(dir, name)] {
				e, ok := release.EnvironmentOf(file)
				if !ok {
					e = release.Environment{Name: strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)), File: file}
				}
				if !f.view.Tree.Exists(filepath.Join(dir, name, "Chart.yaml")) && f.fits(file, chart) && !f.used()[file] {
					found = append(found, e)
				}
			}
		}
	}
	return slices.DeleteFunc(found, func(e release.Environment) bool { return f.view.Repo.Excludes(e.File) })
}

// fits reports whether a file is no manifest, and most of its top-level keys are a chart's.
func (f *valuesFiles) fits(file, chart string) bool {
	known, all := f.countKeys(file, chart)
	return 2*known > all
}

// countKeys returns how many of a file's top-level keys are a chart's, and how many it has. A manifest has none.
func (f *valuesFiles) countKeys(file, chart string) (known, all int) {
	values := f.view.ValuesIn(file)
	if values["apiVersion"] != nil && values["kind"] != nil {
		return 0, 0
	}
	defaults, dependencies := f.view.ValuesIn(filepath.Join(chart, "values.yaml")), f.view.DependencyKeys(chart)
	for key := range values {
		if _, declared := defaults[key]; declared || slices.Contains(dependencies, key) || key == "global" && len(dependencies) > 0 {
			known++
		}
	}
	return known, len(values)
}
