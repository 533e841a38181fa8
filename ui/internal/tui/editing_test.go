package tui

import (
	"encoding/base64"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"helm-tweak/ui/internal/tui/uitest"

	"github.com/charmbracelet/x/ansi"
)

func TestEditKeepsComment(t *testing.T) {
	d := start(t, "replicaCount: 1 # quiet\n")
	d.Select("replicaCount").Shows("prod.yaml:1, over default 1", "How many storefront pods")
	d.Press("e", "ctrl+u", "3").Shows("+   replicas: 3", "number").FileIs("replicaCount: 1 # quiet\n")
	d.Press("enter").Shows("prod.yaml ●").Saves("replicaCount: 3 # quiet\n").Hides("prod.yaml ●")
}

func TestCancelAndUntouchedValuesWriteNothing(t *testing.T) {
	d := start(t, "")
	d.Select("replicaCount").Press("e", "7").Shows("replicas: 17").Press("esc").Shows("replicas: 1 ")
	d.Press("e", "enter").Select("report.script").Press("e", "ctrl+d").Select("resources").Press("e", "ctrl+d")
	d.Press("u").Shows("nothing to undo").Saves("")
}

func TestAnyKeyGoesInAsTyped(t *testing.T) {
	d := start(t, "")
	d.Select("settings").Press("a", `a.b/c, [d] "e"`, "enter", "1", "enter")
	d.Press("a", "nested", "enter", "tab", "on", "enter", "yes", "enter")
	d.Select("podLabels").Press("a").Shows("app.kubernetes.io/part-of").Press("part", "tab", "enter", "7", "enter")
	d.Saves("settings:\n  a.b/c, [d] \"e\": 1\n  nested:\n    \"on\": yes\npodLabels:\n  app.kubernetes.io/part-of: \"7\"\n")
}

func TestATypedNameIsAPathWhereTheChartShowsThat(t *testing.T) {
	d := start(t, "service.port: 81 # mine\n")
	d.Select("replicaCount").Press("a", "image.pullPolicy").Shows("path of 2 steps", " image › pullPolicy", "ctrl+t key or path").Press("enter", "Never", "enter")
	d.Select("image").Press("a", "image.tag").Shows(" image › tag").Press("enter", "v2", "enter")
	d.Select("replicaCount").Press("a", "podLabels.example.com/team").Shows("podLabels › example.com/team").Press("enter", "a", "enter")
	d.Select("settings").Press("a", "image.tag").Shows("one key").Press("enter", "x", "enter")
	d.Select("settings").Press("a", "pool.size", "ctrl+t").Shows("settings › pool › size").Press("enter", "4", "enter")
	d.Press("]", "r").Shows(" service › port").Press("enter").At("service.port")
	d.Saves(`image:
  pullPolicy: Never
  tag: v2
podLabels:
  example.com/team: a
settings:
  image.tag: x
  pool:
    size: 4
service:
  port: 81 # mine
`)
}

func TestAPasteKeepsCommentsAndAnchorsAndDropsAFence(t *testing.T) {
	const snippet = "podLabels: &shared # ours\n  # Who is paged.\n  team: a\npodAnnotations: *shared\n"
	start(t, "").Select("podLabels").Paste("```yaml\n" + snippet + "```\n").Shows("pasted at").Saves(snippet)
}

func TestAnEditOfAnAnchorNamesEveryAlias(t *testing.T) {
	d := start(t, "settings:\n  a: &n x\n  b: *n\n  c: *n\n")
	d.Set("settings.a", "z").Shows("2 other values changed too: settings.b, settings.c")
}

func TestTextThatNoFieldHoldsAsksBeforeTheUsersEditorOpens(t *testing.T) {
	t.Setenv("VISUAL", "my-editor")
	start(t, `settings: {bell: "a\ab"}`).Select("settings.bell").Press("e").Shows("control characters", "open it in my-editor")
}

func TestTheDestinationDecidesTheType(t *testing.T) {
	d := start(t, "")
	d.Set("image.tag", "1.10").Set("service.port", "81")
	d.Select("files").Press("a", "port", "enter", "80", "enter") // Enter waits for the chart's answer
	d.Select("settings").Press("a", "code", "enter", "7").Shows("number").Press("ctrl+t").Shows("string").Press("enter")
	d.Saves("image:\n  tag: \"1.10\"\nservice:\n  port: 81\nfiles:\n  port: \"80\"\nsettings:\n  code: \"7\"\n")
}

func TestToggleAndEnum(t *testing.T) {
	d := start(t, "")
	d.Select("ingress.enabled").Press(" ").Shows("kind: Ingress")
	d.Select("service.type").Press(" ").Select("logLevel").Press("e").Shows("debug", "error").Press("down", "enter")
	d.Saves("ingress:\n  enabled: true\nservice:\n  type: NodePort\nlogLevel: warn\n")
}

func TestDropRemoveAndRename(t *testing.T) {
	d := start(t, "# mine\nservice:\n  port: 81\npodLabels:\n  team: a # owner\n")
	d.Select("service.port").Press("d").Shows("port  80").Press("d").Shows("you have not set")
	d.Select("podLabels.team").Press("r", "ctrl+u", "x.io/team", "enter").At(`podLabels["x.io/team"]`)
	d.Select("resources.limits").Press("D").Shows("default removed")
	d.Saves("# mine\npodLabels:\n  x.io/team: a # owner\nresources:\n  limits: null\n")
	d.Press("d").Saves("# mine\npodLabels:\n  x.io/team: a # owner\n")
}

func TestListsAreCopiedWhole(t *testing.T) {
	dir := t.TempDir()
	d := open(t, uitest.Demo(), "-f", filepath.Join(dir, "new.yaml")).Shows("new file")
	d.file = filepath.Join(dir, "new.yaml")
	d.Set("env[1].value", "1").Shows("copied the whole list")
	d.Select("env").Press("a", "X", "enter", "enter", "h", "<", "<").At("env[0]")
	d.Select("env[1]").Press("d")
	d.Saves("env:\n  - name: X\n  - name: CURRENCY\n    value: \"1\"\n")
	if info, _ := os.Stat(d.file); info.Mode().Perm() != 0o600 {
		t.Errorf("a new file has mode %v", info.Mode())
	}
}

func TestSeveralLinesAndSnippets(t *testing.T) {
	d := start(t, "")
	d.Select("report.script").Press("e", "echo done", "enter").Shows("echo done").Press("ctrl+d")
	d.Select("extraEnv").Paste("  - value: \"1\"\r    name: A\r")
	d.Select("resources").Paste(`{"resources": {"limits": {"cpu": 2}}}`)
	d.Select("livenessProbe").Press("e", "ctrl+u", "tcpSocket: {port: http").Shows("not YAML").Press("}", "ctrl+d")
	d.Paste("a: [").Shows("cannot paste")
	d.Saves(`report:
  script: |
    shop report --since 24h
    echo done
extraEnv:
  - value: "1"
    name: A
resources:
  limits:
    cpu: 2
livenessProbe:
  tcpSocket: {port: http}
`)
}

func TestPastedTabsSurvive(t *testing.T) {
	d := start(t, "")
	d.Select("files").Press("a", "Makefile", "enter").Paste("all:\r\techo hi\r")
	d.Saves("files:\n  Makefile: |\n    all:\n    \techo hi\n")
}

func TestUndoRestoresTheBytes(t *testing.T) {
	const before = "\ufeff# mine\r\nreplicaCount:   2\r\nimage: {tag: 'a'}"
	d := start(t, before)
	d.Set("image.tag", "b").Select("replicaCount").Press("d").Set("service.port", "81")
	const after = "\ufeff# mine\r\nimage: {tag: 'b'}\r\nservice:\r\n  port: 81"
	d.Saves(after).Press("uuu").At("image.tag").Saves(before).Press("ctrl+r", "ctrl+r", "ctrl+r").Saves(after)
}

func TestFindingsAndFixes(t *testing.T) {
	d := start(t, "resources:\n  limits:\n    memory: 512MB\nimage:\n  tag: 1.10\n")
	d.Shows("✖ 1  ▲ 1").Press("!").Shows("quantity", "quoting").Press("esc")
	d.Press("]").At("resources.limits.memory").Shows("f: Use 512Mi", "✖               memory: 512MB")
	d.Press("]").At("image.tag").Press("[", "f", "]", "f").Shows("✓")
	d.Saves("resources:\n  limits:\n    memory: 512Mi\nimage:\n  tag: \"1.10\"\n")
}

func TestAFlagsKeyMovesToTheFile(t *testing.T) {
	d := start(t, "", "--set", "replicaCount=5,logLevel=warn,service.annotations.dns.example.com/name=x")
	d.Select("replicaCount").Shows("--set, over default").Set("replicaCount", "6").Shows("replicas: 6", "leave that off")
	d.Press("]", "f").Shows("✓").Select("logLevel").Shows("--log-level=warn")
	d.Saves("replicaCount: 6\nservice:\n  annotations:\n    dns.example.com/name: x\n")
}

func TestTheChartsOwnValuesAreTheDefaults(t *testing.T) {
	chart := uitest.ShopCopy(t)
	file := filepath.Join(chart, "values.yaml")
	before := uitest.Read(t, file)
	d := open(t, chart, "-f", file).Hides("●")
	d.file = file
	d.Select("resources.limits").Press("D").Select("resources.requests.memory").Shows("memory: 128Mi").Hides("memory: 512Mi")
	d.Saves(strings.Replace(before, "  limits:\n    memory: 512Mi\n", "", 1))
}

func TestAFailedRenderKeepsTheLastGoodOne(t *testing.T) {
	d := start(t, "")
	d.Select("payments.enabled").Press(" ").Shows("stale", "merchantId is needed", "✖ 1").Press("o").Shows("Deployment/release-name-shop", "Service/")
	d.Press("esc").Set("payments.merchantId", "m1").Hides("stale").Shows(`value: "m1"`)
	d.Set("image.pullPolicy", "a: b: c").Shows("stale", "imagePullPolicy: a: b: c")
}

func TestSearchAndFilter(t *testing.T) {
	d := start(t, "service:\n  port: 81\n")
	for query, want := range map[string]string{
		"resources": "resources", "cache.resources": "cache.resources", "reqmem": "resources.requests.memory",
		"5Gi": "persistence.size", "cron syntax": "report.schedule", "cache mega": "cache.megabytes",
	} {
		d.Select(query).At(want)
	}
	d.Select("enabled").Shows("1 of ").Press("n").Shows("2 of ").Press("N").Shows("1 of ")
	d.Select("zzzz").Shows("nothing matches")
	d.Press("c").Shows("port  81").Hides("replicaCount").Press("c", "g").Shows("replicaCount")
	d.Press("/", "podAnnotations.x.io/y", "enter", "1", "enter").Saves("service:\n  port: 81\npodAnnotations:\n  x.io/y: \"1\"\n")
}

func TestSearchPrefersAWholeKeyToPartOfOne(t *testing.T) {
	d := start(t, "web-exporter: {account: {notes: 1}}\nweb: {account: {notes: 2}}\n")
	d.Select("web account note").At("web.account.notes")
}

func TestFolding(t *testing.T) {
	d := start(t, "")
	d.Select("resources").Hides("▸ requests").Press("l").Shows("▸ requests").Press("l", "J").At("resources.limits")
	d.Press("h").At("resources").Press("+").Shows("cpu  100m").Press("jj", "-").At("resources").Hides("cpu  100m")
}

func TestProvenanceBothWays(t *testing.T) {
	d := start(t, "")
	d.Select("service.port").Shows("▌        port: 80")
	d.Select("ingress.host").Shows("not read while ingress.enabled is off")
	d.Select("global.imageRegistry").Shows("of 3").Press(".").Shows("▌")
	d.Press("tab", "/", "storage: ", "enter", "t").Shows("pvc.yaml:", "quote .Values.persistence.size")
	d.Press("esc", "enter").At("persistence.size")
	d.Press("o", "cronj", "enter").Shows("CronJob/release-name-shop-report")
}

func TestChangeViews(t *testing.T) {
	d := open(t, uitest.ShopCopy(t), "-f", uitest.Write(t, filepath.Join(t.TempDir(), "v.yaml"), "replicaCount: 2\n"))
	d.Set("service.port", "81").Press("v").Shows("since the last save", "+      port: 81", "1 changed").Hides("replicas: 2")
	d.Press("v").Shows("since HEAD", "not in a git")
	d.Press("v").Shows("against the defaults", "+  replicas: 2", "2 changed").Set("replicaCount", "3").Shows("+  replicas: 3")
	d.Press("v").Shows("from Helm 3 to Helm 4", "no changes")
	d.Press("v").Hides("Changes")
}

func TestSwitchToHelm4NamesTheValues(t *testing.T) {
	file := uitest.Write(t, filepath.Join(t.TempDir(), "v.yaml"), "replicaCount: 2\n---\nreplicaCount: 7\n")
	open(t, uitest.ShopCopy(t), "-f", file).Shows("Helm 3 assumed").Press("vvvv").Shows("! from replicaCount", "-  replicas: 2", "+  replicas: 7")
	d := open(t, uitest.ShopCopy(t), "-f", file, "--helm", "4")
	d.file = file
	d.Shows("Helm 4 ").Set("replicaCount", "8").Saves("replicaCount: 2\n---\nreplicaCount: 8\n")
}

func TestChangeViewsKeepThePlaceInTheManifests(t *testing.T) {
	d := start(t, "").Select("ingress.host").Press("o", "cronj", "enter")
	before := d.screen.preview.Place()
	d.Press("v").Hides("CronJob/").Press("vvvv").Shows("CronJob/release-name-shop-report")
	if after := d.screen.preview.Place(); after != before {
		t.Errorf("the preview is at %+v; want %+v", after, before)
	}
}

func TestExportDialog(t *testing.T) {
	d := start(t, "podAnnotations: {a.io/b: \"1\"}\n")
	out := filepath.Join(t.TempDir(), "flags.txt")
	d.Press("x").Shows(`a.io/b: "1"`).Press("tab", "tab").Shows(`--set-string 'podAnnotations.a\.io/b=1'`)
	d.Press("w", "ctrl+u", out, "enter").Shows("wrote")
	if got := uitest.Read(t, out); got != "--set-string 'podAnnotations.a\\.io/b=1'\n" {
		t.Errorf("wrote %q", got)
	}
}

func TestSecretsCanBeHidden(t *testing.T) {
	file := uitest.Write(t, filepath.Join(t.TempDir(), "v.yaml"), "adminPassword: hunter22\nenv: [{name: API_TOKEN, value: t0k}]\n")
	d := open(t, uitest.Demo(), "-f", file).Resize(160, 120)
	secrets := []string{"hunter22", "ADMIN_PASSWORD: hunter22", "t0k"}
	d.Select("env").Press("+").Shows(secrets...).Press("S").Hides(append(secrets, "aHVudGVyMjI")...).Shows("ADMIN_PASSWORD: ***")
	d.Select("adminPassword").Press("e").Hides(secrets...).Press("esc", "vvv").Hides(secrets...)
	d.Press("x").Hides(secrets...).Press("esc", "v").Hides(secrets...).Press("v", "S").Shows(secrets...)
}

func TestControlCharactersAreSymbols(t *testing.T) {
	d := start(t, `settings: {"k\e[2J": "v\e]0;x\a"}`+"\n"+`store: {country: "\e[31m"}`+"\n")
	d.Select("settings").Press("j").Shows("k␛[2J")
	for _, keys := range [][]string{{"x"}, {"esc", "!"}, {"esc", "/", "k"}} {
		if view := d.Press(keys...).View(); strings.Contains(view, "\x1b[2J") || strings.Contains(view, "\x1b]") || strings.Contains(view, "\a") {
			t.Fatalf("after %v the terminal would obey the values: %q", keys, view)
		}
	}
}

// Whatever is pressed, at whatever size, the frame fills the screen exactly.
func TestRandomKeysKeepTheFrame(t *testing.T) {
	keys := strings.Fields("j j j k h l J K g G e e a A p r d D < > c . , + - enter enter enter esc esc tab z ? ! o L v S x f F ] [ u ctrl+r n / ctrl+t ctrl+u ctrl+d T W # : backspace a a down 日本語😀 0 {}")
	d := start(t, "podLabels: {日本語: 😀😀😀}\nextraEnv: [{name: A, value: 1}]\n")
	r := rand.New(rand.NewPCG(1, 1))
	for i := range 1200 {
		if i%60 == 0 {
			size := [][2]int{{80, 24}, {200, 50}, {30, 8}, {111, 15}, {45, 40}}[r.IntN(5)]
			d.Resize(size[0], size[1])
		}
		key := keys[r.IntN(len(keys))]
		if key == "enter" && (strings.Contains(d.Screen(), " Export ") || strings.Contains(d.Screen(), " Actions ")) {
			continue // it could reach the clipboard or the editor of whoever runs the test
		}
		lines := strings.Split(d.Press(key).View(), "\n")
		for _, line := range lines {
			if len(lines) != d.screen.height || ansi.StringWidth(line) != d.screen.width {
				t.Fatalf("step %d (%s): %d lines, one %d wide, on %dx%d:\n%s", i, key, len(lines), ansi.StringWidth(line), d.screen.width, d.screen.height, d.Screen())
			}
		}
	}
}

func TestReadingALineDecodesSecretData(t *testing.T) {
	config := base64.StdEncoding.EncodeToString([]byte("route:\n  receiver: pager\n"))
	d := start(t, "extraObjects:\n- {apiVersion: v1, kind: Secret, metadata: {name: abcd}, data: {config: "+config+"}}\n")
	d.Press("esc", "tab", "/", "receiver: pager", "enter").Shows("config: |  (decoded)").Hides(config).Press("r").Shows("config, decoded", "  receiver: pager")
	d.Press("esc", "S", "r").Hides("pager", config)
	d.Press("esc", "/", "name: abcd", "enter", "r").Shows("abcd").Hides("decoded")
}
