package render

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestRenderersShareABoundedPoolAndKeepApart(t *testing.T) {
	preview := start(t, scripted.chart(), Options{})
	must(preview.Preview(t.Context(), script("first")))
	random := script("{{ randAlpha 20 }}-{{ .Release.Name }}")
	var renderers []*Renderer
	var texts []string
	workers := map[int]bool{}
	for i := range 2 * MostWorkers() {
		r := start(t, scripted.chart(), Options{ReleaseName: fmt.Sprint("r", i)})
		renderers, texts = append(renderers, r), append(texts, must(r.Confirm(t.Context(), random)).Text())
		workers[r.main.slot().running().PID()], workers[r.second.slot().running().PID()] = true, true
	}
	if len(workers) >= MostWorkers() || workers[preview.main.slot().running().PID()] {
		t.Errorf("they use the workers %v, and the preview %d", workers, preview.main.slot().running().PID())
	}
	for i, r := range renderers {
		if got := must(r.Render(t.Context(), random)).Text(); got != texts[i] || !strings.Contains(got, fmt.Sprint("-r", i)) {
			t.Errorf("renderer %d gave %q, and now %q", i, texts[i], got)
		}
		r.Close()
	}
}

func TestTheMostUrgentRequestGoesFirst(t *testing.T) {
	var s slot
	held := must(s.take(t.Context(), spareTime))
	order := make(chan priority)
	for n, p := range []priority{spareTime, asked, previewed} {
		go func() {
			must(s.take(t.Context(), p))
			order <- p
			s.release()
		}()
		for waiting := 0; waiting <= n; time.Sleep(time.Millisecond) {
			s.mu.Lock()
			waiting = len(s.waiting)
			s.mu.Unlock()
		}
		if yields := held.Err() != nil; yields != (p > spareTime) {
			t.Errorf("for priority %d, the holder yields: %t", p, yields)
		}
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := s.take(ended, previewed); err == nil {
		t.Error("a request that has ended got the worker")
	}
	s.release()
	if got := []priority{<-order, <-order, <-order}; got[0] != previewed || got[1] != asked {
		t.Errorf("they went in the order %v", got)
	}
}

func TestWorkThatMadeWayForThePreviewIsFinishedLater(t *testing.T) {
	r := start(t, scripted.chart(), Options{Timeout: time.Minute})
	explored := make(chan *Result)
	go func() {
		result, _, _ := r.Explore(t.Context(), script("{{ range splitList `` (repeat 300000 `a`) }}{{ end }}slow"), Exploration{InSpareTime: true})
		explored <- result
	}()
	for range 5 {
		if got := must(r.Preview(t.Context(), script("quick"))).Text(); !strings.Contains(got, "quick") {
			t.Errorf("the preview is %q", got)
		}
		time.Sleep(10 * time.Millisecond)
	}
	if result := <-explored; result == nil || !strings.Contains(result.Text(), "slow") {
		t.Errorf("the exploration gave %v", result)
	}
}

func TestExploringLeavesNoTraceInThePreview(t *testing.T) {
	r := start(t, scripted.chart(), Options{})
	for text, goesOn := range map[string]string{
		`{{ fail "no" }}{{ upper 1 }}{{ range "x" }}{{ end }}on`: "on",
		`{{ range until 20 }}{{ . }}{{ end }}`:                   "01234567",
		`{{ eq (bcrypt "a") (bcrypt "b") }}`:                     "true",
	} {
		explored, _, err := r.Explore(t.Context(), script(text), Exploration{})
		if err != nil || !strings.HasSuffix(explored.Manifests[0].Text, goesOn) {
			t.Errorf("%s: %v, %q", text, err, explored.Text())
		}
		if d := difference(must(r.Render(t.Context(), script(text))), must(r.Exact(t.Context(), script(text)))); d != "" {
			t.Errorf("%s: %s", text, d)
		}
		if must(r.Render(t.Context(), script(text))).Text() == explored.Text() {
			t.Errorf("%s: the preview is the exploration", text)
		}
	}
}
