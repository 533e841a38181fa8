package probe

import (
	"slices"
	"sync"
	"unicode/utf8"

	corev1 "k8s.io/api/core/v1"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/fields"
	"helm-tweak/render/internal/kube"
	"helm-tweak/render/secret"
)

// A Rendered is an object in one render.
type Rendered struct {
	*kube.Object
	Manifest *render.Manifest
	Index    int    // of the manifest in its result
	Home     string // its namespace, or else the release's

	part     *part
	document *document
}

// Lines returns the first and last line of a field in the manifest's text.
func (r Rendered) Lines(field model.Path) (first, last int) {
	return r.document.outline().Lines(r.Root.Join(field...))
}

// Texts returns the object's strings.
func (r Rendered) Texts() []Text { return r.part.texts }

// Repeats returns the entries of the object's maps that a later one replaces, with paths from its root.
func (r Rendered) Repeats() (found []fields.Repeat) {
	if !r.MayRepeatKeys {
		return nil
	}
	for _, repeat := range r.document.outline().Repeats() {
		if len(repeat.Path) > len(r.Root) && repeat.Path.HasPrefix(r.Root) {
			repeat.Path = repeat.Path[len(r.Root):]
			found = append(found, repeat)
		}
	}
	return found
}

// A Text is one string of an object, decoded if it is a Secret's data.
type Text struct {
	Field  model.Path
	Value  string
	Secret bool
}

// A Sign is a problem in an object, before its cause is known.
type Sign struct {
	kube.Problem
	// NeedsKey marks what charts do on purpose often enough that it is only
	// reported if a value of the user's is the cause.
	NeedsKey bool
	// Own marks what is only reported on a value that the user changed and that
	// is written into the field itself. Unlike NeedsKey, the chart may require it.
	Own bool
	// Entry, with Own, is the name of the variable or map entry at fault. Its
	// whole item or key among the values is blamed.
	Entry string
	// OnSwitch marks a warning that stands on the user's switch, if that is all they set.
	OnSwitch bool
	// Paired marks a name that two keys must agree on, so that either without the other brings a like sign.
	Paired bool
	// Secret marks a field that holds a secret, though neither its name nor its object says so.
	Secret bool
	// Subjects are the names in a longer text that the message is about.
	Subjects []string
	// Supply is the value that the absent field needs.
	Supply any
	// First and Last are its lines in the manifest, if they are not those of the field.
	First, Last int
	// Explains is a field whose warning tells of the same mistake.
	Explains model.Path
	// Sound marks a fault in the syntax of a text, which the template may have
	// put together wrongly from sound values. Wherever a value may stand in such
	// a text, one of these is sound.
	Sound []string
	// Printed is the fragment of Go's own formatting that the text holds, if that is the problem.
	Printed string
	// Evidence, if set, stands for the message and value in the symptom's id,
	// because the rest of a long text may change while the fault stays.
	Evidence string
}

// A document is the part of a check that depends only on one manifest's text.
type document struct {
	parts   []*part
	outline func() *fields.Outline
}

// A part is one object of a document.
type part struct {
	object  *kube.Object
	texts   []Text
	signs   []*Sign
	defines *kube.Definition // if it is a CustomResourceDefinition
	// custom holds a custom resource's problems under the definition that it was last checked with.
	custom      []*Sign
	checkedWith *kube.Definition
}

func (ob *Observer) parse(source string) *document {
	d := &document{outline: sync.OnceValue(func() *fields.Outline { return fields.Parse(source) })}
	objects, _ := kube.Validate(source, ob.Cluster) // what is not YAML is the render's failure
	for _, o := range objects {
		part := &part{object: o, defines: o.Definition(), signs: signsOf(o.Problems)}
		if part.defines == nil {
			part.texts = textsOf(o)
		}
		for _, t := range part.texts {
			for _, d := range ob.Detectors {
				if d.Inspect != nil {
					part.add(d.Inspect(o, t), d.Rule, t)
				}
			}
		}
		// What a rule sees comes first, since it may explain one of the server's warnings.
		for _, detector := range ob.Detectors {
			if detector.Examine == nil {
				continue
			}
			signs := detector.Examine(Rendered{Object: o, part: part, document: d})
			for _, s := range signs {
				s.Rule = detector.Rule
			}
			part.signs = append(signs, part.signs...)
		}
		d.parts = append(d.parts, part)
	}
	return d
}

func signsOf(problems []kube.Problem) (signs []*Sign) {
	for _, problem := range problems {
		signs = append(signs, &Sign{Problem: problem})
	}
	return signs
}

// add records what a rule saw in a text, if anything. A field has one sign;
// Go's formatting explains any other there, so it replaces a warning and marks an error.
func (p *part) add(s *Sign, rule string, t Text) {
	if s == nil {
		return
	}
	s.Rule, s.Warning, s.Field, s.Value = rule, true, t.Field, t.Value
	switch i := slices.IndexFunc(p.signs, func(old *Sign) bool { return len(old.Field) > 0 && t.Field.HasPrefix(old.Field) }); {
	case i < 0:
		p.signs = append(p.signs, s)
	case s.Printed == "" || !p.signs[i].Field.Equal(t.Field):
	case p.signs[i].Warning:
		p.signs[i] = s
	default:
		p.signs[i].Printed, p.signs[i].Use = s.Printed, nil
	}
}

func textsOf(o *kube.Object) (texts []Text) {
	typed, isSecret := o.Typed.(*corev1.Secret)
	for field, value := range model.Walk(o.Tree) {
		s, ok := value.(string)
		if !ok {
			continue
		}
		t := Text{Field: field, Value: s, Secret: isSecret && secret.IsData(o.Kind, field)}
		if t.Secret && field[0].Key() == "data" {
			if data := typed.Data[field.Last().Key()]; len(data) > 0 && utf8.Valid(data) {
				t.Value = string(data)
			}
		}
		texts = append(texts, t)
	}
	return texts
}
