package check

import (
	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/fields"
	"helm-tweak/render/internal/kube"
)

// Takes says which scalars a field's Kubernetes type accepts.
type Takes = kube.Takes

// What a field can take.
const (
	TakesUnknown      = kube.TakesUnknown      // as in a custom resource, outside its metadata
	TakesString       = kube.TakesString       // a string and nothing else, as a label or an env value
	TakesNumberOrName = kube.TakesNumberOrName // a number, or a string that is not one, as a port
	TakesNumber       = kube.TakesNumber
	TakesOther        = kube.TakesOther // a boolean, a quantity, a map or a list
)

// A Destination is a scalar field of a rendered object.
type Destination struct {
	Field model.Path // from the root of its object
	Value any        // what stands there, as Helm reads it
	Takes Takes
	// Label marks an entry of labels, annotations or a selector.
	Label bool
}

// Destinations returns the scalar fields on a line of a manifest's Text. Only
// the flow style has more than one. It parses the manifest, and never waits for
// a running check.
func (c *Checker) Destinations(m *render.Manifest, line int) []Destination {
	var found []Destination
	objects, _ := kube.Validate(m.Text, c.cluster) // what is not YAML has no objects
	for _, scalar := range fields.Parse(m.Text).On(line) {
		for _, o := range objects {
			if scalar.Path.HasPrefix(o.Root) {
				field := scalar.Path[len(o.Root):]
				found = append(found, Destination{field, scalar.Value(), o.Takes(field), o.IsLabel(field)})
			}
		}
	}
	return found
}
