package ui

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/testscript"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/repo"
)

// serveChart is the script command "serve CHART VERSION...". It publishes a chart
// in those versions, at $REPO on loopback. The archives are in $WORK/served.
func serveChart(ts *testscript.TestScript, _ bool, args []string) {
	dir := filepath.Join(ts.Getenv("WORK"), "served")
	chart, err := loader.Load(ts.MkAbs(args[0]))
	ts.Check(err)
	for _, version := range args[1:] {
		chart.Metadata.Version = version
		_, err := chartutil.Save(chart, dir)
		ts.Check(err)
	}
	index, err := repo.IndexDirectory(dir, "")
	ts.Check(err)
	ts.Check(index.WriteFile(filepath.Join(dir, "index.yaml"), 0o600))
	server := httptest.NewServer(http.FileServer(http.Dir(dir)))
	ts.Defer(server.Close)
	ts.Setenv("REPO", server.URL)
}

// expandFiles is the script command "expand FILE...", which fills in the script's variables.
func expandFiles(ts *testscript.TestScript, _ bool, args []string) {
	for _, name := range args {
		ts.Check(os.WriteFile(ts.MkAbs(name), []byte(os.Expand(ts.ReadFile(name), ts.Getenv)), 0o600))
	}
}
