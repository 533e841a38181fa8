package release

import (
	"bytes"

	"helm-tweak/model/source/tree"
)

// APIsDefinedIn lists what the CustomResourceDefinitions in a file serve, as group/version and group/version/Kind.
func (r *Repository) APIsDefinedIn(file string) (apis []string) {
	if !tree.IsManifestName(file) {
		return nil
	}
	if data, _ := r.Tree.Read(file); !bytes.Contains(data, []byte("CustomResourceDefinition")) { // what cannot be read defines nothing
		return nil
	}
	for _, object := range r.View(r.Tree.Read, "").ObjectsIn(file) {
		if !object.Is("apiextensions.k8s.io", "CustomResourceDefinition") {
			continue
		}
		for _, version := range object.At("spec", "versions").Items() {
			if api := object.At("spec", "group").Text() + "/" + version.At("name").Text(); version.At("served").IsTrue() {
				apis = append(apis, api, api+"/"+object.At("spec", "names", "kind").Text())
			}
		}
	}
	return apis
}
