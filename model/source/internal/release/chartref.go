package release

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// A ChartRef says where a release's chart is. Charts are comparable.
type ChartRef struct {
	Path string // a folder or archive in the checkout
	// Name, Repo and Version are Helm's CHART, --repo and --version.
	Name, Repo, Version string
	Archive             string // the contents of a .tgz
	Unknown             string // why none of the above is known

	// Git is the source of a chart in a git repository. Path is in the working tree, whatever this pins.
	Git GitRef
	// OCI has the rules by which the tool picks the chart of an oci:// Name.
	OCI OCIRef
	// PlainHTTP says that the registry is reached without TLS.
	PlainHTTP bool
	// CopyOf is the published chart that Path is the tool's own download of, if it is one.
	CopyOf struct{ Name, Repo, Version string }
}

// Original returns the chart that the release's files name: the published one, and not a download of it.
func (c ChartRef) Original() ChartRef {
	if c.CopyOf.Name == "" {
		return c
	}
	return RepositoryChart(c.CopyOf.Repo, c.CopyOf.Name, c.CopyOf.Version)
}

// AnyVersion is the range that Helm's --devel stands for.
const AnyVersion = ">0.0.0-0"

// A GitRef is a git repository, and what a source asks of it. With neither field, that is its default branch.
type GitRef struct {
	URL string // it may hold credentials
	// Revision is a branch, a tag, a commit or a full name such as refs/heads/main.
	Revision string
	// Semver is a range, and stands for the highest tag in it.
	Semver string
}

// An OCIRef picks an artifact otherwise than Helm does. The zero value leaves it to Helm.
type OCIRef struct {
	// Digest, or else Tag, names it exactly. A tag need not be a version, nor the chart's.
	Digest, Tag string
	// AnyTag says that a range takes in each tag that reads as a version, such as v1.2.0.
	AnyTag bool
	// SemverFilter is a regular expression for the tags that a range takes in.
	SemverFilter string
}

// OCIChart names the artifact at an oci:// URL by its digest, or else its tag.
func OCIChart(url, digest, tag string) ChartRef {
	if digest != "" {
		return ChartRef{Name: url + "@" + digest, OCI: OCIRef{Digest: digest}}
	}
	// A tag cannot hold the + of a version.
	version := strings.ReplaceAll(tag, "_", "+")
	if _, err := semver.NewVersion(version); err == nil {
		return ChartRef{Name: url, Version: version, OCI: OCIRef{Tag: tag}}
	}
	return ChartRef{Name: url + ":" + tag, OCI: OCIRef{Tag: tag}}
}

// Label is the chart's name as far as the reference shows it.
func (c ChartRef) Label() string {
	name, _, _ := strings.Cut(cmp.Or(c.Name, filepath.ToSlash(c.Path)), "?")
	name, _, _ = strings.Cut(name, "@sha256:")
	return strings.Trim(path.Base(name), ".")
}

// RepositoryChart names a chart in a Helm repository or an OCI registry.
func RepositoryChart(url, name, version string) ChartRef {
	if strings.HasPrefix(url, "oci://") {
		return ChartRef{Name: strings.TrimSuffix(strings.TrimSuffix(url, "/")+"/"+name, "/"), Version: version}
	}
	return ChartRef{Repo: url, Name: name, Version: version}
}

// GitChart finds the chart of a git source in the checkout.
func (v View) GitChart(path string) ChartRef {
	if file, ok := v.Locate(path + "/Chart.yaml"); ok {
		return ChartRef{Path: filepath.Dir(file)}
	}
	if file, ok := v.Locate(path); ok && strings.HasSuffix(path, ".tgz") {
		return ChartRef{Path: file}
	}
	return ChartRef{Unknown: "its chart is at " + path + " in a git repository, and this checkout has no chart there"}
}

// ChartBeside finds a chart by its path from the manifest's folder.
func (v View) ChartBeside(name string) ChartRef {
	switch dir := v.Tree.Beside(v.File, name); {
	case v.Tree.LeadsOut(dir):
		return ChartRef{Unknown: "its chart " + name + " lies outside the repository"}
	case v.Tree.Exists(filepath.Join(dir, "Chart.yaml")), strings.HasSuffix(name, ".tgz") && v.Tree.Exists(dir):
		return ChartRef{Path: dir}
	}
	return ChartRef{Unknown: "there is no chart at " + name}
}

// ChartName returns the name and version of the release's chart, as far as the
// repository shows them.
func (r *Release) ChartName() (name, version string) {
	if r.Chart.Path != "" {
		for _, metadata := range r.Decl.View.ObjectsIn(filepath.Join(r.Chart.Path, "Chart.yaml")) {
			return metadata.At("name").Text(), metadata.At("version").Text()
		}
	}
	name, tag, _ := strings.Cut(r.Chart.Label(), ":")
	_, digest, _ := strings.Cut(r.Chart.Name, "@sha256:")
	return name, cmp.Or(r.Chart.Version, tag, digest[:min(len(digest), 12)])
}

// ChartFolders lists a local chart, and the file:// dependencies that go into it.
func (r *Release) ChartFolders() []string { return r.Decl.View.ChartFolders(r.Chart.Path) }

// ChartFolders is Release.ChartFolders for the chart in a folder.
func (v View) ChartFolders(chart string) (folders []string) {
	if chart != "" {
		folders = []string{chart}
	}
	for i := 0; i < len(folders); i++ {
		file := filepath.Join(folders[i], "Chart.yaml")
		for _, dependency := range v.dependencies(folders[i]) {
			path, isLocal := strings.CutPrefix(dependency.At("repository").Text(), "file://")
			if dir := v.Tree.Beside(file, path); isLocal && !slices.Contains(folders, dir) && len(folders) < MaxGenerated {
				folders = append(folders, dir)
			}
		}
	}
	return folders
}
