package render

import (
	"fmt"
	"os/exec"
	"slices"
	"testing"
	"time"

	"helm-tweak/model"
	"helm-tweak/testdata/realchart"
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

// helmTime returns the median milliseconds of helm template on the chart.
func helmTime(b *testing.B, dir string) float64 {
	helm := realchart.Helm(b)
	var times []time.Duration
	for range 9 {
		times = append(times, timed(func() { must(exec.Command(helm, "template", dir, "--kube-version", DefaultKubeVersion).Output()) }))
	}
	return percentile(times, 50)
}

// A typist changes one scalar after another, each from the defaults.
type typist struct {
	*editor
	renderer *Renderer
	base     *Result
	user     model.Values
}

func newTypist(b *testing.B, c *Chart) *typist {
	r := start(b, c, Options{Timeout: time.Minute, MemoryLimit: 8 << 30})
	y := &typist{editor: newEditor(c, 3), renderer: r, base: must(r.Render(b.Context(), nil))}
	if y.base.Failure != nil {
		b.Fatal(y.base.Failure)
	}
	return y
}

// edit times one edit from its values to the new preview text. Edits that fail
// or leave the preview as it is are quicker, and are passed over.
func (y *typist) edit(b *testing.B) (result *Result, took time.Duration) {
	for {
		p := y.leaf()
		old, _ := model.Lookup(y.defaults, p)
		y.user = y.set(nil, p, y.another(old))
		took = timed(func() {
			result = must(y.renderer.Render(b.Context(), y.user))
			result.Text()
		})
		if result.Failure == nil && !slices.Equal(result.Manifests, y.base.Manifests) {
			return result, took
		}
	}
}

func (y *typist) edits(b *testing.B, count int) []time.Duration {
	times := make([]time.Duration, count)
	for i := range times {
		_, times[i] = y.edit(b)
	}
	return times
}

func BenchmarkEdit(b *testing.B) {
	for _, name := range append(slices.Clone(realchart.Names), realchart.Large) {
		b.Run(name, func(b *testing.B) {
			dir := realchart.Dir(b, name)
			helm, y := helmTime(b, dir), newTypist(b, must(Load(dir)))
			var times []time.Duration
			for b.Loop() {
				times = append(times, y.edits(b, 300)...)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(helm, "helm-ms")
			for _, p := range []int{50, 95} {
				b.ReportMetric(percentile(times, p), fmt.Sprintf("p%d-ms", p))
				b.ReportMetric(helm/percentile(times, p), fmt.Sprintf("p%d-times-faster", p))
			}
		})
	}
}

// BenchmarkProvenance times what follows an edit and what follows a move of the cursor.
func BenchmarkProvenance(b *testing.B) {
	for _, name := range []string{"cilium", "kueue", realchart.Large} {
		b.Run(name, func(b *testing.B) {
			c := must(Load(realchart.Dir(b, name)))
			y, analysis := newTypist(b, c), timed(func() { c.Reach(nil) })
			var traces, uses []time.Duration
			for b.Loop() {
				result, _ := y.edit(b)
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
