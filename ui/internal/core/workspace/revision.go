package workspace

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"helm-tweak/model/source"
	"helm-tweak/render"
	"helm-tweak/ui/internal/core/files"
	"helm-tweak/ui/internal/core/git"
)

// AtRevision returns the release as a git revision has it, or nil if it or its chart
// did not exist then. What the repository does not track stays as it is now.
func (s *Snapshot) AtRevision(revisions *Revisions, ref string) (*Snapshot, error) {
	rev, err := revisions.Open(s.trackedPlace(), ref)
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

func (r recipe) at(rev *Revision) (*Snapshot, error) {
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
		r.chart = newLoadedChart(chart, chart.Path())
	}
	return r.derive(state)
}

// A Revision remembers its chart, since the editor compares on every keystroke.
type Revision struct {
	*git.Revision
	charts sync.Map // by path, to a function that loads it once
	files  sync.Map // by name, to a function that returns how to read it
}

// file returns a file as the revision has it, or as it is now if that has no say on it.
func (r *Revision) file(name string) ([]byte, error) {
	read, _ := r.files.LoadOrStore(name, sync.OnceValue(func() source.ReadFunc {
		if !r.Covers(name) {
			return files.Read
		}
		data, err := r.ReadFile(name)
		return func(string) ([]byte, error) { return data, err }
	}))
	return read.(func() source.ReadFunc)()(name)
}

// Revisions holds the revisions that have been opened. The zero value is ready to use.
type Revisions struct{ known sync.Map }

// trackedPlace returns the file or chart whose git repository the release is compared in.
func (s *Snapshot) trackedPlace() string {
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
		if _, ok := git.Root(place); ok {
			return place
		}
	}
	return places[len(places)-1]
}

// Open returns a revision of the git repository around a file or folder.
func (all *Revisions) Open(place, ref string) (*Revision, error) {
	root, ok := git.Root(place)
	if !ok {
		return nil, fmt.Errorf("%w: %s has no %s to compare with", git.ErrNoRepository, place, ref)
	}
	commit, err := git.Commit(root, ref)
	if err != nil {
		return nil, err
	}
	if known, ok := all.known.Load(root + commit); ok {
		return known.(*Revision), nil
	}
	opened, err := git.Open(root, commit)
	if err != nil {
		return nil, err
	}
	rev := &Revision{Revision: opened}
	all.known.Store(root+commit, rev)
	return rev, nil
}

// Reader reads files as the revision has them, given its Changes.
func (r *Revision) Reader(changes map[string]bool) source.ReadFunc {
	names := map[string]bool{}
	for name := range changes {
		names[filepath.Base(name)] = true
	}
	return func(name string) ([]byte, error) {
		if names[filepath.Base(name)] {
			return r.file(name)
		}
		return files.Read(name)
	}
}

// chart loads a chart as the revision has it, and returns now itself if that is
// the same, so that a renderer need not switch. One that did not exist is
// fs.ErrNotExist.
func (r *Revision) chart(now *render.Chart) (*render.Chart, error) {
	load, _ := r.charts.LoadOrStore(now.Path(), sync.OnceValues(func() (*render.Chart, error) { return r.LoadChart(now.Path()) }))
	old, err := load.(func() (*render.Chart, error))()
	if err == nil && (old == nil || SameChart(old, now)) {
		return now, nil
	}
	return old, err
}

// LoadChart returns nil if the revision has no say on the chart.
func (r *Revision) LoadChart(path string) (*render.Chart, error) {
	if path == "" || !r.Covers(path) {
		return nil, nil
	}
	// Helm's loader applies .helmignore and opens archives only on disk.
	dir, err := os.MkdirTemp("", "helm-tweak-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	copied, err := r.copyChart(path, dir)
	if err != nil {
		return nil, err
	}
	// A token in place of the version was accepted for the present chart, or it would not be open.
	return render.LoadOptions{From: copied, IsPlaceholder: func(string) bool { return true }, Dependency: func(folder string) string {
		if copied, err := r.copyChart(folder, dir); err == nil {
			return copied
		}
		return folder
	}}.Load(path)
}

// copyChart writes a chart into a new folder in dir.
func (r *Revision) copyChart(path, dir string) (string, error) {
	tree, err := r.ReadTree(path, nil)
	if err != nil || len(tree) == 0 {
		return "", cmp.Or(err, fs.ErrNotExist)
	}
	// Downloaded dependencies are seldom committed, so today's stand in.
	deps, _ := filepath.Glob(filepath.Join(path, "charts", "*.tgz"))
	for _, dep := range slices.DeleteFunc(deps, r.Covers) {
		tree["charts/"+filepath.Base(dep)], err = os.ReadFile(dep)
		if err != nil {
			return "", err
		}
	}
	dir, err = os.MkdirTemp(dir, "")
	copied := filepath.Join(dir, "chart")
	for name, data := range tree {
		if file := filepath.Join(copied, name); filepath.IsLocal(name) && err == nil {
			err = errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, data, 0o600))
		}
	}
	return copied, err
}
