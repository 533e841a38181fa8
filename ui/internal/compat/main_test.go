// Package compat holds the program to what its releases promised. It sees the
// program only as users do, as a process.
package compat

import (
	"errors"
	"flag"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"helm-tweak/render"
	"helm-tweak/ui"
)

const (
	releases = "../../../testdata/releases"
	// asProgram is set for the test binary to act as the program, which spares building that.
	asProgram = "HELM_TWEAK_TEST_AS_PROGRAM"
)

var (
	program = flag.String("program", "", "examine the binary at this absolute `path`, and not this source")
	record  = flag.String("record", "", "write what it offers to testdata/releases/`NAME`")
)

func TestMain(m *testing.M) {
	render.RunWorker() // a worker does not inherit asProgram
	if os.Getenv(asProgram) != "" {
		os.Exit(ui.Main(os.Args[1:]))
	}
	flag.Parse()
	if *program == "" {
		var err error
		if *program, err = os.Executable(); err != nil {
			log.Fatal(err)
		}
	}
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// released returns each release's file of a name, to hold the source against.
func released(t *testing.T, name string) []string {
	t.Helper()
	files, _ := filepath.Glob(filepath.Join(releases, "*", name))
	if len(files) == 0 {
		t.Fatalf("no release has a %s", name)
	}
	return files
}

// stillOffers reports each line of the releases' records that is not among those offered now.
func stillOffers(t *testing.T, name string, offered []string) {
	t.Helper()
	offered = slices.Compact(slices.Sorted(slices.Values(offered)))
	if *record != "" {
		must(t, os.WriteFile(filepath.Join(releases, *record, name), []byte(strings.Join(offered, "\n")+"\n"), 0o644))
	}
	for _, file := range released(t, name) {
		data, err := os.ReadFile(file)
		must(t, err)
		for line := range strings.SplitSeq(strings.TrimSpace(string(data)), "\n") {
			if _, found := slices.BinarySearch(offered, line); !found {
				t.Errorf("%s promises, and this version lacks: %s", file, line)
			}
		}
	}
}

// A project is a copy of a folder that the commands run on, and a home for its user.
type project struct {
	t         *testing.T
	dir, home string
}

func newProject(t *testing.T, name string) project {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	must(t, os.CopyFS(dir, os.DirFS(filepath.Join(releases, name))))
	return project{t, dir, t.TempDir()}
}

func (p project) commit() {
	p.t.Helper()
	for _, args := range []string{"init", "add .", "-c user.name=test -c user.email=test@example.com commit -m first"} {
		p.output("git", args)
	}
}

func copyFile(t *testing.T, from, to string) {
	t.Helper()
	data, err := os.ReadFile(from)
	must(t, err)
	write(t, to, data)
}

func write(t *testing.T, name string, data []byte) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(name), 0o700))
	must(t, os.WriteFile(name, data, 0o600))
}

func (p project) command(program, args string) *exec.Cmd {
	cmd := exec.Command(program, strings.Fields(args)...)
	cmd.Dir = p.dir
	cmd.Env = append(cmd.Environ(), asProgram+"=1", "TERM=xterm", "HELM_TWEAK_CONFIG=", "HELM_NAMESPACE=")
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"} {
		cmd.Env = append(cmd.Env, name+"="+p.home)
	}
	return cmd
}

func (p project) exec(program, args string) (stdout, stderr string, status int) {
	p.t.Helper()
	var out, diagnostics strings.Builder
	cmd := p.command(program, args)
	cmd.Stdout, cmd.Stderr = &out, &diagnostics
	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		must(p.t, err)
	}
	return out.String(), diagnostics.String(), cmd.ProcessState.ExitCode()
}

// output runs a program that must succeed.
func (p project) output(program, args string) string {
	p.t.Helper()
	stdout, stderr, status := p.exec(program, args)
	if status != 0 {
		p.t.Fatalf("%s: exit status %d: %s", args, status, stderr)
	}
	return stdout
}
