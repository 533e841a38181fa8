package rules

import (
	"fmt"
	"path"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/check/internal/blame"
	"helm-tweak/render/check/internal/finding"
	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/internal/kube"
	"helm-tweak/render/internal/spelling"
)

var templateRule = Rule{
	ID:  finding.RuleTemplate,
	Doc: "A template fails, or its output is not YAML.",
	Explain: func(in *probe.Inputs, pr *probe.Problem, c blame.Cause) string {
		return goTypes.Replace(explainFailure(in, pr, c))
	},
	Fix: fixTemplate,
}

// goTypes turns the names that Go's messages have for values into YAML's.
var goTypes = strings.NewReplacer("map[string]interface {}", "map", "[]interface {}", "list", "float64", "number")

// explainFailure words a failure from the side of the key that caused it.
func explainFailure(in *probe.Inputs, pr *probe.Problem, c blame.Cause) string {
	fallback := in.Default(c.Key)
	text, _ := c.Value.(string)
	field, isNil := pr.Failure.NilField()
	switch {
	case pr.Failure != nil && pr.Failure.Lookup:
		return "this template is not checked, because it needs what lookup would find in the cluster: " + pr.Message
	case len(c.Key) == 0 || c.Indirect:
		return pr.Message
	case pr.RefusedArgument() == model.TypeOf(c.Value):
		return explainArgument(pr, c)
	case fallback != nil && c.Value != nil && model.TypeOf(fallback) != model.TypeOf(c.Value):
		return fmt.Sprintf("this is a %s where the chart expects a %s, so %s fails: %s", model.TypeOf(c.Value), model.TypeOf(fallback), path.Base(pr.Failure.Template), pr.Message)
	case fallback != nil && c.Value == nil:
		return fmt.Sprintf("this null removes a %s that %s needs: %s", model.TypeOf(fallback), path.Base(pr.Failure.Template), pr.Message)
	case c.Value == nil && isNil:
		return fmt.Sprintf("%s is not set, but %s looks for %s in it", kube.FieldName(c.Key), path.Base(pr.Failure.Template), field)
	case pr.Failure.Kind == render.FailureYAML:
		return fmt.Sprintf("this value breaks %s: %s", path.Base(pr.Failure.Template), pr.Message)
	case pr.Failure.Kind == render.FailureTemplate && strings.Contains(text, "{{"):
		return "the chart runs this text as a Helm template, which fails: " + pr.Message
	}
	return pr.Message
}

func explainArgument(pr *probe.Problem, c blame.Cause) string {
	if c.Value == nil {
		return fmt.Sprintf("this has no value, but %s needs a string", path.Base(pr.Failure.Template))
	}
	return fmt.Sprintf("this is a %s, but %s needs a string", model.TypeOf(c.Value), path.Base(pr.Failure.Template))
}

func fixTemplate(in *probe.Inputs, pr *probe.Problem, c blame.Cause) (fixes []finding.Proposal) {
	text, isText := c.Value.(string)
	if escaped := escapeForeignActions(text); escaped != text {
		fixes = append(fixes, finding.Propose("Escape the braces that are not meant for Helm", false, model.Set(c.Key, escaped)))
	}
	if pr.Failure.Kind == render.FailureLimit || c.Indirect {
		return nil
	}
	if isText && pr.Failure.Kind == render.FailureYAML && !strings.Contains(text, "\n") {
		fixes = append(fixes, literalQuotes(c.Key, text))
	}
	if fallback := in.Default(c.Key); fallback != nil && model.TypeOf(fallback) != model.TypeOf(c.Value) {
		for _, fix := range conversions(in, c.Key, shapeOf(string(model.TypeOf(fallback)))) {
			fix.Sure = fix.Sure && model.IsLeaf(c.Value)
			fixes = append(fixes, fix)
		}
		fixes = append(fixes, finding.Propose("Use the chart's default", false, deletion(in, c.Key)))
	} else if pr.RefusedArgument() == model.TypeOf(c.Value) {
		fixes = append(fixes, conversions(in, c.Key, kube.String)...)
	}
	return fixes
}

var templateAction = spelling.Pattern(`\{\{[^{}]*\}\}`)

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
