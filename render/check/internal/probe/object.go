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
	Manifest        *render.Manifest
	Index           int    // of the manifest in its result
	TargetNamespace string // its namespace, or else the release's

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

// An ObjectProblem is something wrong in an object, before its cause is known.
// It belongs to no one render, so it is cached with the document.
type ObjectProblem struct {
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
	// Paired marks a name that two keys must agree on, so that either without the other brings a like problem.
	Paired bool
	// OfRelease marks a problem of all objects together, which is the same whichever of them it is put on.
	OfRelease bool
	// Likely, if set, picks the values that may be the faulty piece of a longer text.
	Likely func(Node) bool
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
	// ValidTexts marks a fault in the syntax of a text, which the template may have
	// put together wrongly from sound values. Wherever a value may stand in such
	// a text, one of these is sound.
	ValidTexts []string
	// Printed is the fragment of Go's own formatting that the text holds, if that is the problem.
	Printed string
	// Evidence, if set, stands for the message and value in the problem's id,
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
	object         *kube.Object
	texts          []Text
	objectProblems []*ObjectProblem
	defines        *kube.Definition // if it is a CustomResourceDefinition
	// custom holds a custom resource's problems under the definition that it was last checked with.
	custom      []*ObjectProblem
	checkedWith *kube.Definition
}

func (ob *Observer) parse(m *render.Manifest) *document {
	d := &document{outline: sync.OnceValue(func() *fields.Outline { return fields.Parse(m.Sent()) })}
	var objects []*kube.Object
	if tree := m.Tree(); tree != nil {
		objects = kube.ValidateTree(tree, ob.Cluster)
	} else {
		objects, _ = kube.Validate(m.Sent(), ob.Cluster) // what is not YAML is the render's failure
	}
	for _, o := range objects {
		part := &part{object: o, defines: o.Definition(), objectProblems: objectProblemsOf(o.Problems)}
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
			objectProblems := detector.Examine(Rendered{Object: o, part: part, document: d})
			for _, pr := range objectProblems {
				pr.Rule = detector.Rule
			}
			part.objectProblems = append(objectProblems, part.objectProblems...)
		}
		d.parts = append(d.parts, part)
	}
	return d
}

func objectProblemsOf(problems []kube.Problem) (objectProblems []*ObjectProblem) {
	for _, problem := range problems {
		objectProblems = append(objectProblems, &ObjectProblem{Problem: problem})
	}
	return objectProblems
}

// add records what a rule saw in a text, if anything. A field has one problem;
// Go's formatting explains any other there, so it replaces a warning and marks an error.
func (p *part) add(pr *ObjectProblem, rule string, t Text) {
	if pr == nil {
		return
	}
	pr.Rule, pr.Warning, pr.Field, pr.Value = rule, true, t.Field, t.Value
	switch i := slices.IndexFunc(p.objectProblems, func(old *ObjectProblem) bool { return len(old.Field) > 0 && t.Field.HasPrefix(old.Field) }); {
	case i < 0:
		p.objectProblems = append(p.objectProblems, pr)
	case pr.Printed == "" || !p.objectProblems[i].Field.Equal(t.Field):
	case p.objectProblems[i].Warning:
		p.objectProblems[i] = pr
	default:
		p.objectProblems[i].Printed, p.objectProblems[i].Use = pr.Printed, nil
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
