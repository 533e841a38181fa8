package cluster

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"sync"

	chartutil "helm.sh/helm/v4/pkg/chart/common/util"
	releasev1 "helm.sh/helm/v4/pkg/release/v1"
	"sigs.k8s.io/yaml"

	"helm-tweak/model"
	"helm-tweak/model/helm"
	"helm-tweak/render"
)

// A Record is a revision with all that Helm stored of it.
type Record struct {
	Revision
	// Manifests end with the hooks.
	Manifests []*render.Manifest
	// Values are those that the user gave.
	Values model.Values
	// Document holds those as a file.
	Document func() (*model.Document, error)
	// Merged returns them over the defaults, as the values.yaml that --reuse-values gives the next chart.
	Merged func() ([]byte, error)

	stored *releasev1.Release
}

// Record unpacks the revision.
func (r Revision) Record() (*Record, error) {
	stored, err := r.unpack()
	if err != nil {
		return nil, err
	}
	record := &Record{Revision: r, Values: model.Merge(nil, stored.Config), stored: stored}
	record.Manifests = render.ParseManifests(record.Helm(), stored.Manifest)
	for _, hook := range stored.Hooks {
		record.Manifests = append(record.Manifests, &render.Manifest{Template: hook.Path, Kind: hook.Kind, Name: hook.Name, Text: strings.TrimSpace(hook.Manifest), Hook: true})
	}
	record.Document = sync.OnceValues(func() (*model.Document, error) { return model.ParseDocument(record.Title(), YAML(record.Values)) })
	record.Merged = sync.OnceValues(func() ([]byte, error) {
		merged, err := chartutil.CoalesceValues(stored.Chart, model.Clone(record.Values))
		return YAML(merged), err
	})
	return record, nil
}

// Title names the revision where a file's name would stand.
func (r Revision) Title() string { return fmt.Sprintf("(revision %d)", r.Number) }

// Helm returns the version that wrote the record. Only Helm 4 notes how it applied the objects.
func (r *Record) Helm() model.Helm {
	if r.stored.ApplyMethod == "" {
		return helm.Three
	}
	return helm.Four
}

func (r *Record) isServerSide() bool {
	return r.stored.ApplyMethod == string(releasev1.ApplyMethodServerSideApply)
}

// ChartName returns the name and version of the chart.
func (r *Record) ChartName() (name, version string) {
	return r.stored.Chart.Metadata.Name, r.stored.Chart.Metadata.Version
}

// HasSubcharts reports whether the chart shows any trace of them. Helm does not store their templates.
func (r *Record) HasSubcharts() bool {
	c := r.stored.Chart
	return len(c.Metadata.Dependencies) > 0 || c.Lock != nil && len(c.Lock.Dependencies) > 0 ||
		slices.ContainsFunc(r.Manifests, func(m *render.Manifest) bool { return strings.HasPrefix(m.Template, c.Name()+"/charts/") })
}

// Chart returns the stored chart, which has no comments and no subcharts.
func (r *Record) Chart(v model.Helm) (*render.Chart, error) {
	c := r.stored.Chart
	metadata, err := yaml.Marshal(c.Metadata)
	if err != nil {
		return nil, err
	}
	files := []render.File{{Name: "Chart.yaml", Data: metadata}, {Name: "values.yaml", Data: YAML(c.Values)}}
	if c.Schema != nil {
		files = append(files, render.File{Name: "values.schema.json", Data: c.Schema})
	}
	for _, f := range slices.Concat(c.Templates, c.Files) {
		files = append(files, render.File{Name: f.Name, Data: f.Data})
	}
	loaded, err := render.LoadFiles("(the stored chart "+c.Name()+")", files)
	if err != nil {
		return nil, err
	}
	return loaded.WithHelm(v)
}

// IsOf reports whether a chart has the very templates that were installed.
func (r *Record) IsOf(chart *render.Chart) bool {
	files := map[string][]byte{}
	for _, f := range chart.Files() {
		files[strings.TrimPrefix(f.Name, chart.Name()+"/")] = f.Data
	}
	for _, f := range r.stored.Chart.Templates {
		if !bytes.Equal(files[f.Name], f.Data) {
			return false
		}
	}
	return chart.Name() == r.stored.Chart.Name()
}

// Defaults returns the defaults of the stored chart, with those of the subcharts that were on.
func (r *Record) Defaults() model.Values { return r.stored.Chart.Values }

// Under returns the values that Helm makes of some given ones and the stored ones, when it is asked to reuse those.
func (r *Record) Under(given model.Values) model.Values {
	return chartutil.CoalesceTables(model.Clone(given), model.Clone(r.Values))
}

// YAML spells values as a file.
func YAML(values model.Values) []byte {
	if len(values) == 0 {
		return nil
	}
	return []byte(model.Set(nil, values).YAML())
}
