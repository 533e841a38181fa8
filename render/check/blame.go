package check

import (
	"fmt"
	"slices"
	"sort"
	"strconv"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/internal/kube"
)

// A cause is the values key behind a symptom. The zero cause is the chart itself.
type cause struct {
	key   model.Path
	value any // what the key held, so that a remembered cause can be seen to be stale
	// indirect marks a key that only switches the faulty part on.
	indirect bool
	// cure, if set, is an edit that was seen to make the symptom go.
	cure *model.Edit
}

// mostGuesses bounds the renders spent on ranked candidates before bisecting.
const mostGuesses = 4

// blame finds the key behind a symptom of o.
func (p *pass) blame(o *observation, s *symptom) cause {
	current := func(key model.Path) any {
		if value, ok := model.Lookup(o.user, key); ok {
			return value
		}
		return valueAt(p.chart.defaults(), key)
	}
	if s.key != nil { // a schema names the key itself
		return cause{key: s.key, value: current(s.key)}
	}
	if s.failure != nil && s.failure.Kind != render.FailureTemplate && s.failure.Kind != render.FailureYAML && s.failure.Kind != render.FailureMerge {
		if len(s.failure.Keys) > 0 { // rendering again would only wait for the limit again
			return cause{key: s.failure.Keys[0], value: current(s.failure.Keys[0])}
		} else if s.failure.Kind == render.FailureLimit {
			return p.hugeCount(o, s)
		}
		return cause{}
	}
	name := s.id
	if s.part != nil {
		name += "\x00" + s.Name + s.Field.String()
	}
	// A key that is a bare guess from bisection may have been overtaken by a
	// better one, but it still cures the symptom while its value stands.
	if c, ok := p.causes.get(name); ok && (len(c.key) == 0 || model.Equal(c.value, current(c.key))) {
		return c
	}
	c := p.search(o, s)
	if s.failure != nil {
		c = p.misshapen(o, s, p.wholeArgument(o, s, c))
	}
	if s.Rule == idEmbedded && len(c.key) > 0 && !c.indirect && p.breaksWithAnyText(o, s, c.key) {
		c.indirect = true
	}
	if s.needsKey && !p.spoils(o, s, c.key) {
		c = cause{}
	}
	if len(c.key) > 0 {
		c.value = current(c.key)
	}
	if !p.stopped() {
		p.causes.put(name, c)
	}
	return c
}

// hugeCount finds the number behind a render that was stopped at a limit, as
// replicas that a template loops over. A wrong guess waits for the limit again,
// so only the largest number that replaces a small default is tried.
func (p *pass) hugeCount(o *observation, s *symptom) (c cause) {
	const small = 10000
	largest := float64(small)
	for key, value := range model.Walk(o.user) {
		count, err := strconv.ParseFloat(scalarText(value), 64)
		fallback, _ := valueAt(p.chart.defaults(), key).(float64)
		if err == nil && count > largest && fallback < small {
			cure := model.Delete(key)
			largest, c = count, cause{key: key, value: value, cure: &cure}
		}
	}
	if c.cure == nil || !remember(p, &p.trials, fmt.Sprint("count ", c.key, c.value), func() bool { return o.outcome(s, p.probe(o, *c.cure)) == cured }) {
		return cause{}
	}
	return c
}

// misshapen moves the blame up to a map or list that stands where the chart's
// default is of another type: any of its entries would break the template.
func (p *pass) misshapen(o *observation, s *symptom, c cause) cause {
	for i := 1; i < len(c.key); i++ {
		fallback, value := valueAt(p.chart.defaults(), c.key[:i]), valueAt(o.user, c.key[:i])
		cure := model.Delete(c.key[:i:i])
		if fallback != nil && value != nil && model.TypeOf(fallback) != model.TypeOf(value) && o.outcome(s, p.probe(o, cure)) == cured {
			return cause{key: cure.Path, cure: &cure}
		}
	}
	return c
}

// spoils reports whether the object would be there and sound without the key.
func (p *pass) spoils(o *observation, s *symptom, key model.Path) bool {
	if len(key) == 0 {
		return false
	}
	after := p.probe(o, model.Delete(key))
	return o.outcome(s, after) == cured && !o.loses(s, after)
}

// plentyOfRenders is when a pass stops confirming what is all but certain. A
// render for each of a thousand like mistakes would cost their square.
const plentyOfRenders = 50

func (p *pass) search(o *observation, s *symptom) cause {
	traced := p.tracedKeys(o, s)
	if o.nodes == nil {
		o.nodes = nodesOf(o.user)
	}
	candidates := rank(o.nodes, s, traced)
	if len(p.probes) > plentyOfRenders && len(candidates) > 0 && candidates[0].exact && candidates[0].traced {
		return cause{key: candidates[0].key}
	}
	// A mistake that is already known comes before any mere guess.
	if len(candidates) == 0 || !candidates[0].exact {
		for _, f := range p.findings[max(len(p.findings)-mostGuesses, 0):] {
			value, set := model.Lookup(o.user, f.Key)
			if cure := model.Delete(f.Key); set && len(f.Key) > 0 && !f.indirect && (model.IsLeaf(value) || s.failure != nil) && o.outcome(s, p.probe(o, cure)) == cured && (s.part == nil || !o.loses(s, p.probe(o, cure))) {
				return cause{key: f.Key, cure: &cure}
			}
		}
	}
	var fallback *cause
	for _, candidate := range candidates[:min(len(candidates), mostGuesses)] {
		c, ok := p.confirm(o, s, candidate)
		// A copy of the chart's own template text only passes on what another key lacks.
		copied := s.failure != nil && !candidate.exact && model.Equal(candidate.value, valueAt(p.chart.defaults(), candidate.key))
		if ok && !c.indirect && !copied {
			return c
		} else if ok && fallback == nil {
			fallback = &c
		}
	}
	// What the user does not set can be at fault too: a required value, a bad default.
	unset := func() (cause, bool) {
		var nodes []node
		for _, key := range traced {
			nodes = append(nodes, node{key, valueAt(p.chart.defaults(), key)})
		}
		if len(traced) == 0 && s.part != nil {
			nodes = p.chart.defaultNodes()
		}
		defaults := slices.DeleteFunc(rank(nodes, s, traced), func(c candidate) bool { return !c.exact || overrides(o.user, c.key) })
		for _, candidate := range defaults[:min(len(defaults), 2)] {
			if c, ok := p.perturb(o, s, candidate); ok {
				return c, true
			}
		}
		return cause{}, false
	}
	if len(o.user) > 0 {
		if p.probes[""] == nil {
			p.probes[""] = p.render(model.Values{})
		}
		if p.probes[""].counts[s.kind] < o.counts[s.kind] {
			c := p.bisect(o, s, candidates)
			// A key that mends an earlier failure only lets the template get as far as this one.
			if !c.indirect && (s.failure == nil || o.outcome(s, p.probe(o, model.Delete(c.key))) != hidden) {
				return c
			}
			fallback = &c
		}
	}
	if c, ok := unset(); ok || fallback == nil {
		return c
	}
	return *fallback
}

// overrides reports whether the user's values decide the key, if only by replacing what is around it.
func overrides(user model.Values, key model.Path) bool {
	for i := 1; i <= len(key); i++ {
		if value, ok := model.Lookup(user, key[:i]); !ok {
			return false
		} else if model.TypeOf(value) != model.TypeMap {
			break
		}
	}
	return true
}

// confirm renders again without a key of the user's.
func (p *pass) confirm(o *observation, s *symptom, c candidate) (cause, bool) {
	cure := model.Delete(c.key)
	after := p.probe(o, cure)
	switch result := o.outcome(s, after); {
	case result == cured:
		return cause{key: c.key, cure: &cure, indirect: !c.alike && p.turnsOn(o, c.node, s, after)}, true
	case result == changed && (c.exact && s.failure == nil || c.traced && s.failure != nil && model.IsLeaf(c.value) && !isEmpty(c.value)):
		return cause{key: c.key}, true
	case !c.exact && (!c.alike || model.TypeOf(c.value) != model.TypeString):
		return cause{}, false
	}
	// The default is as bad, or the chart needs some value here.
	return p.perturb(o, s, c)
}

// turnsOn reports whether a value, absent from after, merely turns the faulty part on.
func (p *pass) turnsOn(o *observation, n node, s *symptom, after *observation) bool {
	_, isBool := n.value.(bool)
	if s.part == nil {
		// A boolean is no switch where it stands for text, or is what the template chokes on.
		return isBool && sameType(n.value, valueAt(p.chart.defaults(), n.key)) && !strings.HasSuffix(s.Message, " bool")
	}
	return isBool || model.IsLeaf(n.value) && o.loses(s, after)
}

// perturb renders again with another value at the key, to see whether the symptom follows it.
func (p *pass) perturb(o *observation, s *symptom, c candidate) (cause, bool) {
	other := another(c.value)
	if s.Fault == kube.Unknown || s.Fault == kube.BadKey || !model.IsLeaf(c.value) {
		other = nil
	}
	edit := model.Set(c.key, other)
	after := p.probe(o, edit)
	switch o.outcome(s, after) {
	case cured:
		return cause{key: c.key, cure: &edit}, s.part == nil || !o.loses(s, after)
	case changed:
		return cause{key: c.key}, c.exact
	case hidden:
		return cause{key: c.key}, c.exact && s.failure != nil
	}
	return cause{}, false
}

// bisect finds the user's key whose arrival brings the symptom, given that the
// defaults alone do not have it. Switches arrive first and likely keys last,
// so that a switch is only found if it brings the symptom by itself.
func (p *pass) bisect(o *observation, s *symptom, candidates []candidate) cause {
	var units []node // Helm replaces lists whole
	for _, n := range o.nodes {
		if _, isList := n.value.([]any); len(n.key.UpToList()) == len(n.key) && (isList || model.IsLeaf(n.value)) {
			units = append(units, n)
		}
	}
	weight := func(n node) int {
		if _, isSwitch := n.value.(bool); isSwitch {
			return -1
		}
		if i := slices.IndexFunc(candidates, func(c candidate) bool { return c.key.HasPrefix(n.key) }); i >= 0 {
			return candidates[i].score
		}
		return 0
	}
	slices.SortStableFunc(units, func(a, b node) int { return weight(a) - weight(b) })
	before := p.probes[""]
	last := sort.Search(len(units)-1, func(i int) bool {
		user := model.Values{}
		for _, n := range units[:i+1] {
			user = model.With(user, n.key, n.value)
		}
		after := p.render(user)
		// The kind is enough, unless the defaults have it too.
		present := after.counts[s.id] > 0 || after.counts[s.kind] >= o.counts[s.kind] && p.probes[""].counts[s.kind] == 0
		if !present {
			before = after
		}
		return present
	})
	unit := units[last]
	alike := slices.ContainsFunc(candidates, func(c candidate) bool { return c.alike && c.key.HasPrefix(unit.key) })
	c := cause{key: p.narrow(o, s, unit, candidates), indirect: !alike && p.turnsOn(o, unit, s, before)}
	if cure := model.Delete(c.key); s.failure != nil && o.outcome(s, p.probe(o, cure)) == cured {
		c.cure = &cure
	}
	return c
}

// narrow finds the item of a guilty list that brings the symptom, and the likeliest key in it.
func (p *pass) narrow(o *observation, s *symptom, unit node, candidates []candidate) model.Path {
	list, _ := unit.value.([]any)
	present := func(items int) bool {
		return o.outcome(s, p.probe(o, model.Set(unit.key, list[:items]))) != cured
	}
	if len(list) == 0 || s.Fault == kube.WrongType && model.Equal(s.Value, list) {
		return unit.key
	}
	items := sort.Search(len(list), present)
	if items == 0 {
		return unit.key // it is something that the list lacks
	}
	item := unit.key.Item(items - 1)
	for _, c := range candidates {
		if c.key.HasPrefix(item) && c.alike {
			return c.key
		}
	}
	for inner, value := range model.Walk(list[items-1]) {
		nested, _ := value.([]any)
		if key := item.Join(inner...); len(nested) > 0 && len(inner.UpToList()) == len(inner) && o.outcome(s, p.probe(o, model.Set(key, []any{}))) == cured {
			return p.narrow(o, s, node{key, nested}, candidates)
		}
	}
	// The item's own leaves are few enough to try.
	tried := 0
	for inner, value := range model.Walk(list[items-1]) {
		if key := item.Join(inner...); model.IsLeaf(value) && s.Fault != kube.Missing && tried < 2*mostGuesses {
			if tried++; o.outcome(s, p.probe(o, model.Delete(key))) == cured && !o.worsens(p.probe(o, model.Delete(key))) {
				return key
			}
		}
	}
	return item
}
