package core

import (
	"context"

	"helm-tweak/render/check"
	"helm-tweak/ui/internal/core/engine"
	"helm-tweak/ui/internal/core/workspace"
)

// Ignore returns the edit that silences a finding of the target's check with a comment. It writes nothing.
func (s *Session) Ignore(ctx context.Context, t Target, f check.Finding) (edit workspace.Insertion, err error) {
	if t.hasReleases() && len(f.Releases) > 0 {
		t.Release = f.Releases[0]
	}
	err = s.request(t).withRelease(ctx, opening{chartOptional: true}, func(now *workspace.Snapshot, _ *engine.Engine) (err error) {
		edit, _, err = now.Ignore(f)
		return err
	})
	return edit, err
}
