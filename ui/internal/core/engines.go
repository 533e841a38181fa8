package core

import (
	"context"
	"fmt"
	"runtime"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"helm-tweak/render"
	"helm-tweak/render/check"
	"helm-tweak/ui/internal/core/engine"
	"helm-tweak/ui/internal/core/workspace"
)

// An enginePool lends engines to operations. Their workers end soon after the
// last use. The zero value is ready to use.
type enginePool struct {
	mu    sync.Mutex
	idle  []*engine.Engine
	timer *time.Timer
}

// use runs work with an engine of its own. A panic becomes its error.
func (p *enginePool) use(work func(*engine.Engine) error) (err error) {
	e := p.take()
	defer func() {
		if r := recover(); r != nil {
			e.Close()
			err = fmt.Errorf("internal error: %v", r)
		} else {
			p.give(e)
		}
	}()
	return work(e)
}

// take prefers the engine that was used last, whose worker may have the chart parsed.
func (p *enginePool) take() *engine.Engine {
	p.mu.Lock()
	defer p.mu.Unlock()
	n := len(p.idle) - 1
	if n < 0 {
		return engine.New(check.Config{})
	}
	e := p.idle[n]
	p.idle = p.idle[:n]
	return e
}

func (p *enginePool) give(e *engine.Engine) {
	const linger = 5 * time.Second
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, e)
	if p.timer == nil {
		p.timer = time.AfterFunc(linger, p.close)
	}
	p.timer.Reset(linger)
}

func (p *enginePool) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, e := range p.idle {
		e.Close()
	}
	p.idle = nil
}

// mostWorkers limits the releases that are rendered at once, and leaves a worker for the preview.
var mostWorkers = render.MostWorkers() - 1

// inParallel calls work with each number below n, until the context ends.
func inParallel(ctx context.Context, n, workers int, work func(i int)) {
	var group errgroup.Group
	group.SetLimit(min(runtime.GOMAXPROCS(0), workers))
	for i := 0; i < n && ctx.Err() == nil; i++ {
		group.Go(func() error {
			work(i)
			return nil
		})
	}
	_ = group.Wait() // work has no error
}

// render renders a snapshot with an engine of the pool.
func (q *request) render(ctx context.Context, s *workspace.Snapshot) (result *render.Result, err error) {
	err = q.session.engines.use(func(e *engine.Engine) error {
		result, err = e.Render(ctx, s)
		return err
	})
	return result, err
}
