// Package migrate carries a release's values to another version of its chart.
//
// It renders both charts to learn what each override does, and looks for the
// key that does the same in the new one. Names only choose what to try first.
package migrate

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/secret"
)

// An Upgrade is a release and the chart that it is to have.
type Upgrade struct {
	From, To *render.Chart
	Options  render.Options
	Layers   model.Layers
	// Progress, if set, is told what is being done.
	Progress func(step string)
}

// A Plan is what an upgrade asks of a release's values. Its texts hide secrets.
type Plan struct {
	Changes []Change
	// Kept counts the overrides that need no change.
	Kept int
	// Refusals are the reasons for which the new chart refuses the values once the proven changes are made.
	Refusals []string
	// Hazards are what an upgrade in place would refuse, replace or delete.
	Hazards []Hazard
	Notes   []Note
}

// A migration is a plan in the making.
type migration struct {
	candidateFinder
	user      model.Values
	overrides []*override
	wholes    map[string]bool // the maps that have been tried as one override
	outcome   func() *output  // of the new chart, once every override is decided
}

// Plan works out the changes. It renders both charts many times, and writes nothing.
func (u Upgrade) Plan(ctx context.Context) (*Plan, error) {
	user, err := u.Layers.Merge()
	if err != nil {
		return nil, err
	}
	if slices.EqualFunc(u.From.Files(), u.To.Files(), func(a, b render.File) bool { return a.Name == b.Name && bytes.Equal(a.Data, b.Data) }) {
		return &Plan{Kept: len(overridesOf(user, &side{chart: u.From, reach: u.From.Reach(user)}))}, nil
	}
	m := &migration{user: user, wholes: map[string]bool{}, candidateFinder: candidateFinder{progress: func(string) {}}}
	if u.Progress != nil {
		m.progress = u.Progress
	}
	m.old, err = newSide(ctx, u.From, u.Options, user)
	if err != nil {
		return nil, err
	}
	defer m.old.close()
	m.next, err = newSide(ctx, u.To, u.Options, user)
	if err != nil {
		return nil, err
	}
	defer m.next.close()
	m.entries = sync.OnceValue(m.catalogue)
	m.remarks = sync.OnceValue(func() []remark { return remarksIn(u.From, u.To) })
	m.overrides = overridesOf(user, m.old)

	m.place()
	m.outcome = sync.OnceValue(func() *output { return m.next.render(m.next.values) })
	plan := m.plan()
	before, after := m.old.plain(m.old.values), m.next.strict(m.next.values)
	plan.Changes = append(plan.Changes, m.defaults()...)
	plan.Refusals = refusalsIn(after)
	plan.Hazards = hazards(before, m.outcome().result, u.Options)
	plan.Notes = notes(u.From, u.To, before, after)
	plan.hide(secret.NewRedactor(slices.Concat(before.Manifests, after.Manifests), secret.Values{Merged: user, Layers: u.Layers}))
	return plan, cmp.Or(m.old.err, m.next.err)
}

func (m *migration) open() []*override {
	return filter(m.overrides, func(o *override) bool { return o.state == undecided && (o.partOf == nil || o.partOf.state != placed) })
}

// place decides every override that a render can decide.
func (m *migration) place() {
	m.progress("Comparing what the values do in both versions")
	m.old.learnDemands()
	for o := range m.old.admit(m.overrides) {
		o.measured = true // it has no effect to look for
	}
	m.old.learnDemands()
	m.admit()
	m.triage()
	attempts := map[*override][]attempt{}
	// Switches go first, since other keys do nothing without them.
	order := func(o *override) int {
		return ordinal(o.value != true) + 2*min(len(o.given), 1)
	}
	for by := exact; by <= evident; {
		open, progressed := m.open(), false
		slices.SortStableFunc(open, func(a, b *override) int { return order(a) - order(b) })
		for _, o := range open {
			if m.decide(o, attempts, by) {
				progressed = true
			}
		}
		if by == good && !progressed {
			progressed = m.placeMaps()
		}
		if by++; progressed && len(m.open()) > 0 {
			m.admit()
			m.triage()
			by = exact
		}
	}
	for _, o := range m.open() {
		switch t := best(attempts[o]); {
		case o.carried && (o.was.carried || !t.isGood() || t.candidate.Key.Equal(o.key)):
			o.state = kept
		case t.home != nil && t.score() > 0 || t.inOtherObject || t.candidate.remark != "" || t.candidate.follows != nil:
			o.state, o.home, o.reason = doubted, t.home, doubtOf(o, t)
		}
	}
}

// decide takes the move that meets a standard, if there is one. Attempts are
// kept, and made again where the moves since then could change them.
func (m *migration) decide(o *override, attempts map[*override][]attempt, by standard) bool {
	found, tried := attempts[o]
	switch {
	case !tried, by == evident && o.searched < len(m.moved) && !best(found).isGood():
		o.searched = len(m.moved)
		m.progress(fmt.Sprintf("Looking for the place of %s", o.key))
		found = m.search(o)
	case o.tried < len(m.moved):
		earlier := found
		found = m.tryAll(o, m.hinted(o))
		for _, t := range earlier {
			isRepeat := len(t.home) == 1 && slices.ContainsFunc(found, func(hinted attempt) bool { return hinted.candidate.Key.Equal(t.candidate.Key) })
			if !isRepeat && m.isFree(o, t.home) {
				found = append(found, m.tryHome(o, t.candidate, t.home))
			}
		}
	}
	attempts[o], o.tried = found, len(m.moved)
	t, reason := meets(o, found, by)
	return reason != "" && m.isFree(o, t.home) && m.take(o, t, reason, by)
}

// placeMaps tries as a whole each map whose entries have no home one by one.
func (m *migration) placeMaps() (progressed bool) {
	open := filter(m.open(), func(o *override) bool { return o.partOf == nil })
	for _, first := range open {
		for n := len(first.key) - 1; n > 0 && n >= len(first.key)-3 && (first.partOf == nil || first.partOf.state != placed); n-- {
			whole := &override{key: first.key[:n]}
			parts := filter(m.overrides, func(o *override) bool { return o.key.HasPrefix(whole.key) })
			if m.wholes[whole.key.String()] || slices.ContainsFunc(parts, func(o *override) bool { return o.state != undecided }) {
				break
			}
			m.wholes[whole.key.String()] = true
			whole.value, _ = model.Lookup(m.user, whole.key)
			m.measure([]*override{whole})
			if t, reason := meets(whole, m.search(whole), good); reason != "" && m.take(whole, t, reason, good) {
				for _, o := range parts {
					o.partOf = whole
				}
				m.overrides, progressed = append(m.overrides, whole), true
			}
		}
	}
	return progressed
}
