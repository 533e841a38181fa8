package ui

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"helm-tweak/model"
	"helm-tweak/ui/internal/tui/uitest"
)

// output runs a program in a folder, and fails unless it succeeds.
func output(t testing.TB, dir, program string, args ...string) []byte {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s %v: %v\n%s%s", filepath.Base(program), args, err, out, &stderr)
	}
	return out
}

func decoded[T any](t testing.TB, data []byte) (v T) {
	t.Helper()
	if err := json.Unmarshal(data, &v); err != nil {
		t.Fatalf("%v: %s", err, data)
	}
	return v
}

type listedRelease struct {
	ID, Name, Namespace, Environment string
	Values                           model.Values
}

type listedFinding struct {
	Rule, Severity, File string
	Line                 int
}

// releasesOf returns a repository's releases with their values, and the files that it skips.
func releasesOf(t testing.TB, dir string, flags ...string) (releases []listedRelease, skipped []string) {
	t.Helper()
	run := func(args ...string) []byte {
		return output(t, dir, binary(t), slices.Concat(args, flags, []string{"--offline"})...)
	}
	list := decoded[struct {
		Releases []listedRelease
		Skipped  []struct{ File string }
	}](t, run("list", "-o", "json"))
	for i, r := range list.Releases {
		list.Releases[i].Values = decoded[model.Values](t, run("export", ".", "--release", r.ID, "--as", "json"))
	}
	for _, s := range list.Skipped {
		skipped = append(skipped, filepath.ToSlash(s.File))
	}
	return list.Releases, skipped
}

func sameReleases(t *testing.T, got, want []listedRelease) {
	t.Helper()
	spell := func(releases []listedRelease) string {
		var lines []string
		for _, r := range releases {
			lines = append(lines, fmt.Sprintf("%s/%s %s", r.Namespace, r.Name, model.FormatJSON(r.Values, "")))
		}
		slices.Sort(lines)
		return strings.Join(lines, "\n")
	}
	if spell(got) != spell(want) || len(want) == 0 {
		t.Errorf("the releases are\n%s\nwant\n%s", spell(got), spell(want))
	}
}

func TestAcceptanceRepositories(t *testing.T) {
	for _, name := range uitest.Repositories(t) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := uitest.Repository(t, name)
			want := decoded[struct {
				Releases []listedRelease
				Skipped  []string
				Findings []listedFinding
			}](t, []byte(uitest.Read(t, filepath.Join(dir, "expected.json"))))
			releases, skipped := releasesOf(t, dir)
			for i, r := range releases { // values that are left out are not compared
				if slices.ContainsFunc(want.Releases, func(w listedRelease) bool { return w.Name == r.Name && w.Values == nil }) {
					releases[i].Values = nil
				}
			}
			sameReleases(t, releases, want.Releases)
			if !slices.Equal(skipped, want.Skipped) {
				t.Errorf("skipped %q; want %q", skipped, want.Skipped)
			}
			if want.Findings != nil {
				check := exec.Command(binary(t), "check", "--offline", "-o", "json")
				check.Dir = dir
				out, _ := check.Output() // an error among them makes it fail
				got := slices.DeleteFunc(decoded[struct{ Findings []listedFinding }](t, out).Findings, func(f listedFinding) bool { return f.Rule == "placeholder" })
				if !slices.Equal(got, want.Findings) {
					t.Errorf("found %v; want %v", got, want.Findings)
				}
				return
			}
			report := string(output(t, dir, binary(t), "check", "--offline"))
			if tally := fmt.Sprintf("checked %d, skipped %d\n", len(want.Releases), len(want.Skipped)); !strings.HasSuffix(report, tally) || !strings.Contains(report, "No errors or warnings") {
				t.Errorf("want no findings and %q; got\n%s", tally, report)
			}
		})
	}
}
