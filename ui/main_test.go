package ui

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"helm-tweak/render"
	"helm-tweak/ui/internal/noquery"
	"helm-tweak/ui/internal/tui/uitest"
)

var update = flag.Bool("update", false, "rewrite the generated parts of docs/, and the files that scripts compare with")

// scratch holds what the tests of this package share.
var scratch string

type suite struct{ *testing.M }

func (s suite) Run() int {
	var err error
	scratch, err = os.MkdirTemp("", "helm-tweak-test-")
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	defer os.RemoveAll(scratch)
	uitest.Isolate(scratch)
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
