package source_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"helm-tweak/model"
	"helm-tweak/model/source"
)

func link(t *testing.T, name, target string) {
	t.Helper()
	must(t, os.Symlink(target, name))
}

func TestInChartIsWhatCanAffectTheRender(t *testing.T) {
	for name, template := range map[string]string{"plain": "a: b", "reads files": `{{ .Files.Get $name }}`, "reads one file": `{{ .Files.Get "data/x" }}`} {
		t.Run(name, func(t *testing.T) {
			checkout(t, files{"release.yaml": argo, "chart/Chart.yaml": "name: web\ndependencies: [{name: lib, repository: 'file://../lib'}]\n",
				"lib/Chart.yaml": "name: lib\n", "lib/templates/_a.tpl": template, "shared.yaml": "", "chart/charts/sub/Chart.yaml": "name: sub\n"})
			link(t, "chart/values.yaml", "../shared.yaml")
			r := releaseIn(t, "release.yaml")
			for file, want := range map[string]bool{
				"chart/Chart.yaml": true, "chart/values.yaml": true, "shared.yaml": true, "chart/templates/new.yaml": true, "chart/crds/a.yaml": true,
				"chart/charts/a.tgz": true, "chart/charts/sub/values.yaml": true, "lib/values.yaml": true, "chart/data/x": name != "plain", "release.yaml": false, "chart2/values.yaml": false,
				"chart/values-prod.yaml": name == "reads files", "chart/charts/sub/README.md": name == "reads files", "lib/ci/values.yaml": name == "reads files",
			} {
				if got := r.InChart(file); got != want {
					t.Errorf("%s: got %v", file, got)
				}
			}
		})
	}
}

func TestASkipKnowsWhatItNames(t *testing.T) {
	const network = "{pullRequest: {}}"
	for name, c := range map[string]struct {
		files
		reads, not string
	}{
		"valueFiles": {files{"s.yaml": applicationSet(network, "source: {path: chart, helm: {valueFiles: [/common.yaml, 'env-{{env}}.yaml', ../up.yaml]}}")},
			"s.yaml common.yaml alias.yaml chart/env-new.yaml up.yaml chart/values.yaml chart/templates/a.yaml chart/.argocd-source-web-1.yaml", "chart/common.yaml env-new.yaml chart/values-prod.yaml"},
		"a ref": {files{"s.yaml": applicationSet(network, "sources: [{ref: git}, {chart: web, helm: {valueFiles: ['$git/envs/{{env}}/v.yaml', own.yaml]}}]")},
			"envs/a/v.yaml envs/a/b/v.yaml", "envs/a/w.yaml own.yaml chart/values.yaml"},
		"an unknown chart": {files{"s.yaml": applicationSet(network, "source: {path: 'ch{{x}}', helm: {valueFiles: ['/{{file}}']}}"), "r.yaml": flux},
			"chart/Chart.yaml any.yaml", "r.yaml"},
		"a failed build": {files{"k/kustomization.yaml": "resources: [r.yaml, gone.yaml]\nconfigMapGenerator: [{name: m, files: [v.yaml]}]\n", "k/r.yaml": flux, "k/v.yaml": ""},
			"k/r.yaml k/gone.yaml k/v.yaml chart/values.yaml", "k/other.yaml common.yaml"},
		"a release that is not applied": {fluxClusters(files{"apps/prod/off.yaml": strings.Replace(flux, "chart: chart,", "chart: chart, valuesFiles: [common.yaml],", 1)}),
			"apps/prod/off.yaml common.yaml chart/values.yaml", "apps/base/web.yaml"},
		"a remote resource": {files{"k/kustomization.yaml": "resources: [r.yaml, 'https://example.com/a.yaml']\npatches: [{path: p.yaml, target: {kind: HelmRelease}}]\n", "k/r.yaml": flux, "k/p.yaml": flux},
			"k/p.yaml", "k/r.yaml chart/values.yaml"},
		"a templated helmfile": {files{"h/helmfile.yaml.gotmpl": "releases:\n{{ range .Values.apps }}\n- chart: ../chart\n  values:\n  - envs/{{ .env }}.yaml\n  - more.yaml.gotmpl\n{{ end }}\n",
			"h/more.yaml.gotmpl": `{{ readFile (printf "data-%s.yaml" .x) }}`}, "h/envs/prod.yaml h/data-a.yaml chart/values.yaml", "h/other.yaml envs/prod.yaml common.yaml"},
		"an unreadable file": {files{"r.yaml": argo + "      valueFiles: [/common.yaml\n"}, "r.yaml common.yaml alias.yaml", "other.yaml"},
		"a parent that is not rendered": {files{"r.yaml": argo, "chart/templates/app.yaml": strings.Replace(argo, "path: chart", "path: 'apps/{{ .name }}'", 1) + "      valueFiles:\n      - values-{{ .Values.env }}.yaml\n"},
			"apps/a/values-prod.yaml chart/values.yaml", "common.yaml"},
	} {
		t.Run(name, func(t *testing.T) {
			c.files["common.yaml"] = ""
			checkout(t, c.files)
			link(t, "alias.yaml", "common.yaml")
			catalog, again := source.Open(".").Catalog(), source.Open(".").Catalog()
			for _, file := range strings.Fields(c.reads + " " + c.not) {
				if got, want := catalog.SkipsReading(file), slices.Contains(strings.Fields(c.reads), file); (len(got) > 0) != want {
					t.Errorf("%s is read by %v, of %v", file, got, catalog.Skipped)
				}
			}
			if !slices.Equal(catalog.Skipped, again.Skipped) {
				t.Errorf("two catalogs' skips differ: %v", catalog.Skipped)
			}
		})
	}
}

func expectReaders(t *testing.T, c *source.Catalog, want map[string]string) {
	t.Helper()
	for file, want := range want {
		if got := strings.Join(idsOf(c.Readers(file)), " "); got != want {
			t.Errorf("%s is read by %q; want %q", file, got, want)
		}
	}
}

func TestReadersInACluster(t *testing.T) {
	checkout(t, fluxClusters(files{
		"apps/prod/kustomization.yaml": "resources: [../base, db.yaml]\ngeneratorOptions: {disableNameSuffixHash: true}\nconfigMapGenerator: [{name: m, files: [values.yaml=db-values.yaml]}]\n",
		"apps/prod/db.yaml":            strings.Replace(helmRelease, "web", "db", 1) + "  valuesFrom: [{kind: ConfigMap, name: m}]\n",
		"apps/prod/db-values.yaml":     "a: 1\n",
	}))
	expectReaders(t, source.Open(".").Catalog(), map[string]string{
		"apps/base/web.yaml": "prod/shop/db prod/shop/web staging/shop/web", "apps/staging/web.yaml": "staging/shop/web", "clusters/staging/vars.yaml": "staging/shop/web",
		"apps/prod/kustomization.yaml": "prod/shop/db prod/shop/web", "apps/prod/db.yaml": "prod/shop/db prod/shop/web", "apps/prod/db-values.yaml": "prod/shop/db",
		"chart/values.yaml": "prod/shop/web staging/shop/web", "chart/README.md": "",
	})
}

func TestReadersOfMissingMatchedAndLinkedFiles(t *testing.T) {
	checkout(t, files{"release.yaml": argo + "      valueFiles: [missing.yaml, /alias.yaml, '/envs/*.yaml']\n", "common.yaml": "",
		"h/helmfile.yaml": "environments: {default: {values: [env.yaml]}}\nreleases: [{name: db, chart: a/b, values: [../common.yaml], secrets: [s.yaml]}]\n"})
	link(t, "alias.yaml", "common.yaml")
	expectReaders(t, source.Open(".").Catalog(), map[string]string{
		"chart/missing.yaml": "web", "common.yaml": "db web", "alias.yaml": "db web", "envs/new.yaml": "web", "chart/.argocd-source.yaml": "web",
		"h/env.yaml": "db", "h/s.yaml": "db", "other.yaml": "",
	})
}

// appOfApps opens a repository whose chart "apps" renders an Application with its value "child".
func appOfApps(t *testing.T, render func() error) *source.Repository {
	t.Helper()
	checkout(t, files{
		"root.yaml":       strings.NewReplacer("name: web", "name: root", "path: chart", "path: apps").Replace(argo) + "      valueFiles: [own.yaml]\n",
		"apps/Chart.yaml": "name: apps\n", "apps/values.yaml": "child: {a: 1, b: 1}\n", "apps/own.yaml": "child: {c: 1}\n", "apps/templates/app.yaml": argo,
	})
	r := source.Open(".")
	r.Programs.Render = func(_ *source.Release, values model.Values) ([]source.Rendered, error) {
		child := model.Merge(model.Values{"a": 1.0, "b": 1.0}, values["child"].(model.Values))
		if child["b"] == nil {
			delete(child, "b")
		}
		return []source.Rendered{{Template: "templates/app.yaml", Text: argo + "      valuesObject: " + model.FormatInline(child) + "\n"}}, render()
	}
	return r
}

func TestAGeneratedApplicationFollowsItsParent(t *testing.T) {
	r := appOfApps(t, func() error { return nil })
	c := r.Catalog()
	expectReaders(t, c, map[string]string{"apps/own.yaml": "root web", "apps/values.yaml": "root web", "apps/templates/_new.tpl": "root web", "root.yaml": "root web", "chart/values.yaml": "web"})
	child, err := listed(t, c, "web").Reread(unsaved(files{"apps/values.yaml": "child: {a: 2}\n", "apps/own.yaml": "child: {c: 3}\n"}))
	must(t, err)
	if got := merged(t, valuesOf(t, child)); got != "{a: 2, c: 3}" {
		t.Errorf("with unsaved text the child has %s", got)
	}
	if child.Parent() != "root" || listed(t, c, "root").Parent() != "" || child.Repository() != r {
		t.Errorf("the child's parent is %q", child.Parent())
	}
}

func TestLeavesFollowsLinks(t *testing.T) {
	outside := t.TempDir()
	checkout(t, nil)
	link(t, "out", outside)
	link(t, "dangling.yaml", filepath.Join(outside, "new.yaml"))
	link(t, "in", "chart")
	link(t, "loop", "loop")
	r := source.Open(".")
	for file, want := range map[string]bool{"out/new.yaml": true, "dangling.yaml": true, "../a.yaml": true, "in/Chart.yaml": false, "new/a.yaml": false, "loop": false} {
		if got := r.Tree.IsOutside(file); got != want {
			t.Errorf("%s: got %v", file, got)
		}
	}
}

// outcome spells all that a release gives Helm under some versions of the files.
func outcome(r *source.Release, read source.ReadFunc) string {
	r, err := r.Reread(read)
	if err != nil {
		return "gone"
	}
	v, err := r.Values(source.ChartFiles{Dir: r.Chart.Path})
	values, _ := v.Layers.Merge()
	return fmt.Sprint(r.Name, r.Namespace, r.Chart, r.KubeVersion, r.PostRender, values, err == nil)
}

func TestNoEditChangesAReleaseThatReadersLeavesOut(t *testing.T) {
	repositories, _ := filepath.Glob("../../testdata/repos/*-*")
	noticed := 0
	for _, dir := range repositories {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			dir, _ := filepath.Abs(dir)
			t.Chdir(t.TempDir())
			must(t, os.CopyFS(".", os.DirFS(dir)))
			r := source.Open(".")
			c, before := r.Catalog(), map[*source.Release]string{}
			for _, release := range c.Releases {
				before[release] = outcome(release, model.ReadFile)
			}
			names, _ := r.Manifests(".")
			for _, name := range names {
				readers := c.Readers(name)
				for _, text := range editsOf(name) {
					for _, release := range c.Releases {
						if outcome(release, unsaved(files{name: text})) == before[release] {
							continue
						}
						if noticed++; !slices.Contains(readers, release) {
							t.Fatalf("%s changes with this %s:\n%s", release.FullID, name, text)
						}
					}
				}
			}
		})
	}
	if noticed == 0 {
		t.Error("no edit changed any release")
	}
}

// editsOf returns a version of a file for each of its strings, with a letter added to that.
func editsOf(name string) (texts []string) {
	data, _ := os.ReadFile(name)
	docs, _ := model.ParseDocuments(name, data)
	for _, doc := range docs {
		for key, v := range model.Walk(doc.Values()) {
			if text, ok := v.(string); ok {
				if next, err := doc.Apply(model.Set(key, text+"x")); err == nil {
					texts = append(texts, string(next.Bytes()))
				}
			}
		}
	}
	return texts
}
