//go:build integration && unix

package ui

import (
	"path/filepath"
	"strings"
	"testing"

	"helm-tweak/model"
	"helm-tweak/ui/internal/tui/uitest"
)

// actionlint reads an action only for its inputs and outputs, so its steps are given to it as a job too.
func TestActionlintTakesTheAction(t *testing.T) {
	dir, text := t.TempDir(), uitest.Read(t, "../action.yml")
	action, err := model.ParseDocument("action.yml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	inputs := model.Values{}
	for name := range action.Values()["inputs"].(model.Values) {
		inputs[name] = model.Values{"type": "string"}
	}
	steps, _ := model.Lookup(action.Values(), model.Keys("runs", "steps"))
	report, _ := model.Lookup(action.Values(), model.Keys("outputs", "report", "value"))
	uitest.Write(t, filepath.Join(dir, ".github/workflows/steps.yml"), model.FormatJSON(model.Values{
		"on":   model.Values{"workflow_call": model.Values{"inputs": inputs}},
		"jobs": model.Values{"steps": model.Values{"runs-on": "ubuntu-latest", "outputs": model.Values{"report": report}, "steps": steps}},
	}, "  "))
	uitest.Write(t, filepath.Join(dir, ".github/workflows/manual.yml"), strings.Replace(fromManual(t, "runs-on:"), "OWNER/helm-tweak@main", "./action", 1))
	uitest.Write(t, filepath.Join(dir, "action/action.yml"), text)
	uitest.Commit(t, dir)
	output(t, dir, "actionlint")
	output(t, "..", "shellcheck", "scripts/action.sh")
}

func TestGoreleaserTakesItsConfiguration(t *testing.T) {
	output(t, clone(t), "goreleaser", "check")
}
