package engine

import (
	"cmp"

	"helm-tweak/render/shape"
	"helm-tweak/ui/internal/core/workspace"
)

// Shapes returns the key index of a snapshot's chart, which the caller closes. It has
// a worker of its own, so this need not take turns with the other methods.
func (e *Engine) Shapes(s *workspace.Snapshot) *shape.KeyIndex {
	return shape.New(s.Chart, s.Options, s.User, cmp.Or(s.Checks, &e.given).CRDs)
}
