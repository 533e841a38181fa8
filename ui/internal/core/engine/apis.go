package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"helm-tweak/render"
	"helm-tweak/render/check"
	"helm-tweak/ui/internal/core/workspace"
)

// A mended render is one that gets past a failure once the cluster is taken to have more APIs.
type mended struct {
	apis     []string
	snapshot *workspace.Snapshot
	result   *render.Result
}

func (m *mended) condition() string {
	return fmt.Sprintf("the cluster has %s (--api-versions)", strings.Join(m.apis, " and "))
}

// withMoreAPIs returns nil unless a template fails only for want of APIs that the chart asks about.
func (e *Engine) withMoreAPIs(ctx context.Context, s *workspace.Snapshot, failed *render.Result) (*mended, error) {
	if failed.Failure == nil || failed.Failure.Kind != render.FailureTemplate || s.Cluster != nil {
		return nil, nil
	}
	try := func(apis []string) (*mended, error) {
		with := *s
		with.Options.APIVersions = slices.Concat(s.Options.APIVersions, apis)
		other, err := e.second(&with)
		if err != nil {
			return nil, err
		}
		result, err := other.Render(ctx, &with)
		if err != nil || slices.ContainsFunc(result.Failures(), func(f *render.Failure) bool { return f.Error() == failed.Failure.Error() }) {
			return nil, err
		}
		return &mended{apis, &with, result}, nil
	}
	absent := slices.DeleteFunc(slices.Clone(s.Chart.AskedAPIs()), func(api string) bool { return slices.Contains(s.Options.APIVersions, api) })
	if len(absent) == 0 {
		return nil, nil
	}
	all, err := try(absent)
	for i := 0; all != nil && len(absent) > 1 && i < len(absent); i++ {
		if one, err := try(absent[i : i+1]); one != nil || err != nil {
			return one, err
		}
	}
	return all, err
}

// underMoreAPIs turns such a failure into a warning, since which APIs the cluster has is a guess.
func (e *Engine) underMoreAPIs(ctx context.Context, s *workspace.Snapshot, rendered *render.Result, found []check.Finding) ([]check.Finding, error) {
	m, err := e.withMoreAPIs(ctx, s, rendered)
	if m == nil {
		return found, err
	}
	other := e.other.Load()
	if err := other.follow(m.snapshot); err != nil {
		return nil, err
	}
	theirs, err := other.checkerOf(m.snapshot).Check(ctx, m.snapshot.Stack().WithTarget(), m.result)
	return check.Unless(m.condition(), found, check.Outcome{Findings: theirs}), err
}

// Excuse says why a snapshot's render failed, if that is only for what is not
// known of the cluster. Otherwise it returns "".
func (e *Engine) Excuse(ctx context.Context, s *workspace.Snapshot, result *render.Result) (string, error) {
	if result.Failure == nil {
		return "", nil
	}
	if result.Failure.Lookup {
		return result.Failure.Template + " needs what lookup would find in the cluster", nil
	}
	m, err := e.withMoreAPIs(ctx, s, result)
	if m == nil || m.result.Failure != nil {
		return "", err
	}
	return "it renders only if " + m.condition(), nil
}
