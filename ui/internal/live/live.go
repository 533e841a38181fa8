// Package live renders and checks in the background while the user types.
package live

import (
	"context"
	"fmt"
	"sync"
	"time"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/check"
	"helm-tweak/render/diff"
	"helm-tweak/ui/internal/engine"
	"helm-tweak/ui/internal/files"
	"helm-tweak/ui/internal/workspace"
)

// A Request asks for a snapshot's preview, or for that of edits still being typed.
type Request struct {
	Snapshot *workspace.Snapshot
	Edits    []model.Edit
}

// A Stage says how far the work on a request has come.
type Stage int

// The stages, in order.
const (
	Rendered Stage = iota + 1
	Checked
	Traced
)

// An Update is all that is known so far about one request.
type Update struct {
	Number   int64 // as Submit returned it
	Stage    Stage
	Err      error // the edits do not apply, or the renderer failed; nothing else is set
	Snapshot *workspace.Snapshot
	Result   *render.Result
	Unsaved  map[*render.Manifest]diff.Marks // what differs from the saved values' render
	Fresh    map[*render.Manifest]diff.Marks // what differs from the last good render
	Findings []check.Finding
	Trace    *render.Trace
}

// Live renders and checks in the background. Only the newest request counts:
// typing never waits, and never builds a queue.
type Live struct {
	engine  *engine.Engine
	updates chan Update
	wake    chan struct{}
	ctx     context.Context
	stop    context.CancelFunc

	mu        sync.Mutex
	number    int64
	request   *Request
	jobs      []func(*engine.Engine)
	interrupt func() // tells the work in hand that something newer waits

	lastGood *render.Result
	baseline baseline
}

// A baseline is the render of the saved values.
type baseline struct {
	files   *files.State
	chart   *render.Chart
	subject string
	result  *render.Result
}

// New takes over the engine until Close.
func New(e *engine.Engine) *Live {
	l := &Live{engine: e, updates: make(chan Update), wake: make(chan struct{}, 1), interrupt: func() {}}
	l.ctx, l.stop = context.WithCancel(context.Background())
	go l.run()
	return l
}

// Close stops the work and ends the engine's workers.
func (l *Live) Close() {
	l.stop()
	l.engine.Close()
}

// Next waits for an update. It reports false after Close.
func (l *Live) Next() (Update, bool) {
	select {
	case u := <-l.updates:
		return u, true
	case <-l.ctx.Done():
		return Update{}, false
	}
}

// Submit replaces any earlier request, and returns the number of its updates.
func (l *Live) Submit(r Request) int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.number, l.request = l.number+1, &r
	l.interrupt()
	l.signal()
	return l.number
}

// Do runs a job on the engine between two requests, and waits for it.
func (l *Live) Do(job func(context.Context, *engine.Engine)) {
	done := make(chan struct{})
	l.mu.Lock()
	l.jobs = append(l.jobs, func(e *engine.Engine) {
		defer close(done)
		job(l.ctx, e)
	})
	l.signal()
	l.mu.Unlock()
	select {
	case <-done:
	case <-l.ctx.Done():
	}
}

func (l *Live) signal() {
	select {
	case l.wake <- struct{}{}:
	default:
	}
}

const (
	// patience is how long a render may go on once a newer request waits. Short
	// ones finish, so that the preview moves while a key is held down.
	patience = 300 * time.Millisecond
	// idleTime is how long the keys must rest before Helm's engine confirms.
	idleTime = 500 * time.Millisecond
)

func (l *Live) run() {
	var unconfirmed *Update
	for l.ctx.Err() == nil {
		l.mu.Lock()
		request, number, jobs := l.request, l.number, l.jobs
		l.request, l.jobs = nil, nil
		rendering, stopRendering := context.WithCancel(l.ctx)
		analysing, stopAnalysing := context.WithCancel(rendering)
		l.interrupt = sync.OnceFunc(func() {
			stopAnalysing()
			time.AfterFunc(patience, stopRendering)
		})
		l.mu.Unlock()

		l.guarded(number, func() {
			if request != nil {
				unconfirmed = l.serve(rendering, analysing, number, *request)
			}
		})
		for _, job := range jobs {
			l.guarded(number, func() { job(l.engine) })
		}
		var idle <-chan time.Time
		if unconfirmed != nil {
			idle = time.After(idleTime)
		}
		select {
		case <-l.wake:
		case <-l.ctx.Done():
		case <-idle:
			l.guarded(number, func() { l.confirm(analysing, *unconfirmed) })
			unconfirmed = nil
		}
		stopRendering()
	}
}

// guarded turns a panic into a message: the editor and its edits outlive it.
func (l *Live) guarded(number int64, work func()) {
	defer func() {
		if r := recover(); r != nil {
			l.send(Update{Number: number, Stage: Traced, Err: fmt.Errorf("internal error in the preview: %v", r)})
		}
	}()
	work()
}

func (l *Live) send(u Update) {
	select {
	case l.updates <- u:
	case <-l.ctx.Done():
	}
}

// serve returns the finished update, or nil if a newer request cut it short.
func (l *Live) serve(rendering, analysing context.Context, number int64, r Request) *Update {
	u := Update{Number: number}
	s, err := r.Snapshot.Apply(r.Edits...)
	if err == nil {
		err = l.renderBaseline(rendering, s)
	}
	if err == nil {
		u.Snapshot = s
		u.Result, err = l.engine.Render(rendering, s)
	}
	if err != nil {
		if rendering.Err() == nil {
			l.send(Update{Number: number, Stage: Traced, Err: err})
		}
		return nil
	}
	return l.analyse(analysing, u)
}

func (l *Live) renderBaseline(ctx context.Context, s *workspace.Snapshot) error {
	chart := s.Chart
	if s.Layers[0].Defaults {
		chart = nil // it changes with each edit, and says nothing of what is saved
	}
	if s.Subject() != l.baseline.subject && s.Declared != nil {
		l.lastGood, l.baseline = nil, baseline{}
	}
	if s.Files.SameDisk(l.baseline.files) && l.baseline.chart == chart {
		return nil
	}
	l.baseline = baseline{files: s.Files, chart: chart, subject: s.Subject()}
	if len(s.Files.Unsaved()) == 0 {
		return nil // the render that follows is the baseline
	}
	saved, err := s.Saved()
	if err == nil {
		l.baseline.result, err = l.engine.Render(ctx, saved)
	}
	if err != nil {
		l.baseline = baseline{}
	}
	return err
}

func (l *Live) analyse(ctx context.Context, u Update) *Update {
	if l.baseline.result == nil || len(u.Snapshot.Files.Unsaved()) == 0 {
		l.baseline.result = u.Result
	}
	if u.Result.Failure == nil {
		if l.baseline.result.Failure == nil {
			u.Unsaved = diff.Changes(l.baseline.result.Manifests, u.Result.Manifests)
		}
		if l.lastGood != nil {
			u.Fresh = diff.Changes(l.lastGood.Manifests, u.Result.Manifests)
		}
		l.lastGood = u.Result
	}
	u.Stage = Rendered
	l.send(u)

	var err error
	u.Findings, err = l.engine.Check(ctx, u.Snapshot, u.Result)
	if err == nil {
		u.Stage = Checked
		l.send(u)
		u.Trace, err = l.engine.Trace(ctx, u.Result)
	}
	switch {
	case ctx.Err() != nil:
		return nil
	case err != nil:
		u = Update{Number: u.Number, Err: err}
	}
	u.Stage = Traced
	l.send(u)
	if err != nil {
		return nil
	}
	return &u
}

// confirm starts over with Helm's own output if the tracer's differs from it.
func (l *Live) confirm(ctx context.Context, u Update) {
	result, err := l.engine.Confirm(ctx, u.Snapshot)
	if err == nil && (result.Text() != u.Result.Text() || (result.Failure == nil) != (u.Result.Failure == nil)) {
		l.analyse(ctx, Update{Number: u.Number, Snapshot: u.Snapshot, Result: result})
	}
}
