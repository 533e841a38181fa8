package rules

import (
	"reflect"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"helm-tweak/model"
	"helm-tweak/render/check/internal/blame"
	"helm-tweak/render/check/internal/finding"
	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/internal/kube"
	"helm-tweak/render/internal/spelling"
)

// shadowedVariables finds a variable that a later one of the same name replaces.
func shadowedVariables(o probe.Rendered) (objectProblems []*probe.ObjectProblem) {
	for field, c := range o.Containers() {
		next := map[string]int{}
		for i, v := range slices.Backward(c.Env) {
			later, repeated := next[v.Name]
			next[v.Name] = i
			if !repeated || v.Name == "" || reflect.DeepEqual(v, c.Env[later]) ||
				slices.ContainsFunc(c.Env[i+1:later+1], func(user corev1.EnvVar) bool { return slices.Contains(references(user.Value), v.Name) }) {
				continue
			}
			pr := suspect(o.Object, field.Child("env").Item(i), "the container %s defines %s again further down, and the later one wins", c.Name, v.Name)
			pr.Own, pr.Entry, pr.Explains = true, v.Name, field.Child("env").Item(later).Child("name")
			switch j := slices.IndexFunc(o.Problems, func(p kube.Problem) bool { return p.Field.Equal(pr.Explains) }); {
			case o.Faulty(pr.Field) && !o.Faulty(pr.Field.Child("name")), j >= 0 && !o.Problems[j].Warning:
				continue
			case j >= 0:
				pr.Message += "; also, " + o.Problems[j].Message
			}
			objectProblems = append(objectProblems, pr)
		}
	}
	return objectProblems
}

var variableReference = spelling.Pattern(`\$\$|\$\(([^()]+)\)`)

// references returns the names that the kubelet looks up in a text. $$ escapes one.
func references(text string) (names []string) {
	if !strings.Contains(text, "$(") {
		return nil
	}
	for _, parts := range variableReference().FindAllStringSubmatch(text, -1) {
		if parts[1] != "" {
			names = append(names, parts[1])
		}
	}
	return names
}

// earlyReferences finds a $(NAME) in a variable that comes before the one of that name.
func earlyReferences(objects []probe.Rendered) (problems []*probe.Problem) {
	for _, o := range objects {
		for field, c := range o.Containers() {
			first := sync.OnceValue(func() map[string]int {
				places := map[string]int{}
				for i, v := range slices.Backward(c.Env) {
					places[v.Name] = i
				}
				return places
			})
			for i, v := range c.Env {
				for _, name := range references(v.Value) {
					if first()[name] <= i || mayImport(o, c, name, objects) {
						continue
					}
					pr := suspect(o.Object, field.Child("env").Item(i).Child("value"),
						"the container %s defines %s only after %s, so $(%s) stays as it is written", c.Name, name, v.Name, name)
					pr.Own, pr.Evidence = true, name
					problems = append(problems, &probe.Problem{Rendered: o, ObjectProblem: pr})
					break
				}
			}
		}
	}
	return problems
}

// fixOrder moves a variable above the one that refers to it, if both are in one list of the user's.
func fixOrder(in *probe.Inputs, pr *probe.Problem, c blame.Cause) []finding.Proposal {
	user := c.Key.Parent()
	if pr.Evidence == "" || !user.Last().IsIndex() {
		return nil
	}
	for key, item := range itemsAt(in.User, user.Parent()) {
		if key.Last().Index() > user.Last().Index() && textAt(item, "name") == pr.Evidence {
			return []finding.Proposal{finding.Propose("Move "+pr.Evidence+" above it", true, model.Move(key, user.Last().Index()))}
		}
	}
	return nil
}

// An envSource is one item of envFrom.
type envSource struct{ kind, name, prefix string }

func envSources(c *corev1.Container) (sources []envSource) {
	for _, from := range c.EnvFrom {
		if from.SecretRef != nil {
			sources = append(sources, envSource{"Secret", from.SecretRef.Name, from.Prefix})
		} else if from.ConfigMapRef != nil {
			sources = append(sources, envSource{"ConfigMap", from.ConfigMapRef.Name, from.Prefix})
		}
	}
	return sources
}

// mayImport reports whether envFrom, which comes before env, may define a variable.
func mayImport(o probe.Rendered, c *corev1.Container, name string, objects []probe.Rendered) bool {
	return slices.ContainsFunc(envSources(c), func(from envSource) bool {
		key, fits := strings.CutPrefix(name, from.prefix)
		keys := dataKeys(o, objects, from.kind, from.name)
		return fits && (keys == nil || slices.Contains(keys, key))
	})
}
