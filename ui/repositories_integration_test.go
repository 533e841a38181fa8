//go:build integration

package ui

import (
	"errors"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/testdata/testchart"
	"helm-tweak/ui/internal/tui/uitest"
)

// objectsIn returns the objects of some manifests, in an order of their own.
func objectsIn(t *testing.T, text []byte) (objects []string) {
	t.Helper()
	docs, err := model.ParseDocuments("output", text)
	if err != nil {
		t.Fatalf("%v: %s", err, text)
	}
	for _, doc := range docs {
		if len(doc.Values()) > 0 {
			objects = append(objects, model.FormatJSON(doc.Values(), ""))
		}
	}
	slices.Sort(objects)
	return objects
}

// sameManifests compares what every release of a repository renders with a tool's output.
func sameManifests(t *testing.T, dir string, want []byte, flags ...string) {
	t.Helper()
	var got []byte
	releases, _ := releasesOf(t, dir, flags...)
	for _, r := range releases {
		got = append(got, output(t, dir, binary(t), append([]string{"template", ".", "--release", r.ID}, flags...)...)...)
	}
	if got, want := objectsIn(t, got), objectsIn(t, want); !slices.Equal(got, want) || len(want) == 0 {
		t.Errorf("the objects are\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

// asItIsAndChanged compares a repository with its tool, and again after random edits.
func asItIsAndChanged(t *testing.T, dir string, compare func()) {
	compare()
	edits := [][2]string{
		{"replicaCount", "3"}, {"image.tag", "1.10"}, {"logLevel", "a,b"}, {"debug", "true"}, {"resources.limits.memory", "1Gi"},
		{"podAnnotations.example.com/a~b", "x: y"}, {"env", `[{name: MODE, value: "on"}]`},
	}
	random, made := rand.New(rand.NewPCG(1, 11)), 0
	releases, _ := releasesOf(t, dir)
	for range 16 {
		r, edit := releases[random.IntN(len(releases))], edits[random.IntN(len(edits))]
		args := []string{"set", ".", "--release", r.ID, edit[0], edit[1]}
		set := exec.Command(binary(t), args...)
		if set.Dir = dir; set.Run() == nil { // the gate may refuse one
			made++
		}
	}
	if made < 8 {
		t.Fatalf("only %d of the edits were made", made)
	}
	compare()
}

// kustomizeAsFlux builds the folder of each cluster's Kustomization with the
// program, and reads the releases from that output, where nothing is left to patch.
func kustomizeAsFlux(t *testing.T, dir string) (all []listedRelease) {
	manifests, _ := filepath.Glob(filepath.Join(dir, "clusters/*/*.yaml"))
	for _, file := range manifests {
		docs, _ := model.ParseDocuments(file, []byte(uitest.Read(t, file)))
		for _, doc := range docs {
			spec, _ := doc.Values()["spec"].(model.Values)
			path, _ := spec["path"].(string)
			if !strings.HasPrefix(path, "./apps") {
				continue
			}
			copied := t.TempDir()
			if err := os.CopyFS(copied, os.DirFS(dir)); err != nil {
				t.Fatal(err)
			}
			var k model.Values
			name := filepath.Join(copied, path, "kustomization.yaml")
			if err := yaml.Unmarshal([]byte(uitest.Read(t, name)), &k); err != nil {
				t.Fatal(err)
			}
			own, _ := k["patches"].([]any)
			more, _ := spec["patches"].([]any)
			k["patches"] = append(own, more...)
			if namespace, ok := spec["targetNamespace"]; ok {
				k["namespace"] = namespace
			}
			uitest.Write(t, name, model.FormatJSON(k, ""))
			all = append(all, builtReleases(t, dir, filepath.Dir(name))...)
		}
	}
	return all
}

func builtReleases(t *testing.T, repository, folder string) []listedRelease {
	flat := t.TempDir()
	uitest.Write(t, filepath.Join(flat, "built.yaml"), string(output(t, folder, "kustomize", "build", "--load-restrictor=LoadRestrictionsNone")))
	if err := os.CopyFS(filepath.Join(flat, "charts"), os.DirFS(filepath.Join(repository, "charts"))); err != nil {
		t.Fatal(err)
	}
	releases, _ := releasesOf(t, flat)
	return releases
}

func TestFluxReleasesAreThoseOfKustomize(t *testing.T) {
	for _, dir := range []string{uitest.ThreeEnvironments(t), uitest.Repository(t, "flux-values-from")} {
		asItIsAndChanged(t, dir, func() {
			got, _ := releasesOf(t, dir)
			sameReleases(t, got, kustomizeAsFlux(t, dir))
		})
	}
}

func TestEachKindOfPatchActsAsInKustomize(t *testing.T) {
	const head = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: web, namespace: shop}\n"
	merge := func(values string) string {
		return "patches:\n- patch: |\n    " + strings.ReplaceAll(head, "\n", "\n    ") + "spec: {values: " + values + "}\n"
	}
	dir := uitest.Repository(t, "flux-overlays")
	for _, name := range []string{"apps", "clusters"} {
		if err := os.RemoveAll(filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
	}
	uitest.Write(t, filepath.Join(dir, "base/kustomization.yaml"), "resources: [web.yaml]\n")
	uitest.Write(t, filepath.Join(dir, "base/web.yaml"), head+`spec:
  chart: {spec: {chart: ./charts/web, sourceRef: {kind: GitRepository, name: self}}}
  values:
    quoted: "5"
    blank:
    nothing: null
    word: yes
    map: &shared {a: 1, b: 2}
    alias: *shared
    containers: [{name: a, image: "web:1"}, {name: b, image: "other:1"}]
`)
	uitest.Write(t, filepath.Join(dir, "part/kustomization.yaml"), "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n"+merge("{map: {c: 3}}"))
	var want []listedRelease
	for name, text := range map[string]string{
		"number":    merge("{quoted: 6}"),
		"removal":   merge("{map: {a: null}, nothing: 1}"),
		"list":      merge("{containers: [{name: b}]}"),
		"replace":   merge("{map: {$patch: replace, z: 1}}"),
		"component": "components: [../part]\n" + merge("{map: {c: 4}}"),
		"images":    "images: [{name: web, newTag: \"2\"}]\n",
		"prefix":    "namePrefix: my-\nnamespace: other\n",
		"json": "patches:\n- target: {kind: HelmRelease, name: w.*}\n  patch: |\n    - {op: replace, path: /spec/values/quoted, value: 6}\n" +
			"    - {op: add, path: /spec/values/map/a, value: null}\n    - {op: move, from: /spec/values/map/b, path: /spec/values/moved}\n    - {op: remove, path: /spec/values/containers/0}\n",
		"old": "patchesJson6902:\n- target: {kind: HelmRelease, name: web}\n  patch: '[{\"op\": \"add\", \"path\": \"/spec/values/old\", \"value\": 1}]'\n" +
			strings.Replace(merge("{old: 0}"), "patches:\n- patch:", "patchesStrategicMerge:\n-", 1),
		"replacement": "replacements: [{source: {kind: HelmRelease, fieldPath: metadata.namespace}, targets: [{select: {kind: HelmRelease}, fieldPaths: [spec.values.quoted]}]}]\n",
	} {
		uitest.Write(t, filepath.Join(dir, name, "kustomization.yaml"), "resources: [../base]\n"+text)
		want = append(want, builtReleases(t, dir, filepath.Join(dir, name))...)
	}
	got, _ := releasesOf(t, dir)
	sameReleases(t, got, want)
}

func TestHelmChartsRenderAsInKustomize(t *testing.T) {
	dir := uitest.Repository(t, "kustomize-helm-charts")
	// Kustomize asks for Helm's version, which only a released build knows.
	helm := uitest.Write(t, filepath.Join(t.TempDir(), "helm"), "#!/bin/sh\n[ $1 = version ] && echo v3.99.0 || exec "+testchart.Helm(t)+` "$@"`+"\n")
	if err := os.Chmod(helm, 0o700); err != nil {
		t.Fatal(err)
	}
	asItIsAndChanged(t, dir, func() {
		var want []byte
		for _, folder := range []string{"shop", "tools"} {
			want = append(append(want, "---\n"...), output(t, dir, "kustomize", "build", folder, "--enable-helm", "--helm-command", helm, "--load-restrictor=LoadRestrictionsNone")...)
		}
		sameManifests(t, dir, want)
	})
}

func helmfileTemplate(t *testing.T, dir string, args ...string) []byte {
	return output(t, dir, "helmfile", append(args, "--helm-binary", os.Getenv("HELM4"), "template", "--skip-deps", "--kube-version", render.DefaultKubeVersion)...)
}

func TestReleasesRenderAsInHelmfile(t *testing.T) {
	t.Setenv("HELMFILE_UPGRADE_NOTICE_DISABLED", "1")
	dir := uitest.Repository(t, "helmfile-plain")
	asItIsAndChanged(t, dir, func() { sameManifests(t, dir, helmfileTemplate(t, dir)) })
}

func TestATemplatedHelmfileRunsOnlyWhenAsked(t *testing.T) {
	t.Setenv("HELMFILE_UPGRADE_NOTICE_DISABLED", "1")
	bin := t.TempDir()
	t.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	dir := uitest.Repository(t, "helmfile-plain")
	if err := errors.Join(os.Symlink(os.Getenv("HELM4"), filepath.Join(bin, "helm")), os.Remove(filepath.Join(dir, "helmfile.yaml"))); err != nil {
		t.Fatal(err)
	}
	uitest.Write(t, filepath.Join(dir, "values/size.yaml.gotmpl"), "replicaCount: {{ .Values.size }}\n")
	uitest.Write(t, filepath.Join(dir, "helmfile.yaml.gotmpl"), `environments:
  small: {values: [{size: 2}]}
  large: {values: [{size: 9}]}
---
# {{ exec "touch" (list "ran") }}
releases:
  - name: cart-{{ .Environment.Name }}
    chart: ./charts/web
    values: [values/common.yaml, values/size.yaml.gotmpl, {port: {{ add 8000 .Values.size }} }]
    set: [{name: logLevel, value: {{ .Environment.Name }} }]
`)
	releases, skipped := releasesOf(t, dir)
	// The chart is listed by itself, since nothing is known to deploy it.
	releases = slices.DeleteFunc(releases, func(r listedRelease) bool { return r.Name == "web" && len(r.Values) == 0 })
	if _, err := os.Stat(filepath.Join(dir, "ran")); err == nil || len(releases) > 0 || !slices.Equal(skipped, []string{"helmfile.yaml.gotmpl"}) {
		t.Errorf("unasked, it gives %v and skips %q; its program has run: %v", releases, skipped, err == nil)
	}
	sameManifests(t, dir, append(helmfileTemplate(t, dir, "-e", "small"), helmfileTemplate(t, dir, "-e", "large")...), "--run-helmfile")
}
