package core

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/model/source"
	"helm-tweak/render"
	"helm-tweak/render/check"
	"helm-tweak/ui/internal/core/engine"
	"helm-tweak/ui/internal/core/files"
	"helm-tweak/ui/internal/core/workspace"
)

// Migrated is what Migrate has found, and done.
type Migrated struct {
	// Upgrades has one for each release and new version.
	Upgrades []*workspace.Upgrade
	Outcome
	// Refused is why a dry run could not be saved, if the gate objects.
	Refused Refusal
	// Skipped are the releases that may have a new chart, and cannot be compared.
	Skipped []source.Skip
}

// Migrate carries values to another version of their chart: those of [NAME] CHART,
// of a values file with a chart to go with it, or of one release in some or all of
// its environments. It makes the changes that are proven.
func (s *Session) Migrate(ctx context.Context, t Target, to string, w WriteOptions) (m Migrated, err error) {
	q := s.request(t)
	defer q.progress("")
	render.Warm()
	if len(t.Paths) == 1 && t.ChartOverride != "" && !q.holdsReleases(t.path()) {
		q = q.with(t.withValuesFiles(t.path()))
	}
	deployed, err := q.withDeployments(ctx)
	if err != nil {
		return m, err
	}
	if strings.Contains(to, "@") || !strings.ContainsAny(to, `/\`) { // a wrapper's dependency changes for all who install it
		q = deployed
	}
	g, err := q.openUpgraded(ctx)
	if err != nil {
		return m, err
	}
	return q.migrate(ctx, w, upgrading{wanted: g, to: to})
}

// An upgrading is an upgrade that is asked for.
type upgrading struct {
	wanted workspace.Group
	to     string // a version or a chart; empty if the files name it already
	workspace.UpgradeOptions
}

// migrate takes the settled steps of some upgrades, one after the other.
func (q *request) migrate(ctx context.Context, w WriteOptions, all ...upgrading) (m Migrated, err error) {
	m.Outcome, err = q.write(ctx, w, func(c *changeset) (err error) {
		m.Upgrades, m.Refused = nil, nil
		for _, asked := range all {
			asked.Progress = q.progress
			if asked.wanted, err = asked.wanted.On(c.files); err != nil {
				return err
			}
			u, err := q.planUpgrade(ctx, asked)
			if err != nil {
				return err
			}
			m.Upgrades = append(m.Upgrades, u)
			if err := q.addNewErrors(ctx, u); err != nil {
				return err
			}
			err = c.add(ctx, func(*files.State, Refusal) (Plan, error) { return UpgradePlan(u, u.Settled()) })
			if held := obstacles(u); err == nil && held != nil && asked.to != "" && !w.Force {
				err = held
			}
			if refusal, refused := errors.AsType[Refusal](err); refused && w.DryRun {
				m.Refused = append(m.Refused, refusal...)
			} else if err != nil {
				return err
			}
		}
		return nil
	})
	for _, u := range m.Upgrades {
		for i := 0; i < len(u.Members) && err == nil; i++ {
			q.noteLimits(u.Members[i].Before)
		}
	}
	return m, err
}

// addNewErrors gives each member that renders the errors of the rules that only its upgrade breaks, as the editor shows them.
func (q *request) addNewErrors(ctx context.Context, u *workspace.Upgrade) error {
	after, err := u.After(u.Settled())
	if err != nil {
		return nil //nolint:nilerr // whoever takes the plan is told
	}
	errorsOf := func(s *workspace.Snapshot) (found []check.Finding, err error) {
		err = q.session.engines.use(func(e *engine.Engine) error {
			s, err := e.Assume(ctx, s)
			if err != nil {
				return err
			}
			a, err := e.Audit(ctx, s)
			found = slices.DeleteFunc(a.Findings, func(f check.Finding) bool { return f.Severity != check.Error })
			return err
		})
		return found, err
	}
	for i, m := range u.Members {
		if len(m.Plan.Refusals) > 0 {
			continue
		}
		var before []check.Finding
		found, err := errorsOf(after[i])
		if err == nil && len(found) > 0 {
			before, err = errorsOf(m.Before)
		}
		if err != nil {
			return err
		}
		for _, f := range found {
			if !slices.ContainsFunc(before, func(old check.Finding) bool { return old.Rule == f.Rule }) {
				m.Plan.Refusals = append(m.Plan.Refusals, f.Message)
			}
		}
	}
	return nil
}

// obstacles lists the values that a release would lose with its new version, because their moves cannot be
// written, and the releases that would keep their version or go back while others go forward.
func obstacles(u *workspace.Upgrade) (held Refusal) {
	if u.Unpinned != nil && slices.ContainsFunc(u.Steps, workspace.Step.IsSettled) {
		reason := fmt.Sprintf("the old chart would get the new values, since its version cannot be set: %v; set it yourself, and run migrate --changed", u.Unpinned)
		held = append(held, Objection{Kind: DropsOverride, Subject: u.Members[0].Before.Subject(), Reason: reason})
	}
	for _, m := range u.Members {
		if from, to := m.Versions(); isOlder(to, from) && slices.ContainsFunc(u.Members, func(other workspace.Upgraded) bool { return isOlder(other.Versions()) }) {
			held = append(held, Objection{Kind: DropsOverride, Subject: m.Before.Subject(), Reason: fmt.Sprintf("that would take %s back from %s to %s", m.Before.Subject(), from, to)})
		}
	}
	for _, step := range u.Steps {
		if step.Obstacle != nil && step.To != nil && len(step.Releases) > 0 {
			reason := fmt.Sprintf("%s would lose %s, which cannot be moved: %v", step.Releases[0], step.Key, step.Obstacle)
			held = append(held, Objection{Kind: DropsOverride, Subject: step.Releases[0], Key: step.Key, Reason: reason})
		}
	}
	return held
}

func (q *request) openUpgraded(ctx context.Context) (g workspace.Group, err error) {
	if !q.hasReleases() {
		err = q.withRelease(ctx, opening{}, func(s *workspace.Snapshot, _ *engine.Engine) error {
			g = workspace.Group{s}
			return nil
		})
		return g, err
	}
	found, err := q.find(ctx, true)
	if err != nil {
		return nil, err
	}
	for _, r := range found.Releases {
		r = r.Listed()
		if len(g) > 0 && !slices.ContainsFunc(g[0].Declared.Siblings(), func(other *source.Release) bool { return other.FullID == r.FullID }) {
			return nil, fmt.Errorf("migrate takes one release at a time; choose it with --release:%s", listed(found.Releases))
		}
		s, err := q.loadRelease(ctx, r, opening{})
		if err != nil {
			return nil, placed(r, err)
		}
		g = append(g, s)
	}
	if len(g) == 0 {
		_, err = found.one()
	}
	return g, err
}

// PlanUpgrade plans the upgrade of an open release. Its other environments stay as they
// are, unless together is set or the user has chosen a layer that they have too.
func (e *Editing) PlanUpgrade(ctx context.Context, s *workspace.Snapshot, to string, together bool, progress func(string)) (*workspace.Upgrade, error) {
	q, asked := e.opened.renewed(), upgrading{wanted: workspace.Group{s}, to: to, UpgradeOptions: workspace.UpgradeOptions{Progress: progress}}
	others, err := q.otherEnvironments(ctx, asked.wanted)
	if err != nil {
		return nil, err
	}
	for _, other := range others {
		if other.HasChart() && (together || s.Chosen && slices.Contains(s.Reach(s.Target), other.Declared.FullID)) {
			asked.wanted = append(asked.wanted, other)
		}
	}
	if asked.wanted, err = asked.wanted.On(s.Files); err != nil {
		return nil, err
	}
	return q.planUpgrade(ctx, asked)
}

func (q *request) otherEnvironments(ctx context.Context, g workspace.Group) (workspace.Group, error) {
	if g[0].Declared == nil {
		return nil, nil
	}
	others := slices.DeleteFunc(g[0].Declared.Listed().Siblings(), func(other *source.Release) bool {
		return slices.ContainsFunc(g, func(s *workspace.Snapshot) bool { return s.Declared.Listed().FullID == other.FullID })
	})
	return q.openGroup(ctx, others, g.Files())
}

func (q *request) planUpgrade(ctx context.Context, asked upgrading) (*workspace.Upgrade, error) {
	others, err := q.otherEnvironments(ctx, asked.wanted)
	if err != nil {
		return nil, err
	}
	first, to := asked.wanted[0], asked.wanted[0].Chart
	if asked.to != "" {
		if to, err = q.chartCalled(ctx, first, asked.to); err != nil {
			return nil, err
		}
	}
	asked.Between = q.between(first, to)
	u, err := slices.Concat(asked.wanted, others).PlanUpgrade(ctx, len(asked.wanted), to, asked.UpgradeOptions)
	if err != nil {
		return nil, err
	}
	if err := q.askWhereRefused(ctx, u); err != nil {
		return nil, err
	}
	return u, u.Recheck(ctx)
}

// UpgradePlan returns the plan of an upgrade with some answers to its steps.
func UpgradePlan(u *workspace.Upgrade, answers []workspace.Answer) (Plan, error) {
	after, err := u.After(answers)
	if err != nil {
		return Plan{}, err
	}
	var given []model.Path
	for n, step := range u.Steps {
		// A step that was not proven is taken on the user's word.
		if answers[n].Taken && (step.To != nil || !step.Proven) {
			given = append(given, step.Chosen(answers[n]).Sources()...)
		}
	}
	p := Plan{Before: u.Members[0].Before.Files, After: after.Files()}
	for i, m := range u.Members {
		p.Goals = append(p.Goals, Goal{Release: m.Before, Upgraded: after[i], Expect: KeepOverrides, Keys: given, Unasked: i >= u.Wanted})
		if m.Before.Declared == nil {
			p.Named = IntentOf(m.Before).Named
		}
	}
	return p, nil
}

// askWhereRefused makes a question of each settled step that the gate objects to.
// What it says against the new version itself is left for whoever takes the plan.
func (q *request) askWhereRefused(ctx context.Context, u *workspace.Upgrade) error {
	objections := func(answers []workspace.Answer) (Refusal, error) {
		p, err := UpgradePlan(u, answers)
		if err != nil {
			return nil, nil //nolint:nilerr // a step that cannot stand alone is judged with the others
		}
		review, err := q.judge(ctx, p, u.Members[0].Before.Declared != nil)
		return review.Objections, err
	}
	all, err := objections(u.Settled())
	if err != nil || len(all) == 0 {
		return err
	}
	anyway, err := objections(make([]workspace.Answer, len(u.Steps)))
	isAmong := func(some Refusal, o Objection) bool {
		return slices.ContainsFunc(some, func(other Objection) bool {
			return other.Kind == o.Kind && other.Subject == o.Subject && other.Key.Equal(o.Key)
		})
	}
	all = slices.DeleteFunc(all, func(o Objection) bool { return isAmong(anyway, o) })
	for i := 0; i < len(u.Steps) && err == nil && len(all) > 0; i++ {
		if !u.Steps[i].IsSettled() {
			continue
		}
		var own Refusal
		alone := make([]workspace.Answer, len(u.Steps))
		alone[i].Taken = true
		own, err = objections(alone)
		if own = slices.DeleteFunc(own, func(o Objection) bool { return !isAmong(all, o) }); len(own) > 0 {
			u.Ask(i, own)
		}
	}
	return err
}

// isOlder reports whether two texts are versions, and the first comes before the second.
func isOlder(a, b string) bool {
	ends := newestFirst([]string{a, b})
	return len(ends) == 2 && ends[0].GreaterThan(ends[1]) && ends[0].Original() == b
}
