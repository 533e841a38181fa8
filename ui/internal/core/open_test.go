package core

import (
	"path/filepath"
	"testing"

	"helm-tweak/ui/internal/core/workspace"
)

func TestAWrapperOpensOnItsValuesWithoutItsDependency(t *testing.T) {
	dir := fileTree{
		"web/Chart.yaml":  "apiVersion: v2\nname: web\nversion: 1.0.0\ndependencies:\n  - {name: app, version: 1.0.0, repository: \"https://charts.example.com\"}\n",
		"web/values.yaml": "app: {replicas: 3}\n",
	}.checkout(t)
	session := newSession(t)
	e, err := session.Edit(t.Context(), offline.WithInput(dir))
	must(t, err)
	defer e.Engine.Close()
	named, err := e.evenWithoutChart(opening{editing: true}, func(o opening) (*workspace.Snapshot, error) {
		return session.request(offline.WithInput(filepath.Join(dir, "web"))).openChart(t.Context(), o, e.Engine)
	})
	must(t, err)
	for how, s := range map[string]*workspace.Snapshot{"in its repository": e.Snapshot, "by its folder": named} {
		if len(s.Layers) != 1 || !s.Layers[0].IsWrapper() || filepath.Base(s.File()) != "values.yaml" || e.WhyNoChart(s) == "" {
			t.Errorf("%s: %d layers, edits go to %s, and the chart is missing because %q", how, len(s.Layers), s.File(), e.WhyNoChart(s))
		}
	}
}
