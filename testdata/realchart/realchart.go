// Package realchart gives tests and benchmarks public charts that ship inside
// Go modules, so that each is pinned and checksummed and none is committed.
package realchart

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

// SweepVariable names the environment variable that holds a folder of charts
// for the wide sweeps.
const SweepVariable = "HELM_TWEAK_CHARTS"

// Names lists the pinned charts, smallest first.
var Names = []string{"metrics-server", "frr-k8s", "ingress-nginx", "istiod", "kueue", "cilium"}

// Large names the chart of the memory and scale benchmarks. No module holds it
// with its subcharts, so it is looked for under $HELM_TWEAK_CHARTS.
const Large = "kube-prometheus-stack"

var sources = map[string]struct{ module, folder string }{
	"cilium":         {"github.com/cilium/cilium@v1.20.5", "install/kubernetes/cilium"},
	"istiod":         {"istio.io/istio@v0.0.0-20260827124520-eed52ebb66ad", "manifests/charts/istio-control/istio-discovery"},
	"ingress-nginx":  {"k8s.io/ingress-nginx@v0.0.0-20240708192948-52c50467d67d", "charts/ingress-nginx"},
	"kueue":          {"sigs.k8s.io/kueue@v0.17.0", "charts/kueue"},
	"metrics-server": {"sigs.k8s.io/metrics-server@v0.8.1", "charts/metrics-server"},
	"frr-k8s":        {"github.com/metallb/frr-k8s@v0.0.21", "charts/frr-k8s"},
}

// Dir returns the read-only folder of a pinned chart, downloading its module
// on first use, or that of Large. With -short, it skips the test.
func Dir(t testing.TB, name string) string {
	t.Helper()
	if testing.Short() {
		t.Skip("real charts are left out with -short")
	}
	if name == Large {
		dirs := Sweep(t)
		i := slices.IndexFunc(dirs, func(dir string) bool { return filepath.Base(dir) == Large })
		if i < 0 {
			t.Skip(SweepVariable + " does not hold " + Large)
		}
		return dirs[i]
	}
	source, ok := sources[name]
	if !ok {
		t.Fatalf("no pinned chart is called %q", name)
	}
	cmd := exec.Command("go", "mod", "download", "-json", source.module)
	cmd.Dir = os.TempDir() // outside this module, whose go.sum must not change
	out, err := cmd.Output()
	var module struct{ Dir string }
	if err != nil || json.Unmarshal(out, &module) != nil {
		t.Fatalf("downloading %s: %v\n%s", source.module, err, out)
	}
	return filepath.Join(module.Dir, source.folder)
}

// CIValues returns the values files in a chart's ci folder.
func CIValues(dir string) []string {
	files, _ := filepath.Glob(filepath.Join(dir, "ci", "*.yaml"))
	return files
}

// Sweep returns the chart folders under $HELM_TWEAK_CHARTS, or skips the test
// if the variable is not set.
func Sweep(t testing.TB) []string {
	t.Helper()
	root := os.Getenv(SweepVariable)
	if root == "" {
		t.Skip("set " + SweepVariable + " to a folder of charts")
	}
	dirs, _ := filepath.Glob(filepath.Join(root, "*", "Chart.yaml"))
	if len(dirs) == 0 {
		t.Fatalf("%s holds no charts", root)
	}
	for i := range dirs {
		dirs[i] = filepath.Dir(dirs[i])
	}
	return dirs
}

var helmPath = sync.OnceValues(func() ([]byte, error) {
	return exec.Command("go", "tool", "-n", "helm").Output()
})

// Helm returns the path of the helm binary built from the linked SDK. Built
// this way it assumes Kubernetes 1.20, so pass it --kube-version.
func Helm(t testing.TB) string {
	t.Helper()
	out, err := helmPath()
	if err != nil {
		t.Fatalf("building helm: %v", err)
	}
	return strings.TrimSpace(string(out))
}
