package shape

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/fields"
)

// A prober renders markers over one set of values. One render tries many keys.
// A key that does not land is tried again: with a switch changed if one is in
// its way, else in a smaller batch, else in another form.
type prober struct {
	index     *KeyIndex
	ctx       context.Context
	renderer  *render.Renderer
	user      model.Values
	effective model.Values
	wait      func() // before each step

	renders  int
	demands  []Setting                 // that user has been given
	failing  map[string]bool           // the failures that need no marker
	unmarked map[*render.Manifest]bool // the output without any
	outlines map[*render.Manifest]*fields.Outline
}

// A target is a key on its way to a landing.
type target struct {
	Shape
	forms    []form    // that are left
	changes  []Setting // that it needs to be read
	isolated bool      // no sibling may be marked with it
	maxBatch int       // the largest batch that it may be in
}

func (ix *KeyIndex) newProber(ctx context.Context, user model.Values) (*prober, error) {
	renderer, err := ix.workers.borrow(ix.chart, ix.options)
	if err != nil {
		return nil, err
	}
	p := &prober{index: ix, ctx: ctx, renderer: renderer, user: user, wait: func() {}, outlines: map[*render.Manifest]*fields.Outline{}}
	p.effective = model.Stack{Chart: ix.chart}.Over(user)
	return p, nil
}

// probe finds where the keys land, but for those of which that is known.
func (p *prober) probe(keys []Shape, mostRenders int) error {
	var pending []*target
	for _, s := range keys {
		p.wait()
		switch forms := formsOf(s); {
		case s.Probed():
		case len(forms) == 0:
			p.index.record(s.Key, nil)
		default:
			pending = append(pending, &target{Shape: s, forms: forms, changes: p.surroundings(s.Key), maxBatch: largestBatch})
		}
	}
	for len(pending) > 0 {
		if p.renders > mostRenders {
			return ErrUnfinished
		}
		var t batchRender
		pending = t.pack(pending)
		if err := p.render(&t); err != nil {
			return err
		}
		seen := p.hits(&t)
		for n, goal := range t.batch {
			p.wait()
			again := !p.land(&t, n, seen[n]) && p.advance(&t, goal)
			if again {
				pending = append(pending, goal)
			} else {
				p.index.record(goal.Key, nil)
			}
		}
	}
	return nil
}

// surroundings returns the items and entries that must be made up for a key to be in.
func (p *prober) surroundings(key model.Path) []Setting {
	var made []Setting
	s := p.index.At(p.effective, nil)
	for _, step := range key.Parent() {
		named := step.IsIndex() || s.reads.Ranged()
		s = s.Below(step)
		if named && !s.Set {
			made = append(made, Setting{s.Key, filled(s.reads, anyName)})
		}
	}
	return made
}

// A batchRender is one render of a batch.
type batchRender struct {
	batch   []*target
	changes map[string]Setting // by key
	marked  map[string]bool    // the keys that have a marker

	effective model.Values // with the changes, without the markers
	result    *render.Result
	trace     *render.Trace
	failures  []*render.Failure // that the trial has caused
}

// pack fills the batch with targets that cannot get in each other's way, and
// returns the rest. Those that need no switch go first and by themselves, so
// that they land where they do with the values as they are.
func (t *batchRender) pack(pending []*target) (rest []*target) {
	t.changes, t.marked = map[string]Setting{}, map[string]bool{}
	plain := slices.ContainsFunc(pending, func(goal *target) bool { return len(goal.changes) == 0 })
	families, room := map[string]bool{}, largestBatch // whether a map's one target is apart
	for _, goal := range pending {
		family := goal.Key.Parent().String()
		isolated, taken := families[family]
		if plain != (len(goal.changes) == 0) || len(t.batch) >= min(room, goal.maxBatch) || isolated || taken && goal.isolated || t.clashes(goal) {
			rest = append(rest, goal)
			continue
		}
		t.batch, families[family], room = append(t.batch, goal), goal.isolated, min(room, goal.maxBatch)
		t.marked[goal.Key.String()] = goal.forms[0] != asItIs
		for _, c := range goal.changes {
			t.changes[c.Key.String()] = c
		}
	}
	return rest
}

func (t *batchRender) clashes(goal *target) bool {
	for _, c := range goal.changes {
		other, changed := t.changes[c.Key.String()]
		if _, inBatch := t.marked[c.Key.String()]; changed && !model.Equal(other.Value, c.Value) || !changed && inBatch {
			return true
		}
	}
	for n := range goal.Key { // a marker above it may be in its place
		if t.marked[goal.Key[:n].String()] && (goal.Key[n].IsIndex() || !goal.Set) {
			return true
		}
	}
	_, changed := t.changes[goal.Key.String()]
	return changed && !slices.ContainsFunc(goal.changes, func(c Setting) bool { return c.Key.Equal(goal.Key) })
}

// with returns the values with one key set. A list is copied from the effective
// values first, since Helm replaces lists.
func with(user, effective model.Values, key model.Path, value any) (model.Values, model.Values) {
	effective = model.With(effective, key, value)
	unit, _ := model.Lookup(effective, key.UpToList())
	return model.With(user, key.UpToList(), unit), effective
}

func (p *prober) render(t *batchRender) error {
	p.wait()
	if err := p.learnBase(); err != nil {
		return err
	}
	user := p.user
	t.effective = p.effective
	for _, key := range slices.Sorted(maps.Keys(t.changes)) {
		user, t.effective = with(user, t.effective, t.changes[key].Key, t.changes[key].Value)
	}
	marked := t.effective
	for n, goal := range t.batch {
		if goal.forms[0] == asItIs {
			continue
		}
		now, _ := model.Lookup(marked, goal.Key)
		for _, mark := range goal.marks(n, now) {
			user, marked = with(user, marked, mark.Key, mark.Value)
		}
	}
	p.renders++
	var err error
	t.result, err = p.renderer.Render(p.ctx, user)
	if err != nil {
		return err
	}
	t.failures = slices.DeleteFunc(t.result.Failures(), func(f *render.Failure) bool { return p.failing[f.Error()] || path.Base(f.Template) == "NOTES.txt" })
	for _, m := range t.result.Manifests { // Helm names only the first
		if m.Broken && !p.unmarked[m] && !slices.ContainsFunc(t.failures, func(f *render.Failure) bool { return f.Manifest == m }) {
			t.failures = append(t.failures, &render.Failure{Template: m.Template})
		}
	}
	t.trace, err = p.renderer.Trace(p.ctx, t.result)
	return err
}

// learnBase notes what the values give without any marker. It makes up the
// values that the chart demands and the user has not given yet.
func (p *prober) learnBase() error {
	if p.failing != nil {
		return nil
	}
	var result *render.Result
	for tries, again := 0, true; again && tries <= mostChanges; tries++ {
		var err error
		result, err = p.renderer.Render(p.ctx, p.user)
		if err != nil {
			return err
		}
		again = false
		for _, f := range result.Failures() {
			if demand, ok := p.demand(f, p.effective); ok {
				p.user, p.effective = with(p.user, p.effective, demand.Key, demand.Value)
				p.demands, again = append(p.demands, demand), true
			}
		}
	}
	p.failing, p.unmarked = map[string]bool{}, map[*render.Manifest]bool{}
	for _, f := range result.Failures() {
		p.failing[f.Error()] = true
	}
	for _, m := range result.Manifests {
		p.unmarked[m] = true
	}
	return nil
}

// land records where target n landed, and reports whether that is the last word.
func (p *prober) land(t *batchRender, n int, seen []hit) bool {
	goal := t.batch[n]
	way := goal.forms[0].way(n, nil)
	// A marker may be hashed, or only tested. In a batch that may be another's doing.
	byTrace := goal.forms[0] == asItIs || len(seen) == 0 && len(goal.forms) == 1 && t.isAlone(goal) && len(t.failures) == 0
	if byTrace {
		value, _ := model.Lookup(t.effective, goal.Key)
		seen = p.followed(t.result, t.trace.Use(goal.Key), value)
	}
	var landings []Landing
	sure, misfit := len(t.failures) == 0 || t.isAlone(goal), false
	for _, s := range seen {
		m := t.result.Manifests[s.line.Manifest]
		if markers.MatchString(m.Kind+" "+m.APIVersion) || m.Kind == "" {
			continue
		}
		l := Landing{Template: m.Template, Kind: m.Kind, Given: slices.Clip(goal.changes), Text: s.text}
		if name, ok := p.outline(m).Value(s.field.Parent().Child("name")).(string); ok && s.field.Parent().Last().IsIndex() {
			l.Text = markers.ReplaceAllString(name, Marker) + " " + l.Text
		}
		l.Field, l.Whole = s.trimmed(way)
		l.fieldType = p.index.typeOf(m, t.result.Manifests).At(l.Field)
		var opened bool
		l.Conditions, opened = p.conditions(t, goal.Key, s.line)
		if l.Whole && !goal.forms[0].suits(l.fieldType.JSONType()) { // it shows the field, but not that the right type would get there
			l.Whole, misfit = false, true
		}
		if !opened {
			landings = append(landings, l)
		}
	}
	if len(landings) == 0 {
		return false
	}
	p.index.record(goal.Key, withoutParts(landings))
	if misfit && slices.Equal(goal.forms, []form{asText}) { // an empty string may stand for a map or list
		goal.forms = append(goal.forms, asEntry, asItemOfMap)
	}
	whole := slices.ContainsFunc(landings, func(l Landing) bool { return l.Whole })
	return whole || !misfit && (sure || goal.forms[0] == asItIs)
}

// withoutParts drops the landings that repeat another or lie inside a whole one.
func withoutParts(landings []Landing) []Landing {
	var kept []Landing
	slices.SortStableFunc(landings, func(a, b Landing) int {
		return cmp.Or(strings.Compare(a.Template, b.Template), len(a.Field)-len(b.Field))
	})
	from := 0
	for _, l := range landings {
		if len(kept) > 0 && kept[len(kept)-1].Template != l.Template {
			from = len(kept)
		}
		covers := func(other Landing) bool {
			return other.Kind == l.Kind && l.Field.HasPrefix(other.Field) && (other.Whole || !l.Whole && len(l.Field) == len(other.Field))
		}
		if !slices.ContainsFunc(kept[from:], covers) {
			kept = append(kept, l)
		}
	}
	return kept
}

// isAlone reports whether no sibling was marked with a target.
func (t *batchRender) isAlone(goal *target) bool { return goal.isolated || len(t.batch) == 1 }

// conditions returns the values that were tested on the way to a line. Opened
// says that another key's marker is among them.
func (p *prober) conditions(t *batchRender, key model.Path, line render.Line) (conditions []Setting, opened bool) {
	tested := t.trace.Origin(line).Switches
	slices.Reverse(tested)
	for _, sub := range p.index.subcharts {
		if key.HasPrefix(sub.Prefix) {
			tested = slices.Concat(sub.Conditions, tested)
		}
	}
	for _, k := range tested {
		if k.Overlaps(key) || slices.ContainsFunc(conditions, func(c Setting) bool { return c.Key.Equal(k) }) {
			continue
		}
		value, _ := model.Lookup(t.effective, k)
		opened = opened || t.marked[k.String()] && isBlank(value)
		conditions = append(conditions, Setting{k, value})
	}
	return conditions, opened
}
