package source_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"helm-tweak/model"
	"helm-tweak/model/source"
)

// files are those of a checkout, by path. The release is in release.yaml.
type files map[string]string

// The heads of manifests, up to where their values begin.
const (
	application = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: web}\nspec:\n  destination: {namespace: shop}\n"
	argo        = application + "  source:\n    path: chart\n    helm:\n"
	helmRelease = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: web, namespace: shop}\nspec:\n"
	flux        = helmRelease + "  chart: {spec: {chart: chart, sourceRef: {kind: GitRepository, name: git}}}\n"
	operator    = "apiVersion: helm.fluxcd.io/v1\nkind: HelmRelease\nmetadata: {name: web, namespace: shop}\nspec:\n  chart: {path: chart}\n"
	kubeapps    = "apiVersion: helm.bitnami.com/v1\nkind: HelmRelease\nmetadata: {name: web, namespace: shop}\nspec:\n"
	k3s         = "apiVersion: helm.cattle.io/v1\nkind: HelmChart\nmetadata: {name: web, namespace: shop}\nspec:\n"
)

func object(apiVersion, kind, name, rest string) string {
	return fmt.Sprintf("---\napiVersion: %s\nkind: %s\nmetadata: {name: %s}\n%s\n", apiVersion, kind, name, rest)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// checkout makes the files, and a chart, the working directory.
func checkout(t *testing.T, all files) {
	t.Helper()
	t.Chdir(t.TempDir())
	for _, some := range []files{{".git/HEAD": "", "chart/Chart.yaml": "name: web\n"}, all} {
		for name, text := range some {
			must(t, os.MkdirAll(filepath.Dir(name), 0o755))
			must(t, os.WriteFile(name, []byte(text), 0o644))
		}
	}
}

func releaseIn(t *testing.T, file string) *source.Release {
	t.Helper()
	releases, err := source.Open(file).Releases(file, model.ReadFile)
	if err != nil || len(releases) != 1 {
		t.Fatalf("%s has %d releases, and %v", file, len(releases), err)
	}
	return releases[0]
}

func valuesIn(t *testing.T, file string) *source.Values {
	t.Helper()
	values, err := releaseIn(t, file).Values(source.ChartFiles{Dir: "chart", Defaults: model.Values{"limit": 1.0, "debug": false}})
	must(t, err)
	return values
}

// merged spells what Helm would get, with sorted keys.
func merged(t *testing.T, v *source.Values) string {
	t.Helper()
	values, err := v.Layers.Merge()
	must(t, err)
	return model.FormatInline(values)
}

func messages(v *source.Values) string {
	var all []string
	for _, f := range v.Faults {
		all = append(all, f.Message)
	}
	return strings.Join(all, "; ")
}
