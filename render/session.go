package render

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"helm-tweak/model"
	"helm-tweak/render/heap"
	"helm-tweak/render/internal/protocol"
	"helm-tweak/render/internal/worker"
)

// abandonAfter is how long a render that nobody waits for may go on. The tracer stops
// after the template in hand, and killing its worker loses all that it remembers.
const abandonAfter = 2 * time.Second

// A session is what one worker of the pool remembers for one renderer.
type session struct {
	name     uint64
	slot     func() *slot // joins the pool on first use
	reserved atomic.Bool
	closed   context.Context
	stop     context.CancelFunc
	leave    sync.Once

	// What the worker has or has sent. It belongs to the holder of the slot.
	process   *worker.Process
	life      uint64 // tells the session's time with this worker from every other
	chart     *Chart
	user      model.Values
	facts     *Facts
	manifests map[uint64]*Manifest
	traces    map[uint64]*runTrace
}

// serial numbers sessions and their lives, from 1.
var serial atomic.Uint64

// newSession returns a session that takes turns with another, or with nil one that stands alone.
func newSession(beside *session) *session {
	q := &session{name: serial.Add(1)}
	q.closed, q.stop = context.WithCancel(context.Background())
	q.slot = sync.OnceValue(func() (s *slot) {
		if q.closed.Err() != nil {
			return nil
		}
		if beside != nil {
			s = beside.slot()
		}
		return join(s)
	})
	return q
}

func (q *session) close() {
	q.stop()
	if s := q.slot(); s != nil {
		q.leave.Do(func() { s.leave(q.name, q.reserved.Swap(true)) })
	}
}

// reserve marks the session as a preview's.
func (q *session) reserve() {
	if s := q.slot(); s != nil && !q.reserved.Swap(true) {
		s.reserve()
	}
}

// An answer is a response with the documents and traces that it names.
type answer struct {
	*protocol.Response
	session   uint64
	manifests []*Manifest
	traces    map[uint64]*runTrace
}

// ask sends a request, and again whenever it has made way for a more urgent one.
func (q *session) ask(ctx context.Context, in input, mode protocol.Mode, p priority) (answer, error) {
	open, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(q.closed, cancel)()
	for s := q.slot(); q.closed.Err() == nil; {
		if err := ctx.Err(); err != nil {
			return answer{}, err
		}
		if a, answered := q.takeTurn(open, s, in, mode, p); answered && q.closed.Err() == nil {
			return a, nil
		}
	}
	return answer{}, ErrClosed
}

func (q *session) takeTurn(ctx context.Context, s *slot, in input, mode protocol.Mode, p priority) (answer, bool) {
	turn, err := s.take(ctx, p)
	if err != nil {
		return answer{}, false
	}
	var a answer
	var answered bool
	done, started := make(chan struct{}), time.Now()
	go func() {
		a, answered = q.exchange(turn, s, in, mode)
		close(done)
		s.release()
	}()
	select {
	case <-done:
		return a, answered
	case <-turn.Done():
	}
	patience := abandonAfter
	if ctx.Err() != nil {
		patience -= time.Since(started)
	}
	go func() {
		select {
		case <-done:
		case <-time.After(patience):
			if !isClosed(done) {
				s.kill()
			}
		}
	}()
	select {
	case <-done:
		return a, answered
	case <-ctx.Done():
		return answer{}, false
	}
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// exchange reports false for a request that was abandoned.
func (q *session) exchange(ctx context.Context, s *slot, in input, mode protocol.Mode) (answer, bool) {
	for attempt := 0; ctx.Err() == nil && q.closed.Err() == nil; attempt++ {
		p, err := s.worker()
		if err != nil {
			return refusal("cannot start the process that renders templates: "+err.Error(), ""), true
		}
		if p != q.process {
			q.process, q.life, q.chart, q.user, q.facts, q.manifests, q.traces = p, serial.Add(1), nil, nil, nil, nil, nil
		}
		response, exit := p.Call(ctx, q.request(in, mode))
		if exit == nil {
			for _, id := range response.Dropped {
				delete(q.manifests, id)
			}
			if response.Abandoned {
				break
			}
			return q.receive(response, mode), true
		}
		if s.forget(); !exit.Idle || attempt > 0 {
			return refusal(exit.Message, exit.Template), ctx.Err() == nil
		}
	}
	return answer{}, false
}

func refusal(message, template string) answer {
	f := protocol.Failure{Kind: protocol.LimitFailure, Message: message, Detail: message, Template: template}
	return answer{Response: &protocol.Response{Failures: []protocol.Failure{f}}}
}

func (q *session) request(in input, mode protocol.Mode) *protocol.Request {
	o := in.options
	req := &protocol.Request{
		Session:   q.name,
		Only:      in.only,
		Mode:      mode,
		LongLived: heap.IsLongLived() || q.reserved.Load(),
		User:      protocol.Diff(q.user, in.user),
		Limits:    protocol.Limits{Time: o.Timeout, Memory: o.MemoryLimit},
		Options: protocol.Options{
			ReleaseName: o.ReleaseName, Namespace: o.Namespace, KubeVersion: o.KubeVersion, APIVersions: o.APIVersions,
			IncludeCRDs: o.IncludeCRDs, SkipSchemaValidation: o.SkipSchemaValidation, SkipTests: o.SkipTests, NoHooks: o.NoHooks,
			ServedAPIs: o.APIs != HelmAPIs, NoHelmAPIs: o.APIs == ClusterAPIs,
		},
	}
	if q.chart == nil || q.chart.source != in.chart.source {
		req.Chart, req.Helm, req.SchemaParts = protocol.Pack(in.chart.helm), in.chart.version, in.chart.schemaParts()
	} else {
		req.Defaults = protocol.Diff(q.chart.helm.Values, in.chart.helm.Values)
	}
	if mode.Traces() {
		req.Known = slices.Collect(maps.Keys(q.traces))
	}
	if req.NewFacts = o.Facts != q.facts; req.NewFacts && o.Facts != nil {
		req.Facts = &o.Facts.Facts
	}
	q.chart, q.user, q.facts = in.chart, in.user, o.Facts
	return req
}

func (q *session) receive(response *protocol.Response, mode protocol.Mode) answer {
	if q.manifests == nil {
		q.manifests = map[uint64]*Manifest{}
	}
	for _, d := range response.New {
		q.manifests[d.ID] = &Manifest{
			Template: d.Template, APIVersion: d.APIVersion, Kind: d.Kind, Name: d.Name, Namespace: d.Namespace,
			Hook: d.Hook, CRD: d.CRD, Broken: d.Broken, Text: d.Text, tail: d.Tail, generated: d.Generated,
			lines: 1 + strings.Count(d.Text, "\n"),
		}
	}
	a := answer{Response: response, session: q.life, manifests: make([]*Manifest, len(response.Order))}
	for i, id := range response.Order {
		a.manifests[i] = q.manifests[id]
	}
	if mode.Traces() {
		a.traces = make(map[uint64]*runTrace, len(response.Runs))
		for _, id := range response.Runs {
			a.traces[id] = q.traces[id]
		}
		for _, t := range response.Traces {
			a.traces[t.Run] = newRunTrace(t, q.chart.members())
		}
		q.traces = a.traces
	}
	return a
}
