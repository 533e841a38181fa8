package shape

import (
	"errors"
	"sync"
	"time"

	"helm-tweak/render"
)

// workers lends out renderers. A survey has its own, since it would make a
// shared one forget the user's values.
type workers struct {
	shared *render.Renderer // may be nil

	mu        sync.Mutex
	surveying *render.Renderer
	own       *render.Renderer // closed when it has been idle for a while
	users     int
	idle      *time.Timer
	closed    bool
}

// use runs work with the warmest renderer that there is.
func (w *workers) use(chart *render.Chart, options render.Options, work func(*render.Renderer) error) error {
	w.mu.Lock()
	surveying, closed := w.surveying, w.closed
	w.mu.Unlock()
	if !closed && w.shared != nil && w.shared.Renders(chart) {
		return work(w.shared)
	}
	if surveying != nil {
		if err := work(surveying); !errors.Is(err, render.ErrClosed) { // else the survey has ended meanwhile
			return err
		}
	}
	r, err := w.borrow(chart, options)
	if err != nil {
		return err
	}
	defer w.giveBack()
	return work(r)
}

// open starts one of the renderers, unless it runs. The caller holds the lock.
func (w *workers) open(r **render.Renderer, chart *render.Chart, options render.Options) (_ *render.Renderer, err error) {
	switch {
	case w.closed:
		return nil, render.ErrClosed
	case *r != nil:
	case w.shared != nil:
		*r, err = w.shared.Beside(chart, options)
	default:
		*r, err = render.NewRenderer(chart, options)
	}
	return *r, err
}

func shut(r **render.Renderer) {
	if *r != nil {
		(*r).Close()
	}
	*r = nil
}

func (w *workers) forSurvey(chart *render.Chart, options render.Options) (*render.Renderer, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.open(&w.surveying, chart, options)
}

func (w *workers) endSurvey() {
	w.mu.Lock()
	defer w.mu.Unlock()
	shut(&w.surveying)
}

func (w *workers) borrow(chart *render.Chart, options render.Options) (*render.Renderer, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	r, err := w.open(&w.own, chart, options)
	if err == nil {
		w.users++
	}
	return r, err
}

func (w *workers) giveBack() {
	const idleFor = 5 * time.Second
	w.mu.Lock()
	defer w.mu.Unlock()
	w.users--
	if w.idle != nil {
		w.idle.Stop()
	}
	w.idle = time.AfterFunc(idleFor, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		if w.users == 0 {
			shut(&w.own)
		}
	})
}

func (w *workers) close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.closed = true
	shut(&w.own)
	shut(&w.surveying)
}
