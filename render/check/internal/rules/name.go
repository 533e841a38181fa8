package rules

import (
	"fmt"

	"helm-tweak/model"
	"helm-tweak/render/check/internal/finding"
	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/internal/kube"
)

var nameRule = Rule{
	ID:     finding.RuleName,
	Doc:    "The name of an object, container, port or volume is malformed, too long or taken.",
	Relate: collidingNames,
	Mend:   mendSuggested,
}

// collidingNames finds two objects of one name, as when a chart cuts long names
// to length. The server accepts each alone. Hooks are replaced, so they may collide.
func collidingNames(objects []probe.Rendered) (symptoms []*probe.Symptom) {
	taken := map[[4]string]bool{}
	field := model.Keys("metadata", "name")
	for _, o := range objects {
		id := [4]string{o.APIVersion, o.Kind, o.Namespace, o.Name}
		if o.Name == "" || o.Manifest.Hook || o.Faulty(field) {
			continue
		}
		if taken[id] {
			symptoms = append(symptoms, &probe.Symptom{Rendered: o, Sign: &probe.Sign{NeedsKey: true, Problem: kube.Problem{
				Rule: finding.RuleName, Fault: kube.Duplicate, Warning: true, Field: field, Value: o.Name,
				Message: fmt.Sprintf("the release has more than one %s called %s, and only one can exist", o.Kind, kube.Show(o.Name)),
			}}})
		}
		taken[id] = true
	}
	return symptoms
}
