package helm

import (
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"
	"helm.sh/helm/v3/pkg/releaseutil"
	"helm.sh/helm/v3/pkg/strvals"
	"sigs.k8s.io/yaml"
)

type three struct{}

func (three) ReadValues(data []byte) (map[string]any, error) {
	values := map[string]any{}
	err := yaml.Unmarshal(data, &values)
	return values, err
}

func (three) MergesDocuments() bool { return false }

func (three) SetFlag(flag, arg string, tree map[string]any, read func([]rune) (any, error)) error {
	switch flag {
	case "set-json":
		return strvals.ParseJSON(arg, tree)
	case "set-string":
		return strvals.ParseIntoString(arg, tree)
	case "set-file":
		return strvals.ParseIntoFile(arg, tree, read)
	case "set-literal":
		return strvals.ParseLiteralInto(arg, tree)
	}
	return strvals.ParseInto(arg, tree)
}

func (three) Load(path string) (*chart.Chart, error) { return loader.Load(path) }

func (three) LoadFiles(files []*chart.File) (*chart.Chart, error) {
	return loader.LoadFiles(each(files, func(f *chart.File) *loader.BufferedFile {
		return &loader.BufferedFile{Name: f.Name, Data: f.Data}
	}))
}

func (three) Prepare(c *chart.Chart, user map[string]any) (*chart.Chart, error) {
	return c, chartutil.ProcessDependenciesWithMerge(c, user)
}

func (three) Coalesce(c *chart.Chart, user map[string]any) (map[string]any, error) {
	return chartutil.CoalesceValues(c, user)
}

func (three) DropsNullDefaults() bool { return false }

func (three) DefaultAPIs() []string { return chartutil.DefaultCapabilities.APIVersions }

func (three) Capabilities(kubeVersion string, apiVersions []string) (Capabilities, error) {
	version, err := chartutil.ParseKubeVersion(kubeVersion)
	if err != nil {
		return Capabilities{}, err
	}
	c := chartutil.DefaultCapabilities.Copy()
	c.KubeVersion, c.APIVersions = *version, apiVersions
	return Capabilities{c, version.String()}, nil
}

func (three) ServerCapabilities(v ServerVersion, apiVersions []string) Capabilities {
	c := chartutil.DefaultCapabilities.Copy()
	c.KubeVersion, c.APIVersions = chartutil.KubeVersion{Version: v.Version, Major: v.Major, Minor: v.Minor}, apiVersions
	return Capabilities{c, c.KubeVersion.String()}
}

func (three) Release(name, namespace string, revision int, isUpgrade bool) map[string]any {
	options := chartutil.ReleaseOptions{Name: name, Namespace: namespace, Revision: revision, IsInstall: !isUpgrade, IsUpgrade: isUpgrade}
	top, _ := chartutil.ToRenderValuesWithSchemaValidation(Empty(), nil, options, nil, true) // nothing to merge, so no error
	release, _ := top["Release"].(map[string]any)
	return release
}

func (three) Typed(m map[string]any) any { return chartutil.Values(m) }

func (three) Encoders() []string { return []string{"toYaml", "toYamlPretty", "toJson", "toToml"} }

func (three) Render(c *chart.Chart, top map[string]any, lookup Lookup) (map[string]string, error) {
	if lookup != nil {
		return engine.RenderWithClientProvider(c, top, lookup)
	}
	return engine.Render(c, top)
}

var installRanks3 = ranks(releaseutil.InstallOrder)

func (three) InstallRank(kind string) int { return installRanks3[kind] }

func (three) PostRenderer() *Envelope { return nil }

func (three) AppliesServerSide() bool { return false }

func (three) ReplaceFlag() string { return "--force" }
