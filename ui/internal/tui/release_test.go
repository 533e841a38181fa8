package tui

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"helm-tweak/ui/internal/tui/uitest"
)

// The heads of manifests whose chart is shop, each up to where its values go.
const (
	argoHead = `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: web}
spec:
  source:
    chart: shop
    helm:
`
	fluxHead = `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: web}
spec:
  chart: {spec: {chart: shop, sourceRef: {kind: HelmRepository, name: charts}}}
`
	operatorHead = "apiVersion: helm.fluxcd.io/v1\nkind: HelmRelease\nmetadata: {name: web}\nspec:\n"
	kubeappsHead = "apiVersion: helm.bitnami.com/v1\nkind: HelmRelease\nmetadata: {name: web}\nspec:\n"
	k3sHead      = "apiVersion: helm.cattle.io/v1\nkind: HelmChart\nmetadata: {name: web}\nspec:\n"
	portMap      = "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: ports}\ndata: {web: \"82\", args: 'a,b'}\n"
)

// startRelease opens the shop chart with a manifest that holds text.
func startRelease(t *testing.T, text string) *driver {
	t.Helper()
	file := uitest.Write(t, filepath.Join(t.TempDir(), "web.yaml"), text)
	d := open(t, file, "--chart", uitest.Shop())
	d.file = file
	return d
}

func TestEachFaultOfAManifestHasAFix(t *testing.T) {
	for name, c := range map[string]struct{ head, before, severity, message, after string }{
		"Argo CD object for a string": {argoHead, "      values:\n        replicaCount: 2 # ours\n", "error", "must be a string",
			"      valuesObject:\n        replicaCount: 2 # ours\n"},
		"Argo CD string for an object": {argoHead, "      valuesObject: |\n        replicaCount: 2\n", "error", "must be an object",
			"      values: |\n        replicaCount: 2\n"},
		"Kubeapps object for a string": {kubeappsHead, "  values:\n    replicaCount: 2 # ours\n", "error", "must be a string",
			"  values: |\n    replicaCount: 2 # ours\n"},
		"object with an alias": {kubeappsHead, "  version: &v warn\n  values:\n    logLevel: *v\n", "error", "must be a string",
			"  version: &v warn\n  values: |\n    logLevel: warn\n"},
		"operator string for an object": {operatorHead, "  values: |\n    replicaCount: 2\n", "error", "must be an object",
			"  values:\n    replicaCount: 2\n"},
		"Flux string for an object": {fluxHead, "  values: |\n    replicaCount: 2 # ours\n", "warning", "silently ignores",
			"  values:\n    replicaCount: 2 # ours\n"},
		"hidden values": {argoHead, "      values: |\n        logLevel: warn\n        replicaCount: 5\n      valuesObject:\n        replicaCount: 2\n", "warning", "never merges",
			"      valuesObject:\n        replicaCount: 2\n        logLevel: warn\n"},
		"quoted name": {argoHead, "      parameters:\n        - name: service.annotations.\"a.io/b\"\n          value: x\n", "error", "become part of the key",
			"      parameters:\n        - name: service.annotations.a\\.io/b\n          value: x\n"},
		"blanked variable": {argoHead, "      parameters:\n        - {name: store.country, value: D$E}\n", "warning", "replaces $E with nothing",
			"      parameters:\n        - {name: store.country, value: D$$E}\n"},
		"number as a parameter": {argoHead, "      parameters:\n        - {name: replicaCount, value: 2}\n", "error", "must be a string",
			"      parameters:\n        - {name: replicaCount, value: \"2\"}\n"},
		"stripped null": {argoHead, "      valuesObject:\n        resources:\n          limits: null\n", "warning", "strips this null",
			"      values: |\n        resources:\n          limits: null\n"},
		"overlapping targetPath": {fluxHead, "  values:\n    service: {port: 81, type: NodePort}\n  valuesFrom: [{kind: ConfigMap, name: ports, valuesKey: web, targetPath: service.port}]\n" + portMap,
			"warning", "sets this key too",
			"  values:\n    service: {type: NodePort}\n  valuesFrom: [{kind: ConfigMap, name: ports, valuesKey: web, targetPath: service.port}]\n" + portMap},
		"comma under a targetPath": {fluxHead, "  valuesFrom: [{kind: ConfigMap, name: ports, valuesKey: args, targetPath: store.country}]\n" + portMap, "error", "a comma there",
			"  valuesFrom: [{kind: ConfigMap, name: ports, valuesKey: args, targetPath: store.country}]\n" + strings.Replace(portMap, "a,b", `a\,b`, 1)},
		"bare off":    {fluxHead, "  values:\n    report: {enabled: off}\n", "warning", "Kustomize turns it", "  values:\n    report: {enabled: false}\n"},
		"k3s boolean": {k3sHead, "  set:\n    report.enabled: false\n", "error", "string or a 32-bit integer", "  set:\n    report.enabled: \"false\"\n"},
	} {
		t.Run(name, func(t *testing.T) {
			d := startRelease(t, c.head+c.before)
			if f := d.results.findings; len(f) != 1 || f[0].Rule != "release" || string(f[0].Severity) != c.severity || !strings.Contains(f[0].Message, c.message) || f[0].Line == 0 {
				t.Fatalf("want one release %s with %q; got %+v", c.severity, c.message, f)
			}
			d.Press("]", "f").Shows("✓").Saves(c.head + c.after).Press("u").Saves(c.head + c.before)
		})
	}
}

func TestAnEditCreatesTheFieldThatHoldsValues(t *testing.T) {
	for head, want := range map[string]string{
		argoHead + "      releaseName: a\n":    "      valuesObject:\n        replicaCount: 2\n",
		fluxHead:                               "  values:\n    replicaCount: 2\n",
		kubeappsHead + "  chartName: shop\n":   "  values: |\n    replicaCount: 2\n",
		k3sHead + "  chart: shop\n":            "  valuesContent: |\n    replicaCount: 2\n",
		operatorHead + "  releaseName: shop\n": "  values:\n    replicaCount: 2\n",
	} {
		startRelease(t, head).Set("replicaCount", "2").Shows("replicas: 2").Saves(head + want)
	}
}

func TestAManifestAsPeopleSaveIt(t *testing.T) {
	const text = argoHead + "      values: |\n        # Ours.\n        replicaCount: 2\n" + portMap
	for name, respell := range map[string]func(string) string{
		"CRLF":             func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"BOM":              func(s string) string { return "\ufeff" + s },
		"no final newline": func(s string) string { return strings.TrimSuffix(s, "\n") },
		"document markers": func(s string) string { return "# Web\n---\n" + s + "...\n" },
		"wide indentation": func(s string) string { return strings.ReplaceAll(s, "  ", "     ") },
		"folded": func(s string) string {
			return strings.NewReplacer("values: |", "values: >-", "Ours.\n", "Ours.\n\n").Replace(s)
		},
	} {
		t.Run(name, func(t *testing.T) {
			startRelease(t, respell(text)).Shows("✓").Set("replicaCount", "3").Saves(respell(strings.Replace(text, "Count: 2", "Count: 3", 1)))
		})
	}
}

func TestAManifestThatChangesOnDiskKeepsUnsavedEdits(t *testing.T) {
	const values = "      values: |\n        replicaCount: 2\n"
	d := startRelease(t, argoHead+values).Set("service.port", "81")
	uitest.Write(t, d.file+".new", portMap+"---\n"+argoHead+values+"        logLevel: warn # theirs\n")
	if err := os.Rename(d.file+".new", d.file); err != nil {
		t.Fatal(err)
	}
	d.Await("your edits are kept").Saves(portMap + "---\n" + argoHead + values + "        logLevel: warn # theirs\n        service:\n          port: 81\n")
}

func TestLayersOfAManifest(t *testing.T) {
	const from = "  valuesFrom: [{kind: ConfigMap, name: common}, {kind: Secret, name: absent}]\n---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: common}\ndata:\n  values.yaml: |\n    logLevel: warn\n"
	d := startRelease(t, fluxHead+from)
	d.Select("logLevel").Shows("(ConfigMap common), over default").Press("L").Shows("(Secret absent)  cannot be read here").Press("g", "enter")
	d.Set("logLevel", "error").Saves(fluxHead + strings.Replace(from, "warn", "error", 1))
}
