package rules

import (
	"helm-tweak/render/check/internal/finding"
	"helm-tweak/render/check/internal/probe"
)

var syntaxRule = Rule{
	ID:   finding.RuleSyntax,
	Doc:  "Helm cannot read a values file, or Helm 3 and 4 read it differently.",
	Read: disputes,
}

func disputes(in *probe.Inputs) (found []*finding.Raw) {
	for _, layer := range in.Layers {
		if layer.Document == nil {
			continue
		}
		if d, ok := layer.Document.Dispute(); ok {
			f := warning(nil, d.Message)
			f.File, f.Line = layer.Document.Name(), d.Line
			found = append(found, f)
		}
	}
	return found
}
