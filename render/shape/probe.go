package shape

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/fields"
)

// A prober renders markers over one set of values. One render tries many keys,
// and goes on past the faults that they cause. A key that does not land is tried
// again: with a switch changed if one is in its way, else without the neighbours
// that were, else in another form.
type prober struct {
	index       *KeyIndex
	ctx         context.Context
	renderer    *render.Renderer
	inSpareTime bool
	user        model.Values
	effective   model.Values
	wait        func() // before each step
	// found is told of each key's landings, or nil once that key is done with.
	found func(key model.Path, landings []Landing)
	// isStale, if set, picks the keys to try, whether or not they have been.
	isStale func(Shape) bool
	// patience, unless it is zero, is how many renders in a row may find nothing.
	patience int

	renders  int
	targets  int                       // so far
	unproven shapeTree                 // keys that wait for a template to name them
	searched *render.Trace             // the last that was searched for those
	demands  []Setting                 // that user has been given
	base     *batchRender              // without any marker
	failing  map[string]bool           // its failures
	unmarked map[*render.Manifest]bool // its output
	outlines map[*render.Manifest]*fields.Outline
}

// A target is a key on its way to a landing.
type target struct {
	Shape
	id, family string   // the key and its parent, as text
	crowds     []string // the keys above it whose marker may be in its place
	number     int      // of its marker, which stays the same so that templates need not run again

	forms    []form     // that are left
	changes  []Setting  // that it needs to be read
	avoids   []string   // keys that no other target of its batch may mark or change
	needsAll bool       // it has not landed in its subchart's own templates
	undone   model.Path // a change that was taken back
	opener   model.Path // a key whose marker has let it land
	tries    int
	misses   int // renders in which it was read and did not land
	maxBatch int // the largest batch that it may be in
	// sides say, by template, which half of the markers it belongs to after each break that no key was blamed for.
	sides map[string]string
}

func (goal *target) isMarked() bool { return goal.forms[0] != asItIs }

func (ix *KeyIndex) newProber(ctx context.Context, renderer *render.Renderer, user model.Values) *prober {
	return &prober{
		index: ix, ctx: ctx, renderer: renderer, user: user, effective: model.Stack{Chart: ix.chart}.Over(user),
		wait: func() {}, found: ix.record, outlines: map[*render.Manifest]*fields.Outline{},
	}
}

// withProber runs work that somebody waits for.
func (ix *KeyIndex) withProber(ctx context.Context, user model.Values, work func(*prober) error) error {
	return ix.workers.use(ix.chart, ix.release.Options, func(r *render.Renderer) error { return work(ix.newProber(ctx, r, user)) })
}

func (p *prober) targetsOf(keys []Shape) (targets []*target) {
	for _, s := range keys {
		p.wait()
		forms := formsOf(s)
		if len(forms) == 0 {
			p.found(s.Key, nil)
			continue
		}
		p.targets++
		var crowds []string
		for n := range s.Key {
			if s.Key[n].IsIndex() || !s.Set {
				crowds = append(crowds, s.Key[:n].String())
			}
		}
		targets = append(targets, &target{
			Shape: s, id: s.Key.String(), family: s.Key.Parent().String(), number: p.targets % largestBatch,
			crowds: crowds, forms: forms, changes: p.surroundings(s.Key), maxBatch: largestBatch,
		})
	}
	return targets
}

// probe finds where the keys land.
func (p *prober) probe(keys []Shape, mostRenders int) error {
	stage, fruitless := untouched, 0
	for pending := p.targetsOf(keys); len(pending) > 0; {
		if p.renders > mostRenders {
			return ErrUnfinished
		}
		var t batchRender
		pending = t.pack(pending, stage)
		stage = t.stage
		if err := p.render(&t); err != nil {
			return err
		}
		p.findMarkers(&t)
		landed := map[*target]bool{}
		for _, goal := range t.batch {
			p.wait()
			landed[goal] = p.land(&t, goal)
			goal.tries++
		}
		if fruitless++; t.isFruitful || stage < switched {
			fruitless = 0
		} else if p.patience > 0 && fruitless > p.patience {
			return nil // a probe of its own may yet find what is left
		}
		var again []*target
		for _, goal := range t.batch {
			p.wait()
			if !landed[goal] && p.advance(&t, goal) {
				again = append(again, goal)
			} else if !landed[goal] && t.only != nil {
				goal.needsAll, goal.forms, again = true, formsOf(goal.Shape), append(again, goal)
			} else {
				p.found(goal.Key, nil)
			}
		}
		pending = slices.Concat(again, pending, p.targetsOf(p.proven(t.trace)))
		slices.SortStableFunc(pending, func(a, b *target) int { return a.tries - b.tries })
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

// with returns the values with one key set. A list is copied from the effective
// values first, since Helm replaces lists.
func with(user, effective model.Values, key model.Path, value any) (model.Values, model.Values) {
	effective = model.With(effective, key, value)
	unit, _ := model.Lookup(effective, key.UpToList())
	return model.With(user, key.UpToList(), unit), effective
}

func (p *prober) render(t *batchRender) (err error) {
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
	for _, goal := range t.batch {
		if goal.isMarked() {
			now, _ := model.Lookup(marked, goal.Key)
			for _, mark := range goal.marks(now) {
				user, marked = with(user, marked, mark.Key, mark.Value)
			}
		}
	}
	if len(t.changes)+len(t.markers) == 0 {
		t.result, t.trace = p.base.result, p.base.trace
		return nil
	}
	p.renders, t.only = p.renders+1, p.subchartOf(t)
	if t.result, t.trace, err = p.renderer.Explore(p.ctx, user, render.Exploration{InSpareTime: p.inSpareTime, Only: t.only}); err != nil {
		return err
	}
	for _, f := range t.result.Failures() {
		if !p.failing[failureID(f)] && path.Base(f.Running) != "NOTES.txt" {
			t.failures = append(t.failures, fault{f, t.markedAmong(f.Keys)})
		}
	}
	return nil
}

// subchartOf returns the key of a subchart that is off, if that holds all of a batch which somebody
// waits for. Switching it on has every template run again, and its own are a fraction of those.
func (p *prober) subchartOf(t *batchRender) model.Path {
	for _, sub := range p.index.subcharts {
		if !p.inSpareTime && len(t.changes) > 0 && p.base.trace.IsOff(sub.Prefix) && !slices.ContainsFunc(t.batch, func(goal *target) bool { return goal.needsAll || !goal.Key.HasPrefix(sub.Prefix) }) {
			return sub.Prefix
		}
	}
	return nil
}

func failureID(f *render.Failure) string { return fmt.Sprint(f.Running, f.Error(), f.Keys) }

// learnBase notes what the values give without any marker. It makes up the
// values that the chart demands and the user has not given yet.
func (p *prober) learnBase() (err error) {
	if p.base != nil {
		return nil
	}
	var base batchRender
	for tries, again := 0, true; again && tries <= mostChanges; tries++ {
		if base.result, base.trace, err = p.renderer.Explore(p.ctx, p.user, render.Exploration{InSpareTime: p.inSpareTime}); err != nil {
			return err
		}
		again = false
		failed := map[string]bool{} // a template's later faults may follow from its first
		for _, f := range base.result.Failures() {
			if failed[f.Running] {
				continue
			}
			failed[f.Running] = true
			if demand, ok := p.demand(f, p.effective); ok {
				p.user, p.effective = with(p.user, p.effective, demand.Key, demand.Value)
				p.demands, again = append(p.demands, demand), true
			}
		}
	}
	p.base, p.failing, p.unmarked = &base, map[string]bool{}, map[*render.Manifest]bool{}
	for _, f := range base.result.Failures() {
		p.failing[failureID(f)] = true
	}
	for _, m := range base.result.Manifests {
		p.unmarked[m] = true
	}
	return nil
}

// land records where a target landed, and reports whether that is the last word.
func (p *prober) land(t *batchRender, goal *target) bool {
	seen, f := t.hits[goal], goal.forms[0]
	way := f.way(goal.number, nil)
	// A marker may be hashed, or only tested. In a crowd that may be another's doing.
	if f == asItIs || len(seen) == 0 && len(goal.forms) == 1 && t.trace.Reads(goal.Key) && !t.blames(goal, "") && !t.mayHide(goal) {
		value, _ := model.Lookup(t.effective, goal.Key)
		seen = p.followed(t.result, t.trace.Use(goal.Key), value)
	}
	var landings []Landing
	misfit, doubtful := false, false
	for _, s := range seen {
		m := t.result.Manifests[s.line.Manifest]
		if spoilers := t.markersIn(m.Kind + " " + m.APIVersion); len(spoilers) > 0 || m.Kind == "" {
			for _, other := range spoilers {
				t.keepApart(goal, other.id)
			}
			continue
		}
		l := Landing{Template: m.Template, Kind: m.Kind, Text: s.text, apiVersion: m.APIVersion}
		l.Field, l.Whole = s.trimmed(way)
		l.fieldType = p.index.types.of(m.APIVersion, m.Kind, t.result.Manifests).At(l.Field)
		wrong := l.Whole && !f.suits(l.fieldType.JSONType()) // it shows the field, but not that the right type would get there
		if p.outline(m).Guessed() && len(t.breaks[m]) > 0 {
			if t.misfits[goal] = t.misfits[goal] || wrong; wrong || !l.Whole || l.fieldType.JSONType() == "" {
				doubtful = doubtful || goal.isMarked() || goal.misses < mostMisses
				if doubtful {
					continue
				}
			}
		} else if !wrong && t.blames(goal, m.Template) {
			continue
		}
		if name, ok := p.outline(m).Value(s.field.Parent().Child("name")).(string); ok && s.field.Parent().Last().IsIndex() {
			l.Text = markers.ReplaceAllString(name, Marker) + " " + l.Text
		}
		l.Whole, misfit = l.Whole && !wrong, misfit || wrong
		var opened bool
		if l.Conditions, opened = p.conditions(t, goal, s.line); !opened {
			l.Given = slices.Concat(goal.changes, p.demandsOf(t, goal, m.Template))
			landings = append(landings, l)
		}
	}
	t.doubtful[goal] = t.doubtful[goal] || doubtful
	if len(landings) == 0 {
		return false
	}
	p.found(goal.Key, withoutParts(landings))
	if misfit && slices.Equal(goal.forms, []form{asText}) { // an empty string may stand for a map or list
		goal.forms = append(goal.forms, asEntry, asItemOfMap)
	}
	t.misfits[goal] = t.misfits[goal] || misfit
	whole := slices.ContainsFunc(landings, func(l Landing) bool { return l.Whole })
	t.isFruitful = t.isFruitful || (whole || f == asItIs) && (goal.Set || len(goal.reads.LooseNames()) == 0)
	return whole || !misfit && !t.doubtful[goal] && !t.blames(goal, "")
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

// conditions returns the values that were tested on the way to a line. Opened
// says that another key's marker is among them.
func (p *prober) conditions(t *batchRender, goal *target, line render.Line) (conditions []Setting, opened bool) {
	tested := t.trace.Switches(line)
	slices.Reverse(tested)
	for _, sub := range p.index.subcharts {
		if goal.Key.HasPrefix(sub.Prefix) {
			tested = slices.Concat(sub.Conditions, tested)
		}
	}
	for _, k := range tested {
		if k.Overlaps(goal.Key) || slices.ContainsFunc(conditions, func(c Setting) bool { return c.Key.Equal(k) }) {
			continue
		}
		value, _ := model.Lookup(t.effective, k)
		if isBlank(value) && t.marked[k.String()] != nil {
			opened, goal.opener = true, k
			t.keepApart(goal, k.String())
		}
		conditions = append(conditions, Setting{k, value})
	}
	return conditions, opened
}
