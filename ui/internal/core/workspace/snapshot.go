package workspace

import (
	"slices"
	"sync"
	"sync/atomic"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/check"
	"helm-tweak/render/cluster"
	"helm-tweak/render/secret"
	"helm-tweak/ui/internal/core/files"
)

// A Snapshot is a release as one state of the files gives it. It is immutable,
// so any goroutine may read it or derive another from it.
type Snapshot struct {
	Release
	// Number grows with each snapshot. Background results carry it, so that
	// stale ones can be dropped.
	Number int64
	Files  *files.State
	// Chosen says that the user picked Target, which then gets every edit.
	Chosen bool
	// User is the layers merged: what Helm is given.
	User model.Values

	recipe    recipe
	effective func() model.Values
	shown     func() model.Values
	saved     func() (*Snapshot, error)
}

// A recipe is all that a snapshot is made of, apart from the files.
type recipe struct {
	source Source
	chart  *LoadedChart
	chosen model.LayerID // the layer that the user picked, if any
	// avoided are the files that edits are kept out of.
	avoided []string
	// assumed are keys that the chart requires and that a stand-in must supply.
	assumed []model.Path
	// helm, if it names a version, overrules the source.
	helm    model.HelmChoice
	cluster *cluster.Release
}

var numbers atomic.Int64

// Open returns the first snapshot of a source.
func Open(from Source, f *files.State) (*Snapshot, error) {
	chart, err := from.LoadChart(f, false)
	if err != nil {
		return nil, err
	}
	return recipe{source: from, chart: newLoadedChart(chart, chart.Path())}.derive(f)
}

func (r recipe) derive(f *files.State) (*Snapshot, error) {
	release, err := r.source.Release(f, r.chart)
	if err == nil && r.cluster != nil {
		err = release.takeCluster(r.cluster, r.chart)
	}
	if err == nil {
		release, err = readByHelm(release, r.helm)
	}
	if err != nil {
		return nil, err
	}
	s := &Snapshot{Release: release, Files: f, recipe: r}
	for _, key := range r.assumed {
		if l := s.standIn(); l != nil {
			l.Document, err = l.Document.Apply(model.Set(key, l.Token))
		}
		if err != nil {
			return nil, err
		}
	}
	if s.IsUndeployed() {
		s.leaveToPipeline(r.assumed)
	}
	if r.cluster != nil {
		if err := s.takeStoredValues(); err != nil {
			return nil, err
		}
	}
	for i, l := range s.Layers {
		if l.Writable() && l.ID() == r.chosen {
			s.Target, s.Chosen = i, true
		}
	}
	return s.withLayers(s.Layers)
}

// withLayers returns a numbered snapshot that has the values of other layers.
func (s *Snapshot) withLayers(layers model.Layers) (*Snapshot, error) {
	user, err := layers.Merge()
	if err != nil {
		return nil, err
	}
	next := *s
	next.Number, next.Layers, next.User = numbers.Add(1), layers, user
	next.effective = sync.OnceValue(func() model.Values { return next.Stack().Over(user) })
	next.shown = sync.OnceValue(func() model.Values { return withNulls(next.Chart.WithNullDefaults(next.Effective()), user) })
	next.saved = sync.OnceValues(func() (*Snapshot, error) { return next.recipe.derive(next.Files.Saved()) })
	return &next, nil
}

// Saved returns the release without its unsaved edits.
func (s *Snapshot) Saved() (*Snapshot, error) { return s.saved() }

// Without returns the release less some of its layers, to render or export.
func (s *Snapshot) Without(drop func(model.Layer) bool) (*Snapshot, error) {
	bare := *s
	bare.Target, bare.Chosen = -1, false
	return bare.withLayers(slices.DeleteFunc(slices.Clone(s.Layers), drop))
}

// WithUser returns the release with one layer of other values in place of its own, to render.
func (s *Snapshot) WithUser(user model.Values) *Snapshot {
	bare := *s
	bare.Target, bare.Chosen = -1, false
	all := model.Set(nil, user)
	next, _ := bare.withLayers(model.Layers{{Kind: model.Computed, Flag: &model.Flag{Edit: &all}}}) // one layer merges with nothing
	return next
}

// standIn returns the strongest layer whose values cannot be read here, or nil.
func (r *Release) standIn() *model.Layer {
	for i, l := range slices.Backward(r.Layers) {
		if l.IsStandIn() && l.Document != nil {
			return &r.Layers[i]
		}
	}
	return nil
}

// CanAssume reports whether a layer that cannot be read here could supply a key.
func (r *Release) CanAssume() bool { return r.standIn() != nil }

// Assume returns the release with a token at key in that layer.
func (s *Snapshot) Assume(key model.Path) (*Snapshot, error) {
	r := s.recipe
	r.assumed = append(slices.Clip(r.assumed), key)
	return r.derive(s.Files)
}

// Knows reports whether a key has its value whatever the layers that cannot be read here hold.
func (r *Release) Knows(key model.Path) bool {
	setter, set := r.Layers.Setter(key)
	for i, l := range r.Layers {
		if l.IsStandIn() && l.Document != nil && (!set || setter <= i) {
			return false
		}
	}
	return true
}

// LoadChart returns the chart that the files on disk name now. With afresh, one
// on disk is read again.
func (s *Snapshot) LoadChart(afresh bool) (*render.Chart, error) {
	return s.recipe.source.LoadChart(files.Open(files.Read), afresh)
}

// HasChart reports whether the chart is a real one, and not NoChart.
func (r *Release) HasChart() bool { return r.Chart.Path() != "" }

// Effective returns the values that templates see.
func (s *Snapshot) Effective() model.Values { return s.effective() }

// Defaults returns the values of the chart and its subcharts alone.
func (r *Release) Defaults() model.Values { return r.Chart.Defaults() }

// Shown returns the effective values, and a null for each default that the
// user or Helm removed, which would otherwise vanish from sight.
func (s *Snapshot) Shown() model.Values { return s.shown() }

// Basis is Shown with the values of a chosen layer on top: what an edit starts from.
func (s *Snapshot) Basis() model.Values {
	if !s.Chosen {
		return s.Shown()
	}
	return withNulls(s.Chart.WithNullDefaults(s.Stack().Basis()), model.Merge(s.User, s.Layers[s.Target].Values()))
}

func withNulls(tree, user model.Values) model.Values {
	for p, v := range model.Walk(user) {
		if _, present := model.Lookup(tree, p); v == nil && !present && !p.InList() {
			tree = model.With(tree, p, nil)
		}
	}
	return tree
}

// Overrides returns the values that count as the user's: the layers merged,
// and what has been changed in the chart's own values.yaml since it was saved.
func (s *Snapshot) Overrides() model.Values {
	own := s.User
	if len(s.Layers) == 0 || !s.Layers[0].IsDefaults() {
		return own
	}
	saved, err := s.Files.Saved().Document(s.Layers[0].Name)
	if err != nil {
		return own
	}
	now := s.Layers[0].Values()
	for _, p := range model.Differences(saved.Values(), now) {
		if v, ok := model.Lookup(now, p.UpToList()); ok {
			own = model.With(own, p.UpToList(), v)
		}
	}
	return own
}

// Secrets returns the values in which a secret.Redactor looks for secrets.
func (s *Snapshot) Secrets() secret.Values {
	return secret.Values{Merged: s.Effective(), Layers: s.Layers, Defaults: s.Defaults(), Facts: s.Options.Facts}
}

// Faults returns what the source finds wrong or missing, without a render.
func (r *Release) Faults() []check.Finding { return r.Review(check.Config{}, nil, nil) }

// File returns the name of the file that new keys go to.
func (r *Release) File() string { return r.Layers[r.Target].Document.Name() }

// IsNew reports whether that file does not exist yet.
func (s *Snapshot) IsNew() bool { return s.Target >= 0 && s.Files.Missing(s.File()) }
