package workspace

import (
	"errors"
	"slices"

	"helm-tweak/model"
	"helm-tweak/ui/internal/core/files"
)

var errNoBase = errors.New("the environments have no layer that all of them, and no other release, share")

// baseLayer returns a member's strongest layer that all members have and no
// other release has, or -1. One that their own layers override goes first.
func (g Group) baseLayer(member int) int {
	shared, passed := make([][]int, len(g)), 0
	for m, s := range g {
		above := -1 // how many stand over its strongest own layer
		for i, l := range slices.Backward(s.Layers) {
			switch reach := s.Reach(i); {
			case len(g) < 2 || !l.Writable() || l.Sensitivity == model.Secret:
			case len(reach) == len(g)-1 && g.holdsAll(reach):
				shared[m] = append(shared[m], i)
			case len(reach) == 0 && above < 0:
				above = len(shared[m])
			}
		}
		if above < len(shared[m]) {
			passed = max(passed, above)
		}
	}
	if passed >= len(shared[member]) {
		return -1
	}
	return shared[member][passed]
}

// Base returns the document that the members share, as the first sees it, or
// nil. That is a layer, or the values.yaml of a chart that is theirs alone.
func (g Group) Base() *model.Document {
	s := g[0]
	if i := g.baseLayer(0); i >= 0 {
		return s.Layers[i].Document
	}
	if len(g) > 1 && len(s.Declared.Siblings()) == len(g) {
		return s.values.Base
	}
	return nil
}

// BaseValues returns what a member gets if it adds nothing to the base.
func (g Group) BaseValues() model.Values {
	s := g[0]
	var layers model.Layers
	for i, l := range s.Layers[:g.baseLayer(0)+1] {
		if len(s.Reach(i)) > 0 {
			layers = append(layers, l)
		}
	}
	shared, _ := layers.Merge() // part of a merge that succeeded
	return s.Stack().Over(shared)
}

// AtBase returns a member with every edit going to the base.
func (g Group) AtBase(member int) (*Snapshot, error) {
	s, base := g[member], g.Base()
	switch i := g.baseLayer(member); {
	case i >= 0:
		return s.Choosing(i)
	case base == nil:
		return nil, errNoBase
	}
	r := s.recipe
	r.assumed, r.source = nil, chartBase{s.recipe.source, commandLine{Arguments{Options: s.Options, Helm: s.Helm, Checks: s.Checks}, model.Layers{{Name: base.Name(), Kind: model.ChartDefaults}}}}
	return r.derive(s.Files)
}

// chartBase is the Source of a chart's own values.yaml, beneath its environments.
type chartBase struct {
	Source
	file commandLine
}

// Release implements Source.
func (c chartBase) Release(f *files.State, chart *LoadedChart) (Release, error) {
	return c.file.Release(f, chart)
}

// editBase returns the group after edits to its base.
func (g Group) editBase(edits ...model.Edit) (Group, error) {
	base := g.Base()
	if base == nil {
		return nil, errNoBase
	}
	doc, err := base.Apply(edits...)
	if err != nil {
		return nil, err
	}
	return g.write(doc)
}
