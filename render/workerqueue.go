package render

import (
	"context"
	"errors"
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

// A workerQueue is one worker, replaced whenever it dies, and the queue for it.
type workerQueue struct {
	turn chan struct{} // holds a token while a request is in flight

	mu      sync.Mutex
	process *worker.Process
	closed  bool

	// What the worker has or has sent. It belongs to the holder of the turn.
	chart     *Chart
	session   uint64 // tells this worker from every other
	user      model.Values
	facts     *Facts
	manifests map[uint64]*Manifest
	traces    map[uint64]*runTrace
}

// sessions numbers the workers of all queues, from 1.
var sessions atomic.Uint64

func newWorkerQueue() *workerQueue { return &workerQueue{turn: make(chan struct{}, 1)} }

// worker returns the queue's process, starting one if there is none.
func (q *workerQueue) worker() (*worker.Process, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.closed {
		return nil, ErrClosed
	}
	if q.process == nil {
		p, err := takeWorker()
		if err != nil {
			return nil, err
		}
		q.process = p
	}
	return q.process, nil
}

// kill ends the worker, which the next request then replaces.
func (q *workerQueue) kill(forGood bool) {
	q.mu.Lock()
	p := q.process
	q.closed = q.closed || forGood
	q.mu.Unlock()
	if p != nil {
		p.Kill()
	}
}

// An answer is a response with the documents and traces that it names.
type answer struct {
	*protocol.Response
	session   uint64
	manifests []*Manifest
	traces    map[uint64]*runTrace
}

func (q *workerQueue) ask(ctx context.Context, in input, mode protocol.Mode) (answer, error) {
	if err := ctx.Err(); err != nil {
		return answer{}, err
	}
	select {
	case q.turn <- struct{}{}:
	case <-ctx.Done():
		return answer{}, ctx.Err()
	}
	var a answer
	var err error
	done, started := make(chan struct{}), time.Now()
	go func() {
		a, err = q.exchange(ctx, in, mode)
		close(done)
		<-q.turn
	}()
	select {
	case <-done:
		return a, err
	case <-ctx.Done():
		go func() {
			select {
			case <-done:
			case <-time.After(abandonAfter - time.Since(started)):
				q.kill(false)
			}
		}()
		return answer{}, ctx.Err()
	}
}

func (q *workerQueue) exchange(ctx context.Context, in input, mode protocol.Mode) (answer, error) {
	for attempt := 0; ; attempt++ {
		p, err := q.worker()
		if errors.Is(err, ErrClosed) {
			return answer{}, err
		} else if err != nil {
			return refusal("cannot start the process that renders templates: "+err.Error(), ""), nil
		}
		response, exit := p.Call(ctx, q.request(in, mode))
		if exit == nil {
			for _, id := range response.Dropped {
				delete(q.manifests, id)
			}
			if response.Abandoned {
				return answer{}, ctx.Err()
			}
			return q.receive(response, mode), nil
		}
		q.chart, q.user, q.facts, q.manifests, q.traces = nil, nil, nil, nil, nil
		q.mu.Lock()
		closed := q.closed
		q.process = nil
		q.mu.Unlock()
		if closed {
			return answer{}, ErrClosed
		}
		if !exit.Idle || attempt > 0 {
			return refusal(exit.Message, exit.Template), nil
		}
	}
}

func refusal(message, template string) answer {
	f := protocol.Failure{Kind: protocol.LimitFailure, Message: message, Detail: message, Template: template}
	return answer{Response: &protocol.Response{Failures: []protocol.Failure{f}}}
}

func (q *workerQueue) request(in input, mode protocol.Mode) *protocol.Request {
	o := in.options
	req := &protocol.Request{
		Mode:      mode,
		LongLived: heap.IsLongLived(),
		User:      protocol.Diff(q.user, in.user),
		Limits:    protocol.Limits{Time: o.Timeout, Memory: o.MemoryLimit},
		Options: protocol.Options{
			ReleaseName: o.ReleaseName, Namespace: o.Namespace, KubeVersion: o.KubeVersion, APIVersions: o.APIVersions,
			IncludeCRDs: o.IncludeCRDs, SkipSchemaValidation: o.SkipSchemaValidation, SkipTests: o.SkipTests, NoHooks: o.NoHooks,
			ServedAPIs: o.APIs != HelmAPIs, NoHelmAPIs: o.APIs == ClusterAPIs,
		},
	}
	if q.chart == nil {
		q.session = sessions.Add(1)
	}
	if q.chart == nil || q.chart.source != in.chart.source {
		req.Chart, req.Helm, req.SchemaParts = protocol.Pack(in.chart.helm), in.chart.version, in.chart.schemaParts()
	} else {
		req.Defaults = protocol.Diff(q.chart.helm.Values, in.chart.helm.Values)
	}
	if mode == protocol.Traced {
		req.Known = slices.Collect(maps.Keys(q.traces))
	}
	if req.NewFacts = o.Facts != q.facts; req.NewFacts && o.Facts != nil {
		req.Facts = &o.Facts.Facts
	}
	q.chart, q.user, q.facts = in.chart, in.user, o.Facts
	return req
}

func (q *workerQueue) receive(response *protocol.Response, mode protocol.Mode) answer {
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
	a := answer{Response: response, session: q.session, manifests: make([]*Manifest, len(response.Order))}
	for i, id := range response.Order {
		a.manifests[i] = q.manifests[id]
	}
	if mode == protocol.Traced {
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

// spare is a worker started ahead of need.
var spare struct {
	sync.Mutex
	process *worker.Process
}

// Warm starts a worker for the next NewRenderer, so that its start-up overlaps
// the loading of the chart. An unused one ends with this process.
func Warm() {
	spare.Lock()
	defer spare.Unlock()
	if spare.process == nil && worker.Enabled() {
		spare.process, _ = worker.Start() // the first render tries again, and reports
	}
}

func takeWorker() (*worker.Process, error) {
	spare.Lock()
	defer spare.Unlock()
	if p := spare.process; p != nil {
		spare.process = nil
		return p, nil
	}
	return worker.Start()
}
