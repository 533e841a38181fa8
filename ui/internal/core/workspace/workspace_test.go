package workspace

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/ui/internal/core/files"
)

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestUndoKeepsOnlyWhatChanged(t *testing.T) {
	text := "count: 0\n" + strings.Repeat("# a long comment, as in a copy of a chart's defaults\n", 2000) + "last: true"
	name := filepath.Join(t.TempDir(), "v.yaml")
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	first, err := OpenArguments(Arguments{Chart: noChart, Files: []string{name}, Editing: true}, files.Open(files.Read))
	if err != nil {
		t.Fatal(err)
	}
	const edits = 50
	w, key, before := New(first), model.Keys("count"), liveHeap()
	for i := range edits {
		next, err := w.Now().Apply(model.Set(key, float64(i+1)))
		if err != nil || !w.Commit(next, key) {
			t.Fatalf("edit %d: %v", i, err)
		}
	}
	if grown := liveHeap() - before; grown > edits*int64(len(text))/4 {
		t.Errorf("%d edits of a file of %d bytes keep %d bytes", edits, len(text), grown)
	}
	for i := edits - 1; i >= 0; i-- {
		_, _, err := w.Undo()
		if want := strings.Replace(text, "0", fmt.Sprint(i), 1); err != nil || string(w.Now().Layers[0].Document.Bytes()) != want {
			t.Fatalf("undo to %d gives %v, %v", i, w.Now().User, err)
		}
	}
}

func noChart(bool) (*render.Chart, error) { return NoChart() }
