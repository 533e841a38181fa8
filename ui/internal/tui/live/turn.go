package live

import (
	"context"
	"fmt"
	"time"
)

// guarded turns a panic into a message: the editor and its edits outlive it.
func (l *Live) guarded(t *turn, work func()) {
	defer func() {
		if r := recover(); r != nil {
			l.send(t.analysing, Update{Number: t.number, Stage: Traced, Err: fmt.Errorf("internal error in the preview: %v", r)})
		}
	}()
	work()
}

// send delivers an update, unless the work that it comes from was cancelled.
func (l *Live) send(work context.Context, u Update) {
	l.sending.Lock()
	defer l.sending.Unlock()
	if work.Err() != nil {
		return
	}
	select {
	case l.updates <- u:
	case <-work.Done():
	}
}

// serve renders a request, and starts its check once the one before has ended.
func (l *Live) serve(t *turn, r Request, before <-chan struct{}) {
	var rendered *Update
	l.guarded(t, func() { rendered = l.render(t, r) })
	go func() {
		defer close(t.analysed)
		<-before
		last := time.Duration(l.checkTime.Load())
		if !r.IsZero() {
			// The dearer a check, the longer the keys must rest, or it would slow the next.
			select {
			case <-time.After(min(last, idleTime)):
			case <-t.analysing.Done():
			}
		}
		if rendered == nil || t.analysing.Err() != nil {
			return
		}
		started := time.Now()
		l.guarded(t, func() { t.finished = l.analyse(t.analysing, *rendered) })
		if took := time.Since(started); t.analysing.Err() == nil || took > last {
			l.checkTime.Store(int64(took))
		}
	}()
}

// render returns the update that it has sent, or nil if there is no result.
func (l *Live) render(t *turn, r Request) *Update {
	u := Update{Number: t.number}
	s, err := r.Snapshot.With(r.Change)
	if err == nil {
		err = l.marks.follow(t.rendering, l.engine, s)
	}
	if err == nil {
		u.Snapshot = s
		u.Result, err = l.engine.Preview(t.rendering, s)
	}
	if err != nil {
		l.send(t.rendering, Update{Number: t.number, Stage: Traced, Err: err})
		return nil
	}
	u = l.marks.on(u)
	u.Awaited = time.Duration(l.checkTime.Load()) > noticeable
	l.send(l.ctx, u)
	return &u
}

// analyse returns the finished update, or nil if a newer request cut it short.
func (l *Live) analyse(ctx context.Context, u Update) *Update {
	var err error
	u.Findings, err = l.engine.Check(ctx, u.Snapshot, u.Result)
	if err == nil {
		u.Stage = Checked
		l.send(ctx, u)
		u.Trace, err = l.engine.Trace(ctx, u.Result)
	}
	if err != nil {
		l.send(ctx, Update{Number: u.Number, Stage: Traced, Err: err})
		return nil
	}
	u.Stage = Traced
	l.send(ctx, u)
	return &u
}

// confirm starts over with Helm's own output if the tracer's differs from it.
func (l *Live) confirm(t *turn) {
	u := t.finished
	result, err := l.engine.Confirm(t.analysing, u.Snapshot)
	if err != nil || result.Text() == u.Result.Text() && (result.Failure == nil) == (u.Result.Failure == nil) {
		return
	}
	again := l.marks.on(Update{Number: u.Number, Snapshot: u.Snapshot, Result: result})
	l.send(l.ctx, again)
	l.analyse(t.analysing, again)
}
