// Package shape knows what may stand under a key, set or not: its type, fields,
// choices and documentation.
//
// It merges the chart's schemas, the type of the field where the key lands, what
// templates read below the key, and the chart's comments. A key's name is never
// evidence. Where a key lands is found by rendering a marker there.
package shape

import (
	"slices"
	"strings"
	"sync"
	"time"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/internal/kube"
)

// A KeyIndex holds the shapes of one chart's keys. At is quick and never renders;
// Probe and Survey add where keys land. It is safe for concurrent use.
type KeyIndex struct {
	chart     *render.Chart
	options   render.Options
	reach     *render.Reach
	sources   []source
	subcharts []render.Subchart
	crds      []render.File

	mu       sync.RWMutex
	sites    *landingTree
	types    map[[2]string]kube.Type // by API version and kind
	surveyed bool

	workers workers
}

// New reads the chart, which takes a while. crds are files of definitions
// besides the chart's own. The caller closes the index.
func New(chart *render.Chart, options render.Options, user model.Values, crds []render.File) *KeyIndex {
	options.ShowOnly, options.PostRenderer, options.Kustomize, options.IncludeCRDs = nil, nil, nil, false
	options.SkipSchemaValidation = true // markers fit no schema
	ix := &KeyIndex{
		chart: chart, options: options, reach: chart.Reach(user), sources: sourcesOf(chart), crds: slices.Clone(crds),
		subcharts: chart.Subcharts(), sites: &landingTree{}, types: map[[2]string]kube.Type{},
	}
	for _, f := range chart.Files() {
		if strings.Contains(f.Name, "/crds/") && !strings.Contains(f.Name, "/templates/") {
			ix.crds = append(ix.crds, f)
		}
	}
	ix.At(nil, nil).Fields() // parses whatever is parsed on first use
	return ix
}

// Close ends the work in hand.
func (ix *KeyIndex) Close() { ix.workers.close() }

// typeOf returns the type of a manifest's object, looking for the definition of
// a custom resource in the files and then among the other manifests.
func (ix *KeyIndex) typeOf(m *render.Manifest, others []*render.Manifest) kube.Type {
	id := [2]string{m.APIVersion, m.Kind}
	ix.mu.RLock()
	t, seen := ix.types[id]
	ix.mu.RUnlock()
	if seen {
		return t
	}
	t = kube.TypeOf(m.APIVersion, m.Kind, nil)
	streams := slices.Clone(ix.crds)
	for _, other := range others {
		if other.Kind == "CustomResourceDefinition" && !t.Known() {
			streams = append(streams, render.File{Data: []byte(other.Text)})
		}
	}
	for i := 0; i < len(streams) && !t.Known(); i++ {
		t = kube.TypeOf(m.APIVersion, m.Kind, kube.FindDefinition(streams[i].Data, &kube.Object{APIVersion: m.APIVersion, Kind: m.Kind}))
	}
	ix.mu.Lock()
	defer ix.mu.Unlock()
	ix.types[id] = t
	return t
}

// workers lends out a renderer of the index's own, so that no preview waits for a
// probe. Its process ends when it has been idle for a while.
type workers struct {
	mu       sync.Mutex
	renderer *render.Renderer
	users    int
	idle     *time.Timer
	closed   bool
}

func (w *workers) borrow(chart *render.Chart, options render.Options) (*render.Renderer, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed {
		return nil, render.ErrClosed
	}
	if w.renderer == nil {
		var err error
		w.renderer, err = render.NewRenderer(chart, options)
		if err != nil {
			return nil, err
		}
	}
	w.users++
	return w.renderer, nil
}

func (w *workers) giveBack() {
	const idleFor = 5 * time.Second
	w.mu.Lock()
	defer w.mu.Unlock()
	w.users--
	if w.idle != nil {
		w.idle.Stop()
	}
	w.idle = time.AfterFunc(idleFor, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		if w.users == 0 && w.renderer != nil {
			w.renderer.Close()
			w.renderer = nil
		}
	})
}

func (w *workers) close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.closed = true
	if w.renderer != nil {
		w.renderer.Close()
	}
}
