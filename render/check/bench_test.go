package check_test

import (
	"fmt"
	"os/exec"
	"slices"
	"testing"
	"time"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/check"
	"helm-tweak/testdata/testchart"
)

func median(times []time.Duration) float64 {
	slices.Sort(times)
	return times[len(times)/2].Seconds() * 1000
}

// BenchmarkFindingsAfterEdit times an edit of the file up to its findings,
// rendering included, against helm template on the same chart. The two take
// turns, so that both meet the same load. No value is used twice.
func BenchmarkFindingsAfterEdit(b *testing.B) {
	const editsPerHelm = 10
	dir, helm := testchart.Real(b, "cilium"), testchart.Helm(b)
	const others = "\ncluster: {name: east, id: 3}\nhubble: {relay: {enabled: true}}\nprometheus: {enabled: true}"
	for _, start := range []struct{ name, values string }{{"short-file", others}, {"copy-of-defaults", readFile(b, dir+"/values.yaml")}} {
		for _, edit := range []struct {
			name     string
			key      model.Path
			format   string
			findings int
		}{
			{"sound", model.Keys("resources", "limits", "memory"), "%dMi", 0},
			{"bad-quantity", model.Keys("resources", "limits", "memory"), "%dMB", 1},
			{"bad-label", model.Keys("podLabels", "team"), "team %d", 1},
			{"unused-key", model.Keys("operator", "priorityClasName"), "p%d", 1},
		} {
			b.Run(start.name+"/"+edit.name, func(b *testing.B) {
				s, document := open(b, dir, check.Config{}), file(b, start.values)[0].Document
				typed := func(i int) model.Layers {
					edited, err := document.Apply(model.Set(edit.key, fmt.Sprintf(edit.format, i)))
					if err != nil {
						b.Fatal(err)
					}
					return model.Layers{{Document: edited}}
				}
				s.check(typed(99))
				var ours, helms []time.Duration
				for i := 100; b.Loop(); i++ {
					began := time.Now()
					found := alarms(s.check(typed(i)))
					ours = append(ours, time.Since(began))
					if len(found) != edit.findings {
						b.Fatal(brief(found))
					}
					if i%editsPerHelm == 0 {
						began := time.Now()
						if err := exec.Command(helm, "template", dir, "--kube-version", render.DefaultKubeVersion).Run(); err != nil {
							b.Fatal(err)
						}
						helms = append(helms, time.Since(began))
					}
				}
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(median(ours), "p50-ms")
				b.ReportMetric(median(helms), "helm-ms")
				b.ReportMetric(median(ours)/median(helms), "of-helm")
			})
		}
	}
}
