package rules

import (
	"fmt"

	"helm-tweak/model"
	"helm-tweak/render/check/internal/finding"
	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/internal/kube"
)

func nameRule(helm model.HelmChoice) Rule {
	return Rule{
		ID:     finding.RuleName,
		Doc:    "The name of an object, container, port or volume is malformed, too long or taken, be it by another release.",
		Relate: func(objects []probe.Rendered) []*probe.Problem { return collidingNames(objects, kube.ApplyOf(helm)) },
		Survey: sharedObjects,
		Fix:    fixSuggested,
	}
}

// collidingNames finds two objects of one name, as when a chart cuts long names
// to length. An install that creates each object fails on the second, and one
// that applies them keeps the last. Hooks are replaced, so they may collide.
func collidingNames(objects []probe.Rendered, apply kube.Apply) (problems []*probe.Problem) {
	taken := map[probe.ObjectID]bool{}
	field := model.Keys("metadata", "name")
	for _, o := range objects {
		id := o.ObjectID()
		if o.Name == "" || o.Manifest.Hook || o.Faulty(field) {
			continue
		}
		if taken[id] {
			pr := suspect(o.Object, field, "the release has more than one %s called %s, and only one can exist", o.Kind, kube.Show(o.Name))
			pr.Fault, pr.OnSwitch, pr.Warning = kube.Duplicate, true, apply.ServerSide || apply.ArgoCD
			if apply.OnlyUnder != 0 {
				pr.Message += fmt.Sprintf("; %s refuses to install it", apply.OnlyUnder.Other())
			}
			problems = append(problems, &probe.Problem{Rendered: o, ObjectProblem: pr})
		}
		taken[id] = true
	}
	return problems
}
