package source_test

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"helm-tweak/model"
	"helm-tweak/model/source"
)

// fluxClusters are two that share a base. staging has variables and a patch.
func fluxClusters(more files) files {
	cluster := func(name, rest string) string {
		return object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "apps", "spec:\n  sourceRef: {kind: GitRepository, name: git}\n  path: apps/"+name+"\n"+rest)
	}
	all := files{
		"apps/base/kustomization.yaml":    "resources: [web.yaml]\n",
		"apps/base/web.yaml":              flux + "  values: {replicas: 1}\n",
		"apps/prod/kustomization.yaml":    "resources: [../base]\n",
		"apps/staging/kustomization.yaml": "resources: [../base]\npatches: [{path: web.yaml}]\n",
		"apps/staging/web.yaml":           helmRelease + "  values: {tag: new}\n",
		"clusters/prod/apps.yaml":         cluster("prod", ""),
		"clusters/staging/apps.yaml":      cluster("staging", "  postBuild: {substitute: {ZONE: hunter2}, substituteFrom: [{kind: Secret, name: vars}]}"),
		"clusters/staging/vars.yaml":      object("v1", "Secret", "vars", "stringData: {PW: hunter2, MAP: '{k: v}'}"),
	}
	maps.Copy(all, more)
	return all
}

func listed(t *testing.T, c *source.Catalog, id string) *source.Release {
	t.Helper()
	for _, r := range c.Releases {
		if r.FullID == id {
			return r
		}
	}
	t.Fatalf("there is no %s among %q; skipped: %v", id, idsOf(c.Releases), c.Skipped)
	return nil
}

func idsOf(releases []*source.Release) (ids []string) {
	for _, r := range releases {
		ids = append(ids, r.FullID)
	}
	return ids
}

func valuesOf(t *testing.T, r *source.Release) *source.Values {
	t.Helper()
	v, err := r.Values(source.ChartFiles{Dir: r.Chart.Path})
	must(t, err)
	return v
}

func layerIDs(v *source.Values) (ids []model.LayerID) {
	for _, l := range v.Layers {
		ids = append(ids, l.ID())
	}
	return ids
}

func unsaved(texts files) source.ReadFunc {
	return func(name string) ([]byte, error) {
		if text, ok := texts[name]; ok {
			return []byte(text), nil
		}
		return model.ReadFile(name)
	}
}

func applicationSet(generator, sourceFields string) string {
	return object("argoproj.io/v1alpha1", "ApplicationSet", "set", "spec:\n  generators: ["+generator+"]\n"+
		"  template: {metadata: {name: 'web-{{env}}'}, spec: {"+sourceFields+"}}")
}

func TestALayerKeepsItsIDWhenTheFirstEditWritesIt(t *testing.T) {
	for id, all := range map[string]files{
		"prod/shop/web": fluxClusters(nil),
		"a/web-a":       {"set.yaml": applicationSet("{list: {elements: [{env: a}, {env: b}]}}", "source: {path: chart}")},
		"web":           {"helmfile.yaml": "releases:\n  - name: web\n    chart: ./chart\n"},
	} {
		t.Run(id, func(t *testing.T) {
			checkout(t, all)
			r := listed(t, source.Open(".").Catalog(), id)
			before := valuesOf(t, r)
			target := before.Layers[before.Target]
			doc, err := target.Document.Apply(model.Set(model.Keys("new"), "value"))
			must(t, err)
			r, err = r.Reread(unsaved(files{doc.Name(): string(doc.Bytes())}))
			must(t, err)
			after := valuesOf(t, r)
			if i, ok := after.Layers.Setter(model.Keys("new")); !ok || after.Layers[i].ID() != target.ID() || target.ID() == (model.LayerID{}) {
				t.Errorf("%v became %v", layerIDs(before), layerIDs(after))
			}
		})
	}
}

func TestEnvironmentsShareTheIDOfTheirBaseAlone(t *testing.T) {
	checkout(t, fluxClusters(nil))
	c := source.Open(".").Catalog()
	prod, staging := layerIDs(valuesOf(t, listed(t, c, "prod/shop/web"))), layerIDs(valuesOf(t, listed(t, c, "staging/shop/web")))
	if len(prod) != 2 || len(staging) != 2 || prod[0] != staging[0] || prod[1] == staging[1] {
		t.Errorf("prod has %v, and staging %v", prod, staging)
	}
}

func TestLayersThatLookAlikeHaveIDsOfTheirOwn(t *testing.T) {
	const set = "    set: [{name: a, value: x}, {name: b, value: x}, {name: b, value: z}]\n"
	const state = "releases:\n  - name: web\n    chart: ./chart\n    values: [a.yaml, a.yaml, {a: 1}, {a: 1}]\n"
	checkout(t, files{"helmfile.yaml": state + set, "a.yaml": ""})
	r := listed(t, source.Open(".").Catalog(), "web")
	ids := layerIDs(valuesOf(t, r))
	for i, id := range ids {
		if slices.Index(ids, id) != i {
			t.Errorf("two layers are %v", id)
		}
	}
	r, err := r.Reread(unsaved(files{"helmfile.yaml": state + strings.NewReplacer("{name: a, value: x}, ", "", "value: z", "value: w").Replace(set)}))
	must(t, err)
	if got, want := layerIDs(valuesOf(t, r)), slices.Delete(ids, 4, 5); !slices.Equal(got, want) {
		t.Errorf("without the first entry they are %v; want %v", got, want)
	}
}

// secretKeys lists the top keys of the secret layers, and "?" for a stand-in without any.
func secretKeys(v *source.Values) string {
	var keys []string
	for _, l := range v.Layers {
		if l.IsSecret() && len(l.Values()) == 0 {
			keys = append(keys, "?")
		} else if l.IsSecret() {
			keys = append(keys, slices.Sorted(maps.Keys(l.Values()))...)
		}
	}
	slices.Sort(keys)
	return strings.Join(keys, " ")
}

func TestValuesOutOfASecretAreMarked(t *testing.T) {
	data := object("v1", "Secret", "s", "stringData: {values.yaml: 'a: 1', k: x}") + object("v1", "ConfigMap", "m", "data: {values.yaml: 'plain: 1', k: x}")
	for name, c := range map[string]struct {
		files
		want string
	}{
		"Flux": {files{"r.yaml": flux + "  valuesFrom: [{kind: Secret, name: s}, {kind: ConfigMap, name: m}, {kind: Secret, name: gone}, " +
			"{kind: Secret, name: s, valuesKey: k, targetPath: b}, {kind: ConfigMap, name: m, valuesKey: k, targetPath: c}, {kind: Secret, name: gone, targetPath: d}]\n" + data}, "? a b d"},
		"a generator": {files{"r.yaml": flux + "  valuesFrom: [{kind: Secret, name: s}]\n", "v.yaml": "a: 1\n",
			"kustomization.yaml": "resources: [r.yaml]\ngeneratorOptions: {disableNameSuffixHash: true}\nsecretGenerator: [{name: s, files: [values.yaml=v.yaml]}]\n"}, "a"},
		"k3s":           {files{"r.yaml": k3s + "  valuesSecrets: [{name: s, keys: [values.yaml]}]\n" + data}, "a"},
		"Helm Operator": {files{"r.yaml": operator + "  valuesFrom: [{secretKeyRef: {name: s}}, {configMapKeyRef: {name: m}}]\n" + data}, "a"},
		"Fleet":         {files{"fleet.yaml": "helm: {chart: ./chart, valuesFrom: [{secretKeyRef: {name: s}}]}\n"}, "?"},
		"helmfile":      {files{"helmfile.yaml": "releases: [{name: web, chart: ./chart, values: [{plain: 1}], secrets: [s.yaml]}]\n", "s.yaml": ""}, "?"},
	} {
		t.Run(name, func(t *testing.T) {
			checkout(t, c.files)
			if got := secretKeys(valuesOf(t, source.Open(".").Catalog().Releases[0])); got != c.want {
				t.Errorf("the secret keys are %q; want %q", got, c.want)
			}
		})
	}
}

func TestOnlyAValueFilledInFromASecretIsSecret(t *testing.T) {
	checkout(t, fluxClusters(files{
		"apps/staging/web.yaml": helmRelease + "  valuesFrom: [{kind: ConfigMap, name: m}]\n" +
			"  values:\n    url: db://me:${PW}@host\n    start: ${PW:0:3}\n    whole: ${MAP}\n    zone: ${ZONE}\n",
		"apps/staging/kustomization.yaml": "resources: [../base, map.yaml]\npatches: [{path: web.yaml}]\n",
		"apps/staging/map.yaml":           object("v1", "ConfigMap", "m", "data:\n  values.yaml: |\n    inText: ${PW}\n    zoneInText: ${ZONE}"),
	}))
	if got, want := secretKeys(valuesOf(t, listed(t, source.Open(".").Catalog(), "staging/shop/web"))), "inText start url whole"; got != want {
		t.Errorf("the secret keys are %q; want %q", got, want)
	}
}

func TestTheChartsOwnValuesAreDefaultsOnlyWhereHelmCannotTell(t *testing.T) {
	for name, c := range map[string]struct {
		fields, defaults, metadata string
		want                       bool
	}{
		"listed first":           {"valueFiles: [values.yaml, prod.yaml]", "list: [1, 2]", "", true},
		"listed last":            {"valueFiles: [prod.yaml, values.yaml]", "a: 1", "", false},
		"with a null":            {"valueFiles: [values.yaml]", "sub: {a: null}", "", false},
		"under a flag on a list": {"{valueFiles: [values.yaml], parameters: [{name: 'list[1]', value: x}]}", "list: [1, 2]", "", false},
		"beside imported values": {"valueFiles: [values.yaml]", "a: 1", "dependencies: [{name: sub, import-values: [data]}]", false},
	} {
		t.Run(name, func(t *testing.T) {
			checkout(t, files{"release.yaml": argo + "      " + c.fields + "\n", "chart/prod.yaml": "a: 2", "chart/values.yaml": c.defaults})
			must(t, os.WriteFile("chart/Chart.yaml", []byte("name: web\n"+c.metadata), 0o644))
			if got := slices.ContainsFunc(valuesIn(t, "release.yaml").Layers, model.Layer.IsDefaults); got != c.want {
				t.Errorf("got %v", got)
			}
		})
	}
}
