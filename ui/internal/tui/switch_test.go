package tui

import (
	"path/filepath"
	"testing"

	"helm-tweak/ui/internal/tui/uitest"
)

func TestSwitchOnAMapSetsTheSwitchThatIsNamed(t *testing.T) {
	for _, key := range []string{"web.limits", "web"} {
		t.Run(key, func(t *testing.T) {
			dir := t.TempDir()
			uitest.Write(t, filepath.Join(dir, "Chart.yaml"), "apiVersion: v2\nname: app\nversion: 1.0.0\n")
			uitest.Write(t, filepath.Join(dir, "values.yaml"), "web:\n  enabled: false\n  limits:\n    rate: 5\n")
			uitest.Write(t, filepath.Join(dir, "templates", "a.yaml"), `{{ if .Values.web.enabled }}
apiVersion: v1
kind: ConfigMap
metadata: {name: a}
data:
  rate: {{ quote .Values.web.limits.rate }}
{{ end }}`)
			file := uitest.Write(t, filepath.Join(t.TempDir(), "prod.yaml"), "")
			d := open(t, dir, "-f", file)
			d.file = file
			if d.Select(key); key != "web" {
				d.Shows("web.enabled is off; O switches it on")
			}
			d.Press("O").Saves("web:\n  enabled: true\n")
		})
	}
}

func TestNoSwitchIsNamedForAKeyThatOnlyNeedsSetting(t *testing.T) {
	dir := t.TempDir()
	uitest.Write(t, filepath.Join(dir, "Chart.yaml"), "apiVersion: v2\nname: app\nversion: 1.0.0\n")
	uitest.Write(t, filepath.Join(dir, "values.yaml"), "disk: {enabled: false}\nsources: {}\n")
	uitest.Write(t, filepath.Join(dir, "templates", "a.yaml"), `apiVersion: v1
kind: ConfigMap
metadata: {name: a}
data:
  {{- if .Values.disk.enabled }}
  copy: {{ quote .Values.sources.main }}
  {{- end }}
  {{- with .Values.sources }}
  main: {{ quote .main }}
  {{- end }}`)
	open(t, dir, "-f", filepath.Join(t.TempDir(), "v.yaml")).Select("sources.main").Hides("is off").Press("O").Shows("no switch is known")
}

func TestTheSwitchBesideAKeyIsFoundBehindAComputedMode(t *testing.T) {
	dir := t.TempDir()
	uitest.Write(t, filepath.Join(dir, "Chart.yaml"), "apiVersion: v2\nname: app\nversion: 1.0.0\n")
	uitest.Write(t, filepath.Join(dir, "values.yaml"), "single: {enabled: true}\nha: {enabled: false, size: 3}\nlog: {enabled: false}\n")
	uitest.Write(t, filepath.Join(dir, "templates", "a.yaml"), `apiVersion: v1
kind: ConfigMap
metadata: {name: a}
data:
  log: {{ quote .Values.log.enabled }}
  {{- if .Values.ha.enabled }}{{ $_ := set . "mode" "ha" }}{{ else }}{{ $_ := set . "mode" (toString .Values.single.enabled) }}{{ end }}
  {{- if eq .mode "ha" }}
  size: {{ quote .Values.ha.size }}
  {{- end }}`)
	file := uitest.Write(t, filepath.Join(t.TempDir(), "prod.yaml"), "")
	d := open(t, dir, "-f", file)
	d.file = file
	d.Select("ha.size").Shows("ha.enabled is off").Press("O").Select("log").Press("O").Saves("ha:\n  enabled: true\nlog:\n  enabled: true\n")
}
