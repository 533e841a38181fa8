// Package lsp is the language server. It turns the protocol's messages into
// operations on core.Buffers, and their answers into the protocol's.
package lsp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"helm-tweak/render/heap"
	"helm-tweak/render/secret"
	"helm-tweak/ui/internal/core"
)

const name = "helm-tweak"

type server struct {
	ctx     context.Context
	conn    jsonrpc2.Conn
	buffers *core.Buffers
	exit    context.CancelFunc
	// client is nil until it has said what it can do.
	client   atomic.Pointer[client]
	shutDown atomic.Bool
	folders  []string

	mu        sync.Mutex
	documents map[string]*document // by path
	checks    sync.WaitGroup
	running   int
	memory    heap.Keeper
}

// A client is what the editor can do.
type client struct{ snippets, progress, hintRefresh, disabledActions, versionedEdits, newFiles bool }

// ErrNoShutdown says that the editor left without the request that announces it.
var ErrNoShutdown = errors.New("the editor left without a shutdown request")

// Serve answers an editor until that says to exit, or its input ends. The target gives the options.
func Serve(ctx context.Context, session *core.Session, t core.Target, in io.Reader, out io.Writer) error {
	s := &server{documents: map[string]*document{}, memory: heap.Keeper{Large: 256 << 20}}
	s.ctx, s.exit = context.WithCancel(ctx)
	s.conn = jsonrpc2.NewConn(newStream(in, out), jsonrpc2.WithCodec(codec{}))
	s.buffers = session.Buffers(t, s.checkAll)
	session.Progress, session.Notice = s.showProgress(), func(text string) { s.log(protocol.MessageTypeWarning, text) }
	s.conn.Go(s.ctx, s.guarded(protocol.CancelHandler(s.handle)))
	select {
	case <-s.conn.Done():
	case <-s.ctx.Done():
	}
	s.mu.Lock()
	s.exit()
	s.mu.Unlock()
	s.checks.Wait()
	s.buffers.Close()
	if !s.shutDown.Load() {
		return ErrNoShutdown
	}
	return nil
}

// guarded keeps a panic, or a notification's error, from ending the connection.
func (s *server) guarded(handler jsonrpc2.Handler) jsonrpc2.Handler {
	return func(ctx context.Context, req *jsonrpc2.Request) (result any, err error) {
		defer func() {
			if r := recover(); r != nil {
				result, err = nil, fmt.Errorf("internal error: %v", r)
			}
			_, isAnswer := errors.AsType[*jsonrpc2.Error](err)
			switch {
			case err == nil:
			case !req.IsCall():
				s.log(protocol.MessageTypeError, req.Method()+": "+secret.Error(err))
				err = nil
			case errors.Is(err, context.Canceled):
				err = protocol.ErrRequestCancelled
			case !isAnswer:
				err = jsonrpc2.NewError(jsonrpc2.InternalError, secret.Error(err))
			}
		}()
		// The library recycles a request's context, so no other may wait for it.
		return handler(context.WithoutCancel(ctx), req)
	}
}

// handle gets the messages one after another, so edits keep their order. Only questions run side by side.
func (s *server) handle(ctx context.Context, req *jsonrpc2.Request) (any, error) {
	switch method := req.Method(); {
	case method == protocol.MethodExit:
		s.exit()
		return nil, nil
	case method == protocol.MethodInitialize && s.client.Load() == nil:
		return call(req, s.initialize)
	case s.client.Load() == nil:
		return nil, jsonrpc2.NewError(jsonrpc2.ServerNotInitialized, "initialize must come first")
	case s.shutDown.Load() || method == protocol.MethodInitialize:
		return nil, jsonrpc2.ErrInvalidRequest
	}
	switch req.Method() {
	case protocol.MethodShutdown:
		s.shutDown.Store(true)
		return nil, nil
	case protocol.MethodWorkspaceDidChangeWorkspaceFolders:
		return call(req, s.didChangeFolders)
	case protocol.MethodTextDocumentDidOpen:
		return call(req, s.didOpen)
	case protocol.MethodTextDocumentDidChange:
		return call(req, s.didChange)
	case protocol.MethodTextDocumentDidSave:
		return call(req, s.didSave)
	case protocol.MethodTextDocumentDidClose:
		return call(req, s.didClose)
	case protocol.MethodTextDocumentCompletion:
		return ask(ctx, s, req, s.completion)
	case protocol.MethodTextDocumentHover:
		return ask(ctx, s, req, hover)
	case protocol.MethodTextDocumentDefinition:
		return ask(ctx, s, req, locations((*core.Buffer).Definitions))
	case protocol.MethodTextDocumentReferences:
		return ask(ctx, s, req, locations((*core.Buffer).References))
	case protocol.MethodTextDocumentCodeAction:
		return ask(ctx, s, req, s.codeActions)
	case protocol.MethodTextDocumentInlayHint:
		return ask(ctx, s, req, inlayHints)
	}
	return jsonrpc2.MethodNotFoundHandler(ctx, req)
}

func call[P, R any](req *jsonrpc2.Request, method func(*P) (R, error)) (any, error) {
	var params P
	if err := protocol.Unmarshal(req.Params(), &params); err != nil { // its words may quote the text
		return nil, jsonrpc2.ErrInvalidParams
	}
	return method(&params)
}

// ask answers a question on a file as it is when the question arrives.
func ask[P, R any](ctx context.Context, s *server, req *jsonrpc2.Request, answer func(context.Context, *view, *P) (R, error)) (any, error) {
	return call(req, func(about *struct {
		TextDocument protocol.TextDocumentIdentifier `json:"textDocument"`
	},
	) (any, error) {
		v := s.view(pathOf(about.TextDocument.URI))
		if v == nil {
			return nil, nil
		}
		return call(req, func(params *P) (R, error) {
			jsonrpc2.Async(ctx)
			ctx, cancel := context.WithCancel(ctx)
			defer cancel()
			defer context.AfterFunc(s.ctx, cancel)()
			return answer(ctx, v, params)
		})
	})
}

func (s *server) initialize(p *protocol.InitializeParams) (*protocol.InitializeResult, error) {
	folders, _ := p.WorkspaceFolders.Get()
	if root := p.RootURI; len(folders) == 0 && root != nil { //nolint:staticcheck // older editors send nothing else
		folders = []protocol.WorkspaceFolder{{URI: *root}}
	}
	s.changeFolders(folders, nil)
	text, workspace := or(p.Capabilities.TextDocument), or(p.Capabilities.Workspace)
	s.client.Store(&client{
		snippets:        or(or(or(text.Completion).CompletionItem).SnippetSupport),
		progress:        or(or(p.Capabilities.Window).WorkDoneProgress),
		hintRefresh:     or(or(workspace.InlayHint).RefreshSupport),
		disabledActions: or(or(text.CodeAction).DisabledSupport),
		versionedEdits:  or(or(workspace.WorkspaceEdit).DocumentChanges),
		newFiles:        slices.Contains(or(workspace.WorkspaceEdit).ResourceOperations, protocol.ResourceOperationKindCreate),
	})
	yes := protocol.Boolean(true)
	return &protocol.InitializeResult{ServerInfo: protocol.ServerInfo{Name: name}, Capabilities: protocol.ServerCapabilities{
		TextDocumentSync:   &protocol.TextDocumentSyncOptions{OpenClose: new(true), Change: new(protocol.TextDocumentSyncKindFull), Save: yes},
		CompletionProvider: &protocol.CompletionOptions{TriggerCharacters: []string{" "}},
		CodeActionProvider: &protocol.CodeActionOptions{CodeActionKinds: []protocol.CodeActionKind{protocol.CodeActionKindQuickFix}},
		HoverProvider:      yes, DefinitionProvider: yes, ReferencesProvider: yes, InlayHintProvider: yes,
		Workspace: &protocol.WorkspaceOptions{WorkspaceFolders: &protocol.WorkspaceFoldersServerCapabilities{Supported: new(true), ChangeNotifications: yes}},
	}}, nil
}

// or returns what a pointer leads to, or else the zero value.
func or[T any](p *T) (value T) {
	if p != nil {
		value = *p
	}
	return value
}

func (s *server) didChangeFolders(p *protocol.DidChangeWorkspaceFoldersParams) (any, error) {
	s.changeFolders(p.Event.Added, p.Event.Removed)
	return nil, nil
}

func (s *server) changeFolders(added, removed []protocol.WorkspaceFolder) {
	s.folders = slices.DeleteFunc(slices.Clone(s.folders), func(path string) bool {
		return slices.ContainsFunc(removed, func(f protocol.WorkspaceFolder) bool { return pathOf(f.URI) == path })
	})
	for _, f := range added {
		if path := pathOf(f.URI); path != "" {
			s.folders = append(s.folders, path)
		}
	}
	s.buffers.SetFolders(s.folders)
}

// pathOf returns "" for what is no file.
func pathOf(u uri.URI) string {
	if !u.IsFile() {
		return ""
	}
	return u.FsPath()
}

// notify tells the editor something. If that fails, the connection ends by itself.
func (s *server) notify(method string, params any) { _ = s.conn.Notify(s.ctx, method, params) }

func (s *server) log(kind protocol.MessageType, text string) {
	s.notify(protocol.MethodWindowLogMessage, &protocol.LogMessageParams{Type: kind, Message: text})
}
