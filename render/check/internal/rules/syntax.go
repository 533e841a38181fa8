package rules

import (
	"helm-tweak/model"
	"helm-tweak/render/check/internal/finding"
	"helm-tweak/render/check/internal/probe"
)

func syntaxRule(helm model.HelmChoice) Rule {
	return Rule{
		ID:   finding.RuleSyntax,
		Doc:  "Helm cannot read a values file, or Helm 3 and 4 read it differently.",
		Read: func(in *probe.Inputs) []*finding.Raw { return versionsDiffer(in, helm) },
	}
}

// versionsDiffer tells how the versions differ on a file. Once the version is known,
// only what that one silently ignores is left to tell.
func versionsDiffer(in *probe.Inputs, helm model.HelmChoice) (found []*finding.Raw) {
	for _, layer := range in.Layers {
		if layer.Document == nil {
			continue
		}
		d, ok := layer.Document.Dispute()
		if !ok || !helm.Guess && (d.Loss == "" || d.Loser != 0 && d.Loser != helm.Version) {
			continue
		}
		f := warning(nil, d.Message)
		if !helm.Guess {
			f.Message = d.Loss
		}
		f.File, f.Line = layer.Document.Name(), d.Line
		found = append(found, f)
	}
	return found
}
