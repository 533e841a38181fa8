//go:build integration && unix

package ui

import (
	"encoding/base64"
	"fmt"
	"os/exec"
	"path/filepath"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const looksUp = `{{- $p := "none" }}
{{- if .Values.lookup }}{{ $p = (lookup "v1" "Secret" .Release.Namespace "ext").data.pw | b64dec }}{{ end }}
{{- if .Values.fail }}{{ fail (printf "bad %s %s" $p .Values.apiKey) }}{{ end }}
apiVersion: v1
kind: ConfigMap
metadata: {name: config}
data:
  url: "db/{{ $p | urlquery }}"
  plain: {{ $p | quote }}
  json: {{ dict "v" $p | toJson | quote }}
  basic: {{ printf "u:%s" $p | b64enc }}
---
apiVersion: v1
kind: Secret
metadata: {name: own}
immutable: true
stringData: {a: {{ .Values.conn | quote }}}
`

func TestLiveWhatLookupFindsOrFoundIsHidden(t *testing.T) {
	t.Parallel()
	s := newSite(t, 3)
	chart := s.chart(map[string]string{"values.yaml": "lookup: true\nfail: false\nconn: ''\napiKey: ''\n", "templates/a.yaml": looksUp})
	s.apply(`{apiVersion: v1, kind: Secret, metadata: {name: ext}, stringData: {pw: "LEAK&old/1"}}`)
	s.must(s.helm("install", "web", chart, "--set", "apiKey=LEAK-api,conn=LEAK-conn"))
	hidden := []string{"!LEAK", "!" + base64.StdEncoding.EncodeToString([]byte("u:LEAK"))}
	s.says(s.all("diff", "web", chart, "--reuse-values", "--set", "lookup=false"), append(hidden, `plain: "none"`)...)

	s.apply(`{apiVersion: v1, kind: Secret, metadata: {name: ext}, stringData: {pw: "LEAK&new/2"}}`)
	s.kubectl("patch", "configmap", "config", "-p", `{"data": {"plain": "by-hand"}}`)
	s.says(s.all("diff", "web", chart), append(hidden, "db/*** (before)", "db/*** (after)", "by-hand")...)
	s.says(s.all("check", "web", chart), append(hidden, "by-hand", "checking against test")...)
	for _, command := range []string{"check", "diff"} {
		s.says(s.all(command, "web", chart, "--reuse-values", "--set", "fail=true"), append(hidden, "bad *** ***")...)
	}
	s.says(s.all("check", "web", chart, "--set", "lookup=true,conn=LEAK-other"), append(hidden, "when `immutable` is set", "--set …,conn=***", "the earlier value, which is secret")...)
}

// asFlux installs a release as Flux does with a targetNamespace: with its labels, and the record in another namespace.
func (s *site) asFlux(storage *site, chart string, args ...string) {
	s.must(s.helm(append([]string{"install", "web", chart}, args...)...))
	const name = "sh.helm.release.v1.web.v1"
	record, err := s.client.CoreV1().Secrets(s.namespace).Get(s.Context(), name, metav1.GetOptions{})
	if err == nil {
		record.ObjectMeta = metav1.ObjectMeta{Name: name, Labels: record.Labels}
		_, err = s.client.CoreV1().Secrets(storage.namespace).Create(s.Context(), record, metav1.CreateOptions{})
	}
	if err != nil {
		s.Fatal(err)
	}
	s.kubectl("delete", "secret", name)
}

func TestLiveAReleaseOfFluxKeepsItsSecretsAndItsHome(t *testing.T) {
	t.Parallel()
	s, storage := newSite(t, 3), newSite(t, 3)
	chart := s.chart(map[string]string{"values.yaml": "size: 1\nenv: {}\n", "templates/a.yaml": fmt.Sprintf(`apiVersion: v1
kind: ConfigMap
metadata:
  name: config
  labels: {helm.toolkit.fluxcd.io/name: web, helm.toolkit.fluxcd.io/namespace: %s}
data: {all: {{ toJson .Values | quote }}}`, storage.namespace)})
	s.asFlux(storage, chart, "--set", "size=2,env.DB=LEAK-flux")
	for _, more := range []string{"", "  upgrade: {preserveValues: true}\n"} {
		release := s.file(fmt.Sprintf(`apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: web, namespace: %s}
spec:
  targetNamespace: $NS
  releaseName: web
  chart: {spec: {chart: app, sourceRef: {kind: HelmRepository, name: a}}}
  valuesFrom: [{kind: Secret, name: web-values}]
  values: {size: 3}
%s`, storage.namespace, more))
		for _, form := range [][]string{{"--as", "flux"}, {"--merged"}, {"--minimal"}} {
			s.says(s.all(append([]string{"export", release, "--chart", chart}, form...)...), "size: 3", "env.DB may be secret, and is left out", "!LEAK")
		}
	}

	owner := "HelmRelease " + storage.namespace + "/web"
	s.says(storage.all("list"), "web   "+s.namespace, s.namespace+"/web: Flux owns it, as the "+owner+"; its record is in "+storage.namespace)
	for _, named := range []*site{s, storage} {
		s.says(named.all("check", "web"), "No errors or warnings", "Flux owns web", "!no longer in the cluster")
		s.says(named.all("export", "web", "--as", "upgrade"), "would make a second copy; change it in Flux's "+owner, "!--namespace")
	}
	s.says(storage.all("export", "web", chart, "--as", "upgrade"), "would make a second copy")
}

func TestLiveTheCommandSaysWhatItsChartIs(t *testing.T) {
	s, cache := newSite(t, 3), t.TempDir()
	t.Setenv("HELM_REPOSITORY_CACHE", cache)
	t.Setenv("HELM_DRIVER", "configmap")
	const template = "{apiVersion: v1, kind: ConfigMap, metadata: {name: {{ .Release.Name }}}, data: {image: {{ .Values.image }}}}"
	original := s.chart(map[string]string{"values.yaml": "image: one\nunset: null\n", "templates/a.yaml": template})
	s.must(s.helm("package", original, "-d", cache))
	archive := filepath.Join(cache, "app-1.0.0.tgz")

	s.must(s.helm("install", "copy", s.chart(map[string]string{"values.yaml": "image: other\n", "templates/a.yaml": template})))
	s.says(s.all("diff", "copy"), "no changes")
	s.says(s.all("export", "copy", "--as", "upgrade"), "helm upgrade copy CHART", "other defaults than the chart that is installed: image", "HELM_DRIVER=configmap", "!post-renderer")

	s.must(s.helm("install", "reused", original, "--set", "image=two"))
	s.must(s.helm("upgrade", "reused", original, "--reuse-values"))
	s.says(s.all("export", "reused", "--as", "upgrade"), archive, "names a copy in a cache", "!other defaults", "!post-renderer")

	sed, err := exec.LookPath("sed")
	if err != nil {
		t.Fatal(err)
	}
	s.must(s.helm("install", "piped", original, "--post-renderer", sed, "--post-renderer-args", "s/one/three/"))
	s.says(s.all("export", "piped", "--as", "upgrade"), "the command changes ConfigMap/piped; if a post-renderer")
}
