package rules

import (
	"fmt"

	"helm-tweak/model"
	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/internal/kube"
)

// defaultMark makes one of Grafana's data sources the default.
const defaultMark = "isDefault"

// twoDefaultDatasources finds a second default among the data sources of one
// Grafana organisation. Grafana counts them over all its provisioning files.
func twoDefaultDatasources(objects []probe.Rendered) (problems []*probe.Problem) {
	first := map[[2]string]string{} // by namespace and organisation
	for _, o := range objects {
		if o.Kind != "ConfigMap" && o.Kind != "Secret" {
			continue
		}
		for _, t := range o.Texts() {
			for _, source := range itemsAt(configIn(t, defaultMark, "datasources"), model.Keys("datasources")) {
				if probe.ValueAt(source, model.Keys(defaultMark)) != true {
					continue
				}
				name, organisation := textAt(source, "name"), probe.ValueAt(source, model.Keys("orgId"))
				id := [2]string{o.TargetNamespace, fmt.Sprint(organisation)}
				if organisation == nil || id[1] == "0" {
					id[1] = "1"
				}
				other, taken := first[id]
				if !taken {
					first[id] = name
					continue
				}
				problems = append(problems, &probe.Problem{Rendered: o, ObjectProblem: &probe.ObjectProblem{
					OnSwitch: true, Evidence: defaultMark, Subjects: []string{other, name},
					Likely: func(n probe.Node) bool { return n.Key.Last().Key() == defaultMark && n.Value == true },
					Problem: kube.Problem{Fault: kube.Conflict, Warning: true, Field: t.Field, Message: fmt.Sprintf(
						"the data sources %s and %s are both the default of one organisation, so Grafana refuses to provision any", kube.Show(other), kube.Show(name))},
				}})
			}
		}
	}
	return problems
}
