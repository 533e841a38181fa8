package probe

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/check/internal/finding"
	"helm-tweak/render/internal/kube"
)

// A Problem is an ObjectProblem as one render has it, or a failure of that render.
type Problem struct {
	*ObjectProblem
	// Rendered has no Object for a failure, and a Manifest only if that is not YAML.
	Rendered
	Failure *render.Failure // nil for an object's problem
	Refused model.Path      // the key that a schema refuses; empty, but not nil, for all values
	In      *Observation

	// The same problem has the same kind in another render, even if names,
	// indexes and values have changed, and the same ID if they have not.
	ID   string
	kind string
}

const longestEvidence = 1 << 10

func (pr *Problem) identify() {
	var kind, id strings.Builder
	fmt.Fprintf(&kind, "%s %s %s %d %t ", pr.Manifest.Template, pr.Kind, pr.Rule, pr.Fault, pr.Warning)
	for i, step := range pr.Field {
		if !step.IsIndex() {
			kind.WriteString(step.Key() + ".")
		} else if name, ok := ValueAt(pr.Tree, pr.Field[:i+1].Child("name")).(string); ok {
			id.WriteString(name + ".")
		}
	}
	if pr.kind = kind.String(); pr.OfRelease {
		pr.kind = pr.Rule
	}
	evidence := pr.Evidence
	if evidence == "" {
		evidence = fmt.Sprintf("%s\x00%v", pr.Message, pr.Value)
	}
	if len(evidence) > longestEvidence { // a value may be a whole manifest
		evidence = fmt.Sprintf("%x", sha256.Sum256([]byte(evidence)))
	}
	pr.ID = pr.kind + "\x00" + id.String() + "\x00" + evidence
}

// Template returns the file that made the problem, if one did.
func (pr *Problem) Template() string {
	if pr.Manifest != nil {
		return pr.Manifest.Template
	}
	return pr.Failure.Template
}

// Span returns the first and last line of the problem in its manifest.
func (pr *Problem) Span() (first, last int) {
	if pr.Failure != nil {
		return pr.Failure.ManifestLine, pr.Failure.ManifestLine
	}
	if pr.First > 0 {
		return pr.First, pr.Last
	}
	return pr.Lines(pr.Field)
}

// An Outcome is what became of a problem in another render.
type Outcome int

// The outcomes.
const (
	Persists Outcome = iota
	Changed          // the same kind of problem remains, with another value
	Hidden           // a new failure keeps the template from rendering
	Resolved
)

// Outcome says what became of the problem in another observation.
func (pr *Problem) Outcome(other *Observation) Outcome {
	if other.counts[pr.ID] >= pr.In.counts[pr.ID] {
		return Persists
	}
	if other.CountKind(pr) >= pr.In.CountKind(pr) {
		return Changed
	}
	failed := slices.ContainsFunc(other.Problems, func(f *Problem) bool { return f.Failure != nil && f.Refused == nil && pr.In.CountKind(f) == 0 })
	if failed && (pr.NeedsKey || pr.Own || !slices.ContainsFunc(other.Objects, func(r Rendered) bool { return r.Manifest.Template == pr.Template() })) {
		return Hidden
	}
	return Resolved
}

// LosesObject reports whether another observation has fewer objects like the
// problem's. A failure has no object to lose.
func (pr *Problem) LosesObject(other *Observation) bool {
	count := func(o *Observation) (n int) {
		for _, r := range o.Objects {
			if r.Manifest.Template == pr.Manifest.Template && r.Kind == pr.Kind {
				n++
			}
		}
		return n
	}
	return pr.Failure == nil && count(other) < count(pr.In)
}

// failureProblems returns the failures of a render, but for those that one of
// the objects' problems explains better.
func failureProblems(result *render.Result, others []*Problem) (problems []*Problem) {
	for _, failure := range result.Failures() {
		newProblem := func(rule, message, kind string) *Problem {
			pr := &Problem{ObjectProblem: &ObjectProblem{Problem: kube.Problem{Rule: rule, Message: message}}, Failure: failure, kind: rule + " " + kind}
			pr.ID = pr.kind + "\x00" + message
			problems = append(problems, pr)
			return pr
		}
		switch failure.Kind {
		case render.FailureSchema:
			for _, v := range failure.Violations {
				newProblem(finding.RuleSchema, v.Message, v.Key.String()).Refused = append(model.Path{}, v.Key...)
			}
			if len(failure.Violations) == 0 {
				newProblem(finding.RuleSchema, failure.Message, "")
			}
		case render.FailureYAML:
			// Helm also refuses a document whose name or annotations have the wrong type.
			if slices.ContainsFunc(others, func(pr *Problem) bool {
				return pr.Manifest == failure.Manifest && pr.Fault == kube.WrongType && (len(pr.Field) < 2 || pr.Field[0].Key() == "metadata")
			}) {
				continue
			}
			pr := newProblem(finding.RuleTemplate, failure.Message, "output of "+failure.Template)
			pr.ID = pr.kind + "\x00" // the message holds a line number, which other keys move
			pr.Manifest, pr.Index = failure.Manifest, slices.Index(result.Manifests, failure.Manifest)
		case render.FailureChart:
			newProblem(finding.RuleChart, failure.Message, failure.Template)
		case render.FailureMerge:
			newProblem(finding.RuleType, failure.Message, "merge")
		default:
			newProblem(finding.RuleTemplate, failure.Message, fmt.Sprint(failure.Template, ":", failure.Line))
		}
	}
	return problems
}

// RefusedArgument returns the type of the value that a template function
// refused where it needs text, or "" if the problem is something else.
func (pr *Problem) RefusedArgument() model.Type {
	got, ok := strings.CutPrefix(pr.Message, "wrong type for value; expected string; got ")
	if !ok || pr.Failure == nil {
		return ""
	}
	return map[string]model.Type{
		"bool": model.TypeBoolean, "float64": model.TypeNumber, "int64": model.TypeNumber, "interface {}": model.TypeNull,
		"[]interface {}": model.TypeList, "map[string]interface {}": model.TypeMap,
	}[got]
}
