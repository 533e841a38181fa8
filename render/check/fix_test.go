package check_test

import (
	"slices"
	"strings"
	"testing"

	"helm-tweak/model"
	"helm-tweak/render/check"
)

func titles(f check.Finding) (list []string) {
	for _, fix := range f.Fixes {
		list = append(list, fix.Title)
	}
	return list
}

// Each of these fixes would work on the merged values, and does not in the files.
func TestAFixIsProvenInTheFiles(t *testing.T) {
	const unknown = "podSecurityContext: {foo: 1}"
	for name, c := range map[string]struct {
		title          string
		works, doesNot model.Layers
	}{
		"an alias follows its anchor": {
			"Quote it",
			file(t, "podLabels: {count: 3}\nreplicaCount: 3"),
			file(t, "podLabels: {count: &n 3}\nreplicaCount: *n"),
		},
		"a weaker file shows through": {
			"Remove foo",
			model.Layers{layer(t, "base.yaml", unknown), layer(t, "prod.yaml", "logLevel: warn")},
			model.Layers{layer(t, "base.yaml", unknown), layer(t, "prod.yaml", unknown)},
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := open(t, shopChart, check.Config{})
			if f := only(t, s.check(c.doesNot)); slices.Contains(titles(f), c.title) {
				t.Errorf("%q is offered", c.title)
			}
			f := only(t, s.check(c.works))
			if !slices.Contains(titles(f), c.title) {
				t.Errorf("got only %q", titles(f))
			}
			s.requireFixesWork(c.works, f)
		})
	}
}

func TestAFixIsNotOfferedWithoutAFileToTakeIt(t *testing.T) {
	s := open(t, shopChart, check.Config{})
	layers := model.Layers{flag(t, model.FlagSet, "persistence.size=1GB,nonsense=1")}
	found, err := s.checker.Check(t.Context(), model.Stack{Layers: layers, Target: -1}, s.render(layers))
	if err != nil || len(found) != 2 || len(found[0].Fixes)+len(found[1].Fixes) > 0 {
		t.Errorf("got %s and %v", describe(found), err)
	}
}

func TestAFixForTheSchemaMustSuitTheServerToo(t *testing.T) {
	s := open(t, chartOf(t, map[string]string{
		"values.schema.json": `{"properties": {"tolerations": {"type": "array"}, "account": {"type": "string"}}}`,
		"templates/a.yaml": `apiVersion: v1
kind: Pod
metadata: {name: app}
spec:
  serviceAccountName: {{ .Values.account }}
  tolerations: {{ toJson .Values.tolerations }}
  containers: [{name: app, image: app}]`,
	}), check.Config{})
	for values, want := range map[string]string{
		"tolerations: {operator: Exists}": "Make it a list of one item",
		"tolerations: text":               "",
		"account: true":                   "",
	} {
		if f := only(t, s.check(file(t, values))); f.Rule != "schema" || strings.Join(titles(f), "; ") != want {
			t.Errorf("%s gives %s", values, describe([]check.Finding{f}))
		}
	}
}

func TestOnlyATitleThatSpellsASecretIsReplaced(t *testing.T) {
	s := open(t, chartOf(t, map[string]string{
		"values.yaml":        "token: abc\n",
		"values.schema.json": `{"properties": {"password": {"enum": ["hunter2-Xy"]}}}`,
		"templates/a.yaml":   "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\ndata: {a: {{ b64enc .Values.token }}}\n# {{ .Values.password }}",
	}), check.Config{})
	for values, want := range map[string]string{
		"password: hunter2-xy": "Correct the value",
		"token: 12345":         "Quote it; Use the chart's default",
	} {
		if got := strings.Join(titles(only(t, s.check(file(t, values)))), "; "); got != want {
			t.Errorf("%s has the fixes %q, want %q", values, got, want)
		}
	}
}
