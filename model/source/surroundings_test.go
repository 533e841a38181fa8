package source_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/fstest"

	"helm-tweak/model/source"
)

func TestAReleaseKnowsItsNamespaceAndTheRepositorysCRDs(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, fstest.MapFS{
		"base/kustomization.yaml": {Data: []byte("resources: [all.yaml]")},
		"base/all.yaml": {Data: []byte("{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: web}}\n---\n" +
			"{apiVersion: v1, kind: Namespace, metadata: {name: any, labels: {level: baseline}}}")},
		"test/kustomization.yaml": {Data: []byte("{namespace: test, resources: [../base]}")},
		"prod/kustomization.yaml": {Data: []byte("{namespace: prod, resources: [../base], labels: [{pairs: {level: restricted}}]}")},
		"crds/widget.yaml":        {Data: []byte("{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition}")},
	}); err != nil {
		t.Fatal(err)
	}
	got := map[string]string{}
	for _, r := range source.Open(dir).Catalog().Releases {
		labels, _, _ := r.NamespaceLabels()
		got[r.Namespace] = labels["level"]
		if files := r.CRDFiles(); !slices.Equal(files, []string{filepath.Join(dir, "crds", "widget.yaml")}) {
			t.Errorf("the CRDs are in %q", files)
		}
	}
	if want := map[string]string{"test": "baseline", "prod": "restricted"}; !maps.Equal(got, want) {
		t.Errorf("the levels are %v; want %v", got, want)
	}
}
