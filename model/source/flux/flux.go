// Package flux reads Flux's HelmReleases, and follows its Kustomizations and
// ResourceSets to all that a cluster would get.
package flux

import (
	"helm-tweak/model/source/internal/release"
)

// Tool names Flux's helm-controller.
const Tool release.Tool = "flux"

const (
	helmGroup      = "helm.toolkit.fluxcd.io"
	kustomizeGroup = "kustomize.toolkit.fluxcd.io"
	sourceGroup    = "source.toolkit.fluxcd.io"
)

const operatorGroup = "fluxcd.controlplane.io"

// Driver reads HelmReleases, and the Kustomizations and ResourceSets that apply objects.
var Driver = release.Driver{
	Tool: Tool,
	Kinds: []release.Kind{
		{Group: helmGroup, Name: "HelmRelease", Role: release.IsRelease, Read: readHelmRelease, Inputs: addHelmRelease, AlwaysBuilt: true},
		{Group: kustomizeGroup, Name: "Kustomization", Role: release.AppliesObjects, Inputs: addFluxKustomization},
		{Group: operatorGroup, Name: "ResourceSet", Role: release.AppliesObjects, Read: readResourceSet, Inputs: addResourceSet},
	},
	RefersTo: []string{"HelmChart", "HelmRepository", "OCIRepository", "GitRepository", "Bucket", "ArtifactGenerator"},
	Indexes: func(text string) bool {
		return installations.Mentions(text) || kustomizeControllers.Mentions(text) || namesInstance.In(text)
	},
	Find: find,
	Helm: helmOf, Upgrade: upgradeOf,
}
