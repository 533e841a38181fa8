package render

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync"

	"helm-tweak/render/internal/worker"
)

// MostWorkers is the number of worker processes that can run at once: one for
// each processor, up to eight since each may use the memory limit, and one for a preview.
func MostWorkers() int { return min(runtime.GOMAXPROCS(0), 8) + 1 }

// pool holds every worker of this process. Each worker keeps any number of
// sessions apart, so a renderer never waits for another to be closed.
var pool struct {
	sync.Mutex
	slots []*slot
}

// A slot is one worker, replaced whenever it dies, and the line for it.
type slot struct {
	// These belong to the pool's lock.
	sessions int
	previews int // among those

	mu      sync.Mutex
	process *worker.Process
	holder  *ticket
	waiting []*ticket
}

// A priority orders the requests for one worker.
type priority int

const (
	spareTime priority = iota
	asked
	previewed
)

// A ticket is a place in a slot's line.
type ticket struct {
	priority priority
	called   chan struct{}
	yield    context.CancelFunc
}

// Warm starts a worker for the next NewRenderer, so that its start-up overlaps
// the loading of the chart. An unused one ends with this process.
func Warm() {
	pool.Lock()
	defer pool.Unlock()
	if worker.Enabled() {
		_, _ = freeSlot().worker() // the first render tries again, and reports
	}
}

// freeSlot returns a slot without sessions if the pool has room, and else the least used one.
func freeSlot() *slot {
	if s := leastUsed(); s != nil && s.sessions == 0 || len(pool.slots) >= MostWorkers() {
		return s
	}
	pool.slots = append(pool.slots, new(slot))
	return pool.slots[len(pool.slots)-1]
}

// leastUsed returns nil for an empty pool. A preview's slot is the last resort.
func leastUsed() *slot {
	if len(pool.slots) == 0 {
		return nil
	}
	return slices.MinFunc(pool.slots, func(a, b *slot) int { return cmp.Or(a.previews-b.previews, a.sessions-b.sessions) })
}

// join returns the slot for a new session. One that takes turns with the sessions
// of a slot anyway stays beside them, and starts no process, unless a preview is among them.
func join(beside *slot) *slot {
	pool.Lock()
	defer pool.Unlock()
	s := beside
	if s != nil && (s.previews > 0 || s.sessions == 0) {
		s = leastUsed()
	}
	if s == nil || s.previews > 0 {
		s = freeSlot()
	}
	s.sessions++
	return s
}

// reserve keeps later sessions away from a preview's slot.
func (s *slot) reserve() {
	pool.Lock()
	defer pool.Unlock()
	s.previews++
}

// leave ends a session, and the worker with its last one.
func (s *slot) leave(session uint64, reserved bool) {
	pool.Lock()
	if s.sessions--; reserved {
		s.previews--
	}
	last := s.sessions == 0
	if last {
		pool.slots = slices.DeleteFunc(pool.slots, func(other *slot) bool { return other == s })
	}
	pool.Unlock()
	if p := s.running(); last {
		s.kill()
	} else if p != nil {
		go p.End(session) // the pipe may be full of another's chart
	}
}

func (s *slot) running() *worker.Process {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.process
}

// worker returns the slot's process, starting one if there is none.
func (s *slot) worker() (p *worker.Process, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.process == nil {
		s.process, err = worker.Start()
	}
	return s.process, err
}

// kill ends the worker, which the next request then replaces.
func (s *slot) kill() {
	if p := s.running(); p != nil {
		p.Kill()
	}
}

// forget notes that the worker has ended.
func (s *slot) forget() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.process = nil
}

// take waits for the worker. The context that it returns ends when a request of a
// higher priority arrives. The caller calls release once the worker has answered.
func (s *slot) take(ctx context.Context, p priority) (context.Context, error) {
	turn, yield := context.WithCancel(ctx)
	t := &ticket{p, make(chan struct{}), yield}
	s.mu.Lock()
	if s.waiting = append(s.waiting, t); s.holder == nil {
		s.callNext()
	} else if s.holder.priority < p {
		s.holder.yield()
	}
	s.mu.Unlock()
	select {
	case <-t.called:
		return turn, nil
	case <-ctx.Done():
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.waiting = slices.DeleteFunc(s.waiting, func(other *ticket) bool { return other == t }); s.holder == t {
		s.callNext()
	}
	return nil, ctx.Err()
}

func (s *slot) release() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.holder.yield()
	s.callNext()
}

// callNext gives the worker to the earliest of the most urgent requests.
func (s *slot) callNext() {
	if s.holder = nil; len(s.waiting) > 0 {
		s.holder = slices.MaxFunc(s.waiting, func(a, b *ticket) int { return int(a.priority - b.priority) })
		s.waiting = slices.DeleteFunc(s.waiting, func(t *ticket) bool { return t == s.holder })
		close(s.holder.called)
	}
}
