package engine

import (
	"context"
	"errors"
	"slices"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/trial"
	"helm-tweak/ui/internal/core/workspace"
)

// Assume returns the snapshot with a token for each key that the chart requires
// and that a pipeline, or a Secret or file which cannot be read here, could supply, if that
// makes it render.
func (e *Engine) Assume(ctx context.Context, s *workspace.Snapshot) (*workspace.Snapshot, error) {
	const most = 20
	for n, guess := 0, s; (s.CanAssume() || s.IsUndeployed()) && n < most; n++ {
		result, err := e.Render(ctx, guess)
		if err != nil || result.Failure == nil {
			return guess, err
		}
		key, found := lacking(guess, result.Failure)
		if !found {
			break
		}
		guess, err = guess.Assume(key)
		if err != nil {
			break
		}
	}
	return s, nil
}

// lacking returns a key behind a failure that nothing has given a value.
func lacking(s *workspace.Snapshot, f *render.Failure) (model.Path, bool) {
	keys := slices.Clone(f.Keys)
	if name, ok := f.NilField(); ok && len(keys) > 0 {
		keys = []model.Path{keys[0].Child(name)}
	}
	for _, v := range f.Violations {
		keys = append(keys, v.Key)
	}
	for _, key := range keys {
		v, _ := model.Lookup(s.Effective(), key)
		if s.Lacks(key) && (v == nil || v == "") {
			return key, true
		}
	}
	return nil, false
}

func (e *Engine) renderAssuming(ctx context.Context, s *workspace.Snapshot) (*render.Result, error) {
	s, err := e.Assume(ctx, s)
	if err != nil {
		return nil, err
	}
	return e.verdict(ctx, s)
}

// Renders reports whether a release is seen to render.
func (e *Engine) Renders(ctx context.Context, s *workspace.Snapshot) bool {
	result, err := e.renderAssuming(ctx, s)
	return err == nil && result.Failure == nil
}

// errNeitherRenders is the error of RenderAlike where a failure hides whatever differs.
var errNeitherRenders = errors.New("it does not render here, before or after")

// RenderAlike reports whether two versions of a release give the same objects.
func (e *Engine) RenderAlike(ctx context.Context, a, b *workspace.Snapshot) (bool, error) {
	x, err := e.renderAssuming(ctx, a)
	if err != nil {
		return false, err
	}
	y, err := e.renderAssuming(ctx, b)
	if err != nil {
		return false, err
	}
	if x.Failure != nil && y.Failure != nil {
		return false, errNeitherRenders
	}
	return trial.Same(x, y), nil
}
