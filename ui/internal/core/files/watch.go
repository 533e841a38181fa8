package files

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"
)

// A Watcher notices changes to a chart and to the open files.
type Watcher struct {
	events *fsnotify.Watcher
	tree   string
}

// Watch starts watching a chart or a repository, at a path that may be empty. Folders are
// watched rather than files, because editors save by replacing a file.
func Watch(path string) (*Watcher, error) {
	events, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, err
	}
	w := &Watcher{events: events}
	if path != "" {
		w.tree = RealPath(path)
		w.addTree(w.tree)
	}
	return w, nil
}

// addTree skips what it cannot watch: saving still notices a change.
func (w *Watcher) addTree(root string) {
	_ = filepath.WalkDir(root, func(path string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case d.IsDir() && path != root && (strings.HasPrefix(d.Name(), ".") || d.Name() == "node_modules"):
			return filepath.SkipDir
		case d.IsDir():
			_ = w.events.Add(path)
		case path == w.tree:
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
// returns the paths that changed in the tree, and false for ok after Close.
func (w *Watcher) Wait() (inTree []string, ok bool) {
	const stillness, patience = 60 * time.Millisecond, time.Second
	var settled, overdue <-chan time.Time
	for {
		select {
		case e, open := <-w.events.Events:
			if !open {
				return nil, false
			}
			if e.Op == fsnotify.Chmod {
				continue
			}
			isInTree := w.tree != "" && (e.Name == w.tree || strings.HasPrefix(e.Name, w.tree+string(filepath.Separator)))
			// Editors keep their own files beside ours, under hidden names.
			if name := filepath.Base(e.Name); isInTree && (name[0] != '.' || filepath.Ext(name) == ".yaml") {
				inTree = append(inTree, e.Name)
				if e.Has(fsnotify.Create) {
					w.addTree(e.Name)
				}
			}
			settled = time.After(stillness)
			if overdue == nil {
				overdue = time.After(patience)
			}
		case _, open := <-w.events.Errors: // events were lost, so anything may have changed
			return slices.DeleteFunc([]string{w.tree}, func(path string) bool { return path == "" }), open
		case <-settled:
			return inTree, true
		case <-overdue:
			return inTree, true
		}
	}
}

// Close stops watching.
func (w *Watcher) Close() { _ = w.events.Close() }
