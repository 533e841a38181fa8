package flux

import (
	"cmp"
	"errors"
	"strings"
	"text/template"

	"sigs.k8s.io/yaml"

	"helm-tweak/model"
	"helm-tweak/model/source/internal/gotemplate"
	"helm-tweak/model/source/internal/manifest"
	"helm-tweak/model/source/internal/release"
)

// resourcesOf returns the objects that a ResourceSet of the Flux operator makes,
// and a skip if others may hold releases.
func resourcesOf(set manifest.Node) (objects []manifest.Node, _ *release.Skip) {
	spec := set.At("spec")
	text := model.FormatJSON(spec.Value(), "")
	if !strings.Contains(text, "HelmRelease") && !strings.Contains(text, "Kustomization") {
		return nil, nil
	}
	inputs, others := spec.At("inputs").Items(), resourceSetFields.Others(spec)
	switch {
	case len(others) > 0:
		return nil, new(release.SkipAt(others[0], "the ResourceSet %s has %s, which is not evaluated", set.Name(), others[0].Field()))
	case spec.At("inputsFrom").IsSet():
		return nil, new(release.SkipAt(spec.At("inputsFrom"), "the ResourceSet %s takes its inputs from a provider, which needs the cluster", set.Name()))
	case spec.At("inputStrategy").IsSet() && spec.At("inputStrategy", "name").Text() != "Flatten":
		return nil, new(release.SkipAt(spec.At("inputStrategy"), "the ResourceSet %s permutes its inputs, which is not evaluated", set.Name()))
	case len(inputs)*max(len(spec.At("resources").Items()), 1) > release.MaxGenerated:
		return nil, new(release.AsBroken(release.SkipAt(spec.At("inputs"), "the ResourceSet %s makes more than %d objects, which is the limit", set.Name(), release.MaxGenerated)))
	case len(inputs) == 0:
		inputs = []manifest.Node{{}}
	}
	seen := map[string]bool{}
	for _, input := range inputs {
		made, err := resourcesFor(spec, input)
		if err != nil {
			return nil, new(release.SkipAt(set.At("kind"), "the ResourceSet %s cannot be evaluated: %v", set.Name(), err))
		}
		for _, object := range made {
			if id := object.Kind() + "/" + object.ID(); !seen[id] && object.At("metadata", "annotations", operatorGroup+"/reconcile").Text() != "disabled" {
				seen[id], objects = true, append(objects, object)
			}
		}
	}
	return objects, nil
}

// resourcesFor fills in the templates with one input. Each is a text, even where it is written as an object.
func resourcesFor(spec, input manifest.Node) (objects []manifest.Node, err error) {
	t := gotemplate.Engine{Options: []string{"missingkey=error"}, Left: "<<", Right: ">>", Functions: template.FuncMap{
		"inputs": func() model.Values { return model.Clone(input.Values()) },
	}}
	add := func(at manifest.Node, text string, fixed bool) error {
		filled, err := t.Fill(text, nil)
		if err != nil {
			return err
		}
		docs, err := model.ParseDocuments(at.File(), []byte(filled))
		if err != nil {
			return errors.New("a template gives no YAML")
		}
		for _, doc := range docs {
			objects = append(objects, manifest.Node{Doc: doc, Origin: &manifest.Origin{Opaque: fixed, Secrets: spec.PassedSecrets(), Parts: []manifest.Part{manifest.PartAt(at.Written(), "")}}})
		}
		return nil
	}
	for _, item := range spec.At("resources").Items() {
		text, _ := yaml.Marshal(item.Value()) // it was read from YAML
		err = cmp.Or(err, add(item, string(text), false))
	}
	at := spec.At("resourcesTemplate")
	return objects, cmp.Or(err, add(at, at.Text(), true))
}

// readResourceSet reads one that no Kustomization applies.
func readResourceSet(v release.View, object manifest.Node) *release.Result {
	e := &release.Result{}
	objects, skip := resourcesOf(object)
	for _, each := range objects {
		e.Releases = append(e.Releases, v.ReleasesOf(each)...)
	}
	if skip != nil {
		e.Skips = []release.Skip{skip.About(object)}
	}
	return e
}
