package rules

import (
	"fmt"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/check/internal/blame"
	"helm-tweak/render/check/internal/finding"
	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/internal/kube"
	"helm-tweak/render/internal/spelling"
	"helm-tweak/render/trial"
)

var typeRule = Rule{
	ID:      finding.RuleType,
	Doc:     "A value has the wrong type for its field, or for what the template does with it.",
	Inspect: printedByGo,
	Fix:     fixType,
	Try: func(p *Pass) {
		stringSwitches(p)
		printedLists(p)
		listsForMaps(p)
	},
}

// goFormatting matches what Go prints for a map, a nil and a mismatched verb,
// but not the map types of Go source or documentation.
var goFormatting = spelling.Pattern(`\bmap\[(\]|[^\s\[\]:"']+:)|<nil>|%![a-zA-Z]\(`)

func printedByGo(_ *kube.Object, t probe.Text) *probe.ObjectProblem {
	if !strings.Contains(t.Value, "map[") && !strings.Contains(t.Value, "<nil>") && !strings.Contains(t.Value, "%!") {
		return nil
	}
	pr := &probe.ObjectProblem{Printed: goFormatting().FindString(t.Value)}
	for line := range strings.Lines(t.Value) {
		if strings.Contains(line, pr.Printed) {
			pr.Evidence += line
		}
	}
	switch name := kube.FieldName(t.Field); {
	case pr.Printed == "":
		return nil
	case pr.Printed[0] == 'm':
		pr.Message = "a map is printed into " + name + " as map[...], where the chart expects text"
	case pr.Printed[0] == '<':
		pr.Message = "a missing value is printed into " + name + " as <nil>"
	default:
		pr.Message = "a value that is not of the type the chart expects is printed into " + name + " as " + pr.Printed + "...)"
	}
	return pr
}

func fixType(in *probe.Inputs, pr *probe.Problem, c blame.Cause) []finding.Proposal {
	want := pr.Want
	if pr.Printed != "" {
		want = kube.String
	}
	return conversions(in, c.Key, want)
}

// stringSwitches finds a string such as "false" that a template tests for
// truth, and that therefore switches its feature on.
func stringSwitches(p *Pass) {
	tested := p.Traced((*render.Trace).Conditions)
	for _, n := range p.Nodes() {
		text, _ := n.Value.(string)
		if !slices.Contains([]string{"false", "no", "off"}, strings.ToLower(text)) || p.warned(n.Key) {
			continue
		}
		// Where the default is a string, the chart means it as one.
		fallback := model.TypeOf(p.Default(n.Key))
		isSwitch := fallback == model.TypeBoolean || fallback != model.TypeString && strings.EqualFold(text, "false") && tested(n.Key)
		if isSwitch {
			p.report(p.judge(n, "switch", func() *finding.Raw { return stringSwitch(p, n.Key, text) }))
		}
	}
}

func stringSwitch(p *Pass, key model.Path, text string) *finding.Raw {
	off := model.Set(key, false)
	before, after := p.Base.Result, p.Probe(p.Base, off).Result
	if after.Failure != nil && before.Failure == nil {
		return nil
	}
	changes, sameShape := trial.ChangedLines(before, after)
	if sameShape && !slices.ContainsFunc(changes, func(c trial.LineChange) bool { return !strings.Contains(c.Before, text) }) {
		return nil // only the quotes around the text change
	}
	// If the text is printed somewhere, the condition only asks whether there is any.
	if model.TypeOf(p.Default(key)) != model.TypeBoolean &&
		strings.Count(after.Text(), text) < strings.Count(before.Text(), text) && trial.LineCount(before)-trial.LineCount(after) <= 3 {
		return nil
	}
	fix := needsNoRender(finding.Propose("Use the boolean false", true, off))
	fix.SpellsValue = true
	return warning(key, fmt.Sprintf("%s is a string, and a template takes any string but the empty one as true", kube.Show(text)), fix)
}

// printedLists finds a list that a template prints as Go does, as in [a b].
func printedLists(p *Pass) {
	for _, n := range p.Nodes() {
		list, _ := n.Value.([]any)
		if len(list) == 0 || len(list) == 1 && model.TypeOf(p.Default(n.Key)) != model.TypeString {
			continue
		}
		f := warning(n.Key, "this list is printed as [a b], with brackets and without commas, where the chart expects text")
		f.Proposals, _ = bracesAsText(p.Inputs, n.Key)
		p.report(p.withTargets(f, p.Base.Matches(fmt.Sprint(list))))
	}
}
