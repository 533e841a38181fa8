package ui

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"helm-tweak/render"
	"helm-tweak/ui/internal/noquery"
)

// scratch holds what the tests of this package share.
var scratch string

type suite struct{ *testing.M }

func (s suite) Run() int {
	var err error
	if scratch, err = os.MkdirTemp("", "helm-tweak-test-"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	defer os.RemoveAll(scratch)
	// No test may see the settings and drafts of whoever runs it.
	os.Setenv("XDG_STATE_HOME", filepath.Join(scratch, "state"))
	os.Setenv("HELM_TWEAK_CONFIG", filepath.Join(scratch, "config.yaml"))
	os.Unsetenv("HELM_NAMESPACE")
	return s.M.Run()
}

func TestMain(m *testing.M) {
	noquery.Restore()
	render.RunWorker()
	testscript.Main(suite{m}, map[string]func(){"helm-tweak": func() { os.Exit(Main(os.Args[1:])) }})
}

var build = sync.OnceValues(func() ([]byte, error) {
	return exec.Command("go", "build", "-o", filepath.Join(scratch, "helm-tweak"), "helm-tweak").CombinedOutput()
})

// binary returns the path of the program as users build it.
func binary(t testing.TB) string {
	t.Helper()
	if out, err := build(); err != nil {
		t.Fatalf("go build: %v\n%s", err, out)
	}
	return filepath.Join(scratch, "helm-tweak")
}

func absolute(t testing.TB, path string) string {
	t.Helper()
	path, err := filepath.Abs(path)
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// shop is the chart of the acceptance cases.
func shop(t testing.TB) string { return absolute(t, "../testdata/cases/chart") }

// shopCopy is the shop chart outside any repository, free to change.
func shopCopy(t testing.TB) string {
	t.Helper()
	chart := filepath.Join(t.TempDir(), "chart")
	if err := os.CopyFS(chart, os.DirFS(shop(t))); err != nil {
		t.Fatal(err)
	}
	return chart
}

func write(t testing.TB, name, text string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return name
}

func read(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}
