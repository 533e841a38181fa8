package check_test

import (
	"encoding/base64"
	"strconv"
	"strings"
	"testing"

	"helm-tweak/model"
	"helm-tweak/render/check"
)

// latentChart takes values that install cleanly and fail later. In these tests
// a row that wants nothing is a near miss of the rows above it.
const latentChart = "testdata/latent"

func runLatent(t *testing.T, mistakes []mistake) {
	runMistakes(t, latentChart, check.Config{}, mistakes)
}

func TestConflicts(t *testing.T) {
	const job = "objects: [{apiVersion: monitoring.coreos.com/v1, kind: Probe, metadata: {name: a}, spec: {"
	runLatent(t, []mistake{
		{"podSecurityContext: {runAsUser: 0}", "warning conflict podSecurityContext.runAsUser", "podSecurityContext: {runAsUser: 0, runAsNonRoot: false}"},
		{"securityContext: {runAsUser: 0}", "warning conflict securityContext.runAsUser", "securityContext: {runAsUser: 0, runAsNonRoot: false}"},
		{"sidecars: [{name: b, image: b, securityContext: {runAsUser: 0}}]", "warning conflict sidecars[0].securityContext.runAsUser", ""},
		{"podSecurityContext: {runAsUser: 0, runAsNonRoot: false}", "", ""},
		{"securityContext: {runAsUser: 0, runAsNonRoot: false}", "", ""},
		{"podSecurityContext: {runAsUser: 0}\nsecurityContext: {runAsUser: 7}", "", ""},
		{"podSecurityContext: {runAsGroup: 0}", "", ""},

		{"monitor: {timeout: 1m}", "warning conflict monitor.timeout", "monitor: {timeout: 30s}"},
		{"monitor: {interval: 9500ms}", "warning conflict monitor.interval", "monitor: {interval: 9500ms, timeout: 9500ms}"},
		{job + "interval: 1m, scrapeTimeout: 1m1s}}]", "warning conflict objects[0].spec.interval", ""},
		{"files: {prometheus.yml: 'global: {scrape_interval: 5s, scrape_timeout: 10s}'}", `warning conflict files["prometheus.yml"]`, ""},
		{"monitor: {interval: 10s}", "", ""},
		{"monitor: {interval: 2m, timeout: 90s}", "", ""},
		{"files: {prometheus.yml: '{global: {scrape_interval: 1m, scrape_timeout: 10s}, scrape_configs: [{scrape_interval: 5s}]}'}", "", ""},

		{"budget: {enabled: true, minAvailable: 3}", "warning conflict budget.minAvailable", ""},
		{"budget: {enabled: true, minAvailable: 90%}", "warning conflict budget.minAvailable", ""},
		{"budget: {enabled: true, minAvailable: 100%}", "warning conflict budget.minAvailable", ""},
		{"budget: {enabled: true}\nreplicas: 2", "warning conflict replicas", ""},
		{"budget: {enabled: true}\nautoscaling: {enabled: true, minReplicas: 2}", "warning conflict autoscaling.minReplicas", ""},
		{"budget: {enabled: true, maxUnavailable: 0}", "warning conflict budget.maxUnavailable", ""},
		{"budget: {enabled: true}", "", ""},
		{"budget: {enabled: true, maxUnavailable: 10%}\nreplicas: 1", "", ""},
		{"budget: {enabled: true}\nreplicas: 1\nautoscaling: {enabled: true}", "", ""},
		{"budget: {minAvailable: 3}", "", ""},
	})
}

func TestValuesWithoutEffect(t *testing.T) {
	runLatent(t, []mistake{
		{"metrics: {enabled: false}", "warning no-effect metrics.enabled", ""},
		{"tracing: {enabled: false}", "warning no-effect tracing.enabled", ""},
		{"--set tracing.enabled=false", "warning no-effect tracing.enabled", ""},
		{"audit: {enabled: false}", "warning no-effect audit.enabled", ""},
		{"cache: {enabled: false}", "", ""},
		{"budget: {enabled: false}", "", ""},
		{"metrics: {enabled: true}", "", ""},

		{"replicas: 0", "warning no-effect replicas", "replicas: '0'"},
		{"--set replicas=0", "warning no-effect replicas", ""},
		{"history: 0", "warning no-effect history", ""},
		{"grace: 0", "warning no-effect grace", ""},
		{"minReady: 0", "", ""},
		{"replicas: 0\nautoscaling: {enabled: true}", "", ""},
		{"cache: {size: 0}", "", ""},

		{"note: '{{ .Release.Name }}-db'", "warning no-effect note", ""},
		{"podAnnotations: {a: 'in {{.Release.Namespace}}'}", "warning no-effect podAnnotations.a", ""},
		{"env: [{name: A, value: '{{ .Values.level | upper }}'}]", "warning no-effect env[0].value", ""},
		{"files: {a.conf: \"one\\nhost {{ $.Chart.Name }}\\n\"}", `warning no-effect files["a.conf"]`, ""},
		{"greeting: '{{ .Release.Name }}'", "", ""},
		{"note: '{{ $labels.pod }} is at {{ .Value }}'", "", ""},
		{"note: '{{ .Values.B }} {{ template \"slack.title\" . }}'", "", ""},
		{"objects: [{apiVersion: a.io/v1, kind: Release, metadata: {name: a}, spec: {values: {a: '{{ .Release.Name }}'}}}]", "", ""},

		{"env: [{name: LEVEL, value: debug}]", "warning no-effect env[0]", ""},
		{"env: [{name: A, value: a}, {name: IP, value: 10.0.0.1}]", "warning no-effect env[1]", ""},
		{"variables: {LEVEL: debug}", "warning no-effect variables.LEVEL", ""},
		{"env: [{name: A, value: a}, {name: A, value: b}]", "warning no-effect env[0]", ""},
		{"env: [{name: level, value: debug}]", "", ""},
		{"sidecars: [{name: b, image: b, env: [{name: LEVEL, value: debug}]}]", "", ""},
		{"envFrom: [{configMapRef: {name: web}}]\nenv: [{name: note, value: a}]", "", ""},

		{"env: [{name: A, value: 'http://$(IP):80'}]", "warning no-effect env[0].value", ""},
		{"env: [{name: A, value: $(B)}, {name: B, value: b}]", "warning no-effect env[0].value", "sure env: [{name: B, value: b}, {name: A, value: $(B)}]"},
		{"variables: {A: $(B), B: b}", "warning no-effect variables.A", ""},
		{"lateEnv: [{name: A, value: $(IP)}]", "", ""},
		{"env: [{name: A, value: $$(IP)}, {name: B, value: $(hostname)}]", "", ""},
		{"env: [{name: A, value: $(IP)}]\nenvFrom: [{secretRef: {name: other}}]", "", ""},
		{"args: [--ip=$(IP)]", "", ""},
	})
}

func TestSecretsThatDoNotWork(t *testing.T) {
	const pem = "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n"
	encode := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	runLatent(t, []mistake{
		{"secrets: {cert: " + encode(pem) + "}", "warning secret secrets.cert", "sure secrets: {cert: " + strconv.Quote(pem) + "}"},
		{"secrets: {plain: {ca: " + encode(pem) + "}}", "warning secret secrets.plain.ca", ""},
		{"secrets: {encoded: {ca: " + encode(encode(pem)) + "}}", "warning secret secrets.encoded.ca", "sure secrets: {encoded: {ca: " + encode(pem) + "}}"},
		{"secrets: {cert: " + strconv.Quote(pem) + "}", "", ""},
		{"secrets: {encoded: {ca: " + encode(pem) + "}}", "", ""},
		{"secrets: {plain: {ca_base64: " + encode(pem) + "}, token: " + encode("password") + "}", "", ""},

		{"secrets:\n  token: >\n    abc\n", "warning secret secrets.token", "sure secrets: {token: abc}"},
		{"secrets: {encoded: {apiKey: " + encode("abc\n") + "}}", "warning secret secrets.encoded.apiKey", "sure secrets: {encoded: {apiKey: " + encode("abc") + "}}"},
		{`env: [{name: DB_PASSWORD, value: "abc\r\n"}]`, "warning secret env[0].value", ""},
		{`secrets: {token: "Bearer abc\n"}`, "warning secret secrets.token", ""},
		{`secrets: {plain: {apiKey: "abc\n"}}`, "warning secret secrets.plain.apiKey", ""},
		{"secrets:\n  token: |-\n    abc\n", "", ""},
		{`secrets: {mounted: "abc\n"}`, "", ""},
		{`secrets: {plain: {credentials: "a = b\nc = d\n"}}`, "", ""},

		{"database: {password: 'a#b9'}", "warning secret database.password", "database: {password: a%23b9}"},
		{"database: {password: 'p@ss'}", "warning secret database.password", ""},
		{"database: {password: '100%'}", "warning secret database.password", ""},
		{"database: {cachePassword: 'a?b'}", "warning secret database.cachePassword", ""},
		{"database: {url: 'mysql://web:a/b@db:3306/web'}", "warning secret database.url", "database: {url: 'mysql://web:a%2Fb@db:3306/web'}"},
		{"database: {escapedPassword: 'a/b#c'}", "", ""},
		{"database: {password: 'a%2Fb!$*:'}", "", ""},
		{"database: {url: 'https://example.com:8443/users/@me'}", "", ""},
	})
}

func TestImagesWithAPartTwice(t *testing.T) {
	runLatent(t, []mistake{
		{"image: {repository: docker.io/acme/web}", "warning image image.repository", "sure image: {repository: acme/web}"},
		{"image: {repository: 'localhost:5000/web'}", "warning field image.repository", "sure image: {registry: 'localhost:5000', repository: web}"},
		{"image: {registry: r.example.com, repository: r.example.com/web}", "warning image image.repository", ""},
		{"global: {imageRegistry: quay.io}\nimage: {repository: ghcr.io/a/web}", "warning image image.repository", ""},
		{"helper: {repository: 'quay.io/a/b:3.1'}", "warning field helper.repository", "sure helper: {repository: quay.io/a/b, tag: '3.1'}"},
		{"image: {registry: mirror.example.com, repository: ghcr.io/acme/web}", "", ""},
		{"image: {repository: acme/web.js}", "", ""},
		{"helper: {repository: 'r.example.com:5000/a/b'}", "", ""},
	})
}

func TestMisreadFlags(t *testing.T) {
	runLatent(t, []mistake{
		{"--set tags=a=1,b=2,c=3", "warning set-flag tags", "sure tags: a=1,b=2,c=3"},
		{"--set level=warn,selector=app=web,zone=east", "warning set-flag selector", ""},
		{"--set tags=a=1,example.com/b=2", "warning set-flag tags", ""},
		{`--set tags=a=1\,b=2`, "", ""},
		{"--set tags=a=1,level=warn", "", ""},
		{"--set tags=a=1,lvel=warn", "warning unused-key lvel", ""},

		{"--set ranges={}", "warning set-flag ranges", "sure ranges: []"},
		{"--set level=warn,args={}", "warning set-flag args", ""},
		{"--set sidecars={}", "error type sidecars", "sure sidecars: []"},
		{"--set podAnnotations={}", "error template podAnnotations", ""},
		{"--set ranges={a}", "", ""},
		{"--set ranges=null", "", ""},
		{"--set ranges={a,b}", "", ""},

		{"--set upstreams[1].name=c", "warning set-flag upstreams", "sure upstreams: [{name: a, port: 80}, {name: c, port: 81}]"},
		{"--set upstreams[0].name=c,upstreams[2].name=d", "warning set-flag upstreams", ""},
		{"--set args[1]=a", "warning set-flag args", ""},
		{"--set upstreams[0].name=c", "", ""},
		{"--set args[1]=b,args[0]=a", "", ""},
		{"--set upstreams[0]=null,upstreams[1].name=c", "", ""},
	})
}

func TestAFailureNamesTheFlagBehindIt(t *testing.T) {
	s := open(t, chartOf(t, map[string]string{
		"values.yaml":      "items:\n  - name: a\n  - name: b\nranges: [10.0.0.0/8]\n",
		"templates/a.yaml": configMap + "  a: '{{ range .Values.items }}{{ .name }}{{ end }}'",
		"templates/b.yaml": "apiVersion: v1\nkind: Service\nmetadata: {name: a}\nspec: {type: LoadBalancer, ports: [{port: 80}], loadBalancerSourceRanges: {{ toJson .Values.ranges }}}",
	}), check.Config{})
	for arg, cause := range map[string]string{"items[1].name=c": "leaves item 0 null", "ranges={}": "reads {} as a list of one empty string"} {
		found := alarms(s.check(append(file(t, ""), flag(t, model.FlagSet, arg))))
		if len(found) != 1 || found[0].Severity != check.Error || found[0].Source != "--set "+arg || found[0].File != "" || !strings.Contains(found[0].Message, cause) {
			t.Errorf("--set %s gives %s", arg, describe(found))
		}
	}
}

func TestReferencesInsideTheRelease(t *testing.T) {
	const alertConfig = "objects: [{apiVersion: monitoring.coreos.com/v1alpha1, kind: AlertmanagerConfig, metadata: {name: a}, spec: {receivers: [{name: pager}], route: "
	runLatent(t, []mistake{
		{"secrets: {tokenKey: tokne}", "warning reference secrets.tokenKey", "secrets: {tokenKey: token}"},
		{"env: [{name: A, valueFrom: {configMapKeyRef: {name: web, key: colour}}}]", "warning reference env[0].valueFrom.configMapKeyRef.key", ""},
		{"volumes: [{name: a, secret: {secretName: keys, items: [{key: tls.key, path: a}]}}]", "warning reference volumes[0].secret.items[0].key", ""},
		{"env: [{name: A, valueFrom: {configMapKeyRef: {name: web, key: colour, optional: true}}}]", "", ""},
		{"env: [{name: A, valueFrom: {configMapKeyRef: {name: keys, key: colour}}}]", "", ""},
		{"secrets: {tokenKey: other, plain: {other: a}}", "", ""},

		{"monitor: {port: metrics}", "warning reference monitor.port", "monitor: {port: http}"},
		{"service: {portName: web}", "warning reference service.portName", ""},
		{"podMonitor: {port: htpp}", "warning reference podMonitor.port", "podMonitor: {port: http}"},
		{"monitor: {port: web}\nservice: {portName: web}", "", ""},
		{"podMonitor: {port: http-envoy-prom}", "", ""},
		{"monitor: {port: metrics, selector: {name: database}}", "", ""},

		{"monitor: {selector: {app: wbe}}", "warning reference monitor.selector.app", "monitor: {selector: {app: web}}"},
		{"monitor: {selector: {app: web, release: prometheus}}", "warning reference monitor.selector.release", ""},
		{"service: {labels: {part: other}}", "warning reference service.labels.part", ""},
		{"monitor: {selector: {app: web}}", "", ""},
		{"monitor: {selector: {k8s-app: kube-dns}}", "", ""},
		{"monitor: {selector: {app: web, part: other}, namespaces: [elsewhere]}", "", ""},

		{"ingress: {tls: [{hosts: [shop.example.org]}]}", "warning reference ingress.tls[0].hosts[0]", ""},
		{"ingress: {hosts: [a.example.com, shop.example.com], tls: [{hosts: [a.example.com, shpo.example.com]}]}", "warning reference ingress.tls[0].hosts[1]", ""},
		{"ingress: {hosts: [a.b.example.com], tls: [{hosts: ['*.example.com']}]}", "warning reference ingress.tls[0].hosts[0]", ""},
		{"ingress: {tls: [{hosts: ['*.example.com']}]}", "", ""},
		{"ingress: {tls: [{hosts: [web.example.com, example.org]}]}", "", ""},
		{"ingress: {hosts: [a.example.com, inner.local], tls: [{hosts: [a.example.com]}]}", "", ""},

		{"alerting: {route: {receiver: pager}}", "warning reference alerting.route.receiver", ""},
		{"alerting: {route: {routes: [{receiver: nobody}, {routes: [{receiver: pager}]}]}}", "warning reference alerting.route.routes[1].routes[0].receiver", ""},
		{"alerting: {receivers: [{name: pager}]}", "warning reference alerting.receivers", "alerting: {receivers: [{name: pager}, {name: nobody}]}"},
		{alertConfig + "{receiver: pagre}}}]", "warning reference objects[0].spec.route.receiver", ""},
		{"alerting: {route: {receiver: pager}, receivers: [{name: pager}, {name: spare}]}", "", ""},
		{"alerting: {route: {routes: [{matchers: [a=b]}]}}", "", ""},
		{"alerting: {route: {receiver: '${RECEIVER}'}}", "", ""},
	})
}

func TestEmbeddedTOMLAndPromQL(t *testing.T) {
	rule := func(expr string) string { return "rules: [{alert: A, expr: '" + expr + "'}]" }
	runLatent(t, []mistake{
		{`files: {a.toml: "[a]\nb = 1\n[a]\nc = 2"}`, `warning embedded files["a.toml"]`, ""},
		{`files: {a.toml: "on = True"}`, `warning embedded files["a.toml"]`, `files: {a.toml: "on = true"}`},
		{`moreToml: "port: 80"`, "warning embedded moreToml", ""},
		{`title: 'the "best" shop'`, "warning embedded title", ""},
		{`files: {a.toml: "port = ${PORT}"}`, "", ""},
		{`files: {a.toml: "[[a]]\nb = 1\n[[a]]\nb = 2"}`, "", ""},
		{`files: {a.ini: "path = /var"}`, "", ""},

		{rule("sum(rate(a[5m]) > 1"), "warning embedded rules[0].expr", ""},
		{rule("rate(a) > 1"), "warning embedded rules[0].expr", ""},
		{rule("incraese(a[5m])"), "warning embedded rules[0].expr", ""},
		{"matchers: job=web", "warning embedded matchers", ""},
		{"threshold: 5%", "warning embedded threshold", ""},
		{`files: {alerts: "groups: [{name: a, rules: [{alert: A, expr: up = 0}]}]"}`, "warning embedded files.alerts", ""},
		{rule(`max_over_time(up{job=~"a|b"}[1h:5m] offset 1d) == bool 0`), "", ""},
		{rule(`count_over_time({app="a"} |= "error" [5m]) > 0`), "", ""},
		{rule("up < ${LEAST}"), "", ""},
		{"rules: [{record: a, expr: 1}]", "", ""},
	})
}

func TestArguments(t *testing.T) {
	runLatent(t, []mistake{
		{"args: [--port 80]", "warning quoting args[0]", "sure args: [--port, '80']"},
		{"args: [-v, -config.file /etc/a]", "warning quoting args[1]", ""},
		{"command: [web, --quiet --fast]", "warning quoting command[1]", ""},
		{"args: [--quiet=true --fast=true]", "warning quoting args[0]", ""},
		{"args: [--title=my shop]", "", ""},
		{"command: [sh, -c]\nargs: [--port 80]", "", ""},
		{"args: [--java-opts, -Xmx1g -Xms1g]", "", ""},
		{"args: ['--java-opts=-Xmx1g -Dname=a']", "", ""},

		{`args: ['--zone=""east""']`, "warning quoting args[0]", "args: [--zone=east]"},
		{`args: ["--zone=''east''"]`, "warning quoting args[0]", ""},
		{`flags: {zone: '""east""'}`, "warning quoting flags.zone", ""},
		{`args: ['--zone=""']`, "", ""},
		{`args: ['--match={a="b",c=""}']`, "", ""},
		{`args: ['--zones="","east",""']`, "", ""},
	})
}

func TestAListInPlaceOfAMap(t *testing.T) {
	runLatent(t, []mistake{
		{"flags: [--a=1, --b=2]", "warning type flags", "sure flags: {a: '1', b: '2'}"},
		{"settings: [a=1]", "warning type settings", ""},
		{"variables: [A=1]", "warning type variables", ""},
		{"annotations: [a=1]", "warning type annotations", ""},
		{"flags: {'0': a}", "", ""},
		{"flags: []", "", ""},
		{"ranges: [a, b]", "", ""},
	})
}

func TestKeysThatAreReplaced(t *testing.T) {
	const anchor = "base: &base {interval: 20s, port: http}\n"
	runLatent(t, []mistake{
		{"podLabels: {team: search}", "warning duplicate-key podLabels.team", ""},
		{"podAnnotations: {a: b, scrape: 'false'}", "warning duplicate-key podAnnotations.scrape", ""},
		{"annotations: {owner: me}", "warning duplicate-key annotations.owner", ""},
		{"podLabels: {tier: back}", "", ""},
		{"podLabels: {team: core}", "", ""},
		{"annotations: {team: search}", "", ""},

		{anchor + "monitor:\n  interval: 1m\n  <<: *base", "warning duplicate-key monitor.interval", ""},
		{anchor + "monitor: {interval: 1m, <<: [*base]}", "warning duplicate-key monitor.interval", ""},
		{"monitor:\n  interval: 1m\n  <<: {interval: 20s}", "warning duplicate-key monitor.interval", ""},
		{anchor + "monitor:\n  <<: *base\n  interval: 1m", "", ""},
		{anchor + "monitor:\n  timeout: 5s\n  <<: *base", "", ""},
		{anchor + "monitor:\n  interval: '20s'\n  <<: *base", "", ""},
	})
}

func TestTplBlamesTheStringInAList(t *testing.T) {
	runLatent(t, []mistake{
		{"lateEnv: [{name: A, value: '{{ .Release.Name }}'}, {name: B, value: '{{ $labels.pod }}'}, {name: C, value: c}]", "error template lateEnv[1].value", ""},
		{"lateEnv: [{name: A, value: '{{ .Values.a.b.c }}'}, {name: B, value: '{{ .Release.Name }}'}]", "error template lateEnv[0].value", ""},
		{"lateEnv: [{name: A, value: a}, {name: B, value: '{{ .Release.Name'}]", "error template lateEnv[1].value", ""},
	})
}

func TestGeneratedNames(t *testing.T) {
	const object = "objects: [{apiVersion: v1, kind: ConfigMap, metadata: {generateName: a-"
	runLatent(t, []mistake{
		{object + "}}]", "error document objects[0].metadata.generateName", ""},
		{object + ", annotations: {helm.sh/resource-policy: keep}}}]", "error document objects[0].metadata.generateName", ""},
		{object + ", name: ''}}]", "error document objects[0].metadata.generateName", ""},
		{object + ", annotations: {argocd.argoproj.io/hook: PreSync}}}]", "", ""},
		{object + ", name: a}}]", "", ""},
		{object + ", annotations: {helm.sh/hook: pre-install}}}]", "", ""},
	})
}

func TestPodSecurity(t *testing.T) {
	at := func(level string) (config check.Config) {
		if err := config.SetPodSecurity(level); err != nil {
			t.Fatal(err)
		}
		return config
	}
	runMistakes(t, latentChart, at("baseline"), []mistake{
		{"hostNetwork: true", "error pod-security hostNetwork", "hostNetwork: false"},
		{"securityContext: {privileged: true}", "error pod-security securityContext.privileged", ""},
		{"securityContext: {capabilities: {add: [CHOWN, NET_ADMIN]}}", "error pod-security securityContext.capabilities.add[1]", ""},
		{"volumes: [{name: a, hostPath: {path: /}}]", "error pod-security volumes[0].hostPath", ""},
		{"sidecars: [{name: b, image: b, ports: [{containerPort: 81, hostPort: 81}]}]", "error pod-security sidecars[0].ports[0].hostPort", ""},
		{"objects: [{apiVersion: v1, kind: Pod, metadata: {name: a, annotations: {helm.sh/hook: test}}, spec: {hostPID: true, containers: [{name: a, image: a}]}}]", "warning pod-security objects[0].spec.hostPID", ""},
		{"", "", ""},
		{"securityContext: {capabilities: {add: [CHOWN]}, privileged: false}", "", ""},
		{"podSecurityContext: {runAsUser: 0, runAsNonRoot: false}", "", ""},
	})
	const sound = "securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}, seccompProfile: {type: RuntimeDefault}}\n"
	runMistakes(t, latentChart, at("restricted"), []mistake{
		{sound + "podSecurityContext: {runAsNonRoot: false}", "error pod-security podSecurityContext.runAsNonRoot", ""},
		{sound + "volumes: [{name: a, nfs: {server: a, path: /}}]", "error pod-security volumes[0]", ""},
		{strings.Replace(sound, "RuntimeDefault", "Unconfined", 1), "error pod-security securityContext.seccompProfile.type", sound},
		{strings.Replace(sound, "allowPrivilegeEscalation: false, ", "", 1), "error pod-security securityContext.allowPrivilegeEscalation", sound},
		{strings.Replace(sound, "ALL", "NET_RAW", 1), "error pod-security securityContext.capabilities.drop", sound},
		{sound, "", ""},
		{sound + "volumes: [{name: a, emptyDir: {}}, {name: b, emptyDir: null}]", "", ""},
		{strings.Replace(sound, "[ALL]", "[ALL], add: [NET_BIND_SERVICE]", 1), "", ""},
	})
	runMistakes(t, latentChart, at("privileged"), []mistake{{"hostNetwork: true", "", ""}})
}

func TestAServiceMayBeForPodsOutsideTheRelease(t *testing.T) {
	runMistakes(t, chartOf(t, map[string]string{
		"values.yaml": "selector: {}\nnamespace: kube-system\n",
		"templates/a.yaml": `{apiVersion: v1, kind: Pod, metadata: {name: a, namespace: a, labels: {app: a}}, spec: {containers: [{name: a, image: a}]}}
---
apiVersion: v1
kind: Service
metadata: {name: etcd, namespace: {{ .Values.namespace }}}
spec:
  ports: [{port: 80}]
  selector: {{ .Values.selector | default (dict "component" "etcd") | toJson }}`,
	}), check.Config{}, []mistake{
		{"selector: {component: kube-apiserver}", "", ""},
		{"selector: {component: kube-apiserver}\nnamespace: a", "", ""},
	})
}

func TestTheChartsOwnRouteLosesItsReceiver(t *testing.T) {
	runMistakes(t, chartOf(t, map[string]string{
		"values.yaml":      "config: {route: {receiver: nobody, routes: [{receiver: nobody}]}, receivers: [{name: nobody}]}\n",
		"templates/a.yaml": configMap + "  alertmanager.yaml: {{ toYaml .Values.config | quote }}",
	}), check.Config{}, []mistake{
		{"config: {route: {receiver: pager}, receivers: [{name: pager}]}", "warning reference config.receivers", ""},
		{"config: {receivers: [{name: pager, url: a}, {name: mail}], route: {receiver: mail}}", "warning reference config.receivers", ""},
		{"config: {route: {receiver: pager, routes: []}, receivers: [{name: pager}]}", "", ""},
		{"config: {route: {receiver: team/alerts/pager}}", "", ""},
	})
}

func TestTwoObjectsOfOneName(t *testing.T) {
	const twice = "objects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: web}}]"
	for version, severity := range map[model.Helm]string{model.Helm3: "error", model.Helm4: "warning"} {
		runMistakes(t, latentChart, check.Config{Helm: model.HelmChoice{Version: version}}, []mistake{
			{twice, severity + " name objects[0].metadata.name", ""},
			{strings.Replace(twice, "ConfigMap", "ServiceAccount", 1), "", ""},
		})
	}
}

func TestLatentMistakesShowNoSecret(t *testing.T) {
	s := open(t, latentChart, check.Config{})
	for _, values := range []string{
		"database: {password: hunter2/a}", "database: {cachePassword: 'hunter2?a'}", "note: 'pg://web:hunter2/a@db/web'",
		`secrets: {token: "hunter2\n"}`, "secrets: {plain: {a.toml: a = hunter2}}", "args: [--db-password hunter2]",
	} {
		if found := alarms(s.check(file(t, values))); len(found) != 1 || strings.Contains(describe(found)+found[0].Source, "hunter2") {
			t.Errorf("%s gives %s", values, describe(found))
		}
	}
}
