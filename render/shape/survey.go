package shape

import (
	"context"
	"errors"
	"maps"
	"slices"

	"helm-tweak/model"
)

// Probe finds where keys and the maps around them land with the user's values,
// unless that is known. It gives up sooner than a survey. Its error is the
// context's, or that of a closed index.
func (ix *KeyIndex) Probe(ctx context.Context, user model.Values, wanted ...model.Path) error {
	p, err := ix.newProber(ctx, user)
	if err != nil {
		return err
	}
	defer ix.workers.giveBack()
	var keys []Shape
	seen := map[string]bool{}
	for _, key := range wanted {
		for n := range key {
			if id := key[:n+1].String(); !seen[id] {
				keys, seen[id] = append(keys, ix.At(p.effective, key[:n+1])), true
			}
		}
	}
	const rendersForEach = 40
	err = p.probe(keys, rendersForEach*len(wanted))
	if !errors.Is(err, ErrUnfinished) {
		return err
	}
	for _, s := range keys {
		ix.record(s.Key, nil)
	}
	return nil
}

// Demands makes up the values that templates fail without, beside the user's.
func (ix *KeyIndex) Demands(ctx context.Context, user model.Values) ([]Setting, error) {
	p, err := ix.newProber(ctx, user)
	if err != nil {
		return nil, err
	}
	defer ix.workers.giveBack()
	err = p.learnBase()
	return p.demands, err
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

// Survey probes every key that the values have or the chart reads. It calls
// wait, if that is not nil, between its steps, so that other work can go first.
func (ix *KeyIndex) Survey(ctx context.Context, user model.Values, wait func()) error {
	const mostRenders = 3000
	err := ix.survey(ctx, user, wait, func(Shape) bool { return true }, mostRenders)
	ix.mu.Lock()
	defer ix.mu.Unlock()
	ix.surveyed = err == nil
	return err
}

// SurveySome is Survey for the keys that are wanted, in so many renders.
func (ix *KeyIndex) SurveySome(ctx context.Context, user model.Values, wanted func(Shape) bool, mostRenders int) error {
	return ix.survey(ctx, user, nil, wanted, mostRenders)
}

// IsSpelt reports whether a key is there for more than a loop over the values, which would find keys at every depth.
func (s Shape) IsSpelt() bool { return s.reads.Spelt() || s.unset < 2 }

func (ix *KeyIndex) survey(ctx context.Context, user model.Values, wait func(), wanted func(Shape) bool, mostRenders int) error {
	const deepest, mostKeys = 12, 50_000
	p, err := ix.newProber(ctx, user)
	if err != nil {
		return err
	}
	defer ix.workers.giveBack()
	if wait != nil {
		p.wait = wait
	}
	keys := ix.At(p.effective, nil).children()
	for i := 0; i < len(keys) && len(keys) < mostKeys; i++ {
		p.wait()
		// A schema alone may describe keys without end.
		if s := keys[i]; len(s.Key) < deepest && (!model.IsLeaf(s.Value) || len(s.reads.Names()) > 0 && s.IsSpelt()) {
			keys = append(keys, s.children()...)
		}
	}
	tooMany := len(keys) >= mostKeys
	err = p.probe(slices.DeleteFunc(keys, func(s Shape) bool { return !wanted(s) }), mostRenders)
	if err == nil && tooMany {
		err = ErrUnfinished
	}
	return err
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
