package rules

import (
	"fmt"

	"helm-tweak/render/check/internal/finding"
	"helm-tweak/render/check/internal/probe"
)

var duplicateKeyRule = Rule{
	ID:   finding.RuleDuplicateKey,
	Doc:  "A key is written twice in one map, and Helm reads only the last.",
	Read: duplicateKeys,
}

func duplicateKeys(in *probe.Inputs) (found []*finding.Raw) {
	for _, layer := range in.Layers {
		if layer.Document == nil {
			continue
		}
		for _, d := range layer.Document.Duplicates() {
			f := warning(d.Path, fmt.Sprintf("%s is already given on line %d, and Helm drops all that stands there", d.Path.Last(), d.First.Line))
			f.File, f.Line, f.Column, f.Source = layer.Document.Name(), d.Second.Line, d.Second.Column, layer.Document.Line(d.Second.Line)
			found = append(found, f)
		}
	}
	return found
}
