// Package render loads Helm charts and renders them: exactly as Helm does, or
// incrementally with a record of which value made each line.
//
// Templates run in a child process of the same binary, so a program that uses
// a Renderer must call RunWorker first thing in main.
package render

import (
	"compress/gzip"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"helm.sh/helm/v3/pkg/chart"

	"helm-tweak/model"
	"helm-tweak/model/helm"
	"helm-tweak/render/internal/merge"
	"helm-tweak/render/internal/schema"
	"helm-tweak/render/internal/usage"
)

const valuesName = "values.yaml"

// A Chart is a loaded chart with its subcharts. It is immutable and safe for
// concurrent use.
type Chart struct {
	*source
	helm   *chart.Chart // never given to Helm, which changes charts in place
	mu     sync.Mutex   // guards merger
	merger *merge.Merger

	members        func() []merge.Member
	defaultScripts func() []string
	valuesFiles    func() []ValuesFile
	defaultValues  func() model.Values
	nullDefaults   func() []model.Path
	differsByHelm  func() bool
	withOtherHelm  func() (*Chart, error)
	packedSize     func() int // in a stored release
	lastPacked     *atomic.Pointer[packedRender]
}

// source is what charts that differ only in their defaults have in common.
type source struct {
	path        string
	version     model.Helm
	placeholder Placeholder
	schemas     func() *schema.Index
	schemaParts func() map[string][]byte
	templates   func() *usage.Templates
	askedAPIs   func() []string
	staleness   func() []*ChartError
	documents   sync.Map // by the name of a values.yaml, to its parsedFile

	reachMu sync.Mutex
	reaches []*Reach // most recent first
}

func newChart(s *source, c *chart.Chart) *Chart {
	members := sync.OnceValue(func() []merge.Member { return merge.Members(c) })
	scripts := sync.OnceValue(func() (scripts []string) {
		for _, m := range members() {
			scripts = usage.Scripts(scripts, m.Chart.Values)
		}
		return scripts
	})
	loaded := &Chart{
		source: s, helm: c, merger: merge.New(s.sdk(), merge.AllEnabled(c)), members: members, defaultScripts: scripts,
		valuesFiles: sync.OnceValue(func() []ValuesFile { return valuesFiles(members()) }),
	}
	loaded.defaultValues = sync.OnceValue(func() model.Values {
		values, _ := loaded.Effective(nil)
		return loaded.WithNullDefaults(values)
	})
	loaded.nullDefaults = sync.OnceValue(loaded.findNullDefaults)
	loaded.differsByHelm = sync.OnceValue(loaded.findHelmDifference)
	loaded.lastPacked = new(atomic.Pointer[packedRender])
	loaded.packedSize = sync.OnceValue(func() int { return packedSize(c, gzip.BestSpeed) })
	loaded.withOtherHelm = sync.OnceValues(loaded.reloadWithOtherHelm)
	return loaded
}

func (s *source) sdk() helm.SDK { return helm.For(s.version) }

// Helm returns the version that loaded the chart, and that merges and renders it.
func (c *Chart) Helm() model.Helm { return model.Helm(c.version.Major()) }

// WithHelm returns the chart as a version of Helm loads the same files. Its error
// is a *ChartError.
func (c *Chart) WithHelm(v model.Helm) (*Chart, error) {
	if c.version.Is(v) {
		return c, nil
	}
	return c.withOtherHelm()
}

// Name returns the name in Chart.yaml.
func (c *Chart) Name() string { return c.helm.Name() }

// Version returns the version in Chart.yaml, or its stand-in.
func (c *Chart) Version() string { return c.helm.Metadata.Version }

// Path returns the folder or archive that the chart was loaded from.
func (c *Chart) Path() string { return c.path }

// VersionPlaceholder returns the token that stood for the chart's version, if
// LoadOptions.IsPlaceholder accepted one.
func (c *Chart) VersionPlaceholder() (Placeholder, bool) {
	return c.placeholder, c.placeholder.Token != ""
}

// A File is one file of a chart. Its data must not be changed.
type File struct {
	Name string
	Data []byte
}

// Files returns every file of the chart and its subcharts, named as Helm names
// templates: "shop/templates/service.yaml", "shop/charts/redis/crds/a.yaml".
// A subchart appears under its alias, and unpacked if it was an archive.
func (c *Chart) Files() []File {
	var files []File
	for _, m := range c.members() {
		for _, f := range m.Chart.Raw {
			if !strings.HasPrefix(f.Name, "charts/") {
				files = append(files, File{path.Join(m.Folder, f.Name), f.Data})
			}
		}
	}
	return files
}

// Size returns the bytes of those files, or 0 for nil.
func (c *Chart) Size() (size int) {
	for i := 0; c != nil && i < len(c.members()); i++ {
		for _, f := range c.members()[i].Chart.Raw {
			if !strings.HasPrefix(f.Name, "charts/") {
				size += len(f.Data)
			}
		}
	}
	return size
}

// WithDefaults returns the chart with data in place of its own values.yaml.
// Its error is a *ChartError.
func (c *Chart) WithDefaults(data []byte) (*Chart, error) {
	changed := *c.helm
	values, err := c.sdk().ReadValues(data)
	if err != nil {
		return nil, valuesError(c.path, valuesName, err)
	}
	changed.Values = values
	changed.Raw = slices.DeleteFunc(slices.Clone(changed.Raw), func(f *chart.File) bool { return f.Name == valuesName })
	changed.Raw = append(changed.Raw, &chart.File{Name: valuesName, Data: data})
	return newChart(c.source, &changed), nil
}

// WithBuild returns the chart with other build metadata, the part of its
// version after "+", as Flux gives a chart its source's digest.
func (c *Chart) WithBuild(build string) *Chart {
	changed, metadata := *c.helm, *c.helm.Metadata
	version, _, _ := strings.Cut(metadata.Version, "+")
	metadata.Version, changed.Metadata = version+"+"+build, &metadata
	changed.Raw = slices.Clone(changed.Raw)
	for i, f := range changed.Raw {
		if f.Name == metadataName {
			changed.Raw[i] = &chart.File{Name: f.Name, Data: fieldPattern("version").ReplaceAllLiteral(f.Data, []byte("version: "+metadata.Version))}
		}
	}
	return newChart(c.source, &changed)
}

// Effective returns the user's values over the defaults, by Helm's own merge,
// with aliases, import-values and globals applied. Subcharts that are switched
// off are included. Effective(nil) is the defaults. Results of successive calls
// share the subtrees that did not change, and must not be changed.
func (c *Chart) Effective(user model.Values) (model.Values, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	merged, err := c.merger.Merge(user)
	return merged.Values, err
}

// A ValuesFile is the values.yaml of the chart or of a subchart.
type ValuesFile struct {
	Prefix model.Path // where its keys stand in the effective values
	Name   string     // as in Files
	Data   []byte
}

// ValuesFiles returns the values.yaml of each chart that has one, parents first.
// The caller must not change the list.
func (c *Chart) ValuesFiles() []ValuesFile { return c.valuesFiles() }

func valuesFiles(members []merge.Member) []ValuesFile {
	var files []ValuesFile
	for _, m := range members {
		for _, f := range m.Chart.Raw {
			if f.Name == valuesName {
				files = append(files, ValuesFile{m.Prefix, path.Join(m.Folder, f.Name), f.Data})
			}
		}
	}
	return slices.Clip(files)
}

// A Subchart is a dependency, at any depth.
type Subchart struct {
	Prefix     model.Path   // the key that holds its values; the last step is its alias, if any
	Name       string       // the name in its own Chart.yaml
	Library    bool         // it renders nothing itself
	Conditions []model.Path // from the root; the first that holds a boolean decides
	Tags       []string     // keys under the top-level "tags"
}

// Subcharts returns the chart's dependencies, parents first.
func (c *Chart) Subcharts() []Subchart {
	var subcharts []Subchart
	for _, m := range c.members()[1:] {
		subcharts = append(subcharts, Subchart{m.Prefix, m.Chart.Name(), merge.IsLibrary(m.Chart), m.Conditions, m.Tags})
	}
	return subcharts
}

// SchemaInfo is what values.schema.json says about one key.
type SchemaInfo struct {
	Types       []string // JSON Schema's names, such as "integer"
	Enum        []any
	Description string
	Keys        []string // the properties declared below it, sorted
}

// Schema returns what the schemas of the chart and its subcharts say about the
// path. A $ref is followed only within the chart.
func (c *Chart) Schema(p model.Path) SchemaInfo { return SchemaInfo(c.schemas().Describe(p)) }

// A SchemaNode is what the schemas have for one key.
type SchemaNode = schema.Node

// SchemaRoot returns the node of all the values, from which those of keys are reached.
func (c *Chart) SchemaRoot(effective model.Values) SchemaNode { return c.schemas().Root(effective) }
