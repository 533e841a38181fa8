package workspace

import (
	"bytes"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"helm-tweak/model"
	"helm-tweak/render"
)

// A Snapshot is the release at one moment. It is immutable, so any goroutine
// may read it or derive another from it.
type Snapshot struct {
	// Number grows with each snapshot. Background results carry it, so that
	// stale ones can be dropped.
	Number  int64
	Chart   *render.Chart
	Options render.Options
	Layers  model.Layers
	// Target is the index of the layer that edits go to.
	Target int
	// User is the layers merged: what Helm is given.
	User model.Values

	files map[string][]byte    // the text of each file that can be edited
	disk  map[string]*diskFile // what those files held when last read or saved
	saved model.Layers         // the layers as the disk gives them

	manifest *manifest // nil unless the release comes from one

	effective func() model.Values
	defaults  func() model.Values
}

// A diskFile is one state of a file on disk.
type diskFile struct {
	data    []byte
	missing bool
}

func (d *diskFile) equal(other *diskFile) bool {
	return d.missing == other.missing && bytes.Equal(d.data, other.data)
}

var numbers atomic.Int64

// draft returns a copy to change and then seal.
func (s *Snapshot) draft() *Snapshot {
	next := *s
	next.Layers, next.files, next.disk = slices.Clone(s.Layers), maps.Clone(s.files), maps.Clone(s.disk)
	return &next
}

// sealed numbers a draft and derives its values.
func (s *Snapshot) sealed() (*Snapshot, error) {
	var err error
	if s.User, err = s.Layers.Merge(); err != nil {
		return nil, err
	}
	s.Number = numbers.Add(1)
	s.effective = sync.OnceValue(func() model.Values { return s.over(s.User) })
	if s.defaults == nil {
		s.defaults = sync.OnceValue(func() model.Values { return s.over(nil) })
	}
	return s, nil
}

// over lays values over the chart's defaults. Where Helm's merge refuses them,
// the render says why, and the tree still needs something to show and mend.
func (s *Snapshot) over(user model.Values) model.Values {
	if s.Chart == nil {
		return user
	}
	values, err := s.Chart.Effective(user)
	if err != nil {
		defaults, _ := s.Chart.Effective(nil)
		return model.Merge(defaults, user)
	}
	return values
}

// Effective returns the values that templates see.
func (s *Snapshot) Effective() model.Values { return s.effective() }

// Defaults returns the values of the chart and its subcharts alone.
func (s *Snapshot) Defaults() model.Values { return s.defaults() }

// Shown returns the effective values, and a null for each default that the
// user removed, which would otherwise vanish from sight.
func (s *Snapshot) Shown() model.Values { return withNulls(s.Effective(), s.User) }

func withNulls(tree, user model.Values) model.Values {
	for p, v := range model.Walk(user) {
		if _, present := model.Lookup(tree, p); v == nil && !present && p.UpToList().Equal(p) {
			tree = model.With(tree, p, nil)
		}
	}
	return tree
}

// Editable reports whether layer i is in a file that can be saved.
func (s *Snapshot) Editable(i int) bool { return s.holds(s.Layers[i].Document) }

func (s *Snapshot) holds(doc *model.Document) bool {
	if doc == nil {
		return false
	}
	_, ok := s.files[doc.Name()]
	return ok
}

// IsNew reports whether the target's file does not exist yet.
func (s *Snapshot) IsNew() bool {
	return s.Target >= 0 && s.Editable(s.Target) && s.disk[s.File()].missing
}

// File returns the name of the file that edits go to.
func (s *Snapshot) File() string { return s.Layers[s.Target].Document.Name() }

// Unsaved lists the files that differ from the disk, sorted.
func (s *Snapshot) Unsaved() []string {
	var names []string
	for name, data := range s.files {
		if !bytes.Equal(data, s.disk[name].data) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// put gives a draft a new version of a file.
func (s *Snapshot) put(doc *model.Document) error {
	if s.files[doc.Name()] = doc.Bytes(); s.manifest != nil {
		return s.rebuild(s.read)
	}
	for i, l := range s.Layers {
		if l.Document == nil || l.Document.Name() != doc.Name() {
			continue
		}
		s.Layers[i].Document = doc
		if l.Defaults {
			if err := s.setChart(s.Chart); err != nil {
				return err
			}
		}
	}
	return nil
}

// putBytes is put for text that has not been parsed.
func (s *Snapshot) putBytes(name string, data []byte) error {
	if s.manifest != nil {
		s.files[name] = data
		return s.rebuild(s.read)
	}
	doc, err := model.ParseDocument(name, data)
	if err != nil {
		return err
	}
	return s.put(doc)
}

// setChart gives a draft a chart, with the defaults that are being edited.
func (s *Snapshot) setChart(chart *render.Chart) (err error) {
	if s.manifest != nil {
		m := *s.manifest
		if m.chart.Chart != chart {
			m.chart = newLoadedChart(chart)
		}
		s.manifest = &m
		return s.rebuild(s.read)
	}
	if len(s.Layers) > 0 && s.Layers[0].Defaults {
		if chart, err = chart.WithDefaults(s.Layers[0].Document.Bytes()); err != nil {
			return err
		}
	}
	s.Chart, s.defaults = chart, nil
	return nil
}

// loaded returns the chart to give to setChart in order to keep it.
func (s *Snapshot) loaded() *render.Chart {
	if s.manifest != nil {
		return s.manifest.chart.Chart
	}
	return s.Chart
}

// Saved returns the snapshot without its unsaved edits.
func (s *Snapshot) Saved() (*Snapshot, error) {
	next := s.draft()
	if s.manifest == nil {
		next.Layers = slices.Clone(s.saved)
	}
	for name, d := range s.disk {
		next.files[name] = d.data
	}
	if err := next.setChart(s.loaded()); err != nil {
		return nil, err
	}
	return next.sealed()
}

// Resolver reads typed paths against the keys that exist.
func (s *Snapshot) Resolver() model.Resolver { return model.Resolver{Values: s.Shown()} }
