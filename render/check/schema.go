package check

import (
	"fmt"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render/internal/kube"
	"helm-tweak/render/internal/spelling"
)

var schemaRule = rule{
	id:   idSchema,
	doc:  "The chart's values.schema.json refuses a value.",
	mend: mendSchema,
}

func explainViolation(s *symptom) string {
	if len(s.key) == 0 {
		return "the chart's schema refuses the values: " + s.Message
	}
	return fmt.Sprintf("the chart's schema refuses %s: %s", kube.FieldName(s.key), s.Message)
}

// shapeOf translates the type names of JSON Schema and of package model.
func shapeOf(name string) kube.Shape {
	return map[string]kube.Shape{
		"string": kube.String, "integer": kube.Integer, "number": kube.Number, "boolean": kube.Boolean,
		"array": kube.List, "list": kube.List, "object": kube.Map, "map": kube.Map,
	}[name]
}

func mendSchema(p *pass, _ *symptom, c cause) (fixes []Fix) {
	if !has(p.user, c.key) {
		return nil
	}
	info := p.chart.Schema(c.key)
	var allowed []string
	for _, value := range info.Enum {
		if name, ok := value.(string); ok {
			allowed = append(allowed, name)
		}
	}
	if spelt := p.spelling(c.key); slices.Contains(allowed, spelt) {
		return []Fix{newFix("Quote it", true, model.Set(c.key, spelt))}
	} else if near, ok := spelling.Closest(spelt, allowed); ok {
		return []Fix{newFix("Use "+near, strings.EqualFold(near, spelt), model.Set(c.key, near))}
	}
	for _, name := range info.Types {
		fixes = append(fixes, p.conversions(c.key, shapeOf(name))...)
	}
	if siblings := p.chart.Schema(c.key.Parent()).Keys; !c.key.Last().IsIndex() && !slices.Contains(siblings, c.key.Last().Key()) {
		if near, ok := spelling.Closest(c.key.Last().Key(), siblings); ok {
			fixes = append(fixes, p.moveFix(c.key, c.key.Parent().Child(near), spelling.Same(near, c.key.Last().Key())))
		}
	}
	return fixes
}
