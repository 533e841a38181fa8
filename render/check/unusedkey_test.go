package check_test

import (
	"strings"
	"testing"

	"helm-tweak/render/check"
)

// afterUpgrade is a chart whose keys are not those that older values have.
func afterUpgrade(t *testing.T) *session {
	return open(t, chartOf(t, map[string]string{
		"values.yaml": "dnsConfig: {}\nreplicaCount: 1\nhttps: false\nextras: false\n",
		"templates/a.yaml": `apiVersion: v1
kind: ConfigMap
metadata: {name: a}
data:
  dns: {{ toJson .Values.dnsConfig | quote }}
  count: {{ quote .Values.replicaCount }}
  scheme: {{ if .Values.https }}https{{ else }}http{{ end }}
  {{- with .Values.extras }}
  extras: {{ toJson . | quote }}
  {{- end }}
`,
	}), check.Config{})
}

func TestANameThatMerelyLooksAlikeIsNotSuggested(t *testing.T) {
	s := afterUpgrade(t)
	for values, meant := range map[string]string{
		"config: {url: x}":    "",
		"dnsConfgi: {url: x}": "dnsConfig",
		"replicas: 2":         "replicaCount",
	} {
		f := only(t, alarms(s.check(file(t, values))))
		if _, suggested, _ := strings.Cut(strings.TrimSuffix(f.Message, "?"), "did you mean "); suggested != meant {
			t.Errorf("%s: %s", values, f.Message)
		}
	}
}

func TestAListWhereTheChartTakesASwitch(t *testing.T) {
	afterUpgrade(t).run(t, []mistake{
		{"https: [a.example]", "warning unused-key https", ""},
		{"https: {host: a.example}", "warning unused-key https", ""},
		{"https: true", "", ""},
		{"extras: [a]", "", ""},
	})
}

func TestANullThatHidesAWeakerLayersKeyIsNotUnused(t *testing.T) {
	s := afterUpgrade(t)
	if found := s.check(append(file(t, "retired: {a: 1}"), layer(t, "staging.yaml", "retired: null"))); len(found) > 0 {
		t.Errorf("%+v", found)
	}
	if found := s.check(file(t, "retired: null")); len(found) != 1 {
		t.Errorf("a null that hides nothing gives %+v", found)
	}
}
