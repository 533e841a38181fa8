// Package uitest has what the tests of the commands and of the editor share.
package uitest

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// Isolate keeps tests from the settings, drafts and caches of whoever runs them.
func Isolate(scratch string) {
	os.Setenv("XDG_STATE_HOME", filepath.Join(scratch, "state"))
	os.Setenv("HELM_TWEAK_CONFIG", filepath.Join(scratch, "config.yaml"))
	if cache, err := os.UserCacheDir(); err == nil && os.Getenv("GOCACHE") == "" { // the tests build programs
		os.Setenv("GOCACHE", filepath.Join(cache, "go-build"))
	}
	os.Setenv("XDG_CACHE_HOME", filepath.Join(scratch, "cache"))
	os.Unsetenv("HELM_NAMESPACE")
}

// Path returns the absolute name of a file of the project.
func Path(name string) string {
	_, here, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(here), "..", "..", "..", "..", name)
}

// Shop is the chart of the acceptance cases.
func Shop() string { return Path("testdata/cases/chart") }

// Demo is the chart of the demo.
func Demo() string { return Path("ui/internal/cli/demo/chart") }

// ShopCopy is the shop chart outside any repository, free to change.
func ShopCopy(t testing.TB) string {
	t.Helper()
	chart := filepath.Join(t.TempDir(), "chart")
	if err := os.CopyFS(chart, os.DirFS(Shop())); err != nil {
		t.Fatal(err)
	}
	return chart
}

// Write creates a file and its folders, and returns its name.
func Write(t testing.TB, name, text string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return name
}

// Read returns a file's text.
func Read(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// Repository returns a git checkout of one of testdata/repos, free to change.
func Repository(t testing.TB, name string) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(Path("testdata/repos/"+name))); err != nil {
		t.Fatal(err)
	}
	Commit(t, dir)
	return dir
}

// Commit commits all in a folder, which it makes a git checkout if need be.
func Commit(t testing.TB, dir string) {
	t.Helper()
	cmd := exec.Command("sh", "-ec", "git init -q; git add -A; git -c user.name=test -c user.email=test@example.com commit -qm start")
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
}

// Repositories lists the folders of testdata/repos.
func Repositories(t testing.TB) (names []string) {
	t.Helper()
	files, _ := filepath.Glob(Path("testdata/repos/*/expected.json"))
	if len(files) == 0 {
		t.Fatal("no repositories")
	}
	for _, file := range files {
		names = append(names, filepath.Base(filepath.Dir(file)))
	}
	return names
}

// ThreeEnvironments is flux-overlays with a third cluster, dev, that has no patch.
func ThreeEnvironments(t testing.TB) string {
	t.Helper()
	dir := Repository(t, "flux-overlays")
	for _, name := range []string{"apps.yaml", "flux-system/sync.yaml"} {
		Write(t, filepath.Join(dir, "clusters/dev", name), strings.ReplaceAll(Read(t, filepath.Join(dir, "clusters/staging", name)), "staging", "dev"))
	}
	Write(t, filepath.Join(dir, "apps/dev/kustomization.yaml"), "namespace: shop-dev\nresources:\n  - ../base\n")
	Commit(t, dir)
	return dir
}
