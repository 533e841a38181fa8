// Package testchart gives tests the charts written for them, which lie beside
// this file, and gives sweeps and benchmarks the public charts of a folder.
package testchart

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

// The charts written for the tests.
const (
	// Gateway has a schema, hooks, generated certificates and calls of tpl.
	Gateway = "gateway"
	// Archiver has CRDs and custom resources, reads its own files, and rewrites .Values.
	Archiver = "archiver"
	// Forum has subcharts with conditions, tags, aliases and globals, a library chart and random passwords.
	Forum = "forum"
	// Kiosk has keys whose names mislead, and borrows its library's schema by a
	// web address. Helm would fetch that, so it is not among Names.
	Kiosk = "kiosk"
)

// Names lists the charts written for the tests.
var Names = []string{Gateway, Archiver, Forum}

// SweepVariable names the environment variable that holds a folder of public charts.
const SweepVariable = "HELM_TWEAK_CHARTS"

// Benchmarked lists the public charts that the benchmarks time besides Large, smallest first.
var Benchmarked = []string{"metrics-server", "frr-k8s", "ingress-nginx", "istiod", "kueue"}

// Large names the public chart of the memory and scale benchmarks.
const Large = "kube-prometheus-stack"

// A test may change folder, so the one that it starts in is noted first.
var start, _ = os.Getwd()

// Dir returns the folder of one of those charts, which a test must not change.
func Dir(t testing.TB, name string) string {
	t.Helper()
	for dir := start; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		chart := filepath.Join(dir, "testdata", "testchart", name)
		if _, err := os.Stat(filepath.Join(chart, "Chart.yaml")); err == nil {
			return chart
		}
	}
	t.Fatalf("no test chart is called %q", name)
	return ""
}

// Real returns the folder of a public chart under $HELM_TWEAK_CHARTS, or skips
// the test if the chart is not there.
func Real(t testing.TB, name string) string {
	t.Helper()
	dirs := Sweep(t)
	i := slices.IndexFunc(dirs, func(dir string) bool { return filepath.Base(dir) == name })
	if i < 0 {
		t.Skip(SweepVariable + " does not hold " + name)
	}
	return dirs[i]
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

func goCommand(args ...string) ([]byte, error) {
	cmd := exec.Command("go", args...)
	cmd.Dir = start
	return cmd.Output()
}

var helmPaths = map[int]func() ([]byte, error){
	3: sync.OnceValues(func() ([]byte, error) { return goCommand("tool", "-n", "helm") }),
	4: sync.OnceValues(func() ([]byte, error) {
		cache, err := goCommand("env", "GOCACHE")
		if err != nil {
			return nil, err
		}
		path := filepath.Join(strings.TrimSpace(string(cache)), "helm-tweak", "helm4")
		_, err = goCommand("build", "-o", path, "helm.sh/helm/v4/cmd/helm")
		return []byte(path), err
	}),
}

// Helm returns the path of the helm binary built from the linked SDK. Built
// this way it assumes Kubernetes 1.20, so pass it --kube-version.
func Helm(t testing.TB) string { return HelmOf(t, 3) }

// HelmOf is Helm for either major version. Helm 4 takes long to build, so it is
// for integration tests and sweeps.
func HelmOf(t testing.TB, major int) string {
	t.Helper()
	out, err := helmPaths[major]()
	if err != nil {
		t.Fatalf("building Helm %d: %v", major, err)
	}
	return strings.TrimSpace(string(out))
}
