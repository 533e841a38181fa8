package workspace

import (
	"fmt"
	"path/filepath"
	"slices"

	"helm-tweak/render"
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
	before, after := r.Chart.Dependencies(), to.Dependencies()
	for i := range min(len(before), len(after)) {
		if before[i].Version != after[i].Version {
			return before[i], after[i], true
		}
	}
	return from, next, false
}

// setDependency has a wrapper's files ask for a version of a dependency.
func (u *Upgrade) setDependency(s *Snapshot, d render.Dependency) {
	for _, name := range []string{"Chart.yaml", "requirements.yaml"} {
		file := filepath.Join(s.Chart.Path(), name)
		if _, err := u.start.Read(file); err != nil {
			continue
		}
		doc, err := u.start.Document(file)
		if err == nil {
			doc, err = render.AskFor(doc, d.Name, d.Version)
		}
		next := u.start
		if err == nil {
			next, err = u.start.WithText(file, doc.Bytes())
		}
		if err != nil {
			u.note(fmt.Sprintf("%s: set the version of %s to %s yourself: %v", file, d.Name, d.Version, err))
			return
		}
		u.start = next
	}
	u.note(fmt.Sprintf("if %s keeps a lock file or a copy of %s, that is yours to bring up to date, as with helm dependency update", s.Chart.Path(), d.Name))
}

func (u *Upgrade) note(text string) {
	if !slices.Contains(u.Notes, text) {
		u.Notes = append(u.Notes, text)
	}
}

// Versions returns that of the old chart and that of the new. For a wrapper, they are its dependency's.
func (u *Upgrade) Versions() (from, to string) {
	m := u.Members[0]
	if old, next, found := m.Before.bumped(m.after.Chart); found {
		return old.Version, next.Version
	}
	return m.Before.Chart.Version(), m.after.Chart.Version()
}
