// Package engine renders, checks and exports snapshots.
package engine

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"sync/atomic"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/check"
	"helm-tweak/render/diff"
	"helm-tweak/render/upgrade"
	"helm-tweak/ui/internal/core/workspace"
)

// An Engine renders and checks snapshots, following them from chart to chart.
// Its methods take turns, but a Render may overtake a Check or Trace whose
// context has ended.
type Engine struct {
	renderer *render.Renderer
	// started is the renderer too, for those who do not take turns.
	started atomic.Pointer[render.Renderer]
	owner   *Engine // whose other this is, or nil
	chart   *render.Chart
	options render.Options

	checker   *check.Checker
	given     check.Config
	config    check.Config // the given one, with what the snapshot adds
	kubeGuess string       // of the chart that the checker was made for
	// other tries what else a guess could have been, once that is needed.
	other atomic.Pointer[Engine]
}

// New returns an engine, which starts its worker when it first has a chart.
func New(config check.Config) *Engine { return &Engine{given: config} }

// Configure sets how later snapshots are checked.
func (e *Engine) Configure(config check.Config) { e.given = config }

// Close ends the workers.
func (e *Engine) Close() {
	if e.renderer != nil {
		e.renderer.Close()
	}
	if other := e.other.Load(); other != nil {
		other.Close()
	}
}

// Prepare has the worker load a chart, so it pays to call this early. It fails
// on options that Helm would refuse.
func (e *Engine) Prepare(chart *render.Chart, options render.Options) (err error) {
	switch {
	case e.renderer == nil && e.owner != nil && e.owner.renderer != nil:
		e.renderer, err = e.owner.renderer.Beside(chart, options)
	case e.renderer == nil:
		e.renderer, err = render.NewRenderer(chart, options)
	case chart != e.chart || !reflect.DeepEqual(options, e.options):
		err = e.renderer.Switch(chart, options)
	default:
		return nil
	}
	if err != nil {
		return err
	}
	e.chart, e.options = chart, options
	e.started.Store(e.renderer)
	return nil
}

func (e *Engine) follow(s *workspace.Snapshot) error { return e.Prepare(s.Chart, s.Options) }

// checkerOf returns the checker for a snapshot that the renderer follows.
func (e *Engine) checkerOf(s *workspace.Snapshot) *check.Checker {
	config := *cmp.Or(s.Checks, &e.given)
	config.KubeVersion, config.Placeholders = s.Options.KubeVersion, slices.Concat(config.Placeholders, s.Tokens)
	config.Helm, config.Sync, config.Policy = s.Helm, s.Method().Sync, check.Policy{}
	if guess, _ := s.Chart.KubeVersion(); e.checker == nil || !sameConfig(config, e.config) || guess != e.kubeGuess {
		checker := check.New(s.Chart, e.renderer, config)
		checker.Inherit(e.checker)
		e.kubeGuess, e.config, e.checker = guess, config, checker
	}
	e.checker.Switch(s.Chart)
	return e.checker
}

// sameConfig tells Definitions and Owners by their identity, since other goroutines use what they hold.
func sameConfig(a, b check.Config) bool {
	same := a.Definitions == b.Definitions && a.Owners == b.Owners
	a.Definitions, b.Definitions, a.Owners, b.Owners = nil, nil, nil, nil
	return same && reflect.DeepEqual(a, b)
}

// Render renders quickly, with generated values held still.
func (e *Engine) Render(ctx context.Context, s *workspace.Snapshot) (*render.Result, error) {
	return e.RenderChart(ctx, s.Chart, s.Options, s.User)
}

// Preview is Render ahead of all other work.
func (e *Engine) Preview(ctx context.Context, s *workspace.Snapshot) (*render.Result, error) {
	if err := e.follow(s); err != nil {
		return nil, err
	}
	return e.renderer.Preview(ctx, s.User)
}

// RenderChart is Render for values that no snapshot holds.
func (e *Engine) RenderChart(ctx context.Context, chart *render.Chart, options render.Options, user model.Values) (*render.Result, error) {
	if err := e.Prepare(chart, options); err != nil {
		return nil, err
	}
	return e.renderer.Render(ctx, user)
}

// Exact renders with Helm's own engine.
func (e *Engine) Exact(ctx context.Context, s *workspace.Snapshot) (*render.Result, error) {
	if err := e.follow(s); err != nil {
		return nil, err
	}
	return e.renderer.Exact(ctx, s.User)
}

// Confirm renders with both engines and returns Helm's result if they differ.
func (e *Engine) Confirm(ctx context.Context, s *workspace.Snapshot) (*render.Result, error) {
	if err := e.follow(s); err != nil {
		return nil, err
	}
	return e.renderer.Confirm(ctx, s.User)
}

// Check returns the findings of the snapshot that was rendered last, but for those that are ignored.
func (e *Engine) Check(ctx context.Context, s *workspace.Snapshot, result *render.Result) ([]check.Finding, error) {
	findings, err := e.unsifted(ctx, s, result)
	findings, _ = s.Sift(findings)
	return findings, err
}

func (e *Engine) unsifted(ctx context.Context, s *workspace.Snapshot, result *render.Result) ([]check.Finding, error) {
	if !s.HasChart() { // every key would be unknown
		if s.Declared == nil {
			return nil, nil
		}
		return workspace.OwnFaults(s.Declared, *cmp.Or(s.Checks, &e.config))
	}
	findings, err := e.checkerOf(s).Check(ctx, s.Stack().WithTarget(), result)
	if err == nil && s.Helm.Guess {
		findings, err = e.underBoth(ctx, s, result, findings)
	}
	if err == nil {
		findings, err = e.underMoreAPIs(ctx, s, result, findings)
	}
	if err != nil {
		return nil, err
	}
	return s.Review(e.config, findings, result), nil
}

// Trace returns the provenance of a result.
func (e *Engine) Trace(ctx context.Context, result *render.Result) (*render.Trace, error) {
	return e.renderer.Trace(ctx, result)
}

// Findings renders and checks a snapshot. An error means that Helm would refuse
// it, so a render that fails is confirmed by Helm's own engine first.
func (e *Engine) Findings(ctx context.Context, s *workspace.Snapshot) ([]check.Finding, error) {
	a, err := e.Audit(ctx, s)
	return a.Findings, err
}

// An Audit is all that a check of a snapshot has found.
type Audit struct {
	Findings []check.Finding
	Silenced []check.Silenced
	Result   *render.Result
}

// Audit is Findings, with what is ignored and what was rendered.
func (e *Engine) Audit(ctx context.Context, s *workspace.Snapshot) (a Audit, err error) {
	if a.Result, err = e.verdict(ctx, s); err != nil {
		return a, err
	}
	a.Findings, err = e.unsifted(ctx, s, a.Result)
	a.Findings, a.Silenced = s.Sift(a.Findings)
	return a, err
}

func (e *Engine) verdict(ctx context.Context, s *workspace.Snapshot) (*render.Result, error) {
	result, err := e.Render(ctx, s)
	if err == nil && result.Failure != nil {
		return e.Confirm(ctx, s)
	}
	return result, err
}

// Changes compares an earlier snapshot with a later one's result from this engine.
// Either snapshot may be nil. Using one engine for both keeps generated values the same.
func (e *Engine) Changes(ctx context.Context, before, after *workspace.Snapshot, now *render.Result, o diff.Options) ([]diff.Change, error) {
	o.Namespace = e.options.Namespace
	if before == nil {
		return diff.Resources(nil, now.Manifests, o), nil
	}
	old, err := e.Render(ctx, before)
	if err != nil {
		return nil, err
	}
	if old.Failure != nil {
		return nil, fmt.Errorf("the earlier values do not render: %w", old.Failure)
	}
	var next upgrade.Side
	if after != nil {
		next = after.SideAfter(before, now)
	}
	o.Values = append(o.Values, before.Secrets())
	if o.Hazards == nil {
		o.Hazards = append([]upgrade.Hazard{}, upgrade.Compare(before.Side(old), next, cmp.Or(after, before).Method())...)
	}
	return diff.Resources(old.Manifests, now.Manifests, o), nil
}
