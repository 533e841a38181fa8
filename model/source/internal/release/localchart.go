package release

import (
	"bytes"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"helm-tweak/model/source/internal/manifest"
	"helm-tweak/model/source/tree"
)

// A localChart knows which files go into a chart of the repository.
type localChart struct {
	mounts    []mount
	templates []string // and values files, whose texts may be run as templates
	// reads holds how the names of the chart's other files begin, if a template could read them.
	reads func() []string
}

// filesUse matches a use of .Files and, if a text names the file or pattern, how that begins.
var filesUse = regexp.MustCompile(`\.Files\b(?:\.\w+ +(?:\(printf +)?"([^"*?\[{%\\]*))?|"Files"`)

// A mount is a file or folder, by its path without links, and where Helm sees it in the chart.
type mount struct{ resolved, inChart string }

// InChart reports whether a file is a part of the release's local chart, or of
// its local dependencies, that can affect what Helm renders. It need not exist.
func (r *Release) InChart(file string) bool {
	return r.Chart.Path != "" && r.Decl.View.Repo.localChart(r.Chart.Path).has(r.Decl.View.Tree.RealPath(file))
}

// HasChart reports whether the release's own chart is the one in a folder.
func (r *Release) HasChart(dir string) bool {
	return r.Chart.Path != "" && r.Decl.View.Tree.RealPath(r.Chart.Path) == r.Decl.View.Tree.RealPath(dir)
}

type localChartKey string

func (r *Repository) localChart(dir string) *localChart {
	return tree.Cached(r.Cache, localChartKey(dir), func() *localChart {
		c := &localChart{}
		c.mount(r.View(r.Tree.Read, ""), dir, ".", nil)
		c.reads = sync.OnceValue(func() []string { return filesReadBy(r.Tree, c.templates) })
		return c
	})
}

func filesReadBy(t *tree.Tree, templates []string) (starts []string) {
	for _, name := range templates {
		if data, _ := t.Read(name); bytes.Contains(data, []byte(".Files")) || bytes.Contains(data, []byte(`"Files"`)) { // the pattern is slow
			for _, use := range filesUse.FindAllSubmatch(data, -1) {
				starts = append(starts, string(use[1]))
			}
		}
	}
	return starts
}

// dependencies returns those that the chart in a folder declares.
func (v View) dependencies(dir string) (items []manifest.Node) {
	for _, name := range []string{"Chart.yaml", "requirements.yaml"} {
		for _, metadata := range v.ObjectsIn(filepath.Join(dir, name)) {
			items = append(items, metadata.At("dependencies").Items()...)
		}
	}
	return items
}

// mount adds a file or folder, and what its links and file:// dependencies lead to.
// through holds the folders on the way here.
func (c *localChart) mount(v View, name, at string, through []string) {
	top := v.Tree.RealPath(name)
	if slices.Contains(through, top) || len(through) > MaxNesting {
		return
	}
	c.mounts, through = append(c.mounts, mount{top, at}), append(slices.Clip(through), top)
	if at != "." && v.Tree.IsOutside(top) && !v.Tree.IsOutside(through[0]) {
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
			for _, dependency := range v.dependencies(v.Tree.Name(filepath.Dir(file))) {
				if dir, isLocal := strings.CutPrefix(dependency.At("repository").Text(), "file://"); isLocal {
					c.mount(v, v.Tree.Beside(file, dir), path.Join(path.Dir(inChart), "charts", "dependency"), through)
				}
			}
		case entry.Type().IsRegular() && (own == "values.yaml" || strings.HasPrefix(own, "templates/")):
			c.templates = append(c.templates, v.Tree.Name(file))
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
func (c *localChart) has(resolved string) bool {
	return slices.ContainsFunc(c.mounts, func(m mount) bool {
		rest, inside := strings.CutPrefix(resolved, m.resolved)
		if !inside || rest != "" && rest[0] != filepath.Separator {
			return false
		}
		name := inOwnChart(path.Join(m.inChart, filepath.ToSlash(rest)))
		first, _, _ := strings.Cut(name, "/")
		return slices.Contains(chartParts, first) || slices.ContainsFunc(c.reads(), func(start string) bool { return strings.HasPrefix(name, start) })
	})
}
