package source

import (
	"cmp"
	"errors"
	"strings"
	"text/template"

	"sigs.k8s.io/yaml"

	"helm-tweak/model"
)

const operatorGroup = "fluxcd.controlplane.io"

// resourcesOf returns the objects that a ResourceSet of the Flux operator makes,
// and a skip if others may hold releases.
func resourcesOf(set node) (objects []node, _ *Skip) {
	spec := set.at("spec")
	text := model.FormatJSON(spec.value(), "")
	if !strings.Contains(text, "HelmRelease") && !strings.Contains(text, "Kustomization") {
		return nil, nil
	}
	inputs := spec.at("inputs").items()
	switch {
	case spec.at("inputsFrom").isSet():
		return nil, new(skipAt(spec.at("inputsFrom"), "the ResourceSet %s takes its inputs from a provider, which needs the cluster", set.name()))
	case spec.at("inputStrategy").isSet() && spec.at("inputStrategy", "name").text() != "Flatten":
		return nil, new(skipAt(spec.at("inputStrategy"), "the ResourceSet %s permutes its inputs, which is not evaluated", set.name()))
	case len(inputs)*max(len(spec.at("resources").items()), 1) > maxGenerated:
		return nil, new(broken(skipAt(spec.at("inputs"), "the ResourceSet %s makes more than %d objects, which is the limit", set.name(), maxGenerated)))
	case len(inputs) == 0:
		inputs = []node{{}}
	}
	seen := map[string]bool{}
	for _, input := range inputs {
		made, err := resourcesFor(spec, input)
		if err != nil {
			return nil, new(skipAt(set.at("kind"), "the ResourceSet %s cannot be evaluated: %v", set.name(), err))
		}
		for _, object := range made {
			if id := object.kind() + "/" + object.id(); !seen[id] && object.at("metadata", "annotations", operatorGroup+"/reconcile").text() != "disabled" {
				seen[id], objects = true, append(objects, object)
			}
		}
	}
	return objects, nil
}

// resourcesFor fills in the templates with one input. Each is a text, even where it is written as an object.
func resourcesFor(spec, input node) (objects []node, err error) {
	t := templater{options: []string{"missingkey=error"}, left: "<<", right: ">>", functions: template.FuncMap{
		"inputs": func() model.Values { return model.Clone(input.values()) },
	}}
	add := func(at node, text string, fixed bool) error {
		filled, err := t.fill(text, nil)
		if err != nil {
			return err
		}
		docs, err := model.ParseDocuments(at.file(), []byte(filled))
		if err != nil {
			return errors.New("a template gives no YAML")
		}
		for _, doc := range docs {
			objects = append(objects, node{doc: doc, made: &making{fixed: fixed, secrets: spec.passedSecrets(), parts: []part{partAt(at.written(), "")}}})
		}
		return nil
	}
	for _, item := range spec.at("resources").items() {
		text, _ := yaml.Marshal(item.value()) // it was read from YAML
		err = cmp.Or(err, add(item, string(text), false))
	}
	at := spec.at("resourcesTemplate")
	return objects, cmp.Or(err, add(at, at.text(), true))
}
