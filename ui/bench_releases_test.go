//go:build unix

package ui

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/testdata/testchart"
	"helm-tweak/ui/internal/uitest"
)

// releases times check on a repository of Argo CD Applications, each with its
// own name, namespace and values, against helm template on each in turn.
func (t *table) releases(b *testing.B) {
	const count = 200
	charts := []struct{ name, key string }{
		{"metrics-server", "priorityClassName"}, {"frr-k8s", "frrk8s.priorityClassName"}, {"ingress-nginx", "controller.priorityClassName"},
		{"istiod", "global.priorityClassName"}, {testchart.Large, "prometheusOperator.priorityClassName"},
	}
	repository, scratch := b.TempDir(), b.TempDir()
	for _, chart := range charts {
		if err := os.CopyFS(filepath.Join(repository, "charts", chart.name), os.DirFS(testchart.Real(b, chart.name))); err != nil {
			b.Fatal(err)
		}
	}
	var loop [][]string
	for i := range count {
		chart, name := charts[i%len(charts)], fmt.Sprintf("app-%d", i)
		values := model.With(nil, model.Keys(strings.Split(chart.key, ".")...), name)
		uitest.Write(b, filepath.Join(repository, "apps", name+".yaml"), fmt.Sprintf(
			"apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: %s}\nspec:\n  destination: {namespace: %[1]s}\n"+
				"  source:\n    path: charts/%s\n    helm: {valuesObject: %s}\n", name, chart.name, model.FormatJSON(values, "")))
		loop = append(loop, []string{
			"template", name, filepath.Join(repository, "charts", chart.name), "-n", name, "--kube-version", render.DefaultKubeVersion,
			"-f", uitest.Write(b, filepath.Join(scratch, name+".yaml"), model.FormatYAML(values)),
		})
	}
	program, helm := binary(b), testchart.Helm(b)
	var ours, helms float64
	for b.Loop() {
		ours += timeCommand(b, program, "check", repository)
		for _, args := range loop {
			helms += timeCommand(b, helm, args...)
		}
	}
	t.faster("`check` on 200 releases", "five charts", ours/float64(b.N), helms/float64(b.N))
}
