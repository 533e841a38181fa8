package live

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/check"
	"helm-tweak/ui/internal/core/engine"
	"helm-tweak/ui/internal/core/files"
	"helm-tweak/ui/internal/core/workspace"
	"helm-tweak/ui/internal/tui/uitest"
)

func TestMain(m *testing.M) {
	render.RunWorker()
	m.Run()
}

func start(t *testing.T) (*Live, *workspace.Snapshot) {
	t.Helper()
	s, err := workspace.OpenArguments(workspace.Arguments{Chart: func(bool) (*render.Chart, error) { return render.LoadOptions{}.Load(uitest.Shop()) }, Editing: true}, files.Open(files.Read))
	if err != nil {
		t.Fatal(err)
	}
	l := New(engine.New(check.Config{}))
	t.Cleanup(l.Close)
	return l, s
}

func tagged(s *workspace.Snapshot, tag string) Request {
	return Request{Snapshot: s, Change: workspace.Change{Edits: []model.Edit{model.Set(model.Keys("image", "tag"), tag)}}}
}

func TestUpdatesNeverGoBack(t *testing.T) {
	l, s := start(t)
	var last Update
	var newest int64
	next := func() {
		u, _ := l.Next()
		if u.Err != nil || u.Number < last.Number || u.Number == last.Number && u.Stage <= last.Stage {
			t.Fatalf("stage %d of request %d follows stage %d of %d: %v", u.Stage, u.Number, last.Stage, last.Number, u.Err)
		}
		if want := fmt.Sprint(":t", u.Number); !strings.Contains(u.Result.Text(), want) {
			t.Fatalf("the render lacks %s", want)
		}
		last = u
	}
	for i := range 60 {
		newest = l.Submit(tagged(s, fmt.Sprint("t", i+1)))
		for range i % 3 { // so that the next request meets each stage of this one
			next()
		}
	}
	for last.Number != newest || last.Stage != Traced {
		next()
	}
}

func TestARenderDoesNotWaitForTheCheckBeforeIt(t *testing.T) {
	l, s := start(t)
	stuck, checking := make(chan struct{}), make(chan struct{})
	slow := *s
	slow.Review = func(_ check.Config, found []check.Finding, _ *render.Result) []check.Finding {
		close(checking)
		<-stuck
		return found
	}
	l.Submit(Request{Snapshot: &slow})
	l.Next()
	<-checking

	number := l.Submit(tagged(s, "later"))
	for _, stage := range []Stage{Rendered, Checked, Traced} {
		if u, _ := l.Next(); u.Number != number || u.Stage != stage {
			t.Fatalf("got stage %d of request %d, want %d of %d", u.Stage, u.Number, stage, number)
		}
		if stage == Rendered {
			close(stuck)
		}
	}
	ran := false
	l.Do(func(context.Context, *engine.Engine) { ran = true })
	if !ran {
		t.Error("the job did not run")
	}
}
