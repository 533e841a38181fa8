// Package compat holds the program to what its releases promised. It sees the
// program only as users do: as a binary, and through its exported Go names.
package compat

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var (
	source = flag.String("source", "..", "the `checkout` to examine")
	record = flag.String("record", "", "write what it offers to testdata/`release`")

	binary string
)

func TestMain(m *testing.M) {
	flag.Parse()
	if err := buildAndRun(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func buildAndRun(m *testing.M) error {
	dir, err := os.MkdirTemp("", "helm-tweak-compat-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "helm-tweak.exe") // Windows needs the ending, and no other system minds it
	out, err := exec.Command("go", "build", "-C", *source, "-o", binary, ".").CombinedOutput()
	if err != nil {
		return fmt.Errorf("go build: %w\n%s", err, out)
	}
	m.Run()
	return nil
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// dependOnSource lists the source's folders. The go command sees no import of
// that code here, and would otherwise repeat a cached result after it changed.
func dependOnSource(t *testing.T) {
	t.Helper()
	must(t, filepath.WalkDir(*source, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && slices.Contains([]string{".git", "testdata"}, entry.Name()) {
			return filepath.SkipDir
		}
		return err
	}))
}

// released returns each release's file of a name, to hold the source against.
func released(t *testing.T, name string) []string {
	t.Helper()
	dependOnSource(t)
	files, _ := filepath.Glob(filepath.Join("testdata", "*", name))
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
		must(t, os.WriteFile(filepath.Join("testdata", *record, name), []byte(strings.Join(offered, "\n")+"\n"), 0o644))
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

// A project is a copy of testdata/project, which also serves as the user's home.
type project struct {
	t   *testing.T
	dir string
}

func newProject(t *testing.T) project {
	t.Helper()
	p := project{t, t.TempDir()}
	must(t, os.CopyFS(p.dir, os.DirFS("testdata/project")))
	return p
}

func (p project) add(file, as string) {
	p.t.Helper()
	data, err := os.ReadFile(file)
	must(p.t, err)
	as = filepath.Join(p.dir, as)
	must(p.t, os.MkdirAll(filepath.Dir(as), 0o755))
	must(p.t, os.WriteFile(as, data, 0o644))
}

func (p project) exec(program, args string) (stdout, stderr string, status int) {
	p.t.Helper()
	var out, diagnostics strings.Builder
	cmd := exec.Command(program, strings.Fields(args)...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = p.dir, &out, &diagnostics
	cmd.Env = append(os.Environ(), "HOME="+p.dir, "XDG_CONFIG_HOME="+p.dir, "HELM_TWEAK_CONFIG=", "HELM_NAMESPACE=")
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
