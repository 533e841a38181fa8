package check_test

import (
	"path/filepath"
	"strings"
	"testing"

	"helm-tweak/render"
	"helm-tweak/render/check"
)

func TestASkippedReferenceIsNoted(t *testing.T) {
	dir := chartOf(t, map[string]string{
		"Chart.yaml": "dependencies: [{name: db, version: 1.0.0, condition: db.enabled}]\n",
		"values.schema.json": `{"properties": {
  "size": {"$ref": "inside.json"},
  "probe": {"$ref": "https://schemas.invalid/k8s.json#/definitions/probe"}
}}`,
		"inside.json":                  `{"type": "integer"}`,
		"values.yaml":                  "db: {enabled: false}\n",
		"templates/a.yaml":             "# {{ .Values.size }} {{ .Values.probe }}",
		"charts/db/Chart.yaml":         "apiVersion: v2\nname: db\nversion: 1.0.0\n",
		"charts/db/values.schema.json": `{"$ref": "https://schemas.invalid/db.json#anchor"}`,
	})
	s := open(t, dir, check.Config{})
	found := s.check(file(t, "size: big\nprobe: anything"))
	if summary(found) != "error schema size; info schema" {
		t.Fatalf("got %s", brief(found))
	}
	if f := found[1]; f.File != filepath.Join(dir, "values.schema.json") || f.Line != 3 ||
		f.Message != "not checked: what app/values.schema.json takes by $ref from outside the chart (https://schemas.invalid/k8s.json)" {
		t.Errorf("got %s", describe(found[1:]))
	}

	found = s.check(file(t, "db: {enabled: true}"))
	if len(found) != 2 || !strings.HasPrefix(found[0].Message, "not checked: all of app/charts/db/values.schema.json") {
		t.Errorf("with the subchart on, got %s", brief(found))
	}

	if err := s.renderer.Switch(s.chart, render.Options{SkipSchemaValidation: true}); err != nil {
		t.Fatal(err)
	}
	if found := s.check(nil); len(found) > 0 {
		t.Errorf("without validation, got %s", brief(found))
	}
}
