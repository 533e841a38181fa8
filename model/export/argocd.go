package export

import (
	"encoding/json"
	"os"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"helm-tweak/model"
)

var (
	argoValues     = model.Keys("spec", "source", "helm", "valuesObject")
	argoParameters = model.Keys("spec", "source", "helm", "parameters")
)

func writeArgoCD(values model.Values, o Options) (Output, error) {
	return Output{Text: o.layout.Under(argoValues).YAML(model.With(nil, argoValues, values)), Notes: nullNotes(values)}, nil
}

// readArgoCD follows Argo CD, which turns the object into a file for Helm.
func readArgoCD(text string, o Options) (model.Values, error) {
	object, err := fieldAsJSON(text, argoValues)
	if err != nil {
		return nil, err
	}
	file, err := yaml.JSONToYAML(object)
	if err != nil {
		return nil, err
	}
	return readFile(string(file), o)
}

func writeParameters(values model.Values, o Options) (Output, error) {
	flags, err := assignments(values, o, carrier{fits: fitsArgument, plainOnly: true})
	if err != nil {
		return Output{}, err
	}
	// Argo CD's own order of fields is not the alphabet's.
	var b strings.Builder
	b.WriteString("spec:\n  source:\n    helm:\n      parameters:")
	var previous model.Path
	for _, a := range flags {
		for _, line := range commentsOnTheWay(o.layout, previous, a.path) {
			b.WriteString("\n        " + line)
		}
		previous = a.path
		b.WriteString("\n        - name: " + model.FormatInline(a.name))
		b.WriteString("\n          value: " + model.FormatInline(strings.ReplaceAll(a.value, "$", "$$")))
		if a.kind == model.FlagString {
			b.WriteString("\n          forceString: true")
		}
	}
	if len(flags) == 0 {
		b.WriteString(" []")
	}
	return Output{Text: b.String() + "\n"}, nil
}

// commentsOnTheWay returns the comments of the keys that lead to p but not to
// the parameter before it.
func commentsOnTheWay(l model.Layout, previous, p model.Path) []string {
	var lines []string
	for i := range p {
		if !previous.HasPrefix(p[:i+1]) {
			c := l.At(p[:i+1]).Comments()
			lines = slices.Concat(lines, c.Above, c.Beside, c.Below)
		}
	}
	return slices.DeleteFunc(lines, func(line string) bool { return line == "" })
}

// readParameters takes the parameters last to first. Argo CD's order is random,
// and the planner has tried the written one.
func readParameters(text string, o Options) (model.Values, error) {
	list, err := fieldAsJSON(text, argoParameters)
	if err != nil {
		return nil, err
	}
	var parameters []struct {
		Name, Value string
		ForceString bool
	}
	if err := json.Unmarshal(list, &parameters); err != nil {
		return nil, err
	}
	var flags []model.Flag
	for _, p := range slices.Backward(parameters) {
		value := os.Expand(p.Value, func(name string) string { return map[string]string{"$": "$"}[name] })
		if !strings.HasPrefix(value, "{") || !strings.HasSuffix(value, "}") {
			value = strings.NewReplacer(`\,`, `\,`, `,`, `\,`).Replace(value)
		}
		flag := model.Flag{Kind: model.FlagSet, Arg: p.Name + "=" + value}
		if p.ForceString {
			flag.Kind = model.FlagString
		}
		flags = append(flags, flag)
	}
	return applyFlags(o.Helm, flags)
}
