//go:build unix

package ui

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"helm-tweak/render"
	"helm-tweak/testdata/testchart"
	"helm-tweak/ui/internal/tui/uitest"
)

// These measures run the built program as a user does.

// largeKeys are keys of strings that the large chart prints.
var largeKeys = []string{
	"prometheus.prometheusSpec.priorityClassName", "alertmanager.alertmanagerSpec.image.tag",
	"prometheusOperator.image.tag", "grafana.image.tag", "kube-state-metrics.image.tag",
}

// previewed waits for a word to the right of the preview's border.
func previewed(term *terminal, word string) {
	term.until(word+" in the preview", func() bool {
		for line := range strings.Lines(term.text()) {
			if _, preview, _ := strings.Cut(line, "┃│"); strings.Contains(preview, word) {
				return true
			}
		}
		return false
	})
}

var milliseconds, percentile = uitest.Milliseconds, uitest.Percentile

func timeCommand(b *testing.B, program string, args ...string) float64 {
	return milliseconds(func() {
		cmd := exec.Command(program, args...)
		var stderr strings.Builder
		cmd.Stderr = &stderr
		if err := cmd.Run(); err != nil {
			b.Fatalf("%v: %v\n%s", args, cmd.ProcessState, &stderr)
		}
	})
}

func timeHelm(b *testing.B, dir string, flags ...string) float64 {
	return timeCommand(b, testchart.Helm(b), append([]string{"template", dir, "--kube-version", render.DefaultKubeVersion}, flags...)...)
}

// againstHelm takes turns with helm template, so that both meet the same load,
// and returns the medians.
func againstHelm(b *testing.B, dir string, measure func() float64, flags ...string) (ours, helm float64) {
	var times, helms []float64
	for b.Loop() {
		for range 15 {
			helms, times = append(helms, timeHelm(b, dir, flags...)), append(times, measure())
		}
	}
	return percentile(times, 50), percentile(helms, 50)
}

// openTree starts the editor and waits until its tree has obeyed a key.
func openTree(b *testing.B, dir, values string) (term *terminal, took float64) {
	return openWith(b, binary(b), dir, "-f", values)
}

func openWith(b *testing.B, program string, args ...string) (term *terminal, took float64) {
	env := []string{"XDG_STATE_HOME=" + b.TempDir()}
	took = milliseconds(func() {
		term = launch(b, 200, 50, env, program, append(args, "--render-timeout", "5m")...)
		cursor := regexp.MustCompile(`\n┃[^┃]*›`)
		row := func() int {
			text := term.text()
			if at := cursor.FindStringIndex(text); at != nil {
				return strings.Count(text[:at[1]], "\n")
			}
			return 0
		}
		term.until("the tree", func() bool { return row() > 0 })
		first := row()
		term.Type("lj").until("the cursor to move", func() bool { return row() != first })
	})
	return term, took
}

func noValues(b *testing.B) string { return uitest.Write(b, filepath.Join(b.TempDir(), "v.yaml"), "") }

// typeInto types a word into each key's field, and times each letter until the
// preview shows it. The pauses are a quick typist's, and random so that the
// presses do not fall in step with the frames.
func typeInto(term *terminal, prefix string, keys []string, letters int) (times []float64) {
	random := rand.New(rand.NewPCG(1, 2))
	for i, key := range keys {
		word := fmt.Sprintf("w-%d", i)
		previewed(term.Type("/"+prefix+key+enter+"e"+ctrlU+word), word)
		for range letters {
			time.Sleep(50*time.Millisecond + time.Duration(random.Int64N(int64(50*time.Millisecond))))
			letter := string(rune('a' + random.IntN(26)))
			word += letter
			times = append(times, milliseconds(func() { previewed(term.Type(letter), word) }))
		}
		term.Type(enter)
	}
	return times
}

// earlierVariable may name an earlier build, whose key presses are then timed too.
const earlierVariable = "HELM_TWEAK_EARLIER"

// keyPressOnCluster is set under the build tag integration.
var keyPressOnCluster = func(_ *table, b *testing.B) { b.Skip("needs -tags integration, under .ci/with-apiserver --full") }

func (t *table) keyPress(b *testing.B) {
	t.typing(b, "Key press to the changed line", testchart.Real(b, testchart.Large), "-f", noValues(b))
}

func (t *table) earlierKeyPress(b *testing.B) {
	if os.Getenv(earlierVariable) == "" {
		b.Skip("set " + earlierVariable + " to an earlier build")
	}
	t.typingWith(b, os.Getenv(earlierVariable), "Key press to the changed line in the earlier build", testchart.Real(b, testchart.Large), "-f", noValues(b))
}

func (t *table) typing(b *testing.B, measure string, args ...string) {
	t.typingWith(b, binary(b), measure, args...)
}

// typingWith types into the large chart, with an empty cache.
func (t *table) typingWith(b *testing.B, program, measure string, args ...string) {
	var helms, times []float64
	for b.Loop() {
		for range 11 {
			helms = append(helms, timeHelm(b, testchart.Real(b, testchart.Large)))
		}
		b.Setenv("XDG_CACHE_HOME", b.TempDir())
		term, _ := openWith(b, program, args...)
		times = append(times, typeInto(term, "", largeKeys, 25)...)
		term.stop()
	}
	t.faster(measure+", p50", testchart.Large, percentile(times, 50), percentile(helms, 50))
	t.faster(measure+", p90", testchart.Large, percentile(times, 90), percentile(helms, 50))
}

func (t *table) start(b *testing.B, chart string) {
	dir, values := testchart.Real(b, chart), noValues(b)
	ours, helm := againstHelm(b, dir, func() float64 {
		term, took := openTree(b, dir, values)
		term.Type("q").Exit()
		return took
	})
	t.against("Start to a usable tree", chart, "ms", ours, helm)
}

func (t *table) check(b *testing.B) {
	dir, program := testchart.Real(b, testchart.Large), binary(b)
	ours, helm := againstHelm(b, dir, func() float64 { return timeCommand(b, program, "check", dir) })
	t.against("`check`", testchart.Large, "ms", ours, helm)
}

var pssLine = regexp.MustCompile(`\nPss:\s*(\d+) kB`)

// megabytes returns the resident memory of a process and its children. It is
// the proportional set size, which counts the pages that they share once.
func megabytes(b *testing.B, pid string) float64 {
	rollup, _ := os.ReadFile(filepath.Join("/proc", pid, "smaps_rollup"))
	found := pssLine.FindSubmatch(rollup)
	if found == nil {
		b.Skip("memory is read from Linux's /proc")
	}
	kB, _ := strconv.ParseFloat(string(found[1]), 64)
	total := kB * 1024 / 1e6
	stats, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, name := range stats {
		data, _ := os.ReadFile(name) // it may have ended
		stat := string(data)
		if fields := strings.Fields(stat[strings.LastIndex(stat, ")")+1:]); len(fields) > 1 && fields[1] == pid {
			total += megabytes(b, filepath.Base(filepath.Dir(name)))
		}
	}
	return total
}

// peakMemory confirms the edits numbered from first up to last, and returns the
// most memory seen. Now and then it rests, so that Helm's engine runs too.
func peakMemory(b *testing.B, term *terminal, prefix string, first, last int) (peak float64) {
	const onOneKey, betweenRests, rest = 10, 125, 1200 * time.Millisecond
	sample := func() { peak = max(peak, megabytes(b, strconv.Itoa(term.cmd.Process.Pid))) }
	for n := first; n < last; n++ {
		key, word := largeKeys[n/onOneKey%len(largeKeys)], fmt.Sprintf("e-%04d", n)
		if n%onOneKey == 0 {
			term.Type("/" + prefix + key + enter)
			sample()
		}
		previewed(term.Type("e"+ctrlU+word+enter), word)
		if (n+1)%betweenRests == 0 {
			for range 12 {
				time.Sleep(rest / 12)
				sample()
			}
		}
	}
	return peak
}

// surveyed waits for a survey to be in the cache, and returns the most memory seen until then.
func surveyed(b *testing.B, term *terminal, cache string) (peak float64) {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		peak = max(peak, megabytes(b, strconv.Itoa(term.cmd.Process.Pid)))
		if entries, _ := filepath.Glob(filepath.Join(cache, "helm-tweak", "shapes", "*")); len(entries) > 0 {
			time.Sleep(time.Second)
			return peak
		}
	}
	b.Fatal("the survey does not end")
	return 0
}

// memory opens the chart for the first time, and rests until its shapes are known. It makes the edits in a second editor.
func (t *table) memory(b *testing.B) {
	dir := testchart.Real(b, testchart.Large)
	var first float64
	var peaks [4]float64
	for b.Loop() {
		cache := b.TempDir()
		b.Setenv("XDG_CACHE_HOME", cache)
		term, _ := openTree(b, dir, noValues(b))
		first = surveyed(b, term, cache)
		term.stop()
		term, _ = openTree(b, dir, noValues(b))
		for i := range peaks {
			peaks[i] = peakMemory(b, term, "", 500*i, 500*(i+1))
		}
		term.stop()
	}
	t.add("Memory, peak while shapes are first surveyed", testchart.Large, amount(first, "MB"), "", "")
	t.add("Memory, peak over 2,000 edits", testchart.Large, amount(slices.Max(peaks[:]), "MB"), "", "")
	t.against("Memory, last 500 edits against first 500", testchart.Large, "MB", peaks[3], peaks[0])
}

// umbrella writes a chart whose subcharts are copies of the large one, and a
// values file that repeats each copy's values.yaml, comments and all.
func umbrella(b *testing.B, copies int) (dir, values string) {
	original := testchart.Real(b, testchart.Large)
	dir = filepath.Join(b.TempDir(), "umbrella")
	uitest.Write(b, filepath.Join(dir, "Chart.yaml"), "apiVersion: v2\nname: umbrella\nversion: 1.0.0\n")
	uitest.Write(b, filepath.Join(dir, "values.yaml"), "about: copies\n")
	defaults := strings.ReplaceAll("\n"+uitest.Read(b, filepath.Join(original, "values.yaml")), "\n", "\n  ")
	var text strings.Builder
	for i := range copies {
		name := fmt.Sprintf("copy%d", i)
		if err := os.CopyFS(filepath.Join(dir, "charts", name), os.DirFS(original)); err != nil {
			b.Fatal(err)
		}
		metadata := filepath.Join(dir, "charts", name, "Chart.yaml")
		uitest.Write(b, metadata, strings.Replace(uitest.Read(b, metadata), "\nname: "+testchart.Large, "\nname: "+name, 1))
		fmt.Fprintf(&text, "%s:%s\n", name, strings.TrimRight(defaults, " \n"))
	}
	return dir, uitest.Write(b, filepath.Join(b.TempDir(), "v.yaml"), text.String())
}

// tenTimes compares ten copies of the large chart and its values with one.
func (t *table) tenTimes(b *testing.B) {
	type figures struct{ tree, preview, key, memory float64 }
	measure := func(copies int) figures {
		dir, values := umbrella(b, copies)
		var trees, previews []float64
		var term *terminal
		for range 3 {
			if term != nil {
				term.stop()
			}
			var tree float64
			term, tree = openTree(b, dir, values)
			trees, previews = append(trees, tree), append(previews, tree+milliseconds(func() { term.Await("apiVersion: ") }))
		}
		defer term.stop()
		return figures{
			tree:    percentile(trees, 50),
			preview: percentile(previews, 50),
			key:     percentile(typeInto(term, "copy0.", largeKeys, 6), 50),
			memory:  peakMemory(b, term, "copy0.", 100, 130),
		}
	}
	var one, ten figures
	for b.Loop() {
		one, ten = measure(1), measure(10)
	}
	t.against("Ten copies against one: start to tree", testchart.Large, "ms", ten.tree, one.tree)
	t.against("Ten copies against one: start to preview", testchart.Large, "ms", ten.preview, one.preview)
	t.against("Ten copies against one: key press, p50", testchart.Large, "ms", ten.key, one.key)
	t.against("Ten copies against one: memory", testchart.Large, "MB", ten.memory, one.memory)
}
