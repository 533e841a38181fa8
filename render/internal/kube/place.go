package kube

import (
	"fmt"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render/internal/spelling"
)

// A run collects the problems of one object.
type run struct {
	Cluster
	object *Object
	// applied holds the checks of server-side apply, if that installs the object.
	// They run last, so that a fault which any install meets is named as such.
	applied    []func()
	serverSide bool
	// lost holds the fields whose content is unknown because they did not
	// decode or are absent. What follows from that is not reported again.
	lost []model.Path
	// reported holds the last step of each problem's field, which spares most a look at all the others.
	reported map[model.Step]bool
}

// A place is a field of the object under validation. Places are linked to
// their parents, so that a path is only built when there is a problem.
type place struct {
	v      *run
	parent *place
	step   model.Step
}

func (p *place) at(keys ...string) *place {
	for _, key := range keys {
		p = &place{p.v, p, model.Key(key)}
	}
	return p
}

func (p *place) item(i int) *place { return &place{p.v, p, model.Index(i)} }

func (p *place) path() model.Path {
	var path model.Path
	for ; p.parent != nil; p = p.parent {
		path = append(path, p.step)
	}
	slices.Reverse(path)
	return slices.Clip(path)
}

func (p *place) name() string { return FieldName(p.path()) }

// owned names the field with its parent, for names that say little alone.
func (p *place) owned() string {
	if p.step.IsIndex() || p.parent.parent == nil {
		return p.name()
	}
	return p.parent.name() + "." + p.name()
}

// report records the problem, unless it follows from an earlier one.
func (p *place) report(problem Problem, related ...*place) {
	problem.Field = p.path()
	for _, other := range related {
		problem.Related = append(problem.Related, other.path())
	}
	for _, lost := range p.v.lost {
		if problem.Field.HasPrefix(lost) || problem.Fault != Duplicate && slices.ContainsFunc(problem.Related, lost.Overlaps) {
			return
		}
	}
	o := p.v.object
	if p.v.reported[problem.Field.Last()] && slices.ContainsFunc(o.Problems, func(old Problem) bool { return !old.Warning && old.Field.Equal(problem.Field) }) {
		return
	}
	// A field that is missing beside an unknown one is likely to be that one, misnamed.
	if problem.Fault == Missing && slices.ContainsFunc(o.Problems, func(old Problem) bool {
		return old.Fault == Unknown && (old.Field.Parent().Equal(problem.Field) || old.Field.Parent().Equal(problem.Field.Parent()))
	}) {
		p.lose()
		return
	}
	if problem.Rule == "" {
		problem.Rule = RuleField
	}
	problem.Value, _ = model.Lookup(o.Tree, problem.Field)
	if p.v.reported == nil {
		p.v.reported = map[model.Step]bool{}
	}
	o.Problems, p.v.reported[problem.Field.Last()] = append(o.Problems, problem), true
	if problem.Fault == WrongType || problem.Fault == Missing && len(related) == 0 {
		p.lose()
	}
}

func (p *place) lose() { p.v.lost = append(p.v.lost, p.path()) }

// invalid reports the field's value, with a reason that continues its name.
func (p *place) invalid(format string, args ...any) {
	p.report(Problem{Message: p.name() + " " + fmt.Sprintf(format, args...)})
}

// require reports the field as missing unless it is given.
func (p *place) require(given bool) {
	if !given {
		p.report(Problem{Fault: Missing, Message: p.owned() + " is required and is missing or empty"})
	}
}

// needed reports the field as missing because of what another one holds.
func (p *place) needed(when string, cause *place) {
	p.report(Problem{Fault: Missing, Message: p.owned() + " is required " + when}, cause)
}

// forbid reports the field as not allowed because of what another one holds.
func (p *place) forbid(when string, causes ...*place) {
	p.report(Problem{Fault: Conflict, Message: p.name() + " cannot be set " + when}, causes...)
}

// A choice is one of several fields that exclude each other.
type choice struct {
	name  string
	given bool
}

// atMostOne reports the second of the choices that is given, and returns
// whether any is.
func (p *place) atMostOne(choices ...choice) bool {
	given := slices.DeleteFunc(slices.Clone(choices), func(c choice) bool { return !c.given })
	if len(given) > 1 {
		p.at(given[1].name).report(Problem{
			Fault:   Conflict,
			Message: fmt.Sprintf("%s has both %s and %s, and may have only one", p.name(), given[0].name, given[1].name),
		}, p.at(given[0].name))
	}
	return len(given) > 0
}

func (p *place) exactlyOne(choices ...choice) {
	given := p.atMostOne(choices...)
	if !given {
		p.missingOneOf(choices...)
	}
}

func (p *place) missingOneOf(choices ...choice) {
	var names []string
	var places []*place
	for _, c := range choices {
		names, places = append(names, c.name), append(places, p.at(c.name))
	}
	p.report(Problem{Fault: Missing, Message: p.name() + " needs " + Either(names)}, places...)
}

// seen remembers where each value of a set first stood.
type seen map[string]*place

// add reports the value at p if it was given before. Empty values are ignored.
func (s seen) add(p *place, what, value string) {
	first, ok := s[value]
	switch {
	case value == "":
	case ok:
		p.report(Problem{Fault: Duplicate, Message: fmt.Sprintf("the %s %s is used twice", what, Show(value))}, first)
	default:
		s[value] = p
	}
}

// oneOf reports a value that is not among the allowed ones.
func oneOf[T ~string](p *place, value T, allowed ...string) bool {
	if slices.Contains(allowed, string(value)) {
		return true
	}
	allowed = slices.DeleteFunc(slices.Clone(allowed), func(s string) bool { return s == "" })
	choices := Either(allowed)
	if len(allowed) > 10 {
		choices = "a value such as " + allowed[0]
	}
	problem := Problem{Message: fmt.Sprintf("%s must be %s, not %s", p.name(), choices, Show(string(value)))}
	if value == "" {
		problem.Fault, problem.Message = Missing, fmt.Sprintf("%s is missing or empty, and must be %s", p.owned(), choices)
	} else if near, ok := spelling.Closest(string(value), allowed); ok {
		problem.Use, problem.Sure = []any{near}, strings.EqualFold(near, strings.TrimSpace(string(value)))
	}
	p.report(problem)
	p.lose()
	return false
}

type integer interface{ ~int | ~int32 | ~int64 }

func between[T integer](p *place, value, low, high T) {
	if value < low || value > high {
		p.invalid("must be between %d and %d, not %d", low, high, value)
	}
}

func atLeast[T integer](p *place, value, low T) {
	if value < low {
		p.invalid("must be %d or more, not %d", low, value)
	}
}

// optionalAtLeast checks the field called name, if it is set.
func optionalAtLeast[T integer](p *place, name string, value *T, low T) {
	if value != nil {
		atLeast(p.at(name), *value, low)
	}
}

func deref[T any](pointer *T) (value T) {
	if pointer != nil {
		value = *pointer
	}
	return value
}
