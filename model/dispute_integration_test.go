//go:build integration

package model_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"testing/fstest"

	"helm-tweak/testdata/testchart"
)

func TestDisputesAreThoseOfTheRealHelms(t *testing.T) {
	dir := t.TempDir()
	err := os.CopyFS(dir, fstest.MapFS{
		"Chart.yaml":       {Data: []byte("{apiVersion: v2, name: a, version: 1.0.0}")},
		"templates/a.yaml": {Data: []byte("values: {{ toJson .Values }}\n")},
	})
	if out, errHelm := exec.Command(os.Getenv("HELM4"), "template", dir).CombinedOutput(); err != nil || errHelm != nil {
		t.Fatalf("HELM4 must name Helm 4: %v %v %s", err, errHelm, out)
	}
	file := filepath.Join(t.TempDir(), "v.yaml")
	for text, line := range disputed {
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		three, _ := exec.Command(testchart.Helm(t), "template", dir, "-f", file).Output()
		four, _ := exec.Command(os.Getenv("HELM4"), "template", dir, "-f", file).Output()
		if differ := string(three) != string(four); differ != (line > 0) {
			t.Errorf("%.40q: Helm 3 prints %.100q and Helm 4 %.100q", text, three, four)
		}
	}
}
