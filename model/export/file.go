package export

import (
	"helm-tweak/model"
	"helm-tweak/model/helm"
)

func writeYAML(values model.Values, o Options) (Output, error) {
	return Output{Text: o.layout.YAML(values)}, nil
}

func writeJSON(values model.Values, o Options) (Output, error) {
	return Output{Text: o.layout.JSON(values, "  ") + "\n"}, nil
}

// readFile is the call that Helm makes for a values file.
func readFile(text string, o Options) (model.Values, error) {
	return helm.For(o.Helm).ReadValues([]byte(text))
}
