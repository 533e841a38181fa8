package source

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"helm-tweak/model"
)

// ChartName returns the name and version of the release's chart, as far as the
// repository shows them.
func (r *Release) ChartName() (name, version string) {
	if r.Chart.Path != "" {
		for _, metadata := range r.view.objectsIn(filepath.Join(r.Chart.Path, "Chart.yaml")) {
			return metadata.at("name").text(), metadata.at("version").text()
		}
	}
	name, tag, _ := strings.Cut(r.Chart.Label(), ":")
	_, digest, _ := strings.Cut(r.Chart.Name, "@sha256:")
	return name, cmp.Or(r.Chart.Version, tag, digest[:min(len(digest), 12)])
}

// ChartFolders lists a local chart, and the file:// dependencies that go into it.
func (r *Release) ChartFolders() (folders []string) {
	if r.Chart.Path != "" {
		folders = []string{r.Chart.Path}
	}
	for i := 0; i < len(folders); i++ {
		file := filepath.Join(folders[i], "Chart.yaml")
		for _, metadata := range r.view.objectsIn(file) {
			for _, dependency := range metadata.at("dependencies").items() {
				path, isLocal := strings.CutPrefix(dependency.at("repository").text(), "file://")
				if dir := r.view.beside(file, path); isLocal && !slices.Contains(folders, dir) {
					folders = append(folders, dir)
				}
			}
		}
	}
	return folders
}

// Declares reports whether a file spells a part of the release's own manifest.
func (r *Release) Declares(file string) bool {
	return slices.Contains(r.manifests(), r.view.tidy(file))
}

// IsAt reports whether a file declares or applies the release, or a folder
// holds such a file or one of its layers.
func (r *Release) IsAt(path string, isFolder bool) bool {
	if isFolder && r.view.within(path, r.view.root) {
		return true
	}
	at := func(file string) bool { return r.view.within(path, file) }
	return slices.ContainsFunc(slices.Concat(r.manifests(), r.via), at) || isFolder && slices.ContainsFunc(r.Files(), at)
}

// MayDiffer reports whether two versions of a release could have other values,
// given the files that differ between them, named as the repository names them.
func MayDiffer(a, b *Release, changed map[string]bool) bool {
	isChanged := func(name string) bool { return changed[name] }
	reads := func(r *Release) (reads bool) {
		if !r.inCluster { // there the objects tell, and the files are all of the cluster's
			_, _ = r.again(func(name string) ([]byte, error) { // only what it asks for matters
				reads = reads || changed[name]
				return r.view.read(name)
			})
		}
		return reads || slices.ContainsFunc(r.Files(), isChanged) || slices.ContainsFunc(r.outline().asked, isChanged)
	}
	return reads(a) || reads(b) || !slices.Equal(a.Files(), b.Files()) ||
		!model.Equal(a.object.value(), b.object.value()) || !model.Equal(a.outline().found, b.outline().found)
}

// Name returns the one name by which the repository knows a file.
func (r *folder) Name(file string) string { return r.tidy(file) }

// Holds reports whether a file is a folder or lies below it.
func (r *folder) Holds(dir, file string) bool { return r.within(dir, file) }

// IsPatched reports whether the release's manifest is patched, or is a base of other releases.
func (r *Release) IsPatched() bool {
	m := r.object.made
	return m != nil && (len(m.parts) > 1 || len(r.others(m.parts[0].find().home+wholeDocument)) > 0)
}
