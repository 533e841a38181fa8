//go:build unix

package ui

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"helm-tweak/testdata/testchart"
	"helm-tweak/ui/internal/tui/uitest"
)

// wideChart writes a chart that prints each key of a map.
func wideChart(b *testing.B) string {
	dir := filepath.Join(b.TempDir(), "wide")
	uitest.Write(b, filepath.Join(dir, "Chart.yaml"), "apiVersion: v2\nname: wide\nversion: 1.0.0\n")
	uitest.Write(b, filepath.Join(dir, "values.yaml"), "config: {}\n")
	uitest.Write(b, filepath.Join(dir, "templates", "map.yaml"), `apiVersion: v1
kind: ConfigMap
metadata:
  name: wide
data:
  {{- range $key, $value := .Values.config }}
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
	dir, program, few, many := wideChart(b), binary(b), wideValues(b, 2000), wideValues(b, 20000)
	check := func(values string) func() float64 {
		return func() float64 { return timeCommand(b, program, "check", dir, "-f", values) }
	}
	for b.Loop() {
		large, small := inTurns(7, check(many), check(few))
		t.against("`check`, 20,000 keys against 2,000", "one map", "ms", large, small)
	}
}

// wideEdit takes turns between a letter after a rest, in which the checks and
// the confirmation begin, and one that follows at once.
func (t *table) wideEdit(b *testing.B) {
	var rested, running []float64
	for b.Loop() {
		term, _ := openTree(b, wideChart(b), wideValues(b, 20000))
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

// services writes a chart of like services, each with its own template and keys,
// and a values file that overrides three keys of each. Version 2 moves two of those.
func services(b *testing.B, count, version int) (dir, values string) {
	const template = `apiVersion: apps/v1
kind: Deployment
metadata: {name: NAME}
spec:
  replicas: {{ .Values.NAME.replicas }}
  selector: {matchLabels: {app: NAME}}
  template:
    metadata: {labels: {app: NAME}}
    spec:
      nodeSelector: {{ toJson .Values.NAME.nodeSelector }}
      tolerations: {{ toJson .Values.NAME.tolerations }}
      containers:
        - name: main
          image: "NAME:{{ .Values.NAME.tag }}"
          resources: {{ toJson .Values.NAME.resources }}
`
	text, defaults := template, "NAME: {replicas: 1, tag: v1, resources: {}, tolerations: [], nodeSelector: {}}\n"
	if version == 2 {
		text = strings.NewReplacer(".tag", ".image.version", ".nodeSelector", ".pod.nodes").Replace(template)
		defaults = "NAME: {replicas: 1, image: {version: v1}, resources: {}, tolerations: [], pod: {nodes: {}}}\n"
	}
	dir = filepath.Join(b.TempDir(), "services")
	var all, overrides strings.Builder
	for i := range count {
		named := strings.NewReplacer("NAME", fmt.Sprint("service", i))
		uitest.Write(b, filepath.Join(dir, "templates", named.Replace("NAME.yaml")), named.Replace(text))
		all.WriteString(named.Replace(defaults))
		overrides.WriteString(named.Replace("NAME:\n  replicas: 2\n  tag: NAME-v2\n  nodeSelector:\n    pool: NAME\n"))
	}
	uitest.Write(b, filepath.Join(dir, "Chart.yaml"), fmt.Sprintf("apiVersion: v2\nname: services\nversion: %d.0.0\n", version))
	uitest.Write(b, filepath.Join(dir, "values.yaml"), all.String())
	return dir, uitest.Write(b, filepath.Join(b.TempDir(), "v.yaml"), overrides.String())
}

func (t *table) shapesTenTimes(b *testing.B) {
	schema := func(count int) []string {
		dir, _ := services(b, count, 1)
		return []string{"schema", dir}
	}
	binary(b)
	b.Setenv("XDG_CACHE_HOME", os.DevNull) // so that nothing is kept
	t.tenfold(b, "Shapes (`schema`), 300 services against 30", "like services", schema(300), schema(30))
}

func (t *table) migrateTenTimes(b *testing.B) {
	migrate := func(count int) []string {
		old, values := services(b, count, 1)
		next, _ := services(b, count, 2)
		return []string{"migrate", values, "--chart", old, "--to", next}
	}
	t.tenfold(b, "`migrate`, 300 overrides against 30", "like services", migrate(100), migrate(10))
}

// repeatedKeys writes a Flux release in three environments that repeat some keys, and a second chart that renames them all.
func repeatedKeys(b *testing.B, keys int) string {
	const head = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: web, namespace: shop}\nspec:\n"
	dir := b.TempDir()
	write := func(name, text, forEachKey string) {
		var lines strings.Builder
		for i := 1; i <= keys; i++ {
			lines.WriteString(strings.ReplaceAll(forEachKey, "#", fmt.Sprint(i)))
		}
		uitest.Write(b, filepath.Join(dir, name), text+lines.String())
	}
	for _, v := range []string{"1", "2"} {
		write("charts/web"+v+"/Chart.yaml", "apiVersion: v2\nname: web\nversion: "+v+".0.0\n", "")
		write("charts/web"+v+"/values.yaml", "", "v"+v+"k#: d\n")
		write("charts/web"+v+"/templates/c.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: web}\ndata:\n", "  f#: {{ .Values.v"+v+"k# | quote }}\n")
	}
	write("apps/base/kustomization.yaml", "resources: [web.yaml]\n", "")
	write("apps/base/web.yaml", head+"  chart: {spec: {chart: ./charts/web1, sourceRef: {kind: GitRepository, name: self}}}\n  values:\n    v1k1: b\n", "")
	for _, environment := range []string{"dev", "staging", "prod"} {
		write("apps/"+environment+"/kustomization.yaml", "resources: [../base]\npatches: [{path: web.yaml}]\n", "")
		write("apps/"+environment+"/web.yaml", head+"  values:\n", "    v1k#: same#\n")
	}
	uitest.Commit(b, dir)
	return dir
}

func (t *table) keysTenTimes(b *testing.B, command string) {
	timed := func(keys int) func() float64 {
		dir := repeatedKeys(b, keys)
		args := []string{command, dir}
		if command == "migrate" {
			args = append(args, "--release", "web", "--to", filepath.Join(dir, "charts", "web2"))
		}
		if report := output(b, dir, binary(b), args...); !strings.Contains(string(report), fmt.Sprint("v1k", keys)) {
			b.Fatalf("%s does not get to the last key:\n%s", command, report)
		}
		return func() float64 { return timeCommand(b, binary(b), args...) }
	}
	many, few := timed(200), timed(20)
	for b.Loop() {
		ours, peer := inTurns(5, many, few)
		t.against("`"+command+"` in a repository, 200 keys against 20", "Flux, three environments", "ms", ours, peer)
	}
}

// endless checks a chart that never ends, and for which nothing names the version of Helm.
func (t *table) endless(b *testing.B) {
	const limit = 2 * time.Second
	dir := b.TempDir()
	uitest.Write(b, filepath.Join(dir, "Chart.yaml"), "apiVersion: v2\nname: endless\nversion: 1.0.0\n")
	uitest.Write(b, filepath.Join(dir, "templates", "a.yaml"), "{{ range 1000000000 }}{{ range 1000000000 }}{{ end }}{{ end }}\n")
	program := binary(b)
	for b.Loop() {
		var report []byte
		took := milliseconds(func() { report, _ = exec.Command(program, "check", dir, "--render-timeout", limit.String()).Output() })
		if !strings.Contains(string(report), "time limit") {
			b.Fatalf("it is not refused for its time:\n%s", report)
		}
		t.against("An endless template under a guessed Helm, against the time limit", "one loop", "ms", took, float64(limit.Milliseconds()))
	}
}
