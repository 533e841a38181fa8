// Package uitest has what the tests of the commands and of the editor share.
package uitest

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// Isolate keeps tests from the settings and drafts of whoever runs them.
func Isolate(scratch string) {
	os.Setenv("XDG_STATE_HOME", filepath.Join(scratch, "state"))
	os.Setenv("HELM_TWEAK_CONFIG", filepath.Join(scratch, "config.yaml"))
	os.Unsetenv("HELM_NAMESPACE")
}

// Path returns the absolute name of a file of the project.
func Path(name string) string {
	_, here, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(here), "..", "..", "..", name)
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
