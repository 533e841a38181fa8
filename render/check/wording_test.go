package check_test

import (
	"strings"
	"testing"

	"helm-tweak/render/check"
)

// says checks that values give these findings, and that the first has a text.
func (s *session) says(values, want, text string) {
	s.Helper()
	found := s.check(file(s, values))
	if summary(found) != want || want != "" && !strings.Contains(found[0].Message, text) {
		s.Errorf("%s:\ngot  %s\nwant %s, saying %q", values, brief(found), want, text)
	}
}

func TestTheNotesOfAChartAreFindings(t *testing.T) {
	s := open(t, chartOf(t, map[string]string{
		"values.yaml": "auth: {token: '', secret: ''}\nkeep: false\nlegacy: false\n",
		"templates/NOTES.txt": `No ERROR here.
{{- if not (or .Values.auth.secret .Values.auth.token) }}
#########################################
###   ERROR: auth.token is missing    ###
#########################################

Nothing will run.

Ask for one.
{{- end }}
{{- if not .Values.keep }}
WARNING: data is lost
on restart.
{{- end }}
{{- if .Values.legacy }}
WARNING: this mode will go.
{{- end }}
Thanks.
`,
	}), check.Config{})
	s.says("keep: true", "warning notes auth.token", "say: ERROR: auth.token is missing. Nothing will run.")
	s.says("auth: {secret: a}", "info notes keep", "WARNING: data is lost on restart.")
	s.says("auth: {secret: a}\nkeep: true\nlegacy: true", "warning notes legacy", "this mode will go.")
	s.says("auth: {secret: a}\nkeep: true", "", "")

	always := open(t, chartOf(t, map[string]string{"templates/NOTES.txt": "ERROR: read the manual\n"}), check.Config{})
	always.says("", "info notes", "read the manual")
}

func TestALibrarysSchemaCountsBehindAReference(t *testing.T) {
	const home = "https://schemas.invalid/v1/lib/"
	chart := func(id string) *session {
		return open(t, chartOf(t, map[string]string{
			"Chart.yaml":                    "dependencies: [{name: lib, version: 1.0.0}]\n",
			".helmignore":                   "parts/\n",
			"values.schema.json":            `{"$ref": "` + home + `values.schema.json"}`,
			"templates/a.yaml":              "# {{ toJson .Values.probe }}",
			"charts/lib/Chart.yaml":         "apiVersion: v2\nname: lib\nversion: 1.0.0\ntype: library\n",
			"charts/lib/values.schema.json": `{` + id + `"properties": {"probe": {"$ref": "parts/probe.json#/probe"}}}`,
			"charts/lib/parts/probe.json":   `{"probe": {"additionalProperties": false, "properties": {"path": {}}}}`,
		}), check.Config{})
	}
	same := chart(`"$id": "` + home + `values.schema.json", `)
	same.says("probe: {path: /}", "", "")
	same.says("probe: {liveness: {path: /}}", "error schema probe.liveness", "not a key that the schema allows")

	perhapsOther := chart("")
	perhapsOther.says("probe: {path: /}", "info schema", "not checked")
	perhapsOther.says("probe: {liveness: {path: /}}", "warning schema probe.liveness; info schema", "a subchart's copy")
}

func TestAPatternIsExplainedByAnExample(t *testing.T) {
	s := open(t, chartOf(t, map[string]string{
		"values.yaml": "zone: eu-1\n",
		"values.schema.json": `{"definitions": {"age": {"pattern": "^[0-9]+[hd]$"}}, "properties": {
  "age": {"$ref": "#/definitions/age"}, "wait": {"$ref": "#/definitions/age", "examples": ["soon", "2h"]},
  "zone": {"pattern": "^[a-z]+-[0-9]$"}, "code": {"pattern": "^[A-Z]{2}_\\d+$"}, "odd": {"pattern": "^a$", "minLength": 2}
}}`,
		"crds/a.yaml": `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: stores.example.com}
spec:
  group: example.com
  names: {kind: Store, plural: stores}
  scope: Namespaced
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {keep: {type: string, pattern: '^(0|([0-9]+d)?([0-9]+s)?)$'}}}}}
`,
		"templates/a.yaml": "# {{ list .Values.age .Values.wait .Values.zone .Values.code .Values.odd }}\napiVersion: example.com/v1\nkind: Store\nmetadata: {name: a}\nkeep: {{ .Values.keep | default \"1d\" }}\n",
	}), check.Config{})
	s.says("age: 7 days", "error schema age", `write it like "30d"`)
	s.says("wait: long", "error schema wait", `write it like "2h"`)
	s.says("zone: Europe", "error schema zone", `write it like "eu-1"`)
	s.says("code: x", "error schema code", `write it like "AA_1"`)
	s.says("odd: bb", "error schema odd", "does not match the pattern ^a$")
	s.says("keep: 7 days", "error field keep", `write it like "30d"`)
}

func TestAMapForAStringIsBlamedOnItsKey(t *testing.T) {
	s := open(t, chartOf(t, map[string]string{
		"templates/a.yaml": `# {{ (.Values.image).tag | default "a" | trunc 63 }}
# {{ .Values.name | default "a" | trunc 63 }}`,
	}), check.Config{})
	s.says("image: {tag: {a: {b: c}}}", "error template image.tag", "this is a map, but a.yaml needs a string")
	s.says("image: {tag: {a: {b: c}}}\nname: {a: {b: c}}", "error template image.tag; error template name", "this is a map")
	s.says("image: {tag: [[a]]}", "error template image.tag", "this is a list, but a.yaml needs a string")
}

func TestOneSwitchGivesOneNote(t *testing.T) {
	s := open(t, chartOf(t, map[string]string{
		"values.yaml":      "web: {enabled: false, host: a, tls: {name: a}}\n",
		"templates/a.yaml": "{{ if .Values.web.enabled }}# {{ .Values.web.host }} {{ .Values.web.tls.name }}{{ end }}",
	}), check.Config{})
	s.says("web: {host: b}", "info unused-key web.host", "host has no effect while web.enabled is false")
	s.says("web: {host: b, tls: {name: b}}", "info unused-key web", "2 values under web have no effect")
	s.says("web: {enabled: false, host: b, tls: {name: b}}", "info unused-key web.enabled", "2 values under web have no effect")
}
