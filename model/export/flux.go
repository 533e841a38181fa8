package export

import (
	"strings"

	"sigs.k8s.io/kustomize/api/resource"

	"helm-tweak/model"
)

var (
	fluxValues = model.Keys("spec", "values")
	fluxOptOut = model.Keys("metadata", "annotations", "kustomize.toolkit.fluxcd.io/substitute")
)

// writeFlux opts out of postBuild substitution where it would change a value.
// Escaping is no answer: under a Kustomization without postBuild, $${A} stays.
func writeFlux(values model.Values, o Options) (Output, error) {
	text, notes := o.layout.Under(fluxValues).YAML(model.With(nil, fluxValues, values)), nullNotes(values)
	if p, found := findText(values, func(s string) bool { return strings.Contains(s, "${") || strings.Contains(s, "$$") }); found {
		text = model.FormatYAML(model.With(nil, fluxOptOut, "disabled")) + text
		notes = append(notes, "the annotation keeps Flux's postBuild from substituting the $ in "+p.String()+
			"; drop it if the HelmRelease has variables that Flux should fill in")
	}
	return Output{Text: text, Notes: notes}, nil
}

// readFlux builds the HelmRelease with Kustomize, as Flux does before applying it.
func readFlux(text string, o Options) (model.Values, error) {
	if !strings.HasPrefix(text, "metadata:") {
		text = "metadata:\n" + text
	}
	whole := "kind: HelmRelease\n" + strings.Replace(text, "\n", "\n  name: export\n", 1)
	release, err := resource.NewFactory(nil).FromBytes([]byte(whole))
	if err != nil {
		return nil, err
	}
	built, err := release.AsYAML()
	if err != nil {
		return nil, err
	}
	object, err := fieldAsJSON(string(built), fluxValues)
	if err != nil {
		return nil, err
	}
	return readFile(string(object), o)
}
