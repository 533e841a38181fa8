package workspace

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"helm-tweak/model"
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
func (s *Snapshot) PlanFrom(ctx context.Context, old *render.Chart, o UpgradeOptions) (*migrate.Plan, error) {
	u := migrate.Upgrade{From: old, To: s.Chart, Options: s.Options, Layers: s.Layers, Method: s.Method(), Progress: o.Progress}
	if earlier := o.Earlier[s.Subject()]; earlier != nil {
		u.Earlier = model.Merge(model.Values{}, earlier.User)
	}
	if o.Between != nil {
		u.Between = func(ctx context.Context) []*render.Chart { return o.Between(ctx, old) }
	}
	return u.Plan(ctx)
}

// UpgradeOptions adjust an upgrade.
type UpgradeOptions struct {
	// Earlier holds, by their subjects, the members as they were before someone set the new version.
	Earlier map[string]*Snapshot
	// Like, if set, is an environment that has been upgraded, whose answers are taken over.
	Like *Snapshot
	// Between, if set, returns the major versions between a chart and the new one.
	Between  func(ctx context.Context, from *render.Chart) []*render.Chart
	Progress func(string)
}

// An Upgrade takes some environments of a release to one chart together.
type Upgrade struct {
	Members []Upgraded
	// Wanted is how many of them were asked for. The rest cannot have a version of their own.
	Wanted int
	// Steps are the members' changes, each once.
	Steps []Step
	// Notes say what the upgrade leaves to the user.
	Notes []string
	// Unpinned says why a member's files cannot be given the new version.
	Unpinned error

	others Group         // the environments that stay as they are
	to     *render.Chart // nil if the files name it already
	last   atomic.Pointer[outcome]
}

// An outcome is the members after some answers.
type outcome struct {
	answers []Answer
	group   Group
}

// An Upgraded is one release of an upgrade.
type Upgraded struct {
	Before *Snapshot
	Plan   *migrate.Plan

	after *Snapshot // with the new chart and the old values
}

// A Step is a change, with the releases that ask for it if they are declared.
type Step struct {
	migrate.Change
	Releases []string `json:"releases,omitempty"`
	// Follows names the environment whose answer to the question is taken over.
	Follows string `json:"follows,omitempty"`

	// Obstacle is what keeps a settled step from being written, which has made a question of it.
	Obstacle error `json:"-"`

	parts []stepPart
}

// NeedsDecision reports whether the step is a question that nobody has answered.
func (s Step) NeedsDecision() bool { return s.Change.NeedsDecision() && s.Follows == "" }

// IsSettled reports whether the step is taken unasked.
func (s Step) IsSettled() bool { return s.Proven || s.Follows != "" }

type stepPart struct {
	member int
	change migrate.Change
}

// An Answer is the word on a step.
type Answer struct {
	Taken bool
	// Candidate is the home that is chosen, where the step has several.
	Candidate int
}

// Settled returns the answers that take the settled steps, and no others.
func (u *Upgrade) Settled() []Answer {
	answers := make([]Answer, len(u.Steps))
	for i, step := range u.Steps {
		answers[i].Taken = step.IsSettled()
	}
	return answers
}

// PlanUpgrade plans for the first wanted members of a group, and for those of
// the others that cannot keep the old version without them.
func (g Group) PlanUpgrade(ctx context.Context, wanted int, to *render.Chart, o UpgradeOptions) (*Upgrade, error) {
	u, members := &Upgrade{Wanted: wanted, others: slices.Clone(g[wanted:]), to: to}, slices.Clone(g[:wanted])
	if o.Earlier != nil {
		u.to = nil
	}
	for count := 0; count < len(members) && u.to != nil; {
		f := g.Files()
		count, u.Notes, u.Unpinned = len(members), nil, nil
		for _, s := range members {
			next, notes, err := s.withChartNamed(f, to, u.others)
			if f = next; err != nil {
				u.Unpinned = err
				u.note(fmt.Sprintf("set the version to %s yourself, since the new values fit no other: %v", to.Version(), err))
			}
			u.note(notes...)
		}
		u.others = slices.DeleteFunc(u.others, func(other *Snapshot) bool {
			joins := other.HasChart() && (other.namedVersion(f) != other.namedVersion(g.Files()) || slices.ContainsFunc(f.Differing(g.Files()), other.Declared.InChart))
			if joins {
				members = append(members, other)
			}
			return joins
		})
	}
	for _, s := range members {
		m, err := s.upgraded(ctx, to, o)
		if err != nil {
			return nil, err
		}
		u.Members = append(u.Members, m)
	}
	if m := u.Members[0]; u.to != nil && m.Before.Declared != nil && m.Before.Chart.Version() == to.Version() && !m.Before.Declared.HasChart(to.Path()) && len(m.Plan.Changes) == 0 {
		u.note(fmt.Sprintf("%s is at %s already, so nothing was compared; migrate --changed --against REVISION compares with an earlier version", m.Before.Declared.FullID, to.Version()))
	}
	u.collect()
	if o.Like != nil {
		u.follow(o.Like)
	}
	u.askWhereUnwritable()
	u.noteHandedDown()
	return u, nil
}

func (s *Snapshot) upgraded(ctx context.Context, to *render.Chart, o UpgradeOptions) (m Upgraded, err error) {
	if earlier := o.Earlier[s.Subject()]; earlier != nil {
		m.after = s
		m.Before, err = s.WithChart(earlier.recipe.chart.Chart)
	} else if m.Before, m.after = s, s; to != s.Chart {
		m.after, err = s.WithChart(to)
	}
	if err == nil {
		m.Plan, err = m.after.PlanFrom(ctx, m.Before.Chart, o)
	}
	return m, err
}

func (u *Upgrade) note(texts ...string) {
	for _, text := range texts {
		if !slices.Contains(u.Notes, text) {
			u.Notes = append(u.Notes, text)
		}
	}
}

// isSharedAt reports whether another release has a layer that sets a key.
func (r *Release) isSharedAt(key model.Path) bool {
	for i, l := range r.Layers {
		if l.Sets(key) && len(r.Reach(i)) > 0 {
			return true
		}
	}
	return false
}

// collect joins the members' changes.
func (u *Upgrade) collect() {
	index := map[string]int{}
	for n, m := range u.Members {
		for _, c := range m.Plan.Changes {
			if c.Kind == migrate.Redundant && !c.Proven && m.Before.isSharedAt(c.Key) {
				continue // the others may need it
			}
			id := fmt.Sprint(c.Kind, c.Title())
			if _, known := index[id]; !known {
				index[id], u.Steps = len(u.Steps), append(u.Steps, Step{Change: c})
			}
			step := &u.Steps[index[id]]
			if step.parts = append(step.parts, stepPart{n, c}); step.Proven && !c.Proven {
				step.Change = c
			}
			if m.Before.Declared != nil {
				step.Releases = append(step.Releases, m.Before.Declared.FullID)
			}
		}
	}
	// What one release can lose, another may want to ask about.
	for i, s := range u.Steps {
		if s.To == nil && s.Proven && slices.ContainsFunc(u.Steps, func(other Step) bool { return other.NeedsDecision() && other.Key.Overlaps(s.Key) }) {
			u.Steps[i].Proven = false
		}
	}
	order := []migrate.Kind{migrate.Moved, migrate.Reshaped, migrate.Removed, migrate.Redundant, migrate.Default}
	slices.SortStableFunc(u.Steps, func(a, b Step) int { return slices.Index(order, a.Kind) - slices.Index(order, b.Kind) })
}

// follow answers each question as an environment that has the new chart did, where its values show that.
func (u *Upgrade) follow(like *Snapshot) {
	sets := func(key model.Path) bool { return valueOf(like.User, key) != nil }
	before := u.Members[0].Before
	// Its new keys that no step accounts for may be where it has put an old one.
	unexplained := slices.DeleteFunc(units(like.User, nil), func(key model.Path) bool {
		_, isOld := model.Lookup(before.Shown(), key)
		return isOld || !sets(key) || slices.ContainsFunc(u.Steps, func(s Step) bool { return s.Proven && slices.ContainsFunc(s.Destinations(), key.Overlaps) })
	})
	for i, step := range u.Steps {
		if !step.NeedsDecision() || sets(step.Key) && (step.To == nil || !step.To.Overlaps(step.Key)) {
			continue
		}
		answer, was := step.Change, like.masked(step.Key)
		chosen := slices.IndexFunc(step.Candidates, func(c migrate.Candidate) bool { return sets(c.To) && valueOf(before.User, c.To) == nil })
		same := slices.DeleteFunc(slices.Clone(unexplained), func(key model.Path) bool { return !model.Equal(valueOf(like.User, key), was) })
		switch {
		case chosen >= 0:
			answer = answer.Choosing(chosen)
		case len(same) == 1:
			answer = answer.MovedTo(same[0])
		case step.To != nil || was == nil || len(unexplained) > 0:
			continue
		}
		answer.Candidates, answer.Message = nil, "as in "+like.Environment()
		u.Steps[i].Change, u.Steps[i].Follows = answer, like.Environment()
		for n := range step.parts {
			step.parts[n].change = answer
		}
	}
}

// masked returns the value that a shared layer has for a key.
func (s *Snapshot) masked(key model.Path) any {
	for i, l := range slices.Backward(s.Layers) {
		if l.Document != nil && l.Sets(key) && len(s.Reach(i)) > 0 {
			return valueOf(l.Values(), key)
		}
	}
	return nil
}

// Ask makes a question of a settled step.
func (u *Upgrade) Ask(step int, why error) {
	s := &u.Steps[step]
	s.Proven, s.Follows, s.Obstacle, s.Message = false, "", why, fmt.Sprintf("%s; but %v", s.Message, why)
}

// Recheck has the members' refusals and hazards be those of the steps that are settled, where those are not the proven ones of their plans.
func (u *Upgrade) Recheck(ctx context.Context) error {
	if !slices.ContainsFunc(u.Steps, func(s Step) bool {
		return slices.ContainsFunc(s.parts, func(p stepPart) bool { return p.change.Proven != s.IsSettled() })
	}) {
		return nil
	}
	after, err := u.After(u.Settled())
	for i := 0; i < len(after) && err == nil; i++ {
		var plan *migrate.Plan
		if plan, err = after[i].PlanFrom(ctx, after[i].Chart, UpgradeOptions{}); err == nil {
			m := u.Members[i]
			m.Plan.Refusals = plan.Refusals
			step := migrate.Upgrade{From: m.Before.Chart, To: after[i].Chart, Options: after[i].Options, Layers: after[i].Layers, Method: after[i].Method(), Earlier: m.Before.User}
			m.Plan.Hazards, err = step.Hazards(ctx)
		}
	}
	return err
}

// askWhereUnwritable makes a question of each settled step that cannot be written along with the others.
func (u *Upgrade) askWhereUnwritable() {
	answers := make([]Answer, len(u.Steps))
	var pending []int
	for i, step := range u.Steps {
		if step.IsSettled() {
			pending = append(pending, i)
		}
	}
	// One step may need another, which comes after it.
	reasons := map[int]error{}
	for count := len(pending) + 1; len(pending) > 0 && len(pending) < count; {
		count = len(pending)
		pending = inHalves(pending, func(steps []int) bool {
			more := slices.Clone(answers)
			for _, i := range steps {
				more[i].Taken = true
			}
			if _, reasons[steps[0]] = u.After(more); reasons[steps[0]] == nil {
				answers = more
			}
			return reasons[steps[0]] == nil
		})
	}
	for _, i := range pending {
		u.Ask(i, reasons[i])
	}
}

// noteHandedDown says why files of the environments that are not upgraded change too.
func (u *Upgrade) noteHandedDown() {
	after, err := u.After(u.Settled())
	if err != nil {
		return
	}
	for _, other := range u.others {
		if now, err := other.On(after.Files()); err == nil && SameValues(other, now) && len(ChangedLayers(other, now)) > 0 {
			u.note("some shared keys cannot be hidden from the new version, so the other environments get copies of their own; their values stay as they are")
		}
	}
}

// inHalves tries all items at once, and halves of those that fail. It returns the ones that fail alone.
func inHalves[T any](items []T, try func([]T) bool) []T {
	switch {
	case len(items) == 0 || try(items):
		return nil
	case len(items) == 1:
		return slices.Clone(items)
	}
	return append(inHalves(items[:len(items)/2], try), inHalves(items[len(items)/2:], try)...)
}

// Chosen returns a step's change with an answer's candidate.
func (s Step) Chosen(a Answer) migrate.Change {
	if a.Candidate > 0 {
		return s.Choosing(a.Candidate)
	}
	return s.Change
}

// changesOf returns what the answers ask of a member's values. A move that only
// another member makes is made too, unless this one keeps the key: they may share it.
func (u *Upgrade) changesOf(member int, answers []Answer) []migrate.Change {
	var moves, borrowed, removals []migrate.Change
	m := u.Members[member]
	for i, step := range u.Steps {
		own := slices.IndexFunc(step.parts, func(p stepPart) bool { return p.member == member })
		c := step.Chosen(answers[i])
		if own >= 0 && answers[i].Candidate == 0 {
			c = step.parts[own].change
		}
		switch {
		case !answers[i].Taken || c.Kind == migrate.Default:
		case own >= 0 && c.To != nil:
			moves = append(moves, c)
		case own >= 0:
			removals = append(removals, c)
		case c.To != nil && (valueOf(m.Before.User, c.Key) == nil || slices.ContainsFunc(m.Plan.Changes, func(o migrate.Change) bool { return o.Key.Overlaps(c.Key) && (o.Strands() || o.Proven) })):
			borrowed = append(borrowed, c)
		}
	}
	for _, c := range slices.Concat(borrowed, removals) {
		if !slices.ContainsFunc(moves, func(other migrate.Change) bool { return slices.ContainsFunc(other.Sources(), c.Key.HasPrefix) }) {
			moves = append(moves, c)
		}
	}
	return migrate.WithSwitches(moves)
}

func (u *Upgrade) group() (g Group) {
	for _, m := range u.Members {
		g = append(g, m.after)
	}
	return g
}

// After returns the members with the new chart and its version, and the steps that are taken.
func (u *Upgrade) After(answers []Answer) (Group, error) {
	if last := u.last.Load(); last != nil && slices.Equal(last.answers, answers) {
		return last.group, nil
	}
	g, changes := u.group(), make([][]migrate.Change, len(u.Members))
	for n := range g {
		changes[n] = u.changesOf(n, answers)
	}
	f, err := u.carry(g.Files(), changes)
	if err != nil {
		return nil, err
	}
	for i, step := range u.Steps {
		for n := 0; n < len(step.parts) && answers[i].Taken && step.Kind == migrate.Default; n++ {
			s, err := g[step.parts[n].member].On(f)
			if err == nil {
				s, err = s.Apply(step.parts[n].change.Pins()...)
			}
			if err != nil {
				return nil, fmt.Errorf("%s: %w", step.Key, err)
			}
			f = s.Files
		}
	}
	for n := 0; n < len(g) && u.to != nil; n++ { // last, so that it can share the patch that the values have made
		f, _, _ = u.Members[n].Before.withChartNamed(f, u.to, u.others)
	}
	if g, err = g.On(f); err == nil {
		u.last.Store(&outcome{slices.Clone(answers), g})
	}
	return g, err
}
