package check

import (
	"fmt"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render/internal/kube"
)

var splitKeyRule = rule{
	id:  idSplitKey,
	doc: "A key with dots was broken into nested maps.",
	run: splitDefaults,
}

// asSplitKey restates a symptom whose cause is a map where one dotted key was meant.
func (p *pass) asSplitKey(f *draft, s *symptom, c cause) bool {
	entries, _ := c.value.(model.Values)
	if len(entries) == 0 || c.key.Last().IsIndex() || s.failure == nil && s.printed == "" && s.Want != kube.String && s.Fault != kube.Unknown {
		return false
	}
	layer, _ := p.setter(c.key)
	labels := model.HoldsLabels(c.key.Parent()) || s.part != nil && model.HoldsLabels(s.Field.Parent())
	var edits []model.Edit
	var joined []string
	for inner, value := range model.Walk(entries) {
		if _, isList := value.([]any); isList || model.IsLeaf(value) && model.TypeOf(value) == model.TypeMap {
			return false
		} else if model.IsLeaf(value) {
			name := joinKeys(c.key[len(c.key)-1:].Join(inner...))
			joined = append(joined, name)
			edits = append(edits, model.Set(c.key.Parent().Child(name), p.spelling(c.key.Join(inner...))))
		}
	}
	// Otherwise the map is the content, such as JSON that should have been a string.
	prefixed := !strings.Contains(c.key.Last().Key(), "/") && !slices.ContainsFunc(joined, func(name string) bool { return !strings.Contains(name, "/") })
	chain := len(joined) == 1 && !strings.ContainsAny(c.key.Last().Key(), "./")
	entry := s.part != nil && sharedSuffix(c.key, s.Field) > 0 && len(s.Field) == 2 && (s.Kind == "ConfigMap" || s.Kind == "Secret") && s.Field[0].Key() != "metadata"
	if split := labels && (prefixed || chain || layer.Flag != nil) || entry && chain; !split {
		return false
	}
	f.Rule, f.Message = idSplitKey, splitMessage(layer, joined[0], c.key.Last().Key())
	f.Fixes = []Fix{newFix("Rejoin it as "+joined[0], true, append(edits, model.Delete(c.key))...)}
	if len(joined) > 1 {
		f.Fixes[0].Title = fmt.Sprintf("Rejoin the %d keys", len(joined))
	}
	return true
}

func joinKeys(key model.Path) string {
	var names []string
	for _, step := range key {
		names = append(names, step.Key())
	}
	return strings.Join(names, ".")
}

func splitMessage(layer model.Layer, joined, first string) string {
	if layer.Flag != nil {
		return fmt.Sprintf("--%s splits %s at its dots, so %s becomes a map; write %s", layer.Flag.Kind, joined, first, strings.ReplaceAll(joined, ".", `\.`))
	}
	return fmt.Sprintf("%s is one key, but is written here as maps nested under %s", joined, first)
}

// splitDefaults finds nested maps that spell one of the chart's own dotted keys, such as grafana.ini.
func splitDefaults(p *pass) {
	for _, n := range p.userNodes() {
		if len(n.key) < 2 || len(n.key.UpToList()) < len(n.key) {
			continue
		}
		for start := range len(n.key) - 1 {
			first := n.key[:start+1]
			meant := n.key[:start].Child(joinKeys(n.key[start:]))
			if has(p.chart.defaults(), first) || !has(p.chart.defaults(), meant) {
				continue
			}
			layer, _ := p.setter(first)
			fix := p.moveFix(n.key, meant, true)
			fix.Title = "Rejoin it as " + meant.Last().Key()
			p.report(Finding{
				Rule: idSplitKey, Severity: Warning, Key: first, Fixes: p.harmless(fix),
				Message: splitMessage(layer, meant.Last().Key(), first.Last().Key()),
			})
		}
	}
}
