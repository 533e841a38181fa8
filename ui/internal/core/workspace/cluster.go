package workspace

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/model/helm"
	"helm-tweak/render"
	"helm-tweak/render/check"
	"helm-tweak/render/cluster"
)

// This file has a release rendered as its upgrade would be, in the cluster where it is installed.

// OnCluster returns the snapshot with what is known of it there.
func (s *Snapshot) OnCluster(c *cluster.Release) (*Snapshot, error) {
	r := s.recipe
	r.cluster = c
	return r.derive(s.Files)
}

// ClusterTarget returns what the release is known by in a cluster.
func (r *Release) ClusterTarget() cluster.Target {
	t := cluster.Target{Name: r.Options.ReleaseName, Namespace: r.Options.Namespace}
	if r.HasChart() {
		t.Chart = r.Chart.Name()
	}
	return t
}

// takeCluster gives the release the cluster's version, APIs and definitions, and the chart that the upgrade would render.
func (r *Release) takeCluster(c *cluster.Release, chart *LoadedChart) (err error) {
	o := &r.Options
	r.Cluster, r.Helm = c, c.Helm(r.Helm)
	o.Facts, o.Namespace, o.IncludeCRDs = c.Facts, c.Namespace, o.IncludeCRDs || c.InstallsCRDs()
	switch {
	case c.Sync == nil:
		o.KubeVersion, o.APIs, o.APIVersions = c.KubeVersion(), render.ClusterAPIs, nil
	case c.Sync.Name != "": // Argo CD leaves out a distribution's suffix
		version, _, _ := strings.Cut(strings.ReplaceAll(c.KubeVersion(), "+", "-"), "-")
		o.KubeVersion, o.APIs = cmp.Or(r.Declared.KubeVersion, version), render.HelmAndClusterAPIs
		o.APIVersions = r.Declared.APIVersions
	}
	config := *cmp.Or(r.Checks, &check.Config{})
	config.CRDs = slices.Concat(c.CRDs, config.CRDs)
	if r.Checks = &config; c.Current == nil || !r.HasChart() {
		return nil
	}
	if c.Values == helm.ReuseValues {
		defaults, err := c.Current.Merged()
		if err != nil {
			return err
		}
		if r.Chart, err = chart.withDefaults(defaults); err != nil {
			return err
		}
	}
	// The digest that Flux puts in the version is not known here, and stays as long as the version does.
	_, stored := c.Current.ChartName()
	if version, build, has := strings.Cut(stored, "+"); has && r.Declared != nil && r.Declared.Build != "" && strings.HasPrefix(r.Chart.Version()+"+", version+"+") {
		r.Chart = chart.withBuild(r.Chart, build)
	}
	return nil
}

// takeStoredValues applies Helm's rules for the values of the installed revision.
func (r *Release) takeStoredValues() error {
	c := r.Cluster
	if c.Current == nil {
		return nil
	}
	first := 0 // the layers before it are the chart's
	if len(r.Layers) > 0 && (r.Layers[0].IsDefaults() || r.Layers[0].IsWrapper()) {
		first = 1
	}
	given, err := r.Layers[first:].Merge()
	if err != nil {
		return err
	}
	wanted := r.withUnreadable(given, c.Current.Values)
	switch {
	case c.Values == helm.ReuseValues, c.Values == helm.ResetThenReuseValues:
		wanted = c.Current.Under(wanted)
	case c.Values == helm.KeepUnlessGiven && len(given) == 0:
		wanted = c.Current.Values
	case len(r.Borrowed) == 0:
		return nil
	}
	// A manifest knows its layers by their places, so there the stored values go on top.
	if r.Layers = slices.Clone(r.Layers); r.Declared == nil {
		doc, err := c.Current.Document()
		if err != nil {
			return err
		}
		r.Layers = slices.Insert(r.Layers, first, model.Layer{Name: doc.Name(), Document: doc, ReadOnly: true})
		if given, err = r.Layers[first:].Merge(); err != nil {
			return err
		}
		if r.Target >= first {
			r.Target++
		}
	}
	for _, key := range model.Differences(given, wanted) {
		edit := model.Delete(key.UpToList())
		if value, has := model.Lookup(wanted, edit.Path); has {
			edit = model.Set(edit.Path, value)
		}
		l := model.Layer{Name: c.Current.Title(), Kind: model.Computed, Flag: &model.Flag{Kind: model.FlagJSON, Arg: edit.Path.FlagName(), Edit: &edit}}
		if r.Declared != nil {
			home, _ := model.ParseDocument(r.Declared.File, nil) // nothing is valid YAML
			l.Entry = &model.Entry{Document: home}
		}
		if slices.ContainsFunc(r.Borrowed, key.Overlaps) {
			l.Sensitivity = model.Secret
		}
		r.Layers = append(r.Layers, l)
	}
	return nil
}

// withUnreadable takes the values that cannot be read here to be as they are stored, and lists them in Borrowed.
func (r *Release) withUnreadable(given, stored model.Values) model.Values {
	for key, value := range model.Walk(stored) {
		own, isGiven := model.Lookup(given, key)
		text, _ := own.(string)
		isUnit := model.TypeOf(value) != model.TypeMap && !key.InList()
		committed, _ := model.Lookup(r.Cluster.Committed, key)
		isRemoved := model.Equal(committed, value) && value != nil
		if r.IsUnknown(text) || isUnit && !isGiven && !isRemoved && r.CanAssume() {
			given, r.Borrowed = model.With(given, key, value), append(r.Borrowed, slices.Clone(key))
		}
	}
	return given
}

// IsUnknown reports whether a text holds what is known only at deploy time.
func (r *Release) IsUnknown(text string) bool {
	return r.Checks != nil && r.Checks.IsPlaceholder(text) || slices.ContainsFunc(r.Tokens, func(token *regexp.Regexp) bool { return token.MatchString(text) })
}

// Question returns a result of the release as it is put to its cluster.
func (r *Release) Question(result *render.Result, quiet bool) cluster.Question {
	return cluster.Question{Result: result, Method: r.Method(), Quiet: quiet, NoHooks: r.Options.NoHooks, IsUnknown: r.IsUnknown}
}

// WithoutBorrowed returns the snapshot without the values that it has from the cluster since they are secret or unknown here.
func (s *Snapshot) WithoutBorrowed() (*Snapshot, error) {
	switch {
	case len(s.Borrowed) == 0:
		return s, nil
	case s.Declared != nil: // under preserveValues they are among the defaults too
		return s.OnCluster(nil)
	}
	return s.Without(func(l model.Layer) bool { return l.Kind == model.Computed && l.IsSecret() })
}
