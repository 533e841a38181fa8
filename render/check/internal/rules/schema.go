package rules

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/check/internal/blame"
	"helm-tweak/render/check/internal/finding"
	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/internal/kube"
	"helm-tweak/render/internal/spelling"
)

var schemaRule = Rule{
	ID:      finding.RuleSchema,
	Doc:     "The chart's values.schema.json refuses a value.",
	Explain: explainViolation,
	Fix:     fixSchema,
	Try: func(p *Pass) {
		for _, schema := range p.Base.Result.Skipped {
			p.report(skippedSchema(p.Chart, schema))
			for _, v := range schema.Doubts {
				if len(v.Key) > 0 && !model.IsEncrypted(p.Value(v.Key)) {
					p.report(warning(v.Key, fmt.Sprintf("going by a subchart's copy of the schema that the chart refers to, it refuses %s: %s", kube.FieldName(v.Key), v.Message)))
				}
			}
		}
	},
}

// skippedSchema notes what a schema refers to outside the chart.
func skippedSchema(chart *probe.ChartIndex, schema render.SkippedSchema) *finding.Raw {
	const mostNamed = 3
	named := strings.Join(schema.Addresses[:min(len(schema.Addresses), mostNamed)], ", ")
	if more := len(schema.Addresses) - mostNamed; more > 0 {
		named += fmt.Sprintf(" and %d more", more)
	}
	f := note(nil, fmt.Sprintf("not checked: what %s takes by $ref from outside the chart (%s)", schema.File, named))
	if schema.Whole {
		f.Message = fmt.Sprintf("not checked: all of %s, which cannot be used without what it takes by $ref from outside the chart (%s)", schema.File, named)
	}
	f.File = chart.OnDisk(schema.File)
	if f.File != "" {
		f.Line = chart.Find(schema.File, func(line string) bool {
			return strings.Contains(line, `"$ref"`) && strings.Contains(line, path.Base(schema.Addresses[0]))
		})
	}
	return f
}

func explainViolation(_ *probe.Inputs, pr *probe.Problem, _ blame.Cause) string {
	switch {
	case pr.Refused == nil:
		return pr.Message
	case len(pr.Refused) == 0:
		return "the chart's schema refuses the values: " + pr.Message
	}
	return fmt.Sprintf("the chart's schema refuses %s: %s", kube.FieldName(pr.Refused), pr.Message)
}

func fixSchema(in *probe.Inputs, _ *probe.Problem, c blame.Cause) (fixes []finding.Proposal) {
	if !in.Sets(c.Key) {
		return nil
	}
	info := in.Chart.Schema(c.Key)
	var allowed []string
	for _, value := range info.Enum {
		if name, ok := value.(string); ok {
			allowed = append(allowed, name)
		}
	}
	if spelt := in.Spelling(c.Key); slices.Contains(allowed, spelt) {
		return []finding.Proposal{quote(c.Key, spelt, true)}
	} else if near, ok := spelling.Closest(spelt, allowed); ok {
		return []finding.Proposal{use(c.Key, near, strings.EqualFold(near, spelt))}
	}
	for _, name := range info.Types {
		fixes = append(fixes, conversions(in, c.Key, shapeOf(name))...)
	}
	if siblings := in.Chart.Schema(c.Key.Parent()).Keys; !c.Key.Last().IsIndex() && !slices.Contains(siblings, c.Key.Last().Key()) {
		if near, ok := spelling.Closest(c.Key.Last().Key(), siblings); ok {
			fixes = append(fixes, moveFix(in, c.Key, c.Key.Parent().Child(near), spelling.Same(near, c.Key.Last().Key())))
		}
	}
	return fixes
}
