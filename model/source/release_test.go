package source_test

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"helm-tweak/model"
	"helm-tweak/model/source"
)

func TestEachControllerNamesItsReleaseAndChart(t *testing.T) {
	const fluxSource = "source.toolkit.fluxcd.io/v1"
	local, remote := source.ChartRef{Path: "chart"}, source.ChartRef{Repo: "https://charts.example.com", Name: "web", Version: "1.10"}
	sources := object(fluxSource, "HelmRepository", "charts", "spec: {url: 'https://charts.example.com'}") +
		object(fluxSource, "OCIRepository", "oci", "spec: {url: 'oci://example.com/web', ref: {tag: 1.2.3}}")
	for name, c := range map[string]struct {
		manifest, release string // namespace/name
		chart             source.ChartRef
	}{
		"Argo CD from git":          {argo + "      releaseName: front\n", "shop/front", local},
		"Argo CD from a repository": {application + "  source: {repoURL: 'https://charts.example.com', chart: web, targetRevision: 1.10}\n", "shop/web", remote},
		"Argo CD from a registry":   {application + "  source: {repoURL: example.com/charts, chart: web}\n", "shop/web", source.ChartRef{Name: "oci://example.com/charts/web"}},
		"Flux with a target":        {flux + "  targetNamespace: edge\n", "edge/edge-web", local},
		"Flux from a repository":    {helmRelease + "  chart: {spec: {chart: web, version: 1.10, sourceRef: {kind: HelmRepository, name: charts}}}\n", "shop/web", remote},
		"Flux from a registry":      {helmRelease + "  chartRef: {kind: OCIRepository, name: oci}\n", "shop/web", source.ChartRef{Name: "oci://example.com/web", Version: "1.2.3", OCI: source.OCIRef{Tag: "1.2.3"}}},
		"Flux without its source": {helmRelease + "  chartRef: {kind: OCIRepository, name: other}\n", "shop/web",
			source.ChartRef{Unknown: "its chart comes from OCIRepository other, which is not in this repository"}},
		"Helm Operator": {operator + "  targetNamespace: edge\n", "edge/shop-edge-web", local},
		"Kubeapps":      {kubeapps + "  {repoUrl: 'https://charts.example.com', chartName: web, version: 1.10}\n", "shop/shop-web", remote},
		"k3s":           {k3s + "  {repo: 'https://charts.example.com', chart: web, version: 1.10, targetNamespace: edge}\n", "edge/web", remote},
	} {
		t.Run(name, func(t *testing.T) {
			checkout(t, files{"release.yaml": c.manifest, "sources.yaml": sources})
			r := releaseIn(t, "release.yaml")
			if got := r.Namespace + "/" + r.Name; got != c.release || r.Chart != c.chart || r.Line != 2 {
				t.Errorf("got %s of %+v on line %d; want %s of %+v", got, r.Chart, r.Line, c.release, c.chart)
			}
		})
	}
}

func TestABrokenDocumentHidesNoOtherRelease(t *testing.T) {
	checkout(t, files{"all.yaml": application + "  sources: [{chart: api, repoURL: a}, {ref: values}, {chart: db, repoURL: a}]\n---\n<<<<<<< HEAD\n---\n" + flux})
	releases, err := source.Open(".").Releases("all.yaml", model.ReadFile)
	var ids []string
	for _, r := range releases {
		ids = append(ids, r.ID)
	}
	if want := []string{"web#api", "web#db", "shop/web"}; !slices.Equal(ids, want) {
		t.Errorf("got %q; want %q", ids, want)
	}
	if syntax, ok := errors.AsType[*model.SyntaxError](err); !ok || syntax.Line != 8 {
		t.Errorf("the broken document gives %v", err)
	}
}

func TestAReleaseIsReadAgainFromOtherVersionsOfItsFile(t *testing.T) {
	checkout(t, files{"release.yaml": flux})
	r := releaseIn(t, "release.yaml")
	holding := func(text string) source.ReadFunc {
		return func(name string) ([]byte, error) {
			if name == r.File {
				return []byte(text), nil
			}
			return model.ReadFile(name)
		}
	}
	next, err := r.Reread(holding(flux + "  releaseName: front\n"))
	if err != nil || next.Name != "front" || !next.Answers("front") || !next.Answers("shop/web") || next.Answers("shop") {
		t.Errorf("got %+v and %v", next, err)
	}
	if _, err := r.Reread(holding(strings.Replace(flux, "name: web", "name: api", 1))); !errors.Is(err, source.ErrGone) {
		t.Errorf("a renamed release gives %v", err)
	}
}

func TestManifestsLeaveOutTemplatesAndHiddenFolders(t *testing.T) {
	checkout(t, files{"a.yml": "", "b.JSON": "", "c.txt": "", ".cache/d.yaml": "", "chart/templates/e.yaml": "", "templates/f.yaml": ""})
	got, err := source.Open(".").Manifests(".")
	if want := []string{"a.yml", "b.JSON", filepath.Join("chart", "Chart.yaml"), filepath.Join("templates", "f.yaml")}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q and %v; want %q", got, err, want)
	}
}
