// Package live renders and checks in the background while the user types.
package live

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"helm-tweak/render"
	"helm-tweak/render/check"
	"helm-tweak/render/diff"
	"helm-tweak/render/heap"
	"helm-tweak/ui/internal/core/engine"
	"helm-tweak/ui/internal/core/workspace"
)

// A Request asks for a snapshot's preview, or for that of edits still being typed.
type Request struct {
	Snapshot *workspace.Snapshot
	workspace.Change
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
	// Awaited says of a render that its findings will be noticeably late.
	Awaited  bool
	Findings []check.Finding
	Trace    *render.Trace
}

// Live renders and checks in the background. Only the newest request counts:
// typing never waits, and never builds a queue.
//
// One goroutine renders. Each check has another, which the next render cancels
// and does not wait for.
type Live struct {
	engine  *engine.Engine
	updates chan Update
	wake    chan struct{}
	ctx     context.Context
	stop    context.CancelFunc
	sending sync.Mutex // keeps the updates of a cancelled check from following newer ones

	mu      sync.Mutex
	number  int64
	request *Request
	jobs    []func(*engine.Engine)
	current *turn

	marks marks
	// checkTime is how long the last check took, in nanoseconds.
	checkTime atomic.Int64
}

// A turn is the work on one request.
type turn struct {
	number               int64
	rendering, analysing context.Context
	interrupt            func() // tells it that something newer waits
	analysed             chan struct{}
	finished             *Update // once analysed, unless it was cut short
}

const (
	// patience is how long a render may go on once a newer request waits. Short
	// ones finish, so that the preview moves while a key is held down.
	patience = 300 * time.Millisecond
	// noticeable is how long a check may take before the screen says that it runs.
	noticeable = 200 * time.Millisecond
	// idleTime is how long the keys must rest before Helm's engine confirms.
	idleTime = 500 * time.Millisecond
)

// New takes over the engine until Close.
func New(e *engine.Engine) *Live {
	l := &Live{engine: e, updates: make(chan Update), wake: make(chan struct{}, 1)}
	l.ctx, l.stop = context.WithCancel(context.Background())
	l.current = l.newTurn()
	close(l.current.analysed)
	go l.run(l.current)
	return l
}

func (l *Live) newTurn() *turn {
	rendering, stopRendering := context.WithCancel(l.ctx)
	analysing, stopAnalysing := context.WithCancel(rendering)
	return &turn{
		number: l.number, rendering: rendering, analysing: analysing, analysed: make(chan struct{}),
		interrupt: sync.OnceFunc(func() {
			stopAnalysing()
			time.AfterFunc(patience, stopRendering)
		}),
	}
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
	// Let the request leave for the worker, which then renders while the caller draws.
	defer runtime.Gosched()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.number, l.request = l.number+1, &r
	l.current.interrupt()
	l.signal()
	return l.number
}

// Do runs a job on the engine once the newest request is checked, and waits for it.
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

func (l *Live) run(t *turn) {
	analysed := t.analysed // nil once it has been seen to close
	var idle <-chan time.Time
	memory := heap.Keeper{Large: 256 << 20}
	defer memory.Busy()
	for l.ctx.Err() == nil {
		l.mu.Lock()
		request, before := l.request, t
		var job func(*engine.Engine)
		if request != nil {
			t = l.newTurn()
			l.request, l.current = nil, t
		} else if analysed == nil && len(l.jobs) > 0 {
			job, l.jobs = l.jobs[0], l.jobs[1:]
		}
		l.mu.Unlock()

		switch {
		case request != nil:
			memory.Busy()
			l.serve(t, *request, before.analysed)
			analysed, idle = t.analysed, nil
		case job != nil:
			l.guarded(t, func() { job(l.engine) })
		default:
			select {
			case <-l.wake:
			case <-l.ctx.Done():
			case <-analysed:
				analysed = nil
				heap.SetLongLived()
				memory.Idle()
				if t.finished != nil {
					idle = time.After(idleTime)
				}
			case <-idle:
				l.guarded(t, func() { l.confirm(t) })
			}
		}
	}
}
