package lsp_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"

	"helm-tweak/model"
	"helm-tweak/ui/internal/cli"
	"helm-tweak/ui/internal/tui/uitest"
)

func TestItIsSilentOnFilesThatFeedNoRelease(t *testing.T) {
	e := start(t, repository(t))
	for _, file := range []string{"other.yaml", "chart/templates/deployment.yaml", "flux/dev/kustomization.yaml"} {
		at := e.edit(file, "", "‸")
		if hover, items := e.hover(at), e.complete(at); hover != "" || len(items) > 0 {
			t.Errorf("%s has the hover %q and the items %v", file, hover, items)
		}
	}
	e.put("other.yaml", "a: [\n")
	e.put("values/dev.yaml", "")
	e.diagnostics("values/dev.yaml")
	e.actions("other.yaml", span{})
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, m := range e.received {
		if m.Method == "textDocument/publishDiagnostics" && !strings.Contains(string(m.Params), "dev.yaml") {
			t.Errorf("it published %s", m.Params)
		}
	}
}

func TestChangesElsewhereArePickedUp(t *testing.T) {
	e := start(t, repository(t))
	const file = "values/dev.yaml"
	e.put(file, "colour: red\n")
	e.diagnostics(file, count(1))
	uitest.Write(t, e.path("chart/templates/colour.yaml"), "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c}\ndata: {c: {{ .Values.colour | quote }}}\n")
	e.diagnostics(file, count(0))

	uitest.Write(t, e.path("values/common.yaml"), "a: b\n\tc: d\n")
	contains(t, e.diagnostics(file, count(1))[0].Message, "values/common.yaml:2: ")
	e.put("values/common.yaml", "replicas: 2\n")
	e.diagnostics(file, count(0))
	e.notify("textDocument/didClose", object{"textDocument": e.document("values/common.yaml")})
	e.diagnostics(file, count(1))
}

func TestAReleaseThatIsNotSavedYetIsFound(t *testing.T) {
	e := start(t, repository(t))
	text := strings.NewReplacer("name: blog", "name: news", "replicas", "replicaz").Replace(uitest.Read(t, e.path("argo/blog.yaml")))
	e.put("argo/news.yaml", "")
	e.put("argo/news.yaml", text)
	e.diagnostics("argo/news.yaml", count(1))
	e.put("argo/news.yaml", strings.Replace(text, "name: news", "name: press", 1)+"---\n"+text)
	e.diagnostics("argo/news.yaml", count(2))
}

func TestASyntaxErrorIsToldOnItsLine(t *testing.T) {
	e := start(t, repository(t))
	for _, p := range places {
		e.edit(p.file, p.line, p.line+"\n"+p.indent+"broken: a: b")
		line := strings.Count(e.texts[p.file][:strings.Index(e.texts[p.file], "broken")], "\n")
		if found := e.diagnostics(p.file); len(found) != 1 || found[0].Range.Start.Line != line {
			t.Errorf("%s: not on line %d: %+v", p.file, line, found)
		}
		e.edit(p.file, "", "")
		e.diagnostics(p.file, count(0))
	}
}

func TestWhatKustomizeRefusesIsToldOnItsLine(t *testing.T) {
	e := start(t, repository(t))
	const file = "flux/base/release.yaml"
	says := func(line int, words string) func([]diagnostic) bool {
		return func(found []diagnostic) bool {
			return slices.ContainsFunc(found, func(d diagnostic) bool { return d.Range.Start.Line+1 == line && strings.Contains(d.Message, words) })
		}
	}
	e.edit(file, "", "")
	at := e.edit(file, "replicas: 2", "replicas: 2\n    repl‸icas: 3")
	e.diagnostics(file, says(13, "the key replicas is written twice"))
	contains(t, e.hover(at), "How many pods run.")
	e.edit(file, "", "")
	e.diagnostics(file, count(0))

	uitest.Write(t, e.path("flux/prod/kustomization.yaml"), "resources: [../base, missing.yaml]\n")
	e.diagnostics(file, says(1, "missing.yaml does not exist"))
}

func TestWhatLosesAFileItsReleasesIsSaid(t *testing.T) {
	root := repository(t)
	uitest.Write(t, root+"/.helm-tweak.yaml", uitest.Read(t, root+"/.helm-tweak.yaml")+"placeholder: [x]\n")
	e := start(t, root)
	for _, file := range []string{"values/dev.yaml", ".helm-tweak.yaml"} {
		e.edit(file, "", "")
		contains(t, e.diagnostics(file, count(1))[0].Message, "not checked: .helm-tweak.yaml:4: ")
	}
	must(t, os.Remove(e.path(".helm-tweak.yaml")))
	e.notify("textDocument/didClose", object{"textDocument": e.document(".helm-tweak.yaml")})
	e.notify("textDocument/didSave", object{"textDocument": e.document("values/dev.yaml")})
	const file = "flux/prod/kustomization.yaml"
	e.edit(file, "../base", "../bas")
	contains(t, e.diagnostics(file, count(1))[0].Message, "../bas does not exist")
}

func TestASyntaxErrorHidesWhatTheUnsavedLineShowsToBeSecret(t *testing.T) {
	e := start(t, repository(t))
	e.put("values/dev.yaml", "password: *hunter2\n")
	contains(t, e.diagnostics("values/dev.yaml")[0].Message, "'***'")
	e.put("values/dev.yaml", "note: a\nimage: *nope\n")
	contains(t, e.diagnostics("values/dev.yaml")[0].Message, "'nope'")
	e.edit("flux/base/release.yaml", "replicas: 2", "replicas: 2\n    - a")
	contains(t, within(e.texts["flux/base/release.yaml"], e.diagnostics("flux/base/release.yaml")[0].Range), "a")
}

func TestIgnoresAndTheBaselineCountAsInCheck(t *testing.T) {
	root := repository(t)
	const file = "values/dev.yaml"
	uitest.Write(t, filepath.Join(root, file), "colour: red\n")
	if status := (&cli.App{Stdout: io.Discard, Stderr: io.Discard}).Run(t.Context(), []string{"check", root, "--write-baseline"}); status != 0 {
		t.Fatal("check ended with", status)
	}
	e := start(t, root)
	e.put(file, "colour: red\nflavour: sweet # helm-tweak: ignore unused-key\nnote: a # helm-tweak: ignore type\n")
	if found := e.diagnostics(file); len(found) != 1 || found[0].Code != "ignore" || found[0].Range.Start.Line != 2 {
		t.Errorf("the diagnostics are %+v", found)
	}
}

func TestAnOlderTextNeverReplacesANewerOne(t *testing.T) {
	e := start(t, repository(t))
	const file = "values/dev.yaml"
	e.put(file, "")
	e.versions[file] = 8
	at := e.put(file, "‸note: new\n")
	e.versions[file] = 4
	e.put(file, "note: old\n")
	contains(t, e.hover(at), "`new`")
}

func TestItGoesOnAfterBadInput(t *testing.T) {
	e := start(t, repository(t), "--render-timeout=300ms")
	const file, parseError, invalidParams, noMethod, cancelled = "values/dev.yaml", -32700, -32602, -32601, -32800
	fails := func(id any, code int) {
		t.Helper()
		if m := e.answerTo(id); m.Error == nil || m.Error.Code != code {
			t.Errorf("the answer to %v is %+v, not error %d", id, m, code)
		}
	}
	e.sendRaw(`{"jsonrpc": "2.0", "id": 1,`)
	fails("null", parseError)
	_, _ = io.WriteString(e.in, "Content-Length: many\r\n\r\n{}")
	fails("null", parseError)
	fails(e.ask("textDocument/hover", object{"textDocument": 5}), invalidParams)
	fails(e.ask("textDocument/unheardOf", nil), noMethod)
	e.notify("textDocument/didOpen", "text")

	e.put(file, strings.Repeat("a", model.MaxFileSize+1))
	contains(t, e.diagnostics(file)[0].Message, "larger than 16 MiB")

	uitest.Write(t, e.path("chart/templates/loop.yaml"), "{{ if eq .Values.note \"loop\" }}{{ range until 99999 }}{{ range until 99999 }}{{ end }}{{ end }}{{ end }}")
	e.notify("textDocument/didSave", object{"textDocument": e.document("chart/templates/loop.yaml")})
	id := e.ask("textDocument/hover", e.put(file, "‸note: loop\n"))
	e.notify("$/cancelRequest", object{"id": id})
	fails(id, cancelled)
	if found := e.diagnostics(file); len(found) != 1 || found[0].Code != "template" {
		t.Errorf("the diagnostics of a runaway template are %+v", found)
	}
	e.put(file, "note: fine\n")
	e.diagnostics(file, count(0))
}

func TestAChartIsFetchedInTheBackground(t *testing.T) {
	chart, err := loader.Load("testdata/repo/chart")
	must(t, err)
	archive, err := chartutil.Save(chart, t.TempDir())
	must(t, err)
	goOn := make(chan struct{})
	charts := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if <-goOn; r.URL.Path == "/index.yaml" {
			fmt.Fprint(w, "apiVersion: v1\nentries:\n  web:\n  - {apiVersion: v2, name: web, version: 1.0.0, urls: [web.tgz]}\n")
		} else {
			http.ServeFile(w, r, archive)
		}
	}))
	defer charts.Close()
	e := start(t, repository(t))
	const file = "argo/remote.yaml"
	text := "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: remote}\nspec:\n  source:\n    repoURL: " + charts.URL +
		"\n    chart: web\n    targetRevision: 1.0.0\n    helm:\n      valuesObject:\n        repl‸icas: two\n"
	at := e.put(file, text)
	progress := func(piece string) {
		e.await("progress", func(m message) bool { return m.Method == "$/progress" && strings.Contains(string(m.Params), piece) })
	}
	progress("fetching")
	e.put("values/dev.yaml", "colour: red\n")
	e.diagnostics("values/dev.yaml", count(1))
	close(goOn)
	progress(`"end"`)
	contains(t, within(e.texts[file], e.diagnostics(file, count(1))[0].Range), "replicas: two")
	if got := e.places("definition", at); len(got) != 1 || !strings.HasSuffix(got[0], filepath.Join("web", "values.yaml")+":2 replicas: 1") {
		t.Errorf("the default of a chart in an archive is at %q", got)
	}

	e.put(file, strings.Replace(text, "1.0.0", "9.0.0", 1))
	if found := e.diagnostics(file); len(found) != 1 || found[0].Code != "chart" || !strings.HasPrefix(found[0].Message, "not checked: ") {
		t.Errorf("without the chart, the diagnostics are %+v", found)
	}
	if _, err := os.Stat(e.path(file)); err == nil {
		t.Error("the server has written the file")
	}
}
