package tui

import (
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	tea "github.com/charmbracelet/bubbletea"

	"helm-tweak/testdata/testchart"
	"helm-tweak/ui/internal/tui/uitest"
)

// tell opens a chart on an empty file at 80x24, and has a story make that file.
func tell(t *testing.T, chart, story, want string) *driver {
	t.Helper()
	file := uitest.Write(t, filepath.Join(t.TempDir(), "values.yaml"), "")
	d := open(t, chart, "-f", file, "--offline").Resize(80, 24)
	d.file = file
	return d.Tell(story, want).FileIs(want).Hides("✖")
}

// Tell presses a story's keys, in which ␣ is a space, and saves. That may take
// at most 0.7 key presses for each character of the YAML that it makes.
func (d *driver) Tell(story, yaml string) *driver {
	d.Helper()
	presses := 0
	for key := range strings.FieldsSeq(story + " ctrl+s") {
		d.Press(strings.ReplaceAll(key, "␣", " "))
		presses++
		if keyNamed(key).Type == tea.KeyRunes {
			presses += utf8.RuneCountInString(key) - 1
		}
	}
	ratio := float64(presses) / float64(len(yaml))
	d.Logf("%d key presses for %d characters: %.2f", presses, len(yaml), ratio)
	if ratio > 0.7 {
		d.Errorf("that is more than 0.7")
	}
	return d
}

// The letters before each tab only narrow a list that is on the screen.
func TestSweepANewcomerConfiguresAppTemplate(t *testing.T) {
	tell(t, testchart.Real(t, "app-template"), `
		/ controllers enter a main tab con tab app tab im tab r tab nginx enter
		a t tab 1.27 enter
		h A env tab TZ:␣UTC enter
		h A pr tab l tab e tab tab enter
		/ service enter a web tab co tab main enter
		a po tab http tab 80 enter
		/ ingress enter a web tab h tab shop.example.com enter / enter
		a s tab id tab web enter
		/ persistence enter a data tab si tab 1Gi enter ReadWriteOnce enter
	`, `controllers:
  main:
    containers:
      app:
        image:
          repository: nginx
          tag: 1.27
        env:
          TZ: UTC
        probes:
          liveness:
            enabled: true
service:
  web:
    controller: main
    ports:
      http:
        port: 80
ingress:
  web:
    hosts:
      - host: shop.example.com
        paths:
          - path: /
            service:
              identifier: web
persistence:
  data:
    size: 1Gi
    accessMode: ReadWriteOnce
`).Press("o").Shows("Deployment/", "Service/", "Ingress/", "PersistentVolumeClaim/")
}

func TestSweepGrafanaGetsOAuthADataSourceAndAClaim(t *testing.T) {
	tell(t, testchart.Real(t, "grafana"), `
		/ grafana.ini enter a auth.generic_oauth tab enabled:␣true enter
		a client_id:␣grafana enter
		a auth_url:␣https://sso.example.com/auth enter
		/ datasources enter a tab d tab n tab Prometheus enter
		a t tab prometheus enter
		a u tab http://prometheus:9090 enter
		/ pers␣ena enter ␣
		a si tab 5Gi enter
	`, `grafana.ini:
  auth.generic_oauth:
    enabled: true
    client_id: grafana
    auth_url: https://sso.example.com/auth
datasources:
  datasources.yaml:
    datasources:
      - name: Prometheus
        type: prometheus
        url: http://prometheus:9090
persistence:
  enabled: true
  size: 5Gi
`).Press("o").Shows("PersistentVolumeClaim/")
}

func TestSweepAlertmanagerGetsASlackReceiver(t *testing.T) {
	tell(t, testchart.Real(t, testchart.Large), `
		/ config.receivers enter a tab slack enter
		a slack_configs tab -␣channel:␣#alerts enter
		a api_url_file:␣/etc/slack/url enter
		/ route.receiver enter e ctrl+u slack enter
	`, `alertmanager:
  config:
    receivers:
      - name: 'null'
      - name: slack
        slack_configs:
          - channel: "#alerts"
            api_url_file: /etc/slack/url
    route:
      receiver: slack
`).Shows("receiver: slack")
}

func TestSweepDatadogGetsASecretLogsAndAPM(t *testing.T) {
	tell(t, testchart.Real(t, "datadog"), `
		/ apiKeyEx enter e dd-secret enter
		/ logs␣enabled enter ␣ j ␣
		/ apm␣portE enter ␣
	`, `datadog:
  apiKeyExistingSecret: dd-secret
  logs:
    enabled: true
    containerCollectAll: true
  apm:
    portEnabled: true
`).Press("o", "daemon").Shows("DaemonSet/")
}

// The YAML is the lines that lead to the tag in each of the two files.
func TestATagIsRaisedAndPromoted(t *testing.T) {
	d := browse(t, uitest.ThreeEnvironments(t))
	d.Resize(80, 24).Tell("web␣st enter / tag enter e ctrl+u 2.2.0 enter C p enter", strings.Repeat("  values:\n    image:\n      tag: 2.2.0\n", 2))
	d.Shows("Save 2 files, changing 2 releases?").Press("enter").Shows("saved apps/production/", "apps/staging/web.yaml")
}

func TestSweepANewcomerConfiguresPrometheus(t *testing.T) {
	tell(t, testchart.Real(t, testchart.Large), `
		/ prometheusSpec.storageSpec enter a v tab sp tab res tab r tab tab 50Gi enter
		/ prometheusSpec.tol enter a k tab pool enter
		a o tab tab enter
		/ prometheusSpec.aff enter a tab r tab tab tab enter In enter
		a v tab linux enter
	`, `prometheus:
  prometheusSpec:
    storageSpec:
      volumeClaimTemplate:
        spec:
          resources:
            requests:
              storage: 50Gi
    tolerations:
      - key: pool
        operator: Exists
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms:
            - matchExpressions:
                - key: kubernetes.io/os
                  operator: In
                  values:
                    - linux
`).Press("/", "prometheus disk size").Shows("› prometheus.", "…", "spec.resources.requests.storage")
}
