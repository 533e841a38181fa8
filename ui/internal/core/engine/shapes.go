package engine

import (
	"cmp"
	"context"

	"helm-tweak/render/shape"
	"helm-tweak/ui/internal/core/workspace"
)

// Shapes returns the key index of a snapshot's chart, which the caller closes. Its
// probes use the engine's worker, and need not take turns with the other methods.
func (e *Engine) Shapes(s *workspace.Snapshot) *shape.KeyIndex { return shape.Open(e.releaseOf(s)) }

// Schema returns what may stand under each key as a JSON Schema. Its errors are those of shape.Schema.
func (e *Engine) Schema(ctx context.Context, s *workspace.Snapshot) ([]byte, error) {
	return shape.Schema(ctx, e.releaseOf(s))
}

func (e *Engine) releaseOf(s *workspace.Snapshot) shape.Release {
	return shape.Release{
		Chart: s.Chart, Options: s.Options, User: s.User, CRDs: cmp.Or(s.Checks, &e.given).CRDs, Renderer: e.started.Load(), Cache: shape.UserCache(),
	}
}
