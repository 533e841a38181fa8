package render

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"

	"helm-tweak/model/helm"
)

// withLocalDependencies returns the chart in dir with the file:// dependencies
// that its charts folder lacks, as helm dependency build would leave it.
func (o LoadOptions) withLocalDependencies(dir string, c *chart.Chart, depth int) (*chart.Chart, error) {
	const deepest = 10
	var files []*chart.File
	var added []string
	for _, wanted := range c.Metadata.Dependencies {
		from, isLocal := strings.CutPrefix(wanted.Repository, "file://")
		if !isLocal || slices.Contains(added, wanted.Name) || slices.ContainsFunc(c.Dependencies(), func(d *chart.Chart) bool { return d.Name() == wanted.Name }) {
			continue
		}
		if depth == deepest {
			return nil, fmt.Errorf("the file:// dependencies of %s form a loop", dir)
		}
		if !filepath.IsAbs(from) {
			from = filepath.Join(dir, from)
		}
		folder := o.Dependency(from)
		if err := checkLinks(o.Within, from, folder); err != nil {
			return nil, err
		}
		sub, err := helm.For(o.Helm).Load(folder)
		if err != nil {
			continue // it is reported as missing
		}
		sub, err = o.withLocalDependencies(from, sub, depth+1)
		if err != nil {
			return nil, err
		}
		for _, f := range sub.Raw {
			files = append(files, &chart.File{Name: path.Join("charts", wanted.Name, f.Name), Data: f.Data})
		}
		added = append(added, wanted.Name)
	}
	if len(files) == 0 {
		return c, nil
	}
	for _, f := range c.Raw {
		files = append(files, &chart.File{Name: f.Name, Data: f.Data})
	}
	return helm.For(o.Helm).LoadFiles(files)
}
