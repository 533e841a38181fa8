package workspace

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"helm-tweak/model"
	"helm-tweak/model/source"
	"helm-tweak/render"
	"helm-tweak/render/migrate"
	"helm-tweak/ui/internal/core/files"
)

// withChart is a source whose files do not name its chart, or not yet.
type withChart struct {
	Source
	chart *render.Chart
}

func (w withChart) LoadChart(*files.State, bool) (*render.Chart, error) { return w.chart, nil }

// WithChart returns the release with another chart, whichever its files name.
func (s *Snapshot) WithChart(chart *render.Chart) (*Snapshot, error) {
	chart, err := chart.WithHelm(s.Chart.Helm())
	if err != nil {
		return nil, err
	}
	r := s.recipe
	r.source, r.chart, r.chosen = withChart{r.source, chart}, newLoadedChart(chart, chart.Path()), model.LayerID{}
	return r.derive(s.Files)
}

// PlanFrom works out what the release's values need in order to do with its
// chart what they would with another.
func (s *Snapshot) PlanFrom(ctx context.Context, old *render.Chart, progress func(string)) (*migrate.Plan, error) {
	return migrate.Upgrade{From: old, To: s.Chart, Options: s.Options, Layers: s.Layers, Progress: progress}.Plan(ctx)
}

// namedVersion returns the version that some files give the release's chart.
// For a chart on disk, that is the name of its folder or archive.
func (r *Release) namedVersion(f *files.State) string {
	declared, err := r.Declared.Reread(f.Read)
	if err != nil {
		return ""
	}
	if declared.Chart.Path != "" {
		return filepath.Base(declared.Chart.Path)
	}
	_, version := declared.ChartName()
	return version
}

// withVersion returns the files with the release's chart at a version. That may
// be written in a base, a patch, a source or a variable, so each place that
// spells the present one is tried.
func (r *Release) withVersion(f *files.State, version string) (*files.State, error) {
	const mostTries = 200
	old := r.namedVersion(f)
	if old == version {
		return f, nil
	}
	if old == "" {
		return nil, errors.New("it names no version of its chart")
	}
	pattern := regexp.MustCompile(`(?m)(?:^|[^\w.-])(` + regexp.QuoteMeta(old) + `)(?:$|[^\w.+-])`)
	names, tries := f.Names(), 0
	slices.SortStableFunc(names, func(a, b string) int { return ordinal(r.Declared.Declares(b)) - ordinal(r.Declared.Declares(a)) })
	for _, name := range names {
		data, _ := f.Read(name) // one that cannot be read spells nothing
		for _, at := range pattern.FindAllSubmatchIndex(data, -1) {
			for _, text := range []string{version, strconv.Quote(version)} {
				if tries++; tries > mostTries {
					continue
				}
				if next, err := f.WithText(name, slices.Concat(data[:at[2]], []byte(text), data[at[3]:])); err == nil && r.namedVersion(next) == version {
					return next, nil
				}
			}
		}
	}
	return nil, fmt.Errorf("no single place was found that gives its chart the version %s", old)
}

func ordinal(b bool) int {
	if b {
		return 1
	}
	return 0
}

// An Upgrade takes releases that share files to one chart together.
type Upgrade struct {
	Members []Upgraded
	// Wanted is how many of them were asked for. The rest share what changes.
	Wanted int
	// Steps are the members' changes, each once.
	Steps []Step
	// Notes say what the upgrade leaves to the user.
	Notes []string

	start *files.State // with the version set
}

// An Upgraded is one release of an upgrade.
type Upgraded struct {
	Before *Snapshot
	Plan   *migrate.Plan
	after  *Snapshot // with the new chart and the old values
}

// A Step is a change, with the releases that ask for it if they are declared.
type Step struct {
	migrate.Change
	Releases []string `json:"releases,omitempty"`

	parts []stepPart
}

type stepPart struct {
	member int
	change migrate.Change
}

// PlanUpgrade plans for the first wanted members of a group, and for those of
// the others that a changed layer or version reaches.
func (g Group) PlanUpgrade(ctx context.Context, wanted int, to *render.Chart, progress func(string)) (*Upgrade, error) {
	u, queue, rest := &Upgrade{Wanted: wanted, start: g.Files()}, slices.Clone(g[:wanted]), slices.Clone(g[wanted:])
	for ; len(queue) > 0; queue = queue[1:] {
		s := queue[0]
		after, err := s.WithChart(to)
		if err != nil {
			return nil, err
		}
		plan, err := after.PlanFrom(ctx, s.Chart, progress)
		if err != nil {
			return nil, err
		}
		u.Members = append(u.Members, Upgraded{s, plan, after})
		u.setVersion(s, to)
		var reached []string
		for _, c := range plan.Changes {
			if c.Strands() || c.Proven {
				reached = append(reached, s.reachOf(c.Key)...)
			}
		}
		rest = slices.DeleteFunc(rest, func(other *Snapshot) bool {
			joins := slices.Contains(reached, other.Declared.FullID) || other.namedVersion(u.start) != other.namedVersion(g.Files()) ||
				slices.ContainsFunc(u.start.Differing(g.Files()), other.Declared.InChart)
			if joins {
				queue = append(queue, other)
			}
			return joins
		})
	}
	u.collect()
	return u, nil
}

func (u *Upgrade) setVersion(s *Snapshot, to *render.Chart) {
	if _, dependency, found := s.bumped(to); found {
		u.setDependency(s, dependency)
		return
	}
	version, named := to.Version(), s.Declared != nil && to.Name() == s.Chart.Name()
	if named && s.Declared.Chart.Path != "" {
		from, next := files.RealPath(s.Declared.Chart.Path), files.RealPath(to.Path())
		version, named = filepath.Base(next), s.Declared.Tool != source.Helm && from != next && filepath.Dir(from) == filepath.Dir(next)
	}
	if !named {
		if s.Chart.Path() != to.Path() {
			u.Notes = append(u.Notes, "no file names the chart's version, so the new chart is yours to put in place")
		}
		u.Notes = slices.Compact(u.Notes)
		return
	}
	next, err := s.withVersion(u.start, version)
	if err != nil {
		u.Notes = append(u.Notes, fmt.Sprintf("%s:%d: set the version to %s yourself: %v", s.Declared.File, s.Declared.Line, version, err))
		return
	}
	u.start = next
}

// reachOf returns the other releases that have a layer which sets a key.
func (r *Release) reachOf(key model.Path) (ids []string) {
	for i, l := range r.Layers {
		if l.Sets(key) {
			ids = append(ids, r.Reach(i)...)
		}
	}
	return ids
}

// collect joins the members' changes, and takes the proof from those that cannot be made as they are.
func (u *Upgrade) collect() {
	for n, m := range u.Members {
		for _, c := range m.Plan.Changes {
			if c.Kind == migrate.Redundant && !c.Proven && len(m.Before.reachOf(c.Key)) > 0 {
				continue // the others may need it
			}
			if _, err := m.after.withChange(c); c.Proven && err != nil {
				c.Proven, c.Message = false, fmt.Sprintf("%s; but %v", c.Message, err)
			}
			i := slices.IndexFunc(u.Steps, func(s Step) bool { return s.Kind == c.Kind && s.Key.Equal(c.Key) && s.To.Equal(c.To) })
			if i < 0 {
				i, u.Steps = len(u.Steps), append(u.Steps, Step{Change: c})
			}
			step := &u.Steps[i]
			if step.parts = append(step.parts, stepPart{n, c}); step.Proven && !c.Proven {
				step.Change = c
			}
			if m.Before.Declared != nil {
				step.Releases = append(step.Releases, m.Before.Declared.FullID)
			}
		}
	}
	// What one release can lose, another may want to ask about. Moves go first for the same reason.
	for i, s := range u.Steps {
		if s.To == nil && s.Proven && slices.ContainsFunc(u.Steps, func(other Step) bool { return other.NeedsDecision() && other.Key.Overlaps(s.Key) }) {
			u.Steps[i].Proven = false
		}
	}
	order := []migrate.Kind{migrate.Moved, migrate.Reshaped, migrate.Removed, migrate.Redundant, migrate.Default}
	slices.SortStableFunc(u.Steps, func(a, b Step) int { return slices.Index(order, a.Kind) - slices.Index(order, b.Kind) })
}

func (s *Snapshot) withChange(c migrate.Change) (*Snapshot, error) {
	next, err := s.After(c.Apply(s.Stack()))
	if err == nil && s.computes(c.Key) && (c.Kind == migrate.Redundant || c.To != nil && !next.computes(c.To)) {
		return nil, fmt.Errorf("a variable or an expression gives %s, and would be lost; change that by hand", c.Key)
	}
	return next, err
}

func (r *Release) computes(key model.Path) bool {
	return slices.ContainsFunc(r.Layers, func(l model.Layer) bool { return l.Computes(key) })
}

// After returns the members with the new chart and its version, and the steps that are taken.
func (u *Upgrade) After(taken func(step int) bool) (Group, error) {
	g := make(Group, len(u.Members))
	for i, m := range u.Members {
		g[i] = m.after
	}
	f := u.start
	for i, step := range u.Steps {
		for _, part := range step.parts {
			if !taken(i) {
				break
			}
			s, err := g[part.member].On(f)
			if err == nil {
				s, err = s.withChange(part.change)
			}
			if err != nil {
				return nil, fmt.Errorf("%s: %w", step.Key, err)
			}
			f = s.Files
		}
	}
	return g.On(f)
}
