package shape

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/testdata/testchart"
)

func cacheFor(t *testing.T) *Cache {
	return &Cache{Dir: filepath.Join(t.TempDir(), "shapes"), Size: 8 << 20, Program: "test"}
}

func entriesOf(c *Cache) []string {
	names, _ := filepath.Glob(filepath.Join(c.Dir, "*"))
	return names
}

func surveyedIndex(t *testing.T, r Release) *KeyIndex {
	t.Helper()
	ix := Open(r)
	t.Cleanup(ix.Close)
	if err := ix.Survey(t.Context(), r.User, nil); err != nil {
		t.Fatal(err)
	}
	return ix
}

// spelt lists all that an index knows of where keys land.
func spelt(ix *KeyIndex) (lines []string) {
	all, _ := ix.Reachers()
	for _, r := range all {
		lines = append(lines, fmt.Sprint(r.Key, r.Template, r.Kind, r.Field, r.Whole, r.Conditions, r.fieldType.Fields(), r.fieldType.Doc))
	}
	slices.Sort(lines)
	return lines
}

func TestACachedSurveyIsTheSameAndRendersNothing(t *testing.T) {
	for _, name := range testchart.Names {
		chart, err := render.LoadOptions{}.Load(testchart.Dir(t, name))
		if err != nil {
			t.Fatal(err)
		}
		r := Release{Chart: chart, Cache: cacheFor(t)}
		want, again := spelt(surveyedIndex(t, r)), Open(r)
		again.Close() // so that any render fails
		if err := again.Survey(t.Context(), nil, nil); err != nil || len(want) == 0 || !slices.Equal(spelt(again), want) {
			t.Errorf("%s: %v; %d landings, and %d from the cache", name, err, len(want), len(spelt(again)))
		}
	}
}

var switchedChart = map[string]string{
	"values.yaml": "kind: Deployment\nresources: {}\nlabels: {}\nroute: {enabled: false}\nparts: {}\npassword: \"\"\n",
	"templates/a.yaml": `apiVersion: apps/v1
kind: {{ .Values.kind }}
metadata: {name: {{ .Release.Name }}, labels: {{ toJson .Values.labels }}}
spec:
  template:
    spec:
      containers:
        {{- if ne .Values.password "none" }}
        - {name: a, resources: {{ toJson .Values.resources }}}
        {{- end }}
        {{- range $name, $part := .Values.parts }}
        - {name: {{ $name }}, lifecycle: {{ toJson $part.hooks }}}
        {{- end }}
`,
	"templates/b.yaml": "{{- if .Values.route.enabled }}\napiVersion: v1\nkind: Service\nmetadata: {name: a, labels: {{ toJson .Values.labels }}}\n{{- end }}\n",
}

func TestTheUsersValuesCountAndStayOutOfTheCache(t *testing.T) {
	r := Release{Chart: chartOf(t, switchedChart), Cache: cacheFor(t), Options: render.Options{ReleaseName: "private-name"}, User: model.Values{
		"kind": "StatefulSet", "route": model.Values{"enabled": true}, "password": "private-word", "parts": model.Values{"private-part": model.Values{"hooks": model.Values{}}},
	}}
	for range 2 {
		root := surveyedIndex(t, r).At(model.Stack{Chart: r.Chart}.Over(r.User), nil)
		var kinds []string
		for _, l := range root.Below(model.Key("labels")).Lands() {
			kinds = append(kinds, l.Kind)
		}
		if !slices.Equal(kinds, []string{"StatefulSet", "Service"}) {
			t.Errorf("labels land in %v", kinds)
		}
		if got := root.Read("parts.private-part.hooks.").Parent.Fields(); !slices.Contains(got, "preStop") {
			t.Errorf("the user's own entry offers %v", got)
		}
		if _, err := Schema(t.Context(), r); err != nil {
			t.Fatal(err)
		}
	}
	held, found := r.Cache.load("survey " + r.subject())
	if len(entriesOf(r.Cache)) != 1 || !found || bytes.Contains(held, []byte("private")) || bytes.Contains(held, []byte("StatefulSet")) {
		t.Errorf("the cache has %v, with %q", entriesOf(r.Cache), held)
	}
	for name, want := range map[string]os.FileMode{r.Cache.Dir: 0o700, entriesOf(r.Cache)[0]: 0o600} {
		if info, err := os.Stat(name); err != nil || info.Mode().Perm() != want && runtime.GOOS != "windows" {
			t.Errorf("%s: %v, %v", name, info, err)
		}
	}
}

func TestAllThatShapesDependOnNamesTheEntry(t *testing.T) {
	r := Release{Chart: chartOf(t, switchedChart)}
	with := func(name, text string) *render.Chart {
		files := maps.Clone(switchedChart)
		files[name], files[".helmignore"] = text, "values.schema.yaml\n"
		return chartOf(t, files)
	}
	otherHelm, err := r.Chart.WithHelm(r.Chart.Helm().Other())
	if err != nil {
		t.Fatal(err)
	}
	seen := map[string]bool{}
	for i, other := range []Release{
		r, {Chart: otherHelm}, {Chart: with("values.yaml", "kind: Job\n")}, {Chart: with("templates/c.yaml", "")},
		{Chart: with("values.schema.yaml", "description: a\n")}, {Chart: with("values.schema.yaml", "description: b\n")},
		{Chart: r.Chart, Options: render.Options{KubeVersion: "1.30.0"}}, {Chart: r.Chart, Options: render.Options{APIVersions: []string{"a.example/v1"}}},
		{Chart: r.Chart, CRDs: []render.File{{Data: []byte("kind: a")}}},
	} {
		if seen[other.subject()] {
			t.Errorf("release %d shares an entry with an earlier one", i)
		}
		seen[other.subject()] = true
	}
	if moved := (Release{Chart: chartOf(t, switchedChart), Options: render.Options{ReleaseName: "other"}}); moved.subject() != r.subject() {
		t.Error("a copy of the chart under another release's name has an entry of its own")
	}
	c := cacheFor(t)
	c.store("a", []byte("held"))
	if _, found := (&Cache{c.Dir, c.Size, "another build"}).load("a"); found {
		t.Error("another build reads this one's entry")
	}
}

func TestADamagedCacheIsHarmless(t *testing.T) {
	r := Release{Chart: chartOf(t, switchedChart), Cache: cacheFor(t)}
	want, err := Schema(t.Context(), r)
	if err != nil || len(entriesOf(r.Cache)) != 2 {
		t.Fatal(err, entriesOf(r.Cache))
	}
	for _, damage := range []func([]byte) []byte{
		func([]byte) []byte { return nil },
		func(data []byte) []byte { return data[:len(data)/2] },
		func(data []byte) []byte { data[len(data)/2]++; return data },
	} {
		for _, name := range entriesOf(r.Cache) {
			data, _ := os.ReadFile(name)
			if err := os.WriteFile(name, damage(data), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if got, err := Schema(t.Context(), r); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%v: %s", err, got)
		}
		if _, mended := r.Cache.load("schema " + r.subject()); !mended {
			t.Error("the entry stays damaged")
		}
	}
	r.Cache.Dir = entriesOf(r.Cache)[0] // a file
	if got, err := Schema(t.Context(), r); err != nil || !bytes.Equal(got, want) {
		t.Errorf("%v: %s", err, got)
	}
}

func TestTheCacheEvictsWhatWasUsedLongestAgo(t *testing.T) {
	c := cacheFor(t)
	c.Size = 3500
	for i, subject := range []string{"a", "b", "c"} {
		c.store(subject, []byte(strings.Repeat(subject, 1000)))
		name, _ := c.entry(subject)
		if err := os.Chtimes(name, time.Time{}, time.Now().Add(time.Duration(i-9)*time.Hour)); err != nil {
			t.Fatal(err)
		}
	}
	c.load("a")
	c.store("d", make([]byte, 1000))
	c.store("too large", make([]byte, 4000))
	for subject, want := range map[string]bool{"a": true, "b": false, "c": true, "d": true, "too large": false} {
		if _, found := c.load(subject); found != want {
			t.Errorf("%s is kept: %t", subject, found)
		}
	}
}

func TestASurveyFindsAKeyBehindAnothersFailingSwitch(t *testing.T) {
	chart := chartOf(t, map[string]string{
		"values.yaml": "old: {enabled: false, name: ''}\nproxy: {enabled: false, resources: {}}\n",
		"templates/a.yaml": `{{ include "check" . }}
apiVersion: v1
kind: Pod
metadata: {name: a{{ if .Values.old.enabled }}{{ .Values.old.name }}{{ end }}}
spec:
  containers:
  - name: a
    {{- if .Values.proxy.enabled }}
    resources: {{ toJson .Values.proxy.resources }}
    {{- end }}
`,
		"templates/_a.tpl": `{{ define "check" }}{{ if .Values.old.enabled }}{{ template "absent" . }}{{ end }}{{ end }}`,
	})
	ix := surveyedIndex(t, Release{Chart: chart})
	if fields := ix.At(chart.Defaults(), model.Keys("proxy", "resources")).Fields(); !slices.Contains(fields, "limits") {
		t.Errorf("the fields are %v", fields)
	}
}

func TestASurveyIsOfTheNamespaceThatAChartAsksFor(t *testing.T) {
	chart, cache := chartOf(t, map[string]string{
		"values.yaml":      "size: {}\n",
		"templates/a.yaml": "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n  containers:\n  - name: a\n{{ if eq .Release.Namespace \"system\" }}\n    resources: {{ toJson .Values.size }}\n{{ end }}",
	}), cacheFor(t)
	for _, namespace := range []string{"shop", "system"} {
		ix := surveyedIndex(t, Release{Chart: chart, Options: render.Options{Namespace: namespace}, Cache: cache})
		if fields := ix.At(chart.Defaults(), model.Keys("size")).Fields(); slices.Contains(fields, "limits") != (namespace == "system") {
			t.Errorf("in %s the fields are %v", namespace, fields)
		}
	}
}
