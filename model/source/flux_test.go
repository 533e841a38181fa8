package source_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"helm-tweak/model/source"
)

func TestOnlyAReleasesOwnKustomizationFillsItsVariables(t *testing.T) {
	for name, c := range map[string]struct {
		vars       string
		pw, absent bool
	}{
		"all is known":       {object("v1", "Secret", "vars", "stringData: {PW: x}"), false, false},
		"one is encrypted":   {object("v1", "Secret", "vars", "stringData: {PW: 'ENC[AES256_GCM,data:x]'}"), true, false},
		"a source is absent": {"", true, true},
	} {
		t.Run(name, func(t *testing.T) {
			checkout(t, fluxClusters(files{"clusters/staging/vars.yaml": c.vars}))
			catalog := source.Open(".").Catalog()
			v := valuesOf(t, listed(t, catalog, "staging/shop/web"))
			if v.Fills("a-${PW}") != c.pw || v.Fills("${OTHER}") != c.absent || v.Fills("${ZONE}") || v.Fills("PW") || (len(v.Tokens) > 0) != c.pw {
				t.Errorf("PW: %v, OTHER: %v, ZONE: %v, tokens: %v", v.Fills("a-${PW}"), v.Fills("${OTHER}"), v.Fills("${ZONE}"), v.Tokens)
			}
			if v := valuesOf(t, listed(t, catalog, "prod/shop/web")); v.Fills("${PW}") || len(v.Tokens) > 0 {
				t.Errorf("without postBuild, the tokens are %v", v.Tokens)
			}
		})
	}
}

const gitSource = "sourceRef: {kind: GitRepository, name: git}"

func fluxKustomization(name, fields string) string {
	return object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", name, "spec: {"+gitSource+", "+fields+"}")
}

func gitRepository(fields string) string {
	return object("source.toolkit.fluxcd.io/v1", "GitRepository", "git", "spec: {url: 'https://git.example.com/o/r', "+fields+"}")
}

func controller(image string) string {
	return object("apps/v1", "Deployment", "controller", "spec: {template: {spec: {containers: [{image: 'ghcr.io/fluxcd/"+image+"}]}}}")
}

func TestFluxFindsItsClusters(t *testing.T) {
	const sync = "clusters/prod/flux-system/gotk-sync.yaml"
	root, web := fluxKustomization("root", "path: clusters/prod"), "---\n"+flux
	overlay := func(cluster string) string {
		return "resources: [../../../sync]\npatches: [{target: {name: root}, patch: '[{op: add, path: /spec/path, value: clusters/" + cluster + "}]'}]\n"
	}
	checkCatalogs(t, map[string]catalogCase{
		".sourceignore": {files{sync: root, "clusters/prod/web.yaml": web, "clusters/prod/talos/a.yaml": "a: b", ".sourceignore": "talos/"}, "prod/shop/web {}"},
		"an inner .sourceignore": {files{sync: root, "clusters/prod/web.yaml": web, "clusters/prod/a.yaml": "a: b", ".sourceignore": "*.yaml",
			"clusters/prod/.sourceignore": "!web.yaml\n!gotk*"}, "prod/shop/web {}"},
		"spec.ignore": {files{sync: root + gitRepository("ignore: a.yaml"), "clusters/prod/web.yaml": web, "clusters/prod/a.yaml": "a: b"}, "prod/shop/web {}"},
		"an include": {files{"clusters/prod/apps.yaml": fluxKustomization("apps", "path: apps") + gitRepository("include: [{repository: {name: shared}}]"),
			"apps/kustomization.yaml": "resources: [../shared, web.yaml]", "apps/web.yaml": web}, "prod/shop/web {}; skipped apps/kustomization.yaml"},
		"a patch of a remote resource": {files{"kustomization.yaml": "resources: ['https://example.com/a.yaml', web.yaml]\npatches: [{path: p.yaml}]", "web.yaml": web,
			"p.yaml": object("apps/v1", "Deployment", "remote", "") + "---\n" + helmRelease + "  values: {a: 1}\n"}, "shop/web {a: 1}; skipped kustomization.yaml"},
		"a patch of nothing": {files{"kustomization.yaml": "resources: [web.yaml]\npatches: [{path: p.yaml}]", "web.yaml": web, "p.yaml": object("apps/v1", "Deployment", "gone", "")},
			"broken kustomization.yaml"},
		"one build fails": {files{sync: root, "clusters/prod/apps.yaml": fluxKustomization("a", "path: a") + fluxKustomization("b", "path: b"),
			"a/kustomization.yaml": "resources: [gone.yaml]", "b/web.yaml": web}, "prod/shop/web {}; broken a/kustomization.yaml"},
		"a root that patches itself": {files{sync: root, "clusters/prod/web.yaml": web + "  values: {a: '${A}'}\n",
			"clusters/prod/flux-system/kustomization.yaml": "resources: [gotk-sync.yaml]\npatches: [{target: {name: root}, patch: '[{op: add, path: /spec/postBuild, value: {substitute: {A: b}}}]'}]"},
			"prod/shop/web {a: b}"},
		"folders that end alike": {files{"sync/kustomization.yaml": "resources: [root.yaml, web.yaml]", "sync/root.yaml": root, "sync/web.yaml": web,
			"clusters/dev/00/kustomization.yaml": overlay("dev/00"), "clusters/live/00/kustomization.yaml": overlay("live/00")}, "dev/00/shop/web {}; live/00/shop/web {}"},
		"the values of flux-instance": {files{"setup/values.yaml": "instance:\n  sync: {path: clusters/prod}\n  kustomize:\n    patches: [{target: {kind: Kustomization}, patch: 'spec: {postBuild: {substitute: {A: b}}}'}]\n",
			"clusters/prod/web.yaml": web + "  values: {a: '${A}'}\n", "old/web.yaml": web}, "prod/shop/web {a: b}; skipped old/web.yaml"},
		"deprecated fields": {files{"web.yaml": web, "p.yaml": helmRelease + "  values: {a: 1, b: 1}\n", "kustomization.yaml": "resources: [web.yaml]\nnamePrefix: x-\ncommonLabels: {k: v}\npatchesStrategicMerge: [p.yaml]\n" +
			"patchesJson6902: [{target: {kind: HelmRelease, name: x-web, labelSelector: k=v}, patch: '[{op: replace, path: /spec/values/b, value: 2}]'}]\n"}, "shop/x-web {a: 1, b: 2}"},
		"a scaffold": {files{"new.yaml": "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata:\n  name: {{ .app }}-x\n"}, "skipped new.yaml"},
	})
}

func TestTheWorkingDirectoryChangesNoRelease(t *testing.T) {
	checkout(t, fluxClusters(files{"apps/more/web.yaml": strings.Replace(flux, "name: web", "name: more", 1), "clusters/prod/more.yaml": fluxKustomization("more", "path: apps/more"),
		"helmfile.yaml": "helmfiles: ['*/more/state.yaml']", "apps/more/.sourceignore": "state.yaml", "apps/more/state.yaml": "releases: [{name: nested, chart: ../../chart}]"}))
	top, err := os.Getwd()
	must(t, err)
	want := summary(t, source.Open(".").Catalog())
	for _, dir := range []string{"apps", "apps/more", "clusters/prod"} {
		t.Chdir(filepath.Join(top, dir))
		if got := summary(t, source.Open(".").Catalog()); got != want || strings.Count(got, ";") != 3 {
			t.Errorf("from %s: got %s; want %s", dir, got, want)
		}
	}
}

func TestHooksArePostRenderedOnlyByHelm4sDefaults(t *testing.T) {
	for image, want := range map[string]bool{
		"helm-controller:v1.4.0'": true, "helm-controller:v1.6.3'": false, "helm-controller:v1.6.3', args: [--feature-gates=UseHelm3Defaults=true]": true,
	} {
		checkout(t, files{"release.yaml": flux, "flux.yaml": controller(image)})
		if got := releaseIn(t, "release.yaml").PostRender.SkipHooks; got != want {
			t.Errorf("%s: SkipHooks is %v", image, got)
		}
	}
}

func TestAnUndefinedVariableIsRefusedWhereFluxIsStrict(t *testing.T) {
	for image, want := range map[string]source.Grade{
		"kustomize-controller:v1.8.0'": source.Suspect, "kustomize-controller:v1.9.4'": source.Refused,
		"kustomize-controller:v1.9.4', args: [--feature-gates=StrictPostBuildSubstitutions=false]": source.Suspect,
	} {
		checkout(t, fluxClusters(files{"flux.yaml": controller(image), "apps/staging/web.yaml": helmRelease + "  values: {a: 'x${TYPO}'}\n"}))
		if faults := valuesOf(t, listed(t, source.Open(".").Catalog(), "staging/shop/web")).Faults; len(faults) != 1 || faults[0].Grade != want {
			t.Errorf("%s: got %v", image, faults)
		}
	}
}
