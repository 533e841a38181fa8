package core

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/model/source"
	"helm-tweak/render"
	"helm-tweak/render/check"
	"helm-tweak/render/diff"
	"helm-tweak/render/secret"
	"helm-tweak/ui/internal/core/engine"
	"helm-tweak/ui/internal/core/workspace"
)

// Changes are what a working tree, or another Helm, does to releases.
type Changes struct {
	Against  string          `json:"against"`
	Releases []ReleaseChange `json:"releases"`
	Skipped  []source.Skip   `json:"skipped"`

	// Several says that the input has more than one release, so that each must be named.
	Several bool `json:"-"`
	// Failed says that a release does not render, and Incomplete that one could not be read.
	Failed, Incomplete bool `json:"-"`
	// Hint is what to tell of the revision, if anything.
	Hint string `json:"-"`
	// Verdict is that on what the change brings, and Alike are the releases whose inputs change and whose manifests do not. Only a review has them.
	Verdict *Verdict        `json:"-"`
	Alike   []ReleaseChange `json:"-"`
}

// A ReleaseChange is what happens to one release.
type ReleaseChange struct {
	ID          string    `json:"id"`
	Environment string    `json:"environment,omitempty"`
	Kind        diff.Kind `json:"change"`
	// Chart is nil unless its name or version changes.
	Chart     *ChartChange     `json:"chart,omitempty"`
	Resources []ResourceChange `json:"resources"`
	// Reason says what keeps the change from being known, or known in full.
	Reason string `json:"reason,omitempty"`
	// Error says why its manifests cannot be compared.
	Error string `json:"error,omitempty"`
	// Note says what the comparison leaves out.
	Note string `json:"note,omitempty"`
	// Drift says what is not as it was deployed.
	Drift []string `json:"drift,omitempty"`
	// Refused are the errors that a switch to the newer Helm brings, or those of a cluster that concern no changed resource.
	Refused []string `json:"refused,omitempty"`
	// Stranded are the overrides that the chart's new version leaves without effect.
	Stranded []check.Finding `json:"stranded,omitempty"`

	// Name, Namespace and Version are the release's and its chart's, as far as they are known.
	Name, Namespace, Version string `json:"-"`
	// Values are those that change. Only a review has them.
	Values []ValueChange `json:"-"`
}

// UnknownChange is the kind of change of a release whose inputs have changed, with an effect that cannot be rendered.
const UnknownChange diff.Kind = "unknown"

func unknown(id, reason string) ReleaseChange {
	return ReleaseChange{ID: id, Kind: UnknownChange, Reason: secret.Error(errors.New(reason))}
}

// doubt notes why the manifests do not tell all. With none that differ, the change is unknown.
func (c *ReleaseChange) doubt(reasons ...string) {
	for _, reason := range reasons {
		c.Reason = strings.TrimPrefix(c.Reason+"; "+reason, "; ")
		if c.Kind == diff.Changed && len(c.Resources) == 0 {
			c.Kind = UnknownChange
		}
	}
}

// A ChartChange is a chart before and after, each as its name and version.
type ChartChange struct {
	Name string `json:"name"`
	From string `json:"from"`
	To   string `json:"to"`
}

// A ResourceChange is a diff.Change.
type ResourceChange struct {
	Resource string       `json:"resource"`
	Kind     diff.Kind    `json:"change"`
	Hunks    string       `json:"diff"`
	Refused  []string     `json:"refused,omitempty"`
	Lost     []string     `json:"lost,omitempty"`
	Keys     []model.Path `json:"keys,omitempty"`

	Explanation *diff.Explanation `json:"-"`
}

func newChanges(against string) *Changes {
	return &Changes{Against: against, Releases: []ReleaseChange{}, Skipped: []source.Skip{}}
}

func (c *Changes) add(r ReleaseChange) {
	if len(r.Resources) > 0 || r.Chart != nil || r.Error != "" || len(r.Refused)+len(r.Drift) > 0 || r.Kind != diff.Changed {
		r.Resources = append([]ResourceChange{}, r.Resources...)
		c.Releases = append(c.Releases, r)
	} else {
		c.Alike = append(c.Alike, r)
	}
}

// addFailed is add for a release whose comparison may have ended in an error.
func (q *request) addFailed(c *Changes, r ReleaseChange, err error) {
	if _, failed := errors.AsType[*Failure](err); err != nil {
		r.Error, c.Failed, c.Incomplete = q.errorText(err), c.Failed || failed, c.Incomplete || !failed
		r.doubt(r.Error)
	}
	c.add(r)
}

func (c *Changes) skip(skips []source.Skip) {
	c.Skipped, c.Incomplete = skips, slices.ContainsFunc(skips, func(s source.Skip) bool { return s.Broken })
}

func (t Target) errorText(err error) string {
	if t.ShowSecrets {
		return err.Error()
	}
	return secret.Error(err)
}

// Diff compares the target's releases with those of a git revision.
func (s *Session) Diff(ctx context.Context, t Target, against string) (*Changes, error) {
	return s.diff(ctx, t, against, false)
}

// Review is Diff with the values behind each change, and with the findings that it brings.
func (s *Session) Review(ctx context.Context, t Target, against string) (*Changes, error) {
	return s.diff(ctx, t, against, true)
}

func (s *Session) diff(ctx context.Context, t Target, against string, reviewing bool) (*Changes, error) {
	t.comparing = true
	c := newChanges(against)
	q, err := s.request(t).withDeployments(ctx)
	if err != nil {
		return c, err
	}
	if q.reviewing = reviewing; q.hasReleases() {
		render.Warm()
		return c, s.engines.use(func(e *engine.Engine) error { return q.diffReleases(ctx, c, e) })
	}
	return c, q.withRelease(ctx, opening{}, func(now *workspace.Snapshot, e *engine.Engine) error {
		change := ReleaseChange{ID: cmp.Or(now.Options.ReleaseName, now.Chart.Name()), Kind: diff.Changed}
		before, err := q.atRevision(ctx, now, against)
		if isMissing(err) {
			q.addFailed(c, change, err)
			return nil
		} else if err != nil {
			return err
		}
		if before == nil {
			change.Kind = diff.Created
		}
		c.Hint, err = movedOn(now.TrackedPlace(), against), q.compare(ctx, &change, e, before, now)
		if !reviewing {
			c.add(change)
			return err
		}
		q.addFailed(c, change, err)
		v, err := brought(ctx, before, now, e)
		if err == nil {
			v, err = q.conclude([]Verdict{v}, coverage{}, CheckOptions{})
		}
		c.Verdict = &v
		return err
	})
}

func (q *request) diffReleases(ctx context.Context, c *Changes, e *engine.Engine) error {
	defer q.progress("")
	found, err := q.changed(ctx, c.Against)
	if err != nil {
		return err
	}
	if found.Total <= 1 && len(found.Broken) > 0 {
		return found.Broken[0]
	}
	c.skip(found.Skips(q.ShowSecrets))
	c.Several = found.Total+len(c.Skipped) > 1 || len(found.Unknown) > 0
	for i, p := range found.Pairs {
		q.progress(fmt.Sprintf("comparing %d of %d: %s", i+1, len(found.Pairs), p.release().FullID))
		change := q.outline(p)
		before, now, err := q.openPair(ctx, found, p, e)
		if err == nil {
			err = q.compare(ctx, &change, e, before, now)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		change.doubt(p.doubts...)
		q.addFailed(c, change, err)
	}
	for _, change := range found.Unknown {
		c.add(change)
	}
	if c.Hint = movedOn(q.path(), c.Against); !q.reviewing {
		return nil
	}
	v, err := q.checkFound(ctx, found.Found, found, CheckOptions{})
	c.Verdict = &v
	return err
}

// outline says what can be said of a release without its chart.
func (q *request) outline(p pair) ReleaseChange {
	c := ReleaseChange{ID: p.release().FullID, Environment: p.release().Environment, Kind: diff.Changed}
	switch {
	case p.Before == nil:
		c.Kind = diff.Created
	case p.Now == nil:
		c.Kind = diff.Deleted
	default:
		was, from := p.Before.ChartName()
		name, to := p.Now.ChartName()
		if was != name {
			from, to = was+" "+from, name+" "+to
		}
		if from != to {
			c.Chart = &ChartChange{Name: name, From: from, To: to}
		}
		if from != to && q.ChartOverride+q.Version != "" {
			c.Note = "both sides are rendered with the chart that the command line names, so what the new version changes does not show"
		}
	}
	return c
}

// compare fills in what happens to a release, of which either side may be nil. Its error is that of the manifests.
func (q *request) compare(ctx context.Context, c *ReleaseChange, e *engine.Engine, before, now *workspace.Snapshot) (err error) {
	if c.Chart == nil {
		c.Chart = chartChange(before, now)
	}
	if s := cmp.Or(now, before); s != nil {
		c.Name, c.Namespace, c.Version = s.Options.ReleaseName, s.Options.Namespace, s.Chart.Name()+" "+s.Chart.Version()
	}
	if !q.reviewing { // which has them among its findings
		if c.Stranded, err = stranded(ctx, before, now); err != nil {
			return err
		}
	}
	for _, f := range c.Stranded { // they may be why the render fails
		q.notice(fmt.Sprintf("%s: %s %s", c.ID, f.Key, f.Message))
	}
	options, result := diff.Options{ShowSecrets: q.ShowSecrets}, &render.Result{}
	for _, s := range []*workspace.Snapshot{before, now} {
		if s == nil {
			continue
		}
		rendered, err := e.Confirm(ctx, s)
		if err != nil {
			return &Failure{err}
		}
		if excuse, err := e.Excuse(ctx, s, rendered); err != nil {
			return err
		} else if excuse != "" {
			c.doubt(excuse)
			return nil
		}
		if s == now {
			result = rendered
		}
	}
	if now != nil {
		q.noteLimits(now)
		options.Values = []secret.Values{now.Secrets()}
		if err := q.failureOf(now, result, nil); err != nil {
			return err
		}
	}
	changes, err := e.Changes(ctx, before, now, result, options)
	if err != nil {
		return q.failure(before, result, err)
	}
	if c.Resources = resourceChanges(changes); !q.reviewing || before == nil || now == nil {
		return nil
	}
	return q.explain(ctx, c, e, [2]*workspace.Snapshot{before, now}, options)
}

// chartChange returns the first of a chart and its dependencies that has another version than before, or nil.
func chartChange(before, now *workspace.Snapshot) *ChartChange {
	if before == nil || now == nil {
		return nil
	}
	bare := func(s *workspace.Snapshot) string { // Flux adds the revision of the source
		if version, _, _ := strings.Cut(s.Chart.Version(), "+"); s.Declared != nil && s.Declared.Build != "" {
			return version
		}
		return s.Chart.Version()
	}
	if from, to := bare(before), bare(now); from != to {
		return &ChartChange{Name: now.Chart.Name(), From: from, To: to}
	}
	old := before.Chart.Dependencies()
	for _, d := range now.Chart.Dependencies() {
		isOwn := func(other render.Dependency) bool { return other.Name == d.Name }
		kept := slices.ContainsFunc(old, func(other render.Dependency) bool { return isOwn(other) && other.Version == d.Version })
		if i := slices.IndexFunc(old, isOwn); i >= 0 && !kept {
			return &ChartChange{Name: d.Name, From: old[i].Version, To: d.Version}
		}
	}
	return nil
}

func resourceChanges(changes []diff.Change) []ResourceChange {
	resources := make([]ResourceChange, len(changes))
	for i, c := range changes {
		resources[i] = ResourceChange(c)
	}
	return resources
}
