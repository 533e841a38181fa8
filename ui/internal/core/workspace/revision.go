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

// A ChartAt loads a chart as a revision has it, given how it is declared then, if it is, and
// what that names today. It returns nil if the revision has no say on the chart.
type ChartAt func(rev *Revision, declared *source.Release, now *render.Chart) (*render.Chart, error)

// AtRevision returns the release as a git revision has it, or nil if it or its chart
// did not exist then. What the repository does not track stays as it is now.
func (s *Snapshot) AtRevision(revisions *Revisions, ref string, load ChartAt) (*Snapshot, error) {
	rev, err := revisions.Open(s.TrackedPlace(), ref)
	if err != nil {
		return nil, err
	}
	old, err := s.at(rev, load)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, source.ErrGone):
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("at %s: %w", ref, err)
	}
	return old, nil
}

func (s *Snapshot) at(rev *Revision, load ChartAt) (*Snapshot, error) {
	r, state, declared := s.recipe, files.Open(rev.file), s.Declared
	named, err := r.source.LoadChart(state, false)
	if err == nil && declared != nil {
		declared, err = declared.Reread(state.Read)
	}
	if err != nil {
		return nil, err
	}
	chart, err := load(rev, declared, named)
	if err != nil {
		return nil, err
	}
	if chart == nil || SameChart(chart, named) { // so that a renderer need not switch
		chart = named
	}
	if chart != r.chart.Chart {
		r.chart = newLoadedChart(chart, chart.Path())
	}
	return r.derive(state)
}

// A Revision remembers its files, since the editor compares on every keystroke.
type Revision struct {
	*git.Revision
	files sync.Map // by name, to a function that returns how to read it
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

// TrackedPlace returns the file or chart whose git repository the release is compared in.
func (s *Snapshot) TrackedPlace() string {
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
	commit, err := git.Resolve(root, ref)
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
	return func(name string) ([]byte, error) {
		path, throughLink := r.Place(name)
		switch existed, changed := changes[path]; {
		case changed && !existed:
			return nil, &fs.PathError{Op: "read", Path: name, Err: fs.ErrNotExist}
		case changed || throughLink:
			return r.file(name)
		}
		return files.Read(name)
	}
}

// LoadChart loads a chart and its file:// dependencies as the revision has them. It
// returns nil if the revision has no say on the chart, and fs.ErrNotExist if it has none there.
func (r *Revision) LoadChart(path string, o render.LoadOptions) (*render.Chart, error) {
	if path == "" || !r.Covers(path) {
		return nil, nil
	}
	// Helm's loader applies .helmignore and opens archives only on disk.
	dir, err := os.MkdirTemp("", "helm-tweak-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	if o.From, err = r.copyChart(path, dir); err != nil {
		return nil, err
	}
	o.Folder = func(folder string) (string, error) {
		if !r.Covers(folder) {
			return folder, nil
		}
		return r.copyChart(folder, dir)
	}
	return o.Load(path)
}

// copyChart writes a chart into a new folder in dir.
func (r *Revision) copyChart(path, dir string) (string, error) {
	tree, err := r.ReadTree(path)
	if err != nil || len(tree) == 0 {
		return "", cmp.Or(err, fmt.Errorf("%.8s has no chart at %s: %w", r.Commit, path, fs.ErrNotExist))
	}
	// Downloaded dependencies are seldom committed. The loader keeps those of today's that the chart asked for then.
	entries, _ := os.ReadDir(filepath.Join(path, "charts")) // then there are none
	for _, entry := range entries {
		name := filepath.Join(path, "charts", entry.Name())
		if !entry.Type().IsRegular() || filepath.Ext(name) != ".tgz" || !r.Holds(name) || r.Covers(name) {
			continue
		}
		if tree["charts/"+entry.Name()], err = os.ReadFile(name); err != nil {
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
