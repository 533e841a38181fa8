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

// patience is how long a render that nobody waits for may go on. The tracer stops
// after the template in hand, and killing its worker loses all that it remembers.
const patience = 2 * time.Second

// A lane is one worker, replaced whenever it dies, and the queue for it.
type lane struct {
	turn chan struct{} // holds a token while a request is in flight

	mu      sync.Mutex
	process *worker.Process
	closed  bool

	// What the worker has or has sent. It belongs to the holder of the turn.
	chart     *Chart
	session   uint64 // tells this worker from every other
	user      model.Values
	manifests map[uint64]*Manifest
	traces    map[uint64]*runTrace
}

// sessions numbers the workers of all lanes, from 1.
var sessions atomic.Uint64

func newLane() *lane { return &lane{turn: make(chan struct{}, 1)} }

// worker returns the lane's process, starting one if there is none.
func (l *lane) worker() (*worker.Process, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return nil, ErrClosed
	}
	if l.process == nil {
		p, err := takeWorker()
		if err != nil {
			return nil, err
		}
		l.process = p
	}
	return l.process, nil
}

// kill ends the worker, which the next request then replaces.
func (l *lane) kill(forGood bool) {
	l.mu.Lock()
	p := l.process
	l.closed = l.closed || forGood
	l.mu.Unlock()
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

func (l *lane) ask(ctx context.Context, in input, mode protocol.Mode) (answer, error) {
	if err := ctx.Err(); err != nil {
		return answer{}, err
	}
	select {
	case l.turn <- struct{}{}:
	case <-ctx.Done():
		return answer{}, ctx.Err()
	}
	var a answer
	var err error
	done, started := make(chan struct{}), time.Now()
	go func() {
		a, err = l.exchange(ctx, in, mode)
		close(done)
		<-l.turn
	}()
	select {
	case <-done:
		return a, err
	case <-ctx.Done():
		go func() {
			select {
			case <-done:
			case <-time.After(patience - time.Since(started)):
				l.kill(false)
			}
		}()
		return answer{}, ctx.Err()
	}
}

func (l *lane) exchange(ctx context.Context, in input, mode protocol.Mode) (answer, error) {
	for attempt := 0; ; attempt++ {
		p, err := l.worker()
		if errors.Is(err, ErrClosed) {
			return answer{}, err
		} else if err != nil {
			return refusal("cannot start the process that renders templates: "+err.Error(), ""), nil
		}
		response, death := p.Call(ctx, l.request(in, mode))
		if death == nil {
			for _, id := range response.Dropped {
				delete(l.manifests, id)
			}
			if response.Abandoned {
				return answer{}, ctx.Err()
			}
			return l.receive(response, mode), nil
		}
		l.chart, l.user, l.manifests, l.traces = nil, nil, nil, nil
		l.mu.Lock()
		closed := l.closed
		l.process = nil
		l.mu.Unlock()
		if closed {
			return answer{}, ErrClosed
		}
		if !death.Idle || attempt > 0 {
			return refusal(death.Message, death.Template), nil
		}
	}
}

func refusal(message, template string) answer {
	f := protocol.Failure{Kind: protocol.LimitFailure, Message: message, Detail: message, Template: template}
	return answer{Response: &protocol.Response{Failures: []protocol.Failure{f}}}
}

func (l *lane) request(in input, mode protocol.Mode) *protocol.Request {
	o := in.options
	req := &protocol.Request{
		Mode:    mode,
		Settled: heap.Settled(),
		User:    protocol.Diff(l.user, in.user),
		Limits:  protocol.Limits{Time: o.Timeout, Memory: o.MemoryLimit},
		Options: protocol.Options{
			ReleaseName: o.ReleaseName, Namespace: o.Namespace, KubeVersion: o.KubeVersion, APIVersions: o.APIVersions,
			IncludeCRDs: o.IncludeCRDs, SkipSchemaValidation: o.SkipSchemaValidation, SkipTests: o.SkipTests, NoHooks: o.NoHooks,
		},
	}
	if l.chart == nil {
		l.session = sessions.Add(1)
	}
	if l.chart == nil || l.chart.source != in.chart.source {
		req.Chart, req.Helm = protocol.Pack(in.chart.helm), in.chart.version
	} else {
		req.Defaults = protocol.Diff(l.chart.helm.Values, in.chart.helm.Values)
	}
	if mode == protocol.Traced {
		req.Known = slices.Collect(maps.Keys(l.traces))
	}
	l.chart, l.user = in.chart, in.user
	return req
}

func (l *lane) receive(response *protocol.Response, mode protocol.Mode) answer {
	if l.manifests == nil {
		l.manifests = map[uint64]*Manifest{}
	}
	for _, d := range response.New {
		l.manifests[d.ID] = &Manifest{
			Template: d.Template, APIVersion: d.APIVersion, Kind: d.Kind, Name: d.Name, Namespace: d.Namespace,
			Hook: d.Hook, CRD: d.CRD, Broken: d.Broken, Text: d.Text, tail: d.Tail, generated: d.Generated,
			lines: 1 + strings.Count(d.Text, "\n"),
		}
	}
	a := answer{Response: response, session: l.session, manifests: make([]*Manifest, len(response.Order))}
	for i, id := range response.Order {
		a.manifests[i] = l.manifests[id]
	}
	if mode == protocol.Traced {
		a.traces = make(map[uint64]*runTrace, len(response.Runs))
		for _, id := range response.Runs {
			a.traces[id] = l.traces[id]
		}
		for _, t := range response.Traces {
			a.traces[t.Run] = newRunTrace(t, l.chart.members())
		}
		l.traces = a.traces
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
