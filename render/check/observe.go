package check

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	corev1 "k8s.io/api/core/v1"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/fields"
	"helm-tweak/render/internal/kube"
	"helm-tweak/render/secret"
)

// A document is the part of a check that depends only on one manifest's text.
type document struct {
	parts   []*part
	outline func() *fields.Outline
}

// A part is one object of a document.
type part struct {
	*kube.Object
	texts   []text
	signs   []*sign
	defines *kube.Definition // if it is a CustomResourceDefinition
	// custom holds a custom resource's problems under the definition that it was last checked with.
	custom      []*sign
	checkedWith *kube.Definition
}

// A text is one string of an object, decoded if it is a Secret's data.
type text struct {
	field  model.Path
	value  string
	secret bool
}

// A sign is a problem in an object, before its cause is known.
type sign struct {
	kube.Problem
	// needsKey marks what charts do on purpose often enough that it is only
	// reported if a value of the user's is the cause.
	needsKey bool
	// printed is the fragment of Go's own formatting that the text holds, if that is the problem.
	printed string
	// evidence, if set, stands for the message and value in the symptom's id,
	// because the rest of a long text may change while the fault stays.
	evidence string
}

// rendered is an object in one render.
type rendered struct {
	*part
	document *document
	manifest *render.Manifest
	index    int // of the manifest in its result
}

// A symptom is a sign in one render, or a failure of that render.
type symptom struct {
	*sign
	rendered                 // part is nil for a failure
	failure  *render.Failure // nil for an object's problem
	key      model.Path      // the key that a schema refuses
	// The same symptom has the same kind in another render, even if names,
	// indexes and values have changed, and the same id if they have not.
	kind, id string
}

// An observation is a render with everything that is wrong in it.
type observation struct {
	user     model.Values
	result   *render.Result
	objects  []rendered
	symptoms []*symptom
	counts   map[string]int // of symptoms, by kind and by id
	nodes    []node         // of user, listed on first use
}

func (p *pass) observe(user model.Values, result *render.Result) *observation {
	o := &observation{user: user, result: result, counts: map[string]int{}}
	for i, m := range result.Manifests {
		if m.CRD || p.stopped() || cutShort(result, m) {
			continue
		}
		d := remember(p, &p.documents, m.Text, func() *document { return p.parse(m.Text) })
		for _, part := range d.parts {
			o.objects = append(o.objects, rendered{part, d, m, i})
		}
	}
	var symptoms []*symptom
	for _, object := range o.objects {
		for _, s := range slices.Concat(object.signs, p.customSigns(object.part, o.objects)) {
			symptoms = append(symptoms, &symptom{sign: s, rendered: object})
		}
	}
	// What a failed template would have made cannot be missed.
	whole := !slices.ContainsFunc(failuresOf(result), func(f *render.Failure) bool { return f.Kind != render.FailureSchema })
	for _, r := range p.rules {
		if r.relate != nil && whole {
			symptoms = append(symptoms, r.relate(o.objects)...)
		}
	}
	for _, s := range symptoms {
		s.identify()
	}
	o.symptoms = append(failureSymptoms(result, symptoms), symptoms...)
	for _, s := range o.symptoms {
		o.counts[s.kind]++
		o.counts[s.id]++
	}
	return o
}

// cutShort reports whether a manifest is what a template had written when it failed.
func cutShort(result *render.Result, m *render.Manifest) bool {
	return m.Broken && !slices.ContainsFunc(failuresOf(result), func(f *render.Failure) bool { return f.Kind == render.FailureYAML && f.Manifest == m })
}

func failuresOf(result *render.Result) []*render.Failure {
	if result.Failure == nil {
		return nil
	}
	return append([]*render.Failure{result.Failure}, result.Others...)
}

func (c *Checker) parse(source string) *document {
	d := &document{outline: sync.OnceValue(func() *fields.Outline { return fields.Parse(source) })}
	objects, _ := kube.Validate(source, c.cluster) // what is not YAML is the render's failure
	for _, o := range objects {
		part := &part{Object: o, defines: o.Definition()}
		for _, problem := range o.Problems {
			part.signs = append(part.signs, &sign{Problem: problem})
		}
		if part.defines == nil {
			part.texts = textsOf(o)
		}
		for _, t := range part.texts {
			for _, r := range c.rules {
				if r.inspect != nil {
					part.add(r.inspect(o, t), r.id, t)
				}
			}
		}
		d.parts = append(d.parts, part)
	}
	return d
}

// add records what a rule saw in a text, if anything. A field has one sign;
// Go's formatting explains any other there, so it replaces a warning and marks an error.
func (p *part) add(s *sign, rule string, t text) {
	if s == nil {
		return
	}
	s.Rule, s.Warning, s.Field, s.Value = rule, true, t.field, t.value
	switch i := slices.IndexFunc(p.signs, func(old *sign) bool { return len(old.Field) > 0 && t.field.HasPrefix(old.Field) }); {
	case i < 0:
		p.signs = append(p.signs, s)
	case s.printed == "" || !p.signs[i].Field.Equal(t.field):
	case p.signs[i].Warning:
		p.signs[i] = s
	default:
		p.signs[i].printed, p.signs[i].Use = s.printed, nil
	}
}

func textsOf(o *kube.Object) (texts []text) {
	typed, isSecret := o.Typed.(*corev1.Secret)
	for field, value := range model.Walk(o.Tree) {
		s, ok := value.(string)
		if !ok {
			continue
		}
		t := text{field: field, value: s, secret: isSecret && secret.IsData(o.Kind, field)}
		if t.secret && field[0].Key() == "data" {
			if data := typed.Data[field.Last().Key()]; len(data) > 0 && utf8.Valid(data) {
				t.value = string(data)
			}
		}
		texts = append(texts, t)
	}
	return texts
}

// customSigns validates a custom resource, preferring a definition that the
// release itself renders.
func (p *pass) customSigns(resource *part, objects []rendered) []*sign {
	if resource.Typed != nil || resource.Kind == "" || !strings.Contains(resource.APIVersion, ".") || p.stopped() {
		return nil
	}
	var d *kube.Definition
	if i := slices.IndexFunc(objects, func(o rendered) bool { return o.defines != nil && o.defines.Defines(resource.Object) }); i >= 0 {
		d = objects[i].defines
	} else if d = p.chart.definition(resource.Object, p.config.CRDs); d == nil {
		return nil
	}
	if resource.checkedWith != d {
		resource.checkedWith, resource.custom = d, nil
		for _, problem := range d.Validate(resource.Object) {
			resource.custom = append(resource.custom, &sign{Problem: problem})
		}
	}
	return resource.custom
}

func (s *symptom) identify() {
	var kind, id strings.Builder
	fmt.Fprintf(&kind, "%s %s %s %d %t ", s.manifest.Template, s.Kind, s.Rule, s.Fault, s.Warning)
	for i, step := range s.Field {
		if !step.IsIndex() {
			kind.WriteString(step.Key() + ".")
		} else if name, ok := valueAt(s.Tree, s.Field[:i+1].Child("name")).(string); ok {
			id.WriteString(name + ".")
		}
	}
	s.kind = kind.String()
	evidence := s.evidence
	if evidence == "" {
		evidence = fmt.Sprintf("%s\x00%v", s.Message, s.Value)
	}
	s.id = s.kind + "\x00" + id.String() + "\x00" + evidence
}

// template returns the file that made the symptom, if one did.
func (s *symptom) template() string {
	if s.manifest != nil {
		return s.manifest.Template
	}
	return s.failure.Template
}

// lines returns the first and last line of the symptom in its manifest.
func (s *symptom) lines() (first, last int) {
	if s.part == nil {
		return s.failure.ManifestLine, s.failure.ManifestLine
	}
	return s.document.outline().Lines(s.Root.Join(s.Field...))
}

// An outcome is what became of a symptom in another render.
type outcome int

const (
	persists outcome = iota
	changed          // the same kind of symptom remains, with another value
	hidden           // a new failure keeps the template from rendering
	cured
)

// outcome compares a symptom of o with another observation.
func (o *observation) outcome(s *symptom, other *observation) outcome {
	if other.counts[s.id] >= o.counts[s.id] {
		return persists
	}
	if other.counts[s.kind] >= o.counts[s.kind] {
		return changed
	}
	failed := slices.ContainsFunc(other.symptoms, func(f *symptom) bool { return f.failure != nil && f.key == nil && o.counts[f.kind] == 0 })
	if failed && (s.needsKey || !slices.ContainsFunc(other.objects, func(r rendered) bool { return r.manifest.Template == s.template() })) {
		return hidden
	}
	return cured
}

// loses reports whether other has fewer objects like the symptom's than o.
func (o *observation) loses(s *symptom, other *observation) bool {
	count := func(objects []rendered) (n int) {
		for _, r := range objects {
			if r.manifest.Template == s.manifest.Template && r.Kind == s.Kind {
				n++
			}
		}
		return n
	}
	return count(other.objects) < count(o.objects)
}

// worsens reports whether other has a symptom of a kind that o has less of.
func (o *observation) worsens(other *observation) bool {
	return slices.ContainsFunc(other.symptoms, func(s *symptom) bool { return other.counts[s.kind] > o.counts[s.kind] })
}
