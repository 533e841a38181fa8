package core

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"helm-tweak/model/source"
	"helm-tweak/render"
	"helm-tweak/render/secret"
	"helm-tweak/ui/internal/core/files"
	"helm-tweak/ui/internal/core/workspace"
)

// Outdated is the releases for whose charts there are newer versions.
type Outdated struct {
	Releases []Behind      `json:"releases"`
	Skipped  []source.Skip `json:"skipped"`
	// Current counts the releases that have the latest version.
	Current int `json:"-"`
}

// A Behind is a release whose chart has newer versions.
type Behind struct {
	ID string `json:"id"`
	// Dependency is set for a wrapper chart, whose dependency the versions are those of.
	Dependency string `json:"dependency,omitempty"`
	Current    string `json:"current"`
	Latest     string `json:"latest"`
	// Newer lists the versions after the current one, the latest first.
	Newer []string `json:"newer"`
	// Effort is nil unless the upgrade to the latest was planned.
	*Effort
}

// An Effort is what an upgrade would take.
type Effort struct {
	Moves     int `json:"moves"`
	Questions int `json:"questions"`
	Hazards   int `json:"hazards"`
}

// Outdated lists the target's releases that are behind and, with plan, what each would take.
func (s *Session) Outdated(ctx context.Context, t Target, plan bool) (Outdated, error) {
	q, err := s.request(t).withDeployments(ctx)
	if err != nil {
		return Outdated{}, err
	}
	defer q.progress("")
	found, err := q.find(ctx, true)
	if err != nil {
		return Outdated{}, err
	}
	q.aimCredentials(found.Releases)
	o := Outdated{Releases: []Behind{}, Skipped: append([]source.Skip{}, found.Skips(t.ShowSecrets)...)}
	for i, r := range found.Releases {
		q.progress(fmt.Sprintf("looking at %d of %d: %s", i+1, len(found.Releases), r.FullID))
		behind, err := q.behind(ctx, r, q.files)
		for n := 0; n < len(behind) && plan && err == nil; n++ {
			behind[n].Effort, err = q.effortOf(ctx, r, q.files, behind[n])
		}
		if o.Releases = append(o.Releases, behind...); err != nil {
			o.Skipped = append(o.Skipped, source.Skip{File: r.File, Line: r.Line, Reason: r.FullID + ": " + secret.Error(err)})
		} else if len(behind) == 0 {
			o.Current++
		}
	}
	return o, ctx.Err()
}

// Outdated tells of each release's newer versions, and then of what each would take, until the context ends.
func (r *Repository) Outdated(ctx context.Context, releases []*source.Release, f *files.State, tell func(i int, behind []Behind, err error)) {
	q, all := r.editing.opened.renewed(), make([][]Behind, len(releases))
	for i := 0; i < len(releases) && ctx.Err() == nil; i++ {
		var err error
		all[i], err = q.behind(ctx, releases[i], f)
		tell(i, slices.Clone(all[i]), err)
	}
	for i, behind := range all {
		for n := 0; n < len(behind) && ctx.Err() == nil; n++ {
			var err error
			behind[n].Effort, err = q.effortOf(ctx, releases[i], f, behind[n])
			tell(i, slices.Clone(behind), err)
		}
	}
}

// behind returns a release's chart if it has newer versions or, for a wrapper, each such dependency. It fetches no published chart.
func (q *request) behind(ctx context.Context, r *source.Release, f *files.State) (all []Behind, err error) {
	if r, err = r.Reread(f.Read); err != nil {
		return nil, err
	}
	add := func(b Behind, chart source.ChartRef, loaded *render.Chart) error {
		names, err := q.versions(ctx, chart, loaded)
		if err == nil {
			b.Current, b.Newer, err = newerThan(b.Current, names)
		}
		if len(b.Newer) > 0 {
			b.ID, b.Latest = r.FullID, b.Newer[0]
			all = append(all, b)
		}
		return err
	}
	if _, version := r.ChartName(); r.Chart.Original().Path == "" {
		err = add(Behind{Current: version}, r.Chart.Original(), nil)
		return all, err
	}
	s, err := q.loadRelease(ctx, r, opening{files: f})
	if err != nil {
		return nil, err
	}
	if len(s.Wrapped()) == 0 && len(beside(s.Chart)) > 1 {
		err = add(Behind{Current: s.Version()}, r.Chart, s.Chart)
	}
	for _, d := range s.Wrapped() {
		if d.Repository != "" && !strings.HasPrefix(d.Repository, "file://") {
			err = cmp.Or(err, add(Behind{Dependency: d.Name, Current: d.Version}, chartOf(d), nil))
		}
	}
	return all, err
}

// newerThan returns the version that a release has, which may be given as a range,
// and the newer ones. Those are no pre-releases unless it is one.
func newerThan(wanted string, names []string) (current string, newer []string, err error) {
	versions := newestFirst(names)
	if len(versions) == 0 {
		return wanted, nil, errors.New("its repository lists no version of its chart")
	}
	own, err := semver.StrictNewVersion(strings.TrimPrefix(wanted, "v"))
	if err != nil {
		allowed, err := semver.NewConstraint(cmp.Or(wanted, "*"))
		if err != nil {
			return wanted, nil, fmt.Errorf("its chart is pinned to %s, which is no version", wanted)
		}
		i := slices.IndexFunc(versions, allowed.Check)
		if i < 0 {
			return wanted, nil, fmt.Errorf("no version of its chart is in the range %s", wanted)
		}
		own, wanted = versions[i], versions[i].Original()
	}
	for _, v := range versions {
		if v.GreaterThan(own) && (v.Prerelease() == "" || own.Prerelease() != "") {
			newer = append(newer, v.Original())
		}
	}
	return wanted, newer, nil
}

func (q *request) effortOf(ctx context.Context, r *source.Release, f *files.State, b Behind) (*Effort, error) {
	s, err := q.loadRelease(ctx, r, opening{files: f})
	if err != nil {
		return nil, err
	}
	to, err := q.chartCalled(ctx, s, strings.TrimPrefix(b.Dependency+"@"+b.Latest, "@"))
	if err != nil {
		return nil, err
	}
	next, err := s.WithChart(to)
	if err != nil {
		return nil, err
	}
	plan, err := next.PlanFrom(ctx, s.Chart, workspace.UpgradeOptions{Between: q.between(s, to)})
	if err != nil {
		return nil, err
	}
	e := &Effort{Hazards: len(plan.Hazards)}
	for _, c := range plan.Changes {
		if c.Proven {
			e.Moves++
		} else if c.NeedsDecision() {
			e.Questions++
		}
	}
	if len(plan.Refusals) > 0 { // it takes some decision, even if no key is to blame
		e.Questions = max(e.Questions, 1)
	}
	return e, nil
}
