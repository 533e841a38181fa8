package shape

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render"
)

// Probe finds where keys and the maps around them land with the user's values,
// unless that is known. It gives up sooner than a survey. Its error is the
// context's, or that of a closed index.
func (ix *KeyIndex) Probe(ctx context.Context, user model.Values, wanted ...model.Path) error {
	const rendersForEach = 40
	return ix.withProber(ctx, user, func(p *prober) error {
		var keys []Shape
		seen := map[string]bool{}
		for _, key := range wanted {
			for n := range key {
				if id := key[:n+1].String(); !seen[id] {
					keys, seen[id] = append(keys, ix.At(p.effective, key[:n+1])), true
				}
			}
		}
		keys = slices.DeleteFunc(keys, Shape.Probed)
		if err := p.probe(keys, rendersForEach*len(wanted)); !errors.Is(err, ErrUnfinished) {
			return err
		}
		for _, s := range keys {
			ix.record(s.Key, nil)
		}
		return nil
	})
}

// Demands makes up the values that templates fail without, beside the user's.
func (ix *KeyIndex) Demands(ctx context.Context, user model.Values) (demands []Setting, err error) {
	err = ix.withProber(ctx, user, func(p *prober) error {
		err := p.learnBase()
		demands = p.demands
		return err
	})
	return demands, err
}

// With returns the user's values with settings, which may lie in the chart's lists.
func (ix *KeyIndex) With(user model.Values, settings ...Setting) model.Values {
	for _, s := range settings {
		effective := user
		if s.Key.InList() {
			effective = model.Stack{Chart: ix.chart}.Over(user)
		}
		user, _ = with(user, effective, s.Key, s.Value)
	}
	return user
}

// ErrUnfinished is the error of a survey that reached its limit.
var ErrUnfinished = errors.New("the chart has more keys than a survey can try")

// SurveySome probes the keys that are wanted with the user's values, in so many renders.
func (ix *KeyIndex) SurveySome(ctx context.Context, user model.Values, wanted func(Shape) bool, mostRenders int) error {
	return ix.withProber(ctx, user, func(p *prober) error { return p.survey(wanted, mostRenders) })
}

// IsSpelt reports whether a key is there for more than a loop over the values, which would find keys at every depth.
func (s Shape) IsSpelt() bool { return s.reads.Spelt() || s.unset < 2 }

// survey probes the keys that are wanted, or with nil all that there is evidence of.
func (p *prober) survey(wanted func(Shape) bool, mostRenders int) error {
	keys := p.withKeysBelow(p.index.At(p.effective, nil).children(), wanted == nil)
	if p.base != nil {
		keys = append(keys, p.proven(p.base.trace)...)
	}
	tooMany := len(keys) >= mostKeys
	err := p.probe(slices.DeleteFunc(keys, func(s Shape) bool { return p.isKnown(s) || wanted != nil && !wanted(s) }), mostRenders)
	if err == nil && tooMany {
		err = ErrUnfinished
	}
	return err
}

func (p *prober) isKnown(s Shape) bool {
	if p.isStale != nil {
		return !p.isStale(s)
	}
	return s.Probed()
}

const mostKeys = 50_000

// withKeysBelow adds to keys all that lie below them. With onEvidence, it sets
// aside those that only the analysis of a loop or a computed name suggests:
// a helper that takes any component's settings seems to read them from every map.
func (p *prober) withKeysBelow(keys []Shape, onEvidence bool) []Shape {
	const deepest = 12
	for i := 0; i < len(keys) && len(keys) < mostKeys; i++ {
		p.wait()
		// A schema alone may describe keys without end.
		s := keys[i]
		if onEvidence && model.TypeOf(s.Value) == model.TypeMap {
			for _, name := range s.reads.LooseNames() {
				if c := s.Below(model.Key(name)); !c.Set && !c.reads.Spelt() {
					p.unproven.add(c)
				}
			}
		}
		if len(s.Key) >= deepest || model.IsLeaf(s.Value) && (len(s.reads.Names()) == 0 || !s.IsSpelt()) {
			continue
		}
		for _, c := range s.children() {
			if onEvidence && !c.Set && !c.reads.Spelt() && !slices.Contains(s.schema.Info().Keys, c.Key.Last().Key()) {
				p.unproven.add(c)
			} else {
				keys = append(keys, c)
			}
		}
	}
	return keys
}

// proven takes the keys that were set aside and that a render has asked for.
func (p *prober) proven(trace *render.Trace) (keys []Shape) {
	for again := len(p.unproven.below) > 0; again; {
		var named []Shape
		for key := range trace.ReadSince(p.searched) {
			named = p.unproven.take(named, key)
		}
		// Under a map that has landed whole, a key needs no landing of its own.
		named = slices.DeleteFunc(named, func(s Shape) bool {
			return slices.ContainsFunc(p.index.At(p.effective, s.Key.Parent()).lands, func(l Landing) bool { return l.Whole && l.fieldType.Known() })
		})
		slices.SortFunc(named, func(a, b Shape) int { return strings.Compare(a.Key.String(), b.Key.String()) })
		keys, again = append(keys, p.withKeysBelow(named, true)...), len(named) > 0
	}
	p.searched = trace
	return slices.DeleteFunc(keys, p.isKnown)
}

// A shapeTree holds shapes by their keys.
type shapeTree struct {
	shape *Shape
	below map[model.Step]*shapeTree
}

func (t *shapeTree) add(s Shape) {
	for _, step := range s.Key {
		if t.below == nil {
			t.below = map[model.Step]*shapeTree{}
		}
		if t.below[step] == nil {
			t.below[step] = new(shapeTree)
		}
		t = t.below[step]
	}
	t.shape = &s
}

// take moves the shapes at and above a key to a list.
func (t *shapeTree) take(shapes []Shape, key model.Path) []Shape {
	for _, step := range key {
		if t = t.below[step]; t == nil {
			break
		}
		if t.shape != nil {
			shapes, t.shape = append(shapes, *t.shape), nil
		}
	}
	return shapes
}

// children returns the keys below a key that are worth a probe of their own.
func (s Shape) children() []Shape {
	const mostEntries = 20 // past a few, the user's entries land as the others do
	names := s.ChartFields()
	entries, _ := s.Value.(model.Values)
	if len(entries) <= len(names)+mostEntries {
		names = distinct(append(names, slices.Sorted(maps.Keys(entries))...))
	}
	steps := model.Keys(names...)
	if list, _ := s.Value.([]any); len(list) > 0 && s.reads.Ranged() {
		steps = append(steps, model.Index(0))
	}
	var children []Shape
	for _, step := range steps {
		if c := s.Below(step); c.reads.Read() {
			children = append(children, c)
		}
	}
	return children
}
