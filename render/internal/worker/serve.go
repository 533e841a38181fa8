// Package worker runs renders in a child process of the same binary. A
// template can loop for ever, overflow the stack or exhaust memory, and Go can
// stop none of those within a process.
package worker

import (
	"bufio"
	"encoding/gob"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
	"time"

	"helm-tweak/render/heap"
	"helm-tweak/render/internal/protocol"
	"helm-tweak/render/internal/session"
)

// variable marks a process as a worker.
const variable = "HELM_TWEAK_WORKER"

// A worker that passes a limit says which template was running, after
// lastWords, and exits with one of these.
const (
	exitTime   = 70
	exitMemory = 71
	lastWords  = "running: "
)

const watchInterval = 20 * time.Millisecond

// enabled is set once this program has shown that it can act as a worker.
var enabled atomic.Bool

// Enabled reports whether Main has been called.
func Enabled() bool { return enabled.Load() }

// Main serves requests and exits if this process is a worker, and else returns.
func Main() {
	if os.Getenv(variable) == "" {
		enabled.Store(true)
		return
	}
	// The terminal sends ctrl+c to the whole group; what it means is for the
	// parent to decide.
	signal.Ignore(os.Interrupt)
	jobs := make(chan job)
	var running atomic.Value
	running.Store("")
	go receive(jobs, func(template string) { running.Store(template) })
	out := gob.NewEncoder(os.Stdout)
	var limits protocol.Limits
	memory := heap.Keeper{Large: 96 << 20} // a render makes far more garbage than a frame
	heap.BoundGC()
	for j := range jobs {
		memory.Busy()
		if j.request.Limits != limits {
			limits = j.request.Limits
			constrain(limits.Memory)
		}
		restore := func() {}
		if j.request.Mode == protocol.Lenient && !j.request.LongLived {
			restore = heap.RelaxGC()
		}
		stop := watch(limits, &running)
		response := j.session.Handle(j.request, j.abandoned.Load)
		stop()
		restore()
		if out.Encode(response) != nil {
			os.Exit(0)
		}
		if j.request.LongLived {
			heap.SetLongLived()
		}
		memory.Idle()
	}
}

type job struct {
	session   *session.Session
	request   *protocol.Request
	abandoned *atomic.Bool
}

// receive reads even during a render, because the end of the input is how a
// worker learns that its parent is gone, on any system.
func receive(jobs chan<- job, progress func(template string)) {
	sessions := map[uint64]*session.Session{}
	stdin := bufio.NewReader(os.Stdin)
	in, abandoned := gob.NewDecoder(stdin), new(atomic.Bool)
	for {
		req := new(protocol.Request)
		if in.Decode(req) != nil {
			os.Exit(0)
		}
		if req.Mode == protocol.Abandon {
			abandoned.Store(true)
			continue
		}
		if req.Mode == protocol.End {
			delete(sessions, req.Session)
			heap.Trim()
			continue
		}
		if sessions[req.Session] == nil {
			sessions[req.Session] = &session.Session{Progress: progress}
		}
		if req.Chart != nil {
			in = gob.NewDecoder(stdin) // as in Call
		}
		abandoned = new(atomic.Bool)
		jobs <- job{sessions[req.Session], req, abandoned}
	}
}

func constrain(memory int64) {
	// Garbage must not count, so the collector works harder short of the limit.
	debug.SetMemoryLimit(memory / 4 * 3)
	// A stack is copied as it doubles, so its last growth takes 1.5 times its size.
	debug.SetMaxStack(int(min(memory/2, 1<<30)))
	capMemory(memory)
}

// watch ends the process if the render passes a limit before stop is called.
// A render shorter than one interval costs only a timer.
func watch(limits protocol.Limits, running *atomic.Value) (stop func()) {
	done, deadline := make(chan struct{}), time.Now().Add(limits.Time)
	exit := func(status int) {
		fmt.Fprintf(os.Stderr, "%s%s\n", lastWords, running.Load())
		os.Exit(status)
	}
	timer := time.AfterFunc(min(watchInterval, limits.Time), func() {
		for {
			if memoryInUse() > limits.Memory {
				exit(exitMemory)
			}
			if time.Now().After(deadline) {
				exit(exitTime)
			}
			select {
			case <-done:
				return
			case <-time.After(watchInterval):
			}
		}
	})
	return func() {
		timer.Stop()
		close(done)
	}
}

func memoryInUse() int64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return int64(samples[0].Value.Uint64() - samples[1].Value.Uint64())
}
