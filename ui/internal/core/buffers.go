package core

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"helm-tweak/model"
	"helm-tweak/model/settings"
	"helm-tweak/model/source"
	"helm-tweak/render"
	"helm-tweak/render/check"
	"helm-tweak/ui/internal/core/engine"
	"helm-tweak/ui/internal/core/files"
	"helm-tweak/ui/internal/core/git"
)

// Buffers are the files that another editor has open, with their unsaved text.
// They are safe for concurrent use, and write nothing.
type Buffers struct {
	session *Session
	target  Target
	changed func()

	mu      sync.Mutex
	folders []string
	texts   map[string][]byte // by absolute path
	now     *files.State
	listing *listing
	watched map[string]*files.Watcher // nil once closed

	// engines keep a file's first releases warm from one edit to the next.
	engines  [3]chan *engine.Engine
	indexes  keyIndexes
	lastEdit atomic.Int64 // in Unix nanoseconds
}

// Buffers starts with no file open. The target gives the options. changed is
// called when a change on disk has made earlier answers stale.
func (s *Session) Buffers(t Target, changed func()) *Buffers {
	t.Kind = ManifestInput
	b := &Buffers{session: s, target: t, changed: changed, texts: map[string][]byte{}, watched: map[string]*files.Watcher{}}
	for i := range b.engines {
		b.engines[i] = make(chan *engine.Engine, 1)
		b.engines[i] <- engine.New(check.Config{})
	}
	b.reread()
	return b
}

// Close ends the workers and the watching, once no check runs.
func (b *Buffers) Close() {
	b.mu.Lock()
	watched := b.watched
	b.watched = nil
	b.mu.Unlock()
	for _, w := range watched {
		w.Close()
	}
	b.indexes.close()
	for _, free := range b.engines {
		e := <-free
		e.Close()
		free <- e
	}
}

// SetFolders names the folders that the editor has open. One of them is the
// repository of a file that is in no git checkout.
func (b *Buffers) SetFolders(folders []string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.folders = folders
}

// Put opens a file, or gives it another text. A chart's templates are read from the disk alone.
func (b *Buffers) Put(path string, text []byte) {
	if source.IsTemplate(path) {
		return
	}
	b.lastEdit.Store(time.Now().UnixNano())
	b.mu.Lock()
	defer b.mu.Unlock()
	_, wasOpen := b.texts[path]
	before := b.now
	b.texts[path], b.now = text, withText(b.now, path, text)
	if !wasOpen && (len(b.now.Differing(before)) > 0 || b.now.Missing(path)) {
		b.relist()
	}
}

// Drop closes a file, whose text is then the disk's. It reports whether that is another.
func (b *Buffers) Drop(path string) (wasUnsaved bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.texts, path)
	if wasUnsaved = slices.Contains(b.now.Unsaved(), path); wasUnsaved {
		b.reread()
	}
	return wasUnsaved
}

// withText returns the files with another text under each name of one.
func withText(f *files.State, path string, text []byte) *files.State {
	for _, name := range slices.Compact([]string{path, files.RealPath(path)}) {
		if next, err := f.WithText(name, text); err == nil { // else reading it says why
			f = next
		}
	}
	return f
}

// reread forgets what was read from the disk. The caller holds the lock.
func (b *Buffers) reread() {
	b.now = files.Open(files.Read)
	for path, text := range b.texts {
		b.now = withText(b.now, path, text)
	}
	b.relist()
}

// relist has the releases found anew. The caller holds the lock.
func (b *Buffers) relist() {
	// What is remembered by release would keep every earlier catalog alive.
	caches := b.session.request(b.target).caches
	caches.definitions.entries.Clear()
	caches.objects.entries.Clear()
	b.listing = newListing(b.now)
}

// File returns an open file as it is now, or nil. Later edits leave it as it is.
func (b *Buffers) File(path string) *Buffer {
	b.mu.Lock()
	defer b.mu.Unlock()
	text, open := b.texts[path]
	if !open {
		return nil
	}
	t := b.target
	t.Paths, t.Unsaved = []string{b.rootOf(path)}, b.now
	return &Buffer{Path: path, Text: text, buffers: b, listing: b.listing, request: b.session.request(t)}
}

func (b *Buffers) rootOf(path string) string {
	if _, inCheckout := git.Root(path); !inCheckout {
		if around := slices.DeleteFunc(slices.Clone(b.folders), func(folder string) bool { return !isBelow(folder, path) }); len(around) > 0 {
			return slices.Max(around) // the innermost
		}
	}
	return source.Open(path).Root()
}

// watch follows the changes in and below a folder.
func (b *Buffers) watch(q *request, dir string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	isCovered := func(top string) bool {
		rel, _ := filepath.Rel(top, dir)
		return isBelow(top, dir) && (rel == "." || !strings.Contains("/"+filepath.ToSlash(rel), "/."))
	}
	if b.watched == nil || slices.ContainsFunc(slices.Collect(maps.Keys(b.watched)), isCovered) {
		return
	}
	w, err := files.Watch(dir)
	if err != nil {
		q.notice("changes on disk below " + dir + " are seen only when a file is saved: " + err.Error())
		return
	}
	b.watched[dir] = w
	go func() {
		for paths, ok := w.Wait(); ok; paths, ok = w.Wait() {
			for i, path := range paths { // by the names that the releases know
				rel, _ := filepath.Rel(files.RealPath(dir), path)
				paths[i] = filepath.Join(dir, rel)
			}
			b.DiskChanged(paths...)
		}
	}()
}

// DiskChanged takes in what has happened to some files or folders.
func (b *Buffers) DiskChanged(paths ...string) {
	b.mu.Lock()
	members, now := b.listing.opened(), b.now
	b.mu.Unlock()
	inChartOf := func(m *member) bool {
		return slices.ContainsFunc(paths, func(path string) bool {
			return m.release.InChart(path) || m.release.Chart.Path != "" && (isBelow(path, m.release.Chart.Path) || isBelow(m.release.Chart.Path, path) && !now.Holds(path))
		})
	}
	matters := func(path string) bool {
		info, err := os.Stat(path)
		return source.IsManifestName(strings.TrimSuffix(path, ".gotmpl")) || model.IsHCL(path) || now.Holds(path) ||
			err == nil && info.IsDir() || err != nil && filepath.Ext(path) == ""
	}
	if !slices.ContainsFunc(paths, matters) && !slices.ContainsFunc(members, inChartOf) {
		return
	}
	// A chart takes long to load and to learn, so one that is in use and untouched stays.
	kept := map[*render.Chart]bool{}
	for _, m := range members {
		if !inChartOf(m) && !slices.ContainsFunc(paths, func(path string) bool { return filepath.Base(path) == settings.Name }) {
			kept[m.loaded()] = true
		}
	}
	b.mu.Lock()
	b.session.refreshBut(kept)
	b.reread()
	b.mu.Unlock()
	b.changed()
}

// refreshBut is Refresh, but for some charts.
func (s *Session) refreshBut(charts map[*render.Chart]bool) {
	next := new(diskCaches)
	for key, entry := range s.request(Target{Kind: ManifestInput}).caches.charts.entries.Range {
		select {
		case <-entry.(*cacheEntry[*render.Chart]).done:
			if charts[entry.(*cacheEntry[*render.Chart]).value] {
				next.charts.entries.Store(key, entry)
			}
		default:
			if key.(chartKey).Path == "" { // it is being fetched
				next.charts.entries.Store(key, entry)
			}
		}
	}
	s.disk.Store(next)
}

// withEngine runs work on the engine for a file's release number i.
func (b *Buffers) withEngine(ctx context.Context, i int, work func(*engine.Engine) error) error {
	if i >= len(b.engines) {
		return b.session.engines.use(work)
	}
	select {
	case e := <-b.engines[i]:
		defer func() { b.engines[i] <- e }()
		return work(e)
	case <-ctx.Done():
		return ctx.Err()
	}
}
