package engine

import (
	"context"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/secret"
	"helm-tweak/ui/internal/core/workspace"
)

// Redactors returns what hides the secrets of each member of a group, those that go into a Secret included.
func (e *Engine) Redactors(ctx context.Context, g workspace.Group) (workspace.Redactors, error) {
	all := make(workspace.Redactors, len(g))
	for i, s := range g {
		manifests, err := e.Manifests(ctx, s)
		if err != nil {
			return nil, err
		}
		all[i] = secret.NewRedactor(manifests, s.Secrets())
	}
	return all, nil
}

// Manifests returns as much of a release as renders here, which without its chart is nothing.
func (e *Engine) Manifests(ctx context.Context, s *workspace.Snapshot) ([]*render.Manifest, error) {
	if !s.HasChart() {
		return nil, nil
	}
	result, err := e.renderAssuming(ctx, s)
	if err != nil {
		return nil, err
	}
	return result.Manifests, nil
}

// LearnDeployed returns a snapshot on its cluster that also knows the Secrets which
// its chart looks up under the stored values. What is deployed may hold their data.
func (e *Engine) LearnDeployed(ctx context.Context, s *workspace.Snapshot) (*workspace.Snapshot, error) {
	stored := s.Cluster.Current
	if stored == nil || model.Equal(stored.Values, s.User) {
		return s, nil
	}
	result, err := e.Render(ctx, s.WithUser(stored.Values))
	if err != nil {
		return nil, err
	}
	next, err := s.Cluster.LearnSecrets(ctx, result)
	if err != nil || next == s.Cluster {
		return s, err
	}
	return s.OnCluster(next)
}
