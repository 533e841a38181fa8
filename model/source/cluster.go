package source

import (
	"helm-tweak/model/source/helmfile"
	"helm-tweak/model/source/kustomize"
)

// SeesCluster reports whether a release's tool tells Helm which APIs the cluster has.
// The others run helm template as it is, and so does Argo CD for a source that lists its own.
func SeesCluster(r *Release) bool {
	return r.Tool != Helm && r.Tool != helmfile.Tool && r.Tool != kustomize.Tool && len(r.APIVersions) == 0
}
