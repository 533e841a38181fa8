package render

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"helm.sh/helm/v3/pkg/chartutil"

	"helm-tweak/model"
)

func (f files) write(t *testing.T) string {
	dir := t.TempDir()
	for _, file := range f.list() {
		name := filepath.Join(dir, file.Name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, file.Data, 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestFaultsInAChart(t *testing.T) {
	const head = "apiVersion: v2\nname: app\n"
	for want, f := range map[string]files{
		"values.yaml:2: found character that cannot start any token": {"values.yaml": "a:\n\tb: 1"},
		"values.yaml:1: the top level must be a map":                 {"values.yaml": "- a"},
		"charts/db/values.yaml:1: did not find expected":             {"charts/db/Chart.yaml": head + "version: 1.0.0", "charts/db/values.yaml": "a: [1"},
		`Chart.yaml:3: version "${V}" is invalid`:                    {"Chart.yaml": head + "version: ${V}"},
		"Chart.yaml:3: mapping values are not allowed":               {"Chart.yaml": head + "version: a: b"},
		"Chart.yaml:4: missing dependency in charts/: db;":           {"Chart.yaml": head + "version: 1.0.0\ndependencies: [{name: db}]"},
		"Chart.yaml:4: a library chart":                              {"Chart.yaml": head + "version: 1.0.0\ntype: library"},
	} {
		dir := f.write(t)
		_, err := (LoadOptions{}).Load(dir)
		fault, ok := errors.AsType[*ChartError](err)
		if !ok || !strings.HasPrefix(filepath.ToSlash(err.Error()), filepath.ToSlash(dir)+"/"+want) || fault.Syntax != strings.Contains(want, "values.yaml") {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestUnreadableCharts(t *testing.T) {
	dir := files{}.write(t)
	for path, want := range map[string]string{
		filepath.Join(dir, "absent"):     "no chart at",
		t.TempDir():                      "has no Chart.yaml",
		filepath.Join(dir, "Chart.yaml"): "cannot read the chart",
	} {
		_, err := (LoadOptions{}).Load(path)
		if _, isFault := errors.AsType[*ChartError](err); err == nil || isFault || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestPlaceholderVersion(t *testing.T) {
	for _, token := range []string{"${VERSION}", "{{VERSION}}", "@version@"} {
		dir := files{"Chart.yaml": "apiVersion: v2\r\nversion: " + token + " # set by CI\r\nname: app\r\n"}.write(t)
		c := must(LoadOptions{IsPlaceholder: func(v string) bool { return v == token }}.Load(dir))
		if p, ok := c.VersionPlaceholder(); !ok || p.Token != token || p.Line != 2 || c.Version() != standInVersion {
			t.Errorf("%s: got %+v and version %s", token, p, c.Version())
		}
	}
}

func TestArchiveDescribesItself(t *testing.T) {
	c := must((LoadOptions{}).Load(must(chartutil.Save(family.chart().helm, t.TempDir()))))
	if got := fmt.Sprint(c.Subcharts()); got != "[{db db false [db.enabled] []} {cache db false [] [extras]}]" {
		t.Errorf("Subcharts is %s", got)
	}
	var names []string
	for _, f := range c.ValuesFiles() {
		names = append(names, f.Prefix.String()+"="+f.Name)
	}
	if got := strings.Join(names, " "); got != "=app/values.yaml db=app/charts/db/values.yaml cache=app/charts/cache/values.yaml" {
		t.Errorf("ValuesFiles is %s", got)
	}
	if got := fmt.Sprintf("%s", c.Files()); !strings.Contains(got, "{app/charts/cache/templates/db.yaml name:") {
		t.Errorf("Files lacks the alias's template: %s", got)
	}
	effective := must(c.Effective(values("{db: {enabled: false}, global: {region: south}, config: null}")))
	for path, want := range map[string]any{"db.port": 1.0, "cache.global.region": "south", "imported.user": "admin", "config": nil} {
		if got, _ := model.Lookup(effective, key(path)); got != want {
			t.Errorf("%s is %v, want %v", path, got, want)
		}
	}
}

func TestSwitchingReleaseAndDefaults(t *testing.T) {
	c := files{"values.yaml": "{a: 1, b: 1}", "templates/a.yaml": "a: {{ .Release.Name }} {{ .Release.Namespace }} {{ .Capabilities.KubeVersion }} {{ toJson .Values }}"}.chart()
	r := start(t, c, Options{})
	for _, step := range []struct {
		chart   *Chart
		options Options
		want    string
	}{
		{c, Options{}, `a: release-name default v1.37.0 {"a":1,"b":1,"c":1000000}`},
		{c, Options{ReleaseName: "web", Namespace: "prod", KubeVersion: "1.30"}, `a: web prod v1.30 {"a":1,"b":1,"c":1000000}`},
		{must(c.WithDefaults([]byte("a: 2"))), Options{}, `a: release-name default v1.37.0 {"a":2,"c":1000000}`},
		{files{"templates/a.yaml": "other: {{ .Values.c }}"}.chart(), Options{}, "other: 1000000"},
	} {
		if err := r.Switch(step.chart, step.options); err != nil {
			t.Fatal(err)
		}
		if got := must(r.Render(t.Context(), model.Values{"c": int64(1000000)})).Manifests[0].Text; got != step.want {
			t.Errorf("got %s, want %s", got, step.want)
		}
	}
	if _, err := c.WithDefaults([]byte("a: [")); err == nil {
		t.Error("broken defaults were accepted")
	}
}

func TestDefaultKubeVersionIsThatOfTheLinkedAPI(t *testing.T) {
	minor := strings.Split(DefaultKubeVersion, ".")[1]
	if !strings.Contains(string(must(os.ReadFile("../go.mod"))), "k8s.io/api v0."+minor+".") {
		t.Errorf("go.mod does not require k8s.io/api v0.%s", minor)
	}
}

func TestFlagsMatchHelm(t *testing.T) {
	hook := "kind: %s\nmetadata:\n  annotations: {helm.sh/hook: %s}\n"
	dir := files{
		"crds/a.yaml":          "---\nkind: CustomResourceDefinition\n---\nkind: Second\n\n",
		"templates/NOTES.txt":  "not: [yaml",
		"templates/hooks.yaml": fmt.Sprintf(hook+"---\n"+hook+"---\n"+hook, "Job", "pre-install", "Pod", "test", "Odd", "never"),
		"templates/plain.yaml": `{{ if not .Values.bare }}` + "---\n---\nkind: Service\r\n--- # comment\n\n---\nkind: Namespace\n" + `has: {{ .Capabilities.APIVersions.Has "x/v1" }}{{ end }}`,
	}.write(t)
	c := must((LoadOptions{}).Load(dir))
	r := start(t, c, Options{})
	for flags, o := range map[string]Options{
		"--api-versions=x/v1":            {APIVersions: []string{"x/v1"}},
		"--include-crds --skip-tests":    {IncludeCRDs: true, SkipTests: true},
		"--set=bare=true":                {},
		"--set=bare=true --no-hooks":     {NoHooks: true},
		"--set=bare=true --include-crds": {IncludeCRDs: true},
		"-s=templates/absent.yaml":       {ShowOnly: []string{"templates/absent.yaml"}},
		"--include-crds -s=templates/plain.yaml -s=crds/a.yaml -s=templates/*": {IncludeCRDs: true, ShowOnly: []string{"templates/plain.yaml", "crds/a.yaml", "templates/*"}},
	} {
		if err := r.Switch(c, o); err != nil {
			t.Fatal(err)
		}
		equalsHelm(t, r, model.Values{"bare": strings.Contains(flags, "bare")}, dir, strings.Fields(flags)...)
	}
}

func TestConditionSwitchesASubchartOfAnotherVersion(t *testing.T) {
	withEachHelm(t, func(t *testing.T, v model.Helm) {
		for _, alias := range []string{"", "db"} {
			r := start(t, must(files{
				"Chart.yaml":  "{apiVersion: v2, name: app, version: 1.0.0, dependencies: [{name: db, alias: '" + alias + "', version: 1.0.0, condition: db.enabled}]}",
				"values.yaml": "db: {enabled: false}", "templates/a.yaml": "seen: {{ toJson .Values.db }}",
				"charts/db/Chart.yaml": "{apiVersion: v2, name: db, version: 2.0.0}", "charts/db/values.yaml": "port: 1",
			}.chart().WithHelm(v)), Options{})
			agree(t, r, nil)
			if result, _ := agree(t, r, values("db: {enabled: true}")); !strings.Contains(result.Text(), "port") {
				t.Errorf("with the alias %q, the subchart stays off", alias)
			}
		}
	})
}
