package files

import (
	"io/fs"
	"path/filepath"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"
)

// A Watcher notices changes to a chart and to the open files.
type Watcher struct {
	events *fsnotify.Watcher
	chart  string
}

// Watch starts watching the chart at a path, which may be empty. Folders are
// watched rather than files, because editors save by replacing a file.
func Watch(chart string) (*Watcher, error) {
	events, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, err
	}
	w := &Watcher{events: events}
	if chart != "" {
		w.chart = RealPath(chart)
		w.addTree(w.chart)
	}
	return w, nil
}

// addTree skips what it cannot watch: saving still notices a change.
func (w *Watcher) addTree(root string) {
	_ = filepath.WalkDir(root, func(path string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case d.IsDir() && path != root && strings.HasPrefix(d.Name(), "."):
			return filepath.SkipDir
		case d.IsDir():
			_ = w.events.Add(path)
		case path == w.chart:
			_ = w.events.Add(filepath.Dir(path))
		}
		return nil
	})
}

// Add watches the open files.
func (w *Watcher) Add(s *State) {
	for _, name := range s.Names() {
		if link, err := filepath.Abs(name); err == nil && name != Unnamed {
			_ = w.events.Add(filepath.Dir(link))
			_ = w.events.Add(filepath.Dir(RealPath(name)))
		}
	}
}

// Wait blocks until something has changed and then been still for a moment. It
// reports whether the chart was among it, and false for ok after Close.
func (w *Watcher) Wait() (chart, ok bool) {
	const stillness, patience = 60 * time.Millisecond, time.Second
	var settled, overdue <-chan time.Time
	for {
		select {
		case e, open := <-w.events.Events:
			if !open {
				return false, false
			}
			if e.Op == fsnotify.Chmod {
				continue
			}
			inChart := w.chart != "" && (e.Name == w.chart || strings.HasPrefix(e.Name, w.chart+string(filepath.Separator)))
			if inChart && !strings.HasPrefix(filepath.Base(e.Name), ".") {
				chart = true
				if e.Has(fsnotify.Create) {
					w.addTree(e.Name)
				}
			}
			settled = time.After(stillness)
			if overdue == nil {
				overdue = time.After(patience)
			}
		case _, open := <-w.events.Errors: // events were lost, so anything may have changed
			return w.chart != "", open
		case <-settled:
			return chart, true
		case <-overdue:
			return chart, true
		}
	}
}

// Close stops watching.
func (w *Watcher) Close() { _ = w.events.Close() }
