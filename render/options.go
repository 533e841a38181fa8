package render

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"helm.sh/helm/v3/pkg/chartutil"
)

// The values that zero Options stand for.
const (
	DefaultReleaseName = "release-name"
	DefaultNamespace   = "default"
	// DefaultKubeVersion is the version of the linked k8s.io/api.
	DefaultKubeVersion = "1.37.0"
	DefaultTimeout     = 10 * time.Second
	DefaultMemoryLimit = 1 << 30
)

// Options are the flags of helm template that shape its output, and the limits
// of one render.
type Options struct {
	ReleaseName string
	Namespace   string
	KubeVersion string
	// APIVersions are added to those that APIs stands for.
	APIVersions          []string
	APIs                 APISet
	IncludeCRDs          bool
	ShowOnly             []string
	SkipSchemaValidation bool
	SkipTests            bool
	NoHooks              bool
	Timeout              time.Duration
	MemoryLimit          int64 // in bytes

	// PostRenderer is the program and arguments of --post-renderer.
	PostRenderer []string
	Kustomize    *Kustomize
	// Facts, if set, are those of the real cluster. Its APIs take the place of those that the version serves.
	Facts *Facts

	kubeVersionNote string
}

func (o Options) resolved(c *Chart) (Options, error) {
	o.ReleaseName = cmp.Or(o.ReleaseName, DefaultReleaseName)
	o.Namespace = cmp.Or(o.Namespace, DefaultNamespace)
	if o.KubeVersion == "" {
		o.KubeVersion, o.kubeVersionNote = c.KubeVersion()
	}
	o.Timeout = cmp.Or(o.Timeout, DefaultTimeout)
	o.MemoryLimit = cmp.Or(o.MemoryLimit, DefaultMemoryLimit)
	o.APIVersions, o.ShowOnly = slices.Clone(o.APIVersions), slices.Clone(o.ShowOnly)
	if _, err := chartutil.ParseKubeVersion(o.KubeVersion); err != nil {
		return o, fmt.Errorf("%q is not a Kubernetes version; give one such as %s", o.KubeVersion, DefaultKubeVersion)
	}
	if o.Timeout < 0 || o.MemoryLimit < 0 {
		return o, fmt.Errorf("the time and memory limits must be positive")
	}
	return o, nil
}
