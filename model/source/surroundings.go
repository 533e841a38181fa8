package source

import (
	"bytes"
	"slices"
)

// This file has what a repository shows of the cluster that a release goes to.

// NamespaceLabels returns the labels of the release's namespace, and the place
// that declares them. It reports false if the repository does not.
func (r *Release) NamespaceLabels() (map[string]string, Place, bool) {
	labels := r.object.at("spec", "syncPolicy", "managedNamespaceMetadata", "labels")
	if object, found := r.view.find("v1", "Namespace", "", r.Namespace); found && r.Namespace != "" {
		labels = object.at("metadata", "labels")
	} else if !labels.isSet() {
		return nil, Place{}, false
	}
	return labels.textMap(), Place{labels.file(), labels.line()}, true
}

// CRDFiles lists the manifests of the release's repository that hold a CustomResourceDefinition.
func (r *Release) CRDFiles() []string { return r.view.crds() }

var namesCRD = kindPattern(`CustomResourceDefinition`)

func findCRDs(r *Repository) (files []string) {
	for _, file := range r.listing().files {
		if !IsManifestName(file) {
			continue
		}
		// What cannot be read defines nothing.
		if data, _ := r.read(file); bytes.Contains(data, []byte("apiextensions.k8s.io")) && mentions(namesCRD, data) && slices.ContainsFunc(
			view{Repository: r, read: r.read}.objectsIn(file), func(o node) bool { return o.is("apiextensions.k8s.io", "CustomResourceDefinition") }) {
			files = append(files, file)
		}
	}
	return files
}
