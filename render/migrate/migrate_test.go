package migrate

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"helm-tweak/model"
	"helm-tweak/render"
)

// chartOf returns a chart of defaults, one template, and more files by name and text.
func chartOf(version, defaults, template string, more ...string) *render.Chart {
	files := []render.File{
		{Name: "Chart.yaml", Data: []byte("apiVersion: v2\nname: app\nversion: " + version + "\n")},
		{Name: "values.yaml", Data: []byte(defaults)}, {Name: "templates/app.yaml", Data: []byte(template)},
	}
	for pair := range slices.Chunk(more, 2) {
		files = slices.DeleteFunc(files, func(f render.File) bool { return f.Name == pair[0] })
		files = append(files, render.File{Name: pair[0], Data: []byte(pair[1])})
	}
	return must(render.LoadFiles("app-"+version, files))
}

const (
	settings = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: app}\ndata:\n  fixed: x\n"
	pod      = "apiVersion: v1\nkind: Pod\nmetadata: {name: app}\nspec:\n  containers:\n  - name: app\n"
)

// twoPods is a template of the pod main and one more.
func twoPods(name, image string) string {
	const one = "---\napiVersion: v1\nkind: Pod\nmetadata: {name: %s}\nspec: {priorityClassName: {{ .Values.%[1]s.class }}, containers: [{name: a, image: %s}]}\n"
	return fmt.Sprintf(one, "main", "db") + fmt.Sprintf(one, name, image)
}

func summaries(plan *Plan) string {
	var lines []string
	for _, c := range plan.Changes {
		lines = append(lines, fmt.Sprint(c.Kind, " ", c.Title(), map[bool]string{false: "?"}[c.Proven]))
	}
	return strings.Join(lines, "; ")
}

func TestEachKindOfChange(t *testing.T) {
	for _, c := range []struct {
		name                  string
		old, next             *render.Chart
		values, changes, want string
	}{
		{
			"a rename keeps its place and comments",
			chartOf("1.0.0", "level: info\nsize: 1", settings+"  level: {{ .Values.level }}\n  size: a{{ .Values.size }}"),
			chartOf("2.0.0", "noise: info\nsize: 1", settings+"  level: {{ .Values.noise }}\n  size: a{{ .Values.size }}"),
			"# why\nlevel: 'debug' # for now\nsize: 2\n", "moved level → noise", "# why\nnoise: 'debug' # for now\nsize: 2\n",
		},
		{
			"keys that swap names follow their effects",
			chartOf("1.0.0", "a: x\nb: x", settings+"  first: {{ .Values.a }}\n  second: {{ .Values.b }}"),
			chartOf("2.0.0", "c: x\na: x", settings+"  first: {{ .Values.c }}\n  second: {{ .Values.a }}"),
			"a: one\nb: two\n", "moved a → c; moved b → a", "c: one\na: two\n",
		},
		{
			"a map moves with its anchor",
			chartOf("1.0.0", "server: {config: {}}", settings+"{{ toYaml .Values.server.config | nindent 2 }}\n  other: {{ toJson .Values.other | quote }}"),
			chartOf("2.0.0", "configs: {cm: {}}", settings+"{{ toYaml .Values.configs.cm | nindent 2 }}\n  other: {{ toJson .Values.other | quote }}"),
			"server:\n  config: &shared\n    url: a.example # public\n    b.c: d\nother: *shared\n", "moved server.config → configs.cm",
			"configs:\n  cm: &shared\n    url: a.example # public\n    b.c: d\nother: *shared\n",
		},
		{
			"a map that is passed whole is wrapped once",
			chartOf("1.0.0", "probe: {periodSeconds: 1}", pod+"    livenessProbe: {{ toJson .Values.probe }}"),
			chartOf("2.0.0", "probe: {spec: {periodSeconds: 1}}", pod+"    livenessProbe: {{ toJson .Values.probe.spec }}"),
			"probe:\n  periodSeconds: 5\n", "moved probe.periodSeconds → probe.spec.periodSeconds", "probe:\n  spec:\n    periodSeconds: 5\n",
		},
		{
			"an addition does not replace the chart's own entries",
			chartOf("1.0.0", "jobs: []", settings+"  all.yaml: |\n    jobs:\n    - name: own\n{{ with .Values.jobs }}{{ toYaml . | indent 4 }}{{ end }}"),
			chartOf("2.0.0", "text: {jobs: '- name: own', more: ''}", settings+"  all.yaml: |\n    jobs:\n{{ .Values.text.jobs | indent 4 }}\n{{ .Values.text.more | indent 4 }}"),
			"jobs: [{name: mine}]\n", "reshaped jobs → text.more", "text:\n  more: |\n    - name: mine\n",
		},
		{
			"a scalar becomes a map, past a schema that refuses it",
			chartOf("1.0.0", "expose: false", settings+"  open: '{{ .Values.expose }}'"),
			chartOf("2.0.0", "expose: {default: false}", settings+"  open: '{{ .Values.expose.default }}'",
				"values.schema.json", `{"properties": {"expose": {"type": "object"}}}`),
			"# outside\nexpose: true\n", "reshaped expose → expose.default", "# outside\nexpose:\n  default: true\n",
		},
		{
			"a list becomes a map",
			chartOf("1.0.0", "env: []", pod+"    env: {{ toJson .Values.env }}"),
			chartOf("2.0.0", "env: {}", pod+"    env:\n{{ range $k, $v := .Values.env }}    - {name: {{ $k }}, value: {{ $v }}}\n{{ end }}"),
			"env:\n  - {name: A, value: one}\n  - {name: B, value: two}\n", "reshaped env", "env:\n  A: one\n  B: two\n",
		},
		{
			"a map becomes a list",
			chartOf("1.0.0", "env: {}", pod+"    env:\n{{ range $k, $v := .Values.env }}    - {name: {{ $k }}, value: {{ $v }}}\n{{ end }}"),
			chartOf("2.0.0", "variables: []", pod+"    env: {{ toJson .Values.variables }}"),
			"env:\n  A: one\n", "reshaped env → variables", "variables:\n  - name: A\n    value: one\n",
		},
		{
			"a string becomes structure",
			chartOf("1.0.0", "config: ''", settings+"  app.yaml: |\n{{ .Values.config | indent 4 }}"),
			chartOf("2.0.0", "tree: {}", settings+"  app.yaml: |\n{{ toYaml .Values.tree | indent 4 }}"),
			"config: |\n  a: one\n  b: two\n", "reshaped config → tree", "tree:\n  a: one\n  b: two\n",
		},
		{
			"an image is cut in parts",
			chartOf("1.0.0", "image: app:1", pod+"    image: {{ .Values.image }}"),
			chartOf("2.0.0", "image: {name: app, tag: '1'}", pod+"    image: {{ .Values.image.name }}:{{ .Values.image.tag }}"),
			"image: example.org/web:2.1b\n", "reshaped image → image.name, image.tag", "image:\n  name: example.org/web\n  tag: 2.1b\n",
		},
		{
			"one key becomes one for each part",
			chartOf("1.0.0", "level: info", settings+"  web: {{ .Values.level }}\n  worker: {{ .Values.level }}"),
			chartOf("2.0.0", "web: {log: info}\nworker: {log: info}", settings+"  web: {{ .Values.web.log }}\n  worker: {{ .Values.worker.log }}"),
			"level: debug\n", "reshaped level → web.log, worker.log", "web:\n  log: debug\nworker:\n  log: debug\n",
		},
		{
			"a switch is turned round",
			chartOf("1.0.0", "insecure: false", pod+"    args: [run{{ if .Values.insecure }}, --plain{{ end }}]"),
			chartOf("2.0.0", "tls: true", pod+"    args: [run{{ if not .Values.tls }}, --plain{{ end }}]"),
			"insecure: true\n", "reshaped insecure → tls", "tls: false\n",
		},
		{
			"a key under a switch that is off, past a fail",
			chartOf("1.0.0", "web: {enabled: false, host: a}", settings+"{{ if .Values.web.enabled }}  host: {{ .Values.web.host }}{{ end }}"),
			chartOf("2.0.0", "door: {open: false, at: a}", `{{ if .Values.web }}{{ fail "web is gone" }}{{ end }}`+settings+"{{ if .Values.door.open }}  host: {{ .Values.door.at }}{{ end }}"),
			"web:\n  host: b.example\n", "moved web.host → door.at", "door:\n  at: b.example\n",
		},
		{
			"a value that the chart requires",
			chartOf("1.0.0", "cluster: ''", settings+`  id: {{ required "id" .Values.cluster }}`),
			chartOf("2.0.0", "site: ''", settings+`  id: {{ required "id" .Values.site }}`),
			"cluster: east\n", "moved cluster → site", "site: east\n",
		},
		{
			"a field that the chart says it has moved",
			chartOf("1.0.0", "# Deprecated: use params.workers instead.\nworkers: 1\nparams: {}", pod+"    args: [--workers={{ .Values.workers }}]"),
			chartOf("2.0.0", "params: {}", settings+"{{ range $k, $v := .Values.params }}  {{ $k }}: '{{ $v }}'\n{{ end }}"),
			"workers: 4\n", "moved workers → params.workers", "params:\n  workers: 4\n",
		},
		{
			"a part that is renamed is known by its image",
			chartOf("1.0.0", "slave: {class: a}\nmain: {class: a}", twoPods("slave", "db")),
			chartOf("2.0.0", "replica: {class: a}\nmain: {class: a}", twoPods("replica", "db")),
			"slave:\n  class: low\n", "moved slave → replica", "replica:\n  class: low\n",
		},
		{
			"a new part that runs something else is a question",
			chartOf("1.0.0", "slave: {class: a}\nmain: {class: a}", twoPods("slave", "db")),
			chartOf("2.0.0", "probe: {class: a}\nmain: {class: a}", twoPods("probe", "exporter")),
			"slave:\n  class: low\n", "moved slave.class → probe.class?", "slave:\n  class: low\n",
		},
		{
			"a name alone moves nothing",
			chartOf("1.0.0", "config: a", settings+"  mode: {{ .Values.config }}"),
			chartOf("2.0.0", "dnsConfig: a", settings+"  dns: {{ .Values.dnsConfig }}"),
			"keep: 1\nconfig: b\n", "removed config?", "keep: 1\nconfig: b\n",
		},
		{
			"overrides whose new keys are not found stay, as questions",
			chartOf("1.0.0", "db: {host: a, port: 1}\ncluster: false", settings+"  host: {{ .Values.db.host }}\n  port: p{{ .Values.db.port }}\n{{ if .Values.cluster }}  copies: many{{ end }}"),
			chartOf("2.0.0", "address: 'a:1'\nmode: single", settings+"  address: {{ .Values.address }}\n{{ if eq .Values.mode \"several\" }}  copies: many{{ end }}"),
			"db: {host: b.example, port: 2}\ncluster: true\n", "reshaped cluster → mode; removed db.host?; removed db.port?", "db: {host: b.example, port: 2}\nmode: several\n",
		},
		{
			"an override goes if the new chart has its whole effect built in",
			chartOf("1.0.0", "tls: false\nlog: false", settings+"{{ if .Values.tls }}  tls: strict\n{{ end }}{{ if .Values.log }}  log: all\n  file: out\n{{ end }}"),
			chartOf("2.0.0", "", settings+"  tls: strict\n  log: all"),
			"tls: true\nlog: true\n", "removed log?; removed tls", "log: true\n",
		},
		{
			"a key with more effects than the old one is a question",
			chartOf("1.0.0", "note: a", settings+"  one: {{ .Values.note }}\n  two: a\n  three: a"),
			chartOf("2.0.0", "every: a", settings+"  one: {{ .Values.every }}\n  two: {{ .Values.every }}\n  three: {{ .Values.every }}"),
			"note: b\n", "moved note → every?", "note: b\n",
		},
		{
			"a home that is taken is not overwritten",
			chartOf("1.0.0", "level: info", settings+"  level: {{ .Values.level }}"),
			chartOf("2.0.0", "noise: info", settings+"  level: {{ .Values.noise }}"),
			"level: debug\nnoise: warn\n", "removed level?", "level: debug\nnoise: warn\n",
		},
		{
			"a host and a port become an address",
			chartOf("1.0.0", "db: {host: a, port: 1, user: u}", settings+"  url: db://{{ .Values.db.host }}:{{ .Values.db.port }}/main\n  user: {{ .Values.db.user }}"),
			chartOf("2.0.0", "db: {address: 'a:1', user: u}", settings+"  url: db://{{ .Values.db.address }}/main\n  user: {{ .Values.db.user }}"),
			"db:\n  host: b.example # ours\n  port: 5433\n  user: me\n", "reshaped db.host, db.port → db.address", "db:\n  address: b.example:5433 # ours\n  user: me\n",
		},
		{
			"each flag of a list finds its switch",
			chartOf("1.0.0", "flags: []", pod+"    args: {{ toJson .Values.flags }}"),
			chartOf("2.0.0", "global: {checkNew: true, sendUsage: false}", pod+"    args: [{{ if not .Values.global.checkNew }}--global.checkNew=false, {{ end }}{{ if .Values.global.sendUsage }}--global.sendUsage{{ end }}]"),
			"flags: [--global.checknew=false, --global.sendusage]\n", "reshaped flags → global.checkNew, global.sendUsage", "global:\n  checkNew: false\n  sendUsage: true\n",
		},
		{
			"a list stays while one of its flags has no home",
			chartOf("1.0.0", "flags: []", pod+"    args: {{ toJson .Values.flags }}"),
			chartOf("2.0.0", "global: {sendUsage: false}", pod+"    args: [{{ if .Values.global.sendUsage }}--global.sendUsage{{ end }}]"),
			"flags: [--limit=7, --global.sendusage]\n", "reshaped flags → global.sendUsage?", "flags: [--limit=7, --global.sendusage]\n",
		},
		{
			"a second key that does as well makes a question",
			chartOf("1.0.0", "level: ''", settings+"  level: a{{ .Values.level }}"),
			chartOf("2.0.0", "first: ''\nsecond: ''", settings+"  level: a{{ .Values.first | default .Values.second }}"),
			"level: -debug\n", "moved level → first?", "level: -debug\n",
		},
		{
			"half of an effect is a question",
			chartOf("1.0.0", "seal: a", settings+"  door: {{ .Values.seal }}\n  vault: {{ .Values.seal }}"),
			chartOf("2.0.0", "doorSeal: a", settings+"  door: {{ .Values.doorSeal }}\n  vault: a"),
			"seal: mine\n", "moved seal → doorSeal?", "seal: mine\n",
		},
		{
			"a move that takes another override's effect is a question",
			chartOf("1.0.0", "host: a\nmode: a", settings+"  host: {{ .Values.host }}\n  mode: {{ .Values.mode }}"),
			chartOf("2.0.0", "address: ''\nmode: a", settings+"{{ with .Values.address }}  host: {{ . }}{{ else }}  mode: {{ .Values.mode }}{{ end }}"),
			"host: b.example\nmode: fast\n", "moved host → address?", "host: b.example\nmode: fast\n",
		},
		{
			"nothing is proven while the new chart fails",
			chartOf("1.0.0", "level: info", settings+"  level: {{ .Values.level }}"),
			chartOf("2.0.0", "noise: info", settings+"  level: {{ .Values.noise }}", "templates/b.yaml", `{{ fail "never" }}`),
			"level: debug\n", "moved level → noise?", "level: debug\n",
		},
		{
			"a value that lands with more around it is not kept",
			chartOf("1.0.0", "repository: hub.example/app", pod+"    image: {{ .Values.repository }}:1"),
			chartOf("2.0.0", "registry: hub.example\nrepository: app", pod+"    image: {{ .Values.registry }}/{{ .Values.repository }}:1"),
			"repository: mirror.example/team/app\n", "reshaped repository → registry, repository", "registry: mirror.example\nrepository: team/app\n",
		},
		{
			"keys that swap names in a chain",
			chartOf("1.0.0", "a: x\nb: x\nc: x", settings+"  first: {{ .Values.a }}\n  second: {{ .Values.b }}\n  third: {{ .Values.c }}"),
			chartOf("2.0.0", "d: x\na: x\nb: x", settings+"  first: {{ .Values.d }}\n  second: {{ .Values.a }}\n  third: {{ .Values.b }}"),
			"a: one\nb: two\nc: three\n", "moved a → d; moved b → a; moved c → b", "d: one\na: two\nb: three\n",
		},
		{
			"only the defaults that reach the output are offered",
			chartOf("1.0.0", "port: 80\nidle: 1\nset: 1", settings+"  port: a{{ .Values.port }}\n  set: a{{ .Values.set }}"),
			chartOf("2.0.0", "port: 8080\nidle: 2\nset: 2", settings+"  port: a{{ .Values.port }}\n  set: a{{ .Values.set }}"),
			"set: 2\n", "redundant set?; default port?", "set: 2\n",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			plan, layers := migrated(t, c.old, c.next, layersOf(c.values))
			if got := string(layers[0].Document.Bytes()); summaries(plan) != c.changes || got != c.want {
				t.Fatalf("the plan is %q (%+v), and gives\n%s\nwant %q and\n%s", summaries(plan), plan.Changes, got, c.changes, c.want)
			}
			if strings.Contains(c.name, "swap") {
				return // such values are valid for either chart, so only the version can tell that they are done
			}
			if _, again := migrated(t, c.old, c.next, layers); string(again[0].Document.Bytes()) != c.want {
				t.Errorf("a second run gives\n%s", again[0].Document.Bytes())
			}
			if same, _ := migrated(t, c.next, c.next, layersOf(c.values)); len(same.Changes) > 0 {
				t.Errorf("the same version asks for %s", summaries(same))
			}
		})
	}
}

func TestAMoveIsMadeInEveryLayerAsItIsWritten(t *testing.T) {
	old := chartOf("1.0.0", "log: {level: info}", settings+"  level: {{ .Values.log.level }}")
	next := chartOf("2.0.0", "noise: info", settings+"  level: {{ .Values.noise }}")
	_, layers := migrated(t, old, next, layersOf("\ufeffa: 1\r\nlog:\r\n  level: warn\r\n", "", `{"log": {"level": "debug"}}`))
	for i, want := range []string{"\ufeffa: 1\r\nnoise: warn\r\n", "", `{"noise": "debug"}`} {
		if got := string(layers[i].Document.Bytes()); got != want {
			t.Errorf("layer %d is %q; want %q", i, got, want)
		}
	}
}

func TestAPinBringsTheOldDefaultBack(t *testing.T) {
	template := settings + "  port: a{{ .Values.port }}"
	next := chartOf("2.0.0", "port: 8080", template)
	plan, layers := migrated(t, chartOf("1.0.0", "port: 80", template), next, layersOf(""))
	if got := must(model.NewStack(layers, next).Apply(plan.Changes[0].Pins()...)).Layers[0].Document.Bytes(); string(got) != "port: 80\n" {
		t.Errorf("the pin wrote %q", got)
	}
}

func TestHazardsAndNotes(t *testing.T) {
	template := func(label, fieldValue string) string {
		return "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: app}\nspec: {selector: {matchLabels: {app: " + label + "}}}\n---\n" +
			"apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {name: " + fieldValue + "}\n"
	}
	definition := func(name, scope string) string {
		return "---\nkind: CustomResourceDefinition\nmetadata: {name: " + name + "}\nspec: {scope: " + scope + "}\n"
	}
	next := chartOf("3.0.0", "", template("b", "storage"),
		"Chart.yaml", "apiVersion: v2\nname: app\nversion: 3.0.0\nannotations:\n  artifacthub.io/changes: |\n    - kind: removed\n      description: The old port\n",
		"README.md", "# App\nIntro.\n## Upgrading\n### To 4.0.0\nLater.\n### To 2.0.0\nDelete the Deployment.\n### To 1.0.0\nEarlier.\n## Values\nTable.\n",
		"templates/NOTES.txt", "Welcome.\nDEPRECATED: the sidecar.", "crds/all.yaml", definition("changed", "Cluster")+definition("new", "Cluster")+definition("same", "Cluster")+"# reworded\n")
	plan, _ := migrated(t, chartOf("1.0.0", "", template("a", "data"), "crds/all.yaml", definition("same", "Cluster")+definition("changed", "Namespaced")), next, nil)
	got := fmt.Sprint(plan.Hazards, plan.Notes)
	for _, want := range []string{"cannot change spec.selector", "PersistentVolumeClaim/storage takes its place", "CustomResourceDefinition/changed: it has changed under crds/", "CustomResourceDefinition/new: it is new", "removed: The old port", "Delete the Deployment", "DEPRECATED: the sidecar"} {
		if !strings.Contains(got, want) {
			t.Errorf("%q is missing from %s", want, got)
		}
	}
	for _, unwanted := range []string{"Later", "Earlier", "Table", "Welcome", "Definition/same"} {
		if strings.Contains(got, unwanted) {
			t.Errorf("%q is in %s", unwanted, got)
		}
	}
}

func TestAChartsWordsHideSecrets(t *testing.T) {
	old := chartOf("1.0.0", "password: ''", settings+"  key: '{{ .Values.password }}'")
	next := chartOf("2.0.0", "", `{{ with .Values.password }}{{ fail (print "drop " .) }}{{ end }}`+settings)
	plan, _ := migrated(t, old, next, layersOf("password: hunter2hunter2"))
	if message := plan.Changes[0].Message; !strings.Contains(message, "drop ") || strings.Contains(message, "hunter2") {
		t.Error(message)
	}
}
