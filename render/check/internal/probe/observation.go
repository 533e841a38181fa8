package probe

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/internal/kube"
)

// A Detector is the part of a rule that looks at rendered objects. Its
// functions are optional, and run on every render that a check makes.
type Detector struct {
	Rule    string
	Inspect func(*kube.Object, Text) *ObjectProblem
	Examine func(Rendered) []*ObjectProblem
	Relate  func([]Rendered) []*Problem
	Survey  func(*Trials, *Observation) []*Problem
}

// An Observer finds what is wrong in renders. It remembers documents by their
// text from one check to the next.
type Observer struct {
	Cluster     kube.Cluster
	CRDs        []render.File // besides the chart's own
	Definitions Definitions   // may be nil
	Owners      Owners        // may be nil
	Detectors   []Detector

	foreign   map[string]foreignDefinition // by API version and kind
	documents Memo[*document]
}

// Inherit takes over the documents of an observer with the same cluster and detectors, which is used no more.
func (ob *Observer) Inherit(from *Observer) {
	ob.documents, from.documents = from.documents, Memo[*document]{}
}

// EndCheck ends a check, and forgets the documents that it did not see.
func (ob *Observer) EndCheck() { ob.documents.EndCheck() }

// An Observation is a render with everything that is wrong in it.
type Observation struct {
	User     model.Values
	Result   *render.Result
	Objects  []Rendered
	Problems []*Problem
	// Nodes lists User at every level, parents first.
	Nodes func() []Node

	number int            // among those of its check
	edits  []model.Edit   // that lead here from the checked values
	counts map[string]int // of problems, by kind and by id
}

// Shows reports whether the observation has this very problem.
func (o *Observation) Shows(pr *Problem) bool { return o.counts[pr.ID] > 0 }

// ShowsAt reports whether the observation has this very problem in an object of the same name.
func (o *Observation) ShowsAt(pr *Problem) bool {
	return slices.ContainsFunc(o.Problems, func(other *Problem) bool { return other.ID == pr.ID && other.Name == pr.Name })
}

// CountKind counts the observation's problems of the same kind as s.
func (o *Observation) CountKind(pr *Problem) int { return o.counts[pr.kind] }

// IsWorseIn reports whether other has a kind of problem that o has less of.
func (o *Observation) IsWorseIn(other *Observation) bool {
	return slices.ContainsFunc(other.Problems, func(pr *Problem) bool { return other.CountKind(pr) > o.CountKind(pr) })
}

func (tr *Trials) observe(user model.Values, result *render.Result) *Observation {
	o := &Observation{
		User: user, Result: result, Objects: tr.objectsOf(result), number: tr.renders,
		Nodes: sync.OnceValue(func() []Node { return NodesOf(user) }), counts: map[string]int{},
	}
	var problems []*Problem
	for _, object := range o.Objects {
		for _, problem := range slices.Concat(object.part.objectProblems, tr.customProblems(object, o.Objects)) {
			problems = append(problems, &Problem{ObjectProblem: problem, Rendered: object})
		}
	}
	// What a failed template would have made cannot be missed.
	whole := !slices.ContainsFunc(result.Failures(), func(f *render.Failure) bool { return f.Kind != render.FailureSchema })
	for _, d := range tr.observer.Detectors {
		var found []*Problem
		if d.Relate != nil && whole {
			found = d.Relate(o.Objects)
		}
		if d.Survey != nil && whole {
			found = append(found, d.Survey(tr, o)...)
		}
		for _, pr := range found {
			pr.Rule, problems = d.Rule, append(problems, pr)
		}
	}
	for _, pr := range problems {
		pr.identify()
	}
	o.Problems = append(failureProblems(result, problems), problems...)
	for _, pr := range o.Problems {
		pr.In = o
		o.counts[pr.kind]++
		o.counts[pr.ID]++
	}
	return o
}

func (tr *Trials) objectsOf(result *render.Result) (objects []Rendered) {
	for i, m := range result.Manifests {
		if m.CRD || tr.Stopped() || cutShort(result, m) {
			continue
		}
		d := tr.observer.documents.Once(tr, m.Text, func() *document { return tr.observer.parse(m) })
		for _, part := range d.parts {
			objects = append(objects, Rendered{part.object, m, i, cmp.Or(part.object.Namespace, result.Namespace()), part, d})
		}
	}
	return objects
}

// customProblems validates a custom resource, preferring a definition that the
// release itself renders.
func (tr *Trials) customProblems(resource Rendered, objects []Rendered) []*ObjectProblem {
	if resource.Typed != nil || resource.Kind == "" || !strings.Contains(resource.APIVersion, ".") || tr.Stopped() {
		return nil
	}
	var d *kube.Definition
	if i := slices.IndexFunc(objects, func(o Rendered) bool { return o.part.defines != nil && o.part.defines.Defines(resource.Object) }); i >= 0 {
		d = objects[i].part.defines
	} else {
		d = tr.Chart.definition(resource.Object, tr.observer.CRDs)
	}
	if d == nil {
		d = tr.foreign(resource.Object).found
	}
	if d == nil {
		resource.part.checkedWith = nil // another release may have had one
		return nil
	}
	return resource.part.validate(d)
}

func (p *part) validate(d *kube.Definition) []*ObjectProblem {
	if p.checkedWith != d {
		p.checkedWith, p.custom = d, objectProblemsOf(d.Validate(p.object))
	}
	return p.custom
}

// cutShort reports whether a manifest is what a template had written when it failed.
func cutShort(result *render.Result, m *render.Manifest) bool {
	return m.Broken && !slices.ContainsFunc(result.Failures(), func(f *render.Failure) bool { return f.Kind == render.FailureYAML && f.Manifest == m })
}
