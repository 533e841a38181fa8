//go:build integration && unix

package ui

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"k8s.io/client-go/tools/clientcmd"

	"helm-tweak/testdata/testchart"
	"helm-tweak/ui/internal/tui/uitest"
)

// Each version's own binary installs into the server that .ci/with-apiserver starts.
func TestErrorsAreWhatAnInstallRefuses(t *testing.T) {
	config, err := clientcmd.BuildConfigFromFlags("", cmp.Or(os.Getenv("KUBECONFIG"), "absent"))
	if err != nil || !strings.HasPrefix(config.Host, "https://127.0.0.1:") {
		t.Fatal("run this test under .ci/with-apiserver")
	}
	t.Setenv("HELM_KUBECONTEXT", "")
	t.Setenv("HELM_KUBEAPISERVER", "")
	pod := func(container, spec string) string {
		return "{apiVersion: v1, kind: Pod, metadata: {name: '{{ .Release.Name }}'}, spec: {containers: [{name: a, image: 'b:1', " + container + "}], " + spec + "}}\n"
	}
	for i, c := range []struct {
		name, manifest string
		refusedBy      string
	}{
		{name: "sound", manifest: pod("", "")},
		{name: "env name", manifest: pod("env: [{name: A}, {name: A}]", ""), refusedBy: "4"},
		{name: "container port", manifest: pod("ports: [{containerPort: 80}, {containerPort: 80, protocol: TCP}]", ""), refusedBy: "4"},
		{name: "port of two protocols", manifest: pod("ports: [{containerPort: 53}, {containerPort: 53, protocol: UDP}]", "")},
		{name: "pull secret", manifest: pod("", "imagePullSecrets: [{name: a}, {name: a}]"), refusedBy: "4"},
		{name: "host alias", manifest: pod("", "hostAliases: [{ip: 10.0.0.1}, {ip: 10.0.0.1}]"), refusedBy: "4"},
		{name: "null item", manifest: pod("", "imagePullSecrets: [null]"), refusedBy: "4"},
		{name: "unknown null", manifest: pod("", "unheardOf: null"), refusedBy: "4"},
		{name: "object twice", manifest: pod("", "") + "---\n" + pod("", ""), refusedBy: "3"},
	} {
		dir := t.TempDir()
		uitest.Write(t, filepath.Join(dir, "Chart.yaml"), "{apiVersion: v2, name: app, version: 1.0.0}")
		uitest.Write(t, filepath.Join(dir, "templates", "pod.yaml"), c.manifest)
		for _, major := range []int{3, 4} {
			v, release := strconv.Itoa(major), fmt.Sprintf("row%d-helm%d", i, major)
			out, err := exec.Command(testchart.HelmOf(t, major), "install", release, dir).CombinedOutput()
			if (err != nil) != (c.refusedBy == v) {
				t.Errorf("%s: Helm %s gives %v: %s", c.name, v, err, out)
			}
			out, err = exec.Command(binary(t), "check", release, dir, "--helm", v).CombinedOutput()
			if (exitStatus(err) == 1) != (c.refusedBy == v) {
				t.Errorf("%s: check --helm %s gives %v: %s", c.name, v, err, out)
			}
		}
	}
}

// These are the reasons for the form of plugin.yaml and for the ways to install that the docs give.
func TestWhatEachHelmTakesAsAPlugin(t *testing.T) {
	plugin := func(text string) string {
		return filepath.Dir(uitest.Write(t, filepath.Join(t.TempDir(), "small", "plugin.yaml"), text))
	}
	plain := plugin("{name: small, version: 1.0.0, platformCommand: [{command: echo}]}")
	versioned := plugin("{apiVersion: v1, type: cli/v1, name: small, version: 1.0.0, runtime: subprocess, runtimeConfig: {platformCommand: [{command: echo}]}}")
	archive := filepath.Join(t.TempDir(), "small-1.0.0.tgz")
	outputOf(t, filepath.Dir(plain), nil, "tar", "-czf", archive, "small")
	uitest.Commit(t, plain)
	for _, c := range []struct {
		args    []string
		takenBy string
	}{
		{[]string{plain}, "3 4"},
		{[]string{versioned}, "4"},
		{[]string{"file://" + plain}, "3"},
		{[]string{"file://" + plain, "--verify=false"}, "4"},
		{[]string{archive}, ""},
		{[]string{archive, "--verify=false"}, "4"},
	} {
		for _, major := range []int{3, 4} {
			cmd := exec.Command(testchart.HelmOf(t, major), append([]string{"plugin", "install"}, c.args...)...)
			cmd.Env = append(os.Environ(), "HELM_DATA_HOME="+t.TempDir(), "HELM_CACHE_HOME="+t.TempDir(), "HELM_CONFIG_HOME="+t.TempDir())
			if out, err := cmd.CombinedOutput(); (err == nil) != strings.Contains(c.takenBy, strconv.Itoa(major)) {
				t.Errorf("%v: Helm %d gives %v: %s", c.args, major, err, out)
			}
		}
	}
}
