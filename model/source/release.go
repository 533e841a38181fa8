// Package source reads Helm releases out of GitOps manifests: which chart,
// which name and namespace, and the layers of values that the controller would
// give to Helm. The layers are documents of those files, so editing one edits
// the manifest.
package source

import (
	"cmp"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"helm-tweak/model"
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

	Name      string
	Namespace string // empty if no file says
	Chart     Chart

	KubeVersion                     string
	APIVersions                     []string
	SkipTests, SkipSchemaValidation bool
	IncludeCRDs                     bool
	// Build replaces what follows the "+" in the chart's version, unless it is empty.
	Build      string
	PostRender *PostRender // nil unless Flux installs it

	object node
	view   view
	layers func(*builder)
	// again evaluates what declares the release, and variant tells it there from
	// others of its ID.
	again   func(ReadFunc) ([]*Release, error)
	variant string
	// via are the files that bring it about without spelling a part of it.
	via       []string
	outlined  func() *builder // if set, it remembers the outline
	inCluster bool            // again evaluates a whole cluster
	inputs    func(*fileSet)  // if set, it adds files that again does not ask for
	parent    *Release        // whose chart renders its Application
	catalog   *Catalog        // nil for a release that was read from its file alone
}

// A Tool is what turns a declaration into a release.
type Tool string

// The tools. Helm stands for a chart with a values file for each environment.
const (
	ArgoCD       Tool = "argocd"
	Flux         Tool = "flux"
	HelmOperator Tool = "helm-operator"
	Kubeapps     Tool = "kubeapps"
	K3s          Tool = "k3s"
	Helmfile     Tool = "helmfile"
	Kustomize    Tool = "kustomize"
	Fleet        Tool = "fleet"
	Helm         Tool = "chart"
)

// A Chart says where a release's chart is. Charts are comparable.
type Chart struct {
	Path string // a folder or archive in the checkout
	// Name, Repo and Version are Helm's CHART, --repo and --version.
	Name, Repo, Version string
	Archive             string // the contents of a .tgz
	Unknown             string // why none of the above is known
}

// Label is the chart's name as far as the reference shows it.
func (c Chart) Label() string {
	name, _, _ := strings.Cut(cmp.Or(c.Name, filepath.ToSlash(c.Path)), "?")
	name, _, _ = strings.Cut(name, "@sha256:")
	return strings.Trim(path.Base(name), ".")
}

// PostRender is what Flux does to the manifests after Helm.
type PostRender struct {
	// Kustomizations hold the patches and images of each post-renderer.
	Kustomizations      []model.Values
	Labels, Annotations map[string]string
	SkipHooks           bool
}

// A kind reads one kind of manifest.
type kind struct {
	group, name string
	tool        Tool
	read        func(view, node) []*Release
}

var kinds = []kind{
	{argoGroup, "Application", ArgoCD, readApplication},
	{fluxGroup, "HelmRelease", Flux, readFlux},
	{"helm.fluxcd.io", "HelmRelease", HelmOperator, readOperator},
	{"helm.bitnami.com", "HelmRelease", Kubeapps, readKubeapps},
	{k3sGroup, "HelmChart", K3s, readK3s},
}

func kindOf(object node) (kind, bool) {
	for _, k := range kinds {
		if object.is(k.group, k.name) {
			return k, true
		}
	}
	return kind{}, false
}

// namesRelease finds a release's kind in text that may not parse.
var namesRelease = kindPattern(`Application|HelmRelease|HelmChart`)

// Releases returns the releases that a file declares or patches, and a
// *model.SyntaxError for each of its documents that does not parse. A file that
// names no release kind has neither.
func (r *Repository) Releases(file string, read ReadFunc) ([]*Release, error) {
	file = r.tidy(file)
	alone, err := r.releasesIn(file, read)
	v := view{Repository: r, read: read, file: file}
	var declares, forFlux bool
	for _, object := range v.objectsIn(file) {
		k, ok := kindOf(object)
		declares, forFlux = declares || ok, forFlux || k.tool == Flux
	}
	if !declares || !forFlux && !v.kustomized() {
		return alone, err
	}
	var built []*Release
	for _, known := range r.Catalog().Releases {
		if !slices.Contains(known.manifests(), file) {
			continue
		}
		if release, err := known.Reread(read); err == nil {
			built = append(built, release)
		}
	}
	if len(built) == 0 {
		return alone, err
	}
	slices.SortStableFunc(built, func(a, b *Release) int { return a.Line - b.Line })
	return built, err
}

// releasesIn reads a file that nothing builds.
func (r *Repository) releasesIn(file string, read ReadFunc) (releases []*Release, err error) {
	data, err := read(file)
	if err != nil || !mentions(namesRelease, data) {
		return nil, err
	}
	objects, err := r.objects(file, data)
	for _, object := range objects {
		releases = append(releases, view{Repository: r, read: read, file: file}.releasesOf(object)...)
	}
	for _, release := range releases {
		release.again = func(read ReadFunc) ([]*Release, error) { return r.releasesIn(file, read) }
	}
	return releases, err
}

func (v view) releasesOf(object node) []*Release {
	k, ok := kindOf(object)
	if !ok {
		return nil
	}
	v.file = object.at("kind").first().doc.Name()
	releases := k.read(v, object)
	for _, r := range releases {
		r.Tool, r.FullID = k.tool, r.ID
	}
	return releases
}

// manifests lists the files that spell a part of the release's object.
func (r *Release) manifests() []string {
	files := []string{r.File}
	if r.object.made != nil {
		for _, p := range r.object.made.parts {
			files = append(files, p.file)
		}
	}
	return files
}

// Reread returns the release as other versions of its files have it. Its error
// is ErrGone if they have no such release.
func (r *Release) Reread(read ReadFunc) (*Release, error) {
	releases, err := r.again(read)
	for _, other := range releases {
		if other.Kind == r.Kind && other.ID == r.ID && other.variant == r.variant && other.File == r.File {
			next := *other // evaluations are remembered, and so shared
			next.view.read, next.again, next.via, next.parent = read, r.again, r.via, r.parent
			next.FullID, next.Environment, next.catalog, next.outlined = r.FullID, r.Environment, r.catalog, nil
			return &next, nil
		}
	}
	return nil, cmp.Or(err, ErrGone)
}

// ErrGone is the error of Reread for a release that the file does not hold.
var ErrGone = errors.New("the manifest no longer holds the release")

// Answers reports whether a user could mean this release by a name: that of the
// Helm release or of the manifest, with or without its namespace.
func (r *Release) Answers(name string) bool {
	_, short, _ := strings.Cut(r.ID, "/")
	return name == r.FullID || name == r.ID || name == short && short != "" || name == r.Name || name == r.object.name()
}

// release starts a Release for an object, in that object's namespace.
func (v view) release(object node) *Release {
	r := &Release{
		File: v.file, Kind: object.at("kind").text(), ID: object.name(), Line: object.at("kind").first().line(),
		Name: object.name(), Namespace: v.namespaceOf(object), object: object, view: v,
	}
	if r.Namespace != "" {
		r.ID = r.Namespace + "/" + r.ID
	}
	return r
}

// repositoryChart names a chart in a Helm repository or an OCI registry.
func repositoryChart(url, name, version string) Chart {
	if strings.HasPrefix(url, "oci://") {
		return Chart{Name: strings.TrimSuffix(strings.TrimSuffix(url, "/")+"/"+name, "/"), Version: version}
	}
	return Chart{Repo: url, Name: name, Version: version}
}
