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

	"helm-tweak/model"
	"helm-tweak/model/source/tree"
)

// An Environment is a name for a values file.
type Environment struct{ Name, File string }

var environmentValues = regexp.MustCompile(`^(?:values[-._](.+)|([^.].*)[-._]values)\.ya?ml$`)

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

// EnvironmentReleases returns the releases of Repository.Environments. Without any
// environment, the chart is one release on its own values.yaml.
func (v View) EnvironmentReleases(name string, chart ChartRef, shared []string, environments []Environment) (releases []*Release) {
	if chart.Path != "" {
		for _, metadata := range v.ObjectsIn(filepath.Join(chart.Path, "Chart.yaml")) {
			name = cmp.Or(name, metadata.At("name").Text())
		}
	}
	name = cmp.Or(name, strings.ReplaceAll(strings.TrimSuffix(chart.Label(), ".tgz"), ":", "-"))
	bare := len(environments) == 0
	if bare {
		environments = []Environment{{File: filepath.Join(chart.Path, "Chart.yaml")}}
	}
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
		if bare {
			r.Decl.Layers = func(b *Builder) { b.addDefaults(cmp.Or(b.Chart.Dir, chart.Path)) }
		}
		releases = append(releases, r)
	}
	return releases
}

// addDefaults adds a chart's own values.yaml, for edits to go to. That of a wrapper is added to every release that has the chart's folder.
func (b *Builder) addDefaults(chart string) {
	file := b.View.Tree.Name(filepath.Join(chart, "values.yaml"))
	if b.Chart.Dir != "" && b.View.Repo.IsWrapper(b.View.Tree.Name(chart)) {
		return
	}
	if !b.AddFile(file, "") {
		b.AddAbsent(file)
	}
	for i := range b.Values.Layers {
		b.Values.Layers[i].Kind = model.ChartDefaults
	}
}

// Helm is the Tool of a chart with a values file for each environment.
const Helm Tool = "chart"

// EnvironmentOf returns the environment that a file is for, if it is called values-ENV.yaml or ENV-values.yaml, with any of "-._".
func EnvironmentOf(file string) (Environment, bool) {
	m := environmentValues.FindStringSubmatch(filepath.Base(file))
	if m == nil || m[1] == "schema" {
		return Environment{}, false
	}
	return Environment{m[1] + m[2], file}, true
}
