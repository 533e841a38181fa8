package check_test

import (
	"fmt"
	"strings"
	"testing"

	"helm-tweak/render/check"
)

// Each item prints all values where they do not belong, so each trial changes every document.
func TestPastItsBudgetACheckReportsFaultsWithoutKeys(t *testing.T) {
	dir := chartOf(t, map[string]string{"values.yaml": "pods: []\nfiller: ''\n", "templates/pods.yaml": `{{ range .Values.pods }}
---
apiVersion: v1
kind: Pod
metadata:
  name: {{ .name }}
  annotations: {digest: {{ toJson $.Values | sha256sum | quote }}, filler: {{ repeat 50000 "f" }}}
spec:
  containers: [{name: a, image: a}]
  {{ .name | upper }}: 1
{{ end }}`})
	const pods = 40
	values := "pods:\n"
	for i := range pods {
		values += fmt.Sprintf("- name: pod%d\n", i)
	}
	found := open(t, dir, check.Config{}).check(file(t, values))
	targets, untraced := 0, 0
	for _, f := range found {
		if f.Severity != check.Error || f.Untraced != strings.Contains(f.Message, "its key was not traced") || f.Untraced != (len(f.Key) == 0) || f.Line == 0 {
			t.Errorf("got %s", describe([]check.Finding{f}))
		}
		if targets += len(f.Targets); f.Untraced {
			untraced++
		}
	}
	if targets != pods || untraced == 0 || untraced == len(found) {
		t.Errorf("got %d findings on %d pods, %d of them untraced", len(found), targets, untraced)
	}
}
