package rules

import (
	"fmt"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render/check/internal/blame"
	"helm-tweak/render/check/internal/finding"
	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/internal/kube"
)

var splitKeyRule = Rule{
	ID:         finding.RuleSplitKey,
	Doc:        "A key with dots was broken into nested maps.",
	Reclassify: reclassifySplitKey,
	Read:       splitDefaults,
}

// reclassifySplitKey restates a problem whose cause is a map where one dotted key was meant.
func reclassifySplitKey(in *probe.Inputs, pr *probe.Problem, c blame.Cause, f *finding.Raw) bool {
	entries, _ := c.Value.(model.Values)
	if len(entries) == 0 || c.Key.Last().IsIndex() || pr.Failure == nil && pr.Printed == "" && pr.Want != kube.String && pr.Fault != kube.Unknown {
		return false
	}
	layer, _ := in.Setter(c.Key)
	if layer.Flag != nil && layer.Flag.Edit != nil {
		layer.Flag = nil // a patch or template nests keys as a file does
	}
	labels := model.HoldsLabels(c.Key.Parent()) || pr.Failure == nil && model.HoldsLabels(pr.Field.Parent())
	var edits []model.Edit
	var joined []string
	for inner, value := range model.Walk(entries) {
		if _, isList := value.([]any); isList || model.IsLeaf(value) && model.TypeOf(value) == model.TypeMap {
			return false
		} else if model.IsLeaf(value) {
			name := joinKeys(c.Key[len(c.Key)-1:].Join(inner...))
			joined = append(joined, name)
			edits = append(edits, model.Set(c.Key.Parent().Child(name), in.Spelling(c.Key.Join(inner...))))
		}
	}
	// Otherwise the map is the content, such as JSON that should have been a string.
	prefixed := !strings.Contains(c.Key.Last().Key(), "/") && !slices.ContainsFunc(joined, func(name string) bool { return !strings.Contains(name, "/") })
	chain := len(joined) == 1 && !strings.ContainsAny(c.Key.Last().Key(), "./")
	entry := pr.Failure == nil && probe.SharedSuffix(c.Key, pr.Field) > 0 && len(pr.Field) == 2 && (pr.Kind == "ConfigMap" || pr.Kind == "Secret") && pr.Field[0].Key() != "metadata"
	if split := labels && (prefixed || chain || layer.Flag != nil) || entry && chain; !split {
		return false
	}
	f.Rule, f.Message = finding.RuleSplitKey, splitMessage(layer, joined[0], c.Key.Last().Key())
	f.Proposals = []finding.Proposal{finding.Propose("Rejoin it as "+joined[0], true, append(edits, model.Delete(c.Key))...)}
	if len(joined) > 1 {
		f.Proposals[0].Title = fmt.Sprintf("Rejoin the %d keys", len(joined))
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
func splitDefaults(in *probe.Inputs) (found []*finding.Raw) {
	for _, n := range in.Nodes() {
		if len(n.Key) < 2 || n.Key.InList() {
			continue
		}
		for start := range len(n.Key) - 1 {
			first := n.Key[:start+1]
			meant := n.Key[:start].Child(joinKeys(n.Key[start:]))
			if in.HasDefault(first) || !in.HasDefault(meant) {
				continue
			}
			layer, _ := in.Setter(first)
			fix := moveFix(in, n.Key, meant, true)
			fix.Title = "Rejoin it as " + meant.Last().Key()
			found = append(found, warning(first, splitMessage(layer, meant.Last().Key(), first.Last().Key()), fix))
		}
	}
	return found
}
