//go:build unix

package ui

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/testdata/testchart"
	"helm-tweak/ui/internal/tui/uitest"
)

// repositories adds the rows that are about whole repositories.
func (t *table) repositories(run func(string, func(*testing.B))) {
	for _, l := range layouts {
		run("repository/screen/"+l.id, func(b *testing.B) { t.firstScreen(b, l) })
		run("repository/changed/"+l.id, func(b *testing.B) { t.oneChanged(b, l) })
		run("repository/typing/"+l.id, func(b *testing.B) { t.typingAmongMany(b, l) })
		run("repository/list/"+l.id, func(b *testing.B) { t.listTenTimes(b, l) })
	}
	run("repository/compare", t.compareTenTimes)
	run("repository/all", t.checkAll)
	for _, name := range publicRepositories {
		run("repository/public/"+name, func(b *testing.B) { t.checkPublic(b, name) })
	}
}

// repositorySize is the usual number of releases.
const repositorySize = 500

// A sampleChart is a real chart, and the key of a string that it prints.
type sampleChart struct{ name, key string }

var sampleCharts = []sampleChart{
	{"metrics-server", "priorityClassName"}, {"frr-k8s", "frrk8s.priorityClassName"}, {"ingress-nginx", "controller.priorityClassName"},
	{"istiod", "global.priorityClassName"}, {"kueue", "controllerManager.manager.priorityClassName"},
}

// A sample is one release, in one of two environments.
type sample struct {
	name, environment string
	chart             sampleChart
}

// cluster is the release's own. Most of the charts have objects that a cluster can have only once.
func (s sample) cluster() string { return s.name + "-" + s.environment }

// values hold a word that tells the release from every other.
func (s sample) values() string {
	return model.FormatJSON(model.With(nil, model.Keys(strings.Split(s.chart.key, ".")...), s.name+"-"+s.environment+"-v1"), "")
}

// A layout writes a release's files, and returns the one that has its values.
type layout struct {
	id, name string
	write    func(add func(file, text string), s sample) string
}

func fluxKustomization(name, path string) string {
	return fmt.Sprintf("---\napiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: %s, namespace: flux-system}\n"+
		"spec:\n  sourceRef: {kind: GitRepository, name: self}\n  path: ./%s\n", name, path)
}

// writeOverlay writes a base and its patch, which a Kustomization of its own applies unless the environment has one for all.
func writeOverlay(add func(file, text string), s sample, oneForAll bool) string {
	head := fmt.Sprintf("apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: %s, namespace: %[1]s}\nspec:\n", s.name)
	if s.environment == "prod" {
		add("apps/base/"+s.name+"/kustomization.yaml", "resources: [release.yaml]\n")
		add("apps/base/"+s.name+"/release.yaml", head+"  chart: {spec: {chart: ./charts/"+s.chart.name+", sourceRef: {kind: GitRepository, name: self}}}\n")
	}
	overlay, cluster := "apps/"+s.environment+"/"+s.name, "clusters/"+s.environment+"/"
	if oneForAll {
		overlay = "apps/" + s.environment
		if s.name == "app-0" {
			add(cluster+"apps.yaml", fluxKustomization("apps", overlay))
		}
		add(overlay+"/resources", "  - ../base/"+s.name+"\n")
		add(overlay+"/patches", "  - path: "+s.name+".yaml\n")
	} else {
		add(cluster+s.name+".yaml", fluxKustomization(s.name, overlay))
		add(overlay+"/resources", "  - ../../base/"+s.name+"\n")
		add(overlay+"/patches", "  - path: "+s.name+".yaml\n")
	}
	add(overlay+"/"+s.name+".yaml", head+"  kubeConfig: {secretRef: {name: "+s.cluster()+"}}\n  values: "+s.values()+"\n")
	return overlay + "/" + s.name + ".yaml"
}

var layouts = []layout{
	{"argocd", "Argo CD Applications", func(add func(file, text string), s sample) string {
		file := "apps/" + s.environment + "/" + s.name + ".yaml"
		add(file, fmt.Sprintf("apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: %s-%s}\nspec:\n  destination: {server: 'https://%[5]s.example', namespace: %[1]s}\n"+
			"  syncPolicy: {syncOptions: [ServerSideApply=true]}\n"+
			"  source:\n    path: charts/%[3]s\n    helm: {releaseName: %[1]s, valuesObject: %[4]s}\n", s.name, s.environment, s.chart.name, s.values(), s.cluster()))
		return file
	}},
	{"flux-apps", "Flux, a Kustomization for each release", func(add func(file, text string), s sample) string { return writeOverlay(add, s, false) }},
	{"flux-overlays", "Flux, an overlay for each environment", func(add func(file, text string), s sample) string { return writeOverlay(add, s, true) }},
}

// repository writes and commits some releases, and returns the file with the first one's values.
func (l layout) repository(b *testing.B, count int, charts []sampleChart) (dir, first string, samples []sample) {
	dir = b.TempDir()
	for _, chart := range charts[:min(len(charts), count)] {
		if err := os.CopyFS(filepath.Join(dir, "charts", chart.name), os.DirFS(testchart.Real(b, chart.name))); err != nil {
			b.Fatal(err)
		}
	}
	texts := map[string]string{}
	for i := range count {
		s := sample{fmt.Sprint("app-", i/2), []string{"prod", "staging"}[i%2], charts[i/2%len(charts)]}
		first, samples = cmp.Or(first, l.write(func(file, text string) { texts[file] += text }, s)), append(samples, s)
	}
	for file, text := range texts {
		switch folder, name := path.Split(file); name {
		case "resources":
			uitest.Write(b, filepath.Join(dir, folder, "kustomization.yaml"), "resources:\n"+text+"patches:\n"+texts[folder+"patches"])
		case "patches":
		default:
			uitest.Write(b, filepath.Join(dir, file), text)
		}
	}
	uitest.Commit(b, dir)
	return dir, filepath.Join(dir, first), samples
}

// inTurns returns the medians of two measures, which take turns so that both meet the same load.
func inTurns(rounds int, ours, peer func() float64) (float64, float64) {
	var x, y []float64
	for range rounds {
		x, y = append(x, ours()), append(y, peer())
	}
	return percentile(x, 50), percentile(y, 50)
}

func (t *table) firstScreen(b *testing.B, l layout) {
	many, _, _ := l.repository(b, repositorySize, sampleCharts)
	one, _, _ := l.repository(b, 1, sampleCharts)
	program := binary(b)
	until := func(dir, text string) func() float64 {
		return func() float64 {
			var term *terminal
			took := milliseconds(func() { term = launch(b, 200, 50, []string{"XDG_STATE_HOME=" + b.TempDir()}, program, dir).Await(text) })
			term.stop()
			return took
		}
	}
	for b.Loop() {
		ours, peer := inTurns(9, until(many, fmt.Sprintf("%d of %[1]d", repositorySize)), until(one, "›"))
		t.against("First screen, 500 releases against one", l.name, "ms", ours, peer)
	}
}

// typingAmongMany opens a release while the others are being checked, and types into it.
func (t *table) typingAmongMany(b *testing.B, l layout) {
	typing := func(count int) func() float64 {
		dir, _, _ := l.repository(b, count, sampleCharts)
		return func() float64 {
			term := launch(b, 200, 50, []string{"XDG_STATE_HOME=" + b.TempDir()}, binary(b), dir)
			defer term.stop()
			if count > 1 {
				term.Await("✓").Await(" to go").Type("app-0 prod" + enter)
			}
			return percentile(typeInto(term.Await(" resource "), "", []string{sampleCharts[0].key}, 25), 50)
		}
	}
	many, one := typing(repositorySize), typing(1)
	for b.Loop() {
		ours, peer := inTurns(1, many, one)
		t.against("Key press to the changed line, p50, one of 500 against it alone", l.name, "ms", ours, peer)
	}
}

func (t *table) oneChanged(b *testing.B, l layout) {
	changed := func(count int) string {
		dir, file, _ := l.repository(b, count, sampleCharts)
		uitest.Write(b, file, strings.Replace(uitest.Read(b, file), "-v1", "-v2", 1))
		return dir
	}
	many, one, program := changed(repositorySize), changed(1), binary(b)
	if report := output(b, many, program, "check", "--changed"); !bytes.HasSuffix(report, []byte("checked 1, skipped 0\n")) {
		b.Fatalf("want one release checked; got %s", report)
	}
	for b.Loop() {
		for _, command := range [][]string{{"check", "--changed"}, {"diff"}} {
			in := func(dir string) func() float64 {
				return func() float64 { return timeCommand(b, program, append(command, dir)...) }
			}
			ours, peer := inTurns(7, in(many), in(one))
			t.against("`"+strings.Join(command, " ")+"`, one of 500 against it alone", l.name, "ms", ours, peer)
		}
	}
}

var peakLine = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// tenfold adds the time and the memory of a command against those on a tenth of its input.
func (t *table) tenfold(b *testing.B, measure, subject string, large, usual []string) {
	var memory [2]float64
	run := func(i int, args []string) func() float64 {
		return func() float64 {
			cmd := exec.Command(binary(b), args...)
			done := make(chan error, 1)
			took := milliseconds(func() {
				if err := cmd.Start(); err != nil {
					b.Fatal(err)
				}
				go func() { done <- cmd.Wait() }()
				// The peak that wait reports would include this process's, from before the exec.
				for ; len(done) == 0; time.Sleep(2 * time.Millisecond) {
					status, _ := os.ReadFile(fmt.Sprint("/proc/", cmd.Process.Pid, "/status")) // it may have ended
					if found := peakLine.FindSubmatch(status); found != nil {
						kB, _ := strconv.ParseFloat(string(found[1]), 64)
						memory[i] = kB * 1024 / 1e6
					}
				}
			})
			if err := <-done; err != nil {
				b.Fatalf("%v: %v", args, err)
			}
			return took
		}
	}
	for b.Loop() {
		ours, peer := inTurns(3, run(0, large), run(1, usual))
		t.against(measure, subject, "ms", ours, peer)
		t.against(measure+": memory", subject, "MB", memory[0], memory[1])
	}
}

func (t *table) listTenTimes(b *testing.B, l layout) {
	large, _, _ := l.repository(b, 10*repositorySize, sampleCharts[:1])
	usual, _, _ := l.repository(b, repositorySize, sampleCharts[:1])
	t.tenfold(b, "`list`, 5,000 releases against 500", l.name, []string{"list", large, "-o", "json"}, []string{"list", usual, "-o", "json"})
}

func (t *table) compareTenTimes(b *testing.B) {
	compare := func(keys int) []string {
		args := []string{"compare", testchart.Real(b, sampleCharts[0].name), "-o", "json"}
		for _, environment := range []string{"dev", "staging", "prod"} {
			var text strings.Builder
			for i := range keys {
				fmt.Fprintf(&text, "  key%d: %s\n", i, environment)
			}
			args = append(args, "--env", environment+"="+uitest.Write(b, filepath.Join(b.TempDir(), "v.yaml"), "podAnnotations:\n"+text.String()))
		}
		return args
	}
	t.tenfold(b, "`compare`, 20,000 keys that differ against 2,000", "Three environments", compare(20_000), compare(2_000))
}

// checkAll times check against helm template on each release in turn.
func (t *table) checkAll(b *testing.B) {
	dirs := make([]string, len(layouts))
	var samples []sample
	for i, l := range layouts {
		dirs[i], _, samples = l.repository(b, repositorySize, sampleCharts)
	}
	program, helm, values := binary(b), testchart.Helm(b), filepath.Join(b.TempDir(), "v.yaml")
	for b.Loop() {
		var loop float64
		for _, s := range samples {
			loop += timeCommand(b, helm, "template", s.name, filepath.Join(dirs[0], "charts", s.chart.name), "-n", s.name,
				"--kube-version", render.DefaultKubeVersion, "-f", uitest.Write(b, values, s.values()))
		}
		for i, l := range layouts {
			t.faster("`check` on 500 releases of five charts", l.name, timeCommand(b, program, "check", dirs[i]), loop)
		}
	}
}
