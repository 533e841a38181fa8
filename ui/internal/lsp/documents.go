package lsp

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"helm-tweak/render/heap"
	"helm-tweak/render/secret"
	"helm-tweak/ui/internal/core"
)

// A document is a file that the editor has open.
type document struct {
	uri     uri.URI
	version int32
	// cancel ends its check, and told says that the editor has diagnostics of it.
	cancel context.CancelFunc
	told   bool
	// edited says that what follows an edit is still to be done.
	edited bool
}

// A view is a file at one moment.
type view struct {
	*core.Buffer
	lines
	// documents are the open ones, as they were then.
	documents map[string]document
}

// view returns nil for a file that is not open, and for a template.
func (s *server) view(path string) *view {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.viewLocked(path)
}

func (s *server) viewLocked(path string) *view {
	b := s.buffers.File(path)
	if b == nil {
		return nil
	}
	v := &view{b, linesOf(string(b.Text)), make(map[string]document, len(s.documents))}
	for path, d := range s.documents {
		v.documents[path] = *d
	}
	return v
}

// uriOf returns the name by which the editor knows a file.
func (v *view) uriOf(path string) uri.URI {
	if d, open := v.documents[path]; open {
		return d.uri
	}
	return uri.File(path)
}

// short writes the paths in a text from the top of the repository.
func (v *view) short(text string) string {
	return strings.ReplaceAll(text, strings.TrimSuffix(v.Root(), separator)+separator, "")
}

func (s *server) didOpen(p *protocol.DidOpenTextDocumentParams) (any, error) {
	path := strings.Clone(pathOf(p.TextDocument.URI)) // or it would keep the whole message
	if path == "" {
		return nil, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.documents[path] == nil {
		s.documents[path] = &document{uri: uri.URI(strings.Clone(string(p.TextDocument.URI))), cancel: func() {}}
	}
	s.put(path, p.TextDocument.Version, p.TextDocument.Text)
	return nil, nil
}

func (s *server) didChange(p *protocol.DidChangeTextDocumentParams) (any, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	path := strings.Clone(pathOf(p.TextDocument.URI))
	if d := s.documents[path]; d == nil || p.TextDocument.Version < d.version || len(p.ContentChanges) == 0 {
		return nil, nil
	}
	whole, ok := p.ContentChanges[len(p.ContentChanges)-1].(*protocol.TextDocumentContentChangeWholeDocument)
	if !ok {
		return nil, errors.New("the server takes whole texts, as it said at the start")
	}
	s.put(path, p.TextDocument.Version, whole.Text)
	return nil, nil
}

func (s *server) put(path string, version int32, text string) {
	s.documents[path].version = version
	s.buffers.Put(path, []byte(text))
	s.check(path, true)
}

// didSave is for a disk that cannot be watched, and tries again what could not be fetched.
func (s *server) didSave(p *protocol.DidSaveTextDocumentParams) (any, error) {
	if path := pathOf(p.TextDocument.URI); path != "" {
		s.buffers.DiskChanged(path)
	}
	return nil, nil
}

func (s *server) didClose(p *protocol.DidCloseTextDocumentParams) (any, error) {
	s.mu.Lock()
	path := pathOf(p.TextDocument.URI)
	d := s.documents[path]
	if d == nil {
		s.mu.Unlock()
		return nil, nil
	}
	d.cancel()
	s.publish(d, nil)
	delete(s.documents, path)
	wasUnsaved := s.buffers.Drop(path)
	s.mu.Unlock()
	if wasUnsaved {
		s.checkAll()
	}
	return nil, nil
}

func (s *server) checkAll() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for path := range s.documents {
		s.check(path, false)
	}
	s.refreshHints()
}

// check starts on a file's diagnostics, in place of any earlier check of it. The caller holds the lock.
func (s *server) check(path string, edited bool) {
	d, v := s.documents[path], s.viewLocked(path)
	if v == nil || s.ctx.Err() != nil {
		return
	}
	d.cancel()
	ctx, cancel := context.WithCancel(s.ctx)
	d.cancel, d.edited = cancel, d.edited || edited
	s.running++
	s.memory.Busy()
	s.checks.Go(func() {
		defer s.finished()
		diagnostics, err := v.diagnostics(ctx)
		s.mu.Lock()
		if ctx.Err() == nil && !errors.Is(err, core.ErrUnsettled) {
			s.publish(d, diagnostics)
		}
		edited := d.edited
		s.mu.Unlock()
		if edited {
			s.afterEdit(ctx, d, v)
		}
	})
}

func (s *server) finished() {
	if r := recover(); r != nil {
		s.log(protocol.MessageTypeError, secret.Error(fmt.Errorf("internal error: %v", r)))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.running--; s.running == 0 {
		heap.SetLongLived()
		s.memory.Idle()
	}
}

// afterEdit waits for a pause in typing, and then does what is too slow for each letter.
func (s *server) afterEdit(ctx context.Context, d *document, v *view) {
	const pause = 300 * time.Millisecond
	v.Prepare(ctx)
	select {
	case <-time.After(pause):
	case <-ctx.Done():
		return
	}
	settled := v.Settle(ctx)
	var stale []string
	for path := range v.documents {
		if other := s.buffers.File(path); other != nil && (settled || path != v.Path && other.Reads(ctx, v.Path)) {
			stale = append(stale, path)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if ctx.Err() != nil && !settled {
		return
	}
	d.edited = d.edited && ctx.Err() != nil
	for _, path := range stale {
		if s.documents[path] != nil {
			s.check(path, false)
		}
	}
	if len(stale) > 0 {
		s.refreshHints()
	}
}

// publish sends a file's diagnostics. The caller holds the lock, so that none overtakes a newer one.
func (s *server) publish(d *document, diagnostics []protocol.Diagnostic) {
	if d.told = d.told || diagnostics != nil; d.told {
		s.notify(protocol.MethodTextDocumentPublishDiagnostics, &protocol.PublishDiagnosticsParams{
			URI: d.uri, Version: protocol.NewOptional(d.version), Diagnostics: append([]protocol.Diagnostic{}, diagnostics...),
		})
	}
}

func (s *server) refreshHints() {
	if or(s.client.Load()).hintRefresh {
		go s.conn.Call(s.ctx, protocol.MethodWorkspaceInlayHintRefresh, nil, nil) //nolint:errcheck // the editor asks again at the next edit
	}
}
