package check

import (
	"fmt"

	"helm-tweak/model"
	"helm-tweak/render/internal/kube"
)

var nameRule = rule{
	id:     idName,
	doc:    "The name of an object, container, port or volume is malformed, too long or taken.",
	relate: collidingNames,
	mend:   mendSuggested,
}

// collidingNames finds two objects of one name, as when a chart cuts long names
// to length. The server accepts each alone. Hooks are replaced, so they may collide.
func collidingNames(objects []rendered) (symptoms []*symptom) {
	taken := map[[4]string]bool{}
	field := model.Keys("metadata", "name")
	for _, o := range objects {
		id := [4]string{o.APIVersion, o.Kind, o.Namespace, o.Name}
		if o.Name == "" || o.manifest.Hook || o.Faulty(field) {
			continue
		}
		if taken[id] {
			symptoms = append(symptoms, &symptom{rendered: o, sign: &sign{needsKey: true, Problem: kube.Problem{
				Rule: idName, Fault: kube.Duplicate, Warning: true, Field: field, Value: o.Name,
				Message: fmt.Sprintf("the release has more than one %s called %s, and only one can exist", o.Kind, kube.Show(o.Name)),
			}}})
		}
		taken[id] = true
	}
	return symptoms
}
