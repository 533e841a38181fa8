package lsp_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf16"

	"go.lsp.dev/uri"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/ui/internal/cli"
	"helm-tweak/ui/internal/tui/uitest"
)

// asServer has the test's binary act as the program, for an editor to start.
const asServer = "HELM_TWEAK_TEST_SERVER"

func TestMain(m *testing.M) {
	render.RunWorker()
	if os.Getenv(asServer) != "" {
		os.Exit((&cli.App{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}).Run(context.Background(), os.Args[1:]))
	}
	scratch, err := os.MkdirTemp("", "helm-tweak-test-")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(scratch)
	uitest.Isolate(scratch)
	m.Run()
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// repository returns a copy of the one in testdata, which is no git checkout.
func repository(t testing.TB) string {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS("testdata/repo")))
	return dir
}

// The protocol's types are spelt out here, so that the tests do not share the server's library.
type (
	object   = map[string]any
	position struct {
		Line      int `json:"line"`
		Character int `json:"character"`
	}
	span struct {
		Start position `json:"start"`
		End   position `json:"end"`
	}
	diagnostic struct {
		Range                 span
		Severity              int
		Code, Source, Message string
		RelatedInformation    []struct{ Location location }
	}
	textEdit struct {
		Range   span
		NewText string
	}
	location struct {
		URI   uri.URI
		Range span
	}
	action struct {
		Title    string
		Disabled struct{ Reason string }
		Edit     struct {
			DocumentChanges []struct {
				TextDocument struct{ URI uri.URI }
				Edits        []textEdit
			}
		}
	}
	message struct {
		ID     json.RawMessage
		Method string
		Params json.RawMessage
		Result json.RawMessage
		Error  *struct{ Code int }
	}
	published struct {
		URI         uri.URI
		Version     int
		Diagnostics []diagnostic
	}
)

// An editor talks to a server in this process.
type editor struct {
	testing.TB
	root     string
	in       io.WriteCloser
	texts    map[string]string
	versions map[string]int
	ids      int
	status   chan int

	mu       sync.Mutex
	received []message
	arrived  chan struct{}
}

func start(t testing.TB, root string, flags ...string) *editor {
	fromEditor, in := io.Pipe()
	out, toEditor := io.Pipe()
	e := &editor{TB: t, root: root, in: in, texts: map[string]string{}, versions: map[string]int{}, status: make(chan int, 1), arrived: make(chan struct{}, 1)}
	go func() {
		e.status <- (&cli.App{Stdin: fromEditor, Stdout: toEditor, Stderr: io.Discard}).Run(context.Background(), append([]string{"lsp"}, flags...))
		toEditor.Close()
	}()
	go e.listen(bufio.NewReader(out))
	t.Cleanup(func() {
		e.request("shutdown", nil, nil)
		e.notify("exit", nil)
		if status := <-e.status; status != 0 {
			t.Errorf("the exit status is %d", status)
		}
		in.Close()
	})
	e.request("initialize", object{"rootUri": uri.File(root), "capabilities": object{
		"window":    object{"workDoneProgress": true},
		"workspace": object{"workspaceEdit": object{"documentChanges": true}},
		"textDocument": object{
			"completion": object{"completionItem": object{"snippetSupport": true}}, "codeAction": object{"disabledSupport": true},
		},
	}}, nil)
	e.notify("initialized", object{})
	return e
}

func (e *editor) listen(out *bufio.Reader) {
	for {
		var length int
		if _, err := fmt.Fscanf(out, "Content-Length: %d\n\n", &length); err != nil {
			return
		}
		body := make([]byte, length)
		var m message
		if _, err := io.ReadFull(out, body); err != nil || json.Unmarshal(body, &m) != nil {
			return
		}
		if m.Method != "" && m.ID != nil {
			go e.send(object{"id": m.ID, "result": nil})
		}
		e.mu.Lock()
		e.received = append(e.received, m)
		e.mu.Unlock()
		select {
		case e.arrived <- struct{}{}:
		default:
		}
	}
}

func (e *editor) sendRaw(body string) {
	_, _ = io.WriteString(e.in, fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(body), body))
}

func (e *editor) send(m object) {
	m["jsonrpc"] = "2.0"
	body, _ := json.Marshal(m)
	e.sendRaw(string(body))
}

func (e *editor) notify(method string, params any) {
	e.send(object{"method": method, "params": params})
}

// await takes the first message that is wanted.
func (e *editor) await(what string, wanted func(message) bool) message {
	e.Helper()
	for deadline := time.After(time.Minute); ; {
		e.mu.Lock()
		if i := slices.IndexFunc(e.received, wanted); i >= 0 {
			m := e.received[i]
			e.received = slices.Delete(e.received, i, i+1)
			e.mu.Unlock()
			return m
		}
		e.mu.Unlock()
		select {
		case <-e.arrived:
		case <-deadline:
			e.mu.Lock()
			defer e.mu.Unlock()
			for _, m := range e.received {
				e.Logf("%s %.400s", m.Method, m.Params)
			}
			e.Fatalf("no %s came", what)
		}
	}
}

func (e *editor) ask(method string, params any) (id int) {
	e.ids++
	e.send(object{"id": e.ids, "method": method, "params": params})
	return e.ids
}

func (e *editor) answerTo(id any) message {
	e.Helper()
	return e.await(fmt.Sprint("answer to ", id), func(m message) bool { return m.Method == "" && string(m.ID) == fmt.Sprint(id) })
}

func (e *editor) request(method string, params, result any) {
	e.Helper()
	m := e.answerTo(e.ask(method, params))
	if m.Error != nil {
		e.Fatalf("%s: error %d", method, m.Error.Code)
	}
	if result != nil {
		must(e, json.Unmarshal(m.Result, result))
	}
}

func (e *editor) path(file string) string { return filepath.Join(e.root, file) }

func (e *editor) document(file string) object { return object{"uri": uri.File(e.path(file))} }

// put opens or changes a file. A ‸ in the text is the cursor, and the result says where that is.
func (e *editor) put(file, text string) object {
	before, after, _ := strings.Cut(text, "‸")
	lines := model.Lines(before)
	at := position{len(lines) - 1, len(utf16.Encode([]rune(lines[len(lines)-1])))}
	e.texts[file] = before + after
	e.versions[file]++
	document := object{"uri": uri.File(e.path(file)), "version": e.versions[file]}
	if e.versions[file] == 1 {
		document["text"], document["languageId"] = before+after, "yaml"
		e.notify("textDocument/didOpen", object{"textDocument": document})
	} else {
		e.notify("textDocument/didChange", object{"textDocument": document, "contentChanges": []object{{"text": before + after}}})
	}
	return object{"textDocument": e.document(file), "position": at}
}

// edit is put for the file on disk with one piece replaced.
func (e *editor) edit(file, old, replacement string) object {
	e.Helper()
	text := uitest.Read(e, e.path(file))
	if !strings.Contains(text, old) {
		e.Fatalf("%s has no %q", file, old)
	}
	return e.put(file, strings.Replace(text, old, replacement, 1))
}

// diagnostics returns the next ones on the present version of a file that are wanted.
func (e *editor) diagnostics(file string, wanted ...func([]diagnostic) bool) []diagnostic {
	e.Helper()
	var p published
	e.await("diagnostics of "+file, func(m message) bool {
		p = published{}
		return m.Method == "textDocument/publishDiagnostics" && json.Unmarshal(m.Params, &p) == nil && p.URI == uri.File(e.path(file)) &&
			p.Version == e.versions[file] && (wanted == nil || wanted[0](p.Diagnostics))
	})
	return p.Diagnostics
}

func count(n int) func([]diagnostic) bool { return func(d []diagnostic) bool { return len(d) == n } }

func offset(text string, at position) int {
	lines := model.Lines(text)
	return len(strings.Join(lines[:at.Line], "")) + len(string(utf16.Decode(utf16.Encode([]rune(lines[at.Line]))[:at.Character])))
}

func within(text string, s span) string { return text[offset(text, s.Start):offset(text, s.End)] }

func apply(text string, edits ...textEdit) string {
	for _, edit := range slices.Backward(edits) {
		text = text[:offset(text, edit.Range.Start)] + edit.NewText + text[offset(text, edit.Range.End):]
	}
	return text
}

func (e *editor) actions(file string, s span) (actions []action) {
	e.Helper()
	e.request("textDocument/codeAction", object{"textDocument": e.document(file), "range": s, "context": object{"diagnostics": []object{}}}, &actions)
	return actions
}

func (e *editor) hover(at object) string {
	e.Helper()
	var h struct{ Contents struct{ Value string } }
	e.request("textDocument/hover", at, &h)
	return h.Contents.Value
}

// complete returns the edit of each item, by its label.
func (e *editor) complete(at object) map[string]textEdit {
	e.Helper()
	var list struct {
		Items []struct {
			Label    string
			TextEdit textEdit
		}
	}
	e.request("textDocument/completion", at, &list)
	edits := map[string]textEdit{}
	for _, item := range list.Items {
		edits[item.Label] = item.TextEdit
	}
	return edits
}

// places returns each location as FILE:LINE, and the text there.
func (e *editor) places(method string, at object) (places []string) {
	e.Helper()
	var found []location
	at["context"] = object{"includeDeclaration": true}
	e.request("textDocument/"+method, at, &found)
	for _, l := range found {
		path := l.URI.FsPath()
		name, _ := strings.CutPrefix(path, e.root+"/")
		places = append(places, fmt.Sprintf("%s:%d %s", name, l.Range.Start.Line+1, within(uitest.Read(e, path), l.Range)))
	}
	return places
}

// hints returns the file's text with each hint in its place.
func (e *editor) hints(file string) string {
	e.Helper()
	var hints []struct {
		Position position
		Label    string
	}
	e.request("textDocument/inlayHint", object{"textDocument": e.document(file), "range": span{End: position{Line: 1 << 20}}}, &hints)
	var edits []textEdit
	for _, h := range hints {
		edits = append(edits, textEdit{span{h.Position, h.Position}, "«" + h.Label + "»"})
	}
	return apply(e.texts[file], edits...)
}

func contains(t testing.TB, text string, pieces ...string) {
	t.Helper()
	for _, piece := range pieces {
		if !strings.Contains(text, piece) {
			t.Errorf("no %q in\n%s", piece, text)
		}
	}
}
