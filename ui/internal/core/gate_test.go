package core

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"helm-tweak/model"
	"helm-tweak/render/check"
	"helm-tweak/ui/internal/core/workspace"
)

// A scene is a repository in the working directory, and a session on it.
type scene struct {
	*testing.T
	*Session
	before fileTree
}

func newScene(t *testing.T, trees ...fileTree) scene {
	all := fileTree{}.addChart("charts/web-1", "web", "1.0.0", "replicas").addChart("charts/web-2", "web", "2.0.0", "size")
	for _, files := range trees {
		maps.Copy(all, files)
	}
	t.Chdir(all.checkout(t))
	return scene{t, newSession(t), all}
}

func picking(release string, environments ...string) Target {
	t := offline
	t.Release, t.Environments = release, environments
	return t
}

// changed checks which files differ from the start, and returns all of them.
func (s scene) changed(err error, want ...string) fileTree {
	s.Helper()
	must(s.T, err)
	now := readTree(s.T, ".")
	got := slices.DeleteFunc(slices.Sorted(maps.Keys(now)), func(name string) bool { return now[name] == s.before[name] })
	if !slices.Equal(got, want) {
		s.Fatalf("changed %q; want %q", got, want)
	}
	return now
}

func (s scene) refused(err error, kind ObjectionKind) {
	s.Helper()
	if refusal, _ := errors.AsType[Refusal](err); !slices.ContainsFunc(refusal, func(o Objection) bool { return o.Kind == kind }) {
		s.Fatalf("got %v; want an objection of kind %d", err, kind)
	}
	s.changed(nil)
}

func (s scene) says(o Outcome, text string) {
	s.Helper()
	if !strings.Contains(strings.Join(o.Notes, "\n"), text) {
		s.Fatalf("the notes %q lack %q", o.Notes, text)
	}
}

func (s scene) set(t Target, key, value string, w WriteOptions) (Outcome, error) {
	return s.Set(s.Context(), t, key, Value{Text: value}, w)
}

var force = WriteOptions{Force: true}

func overlays(base string, patches map[string]string) fileTree {
	files := fileTree{"apps/base/kustomization.yaml": "resources: [web.yaml]\n", "apps/base/web.yaml": helmRelease(fluxChart + base)}
	for e, values := range patches {
		files["apps/"+e+"/kustomization.yaml"] = "resources:\n  - ../base\npatches:\n  - path: web.yaml\n"
		files["apps/"+e+"/web.yaml"], files["clusters/"+e+"/apps.yaml"] = helmRelease("  values:\n"+indented(values, 4)), fluxKustomization(e, "")
	}
	return files
}

// services are two Applications that have only a shared file, and take their chart from one place.
func services(valueFile string) fileTree {
	set := strings.ReplaceAll(previews("list: {elements: [{number: cart}, {number: search}]}", "charts/web-1", valueFile), "name: previews", "name: services")
	return fileTree{"set.yaml": strings.Replace(set, "'preview-{{number}}'", "'{{number}}'", 1)}
}

func TestAMoveInOneEnvironmentLeavesTheOthers(t *testing.T) {
	s := newScene(t, overlays("  values:\n    config:\n      a: x\n", map[string]string{"prod": "tag: p\n", "staging": "tag: s\n"}))
	_, err := s.Move(t.Context(), picking("web", "prod").WithFile("."), "config.a", "config.b", "", WriteOptions{})
	s.changed(err, "apps/prod/web.yaml")
	if text, _ := s.Template(t.Context(), picking("web", "prod").WithInput(".")); !strings.Contains(text, "data:\n  b: x\nkind") {
		t.Errorf("prod renders\n%s", text)
	}
}

func TestAnUpgradeTakesNoOtherAppAlongUnlessForced(t *testing.T) {
	s := newScene(t, services("'/values/{{number}}.yaml'"), fileTree{"values/cart.yaml": "replicas: 5\n", "values/search.yaml": "replicas: 7\n"})
	_, err := s.Migrate(t.Context(), picking("cart").WithInput("."), "charts/web-2", WriteOptions{})
	s.refused(err, ChangesOther)
	_, err = s.Migrate(t.Context(), picking("cart").WithInput("."), "charts/web-2", force)
	s.changed(err, "set.yaml", "values/cart.yaml")
}

func TestAFixForOneReleaseBreaksNoOther(t *testing.T) {
	files := fileTree{
		"common.yaml":   "config:\n  http: 80\n",
		"helmfile.yaml": "releases:\n  - {name: a, chart: ./charts/web-1, values: [common.yaml]}\n  - {name: b, chart: ./b, values: [common.yaml]}\n",
		"b/Chart.yaml":  "apiVersion: v2\nname: b\nversion: 1.0.0\n", "b/values.yaml": "config: {}\n",
		"b/templates/s.yaml": "apiVersion: v1\nkind: Service\nmetadata: {name: b}\nspec: {ports: [{port: {{ toJson .Values.config.http }}}]}\n",
	}
	for _, release := range []string{"a", ""} {
		s := newScene(t, files)
		_, err := s.Check(t.Context(), picking(release).WithInput("."), CheckOptions{Fix: true})
		s.changed(err, "helmfile.yaml")
		if v, err := s.Check(t.Context(), offline.WithInput("."), CheckOptions{}); err != nil || check.Worst(v.Findings) == check.Error {
			t.Errorf("after the fix for %q: %v, %+v", release, err, v.Findings)
		}
	}
}

func TestAMistakeThatAllReleasesHaveIsFixedWhereItIs(t *testing.T) {
	s := newScene(t, overlays("  values:\n    config:\n      port: 80\n", map[string]string{"prod": "tag: p\n", "staging": "tag: s\n"}))
	v, err := s.Check(t.Context(), offline.WithInput("."), CheckOptions{Fix: true})
	if s.changed(err, "apps/base/web.yaml"); len(v.Findings) > 0 {
		t.Errorf("left: %+v", v.Findings)
	}
}

func TestAFileThatASkipReadsIsChangedOnlyByName(t *testing.T) {
	files := fileTree{"previews.yaml": previews(pullRequests, "charts/web-1", "/common.yaml"), "common.yaml": "tag: scratch\n"}
	for _, e := range []string{"prod", "staging"} {
		files[e+"-app.yaml"], files[e+".yaml"] = application("web", e, "charts/web-1", "/common.yaml", "/"+e+".yaml"), "tag: live\n"
	}
	s := newScene(t, files)
	tidied, err := s.Tidy(t.Context(), offline.WithInput("."), WriteOptions{})
	s.changed(err)
	s.says(tidied.Outcome, "also read by previews.yaml:6")
	o, err := s.set(offline.WithFile("common.yaml"), "replicas", "4", WriteOptions{})
	s.changed(err, "common.yaml")
	s.says(o, "this reaches prod/web-prod, staging/web-staging\nthis may reach what was skipped at previews.yaml:6")
	_, err = s.Tidy(t.Context(), offline.WithInput("."), force)
	s.changed(err, "common.yaml", "prod.yaml", "staging.yaml")
}

func TestAnEditGoesPastAFileThatASkipReads(t *testing.T) {
	s := newScene(t, fileTree{"previews.yaml": previews(pullRequests, "charts/web-1", "/v.yaml"), "v.yaml": "tag: b\n", "app.yaml": application("web", "prod", "charts/web-1", "/v.yaml")})
	_, err := s.set(picking("web-prod").WithFile("."), "tag", "c", WriteOptions{})
	s.changed(err, "app.yaml")
}

func TestASkipInTheSameFileStopsNoEditOfAnotherRelease(t *testing.T) {
	app := strings.Replace(application("web", "prod", "charts/web-1"), "valueFiles: []", "valuesObject: {tag: b}", 1)
	s := newScene(t, fileTree{"all.yaml": app + "---\n" + previews(pullRequests, "charts/web-1", "")})
	_, err := s.set(picking("web-prod").WithFile("."), "tag", "c", WriteOptions{})
	s.changed(err, "all.yaml")
}

func TestTidyLeavesTheDefaultsOfAChartThatOthersUse(t *testing.T) {
	environments := fileTree{"charts/web-1/values-dev.yaml": "replicas: 4\n", "charts/web-1/values-prod.yaml": "replicas: 4\n"}
	umbrella := fileTree{
		"charts/all/Chart.yaml": "apiVersion: v2\nname: all\nversion: 1.0.0\ndependencies:\n  - {name: web, version: '*', repository: 'file://../web-1'}\n",
		"all.yaml":              application("all", "tools", "charts/all"),
	}
	for _, input := range []string{".", "charts/web-1"} {
		s := newScene(t, environments, umbrella)
		tidied, err := s.Tidy(t.Context(), offline.WithInput(input), WriteOptions{})
		s.changed(err)
		s.says(tidied.Outcome, "would change tools/all-tools too")

		s = newScene(t, environments)
		_, err = s.Tidy(t.Context(), offline.WithInput(input), WriteOptions{})
		s.changed(err, "charts/web-1/values-dev.yaml", "charts/web-1/values-prod.yaml", "charts/web-1/values.yaml")
	}
}

func TestTidyComparesNoFileWithItself(t *testing.T) {
	for _, valueFiles := range [][]string{{"values.yaml", "/v.yaml"}, {"/v.yaml", "/v.yaml"}, {"/v.yaml", "values.yaml"}} {
		s := newScene(t, fileTree{"app.yaml": application("web", "prod", "charts/web-1", valueFiles...), "v.yaml": "replicas: 3\n"})
		_, err := s.Tidy(t.Context(), offline.WithInput("."), WriteOptions{})
		s.changed(err)
	}
}

func TestAnOverrideStaysOverASecretThatCannotBeRead(t *testing.T) {
	s := newScene(t, overlays("  valuesFrom: [{kind: Secret, name: unseen}]\n", map[string]string{"prod": "replicas: 3\ntag: a\n", "staging": "replicas: 1\n"}))
	_, err := s.Tidy(t.Context(), offline.WithInput("."), WriteOptions{})
	s.changed(err)
	_, err = s.Promote(t.Context(), offline.WithInput("."), []string{"replicas"}, "staging", "prod", WriteOptions{})
	if now := s.changed(err, "apps/prod/web.yaml"); !strings.Contains(now["apps/prod/web.yaml"], "replicas: 1") {
		t.Errorf("prod has\n%s", now["apps/prod/web.yaml"])
	}
}

func TestANamedFileGetsTheEditWithItsAliases(t *testing.T) {
	files := overlays("  values:\n    tag: ${TAG}\n    config:\n      listen: &port \"80\"\n      probe: *port\n", nil)
	files["clusters/one/apps.yaml"] = fluxKustomization("base", "  postBuild:\n    substitute: {TAG: b}\n")
	s := newScene(t, files)
	_, err := s.set(offline.WithFile("apps/base/web.yaml"), "config.listen", "8080", WriteOptions{})
	must(t, err)
	_, err = s.set(offline.WithFile("apps/base/web.yaml"), "tag", "c", WriteOptions{})
	if now := s.changed(err, "apps/base/web.yaml"); !strings.HasSuffix(now["apps/base/web.yaml"], "tag: c\n    config:\n      listen: &port \"8080\"\n      probe: *port\n") {
		t.Errorf("the file holds\n%s", now["apps/base/web.yaml"])
	}
}

func withSecretValues() fileTree {
	files := overlays("  valuesFrom: [{kind: Secret, name: values, optional: true}]\n", map[string]string{"prod": "tag: p\n", "staging": "tag: s\n"})
	files["clusters/staging/secret.yaml"] = kubeSecret("shop", "values", "values.yaml: |\n  config:\n    upstream: hunter-two\n")
	return files
}

func TestAValueOutOfASecretIsNeverWrittenInClear(t *testing.T) {
	s := newScene(t, withSecretValues())
	_, err := s.Promote(t.Context(), offline.WithInput("."), []string{"config.upstream"}, "staging", "prod", force)
	s.refused(err, Leaks)
	_, err = s.set(picking("web", "staging").WithFile("."), "config.upstream", "hunter-three", WriteOptions{})
	s.changed(err, "clusters/staging/secret.yaml")
}

func TestPromoteCarriesTheVariableOfASecret(t *testing.T) {
	const from = "  postBuild:\n    substituteFrom: [{kind: Secret, name: variables}]\n"
	files := overlays("", map[string]string{"prod": "tag: p\n", "dev": "tag: d\n", "staging": "auth:\n  password: ${PASSWORD}\n"})
	for _, e := range []string{"prod", "staging"} {
		files["clusters/"+e+"/apps.yaml"] = fluxKustomization(e, from)
		files["clusters/"+e+"/secret.yaml"] = kubeSecret("flux-system", "variables", "PASSWORD: hunter-"+e+"\n")
	}
	s := newScene(t, files)
	if _, err := s.Promote(t.Context(), offline.WithInput("."), []string{"auth"}, "staging", "dev", WriteOptions{}); err == nil || !strings.Contains(err.Error(), "nothing fills in for dev") {
		t.Errorf("to an environment without the variable: %v", err)
	}
	_, err := s.Promote(t.Context(), offline.WithInput("."), []string{"auth"}, "staging", "prod", WriteOptions{})
	if now := s.changed(err, "apps/prod/web.yaml"); !strings.Contains(now["apps/prod/web.yaml"], "password: ${PASSWORD}") {
		t.Errorf("prod has\n%s", now["apps/prod/web.yaml"])
	}
}

func TestNothingLeavesAnIgnoredFileUnasked(t *testing.T) {
	s := newScene(t, fileTree{".gitignore": "local.yaml\n", "local.yaml": "replicas: 3\nauth:\n  password: hunter-two\n", "tracked.yaml": "tag: b\n"})
	_, err := s.Move(t.Context(), offline.WithFile("local.yaml"), "auth", "auth", "tracked.yaml", force)
	s.refused(err, Leaks)
	_, err = s.Move(t.Context(), offline.WithFile("local.yaml"), "replicas", "replicas", "tracked.yaml", WriteOptions{})
	s.refused(err, Exposes)
	_, err = s.Move(t.Context(), offline.WithFile("local.yaml"), "replicas", "replicas", "tracked.yaml", force)
	s.changed(err, "local.yaml", "tracked.yaml")
}

func TestReportsHideSecretsByOriginAndDestination(t *testing.T) {
	files := withSecretValues()
	files["apps/prod/web.yaml"] = helmRelease("  values:\n    replicas: 1\n    auth: {admin: hunter-four}\n")
	s := newScene(t, files)
	c, err := s.Compare(t.Context(), offline.WithInput("."))
	must(t, err)
	tidied, err := s.Tidy(t.Context(), offline.WithInput("."), WriteOptions{DryRun: true})
	must(t, err)
	shown := tidied.Diff
	for _, row := range c.Rows {
		shown += row.Key.String() + model.FormatInline(row.Values)
	}
	if strings.Contains(shown, "hunter") || !strings.Contains(shown, "config.upstream") || !strings.Contains(shown, "auth.admin") {
		t.Errorf("they show\n%s", shown)
	}
}

func TestAChartsLinkOutOfTheCheckoutIsNotRead(t *testing.T) {
	s, outside := newScene(t, twoEnvironments()), t.TempDir()
	fileTree{"private.txt": "private"}.writeTo(t, outside)
	must(t, os.Symlink(filepath.Join(outside, "private.txt"), "charts/web-1/x.txt"))
	if _, err := s.Template(t.Context(), picking("", "prod").WithInput(".")); err == nil || !strings.Contains(err.Error(), "x.txt") {
		t.Errorf("got %v", err)
	}
}

// The search of migrate drops no such override itself, so the plan is made by hand.
func TestAnOverrideThatHasAnEffectIsNotDroppedUnasked(t *testing.T) {
	s := newScene(t, fileTree{"v.yaml": "replicas: 3\nunread: 1\ntag: a\n"})
	target := offline.WithInput("charts/web-1")
	target.Values = []string{"v.yaml"}
	editing, err := s.Edit(t.Context(), target)
	must(t, err)
	defer editing.Engine.Close()
	for key, want := range map[string]int{"replicas": 1, "unread": 0, "tag": 0} {
		var after *workspace.Snapshot
		after, err = editing.Snapshot.Apply(model.Delete(model.Keys(key)))
		must(t, err)
		review, err := editing.Judge(t.Context(), Plan{editing.Snapshot.Files, after.Files, Intent{Goals: []Goal{{Release: editing.Snapshot, Expect: KeepOverrides}}}})
		if err != nil || len(review.Objections) != want {
			t.Errorf("without %s: %v, %+v", key, err, review)
		}
	}
}

func TestAChartWithoutItsDependenciesKeepsItsValuesFiles(t *testing.T) {
	files := fileTree{"charts/web-1/Chart.yaml": "apiVersion: v2\nname: web\nversion: 1.0.0\ndependencies:\n  - {name: db, version: 1.0.0, repository: 'https://charts.example.com'}\n"}
	for _, e := range []string{"dev", "prod"} {
		files[e+".yaml"], files["charts/web-1/values-"+e+".yaml"] = application("web", e, "charts/web-1", "values.yaml", "values-"+e+".yaml"), "replicas: 1\ntag: b\n"
	}
	s := newScene(t, files)
	tidied, err := s.Tidy(t.Context(), offline.WithInput("."), WriteOptions{})
	s.says(tidied.Outcome, "held back from charts/web-1/values.yaml")
	if now := s.changed(err, "charts/web-1/values-dev.yaml", "charts/web-1/values-prod.yaml"); now["charts/web-1/values-dev.yaml"] != "tag: b\n" {
		t.Errorf("dev has %q", now["charts/web-1/values-dev.yaml"])
	}
}

func TestATemplateThatCannotBeEvaluatedReadsOnlyTheChartThatItNames(t *testing.T) {
	stray := "{{ if .Values.on }}\n" + application("old", "prod", "charts/web-2", "'values-{{ .Values.env }}.yaml'") + "{{ end }}\n"
	s := newScene(t, fileTree{"old/templates/app.yaml": stray, "app.yaml": application("web", "prod", "charts/web-1", "values-prod.yaml"), "charts/web-1/values-prod.yaml": "tag: b\n"})
	_, err := s.set(picking("web-prod").WithFile("."), "tag", "c", WriteOptions{})
	s.changed(err, "charts/web-1/values-prod.yaml")
}

func TestAnUpgradeOfOneEnvironmentTakesNoOtherAlongUnasked(t *testing.T) {
	s := newScene(t, twoEnvironments(), fileTree{"argo/dev.yaml": application("web", "dev", "charts/web-1", "/prod.yaml")})
	_, err := s.Migrate(t.Context(), offline.WithInput("argo/dev.yaml"), "charts/web-2", WriteOptions{})
	s.changed(err, "argo/dev.yaml")
	_, err = s.Migrate(t.Context(), offline.WithInput("."), "charts/web-2", WriteOptions{})
	s.changed(err, "argo/dev.yaml", "argo/prod.yaml", "prod.yaml") // dev needs its null no more
}

func TestWhatGitIgnoresIsHiddenAndNeverForcedOut(t *testing.T) {
	s := newScene(t, fileTree{
		".gitignore": "local.yaml\n", "local.yaml": "config:\n  hook: plain-looking\n", "v.yaml": "tag: b\n",
		"helmfile.yaml": "releases:\n  - name: web\n    chart: ./charts/web-1\n    values: [v.yaml, local.yaml]\n",
	})
	answer, err := s.ExplainKey(t.Context(), offline.WithInput("."), "config.hook")
	if shown := fmt.Sprint(answer); err != nil || strings.Contains(shown, "plain-looking") {
		t.Errorf("%v, %s", err, shown)
	}
	_, err = s.Move(t.Context(), offline.WithFile("local.yaml"), "config", "config", "v.yaml", force)
	s.refused(err, Leaks)
	_, err = s.set(offline.WithFile("."), "tag", "c", WriteOptions{})
	s.changed(err, "v.yaml")
}

func TestTheFileOfASecretGeneratorIsASecretByAnyWayIn(t *testing.T) {
	files := overlays("  valuesFrom: [{kind: Secret, name: values}]\n", map[string]string{"prod": "tag: p\n"})
	files["apps/prod/kustomization.yaml"] += "generatorOptions: {disableNameSuffixHash: true}\nsecretGenerator: [{name: values, namespace: shop, files: [values.yaml=kept.yaml]}]\n"
	s := newScene(t, files, fileTree{"apps/prod/kept.yaml": "config:\n  pin: 847362\n", "plain.yaml": "tag: b\n"})
	_, err := s.Move(t.Context(), offline.WithFile("apps/prod/kept.yaml"), "config", "config", "plain.yaml", force)
	s.refused(err, Leaks)
}

func TestSetWritesValuesAndNeverAToolsOwnFields(t *testing.T) {
	s := newScene(t, withSecretValues(), fileTree{
		"other/kustomization.yaml": "resources: []\n", "service.yaml": "apiVersion: v1\nkind: Service\nmetadata: {name: a}\n",
		"helmfile.yaml": "releases:\n  - {name: a, chart: ./charts/web-1}\n  - {name: b, chart: ./charts/web-1}\n",
	})
	for _, file := range []string{"other/kustomization.yaml", "service.yaml", "helmfile.yaml"} {
		if _, err := s.set(offline.WithFile(file), "tag", "c", WriteOptions{}); err == nil {
			t.Errorf("%s took the key", file)
		}
	}
	_, err := s.set(offline.WithFile("clusters/staging/secret.yaml"), "replicas", "4", WriteOptions{})
	if now := s.changed(err, "clusters/staging/secret.yaml"); !strings.HasSuffix(now["clusters/staging/secret.yaml"], "hunter-two\n    replicas: 4\n") {
		t.Errorf("the Secret is\n%s", now["clusters/staging/secret.yaml"])
	}
}

func TestAValuesTemplateMayReadWhatItNames(t *testing.T) {
	s := newScene(t, fileTree{
		"a.yaml": "tag: b\n", "b.yaml.gotmpl": `{{ readFile "a.yaml" }}`,
		"helmfile.yaml": "releases:\n  - name: a\n    chart: ./charts/web-1\n    values: [a.yaml]\n  - name: b\n    chart: ./charts/web-1\n    values: [b.yaml.gotmpl]\n",
	})
	_, err := s.set(picking("a").WithFile("."), "tag", "c", WriteOptions{})
	s.changed(err, "helmfile.yaml")
}

func TestAnEditLeavesATemplateThatAnAliasSharesForALayerOfItsOwn(t *testing.T) {
	const template = "templates:\n  default: &default\n    chart: ./charts/web-1\n    values:\n      - replicas: 2\n"
	s := newScene(t, fileTree{"helmfile.yaml": template + "releases:\n  - name: a\n    <<: *default\n  - name: b\n    inherit: [{template: default}]\n"})
	_, err := s.set(picking("b").WithFile("."), "tag", "c", WriteOptions{})
	if now := s.changed(err, "helmfile.yaml"); !strings.HasPrefix(now["helmfile.yaml"], template+"releases") {
		t.Errorf("the file holds\n%s", now["helmfile.yaml"])
	}
}
