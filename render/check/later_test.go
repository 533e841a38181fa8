package check_test

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"helm-tweak/model"
	"helm-tweak/model/helm"
	"helm-tweak/render/check"
)

// laterChart is another of the kind of latentChart.
const laterChart = "testdata/later"

func TestFieldsThatCannotWorkTogether(t *testing.T) {
	const scaled, memory = "autoscaling: {enabled: true}\n", "{type: Resource, resource: {name: memory, target: {type: Utilization, averageUtilization: 70}}}"
	const cpu = "resources: {requests: {cpu: 100m}}\n"
	runMistakes(t, laterChart, check.Config{}, []mistake{
		{"autoscaling: {enabled: true, version: v1}", "warning conflict autoscaling.enabled", ""},
		{scaled + "resources: {requests: {memory: 1Gi}}", "warning conflict autoscaling.enabled", ""},
		{scaled + cpu + "sidecars: [{name: b, image: b}]", "warning conflict sidecars[0]", ""},
		{cpu + "autoscaling: {enabled: true, metrics: [" + memory + "]}", "warning conflict autoscaling.metrics[0]", ""},
		{scaled + cpu + "starters: [{name: b, image: b}]", "", ""},
		{scaled + "podResources: {requests: {cpu: 1}}", "", ""},
		{scaled + "objects: [{apiVersion: v1, kind: LimitRange, metadata: {name: a}}]", "", ""},
		{"autoscaling: {enabled: true, metrics: [{type: Resource, resource: {name: cpu, target: {type: AverageValue, averageValue: 1}}}]}", "", ""},

		{"hostNetwork: true\nupstream: http://api.shop.svc.cluster.local", "warning conflict hostNetwork", "{hostNetwork: true, upstream: 'http://api.shop.svc.cluster.local', dnsPolicy: ClusterFirstWithHostNet}"},
		{"hostNetwork: true\nupstream: 'web:80'", "warning conflict hostNetwork", ""},
		{"hostNetwork: true\nsidecars: [{name: b, image: b, env: [{name: A, value: 'redis://me@cache.data.svc/0'}]}]", "warning conflict hostNetwork", ""},
		{"hostNetwork: true\nupstream: 'localhost:80'", "", ""},
		{"hostNetwork: true\nupstream: 'web:80'\ndnsConfig: {nameservers: [10.96.0.10]}", "", ""},
		{"hostNetwork: true\nupstream: 'https://svc.example.com'", "", ""},
		{"upstream: 'web:80'", "", ""},
		{"hostNetwork: true\nupstream: 'web:80'\nobjects: [{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, metadata: {name: a}, webhooks: " +
			"[{name: a.example.com, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {service: {name: web, namespace: default}}}]}]", "", ""},

		{"sources: [{name: A}, {name: B, isDefault: true}]", "warning conflict sources[1].isDefault", "sources: [{name: A}, {name: B, isDefault: false}]"},
		{"sources: [{name: B, isDefault: true, orgId: 1}]", "warning conflict sources[0].isDefault", ""},
		{"moreSources: 'datasources: [{name: B, isDefault: true}]'", "warning conflict moreSources", ""},
		{"sources: [{name: B, isDefault: false}]", "", ""},
		{"sources: [{name: B, isDefault: true, orgId: 3}]", "", ""},
		{"moreSources: 'dashboards: [{name: datasources, isDefault: true}]'", "", ""},

		{"storage: {enabled: true}\nreplicas: 2", "info conflict replicas", ""},
		{"storage: {enabled: true}", "info conflict storage.enabled", ""},
		{"storage: {enabled: true, mode: ReadWriteOncePod}", "info conflict storage.mode", ""},
	})
	s := open(t, laterChart, check.Config{})
	for _, values := range []string{
		"storage: {enabled: true, mode: ReadWriteMany}\nreplicas: 2", "storage: {enabled: true}\nstrategy: {type: Recreate}",
		"storage: {enabled: true}\nstrategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}", "storage: {enabled: true}\nreplicas: 2\nnodeName: one",
	} {
		if found := s.check(file(t, values)); len(found) > 0 {
			t.Errorf("%s gives %s", values, brief(found))
		}
	}
}

func TestReferencesThatComeToNothing(t *testing.T) {
	const spread, hook = "spread: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule", "hook: {enabled: true, "
	const hooked = "\naccount: {annotations: {helm.sh/hook: pre-install, helm.sh/hook-weight: "
	runMistakes(t, laterChart, check.Config{}, []mistake{
		{spread + ", labelSelector: {matchLabels: {name: web}}}]", "warning reference spread[0].labelSelector.matchLabels.name", spread + ", labelSelector: {matchLabels: {app.kubernetes.io/name: web}}}]"},
		{spread + ", labelSelector: {matchLabels: {tier: back}}}]", "warning reference spread[0].labelSelector.matchLabels.tier", spread + ", labelSelector: {matchLabels: {tier: front}}}]"},
		{spread + ", labelSelector: {matchExpressions: [{key: app, operator: Exists}]}}]", "warning reference spread[0].labelSelector.matchExpressions", ""},
		{spread + "}]", "warning reference spread[0]", ""},
		{spread + ", labelSelector: {matchLabels: {tier: front}}}]", "", ""},
		{spread + ", labelSelector: {}}]", "", ""},
		{spread + ", labelSelector: {matchExpressions: [{key: pod-template-hash, operator: Exists}]}}]", "", ""},

		{hook + "account: web}", "warning reference hook.account", ""},
		{hook + "envFrom: [{secretRef: {name: web}}]}", "warning reference hook.envFrom[0].secretRef.name", ""},
		{hook + "volumes: [{name: a, configMap: {name: web}}], mounts: [{name: a, mountPath: /a}]}", "warning reference hook.volumes[0].configMap.name", ""},
		{hook + "account: web}" + hooked + "'5'}}", "warning reference hook.account", ""},
		{hook + "account: web}" + hooked + "'-5'}}", "", ""},
		{hook + "account: web, event: pre-upgrade}", "", ""},
		{hook + "envFrom: [{secretRef: {name: other}}]}", "", ""},
		{hook + "volumes: [{name: a, configMap: {name: web}}]}", "", ""},

		{"mounts: [{name: settings, mountPath: /a, subPath: chat.yml}]", "warning reference mounts[0].subPath", "mounts: [{name: settings, mountPath: /a, subPath: chat.yaml}]"},
		{"mounts: [{name: keys, mountPath: /a, subPath: token}]", "warning reference mounts[0].subPath", ""},
		{"fileName: site.conf", "warning reference fileName", ""},
		{"mounts: [{name: a, mountPath: /a, subPath: b}]\nvolumes: [{name: a, configMap: {name: other, items: [{key: b, path: c}]}}]", "warning reference mounts[0].subPath", ""},
		{"mounts: [{name: a, mountPath: /a, subPath: b}]\nvolumes: [{name: a, configMap: {name: web, items: [{key: quoted, path: b/c}]}}]", "", ""},
		{"mounts: [{name: a, mountPath: /a, subPath: b}]\nvolumes: [{name: a, configMap: {name: other}}]", "", ""},
		{"mounts: [{name: a, mountPath: /a, subPath: b}]\nvolumes: [{name: a, emptyDir: {}}]", "", ""},

		{"copies: 2", "warning name copies", ""},
		{"objects: [{apiVersion: v1, kind: Service, metadata: {name: web, namespace: default}, spec: {ports: [{port: 1}]}}]", "warning name objects[0].metadata.name", ""},
		{"objects: [{apiVersion: v1, kind: ServiceAccount, metadata: {name: web, namespace: other}}]", "", ""},
	})
}

func TestAFieldThatDoesNotDecodeHidesNoPodSecurityError(t *testing.T) {
	var config check.Config
	if err := config.SetPodSecurity("baseline"); err != nil {
		t.Fatal(err)
	}
	runMistakes(t, laterChart, config, []mistake{
		{"hostNetwork: true\nresources: {limits: {memory: 5MB}}", "error pod-security hostNetwork; error quantity resources.limits.memory", ""},
		{"hostNetwork: true\nresources: {limits: [a]}", "error pod-security hostNetwork; error type resources.limits", ""},
	})
}

func TestAChartsOwnTwinIsReported(t *testing.T) {
	const account = "apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: a}\n"
	runMistakes(t, chartOf(t, map[string]string{"templates/a.yaml": account, "templates/b.yaml": account}), check.Config{}, []mistake{{"{}", "warning name", ""}})
}

func TestTextThatDoesNotArrive(t *testing.T) {
	const first, last = "-----BEGIN CERTIFICATE-----", "-----END CERTIFICATE-----"
	const pem, route = first + "\nMIIBszCCAVmgAwIBAgIU\nQUJD\n" + last + "\n", "alerting: {route: {routes: [{receiver: nobody, matchers: "
	runMistakes(t, laterChart, check.Config{}, []mistake{
		{"greeting: '#hello'", "warning quoting greeting", `greeting: '"#hello"'`},
		{"greeting: '!hello'", "warning quoting greeting", ""},
		{"greeting: '&hello world'", "warning quoting greeting", ""},
		{"channel: '#alerts'", "warning quoting channel", ""},
		{"quoted: '#hello'\npassword: '&abc'", "", ""},
		{"channel: '!env CHANNEL'", "", ""},
		{"greeting: '!!str 5'", "", ""},
		{"greeting: 'a#b'", "", ""},

		{"certificate: >\n  " + strings.ReplaceAll(pem, "\n", "\n  "), "warning embedded certificate", "certificate: " + strconv.Quote(pem)},
		{"certificate: " + strings.ReplaceAll(pem, "\n", "\n  "), "warning embedded certificate", "certificate: " + strconv.Quote(pem)},
		{"secrets: {chain: '" + strings.ReplaceAll(pem+pem, "\n", " ") + "'}", "warning embedded secrets.chain", "secrets: {chain: " + strconv.Quote(pem+pem) + "}"},
		{"certificate: " + strconv.Quote(pem), "", ""},
		{"certificate: '" + strings.ReplaceAll(pem, "\n", `\n`) + "'", "", ""},
		{"certificate: " + first + " ... " + last, "", ""},

		{route + "[team=a, severity]}]}}", "warning embedded alerting.route.routes[0].matchers[1]", ""},
		{route + `['job=~"*"']}]}}`, "warning embedded alerting.route.routes[0].matchers[0]", ""},
		{route + "[{severity: critical}]}]}}", "warning embedded alerting.route.routes[0].matchers[0]", ""},
		{`alerting: {inhibit_rules: [{source_matchers: ['severity="a']}]}`, "warning embedded alerting.inhibit_rules[0].source_matchers[0]", ""},
		{route + `['severity = critical', '{a="b", c!~"d$"}']}]}}`, "", ""},
		{route + `['"service.name"="web"', 'a=two words']}]}}`, "", ""},
		{route + "['${MATCHER}']}]}}", "", ""},
		{route + "[one, two]}]}}", "warning embedded alerting.route.routes[0].matchers[0]; warning embedded alerting.route.routes[0].matchers[1]", ""},
		{"alerting: {route: {routes: [{receiver: one}, {receiver: two}]}}", "warning reference alerting.route.routes[0].receiver; warning reference alerting.route.routes[1].receiver", ""},
		{"moreSources: |\n  groups:\n  - rules:\n    - {alert: A, expr: 'sum(up'}\n    - {alert: B, expr: 'up[5m'}\n", "warning embedded moreSources; warning embedded moreSources", ""},

		{"rules: {window: 5 minutes}", "warning embedded rules.window", ""},
		{"rules: {by: job instance}", "warning embedded rules.by", ""},
		{"rules: {compare: '=>'}", "warning embedded rules.compare", ""},
		{"rules: {function: rtae}", "warning embedded rules.function", ""},
		{"rules: {metric: 'errors{code=500}'}", "warning embedded rules.metric", ""},
		{"rules: {window: ''}", "warning embedded rules.window", ""},
		{"rules: {window: 1h, by: 'job, pod', compare: '>='}", "", ""},

		{`--set password=a\db`, "warning set-flag password", `password: 'a\db'`},
		{`--set quoted=C:\Users\me`, "warning set-flag quoted", `quoted: 'C:\Users\me'`},
		{`--set words[0]=^\w+\,b`, "warning set-flag words[0]", ""},
		{`--set quoted=a\\b`, "", ""},
		{`--set quoted=a\,b\.c`, "", ""},
		{`--set quoted=\$HOME`, "", ""},

		{"--set password={x}", "error template password", "password: '{x}'"},
		{"--set quoted={a,b}", "warning type quoted", "quoted: '{a,b}'"},
		{"--set ranges=[]", "error template ranges", "sure ranges: []"},
		{"--set volumes=[]", "error template volumes", "sure volumes: []"},
		{"--set quoted=[]", "", ""},

		{"resources:\nlimits:\n  cpu: 1\n", "warning unused-key limits", "resources: {limits: {cpu: 1}}"},
		{"dnsConfig:\nsearches: [a.example]\n", "warning unused-key searches", "dnsConfig: {searches: [a.example]}"},
		{"resources:\n  limits:\n  cpu: 1\n", "error field resources.cpu", "resources: {limits: {cpu: 1}}"},
		{"resources: {}\nlimits: {cpu: 1}\n", "warning unused-key limits", "resources: {}"},
	})
}

// noise returns text that does not compress.
func noise(size int) string {
	var b strings.Builder
	for i := 0; b.Len() < size; i++ {
		sum := sha256.Sum256(fmt.Append(nil, size, i))
		b.WriteString(base64.RawStdEncoding.EncodeToString(sum[:]))
	}
	return b.String()
}

func argoCD(apply helm.Apply, sync helm.Sync) check.Config {
	return check.Config{Helm: model.HelmChoice{Version: helm.Three, Apply: apply}, Sync: &sync}
}

func TestTooLargeForAClientSideApply(t *testing.T) {
	large := strings.Repeat("x", 270_000)
	object := func(annotations, text string) string {
		return "objects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a, annotations: {" + annotations + "}}, data: {a: '" + text + "'}}]"
	}
	runMistakes(t, laterChart, argoCD(helm.ArgoCDClientSide, helm.Sync{}), []mistake{
		{"quoted: " + large, "error annotation quoted", ""},
		{"quoted: '" + strings.Repeat("<", 50_000) + "'", "error annotation quoted", ""}, // JSON spends six bytes on each
		{"account: {annotations: {a: " + large[:140_000] + "}}", "error annotation account.annotations.a", ""},
		{"quoted: " + large[:250_000], "", ""},
		{object("argocd.argoproj.io/sync-options: Replace=true", large), "", ""},
	})
	runMistakes(t, laterChart, argoCD(helm.ArgoCDServerSide, helm.Sync{}), []mistake{
		{object("argocd.argoproj.io/sync-options: ServerSideApply=false", large), "error annotation objects[0].data.a", ""},
		{"quoted: " + large, "", ""},
	})
	runMistakes(t, laterChart, argoCD(helm.ArgoCDClientSide, helm.Sync{Options: []string{"Replace=true"}}), []mistake{{"quoted: " + large, "", ""}})
}

func TestTooLargeForHelmsSecret(t *testing.T) {
	runMistakes(t, laterChart, check.Config{}, []mistake{
		{"replicas: 2\nquoted: " + noise(550_000), "error chart quoted", ""}, // the values are stored too
		{"quoted: " + noise(450_000), "", ""},
		{"quoted: " + strings.Repeat("x", 900_000), "", ""},
	})
	const account = "apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: a}\n"
	heavy := chartOf(t, map[string]string{"templates/a.yaml": account, "notes.txt": noise(1_000_000)})
	runMistakes(t, heavy, check.Config{}, []mistake{{"{}", "error chart", ""}})
	runMistakes(t, heavy, argoCD(helm.ArgoCDServerSide, helm.Sync{}), []mistake{{"{}", "", ""}})
	runMistakes(t, chartOf(t, map[string]string{
		"templates/a.yaml": account + "{{ if .Values.all }}\n---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: a, annotations: {helm.sh/hook: pre-install}}\ndata: {a: {{ include \"text\" . }}}\n{{ end }}",
		"values.yaml":      "all: false", "templates/_own.tpl": "{{/* " + noise(200_000) + " */}}",
		"charts/b/Chart.yaml": "apiVersion: v2\nname: b\nversion: 1.0.0\n", "charts/b/templates/_b.tpl": `{{ define "text" }}` + noise(900_000) + "{{ end }}",
	}), check.Config{}, []mistake{{"all: true", "error chart all", ""}, {"all: false", "", ""}}) // a subchart's files are not stored
}

func TestSecretsThatArgoCDMakesAnew(t *testing.T) {
	chart := chartOf(t, map[string]string{
		"values.yaml": "name: ''\npassword: ''\nexisting: ''\ntls: false\ntoken: given\nsalted: ''\nonce: false\nroll: false\n",
		"templates/a.yaml": `{{- if not .Values.existing }}
apiVersion: v1
kind: Secret
metadata: {name: a{{ .Values.name }}}
stringData:
  password: {{ .Values.name }}{{ .Values.password | default (randAlpha 9) }}
{{- end }}
---
apiVersion: v1
kind: Secret
metadata:
  name: b
  annotations: { {{- if .Values.once }}helm.sh/hook: pre-install{{ else if .Values.roll }}roll: {{ randAlpha 5 }}{{ end -}} }
stringData:
  token: {{ if .Values.token }}{{ .Values.token }}{{ else }}{{ uuidv4 }}{{ end }}
  {{- with .Values.salted }}
  users: {{ htpasswd "a" . }}
  {{- end }}
`})
	runMistakes(t, chart, argoCD(helm.ArgoCDClientSide, helm.Sync{}), []mistake{
		{"{}", "warning release password", ""},
		{"{password: a, token: ''}", "warning release token", ""},
		{"{password: a, salted: b}", "warning release", ""},
		{"existing: mine", "", ""},
		{"{password: a, roll: true}", "", ""},
		{"{password: a, token: '', once: true}", "", ""},
	})
	ignoring := func(d helm.IgnoredDifference) check.Config {
		return argoCD(helm.ArgoCDClientSide, helm.Sync{Ignored: []helm.IgnoredDifference{d}})
	}
	runMistakes(t, chart, ignoring(helm.IgnoredDifference{Kind: "Secret", JSONPointers: []string{"/data/other"}}), []mistake{{"{}", "warning release password", ""}})
	runMistakes(t, chart, ignoring(helm.IgnoredDifference{Kind: "Secret", Name: "a", Other: true}), []mistake{{"{}", "", ""}})
	runMistakes(t, chart, check.Config{}, []mistake{{"{}", "", ""}})
}
