package render

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

func traced(t *testing.T, f files, user string) (*Result, *Trace) {
	t.Helper()
	r := start(t, f.chart(), Options{})
	result := must(r.Render(t.Context(), values(user)))
	if result.Failure != nil {
		t.Fatal(result.Failure)
	}
	return result, must(r.Trace(t.Context(), result))
}

func textOf(result *Result, lines []Line) string {
	var texts []string
	for _, l := range lines {
		texts = append(texts, strings.TrimSpace(strings.Split(result.Manifests[l.Manifest].Text, "\n")[l.Line-1]))
	}
	return strings.Join(texts, " | ")
}

var shop = files{
	"values.yaml": `
image: {repository: shop, tag: "", digest: ""}
resources: {limits: {cpu: 1, memory: 2Gi}}
env: [{name: A, value: one}]
labels: {team: web}
common: {team: all, tier: back}
greeting: "hello: {{ .Values.who }}\nplain: text"
who: world
config: "first=1\nsecond=2"
ingress: {enabled: false, host: shop.example.com}
probe: {enabled: true, port: 80}
replicas: 0
`,
	"templates/_helpers.tpl": `{{- define "image" -}}
{{ printf "%s:%s" .image.repository (.image.tag | default "latest") }}{{ if .image.digest }}@{{ .image.digest }}{{ end }}
{{- end }}
{{- define "labels" -}}
fixed: label
{{ toYaml (merge (deepCopy .Values.labels) .Values.common) }}
{{- end }}`,
	"templates/app.yaml": `kind: App
image: {{ include "image" (dict "image" .Values.image) | quote }}
replicas: {{ .Values.replicas | default 1 }}
labels:
  {{- include "labels" . | nindent 2 }}
again: {{- include "labels" . | fromYaml | toYaml | nindent 2 }}
{{- with .Values.resources }}
resources: {{- toYaml . | nindent 2 }}
{{- end }}
env:
{{- range .Values.env }}
- variable: {{ .name }}
  content: {{ .value | upper }}
{{- end }}
{{- range $name, $_ := .Values.labels }}
only-{{ $name }}: true
{{- end }}
{{ tpl .Values.greeting . }}
{{- if .Values.probe.enabled }}
probe:
  port: {{ .Values.probe.port }}
{{- end }}
json: {{ toJson .Values.probe }}
{{- if .Values.ingress.enabled }}
host: {{ .Values.ingress.host }}
{{- end }}`,
}

func TestOriginsOfLines(t *testing.T) {
	result, trace := traced(t, shop, "")
	want := map[string]string{
		`kind: App`:                        "",
		`image: "shop:latest"`:             "image.repository image.tag image.digest",
		`replicas: 1`:                      "replicas",
		`fixed: label`:                     "",
		`team: web`:                        "labels.team",
		`tier: back`:                       "common.tier",
		`resources:`:                       "resources",
		`limits:`:                          "resources.limits",
		`cpu: 1`:                           "resources.limits.cpu",
		`memory: 2Gi`:                      "resources.limits.memory",
		`- variable: A`:                    "env[0].name",
		`content: ONE`:                     "env[0].value",
		`only-team: true`:                  "labels.team",
		`hello: world`:                     "who greeting",
		`plain: text`:                      "greeting",
		`probe:`:                           "probe.enabled",
		`port: 80`:                         "probe.port",
		`json: {"enabled":true,"port":80}`: "probe.enabled probe.port",
	}
	seen := map[string]bool{}
	for i := range strings.Split(result.Manifests[0].Text, "\n") {
		l := Line{0, i + 1}
		text := textOf(result, []Line{l})
		seen[text] = true
		if keys, listed := want[text]; listed && spelt(trace.Origin(l).Keys) != keys {
			t.Errorf("line %d, %s: got %q, want %q", l.Line, text, spelt(trace.Origin(l).Keys), keys)
		}
	}
	for text := range want {
		if !seen[text] {
			t.Errorf("no line reads %s", text)
		}
	}
}

func TestTemplateLines(t *testing.T) {
	result, trace := traced(t, shop, "")
	lines := strings.Split(result.Text(), "\n")
	for text, want := range map[string]Origin{
		"replicas: 1":    {Template: "app/templates/app.yaml", Line: 3},
		"  fixed: label": {Template: "app/templates/_helpers.tpl", Line: 5},
		"  tier: back":   {Template: "app/templates/_helpers.tpl", Line: 6},
		"plain: text":    {Template: "app/templates/app.yaml", Line: 18},
		"probe:":         {Template: "app/templates/app.yaml", Line: 20},
		"---":            {Template: "app/templates/app.yaml"},
	} {
		number := slices.Index(lines, text) + 1
		l, ok := result.At(number)
		if got := trace.Origin(l); !ok || result.Number(l) != number || got.Template != want.Template || got.Line != want.Line {
			t.Errorf("%s: got %s:%d, want %s:%d", text, got.Template, got.Line, want.Template, want.Line)
		}
	}
	if _, ok := result.At(len(lines)); ok {
		t.Error("At found a line past the end")
	}
}

func TestUsesOfValues(t *testing.T) {
	result, trace := traced(t, shop, "")
	for path, want := range map[string]struct {
		lines, blocks, off string
		unread             bool
	}{
		"resources.limits": {lines: "limits: | cpu: 1 | memory: 2Gi"},
		"common.tier":      {lines: "tier: back | tier: back"},
		"probe.enabled":    {lines: `json: {"enabled":true,"port":80}`, blocks: "probe: | port: 80"},
		"ingress.enabled":  {},
		"ingress.host":     {unread: true, off: "ingress.enabled"},
		"config":           {unread: true},
	} {
		use := trace.Use(key(path))
		if textOf(result, use.Lines) != want.lines || textOf(result, use.Blocks) != want.blocks || use.Read == want.unread || use.Switch.String() != want.off {
			t.Errorf("%s: got lines %q, blocks %q, read %t, switch %q", path, textOf(result, use.Lines), textOf(result, use.Blocks), use.Read, use.Switch)
		}
	}
	if got := spelt(trace.Defaulted()); got != "replicas" {
		t.Errorf("Defaulted is %q", got)
	}
	if got := spelt(trace.Conditions()); got != "image.digest ingress.enabled probe.enabled resources" {
		t.Errorf("Conditions is %q", got)
	}
}

func TestProvenanceAcrossSubcharts(t *testing.T) {
	result, trace := traced(t, family, "")
	if got := textOf(result, trace.Use(key("global.region")).Lines); got != "region: north | region: north" {
		t.Errorf("the global feeds %q", got)
	}
	if got := spelt(trace.Origin(Line{0, 3}).Keys) + " " + spelt(trace.Origin(Line{0, 2}).Keys); got != "global.region cache.port" {
		t.Errorf("the alias's lines come from %q", got)
	}
	if got := textOf(result, trace.Use(key("tags.extras")).Blocks); !strings.HasPrefix(got, "name: cache | port: 1") {
		t.Errorf("the tag switches on %q", got)
	}
	if got := textOf(result, trace.Use(key("config")).Lines); !regexp.MustCompile(`^sum: \w+ \| config: one$`).MatchString(got) {
		t.Errorf("the config feeds %q", got)
	}
	_, trace = traced(t, family, "{db: {enabled: false}, tags: {extras: false}}")
	for path, want := range map[string]string{"db.port": "db.enabled", "cache.port": "tags.extras", "write.text": "write.enabled"} {
		if use := trace.Use(key(path)); use.Read || use.Switch.String() != want {
			t.Errorf("%s: read is %t and the switch %q, want %s", path, use.Read, use.Switch, want)
		}
	}
}

func TestReach(t *testing.T) {
	for _, c := range []struct{ template, user, can, never string }{
		{`{{ if false }}{{ .Values.a.b }}{{ else }}{{ .Values.c }}{{ end }}`, "", "a a.b a.b.deeper c", "a.c b"},
		{`{{ with .Values.a }}{{ .b }}{{ $.Values.c }}{{ end }}`, "", "a.b c", "a.typo b"},
		{`{{ if .Values.a }}on{{ end }}`, "", "a.anything", "b"},
		{`{{ range $k, $v := .Values.a }}{{ $v.port }}{{ end }}`, "", "a.x a.x.port", "a.x.typo"},
		{`{{ index .Values.a .Values.name "x" }}{{ get .Values.b "c" }}{{ dig "d" "e" 0 .Values.f }}{{ hasKey .Values "g" }}`, "", "a.any.x name b.c f.d.e g", "a.any.y b.d f.e"},
		{`{{ define "h" }}{{ .v.x }}{{ .ctx.Values.y }}{{ end }}{{ define "dead" }}{{ .Values.z }}{{ end }}{{ include "h" (dict "v" .Values.a "ctx" $) }}`, "", "a.x y", "a.y x z"},
		{`{{ define "h.one" }}{{ .Values.a }}{{ end }}{{ define "other" }}{{ .Values.b }}{{ end }}{{ include (printf "h.%s" .Values.kind) . }}`, "", "a kind", "b"},
		{`{{ tpl .Values.text . }}{{ tpl (.Files.Get "f") . }}`, `text: "{{ .Values.a }}"`, "a fromFile", "b"},
		{`{{ .Values.text }}`, `text: "{{ .Values.a }}"`, "text", "a fromFile"},
		{`{{ tpl (printf "{{ .Values.a.%s }}" .Values.name) . }}`, "", "a.any", "b"},
		{`{{ $v := .Values.a }}{{ if .Values.flag }}{{ $v = .Values.b }}{{ end }}{{ $v.x }}`, "", "a.x b.x", "a.y b.y"},
		{`{{ (default .Values.a .Values.b).x }}{{ (merge dict .Values.c .Values.d).y }}{{ (first (list .Values.e)).z }}`, "", "a.x b.x c.y d.y e.z", "a.y d.x e.x"},
		{`{{ $d := dict }}{{ $_ := set $d "k" .Values.a }}{{ $d.k.x }}{{ $_ := mergeOverwrite .Values .Values.old }}{{ .Values.b }}`, "", "a.x b old.b", "a.y old.c"},
		{`{{ $v := .Values }}{{ range splitList "." "a.b" }}{{ $v = index $v . }}{{ end }}{{ $v }}`, "", "a.b", "a.c b"},
		{`{{ $v := .Values.a }}{{ range splitList "." .Values.path }}{{ $v = index $v . }}{{ end }}{{ $v.x }}`, "", "a.b.c.d.e.f.g.x", "b"},
		{`{{ define "r" }}{{ .name }}{{ include "r" .next }}{{ end }}{{ include "r" .Values.a }}`, "", "a.next.next.next.next.name", "b"},
		{`{{ toYaml (omit .Values.a "x") }}{{ toYaml (pick .Values.b "x") }}`, "", "a.y b.x.deeper", "b.y"},
		{`{{ $m := fromYaml "k: {}" }}{{ $_ := set $m "a" .Values.a }}{{ $_ := merge $m.k .Values.b }}{{ $m.a.x }}{{ $m.k.x }}`, "", "a.x b.x", "a.y c"},
		{`{{ define "key" }}{{ $k := "a.b" }}{{ range list "c.d" }}{{ $k = . }}{{ end }}{{ $k }}{{ end }}{{ $v := .Values }}{{ range split "." (include "key" .) }}{{ $v = get $v . }}{{ end }}{{ $v }}`, "", "a.b c.d", "a.d e"},
		{`{{ define "by" }}{{ include .name . }}{{ end }}{{ define "h" }}{{ .Values.a }}{{ end }}{{ define "dead" }}{{ .Values.b }}{{ end }}{{ include "by" (merge (dict "name" "h") $) }}`, "", "a", "b"},
		{`{{ define "h" }}{{ "{{" }} .Values.a }}{{ end }}{{ "{{ . }}" }}{{ tpl (include "h" .) . }}`, "", "a", "b"},
		{`{{ define "h" }}{{ (first .).Values.a }}{{ index . 1 }}{{ end }}{{ include "h" (list $ .Values.b) }}{{ (index .Values.c 0).x }}`, "", "a b.x c.any.x", "d c.any.y"},
		{`{{ toJson . }}`, "", "anything", ""},
		{`{{ if }}`, "", "anything", ""},
	} {
		reach := files{"templates/a.yaml": c.template, "f": "{{ .Values.fromFile }}"}.chart().Reach(values(c.user))
		for want, paths := range map[bool]string{true: c.can, false: c.never} {
			for p := range strings.FieldsSeq(paths) {
				if reach.CanRead(key(p)) != want {
					t.Errorf("%s: CanRead(%s) is %t", c.template, p, !want)
				}
			}
		}
	}
}

func TestReachAcrossSubcharts(t *testing.T) {
	reach := family.chart().Reach(nil)
	for p, want := range map[string]bool{
		"db.enabled": true, "tags.extras": true, "global.region": true, "db.global.region": true, "cache.port": true, "db.shared.user": true, "target": true,
		"cache.enabled": false, "tags.other": false, "global.regoin": false, "db.prot": false, "port": false,
	} {
		if reach.CanRead(key(p)) != want {
			t.Errorf("CanRead(%s) is %t", p, !want)
		}
	}
	if got := " " + spelt(reach.Mentioned()) + " "; !strings.Contains(got, " global.region ") || !strings.Contains(got, " cache.port ") {
		t.Errorf("Mentioned is %s", got)
	}
}
