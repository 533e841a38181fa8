package workspace

import (
	"cmp"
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
	"helm-tweak/ui/internal/files"
	"helm-tweak/ui/internal/git"
)

// At returns the release as a git revision has it, or nil if it or its chart
// did not exist then. What the repository does not track stays as it is now.
func (s *Snapshot) At(ref string) (*Snapshot, error) {
	rev, err := s.revision(ref)
	if err != nil {
		return nil, err
	}
	old, err := s.recipe.at(rev)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, source.ErrGone):
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("at %s: %w", ref, err)
	}
	return old, nil
}

func (r recipe) at(rev *revision) (*Snapshot, error) {
	state := files.Open(rev.file)
	named, err := r.source.LoadChart(state, false)
	if err != nil {
		return nil, err
	}
	chart, err := rev.chart(named)
	if err != nil {
		return nil, err
	}
	if chart != r.chart.Chart {
		r.chart = newChart(chart, named.Path()) // its copy is gone, and the state knows its files by their own names
	}
	return r.derive(state)
}

// A revision remembers its chart, since the editor compares on every keystroke.
type revision struct {
	*git.Revision
	charts sync.Map // by path, to a function that loads it once
	files  sync.Map // by name, to a function that returns how to read it
}

// file returns a file as the revision has it, or as it is now if that has no say on it.
func (r *revision) file(name string) ([]byte, error) {
	read, _ := r.files.LoadOrStore(name, sync.OnceValue(func() source.ReadFunc {
		if !r.Covers(name) {
			return files.Read
		}
		data, err := r.ReadFile(name)
		return func(string) ([]byte, error) { return data, err }
	}))
	return read.(func() source.ReadFunc)()(name)
}

var revisions sync.Map // by root and commit

func (s *Snapshot) revision(ref string) (*revision, error) {
	places := []string{s.Chart.Path()}
	for _, l := range s.Layers {
		if l.Document != nil && l.Document.Name() != files.Unnamed && s.Files.Holds(l.Document.Name()) {
			places = append(places, l.Document.Name())
		}
	}
	if s.ID != "" {
		places = []string{s.Home}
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
		rev := &revision{Revision: opened}
		revisions.Store(root+commit, rev)
		return rev, nil
	}
	return nil, fmt.Errorf("%w: %s has no %s to compare with", git.ErrNoRepository, places[len(places)-1], ref)
}

// chart loads a chart as the revision has it, and returns now itself if that is
// the same, so that a renderer need not switch. One that did not exist is
// fs.ErrNotExist.
func (r *revision) chart(now *render.Chart) (*render.Chart, error) {
	load, _ := r.charts.LoadOrStore(now.Path(), sync.OnceValues(func() (*render.Chart, error) { return r.loadChart(now.Path()) }))
	old, err := load.(func() (*render.Chart, error))()
	if err == nil && (old == nil || sameChart(old, now)) {
		return now, nil
	}
	return old, err
}

// loadChart returns nil if the revision has no say on the chart.
func (r *revision) loadChart(path string) (*render.Chart, error) {
	if path == "" || !r.Covers(path) {
		return nil, nil
	}
	tree, err := r.ReadTree(path, nil)
	if err != nil || len(tree) == 0 {
		return nil, cmp.Or(err, fs.ErrNotExist)
	}
	// Downloaded dependencies are seldom committed, so today's stand in.
	deps, _ := filepath.Glob(filepath.Join(path, "charts", "*.tgz"))
	for _, dep := range deps {
		if r.Covers(dep) {
			continue
		}
		data, err := os.ReadFile(dep)
		if err != nil {
			return nil, err
		}
		tree["charts/"+filepath.Base(dep)] = data
	}
	// Helm's loader applies .helmignore and opens archives only on disk.
	dir, err := os.MkdirTemp("", "helm-tweak-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	copied := filepath.Join(dir, "chart")
	for name, data := range tree {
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
