package tui

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"helm-tweak/ui/internal/tui/uitest"
)

// browse opens a repository from inside it.
func browse(t *testing.T, dir string, args ...string) *driver {
	t.Helper()
	t.Chdir(dir)
	return open(t, args...)
}

// Open picks a release from the list.
func (d *driver) Open(words string) *driver {
	d.Helper()
	if !d.browser.shown {
		d.Press("b")
	}
	return d.Press(words, "enter").Hides("Releases")
}

// Row checks that a line has some words, in order and with only spaces between.
func (d *driver) Row(words string) *driver {
	d.Helper()
	if !regexp.MustCompile(strings.ReplaceAll(regexp.QuoteMeta(words), " ", " +")).MatchString(d.Screen()) {
		d.Fatalf("no line has %q:\n%s", words, d.Screen())
	}
	return d
}

// Changes checks the lines that the saved files differ in from the last commit.
func (d *driver) Changes(want string) *driver {
	d.Helper()
	out, err := exec.Command("sh", "-ec", "git add -N .; git diff -U0 --no-color --no-prefix").Output()
	got := strings.Join(regexp.MustCompile(`(?m)^(\+.*|-([^-].*)?)\n`).FindAllString(string(out), -1), "")
	if err != nil || got != want {
		d.Fatalf("the files changed by\n%s\nwant\n%s\n%v", got, want, err)
	}
	return d
}

func TestTheListFillsInAndFilters(t *testing.T) {
	dir := uitest.ThreeEnvironments(t)
	uitest.Write(t, dir+"/previews.yaml", uitest.Read(t, uitest.Path("testdata/repos/argo-appset-unreachable/argocd/previews.yaml")))
	uitest.Write(t, dir+"/apps/staging/web.yaml", uitest.Read(t, dir+"/apps/staging/web.yaml")+"    resources: {limits: {memory: 1GB}}\n")
	d := browse(t, dir).Await("7 of 7 · checked 6, skipped 1")
	d.Row("✓ web production web 1.0.0 shop apps/base/releases.yaml:2").Row("✖ 1 web staging").Row("the pull request generator needs the network")
	d.Press("/", "stag web").Shows("2 of 7", "staging/shop-staging/web", "1GB is not a Kubernetes quantity")
	d.Press("enter").Shows("staging · web 1.0.0", "✖ 1").Press("]", "f", "b").Await("checked 6, skipped 1")
	d.Until("the new verdict", func() bool { return regexp.MustCompile(`● ✓ +web +staging`).MatchString(d.Screen()) })
	d.Press("skipped", "enter").Shows("no release here").Press("esc", "esc").Shows("Values")
}

func TestEditsAreKeptBetweenReleases(t *testing.T) {
	d := browse(t, uitest.ThreeEnvironments(t))
	d.Open("web staging").Set("image.tag", "2.2.0").Open("web production").Shows("storefront:2.0.0").Set("replicaCount", "7")
	d.Open("web staging").At("image.tag").Shows("storefront:2.2.0")
	d.Press("u").Shows("undid a change to replicaCount in apps/production/pin.yaml").Press("ctrl+r", "q").Shows("Save before quitting?")
	d.Press("y").Shows("Save 2 files, changing 2 releases?", "+  replicas: 7").Press("enter").Changes("+++ apps/production/pin.yaml\n-    replicaCount: 6\n+    replicaCount: 7\n+++ apps/staging/web.yaml\n-      tag: 2.1.0-rc.1\n+      tag: 2.2.0\n")
}

func TestADraftHoldsTheEditsToSeveralReleases(t *testing.T) {
	dir := uitest.Repository(t, "chart-per-environment")
	d := browse(t, dir).Open("staging").Set("replicaCount", "8").Open("prod").Set("replicaCount", "9")
	d.drafts.own = nil // as if it had been killed
	browse(t, dir).Shows("Unsaved edits found").Press("y").Open("staging").Shows("replicas: 8").Open("prod").Shows("replicas: 9")
}

func TestAnEnvironmentWithoutALayerGetsOne(t *testing.T) {
	d := browse(t, uitest.ThreeEnvironments(t)).Open("web dev").Select("logLevel").Press("e").Shows("→ apps/dev/kustomization.yaml")
	d.Press("ctrl+u", "debug", "enter").Set("port", "81").Shows("--log=debug").Press("ctrl+s")
	d.Changes(`+++ apps/dev/kustomization.yaml
+patches:
+  - target:
+      kind: HelmRelease
+      name: web
+      namespace: shop
+    patch: |
+      apiVersion: helm.toolkit.fluxcd.io/v2
+      kind: HelmRelease
+      metadata:
+        name: web
+      spec:
+        values:
+          logLevel: debug
+          port: 81
`)
}

func TestAnEditToASharedLayerNamesWhatItReaches(t *testing.T) {
	const others = "dev/shop-dev/web, production/shop/web"
	d := browse(t, uitest.ThreeEnvironments(t), "apps/staging/web.yaml").Press("L").Shows("shared with " + others)
	d.Press("g", "enter").Select("logLevel").Press("e").Shows("this reaches "+others).Press("ctrl+u", "warn", "enter").Shows("this reaches dev/shop-dev/web, staging/shop-staging/web") // production overrides it
	d.Save().Changes("+++ apps/base/releases.yaml\n-    logLevel: notice\n+    logLevel: warn\n")
}

func TestAValueThatAPatchRemovesPointsAtThePatch(t *testing.T) {
	d := browse(t, uitest.ThreeEnvironments(t), "--env", "staging", "--release", "web").Select("replicaCount")
	d.Shows("removed in ", "kustomization.yaml:18 (removed), over apps/base/releases.yaml:19 (values) 2")
}

func TestWorkingAcrossThreeEnvironments(t *testing.T) {
	d := browse(t, uitest.ThreeEnvironments(t)).Open("web staging").Press("C")
	d.Row("base dev staging production").Row("image.tag 2.0.0 · 2.1.0-rc.1 ● ·").Row("logLevel notice · · error ●")

	d.Select("image.tag").Press("e", "ctrl+u", "2.2.0").Shows("storefront:2.2.0").Press("enter", "p", "enter")
	d.Row("image.tag 2.0.0 · [2.2.0] ● 2.2.0 ●").Shows("promoted image.tag to production, in apps/production/pin.yaml", "staging · web").Press("l")

	d.Press("m", "j", "enter").Shows("Changes from staging to production", "-  replicas: 1", "+  replicas: 6").Hides("namespace: shop-staging")
	d.Press("h").Shows("Changes from production to staging", "+  replicas: 1").Press("m", "l")

	d.Select("requests.memory").Press("B").Shows("promote it first")
	d.Press("p", "G", "enter").Row("= › resources.requests.memory unset 256Mi ● 256Mi ● [256Mi] ●")
	d.Press("B").Row("resources.requests.memory [256Mi] · · ·").Shows("moved resources.requests.memory into apps/base/releases.yaml")
	d.Press("u").Row("256Mi ● 256Mi ● 256Mi ●").Press("ctrl+r", "V").Shows("apps/base/releases.yaml:", "apps/production/pin.yaml:")
	d.Save().Changes(`+++ apps/base/releases.yaml
+    resources:
+      requests:
+        memory: 256Mi
+++ apps/production/pin.yaml
-    resources:
-      requests:
-        memory: 256Mi
+    image:
+      tag: 2.2.0
+++ apps/staging/web.yaml
-      tag: 2.1.0-rc.1
+      tag: 2.2.0
`)
}

func TestTheBaseOfAChartIsItsValuesFile(t *testing.T) {
	d := browse(t, uitest.Repository(t, "chart-per-environment")).Open("staging").Select("port").Press("C", "h", "h", "h")
	d.Shows("base · ").Press("e", "ctrl+u", "81", "enter").Row("port [81] · ·").Press("l").Shows("containerPort: 81")
	d.Save().Changes("+++ chart/values.yaml\n-port: 8080\n+port: 81\n")
}

func TestTheTableHidesSecretsAndFitsASmallScreen(t *testing.T) {
	d := browse(t, uitest.ThreeEnvironments(t)).Open("web staging").Press("p").Paste("password: hunter2-hunter2").Press("ctrl+d", "C")
	d.Shows("hunter2").Press("S").Hides("hunter2").Resize(80, 24).Row("base dev staging production").Resize(40, 10).Shows("staging").Resize(30, 8)
	d.Press("b").Shows("filter")
}
