package release

import (
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/model/helm"
	"helm-tweak/model/source/internal/manifest"
)

// A Tool is what turns a declaration into a release.
type Tool string

// A Driver is all that is particular to one tool. Only its Tool must be set.
type Driver struct {
	Tool Tool
	// Kinds are the Kubernetes objects with which it declares releases. They are
	// found in any manifest, kustomize build or rendered chart.
	Kinds []Kind
	// RefersTo are the other kinds that it looks up, beside ConfigMaps and Secrets.
	RefersTo []string
	// Indexes reports whether the Index should keep a YAML file that holds none of those kinds.
	Indexes func(text string) bool
	// Find adds what its own files declare, before the unclaimed manifests are read.
	Find func(*Discovery)
	// FindLast adds what follows from the releases found so far, after that.
	FindLast func(*Discovery)
	// Helm returns the version of Helm that installs a release, and how.
	Helm func(*Release) model.HelmChoice
	// Upgrade returns how it takes a release to the cluster, if that is not by helm upgrade --install.
	Upgrade func(*Release) helm.Upgrade
	// PassesFiles says that it gives Helm its values as files and flags.
	PassesFiles bool
}

// A Kind is a kind of Kubernetes object that leads to releases.
type Kind struct {
	Group, Name string
	Role        Role
	// Read returns what an object declares by itself. It is nil if that takes the driver's Find.
	Read func(View, manifest.Node) *Result
	// Inputs, if set, adds the files that an object names, without evaluating it.
	Inputs func(*FileSet, manifest.Node)
	// Overlays, if set, returns the kustomizations that an object has built.
	Overlays func(View, manifest.Node) []Overlay
	// AlwaysBuilt says that its tool builds every folder, with or without a kustomization.
	AlwaysBuilt bool

	tool Tool
}

// An Overlay is a folder that a tool builds with kustomize.
type Overlay struct {
	Dir string
	// Edits, if set, holds the patches, components and so on that the tool first adds to the kustomization.
	Edits manifest.Node
}

// A Role is how a kind of object leads to releases.
type Role int

// The roles.
const (
	// IsRelease is for an object that describes releases itself.
	IsRelease Role = iota + 1
	// GeneratesReleases is for one that is a template of such objects.
	GeneratesReleases
	// AppliesObjects is for one that brings any others into the cluster.
	AppliesObjects
)

// A Registry is the tools that a repository is read with, and what they look for.
type Registry struct {
	// namesRelease, NamesDeclaration and NamesFollowed find kinds in text that may not
	// parse: those of releases, all that have a role, and all that are followed.
	namesRelease, NamesDeclaration, NamesFollowed manifest.Pattern
	// Followed are the kinds that have a role, or that those refer to.
	Followed []string
	// Declaring are the kinds of releases and of their templates, each once.
	Declaring []string

	drivers  []Driver
	allKinds []Kind
}

// NewRegistry takes the drivers in the order in which they are to find releases.
func NewRegistry(drivers ...Driver) *Registry {
	r := &Registry{drivers: drivers, Followed: []string{"ConfigMap", "Secret", "SealedSecret", "ExternalSecret", "Namespace"}}
	var releases, all []string
	for _, d := range drivers {
		r.Followed = append(r.Followed, d.RefersTo...)
		for _, k := range d.Kinds {
			k.tool = d.Tool
			r.allKinds, all = append(r.allKinds, k), append(all, k.Name)
			if k.Role == IsRelease {
				releases = append(releases, k.Name)
			}
			if k.Role != AppliesObjects && !slices.Contains(r.Declaring, k.Name) {
				r.Declaring = append(r.Declaring, k.Name)
			}
		}
	}
	r.Followed = append(r.Followed, all...)
	r.namesRelease, r.NamesDeclaration, r.NamesFollowed = manifest.KindPattern(releases...), manifest.KindPattern(all...), manifest.KindPattern(r.Followed...)
	return r
}

// KindOf returns an object's kind, which has no role if no tool knows it.
func (r *Registry) KindOf(object manifest.Node) Kind {
	group, _, _ := strings.Cut(object.At("apiVersion").Text(), "/")
	name := object.Kind()
	for _, k := range r.allKinds {
		if k.Group == group && k.Name == name {
			return k
		}
	}
	return Kind{}
}

// Declares reports whether an object is a release, or a template of some.
func (r *Registry) Declares(object manifest.Node) bool {
	own := r.KindOf(object).Role
	return own == IsRelease || own == GeneratesReleases
}

func (r *Registry) indexes(text string) bool {
	return r.NamesFollowed.In(text) || slices.ContainsFunc(r.drivers, func(d Driver) bool { return d.Indexes != nil && d.Indexes(text) })
}

func (r *Release) driver() Driver {
	for _, d := range r.Decl.View.Repo.Tools.drivers {
		if d.Tool == r.Tool {
			return d
		}
	}
	return Driver{}
}

// PassesFiles reports whether the release's tool gives Helm its values as files and
// flags. The others read them with code of their own, which is the same for each Helm.
func (r *Release) PassesFiles() bool { return r.driver().PassesFiles }

// Helm returns the version of Helm in the release's tool, and how that installs it.
func (r *Release) Helm() model.HelmChoice {
	if choose := r.driver().Helm; choose != nil {
		return choose(r)
	}
	return helm.Default()
}

// Upgrade returns how the release's tool takes it to the cluster.
func (r *Release) Upgrade() helm.Upgrade {
	if of := r.driver().Upgrade; of != nil {
		return of(r)
	}
	return helm.Upgrade{Install: true, CreateNamespace: true, Values: helm.ResetValues}
}
