package source_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"helm-tweak/model"
	"helm-tweak/model/source"
)

type catalogCase struct {
	files
	want string
}

// summary spells each release with its values, and then the files that are skipped.
func summary(t *testing.T, c *source.Catalog) string {
	t.Helper()
	var all []string
	for _, r := range c.Releases {
		if r.File != "chart/Chart.yaml" { // every checkout has that chart
			all = append(all, r.FullID+" "+merged(t, valuesOf(t, r)))
		}
	}
	for _, skip := range c.Skipped {
		all = append(all, map[bool]string{false: "skipped ", true: "broken "}[skip.Broken]+skip.File)
	}
	for file := range c.Unreadable {
		all = append(all, "unreadable "+file)
	}
	return strings.Join(all, "; ")
}

func checkCatalogs(t *testing.T, cases map[string]catalogCase) {
	t.Helper()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			checkout(t, c.files)
			catalog := source.Open(".").Catalog()
			if got := summary(t, catalog); got != c.want {
				t.Errorf("got  %s\nwant %s\n%v", got, c.want, catalog.Skipped)
			}
		})
	}
}

func goSet(generator, values, more string) string {
	return object("argoproj.io/v1alpha1", "ApplicationSet", "set", "spec:\n  goTemplate: true\n  generators: ["+generator+"]\n"+
		"  template: {metadata: {name: 'web-{{.id}}'}, spec: {source: {path: chart, helm: {valuesObject: "+values+"}}}}\n"+more)
}

func TestArgoCDsReleases(t *testing.T) {
	const one = "{list: {elements: [{id: a}]}}"
	overlay := files{"base/kustomization.yaml": "resources: [app.yaml]", "base/app.yaml": argo + "      valuesObject: {a: base}\n"}
	const patching = "source: {path: base, kustomize: {patches: [{target: {name: web}, patch: '[{op: replace, path: /spec/source/helm/valuesObject/a, value: patched}]'}]}}"
	with := func(name, text string) files {
		return files{name: text, "base/kustomization.yaml": overlay["base/kustomization.yaml"], "base/app.yaml": overlay["base/app.yaml"]}
	}
	checkCatalogs(t, map[string]catalogCase{
		"a null in a template":   {files{"s.yaml": goSet(one, "{a: null, b: 1}", "")}, "web-a {b: 1}"},
		"a generator's template": {files{"s.yaml": goSet("{list: {elements: [{id: a}], template: {spec: {source: {helm: {valuesObject: {b: 2}}}}}}}", "{a: 1}", "")}, "web-a {b: 2}"},
		"a hidden folder":        {files{"s.yaml": goSet("{git: {files: [{path: '.argocd/*.yaml'}]}}", "{}", ""), ".argocd/a.yaml": "id: hidden"}, "web-hidden {}"},
		"a map as merge key": {files{"s.yaml": goSet("{merge: {mergeKeys: [k], generators: [{list: {elements: [{k: {x: 1}, id: a}, {k: {x: 2}, id: b}]}}, {list: {elements: [{k: {x: 2}, id: c}]}}]}}", "{}", "")},
			"web-a {}; web-c {}"},
		"a patch beside a map": {files{"s.yaml": goSet(one, "{image: {a: 1}}", "  templatePatch: 'spec: {source: {helm: {valuesObject: {b: {c: 1}}}}}'")}, "web-a {b: {c: 1}, image: {a: 1}}"},
		"a patch into a map":   {files{"s.yaml": goSet(one, "{image: {a: 1}}", "  templatePatch: 'spec: {source: {helm: {valuesObject: {image: {c: 1}}}}}'")}, "broken s.yaml"},
		"a hydrator":           {files{"a.yaml": application + "  sourceHydrator: {drySource: {path: chart, helm: {valuesObject: {a: dry}}}}\n"}, "web {a: dry}"},
		"an OCI artifact":      {files{"a.yaml": application + "  source: {repoURL: 'oci://example.com/a', path: ., targetRevision: latest}\n"}, "skipped a.yaml"},
		"kustomize options":    {with("root.yaml", object("argoproj.io/v1alpha1", "Application", "root", "spec: {"+patching+"}")), "web {a: patched}"},
		"generated options":    {with("s.yaml", applicationSet("{list: {elements: [{env: a}]}}", patching)), "web {a: base}; skipped s.yaml"},
	})
}

func TestHelmfilesReleases(t *testing.T) {
	state := func(text string) files {
		return files{"helmfile.yaml": strings.ReplaceAll(text, "CHART", "chart: ./chart")}
	}
	checkCatalogs(t, map[string]catalogCase{
		"conditions":         {state(`releases: [{name: a, CHART, condition: "true"}, {name: b, CHART, condition: "false"}, {name: c, CHART, conditionTemplate: '{{ eq .Environment.Name "prod" }}'}]`), "a {}"},
		"a secret condition": {state("environments: {default: {secrets: [s.yaml]}}\n---\nreleases: [{name: a, CHART, condition: a.enabled}]"), "skipped helmfile.yaml"},
		"a namespace":        {state("namespace: shop\nreleases: [{name: a, namespace: own, CHART}]"), "shop/a {}"},
		"a template":         {state("releases:\n{{ range list 1 }}\n  - {name: a, CHART}\n{{ end }}\n"), "skipped helmfile.yaml"},
		"no YAML":            {state("releases: [\n"), "broken helmfile.yaml"},
		"a prefix":           {files{"helmfile.yaml": "releases: [{name: a, chart: ./chart, valuesPathPrefix: env/, values: [v.yaml]}]", "env/v.yaml": "a: 1"}, "a {a: 1}"},
		"selectors": {files{"helmfile.yaml": "helmfiles: [{path: s.yaml, selectors: [name=a, 'tier=x,name!=c']}]",
			"s.yaml": "releases: [{name: a, chart: ./chart}, {name: b, chart: ./chart, labels: {tier: x}}, {name: c, chart: ./chart, labels: {tier: x}}, {name: d, chart: ./chart}]"}, "a {}; b {}"},
	})
}

func TestFleetsAndK3ssReleases(t *testing.T) {
	config := object("helm.cattle.io/v1", "HelmChartConfig", "web", "spec: {valuesContent: 'a: 1'}")
	checkCatalogs(t, map[string]catalogCase{
		"targets and a name": {files{"fleet.yaml": "name: shop\nhelm: {chart: ./chart}\ntargets: [{name: prod, clusterName: p, helm: {values: {a: 1}}}]"}, "default/shop {}; prod/shop {a: 1}"},
		"a config alone":     {files{"c.yaml": config}, "skipped c.yaml"},
		"a chart's config":   {files{"c.yaml": config, "r.yaml": k3s + "  chart: web\n"}, "shop/web {a: 1}"},
	})
}

func TestWhatIsNotEvaluatedIsSkipped(t *testing.T) {
	const flags = " web ./chart -f env/$STAGE.yaml\n"
	for name, text := range (files{
		"bin/ship":                   "#!/bin/sh\nhelm --kube-context a \\\n  upgrade --install" + flags,
		"deploy.sh":                  "cd x && KUBECONFIG=k helm install" + flags,
		"Makefile":                   "deploy:\n\t@$(HELM) upgrade -i" + flags,
		"Jenkinsfile":                "steps {\n  sh \"helm upgrade" + flags,
		".github/workflows/ship.yml": "jobs:\n  a:\n    steps:\n      - run: helm upgrade web ./chart -f env/${{ inputs.stage }}.yaml\n",
		".gitlab-ci.yml":             "ship:\n  script:\n    - helm upgrade" + flags,
		"site.yml":                   "- kubernetes.core.helm:\n    chart_ref: chart\n    values_files: ['env/{{ stage }}.yaml']\n",
		"skaffold.yaml":              "apiVersion: skaffold/v4beta1\ndeploy:\n  helm:\n    releases: [{name: web, chartPath: chart, valuesFiles: [env/prod.yaml]}]\n",
		"main.jsonnet":               "helm.template('web', './chart', {values: std.parseYaml(importstr 'env/prod.yaml')})",
		"index.ts":                   "import * as k8s from '@pulumi/kubernetes'\nnew k8s.helm.v3.Release('web', {chart: './chart', valueYamlFiles: ['env/prod.yaml']})",
	}) {
		t.Run(name, func(t *testing.T) {
			checkout(t, files{name: text, "Pulumi.yaml": "name: x", "env/prod.yaml": "", "other.yaml": ""})
			c := source.Open(".").Catalog()
			skips := slices.DeleteFunc(c.SkipsReading("env/prod.yaml"), func(s source.Skip) bool { return !strings.Contains(s.Reason, "`releases:`") })
			if len(skips) != 1 || skips[0].Broken || !slices.Contains(c.SkipsReading("chart/values.yaml"), skips[0]) || len(c.SkipsReading("other.yaml")) > 0 {
				t.Errorf("of %v, these read the values: %v; the chart: %v", c.Skipped, skips, c.SkipsReading("chart/values.yaml"))
			}
		})
	}
}

func TestAMentionOfHelmIsNoSkip(t *testing.T) {
	checkout(t, files{
		"README.md": "helm install web chart\n", "NOTES": "helm install web chart\n", "doc.yaml": "usage: |\n  helm install web chart\n",
		"a.sh": "# helm install web chart\necho \"now run helm install web\"\necho 'a; helm install web'\nhelm plugin install x\nhelm diff upgrade web chart\nhelm install --dry-run web chart\napt install helm\n",
	})
	if skipped := source.Open(".").Catalog().Skipped; len(skipped) > 0 {
		t.Errorf("got %v", skipped)
	}
}

// onlyRelease returns that of a checkout's catalog.
func onlyRelease(t *testing.T, all files) *source.Release {
	t.Helper()
	checkout(t, all)
	c := source.Open(".").Catalog()
	i := slices.IndexFunc(c.Releases, func(r *source.Release) bool { return r.Tool != source.Helm })
	if i < 0 {
		t.Fatalf("no release; skipped: %v", c.Skipped)
	}
	return c.Releases[i]
}

const helmCharts = "helmGlobals: {chartHome: .}\nhelmCharts: [{name: chart}]\n"

func TestAFieldThatIsNotModelledIsSaid(t *testing.T) {
	for want, all := range map[string]files{
		"preserveValues":        {"r.yaml": flux + "  interval: 5m\n  upgrade: {force: true, preserveValues: true}\n"},
		"sparseCheckout":        {"r.yaml": flux + gitRepository("sparseCheckout: [a]")},
		"patchesStrategicMerge": {"c/k.yaml": fluxKustomization("k", "path: apps, prune: true, patchesStrategicMerge: [{}]"), "apps/r.yaml": flux},
		"valuesFiles":           {"r.yaml": argo + "      valuesFiles: [a.yaml]\n      passCredentials: true\n"},
		"postRenderer":          {"helmfile.yaml": "helmDefaults: {wait: true, postRenderer: x}\nreleases: [{name: a, chart: ./chart, enableDNS: false}]"},
		"jsonPatches":           {"helmfile.yaml": "releases: [{name: a, chart: ./chart, jsonPatches: [p.yaml.gotmpl]}]"},
		"kustomize":             {"fleet.yaml": "helm: {chart: ./chart, atomic: true}\nkustomize: {dir: k}"},
		"namePrefix":            {"kustomization.yaml": helmCharts + "namePrefix: a-\n"},
		"flavour":               {"s.yaml": goSet("{matrix: {generators: [{list: {elements: [{id: a}]}}, {list: {elements: [{x: b}], flavour: x}}]}}", "{}", "")},
		"novelty":               {"r.yaml": k3s + "  chart: web\n  timeout: 5m\n  novelty: 1\n"},
	} {
		t.Run(want, func(t *testing.T) {
			r := onlyRelease(t, all)
			if got := r.Unmodelled(); len(got) != 1 || got[0].Field != want || !strings.Contains(messages(valuesOf(t, r)), want+" may change the release") {
				t.Errorf("got %v, and the faults %s", got, messages(valuesOf(t, r)))
			}
		})
	}
}

func TestAChangeToAnUnmodelledFieldIsTold(t *testing.T) {
	state := func(fields string) string { return "releases: [{name: a, chart: ./chart, " + fields + "}]" }
	before := onlyRelease(t, files{"helmfile.yaml": state("transformers: [t.yaml]"), "t.yaml": "a: 1"})
	for name, c := range map[string]struct {
		files
		want int
	}{
		"its file":      {files{"t.yaml": "a: 2"}, 1},
		"its value":     {files{"helmfile.yaml": state("transformers: [t.yaml, {a: 1}]")}, 1},
		"its removal":   {files{"helmfile.yaml": state("wait: true")}, 1},
		"another field": {files{"helmfile.yaml": "\n" + state("wait: true, transformers: [t.yaml]")}, 0},
	} {
		after, err := before.Reread(unsaved(c.files))
		must(t, err)
		if got := source.UnmodelledChanges(before, after); len(got) != c.want || c.want > 0 && !source.MayDiffer(before, after, nil) {
			t.Errorf("%s: got %v", name, got)
		}
	}
	if len(before.Catalog().Readers("t.yaml")) != 1 {
		t.Error("the release does not read the file that its field names")
	}
}

func TestAReleaseSaysWhatItsSourcePins(t *testing.T) {
	const url, oci = "https://git.example.com/o/r", "oci://example.com/web"
	app := func(source string) files { return files{"r.yaml": application + "  source: {" + source + "}\n"} }
	registry := func(fields string) files {
		return files{"r.yaml": helmRelease + "  chartRef: {kind: OCIRepository, name: web}\n" + object("source.toolkit.fluxcd.io/v1", "OCIRepository", "web", "spec: {url: '"+oci+"', "+fields+"}")}
	}
	const state = "repositories: [{name: r, url: 'https://example.com'}]\nreleases: [{name: a, chart: r/web, version: ^1.0.0}]"
	for name, c := range map[string]struct {
		files
		want source.ChartRef
	}{
		"a tag":          {files{"r.yaml": flux + gitRepository("ref: {branch: main, tag: v1}")}, source.ChartRef{Path: "chart", Git: source.GitRef{URL: url, Revision: "v1"}}},
		"a range":        {files{"r.yaml": flux + gitRepository("ref: {tag: v1, semver: 1.x}")}, source.ChartRef{Path: "chart", Git: source.GitRef{URL: url, Semver: "1.x"}}},
		"targetRevision": {app("path: chart, targetRevision: v1"), source.ChartRef{Path: "chart", Git: source.GitRef{Revision: "v1"}}},
		"HEAD":           {app("path: chart, targetRevision: HEAD"), source.ChartRef{Path: "chart"}},
		"an OCI tag":     {registry("insecure: true, ref: {tag: 1.1.0_b5}"), source.ChartRef{Name: oci, Version: "1.1.0+b5", PlainHTTP: true, OCI: source.OCIRef{Tag: "1.1.0_b5"}}},
		"a filter":       {registry("ref: {semver: 1.x, semverFilter: rc}"), source.ChartRef{Name: oci, Version: "1.x", OCI: source.OCIRef{AnyTag: true, SemverFilter: "rc"}}},
		"a digest":       {app("repoURL: '" + oci + "', path: ., targetRevision: 'sha256:ab', helm: {}"), source.ChartRef{Name: oci + "@sha256:ab", OCI: source.OCIRef{Digest: "sha256:ab"}}},
		"URL and chart":  {app("repoURL: '" + oci + "', chart: web, targetRevision: 1.x"), source.ChartRef{Name: oci, Version: "1.x"}},
		"a lock": {files{"helmfile.yaml": state, "helmfile.lock": "dependencies: [{name: web, version: 2.0.0}, {name: web, version: 1.2.0}]"},
			source.ChartRef{Name: "web", Repo: "https://example.com", Version: "1.2.0"}},
	} {
		t.Run(name, func(t *testing.T) {
			if got := onlyRelease(t, c.files).Chart; got != c.want {
				t.Errorf("got %+v; want %+v", got, c.want)
			}
		})
	}
}

func TestAReleasesOptions(t *testing.T) {
	r := onlyRelease(t, files{"r.yaml": argo + "      kubeVersion: v1.30.2-eks-1552ad0\n"})
	if r.KubeVersion != "1.30.2" {
		t.Errorf("Argo CD's kubeVersion is %s", r.KubeVersion)
	}
	r = onlyRelease(t, files{"r.yaml": application + "  sources: [{ref: v, targetRevision: v2}, {path: chart, helm: {valueFiles: [$v/a.yaml, $v/b.yaml]}}]\n"})
	if !slices.Equal(r.ValuesGit, []source.GitRef{{Revision: "v2"}}) {
		t.Errorf("the values come from %v", r.ValuesGit)
	}
	for _, all := range []files{
		{"s.yaml": goSet("{git: {repoURL: 'https://git.example.com/o/r', revision: v3, files: [{path: a.yaml}]}}", "{}", ""), "a.yaml": "id: a"},
		{"c/k.yaml": fluxKustomization("k", "path: apps") + gitRepository("ref: {tag: v3}"), "apps/r.yaml": flux},
	} {
		if got := onlyRelease(t, all).ValuesGit; len(got) != 1 || got[0].Revision != "v3" {
			t.Errorf("the values come from %v", got)
		}
	}
	r = onlyRelease(t, files{"helmfile.yaml": "helmDefaults: {skipSchemaValidation: true}\nreleases: [{name: a, chart: ./chart}]"})
	if !r.SkipSchemaValidation || !valuesOf(t, r).Tokens[0].MatchString("ref+vault://a/b") {
		t.Error("helmDefaults or a vals reference is passed over")
	}
	r = onlyRelease(t, files{"base/kustomization.yaml": "namespace: base\nhelmCharts: [{name: web, nameTemplate: named, skipHooks: true}]", "prod/kustomization.yaml": "namespace: prod\nresources: [../base]"})
	if got := fmt.Sprint(r.Namespace, "/", r.Name, " ", r.NoHooks); got != "base/named true" {
		t.Errorf("got %s", got)
	}
}

func TestANewFileIsReadByTheReleasesWhoseGlobItMatches(t *testing.T) {
	const state = "releases: [{name: a, chart: ./chart}]"
	for name, c := range map[string]struct {
		files
		reads, not string
	}{
		"git files":       {files{"s.yaml": goSet("{git: {files: [{path: 'envs/*.yaml'}]}}", "{}", ""), "envs/a.yaml": "id: a"}, "envs/new/b.yaml", "envs/b.json"},
		"git directories": {files{"s.yaml": applicationSet("{git: {directories: [{path: 'envs/*'}]}}", "source: {path: chart}"), "envs/a/x": ""}, "envs/b/x", "envs/a/y"},
		"helmfiles":       {files{"helmfile.yaml": "helmfiles: ['parts/*.yaml']", "parts/a.yaml": state}, "parts/b.yaml", "b.yaml"},
		"state values":    {files{"helmfile.yaml": "environments: {default: {values: ['envs/*.yaml']}}\n---\n" + state}, "envs/b.yaml", "b.yaml"},
	} {
		t.Run(name, func(t *testing.T) {
			catalog := onlyRelease(t, c.files).Catalog()
			if len(catalog.Readers(c.reads)) != 1 || len(catalog.Readers(c.not)) != 0 {
				t.Errorf("%s is read by %q, and %s by %q", c.reads, idsOf(catalog.Readers(c.reads)), c.not, idsOf(catalog.Readers(c.not)))
			}
		})
	}
}

func TestAChildsValueStandsInItsParentsValues(t *testing.T) {
	checkout(t, files{"root.yaml": strings.Replace(argo, "name: web", "name: root", 1) + "      valueFiles: [/v.yaml]\n", "chart/templates/a.yaml": argo,
		"v.yaml": "apps:\n  - {name: other, memory: 5MB}\n  - {name: web, memory: 5MB}\n", "web/Chart.yaml": "name: web"})
	repository := source.Open(".")
	repository.Programs.Render = func(*source.Release, model.Values) ([]source.Rendered, error) {
		return []source.Rendered{{Template: "templates/a.yaml", Text: strings.Replace(argo, "path: chart", "path: web", 1) + "      valuesObject: {limits: {memory: 5MB}}\n"}}, nil
	}
	layers := valuesOf(t, listed(t, repository.Catalog(), "web")).Layers
	i, _ := layers.Setter(model.Keys("limits", "memory"))
	if at := layers[i].Entry; at == nil || at.Document.Name() != "v.yaml" || at.Position().Line != 3 {
		t.Errorf("it stands at %v", at)
	}
}

func TestChartsThatNothingDeploys(t *testing.T) {
	const other = "name: other\n"
	checkCatalogs(t, map[string]catalogCase{
		"files in and beside it": {files{"d/c/Chart.yaml": other, "d/c/values.yaml": "a: 0\n", "d/c/values.qa.yaml": "a: 1\n", "d/values-dev.yaml": "b: 2\n", "d/config/prod.yaml": "a: 3\n",
			"d/config/lint.yaml": "a: 1\nrules: 2\n", "d/c/ci/a-values.yaml": "a: 4\n"}, "dev/other {b: 2}; prod/other {a: 3}; qa/other {a: 1}"},
		"a file between two charts": {files{"d/a/Chart.yaml": "name: a\n", "d/a/values.yaml": "x: 0\n", "d/b/Chart.yaml": "name: b\n", "d/values-dev.yaml": "x: 1\n"}, "b {}; dev/a {x: 1}"},
		"in a hidden folder":        {files{".helm/Chart.yaml": other, ".helm/values-qa.yaml": "a: 1\n"}, "qa/other {a: 1}"},
		"a library":                 {files{"lib/Chart.yaml": other + "type: library\n"}, "skipped lib/Chart.yaml"},
		"a subchart":                {files{"chart/charts/sub/Chart.yaml": other}, ""},
		"a spare copy":              {files{"release.yaml": argo, "next/Chart.yaml": "name: web\n"}, "web {}; skipped next/Chart.yaml"},
		"a deployed wrapper": {files{"release.yaml": argo + "      valuesObject: {other: {b: 2}}\n", "other/Chart.yaml": other, "chart/values.yaml": "other: {a: 1, b: 1}\n",
			"chart/Chart.yaml": "name: web\ndependencies: [{name: other, repository: 'file://../other'}]\n"}, "web {other: {a: 1, b: 2}}"},
		"an excluded one": {files{"a/b/Chart.yaml": other, "a/.helm-tweak.yaml": "exclude: [b]\n"}, ""},
	})
}

func TestEnvironmentsAreInTheOrderOfPromotion(t *testing.T) {
	all := files{".helm-tweak.yaml": "environments: [{name: staging}, {name: prod, kube-version: 1.30}]\n"}
	for _, name := range []string{"prod", "staging", "eu-production", "qa2", "blue", "dev"} {
		all["chart/values-"+name+".yaml"] = ""
	}
	checkout(t, all)
	var got []string
	siblings := source.Open(".").Catalog().Releases[0].Siblings()
	for _, r := range siblings {
		got = append(got, r.Environment)
	}
	if !slices.Equal(got, []string{"staging", "prod", "dev", "qa2", "blue", "eu-production"}) || siblings[1].KubeVersion != "1.30" {
		t.Errorf("got %q, and Kubernetes %q", got, siblings[1].KubeVersion)
	}
}
