package check_test

import (
	"testing"

	"helm-tweak/model"
	"helm-tweak/render/check"
)

const configMap = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: app}\ndata:\n"

func TestADigestIsKnownByItsShape(t *testing.T) {
	runMistakes(t, chartOf(t, map[string]string{
		"values.yaml": "verify: false\nsize: 1\ncolour: red\n",
		"templates/a.yaml": configMap + `
  roll: {{ toYaml .Values | sha256sum }}
  job: migrate-{{ toYaml .Values | sha256sum | trunc 12 }}
  data-checksums: {{ if .Values.verify }}"always"{{ else }}"never"{{ end }}
  other: "{{ .Values.size }} {{ .Values.colour }}"`,
	}), check.Config{}, []mistake{
		{"szie: 2", "warning unused-key szie", "sure size: 2"},
		{"verify: 'false'", "warning type verify", "sure verify: false"},
	})
}

func TestWhereAScalarLandsDecidesBeforeItsName(t *testing.T) {
	runMistakes(t, chartOf(t, map[string]string{
		"values.yaml": "env: {}\n",
		"templates/a.yaml": `apiVersion: v1
kind: Pod
metadata: {name: app, labels: {track: {{ .Values.track | default "a" | quote }}}}
spec:
  containers:
    - name: app
      image: app:{{ .Values.build | default "v1" }}
      env:
        {{- range $name, $value := .Values.env }}
        - {name: {{ $name }}, value: {{ quote $value }}}
        {{- end }}`,
	}), check.Config{}, []mistake{
		{"build: 2.0", "warning quoting build", "sure build: '2.0'"},
		{"track: 2.0", "warning quoting track", "sure track: '2.0'"},
		{"env: {ratio: 2.0, conversion: 3.0, HASHTAG: 4.0}", "", ""},
		{"env: {APP_VERSION: 2.0}", "warning quoting env.APP_VERSION", ""},
		{"env: {imageTag: 2.0}", "warning quoting env.imageTag", ""},
		{"env: {TLSVersion: 2.0}", "warning quoting env.TLSVersion", ""},
	})
}

func TestTheTraceTellsASwitchFromACountry(t *testing.T) {
	const defaults = "country: NO\ncache: NO\n"
	s := open(t, chartOf(t, map[string]string{
		"values.yaml": defaults,
		"templates/a.yaml": configMap + `
  country: {{ quote .Values.country }}
  cache: {{ quote .Values.cache }}
  {{- if .Values.cache }}
  size: big
  {{- end }}`,
	}), check.Config{})
	layers := file(t, defaults)
	layers[0].Kind = model.ChartDefaults
	if got := summary(s.check(layers)); got != "warning quoting country" {
		t.Errorf("got %q", got)
	}
}
