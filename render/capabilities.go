package render

import (
	"bytes"
	"fmt"
	"slices"

	"helm.sh/helm/v3/pkg/chartutil"
	"k8s.io/apimachinery/pkg/util/version"

	"helm-tweak/render/internal/kube"
	"helm-tweak/render/internal/merge"
	"helm-tweak/render/internal/spelling"
)

// An APISet says what .Capabilities.APIVersions starts from.
type APISet int

// The sets.
const (
	// HelmAPIs are those of helm template: every version that Helm was built with, removed or not, and no kinds.
	HelmAPIs APISet = iota
	// ClusterAPIs are the versions and kinds that the Kubernetes version serves, as helm install finds them.
	ClusterAPIs
	// HelmAndClusterAPIs are both, as helm template has them once it is told of a cluster's.
	HelmAndClusterAPIs
)

// KubeVersion returns the version of Kubernetes to assume for the chart: the
// nearest to the default that it allows. The note is empty if that is the default.
func (c *Chart) KubeVersion() (guess, note string) {
	wanted := c.helm.Metadata.KubeVersion
	if wanted == "" || chartutil.IsCompatibleRange(wanted, DefaultKubeVersion) {
		return DefaultKubeVersion, ""
	}
	usual := int(version.MustParseGeneric(DefaultKubeVersion).Minor())
	for distance := 1; distance <= usual; distance++ {
		for _, minor := range []int{usual - distance, usual + distance} {
			if guess = fmt.Sprintf("1.%d.0", minor); chartutil.IsCompatibleRange(wanted, guess) {
				return guess, fmt.Sprintf("the chart requires kubeVersion %s, so Kubernetes %s is assumed; --kube-version names your cluster's", wanted, guess)
			}
		}
	}
	return DefaultKubeVersion, ""
}

// AskedAPIs lists the APIs beyond Kubernetes' own that the templates may ask the
// cluster about, as group/version or group/version/Kind. The caller must not change it.
func (c *Chart) AskedAPIs() []string { return c.askedAPIs() }

var quotedAPI = spelling.Pattern(`"(([a-z0-9-]+(?:\.[a-z0-9-]+)+)/v\d+(?:(?:alpha|beta)\d+)?(?:/[A-Z]\w*)?)"`)

func findAskedAPIs(members []merge.Member) (apis []string) {
	for _, m := range members {
		for _, f := range m.Chart.Templates {
			// The second is how the helpers of library charts are named.
			if !bytes.Contains(f.Data, []byte("APIVersions")) && !bytes.Contains(f.Data, []byte("apiVersions.has")) {
				continue
			}
			for _, match := range quotedAPI().FindAllSubmatch(f.Data, -1) {
				if !kube.IsBuiltInGroup(string(match[2])) {
					apis = append(apis, string(match[1]))
				}
			}
		}
	}
	slices.Sort(apis)
	return slices.Clip(slices.Compact(apis))
}
