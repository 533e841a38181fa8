package helm

import (
	"helm.sh/helm/v3/pkg/chart"
)

// An SDK is one version's own code behind common types. Charts are held as
// Helm 3's struct under either version, since the two have the same fields.
type SDK interface {
	// ReadValues reads a file given with -f, or a chart's values.yaml.
	ReadValues(data []byte) (map[string]any, error)
	// MergesDocuments reports whether ReadValues reads past the first YAML document.
	MergesDocuments() bool
	// SetFlag applies one argument of a flag such as "set-json" to the tree.
	// Read gives the contents of a file that "set-file" names.
	SetFlag(flag, arg string, tree map[string]any, read func(name []rune) (any, error)) error

	// Load reads a folder or an archive, and LoadFiles a chart in memory. After a
	// fault in one file, the chart still holds them all in Raw.
	Load(path string) (*chart.Chart, error)
	LoadFiles(files []*chart.File) (*chart.Chart, error)
	// Prepare applies aliases, conditions, tags and import-values. It may change c.
	Prepare(c *chart.Chart, user map[string]any) (*chart.Chart, error)
	// Coalesce lays the user's values over a prepared chart's defaults.
	Coalesce(c *chart.Chart, user map[string]any) (map[string]any, error)
	// DropsNullDefaults reports whether Coalesce leaves out the defaults that are
	// null. It keeps those of a subchart once the user sets any key of that one.
	DropsNullDefaults() bool

	// DefaultAPIs are those that helm template takes every cluster to have.
	DefaultAPIs() []string
	// Capabilities returns .Capabilities for a cluster with these APIs and no others.
	Capabilities(kubeVersion string, apiVersions []string) (Capabilities, error)
	// ServerCapabilities is Capabilities with a version as a server reports it, which Helm passes on unread.
	ServerCapabilities(v ServerVersion, apiVersions []string) Capabilities
	// Release returns .Release. For helm template, it is revision 1 and no upgrade.
	Release(name, namespace string, revision int, isUpgrade bool) map[string]any
	// Typed gives a map the type of .Values, whose methods templates can call.
	Typed(m map[string]any) any
	// Encoders names the template functions that turn a value into text.
	Encoders() []string
	// Render runs a prepared chart's templates over .Values, .Release and .Capabilities.
	// The lookup may be nil.
	Render(c *chart.Chart, top map[string]any, lookup Lookup) (map[string]string, error)

	// Split cuts a template's output into documents.
	Split(text string) []Part
	// InstallRank orders kinds. Those without a place, at 0, come last.
	InstallRank(kind string) int
	// PostRenderer returns how documents travel to a post-renderer and back, or
	// nil if it is simply given what helm template prints, less the hooks.
	PostRenderer() *Envelope
	// AppliesServerSide reports whether helm install uses server-side apply by default.
	AppliesServerSide() bool
	// ReplaceFlag is the flag of helm upgrade that sends each object whole.
	ReplaceFlag() string
}

// For returns a version's SDK.
func For(v Version) SDK {
	if v == Four {
		return four{}
	}
	return three{}
}

// Capabilities are what a chart is told of the cluster.
type Capabilities struct {
	// Object is .Capabilities, a pointer to the SDK's own type.
	Object any
	// KubeVersion is what the kubeVersion of Chart.yaml is held against.
	KubeVersion string
}

// A ServerVersion is what a cluster says of its own version.
type ServerVersion struct{ Version, Major, Minor string }

func ranks(order []string) map[string]int {
	ranks := make(map[string]int, len(order))
	for i, kind := range order {
		ranks[kind] = i - len(order)
	}
	return ranks
}
