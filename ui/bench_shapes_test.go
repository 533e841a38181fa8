//go:build unix

package ui

import (
	"slices"
	"strings"
	"testing"
	"time"

	"helm-tweak/testdata/testchart"
)

func (t *table) schema(b *testing.B, chart string) {
	dir := testchart.Real(b, chart)
	var helms, firsts, seconds []float64
	for b.Loop() {
		for range 3 {
			first, second := timeSchema(b, dir)
			helms, firsts, seconds = append(helms, timeHelm(b, dir), timeHelm(b, dir)), append(firsts, first), append(seconds, second)
		}
	}
	t.against("All shapes (`schema`), empty cache", chart, "ms", percentile(firsts, 50), percentile(helms, 50))
	t.against("All shapes (`schema`), a second time", chart, "ms", percentile(seconds, 50), percentile(helms, 50))
}

// unknownKeys are keys of the large chart whose fields only a probe tells, each with one of
// those. They lie in the chart, in a subchart, behind a switch, and in a subchart that is off.
var unknownKeys = []struct{ parent, key, field string }{
	{"prometheusOperator", "tolerations", "tolerationSeconds"},
	{"prometheus.prometheusSpec", "topologySpreadConstraints", "maxSkew"},
	{"grafana", "dnsConfig", "nameservers"},
	{"thanosRuler.thanosRulerSpec", "tolerations", "tolerationSeconds"},
	{"prometheus-windows-exporter", "affinity", "podAntiAffinity"},
}

// tab types each key into an editor with an empty cache, with no pause in which the survey
// could get to it, and times Tab until the screen offers the key's field.
func (t *table) tab(b *testing.B) {
	const pause = 60 * time.Millisecond
	dir := testchart.Real(b, testchart.Large)
	var helms, times []float64
	for b.Loop() {
		for _, k := range unknownKeys {
			var tries []float64
			for range 3 {
				helms = append(helms, timeHelm(b, dir))
				b.Setenv("XDG_CACHE_HOME", b.TempDir())
				term, _ := openTree(b, dir, noValues(b))
				for _, letter := range "/" + k.parent + enter + "a" + k.key {
					time.Sleep(pause)
					term.Type(string(letter))
				}
				time.Sleep(pause)
				if strings.Contains(term.text(), k.field) {
					b.Fatalf("%s shows before Tab:\n%s", k.field, term.text())
				}
				tries = append(tries, milliseconds(func() { term.Type("\t").Await(k.field) }))
				term.stop()
			}
			times = append(times, percentile(tries, 50))
			b.Logf("%s.%s: %.0f ms", k.parent, k.key, percentile(tries, 50))
		}
	}
	t.against("Tab on a key of unknown shape, the median of five keys", testchart.Large, "ms", percentile(times, 50), percentile(helms, 50))
	t.against("Tab on a key of unknown shape, the slowest", testchart.Large, "ms", slices.Max(times), percentile(helms, 50))
}
