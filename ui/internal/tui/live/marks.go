package live

import (
	"context"

	"helm-tweak/render"
	"helm-tweak/render/diff"
	"helm-tweak/ui/internal/core/engine"
	"helm-tweak/ui/internal/core/files"
	"helm-tweak/ui/internal/core/workspace"
)

// marks holds the renders that a new one is compared with.
type marks struct {
	lastGood *render.Result
	baseline baseline
}

// A baseline is the render of the saved values.
type baseline struct {
	files   *files.State
	chart   *render.Chart
	subject string
	facts   *render.Facts
	result  *render.Result
}

// follow renders the saved values again if they are others now.
func (m *marks) follow(ctx context.Context, e *engine.Engine, s *workspace.Snapshot) error {
	chart := s.Chart
	if s.Layers[0].IsDefaults() {
		chart = nil // it changes with each edit, and says nothing of what is saved
	}
	if s.Subject() != m.baseline.subject && s.Declared != nil || s.Options.Facts != m.baseline.facts {
		m.lastGood, m.baseline = nil, baseline{}
	}
	if s.Files.SameDisk(m.baseline.files) && m.baseline.chart == chart {
		return nil
	}
	m.baseline = baseline{files: s.Files, chart: chart, subject: s.Subject(), facts: s.Options.Facts}
	if len(s.Files.Unsaved()) == 0 {
		return nil // the render that follows is the baseline
	}
	saved, err := s.Saved()
	if err == nil {
		m.baseline.result, err = e.Preview(ctx, saved)
	}
	if err != nil {
		m.baseline = baseline{}
	}
	return err
}

// on completes the update of a render.
func (m *marks) on(u Update) Update {
	if m.baseline.result == nil || len(u.Snapshot.Files.Unsaved()) == 0 {
		m.baseline.result = u.Result
	}
	if u.Result.Failure == nil {
		if m.baseline.result.Failure == nil {
			u.Unsaved = diff.Changes(m.baseline.result.Manifests, u.Result.Manifests)
		}
		if m.lastGood != nil {
			u.Fresh = diff.Changes(m.lastGood.Manifests, u.Result.Manifests)
		}
		m.lastGood = u.Result
	}
	u.Stage = Rendered
	return u
}
