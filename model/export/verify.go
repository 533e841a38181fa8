package export

import (
	"fmt"
	"math"
	"slices"
	"unicode/utf8"

	"helm-tweak/model"
)

// A Refusal names a value that a form cannot carry.
type Refusal struct {
	Key     model.Path
	Reason  string
	Instead Form // a form that can carry it; empty if none can
}

func (r *Refusal) Error() string {
	text := fmt.Sprintf("cannot export %s: %s", r.Key, r.Reason)
	if r.Instead != "" {
		text += fmt.Sprintf("; the form %q can carry it", r.Instead)
	}
	return text
}

// verified writes the values and reads them back. An error other than a
// *Refusal comes from the tool's parser and may quote a secret.
func (f form) verified(values model.Values, o Options) (Output, error) {
	if p, found := findText(values, func(s string) bool { return !utf8.ValidString(s) }); found {
		return Output{}, &Refusal{Key: p, Reason: "it is not UTF-8 text; keep passing it with --set-file"}
	}
	out, err := f.write(values, o)
	if err != nil {
		return Output{}, err
	}
	got, err := f.read(out.Text, o)
	if err != nil {
		return Output{}, err
	}
	if !model.Equal(got, values) {
		return Output{}, &Refusal{Key: f.culprit(nil, nil, values, o), Reason: "the tool would read it back as another value"}
	}
	notes, err := lostIntegers(got, values, o)
	out.Notes = append(out.Notes, notes...)
	return out, err
}

// findText returns the first path whose key or string value matches.
func findText(values model.Values, matches func(string) bool) (model.Path, bool) {
	for p, v := range model.Walk(values) {
		if s, _ := v.(string); matches(s) || matches(p.Last().Key()) {
			return p, true
		}
	}
	return nil, false
}

const (
	exactFloats         = 1 << 53
	printedWithExponent = 1e6
)

// lostIntegers judges the integers from --set that were read back as floats.
func lostIntegers(got, want model.Values, o Options) (notes []string, err error) {
	var lost, large []model.Path
	for p, v := range model.Walk(want) {
		n, wasInteger := v.(int64)
		now, _ := model.Lookup(got, p)
		f, isFloat := now.(float64)
		if !wasInteger || !isFloat {
			continue
		}
		if n > exactFloats || n < -exactFloats {
			return nil, &Refusal{Key: p, Reason: "Helm reads this form's numbers as floats, which lose its last digits"}
		}
		lost = append(lost, p)
		if math.Abs(f) >= printedWithExponent {
			large = append(large, p)
		}
	}
	if o.SameManifests == nil && len(large) > 0 {
		notes = []string{"Helm reads this form's numbers as floats, so a template may print " + someKeys(large) +
			" with an exponent, as in 1e+06; name the chart to have that checked"}
	}
	if len(lost) == 0 || o.SameManifests == nil || o.SameManifests(got) {
		return notes, nil
	}
	changes := func(p model.Path) bool {
		v, _ := model.Lookup(got, p)
		return !o.SameManifests(model.With(want, p, v))
	}
	return nil, &Refusal{
		Key:    lost[max(slices.IndexFunc(lost, changes), 0)],
		Reason: "this form makes its integer a float (1000000 prints as 1e+06), which changes the manifests (--set-string avoids that)",
	}
}

// steps returns the steps to the entries of a map or the items of a list.
func steps(v any, layout model.Layout) []model.Step {
	var all []model.Step
	switch node := v.(type) {
	case model.Values:
		all = model.Keys(layout.Keys(node)...)
	case []any:
		for i := range node {
			all = append(all, model.Index(i))
		}
	}
	return all
}

// survives reports whether a value, alone at p, is read back as itself.
func (f form) survives(p model.Path, v any, o Options) bool {
	values, o := model.With(nil, p, v), Options{Shell: o.Shell, Helm: o.Helm}
	out, err := f.write(values, o)
	if err != nil {
		return false
	}
	got, err := f.read(out.Text, o)
	return err == nil && model.Equal(got, values)
}

// culprit narrows the value at p, which does not survive, to the smallest part
// that does not. Parts are tried at the path alone, whose indexes are all zero.
func (f form) culprit(p, alone model.Path, v any, o Options) model.Path {
	all := steps(v, o.layout.At(p))
	for _, s := range all {
		at := alone.Join(s)
		if s.IsIndex() {
			at = alone.Item(0)
		}
		child, _ := model.Lookup(v, model.Path{s})
		switch {
		case f.survives(at, child, o):
		case !s.IsIndex() && !f.survives(at, true, o):
			return p.Join(s) // the key itself
		default:
			return f.culprit(p.Join(s), at, child, o)
		}
	}
	if len(p) == 0 && len(all) > 0 {
		return model.Path{all[0]}
	}
	return p
}

// alternative returns another form that was tried on the value at p and carries it.
func (f form) alternative(values model.Values, p model.Path, o Options) Form {
	v, _ := model.Lookup(values, p.UpToList())
	part, trial := model.With(nil, p.UpToList(), v), Options{Shell: o.Shell, Helm: o.Helm}
	if o.SameManifests != nil {
		trial.SameManifests = func(other model.Values) bool { return o.SameManifests(model.Merge(values, other)) }
	}
	for _, name := range []Form{f.sibling, Values, JSON, Set} {
		if other := name.lookup(); other.write != nil && name != f.name {
			if _, err := other.verified(part, trial); err == nil {
				return name
			}
		}
	}
	return ""
}

// withoutHardDefaults leaves out the defaults that the form cannot carry.
func (f form) withoutHardDefaults(values model.Values, o Options) (rest model.Values, left []model.Path) {
	rest = model.Values{}
	for p, v := range model.Walk(values) {
		switch {
		case len(p.UpToList()) < len(p), model.TypeOf(v) == model.TypeMap && !model.IsLeaf(v): // not a unit that Helm merges
		case o.IsDefault(p) && !f.survives(p, v, o):
			left = append(left, p)
		default:
			rest = model.With(rest, p, v)
		}
	}
	return rest, left
}
