package rules

import (
	"fmt"

	"helm-tweak/render/check/internal/finding"
	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/internal/kube"
)

var duplicateKeyRule = Rule{
	ID:      finding.RuleDuplicateKey,
	Doc:     "A key is written twice in one map, and Helm reads only the last.",
	Examine: repeatedInOutput,
	Read:    duplicateKeys,
}

func duplicateKeys(in *probe.Inputs) (found []*finding.Raw) {
	for _, layer := range in.Layers {
		if layer.Document == nil {
			continue
		}
		for _, d := range layer.Document.Duplicates() {
			f := warning(d.Path, fmt.Sprintf("%s is already given on line %d, and Helm drops all that stands there", d.Path.Last(), d.First.Line))
			at := d.Second
			if d.Merged {
				at, f.Message = d.First, fmt.Sprintf("the << on line %d replaces %s, since Helm lets the later of the two win; move the << above it", d.Second.Line, d.Path.Last())
			}
			f.File, f.Line, f.Column, f.Source = layer.Document.Name(), at.Line, at.Column, layer.Document.Line(at.Line)
			found = append(found, f)
		}
	}
	return found
}

// repeatedInOutput finds a value that is lost because the chart writes its key again further down.
func repeatedInOutput(o probe.Rendered) (objectProblems []*probe.ObjectProblem) {
	for _, r := range o.Repeats() {
		pr := suspect(o.Object, r.Path, "the %s has %s a second time in the same map, and only the later one counts, so this value is lost", o.Kind, r.Path.Last())
		pr.Fault, pr.Own, pr.Entry, pr.Value, pr.First, pr.Last = kube.Duplicate, true, r.Path.Last().Key(), r.Text, r.First, r.Last
		objectProblems = append(objectProblems, pr)
	}
	return objectProblems
}
