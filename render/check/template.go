package check

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/internal/kube"
)

var templateRule = rule{
	id:   idTemplate,
	doc:  "A template fails, or its output is not YAML.",
	mend: mendTemplate,
}

// failureSymptoms returns the failures of a render, but for those that one of
// the objects' symptoms explains better.
func failureSymptoms(result *render.Result, others []*symptom) (symptoms []*symptom) {
	for _, failure := range failuresOf(result) {
		newSymptom := func(rule, message, kind string) *symptom {
			s := &symptom{sign: &sign{Problem: kube.Problem{Rule: rule, Message: message}}, failure: failure, kind: rule + " " + kind}
			s.id = s.kind + "\x00" + message
			symptoms = append(symptoms, s)
			return s
		}
		switch failure.Kind {
		case render.FailureSchema:
			for _, v := range failure.Violations {
				newSymptom(idSchema, v.Message, v.Key.String()).key = append(model.Path{}, v.Key...)
			}
			if len(failure.Violations) == 0 {
				newSymptom(idSchema, failure.Message, "")
			}
		case render.FailureYAML:
			// Helm also refuses a document whose name or annotations have the wrong type.
			if slices.ContainsFunc(others, func(s *symptom) bool {
				return s.manifest == failure.Manifest && s.Fault == kube.WrongType && (len(s.Field) < 2 || s.Field[0].Key() == "metadata")
			}) {
				continue
			}
			s := newSymptom(idTemplate, failure.Message, "output of "+failure.Template)
			s.id = s.kind + "\x00" // the message holds a line number, which other keys move
			s.manifest, s.index = failure.Manifest, slices.Index(result.Manifests, failure.Manifest)
		case render.FailureChart:
			newSymptom(idChart, failure.Message, failure.Template)
		case render.FailureMerge:
			newSymptom(idType, failure.Message, "merge")
		default:
			newSymptom(idTemplate, failure.Message, fmt.Sprint(failure.Template, ":", failure.Line))
		}
	}
	return symptoms
}

var templateAction = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{\{[^{}]*\}\}`) })

// escapeForeignActions protects the actions that read none of Helm's objects,
// as those meant for Prometheus, Grafana or Argo do not.
func escapeForeignActions(text string) string {
	return templateAction().ReplaceAllStringFunc(text, func(action string) string {
		for _, own := range []string{".Values", ".Release", ".Chart", ".Capabilities", ".Files", ".Template", "include ", "`", `"{{"`} {
			if strings.Contains(action, own) {
				return action
			}
		}
		return "{{`" + action + "`}}"
	})
}

// nilPointer begins Go's message for a field of a map that is not there.
const nilPointer = "nil pointer evaluating interface {}."

// explainFailure words a failure from the side of the key that caused it.
func (p *pass) explainFailure(s *symptom, c cause) string {
	fallback := valueAt(p.chart.defaults(), c.key)
	text, _ := c.value.(string)
	switch {
	case s.key != nil:
		return explainViolation(s)
	case len(c.key) == 0 || c.indirect:
		return s.Message
	case refusedArgument(s) == model.TypeOf(c.value):
		return explainArgument(s, c)
	case fallback != nil && c.value != nil && model.TypeOf(fallback) != model.TypeOf(c.value) && s.failure.Kind != render.FailureMerge:
		return fmt.Sprintf("this is a %s where the chart expects a %s, so %s fails: %s", model.TypeOf(c.value), model.TypeOf(fallback), path.Base(s.failure.Template), s.Message)
	case fallback != nil && c.value == nil && s.failure.Kind != render.FailureMerge:
		return fmt.Sprintf("this null removes a %s that %s needs: %s", model.TypeOf(fallback), path.Base(s.failure.Template), s.Message)
	case c.value == nil && strings.HasPrefix(s.Message, nilPointer):
		return fmt.Sprintf("%s is not set, but %s looks for %s in it", kube.FieldName(c.key), path.Base(s.failure.Template), strings.TrimPrefix(s.Message, nilPointer))
	case s.failure.Kind == render.FailureYAML:
		return fmt.Sprintf("this value breaks %s: %s", path.Base(s.failure.Template), s.Message)
	case s.failure.Kind == render.FailureTemplate && strings.Contains(text, "{{"):
		return "the chart runs this text as a Helm template, which fails: " + s.Message
	}
	return s.Message
}

func mendTemplate(p *pass, s *symptom, c cause) (fixes []Fix) {
	text, isText := c.value.(string)
	if escaped := escapeForeignActions(text); escaped != text {
		fixes = append(fixes, newFix("Escape the braces that are not meant for Helm", false, model.Set(c.key, escaped)))
	}
	if s.failure.Kind == render.FailureLimit || c.indirect {
		return nil
	}
	if isText && s.failure.Kind == render.FailureYAML && !strings.Contains(text, "\n") {
		fixes = append(fixes, newFix(literalQuotes, false, model.Set(c.key, strconv.Quote(text))))
	}
	if fallback := valueAt(p.chart.defaults(), c.key); fallback != nil && model.TypeOf(fallback) != model.TypeOf(c.value) {
		for _, fix := range p.conversions(c.key, shapeOf(string(model.TypeOf(fallback)))) {
			fix.Sure = fix.Sure && model.IsLeaf(c.value)
			fixes = append(fixes, fix)
		}
		fixes = append(fixes, newFix("Use the chart's default", false, p.deletion(c.key)))
	} else if refusedArgument(s) == model.TypeOf(c.value) {
		fixes = append(fixes, p.conversions(c.key, kube.String)...)
	}
	return fixes
}
