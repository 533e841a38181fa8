package migrate

import (
	"strings"
	"testing"

	"helm-tweak/render"
)

func TestWhatOnlyLooksProven(t *testing.T) {
	const (
		envFromMap  = "    env:\n{{- range $k, $v := .Values.env }}\n    - {name: {{ $k }}, value: {{ $v | quote }}}\n{{- end }}"
		envFromList = "    env: {{ toJson .Values.env }}"
		service     = "apiVersion: v1\nkind: Service\nmetadata: {name: app}\nspec:\n  ports:\n  - {name: main, port: 1}\n"
		ingress     = "apiVersion: networking.k8s.io/v1\nkind: Ingress\nmetadata: {name: app}\nspec:\n  rules:\n"
		account     = "---\napiVersion: v1\nkind: ServiceAccount\nmetadata: {name: {{ .Values.%s }}}\n"
	)
	envMap, envList := chartOf("1.0.0", "env: {}", pod+envFromMap), chartOf("2.0.0", "env: []", pod+envFromList)
	for _, c := range []struct {
		name                  string
		old, next             *render.Chart
		values, changes, want string // without want, the values stay
	}{
		{
			"a new flag stands where another did",
			chartOf("1.0.0", "findBases: false", pod+"    args: [{{ if .Values.findBases }}--find-bases{{ end }}]"),
			chartOf("2.0.0", "skipBases: false", pod+"    args: [{{ if .Values.skipBases }}--skip-bases{{ end }}]"),
			"findBases: true\n", "moved findBases → skipBases?", "",
		},
		{
			"the same line in another field",
			chartOf("1.0.0", "context: {}", pod+"  - name: side\n  securityContext: {{- toYaml .Values.context | nindent 4 }}"),
			chartOf("2.0.0", "context: {}\npodContext: {}", pod+"    securityContext: {{- toYaml .Values.context | nindent 6 }}\n  - name: side\n  securityContext: {{- toYaml .Values.podContext | nindent 4 }}"),
			"context:\n  runAsUser: 42\n", "moved context.runAsUser → podContext.runAsUser", "podContext:\n  runAsUser: 42\n",
		},
		{
			"a value goes into a file with sections",
			chartOf("1.0.0", "host: a", pod+"    env: [{name: SOURCE, value: 'tcp({{ .Values.host }})'}]"),
			chartOf("2.0.0", "host: a", settings+"  my.cnf: |\n    [client]\n    host={{ .Values.host }}\n"),
			"host: db.example\n", "", "",
		},
		{
			"a port of another feature has the same index",
			chartOf("1.0.0", "http: 80", service+"  - {name: http, port: {{ .Values.http }}}"),
			chartOf("2.0.0", "profiling: {enabled: false, port: 9}", service+"{{- if .Values.profiling.enabled }}\n  - {name: profiling, port: {{ .Values.profiling.port }}}\n{{- end }}"),
			"http: 81\n", "removed http?", "",
		},
		{
			"a whole argument is no value of its flag",
			chartOf("1.0.0", "args: []", pod+"    args: {{ toJson .Values.args }}"),
			chartOf("2.0.0", "period: ''", pod+"    args: [{{ with .Values.period }}--period, {{ quote . }}{{ end }}]"),
			"args: [--period=7h]\n", "reshaped args → period?", "",
		},
		{
			"a list that replaced a default now stands beside one",
			chartOf("1.0.0", "hosts: [a.local]", ingress+"{{- range .Values.hosts }}\n  - host: {{ . }}\n{{- end }}"),
			chartOf("2.0.0", "host: a.local\nmore: []", ingress+"  - host: {{ .Values.host }}\n{{- range .Values.more }}\n  - host: {{ . }}\n{{- end }}"),
			"hosts: [b.example, c.example]\n", "reshaped hosts → host?", "",
		},
		{
			"a needless key leaves the comment above it",
			chartOf("1.0.0", "idle: false\nsize: a", settings+"  size: {{ .Values.size }}\n{{ if .Values.idle }}\n  idle: a\n{{ end }}"),
			chartOf("2.0.0", "size: a", settings+"  size: {{ .Values.size }}"),
			"# mode: old\nidle: false\nsize: b\n", "redundant idle", "# mode: old\nsize: b\n",
		},
		{"a number stays a text in a variable", envMap, envList, "env:\n  PORT: 8080\n", "reshaped env", "env:\n  - name: PORT\n    value: \"8080\"\n"},
		{
			"entries keep their comments, and a null is no item", envMap, envList,
			"env:\n  # ours\n  A: x\n  B: z # for now\n  C: null\n", "reshaped env", "env:\n  - name: A # ours\n    value: x\n  - name: B # for now\n    value: z\n",
		},
		{
			"a comment follows its value into a map",
			chartOf("1.0.0", "user: 1", pod+"    securityContext: {runAsUser: {{ .Values.user }}}"),
			chartOf("2.0.0", "context: {user: 1}", pod+"    securityContext: {runAsUser: {{ .Values.context.user }}}"),
			"user: 42 # ours\n", "moved user → context.user", "context:\n  user: 42 # ours\n",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			plan, layers := migrated(t, c.old, c.next, layersOf(c.values))
			if c.want == "" {
				c.want = c.values
			}
			if got := string(layers[0].Document.Bytes()); summaries(plan) != c.changes || got != c.want {
				t.Errorf("the plan is %q (%+v), and gives\n%s", summaries(plan), plan.Changes, got)
			}
		})
	}

	t.Run("no move writes over a question", func(t *testing.T) {
		t.Parallel()
		plan, layers := migrated(t, envMap, envList, layersOf("env: {A: kept, 'ON': too}\n"))
		if got := string(layers[0].Document.Bytes()); !strings.Contains(got, "kept") || !strings.Contains(got, "ON") {
			t.Errorf("%s gives\n%s", summaries(plan), got)
		}
	})
	t.Run("no move makes an object twice", func(t *testing.T) {
		t.Parallel()
		named := func(key string) string { return strings.Replace(account, "%s", key, 1) }
		user := func(key string) string {
			return "---\n" + strings.Replace(pod, "app}", key+"}", 1) + "  serviceAccountName: {{ .Values." + key + " }}\n"
		}
		old := chartOf("1.0.0", "account: a", named("account")+strings.NewReplacer(".first", ".account", ".second", ".account").Replace(user("first")+user("second")))
		plan, _ := migrated(t, old, chartOf("2.0.0", "first: a\nsecond: b", named("first")+named("second")+user("first")+user("second")), layersOf("account: mine\n"))
		if len(plan.Changes) == 0 || plan.Changes[0].Proven {
			t.Errorf("the plan is %s", summaries(plan))
		}
	})
	t.Run("an invalid object is reported, with the new chart in place too", func(t *testing.T) {
		t.Parallel()
		if plan, _ := migrated(t, envList, envList, layersOf("env: {A: x}\n")); len(plan.Refusals) != 1 || !strings.Contains(plan.Refusals[0], "env of Pod/app is not valid") {
			t.Errorf("the refusals are %q", plan.Refusals)
		}
	})
}
