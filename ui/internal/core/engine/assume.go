package engine

import (
	"context"
	"slices"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/ui/internal/core/workspace"
)

// Assume returns the snapshot with a token for each key that the chart requires
// and that a Secret or file which cannot be read here could supply, if that
// makes it render.
func (e *Engine) Assume(ctx context.Context, s *workspace.Snapshot) (*workspace.Snapshot, error) {
	const most = 20
	for n, trial := 0, s; s.CanAssume() && n < most; n++ {
		result, err := e.Render(ctx, trial)
		if err != nil || result.Failure == nil {
			return trial, err
		}
		key, found := lacking(trial, result.Failure)
		if !found {
			break
		}
		trial, err = trial.Assume(key)
		if err != nil {
			break
		}
	}
	return s, nil
}

// lacking returns a key behind a failure that nothing has given a value.
func lacking(s *workspace.Snapshot, f *render.Failure) (model.Path, bool) {
	keys := slices.Clone(f.Keys)
	for _, v := range f.Violations {
		keys = append(keys, v.Key)
	}
	for _, key := range keys {
		v, _ := model.Lookup(s.Effective(), key)
		if _, set := s.Layers.Setter(key); len(key) > 0 && !set && (v == nil || v == "") && !key.InList() {
			return key, true
		}
	}
	return nil, false
}
