package workspace

import (
	"context"
	"iter"
	"regexp"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render"
)

// WantsString reports whether text typed for p must stay a string, and whether
// that is settled without asking the chart's templates.
func (s *Snapshot) WantsString(p model.Path) (wants, settled bool) {
	types := slices.DeleteFunc(slices.Clone(s.Schema(p).Types), func(t string) bool { return t == "null" })
	old, hasDefault := model.Lookup(s.Defaults(), p)
	if !hasDefault || !p.UpToList().Equal(p) {
		old, _ = model.Lookup(s.Effective(), p)
	}
	switch t := model.TypeOf(old); {
	case len(types) > 0 && !slices.Contains(types, "string"):
		return false, true
	case len(types) == 1:
		return true, true
	case t == model.TypeMap || t == model.TypeList || hasDefault && (t == model.TypeBoolean || t == model.TypeNumber):
		return false, true
	case model.HoldsLabels(p.Parent()) && !p.Last().IsIndex() && !strings.HasPrefix(p.Last().Key(), "match"), isEnvValue(p):
		return true, true
	}
	return model.TypeOf(old) == model.TypeString, false
}

var envName = regexp.MustCompile(`(?i:^env)|Env`)

func isEnvValue(p model.Path) bool {
	return len(p) >= 3 && p.Last().Key() == "value" && p.Parent().Last().IsIndex() && envName.MatchString(p[len(p)-3].Key())
}

// probe is a number that no chart prints by itself, and a valid port.
const probe = "47293"

// WantsString settles the question by rendering a number at p and looking at
// the fields that it lands in.
func (e *Engine) WantsString(ctx context.Context, s *Snapshot, p model.Path) bool {
	wants, settled := s.WantsString(p)
	if settled {
		return wants
	}
	bare := false
	for m, line := range e.landings(ctx, s, model.SetTyped(p, probe, false), probe) {
		// Inside a longer string, such as a configuration file, either type will do.
		if _, value := fieldOn(m, line); model.TypeOf(value) != model.TypeNumber {
			continue
		}
		if e.checker.WantsString(m, line) {
			return true
		}
		bare = true
	}
	// A field such as a port takes a name or a number, but no number in quotes.
	if wants && bare {
		for m, line := range e.landings(ctx, s, model.Set(p, probe), `"`+probe+`"`) {
			if numberOrName.MatchString(strings.Split(m.Text, "\n")[line-1]) {
				return false
			}
		}
	}
	return wants
}

var numberOrName = regexp.MustCompile(`^[ -]*(port|targetPort|minAvailable|maxUnavailable|maxSurge): "`)

// HoldsLabels reports whether the chart renders the map at p as annotations,
// labels or a selector.
func (e *Engine) HoldsLabels(ctx context.Context, s *Snapshot, p model.Path) bool {
	const key = "probe" + probe
	for m, line := range e.landings(ctx, s, model.Set(p.Child(key), "x"), key) {
		if field, _ := fieldOn(m, line); field.Last().Key() == key && model.HoldsLabels(field.Parent()) {
			return true
		}
	}
	return false
}

// fieldOn returns the scalar field that starts on a line of a manifest, if any.
func fieldOn(m *render.Manifest, line int) (model.Path, any) {
	doc, err := model.ParseDocument("", []byte(m.Text))
	if err != nil {
		return nil, nil
	}
	for field, value := range model.Walk(doc.Values()) {
		if at, _ := doc.Locate(field); at.Line == line && model.IsLeaf(value) {
			return field, value
		}
	}
	return nil, nil
}

// landings yields the lines that hold a marker after an edit.
func (e *Engine) landings(ctx context.Context, s *Snapshot, edit model.Edit, marker string) iter.Seq2[*render.Manifest, int] {
	return func(yield func(*render.Manifest, int) bool) {
		trial, err := s.Apply(edit)
		if err != nil {
			return
		}
		result, err := e.Render(ctx, trial)
		if err != nil {
			return
		}
		for _, m := range result.Manifests {
			if !strings.Contains(m.Text, marker) {
				continue
			}
			for i, text := range strings.Split(m.Text, "\n") {
				if strings.Contains(text, marker) && !yield(m, i+1) {
					return
				}
			}
		}
	}
}
