package compat

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

func TestTheUsersSettingsApply(t *testing.T) {
	for _, file := range released(t, "config.yaml") {
		p := newProject(t)
		p.add(file, "helm-tweak/config.yaml")
		listing := strings.Join(strings.Fields(p.output(binary, "keys")), " ")
		// Each action is followed by its keys, and then by a sentence.
		for _, want := range []string{"edit i Edit", "quit Q ctrl+q Quit", "redo y Redo", "copy Copy", "remove Remove", "confirm enter alt+x Confirm"} {
			if !strings.Contains(listing, want) {
				t.Errorf("with %s, the keys lack %q:\n%s", file, want, listing)
			}
		}
	}
}

func TestTheProjectsSettingsApply(t *testing.T) {
	for _, file := range released(t, ".helm-tweak.yaml") {
		p := newProject(t)
		finds := func(want ...string) {
			t.Helper()
			stdout, stderr, _ := p.exec(binary, "check chart -f pipeline.yaml -o json")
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
		p.add(file, ".helm-tweak.yaml")
		finds("field queue.depth", "placeholder memory", "unused-key stray")
	}
}
