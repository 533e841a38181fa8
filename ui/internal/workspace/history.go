package workspace

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"helm-tweak/model/source"
	"helm-tweak/render"
	"helm-tweak/render/diff"
	"helm-tweak/ui/internal/git"
)

// Bare returns the release without any of the user's values.
func (s *Snapshot) Bare() (*Snapshot, error) {
	next := s.draft()
	next.Layers = nil
	return next.sealed()
}

// At returns the release as a git revision has it, or nil if its chart did not
// exist then. What the repository does not track stays as it is now.
func (s *Snapshot) At(ref string) (*Snapshot, error) {
	rev, err := s.revision(ref)
	if err != nil {
		return nil, err
	}
	if s.manifest != nil {
		next, err := s.releaseAt(rev)
		return next, wrapAt(ref, err)
	}
	next, err := s.Saved()
	if err != nil {
		return nil, err
	}
	next = next.draft()
	if chart := s.Chart.Path(); rev.Covers(chart) {
		if next.Chart, err = rev.chart(s.Chart); err != nil || next.Chart == nil {
			return nil, wrapAt(ref, err)
		}
		next.defaults = nil
	}
	for i, l := range s.saved {
		if !s.Editable(i) || l.Document.Name() == Unnamed {
			continue
		}
		data, err := rev.file(l.Document.Name())
		if errors.Is(err, errUntracked) {
			continue
		} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		if err := next.putBytes(l.Document.Name(), data); err != nil {
			return nil, wrapAt(ref, err)
		}
	}
	return next.sealed()
}

func (s *Snapshot) releaseAt(rev *revision) (*Snapshot, error) {
	next := s.draft()
	read := func(name string) ([]byte, error) {
		if data, err := rev.file(name); !errors.Is(err, errUntracked) {
			return data, err
		}
		return ReadFile(name)
	}
	m := *s.manifest
	old, err := m.Release.Reread(read)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, source.ErrGone) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	chart := m.chart.Chart
	if old.Chart != m.Release.Chart {
		if chart, err = m.Chart(old.Chart); err != nil {
			return nil, err
		}
	}
	if rev.Covers(chart.Path()) {
		if chart, err = rev.chart(chart); err != nil || chart == nil {
			return nil, err
		}
	}
	if chart != m.chart.Chart {
		dir := m.chart.files().Dir
		m.chart = newLoadedChart(chart)
		files := m.chart.files()
		if files.Dir == "" && dir != "" { // its copy is gone, and read knows its files by their own names
			files.Dir = dir
			m.chart.files = func() source.ChartFiles { return files }
		}
	}
	next.manifest = &m
	if err := next.rebuild(read); err != nil {
		return nil, err
	}
	return next.sealed()
}

func wrapAt(ref string, err error) error {
	if err != nil {
		err = fmt.Errorf("at %s: %w", ref, err)
	}
	return err
}

// A revision remembers its chart, since the editor compares on every keystroke.
type revision struct {
	*git.Revision
	mu     sync.Mutex
	charts map[string]*render.Chart
	files  sync.Map // by name, to a function that reads it once
}

var errUntracked = errors.New("the repository has no say on this file")

func (r *revision) file(name string) ([]byte, error) {
	read, _ := r.files.LoadOrStore(name, sync.OnceValues(func() ([]byte, error) {
		if !r.Covers(name) {
			return nil, errUntracked
		}
		return r.ReadFile(name)
	}))
	return read.(func() ([]byte, error))()
}

var revisions sync.Map // by root and commit

func (s *Snapshot) revision(ref string) (*revision, error) {
	places := []string{s.Chart.Path()}
	for i, l := range s.Layers {
		if s.Editable(i) && l.Document.Name() != Unnamed {
			places = append(places, l.Document.Name())
		}
	}
	if s.manifest != nil {
		places = []string{s.Release().File}
	}
	for _, place := range slices.Backward(places) {
		root, ok := git.Root(place)
		if !ok {
			continue
		}
		commit, err := git.Commit(root, ref)
		if err != nil {
			return nil, err
		}
		if known, ok := revisions.Load(root + commit); ok {
			return known.(*revision), nil
		}
		opened, err := git.Open(root, commit)
		if err != nil {
			return nil, err
		}
		rev := &revision{Revision: opened, charts: map[string]*render.Chart{}}
		revisions.Store(root+commit, rev)
		return rev, nil
	}
	return nil, fmt.Errorf("%w: %s has no %s to compare with", git.ErrNoRepository, places[len(places)-1], ref)
}

// chart loads a chart as the revision has it, and returns now itself if that is
// the same, so that a renderer need not switch.
func (r *revision) chart(now *render.Chart) (*render.Chart, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	old, known := r.charts[now.Path()]
	if !known {
		var err error
		if old, err = r.loadChart(now.Path()); err != nil {
			return nil, err
		}
		r.charts[now.Path()] = old
	}
	if old != nil && sameChart(old, now) {
		return now, nil
	}
	return old, nil
}

func sameChart(a, b *render.Chart) bool {
	return slices.EqualFunc(a.Files(), b.Files(), func(a, b render.File) bool {
		return a.Name == b.Name && bytes.Equal(a.Data, b.Data)
	})
}

func (r *revision) loadChart(path string) (*render.Chart, error) {
	files, err := r.ReadTree(path, nil)
	if err != nil || len(files) == 0 {
		return nil, err
	}
	// Downloaded dependencies are seldom committed, so today's stand in.
	deps, _ := filepath.Glob(filepath.Join(path, "charts", "*.tgz"))
	for _, dep := range deps {
		if !r.Covers(dep) {
			if files["charts/"+filepath.Base(dep)], err = os.ReadFile(dep); err != nil {
				return nil, err
			}
		}
	}
	// Helm's loader applies .helmignore and opens archives only on disk.
	dir, err := os.MkdirTemp("", "helm-tweak-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	copied := filepath.Join(dir, "chart")
	for name, data := range files {
		file := filepath.Join(copied, name)
		if !filepath.IsLocal(name) {
			continue
		}
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, data, 0o600)); err != nil {
			return nil, err
		}
	}
	// A token in place of the version was accepted for the present chart, or it would not be open.
	chart, err := render.LoadOptions{IsPlaceholder: func(string) bool { return true }}.Load(copied)
	if err != nil {
		return nil, errors.New(strings.ReplaceAll(err.Error(), copied, path))
	}
	return chart, nil
}

// Changes compares an earlier snapshot, which may be nil, with a result of this
// engine. Using one engine for both keeps generated values the same.
func (e *Engine) Changes(ctx context.Context, before *Snapshot, now *render.Result, o diff.Options) ([]diff.Change, error) {
	o.Namespace = e.options.Namespace
	if before == nil {
		return diff.Resources(nil, now.Manifests, o), nil
	}
	old, err := e.Render(ctx, before)
	if err != nil {
		return nil, err
	}
	if old.Failure != nil {
		return nil, fmt.Errorf("the earlier values do not render: %w", old.Failure)
	}
	o.Values = append(o.Values, before.Secrets())
	return diff.Resources(old.Manifests, now.Manifests, o), nil
}
