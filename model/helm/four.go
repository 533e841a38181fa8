package helm

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/common/util"
	"helm.sh/helm/v4/pkg/chart/loader/archive"
	chart4 "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"
	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"
	"helm.sh/helm/v4/pkg/strvals"
)

type four struct{}

func (four) ReadValues(data []byte) (map[string]any, error) {
	return loader.LoadValues(bytes.NewReader(data))
}

func (four) MergesDocuments() bool { return true }

func (four) SetFlag(flag, arg string, tree map[string]any, read func([]rune) (any, error)) error {
	switch flag {
	case "set-json":
		if strings.HasPrefix(strings.TrimSpace(arg), "{") {
			return mergeObject(strings.TrimSpace(arg), tree)
		}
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

// mergeObject is the branch that Helm's cli/values takes before it calls
// strvals. That package is not imported, since it brings the plugin runtime.
func mergeObject(text string, tree map[string]any) error {
	var object map[string]any
	if json.Unmarshal([]byte(text), &object) != nil { // its error may quote a secret
		return errors.New(`an argument that starts with { is a JSON object to Helm 4, and this is none; if a key starts with {, write \{`)
	}
	maps.Copy(tree, loader.MergeMaps(tree, object))
	return nil
}

func (four) Load(path string) (*chart.Chart, error) { return installable(loader.Load(path)) }

func (four) LoadFiles(files []*chart.File) (*chart.Chart, error) {
	return installable(loader.LoadFiles(each(files, func(f *chart.File) *archive.BufferedFile {
		return &archive.BufferedFile{Name: f.Name, Data: f.Data}
	})))
}

// installable refuses the chart formats that the helm command does.
func installable(c *chart4.Chart, err error) (*chart.Chart, error) {
	if c == nil {
		return nil, err
	}
	if err == nil && c.Metadata.APIVersion != chart4.APIVersionV1 && c.Metadata.APIVersion != chart4.APIVersionV2 {
		err = fmt.Errorf("chart.metadata.apiVersion is %q, and Helm 4 installs only v1 and v2", c.Metadata.APIVersion)
	}
	return fromFour(c), err
}

func (four) Prepare(c *chart.Chart, user map[string]any) (*chart.Chart, error) {
	converted := toFour(c, true)
	err := chartutil.ProcessDependencies(converted, user)
	return fromFour(converted), err
}

func (four) Coalesce(c *chart.Chart, user map[string]any) (map[string]any, error) {
	return util.CoalesceValues(toFour(c, false), user)
}

func (four) DropsNullDefaults() bool { return true }

func (four) DefaultAPIs() []string { return common.DefaultCapabilities.APIVersions }

func (four) Capabilities(kubeVersion string, apiVersions []string) (Capabilities, error) {
	version, err := common.ParseKubeVersion(kubeVersion)
	if err != nil {
		return Capabilities{}, err
	}
	c := common.DefaultCapabilities.Copy()
	c.KubeVersion, c.APIVersions = *version, apiVersions
	return Capabilities{c, version.String()}, nil
}

func (four) ServerCapabilities(v ServerVersion, apiVersions []string) Capabilities {
	c := common.DefaultCapabilities.Copy()
	c.KubeVersion, c.APIVersions = common.KubeVersion{Version: v.Version, Major: v.Major, Minor: v.Minor}, apiVersions
	return Capabilities{c, c.KubeVersion.String()}
}

func (four) Release(name, namespace string, revision int, isUpgrade bool) map[string]any {
	options := common.ReleaseOptions{Name: name, Namespace: namespace, Revision: revision, IsInstall: !isUpgrade, IsUpgrade: isUpgrade}
	top, _ := util.ToRenderValuesWithSchemaValidation(toFour(Empty(), false), nil, options, nil, true) // nothing to merge, so no error
	release, _ := top["Release"].(map[string]any)
	return release
}

func (four) Typed(m map[string]any) any { return common.Values(m) }

func (four) Encoders() []string {
	return append(three{}.Encoders(), "mustToYaml", "mustToJson", "mustToToml")
}

func (four) Render(c *chart.Chart, top map[string]any, lookup Lookup) (map[string]string, error) {
	if lookup != nil {
		return engine.RenderWithClientProvider(toFour(c, true), top, lookup)
	}
	return engine.Render(toFour(c, true), top)
}

var installRanks4 = ranks(releaseutil.InstallOrder)

func (four) InstallRank(kind string) int { return installRanks4[kind] }

func (four) PostRenderer() *Envelope { return new(Envelope) }

func (four) AppliesServerSide() bool { return true }

func (four) ReplaceFlag() string { return "--force-replace" }
