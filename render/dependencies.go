package render

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"

	"helm-tweak/model/helm"
)

const localScheme = "file://"

// A Dependency is a chart that another asks for.
type Dependency struct {
	Name, Repository string
	// Version is the one in Chart.lock, or else the version or range in Chart.yaml.
	Version string
}

// wantedBy returns a chart's dependencies, in the order of its Chart.yaml. An
// entry of the lock counts only while it agrees with that file.
func wantedBy(c *chart.Chart) []Dependency {
	wanted := make([]Dependency, len(c.Metadata.Dependencies))
	for i, d := range c.Metadata.Dependencies {
		wanted[i] = Dependency{d.Name, d.Repository, d.Version}
		if locked := lockOf(c, i); locked != nil {
			wanted[i] = Dependency{d.Name, locked.Repository, locked.Version}
		}
	}
	return wanted
}

func lockOf(c *chart.Chart, i int) *chart.Dependency {
	if c.Lock == nil {
		return nil
	}
	d, entries := c.Metadata.Dependencies[i], c.Lock.Dependencies
	// Helm writes them in the same order, which tells apart two aliases of one chart.
	for _, locked := range slices.Concat(entries[min(i, len(entries)):], entries) {
		if locked != nil && locked.Name == d.Name && (locked.Version == d.Version || inRange(d.Version, locked.Version)) &&
			(strings.TrimSuffix(locked.Repository, "/") == strings.TrimSuffix(d.Repository, "/") || isNickname(d.Repository)) {
			return locked
		}
	}
	return nil
}

func isNickname(repository string) bool {
	return strings.HasPrefix(repository, "@") || strings.HasPrefix(repository, "alias:")
}

func inRange(versions, version string) bool {
	return versions == "" || chartutil.IsCompatibleRange(versions, version)
}

func (d Dependency) isNamed(c *chart.Chart) bool { return c.Name() == d.Name }

func (d Dependency) isMetBy(c *chart.Chart) bool {
	return d.isNamed(c) && inRange(d.Version, c.Metadata.Version)
}

// withDependencies returns the chart in dir with the dependencies that its charts
// folder lacks, as helm dependency build would leave it. Nothing is written there.
func (o LoadOptions) withDependencies(dir string, c *chart.Chart, depth int) (*chart.Chart, error) {
	wanted := wantedBy(c)
	c, err := o.withoutLeftovers(dir, c, wanted)
	if err != nil {
		return nil, err
	}
	var added []*chart.File
	var done []Dependency
	for _, d := range wanted {
		if slices.ContainsFunc(c.Dependencies(), d.isNamed) || slices.Contains(done, d) {
			continue
		}
		var files []*chart.File
		if from, isLocal := strings.CutPrefix(d.Repository, localScheme); isLocal {
			files, err = o.readLocal(dir, from, d.Name, depth)
		} else if o.Fetch != nil && d.Repository != "" {
			files, err = o.readFetched(dir, c, d)
		}
		if err != nil {
			return nil, err
		}
		for _, f := range files {
			if !slices.ContainsFunc(added, func(other *chart.File) bool { return other.Name == f.Name }) {
				added = append(added, f)
			}
		}
		done = append(done, d)
	}
	if len(added) == 0 {
		return c, nil
	}
	return helm.For(o.Helm).LoadFiles(append(added, c.Raw...))
}

// withoutLeftovers drops the archives that an earlier helm dependency build left behind.
func (o LoadOptions) withoutLeftovers(dir string, c *chart.Chart, wanted []Dependency) (*chart.Chart, error) {
	unwanted := func(sub *chart.Chart) bool {
		return !slices.ContainsFunc(wanted, func(d Dependency) bool { return d.isMetBy(sub) })
	}
	// The archive of a folder says nothing of what that holds now.
	isBuilt := func(sub *chart.Chart) bool {
		return slices.ContainsFunc(wanted, func(d Dependency) bool { return d.isNamed(sub) && strings.HasPrefix(d.Repository, localScheme) })
	}
	suspect := func(sub *chart.Chart) bool { return unwanted(sub) || isBuilt(sub) }
	if o.IsLeftover == nil || !slices.ContainsFunc(c.Dependencies(), suspect) {
		return c, nil
	}
	kept := slices.DeleteFunc(slices.Clone(c.Raw), func(f *chart.File) bool {
		if path.Dir(f.Name) != "charts" || path.Ext(f.Name) != ".tgz" {
			return false
		}
		sub, err := loader.LoadArchive(bytes.NewReader(f.Data))
		return err == nil && suspect(sub) && o.IsLeftover(filepath.Join(dir, f.Name))
	})
	if len(kept) == len(c.Raw) {
		return c, nil
	}
	return helm.For(o.Helm).LoadFiles(kept)
}

// readLocal returns no files for a folder that holds no chart, which is then reported as missing.
func (o LoadOptions) readLocal(dir, from, name string, depth int) (files []*chart.File, err error) {
	const deepest = 10
	if depth == deepest {
		return nil, fmt.Errorf("the file:// dependencies of %s form a loop", dir)
	}
	if !filepath.IsAbs(from) {
		from = filepath.Join(dir, from)
	}
	folder := from
	if o.Folder != nil {
		if folder, err = o.Folder(from); errors.Is(err, fs.ErrNotExist) {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
	}
	if err := checkLinks(o.Within, from, folder); err != nil {
		return nil, err
	}
	if _, err := os.Stat(filepath.Join(folder, metadataName)); err != nil {
		return nil, nil
	}
	sub, err := helm.For(o.Helm).Load(folder)
	if err != nil && sub != nil {
		return nil, loadError(from, sub, err)
	} else if err != nil {
		return nil, err
	}
	if sub, err = o.withDependencies(from, sub, depth+1); err != nil {
		return nil, err
	}
	for _, f := range sub.Raw {
		files = append(files, &chart.File{Name: path.Join("charts", name, f.Name), Data: f.Data})
	}
	return files, nil
}

func (o LoadOptions) readFetched(dir string, c *chart.Chart, d Dependency) ([]*chart.File, error) {
	var data []byte
	var sub *chart.Chart
	archive, err := o.Fetch(d)
	if err == nil {
		data, err = os.ReadFile(archive)
	}
	if err == nil {
		sub, err = loader.LoadArchive(bytes.NewReader(data))
	}
	if err != nil {
		e := dependencyError(dir, c, "missing dependency %s: %v", d.Name, err)
		e.Missing = []string{d.Name}
		return nil, e
	}
	return []*chart.File{{Name: fmt.Sprintf("charts/%s-%s.tgz", sub.Name(), sub.Metadata.Version), Data: data}}, nil
}

func dependencyError(dir string, c *chart.Chart, format string, args ...any) *ChartError {
	_, line := metadataField(c, "dependencies")
	return &ChartError{File: filepath.Join(dir, metadataName), Line: line, Message: fmt.Sprintf(format, args...)}
}

// Staleness says where a chart's charts folder or lock lags behind its Chart.yaml.
// Helm renders such a chart without a word. The caller must not change the list.
func (c *Chart) Staleness() []*ChartError { return c.staleness() }

func findStaleness(dir string, c *chart.Chart) (faults []*ChartError) {
	if filepath.Ext(dir) == ".tgz" { // a packaged chart is not the user's to mend
		return nil
	}
	for i, d := range wantedBy(c) {
		if d.Repository == "" || strings.HasPrefix(d.Repository, localScheme) {
			continue
		}
		at := slices.IndexFunc(c.Dependencies(), d.isNamed)
		switch {
		case at >= 0 && !slices.ContainsFunc(c.Dependencies(), d.isMetBy):
			faults = append(faults, dependencyError(dir, c, "charts/ holds %s %s, and Helm renders that although the chart asks for %s; run helm dependency update",
				d.Name, c.Dependencies()[at].Metadata.Version, d.Version))
		case c.Lock != nil && lockOf(c, i) == nil:
			faults = append(faults, dependencyError(dir, c, "the lock file does not have %s %s, so helm dependency build fails; run helm dependency update", d.Name, d.Version))
		}
	}
	return faults
}

// Dependencies returns those in Chart.yaml, with the version that was loaded if
// that is one which the chart asks for.
func (c *Chart) Dependencies() []Dependency {
	wanted, loaded := wantedBy(c.helm), c.helm.Dependencies()
	for i, d := range wanted {
		if at := slices.IndexFunc(loaded, d.isMetBy); at >= 0 {
			wanted[i].Version = loaded[at].Metadata.Version
		}
	}
	return wanted
}
