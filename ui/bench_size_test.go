//go:build unix

package ui

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"helm-tweak/testdata/testchart"
	"helm-tweak/ui/internal/uitest"
)

// wideChart writes a chart that prints each key of the map at a name.
func wideChart(b *testing.B, name string) string {
	dir := filepath.Join(b.TempDir(), "wide")
	uitest.Write(b, filepath.Join(dir, "Chart.yaml"), "apiVersion: v2\nname: wide\nversion: 1.0.0\n")
	uitest.Write(b, filepath.Join(dir, "values.yaml"), name+": {}\n")
	uitest.Write(b, filepath.Join(dir, "templates", "map.yaml"), `apiVersion: v1
kind: ConfigMap
metadata:
  name: wide
data:
  {{- range $key, $value := .Values.`+name+` }}
  {{ $key }}: {{ $value | quote }}
  {{- end }}
`)
	return dir
}

func wideValues(b *testing.B, keys int) string {
	var text strings.Builder
	text.WriteString("config:\n")
	for i := range keys {
		fmt.Fprintf(&text, "  key%05d: v\n", i+1)
	}
	return uitest.Write(b, filepath.Join(b.TempDir(), "v.yaml"), text.String())
}

func (t *table) wideCheck(b *testing.B) {
	dir, program, few, many := wideChart(b, "config"), binary(b), wideValues(b, 2000), wideValues(b, 20000)
	var small, large []float64
	for b.Loop() {
		for range 7 {
			small = append(small, timeCommand(b, program, "check", dir, "-f", few))
			large = append(large, timeCommand(b, program, "check", dir, "-f", many))
		}
	}
	t.against("`check`, 20,000 keys against 2,000", "one map", "ms", percentile(large, 50), percentile(small, 50))
}

// wideEdit takes turns between a letter after a rest, in which the checks and
// the confirmation begin, and one that follows at once.
func (t *table) wideEdit(b *testing.B) {
	var rested, running []float64
	for b.Loop() {
		term, _ := openTree(b, wideChart(b, "config"), wideValues(b, 20000))
		word := "w-"
		previewed(term.Type("/config.key10000"+enter+"e"+ctrlU+word), word)
		press := func() float64 {
			word += "x"
			return milliseconds(func() { previewed(term.Type("x"), word) })
		}
		for range 15 {
			time.Sleep(time.Second)
			rested, running = append(rested, press()), append(running, press())
		}
		term.stop()
	}
	t.against("Key press in 20,000 keys, after a second's pause against none", "one map", "ms", percentile(rested, 50), percentile(running, 50))
}

// library times a chart whose templates do their work in helpers.
func (t *table) library(b *testing.B) {
	const chart = "app-template"
	dir, program := filepath.Join(b.TempDir(), chart), binary(b)
	err := os.CopyFS(dir, os.DirFS(testchart.Real(b, chart)))
	if err == nil { // Helm would fetch what the schemas refer to
		err = filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.Name() != "values.schema.json" {
				return err
			}
			return os.Remove(name)
		})
	}
	if err != nil {
		b.Fatal(err)
	}
	values := uitest.Write(b, filepath.Join(b.TempDir(), "v.yaml"),
		"controllers:\n  main:\n    containers:\n      main:\n        image:\n          repository: nginx\n          tag: 1.27.0\n")
	ours, helm := againstHelm(b, dir, func() float64 { return timeCommand(b, program, "check", dir, "-f", values) }, "-f", values)
	t.against("`check`, one controller", chart, "ms", ours, helm)
}
