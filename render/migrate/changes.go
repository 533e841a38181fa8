package migrate

import (
	"fmt"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/secret"
	"helm-tweak/render/shape"
)

// A Kind says what becomes of a key.
type Kind string

// The kinds of change.
const (
	Moved    Kind = "moved"
	Reshaped Kind = "reshaped"
	Removed  Kind = "removed"
	// Default is a default that has changed and reaches the output. Applying it pins the old value.
	Default Kind = "default"
	// Redundant is an override that only repeats a default. Applying it removes the key.
	Redundant Kind = "redundant"
)

// A Change is one step of a plan.
type Change struct {
	Kind Kind       `json:"kind"`
	Key  model.Path `json:"key"`
	To   model.Path `json:"to,omitempty"`
	// Also lists the other keys, where one becomes several.
	Also []model.Path `json:"also,omitempty"`
	// Joins lists the other old keys, where several become one.
	Joins []model.Path `json:"joins,omitempty"`
	// Proven says that a render has shown the change to be right, so that it may be made unasked.
	Proven  bool   `json:"proven"`
	Message string `json:"message"`

	// Candidates are the homes of a question, the best first.
	Candidates []Candidate `json:"candidates,omitempty"`
	// Resource is one where the value shows, as Kind/name, if there is any.
	Resource string `json:"-"`

	home  placement
	needs []shape.Setting
	pins  []model.Edit
}

// A Candidate is a home that a render has not proven.
type Candidate struct {
	To   model.Path   `json:"to"`
	Also []model.Path `json:"also,omitempty"`
	// Effect says what the value does there.
	Effect string `json:"effect"`

	home  placement
	joins []model.Path
}

// Choosing returns the question with one of its candidates for its answer.
func (c Change) Choosing(i int) Change {
	c.Message, c.Joins = c.Candidates[i].Effect, c.Candidates[i].joins
	return c.at(c.Candidates[i].home)
}

// MovedTo returns the change that gives the old key another name.
func (c Change) MovedTo(key model.Path) Change {
	c.Joins = nil
	return c.at(asIs(key))
}

func (c Change) at(home placement) Change {
	c.Kind, c.To, c.Also, c.home = Moved, home[0].key, nil, home
	for _, d := range home[1:] {
		c.Also = append(c.Also, d.key)
	}
	if !home.isMove() || c.To.HasPrefix(c.Key) {
		c.Kind = Reshaped
	}
	return c
}

// NeedsDecision reports whether the change is a question about an override that no longer works.
func (c Change) NeedsDecision() bool { return !c.Proven && c.Kind != Default && c.Kind != Redundant }

// Strands reports whether the new chart loses or refuses the value while the change is not made.
func (c Change) Strands() bool { return c.Kind != Default && c.Kind != Redundant }

// Title names the key, and where it goes.
func (c Change) Title() string {
	title := c.Key.String()
	for _, key := range c.Joins {
		title += ", " + key.String()
	}
	if c.To != nil && c.Target() != c.Key.String() {
		title += " → " + c.Target()
	}
	return title
}

// Target names the new keys.
func (c Change) Target() string {
	names := c.To.String()
	for _, key := range c.Also {
		names += ", " + key.String()
	}
	return names
}

// Since says what has become of the key since a version, for those who have made no change.
func (c Change) Since(version string) string {
	switch {
	case c.To == nil:
		return fmt.Sprintf("worked in %s, but %s", version, c.Message)
	case c.Proven && c.To.Equal(c.Key):
		return fmt.Sprintf("has another form than in %s: %s", version, c.Message)
	case c.Proven:
		return fmt.Sprintf("has moved to %s since %s: %s", c.To, version, c.Message)
	}
	return fmt.Sprintf("may have moved to %s since %s: %s", c.To, version, c.Message)
}

func (m *migration) plan() *Plan {
	plan := &Plan{}
	overrides := filter(m.overrides, func(o *override) bool { return o.partOf == nil })
	slices.SortStableFunc(overrides, func(a, b *override) int {
		return slices.CompareFunc(a.key, b.key, func(x, y model.Step) int { return strings.Compare(x.Key(), y.Key()) })
	})
	for len(overrides) > 0 {
		o := overrides[0]
		if o.state == kept && o.value != nil && !m.next.reach.CanRead(o.key) {
			plan.Unread, overrides = append(plan.Unread, o.key), overrides[1:]
			continue
		}
		if o.state == kept {
			plan.Kept++
			if c, ok := m.newlyRedundant(o); ok {
				plan.Changes = append(plan.Changes, c)
			}
			overrides = overrides[1:]
			continue
		}
		c, count := m.widened(overrides)
		plan.Changes, overrides = append(plan.Changes, c), overrides[count:]
	}
	return plan
}

// widened returns the change of the first override, for the highest map around
// it whose keys all go the same way, and how many overrides that covers.
func (m *migration) widened(overrides []*override) (Change, int) {
	c, count := m.changeOf(overrides[0]), 1
	for c.Proven && len(c.Key) > 1 && (c.home == nil || c.IsRename() && len(c.To) > 1 && c.Key.Last() == c.To.Last()) {
		wider := c
		wider.Key, wider.To = c.Key.Parent(), c.To.Parent()
		inside := filter(m.overrides, func(o *override) bool {
			return o.key.HasPrefix(wider.Key) && (o.partOf == nil || !o.key.HasPrefix(o.partOf.key))
		})
		differs := slices.ContainsFunc(inside, func(o *override) bool {
			if o.state == kept || o.state == doubted || o.partOf != nil {
				return true
			}
			other := m.changeOf(o)
			return other.Kind != c.Kind || !other.Proven || c.home != nil && !other.To.Equal(wider.To.Join(o.key[len(wider.Key):]...))
		})
		// Another environment may have keys there that stay.
		if differs || c.home == nil && m.next.reach.CanRead(wider.Key) && m.next.knows(wider.Key) || c.home != nil && m.next.knows(wider.Key) && m.next.reach.CanRead(wider.Key) && !m.isRefused(wider.Key) || wider.To.HasPrefix(wider.Key) {
			break
		}
		if c.home != nil {
			wider.home = asIs(wider.To)
		}
		for _, o := range inside {
			wider.needs = slices.Concat(wider.needs, o.needs)
		}
		c, count = wider, len(inside)
	}
	if count > 1 {
		c.Message = fmt.Sprintf("%d values, such as %s: %s", count, overrides[0].key[len(c.Key):], c.Message)
	}
	return c, count
}

// isRefused reports whether the new chart reads a key only to refuse it or to warn of it.
func (m *migration) isRefused(key model.Path) bool {
	_, hasDefault := model.Lookup(m.next.chart.Defaults(), key)
	reads := m.next.reads(key)
	return !hasDefault && len(reads.Names()) == 0 && !reads.Ranged()
}

func (m *migration) changeOf(o *override) Change {
	c := Change{Kind: Removed, Key: o.key, Proven: o.state == placed, Resource: o.was.resource(), needs: o.needs}
	if o.home == nil {
		c.Kind, c.Proven, c.Message = m.loss(o)
		return c
	}
	c.Message = o.home.described(o.reason)
	c.Joins = keysOf(filter(m.overrides, func(part *override) bool { return part.partOf == o && !part.key.HasPrefix(o.key) }))
	for _, t := range o.others {
		at := c.at(t.home)
		c.Candidates = append(c.Candidates, Candidate{at.To, at.Also, t.home.described(t.doubt(o)), t.home, keysOf(t.parts)})
	}
	if len(o.others) > 0 {
		c.Joins = c.Candidates[0].joins
	}
	return c.at(o.home)
}

func keysOf(overrides []*override) (keys []model.Path) {
	for _, o := range overrides {
		keys = append(keys, o.key)
	}
	return keys
}

func (p placement) described(effect string) string {
	if p[0].words == "" {
		return effect
	}
	return "written " + p[0].words + ", " + effect
}

// loss says why an override has no home, and whether it is proven that nothing
// is lost with it. That a search found no key is no proof: the effect may be
// there to be had in a form that was not tried.
func (m *migration) loss(o *override) (kind Kind, proven bool, reason string) {
	fate := "the new version does not read it"
	if o.refusal != "" {
		fate = "the new version refuses it (" + o.refusal + ")"
	} else if o.carried {
		fate = "in the new version it lands in " + o.stays.effect.where()
	} else if m.next.reach.CanRead(o.key) {
		fate = "it changes nothing in the new version"
	}
	var remark string
	for n := len(o.key); n > 0 && remark == "" && o.refusal == ""; n-- {
		if remarks := m.remarksOn(o.key[:n], nil); len(remarks) > 0 && (n == len(o.key) || !m.next.knows(o.key[:n])) {
			remark = "; the chart says: " + remarks[len(remarks)-1].text
		}
	}
	switch {
	case m.repeatsDefault(o) && (o.was.isEmpty() || o.given != nil || m.isBuiltIn(o)):
		return Redundant, true, "it repeated the old default, and " + fate
	case o.taken != nil:
		return Removed, false, fmt.Sprintf("%s; %s has taken its place, and is set to another value", fate, o.taken)
	case !m.old.reach.CanRead(o.key):
		return Removed, true, "the old version did not read it, and " + fate
	case o.was.isEmpty():
		return Removed, false, "no render showed what it did, and " + fate + remark
	case m.isBuiltIn(o):
		return Removed, true, fate + ", and sets " + o.was.where() + " as before without it"
	case o.carried && len(o.stays.missing) > 0:
		return Removed, false, fate + ", but " + o.stays.missing[0].where() + " is not as before, and no key was found for that" + remark
	case m.unsurveyed:
		return Removed, false, fate + ", and not every key could be tried for " + o.was.where() + remark
	}
	found := m.candidates(o, slices.Concat(o.was.mainFacts()))
	if i := slices.IndexFunc(found, func(c candidate) bool { return c.isNew && c.isNamed && c.has(byField) && c.has(byName) }); i >= 0 {
		near := found[i].Key
		return Removed, false, fmt.Sprintf("%s; %s may be its successor, but no value there was found to set %s as before%s", fate, near, o.was.where(), remark)
	}
	return Removed, false, fate + ", and no key was found that sets " + o.was.where() + remark
}

// isBuiltIn reports whether the new chart gives an override's whole effect without
// it. An effect that only takes away cannot be told from a field that has a new name.
func (m *migration) isBuiltIn(o *override) bool {
	if o.carried || len(o.given) > 0 || len(o.was.gained) == 0 && !m.repeatsDefault(o) {
		return false
	}
	now := m.outcome()
	pairs := pair(o.was.objects(), now.objects)
	holds := func(f fact) bool {
		id, c, paired := pairs.across(f)
		return paired && now.holds(id, c)
	}
	return now.result.Failure == nil && len(filter(o.was.gained, holds)) == len(o.was.gained) && !slices.ContainsFunc(o.was.lost, holds)
}

func (m *migration) repeatsDefault(o *override) bool {
	initial, had := model.Lookup(m.old.chart.Defaults(), o.key)
	return had && model.Equal(initial, o.value)
}

// newlyRedundant returns the offer to drop an override that has become the default.
func (m *migration) newlyRedundant(o *override) (Change, bool) {
	was, _ := model.Lookup(m.old.chart.Defaults(), o.key)
	now, has := model.Lookup(m.next.chart.Defaults(), o.key)
	return Change{Kind: Redundant, Key: o.key, Message: "it is now the default"},
		has && model.Equal(now, o.value) && !model.Equal(was, o.value) && m.old.reach.CanRead(o.key) && (was != nil || !isBlank(now))
}

// refusals lists a result's failures, or else the flaws that neither earlier results nor the chart's defaults have.
func (m *migration) refusals(result *render.Result, earlier ...*render.Result) (reasons []string) {
	if result.Failure == nil {
		return m.next.newFlaws(result, true, append(earlier, m.next.plain(m.next.over(nil, m.next.assumed)))...)
	}
	for _, f := range result.Failures() {
		for _, v := range f.Violations {
			reasons = append(reasons, v.Key.String()+": "+v.Message)
		}
		if len(f.Violations) == 0 {
			reasons = append(reasons, f.Error())
		}
	}
	return reasons
}

func (p *Plan) hide(redactor *secret.Redactor) {
	for i := range p.Changes {
		c := &p.Changes[i]
		c.Message = redactor.Message(c.Message)
		for n := range c.Candidates {
			c.Candidates[n].Effect = redactor.Message(c.Candidates[n].Effect)
		}
	}
	for i := range p.Hazards {
		p.Hazards[i].Message = redactor.Message(p.Hazards[i].Message)
	}
	for i := range p.Refusals {
		p.Refusals[i] = redactor.Message(p.Refusals[i])
	}
	for i, note := range p.Notes {
		if strings.HasPrefix(note.Source, renderedNotes) { // the others are the chart's own text
			p.Notes[i].Text = redactor.Text(note.Text)
		}
	}
}
