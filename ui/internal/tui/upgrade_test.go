package tui

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"helm-tweak/model"
	"helm-tweak/ui/internal/tui/uitest"
)

func TestAnUpgradeIsSteppedThrough(t *testing.T) {
	dir := t.TempDir()
	chart := func(version, defaults, data string) string {
		uitest.Write(t, filepath.Join(dir, version, "Chart.yaml"), "apiVersion: v2\nname: web\nversion: "+version+"\n")
		uitest.Write(t, filepath.Join(dir, version, "values.yaml"), defaults)
		uitest.Write(t, filepath.Join(dir, version, "templates", "a.yaml"), "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: web}\ndata:\n"+data)
		return filepath.Join(dir, version)
	}
	old := chart("1.0.0", "level: info\nport: 80\n", "  level: {{ .Values.level }}\n  port: p{{ .Values.port }}\n")
	next := chart("2.0.0", "noise: info\nport: 8080\n", "  level: {{ .Values.noise }}\n  port: p{{ .Values.port }}\n")
	file := uitest.Write(t, filepath.Join(dir, "v.yaml"), "level: debug # for now\n")

	d := open(t, old, "-f", file).Press("U").Shows("2.0.0", "1.0.0  now").Press("up", "enter").Shows("folder, archive").Press(next, "enter")
	d.Shows("web 2.0.0", "✔ moved     level → noise", "· default   port", "Changes from 1.0.0 to 2.0.0", "+  port: p8080").Hides("-  level: debug")
	d.Press("u").Shows("? moved", "-  level: debug", "+  level: info")
	d.Press("s").Shows("– moved").Press("esc").Shows("1 key left")
	d.Press("U", "k", "enter", "enter").Shows("✔ moved", "✔ default", "no changes")
	d.Press("esc", "u", "u", "u", "u").Shows("web 1.0.0", "level: debug")
	d.Press("ctrl+r", "ctrl+s").Shows("web 2.0.0", "saved")
	if got, _ := os.ReadFile(file); string(got) != "noise: debug # for now\n" {
		t.Errorf("the file holds %q", got)
	}
}

func TestOneEnvironmentIsUpgradedAndThenTheNext(t *testing.T) {
	dir := t.TempDir()
	write := func(name, text string) string { return uitest.Write(t, filepath.Join(dir, name), text) }
	for version, keys := range map[string][3]string{"1": {"level", "note", "note"}, "2": {"noise", "first", "second"}} {
		write("charts/web"+version+"/Chart.yaml", "apiVersion: v2\nname: web\nversion: "+version+".0.0\n")
		write("charts/web"+version+"/values.yaml", model.FormatYAML(model.Values{keys[0]: "info", keys[1]: "", keys[2]: ""}))
		write("charts/web"+version+"/templates/a.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: web}\ndata:\n  level: {{ .Values."+keys[0]+
			" }}\n  note: '{{ .Values."+keys[1]+" | default .Values."+keys[2]+" }}'\n")
	}
	write(".git/HEAD", "")
	write("apps/base/kustomization.yaml", "resources: [web.yaml]\n")
	const head = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: web}\nspec:\n  chart:\n    spec: {chart: ./charts/web1, sourceRef: {kind: GitRepository, name: own}}\n"
	base := write("apps/base/web.yaml", head+"  values: {level: warn, note: hello}\n")
	staging, prod := write("apps/staging/kustomization.yaml", "resources: [../base]\n"), write("apps/prod/kustomization.yaml", "resources: [../base]\n")

	d := open(t, dir).Resize(120, 30).Press("ctrl+g").Await("2.0.0 1→ 1? 0!").Open("web staging")
	d.Press("U").Shows("Upgrade web in staging to").Press("enter").Shows("✔ moved     level → noise", "? moved     note → first", "or second")
	d.Press("l").Shows("? moved     note → second").Press("enter").Shows("✔ moved     note → second").Press("esc").Save()
	if got := uitest.Read(t, staging); !strings.Contains(got, "second: hello") || !strings.Contains(got, "./charts/web2") || strings.Contains(uitest.Read(t, prod), "patches") {
		t.Fatalf("staging has\n%s", got)
	}
	d.Press("C").Shows("Environments").Press("g").Row("(chart version) web1 [2.0.0] ● 1.0.0").Press("p").Shows("✔ moved     level → noise", "✔ moved     note → second").Press("esc").Save()
	if got := uitest.Read(t, prod); !strings.Contains(got, "second: hello") || !strings.Contains(uitest.Read(t, base), "level: warn") {
		t.Fatalf("prod has\n%s", got)
	}
	d.Press("C").Press("g", "B").Save()
	if got := uitest.Read(t, base); !strings.Contains(got, "./charts/web2") || strings.Contains(uitest.Read(t, prod), "charts/") {
		t.Errorf("the base has\n%s", got)
	}
}
