package tui

import (
	"os"
	"path/filepath"
	"testing"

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
