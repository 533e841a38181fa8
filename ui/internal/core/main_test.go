package core

import (
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"helm-tweak/render"
	"helm-tweak/render/remote"
	"helm-tweak/ui/internal/tui/uitest"
)

func TestMain(m *testing.M) {
	render.RunWorker()
	scratch, err := os.MkdirTemp("", "helm-tweak-test-")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(scratch)
	uitest.Isolate(scratch)
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newSession(t *testing.T) *Session {
	s := &Session{}
	s.Writer.Hasty = true
	t.Cleanup(s.Close)
	return s
}

// offline is the target that the tests start from.
var offline = Target{Fetcher: remote.Fetcher{Offline: true}}

// A fileTree is the text of each file, by its path from the top of a repository.
type fileTree map[string]string

func (files fileTree) writeTo(t *testing.T, dir string) {
	t.Helper()
	for name, text := range files {
		uitest.Write(t, filepath.Join(dir, name), text)
	}
}

// checkout returns a new git checkout of the files.
func (files fileTree) checkout(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	files.writeTo(t, dir)
	uitest.Commit(t, dir)
	return dir
}

func readTree(t *testing.T, dir string) fileTree {
	t.Helper()
	files := fileTree{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if name == ".git" {
			return fs.SkipDir
		}
		if err == nil && !entry.IsDir() {
			files[name] = uitest.Read(t, filepath.Join(dir, name))
		}
		return err
	}))
	return files
}

// addChart adds a chart that prints its replicas, and its config and auth as a ConfigMap and a Secret.
func (files fileTree) addChart(dir, name, version, replicas string) fileTree {
	files[dir+"/Chart.yaml"] = "apiVersion: v2\nname: " + name + "\nversion: " + version + "\n"
	files[dir+"/values.yaml"] = replicas + ": 1\ntag: a\nconfig: {}\nauth: {}\n"
	files[dir+"/templates/all.yaml"] = strings.ReplaceAll(`apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-{{ .Chart.Name }}
  annotations:
    replicas: {{ .Values.REPLICAS | quote }}
    tag: {{ .Values.tag | quote }}
data:
  {{- toYaml .Values.config | nindent 2 }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}-{{ .Chart.Name }}
stringData:
  {{- toYaml .Values.auth | nindent 2 }}
`, "REPLICAS", replicas)
	return files
}

func application(name, environment, chart string, valueFiles ...string) string {
	return `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: ` + name + "-" + environment + ", labels: {env: " + environment + `}}
spec:
  destination: {namespace: ` + environment + `}
  source:
    repoURL: https://git.example.com/shop.git
    path: ` + chart + `
    helm:
      valueFiles: [` + strings.Join(valueFiles, ", ") + "]\n"
}

// previews is an ApplicationSet with a generator.
func previews(generator, chart, valueFile string) string {
	return `apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: previews}
spec:
  generators:
    - ` + generator + `
  template:
    metadata: {name: 'preview-{{number}}'}
    spec:
      destination: {namespace: 'pr-{{number}}'}
      source:
        repoURL: https://git.example.com/shop.git
        path: ` + chart + `
        helm: {valueFiles: [` + valueFile + "]}\n"
}

const pullRequests = "pullRequest: {github: {owner: acme, repo: shop}}"

func helmRelease(spec string) string {
	return "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: web, namespace: shop}\nspec:\n" + spec
}

const fluxChart = "  chart:\n    spec:\n      chart: ./charts/web-1\n      sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}\n"

func fluxKustomization(environment, spec string) string {
	return "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: apps, namespace: flux-system}\n" +
		"spec:\n  sourceRef: {kind: GitRepository, name: flux-system}\n  path: ./apps/" + environment + "\n" + spec
}

func kubeSecret(namespace, name, stringData string) string {
	return "apiVersion: v1\nkind: Secret\nmetadata: {name: " + name + ", namespace: " + namespace + "}\nstringData:\n" + indented(stringData, 2)
}

func indented(text string, by int) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		b.WriteString(strings.Repeat(" ", by) + line)
	}
	return b.String()
}
