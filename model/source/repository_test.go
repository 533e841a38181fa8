package source_test

import (
	"errors"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"helm-tweak/model"
	"helm-tweak/model/source"
)

func TestAFailedRenderOfAParentIsTriedAgain(t *testing.T) {
	var failure error
	renders := 0
	r := appOfApps(t, func() error { renders++; return failure })
	synctest.Test(t, func(t *testing.T) {
		child, edited := listed(t, r.Catalog(), "web"), unsaved(files{"apps/own.yaml": "child: {c: 2}\n"})
		failure, renders = errors.New("the registry is down"), 0
		for range 3 {
			if _, err := child.Reread(edited); err == nil || renders != 1 {
				t.Fatalf("after %d renders that fail, the error is %v", renders, err)
			}
		}
		failure = nil
		for range 2 {
			time.Sleep(time.Minute)
			if _, err := child.Reread(edited); err != nil || renders != 2 {
				t.Fatalf("after %d renders, the error is %v", renders, err)
			}
		}
	})
}

func TestAnApplicationSetThatRunsOnIsASkip(t *testing.T) {
	const spec = "spec:\n  goTemplate: true\n  generators: [{list: {elements: [{}]}}]\n  template: {metadata: {name: '{{ range 1000000000000000 }}{{ end }}'}}"
	checkout(t, files{"set.yaml": object("argoproj.io/v1alpha1", "ApplicationSet", "set", spec), "release.yaml": argo})
	c := source.Open(".").Catalog()
	if len(c.Releases) != 1 || len(c.Skipped) != 1 || !strings.Contains(c.Skipped[0].Reason, "time limit") {
		t.Errorf("got %q, and the skips %v", idsOf(c.Releases), c.Skipped)
	}
}

func TestARepositoryServesManyAtOnce(t *testing.T) {
	checkout(t, fluxClusters(files{"set.yaml": applicationSet("{list: {elements: [{env: a}]}}, {pullRequest: {}}", "source: {path: chart}")}))
	r := source.Open(".")
	var group sync.WaitGroup
	for _, tag := range strings.Fields("a b c d e f") {
		group.Go(func() {
			c := r.Catalog()
			if readers, skips := c.Readers("chart/values.yaml"), c.SkipsReading("chart/values.yaml"); len(readers) != 3 || len(skips) != 1 {
				t.Errorf("the chart is read by %q and %v", idsOf(readers), skips)
			}
			release, err := c.Readers("apps/staging/web.yaml")[0].Reread(unsaved(files{"apps/staging/web.yaml": helmRelease + "  values: {tag: " + tag + "}\n"}))
			if err != nil {
				t.Error(err)
				return
			}
			v, err := release.Values(source.ChartFiles{Dir: "chart"})
			if got, _ := v.Layers.Merge(); err != nil || !model.Equal(got, model.Values{"replicas": 1.0, "tag": tag}) {
				t.Errorf("the edit to %s gives %v and %v", tag, got, err)
			}
		})
	}
	group.Wait()
}
