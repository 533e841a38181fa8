package source_test

import (
	"os"
	"strings"
	"testing"

	"helm-tweak/model"
	"helm-tweak/model/source"
)

// In each case a layer sets its own key and those of all stronger layers.
func TestLayersStandInTheControllersOrder(t *testing.T) {
	data := object("v1", "ConfigMap", "map", "data: {values.yaml: '{b: map, c: map, d: map}', text: '007'}") +
		object("v1", "Secret", "secret", "data: {values.yaml: e2M6IHNlY3JldCwgZDogc2VjcmV0fQ==}") // {c: secret, d: secret}
	for name, c := range map[string]struct{ manifest, want, target string }{
		"Argo CD": {argo + "      fileParameters: [{name: d, path: word.txt}]\n      parameters: [{name: c, value: 'x,$ARGOCD_APP_NAME'}, {name: d, value: x}]\n" +
			"      valuesObject: {b: inline, c: inline, d: inline}\n      valueFiles: [prod.yaml]\n",
			`{a: file, b: inline, c: "x,web", d: word}`, "valuesObject"},
		"Argo CD with files alone": {application + "  sources:\n    - {ref: git}\n    - {chart: web, repoURL: a, helm: {valueFiles: [$git/chart/p*.yaml]}}\n",
			"{a: file, b: file, c: file, d: file}", ""},
		"Flux": {strings.Replace(flux, "chart: chart,", "chart: chart, valuesFiles: [chart/prod.yaml],", 1) +
			"  values: {d: inline}\n  valuesFrom: [{kind: ConfigMap, name: map}, {kind: Secret, name: secret}, {kind: ConfigMap, name: map, valuesKey: text, targetPath: e}]\n",
			`{a: file, b: map, c: secret, d: inline, e: "007"}`, "values"},
		"Helm Operator": {operator + "  values: {d: inline}\n  valuesFrom: [{chartFileRef: {path: prod.yaml}}, {configMapKeyRef: {name: map}}, {secretKeyRef: {name: secret}}]\n",
			"{a: file, b: map, c: secret, d: inline}", "values"},
		"Kubeapps": {kubeapps + "  values: '{\"a\": 1}'\n", "{a: 1}", "values"},
		"k3s": {k3s + "  set: {e: '1', f: 2}\n  valuesSecrets: [{name: secret, keys: [values.yaml]}]\n  values: {b: object, c: object}\n  valuesContent: '{a: text, b: text}'\n" +
			object("helm.cattle.io/v1", "HelmChartConfig", "web", "spec: {valuesContent: '{d: config, e: config}'}"),
			`{a: text, b: object, c: secret, d: config, e: "1", f: 2}`, "values"},
	} {
		for saved, respell := range map[string]*strings.Replacer{"": strings.NewReplacer(), " on Windows": strings.NewReplacer("\n", "\r\n")} {
			t.Run(name+saved, func(t *testing.T) {
				checkout(t, files{"release.yaml": respell.Replace(c.manifest), "data.yaml": respell.Replace(data),
					"chart/prod.yaml": "{a: file, b: file, c: file, d: file}", "chart/word.txt": "word"})
				v := valuesIn(t, "release.yaml")
				if got, target := merged(t, v), v.Layers[v.Target].Part; got != c.want || target != c.target || v.Faults != nil {
					t.Errorf("got %s, edits in %q and the faults %q; want %s and edits in %q", got, target, messages(v), c.want, c.target)
				}
			})
		}
	}
}

func TestAPatchLiesOverItsBaseAndTakesItsOverlaysData(t *testing.T) {
	checkout(t, files{
		"base/release.yaml":       flux + "  valuesFrom: [{kind: ConfigMap, name: env}]\n  values: {b: base, c: base}\n",
		"dev/env.yaml":            object("v1", "ConfigMap", "env", "data: {values.yaml: 'a: dev'}"),
		"prod/release.yaml":       helmRelease + "  values: {c: patch}\n",
		"prod/kustomization.yaml": "resources: [../base/release.yaml]\npatches: [{path: release.yaml}]\ngeneratorOptions: {disableNameSuffixHash: true}\nconfigMapGenerator: [{name: env, files: [values.yaml=own.yaml]}]\n",
		"prod/own.yaml":           "a: prod\n",
	})
	if got := merged(t, valuesIn(t, "prod/release.yaml")); got != "{a: prod, b: base, c: patch}" {
		t.Errorf("got %s", got)
	}
}

func TestWhatCannotBeReadIsSaidAndStoodInFor(t *testing.T) {
	const from = flux + "  valuesFrom: [{kind: Secret, name: db"
	for says, c := range map[string]struct {
		manifest string
		grade    source.Grade
	}{
		"Secret db is not in this repository": {from + "}]\n", source.Unchecked},
		"stands for this value":               {from + ", optional: true, valuesKey: k, targetPath: a}]\n", source.Optional},
		"is encrypted in release.yaml":        {from + "}]\n" + object("v1", "Secret", "db", "stringData: {values.yaml: 'ENC[AES256_GCM,data:x]'}\nsops: {mac: x}"), source.Unchecked},
		"File prod.yaml is fetched":           {argo + "      valueFiles: ['https://me:hunter2@example.com/prod.yaml?token=hunter2']\n", source.Unchecked},
	} {
		t.Run(says, func(t *testing.T) {
			checkout(t, files{"release.yaml": c.manifest})
			v := valuesIn(t, "release.yaml")
			if got := messages(v); len(v.Faults) != 1 || v.Faults[0].Grade != c.grade || !strings.Contains(got, says) || strings.Contains(got, "hunter2") {
				t.Errorf("got %+v", v.Faults)
			}
			if !v.Layers[0].IsStandIn() {
				t.Errorf("%s is no stand-in", v.Layers[0])
			}
		})
	}
}

func TestEachFaultIsPlacedAndItsFixMendsIt(t *testing.T) {
	for says, c := range map[string]struct {
		head, body string // the fault is on the body's first line
		grade      source.Grade
		fixed      string // the values after the first fix, if there is one
	}{
		"must be a string of YAML":     {argo, "      values: {a: 1}\n", source.Refused, "{a: 1}"},
		"must be an object":            {argo, "      valuesObject: 'a: 1'\n", source.Refused, "{a: 1}"},
		"never merges them":            {argo, "      values: '{a: 1, b: 1}'\n      valuesObject: {b: 2}\n", source.Suspect, "{a: 1, b: 2}"},
		"strips this null":             {argo, "      valuesObject: {limit: null}\n", source.Suspect, "{limit: null}"},
		"replaces $HOME with nothing":  {argo, "      parameters: [{name: a, value: $HOME/x}]\n", source.Suspect, "{a: $HOME/x}"},
		"become part of the key":       {argo, "      parameters: [{name: 'a.\"x.io\"', value: b}]\n", source.Suspect, "{a: {x.io: b}}"},
		"value must be a string":       {argo, "      parameters: [{name: a, value: 1.10}]\n", source.Refused, `{a: "1.10"}`},
		"absent.yaml does not exist":   {argo, "      valueFiles: [absent.yaml]\n", source.Refused, ""},
		"lies outside the repository":  {argo, "      valueFiles: [../../v.yaml]\n", source.Refused, ""},
		"Flux silently ignores":        {flux, "  values: 'a: 1'\n", source.Suspect, "{a: 1}"},
		"Kustomize turns it":           {flux, "  values: {debug: no}\n", source.Suspect, "{debug: false}"},
		"must be ConfigMap or Secret":  {flux, "  valuesFrom: [{kind: Pod, name: a}]\n", source.Refused, ""},
		"a string or a 32-bit integer": {k3s, "  set: {a: true}\n", source.Refused, "{a: true}"},
	} {
		t.Run(says, func(t *testing.T) {
			checkout(t, files{"release.yaml": c.head + c.body})
			v := valuesIn(t, "release.yaml")
			if len(v.Faults) != 1 || !strings.Contains(messages(v), says) {
				t.Fatalf("got %q", messages(v))
			}
			f := v.Faults[0]
			if line := f.Place.Position().Line; f.Grade != c.grade || line != strings.Count(c.head, "\n")+1 || (f.Fixes == nil) != (c.fixed == "") {
				t.Fatalf("got grade %d on line %d, with %d fixes", f.Grade, line, len(f.Fixes))
			}
			if c.fixed == "" {
				return
			}
			doc, err := f.Place.Document.Apply(f.Fixes[0].Edits...)
			must(t, err)
			must(t, os.WriteFile("release.yaml", doc.Bytes(), 0o644))
			if v := valuesIn(t, "release.yaml"); v.Faults != nil || merged(t, v) != c.fixed {
				t.Errorf("the fix leaves %s and %q:\n%s", merged(t, v), messages(v), doc.Bytes())
			}
		})
	}
}

func TestAnEditToAParameterIsSpeltAsTheControllerReadsIt(t *testing.T) {
	const head = argo + "      parameters:\n        - name: keep\n          value: x\n"
	const entry = "        - name: a\n          value: old # why\n"
	key := model.Keys("a")
	for name, c := range map[string]struct {
		edit model.Edit
		want string
		done bool
	}{
		"a dollar sign":        {model.Set(key, "$5"), "        - name: a\n          value: $$5 # why\n", true},
		"digits as text":       {model.Set(key, "80"), "        - name: a\n          value: \"80\" # why\n          forceString: true\n", true},
		"a deletion":           {model.Delete(key), "", true},
		"what no flag can say": {model.Set(key, 0.5), "", false},
	} {
		t.Run(name, func(t *testing.T) {
			checkout(t, files{"release.yaml": head + entry})
			v := valuesIn(t, "release.yaml")
			doc, done, err := v.Intercept(c.edit)
			must(t, err)
			if got := string(doc.Bytes()); got != head+c.want || done != c.done {
				t.Errorf("done is %v, and the manifest\n%s", done, got)
			}
			if doc, _, err := v.Intercept(model.Set(model.Keys("other"), 1.0)); doc != nil || err != nil {
				t.Errorf("an edit of another key is intercepted: %v", err)
			}
		})
	}
}
