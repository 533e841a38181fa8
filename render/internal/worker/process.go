package worker

import (
	"bufio"
	"bytes"
	"context"
	"encoding/gob"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"helm-tweak/render/internal/protocol"
)

// grace is how long past the time limit a worker has to start, and to stop itself.
const grace = 2 * time.Second

// A Process is a running worker. Call is for one goroutine at a time; the
// other methods are for any.
type Process struct {
	cmd     *exec.Cmd
	stdin   io.Writer
	sending sync.Mutex // guards in
	in      *gob.Encoder
	out     *gob.Decoder
	stderr  head
	exited  chan struct{}
}

// head keeps the start of a stream, where Go says why a process died.
type head struct{ kept []byte }

func (h *head) Write(p []byte) (int, error) {
	const size = 4096
	h.kept = append(h.kept, p[:min(len(p), size-len(h.kept))]...)
	return len(p), nil
}

// Start starts a worker without waiting for it to be ready.
func Start() (*Process, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	p := &Process{cmd: exec.Command(self), exited: make(chan struct{})}
	// The time zone shapes dates in Helm too. The rest is for Go's runtime.
	p.cmd.Env = []string{variable + "=1", "GOTRACEBACK=none"}
	for _, name := range []string{"TZ", "ZONEINFO", "GOCOVERDIR", "GOMAXPROCS"} {
		if v, ok := os.LookupEnv(name); ok {
			p.cmd.Env = append(p.cmd.Env, name+"="+v)
		}
	}
	p.cmd.Stderr = &p.stderr
	in, err := p.cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := p.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := p.cmd.Start(); err != nil {
		return nil, err
	}
	p.stdin, p.in, p.out = in, gob.NewEncoder(in), gob.NewDecoder(bufio.NewReaderSize(out, 64<<10))
	go func() {
		_ = p.cmd.Wait() // Call reads the status
		close(p.exited)
	}()
	return p, nil
}

// PID returns the process's ID.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Kill ends the worker and waits until it is gone.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill() // it may be gone already
	<-p.exited
}

// An Exit is how a worker ended during a call.
type Exit struct {
	Message  string
	Template string // the one that was running, if known
	Idle     bool   // it was gone before it got the request
}

// Call sends a request and waits for the answer or the worker's end. Once the
// context ends, the answer may be an abandoned one.
func (p *Process) Call(ctx context.Context, req *protocol.Request) (*protocol.Response, *Exit) {
	var late atomic.Bool
	timer := time.AfterFunc(max(req.Limits.Time+grace, req.Limits.Time), func() {
		late.Store(true)
		p.Kill()
	})
	defer timer.Stop()
	response := new(protocol.Response)
	unsent := p.send(req)
	if unsent == nil && p.await(ctx, response) == nil {
		return response, nil
	}
	select {
	case <-p.exited:
	case <-time.After(grace): // alive, yet not speaking the protocol
		p.Kill()
	}
	d := p.exitOf(req.Limits, late.Load())
	d.Idle = unsent != nil && !late.Load()
	return nil, d
}

func (p *Process) send(req *protocol.Request) error {
	p.sending.Lock()
	defer p.sending.Unlock()
	err := p.in.Encode(req)
	if req.Chart != nil {
		// Each end of a stream keeps a buffer as large as its largest message,
		// so both start a new one after a chart.
		p.in = gob.NewEncoder(p.stdin)
	}
	return err
}

// End has the worker forget a session.
func (p *Process) End(session uint64) {
	_ = p.send(&protocol.Request{Mode: protocol.End, Session: session}) // one that is gone has forgotten
}

func (p *Process) await(ctx context.Context, response *protocol.Response) error {
	told := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		defer close(told)
		_ = p.send(&protocol.Request{Mode: protocol.Abandon}) // if it is gone, there is no answer either
	})
	err := p.out.Decode(response)
	if !stop() {
		<-told
	}
	return err
}

func (p *Process) exitOf(limits protocol.Limits, late bool) *Exit {
	words, status := string(p.stderr.kept), p.cmd.ProcessState.ExitCode()
	d := new(Exit)
	if _, rest, ok := strings.Cut(words, lastWords); ok {
		d.Template, _, _ = strings.Cut(rest, "\n")
	}
	switch {
	case late || status == exitTime:
		d.Message = fmt.Sprintf("rendering passed the time limit of %v: look for an endless loop, or raise the limit", limits.Time)
	case strings.Contains(words, "stack overflow"):
		d.Message = "rendering recursed without end: look for a tpl that calls itself or a dict that contains itself"
	case status == exitMemory || strings.Contains(words, "out of memory") || strings.Contains(words, "cannot allocate memory"):
		d.Message = fmt.Sprintf("rendering passed the memory limit of %d MiB: look for a huge list or endless recursion, or raise the limit", limits.Memory>>20)
	default:
		reason, _, _ := bytes.Cut(bytes.TrimSpace(p.stderr.kept), []byte("\n"))
		d.Message = strings.TrimSuffix(fmt.Sprintf("the process that renders templates ended (%v): %.200s", p.cmd.ProcessState, reason), ": ")
	}
	return d
}
