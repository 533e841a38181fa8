package check_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"helm-tweak/model"
	"helm-tweak/render/check"
)

const (
	quirksChart = "testdata/quirks"
	widgetCRD   = "../internal/kube/testdata/widget.yaml"
)

// A mistake is a values file and what it must give: "severity rule key" for
// each finding, and the values after the first fix of the first.
type mistake struct{ values, want, fixed string }

func summary(findings []check.Finding) string {
	var lines []string
	for _, f := range findings {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s %s %s", f.Severity, f.Rule, f.Key)))
	}
	return strings.Join(lines, "; ")
}

func runMistakes(t *testing.T, chart string, config check.Config, mistakes []mistake) {
	open(t, chart, config).run(t, mistakes)
}

// run uses one checker for all, so that stale memory of an earlier mistake would show.
func (s *session) run(t *testing.T, mistakes []mistake) {
	for _, m := range mistakes {
		t.Run(m.values[:min(len(m.values), 60)], func(t *testing.T) {
			s := *s
			s.TB = t
			layers := file(t, "")
			if arg, isFlag := strings.CutPrefix(m.values, "--set "); isFlag {
				layers = append(layers, flag(t, model.FlagSet, arg))
			} else {
				layers = file(t, m.values)
			}
			findings := s.check(layers)
			if !strings.HasPrefix(m.want, "info") {
				findings = alarms(findings)
			}
			if got := summary(findings); got != m.want {
				t.Fatalf("got  %s\nwant %s", brief(findings), m.want)
			}
			t.Log(brief(findings))
			if again := s.check(layers); !strings.HasPrefix(m.want, "info") && describe(alarms(again)) != describe(findings) {
				t.Errorf("checked again, it gives %s", describe(again))
			}
			if len(findings) == 1 {
				s.requireFixesWork(layers, findings[0])
			}
			if m.fixed == "" {
				return
			}
			if len(findings[0].Fixes) == 0 {
				t.Fatal("no fix is offered")
			}
			fix := findings[0].Fixes[0]
			want, sure := strings.CutPrefix(m.fixed, "sure ")
			got, _ := s.fixed(layers, fix).Merge()
			if !model.Equal(got, file(t, want)[0].Values()) || fix.Sure != sure {
				t.Errorf("%q (sure: %t) gives %s, want %s", fix.Title, fix.Sure, model.FormatInline(got), m.fixed)
			}
		})
	}
}

func TestWhatTheServerRefuses(t *testing.T) {
	runMistakes(t, shopChart, check.Config{}, []mistake{
		{"resources: {limits: {memory: 512MB}}", "error quantity resources.limits.memory", "resources: {limits: {memory: 512Mi}}"},
		{"resources: {limits: {memory: 1 GiB}}", "error quantity resources.limits.memory", "sure resources: {limits: {memory: 1Gi}}"},
		{"resources: {limits: {memory: 512m}}", "error quantity resources.limits.memory", "resources: {limits: {memory: 512Mi}}"},
		{"resources: {limits: {memory: 64Mi}}", "error quantity resources.limits.memory", ""},
		{"resources: {requests: {memory: 256}}", "warning quantity resources.requests.memory", "resources: {requests: {memory: 256Mi}}"},
		{"resources: {requests: {cpu: 500Mi}}", "warning quantity resources.requests.cpu", "resources: {requests: {cpu: 500m}}"},
		{"resources: {requests: {cpu: 1e999999999}}", "warning quantity resources.requests.cpu", ""},
		{"cache: {resources: {requests: {cpu: 2 cores}}}", "error quantity cache.resources.requests.cpu", "sure cache: {resources: {requests: {cpu: '2'}}}"},
		{"resources: {limit: {cpu: 1}}", "error field resources.limit", "resources: {limits: {cpu: 1}}"},
		{"resources: {memory: 1Gi}", "error field resources.memory", ""},
		{"resources: {limits: {Memory: 1Gi}}", "error field resources.limits.Memory", "sure resources: {limits: {memory: 1Gi}}"},
		{"persistence: {size: 0}", "error quantity persistence.size", ""},
		{"persistence: {size: null}", "error quantity persistence.size", ""},
		{"image: {pullPolicy: always}", "error field image.pullPolicy", "sure image: {pullPolicy: Always}"},
		{"image: {repository: Retail/Shop}", "warning field image.repository", ""},
		{"livenessProbe: {tcpSocket: {port: http}}", "error field livenessProbe.tcpSocket", "sure livenessProbe: {tcpSocket: {port: http}, httpGet: null}"},
		{"livenessProbe: {exec: {command: [ok]}}", "error field livenessProbe.exec", "sure livenessProbe: {exec: {command: [ok]}, httpGet: null}"},
		{"livenessProbe: {httpGet: null}", "error field livenessProbe.httpGet", ""},
		{"livenessProbe: {path: /up}", "error field livenessProbe.path", "livenessProbe: {httpGet: {path: /up}}"},
		{"livenessProbe: {periodSeconds: 10s}", "error type livenessProbe.periodSeconds", "livenessProbe: {periodSeconds: 10}"},
		{"livenessProbe: {httpGet: {port: '8080'}}", "error type livenessProbe.httpGet.port", "sure livenessProbe: {httpGet: {port: 8080}}"},
		{"livenessProbe: {httpGet: {port: web}}", "warning reference livenessProbe.httpGet.port", ""},
		{"fullnameOverride: My_Shop", "error name fullnameOverride", "fullnameOverride: my-shop"},
		{"fullnameOverride: 1shop", "warning name fullnameOverride", ""},
		{"ingress: {enabled: true, path: api}", "error field ingress.path", "ingress: {enabled: true, path: /api}"},
		{"ingress: {enabled: true, annotations: {a: [b]}}", "error type ingress.annotations.a", ""},
		{"podLabels: {version: 1.10}", "error type podLabels.version", "sure podLabels: {version: '1.10'}"},
		{"podLabels: {team name: a}", `error label podLabels["team name"]`, "podLabels: {team-name: a}"},
		{"podAnnotations: {a: " + strings.Repeat("x", 1<<18) + "}", "error annotation podAnnotations.a", ""},
		{"nodeSelector: {kubernetes: {io/os: linux}}", "error split-key nodeSelector.kubernetes", "sure nodeSelector: {kubernetes.io/os: linux}"},
		{"--set podAnnotations.prometheus.io/scrape=true,podAnnotations.prometheus.io/port=80", "error split-key podAnnotations.prometheus",
			"sure podAnnotations: {prometheus.io/scrape: 'true', prometheus.io/port: '80'}"},
		{"--set service.annotations.a.b=c", "warning split-key service.annotations.a", "sure service: {annotations: {a.b: c}}"},
		{"--set files.app.conf=x", "error split-key files.app", "sure files: {app.conf: x}"},
		{"podAnnotations: {example.com/config: {a: b}}", `error type podAnnotations["example.com/config"]`, `podAnnotations: {example.com/config: '{"a":"b"}'}`},
		{"podAnnotations: [{name: a, value: b}]", "error template podAnnotations", "podAnnotations: {a: b}"},
		{"extraEnv: {A: b, C: 1}", "error template extraEnv", "extraEnv: [{name: A, value: b}, {name: C, value: '1'}]"},
		{"extraEnv: [{name: A, value: true}, {name: B, value: true}]", "error type extraEnv[0].value; error type extraEnv[1].value", ""},
		{"extraEnv: [{name: A, value: a}, {naem: B, value: b}]", "error field extraEnv[1].naem", "extraEnv: [{name: A, value: a}, {name: B, value: b}]"},
		{"extraEnv: [{name: A}, {value: b}]", "error field extraEnv[1]", ""},
		{"extraPorts: [{name: http, containerPort: 81}]", "error field extraPorts[0].name", ""},
		{"tolerations: {key: a, operator: Exists}", "error type tolerations", "sure tolerations: [{key: a, operator: Exists}]"},
		{"extraVolumes: [{name: a, secret: {secretName: a, defaultMode: 644}}]", "error field extraVolumes[0].secret.defaultMode", "sure extraVolumes: [{name: a, secret: {secretName: a, defaultMode: 420}}]"},
		{"{extraVolumes: [{name: scratch}], extraVolumeMounts: [{name: scrach, mountPath: /a}]}", "error reference extraVolumeMounts[0].name", "{extraVolumes: [{name: scratch}], extraVolumeMounts: [{name: scratch, mountPath: /a}]}"},
		{"{extraVolumes: [{name: My_Disk}], extraVolumeMounts: [{name: My_Disk, mountPath: /a}]}", "error name extraVolumes[0].name", ""},
		{"containerSecurityContext: {privileged: true}", "error field containerSecurityContext.privileged", ""},
		{"extraObjects: [{apiVersion: extensions/v1beta1, kind: Ingress, metadata: {name: a}}]", "error field extraObjects[0].apiVersion", ""},
		{"extraObjects: [{apiVersion: v1, kind: Configmap, metadata: {name: a}}]", "error field extraObjects[0].kind", "extraObjects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}]"},
		{"extraObjects: [{apiVersion: example.org/v1, kind: Thing, metadata: {name: a}, any: thing}]", "", ""},
		{"extraObjects: [{apiVersion: example.org/v1, kind: Thing, metadata: {name: A}}]", "error name extraObjects[0].metadata.name", ""},
		{"extraObjects: [{apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: Secret, metadata: {name: a}, data: {a: b c}}]}]", "error field extraObjects[0].items[0].data.a", ""},
		{"extraObjects: [{apiVersion: v1, kind: {a: b}, metadata: {name: a}}]", "error type extraObjects[0].kind", ""},
		{"extraObjects: [{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: a}, spec: {minAvailable: {a: b}}}]", "error type extraObjects[0].spec.minAvailable", ""},
		{"extraObjects: [{apiVersion: v1, kind: '', metadata: {name: a}}]", "error document extraObjects[0].kind", ""},
		{"extraObjects: [just text]", "error document extraObjects[0]", ""},
		{"logLevel: Debug", "error schema logLevel", "sure logLevel: debug"},
		{"service: {port: 70000}", "error schema service.port", ""},
		{"replicaCount: '3'", "error schema replicaCount", "sure replicaCount: 3"},
		{"payments: {enabled: true}", "error template payments.merchantId", ""},
		{"payments: {enabled: true, merchantID: m1}", "error template payments.merchantID", "sure payments: {enabled: true, merchantId: m1}"},
		{"store: null", "error template store", ""},
		{"store: text", "error template store", ""},
		{"cache: text", "error type cache", ""},
	})
}

func TestOneMistakeHidesNoOther(t *testing.T) {
	runMistakes(t, shopChart, check.Config{}, []mistake{
		{"resources: {limits: {memory: 1GB}}\npodSecurityContext: {runAsUser: -1, foo: 1}",
			"error quantity resources.limits.memory; error field podSecurityContext.foo; error field podSecurityContext.runAsUser", ""},
		{"payments: {enabled: true, merchantId: ''}\nresources: {limits: {memory: 1GB}}", "error template payments.merchantId; error quantity resources.limits.memory", ""},
		{"replicaCount: -1\nreport: {schedule: daily}\nstore: {country: NO}", "error schema replicaCount; error field report.schedule; warning quoting store.country", ""},
		{"service: {extraSelector: {a: b}}\nresources: {limits: {memory: 1GB}}", "error quantity resources.limits.memory; warning reference service.extraSelector.a", ""},
	})
}

func TestWhatNobodyMeant(t *testing.T) {
	runMistakes(t, shopChart, check.Config{}, []mistake{
		{"replicas: 3", "warning unused-key replicas", "replicaCount: 3"},
		{"ReplicaCount: 3", "warning unused-key ReplicaCount", "sure replicaCount: 3"},
		{"pullPolicy: Always", "warning unused-key pullPolicy", "image: {pullPolicy: Always}"},
		{"shop: {logLevel: warn}", "warning unused-key shop", "logLevel: warn"},
		{"image.tag: v2", `warning unused-key ["image.tag"]`, "sure image: {tag: v2}"},
		{"image: {logLevel: warn}", "warning unused-key image.logLevel", "logLevel: warn"},
		{"ingress: {cdn: {enabled: true}}", "warning unused-key ingress.cdn", "{}"},
		{"common: &labels {a: b}\npodLabels: *labels", "", ""},
		{"ingress: {tlsSecret: a}", "info unused-key ingress.tlsSecret", ""},
		{"resources: {}", "warning unused-key resources", "resources: null"},
		{"store: {}", "", ""},
		{"persistence: {enabled: 'false'}", "warning type persistence.enabled", "sure persistence: {enabled: false}"},
		{"persistence: {enabled: no}", "", ""},
		{"store: {country: 0755}", "warning quoting store.country", "sure store: {country: '0755'}"},
		{"image: {tag: 1234e56}", "error label image.tag", "sure image: {tag: '1234e56'}"},
		{"image: {tag: 1.0}", "warning quoting image.tag", "sure image: {tag: '1.0'}"},
		{"settings: {ratio: 0.50, cache: on, mode: 0644, big: 25000000}", "", ""},
		{"settings: {python: 3.10}", "warning quoting settings.python", ""},
		{"settings: {on: push}", "warning quoting settings.true", "sure settings: {'on': push}"},
		{"resources: {limits: {cpu: 1.0}}", "", ""},
		{"store: {country: “DE”}", "warning quoting store.country", "sure store: {country: DE}"},
		{`store: {country: '"DE"'}`, "warning quoting store.country", "store: {country: DE}"},
		{`extraArgs: ["--name='a"]`, "warning quoting extraArgs[0]", `extraArgs: ["--name='a'"]`},
		{`extraArgs: ["--motd=it's open", '--json={"a":"b"}', "--say=\"it's\""]`, "", ""},
		{`report: {script: 'echo "a'}`, "warning quoting report.script", ""},
		{"store: {country: [a, b]}", "warning type store.country", ""},
		{`files: {a.json: '{"a": 1,}'}`, `warning embedded files["a.json"]`, `files: {a.json: '{"a": 1}'}`},
		{`files: {a.yaml: "a:\n\tb: 1"}`, `warning embedded files["a.yaml"]`, `files: {a.yaml: "a:\n  b: 1"}`},
		{`files: {a.json: "// note\n{\"a\": ${A}}", b.json: "{}\n{}", c.json: ""}`, "", ""},
		{`podAnnotations: {a: '[{"a": 1}'}`, "warning embedded podAnnotations.a", ""},
	})
}

func TestHabitsOfOtherCharts(t *testing.T) {
	var config check.Config
	if err := config.AddCRDs(widgetCRD); err != nil {
		t.Fatal(err)
	}
	runMistakes(t, quirksChart, config, []mistake{
		{"{}", "", ""},
		{"replicas: 0", "warning quoting replicas", "replicas: '0'"},
		{"debug: 'false'", "warning type debug", "sure debug: false"},
		{"tag: 1.10", "warning quoting tag", "sure tag: '1.10'"},
		{"tag: 2", "warning type tag", "sure tag: '2'"},
		{"tag: null", "warning type tag", ""},
		{"motd: {a: b}", "warning type motd", ""},
		{"region: 'NO'", "error type region", `region: '"NO"'`},
		{"region: 'eu #1'", "warning quoting region", `region: '"eu #1"'`},
		{"motd: 'we are #1'", "", ""},
		{"auth: {passwrod: YQ==}", "warning unused-key auth.passwrod", "sure auth: {password: YQ==}"},
		{"auth: {other: a}\nlookup: auth.other", "", ""},
		{"replica: 3", "warning unused-key replica", "sure replicas: 3"},
		{"configName: redis", "warning name configName", ""},
		{"region: [a]", "error type region", "region: a"},
		{"region: 'a: b'", "error template region", `region: '"a: b"'`},
		{"env: {DEBUG: on, RATIO: 0.50, PYTHON_VERSION: 3.10}", "warning quoting env.DEBUG; warning quoting env.PYTHON_VERSION", ""},
		{"alerts: 'summary: \"{{ $labels.pod }}\"'", "error template alerts", "alerts: 'summary: \"{{`{{ $labels.pod }}`}}\"'"},
		{`{archive: true, cloud: {zone: a}, archiveConfig: 'bucket={{ required "name a bucket" .Values.bucket }}'}`, "error template bucket", ""},
		{"encoded: {pin: 01234567}", "error template encoded.pin", "sure encoded: {pin: '01234567'}"},
		{"encoded: {app: {a: 1, b: 2}}", "error template encoded.app", `encoded: {app: '{"a":1,"b":2}'}`},
		{"shards: 3", "warning embedded", ""},
		{"peers: [a, b]", "warning embedded", ""},
		{`peers: ['a"b']`, "warning embedded peers[0]", ""},
		{"registry: true", "error template registry", "sure registry: 'true'"},
		{`user: a"b`, "warning embedded user", ""},
		{"--set grafana.ini.level=debug", "warning split-key grafana", "sure grafana.ini: {level: debug}"},
		{"strategy: {type: Recreate}", "error field strategy.type", "sure strategy: {type: Recreate, rollingUpdate: null}"},
		{"targetPort: htpp", "warning reference targetPort", "targetPort: http"},
		{"ports: [{name: http, containerPort: 8080}]", "info field ports", "ports: [{name: admin, containerPort: 81}, {name: http, containerPort: 8080}]"},
		{"store: {enabled: false}", "warning unused-key store.enabled", "useStore: false"},
		{"redis: {size: 2}", "warning unused-key redis", "store: {size: 2}"},
		{"budget: true", "info field", ""},
		{"widget: {size: 1}", "", ""},
		{"widget: {size: 1, colour: Red}", "error field widget.colour", "sure widget: {size: 1, colour: red}"},
		{"widget: {szie: 1}", "error field widget.szie", "widget: {size: 1}"},
		{"widget: {size: '1'}", "error type widget.size", "sure widget: {size: 1}"},
		{"widget: {size: 1, memory: 1GB}", "error quantity widget.memory", "widget: {size: 1, memory: 1Gi}"},
		{"widget: {size: 1, tags: {a.b/c: 1}}", `error type widget.tags["a.b/c"]`, ""},
		{"widget: {size: 11}", "error field widget", ""},
	})
}

func TestFixesAreOfferedInHardPlaces(t *testing.T) {
	s := open(t, quirksChart, check.Config{})
	for values, want := range map[string]string{
		"{external: 'false', account: My_Account}": "Remove the quotes", // which brings the account to light
		"alerts: {a: b}": "Write it as a string of YAML",
	} {
		if f := only(t, s.check(file(t, values))); !slices.ContainsFunc(f.Fixes, func(fix check.Fix) bool { return fix.Title == want }) {
			t.Errorf("%s gives %s", values, describe([]check.Finding{f}))
		}
	}
}

func TestKubeVersionDecidesWhatIsServed(t *testing.T) {
	old := "extraObjects: [{apiVersion: batch/v1beta1, kind: CronJob, metadata: {name: a}}]"
	runMistakes(t, shopChart, check.Config{KubeVersion: "v1.24.3"}, []mistake{{old, "", ""}, {"fullnameOverride: 1shop", "error name fullnameOverride", ""}})
	runMistakes(t, shopChart, check.Config{KubeVersion: "1.25"}, []mistake{{old, "error field extraObjects[0].apiVersion", ""}})
	runMistakes(t, shopChart, check.Config{KubeVersion: "1.20"}, []mistake{{"{}", "error field", ""}})
}

func TestPlaceholders(t *testing.T) {
	var config check.Config
	for _, pattern := range []string{`^DEPLOY_\w+$`, `__[A-Z_]+__`, `\$\{\w+\}`} {
		if err := config.AddPlaceholder(pattern); err != nil {
			t.Fatal(err)
		}
	}
	runMistakes(t, shopChart, config, []mistake{
		{"image: {tag: __RELEASE_TAG__}", "warning placeholder image.tag", ""},
		{"replicaCount: ${COUNT}\npersistence: {size: 1GB}", "error quantity persistence.size; warning placeholder replicaCount", ""},
		{"ingress: {enabled: true, host: '${APP}.example.com'}", "warning placeholder ingress.host", ""},
		{"podLabels: {__TEAM__: a}", "warning placeholder podLabels.__TEAM__", ""},
		{"store: {country: DEPLOY_COUNTRY}", "", ""},
		{`files: {a.json: '{"a": "${A}" "b": 1}'}`, `warning embedded files["a.json"]`, ""},
	})
	runMistakes(t, casesDir+"/chart-version-token/chart", config, []mistake{{"greeting: 1.10", "warning quoting greeting; warning placeholder", ""}})

	found := open(t, shopChart, check.Config{}).check(file(t, "persistence: {size: '${SIZE}'}"))
	if len(found) != 1 || found[0].Severity != check.Error || !strings.Contains(found[0].Message, "--placeholder") {
		t.Errorf("an undeclared token gives %s", brief(found))
	}
}

func TestEveryRuleIsDocumented(t *testing.T) {
	manual := readFile(t, "../../docs/rules.md")
	ids := []string{}
	for _, rule := range check.Rules() {
		if rule.Doc == "" || slices.Contains(ids, rule.ID) || !strings.Contains(manual, "\n### `"+rule.ID+"`\n") {
			t.Errorf("the rule %q is repeated, or lacks its sentence or its section", rule.ID)
		}
		ids = append(ids, rule.ID)
	}
}
