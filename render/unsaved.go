package render

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"

	"helm-tweak/model"
)

// WithUnsaved returns the chart as it will load once some files are saved. text
// is asked for each of its files by its path on disk, dependencies included, and
// reports false for one without edits. The error is a *ChartError.
func (c *Chart) WithUnsaved(text func(path string) ([]byte, bool)) (*Chart, error) {
	raw, changed := slices.Clone(c.helm.Raw), false
	for i, f := range raw {
		if data, edited := text(pathOnDisk(c.path, c.helm, f.Name)); edited && !bytes.Equal(data, f.Data) {
			raw[i], changed = &chart.File{Name: f.Name, Data: data}, true
		}
	}
	if !changed {
		return c, nil
	}
	return LoadOptions{Helm: c.version}.loadRaw(c.path, raw)
}

// pathOnDisk returns where a file of the chart in dir was read from.
func pathOnDisk(dir string, c *chart.Chart, name string) string {
	rest, inCharts := strings.CutPrefix(name, "charts/")
	folder, inner, inFolder := strings.Cut(rest, "/")
	if !inCharts || !inFolder {
		return filepath.Join(dir, name)
	}
	from := filepath.Join(dir, "charts", folder)
	if _, err := os.Stat(from); err != nil {
		for _, wanted := range c.Metadata.Dependencies {
			if path, isLocal := strings.CutPrefix(wanted.Repository, "file://"); isLocal && wanted.Name == folder {
				if from = path; !filepath.IsAbs(path) {
					from = filepath.Join(dir, path)
				}
			}
		}
	}
	for _, sub := range c.Dependencies() {
		if sub.Name() == folder {
			return pathOnDisk(from, sub, inner)
		}
	}
	return filepath.Join(from, inner)
}

// ReadsInto reports whether a template names a key below p, and so may fail without a map there.
func (c *Chart) ReadsInto(p model.Path) bool {
	node := c.Reach(nil).Root()
	for _, step := range p {
		node = node.Below(step)
	}
	return len(node.Names()) > 0
}
