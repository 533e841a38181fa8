package render

import (
	"context"
	"errors"
	"slices"
	"sync"

	"helm-tweak/model"
	"helm-tweak/render/internal/protocol"
	"helm-tweak/render/internal/worker"
)

// ErrClosed is the error of a Renderer after Close.
var ErrClosed = errors.New("the renderer is closed")

// RunWorker serves renders and exits if this process was started as a worker,
// and returns at once if not. Call it first in main and in TestMain.
func RunWorker() { worker.Main() }

// input is everything that decides a render.
type input struct {
	chart   *Chart
	options *Options
	user    model.Values
	only    string              // as in an Exploration
	merged  func() model.Values // if set, stands in for the effective values
}

// A Renderer renders a chart again and again in a worker of the pool. It is safe
// for concurrent use, and does one render at a time, Confirm aside.
//
// The values given to its methods must never be changed afterwards.
type Renderer struct {
	main   *session
	second *session // for Confirm, so that Helm's engine never delays a preview
	post   postRenderer

	mu         sync.Mutex
	chart      *Chart
	options    *Options
	last       *Result // of Render
	distrusted map[*source]bool
}

// NewRenderer starts a worker without waiting for it. It fails on invalid
// options, or if the program has not called RunWorker.
func NewRenderer(c *Chart, o Options) (*Renderer, error) { return newRenderer(c, o, nil) }

// Beside returns another renderer, for work that takes turns with this one's. It
// starts no worker unless it must, to stay out of a preview's way.
func (r *Renderer) Beside(c *Chart, o Options) (*Renderer, error) { return newRenderer(c, o, r.main) }

func newRenderer(c *Chart, o Options, beside *session) (*Renderer, error) {
	if !worker.Enabled() {
		return nil, errors.New("render.RunWorker must be called first in main or TestMain")
	}
	r := &Renderer{main: newSession(beside), distrusted: map[*source]bool{}}
	if err := r.Switch(c, o); err != nil {
		return nil, err
	}
	r.second = newSession(r.main)
	_, _ = r.main.slot().worker() // the first render tries again, and reports
	return r, nil
}

// Switch makes later renders use this chart and these options. It is cheap
// when the chart is the present one or came from it by WithDefaults.
func (r *Renderer) Switch(c *Chart, o Options) error {
	o, err := o.resolved(c)
	if err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.chart, r.options = c, &o
	return nil
}

// Close ends the workers that no other renderer uses. Renders in progress return ErrClosed.
func (r *Renderer) Close() {
	r.second.close()
	r.main.close()
}

func (r *Renderer) input(user model.Values) input {
	r.mu.Lock()
	defer r.mu.Unlock()
	return input{chart: r.chart, options: r.options, user: user}
}

func (r *Renderer) trusts(c *Chart) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return !r.distrusted[c.source]
}

// Render renders with the tracer, which runs only the templates that the
// change since recent renders can affect, and keeps generated values still.
// A failed render is Result.Failure; the error is only the context's or ErrClosed.
func (r *Renderer) Render(ctx context.Context, user model.Values) (*Result, error) {
	result, err := r.render(ctx, r.input(user), asked)
	return r.post.finish(ctx, result, err)
}

// Preview is Render for someone who is typing. Whatever else the worker is
// rendering stops after the template in hand, and later renderers get other workers.
func (r *Renderer) Preview(ctx context.Context, user model.Values) (*Result, error) {
	r.main.reserve()
	result, err := r.render(ctx, r.input(user), previewed)
	return r.post.finish(ctx, result, err)
}

func (r *Renderer) render(ctx context.Context, in input, p priority) (*Result, error) {
	if !r.trusts(in.chart) {
		result, err := r.main.render(ctx, in, protocol.Verdict, p)
		if err == nil {
			result.Notes = append(result.Notes, fallbackNote)
		}
		return result, err
	}
	result, err := r.main.render(ctx, in, protocol.Fast, p)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.last = result
	return result, err
}

// Exact renders with Helm's engine. Without a Failure, the result's Text is
// byte for byte what helm template prints. Errors are as for Render.
func (r *Renderer) Exact(ctx context.Context, user model.Values) (*Result, error) {
	result, err := r.main.render(ctx, r.input(user), protocol.Exact, asked)
	return r.post.finish(ctx, result, err)
}

func (q *session) render(ctx context.Context, in input, mode protocol.Mode, p priority) (*Result, error) {
	a, err := q.ask(ctx, in, mode, p)
	if err != nil {
		return nil, err
	}
	return a.result(in), nil
}

func (a answer) result(in input) *Result {
	result := &Result{Manifests: a.manifests, Notes: a.Notes, NotesText: a.NotesText, Missed: a.Missed, input: in, all: a.manifests, unordered: a.Unordered, session: a.session}
	for _, fault := range in.chart.Staleness() {
		result.Notes = append(result.Notes, fault.Error())
	}
	if note := in.options.kubeVersionNote; note != "" {
		result.Notes = append(result.Notes, note)
	}
	for _, schema := range a.Skipped {
		result.Skipped = append(result.Skipped, SkippedSchema{schema.File, schema.Addresses, schema.Whole, in.violations(schema.Doubts)})
	}
	var failures []*Failure
	for _, f := range a.Failures {
		failures = append(failures, a.failure(f, in))
	}
	if len(in.options.ShowOnly) > 0 {
		var missing *Failure
		result.Manifests, missing = showOnly(in.chart.sdk(), a.manifests, in.options.ShowOnly)
		if missing != nil && len(failures) == 0 {
			failures = append(failures, missing)
		}
	} else if len(a.manifests) == 0 || a.manifests[0].Hook {
		result.lead = "\n"
	}
	if len(failures) > 0 {
		result.Failure, result.Others = failures[0], failures[1:]
	}
	return result
}

func (in input) violations(from []protocol.Violation) (violations []Violation) {
	effective := in.effective()
	for _, v := range from {
		violations = append(violations, Violation{in.chart.supplier(v.Key.Model(), effective), v.Message})
	}
	return violations
}

func (a answer) failure(from protocol.Failure, in input) *Failure {
	f := &Failure{
		Kind: FailureKind(from.Kind), Message: from.Message, Detail: from.Detail,
		Template: from.Template, Line: from.Line, ManifestLine: from.DocumentLine, Lookup: from.Lookup, Running: from.Running,
	}
	if i := slices.Index(a.Order, from.Document); i >= 0 {
		f.Manifest = a.manifests[i]
	}
	effective := in.effective()
	for _, key := range from.Keys {
		f.Keys = appendNew(f.Keys, in.chart.supplier(key.Model(), effective))
	}
	f.Violations = in.violations(from.Violations)
	return f
}

// effective returns a function that merges the values on first use.
func (in input) effective() func() model.Values {
	if in.merged != nil {
		return in.merged
	}
	return sync.OnceValue(func() model.Values {
		values, _ := in.chart.Effective(in.user) // without them, keys are named as they were read
		return values
	})
}

func appendNew(paths []model.Path, p model.Path) []model.Path {
	if len(p) == 0 || slices.ContainsFunc(paths, p.Equal) {
		return paths
	}
	return append(paths, p)
}
