package workspace

import (
	"errors"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render/check"
	"helm-tweak/ui/internal/files"
)

var errNoBase = errors.New("the environments have no layer that all of them, and no other release, share")

// baseLayer returns a member's strongest layer that all members have and no
// other release has, or -1.
func (g Group) baseLayer(member int) int {
	s := g[member]
	for i, l := range slices.Backward(s.Layers) {
		if len(g) > 1 && l.Writable() && len(s.Reach(i)) == len(g)-1 && g.holdsAll(s.Reach(i)) && !strings.HasPrefix(l.Part, "Secret ") {
			return i
		}
	}
	return -1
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
	shared, _ := s.Layers[:g.baseLayer(0)+1].Merge() // part of a merge that succeeded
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
	r.assumed, r.source = nil, chartBase{s.recipe.source, commandLine{Arguments{Options: s.Options, Helm: s.Helm}, model.Layers{{Name: base.Name(), Defaults: true}}}, s.Checks}
	return r.derive(s.Files)
}

// chartBase is the Source of a chart's own values.yaml, beneath its environments.
type chartBase struct {
	Source
	file   commandLine
	checks *check.Config
}

// Release implements Source.
func (c chartBase) Release(f *files.State, chart *Chart) (Release, error) {
	r, err := c.file.Release(f, chart)
	r.Checks = c.checks
	return r, err
}

// editBase returns the group after an edit to its base.
func (g Group) editBase(edit model.Edit) (Group, error) {
	base := g.Base()
	if base == nil {
		return nil, errNoBase
	}
	return g.write(base, edit)
}
