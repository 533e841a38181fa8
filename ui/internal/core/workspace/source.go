// Package workspace derives releases from the open files. It hands out
// immutable, numbered snapshots, and knows nothing of terminals.
package workspace

import (
	"bytes"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"helm-tweak/model"
	"helm-tweak/model/source"
	"helm-tweak/render"
	"helm-tweak/render/check"
	"helm-tweak/render/cluster"
	"helm-tweak/ui/internal/core/files"
)

// A Source is one way to declare a release: Helm's own flags, or a manifest.
type Source interface {
	// LoadChart returns the chart that the files name. With afresh, one on disk
	// is read again.
	LoadChart(f *files.State, afresh bool) (*render.Chart, error)
	// Release derives the release from the files and that chart, and from
	// nothing else.
	Release(f *files.State, chart *LoadedChart) (Release, error)
}

// A Release is a chart, a name and ordered layers of values.
type Release struct {
	Chart   *render.Chart // with the defaults that this release gives it
	Options render.Options
	Layers  model.Layers
	// Target is the index of the layer that new keys go to.
	Target int
	// Helm is the version that has loaded Chart and read Layers, and why.
	Helm model.HelmChoice

	// Checks, if set, is the configuration that applies to the release's file.
	Checks *check.Config

	// Home is the file or chart that the user opened, and ID tells the release
	// from the others there.
	Home, ID string
	// Tokens match the text that stands for what is known only at deploy time.
	Tokens []*regexp.Regexp
	// Cluster, if set, is where the release is installed, or would be.
	Cluster *cluster.Release
	// Borrowed are the keys that cannot be read here, and have their values from there.
	Borrowed []model.Path
	// Review completes the findings of a result with what the source knows.
	Review func(check.Config, []check.Finding, *render.Result) []check.Finding
	// intercept is model.Manifest's Intercept, or nil if the layers are whole files.
	intercept func(model.Edit) (*model.Document, bool, error)

	// defaults is the chart's own values.yaml, if the release has it open.
	defaults *model.Document
	// Declared and values are nil unless a manifest or an environment declares the release.
	Declared *source.Release
	values   *source.Values
	// isWrapper says that the chart is there to configure its dependencies.
	isWrapper bool
}

// A LoadedChart is a chart as it was loaded, with what sources work out from it.
type LoadedChart struct {
	*render.Chart
	files func() source.ChartFiles

	mu       sync.Mutex
	defaults []byte        // that were asked for last
	variant  *render.Chart // the chart with those
	builds   sync.Map      // a chart and build metadata, to the chart with that
}

// newLoadedChart wraps a chart whose files are read from path.
func newLoadedChart(c *render.Chart, path string) *LoadedChart {
	return &LoadedChart{Chart: c, files: sync.OnceValue(func() source.ChartFiles {
		if info, err := os.Stat(path); err == nil && info.IsDir() || err != nil && path != "" { // another revision's may be gone
			return source.ChartFiles{Defaults: c.Defaults(), Dir: path}
		}
		archived := map[string][]byte{}
		for _, f := range c.Files() {
			archived[strings.TrimPrefix(f.Name, c.Name()+"/")] = f.Data
		}
		return source.ChartFiles{Defaults: c.Defaults(), Files: archived}
	})}
}

// withDefaults returns the chart with data for its values.yaml. It is the same
// chart for as long as the data is, so that a renderer need not switch.
func (c *LoadedChart) withDefaults(data []byte) (*render.Chart, error) {
	if own := c.ValuesFiles(); len(own) > 0 && len(own[0].Prefix) == 0 && bytes.Equal(own[0].Data, data) {
		return c.Chart, nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.variant == nil || !bytes.Equal(c.defaults, data) {
		variant, err := c.WithDefaults(data)
		if err != nil {
			return nil, err
		}
		c.defaults, c.variant = data, variant
	}
	return c.variant, nil
}

// withBuild is withDefaults for the build metadata in the version of a variant.
func (c *LoadedChart) withBuild(variant *render.Chart, build string) *render.Chart {
	type key struct {
		*render.Chart
		build string
	}
	known, ok := c.builds.Load(key{variant, build})
	if !ok {
		known, _ = c.builds.LoadOrStore(key{variant, build}, variant.WithBuild(build))
	}
	return known.(*render.Chart)
}

// NoChart returns the chart that stands in where a command can do without one.
func NoChart() (*render.Chart, error) {
	return render.LoadFiles("", []render.File{{Name: "Chart.yaml", Data: []byte("apiVersion: v2\nname: none\nversion: 0.0.0\n")}})
}

// SameChart reports whether two charts have the same files.
func SameChart(a, b *render.Chart) bool {
	return slices.EqualFunc(a.Files(), b.Files(), func(a, b render.File) bool {
		return a.Name == b.Name && bytes.Equal(a.Data, b.Data)
	})
}
