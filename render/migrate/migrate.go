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
	"helm-tweak/render/trial"
	"helm-tweak/render/upgrade"
)

// An Upgrade is a release and the chart that it is to have.
type Upgrade struct {
	From, To *render.Chart
	Options  render.Options
	Layers   model.Layers
	// Method is how the release gets to its cluster, which decides some hazards.
	Method upgrade.Method
	// Earlier, if set, are the values that the old chart had. Keys that have changed since, and that the new chart takes, stay.
	Earlier model.Values
	// Between, if set, returns the major versions between the two. It is called if the direct step leaves a question.
	Between func(context.Context) []*render.Chart
	// Progress, if set, is told what is being done.
	Progress func(step string)
}

// A Plan is what an upgrade asks of a release's values. Its texts hide secrets.
type Plan struct {
	Changes []Change
	// Kept counts the overrides that need no change.
	Kept int
	// Unread lists the overrides that neither chart reads.
	Unread []model.Path
	// SeesNulls says that the new chart tells a null at an old key from a key that is not there.
	SeesNulls bool
	// Refusals are the reasons for which the new chart refuses the values, or a cluster what it makes of them, once the proven changes are made.
	Refusals []string
	// Hazards are what an upgrade in place would refuse, replace or delete.
	Hazards []Hazard
	Notes   []Note
}

// A migration is a plan in the making.
type migration struct {
	candidateFinder
	user      model.Values
	texts     []string // of those
	between   func(context.Context) []*render.Chart
	overrides []*override
	wholes    map[string]bool // the maps that have been tried as one override
}

// Plan works out the changes. It renders both charts many times, and writes nothing.
func (u Upgrade) Plan(ctx context.Context) (*Plan, error) {
	const shortestText = 3
	user, err := u.Layers.Merge()
	if err != nil {
		return nil, err
	}
	m := &migration{user: user, between: u.Between, wholes: map[string]bool{}, candidateFinder: candidateFinder{progress: func(string) {}, remarks: map[string][]remark{}}}
	m.texts = filter(textsIn(user), func(text string) bool { return len(text) >= shortestText })
	if u.Progress != nil {
		m.progress = u.Progress
	}
	m.next, err = newSide(ctx, u.To, u.From, u.Options, user)
	if err != nil {
		return nil, err
	}
	defer m.next.close()
	if slices.EqualFunc(u.From.Files(), u.To.Files(), func(a, b render.File) bool { return a.Name == b.Name && bytes.Equal(a.Data, b.Data) }) {
		return m.unchanged(u.Layers), m.next.err
	}
	m.old, err = newSide(ctx, u.From, u.To, u.Options, user)
	if err != nil {
		return nil, err
	}
	defer m.old.close()
	m.entries = sync.OnceValue(m.catalogue)
	m.overrides = overridesOf(user, m.old)
	for _, o := range m.overrides {
		o.isIdle = model.TypeOf(o.value) == model.TypeBoolean && m.repeatsDefault(o)
	}
	m.setAside(u.Earlier)
	m.place()
	m.confirm()
	m.askAboutSwitches()
	m.shareSwitches()
	plan := m.plan()
	spareQuestions(plan.Changes, user)
	values := Carry(user, filter(plan.Changes, func(c Change) bool { return c.Proven }))
	before, after := m.old.plain(m.old.values), m.next.strict(values)
	plan.SeesNulls = m.seesNulls(plan.Changes)
	plan.Changes = append(plan.Changes, m.defaults()...)
	plan.Refusals = m.refusals(after, before)
	plan.Hazards = u.hazards(before, m.outcome().result)
	plan.Notes = notes(u.From, u.To, before, after)
	plan.hide(secret.NewRedactor(slices.Concat(before.Manifests, after.Manifests), secret.Values{Merged: user, Layers: u.Layers, Facts: before.Facts()}))
	return plan, cmp.Or(m.old.err, m.next.err)
}

// unchanged is the plan of a release that has the chart already, and may yet have the values of another.
func (m *migration) unchanged(layers model.Layers) *Plan {
	result := m.next.strict(m.user)
	plan := &Plan{Refusals: m.refusals(result)}
	for _, o := range overridesOf(m.user, m.next) {
		if m.next.reach.CanRead(o.key) {
			plan.Kept++
		} else if o.value != nil {
			plan.Unread = append(plan.Unread, o.key)
		}
	}
	plan.hide(secret.NewRedactor(result.Manifests, secret.Values{Merged: m.user, Layers: layers, Facts: result.Facts()}))
	return plan
}

// setAside keeps the overrides that were written for the new chart, since the old one had its values.
func (m *migration) setAside(earlier model.Values) {
	if earlier == nil {
		return
	}
	for _, o := range m.overrides {
		if was, had := model.Lookup(earlier, o.key); (!had || !model.Equal(was, o.value)) && m.next.knows(o.key) && !m.isRetyped(o.key) || !had && !m.old.knows(o.key) {
			o.state, o.measured, m.next.values = kept, true, merged(m.next.values, o.key, o.value)
		}
	}
	m.old.values = earlier
}

// seesNulls reports whether the new chart could tell if the old keys were masked, and not taken out.
func (m *migration) seesNulls(changes []Change) bool {
	values, defaults := m.next.values, m.next.chart.Defaults()
	masked := values
	for _, c := range changes {
		for _, key := range c.Sources() {
			if !has(values, key) && has(defaults, key) {
				return true
			} else if !has(values, key) {
				masked = model.With(masked, Mask(key, values, defaults), nil)
			}
		}
	}
	plain := func(values model.Values) *render.Result { return m.next.plain(m.next.over(values, m.next.assumed)) }
	return len(m.next.violations(masked)) > len(m.next.violations(values)) || !trial.Same(plain(values), plain(masked))
}

// outcome is the new chart's output with the overrides that are decided.
func (m *migration) outcome() *output { return m.next.render(m.next.values) }

func (m *migration) open() []*override {
	return filter(m.overrides, func(o *override) bool { return o.state == undecided && (o.partOf == nil || o.partOf.state != placed) })
}

// place decides every override that a render can decide.
func (m *migration) place() {
	m.progress("Comparing what the values do in both versions")
	m.old.learnDemands()
	for o := range m.old.admit(m.open()) {
		o.measured = true // it has no effect to look for
	}
	m.old.learnDemands()
	m.old.findSinks()
	m.next.learnDemands()
	m.next.findSinks()
	m.admit()
	m.triage()
	if len(m.open()) == 0 {
		return
	}
	m.learnFrom(m.old.chart, m.next.chart)
	attempts := map[*override][]attempt{}
	m.decideAll(attempts)
	if slices.ContainsFunc(m.open(), func(o *override) bool { return !m.keeps(o) }) && m.between != nil {
		m.progress("Reading the versions in between")
		if charts := m.between(m.next.ctx); len(charts) > 0 {
			m.learnFrom(charts...)
			m.decideAll(attempts)
		}
	}
	for _, o := range m.open() {
		m.ask(o, attempts[o])
	}
}

func (m *migration) decideAll(attempts map[*override][]attempt) {
	// Switches go first, since other keys do nothing without them.
	order := func(o *override) int {
		return ordinal(o.value != true) + 2*min(len(o.given), 1)
	}
	for by, together := exact, len(attempts) == 0; by <= succeeded; {
		open, progressed := m.open(), false
		slices.SortStableFunc(open, func(a, b *override) int { return order(a) - order(b) })
		for _, o := range open {
			if together && order(o) > 0 {
				together, progressed = false, m.placeTogether() || progressed
			}
			if o.state == undecided && m.decide(o, attempts, by) {
				progressed = true
			}
		}
		if by == whole && !progressed {
			progressed = m.placeMaps()
		}
		if by++; progressed && len(m.open()) > 0 {
			m.admit()
			m.triage()
			by = exact
		}
	}
}

// decide takes the move that meets a standard, if there is one. Attempts are
// kept, and made again where what has been learnt since then could change them.
func (m *migration) decide(o *override, attempts map[*override][]attempt, by standard) bool {
	found, tried := attempts[o]
	learnt := len(m.moved) + len(m.charts)
	switch {
	case !tried, by == succeeded && o.searches < 2 && !best(found).isWhole() && slices.ContainsFunc(m.moved[o.searched:], func(other *override) bool { return other.key.HasPrefix(o.key.Parent()) || other.value == true }):
		o.searched, o.searches = len(m.moved), o.searches+1
		m.progress(fmt.Sprintf("Looking for the place of %s", o.key))
		found = m.search(o)
	case o.tried < learnt:
		earlier := found
		found = m.tryAll(o, m.hinted(o))
		for _, t := range earlier {
			isRepeat := slices.ContainsFunc(found, func(hinted attempt) bool {
				return len(t.home) == 1 && t.home[0].bind == nil && hinted.candidate.Key.Equal(t.candidate.Key)
			})
			if !isRepeat && m.isFree(o, t.home) && !slices.ContainsFunc(t.parts, func(part *override) bool { return part.state != undecided }) {
				again := m.tryHome(o, t.candidate, t.home)
				again.parts = t.parts
				found = append(found, again)
			}
		}
	}
	attempts[o], o.tried, o.claims = found, learnt, nil
	for _, t := range filter(found, attempt.isWhole) {
		o.claims = append(o.claims, t.home[0].key)
	}
	t, ok := proven(o, found, by)
	return ok && m.isFree(o, t.home) && m.take(o, t, by)
}

// placeMaps tries as a whole each map whose entries have no home one by one.
func (m *migration) placeMaps() (progressed bool) {
	open := filter(m.open(), func(o *override) bool { return o.partOf == nil })
	for _, first := range open {
		for n := len(first.key) - 1; n > 0 && n >= len(first.key)-3 && (first.partOf == nil || first.partOf.state != placed); n-- {
			all := &override{key: first.key[:n], isWhole: true}
			parts := filter(m.overrides, func(o *override) bool { return o.key.HasPrefix(all.key) })
			if m.wholes[all.key.String()] || slices.ContainsFunc(parts, func(o *override) bool { return o.state != undecided && o.value != nil || o.isLive }) {
				break
			}
			m.wholes[all.key.String()] = true
			all.value, _ = model.Lookup(m.user, all.key)
			m.measure([]*override{all})
			if t, ok := proven(all, m.search(all), whole); ok && m.take(all, t, whole) {
				for _, o := range parts {
					o.partOf = all
				}
				m.overrides, progressed = append(m.overrides, all), true
			}
		}
	}
	return progressed
}
