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
	Inspect func(*kube.Object, Text) *Sign
	Examine func(Rendered) []*Sign
	Relate  func([]Rendered) []*Symptom
}

// An Observer finds what is wrong in renders. It remembers documents by their
// text from one check to the next.
type Observer struct {
	Cluster     kube.Cluster
	CRDs        []render.File // besides the chart's own
	Definitions Definitions   // may be nil
	Detectors   []Detector

	foreign   map[string]foreignDefinition // by API version and kind
	documents Memo[*document]
}

// Age ends a check, and forgets the documents that it did not see.
func (ob *Observer) Age() { ob.documents.Age() }

// An Observation is a render with everything that is wrong in it.
type Observation struct {
	User     model.Values
	Result   *render.Result
	Objects  []Rendered
	Symptoms []*Symptom
	// Nodes lists User at every level, parents first.
	Nodes func() []Node

	edits  []model.Edit   // that lead here from the checked values
	counts map[string]int // of symptoms, by kind and by id
}

// Shows reports whether the observation has this very symptom.
func (o *Observation) Shows(s *Symptom) bool { return o.counts[s.ID] > 0 }

// ShowsAt reports whether the observation has this very symptom in an object of the same name.
func (o *Observation) ShowsAt(s *Symptom) bool {
	return slices.ContainsFunc(o.Symptoms, func(other *Symptom) bool { return other.ID == s.ID && other.Name == s.Name })
}

// Like counts the observation's symptoms of the same kind as s.
func (o *Observation) Like(s *Symptom) int { return o.counts[s.kind] }

// WorsensIn reports whether other has a kind of symptom that o has less of.
func (o *Observation) WorsensIn(other *Observation) bool {
	return slices.ContainsFunc(other.Symptoms, func(s *Symptom) bool { return other.Like(s) > o.Like(s) })
}

func (l *Lab) observe(user model.Values, result *render.Result) *Observation {
	o := &Observation{
		User: user, Result: result, Objects: l.objectsOf(result),
		Nodes: sync.OnceValue(func() []Node { return NodesOf(user) }), counts: map[string]int{},
	}
	var symptoms []*Symptom
	for _, object := range o.Objects {
		for _, sign := range slices.Concat(object.part.signs, l.customSigns(object, o.Objects)) {
			symptoms = append(symptoms, &Symptom{Sign: sign, Rendered: object})
		}
	}
	// What a failed template would have made cannot be missed.
	whole := !slices.ContainsFunc(result.Failures(), func(f *render.Failure) bool { return f.Kind != render.FailureSchema })
	for _, d := range l.observer.Detectors {
		if d.Relate != nil && whole {
			for _, s := range d.Relate(o.Objects) {
				s.Rule, symptoms = d.Rule, append(symptoms, s)
			}
		}
	}
	for _, s := range symptoms {
		s.identify()
	}
	o.Symptoms = append(failureSymptoms(result, symptoms), symptoms...)
	for _, s := range o.Symptoms {
		s.In = o
		o.counts[s.kind]++
		o.counts[s.ID]++
	}
	return o
}

func (l *Lab) objectsOf(result *render.Result) (objects []Rendered) {
	for i, m := range result.Manifests {
		if m.CRD || l.Stopped() || cutShort(result, m) {
			continue
		}
		d := l.observer.documents.Once(l, m.Text, func() *document { return l.observer.parse(installed(m)) })
		for _, part := range d.parts {
			objects = append(objects, Rendered{part.object, m, i, cmp.Or(part.object.Namespace, result.Namespace()), part, d})
		}
	}
	return objects
}

// installed returns a manifest as Helm sends it. The line break that follows all
// but a hook becomes part of a block of text at its end.
func installed(m *render.Manifest) string {
	if m.Hook {
		return m.Text
	}
	return m.Text + "\n"
}

// customSigns validates a custom resource, preferring a definition that the
// release itself renders.
func (l *Lab) customSigns(resource Rendered, objects []Rendered) []*Sign {
	if resource.Typed != nil || resource.Kind == "" || !strings.Contains(resource.APIVersion, ".") || l.Stopped() {
		return nil
	}
	var d *kube.Definition
	if i := slices.IndexFunc(objects, func(o Rendered) bool { return o.part.defines != nil && o.part.defines.Defines(resource.Object) }); i >= 0 {
		d = objects[i].part.defines
	} else {
		d = l.Chart.definition(resource.Object, l.observer.CRDs)
	}
	if d == nil {
		d = l.foreign(resource.Object).found
	}
	if d == nil {
		return nil
	}
	if p := resource.part; p.checkedWith != d {
		p.checkedWith, p.custom = d, signsOf(d.Validate(resource.Object))
	}
	return resource.part.custom
}

// cutShort reports whether a manifest is what a template had written when it failed.
func cutShort(result *render.Result, m *render.Manifest) bool {
	return m.Broken && !slices.ContainsFunc(result.Failures(), func(f *render.Failure) bool { return f.Kind == render.FailureYAML && f.Manifest == m })
}
