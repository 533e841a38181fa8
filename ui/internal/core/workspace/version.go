package workspace

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"helm-tweak/model/source"
	"helm-tweak/render"
	"helm-tweak/ui/internal/core/files"
)

// This file reads and writes the version that a release's files give its chart.

// namedVersion returns the version that some files give the release's chart.
// For a chart on disk, that is the name of its folder or archive.
func (r *Release) namedVersion(f *files.State) string {
	if r.Declared == nil {
		return ""
	}
	declared, err := r.Declared.Reread(f.Read)
	if err != nil {
		return ""
	}
	if version := declared.Chart.CopyOf.Version; version != "" {
		return version
	} else if declared.Chart.Path != "" {
		return filepath.Base(declared.Chart.Path)
	}
	_, version := declared.ChartName()
	return version
}

// respellings yields the files with another text in one of the places that spell some, those in the preferred files first.
func respellings(f *files.State, old string, texts []string, prefers func(file string) bool) iter.Seq[*files.State] {
	const most = 200
	return func(yield func(*files.State) bool) {
		pattern := regexp.MustCompile(`(?m)(?:^|[^\w.-])(` + regexp.QuoteMeta(old) + `)(?:$|[^\w.+-])`)
		names, tries := f.Names(), 0
		slices.SortStableFunc(names, func(a, b string) int { return ordinal(prefers(b)) - ordinal(prefers(a)) })
		for _, name := range names {
			data, _ := f.Read(name) // one that cannot be read spells nothing
			for _, at := range pattern.FindAllSubmatchIndex(data, -1) {
				for _, text := range texts {
					next, err := f.WithText(name, slices.Concat(data[:at[2]], []byte(text), data[at[3]:]))
					if tries++; tries > most || err == nil && !yield(next) {
						return
					}
				}
			}
		}
	}
}

// withVersion returns the files with the release's chart at a version. That may be written
// in a base, a patch, a source or a variable, so each place that spells the present one is
// tried. If that reaches the others, the release is pinned in a place of its own, if it can have one.
func (r *Release) withVersion(f *files.State, version string, others Group) (*files.State, error) {
	old := r.namedVersion(f)
	if old == version {
		return f, nil
	}
	var written *files.State // where it stands now
	if old != "" {
		for next := range respellings(f, old, []string{version, strconv.Quote(version)}, r.Declared.Declares) {
			if r.namedVersion(next) == version {
				written = next
				break
			}
		}
	}
	reaches := func(next *files.State) bool {
		return slices.ContainsFunc(others, func(other *Snapshot) bool { return other.namedVersion(next) != other.namedVersion(f) })
	}
	// A base keeps the old version with the old keys, even once no environment has that.
	if written != nil && !reaches(written) && !slices.ContainsFunc(others, func(other *Snapshot) bool { return slices.ContainsFunc(written.Differing(f), other.Declared.Declares) }) {
		return written, nil
	}
	declared, err := r.Declared.Reread(f.Read)
	if err != nil {
		return nil, err
	}
	for name, text := range declared.Pins(version) {
		if next, err := f.WithText(name, text); err == nil && r.namedVersion(next) == version && !reaches(next) {
			return next, nil
		}
	}
	switch {
	case written != nil:
		return written, nil
	case old == "":
		return nil, errors.New("it names no version of its chart")
	}
	return nil, fmt.Errorf("no single place was found that gives its chart the version %s", old)
}

func ordinal(b bool) int {
	if b {
		return 1
	}
	return 0
}

// withChartNamed returns the files as they name a chart for the release, or else as they are, with what is left to the user.
// The error says that a file names the version, and could not be given the new one.
func (s *Snapshot) withChartNamed(f *files.State, to *render.Chart, others Group) (_ *files.State, notes []string, _ error) {
	if _, dependency, found := s.bumped(to); found {
		return s.withDependency(f, dependency)
	}
	if to == s.Chart {
		return f, nil, nil
	}
	version, named := to.Version(), s.Declared != nil && to.Name() == s.Chart.Name()
	if named && s.Declared.Chart.Original().Path != "" {
		from, next := files.RealPath(s.Declared.Chart.Path), files.RealPath(to.Path())
		version, named = filepath.Base(next), s.Declared.Tool != source.Helm && from != next && filepath.Dir(from) == filepath.Dir(next)
	}
	if !named && s.Chart.Path() != to.Path() {
		return f, []string{"no file names the chart's version, so the new chart is yours to put in place"}, nil
	} else if !named {
		return f, nil, nil
	}
	next, err := s.withVersion(f, version, others)
	if err != nil {
		return f, nil, fmt.Errorf("%s:%d: %w", s.Declared.File, s.Declared.Line, err)
	}
	if old := s.namedVersion(f); strings.ContainsAny(old, "*^~<>| ") || strings.HasSuffix(old, ".x") {
		notes = append(notes, fmt.Sprintf("the range %s becomes the version %s", old, version))
	}
	return next, notes, nil
}

// Version returns that of the release's chart or, for a wrapper, those of its dependencies.
func (r *Release) Version() string {
	var versions []string
	for _, d := range r.Wrapped() {
		versions = append(versions, d.Version)
	}
	if version, _, _ := strings.Cut(r.Chart.Version(), "+"); len(versions) == 0 && r.Declared != nil && r.Declared.Build != "" {
		return version // Flux adds the revision of the source
	} else if !r.HasChart() && r.Declared != nil {
		_, version = r.Declared.ChartName()
		return version
	}
	return cmp.Or(strings.Join(versions, ", "), r.Chart.Version())
}

// VersionRow returns the row of the chart's version, which has no key, and the version in the base if there is one.
func (g Group) VersionRow() (row Row, base string) {
	row.Repeated = true
	for _, s := range g {
		cell := Cell{Value: s.Version(), Set: true}
		if s.Declared != nil {
			base, cell.Own = s.Declared.BaseVersion()
		}
		row.Cells = append(row.Cells, cell)
		row.Repeated = row.Repeated && cell.Own && cell.Value == row.Cells[0].Value
	}
	return row, base
}

// HoistVersion moves the version that the members have in common from their patches into their base.
func (g Group) HoistVersion() (Group, error) {
	f := g.Files()
	version := g[0].namedVersion(f)
	differs := func(s *Snapshot) bool { return s.namedVersion(f) != version }
	if i := slices.IndexFunc(g, differs); i >= 0 {
		return nil, fmt.Errorf("the chart's version is not the same in %s and %s; promote it first", g[0].Environment(), g[i].Environment())
	}
	for _, s := range g {
		if declared, err := s.Declared.Reread(f.Read); err != nil {
			return nil, err
		} else if doc := declared.Unpinned(); doc != nil {
			if f, err = f.WithText(doc.Name(), doc.Bytes()); err != nil {
				return nil, err
			}
		}
	}
	if f == g.Files() {
		return nil, errors.New("no environment has a patch for the chart's version")
	}
	f, err := g[0].withVersion(f, version, nil)
	if err != nil {
		return nil, err
	}
	next, err := g.On(f)
	if err == nil && (slices.ContainsFunc(g, differs) || !slices.EqualFunc(g, next, SameValues)) {
		return nil, errors.New("the environments have no base that gives all of them their chart's version")
	}
	return next, err
}
