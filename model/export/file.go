package export

import (
	"sigs.k8s.io/yaml"

	"helm-tweak/model"
)

func writeYAML(values model.Values, o Options) (Output, error) {
	return Output{Text: o.layout.YAML(values)}, nil
}

func writeJSON(values model.Values, o Options) (Output, error) {
	return Output{Text: o.layout.JSON(values, "  ") + "\n"}, nil
}

// readFile is the call that Helm makes for a values file.
func readFile(text string, _ Options) (model.Values, error) {
	values := model.Values{}
	err := yaml.Unmarshal([]byte(text), &values)
	return values, err
}
