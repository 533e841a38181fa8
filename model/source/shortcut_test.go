package source_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"helm-tweak/model/source"
)

// randomCluster writes apps whose values come from every kind of place. Each
// word that begins with "val" is one that an edit may change.
func randomCluster(r *rand.Rand) map[string]string {
	const apps = 6
	pick := func(texts ...string) string { return texts[r.IntN(len(texts))] }
	head := func(name string) string {
		return "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata:\n  name: " + name + "\n"
	}
	inline := func(target, patch string) string {
		return "- " + target + "patch: |\n    " + strings.ReplaceAll(strings.TrimSpace(patch), "\n", "\n    ") + "\n"
	}
	files, resources, patches := map[string]string{}, "resources:\n", ""
	for n := range apps {
		name := fmt.Sprint("app", n)
		release := head(name) + "  labels: {tier: val}\nspec:\n  chartRef: {kind: OCIRepository, name: " + name + "}\n  values:\n    base: val\n    old: val\n    host: ${HOST}\n"
		chart := "apiVersion: source.toolkit.fluxcd.io/v1\nkind: OCIRepository\nmetadata: {name: " + name + "}\nspec: {url: 'oci://example.com/web', ref: {tag: val}}\n"
		base := "resources: [release.yaml]\n" + pick("", "", "commonAnnotations: {a: val}\n", "namespace: own\n")
		switch from := "  valuesFrom: [{kind: ConfigMap, name: " + name + "}]\n"; r.IntN(6) {
		case 0:
			release += from + "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: " + name + "}\ndata:\n  values.yaml: |\n    mapped: val\n"
		case 1:
			release, files["base/"+name+"/values.yaml"] = release+from, "generated: val\n"
			base += "configMapGenerator: [{name: " + name + ", files: [values.yaml]}]\n"
			if r.IntN(3) == 0 {
				base += "configurations: [../names.yaml]\n"
			} else {
				base += "generatorOptions: {disableNameSuffixHash: true}\n"
			}
		}
		files["base/"+name+"/release.yaml"], files["base/"+name+"/kustomization.yaml"] = chart+"---\n"+release, base
		resources += "- ../base/" + name + "\n"
		merge := head(name) + "spec:\n  values:\n    own: val\n    old: val\n"
		switch r.IntN(5) {
		case 0, 1:
			files["prod/"+name+".yaml"], patches = merge, patches+"- path: "+name+".yaml\n"
		case 2:
			patches += inline(pick("", "target: {name: "+name+"}\n  "), merge)
		case 3:
			patches += inline("target: {kind: HelmRelease, name: "+name+"}\n  ", "- op: replace\n  path: /spec/values/old\n  value: val\n")
		}
	}
	patches += inline("target: {kind: HelmRelease, "+pick("labelSelector: tier=val", "name: 'app[12]'")+"}\n  ", head("any")+"spec:\n  values:\n    wide: val\n")
	files["base/names.yaml"] = "nameReference: [{kind: ConfigMap, version: v1, fieldSpecs: [{path: spec/valuesFrom/name, kind: HelmRelease}]}]\n"
	files["extra/kustomization.yaml"] = "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\npatches:\n" + inline("", head("app0")+"spec:\n  values:\n    extra: val\n")
	files["prod/kustomization.yaml"] = resources + pick("", "namespace: all\n", "components: [../extra]\n") + "patches:\n" + patches
	files["clusters/prod/settings.yaml"] = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\ndata: {HOST: val}\n"
	files["clusters/prod/apps.yaml"] = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: apps}\nspec:\n  sourceRef: {kind: GitRepository, name: self}\n  path: ./prod\n" +
		"  postBuild: {substituteFrom: [{kind: ConfigMap, name: settings}]}\n  patches:\n" + inline("target: {kind: HelmRelease, name: app3}\n  ", head("any")+"spec:\n  values:\n    last: val\n")
	before, after, _ := strings.Cut(files["clusters/prod/apps.yaml"], "  patches:\n")
	files["clusters/prod/apps.yaml"] = before + "  patches:\n  " + strings.ReplaceAll(after, "\n", "\n  ") + "\n"
	return files
}

var editable = regexp.MustCompile(`\bval\d*\b|(?m)^ +old: .*\n|\bapp\d\b`)

func randomEdit(r *rand.Rand, text string) string {
	places := editable.FindAllStringIndex(text, -1)
	if len(places) == 0 {
		return text
	}
	at := places[r.IntN(len(places))]
	word := text[at[0]:at[1]]
	switch {
	case strings.HasPrefix(word, " "):
		word = []string{"", word + word, strings.Replace(word, "val", "val1", 1), strings.Replace(word, "val", "val2", 1)}[r.IntN(4)]
	case strings.HasPrefix(word, "val"):
		word = []string{"val1", "val2", "val3", "val4", "yes", "null", "${HOST}", "[", "{$patch: delete}"}[r.IntN(9)]
	case r.IntN(3) == 0:
		word = fmt.Sprint("app", r.IntN(6))
	}
	return text[:at[0]] + word + text[at[1]:]
}

// describeRelease has all that an edit starts from: the values, and the very texts of the layers.
func describeRelease(r *source.Release, err error) string {
	if err != nil {
		return err.Error()
	}
	values, err := r.Values(source.ChartFiles{})
	merged, _ := values.Layers.Merge()
	text := fmt.Sprintln(r.Chart, r.PostRender, r.Files(), r.Line, merged, values.Target, len(values.Faults), err, string(r.Decl.Version.Written().Doc.Bytes()))
	for _, l := range values.Layers {
		if text += fmt.Sprintln(l.Name, l.Part, l.Kind); l.Document != nil {
			text += string(l.Document.Bytes())
		}
	}
	for _, list := range r.Decl.Object.Origin.PatchLists {
		text += string(list.List().Doc.Bytes())
	}
	return text
}

func TestAShortcutGivesWhatTheWholeBuildDoes(t *testing.T) {
	r, shortcuts := rand.New(rand.NewPCG(11, 1)), 0
	for round := range 12 {
		dir, saved := t.TempDir(), randomCluster(r)
		saved[".git/HEAD"] = ""
		for name, text := range saved {
			name = filepath.Join(dir, name)
			if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		releases, reference := source.Open(dir).Catalog().Releases, source.Open(dir).Catalog().Releases
		if len(releases) == 0 {
			t.Fatalf("round %d has no releases: %v", round, source.Open(dir).Catalog().Skipped)
		}
		names := slices.DeleteFunc(slices.Sorted(maps.Keys(saved)), func(name string) bool { return !strings.Contains(saved[name], "val") })
		names = append(names, slices.Repeat([]string{"prod/kustomization.yaml"}, 5)...)
		for range 15 {
			edited := map[string]string{}
			for range 1 + r.IntN(2) {
				name := names[r.IntN(len(names))]
				edited[filepath.Join(dir, name)] = randomEdit(r, saved[name])
			}
			read := func(name string) ([]byte, error) {
				if text, ok := edited[name]; ok {
					return []byte(text), nil
				}
				return os.ReadFile(name)
			}
			for i, release := range releases {
				_, _ = release.Rebuild(os.ReadFile) // so that the saved files stay among those remembered
				if release.Decl.Shortcut(release, read) == nil {
					continue
				}
				shortcuts++
				if got, want := describeRelease(release.Reread(read)), describeRelease(reference[i].Rebuild(read)); got != want {
					t.Fatalf("round %d, after %q, %s is\n%s\nand built whole\n%s", round, edited, release.ID, got, want)
				}
			}
		}
	}
	if shortcuts < 200 {
		t.Errorf("only %d shortcuts were taken", shortcuts)
	}
}

func TestAShortcutThatWasWrongIsTakenNoMore(t *testing.T) {
	const head = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: web}\nspec:\n  values: "
	checkout(t, files{"kustomization.yaml": "resources: [web.yaml]\n", "web.yaml": head + "{a: 1}\n"})
	r, edited := source.Open(".").Catalog().Releases[0], func(value string) source.ReadFunc { return unsaved(files{"web.yaml": head + value + "\n"}) }
	if r.Decl.Shortcut(r, edited("{a: 2}")) == nil || !r.Confirm(edited("{a: 2}")) {
		t.Fatal("a sound shortcut was not taken, or not confirmed")
	}
	r.Decl.Shortcut = func(r *source.Release, _ source.ReadFunc) *source.Release { return r }
	if r.Confirm(edited("{a: 3}")) {
		t.Fatal("a shortcut that ignores the edit was confirmed")
	}
	next, err := r.Reread(edited("{a: 4}"))
	must(t, err)
	if got := next.Decl.Object.At("spec", "values", "a").Text(); got != "4" {
		t.Errorf("a is %s", got)
	}
}
