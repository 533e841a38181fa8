package release

import (
	"bytes"
	"slices"

	"helm-tweak/model/source/internal/manifest"
	"helm-tweak/model/source/tree"
)

// This file has what a repository shows of the cluster that a release goes to.

// NamespaceLabels returns the labels of the release's namespace, and the place
// that declares them. It reports false if the repository does not.
func (r *Release) NamespaceLabels() (map[string]string, Place, bool) {
	labels := r.Decl.NamespaceLabels
	if object, found := r.Decl.View.Find("v1", "Namespace", "", r.Namespace); found && r.Namespace != "" {
		labels = object.At("metadata", "labels")
	} else if !labels.IsSet() {
		return nil, Place{}, false
	}
	return labels.TextMap(), Place{labels.File(), labels.Line()}, true
}

// CRDFiles lists the manifests of the release's repository that hold a CustomResourceDefinition.
func (r *Release) CRDFiles() []string {
	return tree.Cached(r.Decl.View.Repo.Cache, crdsKey{}, func() []string { return findCRDs(r.Decl.View.Repo) })
}

type crdsKey struct{}

var namesCRD = manifest.KindPattern(`CustomResourceDefinition`)

func findCRDs(r *Repository) (files []string) {
	for _, file := range r.Tree.Listing().Files {
		if !tree.IsManifestName(file) {
			continue
		}
		// What cannot be read defines nothing.
		if data, _ := r.Tree.Read(file); bytes.Contains(data, []byte("apiextensions.k8s.io")) && manifest.Mentions(namesCRD, data) && slices.ContainsFunc(
			r.View(r.Tree.Read, "").ObjectsIn(file), func(o manifest.Node) bool { return o.Is("apiextensions.k8s.io", "CustomResourceDefinition") }) {
			files = append(files, file)
		}
	}
	return files
}
