//go:build unix

package ui

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/check"
	"helm-tweak/testdata/testchart"
	"helm-tweak/ui/internal/core/engine"
	"helm-tweak/ui/internal/core/files"
	"helm-tweak/ui/internal/core/workspace"
	"helm-tweak/ui/internal/tui/live"
)

// visibleEdits picks seeded changes to one default each. It passes over those
// that fail or leave the preview as it is, which are quicker. It has an engine
// of its own, so that the timed one has seen none of them.
func visibleEdits(b *testing.B, s *workspace.Snapshot, count int) []model.Edit {
	own := engine.New(check.Config{})
	defer own.Close()
	var leaves []model.Edit
	for p, v := range model.Walk(s.Defaults()) {
		if model.IsLeaf(v) {
			leaves = append(leaves, model.Set(p, v))
		}
	}
	base, err := own.Render(b.Context(), s)
	if err != nil || base.Failure != nil {
		b.Fatal("the defaults do not render")
	}
	var edits []model.Edit
	for random, text := rand.New(rand.NewPCG(3, 1)), base.Text(); len(edits) < count; {
		edit, word := leaves[random.IntN(len(leaves))], fmt.Sprintf("w%d", random.IntN(1e6))
		switch old := edit.Value.(type) {
		case bool:
			edit.Value = !old
		case float64:
			edit.Value = old + float64(1+random.IntN(1000))
		case string:
			edit.Value = old + word
		case model.Values:
			edit.Value = model.Values{"added": word}
		case []any:
			edit.Value = []any{word}
		default:
			edit.Value = word
		}
		edited, err := s.Apply(edit)
		if err != nil {
			b.Fatal(err)
		}
		if result, err := own.Render(b.Context(), edited); err == nil && result.Failure == nil && result.Text() != text {
			edits = append(edits, edit)
		}
	}
	return edits
}

// follow submits edits as the editor does, and returns the milliseconds to each stage.
func follow(b *testing.B, background *live.Live, s *workspace.Snapshot, edits ...model.Edit) map[live.Stage]float64 {
	took, started := map[live.Stage]float64{}, time.Now()
	number := background.Submit(live.Request{Snapshot: s, Change: workspace.Change{Edits: edits}})
	for took[live.Traced] == 0 {
		u, _ := background.Next()
		if u.Err != nil || u.Number != number {
			b.Fatalf("update %d of request %d: %v", u.Number, number, u.Err)
		}
		took[u.Stage] = time.Since(started).Seconds() * 1000
	}
	return took
}

// edit times all that the editor does for an edit but draw it: the change to
// the file's text, the render, the marks of what changed, and every rule.
func (t *table) edit(b *testing.B, chart string) {
	const count, editsPerHelm = 300, 20
	dir := testchart.Real(b, chart)
	s, err := workspace.OpenArguments(workspace.Arguments{Chart: func(bool) (*render.Chart, error) { return render.LoadOptions{}.Load(dir) }, Editing: true}, files.Open(files.Read))
	if err != nil {
		b.Fatal(err)
	}
	edits := visibleEdits(b, s, count)
	var helms, previews, findings []float64
	for b.Loop() {
		background := live.New(engine.New(check.Config{}))
		follow(b, background, s)
		for batch := range slices.Chunk(edits, editsPerHelm) {
			// A waiting job keeps the editor's idle work from slowing helm down.
			timed := make(chan struct{})
			go background.Do(func(context.Context, *engine.Engine) { <-timed })
			helms = append(helms, timeHelm(b, dir))
			close(timed)
			for _, edit := range batch {
				took := follow(b, background, s, edit)
				previews, findings = append(previews, took[live.Rendered]), append(findings, took[live.Checked])
			}
		}
		background.Close()
	}
	helm := percentile(helms, 50)
	t.faster("Edit to preview, p50", chart, percentile(previews, 50), helm)
	t.faster("Edit to preview, p95", chart, percentile(previews, 95), helm)
	if chart == testchart.Large {
		t.against("Edit to findings, p50", chart, "ms", percentile(findings, 50), helm)
	}
}
