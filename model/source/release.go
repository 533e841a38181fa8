// Package source reads Helm releases out of GitOps manifests: which chart,
// which name and namespace, and the layers of values that the controller would
// give to Helm. The layers are documents of those files, so editing one edits
// the manifest.
package source

import (
	"cmp"
	"errors"
	"regexp"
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

	Name      string
	Namespace string // empty if no file says
	Chart     Chart

	KubeVersion                     string
	APIVersions                     []string
	SkipTests, SkipSchemaValidation bool
	PostRender                      *PostRender // nil unless Flux installs it

	object node
	view   view
	layers func(*builder)
}

// A Chart says where a release's chart is. Charts are comparable.
type Chart struct {
	Path string // a folder or archive in the checkout
	// Name, Repo and Version are Helm's CHART, --repo and --version.
	Name, Repo, Version string
	Archive             string // the contents of a .tgz
	Unknown             string // why none of the above is known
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
	read        func(view, node) []*Release
}

var kinds = []kind{
	{"argoproj.io", "Application", readApplication},
	{fluxGroup, "HelmRelease", readFlux},
	{"helm.fluxcd.io", "HelmRelease", readOperator},
	{"helm.bitnami.com", "HelmRelease", readKubeapps},
	{k3sGroup, "HelmChart", readK3s},
}

// namesRelease finds a release's kind in text that may not parse.
var namesRelease = regexp.MustCompile(`(?m)^[^#\n]*\bkind["']?\s*:\s*["']?(Application|HelmRelease|HelmChart)\b`)

// Releases returns the releases in a file, and a *model.SyntaxError for each of
// its documents that does not parse. A file that names no release kind has
// neither.
func (r *Repository) Releases(file string, read ReadFunc) ([]*Release, error) {
	file = r.tidy(file)
	data, err := read(file)
	if err != nil || !mentions(namesRelease, data) {
		return nil, err
	}
	v := view{r, read, file}
	objects, err := r.objects(file, data)
	var releases []*Release
	for _, object := range objects {
		for _, k := range kinds {
			if object.is(k.group, k.name) {
				releases = append(releases, k.read(v, object)...)
			}
		}
	}
	return releases, err
}

// Reread returns the release as other versions of its files have it. Its error
// is ErrGone if they have no such release.
func (r *Release) Reread(read ReadFunc) (*Release, error) {
	releases, err := r.view.Releases(r.File, read)
	for _, other := range releases {
		if other.Kind == r.Kind && other.ID == r.ID {
			return other, nil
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
	return name == r.ID || name == short && short != "" || name == r.Name || name == r.object.name()
}

// release starts a Release for an object, in that object's namespace.
func (v view) release(object node) *Release {
	r := &Release{
		File: v.file, Kind: object.at("kind").text(), ID: object.name(), Line: object.at("kind").entry().Position().Line,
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
