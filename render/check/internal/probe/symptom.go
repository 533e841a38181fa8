package probe

import (
	"fmt"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/check/internal/finding"
	"helm-tweak/render/internal/kube"
)

// A Symptom is a sign in one render, or a failure of that render.
type Symptom struct {
	*Sign
	// Rendered has no Object for a failure, and a Manifest only if that is not YAML.
	Rendered
	Failure *render.Failure // nil for an object's problem
	Refused model.Path      // the key that a schema refuses; empty, but not nil, for all values
	In      *Observation

	// The same symptom has the same kind in another render, even if names,
	// indexes and values have changed, and the same ID if they have not.
	ID   string
	kind string
}

func (s *Symptom) identify() {
	var kind, id strings.Builder
	fmt.Fprintf(&kind, "%s %s %s %d %t ", s.Manifest.Template, s.Kind, s.Rule, s.Fault, s.Warning)
	for i, step := range s.Field {
		if !step.IsIndex() {
			kind.WriteString(step.Key() + ".")
		} else if name, ok := ValueAt(s.Tree, s.Field[:i+1].Child("name")).(string); ok {
			id.WriteString(name + ".")
		}
	}
	s.kind = kind.String()
	evidence := s.Evidence
	if evidence == "" {
		evidence = fmt.Sprintf("%s\x00%v", s.Message, s.Value)
	}
	s.ID = s.kind + "\x00" + id.String() + "\x00" + evidence
}

// Template returns the file that made the symptom, if one did.
func (s *Symptom) Template() string {
	if s.Manifest != nil {
		return s.Manifest.Template
	}
	return s.Failure.Template
}

// Span returns the first and last line of the symptom in its manifest.
func (s *Symptom) Span() (first, last int) {
	if s.Failure != nil {
		return s.Failure.ManifestLine, s.Failure.ManifestLine
	}
	if s.First > 0 {
		return s.First, s.Last
	}
	return s.Lines(s.Field)
}

// An Outcome is what became of a symptom in another render.
type Outcome int

// The outcomes.
const (
	Persists Outcome = iota
	Changed          // the same kind of symptom remains, with another value
	Hidden           // a new failure keeps the template from rendering
	Cured
)

// Outcome says what became of the symptom in another observation.
func (s *Symptom) Outcome(other *Observation) Outcome {
	if other.counts[s.ID] >= s.In.counts[s.ID] {
		return Persists
	}
	if other.Like(s) >= s.In.Like(s) {
		return Changed
	}
	failed := slices.ContainsFunc(other.Symptoms, func(f *Symptom) bool { return f.Failure != nil && f.Refused == nil && s.In.Like(f) == 0 })
	if failed && (s.NeedsKey || s.Own || !slices.ContainsFunc(other.Objects, func(r Rendered) bool { return r.Manifest.Template == s.Template() })) {
		return Hidden
	}
	return Cured
}

// LosesObject reports whether another observation has fewer objects like the
// symptom's. A failure has no object to lose.
func (s *Symptom) LosesObject(other *Observation) bool {
	count := func(o *Observation) (n int) {
		for _, r := range o.Objects {
			if r.Manifest.Template == s.Manifest.Template && r.Kind == s.Kind {
				n++
			}
		}
		return n
	}
	return s.Failure == nil && count(other) < count(s.In)
}

// failureSymptoms returns the failures of a render, but for those that one of
// the objects' symptoms explains better.
func failureSymptoms(result *render.Result, others []*Symptom) (symptoms []*Symptom) {
	for _, failure := range result.Failures() {
		newSymptom := func(rule, message, kind string) *Symptom {
			s := &Symptom{Sign: &Sign{Problem: kube.Problem{Rule: rule, Message: message}}, Failure: failure, kind: rule + " " + kind}
			s.ID = s.kind + "\x00" + message
			symptoms = append(symptoms, s)
			return s
		}
		switch failure.Kind {
		case render.FailureSchema:
			for _, v := range failure.Violations {
				newSymptom(finding.RuleSchema, v.Message, v.Key.String()).Refused = append(model.Path{}, v.Key...)
			}
			if len(failure.Violations) == 0 {
				newSymptom(finding.RuleSchema, failure.Message, "")
			}
		case render.FailureYAML:
			// Helm also refuses a document whose name or annotations have the wrong type.
			if slices.ContainsFunc(others, func(s *Symptom) bool {
				return s.Manifest == failure.Manifest && s.Fault == kube.WrongType && (len(s.Field) < 2 || s.Field[0].Key() == "metadata")
			}) {
				continue
			}
			s := newSymptom(finding.RuleTemplate, failure.Message, "output of "+failure.Template)
			s.ID = s.kind + "\x00" // the message holds a line number, which other keys move
			s.Manifest, s.Index = failure.Manifest, slices.Index(result.Manifests, failure.Manifest)
		case render.FailureChart:
			newSymptom(finding.RuleChart, failure.Message, failure.Template)
		case render.FailureMerge:
			newSymptom(finding.RuleType, failure.Message, "merge")
		default:
			newSymptom(finding.RuleTemplate, failure.Message, fmt.Sprint(failure.Template, ":", failure.Line))
		}
	}
	return symptoms
}

// RefusedArgument returns the type of the value that a template function
// refused where it needs text, or "" if the symptom is something else.
func (s *Symptom) RefusedArgument() model.Type {
	got, ok := strings.CutPrefix(s.Message, "wrong type for value; expected string; got ")
	if !ok || s.Failure == nil {
		return ""
	}
	return map[string]model.Type{
		"bool": model.TypeBoolean, "float64": model.TypeNumber, "int64": model.TypeNumber, "interface {}": model.TypeNull,
		"[]interface {}": model.TypeList, "map[string]interface {}": model.TypeMap,
	}[got]
}
