package rules

import (
	"strings"

	"helm-tweak/model"
	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/internal/kube"
)

// sharedObjects finds an object that another release of the cluster has too.
// The message names no object, so that those of one cause make one finding.
func sharedObjects(trials *probe.Trials, observed *probe.Observation) (problems []*probe.Problem) {
	field := model.Keys("metadata", "name")
	for _, o := range observed.Objects {
		claim, shared := trials.ClaimOn(o)
		if !shared || o.Faulty(field) {
			continue
		}
		consequence := "they overwrite each other's"
		if claim.Refused {
			consequence = "the second is refused, unless it takes the object from the first"
		}
		const mostNamed = 4
		named := strings.Join(claim.Releases[:min(len(claim.Releases), mostNamed)], ", ")
		if len(claim.Releases) > mostNamed {
			named += ", …"
		}
		pr := suspect(o.Object, field, "several releases of one cluster (%s) make the same object, and only one can own it: %s", named, consequence)
		pr.Fault, pr.OnSwitch, pr.Warning, pr.Evidence = kube.Conflict, true, !claim.Refused, "shared "+o.Name
		problems = append(problems, &probe.Problem{Rendered: o, ObjectProblem: pr})
	}
	return problems
}
