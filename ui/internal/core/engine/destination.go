package engine

import (
	"context"
	"slices"

	"helm-tweak/model"
	"helm-tweak/render/check"
	"helm-tweak/render/trial"
	"helm-tweak/ui/internal/core/workspace"
)

// GuessString reports whether text typed for p must stay a string, and whether
// that is settled without asking the chart's templates.
func GuessString(s *workspace.Snapshot, p model.Path) (wants, settled bool) {
	types := slices.DeleteFunc(slices.Clone(s.Chart.Schema(p).Types), func(t string) bool { return t == "null" })
	old, hasDefault := model.Lookup(s.Defaults(), p)
	if !hasDefault || p.InList() {
		old, _ = model.Lookup(s.Basis(), p)
	}
	t := model.TypeOf(old)
	switch {
	case len(types) > 0 && !slices.Contains(types, "string"):
		return false, true
	case len(types) == 1:
		return true, true
	case t == model.TypeMap || t == model.TypeList || hasDefault && (t == model.TypeBoolean || t == model.TypeNumber):
		return false, true
	}
	return t == model.TypeString || model.NamesString(p), !s.HasChart()
}

// probe is a number that no chart prints by itself, and a valid port.
const probe = "47293"

// WantsString settles the question by rendering a number at p and looking at
// the types of the fields that it lands in. The guess stands if they do not say.
func (e *Engine) WantsString(ctx context.Context, s *workspace.Snapshot, p model.Path) bool {
	guess, settled := GuessString(s, p)
	if settled {
		return guess
	}
	// Inside a longer string, such as a configuration file, either type will do.
	bare := slices.DeleteFunc(e.landings(ctx, s, model.SetTyped(p, probe, false), probe), func(d check.Destination) bool {
		return model.TypeOf(d.Value) != model.TypeNumber
	})
	if slices.ContainsFunc(bare, func(d check.Destination) bool { return d.Label || d.Takes == check.TakesString }) {
		return true
	}
	if !guess || len(bare) == 0 {
		return guess
	}
	// Where the chart passes quotes on, a field such as a port refuses a number in them.
	return !slices.ContainsFunc(e.landings(ctx, s, model.Set(p, probe), probe), func(d check.Destination) bool {
		return d.Value == probe && (d.Takes == check.TakesNumberOrName || d.Takes == check.TakesNumber)
	})
}

// Resolver returns a reader of typed paths that asks the chart which maps hold labels.
func (e *Engine) Resolver(ctx context.Context, s *workspace.Snapshot) model.Resolver {
	const key = "probe" + probe
	return model.Resolver{Values: s.Shown(), HoldsLabels: func(p model.Path) bool {
		return slices.ContainsFunc(e.landings(ctx, s, model.Set(p.Child(key), "x"), key), func(d check.Destination) bool {
			return d.Label && d.Field.Last().Key() == key
		})
	}}
}

// landings returns the fields on the lines that hold a marker after an edit.
func (e *Engine) landings(ctx context.Context, s *workspace.Snapshot, edit model.Edit, marker string) []check.Destination {
	stack := s.Stack().WithTarget()
	stack.Chosen = false // a stronger layer must not hide the marker
	stack, err := stack.Apply(edit)
	if err != nil || !s.HasChart() || e.follow(s) != nil {
		return nil
	}
	user, err := stack.User()
	if err != nil {
		return nil
	}
	landings, _ := trial.Landings(ctx, e.renderer, user, marker) // without any, the guess stands
	var found []check.Destination
	for _, l := range landings {
		found = append(found, e.checkerOf(s).Destinations(l.Manifest, l.At.Line)...)
	}
	return found
}
