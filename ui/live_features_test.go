//go:build integration && unix

package ui

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"k8s.io/client-go/tools/clientcmd"

	"helm-tweak/render/check"
	"helm-tweak/testdata/testchart"
	"helm-tweak/ui/internal/tui/uitest"
)

func (s *site) chart(files map[string]string) string {
	dir := s.TempDir()
	uitest.Write(s, filepath.Join(dir, "Chart.yaml"), "{apiVersion: v2, name: app, version: 1.0.0}")
	for name, text := range files {
		uitest.Write(s, filepath.Join(dir, name), text)
	}
	return dir
}

func (s *site) wants(findings []check.Finding, least check.Severity, want ...string) {
	s.Helper()
	if got := spell(findings, least); !slices.Equal(got, want) {
		s.Errorf("check says %q, want %q\n%+v", got, want, findings)
	}
}

func (s *site) says(text string, wants ...string) {
	s.Helper()
	for _, want := range wants {
		if unwanted, isNot := strings.CutPrefix(want, "!"); strings.Contains(text, unwanted) == isNot {
			s.Errorf("want %q in:\n%s", want, text)
		}
	}
}

// all returns both streams of a command.
func (s *site) all(args ...string) string {
	out, errs, _ := s.tweak(args...)
	return out + errs
}

// previewIsStored upgrades with the command that the program exports.
func (s *site) previewIsStored(args ...string) {
	s.Helper()
	preview, errs, _ := s.tweak(append([]string{"template"}, args...)...)
	command, _, _ := s.tweak(append([]string{"export", "--as", "upgrade"}, args...)...)
	rest, isHelm := strings.CutPrefix(command, "helm ")
	if out, err := exec.Command("sh", "-c", testchart.HelmOf(s, s.major)+" "+rest).CombinedOutput(); !isHelm || err != nil {
		s.Fatalf("%s gives %v: %s", command, err, out)
	}
	if stored := s.must(s.helm("get", "manifest", args[0])); strings.TrimSpace(preview) != strings.TrimSpace(stored) {
		s.Errorf("with %q the preview is\n%s%s\nand Helm stores\n%s", args, preview, errs, stored)
	}
}

const reporter = `apiVersion: v1
kind: ConfigMap
metadata: {name: facts}
data:
  values: {{ toJson .Values | quote }}
  release: {{ toJson .Release | quote }}
  version: {{ toJson .Capabilities.KubeVersion | quote }}
  apis: {{ .Capabilities.APIVersions.Has "apps/v1/Scale" }}-{{ .Capabilities.APIVersions.Has "policy/v1beta1" }}
  {{- $first := lookup "v1" "ConfigMap" .Release.Namespace "pointer" }}
  chained: {{ (lookup "v1" "ConfigMap" .Release.Namespace (dig "data" "next" "none" $first)).data | toJson | quote }}
  listed: x{{ range (lookup "v1" "ServiceAccount" .Release.Namespace "").items }}{{ .metadata.name }}{{ end }}
  absent: x{{ lookup "v1" "Nothing" "" "a" | toJson }}{{ lookup "v1" "Secret" "" "a" | toJson }}
`

func TestLivePreviewIsWhatHelmStores(t *testing.T) {
	for _, major := range []int{3, 4} {
		t.Run(fmt.Sprint(major), func(t *testing.T) {
			t.Parallel()
			s := newSite(t, major)
			s.apply("{apiVersion: v1, kind: ConfigMap, metadata: {name: pointer}, data: {next: target}}\n---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: target}, data: {a: b}}")
			old := s.chart(map[string]string{"values.yaml": "a: 1\nb: {c: 1}\n", "templates/facts.yaml": reporter})
			next := s.chart(map[string]string{"values.yaml": "a: 2\nb: {c: 2}\nnew: 1\n", "templates/facts.yaml": reporter})
			s.wants(s.check("web", old), check.Warning, "error upgrade")
			s.previewIsStored("web", old, "--install", "--helm", fmt.Sprint(major), "--set", "b.c=5,own=it's")
			s.says(s.all("export", "web", "--as", "json"), `"own": "it's"`, `"c": 5`, `!"a"`)
			s.wants(s.check("web", next, "--set", "a=3"), check.Warning, "warning data-loss b.c")
			for _, flags := range [][]string{
				{}, {"-f", s.file("")}, {"--reuse-values", "--set", "b.c=null,x=1"}, {"--reset-then-reuse-values", "--set", "b.c=null"}, {"--set", "a=3"}, {"--reset-values", "--reuse-values"},
			} {
				s.previewIsStored(append([]string{"web", next, "--history-max", "3"}, flags...)...)
			}
		})
	}
}

func TestLivePasswordsAreKeptAndHidden(t *testing.T) {
	t.Parallel()
	s := newSite(t, 3)
	s.must(s.helm("install", "web", liveChart, "--set", "password.enabled=true,password.value=correct-horse"))
	s.wants(s.check("web", liveChart, "--reset-values", "--set", "password.enabled=true"), check.Warning, "warning data-loss password.value")
	s.wants(s.check("web", liveChart, "--reset-values", "--set", "password.enabled=true,password.kept=true"), check.Warning)
	s.says(s.all("diff", "web", liveChart, "--reset-values", "--set", "password.enabled=true,password.kept=true"), "no changes")

	s.apply("{apiVersion: v1, kind: Secret, metadata: {name: theirs}, stringData: {word: battery-staple}}")
	leaky := s.chart(map[string]string{"templates/a.yaml": `{apiVersion: v1, kind: ConfigMap, metadata: {name: config}, data: {motd: "is {{ (lookup "v1" "Secret" .Release.Namespace "theirs").data.word | b64dec }}"}}`})
	s.says(s.all("diff", "web", leaky), "motd", "!battery-staple", "!correct-horse", "!Y29ycmVjdC1ob3JzZQ")
	s.says(s.all("diff", "web", leaky, "--show-secrets"), "battery-staple")
}

func TestLiveDriftSaysWhetherItIsReset(t *testing.T) {
	t.Parallel()
	s := newSite(t, 3)
	defineWidgets(s)
	values := s.file("widget: {group: $NS.example.com}\nresources: {requests: {cpu: 0.5}}")
	s.must(s.helm("install", "web", liveChart, "-f", values))
	s.wants(s.check("web"), check.Info)
	widget := s.expand("widgets.$NS.example.com/web")
	s.kubectl("patch", widget, "--type=merge", "-p", `{"spec": {"size": 7}}`)
	s.kubectl("set", "image", "deployment/web", "web=web:hot")
	s.kubectl("delete", "configmap", "config")
	s.says(s.all("diff", "web"), "spec.size of Widget/web is 7 in the cluster, and was deployed as 1; the upgrade leaves it so", `"web:hot" in the cluster, and was deployed as "web:1"; the upgrade resets it`, "ConfigMap/config is no longer in the cluster")
	s.must(s.helm("upgrade", "web", liveChart))
	s.wants(s.check("web"), check.Info, "info drift widget.size")
}

// as returns the flags for the test server's user in the guise of one that has only a role.
func (s *site) as(rules string) []string {
	user := s.TempDir()
	s.apply(fmt.Sprintf(`{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: few}, rules: [%s]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: few}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: few}, subjects: [{kind: User, name: $NS}]}`, rules))
	config, err := clientcmd.LoadFromFile(os.Getenv("KUBECONFIG"))
	if err == nil {
		config.AuthInfos["test"].Impersonate = s.namespace
		err = clientcmd.WriteToFile(*config, filepath.Join(user, "kubeconfig"))
	}
	if err != nil {
		s.Fatal(err)
	}
	return []string{"--kubeconfig", filepath.Join(user, "kubeconfig")}
}

func TestLiveWhatIsForbiddenIsSaidAndTheRestGoesOn(t *testing.T) {
	t.Parallel()
	s := newSite(t, 3)
	s.must(s.helm("install", "web", liveChart, "--set", "claim.enabled=true"))
	const kinds = "configmaps, services, deployments, persistentvolumeclaims, pods, resourcequotas"
	upgrade := []string{"web", liveChart, "--set", "claim.enabled=true,claim.existing=data,tier=front"}
	findings := s.check(append(upgrade, s.as("{apiGroups: ['*'], resources: [secrets, "+kinds+"], verbs: [get, list]}")...)...)
	s.wants(findings, check.Warning, "error upgrade tier", "warning data-loss claim.existing", "warning admission")
	s.says(fmt.Sprint(findings), "you may not create secrets in "+s.namespace, "patch deployments.apps in "+s.namespace)

	viewer := s.as("{apiGroups: ['*'], resources: [" + kinds + "], verbs: [get, list]}")
	findings = s.check(append(upgrade, viewer...)...)
	s.wants(findings, check.Warning, "error upgrade tier", "warning data-loss claim.existing", "warning admission")
	s.says(fmt.Sprint(findings), "you may not list secrets in "+s.namespace)
	s.says(s.all(slices.Concat([]string{"diff"}, upgrade, viewer)...), "+      tier: front", "not compared in full")
	s.says(s.all(append([]string{"list"}, viewer...)...), "you may not list secrets")
}

// repository makes a checkout with the chart and some files.
func (s *site) repository(files map[string]string) string {
	dir := s.TempDir()
	if err := os.CopyFS(filepath.Join(dir, "app"), os.DirFS(liveChart)); err != nil {
		s.Fatal(err)
	}
	for name, text := range files {
		uitest.Write(s, filepath.Join(dir, name), s.expand(text))
	}
	uitest.Commit(s, dir)
	return dir
}

func (s *site) replace(file, old, with string) {
	uitest.Write(s, file, strings.Replace(uitest.Read(s, file), old, with, 1))
}

func TestLiveFluxForcesConflictsAndIsComparedWithTheObjects(t *testing.T) {
	t.Parallel()
	s := newSite(t, 4)
	dir := s.repository(map[string]string{"web.yaml": `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: web, namespace: $NS}
spec:
  chart: {spec: {chart: ./app, sourceRef: {kind: GitRepository, name: flux-system}}}
  valuesFrom: [{kind: Secret, name: only-in-the-cluster}]
  values:
    tier: web
    extraConfigMaps: []
`})
	s.must(s.helm("install", "web", liveChart, "--set", "config.motd=from-the-secret"))
	s.kubectl("label", "deployment,service,configmap", "-l", "app.kubernetes.io/managed-by=Helm", "helm.toolkit.fluxcd.io/name=web", "helm.toolkit.fluxcd.io/namespace="+s.namespace)
	s.kubectl("scale", "deployment", "web", "--replicas=3")
	s.apply("{apiVersion: v1, kind: ConfigMap, metadata: {name: stray}}")
	s.replace(filepath.Join(dir, "web.yaml"), "[]", "[stray]")
	s.wants(s.check(dir), check.Error)
	s.says(s.all("diff", dir), "-  replicas: 3\n+  replicas: 1", "config.motd, which cannot be read here", "!from-the-secret", "!motd: hello")
	s.replace(filepath.Join(dir, "web.yaml"), "tier: web", "tier: front")
	s.wants(s.check(dir), check.Error, "error upgrade tier")
}

func TestLiveArgoCDHasNoRecordAndPrunes(t *testing.T) {
	t.Parallel()
	for _, flags := range [][]string{{}, {"--server-side"}} {
		s := newSite(t, 3)
		options := strings.Repeat("ServerSideApply=true", len(flags))
		dir := s.repository(map[string]string{"web.yaml": `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: web, namespace: $NS}
spec:
  source:
    repoURL: https://git.example.com/a.git
    path: app
    helm:
      valuesObject:
        claim: {enabled: true}
        podSpec: {hostname: a}
        tier: web
  destination: {namespace: $NS}
  ignoreDifferences: [{group: apps, kind: Deployment, jsonPointers: [/spec/replicas]}]
  syncPolicy: {automated: {prune: true}, syncOptions: [` + options + `]}
status: {resources: [{version: v1, kind: PersistentVolumeClaim, namespace: $NS, name: data}]}
`})
		file := filepath.Join(dir, "web.yaml")
		s.apply(strings.NewReplacer("$NS.example.com", "argoproj.io", "widgets", "applications", "Widget", "Application", "name: v1,", "name: v1alpha1,").Replace(widgets))
		s.until("the Application is taken", func() bool { return exec.Command("kubectl", "apply", "-f", file).Run() == nil })
		manifests := s.must(s.helm("template", "web", liveChart, "--set", "claim.enabled=true,podSpec.hostname=a"))
		s.kubectl(append([]string{"apply", "--field-manager=argocd-controller", "-f", s.file(manifests)}, flags...)...)
		s.kubectl("scale", "deployment", "web", "--replicas=3")
		s.says(s.all("diff", dir), "no changes")
		s.wants(s.check(dir), check.Info)

		s.replace(file, "{hostname: a}", "{}")
		s.says(s.all("diff", dir), "-      hostname: a", "-  replicas: 3", "1 changed")
		s.replace(file, "{enabled: true}", "{enabled: false}")
		s.replace(file, "tier: web", "tier: front")
		s.wants(s.check(dir), check.Warning, "error upgrade tier", "warning data-loss claim.enabled")
	}
}

func TestLiveAnEnvironmentIsHeldOnlyAgainstItsOwnContext(t *testing.T) {
	t.Parallel()
	s := newSite(t, 3)
	s.must(s.helm("install", "web", liveChart))
	dir := s.repository(map[string]string{"front.yaml": "tier: front\n", ".helm-tweak.yaml": `releases:
  - {name: web, namespace: $NS, environment: staging, chart: app, values: [front.yaml]}
  - {name: web, namespace: $NS, environment: prod, chart: app, values: [front.yaml]}
environments: [{name: staging, context: test}, prod]
`})
	s.wants(s.check(dir, "--env", "staging"), check.Warning, "error upgrade tier")
	out, _, status := s.tweak("check", dir, "--env", "prod")
	if s.says(out, "the environment prod has no context", "!spec.selector"); status != 2 {
		t.Errorf("check ends with %d", status)
	}
	s.says(s.all("check", dir, "--kube-context", "test"), "the environment prod has no context")
	s.wants(s.check(dir, "--env", "prod", "--kube-context", "test"), check.Warning, "error upgrade tier")
}
