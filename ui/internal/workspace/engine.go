package workspace

import (
	"context"
	"reflect"
	"slices"

	"helm-tweak/render"
	"helm-tweak/render/check"
)

// An Engine renders and checks snapshots, following them from chart to chart.
// Its methods take turns on one goroutine.
type Engine struct {
	renderer *render.Renderer
	checker  *check.Checker
	chart    *render.Chart
	options  render.Options
	given    check.Config
	config   check.Config // the given one, with what the snapshot adds
}

// NewEngine starts a worker for the chart, so it pays to call this early.
func NewEngine(chart *render.Chart, options render.Options, config check.Config) (*Engine, error) {
	renderer, err := render.NewRenderer(chart, options)
	if err != nil {
		return nil, err
	}
	config.KubeVersion = options.KubeVersion
	return &Engine{renderer: renderer, checker: check.New(chart, renderer, config), chart: chart, options: options, given: config, config: config}, nil
}

// Configure sets how later snapshots are checked.
func (e *Engine) Configure(config check.Config) { e.given = config }

// Close ends the workers.
func (e *Engine) Close() { e.renderer.Close() }

func (e *Engine) follow(s *Snapshot) error {
	if s.Chart != e.chart || !reflect.DeepEqual(s.Options, e.options) {
		if err := e.renderer.Switch(s.Chart, s.Options); err != nil {
			return err
		}
		e.checker.Switch(s.Chart)
		e.chart, e.options = s.Chart, s.Options
	}
	config := e.given
	if config.KubeVersion = s.Options.KubeVersion; s.manifest != nil {
		config.Placeholders = slices.Concat(config.Placeholders, s.manifest.values.Tokens)
	}
	if !reflect.DeepEqual(config, e.config) {
		e.config, e.checker = config, check.New(s.Chart, e.renderer, config)
	}
	return nil
}

// Render renders quickly, with generated values held still.
func (e *Engine) Render(ctx context.Context, s *Snapshot) (*render.Result, error) {
	if err := e.follow(s); err != nil {
		return nil, err
	}
	return e.renderer.Render(ctx, s.User)
}

// Exact renders with Helm's own engine.
func (e *Engine) Exact(ctx context.Context, s *Snapshot) (*render.Result, error) {
	if err := e.follow(s); err != nil {
		return nil, err
	}
	return e.renderer.Exact(ctx, s.User)
}

// Confirm renders with both engines and returns Helm's result if they differ.
func (e *Engine) Confirm(ctx context.Context, s *Snapshot) (*render.Result, error) {
	if err := e.follow(s); err != nil {
		return nil, err
	}
	return e.renderer.Confirm(ctx, s.User)
}

// Check returns the findings of the snapshot that was rendered last.
func (e *Engine) Check(ctx context.Context, s *Snapshot, result *render.Result) ([]check.Finding, error) {
	findings, err := e.checker.Check(ctx, s.Layers, result)
	if m := s.manifest; m != nil && err == nil {
		findings = e.config.ForRelease(findings, result, m.Release, s.Layers, m.values.Faults)
	}
	return findings, err
}

// Trace returns the provenance of a result.
func (e *Engine) Trace(ctx context.Context, result *render.Result) (*render.Trace, error) {
	return e.renderer.Trace(ctx, result)
}

// Findings renders and checks a snapshot. An error means that Helm would refuse
// it, so a render that fails is confirmed by Helm's own engine first.
func (e *Engine) Findings(ctx context.Context, s *Snapshot) ([]check.Finding, error) {
	result, err := e.Render(ctx, s)
	if err == nil && result.Failure != nil {
		result, err = e.Confirm(ctx, s)
	}
	if err != nil {
		return nil, err
	}
	return e.Check(ctx, s, result)
}
