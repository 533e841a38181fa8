package core

import (
	"path/filepath"
	"testing"
)

func TestAWrapperOpensOnItsValuesWithoutItsDependency(t *testing.T) {
	dir := fileTree{
		"web/Chart.yaml":  "apiVersion: v2\nname: web\nversion: 1.0.0\ndependencies:\n  - {name: app, version: 1.0.0, repository: \"https://charts.example.com\"}\n",
		"web/values.yaml": "app: {replicas: 3}\n",
	}.checkout(t)
	for how, input := range map[string]string{"in its repository": dir, "by its folder": filepath.Join(dir, "web")} {
		e, err := newSession(t).Edit(t.Context(), offline.WithInput(input))
		must(t, err)
		if s := e.Snapshot; len(s.Layers) != 1 || !s.Layers[0].IsWrapper() || filepath.Base(s.File()) != "values.yaml" || e.WhyNoChart(s) == "" {
			t.Errorf("%s: %d layers, edits go to %s, and the chart is missing because %q", how, len(s.Layers), s.File(), e.WhyNoChart(s))
		}
		e.Engine.Close()
	}
}
