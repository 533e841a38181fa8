//go:build unix

package ui

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"helm-tweak/testdata/testchart"
)

// BenchmarkTable prints the tables of speed and memory in docs/measurements.md.
func BenchmarkTable(b *testing.B) {
	var t table
	run := func(name string, measure func(*testing.B)) {
		b.Run(name, func(b *testing.B) {
			measure(b)
			b.ReportMetric(0, "ns/op") // it would time the measuring
		})
	}
	charts := append(slices.Clone(testchart.Benchmarked), testchart.Large)
	for _, chart := range charts {
		run("edit/"+chart, func(b *testing.B) { t.edit(b, chart) })
	}
	run("key/now", t.keyPress)
	run("key/live", func(b *testing.B) { keyPressOnCluster(&t, b) })
	run("key/earlier", t.earlierKeyPress)
	run("tab", t.tab)
	for _, chart := range []string{testchart.Large, "grafana-agent", "victoria-traces-single"} {
		run("schema/"+chart, func(b *testing.B) { t.schema(b, chart) })
	}
	run("endless", t.endless)
	for _, chart := range charts {
		run("start/"+chart, func(b *testing.B) { t.start(b, chart) })
	}
	run("check", t.check)
	run("library", t.library)
	run("wide/check", t.wideCheck)
	run("wide/key", t.wideEdit)
	run("memory", t.memory)
	run("scale", t.tenTimes)
	run("shapes", t.shapesTenTimes)
	run("migrate", t.migrateTenTimes)
	run("keys/tidy", func(b *testing.B) { t.keysTenTimes(b, "tidy") })
	run("keys/migrate", func(b *testing.B) { t.keysTenTimes(b, "migrate") })
	run("slowest", t.slowest)
	t.repositories(run)
	fmt.Printf("\n| Measure | Chart | helm-tweak | Against | Ratio |\n|---|---|--:|--:|--:|\n%s\n", t.String())
}

// A table is rows of Markdown.
type table struct{ strings.Builder }

func (t *table) add(cells ...string) { fmt.Fprintf(t, "| %s |\n", strings.Join(cells, " | ")) }

func (t *table) faster(measure, chart string, ours, helm float64) {
	t.add(measure, chart, amount(ours, "ms"), amount(helm, "ms"), fmt.Sprintf("%.0fx faster", helm/ours))
}

func (t *table) against(measure, chart, unit string, ours, peer float64) {
	t.add(measure, chart, amount(ours, unit), amount(peer, unit), fmt.Sprintf("%.2f", ours/peer))
}

func amount(n float64, unit string) string {
	if n < 20 {
		return fmt.Sprintf("%.1f %s", n, unit)
	}
	return fmt.Sprintf("%.0f %s", n, unit)
}
