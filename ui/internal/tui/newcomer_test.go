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

// tell opens a chart on an empty file, presses each line's keys, and logs how many that took.
func tell(t *testing.T, chart, story, want string) *driver {
	t.Helper()
	file := uitest.Write(t, filepath.Join(t.TempDir(), "values.yaml"), "")
	d, presses := open(t, chart, "-f", file, "--offline"), 0
	d.file = file
	for _, key := range strings.Fields(story) {
		d.Press(key)
		presses++
		if keyNamed(key).Type == tea.KeyRunes {
			presses += utf8.RuneCountInString(key) - 1
		}
	}
	t.Logf("%d key presses", presses)
	return d.Saves(want).Hides("✖")
}

// The letters before each tab only narrow a list that is on the screen.
func TestSweepANewcomerConfiguresAppTemplate(t *testing.T) {
	tell(t, testchart.Real(t, "app-template"), `
		/ controllers enter a main tab con tab app tab im tab r tab enter nginx enter
		a t tab enter 1.27 enter
		h A pr tab l tab e tab enter tab enter
		/ service enter a web tab co tab enter main enter
		a po tab http tab p tab enter 80 enter
		/ ingress enter a web tab h tab h tab enter shop.example.com enter / enter
		a s tab id tab enter web enter
		/ persistence enter a data tab si tab enter 1Gi enter ReadWriteOnce enter
	`, `controllers:
  main:
    containers:
      app:
        image:
          repository: nginx
          tag: 1.27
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

func TestSweepANewcomerConfiguresPrometheus(t *testing.T) {
	tell(t, testchart.Real(t, testchart.Large), `
		/ prometheusSpec.storageSpec enter a v tab sp tab res tab r tab tab enter 50Gi enter
		/ prometheusSpec.tol enter a k tab enter pool enter
		a o tab enter tab enter
		/ prometheusSpec.aff enter a tab r tab tab tab enter tab enter In enter
		a v tab enter linux enter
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
`).Press("/", "prometheus disk size").Shows("› prometheus.prometheusSpec.storageSpec.volumeClaimTemplate")
}
