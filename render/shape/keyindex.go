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

	"helm-tweak/model"
	"helm-tweak/render"
)

// A KeyIndex holds the shapes of one chart's keys. At is quick and never renders;
// Probe and Survey add where keys land. It is safe for concurrent use.
type KeyIndex struct {
	release   Release
	chart     *render.Chart
	reach     *render.Reach
	sources   []source
	subcharts []render.Subchart
	types     *objectTypes

	mu       sync.RWMutex
	sites    *landingTree
	surveyed bool

	workers workers
}

// A Release is what an index is made of.
type Release struct {
	Chart   *render.Chart
	Options render.Options
	User    model.Values
	// CRDs are files of definitions besides the chart's own.
	CRDs []render.File
	// Renderer, if set, is a warm one that probes use while it is on the chart. The caller keeps it.
	Renderer *render.Renderer
	Cache    *Cache
}

// New is Open for an index that shares nothing.
func New(chart *render.Chart, options render.Options, user model.Values, crds []render.File) *KeyIndex {
	return Open(Release{Chart: chart, Options: options, User: user, CRDs: crds})
}

// Open reads the chart, which takes a while. The caller closes the index.
func Open(r Release) *KeyIndex {
	crds := slices.Clone(r.CRDs)
	for _, f := range r.Chart.Files() {
		if strings.Contains(f.Name, "/crds/") && !strings.Contains(f.Name, "/templates/") {
			crds = append(crds, f)
		}
	}
	ix := &KeyIndex{release: r, chart: r.Chart, subcharts: r.Chart.Subcharts(), sites: &landingTree{}, types: typesIn(crds)}
	ix.workers.shared = r.Renderer
	var reading sync.WaitGroup
	reading.Go(func() { ix.sources = sourcesOf(r.Chart) })
	ix.reach = r.Chart.Reach(r.User)
	reading.Wait()
	ix.At(nil, nil).Fields() // parses whatever is parsed on first use
	return ix
}

// Close ends the work in hand.
func (ix *KeyIndex) Close() { ix.workers.close() }
