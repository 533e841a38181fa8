package lsp_test

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"helm-tweak/ui/internal/tui/uitest"
)

// places are the ways to write values. Each has a line that sets replicas.
var places = []struct{ file, line, indent, assign string }{
	{"values/prod.yaml", "replicas: 5", "", ": "},
	{"argo/blog.yaml", "replicas: 3", "        ", ": "},
	{"flux/base/release.yaml", "replicas: 2", "    ", ": "},
	{"flux/prod/kustomization.yaml", "replicas: 4", "          ", ": "},
	{"helmfile.yaml", "replicas: 2", "        ", ": "},
	{"tf/main.tf", "replicas = 2", "      ", " = "},
	{"tf/main.tf", "note: docs", "      ", ": "},
	{"chart/values.yaml", "replicas: 1", "", ": "},
}

func TestEveryFeatureWorksWhereverValuesAreWritten(t *testing.T) {
	e := start(t, repository(t))
	for _, p := range places {
		t.Log(p.file, p.line)
		isDefaults := p.file == "chart/values.yaml"
		if !isDefaults {
			e.edit(p.file, p.line, "replicaz"+p.assign+"7")
			found := e.diagnostics(p.file)
			if len(found) != 1 || found[0].Code != "unused-key" || found[0].Source != "helm-tweak" || within(e.texts[p.file], found[0].Range) != "replicaz" {
				t.Fatalf("%s: %+v", p.file, found)
			}
			want := strings.Replace(e.texts[p.file], "replicaz", "replicas", 1)
			if fixes := e.actions(p.file, found[0].Range); len(fixes) == 0 || len(fixes[0].Edit.DocumentChanges) != 1 {
				t.Errorf("%s: the fixes are %+v", p.file, fixes)
			} else if edits := fixes[0].Edit.DocumentChanges[0].Edits; apply(e.texts[p.file], edits...) != want || edits[0].NewText != "s" {
				t.Errorf("%s: the fix is %+v", p.file, edits)
			}
		}

		at := e.edit(p.file, p.line, "repli‸cas"+p.assign+"7")
		contains(t, e.hover(at), "`replicas` · integer", "`7`", "Deployment `spec.replicas`")
		if got := e.places("definition", at); !isDefaults && (len(got) == 0 || got[len(got)-1] != "chart/values.yaml:2 replicas: 1") {
			t.Errorf("%s: the definitions are %q", p.file, got)
		}
		if got := e.places("references", at); !slices.Equal(got, []string{"chart/templates/deployment.yaml:8 replicas: {{ .Values.replicas }}"}) {
			t.Errorf("%s: the references are %q", p.file, got)
		}

		if !isDefaults {
			items := e.complete(e.edit(p.file, p.line, p.line+"\n"+p.indent+"datab‸"))
			if edit, ok := items["database"]; !ok || within(e.texts[p.file], edit.Range) != "datab" || !strings.HasPrefix(edit.NewText, "database"+strings.TrimRight(p.assign, " ")) {
				t.Errorf("%s: the items are %+v", p.file, items)
			}
		}
		e.edit(p.file, "", "")
	}
}

func TestCompletion(t *testing.T) {
	e := start(t, repository(t))
	for text, want := range map[string]string{
		"image:\n  tag: a\n  ‸":                       "pullPolicy repository",
		"image:\r\n  pu‸\r\n  tag: a\r\n":             "pullPolicy repository",
		"note: 'a\nimage:\n  ta‸":                     "pullPolicy repository tag",
		"image:\n  ta‸: a\n":                          "pullPolicy repository tag",
		"image: {tag: \"😀\", ‸}\n":                    "pullPolicy repository",
		"image: {tag: \"😀\", pullPolicy: A‸}\n":       "Always IfNotPresent Never",
		"image:\n  pullPolicy: ‸\n":                   "Always IfNotPresent Never",
		"image:\n  pullPolicy: \"Al‸\" # why\n":       "Always IfNotPresent Never",
		"database:\n  enabled: ‸":                     "false true",
		"resources:\n  ‸":                             "claims limits requests",
		"env:\n  - name: A\n    ‸":                    "value valueFrom",
		"env:\n- name: A\n  value: b\n- ‸":            "name name, value value valueFrom",
		"env:\n- name: A\n  valueFrom:\n    secretK‸": "configMapKeyRef fieldRef fileKeyRef resourceFieldRef secretKeyRef",
		"# ima‸":          "",
		"note: |\n  ima‸": "",
		"note: some wor‸": "",
	} {
		if got := strings.Join(slices.Sorted(maps.Keys(e.complete(e.put("values/dev.yaml", text)))), " "); got != want {
			t.Errorf("%q gives %q, not %q", text, got, want)
		}
	}
	for _, c := range []struct{ text, label, want string }{
		{"en‸", "env", "env:\n  - name: $1\n    value: $2"},
		{"env:\n  - ‸", "name, value", "name: $1\n  value: $2"},
		{"hostA‸", "hostAliases", "hostAliases:\n  - ip: $1"},
		{"im‸", "image", "image:\n  $1"},
		{"repl‸", "replicas", "replicas: "},
		{"image:\n  pullPolicy: ‸# keep\n", "Always", "Always "},
		{"‸replicas: 3", "note", ""},
		{`{"image": {"pullP‸"}}`, "pullPolicy", `"pullPolicy": `},
		{`{"image": {"pullPolicy": ‸}}`, "Always", `"Always"`},
		{"ima‸:\n  tag: a", "image", "image"},
	} {
		if got := e.complete(e.put("values/dev.yaml", c.text))[c.label].NewText; got != c.want {
			t.Errorf("%q gives %q, not %q", c.text, got, c.want)
		}
	}
	if items := e.complete(e.edit("argo/blog.yaml", "replicas: 3", `image: {repository: "😀", pullPolicy: Al‸}`)); len(items) != 3 {
		t.Errorf("in a block string it offers %v", items)
	}
	if items := e.complete(e.edit("flux/base/release.yaml", "  name: wiki\n", "  name: wiki\n  ‸\n")); len(items) > 0 {
		t.Errorf("outside the values it offers %v", items)
	}
}

func TestCompletionKeepsToTheFormOfWhatHoldsTheValues(t *testing.T) {
	e := start(t, repository(t))
	const set = "  name  = \"docs\"\n"
	for _, c := range []struct{ file, old, typed, label, want string }{
		{"argo/blog.yaml", "image.tag", "image.‸", "pullPolicy", "- name: image.pullPolicy\n"},
		{"argo/blog.yaml", "image.tag", "ima‸.tag", "image", "- name: image.tag\n"},
		{"argo/blog.yaml", "image.tag\n          value: v3", "database.enabled\n          value: \"tr‸\"", "true", "value: \"true\"\n"},
		{"tf/main.tf", set, set + "  set = [{ name = \"image.pu‸\", value = \"a\" }]\n", "pullPolicy", `{ name = "image.pullPolicy", value`},
		{"helmfile.yaml", "- replicas: 2", "- values/‸dev.yaml", "replicas", ""},
	} {
		edit, offered := e.complete(e.edit(c.file, c.old, c.typed))[c.label]
		if got := apply(e.texts[c.file], edit); offered != (c.want != "") || !strings.Contains(got, c.want) {
			t.Errorf("%q gives\n%s", c.typed, got)
		}
		e.edit(c.file, "", "")
	}
}

func TestAFixStaysInTheLayerOfItsMistake(t *testing.T) {
	e := start(t, repository(t))
	const file = "argo/blog.yaml" // over a values file that sets note
	e.edit(file, "replicas: 3", "notte: mine")
	changes := e.actions(file, e.diagnostics(file)[0].Range)[0].Edit.DocumentChanges
	if len(changes) != 1 || !strings.HasSuffix(apply(e.texts[file], changes[0].Edits...), "|\n        note: mine\n") {
		t.Errorf("the fix is %+v", changes)
	}
	e.edit(file, "replicas: 3", "note: old\n        notte: mine")
	contains(t, e.actions(file, e.diagnostics(file)[0].Range)[0].Title, "replaces your note")
}

func TestAMistakeInAnAnchorIsToldAndFixedOnce(t *testing.T) {
	e := start(t, repository(t))
	const file = "values/dev.yaml"
	e.put(file, "x: &a\n  memory: 5MB\nresources:\n  limits: *a\n  requests: *a\n")
	found := slices.DeleteFunc(e.diagnostics(file), func(d diagnostic) bool { return d.Code != "quantity" })
	if len(found) != 1 {
		t.Fatalf("the diagnostics are %+v", found)
	}
	e.put(file, apply(e.texts[file], e.actions(file, found[0].Range)[0].Edit.DocumentChanges[0].Edits...))
	if found := e.diagnostics(file); slices.ContainsFunc(found, func(d diagnostic) bool { return d.Code == "quantity" }) {
		t.Errorf("after the fix they are %+v", found)
	}
}

func TestAMistakeInAVariableShowsWhereThatIsUsed(t *testing.T) {
	root := repository(t)
	uitest.Write(t, root+"/tf/terraform.tfvars", "memory = \"5MB\"\n")
	e := start(t, root)
	e.edit("tf/main.tf", "replicas = 2\n    }),\n  ]\n}", "resources = { limits = { memory = var.memory } }\n    }),\n  ]\n}\nvariable \"memory\" {}")
	if found := e.diagnostics("tf/main.tf"); len(found) != 1 || within(e.texts["tf/main.tf"], found[0].Range) != "memory = var.memory" {
		t.Errorf("the diagnostics are %+v", found)
	}
}

func TestARangeInTerraformEndsWithItsValue(t *testing.T) {
	e := start(t, repository(t))
	e.edit("tf/main.tf", "replicas = 2", `image = { pullPolicy = "always", tag = "a" } // why`)
	if got := within(e.texts["tf/main.tf"], e.diagnostics("tf/main.tf")[0].Range); got != `pullPolicy = "always"` {
		t.Errorf("the range is %q", got)
	}
}

func TestAFindingNamesItsEnvironmentsUnlessAllHaveIt(t *testing.T) {
	e := start(t, repository(t))
	e.put("values/common.yaml", "replicas: two\nimage: {tag: \"😀\", pullPolicy: Sometimes}\n")
	got := map[string]bool{}
	for _, d := range e.diagnostics("values/common.yaml") {
		got[within(e.texts["values/common.yaml"], d.Range)] = strings.HasSuffix(d.Message, "(only in dev)")
	}
	if !got["replicas: two"] {
		t.Errorf("the diagnostics are %v", got)
	}
	e.put("values/common.yaml", "image: {tag: a, pullPolicy: Sometimes}\n")
	if found := e.diagnostics("values/common.yaml"); len(found) != 1 || strings.Contains(found[0].Message, "only in") {
		t.Errorf("the diagnostics are %+v", found)
	}
}

func TestHoverShowsLayersAndEnvironmentsButNoSecret(t *testing.T) {
	root := repository(t)
	uitest.Write(t, root+"/values/prod.yaml", "replicas: 5\ndatabase: {enabled: true, login: tr0ub4dor}\nenv: [{name: API_TOKEN, value: abc123xyz}]\n")
	e := start(t, root)
	contains(t, e.hover(e.edit("values/common.yaml", "replicas", "‸replicas")), "How many pods run.",
		"- values/common.yaml:1: `2`\n- default: `1`", "- dev: `2` (values/common.yaml:1)\n- prod: `5` (values/prod.yaml:1)")
	contains(t, e.hover(e.edit("argo/blog.yaml", "value: v3", "value: ‸v3")), "`image.tag`", "`v3`")
	for _, text := range []string{"database:\n  lo‸gin: c0rrecth0rse\n", "data‸base:\n  login: c0rrecth0rse\n", "e‸nv: []\n", "env:\n- name: A\n  val‸ue: b\n"} {
		if got := e.hover(e.put("values/dev.yaml", text)); got == "" || strings.Contains(got, "tr0ub4dor") || strings.Contains(got, "c0rrecth0rse") || strings.Contains(got, "abc123xyz") {
			t.Errorf("the hover on %q is\n%s", text, got)
		}
	}
}

func TestHoverHidesAValueWhileAFailureHidesWhereItLands(t *testing.T) {
	root := repository(t)
	uitest.Write(t, root+"/chart/templates/secret.yaml", `{{ fail "no" }}`+uitest.Read(t, root+"/chart/templates/secret.yaml"))
	e := start(t, root)
	contains(t, e.hover(e.put("values/dev.yaml", "database: {enabled: true, lo‸gin: c0rrecth0rse}\n")), `values/dev.yaml:1: `+"`\"***\"`")
	contains(t, e.hover(e.put("values/dev.yaml", "env:\n- name: A\n- na‸me: B\n")), "`B`", "containers[0].env[].name")
}

func TestDefinitionsAndReferences(t *testing.T) {
	e := start(t, repository(t))
	want := []string{"values/common.yaml:1 replicas: 2", "chart/values.yaml:2 replicas: 1"}
	if diff := cmp.Diff(want, e.places("definition", e.edit("values/prod.yaml", "replicas", "‸replicas"))); diff != "" {
		t.Error(diff)
	}
	want = []string{"chart/templates/deployment.yaml:16 hostAliases: {{- toYaml . | nindent 8 }}"}
	if diff := cmp.Diff(want, e.places("references", e.put("values/prod.yaml", "hostAliases:\n- i‸p: 10.0.0.1\n"))); diff != "" {
		t.Error(diff)
	}
	want = []string{"chart/templates/secret.yaml:7 login: {{ .Values.database.login | quote }}"}
	if diff := cmp.Diff(want, e.places("references", e.put("values/prod.yaml", "database:\n  ‸login: a\n"))); diff != "" {
		t.Error("behind a switch that is off:", diff)
	}
}

func TestAWrappersValuesLieOverItsDependencysDefaults(t *testing.T) {
	root := repository(t)
	uitest.Write(t, root+"/wrapper/Chart.yaml", "apiVersion: v2\nname: wrapper\nversion: 1.0.0\ndependencies: [{name: web, alias: site, version: 1.0.0, condition: site.enabled, repository: file://../chart}]\n")
	uitest.Write(t, root+"/wrapper/values.yaml", "site:\n  replicas: 1\n  note: mine\n")
	e := start(t, root)
	at := e.edit("wrapper/values.yaml", "note", "‸note")
	contains(t, e.hints("wrapper/values.yaml"), "replicas: 1«same as the default»\n  note: mine\n")
	if got := e.places("definition", at); !slices.Equal(got, []string{`chart/values.yaml:8 note: ""`}) {
		t.Errorf("the definitions are %q", got)
	}
	if got := e.places("references", at); len(got) != 1 || !strings.HasPrefix(got[0], "chart/templates/deployment.yaml:6 ") {
		t.Errorf("the references are %q", got)
	}
	uitest.Write(t, root+"/vendored/Chart.yaml", "apiVersion: v2\nname: vendored\nversion: 1.0.0\n")
	must(t, os.CopyFS(root+"/vendored/charts/web", os.DirFS(root+"/chart")))
	const defaults = "vendored/charts/web/values.yaml"
	e.edit(defaults, "replicas: 1", "replicas: one")
	contains(t, within(e.texts[defaults], e.diagnostics(defaults, count(1))[0].Range), "replicas: one")
	if _, offered := e.complete(e.put("wrapper/values.yaml", "site:\n  en‸"))["enabled"]; !offered {
		t.Error("the dependency's condition is not offered")
	}
	if items := e.complete(e.put("wrapper/values.yaml", "site:\n  image:\n    pullPolicy: ‸")); len(items) != 3 {
		t.Errorf("it offers %v", items)
	}
}

func TestHints(t *testing.T) {
	e := start(t, repository(t))
	e.edit("values/common.yaml", "", "")
	contains(t, e.hints("values/common.yaml"), "replicas: 2«overridden in prod»\n", "tag: \"2.0\"\n", "IfNotPresent«same as the default»\n")
	e.put("values/dev.yaml", "replicas: 2 # why\nimage: {tag: \"1.0\"}\n")
	contains(t, e.hints("values/dev.yaml"), "replicas: 2«same as values/common.yaml:1» # why\n", "\"1.0\"}\n")
	e.edit("argo/blog.yaml", "replicas: 3", "image:\n          tag: v2")
	contains(t, e.hints("argo/blog.yaml"), "tag: v2«overridden by argo/blog.yaml:1")
	uitest.Write(t, e.path("argo/own.yaml"), strings.NewReplacer("name: blog", "name: own", "../values/blog.yaml", "values.yaml").Replace(uitest.Read(t, e.path("argo/blog.yaml"))))
	e.notify("textDocument/didSave", object{"textDocument": e.document("argo/own.yaml")})
	e.edit("chart/values.yaml", `note: ""`, "note: null")
	if got := e.hints("chart/values.yaml"); strings.Contains(got, "same as") {
		t.Errorf("the defaults repeat themselves:\n%s", got)
	}
	uitest.Write(t, e.path("tf/terraform.tfvars"), "x = \"a\"\n")
	e.notify("textDocument/didSave", object{"textDocument": e.document("tf/terraform.tfvars")})
	e.edit("tf/main.tf", "      replicas = 2\n    }),\n  ]\n}", "      note = var.x\n      replicas = 2\n    }),\n  ]\n  set_sensitive = [{ name = \"replicas\", value = 3 }]\n}\n"+
		"variable \"x\" {\n  sensitive = true\n}")
	contains(t, e.hints("tf/main.tf"), "note = var.x\n", "replicas = 2«overridden by tf/main.tf:10»")
	e.edit("flux/base/release.yaml", "", "")
	contains(t, e.hints("flux/base/release.yaml"), "replicas: 2«overridden in prod»")
}
