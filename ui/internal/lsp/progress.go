package lsp

import (
	"fmt"
	"sync/atomic"
	"time"

	"go.lsp.dev/protocol"

	"helm-tweak/ui/internal/display"
)

// showProgress returns the session's Progress, which never waits for the editor.
func (s *server) showProgress() func(what string) {
	var latest atomic.Value
	changed := make(chan struct{}, 1)
	go func() {
		const noticeable = 150 * time.Millisecond
		var token protocol.ProgressToken // nil while nothing shows
		report := func(value any) {
			data, _ := protocol.Marshal(value) // it is plain text
			s.notify(protocol.MethodProgress, &protocol.ProgressParams{Token: token, Value: data})
		}
		for n := 0; ; n++ {
			select {
			case <-changed:
			case <-s.ctx.Done():
				return
			}
			if token == nil {
				time.Sleep(noticeable)
			}
			switch what := display.Line(latest.Load().(string)); {
			case what == "" && token != nil:
				report(&protocol.WorkDoneProgressEnd{Kind: "end"})
				token = nil
			case what == "" || !or(s.client.Load()).progress:
			case token != nil:
				report(&protocol.WorkDoneProgressReport{Kind: "report", Message: &what})
			default:
				next := protocol.String(fmt.Sprint(name, "-", n))
				if _, err := s.conn.Call(s.ctx, protocol.MethodWindowWorkDoneProgressCreate, &protocol.WorkDoneProgressCreateParams{Token: next}, nil); err == nil {
					token = next
					report(&protocol.WorkDoneProgressBegin{Kind: "begin", Title: name, Message: &what})
				}
			}
		}
	}()
	return func(what string) {
		latest.Store(what)
		select {
		case changed <- struct{}{}:
		default:
		}
	}
}
