package rules

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render/check/internal/finding"
	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/internal/kube"
)

// receiversInFile finds the routes of an Alertmanager's configuration that send to no receiver.
func receiversInFile(t probe.Text) (objectProblems []*probe.ObjectProblem) {
	config := configIn(t, "receivers", "route")
	fields, _ := unknownReceivers(config, nil)
	for _, field := range fields {
		name := probe.ScalarText(probe.ValueAt(config, field))
		objectProblems = append(objectProblems, &probe.ObjectProblem{Paired: true, Evidence: name, Subjects: []string{name}, Problem: kube.Problem{Message: fmt.Sprintf(
			"in %s, %s names %s, which is not among the receivers, so Alertmanager refuses the file", kube.FieldName(t.Field), field, kube.Show(name))}})
	}
	return objectProblems
}

// receiversInConfig is receiversInFile for the operator's resource.
func receiversInConfig(o probe.Rendered) (objectProblems []*probe.ObjectProblem) {
	if !o.Is(monitoringGroup, "AlertmanagerConfig") {
		return nil
	}
	fields, names := unknownReceivers(o.Tree, model.Keys("spec"))
	for _, field := range fields {
		name := probe.ScalarText(probe.ValueAt(o.Tree, field))
		pr := suspect(o.Object, field, "the route names %s, which is not among the receivers", kube.Show(name))
		pr.Fault, pr.Use = kube.Dangling, nearestName(name, names)
		objectProblems = append(objectProblems, pr)
	}
	return objectProblems
}

// unknownReceivers returns the names that are defined, and for each other one the first field of a route that has it.
func unknownReceivers(tree model.Values, root model.Path) (fields []model.Path, names []string) {
	if _, listed := probe.ValueAt(tree, root.Child("receivers")).([]any); !listed {
		return nil, nil
	}
	for _, receiver := range itemsAt(tree, root.Child("receivers")) {
		names = append(names, fmt.Sprint(probe.ValueAt(receiver, model.Keys("name"))))
	}
	if slices.ContainsFunc(names, isDeferred) {
		return nil, nil
	}
	seen := slices.Clone(names)
	for route := range routesIn(tree, root) {
		// The operator adds the receivers of other resources as namespace/resource/name.
		name := textAt(probe.ValueAt(tree, route), "receiver")
		if name != "" && !isDeferred(name) && strings.Count(name, "/") != 2 && !slices.Contains(seen, name) {
			fields, seen = append(fields, route.Child("receiver")), append(seen, name)
		}
	}
	return fields, names
}

// routesIn yields the fields of an Alertmanager's routes, the outer ones first.
func routesIn(tree model.Values, root model.Path) iter.Seq[model.Path] {
	return func(yield func(model.Path) bool) {
		for routes := []model.Path{root.Child("route")}; len(routes) > 0 && yield(routes[0]); routes = routes[1:] {
			for inner := range itemsAt(tree, routes[0].Child("routes")) {
				routes = append(routes, inner)
			}
		}
	}
}

// restoredItem proposes to add the chart's item of a name to the list that replaced it.
func restoredItem(in *probe.Inputs, key model.Path, name string) []finding.Proposal {
	list, _ := probe.ValueAt(in.User, key).([]any)
	for _, item := range itemsAt(in.Chart.Defaults(), key) {
		if list != nil && name != "" && textAt(item, "name") == name {
			return []finding.Proposal{finding.Propose("Keep the chart's "+kube.Show(name), false, model.Insert(key.Item(len(list)), item))}
		}
	}
	return nil
}
