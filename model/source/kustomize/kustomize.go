// Package kustomize builds kustomizations, and tells which file made which part of
// each object. It also reads their helmCharts.
package kustomize

import (
	"helm-tweak/model"
	"helm-tweak/model/helm"
	"helm-tweak/model/source/internal/release"
)

// Tool is the tool of a kustomization's helmCharts.
const Tool release.Tool = "kustomize"

// Driver has no Find: package flux chooses the folders to build, since any may hold Flux Kustomizations.
var Driver = release.Driver{Tool: Tool, Helm: kustomizeHelm, PassesFiles: true, Upgrade: func(*release.Release) helm.Upgrade {
	return helm.Upgrade{Install: true, CreateNamespace: true, TakeOwnership: true, Reconciles: true, Values: helm.ResetValues, Manager: "kubectl", Sync: &helm.Sync{}}
}}

func kustomizeHelm(*release.Release) model.HelmChoice {
	choice := helm.Default()
	choice.Apply = helm.ClientSide // it only runs helm template
	return choice
}
