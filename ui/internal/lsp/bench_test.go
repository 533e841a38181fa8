package lsp_test

import (
	"fmt"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"time"

	"helm-tweak/render"
	"helm-tweak/testdata/testchart"
	"helm-tweak/ui/internal/tui/uitest"
)

// largeValues has keys of the large chart and of two subcharts. Each verb takes a word.
const largeValues = `prometheus:
  prometheusSpec:
    priorityClassName: a%s
    retention: 30d
    resources:
      requests: {cpu: 500m, memory: 2Gi}
alertmanager:
  alertmanagerSpec:
    image:
      tag: b%s
prometheusOperator:
  image:
    tag: c%s
grafana:
  image:
    tag: d%s
kube-state-metrics:
  image:
    tag: e%s
`

func largeText(n int) string {
	words := []any{"", "", "", "", ""}
	words[n/20%len(words)] = fmt.Sprint("x", n)
	return fmt.Sprintf(largeValues, words...)
}

// openLarge starts a server on a values file of the large chart, or on the same values inline.
func openLarge(b *testing.B, inline bool) (e *editor, file string, wrap func(string) string) {
	root := b.TempDir()
	if out, err := exec.Command("cp", "-RL", testchart.Real(b, testchart.Large), root+"/chart").CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	file, wrap = "prod.yaml", func(values string) string { return values }
	if inline {
		wrap = func(values string) string {
			return "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: mon, namespace: mon}\nspec:\n  chart:\n    spec:\n      chart: ./chart\n" +
				"      sourceRef: {kind: GitRepository, name: flux-system}\n  values:\n    " + strings.ReplaceAll(values, "\n", "\n    ")
		}
	} else {
		uitest.Write(b, root+"/.helm-tweak.yaml", "releases: [{name: mon, chart: chart, values: [prod.yaml]}]\n")
	}
	uitest.Write(b, root+"/"+file, wrap(largeText(0)))
	e = start(b, root, "--offline")
	b.ReportMetric(uitest.Milliseconds(func() { e.edit(file, "", ""); e.diagnostics(file) }), "open-ms")
	return e, file, wrap
}

// BenchmarkLargeChart times edits and completions as shares of helm template's time, in turns with that.
func BenchmarkLargeChart(b *testing.B) {
	completions := []string{"prom‸", "thanosRuler:\n  thanosRulerSpec:\n    ret‸", "kubelet:\n  enabled: ‸", "thanosRuler:\n  thanosRulerSpec:\n    tolerations:\n    - ‸", "nodeExporter:\n  ‸"}
	for _, place := range []string{"file", "inline"} {
		b.Run(place, func(b *testing.B) {
			times := map[string][]float64{}
			add := func(what string, work func()) { times[what] = append(times[what], uitest.Milliseconds(work)) }
			for b.Loop() {
				e, file, wrap := openLarge(b, place == "inline")
				for n := range 100 {
					if n%10 == 0 {
						add("helm", func() {
							must(b, exec.Command(testchart.Helm(b), "template", e.path("chart"), "--kube-version", render.DefaultKubeVersion).Run())
						})
					}
					time.Sleep(80 * time.Millisecond)
					add("change", func() { e.put(file, wrap(largeText(n+1))); e.diagnostics(file) })
				}
				for n := range 50 {
					time.Sleep(80 * time.Millisecond)
					add("completion", func() {
						if len(e.complete(e.put(file, wrap(largeText(0)+completions[n%len(completions)])))) == 0 {
							b.Fatal("no items for", completions[n%len(completions)])
						}
					})
				}
				for n := range 20 {
					time.Sleep(80 * time.Millisecond)
					add("mistake", func() {
						e.put(file, wrap(strings.Replace(largeText(0), "2Gi", fmt.Sprint(n+1, "GB"), 1)))
						e.diagnostics(file, func(d []diagnostic) bool { return len(d) > 0 })
					})
				}
			}
			helm := uitest.Percentile(times["helm"], 50)
			b.ReportMetric(helm, "helm-ms")
			for _, what := range []string{"change", "completion", "mistake"} {
				b.ReportMetric(uitest.Percentile(times[what], 50)/helm, what+"-p50/helm")
				b.ReportMetric(uitest.Percentile(times[what], 90)/helm, what+"-p90/helm")
			}
		})
	}
}

// BenchmarkManyEdits reports the server's live heap after every 400 edits, among which are questions and saves.
func BenchmarkManyEdits(b *testing.B) {
	for b.Loop() {
		e, file, _ := openLarge(b, false)
		for n := 1; n <= 2000; n++ {
			at := e.put(file, strings.Replace(largeText(n), "retention", "‸retention", 1))
			e.diagnostics(file)
			if n%20 == 0 {
				e.hover(at)
				e.hints(file)
				e.complete(at)
			}
			if n%200 == 0 {
				uitest.Write(b, e.path(file), e.texts[file])
			}
			if n%400 == 0 {
				time.Sleep(time.Second)
				e.mu.Lock()
				e.received = nil
				e.mu.Unlock()
				var m runtime.MemStats
				runtime.GC()
				runtime.ReadMemStats(&m)
				b.ReportMetric(float64(m.HeapAlloc)/(1<<20), fmt.Sprint("MiB@", n))
			}
		}
	}
}
