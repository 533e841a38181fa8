//go:build unix

package ui

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/testdata/testchart"
	"helm-tweak/ui/internal/tui/uitest"
)

// A subject is a real chart, and values that Helm renders it with.
type subject struct {
	dir    string
	values []string // flags
}

var otherFile = regexp.MustCompile(`"\$ref"\s*:\s*"[^#"]`)

// subjectOf takes the defaults, or else the first ci file that renders. It reports
// false if none does, if the tree has no second row to move to, or if a schema refers to another file, which Helm would fetch.
func subjectOf(b *testing.B, dir string) (subject, bool) {
	chart, err := render.LoadOptions{}.Load(dir)
	if err != nil || len(chart.Defaults()) < 2 || slices.ContainsFunc(chart.Files(), func(f render.File) bool {
		return filepath.Base(f.Name) == "values.schema.json" && otherFile.Match(f.Data)
	}) {
		return subject{}, false
	}
	r, err := render.NewRenderer(chart, render.Options{KubeVersion: render.DefaultKubeVersion})
	if err != nil {
		b.Fatal(err)
	}
	defer r.Close()
	for _, file := range append([]string{noValues(b)}, testchart.CIValues(dir)...) {
		doc, err := model.ParseDocument(file, []byte(uitest.Read(b, file)))
		if err != nil {
			continue
		}
		if result, err := r.Render(b.Context(), doc.Values()); err == nil && result.Failure == nil {
			return subject{dir, []string{"-f", file}}, true
		}
	}
	return subject{}, false
}

// timeVerdict times a command that exits with 1 if it has something to report.
func timeVerdict(b *testing.B, args ...string) float64 {
	cmd := exec.Command(binary(b), append(args, "--offline")...)
	var out []byte
	var err error
	took := milliseconds(func() { out, err = cmd.CombinedOutput() })
	if exitStatus(err) > 1 {
		b.Errorf("%v: %v\n%.2000s", args, err, out)
	}
	return took
}

// timeSchema times schema with an empty cache, and then once more.
func timeSchema(b *testing.B, dir string) (first, second float64) {
	b.Setenv("XDG_CACHE_HOME", b.TempDir())
	return timeCommand(b, binary(b), "schema", dir, "--offline"), timeCommand(b, binary(b), "schema", dir, "--offline")
}

var versionLine = regexp.MustCompile(`(?m)^version:.*`)

// timeMigration carries the chart's first ci file, or else a copy of its values.yaml, to the same chart at a higher version.
func timeMigration(b *testing.B, s subject) float64 {
	next := filepath.Join(b.TempDir(), "next")
	defer os.RemoveAll(next)
	if err := os.CopyFS(next, os.DirFS(s.dir)); err != nil {
		b.Fatal(err)
	}
	metadata := filepath.Join(next, "Chart.yaml")
	uitest.Write(b, metadata, versionLine.ReplaceAllString(uitest.Read(b, metadata), "version: 9999.0.0"))
	text := uitest.Read(b, s.values[1])
	if text == "" {
		data, _ := os.ReadFile(append(testchart.CIValues(s.dir), filepath.Join(s.dir, "values.yaml"))[0]) // a chart may have neither
		text = string(data)
	}
	return timeVerdict(b, "migrate", uitest.Write(b, filepath.Join(b.TempDir(), "v.yaml"), text), "--chart", s.dir, "--to", next)
}

// sweeps lists what is timed on every chart. One run may give several measures.
var sweeps = []struct {
	measures []string
	run      func(*testing.B, subject) []float64
}{
	{[]string{"Start to a usable tree"}, func(b *testing.B, s subject) []float64 {
		term, took := openTree(b, s.dir, s.values[1])
		term.stop()
		return []float64{took}
	}},
	{[]string{"`check`"}, func(b *testing.B, s subject) []float64 {
		return []float64{timeVerdict(b, append([]string{"check", s.dir}, s.values...)...)}
	}},
	{[]string{"`schema`, empty cache", "`schema`, a second time"}, func(b *testing.B, s subject) []float64 {
		first, second := timeSchema(b, s.dir)
		return []float64{first, second}
	}},
	{[]string{"`migrate`"}, func(b *testing.B, s subject) []float64 { return []float64{timeMigration(b, s)} }},
}

// slowest times every chart once, and adds for each measure the five that take the
// most renders by Helm, and the median chart. Helm's time is the less of two runs, before and after.
func (t *table) slowest(b *testing.B) {
	type timing struct {
		chart      string
		ours, helm float64
	}
	timings := map[string][]timing{}
	for b.Loop() {
		clear(timings)
		for _, dir := range testchart.Sweep(b) {
			s, usable := subjectOf(b, dir)
			if !usable {
				continue
			}
			helm, ours := timeHelm(b, dir, s.values...), map[string]float64{}
			for _, sweep := range sweeps {
				for i, took := range sweep.run(b, s) {
					ours[sweep.measures[i]] = took
				}
			}
			helm = min(helm, timeHelm(b, dir, s.values...))
			for measure, took := range ours {
				b.Logf("%s, %s: %.0f ms, %.2f", filepath.Base(dir), measure, took, took/helm)
				timings[measure] = append(timings[measure], timing{filepath.Base(dir), took, helm})
			}
		}
	}
	for _, sweep := range sweeps {
		for _, measure := range sweep.measures {
			all := timings[measure]
			if len(all) == 0 {
				b.Skip("Helm renders none of the charts")
			}
			slices.SortFunc(all, func(x, y timing) int { return cmp.Compare(y.ours/y.helm, x.ours/x.helm) })
			for _, one := range all[:min(len(all), 5)] {
				t.against(measure, one.chart, "ms", one.ours, one.helm)
			}
			middle := all[len(all)/2]
			t.against(measure, fmt.Sprintf("the median of %d", len(all)), "ms", middle.ours, middle.helm)
		}
	}
}
