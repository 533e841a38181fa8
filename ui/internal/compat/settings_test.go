package compat

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestTheUsersSettingsApply(t *testing.T) {
	t.Parallel()
	for _, file := range released(t, "config.yaml") {
		p := newProject(t, "project")
		copyFile(t, file, filepath.Join(p.home, "helm-tweak", "config.yaml"))
		listing := strings.Join(strings.Fields(p.output(*program, "keys")), " ")
		// Each action is followed by its keys, and then by a sentence.
		for _, want := range []string{"edit i Edit", "quit Q ctrl+q Quit", "redo y Redo", "copy Copy", "remove Remove", "confirm enter alt+x Confirm"} {
			if !strings.Contains(listing, want) {
				t.Errorf("with %s, the keys lack %q:\n%s", file, want, listing)
			}
		}
	}
}

func TestTheProjectsSettingsApply(t *testing.T) {
	t.Parallel()
	for _, file := range released(t, ".helm-tweak.yaml") {
		p := newProject(t, "project")
		finds := func(want ...string) {
			t.Helper()
			stdout, stderr, _ := p.exec(*program, "check chart -f pipeline.yaml -o json")
			var report struct {
				Findings []struct {
					Rule string
					Key  []string
				}
			}
			if err := json.Unmarshal([]byte(stdout), &report); err != nil {
				t.Fatalf("%v: %s", err, stderr)
			}
			var got []string
			for _, f := range report.Findings {
				got = append(got, f.Rule+" "+strings.Join(f.Key, "."))
			}
			slices.Sort(got)
			if !slices.Equal(got, want) {
				t.Errorf("%s: got %q; want %q", file, got, want)
			}
		}
		finds("duplicate-key replicaCount", "quantity memory", "unused-key pipeline", "unused-key stray")
		copyFile(t, file, filepath.Join(p.dir, ".helm-tweak.yaml"))
		finds("field queue.depth", "placeholder memory", "unused-key stray")
		// Releases from 002b058 on also name a version of Helm.
		settings, err := os.ReadFile(file)
		must(t, err)
		if listing := p.output(*program, "list apps"); strings.Contains(string(settings), "\nhelm: 3") && !slices.Contains(strings.Fields(listing), "3") {
			t.Errorf("with %s, the release is not on Helm 3:\n%s", file, listing)
		}
	}
}
