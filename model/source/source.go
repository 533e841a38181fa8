// Package source reads Helm releases out of a repository: which chart, which name
// and namespace, and the layers of values that the deploying tool would give to
// Helm. The layers are documents of those files, so editing one edits the manifest.
//
// To add a tool, write a package with a release.Driver, and list that in tools.
package source

import (
	"helm-tweak/model"
	"helm-tweak/model/source/argocd"
	"helm-tweak/model/source/controllers"
	"helm-tweak/model/source/declared"
	"helm-tweak/model/source/envfiles"
	"helm-tweak/model/source/flux"
	"helm-tweak/model/source/helmfile"
	"helm-tweak/model/source/internal/manifest"
	"helm-tweak/model/source/internal/release"
	"helm-tweak/model/source/kustomize"
	"helm-tweak/model/source/terraform"
	"helm-tweak/model/source/tree"
	"helm-tweak/model/source/unevaluated"
)

// tools is the one list of the tools that declare releases, in the order in which they look for them.
var tools = release.NewRegistry(
	flux.Driver,
	kustomize.Driver,
	helmfile.Driver,
	controllers.FleetDriver,
	controllers.K3sDriver,
	controllers.OperatorDriver,
	controllers.KubeappsDriver,
	argocd.Driver,
	terraform.Driver,
	declared.Driver,
	unevaluated.Driver,
	envfiles.Driver, // last, since it takes the charts that no other deploys
)

// Open returns the repository around a file or folder. That is its git checkout.
// Without one, it is the working directory if path lies below that, and else
// the path's own folder. Nothing is read until it is needed.
func Open(path string) *Repository { return release.NewRepository(tree.Open(path), tools) }

// The tools' packages make these types, and this one imports those packages, so
// the types are defined below both.
type (
	// A Repository is the manifests around a release.
	Repository = release.Repository
	// Programs are what a repository cannot do by itself.
	Programs = release.Programs
	// Rendered is one manifest of a chart.
	Rendered = release.Rendered
	// A ReadFunc returns a file's contents: from the disk, from unsaved edits or from a git revision.
	ReadFunc = tree.ReadFunc
	// A Catalog is every release of a repository.
	Catalog = release.Catalog
	// A Skip is something that may declare releases, and cannot be evaluated.
	Skip = release.Skip
	// A Release is one Helm release that a repository asks for.
	Release = release.Release
	// A Tool is what turns a declaration into a release.
	Tool = release.Tool
	// A ChartRef says where a release's chart is.
	ChartRef = release.ChartRef
	// A GitRef is a git repository, and the revision that a source asks for.
	GitRef = release.GitRef
	// An OCIRef picks an artifact otherwise than Helm does.
	OCIRef = release.OCIRef
	// An Unmodelled is a field that may change a release, and that is not applied here.
	Unmodelled = release.Unmodelled
	// ChartFiles is what a release needs to know of its loaded chart.
	ChartFiles = release.ChartFiles
	// An Environment is a name for a values file.
	Environment = release.Environment
	// Values are what a tool would give to Helm.
	Values = release.Values
	// A Place is where a layer is written.
	Place = release.Place
	// A Fault is a way in which a manifest fails to pass its values to Helm.
	Fault = release.Fault
	// An EntryRefusal says why a --set entry cannot give a value.
	EntryRefusal = release.EntryRefusal
	// A Grade says what a fault leads to.
	Grade = release.Grade
)

// The grades.
const (
	Refused   = release.Refused
	Suspect   = release.Suspect
	Unchecked = release.Unchecked
	Optional  = release.Optional
)

// The tools that callers tell from the others. Helm stands for a chart with a values file for each environment.
const (
	ArgoCD    = argocd.Tool
	Flux      = flux.Tool
	Helm      = release.Helm
	Kustomize = kustomize.Tool
)

// ErrGone is the error of Reread for a release that its files no longer hold.
var ErrGone = release.ErrGone

// OriginLabels are those in which Flux puts a HelmRelease's name and namespace.
var OriginLabels = flux.OriginLabels

// IsManifestName reports whether a file's name is that of YAML or JSON.
func IsManifestName(name string) bool { return tree.IsManifestName(name) }

// IsTemplate reports whether a file, given by its absolute path, is one of a chart's templates.
func IsTemplate(file string) bool { return tree.IsTemplate(file) }

// MayDiffer reports whether two versions of a release could have other values,
// given the files that differ between them, named as the repository names them.
func MayDiffer(a, b *Release, changed map[string]bool) bool { return release.MayDiffer(a, b, changed) }

// UnmodelledChanges returns the fields that are not applied here, and in which two versions of a release differ.
func UnmodelledChanges(before, after *Release) []Unmodelled {
	return release.UnmodelledChanges(before, after)
}

// PointerTo spells a path as a JSON patch does.
func PointerTo(p model.Path) string { return manifest.PointerTo(p) }
