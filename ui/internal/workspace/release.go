package workspace

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"

	"helm-tweak/model"
	"helm-tweak/model/source"
	"helm-tweak/render"
	"helm-tweak/render/check"
)

// A ReleaseInput names a release in a GitOps manifest.
type ReleaseInput struct {
	Release *source.Release
	// Chart loads the chart that a version of the manifest names.
	Chart func(source.Chart) (*render.Chart, error)
	// Options hold the command line's, which win over the manifest's.
	Options render.Options
	// Namespace is for a manifest that names none.
	Namespace string
}

// manifest is the part of a snapshot that only a release from a manifest has.
type manifest struct {
	ReleaseInput
	values *source.Values
	// chart is as it was loaded; Snapshot.Chart may be it without its defaults.
	chart *loadedChart
	// assumed are keys that the chart requires and that a stand-in must supply.
	assumed []model.Path
}

type loadedChart struct {
	*render.Chart
	files func() source.ChartFiles
	bare  func() (*render.Chart, error)
}

func newLoadedChart(c *render.Chart) *loadedChart {
	return &loadedChart{
		Chart: c,
		bare:  sync.OnceValues(func() (*render.Chart, error) { return c.WithDefaults(nil) }),
		files: sync.OnceValue(func() (files source.ChartFiles) {
			files.Defaults, _ = c.Effective(nil) // the render reports defaults that do not merge
			if info, err := os.Stat(c.Path()); err == nil && info.IsDir() {
				files.Dir = c.Path()
				return files
			}
			files.Files = map[string][]byte{}
			for _, f := range c.Files() {
				files.Files[strings.TrimPrefix(f.Name, c.Name()+"/")] = f.Data
			}
			return files
		}),
	}
}

// LoadRelease reads a release into a first snapshot.
func LoadRelease(in ReleaseInput) (*Snapshot, error) {
	chart, err := in.Chart(in.Release.Chart)
	if err != nil {
		return nil, err
	}
	s := &Snapshot{files: map[string][]byte{}, disk: map[string]*diskFile{}, manifest: &manifest{ReleaseInput: in, chart: newLoadedChart(chart)}}
	if err := s.rebuild(s.read); err != nil {
		return nil, err
	}
	s.saved = s.Layers
	return s.sealed()
}

// Release returns the release if it comes from a manifest, or nil.
func (s *Snapshot) Release() *source.Release {
	if s.manifest == nil {
		return nil
	}
	return s.manifest.Release
}

// read gives a draft's version of a file. A file that is asked for the first
// time becomes one of the draft's, to be watched and perhaps edited.
func (s *Snapshot) read(name string) ([]byte, error) {
	if _, known := s.disk[name]; !known {
		disk, err := readDisk(name)
		if err != nil {
			return nil, err
		}
		s.files[name], s.disk[name] = disk.data, disk
	}
	if _, known := s.files[name]; !known {
		s.files[name] = s.disk[name].data
	}
	if s.disk[name].missing && s.files[name] == nil {
		return nil, &readError{name, fs.ErrNotExist}
	}
	return s.files[name], nil
}

// rebuild derives a draft's layers and options from its manifests.
func (s *Snapshot) rebuild(read source.ReadFunc) error {
	m := *s.manifest
	var err error
	if m.Release, err = m.Release.Reread(read); err != nil {
		return err
	}
	if m.values, err = m.Release.Values(m.chart.files()); err != nil {
		return err
	}
	chart := m.chart.Chart
	if m.values.NoDefaults {
		if chart, err = m.chart.bare(); err != nil {
			return err
		}
	}
	if chart != s.Chart {
		s.Chart, s.defaults = chart, nil
	}
	layers, target := slices.Clone(m.values.Layers), m.values.Target
	if old := s.manifest.values; old != nil && s.Target != old.Target { // the user chose another
		if i := slices.IndexFunc(layers, func(l model.Layer) bool { return l.Flag == nil && l.String() == s.Layers[s.Target].String() }); i >= 0 {
			target = i
		}
	}
	if i := lastStandIn(layers); i >= 0 {
		for _, key := range m.assumed {
			if layers[i].Document, err = layers[i].Document.Apply(model.Set(key, source.Token(layers[i]))); err != nil {
				return err
			}
		}
	}
	s.manifest, s.Layers, s.Target, s.Options = &m, layers, target, m.options()
	return nil
}

func lastStandIn(layers model.Layers) int {
	for i, l := range slices.Backward(layers) {
		if l.StandIn && l.Document != nil {
			return i
		}
	}
	return -1
}

func (m *manifest) options() render.Options {
	o, r := m.Options, m.Release
	o.ReleaseName, o.Namespace = r.Name, cmp.Or(o.Namespace, r.Namespace, m.Namespace)
	o.KubeVersion, o.APIVersions = cmp.Or(o.KubeVersion, r.KubeVersion), slices.Concat(o.APIVersions, r.APIVersions)
	o.SkipTests, o.SkipSchemaValidation = o.SkipTests || r.SkipTests, o.SkipSchemaValidation || r.SkipSchemaValidation
	o.Kustomize = (*render.Kustomize)(r.PostRender)
	return o
}

// intercept lets a manifest's parameters take an edit, or step out of its way.
// It returns a draft, and whether that holds the edit.
func (s *Snapshot) intercept(e model.Edit) (next *Snapshot, done bool, err error) {
	next = s.draft()
	for s.manifest != nil && !done {
		var doc *model.Document
		if doc, done, err = next.manifest.values.Intercept(e); doc == nil || err != nil {
			break
		}
		if !next.holds(doc) {
			return nil, false, errors.New(doc.Name() + " cannot be saved")
		}
		if err = next.put(doc); err != nil {
			break
		}
	}
	return next, done, err
}

// Assume returns the snapshot with a token for each key that the chart requires
// and that a Secret or file which cannot be read here could supply, if that
// makes it render.
func (e *Engine) Assume(ctx context.Context, s *Snapshot) (*Snapshot, error) {
	const most = 20
	for trial := s; lastStandIn(s.Layers) >= 0 && len(trial.manifest.assumed) < most; {
		result, err := e.Render(ctx, trial)
		if err != nil || result.Failure == nil {
			return trial, err
		}
		keys := result.Failure.Keys
		for _, v := range result.Failure.Violations {
			keys = append(slices.Clip(keys), v.Key)
		}
		i := slices.IndexFunc(keys, func(key model.Path) bool {
			v, _ := model.Lookup(trial.Effective(), key)
			_, set := trial.Layers.Setter(key)
			return len(key) > 0 && !set && (v == nil || v == "") && key.UpToList().Equal(key)
		})
		if i < 0 {
			break
		}
		m := *trial.manifest
		m.assumed = append(slices.Clip(m.assumed), keys[i])
		trial = trial.draft()
		trial.manifest = &m
		if trial.rebuild(trial.read) != nil {
			break
		}
		trial.saved = trial.Layers
		if trial, err = trial.sealed(); err != nil {
			break
		}
	}
	return s, nil
}

// Faults returns what is wrong with the manifest, or missing from its values,
// without rendering it.
func (s *Snapshot) Faults() []check.Finding {
	if s.manifest == nil {
		return nil
	}
	return check.Config{}.ForRelease(nil, nil, s.manifest.Release, s.Layers, s.manifest.values.Faults)
}

// OwnFaults returns the mistakes in a release's manifest that are mistakes with any chart.
func (s *Snapshot) OwnFaults(config check.Config) []check.Finding {
	faults := slices.DeleteFunc(slices.Clone(s.manifest.values.Faults), func(f source.Fault) bool {
		return f.NeedsChart || f.Grade != source.Refused && f.Grade != source.Suspect
	})
	return config.ForRelease(nil, nil, s.manifest.Release, s.Layers, faults)
}
