package render

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"

	"helm-tweak/model"
)

// WithDependency returns the chart with another version of the dependency that
// has a chart's name, as it would be once its Chart.yaml asks for that.
func (c *Chart) WithDependency(dependency *Chart) (*Chart, error) {
	var raw []*chart.File
	for _, f := range c.helm.Raw {
		switch {
		case f.Name == "Chart.lock" || f.Name == "requirements.lock" || c.dependencyIn(f) == dependency.Name():
		case f.Name == metadataName || f.Name == "requirements.yaml":
			doc, err := model.ParseDocument(f.Name, f.Data)
			if err == nil {
				doc, err = AskFor(doc, dependency.Name(), dependency.Version())
			}
			if err != nil {
				return nil, err
			}
			raw = append(raw, &chart.File{Name: f.Name, Data: doc.Bytes()})
		default:
			raw = append(raw, f)
		}
	}
	for _, f := range dependency.helm.Raw {
		raw = append(raw, &chart.File{Name: path.Join("charts", dependency.Name(), f.Name), Data: f.Data})
	}
	return LoadOptions{Helm: c.version}.loadRaw(c.path, raw)
}

// dependencyIn returns the name of the dependency that a file is, or is a part of.
func (c *Chart) dependencyIn(f *chart.File) string {
	steps := strings.SplitN(f.Name, "/", 3)
	if steps[0] != "charts" || len(steps) == 1 {
		return ""
	}
	if len(steps) == 2 {
		if sub, err := loader.LoadArchive(bytes.NewReader(f.Data)); err == nil {
			return sub.Name()
		}
		return ""
	}
	i := slices.IndexFunc(c.helm.Raw, func(other *chart.File) bool { return other.Name == path.Join("charts", steps[1], metadataName) })
	if i < 0 {
		return ""
	}
	doc, err := model.ParseDocument(metadataName, c.helm.Raw[i].Data)
	if err != nil {
		return ""
	}
	name, _ := doc.Values()["name"].(string)
	return name
}

// AskFor returns a Chart.yaml or requirements.yaml with a version for each of its dependencies that has a name.
func AskFor(doc *model.Document, name, version string) (*model.Document, error) {
	var edits []model.Edit
	dependencies, _ := doc.Values()["dependencies"].([]any)
	for i, dependency := range dependencies {
		if own, _ := model.Lookup(dependency, model.Keys("name")); own == name {
			edits = append(edits, model.Set(model.Keys("dependencies").Item(i).Child("version"), version))
		}
	}
	return doc.Apply(edits...)
}
