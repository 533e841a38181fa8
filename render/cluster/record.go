package cluster

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	chartcommon "helm.sh/helm/v4/pkg/chart/common"
	chartutil "helm.sh/helm/v4/pkg/chart/common/util"
	releasev1 "helm.sh/helm/v4/pkg/release/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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

// Home returns the namespace of the release's objects, which need not be the record's.
func (r *Record) Home() string { return cmp.Or(r.stored.Namespace, r.Namespace) }

// Flux returns the HelmRelease that wrote the record, as namespace/name, or "".
func (r *Record) Flux() string { return fluxOwner(r.stored.Manifest) }

// fluxOwner reads the labels that Flux puts on each object before Helm stores it.
func fluxOwner(manifest string) string {
	const prefix = "helm.toolkit.fluxcd.io/"
	if !strings.Contains(manifest, prefix+"name") {
		return ""
	}
	for _, m := range render.ParseManifests(helm.Three, manifest) {
		var object metav1.PartialObjectMetadata
		if yaml.Unmarshal([]byte(m.Text), &object) == nil && object.Labels[prefix+"name"] != "" {
			return path.Join(object.Labels[prefix+"namespace"], object.Labels[prefix+"name"])
		}
	}
	return ""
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
	for name := range files {
		if strings.HasPrefix(name, "templates/") && !slices.ContainsFunc(r.stored.Chart.Templates, func(f *chartcommon.File) bool { return f.Name == name }) {
			return false
		}
	}
	for _, f := range r.stored.Chart.Files {
		if data, has := files[f.Name]; has && !bytes.Equal(data, f.Data) {
			return false
		}
	}
	return chart.Name() == r.stored.Chart.Name()
}

// OtherDefaults returns the keys for which a chart has other defaults than the stored
// one, and the stored values do not override them.
func (r *Record) OtherDefaults(chart *render.Chart) (keys []model.Path) {
	stored, offered := model.Merge(r.Defaults(), r.Values), model.Merge(chart.Defaults(), r.Values)
	for _, key := range model.Differences(stored, offered) {
		was, _ := model.Lookup(stored, key)
		is, _ := model.Lookup(offered, key)
		// Helm stores a subchart's defaults only if it was on, and with the globals copied in.
		isShared := key[0].Key() == "global" || slices.ContainsFunc(chart.Subcharts(), func(s render.Subchart) bool { return key.HasPrefix(s.Prefix) })
		isPart := isShared && (was == nil || is == nil || slices.Contains(key[1:], model.Key("global")))
		if (was != nil || is != nil) && !isPart {
			keys = append(keys, key)
		}
	}
	return keys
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
