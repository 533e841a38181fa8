package helm

import (
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v4/pkg/chart/common"
	chart4 "helm.sh/helm/v4/pkg/chart/v2"
)

// Conversions share the bytes of files and the trees of values.

// Empty returns a chart with a name and nothing else.
func Empty() *chart.Chart { return &chart.Chart{Metadata: &chart.Metadata{Name: "empty"}} }

// each keeps nil apart from empty, as templates can.
func each[A, B any](from []*A, convert func(*A) *B) []*B {
	if from == nil {
		return nil
	}
	to := make([]*B, len(from))
	for i, item := range from {
		if item != nil {
			to[i] = convert(item)
		}
	}
	return to
}

// toFour converts a chart. A merge of values needs no files.
func toFour(c *chart.Chart, withFiles bool) *chart4.Chart {
	m := c.Metadata
	to := &chart4.Chart{Values: c.Values, Schema: c.Schema, Metadata: &chart4.Metadata{
		Name: m.Name, Home: m.Home, Sources: m.Sources, Version: m.Version, Description: m.Description, Keywords: m.Keywords,
		Icon: m.Icon, APIVersion: m.APIVersion, Condition: m.Condition, Tags: m.Tags, AppVersion: m.AppVersion,
		Deprecated: m.Deprecated, Annotations: m.Annotations, KubeVersion: m.KubeVersion, Type: m.Type,
		Maintainers:  each(m.Maintainers, func(from *chart.Maintainer) *chart4.Maintainer { return new(chart4.Maintainer(*from)) }),
		Dependencies: each(m.Dependencies, func(from *chart.Dependency) *chart4.Dependency { return new(chart4.Dependency(*from)) }),
	}}
	if withFiles {
		file := func(f *chart.File) *common.File { return &common.File{Name: f.Name, Data: f.Data} }
		to.Raw, to.Templates, to.Files = each(c.Raw, file), each(c.Templates, file), each(c.Files, file)
	}
	for _, d := range c.Dependencies() {
		to.AddDependency(toFour(d, withFiles))
	}
	return to
}

func fromFour(c *chart4.Chart) *chart.Chart {
	file := func(f *common.File) *chart.File { return &chart.File{Name: f.Name, Data: f.Data} }
	to := &chart.Chart{Values: c.Values, Schema: c.Schema, Raw: each(c.Raw, file), Templates: each(c.Templates, file), Files: each(c.Files, file)}
	if m := c.Metadata; m != nil {
		to.Metadata = &chart.Metadata{
			Name: m.Name, Home: m.Home, Sources: m.Sources, Version: m.Version, Description: m.Description, Keywords: m.Keywords,
			Icon: m.Icon, APIVersion: m.APIVersion, Condition: m.Condition, Tags: m.Tags, AppVersion: m.AppVersion,
			Deprecated: m.Deprecated, Annotations: m.Annotations, KubeVersion: m.KubeVersion, Type: m.Type,
			Maintainers:  each(m.Maintainers, func(from *chart4.Maintainer) *chart.Maintainer { return new(chart.Maintainer(*from)) }),
			Dependencies: each(m.Dependencies, func(from *chart4.Dependency) *chart.Dependency { return new(chart.Dependency(*from)) }),
		}
	}
	if lock := c.Lock; lock != nil {
		to.Lock = &chart.Lock{Generated: lock.Generated, Digest: lock.Digest,
			Dependencies: each(lock.Dependencies, func(from *chart4.Dependency) *chart.Dependency { return new(chart.Dependency(*from)) })}
	}
	for _, d := range c.Dependencies() {
		to.AddDependency(fromFour(d))
	}
	return to
}
