package release

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"helm-tweak/model/source/tree"
)

// An Environment is a name for a values file.
type Environment struct{ Name, File string }

var environmentValues = regexp.MustCompile(`^values-(.+)\.ya?ml$`)

// EnvironmentsIn lists the values-ENV.yaml files in a chart's folder.
func (r *Repository) EnvironmentsIn(dir string) (found []Environment) {
	names, _ := os.ReadDir(dir) // an archive has none
	for _, name := range names {
		if e, ok := EnvironmentOf(r.Tree.Name(filepath.Join(dir, name.Name()))); ok {
			found = append(found, e)
		}
	}
	return found
}

// Environments returns the catalog of a chart that has a file for each
// environment, on top of shared ones. An empty name stands for the chart's.
func (r *Repository) Environments(name string, chart ChartRef, shared []string, environments []Environment) *Catalog {
	v := r.View(r.Tree.Read, "")
	return newCatalog(r, Result{Releases: v.EnvironmentReleases(name, chart, shared, environments)}, nil)
}

// EnvironmentReleases returns the releases of Repository.Environments.
func (v View) EnvironmentReleases(name string, chart ChartRef, shared []string, environments []Environment) (releases []*Release) {
	if chart.Path != "" {
		for _, metadata := range v.ObjectsIn(filepath.Join(chart.Path, "Chart.yaml")) {
			name = cmp.Or(name, metadata.At("name").Text())
		}
	}
	name = cmp.Or(name, strings.ReplaceAll(strings.TrimSuffix(chart.Label(), ".tgz"), ":", "-"))
	for _, e := range environments {
		v.File = v.Tree.Name(e.File)
		r := &Release{File: v.File, Line: 1, Kind: "values", ID: name, Name: name, Chart: chart, Tool: Helm, Environment: e.Name, Decl: Declaration{View: v, Variant: e.Name}}
		r.Decl.Reevaluate = func(tree.ReadFunc) ([]*Release, error) { return []*Release{r}, nil }
		r.Decl.Layers = func(b *Builder) {
			for _, file := range append(slices.Clone(shared), e.File) {
				if !b.AddFile(b.View.Tree.Name(file), "") {
					b.Err = cmp.Or(b.Err, fmt.Errorf("%s: %w", file, fs.ErrNotExist))
				}
			}
			b.TargetLast()
			if b.Chart.Dir != "" && !b.Dry && len(shared) == 0 {
				file := b.View.Tree.Name(filepath.Join(b.Chart.Dir, "values.yaml"))
				data, _ := b.View.Read(file) // a chart need not have one
				b.Values.Base, _ = b.View.Repo.Parser.Parse(file, data).Values()
			}
		}
		releases = append(releases, r)
	}
	return releases
}

// Helm is the Tool of a chart with a values file for each environment.
const Helm Tool = "chart"

// EnvironmentOf returns the environment that a file is for, if it is called values-ENV.yaml.
func EnvironmentOf(file string) (Environment, bool) {
	m := environmentValues.FindStringSubmatch(filepath.Base(file))
	if m == nil {
		return Environment{}, false
	}
	return Environment{m[1], file}, true
}
