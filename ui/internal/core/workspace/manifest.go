package workspace

import (
	"cmp"
	"path/filepath"
	"slices"

	"helm-tweak/model"
	"helm-tweak/model/source"
	"helm-tweak/render"
	"helm-tweak/render/check"
	"helm-tweak/ui/internal/core/files"
)

// A Manifest is the Source of a release that a GitOps manifest declares.
type Manifest struct {
	Declared *source.Release
	// Chart loads the chart that a version of the manifest names.
	Chart func(chart source.ChartRef, afresh bool) (*render.Chart, error)
	// Options hold the command line's, which win over the manifest's.
	Options render.Options
	// Namespace is for a manifest that names none.
	Namespace string
	// Flags are the command line's, which go with the environments of a chart.
	Flags model.Layers
	// Helm, if it names a version, wins over the controller's.
	Helm model.HelmChoice
	// Checks is the Release's.
	Checks *check.Config
	// IsIgnored reports whether git ignores a file.
	IsIgnored func(file string) bool
	// Installed, if set, returns those of the APIs that a chart asks about which something installs in the cluster.
	Installed func(*render.Chart) []string
	// Notes are findings about the release that its own files do not show.
	Notes []check.Finding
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
func (m Manifest) Release(f *files.State, chart *LoadedChart) (Release, error) {
	r, err := m.Declared.Reread(f.Read)
	if err != nil {
		return Release{}, err
	}
	chartFiles := chart.files()
	if chart.Path() == "" { // a chart that lacks its dependencies still has values files in its folder
		chartFiles.Dir = r.Chart.Path
	}
	values, err := r.Values(chartFiles)
	if err != nil {
		return Release{}, err
	}
	layers := slices.Concat(values.Layers, m.Flags)
	for _, key := range f.Released() {
		layers, _ = layers.Release(key)
	}
	for i, l := range layers {
		if l.Document != nil {
			layers[i].ReadOnly, layers[i].Encrypted = l.ReadOnly || !f.Holds(l.Document.Name()), l.Document.Encrypted()
		}
		layers[i].Ignored = l.Kind == model.Written && l.File() != "" && m.IsIgnored(l.File())
	}
	release := Release{
		Chart: chart.Chart, Options: OptionsOf(r, m.Options, m.Namespace), Layers: layers, Target: values.Target,
		Home: r.File, ID: r.ID, Tokens: values.Tokens, intercept: values.Intercept, Declared: r, values: values, Helm: m.Helm.Over(r.Helm()),
		Checks: m.Checks,
		Review: func(config check.Config, findings []check.Finding, result *render.Result) []check.Finding {
			check.OfferServerSide(findings, r)
			return append(config.ForRelease(findings, result, r, layers, values.Faults), m.Notes...)
		},
	}
	if m.Installed != nil && release.Options.APIs != render.HelmAPIs {
		release.Options.APIVersions = slices.Concat(release.Options.APIVersions, m.Installed(chart.Chart))
	}
	// A layer may be the chart's own values.yaml, whose edits change the defaults too.
	release.defaults = values.Base
	for _, l := range layers {
		if l.Document != nil && isDefaultsFile(l.Document.Name(), chartFiles.Dir) {
			release.defaults = l.Document
		}
	}
	if values.NoDefaults {
		release.Chart, err = chart.withDefaults(nil)
	} else if wrapper := values.WrapperDefaults(layers); wrapper != nil {
		release.isWrapper = true
		release.Chart, err = chart.withDefaults(wrapper)
	} else if release.defaults != nil {
		release.Chart, err = chart.withDefaults(release.defaults.Bytes())
	}
	if err == nil && r.Build != "" {
		release.Chart = chart.withBuild(release.Chart, r.Build)
	}
	return release, err
}

// OptionsOf completes the command line's options with a release's. namespace is for one that names none.
func OptionsOf(r *source.Release, o render.Options, namespace string) render.Options {
	o.IncludeCRDs, o.NoHooks = o.IncludeCRDs || r.IncludeCRDs, o.NoHooks || r.NoHooks
	o.ReleaseName, o.Namespace = r.Name, cmp.Or(o.Namespace, r.Namespace, namespace)
	o.KubeVersion, o.APIVersions = cmp.Or(o.KubeVersion, r.KubeVersion), slices.Concat(o.APIVersions, r.APIVersions)
	o.SkipTests, o.SkipSchemaValidation = o.SkipTests || r.SkipTests, o.SkipSchemaValidation || r.SkipSchemaValidation
	o.Kustomize = (*render.Kustomize)(r.PostRender)
	switch {
	case !source.SeesCluster(r):
	case r.Tool == source.ArgoCD: // it runs helm template, which adds to its own list
		o.APIs = render.HelmAndClusterAPIs
	default:
		o.APIs = render.ClusterAPIs
	}
	return o
}

// OwnFaults returns the mistakes in a manifest that are mistakes with any chart.
func OwnFaults(r *source.Release, config check.Config) ([]check.Finding, error) {
	values, err := r.Values(source.ChartFiles{Dir: r.Chart.Path})
	if err != nil {
		return nil, err
	}
	faults := slices.DeleteFunc(values.Faults, func(f source.Fault) bool {
		return f.NeedsChart || f.Grade != source.Refused && f.Grade != source.Suspect
	})
	return config.ForRelease(nil, nil, r, values.Layers, faults), nil
}

// isDefaultsFile reports whether a file is the values.yaml of the chart in a folder.
func isDefaultsFile(name, dir string) bool {
	return dir != "" && filepath.Base(name) == "values.yaml" && sameFile(name, filepath.Join(dir, "values.yaml"))
}
