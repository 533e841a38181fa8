package ui

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"helm-tweak/render/check"
	"helm-tweak/ui/internal/tui/uitest"
)

// TestCasesThatAreRepositories runs those that package check cannot.
func TestCasesThatAreRepositories(t *testing.T) {
	names, _ := filepath.Glob(uitest.Path("testdata/cases/*/case.json"))
	for _, name := range names {
		c := decoded[struct {
			Args   []string
			Expect []check.Finding
		}](t, []byte(uitest.Read(t, name)))
		if !slices.Contains(c.Args, "--chart") {
			continue
		}
		t.Run(filepath.Base(filepath.Dir(name)), func(t *testing.T) {
			cmd := exec.Command("helm-tweak", append([]string{"check", "chart", "-o", "json"}, c.Args...)...)
			cmd.Dir = t.TempDir() // outside this repository, which has clusters of its own
			if err := os.CopyFS(cmd.Dir, os.DirFS(filepath.Dir(name))); err != nil {
				t.Fatal(err)
			}
			out, _ := cmd.Output() // a finding makes it fail
			got := slices.DeleteFunc(decoded[struct{ Findings []check.Finding }](t, out).Findings, func(f check.Finding) bool { return f.Severity == check.Info })
			if !slices.EqualFunc(got, c.Expect, func(got, want check.Finding) bool {
				return got.Rule == want.Rule && got.Severity == want.Severity && got.Key.Equal(want.Key) && (want.Line == 0 || got.Line == want.Line)
			}) {
				t.Errorf("got %s\nwant %+v", out, c.Expect)
			}
		})
	}
}
