package shape

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"helm-tweak/model"
	"helm-tweak/render"
)

func TestAHelperThatWalksTheValuesSpoilsNoShape(t *testing.T) {
	root := rootOf(t, map[string]string{
		"values.yaml": "server: {resources: {}, nodeSelector: {}}\naccount: {name: null}\n",
		"templates/_helpers.tpl": `{{- define "name" }}
{{- $at := .top.Values }}
{{- range $step := ternary (list .part) .part (kindIs "string" .part) }}{{ $at = index $at $step | default dict }}{{ end }}
{{- $at.nameOverride | default "a" }}{{ with $at.service }}{{ .suffix }}{{ end }}
{{- end }}`,
		"templates/a.yaml": `apiVersion: v1
kind: Pod
metadata:
  name: {{ include "name" (dict "top" . "part" "server") }}
spec:
  serviceAccountName: {{ tpl (.Values.account.name | default "a") . }}
  nodeSelector: {{ toYaml .Values.server.nodeSelector | nindent 4 }}
  containers:
    - name: a
      resources: {{ toYaml .Values.server.resources | nindent 8 }}
`,
	})
	if got := root.Read("server.resources.").Parent.Fields(); !slices.Equal(got, []string{"limits", "requests", "claims"}) {
		t.Errorf("server.resources offers %v", got)
	}
	if got := root.Below(model.Key("server")).Fields(); !slices.Contains(got, "nameOverride") {
		t.Errorf("server offers %v, without the key that the helper reads there", got)
	}
	if account := root.Below(model.Key("account")); !slices.Equal(account.Fields(), []string{"name"}) || account.Below(model.Key("name")).Type() != "string" {
		t.Errorf("account offers %v, and its name is a %s", account.Fields(), account.Below(model.Key("name")).Type())
	}
}

// Each part has a marker that fails the template, one that breaks its YAML, one that is a
// count, and a map that its own switch keeps back. More parts must not take more renders.
func TestMarkersThatFailHideNoOthers(t *testing.T) {
	const parts = 12
	var values, pod strings.Builder
	for i := range parts {
		named := strings.NewReplacer("#", fmt.Sprint(i))
		values.WriteString(named.Replace("part#: {hosts: [], extraEnv: null, copies: 0, resources: {}, probe: {enabled: false, periodSeconds: 1}}\n"))
		pod.WriteString(named.Replace(`    - name: c#{{ range until (int .Values.part#.copies) }}{{ range until (int $.Values.part#.copies) }}{{ end }}{{ end }}
      args: [{{ range .Values.part#.hosts }}{{ tpl . $ }},{{ end }}]
      env:
        - {name: a}
        {{- with .Values.part#.extraEnv }}{{ toYaml . | nindent 8 }}{{ end }}
      resources: {{ toYaml .Values.part#.resources | nindent 8 }}
      {{- if .Values.part#.probe.enabled }}
      startupProbe: {{ omit .Values.part#.probe "enabled" | toYaml | nindent 8 }}
      {{- end }}
`))
	}
	chart := chartOf(t, map[string]string{"values.yaml": values.String(), "templates/a.yaml": "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n  containers:\n" + pod.String()})
	ix := New(chart, render.Options{}, nil, nil)
	defer ix.Close()
	if err := ix.SurveySome(t.Context(), nil, nil, 2*parts); err != nil {
		t.Error(err)
	}
	for i := range parts {
		for key, field := range map[string]string{"resources": "limits", "extraEnv": "valueFrom", "probe": "httpGet"} {
			if s := ix.At(chart.Defaults(), model.Keys(fmt.Sprint("part", i), key)); !slices.Contains(s.Record().Fields(), field) {
				t.Errorf("%s offers %v", s.Key, s.Record().Fields())
			}
		}
	}
}
