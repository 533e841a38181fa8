package tui

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"helm-tweak/ui/internal/tui/uitest"
)

func TestTheFileIsShownAsTextWithItsFindings(t *testing.T) {
	d := start(t, "# Ours.\nreplicaCount: 2\nresources:\n  limits:\n    memory: 512MB\n")
	d.Select("replicaCount").Press("T").Shows("1   # Ours.", "2▌  replicaCount: 2", "5 ✖     memory: 512MB")
	d.Press("]").Shows("5▌✖     memory: 512MB").Press("f").Shows("5▌      memory: 512Mi")
	d.Press("tab", "k", "k", "k", "enter").At("replicaCount").Press("esc").Hides("# Ours.\n").Shows("▌    replicas: 2")
}

func TestASaveOfANewErrorOpensTheReview(t *testing.T) {
	d := start(t, "image:\n  tag: 1.10\n").Set("image.tag", "v2").Set("resources.limits.memory", "512MB")
	d.Press("ctrl+s").Shows("✖ new: resources.limits.memory", "✓ gone: image.tag", "+  tag: v2", "ServiceAccount/release-name-shop changed").FileIs("image:\n  tag: 1.10\n")
	d.Press("esc").FileIs("image:\n  tag: 1.10\n").Press("ctrl+s", "enter").Shows("keep editing") // typed ahead, so it is no answer
	d.Press("enter").Shows("saved")
	d.Set("replicaCount", "3").Press("ctrl+s").Shows("saved") // the error is an old one now
}

func TestTheReviewNamesEveryReleaseThatChanges(t *testing.T) {
	d := helmfileWith(t, map[string]string{"helmfile.yaml": twoReleases, "common.yaml": "replicaCount: 2\n"})
	d.file = "common.yaml"
	d.Press("L", "g", "enter").Set("replicaCount", "3").Press("v").Shows("in this release · W: all")
	d.Press("W").Shows("Save 1 file, changing 2 releases?", "a: Deployment/a-shop changed", "b: Deployment/b-shop changed")
	d.Press("enter").FileIs("replicaCount: 3\n")
}

func TestAReleaseOpensWithoutItsChart(t *testing.T) {
	const head = "repositories: [{name: far, url: https://charts.example.com}]\nreleases:\n  - name: a\n    chart: far/away\n    version: 1.0.0\n    values:\n      - image: {tag: "
	d := helmfileWith(t, map[string]string{"helmfile.yaml": head + "v1}\n"}).Shows("nothing is checked", "away 1.0.0", "has not been fetched").Hides("✓", "▲")
	d.file = "helmfile.yaml"
	d.Set("image.tag", "v2").Press("W").Shows("unknown: its chart cannot be had here", "values: image.tag").Press("enter").FileIs(head + "v2}\n")
}

func TestTheListFollowsTheDiskAndFindsValues(t *testing.T) {
	d := helmfileWith(t, map[string]string{"helmfile.yaml": twoReleases, "common.yaml": "settings: {password: hunter-two}\n"}).Press("b").Shows("2 of 2")
	uitest.Write(t, "helmfile.yaml", twoReleases+"  - {name: pulled, chart: ./chart, values: [{image: {tag: v9}}]}\n")
	d.Await("3 of 3 · checked 3").Press("hunter").Shows("0 of 3").Press("ctrl+u", "password").Shows("2 of 3").Hides("hunter")
	d.Press("ctrl+u", "tag v9").Shows("image.tag: v9").Press("enter").Shows("pulled/").At("image.tag")
}

func TestThePaletteRunsAnActionByItsWords(t *testing.T) {
	d := start(t, "replicaCount: 2\n").Select("replicaCount").Press("tab", ":", "override drop").Shows("d       drop")
	d.Press("enter").Saves("")
	d.Press(":", "template", "enter").Shows(".yaml:")
}

func TestHelpBeginsWithTheCursor(t *testing.T) {
	d := start(t, "").Resize(80, 24).Select("ingress.enabled").Press("?").Shows("At the cursor", "Flip a boolean", "Edit the value", "Add under")
	d.Press("pgdown").Shows("Helm 3 assumed  Nothing says")
}

func TestUnsetKeysAreFoldedOnASmallScreen(t *testing.T) {
	chart := uitest.ShopCopy(t)
	uitest.Write(t, filepath.Join(chart, "templates", "more.yaml"), "# {{ .Values.zebra }} {{ .Values.zenith }} {{ .Values.zinc }}\n")
	small := func() *driver {
		return open(t, chart, "-f", filepath.Join(t.TempDir(), "v.yaml")).Resize(80, 24).Press("G").Shows("unset keys").Hides("zinc  unset")
	}
	small().Press("d").Hides("unset keys").Press("G").Shows("zinc  unset")
	small().Select("zenith").At("zenith").Shows("zenith  unset")
	small().Resize(160, 50).Press("G").Shows("zinc  unset")
}

func TestSearchPrefersAPathAndTheUsersKeys(t *testing.T) {
	d := start(t, "settings: {logsEnabled: 1, logs: {enabled: 2}, port: 3}\n")
	d.Select("logs enabled").At("settings.logs.enabled").Select("port").At("settings.port")
	long := start(t, "settings: {"+strings.Repeat("k", 90)+": {leaf: 1}}\n")
	long.Resize(80, 24).Press("/", "leaf").Shows("› settings.kkk", "…kkk", "k.leaf  1")
}

func TestAnEditInsideASecretCanBeFollowed(t *testing.T) {
	file := uitest.Write(t, filepath.Join(t.TempDir(), "v.yaml"), "adminPassword: |\n"+strings.Repeat("  same\n", 40))
	d := open(t, uitest.Demo(), "-f", file).Resize(80, 24).Select("adminPassword").Shows("ADMIN_PASSWORD: |  (decoded)", "─ Secret/")
	d.Press("e", "fresh").Shows("+     fresh").Hides("+     same")
}

func TestTheComparisonRunsFromDevToProductionAndOpensLists(t *testing.T) {
	dir := uitest.ShopCopy(t)
	for name, level := range map[string]string{"prod": "warn", "dev": "debug", "staging": "warn"} {
		uitest.Write(t, filepath.Join(dir, "values-"+name+".yaml"), "extraEnv: [{name: TZ, value: UTC}, {name: LEVEL, value: "+level+"}]\n")
	}
	columns := func(order string) *driver {
		d := open(t, dir, "--env", "dev").Press("C")
		if !regexp.MustCompile(order).MatchString(d.Screen()) {
			t.Fatalf("the columns are not %s:\n%s", order, d.Screen())
		}
		return d
	}
	columns(`dev +staging +prod`).Shows("LEVEL › value").Hides("TZ › value").Resize(50, 24).Shows("more ›").Hides("‹ 0")
	uitest.Write(t, filepath.Join(dir, ".helm-tweak.yaml"), "environments: [staging, prod, dev]\n")
	columns(`staging +prod +dev`)
}

func TestPromotingBackwardsIsAskedAbout(t *testing.T) {
	dir := uitest.ShopCopy(t)
	uitest.Write(t, filepath.Join(dir, "values-dev.yaml"), "logLevel: debug\nreplicaCount: 2\n")
	uitest.Write(t, filepath.Join(dir, "values-prod.yaml"), "logLevel: warn\nreplicaCount: 9\n")
	d := open(t, dir, "--env", "dev").Select("logLevel").Press("C", "p").Shows("promoted logLevel to prod")
	d.Press("j", "l", "p").Shows("Promote replicaCount from prod to").Press("esc", "h", "p").Shows("promoted replicaCount to prod")
}
