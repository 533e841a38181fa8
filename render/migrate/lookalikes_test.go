package migrate

import (
	"testing"

	"helm-tweak/model"
)

// workload is a template of a Deployment with some fields of its pod, and a Service of its name.
func workload(name, pod, service string) string {
	return "---\napiVersion: apps/v1\nkind: Deployment\nmetadata: {name: " + name + "}\nspec:\n  selector: {matchLabels: {app: " + name + "}}\n" +
		"  template:\n    metadata: {labels: {app: " + name + "}}\n    spec: {" + pod + "}\n" +
		"---\napiVersion: v1\nkind: Service\nmetadata: {name: " + name + "}\nspec: {" + service + "}\n"
}

func TestMovesBetweenLookalikes(t *testing.T) {
	const (
		main    = "containers: [{name: app, image: app}]"
		port    = "ports: [{name: main, port: 1}]"
		podUser = "securityContext: {runAsUser: {{ .Values.pod.user }}}, "
		secret  = "---\napiVersion: v1\nkind: Secret\nmetadata: {name: app}\nstringData: "
	)
	running := func(container string) string { return "containers: [{name: app, image: app, " + container + "}]" }
	reading := func(entry string) string {
		return workload("app", running("env: [{name: PASS, valueFrom: {secretKeyRef: {name: app, key: "+entry+"}}}]"), port)
	}
	ownUser := running("securityContext: {runAsUser: {{ .Values.box.user }}}")
	for _, c := range []struct {
		name            string
		old, next       [2]string // the defaults and the template
		readme          string
		values, changes string
	}{
		{
			"a container's default overrides its pod",
			[2]string{"user: 1", workload("app", "securityContext: {runAsUser: {{ .Values.user }}}, "+main, port)},
			[2]string{"pod: {user: null}\nbox: {user: 1}", workload("app", podUser+ownUser, port)}, "",
			"user: 42", "moved user → box.user",
		},
		{
			"so a key that still lands on the pod is not kept",
			[2]string{"pod: {user: 1}", workload("app", podUser+main, port)},
			[2]string{"pod: {user: 1}\nbox: {user: 1}", workload("app", podUser+ownUser, port)}, "",
			"pod: {user: 42}", "reshaped pod.user → pod.user, box.user?",
		},
		{
			"an entry of a Secret counts as the variable that it fills",
			[2]string{"word: a", reading("one") + secret + "{one: {{ .Values.word }}}"},
			[2]string{"auth: {first: a, second: b}", reading("two") + secret + "{three: {{ .Values.auth.first }}, two: {{ .Values.auth.second }}}"}, "",
			"word: hunter", "moved word → auth.second",
		},
		{
			"a renamed port is the one that had the old default",
			[2]string{"port: 90", workload("app", main, "ports: [{name: main, port: {{ .Values.port }}}]")},
			[2]string{"ports: {a: 91, b: 90}", workload("app", main, "ports: [{name: one, port: {{ .Values.ports.a }}}, {name: two, port: {{ .Values.ports.b }}}]")}, "",
			"port: 8080", "moved port → ports.b",
		},
		{
			"a half of an item is no home",
			[2]string{"helper: a", workload("app", "initContainers: [{name: own, image: {{ .Values.helper }}}], "+main, port)},
			[2]string{"more: []", workload("app", "initContainers: {{ toJson .Values.more }}, "+main, port)}, "",
			"helper: mine", "removed helper?",
		},
		{
			"a Service goes with its pods",
			[2]string{"relay: {kind: ClusterIP}", workload("app", main, port) + workload("relay", "containers: [{name: r, image: relay}]", port+", type: {{ .Values.relay.kind }}")},
			[2]string{"feed: {kind: ClusterIP}", workload("app", main, port) + "---\napiVersion: v1\nkind: Service\nmetadata: {name: app-feed}\nspec: {" + port + ", type: {{ .Values.feed.kind }}}"}, "",
			"relay: {kind: NodePort}", "moved relay.kind → feed.kind?",
		},
		{
			"a new sidecar is not the one that is gone",
			[2]string{"ldap: {port: 1}", workload("app", "containers: [{name: app, image: app}, {name: ldap, image: ldap, ports: [{containerPort: {{ .Values.ldap.port }}}]}]", port)},
			[2]string{"stats: {port: 2}", workload("app", "containers: [{name: app, image: app}, {name: stats, image: stats, ports: [{containerPort: {{ .Values.stats.port }}}]}]", port)}, "",
			"ldap: {port: 42}", "removed ldap.port?",
		},
		{
			"a comment that says instead of names no successor",
			[2]string{"old: {more: a}", settings + "  first: {{ .Values.old.more }}"},
			[2]string{"all: a", settings + "  second: {{ .Values.all }}"}, "Set `old.more` instead of `all` to add one.",
			"old: {more: mine}", "removed old.more?",
		},
		{
			"a remark on two keys gives their successors in order",
			[2]string{"lead: {size: a}\nrest: {size: a}", settings + "  a: {{ .Values.lead.size }}\n  b: {{ .Values.rest.size }}"},
			[2]string{"first: {size: a}\nothers: {size: a}", settings + "  c: {{ .Values.first.size }}\n  d: {{ .Values.others.size }}"},
			"The keys `lead` and `rest` are now `first` and `others`.",
			"rest: {size: big}", "moved rest → others",
		},
		{
			"a line of a script needs a name to go with it",
			[2]string{"rest: 1", workload("app", running("command: [sh, -c, 'sleep {{ .Values.rest }}; run']"), port)},
			[2]string{"lookup: 1", workload("app", running("command: [sh, -c, 'sleep {{ .Values.lookup }}; run']"), port)}, "",
			"rest: 42", "moved rest → lookup?",
		},
		{
			"a registry and a repository move together",
			[2]string{"appImage: {registry: a.io, repository: b}", workload("app", "containers: [{name: app, image: {{ .Values.appImage.registry }}/{{ .Values.appImage.repository }}}]", port)},
			[2]string{"app: {image: {registry: a.io, repository: b}}", workload("app", "containers: [{name: app, image: {{ .Values.app.image.registry }}/{{ .Values.app.image.repository }}}]", port)}, "",
			"appImage: {registry: mirror.example, repository: team/web}", "moved appImage → app.image",
		},
		{
			"a key that has come under a switch is not given to another part",
			[2]string{"scan: {account: a}", "apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: scan, annotations: {role: {{ .Values.scan.account }}}}"},
			[2]string{"scan: {enabled: false, account: a}\ngc: {account: a}", "apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: gc, annotations: {role: {{ .Values.gc.account }}}}\n" +
				"{{ if .Values.scan.enabled }}\n---\napiVersion: v1\nkind: ServiceAccount\nmetadata: {name: scan, annotations: {role: {{ .Values.scan.account }}}}\n{{ end }}"}, "",
			"scan: {account: admin}", "reshaped scan.account → scan.account, scan.enabled",
		},
		{
			"a map that still reaches one of its objects is not taken from it",
			[2]string{"notes: {}", "apiVersion: v1\nkind: Secret\nmetadata: {name: a, annotations: {{ toJson .Values.notes }}}\n---\napiVersion: v1\nkind: Secret\nmetadata: {name: b, annotations: {{ toJson .Values.notes }}}"},
			[2]string{"notes: {}\nhook: {notes: {}}", "apiVersion: v1\nkind: Secret\nmetadata: {name: a, annotations: {{ toJson .Values.notes }}}\n---\napiVersion: v1\nkind: Secret\nmetadata: {name: b, annotations: {{ toJson .Values.hook.notes }}}"}, "",
			"notes: {team: ours}", "reshaped notes.team → notes.team, hook.notes.team?",
		},
		{
			"a key that has come to reach only one of two pods is asked about",
			[2]string{"class: a", workload("app", "priorityClassName: {{ .Values.class }}, "+main, port) + workload("job", "priorityClassName: {{ .Values.class }}, "+main, port)},
			[2]string{"class: a\njob: {class: null}", workload("app", "priorityClassName: {{ .Values.class }}, "+main, port) + workload("job", "priorityClassName: {{ toJson .Values.job.class }}, "+main, port)}, "",
			"class: high", "reshaped class → class, job.class?",
		},
		{
			"a registry moves, and does not pin the image that the chart has changed",
			[2]string{"old: {registry: a.io}", workload("app", "containers: [{name: app, image: {{ .Values.old.registry }}/one}]", port)},
			[2]string{"image: {registry: '', name: two}", workload("app", "containers: [{name: app, image: {{ with .Values.image.registry }}{{ . }}/{{ end }}{{ .Values.image.name }}}]", port)}, "",
			"old: {registry: mirror.example}", "moved old → image",
		},
		{
			"a part that has come under a switch needs the value too",
			[2]string{"class: a", workload("app", "priorityClassName: {{ .Values.class }}, "+main, port) + workload("copy", "priorityClassName: {{ .Values.class }}, "+main, port)},
			[2]string{"first: {class: a}\nsecond: {class: a}\nboth: false", workload("app", "priorityClassName: {{ .Values.first.class }}, "+main, port) +
				"\n{{ if .Values.both }}\n" + workload("copy", "priorityClassName: {{ .Values.second.class }}, "+main, port) + "\n{{ end }}"}, "",
			"class: high", "reshaped class → first.class, second.class?",
		},
		{
			"a move does not answer another's question with its switch",
			[2]string{"active: false\nevery: a", "{{ if .Values.active }}" + secret + "{every: {{ .Values.every }}}\n{{ end }}"},
			[2]string{"one: {active: false, every: a}\ntwo: {active: false}", "{{ if .Values.one.active }}" + secret + "{every: {{ .Values.one.every }}}\n{{ else if .Values.two.active }}" + secret + "{every: a}\n{{ end }}"}, "",
			"active: true\nevery: 5s", "moved active → one.active?; moved every → one.every",
		},
		{
			"a value that the chart requires is not crowded out by a made-up one",
			[2]string{"code: ''\nsize: a", settings + "  code: {{ .Values.code }}\n  size: {{ .Values.size }}"},
			[2]string{"secretName: ''\ncode: ''\nbulk: a", "{{ if eq (empty .Values.secretName) (empty .Values.code) }}{{ fail \"give one of the two\" }}{{ end }}\n" + settings + "  code: {{ .Values.code }}\n  size: {{ .Values.bulk }}"}, "",
			"code: mine\nsize: big", "moved size → bulk",
		},
		{
			"the entries of a map go to each part",
			[2]string{"nodes: {}", workload("app", "nodeSelector: {{ toJson .Values.nodes }}, "+main, port) + workload("job", "nodeSelector: {{ toJson .Values.nodes }}, "+main, port)},
			[2]string{"app: {nodes: {}}\njob: {nodes: {}}", workload("app", "nodeSelector: {{ toJson .Values.app.nodes }}, "+main, port) + workload("job", "nodeSelector: {{ toJson .Values.job.nodes }}, "+main, port)}, "",
			"nodes: {pool: big}", "reshaped nodes.pool → app.nodes.pool, job.nodes.pool",
		},
		{
			"a key that works in a new way does not switch the old way on",
			[2]string{"level: info", settings + "  level: {{ .Values.level }}"},
			[2]string{"level: info\nfile: {enabled: false, level: info}", settings + "  LOG: {{ .Values.level }}\n{{ if .Values.file.enabled }}\n  level: {{ .Values.file.level }}\n{{ end }}"}, "",
			"level: debug", "reshaped level → file.level, file.enabled?",
		},
		{
			"half of a switch's effect is not its opposite",
			[2]string{"managed: false", settings + "{{ if .Values.managed }}\n  issuer: ours\n{{ else }}\n" + secret + "{a: b}\n{{ end }}"},
			[2]string{"own: true", settings + "{{ if .Values.own }}\n" + secret + "{a: b}\n{{ end }}"}, "",
			"managed: true", "reshaped managed → own?",
		},
		{
			"a setting of two parts does not go to one of them in another form",
			[2]string{"batch: 1", workload("app", running("args: [--batch-size={{ .Values.batch }}]"), port) + workload("job", running("args: [--batch-size={{ .Values.batch }}]"), port)},
			[2]string{"app: {batch: 1}\njob: {size: 1}", workload("app", running("env: [{name: BATCH_SIZE, value: '{{ .Values.app.batch }}'}]"), port) + workload("job", running("env: [{name: SIZE, value: '{{ .Values.job.size }}'}]"), port)}, "",
			"batch: 42", "moved batch → app.batch?",
		},
		{
			"a Secret's value does not go into the open",
			[2]string{"word: a", reading("one") + secret + "{one: {{ .Values.word }}}"},
			[2]string{"open: {word: a}", workload("app", running("env: [{name: PASS, value: {{ .Values.open.word }}}]"), port)}, "",
			"word: hunter", "moved word → open.word?",
		},
		{
			"a form that gives an object a key twice is none",
			[2]string{"env: {}", pod + "    env:\n{{- range $k, $v := .Values.env }}\n    - {name: {{ $k }}, value: {{ $v }}}\n{{- end }}"},
			[2]string{"more: null", pod + "    env:\n{{- range $k, $v := .Values.more }}\n    - name: n{{ $k }}\n{{- toYaml $v | nindent 6 }}\n{{- end }}"}, "",
			"env: {A: b}", "removed env.A?",
		},
		{
			"a value that was its own switch needs the new one",
			[2]string{"push: {id: ''}", settings + "{{ with .Values.push.id }}\n  id: {{ . }}\n  active: sure\n{{ end }}"},
			[2]string{"push: {enabled: false, name: ''}", settings + "  id: '{{ .Values.push.name }}'\n{{ if .Values.push.enabled }}\n  active: sure\n{{ end }}"}, "",
			"push: {id: mine}", "reshaped push.id → push.name, push.enabled?",
		},
		{
			"neighbours that would move into each other do not move along",
			[2]string{"mode: a\nold: {all: {}}\nallOld: []", settings + "  mode: {{ .Values.mode }}\n  a: '{{ toJson .Values.old }}'\n  b: '{{ .Values.allOld }}'"},
			[2]string{"app: {mode: a, old: null}", settings + "  mode: {{ .Values.app.mode }}\n  c: '{{ toJson .Values.app.old | len }}'"}, "",
			"mode: fast\nallOld: [x]\nold: {all: y1}", "removed allOld?; moved mode → app.mode; removed old.all?",
		},
		{
			"items become their hosts",
			[2]string{"rules: []", settings + "{{ range .Values.rules }}\n  {{ .host }}: {{ first .paths }}\n{{ end }}\n  all: '{{ range .Values.rules }}{{ .host }}{{ end }}'"},
			[2]string{"hosts: []", settings + "{{ range .Values.hosts }}\n  {{ . }}: /\n{{ end }}\n  all: '{{ range .Values.hosts }}{{ . }}{{ end }}'"}, "",
			"rules: [{host: web.example, paths: [/]}]", "reshaped rules → hosts",
		},
		{
			"a move does not make what was switched off",
			[2]string{"stats: {enabled: false, watch: false}", settings + "{{ if and .Values.stats.enabled .Values.stats.watch }}\n" + secret + "{a: b}\n{{ end }}"},
			[2]string{"monitor: {watch: false}", settings + "{{ if .Values.monitor.watch }}\n" + secret + "{a: b}\n{{ end }}"}, "",
			"stats: {watch: true}", "moved stats.watch → monitor.watch?",
		},
		{
			"an item that would give its object half a name is a question",
			[2]string{"pool: {size: a, mode: a}", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: app-rw}\ndata: {size: {{ .Values.pool.size }}, mode: {{ .Values.pool.mode }}}"},
			[2]string{"pools: []", "{{ range .Values.pools }}\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: app-{{ .name }}}\ndata: {size: {{ .size }}, mode: {{ .mode }}}\n{{ end }}"}, "",
			"pool: {size: big, mode: fast}", "moved pool.mode → pools[0].mode?; moved pool.size → pools[0].size?",
		},
		{
			"a key whose field has gained company is kept",
			[2]string{"host: a", settings + "  one: {{ .Values.host }}\n  all: {{ .Values.host }}"},
			[2]string{"host: a", settings + "  one: {{ .Values.host }}\n  all: {{ .Values.host }} local"}, "",
			"host: web.example", "",
		},
		{
			"a user and a database only work together",
			[2]string{"dbUser: ''\ndbName: ''", settings + "  user: '{{ .Values.dbUser }}'\n  name: '{{ .Values.dbName }}'"},
			[2]string{"auth: {user: '', name: ''}", settings + "{{ if and .Values.auth.user .Values.auth.name }}\n  user: {{ .Values.auth.user }}\n  name: {{ .Values.auth.name }}\n{{ end }}"}, "",
			"dbUser: shop\ndbName: orders", "moved dbName → auth.name; moved dbUser → auth.user",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			old, next := chartOf("1.0.0", c.old[0], c.old[1]), chartOf("2.0.0", c.next[0], c.next[1], "README.md", c.readme)
			if plan, _ := migrated(t, old, next, layersOf(c.values+"\n")); summaries(plan) != c.changes {
				t.Errorf("the plan is %q (%+v); want %q", summaries(plan), plan.Changes, c.changes)
			}
		})
	}
}

func TestAMoveKeepsTheSwitchOfOneThatIsSkipped(t *testing.T) {
	old := chartOf("1.0.0", "a: x\nb: x", settings+"  a: {{ .Values.a }}\n  b: {{ .Values.b }}")
	next := chartOf("2.0.0", "job: {enabled: false, a: x, b: x}", settings+"{{ if .Values.job.enabled }}\n  a: {{ .Values.job.a }}\n  b: {{ .Values.job.b }}\n{{ end }}")
	layers := layersOf("a: one\nb: two\n")
	plan, _ := migrated(t, old, next, layers)
	for _, c := range plan.Changes {
		values := Carry(must(layers.Merge()), WithSwitches([]Change{c}))
		if enabled, _ := model.Lookup(values, model.Keys("job", "enabled")); !c.Proven || enabled != true {
			t.Errorf("%s alone gives %v", c.Title(), values)
		}
	}
	if len(plan.Changes) != 2 {
		t.Errorf("the plan is %s", summaries(plan))
	}
}
