package source

import (
	"bytes"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// A localChart knows which files go into a chart of the repository.
type localChart struct {
	mounts []mount
	// readsFiles says that a template could read the chart's other files.
	readsFiles bool
}

// A mount is a file or folder, by its path without links, and where Helm sees it in the chart.
type mount struct{ real, inChart string }

// InChart reports whether a file is a part of the release's local chart, or of
// its local dependencies, that can affect what Helm renders. It need not exist.
func (r *Release) InChart(file string) bool {
	return r.Chart.Path != "" && r.view.localChart(r.Chart.Path).has(r.view.real(file))
}

func (r *Repository) localChart(dir string) *localChart {
	find, _ := r.charts.LoadOrStore(dir, sync.OnceValue(func() *localChart {
		c := &localChart{}
		c.mount(view{Repository: r, read: r.read}, dir, ".", nil)
		return c
	}))
	return find.(func() *localChart)()
}

// dependencies returns those that the chart in a folder declares.
func (v view) dependencies(dir string) (items []node) {
	for _, name := range []string{"Chart.yaml", "requirements.yaml"} {
		for _, metadata := range v.objectsIn(filepath.Join(dir, name)) {
			items = append(items, metadata.at("dependencies").items()...)
		}
	}
	return items
}

// mount adds a file or folder, and what its links and file:// dependencies lead to.
// through holds the folders on the way here.
func (c *localChart) mount(v view, name, at string, through []string) {
	top := v.real(name)
	if slices.Contains(through, top) || len(through) > maxNesting {
		return
	}
	c.mounts, through = append(c.mounts, mount{top, at}), append(slices.Clip(through), top)
	if at != "." && v.Leaves(top) && !v.Leaves(through[0]) {
		return
	}
	_ = filepath.WalkDir(top, func(file string, entry fs.DirEntry, err error) error {
		rel, _ := filepath.Rel(top, file)
		inChart := path.Join(at, filepath.ToSlash(rel))
		switch own := inOwnChart(inChart); {
		case err != nil: // whoever loads the chart reports it
		case entry.IsDir() && entry.Name() == ".git":
			return filepath.SkipDir
		case entry.Type()&os.ModeSymlink != 0:
			c.mount(v, file, inChart, through)
		case own == "Chart.yaml":
			for _, dependency := range v.dependencies(v.tidy(filepath.Dir(file))) {
				if dir, isLocal := strings.CutPrefix(dependency.at("repository").text(), "file://"); isLocal {
					c.mount(v, v.beside(file, dir), path.Join(path.Dir(inChart), "charts", "dependency"), through)
				}
			}
		case !c.readsFiles && entry.Type().IsRegular() && (own == "values.yaml" || strings.HasPrefix(own, "templates/")):
			data, _ := v.read(v.tidy(file))
			c.readsFiles = bytes.Contains(data, []byte(".Files")) || bytes.Contains(data, []byte(`"Files"`))
		}
		return nil
	})
}

// inOwnChart returns a file's path in the innermost subchart that holds it.
func inOwnChart(name string) string {
	for {
		steps := strings.SplitN(name, "/", 3)
		if len(steps) < 3 || steps[0] != "charts" {
			return name
		}
		name = steps[2]
	}
}

// chartParts are the files and folders of a chart that Helm itself reads. "." is an archive.
var chartParts = []string{".", "Chart.yaml", "Chart.lock", "requirements.yaml", "requirements.lock", "values.yaml", "values.schema.json", ".helmignore", "templates", "crds", "charts"}

// has is InChart for a path without links.
func (c *localChart) has(real string) bool {
	return slices.ContainsFunc(c.mounts, func(m mount) bool {
		rest, inside := strings.CutPrefix(real, m.real)
		if !inside || rest != "" && rest[0] != filepath.Separator {
			return false
		}
		first, _, _ := strings.Cut(inOwnChart(path.Join(m.inChart, filepath.ToSlash(rest))), "/")
		return c.readsFiles || slices.Contains(chartParts, first)
	})
}
