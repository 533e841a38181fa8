// Package release holds what all tools have in common: releases, their layers of
// values, and the catalog of a repository. It knows a tool only by its Driver.
// Package source gives its types to the rest of the program.
package release

import (
	"cmp"
	"errors"
	"strings"

	"helm-tweak/model"
	"helm-tweak/model/source/internal/manifest"
	"helm-tweak/model/source/tree"
)

// A Release is one Helm release that a manifest asks for.
type Release struct {
	// File, Kind and ID tell it from every other, and survive edits to its values.
	File string
	Kind string
	ID   string // namespace/name, then #chart if the manifest has several
	Line int

	// FullID tells it from every other release of its repository: it is ID, after
	// the environment and as much else as that takes.
	FullID      string
	Environment string // empty if nothing shows one
	Tool        Tool
	// Undeployed says that nothing here installs its chart, so a pipeline may give it more values.
	Undeployed bool

	Name      string
	Namespace string // empty if no file says
	Chart     ChartRef

	KubeVersion                     string
	APIVersions                     []string
	SkipTests, SkipSchemaValidation bool
	IncludeCRDs, NoHooks            bool
	// Build replaces what follows the "+" in the chart's version, unless it is empty.
	Build      string
	PostRender *PostRender // nil if the tool leaves Helm's output as it is
	// ValuesGit are the git sources that its values come from: an Argo CD $ref or git
	// generator, and that of its Flux Kustomization. They are read from the working tree.
	ValuesGit []GitRef

	// Decl is for the packages of the tools.
	Decl Declaration `json:"-"`

	outlined func() *Builder // if set, it remembers the outline
	catalog  *Catalog        // nil for a release that was read from its file alone
}

// A Declaration is what a tool knows of a release beyond its options. It does
// not change once the evaluation that found the release has returned.
type Declaration struct {
	Object manifest.Node
	View   View
	// Layers adds the release's layers of values, weakest first.
	Layers func(*Builder)
	// Reevaluate evaluates what declares the release, and Variant tells it there from
	// others of its ID.
	Reevaluate func(tree.ReadFunc) ([]*Release, error)
	Variant    string
	// Shortcut, if set, may give the release as Reevaluate would, for less. It returns nil where it cannot.
	Shortcut func(*Release, tree.ReadFunc) *Release
	// WholeScope says that Reevaluate evaluates the view's whole scope.
	WholeScope bool
	// Via are the files that bring it about without spelling a part of it.
	Via []string
	// Inputs, if set, adds the files that it depends on and no evaluation reads.
	Inputs func(*FileSet)
	// Unmodelled are the fields that may change it, and are not applied.
	Unmodelled []manifest.Node
	// Placement are the fields that say which clusters get it. They get no note, but a change to one is not known.
	Placement []manifest.Node
	// Version is the field that names the version of its chart or, of one on disk, the path. It need not be set.
	Version manifest.Node
	// Pin, if set, takes the place of that field. It returns a file with a text that may give the release alone a version, or nil.
	Pin func(version string) (file string, text []byte)
	// Replaces, if set, says why its tool would uninstall an earlier version of it rather than upgrade that, or returns "".
	Replaces func(earlier *Release) string
	// Label, if set, tells people which it is of those that one file declares under one ID.
	Label string
	// Parent is the release whose chart renders the object, if one does.
	Parent *Release
	// AppName, if set, takes the place of its name in finding its other environments.
	AppName string
	// NamespaceLabels are those that the tool gives the namespace.
	NamespaceLabels manifest.Node
}

// PostRender is what a tool does to the manifests after Helm.
type PostRender struct {
	// Kustomizations hold the patches and images of each post-renderer.
	Kustomizations      []model.Values
	Labels, Annotations map[string]string
	SkipHooks           bool
}

// AddPostRenderer adds the patches and images of one kustomization, unless there are none.
func (r *Release) AddPostRenderer(kustomization model.Values) {
	if len(kustomization) > 0 {
		r.PostRender = cmp.Or(r.PostRender, &PostRender{Labels: map[string]string{}})
		r.PostRender.Kustomizations = append(r.PostRender.Kustomizations, kustomization)
	}
}

// Replaces says why an earlier version of the release, which may be nil, would be uninstalled
// for the way that the two are declared. Otherwise it returns "".
func (r *Release) Replaces(earlier *Release) string {
	if r.Decl.Replaces == nil || earlier == nil {
		return ""
	}
	return r.Decl.Replaces(earlier)
}

// Manifests lists the files that spell a part of the release's object.
func (r *Release) Manifests() []string {
	files := []string{r.File}
	if r.Decl.Object.Origin != nil {
		for _, p := range r.Decl.Object.Origin.Parts {
			files = append(files, p.File)
		}
	}
	return files
}

// Reread returns the release as other versions of its files have it. Its error
// is ErrGone if they have no such release.
func (r *Release) Reread(read tree.ReadFunc) (*Release, error) {
	if next := r.byShortcut(read); next != nil {
		return next, nil
	}
	return r.Rebuild(read)
}

func (r *Release) byShortcut(read tree.ReadFunc) *Release {
	if r.Decl.Shortcut == nil || r.Decl.View.Repo.distrusted.Load() {
		return nil
	}
	if next := r.Decl.Shortcut(r, read); next != nil {
		return r.as(next, read)
	}
	return nil
}

// Rebuild is Reread without a shortcut. For a while, Reread then takes none for the same files.
func (r *Release) Rebuild(read tree.ReadFunc) (*Release, error) {
	releases, err := r.Decl.Reevaluate(read)
	for _, other := range releases {
		if other.Kind == r.Kind && other.ID == r.ID && other.Decl.Variant == r.Decl.Variant && other.File == r.File {
			return r.as(other, read), nil
		}
	}
	return nil, cmp.Or(err, ErrGone)
}

// as returns another version of the release in its place.
func (r *Release) as(other *Release, read tree.ReadFunc) *Release {
	next := *other // evaluations are remembered, and so shared
	next.Decl.View.Read, next.Decl.Reevaluate, next.Decl.Shortcut, next.Decl.Via, next.Decl.Parent = read, r.Decl.Reevaluate, r.Decl.Shortcut, r.Decl.Via, r.Decl.Parent
	next.FullID, next.Environment, next.catalog, next.outlined = r.FullID, r.Environment, r.catalog, nil
	next.takeEnvironment()
	return &next
}

// Confirm rebuilds the release, and reports whether Reread gave the same. If not, its repository takes no more shortcuts.
func (r *Release) Confirm(read tree.ReadFunc) bool {
	quick := r.byShortcut(read)
	if quick == nil {
		return true
	}
	built, err := r.Rebuild(read)
	if err != nil || !sameObjects(quick, built) {
		r.Decl.View.Repo.distrusted.Store(true)
		return false
	}
	return true
}

// ErrGone is the error of Reread for a release that the file does not hold.
var ErrGone = errors.New("the manifest no longer holds the release")

// Answers reports whether a user could mean this release by a name: that of the
// Helm release or of the manifest, with or without its namespace.
func (r *Release) Answers(name string) bool {
	_, short, _ := strings.Cut(r.ID, "/")
	return name == r.FullID || name == r.ID || name == short && short != "" || name == r.Name || name == r.Decl.Object.Name()
}

// StandInCommit takes the place of the commit that is being deployed.
const StandInCommit = "abcdef0123456789abcdef0123456789abcdef01"
