package render

import (
	"slices"
	"testing"
	"time"

	"helm-tweak/model"
	"helm-tweak/testdata/testchart"
)

func timed(work func()) time.Duration {
	started := time.Now()
	work()
	return time.Since(started)
}

func percentile(times []time.Duration, p int) float64 {
	slices.Sort(times)
	return times[len(times)*p/100].Seconds() * 1000
}

// A typist changes one scalar after another, each from the defaults.
type typist struct {
	*editor
	renderer *Renderer
	base     *Result
}

func newTypist(b *testing.B, c *Chart) *typist {
	r := start(b, c, Options{Timeout: time.Minute, MemoryLimit: 8 << 30})
	y := &typist{editor: newEditor(c, 3), renderer: r, base: must(r.Render(b.Context(), nil))}
	if y.base.Failure != nil {
		b.Fatal(y.base.Failure)
	}
	return y
}

// edit makes an edit that renders and changes the preview.
func (y *typist) edit(b *testing.B) *Result {
	for {
		p := y.leaf()
		old, _ := model.Lookup(y.defaults, p)
		result := must(y.renderer.Render(b.Context(), y.set(nil, p, y.another(old))))
		if result.Failure == nil && !slices.Equal(result.Manifests, y.base.Manifests) {
			return result
		}
	}
}

// BenchmarkProvenance times what follows an edit and what follows a move of the cursor.
func BenchmarkProvenance(b *testing.B) {
	for _, name := range []string{"kueue", testchart.Large} {
		b.Run(name, func(b *testing.B) {
			c := must((LoadOptions{}).Load(testchart.Real(b, name)))
			y, analysis := newTypist(b, c), timed(func() { c.Reach(nil) })
			var traces, uses []time.Duration
			for b.Loop() {
				result := y.edit(b)
				var trace *Trace
				traces = append(traces, timed(func() { trace = must(y.renderer.Trace(b.Context(), result)) }))
				uses = append(uses, timed(func() { trace.Use(y.leaf()) }))
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(analysis.Seconds()*1000, "reach-ms")
			b.ReportMetric(traces[0].Seconds()*1000, "first-trace-ms")
			b.ReportMetric(percentile(traces, 50), "trace-p50-ms")
			b.ReportMetric(percentile(uses, 50), "use-p50-ms")
		})
	}
}
