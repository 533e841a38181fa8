package workspace

import (
	"cmp"
	"slices"

	"helm-tweak/model/source"
	"helm-tweak/render"
	"helm-tweak/render/check"
	"helm-tweak/ui/internal/files"
)

// A Manifest is the Source of a release that a GitOps manifest declares.
type Manifest struct {
	Declared *source.Release
	// Chart loads the chart that a version of the manifest names.
	Chart func(chart source.Chart, afresh bool) (*render.Chart, error)
	// Options hold the command line's, which win over the manifest's.
	Options render.Options
	// Namespace is for a manifest that names none.
	Namespace string
}

// LoadChart implements Source.
func (m Manifest) LoadChart(f *files.State, afresh bool) (*render.Chart, error) {
	r, err := m.Declared.Reread(f.Read)
	if err != nil {
		return nil, err
	}
	return m.Chart(r.Chart, afresh)
}

// Release implements Source.
func (m Manifest) Release(f *files.State, chart *Chart) (Release, error) {
	r, err := m.Declared.Reread(f.Read)
	if err != nil {
		return Release{}, err
	}
	values, err := r.Values(chart.files())
	if err != nil {
		return Release{}, err
	}
	layers := slices.Clone(values.Layers)
	for i, l := range layers {
		if l.Document != nil {
			layers[i].ReadOnly, layers[i].Encrypted = !f.Holds(l.Document.Name()), l.Document.Encrypted()
		}
	}
	release := Release{
		Chart: chart.Chart, Options: m.options(r), Layers: layers, Target: values.Target,
		Home: r.File, ID: r.ID, Tokens: values.Tokens, intercept: values.Intercept,
		Review: func(config check.Config, findings []check.Finding, result *render.Result) []check.Finding {
			return config.ForRelease(findings, result, r, layers, values.Faults)
		},
	}
	if values.NoDefaults {
		release.Chart, err = chart.withDefaults(nil)
	}
	return release, err
}

func (m Manifest) options(r *source.Release) render.Options {
	o := m.Options
	o.ReleaseName, o.Namespace = r.Name, cmp.Or(o.Namespace, r.Namespace, m.Namespace)
	o.KubeVersion, o.APIVersions = cmp.Or(o.KubeVersion, r.KubeVersion), slices.Concat(o.APIVersions, r.APIVersions)
	o.SkipTests, o.SkipSchemaValidation = o.SkipTests || r.SkipTests, o.SkipSchemaValidation || r.SkipSchemaValidation
	o.Kustomize = (*render.Kustomize)(r.PostRender)
	return o
}

// OwnFaults returns the mistakes in a manifest that are mistakes with any chart.
func OwnFaults(r *source.Release, config check.Config) ([]check.Finding, error) {
	values, err := r.Values(source.ChartFiles{})
	if err != nil {
		return nil, err
	}
	faults := slices.DeleteFunc(values.Faults, func(f source.Fault) bool {
		return f.NeedsChart || f.Grade != source.Refused && f.Grade != source.Suspect
	})
	return config.ForRelease(nil, nil, r, values.Layers, faults), nil
}
