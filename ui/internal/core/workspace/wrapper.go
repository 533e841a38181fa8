package workspace

import (
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/ui/internal/core/files"
)

// Wrapped returns the dependencies of a wrapper chart, each once, and none of any other chart.
func (r *Release) Wrapped() (wrapped []render.Dependency) {
	if !r.isWrapper {
		return nil
	}
	for _, d := range r.Chart.Dependencies() {
		if !slices.ContainsFunc(wrapped, func(other render.Dependency) bool { return other.Name == d.Name }) {
			wrapped = append(wrapped, d)
		}
	}
	return wrapped
}

// bumped returns the dependency of a wrapper that another state of the same chart has in another version.
func (r *Release) bumped(to *render.Chart) (from, next render.Dependency, found bool) {
	if !r.isWrapper || to.Path() != r.Chart.Path() {
		return from, next, false
	}
	return Bumped(r.Chart, to)
}

// Bumped returns the first dependency that two states of one chart have in different versions.
func Bumped(old, now *render.Chart) (from, next render.Dependency, found bool) {
	before, after := old.Dependencies(), now.Dependencies()
	for i := range min(len(before), len(after)) {
		if before[i].Version != after[i].Version {
			return before[i], after[i], true
		}
	}
	return from, next, false
}

// withDependency returns the files with a wrapper asking for a version of a dependency, and locked to it.
func (s *Snapshot) withDependency(f *files.State, d render.Dependency) (_ *files.State, notes []string, _ error) {
	dir := s.Chart.Path()
	for _, names := range [][2]string{{"Chart.yaml", "Chart.lock"}, {"requirements.yaml", "requirements.lock"}} {
		file, lockFile := filepath.Join(dir, names[0]), filepath.Join(dir, names[1])
		before, err := f.Document(file)
		if err == nil && before.Values()["dependencies"] == nil {
			continue
		}
		after := before
		if err == nil {
			after, err = render.AskFor(before, d.Name, d.Version)
		}
		if err != nil {
			return f, nil, fmt.Errorf("%s: %w", file, err)
		}
		written := []*model.Document{after}
		lock, err := f.Document(lockFile)
		if err == nil && !f.Missing(lockFile) && !model.Equal(before.Values(), after.Values()) {
			if lock, err = render.Relock(lock, before, after, d.Name, d.Version, time.Now()); err == nil {
				written = append(written, lock)
			}
		}
		if err != nil {
			notes = append(notes, fmt.Sprintf("%s is left as it is, since %v; run helm dependency update %s", lockFile, err, dir))
		}
		f, _ = f.With(written, nil) // they have just been read
	}
	if copies, _ := filepath.Glob(filepath.Join(dir, "charts", d.Name+"*")); len(copies) > 0 {
		notes = append(notes, fmt.Sprintf("%s is the old version, which Helm renders until you run helm dependency build %s", copies[0], dir))
	}
	return f, notes, nil
}

// Versions returns that of the old chart and that of the new. For a wrapper, they are its dependency's.
func (m Upgraded) Versions() (from, to string) {
	if old, next, found := Bumped(m.Before.Chart, m.after.Chart); found && m.Before.isWrapper {
		return old.Version, next.Version
	}
	return m.Before.Version(), m.after.Version()
}
