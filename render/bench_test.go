package render

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"helm-tweak/model"
	"helm-tweak/testdata/realchart"
)

const bigChart = "kube-prometheus-stack"

func benchDir(b *testing.B, name string) string {
	if name != bigChart {
		return realchart.Dir(b, name)
	}
	dirs := realchart.Sweep(b)
	i := slices.IndexFunc(dirs, func(dir string) bool { return filepath.Base(dir) == name })
	if i < 0 {
		b.Skip(realchart.SweepVariable + " does not hold " + name)
	}
	return dirs[i]
}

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
	for _, name := range append(slices.Clone(realchart.Names), bigChart) {
		b.Run(name, func(b *testing.B) {
			dir := benchDir(b, name)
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
	for _, name := range []string{"cilium", "kueue", bigChart} {
		b.Run(name, func(b *testing.B) {
			c := must(Load(benchDir(b, name)))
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

var residentLine = regexp.MustCompile(`VmRSS:\s*(\d+) kB`)

// resident returns the megabytes of this process and the renderer's workers.
// The binary's own pages are shared, yet counted in each.
func resident(b *testing.B, r *Renderer) float64 {
	pids := []int{os.Getpid()}
	for _, l := range []*lane{r.main, r.second} {
		if l.process != nil {
			pids = append(pids, l.process.PID())
		}
	}
	total := 0
	for _, pid := range pids {
		status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
		if err != nil {
			b.Skip("memory is read from /proc")
		}
		total += must(strconv.Atoi(string(residentLine.FindSubmatch(status)[1])))
	}
	return float64(total) * 1024 / 1e6
}

// work does all that the editor asks of the engine over some edits, and returns
// the most memory seen.
func (y *typist) work(b *testing.B, c *Chart, edits int) (peak float64) {
	for i := range edits {
		result, _ := y.edit(b)
		must(c.Effective(y.user))
		must(y.renderer.Trace(b.Context(), result)).Use(y.leaf())
		if i%50 == 0 {
			must(y.renderer.Confirm(b.Context(), y.user))
		}
		if i%10 == 0 {
			peak = max(peak, resident(b, y.renderer))
		}
	}
	return peak
}

func BenchmarkMemory(b *testing.B) {
	dir := benchDir(b, bigChart)
	for b.Loop() {
		debug.FreeOSMemory()
		c := must(Load(dir))
		y := newTypist(b, c)
		for quarter := range 4 {
			b.ReportMetric(y.work(b, c, 500), fmt.Sprintf("MB-to-edit-%04d", 500*(quarter+1)))
		}
		y.renderer.Close()
	}
	b.ReportMetric(0, "ns/op")
}

// umbrella returns the files of a chart whose subcharts are copies of one.
func umbrella(c *Chart, copies int) []File {
	all := files{}.list()
	for i := range copies {
		name := fmt.Sprintf("copy%d", i)
		for _, f := range c.helm.Raw {
			data := slices.Clone(f.Data)
			if f.Name == metadataName {
				data = fieldPattern("name").ReplaceAll(data, []byte("name: "+name))
			}
			all = append(all, File{strings.Join([]string{"charts", name, f.Name}, "/"), data})
		}
	}
	return all
}

// BenchmarkScale compares ten copies of a large chart with one.
func BenchmarkScale(b *testing.B) {
	original := must(Load(benchDir(b, bigChart)))
	measure := func(copies int) (first, edit, memory float64) {
		debug.FreeOSMemory()
		chartFiles := umbrella(original, copies)
		var c *Chart
		var y *typist
		first = timed(func() {
			c = must(LoadFiles("app", chartFiles))
			y = newTypist(b, c)
		}).Seconds()
		defer y.renderer.Close()
		return first, percentile(y.edits(b, 200), 50), y.work(b, c, 100)
	}
	for b.Loop() {
		first1, edit1, memory1 := measure(1)
		first10, edit10, memory10 := measure(10)
		b.ReportMetric(first10/first1, "first-render-ratio")
		b.ReportMetric(edit10/edit1, "edit-ratio")
		b.ReportMetric(memory10/memory1, "memory-ratio")
	}
	b.ReportMetric(0, "ns/op")
}
